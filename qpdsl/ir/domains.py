"""Domains without their data: joined, cut down to what matters, and fitted into boxes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, substituted

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPPOSITES: dict[str, Any] = {"<=": ">", ">=": "<", "=": "!=", "in": "not in"}
OPPOSITES |= {opposite: test for test, opposite in OPPOSITES.items()}


def opposite(test: e.Condition) -> e.Condition:
    return test._replace(operator=OPPOSITES[test.operator])


def joined(outer: e.Domain, inner: e.Domain) -> e.Domain:
    """The points of the inner domain at each point of the outer one."""
    if outer is EVERYWHERE or inner is EVERYWHERE:
        return inner if outer is EVERYWHERE else outer
    return e.Domain(outer.ranges + inner.ranges, outer.conditions + inner.conditions)


def relevant(domain: e.Domain, expr: e.Expr) -> e.Domain:
    """The ranges and conditions that bear on the indices of an expression."""
    # A range that a needed index limits can be empty, and so acts as a condition on it.
    links = [{*part.names, *free_indices(part)} for part in domain.ranges]
    links += [set(free_indices(test)) for test in domain.conditions]
    needed = set(free_indices(expr))
    while reached := [link for link in links if link & needed and link - needed]:
        needed.update(*reached)
    return e.Domain(
        tuple(part for part in domain.ranges if needed.intersection(part.names)),
        tuple(test for test in domain.conditions if needed.intersection(free_indices(test))),
    )


def extreme(limit: e.Expr, direction: int, ranges: Sequence[e.Range]) -> e.Expr:
    """The greatest that a limit can be as its indices run, or for −1 the least."""
    if not free_indices(limit):
        return limit
    bound = Affine.of(limit).extreme(direction, ranges).expr()
    if not free_indices(bound):
        return bound
    # A limit that is looked up in data has to be searched.
    searched = relevant(e.Domain(tuple(ranges)), limit)
    return e.Reduce("max" if direction > 0 else "min", searched, limit)


def counted(
    domain: e.Domain, new_index: Callable[[], str]
) -> tuple[e.Domain, dict[e.Index, e.Expr]]:
    """The domain with `(i, j) ∈ E` as a range over the rows of E, and what i and j then are."""
    ranges: list[e.Interval] = []
    indices: dict[e.Index, e.Expr] = {}
    for part in domain.ranges:
        if isinstance(part, e.Interval):
            ranges.append(part)
            continue
        ranges.append(rows := e.Interval(new_index(), *shape_of(part.among)[0]))
        members = members_at(part._replace(among=substituted(part.among, indices)), rows.name)
        indices |= {e.Index(name): entry for name, entry in members.items()}
    return substituted(e.Domain(tuple(ranges), domain.conditions), indices), indices


def members_at(part: e.Member, row: str) -> dict[str, e.Expr]:
    """The value of each of a set's indices, where the index `row` counts the set's members."""
    rank = len(shape_of(part.among))
    return {
        name: e.Entry(part.among, (e.Index(row), e.Number(Fraction(column)))[:rank])
        for column, name in enumerate(part.names, 1)
    }


class Box(NamedTuple):
    """Intervals of step 1 whose ends stand still, and the tests that pick a domain out of them."""

    ranges: tuple[e.Interval, ...]
    conditions: tuple[e.Condition, ...]

    @property
    def axes(self) -> e.Shape:
        return tuple(each.axis for each in self.ranges)

    def outside(self) -> Iterator[e.Domain]:
        """The other points, by the first condition that they fail."""
        for k, condition in enumerate(self.conditions):
            yield e.Domain(self.ranges, (*self.conditions[:k], opposite(condition)))


def box_around(domain: e.Domain, outer: Sequence[e.Range] = ()) -> Box:
    """One box for a `counted` domain at every point of some outer ranges."""
    ranges: list[e.Interval] = []
    conditions: list[e.Condition] = []
    for k, part in enumerate(domain.ranges):
        assert isinstance(part, e.Interval)
        index, before = e.Index(part.name), (*outer, *domain.ranges[:k])
        low, high = (part.first, part.last) if part.step > 0 else (part.last, part.first)
        ranges.append(e.Interval(part.name, extreme(low, -1, before), extreme(high, 1, before)))
        if free_indices(low):
            conditions.append(e.Condition(index, ">=", low))
        if free_indices(high):
            conditions.append(e.Condition(index, "<=", high))
        if abs(part.step) > 1:
            offset = (Affine.of(index) - Affine.of(part.first)).expr()
            remainder = e.Call("mod", (offset, e.Number(Fraction(abs(part.step)))))
            conditions.append(e.Condition(remainder, "=", e.ZERO))
    return Box(tuple(ranges), (*conditions, *domain.conditions))


def is_box(domain: e.Domain) -> bool:
    return not domain.conditions and all(
        isinstance(part, e.Interval) and part.step == 1 and not free_indices(part)
        for part in domain.ranges
    )
