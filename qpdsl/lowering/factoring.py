"""Many quadratics at once as sums of squares: x'Qx + a'x = ‖Fx + g‖² − ‖g‖² + r'x.

Each Q falls into blocks of variables that no term joins. Blocks of one size are factored together,
so a diagonal Q, or a small one repeated at many points, costs a few array operations.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.tensors import require_room
from qpdsl.ir.rounding import EPSILON, ROUNDING
from qpdsl.lowering.pieces import Array

MAX_BLOCK = 5_000
"""The most variables that the terms of a quadratic constraint may join."""

SAFE_PIVOT = 1e-5
"""At unit diagonal, a smaller pivot of Cholesky's may be rounding, and eigenvalues must decide."""

OUT_OF_RANGE = 1e-10
"""The share of a linear part that may lie outside the range of Q by rounding."""


class Entries(NamedTuple):
    """Values, and for each the point or square that it belongs to and its columns."""

    values: Array
    places: list[Array]

    def where(self, chosen: Array) -> Entries:
        return Entries(self.values[chosen], [place[chosen] for place in self.places])


class Quadratics(NamedTuple):
    """x'Qx + a'x + c at each point. An entry may come twice, and Q need not be symmetric."""

    Q: Entries
    a: Entries
    c: Array


class Squares(NamedTuple):
    owners: Array
    """The point that each square belongs to, ascending."""
    F: Entries
    g: Array
    r: Entries
    concave: Array
    """For each point, whether Q has a negative eigenvalue. Then the rest means nothing."""

    @property
    def shifts(self) -> Array:
        """‖g‖² at each point."""
        return np.bincount(self.owners, self.g**2, len(self.concave))


def concatenated(parts: list[Entries], rank: int) -> Entries:
    values = np.concatenate([np.zeros(0), *(part.values for part in parts)])
    places = ([np.zeros(0, np.intp), *(part.places[k] for part in parts)] for k in range(rank))
    return Entries(values, list(map(np.concatenate, places)))


def squares_of(quadratics: Quadratics, width: int, rounding: float) -> Squares:
    """A node is a variable of one point's Q. Each node gives a square, unless Q is singular."""
    (values, (points, left, right)), linear, constants = quadratics
    keys, (i, j) = numbered(points * width + np.stack((left, right)), len(constants) * width)
    owners, columns = np.divmod(keys, width)
    linear_keys = linear.places[0] * width + linear.places[1]
    inside = np.isin(linear_keys, keys)
    a = np.bincount(np.searchsorted(keys, linear_keys[inside]), linear.values[inside], len(keys))
    largest = np.zeros(len(constants))
    np.maximum.at(largest, points, abs(values))

    g, r, concave = np.zeros(len(keys)), np.zeros(len(keys)), np.zeros(len(constants), bool)
    factors, slot = [], np.zeros(len(keys), np.intp)
    sizes, blocks = blocks_of(i, j, len(keys))
    for nodes in blocks:
        count, size = nodes.shape
        slot[nodes] = np.arange(nodes.size).reshape(count, size)
        own = sizes[i] == size if len(blocks) > 1 else slice(None)
        Q = np.bincount(slot[i[own]] * size + slot[j[own]] % size, values[own], count * size**2)
        Q = Q.reshape(count, size, size)
        owner = owners[nodes[:, 0]]
        F, g[nodes], r[nodes], negative = roots((Q + Q.mT) / 2, a[nodes], largest[owner], rounding)
        concave[owner[negative]] = True
        block, row, column = np.nonzero(F)
        places = [nodes[block, row], columns[nodes[block, column]]]
        factors.append(Entries(F[block, row, column], places))

    factor = concatenated(factors, 2)
    used, factor.places[0] = numbered(factor.places[0], len(keys))
    rest = concatenated([linear.where(~inside), Entries(r, [owners, columns])], 2)
    return Squares(owners[used], factor, g[used], rest.where(rest.values != 0), concave)


def numbered(keys: Array, bound: int) -> tuple[Array, Array]:
    """The distinct keys, and which of them each key is. Dense keys need no sorting."""
    if bound > 8 * keys.size:
        distinct, inverse = np.unique(keys, return_inverse=True)
        return distinct, inverse.reshape(keys.shape)
    present = np.zeros(bound, bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def blocks_of(i: Array, j: Array, count: int) -> tuple[Array, list[Array]]:
    """The size of each node's connected block, and for each size the nodes of its blocks."""
    root = np.arange(count)
    while (apart := root[i] != root[j]).any():
        i, j = root[i[apart]], root[j[apart]]
        np.minimum.at(root, np.maximum(i, j), np.minimum(i, j))
        while (root[root] != root).any():
            root = root[root]
    sizes = np.bincount(root)[root]
    if sizes.max(initial=0) > MAX_BLOCK:
        raise UndefinedError(
            f"this joins {sizes.max():,} variables, and the limit is {MAX_BLOCK:,}"
        )
    require_room((int(sizes.sum()),))
    order = np.argsort(root, kind="stable")
    distinct = np.flatnonzero(np.bincount(sizes))
    return sizes, [order[sizes[order] == size].reshape(-1, size) for size in distinct]


def roots(Q: Array, a: Array, largest: Array, rounding: float) -> tuple[Array, Array, Array, Array]:
    """F, g and r for a stack of blocks, and which are not positive semidefinite."""
    diagonal = Q.diagonal(0, 1, 2)
    if (diagonal > 0).all():
        scale = np.sqrt(diagonal)
        lower = cholesky(Q / scale[:, :, None] / scale[:, None])
        if lower is not None:
            g = np.linalg.solve(lower, (a / scale / 2)[..., None])[..., 0] if a.any() else a
            return lower.mT * scale[:, None], g, np.zeros_like(a), np.zeros(len(Q), bool)
    # Scaling an entry at rounding level up to 1 would make curvature out of noise.
    level = largest[:, None]
    scale = np.sqrt(np.where(abs(diagonal) > ROUNDING * level, abs(diagonal), level))
    eigenvalues, V = np.linalg.eigh(Q / scale[:, :, None] / scale[:, None])
    top = eigenvalues[:, -1:]
    curved = eigenvalues > 4 * Q.shape[1] * EPSILON * abs(top)
    root = np.sqrt(np.where(curved, eigenvalues, 0))
    along = np.einsum("bij,bi->bj", V, a / scale)
    flat = ~curved & (abs(along) > OUT_OF_RANGE * abs(along).max(axis=1, keepdims=True))
    g = np.divide(along, 2 * root, out=np.zeros_like(along), where=curved)
    r = np.einsum("bij,bj->bi", V, along * flat) * scale
    negative = eigenvalues[:, 0] < -rounding * np.maximum(top[:, 0], 1)
    return root[:, :, None] * V.mT * scale[:, None], g, r, negative


def cholesky(Q: Array) -> Array | None:
    try:
        lower = np.linalg.cholesky(Q)
    except np.linalg.LinAlgError:
        return None
    return lower if lower.diagonal(0, 1, 2).min() > SAFE_PIVOT else None
