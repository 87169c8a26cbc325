"""The assumptions without which there is no dual at all. Data that denies one is refused."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from qpdsl.algebra.polynomials import negated
from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.duality.assumptions import Assumption
from qpdsl.duality.elimination import Minimum
from qpdsl.duality.reached_axes import reached_axes
from qpdsl.duality.simplification import Simplifier
from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.building import product
from qpdsl.ir.domains import relevant
from qpdsl.ir.model import EVERYWHERE, Model
from qpdsl.ir.normal_form import NormalForm, Term
from qpdsl.ir.walk import free_indices, replaced, walk
from qpdsl.raising.polynomials import raised
from qpdsl.raising.reach import placed_terms
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.structure import Part, is_nonlinear, parts, squared_in


def require_convex(least: Minimum, simplify: Simplifier) -> None:
    """Otherwise the point at which the derivatives vanish is not the least of the Lagrangian."""
    if not least.quadratic or is_sum_of_squares(simplify):
        return
    if not simplify.assumptions.grant(
        Assumption(raised(least.quadratic, simplify.written), "convex")
    ):
        shape = "convex" if simplify.model.sense == "min" else "concave"
        hint = (
            f"being {shape} only where the equalities hold is enough for solve, but not for a dual"
        )
        raise NonconvexError(
            f"the objective is not {shape}, so its Lagrange dual does not have the same optimum",
            simplify.model.span,
            hint if any(each.relation == "=" for each in simplify.model.constraints) else None,
        )


def is_sum_of_squares(simplify: Simplifier) -> bool:
    """Whether the objective is plainly convex, given that no square has a negative weight."""
    model, assumptions = simplify.model, simplify.assumptions
    curved = [x for x in parts(model.objective, model.sign) if is_nonlinear(x.core)]
    if not all(part.weight > 0 and squared_in(part.core) for part in curved):
        return False
    weights = ((product(part.factors), part.domain) for part in curved if part.factors)
    signs = [
        Assumption(weight, ">=", domain=relevant(domain, weight)) for weight, domain in weights
    ]
    return False not in map(assumptions.holds, signs) and all(map(assumptions.grant, signs))


def require_values(form: NormalForm) -> None:
    """A constant such as log(0) is refused as it would be in the matrices."""
    scope = Scope(form.model)
    terms = (term for term, _ in placed_terms(form))
    for factor in {x: None for term in terms for x in term.factors if not free_indices(x)}:
        with suppress(MissingValueError):
            evaluate(factor, scope)


def require_rewrites(rewritten: Rewritten, simplify: Simplifier) -> None:
    for assumption in of_rewrites(rewritten, simplify):
        if not simplify.assumptions.grant(assumption):
            raise too_cheap(assumption, simplify)


def of_rewrites(rewritten: Rewritten, simplify: Simplifier) -> Iterator[Assumption]:
    """`Σ_i C − 1` as Cn ≥ 1, and `min_i C_i` as C_i ≥ 0 for each i."""
    for value in rewritten.assumptions:
        domain = EVERYWHERE
        if isinstance(value, e.Reduce) and value.reduction == "min":
            domain, value = value.domain, value.body
        if isinstance(value, e.Total) and value.reduction == "min":
            yield Assumption(value.argument, ">=", domain=domain)
            continue
        polynomial = simplify(map(term_of, parts(value)), domain)
        above, below = (
            [t for t in polynomial if (t.coefficient > 0) == up] for up in (True, False)
        )
        if domain.ranges or not above:
            above, below = list(polynomial), []
        yield Assumption(
            raised(above, simplify.written), ">=", raised(negated(below), simplify.written), domain
        )


def term_of(part: Part) -> Term:
    """Under the condition y_i = 1, a y_i is written as 1."""
    known = {left: right for left, test, right in part.domain.conditions if test == "="}
    factors = (replaced(factor, known.get) for factor in (*part.factors, part.core))
    return Term(part.weight, part.domain, tuple(factors), (), None)


def too_cheap(assumption: Assumption, simplify: Simplifier) -> QpdslError:
    """Only the ball lift is kept against the data: its slacks must cost as much as R² saves."""
    scope, (price, _, saving, _) = Scope(simplify.model), assumption

    def shortfall(**values: float) -> float:
        return float(evaluate(saving, scope.at(values)) - evaluate(price, scope.at(values)))

    scalars = {x for x in walk(price) if isinstance(x, e.Parameter) and not x.shape}
    # The price is linear in a penalty, so two values of one tell where it is enough.
    least = {
        x.name: shortfall(**{x.name: 0}) / slope
        for x in scalars - simplify.regions.sizes
        if x not in divisors(price)
        and (slope := shortfall(**{x.name: 0}) - shortfall(**{x.name: 1})) > 0
    }
    hint = "the penalties of the points inside must add up to at least the cost of R²"
    if len(least) == 1:
        hint = "the least {} is {:.6g}".format(*least.popitem())
    message = (
        "the slacks cost so little that the best ball has radius 0, and the dual is infeasible"
    )
    return QpdslError(message, simplify.model.span, hint)


def divisors(expr: e.Expr) -> list[e.Expr]:
    return list(walk(*(node.denominator for node in walk(expr) if isinstance(node, e.Divide))))


def starts_at_one(primal: Model, dual: Model) -> Iterator[Assumption]:
    """The dual runs from 1 along an axis that, in the primal, starts at its least subscript."""
    for size, (least, _) in reached_axes(primal).items():
        if size.name in dual.sizes:
            yield Assumption(least, "in", e.Array((e.ONE,), (1,)))


def require_finite(dual: Model) -> None:
    for each in dual.parameters:
        value = dual.values.get(each.name)
        if isinstance(value, float | np.ndarray) and np.isinf(np.asarray(value, float)).any():
            raise QpdslError(
                f"{each.name} is not finite throughout, and it has a term in the dual",
                hint="a bound that is infinite has no multiplier: leave it out of the statement",
            )
