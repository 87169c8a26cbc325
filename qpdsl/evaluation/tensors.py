"""Arrays that know which axes of a grid they run along, and arithmetic entry by entry on them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.rehearsal import put_off_if_huge
from qpdsl.ir.rounding import decimal
from qpdsl.ir.standard_form import dense

MAX_ENTRIES = 500_000_000
"""The most entries of a dense array: 4 GB, or the Gram matrix of 22,000 samples."""

MAX_POINTS = 50_000_000
"""The most points of one range, and of ranges whose points must be listed."""

OWN = 1000
"""The label of a value's first own axis. The axes of a grid are labelled from 0."""

Labels = tuple[int, ...]


class Tensor(NamedTuple):
    """A value at the points of a grid, stored only along the axes on which it depends."""

    data: Any
    """A Fraction, a float, an array or a sparse matrix: the axes `over`, and then its own."""
    over: Labels = ()
    """Axes of the grid, ascending."""
    fresh: bool = False
    """Whether nothing else refers to the array, so that it may be overwritten."""

    @property
    def shape(self) -> tuple[int, ...]:
        return getattr(self.data, "shape", ())

    @property
    def rank(self) -> int:
        """0 for a scalar at each point, 1 for a vector, 2 for a matrix."""
        return len(self.shape) - len(self.over)

    @property
    def labels(self) -> Labels:
        return self.over + tuple(range(OWN, OWN + self.rank))

    @property
    def sizes(self) -> dict[int, int]:
        return dict(zip(self.labels, self.shape, strict=True))

    @property
    def sparse(self) -> bool:
        return hasattr(self.data, "nnz")

    def dense(self) -> Tensor:
        if not self.sparse:
            return self
        require_room(self.shape)
        return Tensor(self.data.toarray(), self.over, True)

    def spread(self, labels: Labels) -> Any:
        """The dense data with an axis for each label, of length 1 where it does not vary."""
        if not self.shape:
            return self.data
        own = self.labels
        return self.dense().data[tuple(slice(None) if k in own else None for k in labels)]


def labelled(data: Any, labels: Sequence[int], fresh: bool = False) -> Tensor:
    """The tensor of an array whose axes have these labels, in any order."""
    if not labels:
        return Tensor(data.item() if isinstance(data, np.ndarray | np.generic) else data)
    order = sorted(range(len(labels)), key=labels.__getitem__)
    return Tensor(permuted(data, order), tuple(sorted(k for k in labels if k < OWN)), fresh)


def permuted(data: Any, order: list[int]) -> Any:
    if order == sorted(order):
        return data
    return data.T if len(order) == 2 else data.transpose(order)


def at_positions(tensor: Tensor, positions: Mapping[int, Any]) -> Tensor:
    """The tensor at a list of points, given by their positions on some axes of the grid.

    The list runs along the last of those axes.
    """
    shared = [label for label in tensor.labels if label in positions]
    others = [label for label in tensor.labels if label not in positions]
    if not shared:
        return tensor
    key = tuple(positions[label] for label in shared)
    data = permuted(tensor.data, [tensor.labels.index(label) for label in shared + others])
    if not tensor.sparse:
        require_room((len(key[0]), *data.shape[len(key) :]))
        data = data[key]
    elif others:
        data = data.tocsr()
        require_room((int(np.diff(data.indptr)[key].sum()),), MAX_POINTS)
        data = data[key[0]]
    else:
        data = sparse_entries(data, key)
    return labelled(data, (max(positions), *others))


def sparse_entries(matrix: Any, keys: tuple[Any, ...]) -> NDArray[Any]:
    flat = tuple(key.flatten() for key in np.broadcast_arrays(*keys))
    return dense(matrix.tocsr()[flat if len(flat) > 1 else flat[0]])


def joint_sizes(tensors: Iterable[Tensor]) -> dict[int, int]:
    """The length of every axis that any of the tensors has, in ascending order of labels."""
    sizes: dict[int, int] = {}
    for tensor in tensors:
        for label, size in tensor.sizes.items():
            if sizes.setdefault(label, size) != size:
                raise UndefinedError(f"sizes {sizes[label]} and {size} do not agree here")
    return dict(sorted(sizes.items()))


def require_room(shape: Iterable[int], limit: int = MAX_ENTRIES) -> None:
    if (count := math.prod(shape)) > limit:
        raise UndefinedError(f"this needs {count:,} entries, and the limit is {limit:,}")
    put_off_if_huge(count)


def is_exact(data: Any) -> bool:
    return type(data) is Fraction or getattr(data, "dtype", None) == np.object_


def fractions(array: Any) -> NDArray[np.object_]:
    """Each finite number as the shortest decimal that rounds to it: 1/10 for 0.1."""
    convert = np.frompyfunc(lambda x: decimal(x) if math.isfinite(x) else x, 1, 1)
    return array if is_exact(array) else convert(array)


def combined(function: np.ufunc, *operands: Tensor) -> Tensor:
    """A ufunc of the operands, written over one of them where that is allowed."""
    sizes = joint_sizes(operands)
    labels, shape = tuple(sizes), tuple(sizes.values())
    require_room(shape)
    arrays = [operand.spread(labels) for operand in operands]
    if not all(map(is_exact, arrays)):
        arrays = [float(array) if type(array) is Fraction else array for array in arrays]
    out = next((each.data for each in operands if can_hold(each, shape)), None)
    return labelled(function(*arrays, out=out), labels, True)


def can_hold(tensor: Tensor, shape: tuple[int, ...]) -> bool:
    return tensor.fresh and tensor.shape == shape and not tensor.sparse


def scaled(tensor: Tensor, weight: Fraction | float) -> Tensor:
    return tensor if weight == 1 else times(tensor, Tensor(weight))


def times(left: Tensor, right: Tensor) -> Tensor:
    if not left.shape and not right.shape:
        return Tensor(left.data * right.data)
    for matrix, other in ((left, right), (right, left)):
        if matrix.sparse and tuple(joint_sizes((left, right))) == matrix.labels:
            if not other.shape:
                return Tensor(matrix.data * float(other.data), matrix.over)
            factor = other.data if other.sparse else other.spread(matrix.labels)
            return Tensor(matrix.data.multiply(factor).tocsr(), matrix.over)
    return combined(np.multiply, left, right)


def product(factors: Iterable[Tensor]) -> Tensor:
    """A sparse factor goes first, so that it stays sparse, and then the smallest."""
    result, *others = sorted(factors, key=lambda each: (not each.sparse, math.prod(each.shape)))
    for factor in others:
        result = times(result, factor)
    return result


def weighted_sum(terms: Iterable[Tensor], weights: Iterable[Fraction]) -> Tensor:
    constant: Any = Fraction(0)
    total: Tensor | None = None
    for term, weight in zip(terms, weights, strict=True):
        if not term.shape:
            constant += weight * term.data
        elif total is None:
            total = scaled(term, weight)
        elif total.sparse and term.sparse and total.sizes == term.sizes:
            total = Tensor(total.data + scaled(term, weight).data, total.over)
        else:
            total = combined(
                np.subtract if weight < 0 else np.add, total, scaled(term, abs(weight))
            )
    if total is None:
        return Tensor(constant)
    return combined(np.add, total, Tensor(constant)) if constant else total


def quotient(numerator: Tensor, denominator: Tensor) -> Tensor:
    denominator = denominator.dense()
    if not np.all(denominator.data):
        raise ZeroDivisionError
    if not numerator.shape and not denominator.shape:
        return Tensor(numerator.data / denominator.data)
    if numerator.sparse:
        return times(numerator, quotient(Tensor(Fraction(1)), denominator))
    return combined(np.true_divide, numerator, denominator)
