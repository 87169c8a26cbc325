"""Any domain as a box of indices with conditions, so that a sum over it can run along axes."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from qpdsl.algebra.indices import domain_at, expr_at
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, free_indices
from qpdsl.symbolic.scalars import Scalars

Ranges = Sequence[e.Interval | e.Member]


class Box(NamedTuple):
    intervals: tuple[e.Interval, ...]
    """Each has a step of 1, and ends that depend on no index."""
    conditions: tuple[e.Condition, ...]
    members: dict[str, e.Expr]
    """The indices that run over a set, as entries of that set."""


def boxed(domain: e.Domain, outer: Ranges, scalars: Scalars) -> Box:
    intervals: list[e.Interval] = []
    conditions: list[e.Condition] = []
    members: dict[str, e.Expr] = {}
    for part in domain.ranges:
        if isinstance(part, e.Member):
            (rows,), at = scalars.intervals(shape_of(part.among)[:1])
            members |= {
                n: expr_at(x, members) for n, x in member_entries(part, at[0], scalars).items()
            }
            intervals.append(rows)
            continue
        index, known = e.Index(part.name), (*outer, *intervals)
        first, last = (expr_at(end, members) for end in (part.first, part.last))
        if abs(part.step) != 1:
            offset = (Affine.of(index) - Affine.of(first)).expr()
            remainder = e.Call("mod", (offset, e.Number(Fraction(abs(part.step)))))
            conditions.append(e.Condition(remainder, "=", e.ZERO))
        low, high = (first, last) if part.step > 0 else (last, first)
        conditions += [e.Condition(index, ">=", low)] * bool(free_indices(low))
        conditions += [e.Condition(index, "<=", high)] * bool(free_indices(high))
        intervals.append(e.Interval(part.name, extreme(low, -1, known), extreme(high, 1, known)))
    stated = domain_at(e.Domain((), domain.conditions), members).conditions
    return Box(tuple(intervals), (*conditions, *stated), members)


def member_entries(part: e.Member, row: e.Expr, scalars: Scalars) -> dict[str, e.Expr]:
    """The value of each of a set's indices at one of its rows."""
    is_vector = len(shape_of(part.among)) == 1
    return {
        name: scalars.entry(part.among, (row,) if is_vector else (row, e.Number(Fraction(k))))
        for k, name in enumerate(part.names, 1)
    }


def extreme(limit: e.Expr, direction: int, ranges: Ranges) -> e.Expr:
    """The greatest or least that a limit can be, over the ranges of the indices in it."""
    value = Affine.of(limit)
    for part in reversed(ranges):
        if isinstance(part, e.Interval) and (weight := value.weights.get(e.Index(part.name))):
            end = part.last if weight * direction * part.step > 0 else part.first
            value += (Affine.of(end) - Affine.of(e.Index(part.name))) * weight
    if not (needed := set(free_indices(value.expr()))):
        return value.expr()
    # A limit that is looked up in data has to be searched.
    searched: list[e.Interval | e.Member] = []
    for part in reversed(ranges):
        if needed.intersection((domain := e.Domain((part,))).indices):
            needed.update(*map(free_indices, children(domain)))
            searched.insert(0, part)
    return e.Reduce("max" if direction > 0 else "min", e.Domain(tuple(searched)), value.expr())
