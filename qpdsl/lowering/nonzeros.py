"""Keeping only the points of a grid at which a sparse factor is not zero."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.tensors import Tensor, at_positions, require_room
from qpdsl.lowering.matrices import MAX_NONZEROS

REPEATED = 16
"""A dense factor that is mostly zeros, and is repeated this often, is treated as sparse."""


def mostly_zero(factors: Sequence[Tensor], points: int) -> int | None:
    """Which factor, if any, is worth listing the non-zeros of."""
    for k, factor in enumerate(factors):
        if factor.sparse:
            return k
        size = factor.data.size
        repeated = len(factor.over) > 1 and size * REPEATED <= points
        if repeated and 3 * np.count_nonzero(factor.data) <= size:
            return k
    return None


def at_nonzeros(grid: Grid, factors: Sequence[Tensor], chosen: int) -> tuple[Grid, list[Tensor]]:
    """The grid with the axes of one factor listed at its non-zeros, and the factors on it."""
    factor = factors[chosen]
    if factor.sparse:
        require_room((factor.data.nnz,), MAX_NONZEROS)
        entries = factor.data.tocoo()
        coordinates, values = entries.coords, entries.data
    else:
        coordinates = np.nonzero(factor.data)
        values = factor.data[coordinates]
    positions = dict(zip(factor.over, coordinates, strict=True))
    listed = Tensor(values, factor.over[-1:])
    others = (at_positions(each, positions) for k, each in enumerate(factors) if k != chosen)
    return grid.listed(positions), [listed, *others]
