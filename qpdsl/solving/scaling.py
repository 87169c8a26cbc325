"""The natural unit of each variable, each row and the objective, whatever units the user chose."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Vector
from qpdsl.solving import blocks
from qpdsl.solving.program import Point, Program

LOOSE_WEIGHT = 0.1
"""How much a limit that x = 0 meets counts. It may be a huge number that stands for no limit."""
MAX_STEPS = 40
SETTLED = 0.05
"""The step, in powers of two, below which the fit stops."""
MAX_EXPONENT = 300


class Units(NamedTuple):
    """Powers of two, so that scaling rounds nothing."""

    x: Vector
    rows: Vector
    objective: float

    @property
    def w(self) -> Vector:
        return self.objective / self.rows

    def scaled(self, program: Program) -> Program:
        if self.objective == 1 and np.all(self.x == 1) and np.all(self.rows == 1):
            return program
        return replace(
            program,
            P=blocks.rescaled(program.P, self.x / self.objective, self.x),
            q=program.q * self.x / self.objective,
            C=blocks.rescaled(program.C, 1 / self.rows, self.x),
            d=program.d / self.rows,
            constant=program.constant / self.objective,
        )

    def into(self, point: Point) -> Point:
        return Point(point.x / self.x, point.w / self.w)

    def back(self, point: Point) -> Point:
        return Point(point.x * self.x, point.w * self.w)


def natural_units(program: Program, powers: Vector | float = 1.0) -> Units:
    """The units that bring the non-zeros of C, d, q and diag P nearest to 1.

    This is Curtis and Reid's least-squares fit of the logarithms. With u, r and c for those of
    the units, it asks for log|C_ij| + u_j = r_i, log|d_i| = r_i, log|q_j| + u_j = c and
    log|P_jj| + 2u_j = c. The rows of a cone share one unit, or have these `powers` of it.
    """
    n, owners = len(program.q), program.owners

    def gather(values: Vector) -> Vector:
        return program.by_constraint(powers * values)

    pattern = blocks.mapped(program.C, lambda v: (v != 0) * 1.0)
    logs, transposed = blocks.mapped(program.C, _log), pattern.T
    across, down, curvature = np.ones(n), np.ones(len(owners)), program.P.diagonal()
    in_d, in_q, in_P = ((v != 0) * 1.0 for v in (program.d, program.q, curvature))
    in_d[program.inequalities][program.d[program.inequalities] > 0] = LOOSE_WEIGHT
    coupling = in_q + 2 * in_P
    counts = np.concatenate(
        [
            transposed @ down + in_q + 4 * in_P,
            gather(powers * (pattern @ across + in_d)),
            [np.sum(in_q + in_P)],
        ]
    )
    right = np.concatenate(
        [
            -(down @ logs + _log(program.q) + 2 * _log(curvature)),
            gather(logs @ across + in_d * _log(program.d)),
            [np.sum(_log(program.q) + _log(curvature))],
        ]
    )

    def normal_matrix(v: Vector) -> Vector:
        u, r, c = v[:n], v[n:-1], v[-1]
        links = (
            transposed @ (powers * r[owners]) + coupling * c,
            gather(pattern @ u),
            [coupling @ u],
        )
        return counts * v - np.concatenate(links)

    fit = _conjugate_gradients(normal_matrix, right, np.maximum(counts, LOOSE_WEIGHT))
    units = np.exp2(np.clip(np.round(fit), -MAX_EXPONENT, MAX_EXPONENT))
    return Units(units[:n], units[n:-1][owners], float(units[-1]))


def _log(values: Vector) -> Vector:
    return np.log2(np.abs(values), out=np.zeros(values.shape), where=values != 0)


def _conjugate_gradients(times: Callable[[Vector], Vector], right: Vector, diag: Vector) -> Vector:
    """Written out because importing SciPy's takes longer than a small problem's whole command."""
    found, residual, direction, last = np.zeros(len(right)), right, np.zeros(len(right)), 1.0
    for _ in range(MAX_STEPS):
        step = residual / diag
        if np.abs(step).max() < SETTLED:
            break
        progress = float(residual @ step)
        direction = step + progress / last * direction
        image, last = times(direction), progress
        length = progress / (direction @ image)
        found, residual = found + length * direction, residual - length * image
    return found
