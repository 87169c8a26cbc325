"""Pieces added up in a CSR array. Each kind of pattern has its own quick way in."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Matrix
from qpdsl.lowering.dense import add_into
from qpdsl.lowering.pieces import (
    AnyPiece,
    Piece,
    Shape,
    SparsePiece,
    fold_into,
    row_major,
    triplets,
)

INDEX = np.int32
"""Wide enough for every size within the limits."""

LONG_DIAGONAL = 1 / 8
"""A piece with this share of a diagonal's entries pays for storing the whole diagonal."""


def stacked(strips: Sequence[tuple[int, Sequence[AnyPiece]]], width: int) -> Matrix:
    """Strips of rows, each a height and its pieces, one below another."""
    blocks = [strip_sum(pieces, (height, width)) for height, pieces in strips]
    return blocks[0] if len(blocks) == 1 else sp.vstack(blocks, format="csr")


def strip_sum(pieces: Sequence[AnyPiece], shape: Shape) -> Matrix:
    matrices, boxes = split(pieces, lambda piece: isinstance(piece, SparsePiece))
    even, others = split(boxes, lambda piece: fills_every_row(piece, shape[0]))
    parts = [tidied(placed(piece, shape)) for piece in matrices]
    parts += [by_rows(even, shape)] if even else []
    parts += [by_triplets(others, shape)] if others else []
    return total(parts, shape)


def mirrored_sum(pieces: Sequence[AnyPiece], size: int) -> Matrix:
    """U + U', where U is the sum of the pieces."""
    shape = (size, size)
    matrices, boxes = split(pieces, lambda piece: isinstance(piece, SparsePiece))
    diagonals, others = split(boxes, lambda piece: is_long_diagonal(piece, size))
    parts = [mirrored_matrix(piece, shape) for piece in matrices]
    parts += [by_diagonals(diagonals, size)] if diagonals else []
    if others:
        half = by_triplets(others, shape)
        parts.append(half + half.T)
    return total(parts, shape)


def split(pieces: Sequence[Any], test: Callable[[Any], bool]) -> tuple[list[Any], list[Any]]:
    return [each for each in pieces if test(each)], [each for each in pieces if not test(each)]


def total(parts: list[Matrix], shape: Shape) -> Matrix:
    parts.sort(key=lambda part: part.nnz)
    return reduce(operator.add, parts) if parts else sp.csr_array(shape)


def tidied(matrix: Matrix) -> Matrix:
    """Sorted, with no entry twice and no zero stored."""
    matrix.sum_duplicates()
    if not matrix.data.all():
        matrix.eliminate_zeros()
    return matrix


def by_triplets(pieces: Sequence[Piece], shape: Shape) -> Matrix:
    values, (rows, columns) = triplets(pieces, 2, index=INDEX)
    return tidied(sp.coo_array((values, (rows, columns)), shape).tocsr())


def fills_every_row(piece: Piece, height: int) -> bool:
    """Whether the leading axes of the box are the rows in order, so that each gets as many."""
    start, steps, listed = piece.addresses[0]
    per_row = piece.size // height
    in_order = tuple(step // per_row for step in row_major(piece.shape)) if per_row else None
    reach = sum(step * (size - 1) for step, size in zip(steps, piece.shape, strict=True))
    return listed is None and start == 0 and reach == height - 1 and steps == in_order


def by_rows(pieces: Sequence[Piece], shape: Shape) -> Matrix:
    """Rows of one length, written straight into the arrays of the result."""
    height = shape[0]
    length = sum(piece.size for piece in pieces) // height
    values, columns = np.empty((height, length)), np.empty((height, length), INDEX)
    start = 0
    for piece in sorted(pieces, key=lambda piece: piece.addresses[1].start):
        run = slice(start, start := start + piece.size // height)
        # Splitting the axes of a slice always gives a view.
        fold_into(values[:, run].reshape(piece.shape), np.multiply, piece.factors)
        parts = piece.addresses[1].parts(piece.shape, INDEX)
        fold_into(columns[:, run].reshape(piece.shape), np.add, parts)
    ends = np.arange(0, values.size + 1, length, dtype=INDEX)
    return tidied(sp.csr_array((values.reshape(-1), columns.reshape(-1), ends), shape))


def is_long_diagonal(piece: Piece, size: int) -> bool:
    row, column = piece.addresses
    down, across = (0 if each.listed is None else each.listed for each in piece.addresses)
    parallel = row.steps == column.steps and np.array_equal(down, across)
    return parallel and piece.size >= LONG_DIAGONAL * size


def by_diagonals(pieces: Sequence[Piece], size: int) -> Matrix:
    """U + U' for pieces on diagonals. SciPy keeps entry (i, j) of a diagonal at place j."""
    gaps = [abs(piece.addresses[0].start - piece.addresses[1].start) for piece in pieces]
    offsets = sorted({sign * gap for gap in gaps for sign in (-1, 1)})
    stored = np.zeros((len(offsets), size))
    diagonals = dict(zip(offsets, stored, strict=True))
    for gap, piece in zip(gaps, pieces, strict=True):
        add_into(diagonals[gap], max(piece.addresses, key=lambda address: address.start), piece)
    for gap in set(gaps):
        diagonals[-gap][: size - gap] += diagonals[gap][gap:]
    return sp.dia_array((stored, offsets), (size, size)).tocsr()


def placed(piece: SparsePiece, shape: Shape) -> Matrix:
    """A copy of the piece's matrix, at its place in a larger one."""
    row, column = piece.addresses
    matrix = (piece.matrix if row.steps[0] else piece.matrix.T).tocsr()
    margins = (row.start, shape[0] - row.start - matrix.shape[0])
    ends = np.pad(matrix.indptr, margins, mode="edge")
    return sp.csr_array((matrix.data * piece.weight, matrix.indices + column.start, ends), shape)


def mirrored_matrix(piece: SparsePiece, shape: Shape) -> Matrix:
    """U + U'. Transposing sorts the rows, and more quickly than sorting does."""
    if bool(piece.addresses[0].steps[0]) != (piece.matrix.format == "csr"):
        piece = piece._replace(addresses=piece.addresses[::-1])
    if piece.symmetric:
        return tidied(placed(piece._replace(weight=2 * piece.weight), shape).T.tocsr())
    half = placed(piece, shape)
    half = half if half.has_sorted_indices else half.T.tocsr()
    return half + half.T
