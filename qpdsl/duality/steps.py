"""A derivation as the lines of a textbook, in expressions that are yet to be printed."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from qpdsl.algebra.polynomials import negated, square
from qpdsl.duality.constraints import Vanishing, sign_of
from qpdsl.duality.derivation import Derivation
from qpdsl.duality.elimination import Solved, names_among
from qpdsl.duality.lagrangian import Multiplier, lone
from qpdsl.duality.objective import Tally, square_of
from qpdsl.duality.recovery import formulas
from qpdsl.duality.simplification import Simplifier
from qpdsl.duality.stationarity import Derivative, cases
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import UNIT
from qpdsl.ir.building import product, summed, weighted_sum
from qpdsl.ir.model import Constraint
from qpdsl.ir.shapes import shape_of
from qpdsl.raising.arrays import Written
from qpdsl.raising.polynomials import Weighted, raised
from qpdsl.raising.relations import positive_first, raised_together


class Slope(NamedTuple):
    """∂L/∂target = value, over a domain."""

    target: e.Expr
    value: e.Expr
    domain: e.Domain


class Solving(NamedTuple):
    """A variable that is solved for, and what its terms in L then come to."""

    slopes: list[Slope]
    formulas: list[Constraint]
    terms: e.Expr
    idle: list[str]
    """Multipliers that can only make the dual worse, and are 0."""


class Leaving(NamedTuple):
    """A derivative that leaves a constraint, or none if it can always be made 0."""

    slope: Slope
    slack: str | None
    constraint: Constraint | None
    stays: bool
    """Whether the variable could not be solved for, and is one of the dual's."""


class Pair(NamedTuple):
    """A constraint with its multiplier."""

    multiplier: e.Expr
    constraint: Constraint
    sign: Constraint | None
    complementarity: Constraint | None


class Steps(NamedTuple):
    pairs: list[Pair]
    lagrangian: e.Expr
    stationarity: list[Solving | Leaving]


def steps_of(derivation: Derivation) -> Steps:
    simplify, model = derivation.simplifier(), derivation.form.model
    pairs, added = [], []
    for multiplier in derivation.multipliers:
        pair, term = paired(multiplier, simplify)
        pairs.append(pair)
        added.append(term)
    own = terms_in(model.objective, UNIT if model.sense == "min" else -UNIT)

    least, order = derivation.least, {each: k for k, each in enumerate(model.variables)}
    found: list[tuple[Derivative, Solving | Leaving]] = [
        (each.derivative, solving(each, derivation, simplify))
        for each in (*least.substituted, *least.solved)
    ]
    found += (
        (each.derivative, leaving(each, derivation, simplify.written))
        for each in derivation.conditions
    )
    first = {each.derivative.variable for each in least.substituted}
    found.sort(key=lambda pair: (pair[0].variable not in first, order[pair[0].variable]))
    return Steps(pairs, weighted_sum([*own, *added]), [step for _, step in found])


def terms_in(expr: e.Expr, weight: Fraction) -> list[Weighted]:
    if isinstance(expr, e.Add):
        pairs = zip(expr.terms, expr.weights, strict=True)
        return [part for term, own in pairs for part in terms_in(term, weight * own)]
    return [] if expr == e.ZERO else [(expr, weight)]


def paired(multiplier: Multiplier, simplify: Simplifier) -> tuple[Pair, Weighted]:
    """Also gives the multiplier's term of the Lagrangian."""
    terms, written = list(simplify(multiplier.polynomial, multiplier.domain)), simplify.written
    turned = bool(terms) and all(term.coefficient < 0 for term in terms)
    terms, own = positive_first(negated(terms) if turned else terms), [lone(multiplier.entry)]
    (entry, bracket), domain = raised_together([own, terms], multiplier.domain, written)
    if shape_of(entry) and not shape_of(bracket):
        (entry, bracket), domain = (
            (raised(each, written) for each in (own, terms)),
            multiplier.domain,
        )
    times = e.Dot(entry, bracket) if shape_of(entry) else product([entry, bracket])
    pair = Pair(entry, multiplier.constraint, None, None)
    if multiplier.signed:
        sign = sign_of(multiplier, simplify)
        pair = pair._replace(sign=sign, complementarity=Constraint(times, "=", e.ZERO, domain))
    return pair, (summed(domain, times), -UNIT if turned else UNIT)


def slope_of(case: Derivative, written: Written) -> Slope:
    sides = [[lone(case.entry)], case.polynomial]
    (target, value), domain = raised_together(sides, case.domain, written)
    return Slope(target, value, domain)


def solving(solved: Solved, derivation: Derivation, simplify: Simplifier) -> Solving:
    written = simplify.written
    if solved in derivation.least.substituted:
        terms = list(solved.expanded(square(solved.rest), simplify))
    else:
        terms = square_of(solved, Tally([]), simplify)
    before, after = (
        dict.fromkeys(name for term in polynomial for name in names_among(term))
        for polynomial in (solved.derivative.polynomial, solved.rest)
    )
    return Solving(
        [slope_of(case, written) for case in cases(solved.derivative, simplify)],
        list(formulas(solved, simplify)),
        raised(terms, written),
        [name for name in before if name not in (*after, solved.derivative.variable.name)],
    )


def leaving(condition: Vanishing, derivation: Derivation, written: Written) -> Leaving:
    case, constraint, _, slack = condition
    stays = case.variable in derivation.model.variables
    return Leaving(slope_of(case, written), slack and names_among(slack)[0], constraint, stays)


def added_variables(derivation: Derivation) -> Iterator[Constraint]:
    """What each variable that a rewrite added stands for."""
    variables = {each.name: each for each in derivation.form.model.variables}
    for name, value in derivation.rewritten.added.items():
        if name in variables and isinstance(value, e.Table):
            entry = e.Entry(variables[name], tuple(e.Index(each.name) for each in value.ranges))
            yield Constraint(entry, "=", value.body, e.Domain(value.ranges))
        elif name in variables:
            yield Constraint(variables[name], "=", value)
