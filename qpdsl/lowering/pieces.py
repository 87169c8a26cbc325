"""What a term adds to a matrix or a vector: a box of values and where they go, not yet expanded."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from qpdsl.diagnostics import Span

Array = NDArray[Any]
Shape = tuple[int, ...]


class Address(NamedTuple):
    """A row or a column for each point t of a box: start + Σ step · t + listed[t]."""

    start: int
    steps: tuple[int, ...]
    listed: Array | None = None
    """The part that does not run evenly. It broadcasts to the box."""

    def parts(self, shape: Shape, dtype: DTypeLike = np.intp) -> list[Any]:
        """Arrays that broadcast to the box, and whose sum is the address."""
        found: list[Any] = [] if self.listed is None else [self.listed]
        start = self.start
        for axis, (step, size) in enumerate(zip(self.steps, shape, strict=True)):
            if step:
                run = np.arange(start, start + step * size, step, dtype=dtype)
                found.append(run.reshape(size, *[1] * (len(shape) - axis - 1)))
                start = 0
        return [start, *found] if start or not found else found

    def array(self, shape: Shape) -> Any:
        """The address at each point, stored only along the axes on which it depends."""
        return reduce(np.add, self.parts(shape))

    def window(self, target: Array, shape: Shape) -> Array | None:
        """These entries of a flat array as a view, if they run evenly and none comes twice."""
        if self.listed is not None:
            return None
        reach = 0
        for step, size in sorted(zip(map(abs, self.steps), shape, strict=True)):
            if step <= reach and size > 1:
                return None
            reach += step * (size - 1)
        unit = target.itemsize
        strides = [step * unit for step in self.steps]
        return np.ndarray(shape, target.dtype, target, self.start * unit, strides)


class Piece(NamedTuple):
    """At each point of a box, the product of the factors is added at the addresses."""

    shape: Shape
    factors: tuple[Any, ...]
    """Numbers, and arrays with the box's axes that broadcast to it, the smallest first."""
    addresses: tuple[Address, ...]
    span: Span | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def values(self) -> Any:
        return reduce(np.multiply, self.factors)

    def as_box(self) -> Piece:
        return self


class SparsePiece(NamedTuple):
    """A weight times a SciPy matrix, whose rows and columns are the last two addresses."""

    matrix: Any
    weight: float
    addresses: tuple[Address, ...]
    span: Span | None = None
    symmetric: bool = False

    @property
    def size(self) -> int:
        return self.matrix.nnz

    def as_box(self) -> Piece:
        """The same entries, listed along one axis."""
        entries = self.matrix.tocoo()
        addresses = (
            Address(start, (0,), entries.row * np.intp(down) + entries.col * np.intp(across))
            for start, (down, across), _ in self.addresses
        )
        return Piece((self.size,), (self.weight, entries.data), tuple(addresses), self.span)


AnyPiece = Piece | SparsePiece


def listed_piece(values: Array, *places: Array, span: Span | None = None) -> Piece:
    """A piece from one value and one row or column for each entry."""
    return Piece((len(values),), (values,), tuple(Address(0, (0,), each) for each in places), span)


def weighted(addresses: Iterable[Address], weights: Iterable[int], start: int = 0) -> Address:
    """start + Σ weight · address, as for the place of (row, column) in a flat array."""
    pairs = list(zip(addresses, weights, strict=True))
    steps = zip(*([step * weight for step in each.steps] for each, weight in pairs), strict=True)
    listed = [
        each.listed if weight == 1 else each.listed * weight
        for each, weight in pairs
        if each.listed is not None
    ]
    return Address(
        start + sum(each.start * weight for each, weight in pairs),
        tuple(map(sum, steps)),
        reduce(np.add, listed) if listed else None,
    )


def row_major(shape: Sequence[int]) -> tuple[int, ...]:
    """The step of each axis in a flat array."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def fold_into(target: Array, function: np.ufunc, parts: Sequence[Any]) -> None:
    """Writes the sum or product of some arrays, the last step of it straight into the target."""
    *others, last = parts
    if others:
        function(reduce(function, others), last, out=target)
    else:
        target[...] = last


def is_list(address: Address, count: int) -> bool:
    """Whether it is nothing but a list of so many places, as those of `listed_piece` are."""
    start, steps, listed = address
    return start == 0 and steps == (0,) and listed is not None and listed.shape == (count,)


def triplets(
    pieces: Iterable[AnyPiece], rank: int, dtype: DTypeLike = float, index: DTypeLike = np.intp
) -> tuple[Array, list[Array]]:
    """Every value, and every one of its `rank` addresses. An entry may come more than once."""
    boxes = [piece.as_box() for piece in pieces]
    match boxes:
        case [Piece((count,), (np.ndarray() as listed,), addresses)] if len(listed) == count:
            if all(is_list(each, count) for each in addresses):
                return listed.astype(dtype), [np.array(each.listed, index) for each in addresses]
    count = sum(piece.size for piece in boxes)
    values, places = np.empty(count, dtype), [np.empty(count, index) for _ in range(rank)]
    start = 0
    for shape, factors, addresses, _ in boxes:
        run = slice(start, start := start + math.prod(shape))
        fold_into(values[run].reshape(shape), np.multiply, factors)
        for place, address in zip(places, addresses, strict=True):
            fold_into(place[run].reshape(shape), np.add, address.parts(shape, index))
    return values, places
