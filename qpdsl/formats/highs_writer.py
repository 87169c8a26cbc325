"""A standard form as an LP or MPS file, by HiGHS's writer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.files import FilePath, writing
from qpdsl.formats.highs_reader import INFINITE, LIFT, TINY, highs_suffix, new_highs, shifted
from qpdsl.ir.standard_form import Matrix, StandardForm

NO_COST, NO_COST_TEXT = 5e50, re.compile(r"[\d.]+e\+50")
"""Stands for a cost of 0 while HiGHS writes. It would omit that, and so reorder the columns."""
LP_WORDS = re.compile(
    r"(min|max)(imi[sz]e|imum)?|st|subject|such|bounds?|free|inf(inity)?|nan|end|obj"
    r"|gen(erals?)?|integers?|bin(ary|aries)?|semis?|sos|rhs(_v)?|ranges?",
    re.I,
)


def write_lp(form: StandardForm, path: FilePath) -> None:
    """Every row stays a constraint, and every variable is free."""
    if form.cones:
        hint = "save it as .npz, .mat or .json"
        raise QpdslError("LP and MPS files cannot hold norms or quadratic constraints", hint=hint)
    complaints: list[str] = []
    highs = new_highs(complaints)
    highs.passModel(_model(form))
    with writing(path) as temporary:
        written = temporary.with_suffix(highs_suffix(path))
        try:
            if complaints or highs.writeModel(str(written)).name == "kError":
                raise QpdslError(f"cannot write {path}: {' '.join(complaints).strip()}")
            text = written.read_text("utf-8")
        finally:
            written.unlink(missing_ok=True)
        if re.search(r"e\+[123]\d\d", text):
            text = shifted(text, lambda value: value >= 1e100, -LIFT)
        temporary.write_text(NO_COST_TEXT.sub("0", text), "utf-8")


def _model(form: StandardForm) -> Any:
    import highspy
    from scipy.sparse import csr_array, diags_array, tril, vstack

    groups = (*form.layout.inequalities, *form.layout.equalities)
    turned = np.array([rows.negated for rows in groups for _ in range(rows.start, rows.stop)], bool)
    turned[len(form.h) :] = False
    signs, right = np.where(turned, -1.0, 1.0), np.r_[form.h, form.b]
    C = (diags_array(signs) @ vstack([csr_array(form.G), csr_array(form.A)])).tocsc()
    P = tril(form.sign * csr_array(form.P), format="csc")
    for values in (C.data, P.data, form.q, right[right < np.inf], [form.offset]):
        if np.any(np.abs(values) >= INFINITE):
            raise QpdslError(f"in LP and MPS files a number of {INFINITE:g} or more is infinite")
    left = np.r_[np.full(len(form.h), -np.inf), form.b]

    model, n = highspy.HighsModel(), len(form.q)
    lp = model.lp_
    lp.num_col_, lp.num_row_, lp.offset_ = n, len(right), form.offset
    lp.sense_ = highspy.ObjSense(form.sign)
    lp.col_cost_ = np.where(form.q, form.sign * form.q, NO_COST)
    lp.col_lower_, lp.col_upper_ = np.full(n, -np.inf), np.full(n, np.inf)
    lp.row_lower_ = np.where(turned, -right, left) + 0.0
    lp.row_upper_ = np.where(turned, np.inf, right)
    labels = [rows.label or "" for rows in groups for _ in range(rows.start, rows.stop)]
    lp.col_names_, lp.row_names_ = list(_names(form.variables, "x")), list(_names(labels, "c"))
    _fill(lp.a_matrix_, C)
    if P.nnz:
        model.hessian_.dim_ = n
        _fill(model.hessian_, P)
    return model


def _fill(target: Any, block: Matrix) -> None:
    """Tiny entries go through HiGHS as huge ones, and are put right in the text."""
    block.data[np.abs(block.data) < 10.0 ** (100 - LIFT)] = 0
    block.eliminate_zeros()
    tiny, root = np.abs(block.data) <= TINY, 10.0 ** (LIFT // 2)
    block.data[tiny] = block.data[tiny] * root * root
    target.start_, target.index_, target.value_ = block.indptr, block.indices, block.data


def _names(labels: Sequence[str], letter: str) -> Iterator[str]:
    """Distinct names that any reader of these formats takes: `w_Gold` for `w[Gold]`."""
    names = [re.sub(r"\W+", "_", label, flags=re.A).strip("_")[:200] for label in labels]
    names = [
        f"{letter}_{name}" if name[:1].isdigit() or LP_WORDS.fullmatch(name) else name
        for name in names
    ]
    counts, seen = Counter(names), Counter[str]()
    taken = set(names)
    for name in names:
        unique = name
        while not unique or (counts[name] > 1 and unique == name):
            seen[name] += 1
            numbered = f"{name}_{seen[name]}" if name else f"{letter}{seen[name]}"
            unique = name if numbered in taken else numbered
        taken.add(unique)
        yield unique
