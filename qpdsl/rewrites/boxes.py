"""A variable is a rectangular array, so one with an entry for each point needs a box round them."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, substituted
from qpdsl.rewrites.names import INDICES, Names
from qpdsl.rewrites.structure import difference, relevant

OPPOSITES: dict[str, Any] = {"<=": ">", ">=": "<", "=": "!=", "in": "not in"}
OPPOSITES |= {opposite: operator for operator, opposite in OPPOSITES.items()}


class Box(NamedTuple):
    """Independent ranges, and the conditions under which their points are in the domain."""

    ranges: tuple[e.Interval, ...]
    conditions: tuple[e.Condition, ...]

    def outside(self) -> Iterator[e.Domain]:
        """The other points, by the first condition that they fail."""
        for k, condition in enumerate(self.conditions):
            failed = condition._replace(operator=OPPOSITES[condition.operator])
            yield e.Domain(self.ranges, (*self.conditions[:k], failed))


def counted(domain: e.Domain, names: Names) -> tuple[e.Domain, dict[e.Expr, e.Expr]]:
    """The domain with `(i, j) ∈ E` as a range over the rows of E, and what i and j then are."""
    ranges: list[e.Interval] = []
    indices: dict[e.Expr, e.Expr] = {}
    for part in domain.ranges:
        if isinstance(part, e.Interval):
            ranges.append(part)
            continue
        row, axes = e.Index(names.new(INDICES)), shape_of(part.among)
        ranges.append(e.Interval(row.name, *axes[0]))
        for column, name in enumerate(part.names, 1):
            subscripts = (row, e.Number(Fraction(column)))[: len(axes)]
            indices[e.Index(name)] = e.Entry(substituted(part.among, indices), subscripts)
    return substituted(e.Domain(tuple(ranges), domain.conditions), indices), indices


def box_around(domain: e.Domain) -> Box:
    """The box of a domain that has only intervals."""
    ranges: list[e.Interval] = []
    conditions: list[e.Condition] = []
    for k, part in enumerate(domain.ranges):
        assert isinstance(part, e.Interval)
        index, before = e.Index(part.name), e.Domain(domain.ranges[:k])
        low, high = (part.first, part.last) if part.step > 0 else (part.last, part.first)
        ends = bound("min", low, ranges, before), bound("max", high, ranges, before)
        ranges.append(e.Interval(part.name, *ends))
        if free_indices(low):
            conditions.append(e.Condition(index, ">=", low))
        if free_indices(high):
            conditions.append(e.Condition(index, "<=", high))
        if abs(part.step) > 1:
            offset = e.Call("mod", (difference(index, part.first), e.Number(Fraction(part.step))))
            conditions.append(e.Condition(offset, "=", e.ZERO))
    return Box(tuple(ranges), (*conditions, *domain.conditions))


def bound(
    side: Literal["min", "max"], limit: e.Expr, box: list[e.Interval], domain: e.Domain
) -> e.Expr:
    """The least or greatest value of a limit that may depend on earlier indices."""
    if not free_indices(limit):
        return limit
    affine, ranges = Affine.of(limit), {e.Index(each.name): each for each in box}
    result = Affine({}, affine.constant)
    for atom, weight in affine.weights.items():
        if isinstance(atom, e.Index):
            atom = ranges[atom].first if (weight > 0) == (side == "min") else ranges[atom].last
        elif free_indices(atom):
            return e.Reduce(side, relevant(domain, limit), limit)
        result += Affine.of(atom) * weight
    return result.expr()
