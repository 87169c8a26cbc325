"""Minimising the Lagrangian over the primal variables, one at a time.

Where ∂L/∂x = hx + g with h > 0, the minimum is at x = −g/h, and x's terms come to −g²/(2h). Where
x is linear, or cannot be solved for, ∂L/∂x = 0 stays as a constraint.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from qpdsl.algebra.polynomials import (
    collected,
    product,
    square,
    subscripts_of,
    summed,
    variable_of,
)
from qpdsl.duality.assumptions import Assumption, Assumptions
from qpdsl.duality.simplification import Simplifier
from qpdsl.duality.stationarity import Derivative, cases, derivative
from qpdsl.ir import expressions as e
from qpdsl.ir.domains import relevant
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Polynomial, Term
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, has_variables, mapped
from qpdsl.raising.arrays import NeedsIndicesError
from qpdsl.raising.polynomials import raised
from qpdsl.raising.relations import is_own

MAX_COUPLED = 20
"""More variables than this that multiply one another stay in the dual: solving is cubic in them."""


class Solved(NamedTuple):
    """A derivative pivot · x + rest, whose pivot is a positive number or a definite matrix."""

    derivative: Derivative
    pivot: e.Expr
    rest: Polynomial

    @property
    def by_inverse(self) -> bool:
        return bool(shape_of(self.pivot))

    def over_pivot(self, coefficient: Fraction) -> Term:
        if isinstance(self.pivot, e.Number):
            return Term(coefficient / self.pivot.value, EVERYWHERE, (), (), None)
        return Term(coefficient, EVERYWHERE, (e.Divide(e.ONE, self.pivot),), (), None)

    def expanded(self, squared: Iterable[Term], simplify: Simplifier) -> Polynomial:
        """−Σ squared/(2h)."""
        weight = self.over_pivot(Fraction(-1, 2))
        return simplify(summed(self.derivative.domain, product([weight], list(squared))))


class Minimum(NamedTuple):
    """The least of L is the remainder, less g²/(2h) for each of `solved`."""

    substituted: tuple[Solved, ...]
    """Variables that depend on later ones. Their squares are in the remainder already."""
    solved: tuple[Solved, ...]
    vanishing: tuple[Derivative, ...]
    remainder: Polynomial
    """The terms without primal variables."""
    quadratic: Polynomial
    """The terms of second degree in the variables that could not be solved for."""


def minimum(lagrangian: Polynomial, simplify: Simplifier, solving: bool = True) -> Minimum:
    variables = simplify.model.variables
    primal = {variable.name for variable in variables}
    substituted, solved, vanishing = list[Solved](), list[Solved](), list[Derivative]()
    done: set[str] = set()

    def record(outcomes: Iterable[Solved | Derivative], into: list[Solved]) -> None:
        for each in outcomes:
            if isinstance(each, Solved):
                into.append(each)
            else:
                vanishing.append(each)

    coupled = coupled_in(lagrangian, primal)
    for variable in variables if solving and len(coupled) <= MAX_COUPLED else ():
        if variable.name in coupled:
            whole = derivative(lagrangian, variable, simplify)
            if outcomes := substitution(whole, primal, simplify):
                record(outcomes, substituted)
                done.add(variable.name)
                terms = [term for term in lagrangian if variable.name not in names_among(term)]
                for each in outcomes:
                    if isinstance(each, Solved):
                        terms += each.expanded(square(each.rest), simplify)
                lagrangian = collected(terms)
                coupled = coupled_in(lagrangian, primal)

    holding: dict[str, list[Term]] = defaultdict(list)
    for term in lagrangian:
        for name in dict.fromkeys(names_among(term)):
            holding[name].append(term)
    for variable in (each for each in variables if each.name not in done):
        whole = derivative(holding[variable.name], variable, simplify)
        outcomes = []
        if solving and variable.name not in coupled:
            outcomes = by_division(whole, simplify) or by_inverse(whole, simplify)
        record(outcomes or [whole], solved)
        done.update([variable.name] if outcomes else [])

    staying = primal - done
    return Minimum(
        tuple(substituted),
        tuple(solved),
        tuple(case for each in vanishing for case in cases(each, simplify)),
        tuple(term for term in lagrangian if primal.isdisjoint(names_among(term))),
        tuple(t for t in lagrangian if len(t.unknowns) == 2 and staying >= {*names_among(t)}),
    )


def names_among(term: Term) -> list[str]:
    return [variable_of(unknown).name for unknown in term.unknowns]


def coupled_in(lagrangian: Polynomial, primal: Collection[str]) -> set[str]:
    """The variables that multiply another."""
    pairs = (set(names_among(term)) for term in lagrangian)
    return {x for pair in pairs if len(pair) == 2 and all(y in primal for y in pair) for x in pair}


def substitution(
    whole: Derivative, primal: set[str], simplify: Simplifier
) -> Sequence[Solved | Derivative]:
    """A variable is solved for in terms of others only by plain numbers, whose signs are sure."""

    def is_primal(term: Term) -> bool:
        return not primal.isdisjoint(names_among(term))

    if any(term.factors for term in whole.polynomial if is_primal(term)):
        return []
    outcomes = by_division(whole, simplify)
    linear = (each for each in outcomes if isinstance(each, Derivative))
    return [] if any(is_primal(term) for each in linear for term in each.polynomial) else outcomes


def by_division(whole: Derivative, simplify: Simplifier) -> Sequence[Solved | Derivative]:
    """Each part of the variable solved for, or found linear. Empty if entries depend on others."""

    def is_own_term(term: Term) -> bool:
        return whole.variable.name in names_among(term)

    if any(term.unknowns != (whole.entry,) for term in filter(is_own_term, whole.polynomial)):
        return []
    outcomes: list[Solved | Derivative] = []
    needed: list[Assumption] = []
    for case in cases(whole, simplify, is_own_term):
        own = [term._replace(unknowns=()) for term in filter(is_own_term, case.polynomial)]
        if not own:
            outcomes.append(case)
            continue
        rest = tuple(term for term in case.polynomial if not is_own_term(term))
        outcomes.append(Solved(case, raised(own, {}), rest))
        needed += positivity(own, case.domain, simplify)
    if any(simplify.assumptions.holds(each) is False for each in needed):
        return []
    for each in needed:
        simplify.assumptions.grant(each)
    return outcomes


def positivity(
    pivot: Sequence[Term], domain: e.Domain, simplify: Simplifier
) -> Iterator[Assumption]:
    """What makes a pivot positive, without the factors that are so anyway: C > 0 for 2C/n."""
    if len(pivot) == 1:
        (term,) = pivot
        bases = (x.denominator if isinstance(x, e.Divide) else x for x in term.factors)
        factors = term.factors if term.domain.ranges else bases
        kept = tuple(x for x in factors if x not in simplify.regions.sizes)
        pivot = [term._replace(coefficient=term.coefficient / abs(term.coefficient), factors=kept)]
    subject = raised(pivot, {})
    if subject != e.ONE:
        yield Assumption(subject, ">", domain=relevant(domain, subject))


def by_inverse(whole: Derivative, simplify: Simplifier) -> Sequence[Solved | Derivative]:
    """Solved along its last axis, if the matrix is said, or can be seen, to be definite."""
    variable, outcomes = whole.variable, list[Solved | Derivative]()
    stated = Assumptions(replace(simplify.model, values={}))
    for case in cases(whole, simplify) if variable.shape else ():
        own = [term for term in case.polynomial if variable.name in names_among(term)]
        if not own:
            outcomes.append(case)
            continue
        rest = tuple(term for term in case.polynomial if term not in own)
        along = case.domain.ranges[-1] if case.domain.ranges else None
        *leading, last = subscripts_of(case.entry)
        if (
            not isinstance(along, e.Interval)
            or (last, along[1:]) != (e.Index(along.name), (*variable.shape[-1], 1))
            or not is_own(along, case.domain)
            or any(list(subscripts_of(term.unknowns[0])[:-1]) != leading for term in own)
        ):
            return []
        vector = e.Entry(variable, tuple(leading)) if leading else variable
        try:
            raised(rest, {}, along)
            matrix = matrix_of(raised(own, {variable.name: len(leading)}, along), vector)
        except NeedsIndicesError:
            return []
        definite = Assumption(without_number(matrix), "definite")
        if free_indices(matrix) or not (simplify.definite or stated.holds(definite)):
            return []
        if not simplify.assumptions.grant(definite):
            return []
        outcomes.append(Solved(case, matrix, rest))
    return outcomes


def matrix_of(image: e.Expr, vector: e.Expr) -> e.Expr:
    """The M of an expression that is M times the vector."""
    match image:
        case _ if image == vector:
            return e.Filled("identity", shape_of(vector) * 2)
        case e.Dot(left, right) if len(shape_of(left)) == 2 and not has_variables(left):
            return left if right == vector else e.Dot(left, matrix_of(right, vector))
        case e.Add() | e.Multiply() | e.Divide():
            return mapped(image, lambda x: matrix_of(x, vector) if has_variables(x) else x)
    raise NeedsIndicesError


def without_number(matrix: e.Expr) -> e.Expr:
    match matrix:
        case e.Add((inner,), (weight,)) if weight > 0:
            return inner
    return matrix
