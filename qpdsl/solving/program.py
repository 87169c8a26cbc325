"""The problem as solving sees it, with all its constraints in one matrix."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Indices, Mask, Matrix, StandardForm, Vector
from qpdsl.solving import blocks


class Point(NamedTuple):
    """Values, and a multiplier for each row: Px + q + C'w = 0 at an optimum."""

    x: Vector
    w: Vector


class Bound(NamedTuple):
    """For each variable, its tightest bound on one side, and the row that says so or else −1."""

    value: Vector
    row: Indices
    coefficient: Vector


class Box(NamedTuple):
    lower: Bound
    upper: Bound
    others: Indices
    """The rows that are not bounds on one variable."""


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise ½x'Px + q'x + constant, where the slack is s = d − Cx.

    The first rows are equalities (s = 0), the next are inequalities (s ≥ 0), and the last are
    second-order cones (s₀ ≥ ‖s₁‖). A *constraint* is one linear row, or one whole cone.
    """

    P: Matrix
    q: Vector
    C: Matrix
    d: Vector
    equalities: int = 0
    cones: tuple[int, ...] = ()
    constant: float = 0.0

    @classmethod
    def of(cls, form: StandardForm) -> Program:
        C, d = blocks.stacked([form.A, form.G]), np.concatenate([form.b, form.h])
        P, C = (block if blocks.is_dense(block) else blocks.sparse(block) for block in (form.P, C))
        return cls(P, form.q, C, d, len(form.b), form.cones, form.sign * form.offset)

    @cached_property
    def linear(self) -> int:
        """The number of rows before the cones."""
        return len(self.d) - sum(self.cones)

    @property
    def inequalities(self) -> slice:
        return slice(self.equalities, self.linear)

    @property
    def size(self) -> int:
        return len(self.q) + len(self.d)

    @cached_property
    def owners(self) -> Indices:
        """The constraint of each row."""
        cones = np.repeat(np.arange(len(self.cones)), np.array(self.cones, int))
        return np.append(np.arange(self.linear), self.linear + cones)

    @cached_property
    def heads(self) -> Indices:
        """The first row of each cone."""
        return self.linear + np.cumsum((0, *self.cones))[:-1]

    @cached_property
    def transposed(self) -> Matrix:
        return self.C.T

    @cached_property
    def box(self) -> Box:
        single = blocks.row_counts(self.C) == 1
        single[: self.equalities] = single[self.linear :] = False
        rows = np.flatnonzero(single)
        coefficients, _, columns = blocks.entries(self.C[rows])

        def side(sign: int) -> Bound:
            n = len(self.q)
            bound = Bound(np.full(n, sign * np.inf), np.full(n, -1), np.ones(n))
            values = self.d[rows] / coefficients + 0.0
            own = np.flatnonzero(sign * coefficients > 0)
            own = own[np.lexsort((sign * values[own], columns[own]))]
            tightest = own[np.diff(columns[own], prepend=-1) != 0]
            for whole, found in zip(bound, (values, rows, coefficients), strict=True):
                whole[columns[tightest]] = found[tightest]
            return bound

        return Box(side(-1), side(1), np.flatnonzero(~single))

    def objective(self, x: Vector) -> float:
        return float(x @ (self.P @ x) / 2 + self.q @ x + self.constant)

    def by_constraint(self, values: Vector) -> Vector:
        """Values of the rows, added up within each cone."""
        return np.asarray(np.bincount(self.owners, values), float) if self.cones else values

    def tails(self, values: Vector) -> Vector:
        """‖s₁‖ for each cone."""
        squares = values * values
        squares[self.heads] = 0
        return np.sqrt(self.by_constraint(squares)[self.linear :])

    def violations(self, slack: Vector) -> Vector:
        """By how much each constraint fails."""
        equal, rest = np.abs(slack[: self.equalities]), -slack[self.inequalities]
        if self.cones:
            rest = np.concatenate([rest, self.tails(slack) - slack[self.heads]])
        return np.concatenate([equal, np.maximum(rest, 0)])

    def signed(self, w: Vector) -> Vector:
        """Multipliers moved to where they must lie: z ≥ 0, and z₀ ≥ ‖z₁‖."""
        w = w.copy()
        w[self.inequalities] = np.maximum(w[self.inequalities], 0)
        if self.cones:
            w[self.heads] = np.maximum(w[self.heads], self.tails(w))
        return w

    def keeping(self, kept: Mask) -> Program:
        """The program with only the constraints that are marked."""
        rows = np.flatnonzero(kept[self.owners])
        cones = tuple(np.compress(kept[self.linear :], self.cones).tolist())
        equalities = int(kept[: self.equalities].sum())
        return replace(self, C=self.C[rows], d=self.d[rows], equalities=equalities, cones=cones)
