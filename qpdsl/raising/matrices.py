"""Matrices back to a statement in scalar variables, in time linear in their non-zeros."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

import numpy as np

from qpdsl.ir import expressions as e
from qpdsl.ir import rounding
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.standard_form import Matrix, Rows, StandardForm

Terms = list[tuple[e.Expr, Fraction]]

NAME = re.compile(r"([A-Za-z]+)0*([0-9]{1,9})?")
RESERVED = {"e", "E", "I", "T", "min", "max", "sum", "st", "and", "or", "in", "for", *e.FUNCTIONS}


def model_of(form: StandardForm) -> Model:
    """The statement whose standard form this is. Variables keep their order, if not their names."""
    x = [e.Variable(name) for name in readable(form.variables)]
    return Model(
        sense="min" if form.sign > 0 else "max",
        objective=objective(form, x),
        constraints=(*inequalities(form, x), *equalities(form, x)),
        variables=tuple(x),
    )


def objective(form: StandardForm, x: Sequence[e.Variable]) -> e.Expr:
    terms: Terms = [
        (e.Power(x[i], e.TWO), decimal(form.sign * value) / 2)
        if i == j
        else (e.Multiply((x[i], x[j])), decimal(form.sign * value))
        for i, row in enumerate(nonzeros(form.P))
        for j, value in row
        if j >= i
    ]
    (linear,) = nonzeros(form.q[None])
    return total([*terms, *weighted(linear, x, form.sign)], form.offset)


def inequalities(form: StandardForm, x: Sequence[e.Variable]) -> Iterator[Constraint]:
    rows, h, first = list(nonzeros(form.G)), form.h.tolist(), form.dims["l"]
    for row, bound, origin in zip(rows[:first], h, origins(form.layout.inequalities), strict=False):
        turned = origin.negated or (bool(row) and all(value < 0 for _, value in row))
        sign = -1 if turned else 1
        left, right = total(weighted(row, x, sign)), e.Number(decimal(sign * bound))
        yield Constraint(left, ">=" if turned else "<=", right, label=plain(origin.label))
    for size in form.cones:
        slack = [total(weighted(rows[k], x, -1), h[k]) for k in range(first, first + size)]
        yield Constraint(e.Norm(e.Array(tuple(slack[1:]), (size - 1,)), "2"), "<=", slack[0])
        first += size


def equalities(form: StandardForm, x: Sequence[e.Variable]) -> Iterator[Constraint]:
    rows = zip(nonzeros(form.A), form.b.tolist(), origins(form.layout.equalities), strict=True)
    for row, bound, origin in rows:
        left, right = total(weighted(row, x, 1)), e.Number(decimal(bound))
        yield Constraint(left, "=", right, label=plain(origin.label))


def origins(groups: Sequence[Rows]) -> Iterator[Rows]:
    return (rows for rows in groups for _ in range(rows.start, rows.stop))


def nonzeros(block: Matrix) -> Iterator[list[tuple[int, Any]]]:
    """The (column, value) pairs of each row."""
    rows, columns = block.nonzero()
    order = np.lexsort((columns, rows))
    rows, columns = rows[order], columns[order]
    values = block[rows, columns].tolist() if len(rows) else []
    pairs = list(zip(columns.tolist(), values, strict=True))
    ends = np.searchsorted(rows, np.arange(block.shape[0] + 1)).tolist()
    return (pairs[start:stop] for start, stop in pairwise(ends))


def weighted(row: list[tuple[int, float]], x: Sequence[e.Variable], sign: int) -> Terms:
    return [(x[j], decimal(sign * value)) for j, value in row]


def total(terms: Terms, constant: float = 0.0) -> e.Expr:
    if not terms:
        return e.Number(decimal(constant))
    if constant:
        terms = [*terms, (e.Number(decimal(abs(constant))), Fraction(1 if constant > 0 else -1))]
    parts, weights = zip(*terms, strict=True)
    return parts[0] if weights == (1,) else e.Add(parts, weights)


decimal = lru_cache(maxsize=4096)(rounding.decimal)


def plain(name: str | None) -> str | None:
    """The name without its punctuation, if that is one symbol to the language: `C1` for `C--01`."""
    match = NAME.fullmatch(re.sub(r"[\W_]", "", name or ""))
    return match[1] + (match[2] or "") if match and match[1] not in RESERVED else None


def readable(names: Sequence[str]) -> list[str]:
    """Distinct names that read back as themselves. The rest get a free letter and their column."""
    kept = [plain(name) for name in names]
    stems = {name.rstrip("0123456789") for name in kept if name}
    # Beside x1, a bare x would be the vector that x1 is an entry of.
    taken = {name.rstrip("0123456789") for name in kept if name and name[-1].isdigit()}
    free = next(stem for k in count(1) for c in "xyzuvw" if (stem := c * k) not in stems)
    found = []
    for column, name in enumerate(kept, 1):
        found.append(name if name and name not in taken else f"{free}{column}")
        taken.add(found[-1])
    return found
