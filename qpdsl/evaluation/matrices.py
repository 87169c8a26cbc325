"""Matrices that are built or turned: literals, identities, diagonals, transposes and inverses."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.tensors import (
    Tensor,
    is_exact,
    joint_sizes,
    labelled,
    require_room,
)

DENSE_DIAGONAL = 200
"""A longer diagonal matrix is sparse. Below this, importing SciPy costs more than the zeros do."""

MAX_CONDITION = 1e15
"""A matrix that is worse conditioned, with its rows and columns scaled, counts as singular."""

SINGULAR = "this matrix is singular, and has no inverse"


def filled(shape: Sequence[int], value: int, exact: bool) -> Any:
    require_room(shape)
    return np.full(shape, Fraction(value) if exact else float(value))


def stacked(entries: Sequence[Tensor], sizes: tuple[int, ...], exact: bool) -> Tensor:
    joint = joint_sizes(entries)
    result = filled((*joint.values(), len(entries)), 0, exact)
    for k, entry in enumerate(entries):
        result[..., k] = entry.spread(tuple(joint))
    return Tensor(result.reshape(*joint.values(), *sizes), tuple(joint), True)


def transposed(matrix: Tensor) -> Tensor:
    labels = matrix.over + matrix.labels[len(matrix.over) :][::-1]
    return labelled(matrix.data, labels, matrix.fresh)


def diagonal(value: Tensor) -> Tensor:
    """The diagonal of a matrix, or the matrix that has a vector as its diagonal."""
    if value.rank == 2:
        data = value.data.diagonal() if value.sparse else value.data.diagonal(0, -2, -1)
        return Tensor(data, value.over)
    length, exact = value.shape[-1], is_exact(value.data)
    if length > DENSE_DIAGONAL and not value.over and not exact:
        from scipy.sparse import diags_array

        return Tensor(diags_array(value.data, format="csr"))
    result = filled((*value.shape, length), 0, exact)
    result[..., np.arange(length), np.arange(length)] = value.dense().data
    return Tensor(result, value.over, True)


def inverse(matrix: Tensor) -> Tensor:
    data = matrix.dense().data
    if data.shape[-1] != data.shape[-2]:
        raise UndefinedError("only a square matrix has an inverse")
    if is_exact(data):
        inverses = [exact_inverse(each) for each in data.reshape(-1, *data.shape[-2:])]
        return Tensor(np.reshape(inverses, data.shape), matrix.over, True)
    try:
        result = np.linalg.inv(data)
    except np.linalg.LinAlgError:
        raise UndefinedError(SINGULAR) from None
    # The diagonal of |A⁻¹||A| does not change when rows or columns are scaled.
    condition = np.einsum("...ij,...ji->...", abs(result), abs(data))
    if not np.all(condition < MAX_CONDITION):
        raise UndefinedError(SINGULAR)
    return Tensor(result, matrix.over, True)


def exact_inverse(matrix: Any) -> Any:
    size = len(matrix)
    rows, pivots = echelon(np.hstack((matrix, np.eye(size, dtype=int).astype(object))))
    if pivots != list(range(size)):
        raise UndefinedError(SINGULAR)
    return rows[:, size:]


def echelon(matrix: Any) -> tuple[Any, list[int]]:
    """The non-zero rows of the reduced row echelon form, in fractions, and their pivot columns."""
    rows, pivots = matrix + Fraction(0), list[int]()
    for column in range(rows.shape[1]):
        top = len(pivots)
        if len(below := top + np.flatnonzero(rows[top:, column])):
            rows[[top, below[0]]] = rows[[below[0], top]]
            rows[top] /= rows[top, column]
            for other in np.flatnonzero(rows[:, column]):
                if other != top:
                    rows[other] -= rows[other, column] * rows[top]
            pivots.append(column)
    return rows[: len(pivots)], pivots
