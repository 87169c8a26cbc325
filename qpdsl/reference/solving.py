"""What Clarabel makes of the cvxpy problem."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import cvxpy as cp

from qpdsl.evaluation.scope import Scope
from qpdsl.reference.building import Built

TOLERANCES = (1e-10, 1e-8)
"""The first is tighter than Clarabel's own, and some problems stall before they reach it."""


class Answer(NamedTuple):
    status: str
    """cvxpy's, such as "optimal" or "infeasible_inaccurate", or "failed"."""
    value: float | None = None
    point: Scope | None = None


def solved(reference: Built, tolerance: float = TOLERANCES[0]) -> Answer:
    # Clarabel's tolerances are absolute below 1, so a small objective is enlarged.
    scale, goal = min(reference.scale, 1), reference.problem.objective
    constraints = reference.problem.constraints
    problem = cp.Problem(type(goal)(goal.expr / scale), constraints)
    status = status_of(problem, tolerance)
    if status.startswith("optimal"):
        return Answer(status, float(problem.value) * scale, reference.point())
    if status.startswith("unbounded"):
        # All that has been shown is that the dual is infeasible. The primal may be too.
        feasibility = status_of(cp.Problem(cp.Minimize(0), constraints), tolerance)
        return Answer(status if feasibility.startswith("optimal") else feasibility)
    return Answer(status)


def point_beyond(reference: Built, value: float) -> Scope | None:
    """A point that is better than a value by about its size, if Clarabel finds one."""
    sign, goal = reference.scope.model.sign, reference.problem.objective
    better = sign * (goal.expr - value) <= -1 - abs(value)
    problem = cp.Problem(cp.Minimize(0), [*reference.problem.constraints, better])
    return reference.point() if status_of(problem, TOLERANCES[0]).startswith("optimal") else None


def status_of(problem: cp.Problem, tolerance: float) -> str:
    settings = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), tolerance)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            problem.solve(cp.CLARABEL, **settings)
    except cp.SolverError:
        return "failed"
    return problem.status
