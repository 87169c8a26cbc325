"""The dual's constraints: derivatives that must vanish, and the signs of the multipliers."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Literal, NamedTuple

from qpdsl.algebra.indices import domain_at, fresh_names
from qpdsl.algebra.polynomials import negated, scaled, subscripts_of, variable_of
from qpdsl.diagnostics import QpdslError
from qpdsl.duality.assumptions import Assumption
from qpdsl.duality.elimination import Minimum, Solved, names_among
from qpdsl.duality.lagrangian import Multiplier, is_sign_constraint, lone
from qpdsl.duality.magnitudes import NEGATIVE_PART
from qpdsl.duality.simplification import Simplifier
from qpdsl.duality.stationarity import Derivative
from qpdsl.ir import expressions as e
from qpdsl.ir.building import entry_over
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.ir.normal_form import Term
from qpdsl.ir.walk import has_variables
from qpdsl.raising.polynomials import grouped, raised
from qpdsl.raising.relations import constraint_of


class Vanishing(NamedTuple):
    """A derivative held at zero. The primal's entries are `weight` times its multipliers."""

    derivative: Derivative
    constraint: Constraint | None
    """None where it holds whatever the multipliers are."""
    weight: Fraction
    slack: Term | None
    """The term that was dropped, to leave an inequality."""


def droppable(multipliers: Sequence[Multiplier], least: Minimum) -> set[str]:
    """The multipliers of sign constraints, each entry of which is in just one derivative."""
    spread = {each.derivative.variable for each in least.substituted}
    return {
        each.variable.name
        for each in multipliers
        if each.signed
        and is_sign_constraint(each.polynomial)
        and variable_of(each.polynomial[0].unknowns[0]) not in spread
    }


def without_idle(solved: Solved, spare: Collection[str], signed: Collection[str]) -> Solved:
    """−(α + μ)², with α ≥ 0 and μ ≥ 0, is greatest at μ = 0 if μ does nothing else."""
    one_way = len({term.coefficient > 0 for term in solved.rest}) == 1 and all(
        term.unknowns and not term.factors and names_among(term)[0] in signed
        for term in solved.rest
    )
    if solved.by_inverse or not one_way:
        return solved
    return solved._replace(rest=tuple(t for t in solved.rest if names_among(t)[0] not in spare))


def vanishing(case: Derivative, spare: Collection[str], simplify: Simplifier) -> Vanishing:
    """g + kμ = 0, with a slack μ ≥ 0, is g/k ≤ 0."""
    slacks = (t for t in case.polynomial if t.domain == EVERYWHERE and {*names_among(t)} & {*spare})
    slack = next(slacks, None)
    factor = 1 / slack.coefficient if slack else Fraction(1)
    terms = scaled((term for term in case.polynomial if term is not slack), factor)
    if case.domain == EVERYWHERE and not any(
        t.unknowns or t.factors or any(t.domain) for t in terms
    ):
        number = sum(term.coefficient for term in terms)
        if number > 0 or (number and not slack):
            raise QpdslError(
                f"nothing stops {case.variable.name} from improving the objective for ever",
                hint="the problem is unbounded or infeasible, and no point is feasible in its dual",
            )
        terms = []
    if not terms or is_assumed(terms, bool(slack), case.domain, simplify):
        return Vanishing(case, None, Fraction(0), slack)
    # A maximum has A'α ≥ c throughout, and the two parts of |g| bound one expression.
    turning = (simplify.model.sense == "max") != case.variable.name.endswith(NEGATIVE_PART)
    relation: Literal["<=", "="] = "<=" if slack else "="
    constraint, scale = constraint_of(terms, relation, case.domain, simplify.written, turning)
    # The dual's own Lagrangian has m·row where −L has −x·∂L/∂x.
    return Vanishing(case, constraint, -scale * factor, slack)


def is_for_other_labels(case: Derivative, simplify: Simplifier) -> bool:
    """Whether it is only for samples that cost nothing in neither class, and there may be none."""
    match case.domain.conditions:
        case [(label, "!=", e.Number(one)), (same, "!=", e.Number(other))] if label == same:
            if {one, other} == {1, -1} and all(term.unknowns for term in case.polynomial):
                classes = e.Array((e.Number(other), e.Number(one)), (2,))
                everywhere = e.Domain(case.domain.ranges)
                return simplify.assumptions.grant(Assumption(label, "in", classes, everywhere))
    return False


def is_assumed(
    terms: Sequence[Term], inequality: bool, domain: e.Domain, simplify: Simplifier
) -> bool:
    """Whether it is only about the data, at points that a condition picks, and may well hold."""
    if not domain.conditions or any(term.unknowns for term in terms):
        return False
    subject = raised(negated(terms) if inequality else terms, {})
    return simplify.assumptions.grant(
        Assumption(subject, ">=" if inequality else "=", domain=domain)
    )


def arranged(
    conditions: Sequence[Vanishing],
    signed: Sequence[Multiplier],
    simplify: Simplifier,
) -> Iterator[Constraint]:
    """Equalities, then inequalities, then each multiplier's bounds, with boxes side by side."""
    ceilings: dict[e.Variable, list[Vanishing]] = {each.variable: [] for each in signed}
    general: list[Vanishing] = []
    for each in conditions:
        if bounded := ceiling_of(each.constraint):
            ceilings.get(bounded, general).append(each)
        elif each.constraint:
            general.append(each)
    general.sort(key=lambda each: each.slack is not None)
    stated = (each.constraint for each in general if each.constraint)
    for bounds in grouped(stated, lambda each: (each.left, each.domain)):
        yield from sorted(bounds, key=lambda each: each.relation == "<=")
    for variable, sharing in groupby(signed, lambda each: each.variable):
        above = [each.constraint for each in ceilings[variable] if each.constraint]
        floors = [sign_of(each, simplify) for each in sharing]
        for floor in floors:
            boxed = [x for x in above if (x.left, x.domain) == (floor.left, floor.domain)][:1]
            if not boxed and len(floors) == 1 and fill(ceilings[variable], conditions, variable):
                boxed = above
            for ceiling in boxed:
                yield from (ceiling._replace(left=e.ZERO, right=ceiling.left), ceiling)
            yield from [floor] * (not boxed)
            above = [each for each in above if not any(each is x for x in boxed)]
        yield from above


def ceiling_of(constraint: Constraint | None) -> e.Variable | None:
    """The α of α_i ≤ C."""
    match constraint:
        case Constraint(e.Variable() | e.Entry(e.Variable()) as left, "<=", right):
            return None if has_variables(right) else variable_of(left)
    return None


def fill(own: Sequence[Vanishing], every: Sequence[Vanishing], multiplier: e.Variable) -> bool:
    """Whether they are all the cases of one primal variable, and so bound every entry."""
    if not own or not multiplier.shape:
        return False
    variable = own[0].derivative.variable
    return (
        variable.shape == multiplier.shape
        and list(own) == [each for each in every if each.derivative.variable == variable]
        and all(
            subscripts_of(unknown) == subscripts_of(each.derivative.entry)
            for each in own
            for term in each.derivative.polynomial
            for unknown in term.unknowns
        )
    )


def sign_of(multiplier: Multiplier, simplify: Simplifier) -> Constraint:
    names = zip(multiplier.domain.indices, fresh_names(simplify.symbols), strict=False)
    domain = domain_at(multiplier.domain, {old: e.Index(new) for old, new in names})
    entry = lone(entry_over(multiplier.variable, domain))
    return constraint_of(negated([entry]), "<=", domain, simplify.written)[0]
