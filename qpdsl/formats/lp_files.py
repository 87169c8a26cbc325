"""LP, MPS and QPS files, to and from a standard form."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.formats.files import FilePath, read_text, writing
from qpdsl.formats.highs_reader import LIFT, TINY, new_highs, read_model, shifted
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint
from qpdsl.ir.standard_form import Columns, Layout, Matrix, Rows, StandardForm

DENSE_ENTRIES = 10_000
"""A block with no more entries than this is a NumPy array."""
INFINITE = 1e20
"""In these formats, a limit of this size stands for none."""
UNNAMED_ROW = re.compile(r"HiGHS_R\d+")
LP_WORDS = re.compile(
    r"(min|max)(imi[sz]e|imum)?|st|subject|such|bounds?|free|inf(inity)?|nan|end|obj"
    r"|gen(erals?)?|integers?|bin(ary|aries)?|semis?|sos|rhs(_v)?|ranges?",
    re.I,
)

Indices = NDArray[np.intp]


def read_lp(path: FilePath) -> StandardForm:
    """The rows of G and of A follow the file's constraints, and then its variables' bounds."""
    from scipy.sparse import diags_array, eye_array, vstack

    lp, rows, triangle, _ = read_model(Source(read_text(path), str(path)), _suffix(path))
    if not lp.num_col_:
        raise QpdslError(f"{path} has no variables")
    for column, kind in enumerate(lp.integrality_):
        if kind.name != "kContinuous":
            what = "semi-continuous" if kind.name == "kSemiContinuous" else "an integer variable"
            raise QpdslError(
                f"in {path}, {lp.col_names_[column]} is {what}, so the problem is not convex",
                hint="to solve its relaxation, remove the declaration",
            )
    limited = vstack([rows.tocsr(), eye_array(lp.num_col_, format="csr")], format="csr")
    lower, upper = np.r_[lp.row_lower_, lp.col_lower_], np.r_[lp.row_upper_, lp.col_upper_]
    equal = np.flatnonzero(lower == upper)
    sides = np.column_stack([-lower, upper])
    sides[equal] = np.inf
    unequal, is_upper = np.nonzero(sides < np.inf)
    G = limited[unequal]
    G.data *= np.repeat(2.0 * is_upper - 1, np.diff(G.indptr))

    sign = 1 if lp.sense_.name == "kMinimize" else -1
    P = sign * (triangle + (triangle - diags_array(triangle.diagonal())).T).tocsr()
    q, h = sign * np.array(lp.col_cost_) + 0.0, sides[unequal, is_upper] + 0.0
    if not all(np.isfinite(values).all() for values in (P.data, q, rows.data)):
        raise QpdslError(f"{path} has a coefficient that is not finite")
    P, G, A = (_dense_if_small(block) for block in (P, G, limited[equal]))
    lay_out = partial(_layout, lp, (lower, upper), equal, unequal, is_upper)
    return StandardForm(P, q, G, h, A, upper[equal], lay_out, sign, lp.offset_)


def _suffix(path: FilePath) -> str:
    return ".lp" if Path(path).suffix.lower() == ".lp" else ".mps"


def _dense_if_small(block: Matrix) -> Matrix:
    return block.toarray() + 0.0 if block.shape[0] * block.shape[1] <= DENSE_ENTRIES else block


def _layout(lp: Any, limits: Any, equal: Indices, unequal: Indices, is_upper: Indices) -> Layout:
    row_names, names = lp.row_names_, [name.strip() for name in lp.col_names_]

    def origin(row: int, k: int, relation: Any) -> Rows:
        rows = Rows(
            row, row + 1, negated=relation == ">=", bound_sign=-1 if relation == ">=" else 1
        )
        if k < len(row_names):
            unnamed = UNNAMED_ROW.fullmatch(row_names[k])
            return rows._replace(label=f"row {k + 1}" if unnamed else row_names[k].strip())
        limit = e.Number(Fraction(repr(float(limits[relation == "<="][k]))))
        variable = e.Variable(names[k - len(row_names)])
        return rows._replace(constraint=Constraint(variable, relation, limit))

    relations = np.where(is_upper, "<=", ">=").tolist()
    return Layout(
        tuple(map(Columns, names, range(len(names)))),
        tuple(map(origin, range(len(unequal)), unequal.tolist(), relations)),
        tuple(origin(row, k, "=") for row, k in enumerate(equal.tolist())),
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
        written = temporary.with_suffix(_suffix(path))
        try:
            if complaints or highs.writeModel(str(written)).name == "kError":
                raise QpdslError(f"cannot write {path}: {' '.join(complaints).strip()}")
            text = written.read_text("utf-8")
        finally:
            written.unlink(missing_ok=True)
        if re.search(r"e\+[123]\d\d", text):
            text = shifted(text, lambda value: value >= 1e100, -LIFT)
        temporary.write_text(text, "utf-8")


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
    lp.sense_, lp.col_cost_ = highspy.ObjSense(form.sign), form.sign * form.q + 0.0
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
