"""Whether a matrix is to be dense or sparse, and whether there is room for it."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.rehearsal import put_off_if_huge
from qpdsl.evaluation.tensors import MAX_ENTRIES
from qpdsl.ir.standard_form import Matrix, stored
from qpdsl.lowering.dense import dense_sum, exact_sum
from qpdsl.lowering.pieces import AnyPiece, Array

SMALL = 100_000
"""A matrix with at most this many entries is dense, so that a small problem needs no SciPy."""

DENSE_SHARE = 1 / 5
"""So is one of which this share is filled."""

MAX_NONZEROS = 200_000_000
"""The most entries that the terms of a sparse matrix may make."""

NOT_FINITE = "this has a value that is not finite"


def hessian(pieces: Sequence[AnyPiece], size: int, exact: bool) -> Matrix:
    """P = U + U', where the pieces sum to U: then ½x'Px is x'Ux."""
    if exact or is_dense(pieces, size * size):
        return (exact_sum if exact else dense_sum)(pieces, (size, size), mirrored=True)
    from qpdsl.lowering.sparse import mirrored_sum

    return mirrored_sum(pieces, size)


def stack(strips: Sequence[tuple[int, Sequence[AnyPiece]]], width: int, exact: bool) -> Matrix:
    """Strips of rows, each a height and its pieces, one below another."""
    pieces, height = end_to_end(strips)
    if exact or is_dense(pieces, height * width):
        return (exact_sum if exact else dense_sum)(pieces, (height, width))
    from qpdsl.lowering.sparse import stacked

    return stacked([strip for strip in strips if strip[0]], width)


def vector(strips: Sequence[tuple[int, Sequence[AnyPiece]]], exact: bool) -> Array:
    pieces, length = end_to_end(strips)
    return (exact_sum if exact else dense_sum)(pieces, (length,))


def end_to_end(strips: Sequence[tuple[int, Sequence[AnyPiece]]]) -> tuple[list[AnyPiece], int]:
    """The pieces with rows counted from the first strip, and the number of rows."""
    moved: list[AnyPiece] = []
    top = 0
    for height, pieces in strips:
        moved += (lowered_by(top, piece) if top else piece for piece in pieces)
        top += height
    return moved, top


def lowered_by(rows: int, piece: AnyPiece) -> AnyPiece:
    row, *columns = piece.addresses
    return piece._replace(addresses=(row._replace(start=row.start + rows), *columns))


def is_dense(pieces: Sequence[AnyPiece], entries: int) -> bool:
    filled = sum(piece.size for piece in pieces)
    dense = entries <= SMALL or DENSE_SHARE * entries <= filled
    refuse_too_large(pieces, MAX_ENTRIES if dense else MAX_NONZEROS, entries * dense)
    put_off_if_huge(entries if dense and filled else filled)
    return dense


def refuse_too_large(pieces: Sequence[AnyPiece], limit: int, entries: int = 0) -> None:
    count = max(entries, sum(piece.size for piece in pieces))
    if count > limit:
        raise QpdslError(
            f"this makes a matrix of {count:,} entries, and the limit is {limit:,}",
            max(pieces, key=lambda piece: piece.size).span,
            "a long sum that is squared, or used in many rows, is best given a variable of its own",
        )


def first_not_finite(block: Matrix) -> list[int]:
    """The subscripts of such an entry. Zero times an entry is zero unless it is one."""
    return [int(axis[0]) for axis in (0 * block).nonzero()] if block.ndim else []


def is_finite(block: Matrix) -> bool:
    """One pass that stores nothing settles it, unless the sum overflows."""
    values = stored(block)
    if values.dtype == object:
        return not any(isinstance(value, float) for value in values.flat)
    return not values.size or math.isfinite(values.sum()) or bool(np.isfinite(values).all())
