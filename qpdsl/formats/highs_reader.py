"""HiGHS's readers of LP and MPS text, with every term that they would lose restored or refused."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.ir.standard_form import Matrix

TINY = 1e-12
"""HiGHS drops a coefficient of this size or less, and can be told no smaller size."""
LIFT = 312
"""The power of ten that takes any tiny double above that size, and none past the largest."""

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
WORD_THAT_IS_A_NUMBER = re.compile(r"(?<![\w.])((?:\d+\.?\d*|\.\d+))(?:[eE]([-+]?\d{1,4}))?")
FIXED_LINE = re.compile(r" .. .{8}  .{8}  (.{12})   .{8}  (.{12})")
FIXED_NUMBER = re.compile(rf" *(?:{NUMBER})? *")
FIRST_BOUND = re.compile(r"^BOUNDS.*\n(?:\*.*\n|\s*\n)* +\w+ +(\S+)", re.M)

DROPPED = re.compile(r"\|value\| in .* (at/below|less than)")
SWITCHED = re.compile(r"with spaces|switching to fixed format")
HARMLESS = re.compile(r"Quadratic section|coefficients are summed|inconsistent bounds|same name")
PLACE = re.compile(r"--> .*:(\d+):(\d+)\n(?:.*\n)*?.*\| +(\^+)")
HELP = re.compile(r"= help: (.*)")


class Reading(NamedTuple):
    lp: Any
    """HiGHS's own record of the costs, bounds and names."""
    rows: Matrix
    hessian: Matrix
    """Its lower triangle."""
    complaints: list[str]


def new_highs(complaints: list[str]) -> Any:
    """A silent HiGHS that keeps as many coefficients as it can, and adds its warnings to a list."""
    import highspy

    def heard(event: Any) -> None:
        if event.message.startswith(("WARNING", "ERROR")) and not HARMLESS.search(event.message):
            complaints.append(event.message)

    highs = highspy.Highs()
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", TINY)
    for limit in ("large_matrix_value", "infinite_cost"):
        highs.setOptionValue(limit, np.inf)
    highs.cbLogging.subscribe(heard)
    return highs


def read_model(source: Source, suffix: str) -> Reading:
    """`suffix` is `.lp` or `.mps`: HiGHS goes by it, and knows no other spelling."""
    text, fixed = source.text, False
    found = _read(text, suffix, fixed)
    if suffix == ".mps" and _may_be_misread(found, text) and _in_fixed_columns(text):
        fixed = True
        if not any(map(SWITCHED.search, found.complaints)):
            found = _read(text, suffix, fixed)
    if any(map(DROPPED.search, found.complaints)):
        lifted = _read(shifted(text, lambda value: value <= 2 * TINY, LIFT), suffix, fixed)
        if lifted.rows.shape == found.rows.shape:
            rows, hessian = map(_restored, found[1:3], lifted[1:3])
            found = Reading(found.lp, rows, hessian, lifted.complaints)
    for complaint in found.complaints:
        if not (fixed and SWITCHED.search(complaint)):
            raise _error(complaint, source)
    return found


def shifted(text: str, chosen: Callable[[float], bool], power: int) -> str:
    """The text with the chosen numbers, other than 0, multiplied by a power of ten."""

    def shift(number: re.Match[str]) -> str:
        value = float(number[0])
        return (
            f"{number[1]}e{int(number[2] or 0) + power}" if value and chosen(value) else number[0]
        )

    return WORD_THAT_IS_A_NUMBER.sub(shift, text)


def _read(text: str, suffix: str, fixed: bool) -> Reading:
    from scipy.sparse import csc_array

    complaints: list[str] = []
    highs = new_highs(complaints)
    highs.setOptionValue("mps_parser_type_free", not fixed)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "model" + suffix)
        copy.write_bytes(text.encode() + b"\n")
        if highs.readModel(str(copy)).name == "kError" and not complaints:
            complaints.append("it is not in this format")
    model = highs.getModel()
    lp, hessian, n = model.lp_, model.hessian_, highs.getNumCol()
    rows, lower = csc_array((lp.num_row_, n)), csc_array((n, n))
    if count := highs.getNumNz():
        _, starts, indices, values = highs.getColsEntries(n, np.arange(n, dtype=np.int32))
        rows = csc_array((values, indices, np.append(starts, np.int32(count))), shape=rows.shape)
    if hessian.dim_:
        lower = csc_array((hessian.value_, hessian.index_, hessian.start_), shape=(n, n))
        lower.eliminate_zeros()
    return Reading(lp, rows, lower, complaints)


def _may_be_misread(found: Reading, text: str) -> bool:
    """The free-format reader takes the name of a set for a row or a column that has that name."""
    if not all(map(DROPPED.search, found.complaints)):
        return True
    bound = FIRST_BOUND.match(text, text.rfind("\nBOUNDS") + 1)
    return bool(bound and bound[1] in found.lp.col_names_)


def _in_fixed_columns(text: str) -> bool:
    """The fixed-format reader checks none of this, and takes `1,5` for 1."""
    lines = (FIXED_LINE.match(line.ljust(61)) for line in text.split("\n") if line[:1].isspace())
    return all(line and all(map(FIXED_NUMBER.fullmatch, line.groups())) for line in lines)


def _restored(kept: Matrix, lifted: Matrix) -> Matrix:
    lost = (lifted - lifted.multiply(kept != 0)).tocsc()
    lost.data = np.array([float(Decimal(repr(v)).scaleb(-LIFT)) for v in lost.data.tolist()])
    return kept + lost


def _error(complaint: str, source: Source) -> QpdslError:
    cause = re.sub(r"^(WARNING|ERROR): *| by HiGHS|:? (is )?ignored$", "", complaint.split("\n")[0])
    if complaint.startswith("WARNING"):
        cause = f"part of it would be lost: {cause}"
    span, hint = None, HELP.search(complaint)
    if place := PLACE.search(complaint):
        lines = source.text.split("\n")[: int(place[1]) - 1]
        start = min(sum(map(len, lines)) + len(lines) + int(place[2]) - 1, len(source.text))
        span = start, start + len(place[3])
    return QpdslError(f"cannot read {source.name}: {cause}", span, hint and hint[1], source)
