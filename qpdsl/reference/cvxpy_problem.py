"""A model as a cvxpy problem, by a route that shares no algebra with our matrices."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from qpdsl.diagnostics import NonconvexError
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.walk import substituted
from qpdsl.reference.building import Built, built
from qpdsl.reference.points import violation
from qpdsl.reference.quadratics import IndefiniteError, Quadratic
from qpdsl.reference.solving import solved
from qpdsl.reference.squares import held_nonnegative, with_squares_named

FEASIBLE = 1e-6


def to_cvxpy(model: Model) -> Any:
    """Raises `NonconvexError` where no convex problem is known to have the model's optimum."""
    return reference(model).problem


def reference(model: Model, strict: bool = False) -> Built:
    """If `strict`, no ball is lifted, and a quadratic that is only nearly convex is refused."""
    try:
        return built(Scope(model), lenient=not strict)
    except NonconvexError as error:
        failure = error
    if (renamed := with_squares_named(model)) is not model:
        try:
            return built(Scope(renamed), lenient=not strict)
        except NonconvexError as error:
            failure = error
    if isinstance(failure, IndefiniteError) and not strict:
        for radius, shift in shifts(renamed, failure.quadratic):
            with suppress(NonconvexError):
                return lifted(renamed, radius, shift)
    raise failure


def shifts(model: Model, quadratic: Quadratic) -> Iterator[tuple[e.Variable, Quadratic]]:
    """For each scalar s in a row x'Mx + cs + …, the −x'Mx/c that s can take on to cancel it."""
    scope, column = Scope(model), 1
    slopes = dict(zip(quadratic.linear.indices.tolist(), quadratic.linear.data, strict=True))
    for variable in model.variables:
        if not variable.shape and column in slopes and column not in quadratic.columns:
            yield variable, quadratic._replace(matrix=quadratic.matrix / -slopes[column])
        column += math.prod(scope.lengths(variable.shape))


def lifted(model: Model, radius: e.Variable, shift: Quadratic) -> Built:
    """The problem in t = s − x'Mx, which has no room for s ≥ 0.

    A relaxation is exact if its optimum is feasible, so that is tried by solving it. Where s goes
    below 0, the optimum is at s = 0.
    """
    free = tuple(each for each in model.constraints if held_nonnegative(each) != radius)
    relaxed = built(Scope(replace(model, constraints=free)), shifts={radius.name: shift})
    if len(free) == len(model.constraints):
        return relaxed
    status, _, point = solved(relaxed)
    if status == "infeasible" or (point and point.values[radius.name] >= 0):
        return relaxed

    zero: dict[e.Expr, e.Expr] = {radius: e.ZERO}
    shrunk = replace(
        model,
        objective=substituted(model.objective, zero),
        constraints=tuple(substituted(each, zero) for each in free),
        variables=tuple(each for each in model.variables if each != radius),
    )
    result = built(Scope(shrunk), convex_rows_only=True)
    point = solved(result).point
    if not point or violation(point) > FEASIBLE:
        raise NonconvexError("cvxpy cannot take the problem")
    return result
