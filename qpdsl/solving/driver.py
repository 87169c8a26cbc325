"""From a standard form to its optimum, or to a proof that it has none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import BLOCKS, StandardForm
from qpdsl.solving import blocks
from qpdsl.solving.adapters import ADAPTERS
from qpdsl.solving.attempts import Attempt, attempts, best_near, is_small, solvers_for
from qpdsl.solving.certificates import feasibility, ray
from qpdsl.solving.clock import Clock, OutOfTime, Progress
from qpdsl.solving.convexity import Convexity, convexity
from qpdsl.solving.outcome import NearlyConvex, Outcome
from qpdsl.solving.program import Point, Program
from qpdsl.solving.residuals import TOLERANCE, Judge
from qpdsl.solving.scaling import Units, natural_units

FAR = 1e15
"""A limit this many times its row's coefficients is first taken to stand for no limit."""
CONE_ROUNDING = 1e-9
"""With cones, an answer this accurate is as good as any solver will give."""
NEAR_ENOUGH = 1e-3
"""How close the answer to a slightly nonconvex problem must come to the bound on it."""


def solve_form(
    form: StandardForm,
    solver: str | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """`progress` is called with a few words on each piece of work as it begins."""
    check_options(solver, time_limit)
    _check_form(form, solver)
    clock, program = Clock.start(time_limit, progress), Program.of(form)
    # A candidate may overflow. Its residuals are then not finite, and it fails our test.
    with np.errstate(all="ignore"):
        try:
            outcome = _solved(program, form, solver, clock)
        except OutOfTime:
            return Outcome("failed", timed_out=True)
    if outcome.status != "optimal" or outcome.x is None:
        return outcome
    return replace(outcome, objective=form.sign * program.objective(outcome.x) + 0.0)


def check_options(solver: str | None, time_limit: float | None) -> None:
    if solver is not None and str(solver).lower() not in ADAPTERS:
        hint = f"choose from {', '.join(ADAPTERS)}"
        raise QpdslError(f"there is no solver called {solver}", hint=hint)
    if time_limit is not None and not time_limit > 0:
        raise QpdslError(f"the time limit must be a positive number of seconds, not {time_limit}")


def _check_form(form: StandardForm, solver: str | None) -> None:
    if form.cones and solver and solver.lower() == "piqp":
        hint = "use clarabel or cvxopt, or leave the choice open"
        raise QpdslError("piqp cannot take norms or quadratic constraints", hint=hint)
    for name in BLOCKS:
        block = getattr(form, name)
        values = block if blocks.is_dense(block) else block.data
        if not np.isfinite(values[values != np.inf] if name == "h" else values).all():
            raise QpdslError(f"{name} holds a number that is not finite")


def _solved(program: Program, form: StandardForm, solver: str | None, clock: Clock) -> Outcome:
    clock.begin("testing convexity")
    convex = convexity(program, form)
    if convex.program is None:
        status = "failed" if convex.direction is None else "nonconvex"
        return Outcome(status, direction=convex.direction)
    solvers = (solver.lower(),) if solver else solvers_for(program)
    outcome = _without_far_limits(convex.program, solvers, clock)
    if outcome.status == "optimal" and (convex.delta or convex.W is not None):
        return _under_true_objective(outcome, program, convex)
    return outcome


def _without_far_limits(program: Program, solvers: Sequence[str], clock: Clock) -> Outcome:
    """A limit such as 1e30 wrecks a solver's arithmetic, and seldom matters to the answer."""
    among = program.inequalities
    if np.any(program.d[among] >= FAR):
        far = (program.d >= FAR * blocks.row_sums(program.C))[among]
    else:
        return _searched(program, solvers, clock)
    for left_out in (far, program.d[among] == np.inf):
        kept = np.ones(program.linear + len(program.cones), bool)
        kept[among] = ~left_out
        outcome, rows = _searched(program.keeping(kept), solvers, clock), kept[program.owners]
        if outcome.z is not None:
            z = np.zeros(len(rows) - program.equalities)
            z[rows[program.equalities :]] = outcome.z
            outcome = replace(outcome, z=z)
        if outcome.status == "infeasible" or np.all(program.d[~rows] == np.inf):
            break
        if outcome.status == "optimal" and np.all((program.C @ outcome.x <= program.d)[~rows]):
            break
    return outcome


def _searched(program: Program, solvers: Sequence[str], clock: Clock) -> Outcome:
    """Tries solvers until an answer will do, and looks for a certificate once there is doubt.

    A problem that is infeasible by a hair has answers that pass. So a small one holds out for an
    answer that is exact to rounding, and a large one for one that its solver stands by too.
    """
    units, small = natural_units(program), is_small(program)
    enough = (CONE_ROUNDING if program.cones else 0.0) if small else TOLERANCE
    best, doubts, diagnosed = Attempt(solvers[0]), 0, False
    try:
        for attempt in attempts(program, units, solvers, clock):
            best = min(best, attempt, key=lambda each: each.residuals.worst)
            if attempt.residuals.sharp or (
                attempt.residuals.worst <= enough and not attempt.doubts
            ):
                break
            doubts += attempt.doubts
            if not diagnosed and (small or doubts > 1 or best.residuals.passed):
                diagnosed = True
                if proof := _no_optimum(program, units, clock):
                    return proof
            if best.residuals.worst <= enough:
                break
    except OutOfTime:
        if not best.residuals.passed:
            raise
    if best.point and best.residuals.passed:
        return _optimal(program, best)
    if not diagnosed and (proof := _no_optimum(program, units, clock)):
        return proof
    return Outcome("failed", solver=best.solver, residuals=best.residuals if best.point else None)


def _optimal(program: Program, attempt: Attempt) -> Outcome:
    assert attempt.point
    x, (y, z) = attempt.point.x, np.split(attempt.point.w, [program.equalities])
    return Outcome("optimal", x, z, y, solver=attempt.solver, residuals=attempt.residuals)


def _no_optimum(program: Program, units: Units, clock: Clock) -> Outcome | None:
    scaled = units.scaled(program)
    clock.begin("looking for a conflict or an unbounded direction")
    point, weights = feasibility(scaled, clock)
    if weights is not None:
        y, z = np.split(weights / units.rows, [program.equalities])
        return Outcome("infeasible", z=z, y=y)
    if point is not None and (direction := ray(scaled, clock)) is not None:
        return Outcome("unbounded", point * units.x, direction=direction * units.x)
    return None


def _under_true_objective(outcome: Outcome, program: Program, convex: Convexity) -> Outcome:
    """The answer to the convex stand-in, as one to the problem itself."""
    assert convex.program and outcome.solver and outcome.x is not None
    point = convex.restored(Point(outcome.x, np.concatenate([outcome.y, outcome.z])))
    units = natural_units(finite := replace(program, d=np.minimum(program.d, np.finfo(float).max)))
    nearby, residuals = best_near(units.into(point), units.scaled(finite), Judge(finite, units))
    if residuals.passed:
        outcome = _optimal(program, Attempt(outcome.solver, nearby, residuals))
    elif outcome.residuals:
        outcome = _optimal(program, Attempt(outcome.solver, point, outcome.residuals))
    if not convex.delta:
        return outcome
    assert outcome.x is not None
    value = program.objective(outcome.x)
    gap = max(value - convex.program.objective(point.x), 0.0)
    if gap > NEAR_ENOUGH * max(abs(value), min(units.objective, 1.0)):
        return Outcome("nonconvex", direction=convex.direction)
    return replace(outcome, nearly_convex=NearlyConvex(convex.delta, gap))
