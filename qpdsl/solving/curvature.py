"""How far a symmetric matrix is from positive semidefinite, at the cost of a factorisation."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Matrix, Vector, dense, largest
from qpdsl.solving import blocks

DENSE_ORDER = 3000
"""The largest sparse matrix that is made dense for its eigenvalues."""
POWER_STEPS, INVERSE_STEPS = 6, 12
BISECTIONS = 8


class Eigenpair(NamedTuple):
    value: float
    vector: Vector


def greatest_eigenvalue(S: Matrix) -> float:
    """An estimate from below of the greatest |λ|, by the power method."""
    v, size = np.cos(np.arange(S.shape[0])) + 1.5, 0.0
    v /= np.sqrt(v @ v)
    for _ in range(POWER_STEPS):
        v = S @ v
        size = math.sqrt(v @ v)
        v /= size or 1.0
    return max(size, largest(S.diagonal()))


def is_definite(S: Matrix, shift: Vector | float) -> bool:
    """Whether S + diag(shift) is positive definite."""
    n = S.shape[0]
    if np.all(2 * S.diagonal() + shift > blocks.row_sums(S)):
        return True
    try:
        if not _factored_densely(S):
            return bool(np.all(_ldl(S, shift).factors()[1] > 0))
        shifted = np.array(dense(S))
        shifted.flat[:: n + 1] += shift
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True


def lowest_eigenpair(S: Matrix, floor: float) -> Eigenpair:
    """For a matrix that is known to have an eigenvalue below −floor.

    For a large sparse one, the value is a close bound from below, found by bisection, and the
    vector comes from inverse iteration at that shift.
    """
    if blocks.is_dense(S) or S.shape[0] <= DENSE_ORDER // 3:
        values, vectors = np.linalg.eigh(dense(S))
        v = vectors[:, 0]
        return Eigenpair(float(values[0]), v * np.sign(v[np.argmax(np.abs(v).round(9))]))
    low, high = floor, 2 * largest(blocks.row_sums(S))
    for _ in range(BISECTIONS):
        middle = np.sqrt(low * high)
        low, high = (low, middle) if is_definite(S, middle) else (middle, high)
    return Eigenpair(-float(high), flattest_direction(S, high))


def flattest_direction(S: Matrix, shift: float) -> Vector:
    """A unit vector among the eigenvectors with values nearest −shift, by inverse iteration."""
    n = S.shape[0]
    if _factored_densely(S):
        from scipy.linalg import lu_factor, lu_solve

        solve = partial(lu_solve, lu_factor(dense(S) + shift * np.eye(n)))
    else:
        solve = _ldl(S, shift).solve
    v = np.cos(np.arange(n))
    for _ in range(INVERSE_STEPS):
        v = solve(v)
        v /= np.linalg.norm(v)
    return v


def _factored_densely(S: Matrix) -> bool:
    n = S.shape[0]
    return blocks.is_dense(S) or n <= blocks.SMALL_ORDER or S.nnz > blocks.DENSE_SHARE * n * n


def _ldl(S: Matrix, shift: Vector | float) -> blocks.Factors:
    (values, rows, columns), all_ = blocks.entries(S), np.arange(S.shape[0])
    values = np.append(values, np.broadcast_to(shift, len(all_)))
    return blocks.ldl(values, np.append(rows, all_), np.append(columns, all_), len(all_))
