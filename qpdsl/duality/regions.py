"""Reasoning about ranges: `i = 1..n with i + 1 ≤ n` is `i = 1..n−1`, and `j = i` pins a sum.

A comparison of whole numbers is held as gaps, each an `Affine` that is to be at least 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from qpdsl.algebra.indices import domain_at, expr_at, parts_of, simplest
from qpdsl.duality.assumptions import Assumption, Assumptions
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.domains import COMPARISONS, is_box, joined, opposite
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import NormalForm
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, free_indices, mapped
from qpdsl.raising.reach import Lookup, lookups, placed_terms


class Settled(NamedTuple):
    """A domain in its simplest form, and the value of each index that has left it."""

    domain: e.Domain
    pinned: dict[str, e.Expr]


class Regions:
    def __init__(self, form: NormalForm, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        symbols: tuple[e.Variable | e.Parameter, ...]
        symbols = (*form.model.variables, *form.model.parameters)
        axes = {axis for symbol in symbols for axis in symbol.shape}
        self.sizes = {x for axis in axes for x in Affine.of(axis.last).weights}
        self.known = list({repr(gap): gap for gap in subscripts_in_range(form)}.values())
        self.lookups = set(lookups(form))
        self.whole = self.sizes.union(*(gap.weights for gap in self.known))

    def gaps(self, test: e.Condition) -> list[Affine]:
        """None at all, unless it compares whole numbers and is no `≠`."""
        if test.operator not in ("<=", ">=", "=", "<", ">"):
            return []
        gap = Affine.of(test.right) - Affine.of(test.left)
        atoms = all(isinstance(atom, e.Index) or atom in self.whole for atom in gap.weights)
        if not atoms or any(x.denominator != 1 for x in (gap.constant, *gap.weights.values())):
            return []
        below, above = gap - int(test.operator == "<"), gap * -1 - int(test.operator == ">")
        return [below] * (test.operator[0] != ">") + [above] * (test.operator[0] != "<")

    def sure(self, gap: Affine, domain: e.Domain) -> bool:
        """Whether gap ≥ 0 all over the domain, if need be because sizes are large enough."""
        tests = [each for test in domain.conditions for each in self.gaps(test)]
        lengths = [Affine.of(r.last) - Affine.of(r.first) for r in intervals(domain)]
        for fact in (Affine({}), *tests, *lengths, *self.known):
            rest = least(gap - fact, domain)
            if self.grows(rest) and rest.constant >= 0:
                return True
        rest = least(gap, domain)
        if not rest.weights or any(map(free_indices, rest.weights)):
            return False
        assumption = Assumption(Affine(rest.weights).expr(), ">=", e.Number(-rest.constant))
        if self.grows(rest) and rest.constant + sum(rest.weights.values()) >= 0:
            return self.assumptions.holds(assumption) is not False  # No size is 0.
        return self.assumptions.grant(assumption, unseen=self.grows(rest))

    def grows(self, value: Affine) -> bool:
        return all(atom in self.sizes and weight > 0 for atom, weight in value.weights.items())

    def truth(self, test: e.Condition, domain: e.Domain) -> bool | None:
        """True or False if the test comes out so all over the domain."""
        if test in domain.conditions or opposite(test) in domain.conditions:
            return test in domain.conditions
        if test.operator == "!=":
            equal = self.truth(opposite(test), domain)
            return None if equal is None else not equal
        if gaps := self.gaps(test):
            if any(self.sure(gap * -1 - 1, domain) for gap in gaps):
                return False
            return all(self.sure(gap, domain) for gap in gaps) or None
        for left, relation, value in domain.conditions:
            match relation, value, test.right:
                case "=", e.Number(known), e.Number(other) if left == test.left:
                    return bool(COMPARISONS[test.operator](known, other))
        return None

    def alternatives(self, test: e.Condition) -> list[tuple[e.Condition, bool]]:
        """Conditions that split a domain, lower subscripts first, and the test's truth in each."""
        equality = opposite(test) if test.operator == "!=" else test
        gaps = self.gaps(equality)
        found = [(test, True), (opposite(test), False)]
        if len(gaps) == 2:
            below, above = (test._replace(operator=side) for side in ("<", ">"))
            found = [
                (below, test != equality),
                (equality, test == equality),
                (above, test != equality),
            ]
        if gaps:
            slope = sum(w for x, w in self.gaps(found[0][0])[0].weights.items() if free_indices(x))
            return found[::-1] if slope > 0 else found
        return found

    def settled(self, domain: e.Domain, outer: e.Domain = EVERYWHERE) -> Settled | None:
        """None if the domain is empty wherever the outer one is not."""
        ranges, conditions = domain
        for k, test in enumerate(conditions):
            rest = e.Domain(ranges, conditions[:k] + conditions[k + 1 :])
            if self.truth(test, joined(outer, rest)) is False:
                return None
            if self.truth(test, joined(outer, before(test, rest))):
                return self.settled(rest, outer)
            if found := self.solved(test, rest) or self.read_off(test, rest):
                return self.pinning(*found, outer)
            if narrower := self.narrowed(test, rest, outer):
                return self.settled(narrower, outer)
        tested = {name for test in conditions for name in free_indices(test)}
        for k, part in enumerate(ranges):
            if isinstance(part, e.Interval) and part.step == 1:
                span = Affine.of(part.last) - Affine.of(part.first)
                if self.sure(span * -1 - 1, joined(outer, e.Domain(ranges[:k]))):
                    return None
                if span == Affine({}) and part.name not in tested:
                    rest = e.Domain(ranges[:k] + ranges[k + 1 :], conditions)
                    return self.pinning(part.name, part.first, rest, outer)
        return Settled(domain, {})

    def pinning(self, name: str, value: e.Expr, rest: e.Domain, outer: e.Domain) -> Settled | None:
        found = self.settled(mapped(domain_at(rest, {name: value}), simplest), outer)
        return found and Settled(found.domain, {name: expr_at(value, found.pinned), **found.pinned})

    def limit(self, test: e.Condition, domain: e.Domain) -> tuple[int, Affine, Fraction] | None:
        """The position of the innermost range in a comparison, its index's limit, and the slope."""
        for gap in self.gaps(test)[:1]:
            for k, part in reversed(list(enumerate(domain.ranges))):
                for name in part.names:
                    if slope := gap.weights.get(e.Index(name)):
                        value = Affine.of(e.Index(name)) - gap * slope
                        if abs(slope) == 1:
                            return k, value, slope
                        # An equation may fix an earlier index, where no range depends on another.
                        ends = children(e.Domain(domain.ranges))
                        if test.operator != "=" or any(map(free_indices, ends)):
                            return None
        return None

    def solved(self, test: e.Condition, rest: e.Domain) -> tuple[str, e.Expr, e.Domain] | None:
        """The index that an equation fixes, its value, and the domain without it."""
        if test.operator != "=" or not (found := self.limit(test, rest)):
            return None
        k, value = found[0], found[1].expr()
        within: tuple[e.Condition, ...]
        match rest.ranges[k]:
            case e.Interval(name, first, last, 1):
                within = e.Condition(value, ">=", first), e.Condition(value, "<=", last)
            case e.Member((name,), among) if not free_indices(among) and self.assumptions.grant(
                Assumption(among, "distinct")
            ):
                within = (e.Condition(value, "in", among),)
            case _:
                return None
        others = rest.ranges[:k] + rest.ranges[k + 1 :]
        return name, value, e.Domain(others, within + rest.conditions)

    def read_off(self, test: e.Condition, rest: e.Domain) -> tuple[str, e.Expr, e.Domain] | None:
        """As `solved`, for the k of g_i = k, where the statement shows that g_i is in k's range."""
        if test.operator != "=" or not is_box(e.Domain(rest.ranges)):
            return None
        for value, index in permutations((test.left, test.right)):
            for part in intervals(rest):
                alone = index == e.Index(part.name) and part.name not in free_indices(value)
                if alone and type(value) is e.Entry and Lookup.of(value, part.axis) in self.lookups:
                    others = tuple(each for each in rest.ranges if each is not part)
                    return part.name, value, rest._replace(ranges=others)
        return None

    def narrowed(self, test: e.Condition, rest: e.Domain, outer: e.Domain) -> e.Domain | None:
        """The domain with an inequality as one end of a range."""
        if test.operator == "=" or not (found := self.limit(test, rest)):
            return None
        k, value, slope = found
        part, around = rest.ranges[k], joined(outer, e.Domain(rest.ranges[:k]))
        if not isinstance(part, e.Interval) or part.step != 1:
            return None
        if not self.sure(
            (value - Affine.of(part.first if slope > 0 else part.last)) * slope, around
        ):
            return None
        part = part._replace(first=value.expr()) if slope > 0 else part._replace(last=value.expr())
        return rest._replace(ranges=(*rest.ranges[:k], part, *rest.ranges[k + 1 :]))


def before(test: e.Condition, domain: e.Domain) -> e.Domain:
    """The domain as far as the test's innermost index.

    A later range may be empty just where the test fails. Dropping the test for that would keep the
    sum's value, but would seem to take a subscript out of its range.
    """
    ranges = domain.ranges
    while ranges and free_indices(test).keys().isdisjoint(e.Domain(ranges[-1:]).indices):
        ranges = ranges[:-1]
    later = set(domain.indices) - set(e.Domain(ranges).indices)
    return e.Domain(
        ranges, tuple(x for x in domain.conditions if later.isdisjoint(free_indices(x)))
    )


def intervals(domain: e.Domain) -> list[e.Interval]:
    return [part for part in domain.ranges if isinstance(part, e.Interval) and part.step > 0]


def least(value: Affine, domain: e.Domain) -> Affine:
    return value.extreme(-1, intervals(domain))


def subscripts_in_range(form: NormalForm) -> Iterator[Affine]:
    """What a statement says of its sizes: m ≤ n, if it uses x_i for i = 1..m and x has n."""
    for term, domain in placed_terms(form):
        entries = (x for x in parts_of(term) if isinstance(x, e.Entry) and not domain.conditions)
        for entry in entries:
            for subscript, (first, last) in zip(
                entry.subscripts, shape_of(entry.base), strict=False
            ):
                at = Affine.of(subscript)
                for room in (at - Affine.of(first), Affine.of(last) - at):
                    gap = least(room, domain)
                    mixed = len({weight > 0 for weight in gap.weights.values()}) > 1
                    if (mixed or not domain.ranges) and not any(map(free_indices, gap.weights)):
                        yield from [gap] * bool(gap.weights)
