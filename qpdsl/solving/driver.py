"""From a standard form to its optimum, or to a proof that it has none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.model import Model
from qpdsl.ir.standard_form import BLOCKS, StandardForm, stored
from qpdsl.solving import blocks
from qpdsl.solving.adapters import ADAPTERS
from qpdsl.solving.attempts import best_near, solvers_for
from qpdsl.solving.clock import Clock, OutOfTime, Progress
from qpdsl.solving.convexity import Convexity, convexity
from qpdsl.solving.least_squares import as_written
from qpdsl.solving.outcome import NearlyConvex, Outcome, Status
from qpdsl.solving.parabolas import balanced
from qpdsl.solving.program import Program
from qpdsl.solving.residuals import Judge
from qpdsl.solving.scaling import natural_units
from qpdsl.solving.search import searched

FAR = 1e15
"""A limit this many times its row's coefficients is first taken to stand for no limit."""
NEAR_ENOUGH = 1e-3
"""How close the answer to a slightly nonconvex problem must come to the bound on it."""


def solve_form(
    form: StandardForm,
    solver: str | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    model: Model | None = None,
) -> Outcome:
    """`progress` is called with a few words on each piece of work as it begins.

    Given the model that was lowered to the form, the answer is that of its squares as written.
    """
    check_options(solver, time_limit)
    _check_form(form, solver)
    solve = partial(_valued, solver=solver, clock=Clock.start(time_limit, progress))
    # A candidate may overflow. Its residuals are then not finite, and it fails our test.
    with np.errstate(all="ignore"):
        try:
            return as_written(form, model, solve) if model else solve(form)
        except OutOfTime:
            return Outcome("failed", timed_out=True)


def _valued(form: StandardForm, solver: str | None, clock: Clock) -> Outcome:
    program = Program.of(form)
    outcome = _solved(program, form, solver, clock)
    if outcome.status != "optimal" or outcome.x is None:
        return outcome
    if not np.isfinite(value := program.objective(outcome.x)):
        hint = "state the problem in larger units"
        raise QpdslError("the optimal value is too large for double precision", hint=hint)
    return replace(outcome, objective=form.sign * value + 0.0)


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
        values = stored(getattr(form, name))
        if not np.isfinite(values[values != np.inf] if name == "h" else values).all():
            raise QpdslError(f"{name} holds a number that is not finite")


def _solved(program: Program, form: StandardForm, solver: str | None, clock: Clock) -> Outcome:
    """A limit such as 1e30 wrecks a solver's arithmetic and seldom matters, so it is tried last."""
    among, solvers = program.inequalities, (solver.lower(),) if solver else solvers_for(program)
    if not np.any(program.d[among] >= FAR):
        return _made_convex(program, form, solvers, clock)
    for limit in (FAR * blocks.row_sums(program.C)[among], np.inf):
        kept = np.ones(program.owners[-1] + 1, bool)
        kept[among] = program.d[among] < np.maximum(limit, FAR)
        outcome, rows = (
            _made_convex(program.keeping(kept), form, solvers, clock),
            kept[program.owners],
        )
        if outcome.w is not None:
            w = np.zeros(len(rows))
            w[rows] = outcome.w
            outcome = replace(outcome, w=w)
        if outcome.status == "infeasible" or np.all(program.d[~rows] == np.inf):
            break
        if outcome.status == "optimal" and np.all((program.C @ outcome.x <= program.d)[~rows]):
            break
    return outcome


def _made_convex(
    program: Program, form: StandardForm, solvers: Sequence[str], clock: Clock
) -> Outcome:
    clock.begin("testing convexity")
    cones = balanced(program)
    convex = convexity(cones.program, form)
    if convex.program is None:
        status: Status = "failed" if convex.direction is None else "nonconvex"
        return Outcome(status, direction=convex.direction)
    outcome = searched(convex.program, solvers, clock)
    if outcome.status == "optimal" and (convex.delta or convex.W is not None):
        outcome = _under_true_objective(outcome, cones.program, convex)
    return outcome if outcome.w is None else replace(outcome, w=cones.restored(outcome.w))


def _under_true_objective(outcome: Outcome, program: Program, convex: Convexity) -> Outcome:
    """The answer to the convex stand-in, polished as one to the problem itself."""
    assert convex.program
    start, units = convex.restored(outcome.point), natural_units(program)
    point, residuals = best_near(units.into(start), units.scaled(program), Judge(program, units))
    if residuals.passed:
        outcome = replace(outcome, x=point.x, w=point.w, residuals=residuals)
    else:
        outcome = replace(outcome, w=start.w)
    if not convex.delta:
        return outcome
    value = program.objective(outcome.point.x)
    gap = max(value - convex.program.objective(start.x), 0.0)
    if gap > NEAR_ENOUGH * max(abs(value), min(units.objective, 1.0)):
        return Outcome("nonconvex", direction=convex.direction)
    return replace(outcome, nearly_convex=NearlyConvex(convex.delta, gap))
