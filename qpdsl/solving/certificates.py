"""Proofs that there is no optimum. Each comes from a problem that always has one, and is checked.

Every program here is in its natural units.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qpdsl.ir.rounding import EPSILON
from qpdsl.ir.standard_form import Indices, Vector, largest
from qpdsl.solving import blocks
from qpdsl.solving.attempts import attempts, is_small, solvers_for
from qpdsl.solving.clock import Clock
from qpdsl.solving.parabolas import parabola_heads
from qpdsl.solving.program import Point, Program
from qpdsl.solving.residuals import ROUNDING, TOLERANCE, Judge, worst_ratio
from qpdsl.solving.scaling import Units

CONE_MARGIN = 1e7
"""With cones a proof is not exact to rounding. What it shows must be this many times its error."""
SLOPE_MARGIN = 1e4
NEGLIGIBLE = 1e-10


class Feasibility(NamedTuple):
    """A point that meets the constraints, weights that refute them, or neither if undecided."""

    point: Vector | None = None
    weights: Vector | None = None


def feasibility(program: Program, clock: Clock) -> Feasibility:
    """By minimising the amount t ≥ 0 by which every constraint is relaxed."""
    p, n, judge = program.equalities, len(program.q), Judge(program, _ones(program))
    give = np.ones(len(program.d))
    give[program.linear :] = 0
    give[program.heads] = 1
    C = blocks.stacked([np.zeros((1, n)), -program.C[:p], program.C])
    C = blocks.beside(C, -np.concatenate([np.ones(p + 1), give])[:, None])
    d, cost = np.concatenate([[0.0], -program.d[:p], program.d]), np.append(np.zeros(n), 1.0)
    relaxed = Program(blocks.diagonal(np.zeros(n + 1), C), cost, C, d, 0, program.cones)

    nearly = None
    for point, solved in _tries(relaxed, clock):
        weights = point.w[p + 1 :].copy()
        weights[:p] -= point.w[1 : p + 1]
        if refutes(program, weights := program.signed(_cleaned(weights))):
            return Feasibility(weights=weights)
        if (miss := judge.primal(point.x[:n])) <= TOLERANCE:
            nearly = point.x[:n]
            if miss <= ROUNDING or solved:
                break
    return Feasibility(nearly)


def refutes(program: Program, w: Vector) -> bool:
    """Whether C'w = 0 and d'w < 0: the constraints, so weighted, add up to 0 ≤ a negative."""
    error, margin = np.abs(program.transposed @ w), -program.d @ w
    if not margin > ROUNDING * (np.abs(program.d) @ np.abs(w)):
        return False
    if w[program.linear :].any():
        return bool(margin >= CONE_MARGIN * max(largest(error), ROUNDING))
    return worst_ratio(error, np.abs(w) @ abs(program.C)) <= ROUNDING


class Ray(NamedTuple):
    direction: Vector
    curved: bool = False
    """Whether the way out is a parabola, of which the direction shows what grows."""


def ray(program: Program, clock: Clock) -> Ray | None:
    """A way along which the objective falls for ever, from any feasible point.

    x² ≤ y stops every straight line along which x falls. But if y can grow at no cost, that
    constraint stops nothing, and the search goes on without it.
    """
    lower, upper, _ = program.box
    if not program.q[(lower.row < 0) | (upper.row < 0)].any():
        return None
    heads = parabola_heads(program) if program.cones else np.zeros(0, int)
    if (direction := _steepest(_receding(program, heads, program.q), clock)) is not None:
        return Ray(direction) if _never_turns_up(program, direction) else None
    if not len(heads):
        return None
    widening = _steepest(_receding(program, heads, np.ones(len(heads)) @ program.C[heads]), clock)
    if widening is None:
        return None
    kept, C = np.ones(program.owners[-1] + 1, bool), program.C[heads]
    kept[program.owners[heads]] = C @ widening >= -NEGLIGIBLE * (abs(C) @ np.abs(widening))
    rest = None if kept.all() else ray(program.keeping(kept), clock)
    return rest and Ray(rest.direction + widening, curved=True)


def _never_turns_up(program: Program, v: Vector) -> bool:
    """Whether the slope along v is more than a curvature lost in rounding could account for.

    In ‖Ax − b‖² the slope goes with ‖Av‖ and the curvature with its square. So where A is ill
    conditioned, the curvature vanishes in doubles while the slope is still there.
    """
    plain = np.round(v / largest(v) * 2**20)
    if not (program.P @ plain.astype(np.longdouble)).any() and program.q @ plain < 0:
        return True
    size, slope = np.abs(v), program.q @ v
    bend = size @ (abs(program.P) @ size)
    curvature = abs(v @ (program.P @ v)) + EPSILON * bend
    explained = max(SLOPE_MARGIN * (np.abs(program.q) @ size) ** 2 / bend, 10 * program.constant)
    return bool(not bend or slope**2 > explained * curvature)


def _receding(program: Program, heads: Indices, cost: Vector) -> Program:
    """The directions v that no constraint stops, and in which Pv = 0 and q'v ≤ 0.

    For ‖Fx + g‖² ≤ t, whose first rows are `heads`, they are linear: Fv = 0, and t does not fall.
    """
    rows, p = np.arange(len(program.d)), program.equalities
    flat = np.isin(program.owners, program.owners[heads])
    level = flat & ~np.isin(rows, [heads, heads + 1]) | (rows < p)
    P, cones = program.P[np.flatnonzero(blocks.row_sums(program.P))], rows >= program.linear
    limits = program.q[None], program.C[program.inequalities], program.C[heads]
    C = blocks.stacked([P, program.C[rows[level]], *limits, program.C[rows[cones & ~flat]]])
    sizes = tuple(np.compress(~flat[program.heads], program.cones).tolist())
    none = blocks.diagonal(np.zeros(len(cost)), C)
    return Program(none, cost, C, np.zeros(C.shape[0]), P.shape[0] + int(level.sum()), sizes)


def _steepest(directions: Program, clock: Clock) -> Vector | None:
    """The direction with |v| ≤ 1 in which the cost falls most, if it falls at all."""
    n, p, cost = len(directions.q), directions.equalities, directions.q
    # Rounding cannot tell on which side of a cone's surface a direction is, so it must be inside.
    narrowed = np.ones(len(directions.d))
    narrowed[directions.heads] = 1 - TOLERANCE
    C = blocks.rescaled(directions.C, narrowed, np.ones(n))
    identity = blocks.diagonal(np.ones(n), C)
    d = np.repeat([0.0, 1.0, 0.0], [p, 2 * n, len(directions.d) - p])
    boxed = replace(directions, C=blocks.stacked([C[:p], identity, -identity, C[p:]]), d=d)
    for point, solved in _tries(boxed, clock):
        v = _cleaned(point.x)
        errors = directions.violations(-(directions.C @ v))
        sizes = directions.by_constraint(abs(directions.C) @ np.abs(v))
        falls = cost @ v < -10 * ROUNDING * (np.abs(cost) @ np.abs(v))
        if falls and worst_ratio(errors, sizes) <= ROUNDING:
            return v
        if solved and cost @ point.x >= -10 * NEGLIGIBLE * largest(cost):
            break
    return None


def _tries(program: Program, clock: Clock) -> Iterator[tuple[Point, bool]]:
    """Each solver's answer, and whether another would be no better."""
    solvers = sorted(solvers_for(program), key=lambda solver: solver == "cvxopt")
    for attempt in attempts(program, _ones(program), solvers, clock):
        if attempt.point:
            residuals = attempt.residuals
            yield attempt.point, residuals.sharp if is_small(program) else residuals.passed


def _ones(program: Program) -> Units:
    return Units(np.ones(len(program.q)), np.ones(len(program.d)), 1.0)


def _cleaned(values: Vector) -> Vector:
    return np.where(np.abs(values) > NEGLIGIBLE * largest(values), values, 0.0)
