"""Sums of products as matrix products, so that the products themselves are never stored."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from qpdsl.evaluation.tensors import (
    MAX_ENTRIES,
    OWN,
    Labels,
    Tensor,
    joint_sizes,
    labelled,
    permuted,
    product,
    require_room,
    times,
)

INNER = OWN - 1
"""The label of the axis that a matrix product sums over."""
MOST_PAIRED = 8
"""The factors up to which every pair is tried, in finding the cheapest to multiply first."""
LEAST_MIRRORED = 400
"""The order from which comparing two matrices costs little beside multiplying them."""


def contracted(factors: Iterable[Tensor], axes: Collection[int]) -> Tensor:
    """The sum of the factors' product over those of the axes that any of them has."""
    pool = list(factors)
    sizes = joint_sizes(pool)

    def spent(*chosen: int) -> set[int]:
        """The axes that no factor needs but the chosen ones."""
        others = (each for k, each in enumerate(pool) if k not in chosen)
        return set(axes).difference(*(each.labels for each in others))

    def cost(pair: tuple[int, int]) -> int:
        labels = {*pool[pair[0]].labels, *pool[pair[1]].labels} - spent(*pair)
        return math.prod(sizes[label] for label in labels)

    pool = [along(each, spent(k)) for k, each in enumerate(pool)]
    while any(label in axes for each in pool for label in each.labels):
        few = len(pool) <= MOST_PAIRED
        i, j = min(combinations(range(len(pool)) if few else holders(pool, axes), 2), key=cost)
        pool[i] = paired(pool[i], pool[j], spent(i, j))
        del pool[j]
    return product(pool)


def holders(pool: list[Tensor], axes: Collection[int]) -> list[int]:
    """The factors that have the first axis that is still to be summed over."""
    axis = next(label for each in pool for label in each.labels if label in axes)
    return [k for k, each in enumerate(pool) if axis in each.labels]


def along(tensor: Tensor, axes: Collection[int], function: np.ufunc = np.add) -> Tensor:
    """The sum, or the greatest or least entry, along those of the axes that the tensor has."""
    positions = tuple(k for k, label in enumerate(tensor.labels) if label in axes)
    if not positions:
        return tensor
    kept = [label for label in tensor.labels if label not in axes]
    if function is not np.add:
        return labelled(function.reduce(tensor.dense().data, axis=positions), kept, True)
    axis = positions[0] if len(positions) == 1 else positions if kept else None
    return labelled(tensor.data.sum(axis=axis), kept, True)


def paired(left: Tensor, right: Tensor, axes: Collection[int]) -> Tensor:
    sizes = joint_sizes((left, right))
    shared = tuple(k for k in left.labels if k in right.labels)
    inner = tuple(k for k in shared if k in axes)
    batch = tuple(k for k in shared if k not in axes)
    rows = tuple(k for k in left.labels if k not in shared)
    columns = tuple(k for k in right.labels if k not in shared)
    kept = batch + rows + columns
    if not inner:
        return times(left, right)
    if (left.sparse or right.sparse) and (batch or len(inner) > 1):
        return along(times(left, right), inner)
    groups, shape = (batch,) if batch else (), [sizes[k] for k in kept]
    a = folded(left, (*groups, rows, inner), sizes)
    b = folded(right, (*groups, inner, columns), sizes)
    if not (left.sparse and right.sparse):
        require_room(shape)
    elif math.prod(shape) > MAX_ENTRIES:
        require_room([int(a.count_nonzero(axis=0) @ b.count_nonzero(axis=1).astype(float))])
    return labelled((a @ (a.T if is_transpose(a, b) else b)).reshape(shape), kept, True)


def is_transpose(a: Any, b: Any) -> bool:
    """NumPy halves the work of a product that it sees to be of a matrix and its own transpose."""
    if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.ndim == 2):
        return False
    worth_asking = a.shape == b.shape[::-1] and len(a) >= LEAST_MIRRORED and a.size
    if not worth_asking or np.may_share_memory(a, b):
        return False
    return np.array_equal(a[0], b[:, 0]) and np.array_equal(a.T, b)


def folded(tensor: Tensor, groups: tuple[Labels, ...], sizes: Mapping[int, int]) -> Any:
    """The data with one axis for each group of labels."""
    order = [tensor.labels.index(label) for group in groups for label in group]
    data = permuted(tensor.data, order)
    return data.reshape([math.prod(sizes[label] for label in group) for group in groups])


def dot(left: Tensor, right: Tensor) -> Tensor:
    """The last own axis of `left` against the first of `right`, at each point."""
    # Own axes are lent labels of the grid's kind, which the two sides can hold apart.
    first = INNER - left.rank - right.rank
    rows = range(first, first + left.rank - 1)
    columns = range(rows.stop, rows.stop + right.rank - 1)
    result = paired(
        labelled(left.data, (*left.over, *rows, INNER)),
        labelled(right.data, (*right.over, INNER, *columns)),
        (INNER,),
    )
    return result._replace(over=tuple(k for k in result.over if k < first))


def outer(left: Tensor, right: Tensor) -> Tensor:
    over = tuple(sorted({*left.over, *right.over}))
    rows, columns = Tensor(left.data, (*left.over, INNER)), right._replace(fresh=False)
    return times(rows, columns).dense()._replace(over=over)
