"""Columns that nearly depend on each other, and variables in which they do not.

A *faint* column is replaced by what is left of it beside the others, as centring does for years
beside an intercept.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.ir.rounding import EPSILON
from qpdsl.ir.standard_form import Indices, Matrix, Vector, dense
from qpdsl.solving import blocks

FAINT, VERY_FAINT, LOST = 1e-3, 1e-6, 20 * EPSILON
"""What is left of a column of length 1 beside the others. The last is no more than rounding."""
SLIGHT = 1e-3
"""A share of a combination of columns that is too small to matter."""


class Factored(NamedTuple):
    """The QR factorisation, with pivoting, of the non-zero columns of B, scaled to length 1."""

    R: Matrix
    order: Indices
    lengths: Vector
    width: int

    @classmethod
    def of(cls, B: Matrix) -> Factored:
        from scipy.linalg import qr

        rows, used = (np.flatnonzero(blocks.row_counts(M)) for M in (B, B.T))
        columns = dense(B[rows][:, used])
        lengths = np.linalg.norm(columns, axis=0)
        R, order = qr(columns / lengths, mode="r", pivoting=True, check_finite=False)
        return cls(R[: len(used)], used[order], lengths[order], B.shape[1])

    @property
    def pivots(self) -> Vector:
        """Those that are more than rounding, the largest first."""
        pivots = np.abs(self.R.diagonal())
        return pivots[pivots > LOST * np.sqrt(len(self.order))]

    @property
    def has_faint_column(self) -> bool:
        return bool(self.pivots[-1] < FAINT)

    @property
    def has_very_faint_column(self) -> bool:
        return bool(self.pivots[-1] < VERY_FAINT)

    @property
    def is_dependent(self) -> bool:
        """Whether the rank is less than the shape allows."""
        return len(self.pivots) < len(self.R)

    def combinations(self, places: Indices) -> Matrix:
        """For each of these columns, the weights of those before it that cancel most of it."""
        from scipy.linalg import solve_triangular

        rank = len(self.pivots)
        above = self.R[:rank, places] * (np.arange(rank)[:, None] < places)
        return -solve_triangular(self.R[:rank, :rank], above)

    def basis(self) -> Matrix:
        """T, where BT has no faint column. It is triangular, and far from singular."""
        from scipy.sparse import csr_array

        faint = np.flatnonzero(self.pivots < FAINT)
        weights = self.combinations(faint)
        rows, columns = np.nonzero(np.abs(weights) > SLIGHT * self.pivots[faint] / len(weights))
        values = weights[rows, columns] * self.lengths[faint[columns]] / self.lengths[rows]
        places = self.order[rows], self.order[faint[columns]]
        T = csr_array((values, places), shape=(self.width, self.width))
        return T + blocks.diagonal(np.ones(self.width), T)


def has_lost_column(B: Matrix) -> bool:
    """Whether a dependence among the columns may be only the work of rounding.

    Indicator columns that add up to the intercept are truly dependent. For t near 1e9, the columns
    1, t and t² only seem so, and the sign of it is that they are faint too.
    """
    factored = Factored.of(B)
    if not factored.is_dependent:
        return False
    rank, count = len(factored.pivots), len(factored.order)
    needed = (np.abs(factored.combinations(np.arange(rank, count))) > SLIGHT).any(axis=1)
    involved = np.append(factored.order[:rank][needed], factored.order[rank:])
    return Factored.of(B[:, involved]).has_very_faint_column
