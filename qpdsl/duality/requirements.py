"""The assumptions without which there is no dual at all. Data that denies one is refused."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from qpdsl.algebra.polynomials import negated
from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.duality.assumptions import Assumption
from qpdsl.duality.elimination import Minimum
from qpdsl.duality.simplification import Simplifier
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE, Model
from qpdsl.ir.normal_form import Term
from qpdsl.ir.walk import walk
from qpdsl.raising.polynomials import raised
from qpdsl.rewrites.pipeline import Rewritten
from qpdsl.rewrites.structure import DIRECTIONS, is_nonlinear, parts


def require_convex(least: Minimum, simplify: Simplifier) -> None:
    """Otherwise the point at which the derivatives vanish is not the least of the Lagrangian."""
    if not least.quadratic or is_sum_of_squares(simplify.model):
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


def is_sum_of_squares(model: Model) -> bool:
    """Whether the objective is plainly convex: squares with positive numbers, and linear terms."""
    return all(
        not is_nonlinear(core) or (isinstance(core, e.Power) and weight > 0 and not factors)
        for weight, factors, _, core in parts(model.objective, DIRECTIONS[model.sense])
    )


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
        terms = [Term(p.weight, p.domain, (*p.factors, p.core), (), None) for p in parts(value)]
        polynomial = simplify(terms, domain)
        above, below = (
            [t for t in polynomial if (t.coefficient > 0) == up] for up in (True, False)
        )
        if domain.ranges or not above:
            above, below = list(polynomial), []
        yield Assumption(
            raised(above, simplify.written), ">=", raised(negated(below), simplify.written), domain
        )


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


def require_finite(dual: Model) -> None:
    for each in dual.parameters:
        value = dual.values.get(each.name)
        if isinstance(value, float | np.ndarray) and np.isinf(np.asarray(value, float)).any():
            raise QpdslError(
                f"{each.name} is not finite throughout, and it has a term in the dual",
                hint="a bound that is infinite has no multiplier: leave it out of the statement",
            )
