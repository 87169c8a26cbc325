"""Trying the solvers in turn, each answer polished and then judged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from qpdsl.solving.adapters import ADAPTERS
from qpdsl.solving.clock import Clock
from qpdsl.solving.polish import polished
from qpdsl.solving.program import Point, Program
from qpdsl.solving.residuals import ROUNDING, Judge, Residuals
from qpdsl.solving.scaling import Units

SMALL_SIZE = 100
"""Up to this many variables and rows together, any solver is quick and cvxopt goes first."""
CVXOPT_SIZE = 3000
"""Beyond this, cvxopt may take far longer than the others and runs only when asked for."""
ROUNDS = ((True, 1e-9), (False, 1e-9), (True, 1e-12), (False, 1e-12))
"""Whether a solver gets the problem in its natural units, and the accuracy asked of it."""
GUESSES = 4
"""How many active sets are tried on one answer."""

UNJUDGED = Residuals(np.inf, np.inf, np.inf)


class Attempt(NamedTuple):
    solver: str
    point: Point | None = None
    residuals: Residuals = UNJUDGED
    doubts: bool = False
    """Whether the solver suspects that there is no optimum."""


def solvers_for(program: Program) -> tuple[str, ...]:
    others = ("clarabel",) if program.cones else ("piqp", "clarabel")
    if program.size <= SMALL_SIZE:
        return ("cvxopt", *others)
    return (*others, "cvxopt") if program.size <= CVXOPT_SIZE else others


def attempts(
    program: Program, units: Units, solvers: Sequence[str], clock: Clock
) -> Iterator[Attempt]:
    """Every try that is worth making, the likeliest first. The caller stops when it has enough."""
    judge, scaled = Judge(program, units), units.scaled(program)
    for natural, accuracy in ROUNDS:
        for solver in solvers:
            clock.begin(solver)
            point, doubts = ADAPTERS[solver](scaled if natural else program, accuracy, clock)
            if point is None or not all(np.isfinite(part).all() for part in point):
                yield Attempt(solver, doubts=doubts)
                continue
            clock.report(f"checking {solver}'s answer")
            best, residuals = best_near(point if natural else units.into(point), scaled, judge)
            yield Attempt(solver, best, residuals, doubts)


def best_near(start: Point, scaled: Program, judge: Judge) -> tuple[Point, Residuals]:
    """The best of a point in natural units and its polished forms, in the problem's own units."""

    def judged(point: Point) -> tuple[Point, Residuals]:
        inside = np.clip(point.x, scaled.box.lower.value, scaled.box.upper.value)
        x, w = judge.units.back(Point(inside, point.w))
        point = Point(x + 0.0, judge.program.signed(w) + 0.0)
        return point, judge(point)

    found = []
    for point in islice(polished(scaled, start), GUESSES):
        found.append(judged(point))
        if found[-1][1].worst <= ROUNDING:
            return found[-1]
    return min([*found, judged(start)], key=lambda each: each[1].worst)
