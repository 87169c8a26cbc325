"""Pieces added up in a NumPy array."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from qpdsl.ir.rounding import EPSILON
from qpdsl.lowering.pieces import (
    Address,
    AnyPiece,
    Array,
    Piece,
    Shape,
    row_major,
    triplets,
    weighted,
)

FEW = 5_000
"""With at most this many entries and values, what cancels to rounding level is made zero."""

SLAB = 1 << 15
TILE = 128
"""Large arrays are worked on in slabs of entries and square tiles that stay in the cache."""


def dense_sum(pieces: Sequence[AnyPiece], shape: Shape, *, mirrored: bool = False) -> Array:
    """The sum of the pieces, plus its transpose if it is mirrored."""
    if pieces and max(math.prod(shape), sum(piece.size for piece in pieces)) <= FEW:
        return careful_sum(pieces, shape, mirrored)
    total = np.zeros(shape)
    for piece in pieces:
        box = piece.as_box()
        add_into(total.reshape(-1), weighted(box.addresses, row_major(shape)), box)
    if mirrored and pieces:
        add_transpose(total)
    return total


def careful_sum(pieces: Sequence[AnyPiece], shape: Shape, mirrored: bool) -> Array:
    """A vector or a matrix as the sum in which 0.1 + 0.2 − 0.3 is zero."""
    values, places = triplets(pieces, len(shape))
    flat = reduce(lambda a, b: a * shape[-1] + b, places)

    def added(weights: Array) -> Array:
        total = np.bincount(flat, weights, math.prod(shape)).reshape(shape)
        return total + total.T if mirrored else total

    total = added(values).astype(float, copy=False)
    if mirrored or np.count_nonzero(total) < len(values):  # Else no two values have met.
        total[abs(total) < added(EPSILON * abs(values))] = 0
    return total


def exact_sum(pieces: Sequence[AnyPiece], shape: Shape, *, mirrored: bool = False) -> Array:
    values, places = triplets(pieces, len(shape), object)
    total = np.full(shape, Fraction(0))
    np.add.at(total, tuple(places), values)
    return total + total.T if mirrored else total


def add_into(target: Array, address: Address, piece: Piece) -> None:
    """Adds a piece's values to a flat array, with no temporary of the piece's size if it can."""
    window = address.window(target, piece.shape)
    if window is None:
        arrays = np.broadcast_arrays(address.array(piece.shape), piece.values())
        np.add.at(target, *(array.ravel() for array in arrays))
        return
    axis = address.steps.index(max(address.steps, key=abs))
    height = max(1, SLAB * piece.shape[axis] // piece.size)
    for start in range(0, piece.shape[axis], height):
        slab = (*[slice(None)] * axis, slice(start, start + height))
        factors = (f[slab] if np.ndim(f) and f.shape[axis] > 1 else f for f in piece.factors)
        window[slab] += reduce(np.multiply, factors)


def add_transpose(matrix: Array) -> None:
    """M ← M + M', in place."""
    tiles = [slice(start, start + TILE) for start in range(0, len(matrix), TILE)]
    for k, rows in enumerate(tiles):
        for columns in tiles[k:]:
            both = matrix[rows, columns] + matrix[columns, rows].T
            matrix[rows, columns], matrix[columns, rows] = both, both.T
