"""Σ (u − v)² for every pair of a u and a v, as one matrix product."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.evaluation.contraction import contracted, folded
from qpdsl.evaluation.tensors import (
    Tensor,
    is_exact,
    joint_sizes,
    labelled,
    require_room,
    scaled,
    weighted_sum,
)
from qpdsl.ir.standard_form import Matrix, dense

NEAR = 1e-4
"""Below this share of ‖u‖², the product has lost four digits of ‖u − v‖², so it is done again."""

BLOCK_ENTRIES = 1 << 20


def sum_of_squares(
    terms: Sequence[Tensor], weights: Sequence[Fraction], axes: Collection[int]
) -> Tensor:
    """Σ (Σ weight · term)² over those of the axes that any term has."""
    sizes = joint_sizes(terms)
    inner = tuple(k for k in sizes if k in axes)
    kept = [tuple(k for k in term.labels if k not in axes) for term in terms]
    pairwise = (
        len(terms) == 2
        and all(kept)
        and set(kept[0]).isdisjoint(kept[1])
        and all(set(inner) <= set(term.labels) and not is_exact(term.data) for term in terms)
        and all(sizes.values())
    )
    if not pairwise:
        total = weighted_sum(terms, weights)._replace(fresh=False)
        return contracted((total, total), axes)
    labels = kept[0] + kept[1]
    shape = [sizes[k] for k in labels]
    require_room(shape)
    u = folded(scaled(terms[0], weights[0]), (kept[0], inner), sizes)
    v = folded(scaled(terms[1], -weights[1]), (kept[1], inner), sizes)
    return labelled(squared_distances(u, v).reshape(shape), labels, True)


def squared_distances(u: Matrix, v: Matrix) -> NDArray[Any]:
    """‖u_i − v_j‖² = ‖u_i‖² − 2 u_i'v_j + ‖v_j‖², for the rows of two matrices."""
    if isinstance(u, np.ndarray) and isinstance(v, np.ndarray):
        centre = u.mean(axis=0)
        left, right = u - centre, v - centre
        uu, vv = row_squares(left), row_squares(right)
        left = np.column_stack((-2 * left, uu, np.ones_like(uu)))
        result = left @ np.column_stack((right, np.ones_like(vv), vv)).T
    else:
        u, v = (each if isinstance(each, np.ndarray) else each.tocsr() for each in (u, v))
        uu, result = row_squares(u), dense((-2 * u) @ v.T)
        result += uu[:, None]
        result += row_squares(v)
    near = np.flatnonzero(result < NEAR * uu[:, None])
    step = max(1, BLOCK_ENTRIES // u.shape[1])
    for start in range(0, len(near), step):
        rows, columns = np.divmod(near[start : start + step], v.shape[0])
        result[rows, columns] = row_squares(u[rows] - v[columns])
    return result


def row_squares(matrix: Matrix) -> NDArray[Any]:
    if isinstance(matrix, np.ndarray):
        return np.einsum("ij,ij->i", matrix, matrix)
    return matrix.power(2).sum(axis=1)
