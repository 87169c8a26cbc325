"""What solving does to a matrix, whether it is dense or sparse. Dense work needs no SciPy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np

from qpdsl.ir.standard_form import Indices, Matrix, Vector, dense

Factors = Any

SMALL_ORDER = 120
"""Up to this order a dense inverse costs less than setting up any other factorisation."""
DENSE_SHARE = 0.2
"""The share of non-zeros above which dense arithmetic is the faster."""
DENSE_RIDGE, SPARSE_RIDGE = 1e-9, 1e-7
"""The sparse factorisation does not pivot, and needs the larger one to be stable."""


def is_dense(block: Matrix) -> bool:
    return isinstance(block, np.ndarray)


def sparse(block: Matrix) -> Matrix:
    from scipy.sparse import csr_array

    return block if isinstance(block, csr_array) else csr_array(block)


def nonzero_count(block: Matrix) -> int:
    return int(np.count_nonzero(block) if is_dense(block) else block.nnz)


def row_counts(block: Matrix) -> Vector:
    """The number of non-zeros in each row."""
    return mapped(block, lambda values: (values != 0) * 1.0) @ np.ones(block.shape[1])


def row_sums(block: Matrix) -> Vector:
    """The 1-norm of each row."""
    return mapped(block, np.abs) @ np.ones(block.shape[1])


def stacked(parts: Sequence[Matrix]) -> Matrix:
    parts = [part for part in parts if part.shape[0]] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    if all(map(is_dense, parts)):
        return np.vstack(parts)
    from scipy.sparse import vstack

    return vstack([sparse(part) for part in parts], format="csr")


def beside(left: Matrix, right: Matrix) -> Matrix:
    if is_dense(left) and is_dense(right):
        return np.hstack([left, right])
    from scipy.sparse import hstack

    return hstack([sparse(left), sparse(right)], format="csr")


def from_entries(
    values: Vector, rows: Indices, columns: Indices, shape: tuple[int, int], like: Matrix
) -> Matrix:
    """A matrix that is dense if `like` is dense and both are small."""
    if is_dense(like) and max(shape) <= 4 * SMALL_ORDER:
        block = np.zeros(shape)
        block[rows, columns] = values
        return block
    from scipy.sparse import csr_array

    return csr_array((values, (rows, columns)), shape=shape)


def diagonal(values: Vector, like: Matrix) -> Matrix:
    at = np.flatnonzero(values)
    return from_entries(values[at], at, at, (len(values), len(values)), like)


def entries(block: Matrix) -> tuple[Vector, Indices, Indices]:
    """The non-zeros, with their rows and columns, row by row."""
    if is_dense(block):
        rows, columns = np.nonzero(block)
        return block[rows, columns], rows, columns
    block = sparse(block)
    rows = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
    kept = block.data != 0
    return block.data[kept], rows[kept], block.indices[kept]


def mapped(block: Matrix, function: Callable[[Any], Any]) -> Matrix:
    """A function that keeps 0, applied to each entry."""
    return function(block) if is_dense(block) else _with_data(block, function(block.data))


def rescaled(block: Matrix, rows: Vector, columns: Vector) -> Matrix:
    """diag(rows) · block · diag(columns)."""
    if is_dense(block):
        return block * rows[:, None] * columns
    factors = np.repeat(rows, np.diff(block.indptr)) * columns[block.indices]
    return _with_data(block, block.data * factors)


def _with_data(block: Matrix, data: Vector) -> Matrix:
    """A shallow copy skips the checks of SciPy's constructor, which cost more than the work."""
    changed = copy(block)
    changed.data = data
    return changed


def saddle_solver(
    H: Matrix, B: Matrix, free: Indices, damping: float
) -> Callable[[Vector], Vector]:
    """Solves with [H + ρI, B'; B, −ρI] on the free variables. It is regular whatever the ranks.

    ρ is `damping` times what is safe. Raises `LinAlgError` if rounding makes it singular.
    """
    m, n = B.shape[0], len(free)
    signs = np.repeat([damping, -damping], [n, m])
    filled = (nonzero_count(H) + 2 * nonzero_count(B)) / sum(B.shape) ** 2
    if n + m > SMALL_ORDER and filled < DENSE_SHARE:
        place = np.full(B.shape[1], -1)
        place[free] = np.arange(n)
        (h, i, j), (b, k, l), all_ = entries(H), entries(B), np.arange(n + m)
        values, rows = (
            np.concatenate([h, b, SPARSE_RIDGE * signs]),
            np.concatenate([place[i], place[l], all_]),
        )
        columns, kept = np.concatenate([place[j], k + n, all_]), rows >= 0
        return ldl(values[kept], rows[kept], columns[kept], n + m).solve
    K = np.diag(DENSE_RIDGE * signs)
    K[:n, :n] += dense(H[np.ix_(free, free)])
    K[n:, :n] = dense(B[:, free])
    K[:n, n:] = K[n:, :n].T
    if n + m <= SMALL_ORDER:
        return np.linalg.inv(K).__matmul__
    from scipy.linalg.lapack import dgetrf, dgetrs

    factors, pivots, _ = dgetrf(K.T, overwrite_a=True)
    return lambda right: dgetrs(factors, pivots, right)[0]


def ldl(values: Vector, rows: Indices, columns: Indices, order: int) -> Factors:
    """The sparse LDL' factors, without pivoting, of the symmetric matrix with these entries."""
    import qdldl
    from scipy.sparse import csc_matrix

    upper = rows <= columns
    triangle = csc_matrix((values[upper], (rows[upper], columns[upper])), shape=(order, order))
    try:
        return qdldl.Solver(triangle, upper=True)
    except (RuntimeError, ValueError) as error:
        raise np.linalg.LinAlgError(str(error)) from None
