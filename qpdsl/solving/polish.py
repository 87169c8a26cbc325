"""From an interior point near the optimum to the optimum itself, so that a user sees 0 and 2/3.

The constraints that look active are taken as equalities, and Newton's method solves the optimality
conditions on them. Its steps are regularised, so what those conditions leave open stays where the
interior point had it, well inside the other constraints.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Indices, Mask, Matrix, Vector, largest
from qpdsl.solving import blocks
from qpdsl.solving.program import Point, Program

REFINEMENTS = 12
CONE_STEPS = 4
NOISE, SETTLED = 1e-14, 1e-20


class ActiveSet(NamedTuple):
    rows: Mask
    """The rows whose slack is 0: equalities, active inequalities, and cones at their apex."""
    surfaces: Mask
    """The cones with s₀ = ‖s₁‖ > 0."""


def polished(program: Program, start: Point, damping: float) -> Iterator[Point]:
    """The solution on a guess at the active set, then on each correction of the guess.

    The program is in its natural units.
    """
    active = _guess(program, start)
    while True:
        point = start
        try:
            for _ in range(CONE_STEPS if active.surfaces.any() else 1):
                point = _newton_step(program, active, point, damping)
        except np.linalg.LinAlgError:
            return
        yield without_noise(point, NOISE)

        rows, among = active.rows.copy(), program.inequalities
        slack, z = (program.d - program.C @ point.x)[among], point.w[among]
        violated = slack < -NOISE * largest(point.x)
        rows[among] = np.where(rows[among], z >= -NOISE * largest(point.w), violated)
        if np.array_equal(rows, active.rows):
            return
        active = active._replace(rows=rows)


def _guess(program: Program, point: Point) -> ActiveSet:
    """Of a slack and its multiplier one tends to 0, and it is taken to be the smaller."""
    slack, w = program.d - program.C @ point.x, point.w
    rows = slack < w
    rows[: program.equalities] = True
    if not program.cones:
        return ActiveSet(rows, np.zeros(0, bool))
    # In a cone, the larger eigenvalue s₀ + ‖s₁‖ of each pairs with the smaller of the other.
    (s0, s1), (z0, z1) = ((v[program.heads], program.tails(v)) for v in (slack, w))
    apex = s0 + s1 < z0 - z1
    rows[program.linear :] = np.repeat(apex, program.cones)
    return ActiveSet(rows, ~apex & (s0 - s1 < z0 + z1) & (s1 > 0))


def _newton_step(program: Program, active: ActiveSet, point: Point, damping: float) -> Point:
    """A variable at a bound is set to it exactly, and leaves the linear system."""
    lower, upper, others = program.box
    marked = np.append(active.rows, False)
    at_lower, at_upper = marked[lower.row], marked[upper.row]
    nearer_lower = point.x - lower.value <= upper.value - point.x
    x = np.where(at_upper, upper.value, point.x)
    x = np.where(at_lower & (nearer_lower | ~at_upper), lower.value, x)
    free, rows = np.flatnonzero(~(at_lower | at_upper)), others[active.rows[others]]

    H, q, B, right, y = program.P, program.q, program.C[rows], program.d[rows], point.w[rows]
    if curved := active.surfaces.any():
        normals, bend, z0 = _surfaces(program, active.surfaces, point)
        H, q = H + bend, q - bend @ point.x
        B, right = blocks.stacked([B, normals @ program.C]), np.append(right, normals @ program.d)
        y = np.append(y, z0)
    x, y = _stationary(H, q, B, right, free, Point(x, y), damping)

    w = np.zeros(len(program.d))
    w[rows] = y[: len(rows)]
    if curved:
        w += y[len(rows) :] @ _surfaces(program, active.surfaces, Point(x, point.w))[0]
    pinned = (lower.value == upper.value) & (at_lower | at_upper)
    at_lower, at_upper = (pinned | (x == bound.value) for bound in (lower, upper))
    at_lower[free] = at_upper[free] = False
    return _priced(program, Point(x, w), at_lower, at_upper)


def with_bounds_repriced(program: Program, point: Point) -> Point:
    """Each bound's multiplier chosen to balance its variable. Its error then counts in the gap.

    Where no active set can be told, this takes the barrier's noise out of the dual residual.
    """
    lower, upper, others = program.box
    w = np.zeros(len(point.w))
    w[others] = program.signed(point.w)[others]
    return _priced(program, Point(point.x, w), lower.row >= 0, upper.row >= 0)


def _priced(program: Program, point: Point, at_lower: Mask, at_upper: Mask) -> Point:
    """The marked bounds take up what is left of the gradient. Of two, the one that it presses."""
    (x, w), (lower, upper, _) = point, program.box
    gradient = program.P @ x + program.q + program.transposed @ w
    at_lower = at_lower & (~at_upper | (gradient >= 0))
    for bound, at in ((lower, at_lower), (upper, at_upper & ~at_lower)):
        w[bound.row[at]] = -(gradient / bound.coefficient)[at]
    return point


def _surfaces(program: Program, surfaces: Mask, point: Point) -> tuple[Matrix, Matrix, Vector]:
    """For the cones whose surface is active: the normals, the curvature added, and z₀.

    The normal is (1, −s₁/‖s₁‖), and z is z₀ times it. Along the surface, the constraint's
    curvature is that of (z₀/‖s₁‖)·(‖s₁‖² − s₀²)/2, which is as sparse as C'C.
    """
    slack, heads = program.d - program.C @ point.x, program.heads[surfaces]
    rows = program.linear + np.flatnonzero(np.repeat(surfaces, program.cones))
    cone = np.searchsorted(heads, rows, side="right") - 1
    is_head, radius, z0 = rows == heads[cone], program.tails(slack)[surfaces], point.w[heads]
    normal = np.where(is_head, 1.0, -slack[rows] / radius[cone])
    normals = blocks.from_entries(normal, cone, rows, (len(heads), len(slack)), program.C)
    weights, C = np.where(is_head, -1, 1) * (z0 / radius)[cone], program.C[rows]
    return normals, C.T @ blocks.rescaled(C, weights, np.ones(len(point.x))), z0


def _stationary(
    H: Matrix, q: Vector, B: Matrix, right: Vector, free: Indices, start: Point, damping: float
) -> Point:
    """Solves Hx + q + B'y = 0 for the free variables, and Bx = right."""
    (x, y), transposed, last = start, B.T, np.inf
    if not len(free):
        return start
    solve = blocks.saddle_solver(H, B, free, damping)
    # Residuals in extended precision turn 0.24999999999999994 into 0.25. BLAS has none.
    precision = np.longdouble if sum(B.shape) <= blocks.SMALL_ORDER else float
    for _ in range(REFINEMENTS):
        u, v = np.asarray(x, precision), np.asarray(y, precision)
        residual = np.append(-(H @ u + q + transposed @ v)[free], right - B @ u).astype(float)
        if not SETTLED < (size := largest(residual)) < 0.9 * last:
            break
        step, last = solve(residual), size
        x[free] += step[: len(free)]
        y = y + step[len(free) :]
    return Point(x, y)


def without_noise(point: Point, level: float) -> Point:
    return Point(*(np.where(np.abs(values) > level, values, 0.0) for values in point))
