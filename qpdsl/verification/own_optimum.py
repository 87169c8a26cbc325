"""Our answer against the statement itself, and against what Clarabel finds through cvxpy."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.standard_form import Vector
from qpdsl.reference.building import Built
from qpdsl.reference.cvxpy_problem import reference
from qpdsl.reference.points import CLOSE, holds_closely, violation
from qpdsl.reference.solving import TOLERANCES, Answer, point_beyond, solved
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.solving.outcome import Outcome
from qpdsl.verification.own_matrices import unpacked

TOLERANCE, NEARLY_CONVEX_TOLERANCE = 1e-5, 2e-3
FEASIBLE = 1e-5

STEPS = 10.0 ** np.arange(0, 31, 3)
"""How far the direction of an unbounded problem is followed."""

ENDLESS = {"infeasible": math.inf, "unbounded": -math.inf}
"""The least value of a problem without an optimum."""


class Optimum(NamedTuple):
    """The statement, evaluated at our optimum."""

    value: float
    violation: float
    agrees: bool


class SecondOpinion(NamedTuple):
    status: str
    value: float | None
    agrees: bool | None
    """None where one route gave no answer that can be relied on."""
    unfounded: bool = False
    """Whether cvxpy's answer differs from ours, and the statement does not bear it out."""


def at_optimum(model: Model, rewritten: Rewritten, outcome: Outcome, offset: float) -> Optimum:
    assert outcome.x is not None and outcome.objective is not None
    scope = point_at(outcome.x, model, rewritten)
    value, broken = float(evaluate(model.objective, scope)), violation(scope)
    allowed = TOLERANCE * max(abs(value), abs(offset), 1)
    return Optimum(value, broken, broken <= FEASIBLE and abs(value - outcome.objective) <= allowed)


def point_at(x: Vector, model: Model, rewritten: Rewritten) -> Scope:
    return Scope(model, rewritten.restored(unpacked(x, Scope(rewritten.model))))


def second_opinion(
    model: Model, rewritten: Rewritten, outcome: Outcome, offset: float
) -> SecondOpinion:
    """`offset` is the objective's constant, which no solver sees, and which may cancel the rest."""
    if outcome.status == "infeasible":
        model = replace(model, objective=e.ZERO)
    try:
        problem = reference(model, strict=outcome.status == "nonconvex")
    except NonconvexError:
        return SecondOpinion("nonconvex", None, outcome.status == "nonconvex")
    except QpdslError:
        return SecondOpinion("too large", None, None)

    tolerance = NEARLY_CONVEX_TOLERANCE if outcome.nearly_convex else TOLERANCE
    floor = 1e-3 * abs(offset) + 1e-2 * min(problem.scale, 1)
    margin, answers = tolerance * (abs(outcome.objective or 0) + floor), []
    for accuracy in TOLERANCES:
        answer = solved(problem, accuracy)
        if are_alike(outcome, answer, margin):
            return SecondOpinion(answer.status.partition("_")[0], answer.value, True)
        answers.append(answer)
    sure = [each for each in answers if each.status in ("optimal", *ENDLESS)]
    status, value, _ = answer = (sure or answers)[0]
    if outcome.status == "nonconvex":
        # Equalities that cannot hold leave nothing on which to judge convexity: both may be right.
        return SecondOpinion(status, value, None if status == "infeasible" else False)
    if not sure or outcome.status == "failed":
        return SecondOpinion(status, value, None)

    # Whoever claims the lower minimum must show a point that beats the other's.
    ours = ENDLESS.get(outcome.status, model.sign * (outcome.objective or 0))
    theirs = ENDLESS.get(status, model.sign * (value or 0))
    if ours < theirs:
        points = our_points(outcome, model, rewritten)
        unfounded = beats(theirs - margin, points, lambda point: violation(point) <= FEASIBLE)
    else:
        unfounded = not beats(ours - margin, their_points(answer, problem, outcome), holds_closely)
    return SecondOpinion(status, value, None if unfounded else False, unfounded)


def are_alike(ours: Outcome, theirs: Answer, margin: float) -> bool:
    if not theirs.status.startswith(ours.status) or ours.status == "failed":
        return False
    if ours.objective is None or theirs.value is None:
        return True
    return abs(ours.objective - theirs.value) <= margin


def beats(least: float, points: Iterable[Scope], is_feasible: Callable[[Scope], bool]) -> bool:
    """Whether the statement as written holds at one of the points, and goes below a minimum."""
    for point in points:
        with suppress(QpdslError):  # The statement has no value there.
            value = point.model.sign * evaluate(point.model.objective, point)
            if value < least and is_feasible(point):
                return True
    return False


def our_points(outcome: Outcome, model: Model, rewritten: Rewritten) -> Iterator[Scope]:
    if (x := outcome.x) is not None:
        yield point_at(x, model, rewritten)
        if (direction := outcome.direction) is not None:
            yield from (point_at(x + step * direction, model, rewritten) for step in STEPS)


def their_points(answer: Answer, problem: Built, outcome: Outcome) -> Iterator[Scope]:
    if point := answer.point or point_beyond(problem, outcome.objective or 0):
        yield point
        # What should be 0 is only near it, and no share of its size reaches across a bound.
        zero = CLOSE * max(np.max(np.abs(x), initial=1) for x in (1, *point.values.values()))
        yield point.at({name: x * (abs(x) > zero) for name, x in point.values.items()})
