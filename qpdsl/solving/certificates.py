"""Proofs that there is no optimum. Each comes from a problem that always has one, and is checked.

Every program here is in its natural units.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Vector
from qpdsl.solving import blocks
from qpdsl.solving.attempts import attempts, is_small, solvers_for
from qpdsl.solving.clock import Clock
from qpdsl.solving.program import Point, Program
from qpdsl.solving.residuals import ROUNDING, TOLERANCE, Judge, worst_ratio
from qpdsl.solving.scaling import Units

CONE_MARGIN = 1e7
"""With cones a proof is not exact to rounding. What it shows must be this many times its error."""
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
            if miss <= ROUNDING or (solved and not is_small(program)):
                break
    return Feasibility(nearly)


def refutes(program: Program, w: Vector) -> bool:
    """Whether C'w = 0 and d'w < 0: the constraints, so weighted, add up to 0 ≤ a negative."""
    error, margin = np.abs(program.transposed @ w), -program.d @ w
    if not margin > ROUNDING * (np.abs(program.d) @ np.abs(w)):
        return False
    if w[program.linear :].any():
        return bool(margin >= CONE_MARGIN * max(blocks.largest(error), ROUNDING))
    return worst_ratio(error, np.abs(w) @ abs(program.C)) <= ROUNDING


def ray(program: Program, clock: Clock) -> Vector | None:
    """A direction in which the objective falls for ever: min q'v with Pv = 0 and |v| ≤ 1."""
    (lower, upper, _), n, p = program.box, len(program.q), program.equalities
    if not program.q[(lower.row < 0) | (upper.row < 0)].any():
        return None
    P = program.P[np.flatnonzero(blocks.row_sums(program.P))]
    identity = blocks.diagonal(np.ones(n), program.C)
    C = blocks.stacked([P, program.C[:p], identity, -identity, program.C[p:]])
    d = np.repeat([0.0, 1.0, 0.0], [P.shape[0] + p, 2 * n, len(program.d) - p])
    flat = blocks.diagonal(np.zeros(n), C)
    for point, solved in _tries(
        Program(flat, program.q, C, d, P.shape[0] + p, program.cones), clock
    ):
        if descends(program, direction := _cleaned(point.x)):
            return direction
        if solved and program.q @ point.x >= -10 * NEGLIGIBLE * blocks.largest(program.q):
            break
    return None


def descends(program: Program, v: Vector) -> bool:
    """Whether q'v < 0, Pv = 0, and moving along v brings no constraint nearer."""
    descent, size = -program.q @ v, np.abs(v)
    if not descent > NEGLIGIBLE * (np.abs(program.q) @ size):
        return False
    errors = np.append(np.abs(program.P @ v), program.violations(-(program.C @ v)))
    sizes = np.append(abs(program.P) @ size, program.by_constraint(abs(program.C) @ size))
    if program.cones:
        return bool(descent >= CONE_MARGIN * max(blocks.largest(errors), ROUNDING))
    return worst_ratio(errors, sizes) <= ROUNDING


def _tries(program: Program, clock: Clock) -> Iterator[tuple[Point, bool]]:
    """Each solver's answer, and whether it passed as the optimum."""
    solvers = sorted(solvers_for(program), key=lambda solver: solver == "cvxopt")
    for attempt in attempts(program, _ones(program), solvers, clock):
        if attempt.point:
            yield attempt.point, attempt.residuals.passed


def _ones(program: Program) -> Units:
    return Units(np.ones(len(program.q)), np.ones(len(program.d)), 1.0)


def _cleaned(values: Vector) -> Vector:
    return np.where(np.abs(values) > NEGLIGIBLE * blocks.largest(values), values, 0.0)
