"""LP, MPS and QPS files, as a standard form."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.formats.files import FilePath, read_text
from qpdsl.formats.highs_reader import INFINITE, Entries, joined, read_model
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint
from qpdsl.ir.rounding import decimal
from qpdsl.ir.standard_form import (
    Columns,
    Indices,
    Layout,
    Matrix,
    Rows,
    StandardForm,
)

DENSE_ENTRIES = 10_000
"""A block with no more entries than this is a NumPy array."""
UNNAMED_ROW = re.compile(r"HiGHS_R\d+")


def read_lp(path: FilePath) -> StandardForm:
    """The rows of G and of A follow the file's constraints, and then its variables' bounds."""
    lp, rows, triangle, _ = read_model(Source(read_text(path, is_data=True), str(path)))
    if not lp.num_col_:
        raise QpdslError(f"{path} has no variables")
    for column, kind in enumerate(lp.integrality_):
        if kind.name != "kContinuous":
            what = "semi-continuous" if kind.name == "kSemiContinuous" else "an integer variable"
            raise QpdslError(
                f"in {path}, {lp.col_names_[column]} is {what}, so the problem is not convex",
                hint="to solve its relaxation, remove the declaration",
            )
    n, sign = lp.num_col_, 1 if lp.sense_.name == "kMinimize" else -1
    q = sign * np.array(lp.col_cost_) + 0.0
    if not all(np.isfinite(values).all() for values in (q, triangle.values, rows.values)):
        raise QpdslError(f"{path} has a coefficient that is not finite")
    values, i, j = triangle
    mirrored = Entries(*(part[i != j] for part in (sign * values, j, i)))
    P = _block((n, n), Entries(sign * values, i, j), mirrored)

    # A variable's bounds limit a row of the identity.
    bounded = Entries(np.ones(n), lp.num_row_ + np.arange(n), np.arange(n))
    limited = joined(rows, bounded)
    lower, upper = np.append(lp.row_lower_, lp.col_lower_), np.append(lp.row_upper_, lp.col_upper_)
    equal, sides = np.flatnonzero(lower == upper), np.column_stack([-lower, upper])
    if np.isnan(sides).any() or np.any(sides <= -INFINITE):
        raise QpdslError(f"{path} has a limit that no number can meet, such as x ≥ ∞")
    sides[equal] = np.inf
    unequal, is_upper = np.nonzero(sides < INFINITE)

    def moved(old: Indices, new: Indices, sign: int) -> Entries:
        place = np.full(len(lower), -1)
        place[old] = new
        kept = np.flatnonzero((places := place[limited.rows]) >= 0)
        return Entries(sign * limited.values[kept], places[kept], limited.columns[kept])

    below, above = np.flatnonzero(is_upper == 0), np.flatnonzero(is_upper)
    G = _block((len(unequal), n), moved(unequal[below], below, -1), moved(unequal[above], above, 1))
    A = _block((len(equal), n), moved(equal, np.arange(len(equal)), 1))
    h, lay_out = sides[unequal, is_upper] + 0.0, partial(_layout, lp, equal, unequal, is_upper)
    return StandardForm(P, q, G, h, A, upper[equal], lay_out, sign, lp.offset_)


def _block(shape: tuple[int, int], *parts: Entries) -> Matrix:
    values, rows, columns = joined(*parts)
    if shape[0] * shape[1] <= DENSE_ENTRIES:
        block = np.zeros(shape)
        block[rows, columns] = values
        return block
    from scipy.sparse import csr_array

    return csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def _layout(lp: Any, equal: Indices, unequal: Indices, is_upper: Indices) -> Layout:
    row_names, names = lp.row_names_, [name.strip() for name in lp.col_names_]
    limits = {"<=": lp.col_upper_, "=": lp.col_upper_, ">=": lp.col_lower_}

    def origin(row: int, k: int, relation: Any) -> Rows:
        rows = Rows(
            row, row + 1, negated=relation == ">=", bound_sign=-1 if relation == ">=" else 1
        )
        if k < len(row_names):
            unnamed = UNNAMED_ROW.fullmatch(row_names[k])
            return rows._replace(label=f"row {k + 1}" if unnamed else row_names[k].strip())
        limit = e.Number(decimal(limits[relation][k - len(row_names)]))
        variable = e.Variable(names[k - len(row_names)])
        return rows._replace(constraint=Constraint(variable, relation, limit))

    relations = np.where(is_upper, "<=", ">=").tolist()
    return Layout(
        tuple(map(Columns, names, range(len(names)))),
        tuple(map(origin, range(len(unequal)), unequal.tolist(), relations)),
        tuple(origin(row, k, "=") for row, k in enumerate(equal.tolist())),
    )
