"""Arrays of expressions in the variables, held as rows of coefficients so that sums are vectorised.

Column 0 is the constant. The next are the variables' entries, and then those of cvxpy's atoms.
The column `a · PRODUCTS + b` is the product of the rows a and b in a list of factors.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from qpdsl.evaluation.grid import Coordinate, Grid
from qpdsl.evaluation.tensors import OWN, Tensor, joint_sizes, labelled, require_room

PRODUCTS = 1 << 31
Rows = Any
"""A CSR array with PRODUCTS² columns."""
Numbers = NDArray[Any]


def rows_of(rows: Any, columns: Any, values: Any, count: int) -> Rows:
    """The rows with these entries. Those in one place are added up."""
    values, *place = np.broadcast_arrays(np.atleast_1d(values), rows, columns)
    place = [each.astype(np.int64) for each in place]
    result = sp.csr_array((values.astype(float), place), shape=(count, PRODUCTS**2))
    result.eliminate_zeros()
    return result


def stacked(blocks: Sequence[Rows]) -> Rows:
    return blocks[0] if len(blocks) == 1 else sp.vstack(blocks, format="csr")


def entries(rows: Rows) -> tuple[Numbers, Numbers, Numbers]:
    """The row, column and value of each entry."""
    return np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr)), rows.indices, rows.data


def filtered(rows: Rows, keep: Numbers) -> Rows:
    """The rows with only some of their entries."""
    row, column, value = (each[keep] for each in entries(rows))
    return rows_of(row, column, value, rows.shape[0])


def weighted(rows: Rows, weights: Numbers) -> Rows:
    row, column, value = entries(rows)
    return rows_of(row, column, value * weights[row], rows.shape[0])


def numbering(sizes: Mapping[int, int], start: int = 0) -> Tensor:
    shape = tuple(sizes.values())
    require_room(shape)
    return labelled(np.arange(start, start + math.prod(shape)).reshape(shape), tuple(sizes))


class Field(NamedTuple):
    rows: Rows
    numbers: Tensor
    """The row for each point of a grid and each entry."""

    @staticmethod
    def constant(value: Tensor) -> Field:
        data = np.asarray(value.dense().data, dtype=float).ravel()
        return Field(rows_of(np.arange(len(data)), 0, data, len(data)), numbering(value.sizes))

    @staticmethod
    def columns(start: int, sizes: Mapping[int, int]) -> Field:
        each = np.arange(math.prod(sizes.values()))
        return Field(rows_of(each, start + each, 1.0, len(each)), numbering(sizes))

    def listed(self, sizes: Mapping[int, int]) -> Rows:
        """A row for each point along these axes, row-major."""
        index = np.broadcast_to(self.numbers.spread(tuple(sizes)), tuple(sizes.values()))
        return self.rows[index.ravel()]


def added(fields: Sequence[Field], weights: Sequence[float]) -> Field:
    sizes = joint_sizes(field.numbers for field in fields)
    parts = [entries(field.listed(sizes)) for field in fields]
    row, column = (np.concatenate([part[k] for part in parts]) for k in (0, 1))
    value = np.concatenate([part[2] * w for part, w in zip(parts, weights, strict=True)])
    return Field(rows_of(row, column, value, math.prod(sizes.values())), numbering(sizes))


class Summands(NamedTuple):
    """The terms of an array of sums, one after another."""

    sizes: dict[int, int]
    """The axes of the array."""
    sums: Numbers
    """The sum to which each term belongs."""
    weights: Numbers
    factors: list[Numbers]
    """For each factor, its row in each term."""

    @property
    def size(self) -> int:
        return math.prod(self.sizes.values())


class Nest(NamedTuple):
    """A grid inside another, over whose extra axes something is summed. The two may be one."""

    grid: Grid
    homes: Mapping[int, Coordinate]
    outer: Grid

    def summands(self, weight: Tensor, factors: Sequence[Tensor]) -> Summands:
        """The terms of Σ weight · Π factors in which the weight is not zero."""
        sizes = joint_sizes((weight, *factors))
        kept = {k: n for k, n in sizes.items() if k < self.outer.ndim or k >= OWN}
        kept = dict(sorted((kept | {k: self.outer.shape[k] for k in self.homes}).items()))
        inner = (*range(self.outer.ndim, self.grid.ndim), *(x.axis for x in self.homes.values()))
        sizes |= {k: self.grid.shape[k] for k in inner}

        where, values = nonzeros(weight)
        others = [k for k in sizes if k not in weight.labels]
        shape = (len(values), *(sizes[k] for k in others))
        require_room(shape)
        term, *axes = np.indices(shape, sparse=True)
        place = dict(zip(others, axes, strict=True))
        place |= {k: each[term] for k, each in zip(weight.labels, where, strict=False)}

        def at(tensor: Tensor, place: Mapping[int, Numbers]) -> Numbers:
            found = np.asarray(tensor.data)[tuple(place[k] for k in tensor.labels)]
            return np.broadcast_to(found, shape).ravel()

        home = place | {k: now.array[place[now.axis]] for k, now in self.homes.items()}
        weights = np.broadcast_to(values[term], shape).ravel()
        return Summands(kept, at(numbering(kept), home), weights, [at(x, place) for x in factors])


def nonzeros(tensor: Tensor) -> tuple[tuple[Numbers, ...], Numbers]:
    if tensor.sparse:
        support = sp.coo_array(tensor.data)
        return support.coords, support.data
    data = np.atleast_1d(np.asarray(tensor.data, dtype=float))
    where = np.nonzero(data)
    return where, data[where]


def padded(groups: Numbers, count: int) -> tuple[Numbers, Numbers]:
    """A table with the members of a group in each row, and which of its cells are not repeats."""
    sizes = np.bincount(groups, minlength=count)
    steps = np.arange(sizes.max(initial=0))
    real = steps < sizes[:, None]
    cells = np.minimum((np.cumsum(sizes) - sizes)[:, None] + steps * real, len(groups) - 1)
    return np.argsort(groups, kind="stable")[cells], real
