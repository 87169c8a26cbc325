"""Whether the objective is convex where the equalities hold, and a convex program to solve for it.

With P scaled to a unit diagonal and δ = −λmin: up to 1e-12·λmax δ is rounding, and up to 1e-5·λmax
it can be paid for with the variables' bounds. docs/solving.md gives the rule in full.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qpdsl.ir.rounding import DOUBLE_ROUNDING, SINGLE_ROUNDING, curvature_rounding
from qpdsl.ir.standard_form import Matrix, StandardForm, Vector, dense, largest
from qpdsl.solving import blocks
from qpdsl.solving.curvature import (
    DENSE_ORDER,
    greatest_eigenvalue,
    is_definite,
    lowest_eigenpair,
)
from qpdsl.solving.program import Point, Program

SLIGHT = 1e-5
"""The share of λmax up to which bounds may make up for a negative eigenvalue."""
DOUBLE_NOISE = 1e-14
"""The share of P's largest entry up to which a diagonal entry is rounding, and is not scaled up."""
PENALTIES = (1.0, 1e2, 1e4, 1e6)


class Convexity(NamedTuple):
    program: Program | None
    """A convex program with the same constraints, if there is one to stand for the problem."""
    direction: Vector | None = None
    """A direction of negative curvature that the equalities allow, if there is one."""
    delta: float = 0.0
    """If positive, the convex objective is only a lower bound on the true one."""
    W: Matrix | None = None
    """The convex objective is the true one plus (Ax − b)'Wx."""

    def restored(self, point: Point) -> Point:
        """The multipliers of the equalities under the true objective."""
        if self.W is None:
            return point
        w = point.w.copy()
        w[: self.W.shape[0]] += self.W @ point.x
        return Point(point.x, w)


def convexity(program: Program, form: StandardForm) -> Convexity:
    n, p = len(program.q), program.equalities
    if not blocks.nonzero_count(program.P):
        return Convexity(program)
    scale = _diagonal_scale(program.P, form)
    S = blocks.rescaled(program.P, scale, scale)
    top = greatest_eigenvalue(S)
    rounding = top * curvature_rounding(form.single)
    if is_definite(S, rounding):
        return Convexity(_without_negative_noise(program))

    # From here on the matrices are in the scaled variables.
    A = blocks.rescaled(program.C[:p], np.ones(p), scale)
    if not blocks.nonzero_count(A):
        found = _slightly_nonconvex(program, S, scale, top, rounding)
    elif n <= DENSE_ORDER:
        found = _projected(program, dense(S), dense(A), scale, top, rounding)
    else:
        found = _penalised(program, S, A, scale, top, rounding)
    if found.direction is None:
        return found
    return found._replace(direction=found.direction * scale)


def _diagonal_scale(P: Matrix, form: StandardForm) -> Vector:
    sizes, rows = np.abs(P.diagonal()), blocks.row_sums(P)
    faint = sizes <= (SINGLE_ROUNDING if form.single else DOUBLE_NOISE) * sizes.max()
    # Typed numbers are exact, so a small one is meant.
    if rows[faint].any() and form.exact():
        return 1 / np.sqrt(np.where(sizes > 0, sizes, np.where(rows > 0, rows, rows.max())))
    return 1 / np.sqrt(np.where(faint, sizes.max() or rows.max(), sizes))


def _without_negative_noise(program: Program) -> Program:
    """A diagonal entry that is below 0 by rounding would look large in its variable's own unit."""
    kept = (program.P.diagonal() >= 0) * 1.0
    return program if kept.all() else replace(program, P=blocks.rescaled(program.P, kept, kept))


def _projected(
    program: Program, S: Matrix, A: Matrix, scale: Vector, top: float, rounding: float
) -> Convexity:
    """With Π the projector on the null space of A, ΠSΠ = S + A'W + W'A."""
    lengths = np.linalg.norm(A, axis=1)
    lengths[lengths == 0] = 1
    A, b = A / lengths[:, None], program.d[: program.equalities] / lengths
    inverse = np.linalg.pinv(A, DOUBLE_ROUNDING)
    pulled = inverse.T @ S
    W = pulled @ inverse @ A / 2 - pulled

    # Where the true value is 0, rounding would pass for a curvature or a slope in small units.
    noise = DOUBLE_NOISE * max(top, largest(W))
    S = S + A.T @ W + W.T @ A
    S, W = (np.where(np.abs(M) > noise, M, 0.0) for M in ((S + S.T) / 2, W))
    q = program.q * scale - b @ W
    q[W.any(axis=0) & (np.abs(q) <= noise * np.abs(b).sum())] = 0
    convex = replace(program, P=blocks.rescaled(S, 1 / scale, 1 / scale), q=q / scale)
    W = blocks.rescaled(W, 1 / lengths, 1 / scale)
    if is_definite(S, rounding):
        return Convexity(_without_negative_noise(convex), W=W)
    return _slightly_nonconvex(convex, S, scale, top, rounding)._replace(W=W)


def _penalised(
    program: Program, S: Matrix, A: Matrix, scale: Vector, top: float, rounding: float
) -> Convexity:
    """For a problem too large to project. Adding ρA'A keeps it sparse, but may decide nothing."""
    from scipy.sparse.linalg import lsmr

    squares = (A * A) @ np.ones(len(scale))
    weights = top / np.where(squares > 0, squares, 1)
    W = blocks.rescaled(A, weights / 2, np.ones(len(scale)))
    penalty, p = 2 * (A.T @ W), program.equalities
    for rho in PENALTIES:
        if is_definite(S + rho * penalty, rounding):
            W = blocks.rescaled(W, np.full(p, rho), 1 / scale)
            P = program.P + 2 * (program.C[:p].T @ W)
            P = P if blocks.is_dense(P) else blocks.sparse(P)
            return Convexity(replace(program, P=P, q=program.q - program.d[:p] @ W), W=W)

    v = lowest_eigenpair(S + PENALTIES[-1] * penalty, rounding).vector
    v = v - lsmr(A, A @ v, atol=DOUBLE_NOISE, btol=DOUBLE_NOISE, conlim=0)[0]
    allowed = largest(A @ v * np.sqrt(weights / top)) <= 1e3 * DOUBLE_ROUNDING
    if not (allowed and v @ (S @ v) < -rounding * (v @ v)):
        return Convexity(None)
    return _slightly_nonconvex(program, S, scale, top, rounding)._replace(direction=v)


def _slightly_nonconvex(
    program: Program, S: Matrix, scale: Vector, top: float, rounding: float
) -> Convexity:
    """f + (δ/2)ΣP_ii(x_i − l_i)(x_i − u_i) is convex, and is at most f within the bounds."""
    lowest, direction = lowest_eigenpair(S, rounding)
    lower, upper = (bound.value for bound in program.box[:2])
    bounded = np.isfinite(lower) & np.isfinite(upper) & (blocks.row_sums(S) > 0)
    if -lowest > SLIGHT * top or not is_definite(S, rounding - lowest * bounded):
        return Convexity(None, direction)
    weights = -lowest * bounded / scale**2
    lower, upper = np.where(bounded, lower, 0), np.where(bounded, upper, 0)
    below = replace(
        program,
        P=program.P + blocks.diagonal(weights, program.P),
        q=program.q - weights * (lower + upper) / 2,
        constant=program.constant + float(weights @ (lower * upper)) / 2,
    )
    return Convexity(below, direction, -lowest)
