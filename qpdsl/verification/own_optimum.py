"""Our answer against the statement itself, and against what Clarabel finds through cvxpy."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.reference.cvxpy_problem import reference
from qpdsl.reference.points import violation
from qpdsl.reference.solving import TOLERANCES, Answer, solved
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.solving.outcome import Outcome
from qpdsl.verification.own_matrices import unpacked

TOLERANCE, NEARLY_CONVEX_TOLERANCE = 1e-5, 2e-3
FEASIBLE = 1e-5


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


def at_optimum(model: Model, rewritten: Rewritten, outcome: Outcome, offset: float) -> Optimum:
    assert outcome.x is not None and outcome.objective is not None
    scope = Scope(model, rewritten.restored(unpacked(outcome.x, Scope(rewritten.model))))
    value, broken = float(evaluate(model.objective, scope)), violation(scope)
    allowed = TOLERANCE * max(abs(value), abs(offset), 1)
    return Optimum(value, broken, broken <= FEASIBLE and abs(value - outcome.objective) <= allowed)


def second_opinion(model: Model, outcome: Outcome, offset: float) -> SecondOpinion:
    """`offset` is the objective's constant, which no solver sees, and which may cancel the rest."""
    if outcome.status == "infeasible":
        model = replace(model, objective=e.ZERO)
    try:
        problem = reference(model, strict=outcome.status == "nonconvex")
    except NonconvexError:
        return SecondOpinion("nonconvex", None, outcome.status == "nonconvex")
    except QpdslError:
        return SecondOpinion("too large", None, None)

    answers = []
    for tolerance in TOLERANCES:
        answer = solved(problem, tolerance)
        if are_alike(outcome, answer, 1e-3 * abs(offset) + 1e-2 * min(problem.scale, 1)):
            return SecondOpinion(answer.status.partition("_")[0], answer.value, True)
        answers.append(answer)
    sure = [each for each in answers if each.status in ("optimal", "infeasible", "unbounded")]
    answer = (sure or answers)[0]
    disagrees = outcome.status == "nonconvex" or (sure and outcome.status != "failed")
    # Equalities that cannot hold leave nothing on which to judge convexity, so both may be right.
    disagrees = disagrees and (outcome.status, answer.status) != ("nonconvex", "infeasible")
    return SecondOpinion(answer.status, answer.value, False if disagrees else None)


def are_alike(ours: Outcome, theirs: Answer, floor: float) -> bool:
    if not theirs.status.startswith(ours.status) or ours.status == "failed":
        return False
    if ours.objective is None or theirs.value is None:
        return True
    tolerance = NEARLY_CONVEX_TOLERANCE if ours.nearly_convex else TOLERANCE
    return abs(ours.objective - theirs.value) <= tolerance * (abs(ours.objective) + floor)
