"""The search for the optimum of a convex program, or for a proof that there is none."""

from __future__ import annotations

from collections.abc import Sequence

from qpdsl.solving.attempts import Attempt, attempts, is_small
from qpdsl.solving.certificates import feasibility, ray
from qpdsl.solving.clock import Clock, OutOfTime
from qpdsl.solving.outcome import Outcome
from qpdsl.solving.program import Program
from qpdsl.solving.residuals import ROUNDING, TOLERANCE
from qpdsl.solving.scaling import Units, natural_units

SMALL_TOLERANCE = 1e-9
"""While solvers remain, a small problem holds out for this."""


def searched(program: Program, solvers: Sequence[str], clock: Clock) -> Outcome:
    """Tries solvers until an answer will do, and looks for a certificate once there is doubt.

    A problem that is infeasible by a hair has answers that pass. So an answer raises doubt unless
    it is exact to rounding or, for a large problem, its solver stands by it too.
    """
    units, small = natural_units(program), is_small(program)
    enough = SMALL_TOLERANCE if small else TOLERANCE
    best, doubts, diagnosed = Attempt(solvers[0]), 0, False
    try:
        for attempt in attempts(program, units, solvers, clock):
            best = min(best, attempt, key=lambda each: each.residuals.worst)
            primal, dual, _ = residuals = attempt.residuals
            vouched = not attempt.doubts or max(primal, dual) <= 10 * ROUNDING
            if residuals.sharp or (residuals.passed and vouched and not small):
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
        return Outcome("optimal", *best.point, solver=best.solver, residuals=best.residuals)
    if not diagnosed and (proof := _no_optimum(program, units, clock)):
        return proof
    return Outcome("failed", solver=best.solver, residuals=best.residuals if best.point else None)


def _no_optimum(program: Program, units: Units, clock: Clock) -> Outcome | None:
    scaled = units.scaled(program)
    clock.begin("looking for a conflict or an unbounded direction")
    point, weights = feasibility(scaled, clock)
    if weights is not None:
        return Outcome("infeasible", w=weights / units.rows)
    if point is not None and (way := ray(scaled, clock)):
        direction = way.direction * units.x
        return Outcome("unbounded", point * units.x, direction=direction, curved=way.curved)
    return None
