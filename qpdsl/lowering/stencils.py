"""Σ_s (Σ_j a_sj x_f(s,j)) (Σ_k b_sk x_g(s,k)) as L'R, with a row of L and of R for each s.

The square of a moving sum of width w has n·w² products, but only about 2n·w places in P.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from qpdsl.evaluation.contraction import contracted
from qpdsl.evaluation.tensors import Tensor
from qpdsl.lowering import matrices
from qpdsl.lowering.dense import dense_sum
from qpdsl.lowering.pieces import Address, AnyPiece, Piece, SparsePiece, row_major


def as_product(piece: Piece, width: int) -> AnyPiece:
    """The same quadratic piece after a matrix product, if it is large and has that form."""
    row, first, second = piece.addresses
    left, right = axes_of(first), axes_of(second)
    shared = sorted(left & right)
    if piece.size <= matrices.SMALL or axes_of(row) or not shared or left <= right or right <= left:
        return piece
    on_left = [factor for factor in piece.factors if varying(factor) <= left]
    on_right = [factor for factor in piece.factors if not varying(factor) <= left]
    if not all(varying(factor) <= right for factor in on_right):
        return piece
    lengths = [piece.shape[axis] for axis in shared]
    steps = dict(zip(shared, row_major(lengths), strict=True))
    rows = Address(0, tuple(steps.get(axis, 0) for axis in range(len(piece.shape))))

    def half(axes: set[int], factors: list[Any], columns: Address) -> Any:
        box = tuple(size if axis in axes else 1 for axis, size in enumerate(piece.shape))
        return matrix_of(Piece(box, (1.0, *factors), (rows, columns), piece.span), lengths, width)

    L, R = half(left, on_left, first), half(right, on_right, second)
    product = contracted([Tensor(L, (0, 1)), Tensor(R, (0, 2))], [0])
    addresses = (Address(row.start, (0, 0)), Address(0, (1, 0)), Address(0, (0, 1)))
    if product.sparse:
        return SparsePiece(product.data, 1.0, addresses, piece.span)
    return Piece((width, width), (product.data,), addresses, piece.span)


def matrix_of(piece: Piece, lengths: list[int], width: int) -> Any:
    shape = (math.prod(lengths), width)
    matrices.refuse_too_large([piece], matrices.MAX_NONZEROS)
    if piece.size >= matrices.DENSE_SHARE * math.prod(shape):
        return dense_sum([piece], shape)
    from qpdsl.lowering.sparse import strip_sum

    return strip_sum([piece], shape)


def varying(values: Any) -> set[int]:
    return {axis for axis, size in enumerate(np.shape(values)) if size > 1}


def axes_of(address: Address) -> set[int]:
    return {axis for axis, step in enumerate(address.steps) if step} | varying(address.listed)
