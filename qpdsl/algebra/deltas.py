"""Σ_j δ_ij f(j) = f(i): sums that a Kronecker δ or a condition `i = j` pins to one point."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeGuard

from qpdsl.algebra.indices import reindexed
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.normal_form import Term


def delta(left: e.Expr, right: e.Expr) -> e.Expr:
    return e.Call("delta", (left, right))


def is_delta(factor: e.Expr) -> TypeGuard[e.Call]:
    return isinstance(factor, e.Call) and factor.function == "delta"


def deltas_as_conditions(term: Term) -> Term:
    """δ_ab as the condition a = b, which tells where the term is zero without a factor of zeros."""
    pairs = [factor.arguments for factor in term.factors if is_delta(factor)]
    if not pairs:
        return term
    conditions = (*term.domain.conditions, *(e.Condition(a, "=", b) for a, b in pairs))
    others = tuple(factor for factor in term.factors if not is_delta(factor))
    return term._replace(domain=e.Domain(term.domain.ranges, conditions), factors=others)


def without_deltas(term: Term, outer: e.Domain) -> Term:
    """The term with every δ worked out that can be. `outer` binds its free indices."""
    for gap, rest in equations(term):
        if not gap.weights:
            return (
                term._replace(coefficient=Fraction(0))
                if gap.constant
                else without_deltas(rest, outer)
            )
        if (solved := pinned(rest, gap, outer)) is not None:
            return without_deltas(solved, outer)
    return term


def equations(term: Term) -> Iterator[tuple[Affine, Term]]:
    """For each δ and equality, what it sets to zero, and the term without it."""
    factors, (ranges, conditions) = term.factors, term.domain
    for k, factor in enumerate(factors):
        if is_delta(factor):
            left, right = map(Affine.of, factor.arguments)
            yield left - right, term._replace(factors=factors[:k] + factors[k + 1 :])
    for k, test in enumerate(conditions):
        if test.operator == "=":
            others = e.Domain(ranges, conditions[:k] + conditions[k + 1 :])
            yield Affine.of(test.left) - Affine.of(test.right), term._replace(domain=others)


def pinned(term: Term, gap: Affine, outer: e.Domain) -> Term | None:
    """The term where gap = 0, solved for its innermost index, if that gives a whole number."""
    ranges = term.domain.ranges
    names = {atom.name for atom in gap.weights if isinstance(atom, e.Index)}
    used = [part for part in ranges if names.intersection(part.names)]
    if not used or len(names) < len(gap.weights) or not gap.is_whole:
        return None
    interval = used[-1]
    if not isinstance(interval, e.Interval) or interval.step != 1:
        return None
    weight = gap.weights[e.Index(interval.name)]
    if abs(weight) != 1:
        return None
    value = Affine.of(e.Index(interval.name)) - gap * weight
    others = tuple(part for part in ranges if part is not interval)
    ends = (
        (e.Condition(value.expr(), ">=", interval.first), value - Affine.of(interval.first)),
        (e.Condition(value.expr(), "<=", interval.last), Affine.of(interval.last) - value),
    )
    within = [test for test, room in ends if not is_nonnegative(room, (*outer.ranges, *others))]
    rest = term._replace(domain=e.Domain(others, (*within, *term.domain.conditions)))
    return reindexed(rest, {interval.name: value.expr()})


def is_nonnegative(value: Affine, ranges: Sequence[e.Range]) -> bool:
    """Whether the ends of the ranges prove it, each index being taken at its worst."""
    least = value.extreme(-1, ranges)
    return not least.weights and least.constant >= 0
