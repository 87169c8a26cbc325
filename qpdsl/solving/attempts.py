"""Trying the solvers in turn, each answer polished and then judged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from qpdsl.solving.adapters import ADAPTERS
from qpdsl.solving.clock import Clock
from qpdsl.solving.polish import polished, with_bounds_repriced, without_noise
from qpdsl.solving.program import Point, Program
from qpdsl.solving.residuals import Judge, Residuals
from qpdsl.solving.scaling import Units

SMALL_SIZE = 100
"""Up to this many variables and rows together, any solver is quick and cvxopt goes first."""
CVXOPT_SIZE = 1000
"""Beyond this, cvxopt may take far longer than the others and runs only when asked for."""
ACCURACIES = (1e-9, 1e-12)
"""What is asked of the solvers, in a first round and a second."""
GUESSES = 4
"""How many active sets are tried on one answer."""
DAMPINGS = (1.0, 1e-11)
"""Polishing with next to no damping settles rows that are nearly, but not quite, dependent."""
INTERIOR_NOISE = 1e-8
"""What an interior-point method leaves of a true 0, in natural units."""

UNJUDGED = Residuals(np.inf, np.inf, np.inf)


class Attempt(NamedTuple):
    solver: str
    point: Point | None = None
    residuals: Residuals = UNJUDGED
    doubts: bool = False
    """Whether the solver did not itself claim an optimum."""


def is_small(program: Program) -> bool:
    return program.size <= SMALL_SIZE


def solvers_for(program: Program) -> tuple[str, ...]:
    others = ("clarabel",) if program.cones else ("piqp", "clarabel")
    if is_small(program):
        return ("cvxopt", *others)
    return (*others, "cvxopt") if program.size <= CVXOPT_SIZE else others


def attempts(
    program: Program, units: Units, solvers: Sequence[str], clock: Clock
) -> Iterator[Attempt]:
    """Every try that is worth making, the likeliest first. The caller stops when it has enough.

    A solver gets the problem in its natural units, and then as it was stated: a few tiny or huge
    numbers that do not matter can mislead the units.
    """
    judge, scaled = Judge(program, units), units.scaled(program)
    versions = (scaled, program) if scaled is not program else (scaled,)
    for accuracy, solver, version in product(ACCURACIES, solvers, versions):
        clock.begin(solver)
        point, doubts = ADAPTERS[solver](version, accuracy, clock)
        if point is None or not all(np.isfinite(part).all() for part in point):
            yield Attempt(solver, doubts=True)
            continue
        clock.report(f"checking {solver}'s answer")
        start = point if version is scaled else units.into(point)
        yield Attempt(solver, *best_near(start, scaled, judge), doubts)


def best_near(start: Point, scaled: Program, judge: Judge) -> tuple[Point, Residuals]:
    """The best of a point in natural units and its polished forms, in the problem's own units."""

    def judged(point: Point) -> tuple[Point, Residuals]:
        inside = np.clip(point.x, scaled.box.lower.value, scaled.box.upper.value)
        x, w = judge.units.back(Point(inside, point.w))
        point = Point(x + 0.0, judge.program.signed(w) + 0.0)
        return point, judge(point)

    found: list[tuple[Point, Residuals]] = []
    for damping in DAMPINGS:
        for point in islice(polished(scaled, start, damping), GUESSES):
            found.append(judged(point))
            if found[-1][1].sharp:
                return found[-1]
        found.append(judged(start if damping == 1 else without_noise(start, INTERIOR_NOISE)))
        if not is_small(scaled) and any(residuals.passed for _, residuals in found):
            break
    if not any(residuals.passed for _, residuals in found):
        found.append(judged(with_bounds_repriced(scaled, start)))
    return min(found, key=lambda each: each[1].worst)
