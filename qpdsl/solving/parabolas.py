"""Quadratic constraints as cones: ‖Fx + g‖² ≤ t is the cone ((t/s + s)/2, (t/s − s)/2, Fx + g).

Any s > 0 gives the same set. But unless s is near √t, the first two slacks nearly cancel and
every answer loses digits, so s is chosen again here from the problem's natural units.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Indices, Vector
from qpdsl.solving import blocks
from qpdsl.solving.program import Program
from qpdsl.solving.scaling import natural_units


def parabola_heads(program: Program) -> Indices:
    """The first rows of the cones of that shape."""
    heads = program.heads[np.array(program.cones, int) > 1]
    alike = blocks.row_sums(program.C[heads] - program.C[heads + 1]) == 0
    return heads[alike & (program.d[heads] > program.d[heads + 1])]


class Balanced(NamedTuple):
    program: Program
    heads: Indices
    factors: Vector
    """By which each s was multiplied."""

    def restored(self, w: Vector) -> Vector:
        """Multipliers or weights for the cones as they were."""
        first, second, w = w[self.heads], w[self.heads + 1], w.copy()
        plus, minus = (first + second) / self.factors, (first - second) * self.factors
        w[self.heads], w[self.heads + 1] = (plus + minus) / 2, (plus - minus) / 2
        return w


def balanced(program: Program) -> Balanced:
    if not program.cones or not len(heads := parabola_heads(program)):
        return Balanced(program, np.zeros(0, int), np.zeros(0))
    first, second = program.d[heads], program.d[heads + 1]
    s = first - second
    constant = s * (first + second)

    def with_rows(factors: tuple[Vector, Vector], constants: tuple[Vector, Vector]) -> Program:
        rows, d = np.ones(len(program.d)), program.d.copy()
        (rows[heads], rows[heads + 1]), (d[heads], d[heads + 1]) = factors, constants
        return replace(program, C=blocks.rescaled(program.C, rows, np.ones(len(program.q))), d=d)

    # With t in the first row and nothing in the second, the first has the square of the unit.
    powers = np.ones(len(program.d))
    powers[heads] = 2
    new = natural_units(with_rows((2 * s, 0 * s), (constant, 0 * s)), powers).rows[heads]
    constants = (constant / new + new) / 2, (constant / new - new) / 2
    return Balanced(with_rows((s / new, s / new), constants), heads, new / s)
