"""HiGHS's readers of LP and MPS text, with every term that they would lose restored or refused."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError, Source, Span
from qpdsl.formats.files import FilePath
from qpdsl.ir.standard_form import Vector

INFINITE = 1e20
"""In these formats, a limit of this size stands for none."""
TINY = 1e-12
"""HiGHS drops a coefficient of this size or less, and can be told no smaller size."""
LIFT = 312
"""The power of ten that takes any tiny double above that size, and none past the largest."""

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
WORD_THAT_IS_A_NUMBER = re.compile(r"(?<![\w.])((?:\d+\.?\d*|\.\d+))(?:[eE]([-+]?\d{1,4}))?")
LOOSE_LINE = re.compile(r"\n(?:\t| (?:.{2}|.{11,12}|.{21,22}|.{35,37}|.{46,47})[^ \n])")
"""A line of MPS with something between the fixed format's fields."""
FIXED_NUMBER = re.compile(rf" *(?:{NUMBER})? *")
FIRST_BOUND = re.compile(r"^BOUNDS.*\n(?:\*.*\n|\s*\n)* +\w+ +(\S+)", re.M)
SENSE = re.compile(r"^(?:OBJSENSE?\s+|\*SENSE: *)(\S+)", re.I | re.M)
"""The second is how PuLP says it."""
OBJECTIVE_NAME = re.compile(r"\nOBJNAME\s+(\S+)")
FIRST_FREE_ROW = re.compile(r"\n\s+N\s+(\S+)")
HEAD = 1000
"""How many characters are searched for a section's first word."""

DROPPED = re.compile(r"\|value\| in .* (at/below|less than)")
SWITCHED = re.compile(r"with spaces|switching to fixed format")
HARMLESS = re.compile(r"Quadratic section|coefficients are summed|inconsistent bounds")
REPEATED = re.compile(r'same name "(.*)"')
PLACE = re.compile(r"--> .*:(\d+):(\d+)\n(?:.*\n)*?.*\| +(\^+)")
QUOTED = re.compile(r'(?:Line|Entry) "(.+?)" ')
HELP = re.compile(r"= help: (.*)")
HINTS = {
    re.compile(r"^/\*|;\s*$"): "this looks like lp_solve's dialect, not CPLEX's: save it as MPS",
    re.compile(r":.*[<>].*[<>]"): "write a range as two constraints",
}
"""By what the line at fault looks like."""
ARITHMETIC = re.compile(r"^(?:[(,].*|.*[²³−–·×].*|(?P<numerator>.+)/[\d.]+)$", re.M)


class Entries(NamedTuple):
    """A matrix's non-zeros."""

    values: Vector
    rows: NDArray[Any]
    columns: NDArray[Any]


def joined(*parts: Entries) -> Entries:
    return Entries(*map(np.concatenate, zip(*parts, strict=True)))


class Reading(NamedTuple):
    lp: Any
    """HiGHS's own record of the costs, bounds and names."""
    constraints: Entries
    hessian: Entries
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
    for limit in ("large_matrix_value", "infinite_cost", "infinite_bound"):
        highs.setOptionValue(limit, np.inf)
    highs.cbLogging.subscribe(heard)
    return highs


def highs_suffix(path: FilePath) -> str:
    """HiGHS chooses the format by the suffix, and refuses `.QPS`."""
    return ".lp" if Path(path).suffix.lower() == ".lp" else ".mps"


def read_model(source: Source) -> Reading:
    text, suffix, fixed = source.text, highs_suffix(source.name or ""), False
    if not text or text.isspace():
        raise QpdslError(f"{source.name} is empty")
    found = _read(text, suffix, fixed)
    if suffix == ".mps" and _may_be_misread(found, text) and _in_fixed_columns(text):
        fixed = True
        if not any(map(SWITCHED.search, found.complaints)):
            found = _read(text, suffix, fixed)
    if any(map(DROPPED.search, found.complaints)):
        lifted = _read(shifted(text, lambda value: value <= 2 * TINY, LIFT), suffix, fixed)
        if lifted.lp.num_col_ == found.lp.num_col_:
            constraints, hessian = map(_restored, found[1:3], lifted[1:3])
            found = Reading(found.lp, constraints, hessian, lifted.complaints)
    for complaint in found.complaints:
        if not (fixed and SWITCHED.search(complaint)):
            raise _error(complaint, source)
    if suffix == ".mps":
        _check_objective_name(source)
        _restore_sense(found.lp, source)
    elif not text.isascii() or any(mark in text for mark in "(,/"):
        _check_names(found.lp.col_names_, source)
    return found


def _restore_sense(lp: Any, source: Source) -> None:
    """HiGHS minimises, and says nothing, where it does not know the spelling."""
    from highspy import ObjSense

    start = source.text.rfind("\nOBJSENS") + 1
    if not (found := SENSE.search(source.text, start, start + HEAD)):
        return
    senses = {"MIN": ObjSense.kMinimize, "MAX": ObjSense.kMaximize}
    if (word := found[1][:3].upper()) not in senses:
        raise _unreadable(source, f"{found[1]} is no direction", found.span(1), "write MAX or MIN")
    lp.sense_ = senses[word]


def _check_objective_name(source: Source) -> None:
    """HiGHS takes the first N row for the objective, whatever OBJNAME says."""
    rows = source.text.find("\nROWS")
    if named := OBJECTIVE_NAME.search(source.text, 0, rows):
        first = FIRST_FREE_ROW.search(source.text, rows)
        if first and first[1] != named[1]:
            cause = f"the objective {named[1]} is not the first N row"
            raise _unreadable(source, cause, named.span(1), f"move it above {first[1]}")


def _check_names(names: list[str], source: Source) -> None:
    """LP allows nearly any character in a name, so 2(x + y) has the variables `(x` and `y)`."""
    known = set(names)
    for found in ARITHMETIC.finditer("\n".join(names)):
        if found["numerator"] is None or found["numerator"] in known:
            start = max(source.text.find(found[0]), 0)
            cause = f"{found[0]} would be the name of a variable"
            hint = "multiply out to terms such as 0.5 x, and write a square as [ 2 x^2 ] / 2"
            raise _unreadable(source, cause, (start, start + len(found[0])), hint)


def shifted(text: str, chosen: Callable[[float], bool], power: int) -> str:
    """The text with the chosen numbers, other than 0, multiplied by a power of ten."""

    def shift(number: re.Match[str]) -> str:
        value = float(number[0])
        return (
            f"{number[1]}e{int(number[2] or 0) + power}" if value and chosen(value) else number[0]
        )

    return WORD_THAT_IS_A_NUMBER.sub(shift, text)


def _read(text: str, suffix: str, fixed: bool) -> Reading:
    complaints: list[str] = []
    highs = new_highs(complaints)
    highs.setOptionValue("mps_parser_type_free", not fixed)
    # Windows lets a temporary file be opened again only once it is closed.
    with tempfile.NamedTemporaryFile(suffix=suffix, delete=False) as copy:
        copy.write(text.encode() + b"\n")
    try:
        if highs.readModel(copy.name).name == "kError" and not complaints:
            complaints.append("it is not in this format")
    finally:
        Path(copy.name).unlink()
    model, n = highs.getModel(), highs.getNumCol()
    hessian, matrix = model.hessian_, _entries([], [], [])
    if highs.getNumNz():
        matrix = _entries(*highs.getColsEntries(n, np.arange(n, dtype=np.int32))[1:])
    lower = _entries(hessian.start_[: hessian.dim_], hessian.index_, hessian.value_)
    return Reading(model.lp_, matrix, lower, complaints)


def _entries(starts: Any, rows: Any, values: Any) -> Entries:
    counts = np.diff(np.append(starts, len(values))).astype(int)
    found = (
        np.asarray(values, float),
        np.asarray(rows, int),
        np.repeat(np.arange(len(counts)), counts),
    )
    return Entries(*(part[found[0] != 0] for part in found))


def _may_be_misread(found: Reading, text: str) -> bool:
    """The free-format reader takes the name of a set for a row or a column that has that name."""
    if not all(DROPPED.search(each) or REPEATED.search(each) for each in found.complaints):
        return True
    bound = FIRST_BOUND.match(text, text.rfind("\nBOUNDS") + 1)
    return bool(bound and bound[1] in found.lp.col_names_)


def _in_fixed_columns(text: str) -> bool:
    """The fixed-format reader checks none of this, and takes `1,5` for 1."""
    if LOOSE_LINE.search(text):
        return False
    lines = [line for line in text.split("\n") if line[:1] == " "]
    fields = {line[24:36] for line in lines} | {line[49:61] for line in lines}
    return all(map(FIXED_NUMBER.fullmatch, fields))


def _restored(kept: Entries, lifted: Entries) -> Entries:
    new, old = ((each.columns << 32) + each.rows for each in (lifted, kept))
    lost = np.isin(new, old, invert=True)
    values = [float(Decimal(repr(value)).scaleb(-LIFT)) for value in lifted.values[lost].tolist()]
    return joined(kept, Entries(np.array(values), lifted.rows[lost], lifted.columns[lost]))


def _error(complaint: str, source: Source) -> QpdslError:
    cause = re.sub(r"^(WARNING|ERROR): *| by HiGHS|:? (is )?ignored$", "", complaint.split("\n")[0])
    span, hint = None, (found := HELP.search(complaint)) and found[1]
    if SWITCHED.search(complaint):
        cause = "a line names a row that ROWS does not declare, or a name has spaces"
        hint = "names may have spaces only if every field is in the fixed format's columns"
    elif repeated := REPEATED.search(complaint):
        cause = f"{repeated[1]} is declared twice"
        hint = "keep each column's lines together, and give each row its own name"
    elif complaint.startswith("WARNING"):
        cause = f"part of it would be lost: {cause}"
    if place := PLACE.search(complaint):
        *lines, line = f"{source.text}\n".split("\n")[: int(place[1])]
        hint = next((text for sign, text in HINTS.items() if sign.search(line)), hint)
        start = min(sum(map(len, lines)) + len(lines) + int(place[2]) - 1, len(source.text))
        span = start, start + len(place[3])
    elif (quoted := QUOTED.search(complaint)) and (start := source.text.find(quoted[1])) >= 0:
        span = start, start + len(quoted[1])
    return _unreadable(source, cause, span, hint)


def _unreadable(source: Source, cause: str, span: Span | None, hint: str | None) -> QpdslError:
    return QpdslError(f"cannot read {source.name}: {cause}", span, hint, source)
