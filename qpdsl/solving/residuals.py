"""Our own test of an answer, on the problem as it was stated. No solver's word is taken.

Each residual is compared with the terms that make up its own row, so that a row in small units
cannot hide behind one in large units. docs/solving.md gives the formulas.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Vector
from qpdsl.solving import blocks
from qpdsl.solving.program import Point, Program
from qpdsl.solving.scaling import Units

TOLERANCE = 1e-7
ROUNDING = 1e-12
"""Residuals below this are the rounding of an exact answer."""

FLOOR = 1e-3
"""An entry counts as at least this share of the others: 0 is seldom computed exactly."""
CEILING = 1e3
"""An entry counts as at most this many units: running off to infinity must not excuse a miss."""
CANCELLATION = 1e-3
"""An objective counts as at least this share of the terms that cancel in it."""


class Residuals(NamedTuple):
    """Relative errors: in the constraints, in stationarity, and in the objective."""

    primal: float
    dual: float
    gap: float

    @property
    def worst(self) -> float:
        return float(np.nan_to_num(np.max(self), nan=np.inf))

    @property
    def passed(self) -> bool:
        return self.worst <= TOLERANCE


class Judge:
    def __init__(self, program: Program, units: Units) -> None:
        self.program, self.units = program, units
        self.P, self.C = blocks.mapped(program.P, np.abs), blocks.mapped(program.C, np.abs)
        self.transposed = self.C.T

    def row_sizes(self, x: Vector) -> Vector:
        """For each constraint, the size of the terms that it adds up."""
        size = _counted(x, self.units.x, blocks.largest(x / self.units.x))
        return self.program.by_constraint(self.C @ size + np.abs(self.program.d))

    def primal(self, x: Vector) -> float:
        slack = self.program.d - self.program.C @ x
        return worst_ratio(self.program.violations(slack), self.row_sizes(x))

    def __call__(self, point: Point) -> Residuals:
        """The multipliers must already have their signs."""
        program, units, (x, w) = self.program, self.units, point
        curvature, slack = program.P @ x, program.d - program.C @ x
        stationarity = np.abs(curvature + program.q + program.transposed @ w)

        x_size = _counted(x, units.x, blocks.largest(x / units.x))
        pull = (np.abs(program.q) + np.abs(curvature)) * units.x / units.objective
        w_size = _counted(w, units.w, max(blocks.largest(w / units.w), blocks.largest(pull)))
        P_size = self.P @ x_size
        column_sizes = P_size + np.abs(program.q) + self.transposed @ w_size

        # f(x) less the dual's value is w's + x'r. No part of it may cancel another.
        gap = np.abs(program.by_constraint(w * slack)).sum() + np.abs(x) @ stationarity
        terms = (
            abs(x @ curvature)
            + np.abs(program.q) @ x_size
            + np.minimum(np.abs(w), w_size) @ np.abs(program.d)
            + CANCELLATION * (x_size @ P_size)
        )
        value = abs(x @ curvature / 2 + program.q @ x + program.constant)
        return Residuals(
            worst_ratio(program.violations(slack), self.row_sizes(x)),
            worst_ratio(stationarity, column_sizes),
            worst_ratio(np.array([gap]), np.array([min(value, terms) + CANCELLATION * terms])),
        )


def _counted(values: Vector, units: Vector, level: float) -> Vector:
    floor = FLOOR * units * min(level, 1.0)
    if top := blocks.largest(values):
        floor = np.minimum(floor, top)
    return np.clip(np.abs(values), floor, CEILING * units)


def worst_ratio(errors: Vector, sizes: Vector) -> float:
    return blocks.largest(np.divide(errors, sizes, out=np.zeros(len(errors)), where=errors != 0))
