"""Our own test of an answer, on the problem as it was stated. No solver's word is taken.

Each residual is compared with the terms that make up its own row, so that a row in small units
cannot hide behind one in large units. docs/solving.md gives the formulas.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.ir.rounding import EPSILON
from qpdsl.ir.standard_form import Vector, largest
from qpdsl.solving import blocks
from qpdsl.solving.program import Point, Program
from qpdsl.solving.scaling import Units

TOLERANCE = 1e-6
ROUNDING = 1e-12
"""Residuals below this are the rounding of an exact answer."""

FLOOR = 1e-3
"""An entry counts as at least this share of its unit: 0 is seldom computed exactly."""
CEILING = 1e2
"""An entry counts as at most this many times what the data call for. Otherwise an answer that has
run off towards infinity would excuse any miss."""
CANCELLATION = 1e-4
"""An objective counts as at least this share of the terms that cancel in it, or as 1 if less."""
LAST_BITS = 8 * EPSILON
"""The share of its terms that even the best answer in doubles leaves in a sum."""


class Residuals(NamedTuple):
    """Relative errors: in the constraints, in stationarity, and in the objective."""

    primal: float
    dual: float
    gap: float

    @property
    def worst(self) -> float:
        return np.inf if np.isnan(sum(self)) else max(self)

    @property
    def passed(self) -> bool:
        return self.worst <= TOLERANCE

    @property
    def sharp(self) -> bool:
        """Whether nothing is left but rounding."""
        return max(self.primal, self.dual) <= ROUNDING / 10 and self.worst <= 100 * ROUNDING


class Judge:
    def __init__(self, program: Program, units: Units) -> None:
        self.program, self.units = program, units
        self.P, self.C = blocks.mapped(program.P, np.abs), blocks.mapped(program.C, np.abs)
        self.transposed = blocks.mapped(program.transposed, np.abs)
        at_zero = program.violations(program.d / units.rows)
        self.reach = largest(at_zero)
        """How far, in its units, the constraints push x away from 0."""

    def primal(self, x: Vector) -> float:
        return self._primal(self.program.d - self.program.C @ x, self._x_size(x))

    def _x_size(self, x: Vector) -> Vector:
        return _counted(x, self.units.x, 0.0, self.reach)

    def _primal(self, slack: Vector, x_size: Vector) -> float:
        sizes = self.program.by_constraint(self.C @ x_size + np.abs(self.program.d))
        return worst_ratio(self.program.violations(slack), sizes)

    def __call__(self, point: Point) -> Residuals:
        """The multipliers must already have their signs."""
        program, units, (x, w) = self.program, self.units, point
        curvature, slack = program.P @ x, program.d - program.C @ x
        stationarity = np.abs(curvature + program.q + program.transposed @ w)

        pull = largest((np.abs(program.q) + np.abs(curvature)) * units.x) / units.objective
        x_size, w_size = self._x_size(x), _counted(w, units.w, pull, pull)
        P_size = self.P @ x_size
        column_sizes = P_size + np.abs(program.q) + self.transposed @ w_size

        terms = (
            abs(x @ curvature)
            + np.abs(program.q) @ x_size
            + np.minimum(np.abs(w), w_size) @ np.abs(program.d)
            + CANCELLATION * (x_size @ P_size)
        )
        value = abs(x @ curvature / 2 + program.q @ x + program.constant)
        gap = self._gap(point, slack, stationarity, pull, terms)
        return Residuals(
            self._primal(slack, x_size),
            worst_ratio(stationarity, column_sizes),
            float(gap and gap / (min(value, terms) + min(CANCELLATION * terms, 1.0))),
        )

    def _gap(
        self, point: Point, slack: Vector, stationarity: Vector, pull: float, terms: float
    ) -> float:
        """f(x) less the dual's value is w's + x'r. No part of it may cancel another."""
        program, units, gather = self.program, self.units, self.program.by_constraint
        x, w = np.abs(point.x), np.abs(point.w)
        rows = self.C @ x + np.abs(program.d)
        columns = self.P @ x + np.abs(program.q) + self.transposed @ w
        gap = _beyond_rounding(x * stationarity, x * columns)
        gap += _beyond_rounding(np.abs(gather(point.w * slack)), gather(w * rows))

        # A violated inequality may have no multiplier yet, and is charged what the others suggest.
        prices = units.w * min(largest(w / units.w), max(pull, 1.0))
        prices = np.append(prices[: program.linear], prices[program.heads])
        prices[: program.equalities] = 0
        gap += _beyond_rounding(prices * program.violations(slack), prices * gather(rows))

        # Far enough out the objective is all rounding, and proves nothing.
        noise = EPSILON * float(x @ columns)
        return gap + noise if noise > TOLERANCE * max(terms, float(np.abs(program.q) @ x)) else gap


def _beyond_rounding(errors: Vector, terms: Vector) -> float:
    return float(np.maximum(errors - LAST_BITS * terms, 0).sum())


def _counted(values: Vector, units: Vector, least: float, reach: float) -> Vector:
    """The sizes that entries count for. Where all are small, in either sense, so is the floor.

    Where the data call for values of many units, the floor rises to the rounding of those.
    """
    level, reach = max(largest(values / units), least), max(reach, 1.0)
    floor = FLOOR * units * max(min(level, 1.0), FLOOR * min(level, reach))
    if top := largest(values):
        floor = np.minimum(floor, top)
    return np.clip(np.abs(values), floor, CEILING * reach * units)


def worst_ratio(errors: Vector, sizes: Vector) -> float:
    return largest(np.divide(errors, sizes, out=np.zeros(len(errors)), where=errors != 0))
