"""Quadratics that cvxpy's rules cannot judge, as matrices that are known to be semidefinite."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import splu

from qpdsl.diagnostics import NonconvexError
from qpdsl.evaluation.tensors import require_room
from qpdsl.ir.rounding import EPSILON
from qpdsl.reference.fields import PRODUCTS, Numbers, Rows, entries, rows_of

CANCELLED = 1e-13
"""A sum that is below this share of the sizes of its terms is zero."""

NEARLY_CONVEX = 1e-5
"""In bounded variables, negative curvature up to this share of the greatest is removed."""

MAX_PROJECTED = 5_000
"""The most variables of a quadratic that is projected on the equalities, in dense matrices."""


class Quadratic(NamedTuple):
    """x'Mx + a row without products, where x has the given columns."""

    columns: Numbers
    matrix: Any
    linear: Rows


class IndefiniteError(NonconvexError):
    def __init__(self, quadratic: Quadratic) -> None:
        super().__init__("this quadratic is not convex, so cvxpy cannot take the problem")
        self.quadratic = quadratic


def multiplied_out(row: Rows, factors: Rows) -> Quadratic:
    """One row whose products have only variables and constants in their factors."""
    _, column, value = entries(row)
    products = column >= PRODUCTS
    used, pairs = np.unique(
        np.concatenate(np.divmod(column[products], PRODUCTS)), return_inverse=True
    )
    weights = sp.csr_array((value[products], np.split(pairs, 2)), (len(used),) * 2)
    at, inside, coefficient = entries(factors[used])
    columns, places = np.unique(np.append(0, inside), return_inverse=True)
    jacobian = sp.csr_array((coefficient, (at, places[1:])), (len(used), len(columns)))
    whole, sizes = jacobian.T @ weights @ jacobian, abs(jacobian.T) @ abs(weights) @ abs(jacobian)
    whole, sizes = (whole + whole.T) / 2, (sizes + sizes.T) / 2
    whole = sp.csr_array(whole.multiply(abs(whole) > CANCELLED * sizes))
    whole.eliminate_zeros()
    slopes = whole[[0]].toarray()[0] * np.where(columns, 2, 1)
    linear = rows_of(
        0, np.append(columns, column[~products]), np.append(slopes, value[~products]), 1
    )
    kept = 1 + np.flatnonzero(np.diff(whole[1:, 1:].indptr))
    return Quadratic(columns[kept], whole[kept][:, kept], linear)


def unit_scales(matrix: Any) -> Numbers:
    diagonal = abs(matrix.diagonal())
    return 1 / np.sqrt(np.where(diagonal > 0, diagonal, abs(matrix).max() or 1))


def is_semidefinite(matrix: Any, rounding: float) -> bool:
    """Whether the matrix, scaled to a unit diagonal, has a Cholesky factor after a small shift."""
    scales = sp.diags_array(unit_scales(matrix))
    scaled, size = scales @ matrix @ scales, matrix.shape[0]
    shifted = scaled + rounding * abs(scaled).sum(axis=1).max() * sp.eye_array(size)
    try:
        if size < 200 or shifted.nnz > size**2 / 20:
            return bool(np.linalg.cholesky(shifted.toarray()).size)
        options = {"SymmetricMode": True}
        factors = splu(shifted.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
    except (np.linalg.LinAlgError, RuntimeError):
        return False
    return bool((factors.perm_r == factors.perm_c).all() and (factors.U.diagonal() > 0).all())


def clipped_root(matrix: Numbers, rounding: float, size: float = 0) -> Numbers | None:
    """R with R'R the matrix without its negative eigenvalues, if they are only rounding."""
    eigenvalues, vectors = np.linalg.eigh(matrix)
    size = max(size, eigenvalues.max(initial=0))
    if eigenvalues.min(initial=0) < -rounding * size:
        return None
    kept = eigenvalues > len(matrix) * EPSILON * size
    return (vectors[:, kept] * np.sqrt(eigenvalues[kept])).T


def norm_rows(quadratic: Quadratic, rounding: float) -> Rows | None:
    """Affine rows whose squares add up to the quadratic, if it is never negative."""
    _, column, value = entries(quadratic.linear)
    columns = np.append(0, quadratic.columns)
    if not np.isin(column, columns).all():
        return None
    whole = scipy.linalg.block_diag(0, quadratic.matrix.toarray())
    whole[0, columns.searchsorted(column)] = value
    whole = (whole + whole.T) / 2
    scales = unit_scales(whole)
    root = clipped_root(whole * np.outer(scales, scales), rounding)
    if root is None:
        return None
    row, place = np.indices(root.shape).reshape(2, -1)
    return rows_of(row, columns[place], (root / scales).ravel(), max(1, len(root)))


@dataclass
class Region:
    """The affine constraints, each row of which is zero or at most zero."""

    equalities: Rows
    inequalities: Rows
    rounding: float
    lenient: bool
    """Whether a quadratic that is nearly convex in bounded variables is made convex."""

    def convex(self, quadratic: Quadratic) -> Quadratic:
        """A quadratic with a semidefinite matrix, which is the same one on the equalities."""
        if not quadratic.matrix.nnz or is_semidefinite(quadratic.matrix, self.rounding):
            return quadratic
        found = self.projected(quadratic, self.rounding) if self.equalities.nnz else None
        if not found and self.lenient and np.isin(quadratic.columns, self.bounded).all():
            found = self.projected(quadratic, NEARLY_CONVEX)
        if not found:
            raise IndefiniteError(quadratic)
        return found

    @cached_property
    def bounded(self) -> Numbers:
        """The columns that have both a lower and an upper bound."""
        row, column, value = entries(self.inequalities)
        variable = (column > 0) & (np.bincount(row, column > 0)[row] == 1)
        return np.intersect1d(column[variable & (value > 0)], column[variable & (value < 0)])

    def projected(self, quadratic: Quadratic, rounding: float) -> Quadratic | None:
        """Where Ax = b, x is x₀ + ZZ'x, for the least x₀ and an orthonormal null space Z."""
        row, column, value = entries(self.equalities)
        columns = np.union1d(quadratic.columns, column[column > 0])
        require_room((len(columns),) * 2, MAX_PROJECTED**2)
        places, scales = columns.searchsorted(quadratic.columns), np.ones(len(columns))
        scales[places] = unit_scales(quadratic.matrix)
        matrix = np.zeros((len(columns),) * 2)
        matrix[np.ix_(places, places)] = quadratic.matrix.toarray()
        matrix *= np.outer(scales, scales)

        system = np.zeros((self.equalities.shape[0], len(columns) + 1))
        system[row, np.append(0, columns).searchsorted(column)] = value
        system[:, 1:] *= scales
        lengths = np.linalg.norm(system[:, 1:], axis=1)
        system = system[lengths > 0] / lengths[lengths > 0, None]
        start = np.linalg.lstsq(system[:, 1:], -system[:, 0])[0]
        basis = scipy.linalg.null_space(system[:, 1:]) if len(system) else np.eye(len(columns))

        root = clipped_root(basis.T @ matrix @ basis, rounding, abs(matrix).max())
        if root is None:
            return None
        root = root @ basis.T / scales
        slopes = 2 * (start @ matrix @ basis) @ basis.T / scales
        shift = rows_of(0, np.append(0, columns), np.append(start @ matrix @ start, slopes), 1)
        return Quadratic(columns, sp.csr_array(root.T @ root), quadratic.linear + shift)
