"""A huge array is first worked out in slabs that are not kept, so its faults cost no memory."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.tensors import MAX_ENTRIES
from qpdsl.ir import expressions as e
from qpdsl.ir.standard_form import is_sparse
from qpdsl.ir.walk import walk

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope

HUGE = 100_000_000
"""Entries. An array of fewer, and one more for what it is made from, stay within 2 GB."""

SLAB = 1 << 19


def rehearse(expr: e.Expr, scope: Scope, grid: Grid) -> None:
    """Raises what the value of the expression on the grid would, if that value is huge."""
    if grid.size <= HUGE or isinstance(expr, e.Entry):
        return
    axes = grid.axes_of(expr)
    entries = math.prod(grid.shape[axis] for axis in axes)
    if not HUGE < entries <= MAX_ENTRIES or has_sparse_data(expr, scope):
        return
    axis = max(axes, key=grid.shape.__getitem__)
    length = grid.shape[axis]
    for positions in np.array_split(np.arange(length), min(length, entries // SLAB)):
        scope.tensor(expr, grid.listed({axis: positions}))


def has_sparse_data(expr: e.Expr, scope: Scope) -> bool:
    names = (part.name for part in walk(expr) if isinstance(part, e.Parameter))
    return any(is_sparse(scope.model.values.get(name)) for name in names)
