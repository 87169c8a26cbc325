"""The few points at which a condition on two indices can hold, found without trying every pair.

`h_k = i`, `|i − j| ≤ 2` and `A_ij > 0` with a sparse A leave their grids nearly empty.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from qpdsl.evaluation.tensors import MAX_POINTS, Tensor, require_room
from qpdsl.ir import expressions as e
from qpdsl.ir.domains import COMPARISONS
from qpdsl.ir.rounding import ROUNDING

if TYPE_CHECKING:
    from qpdsl.evaluation.grid import Grid
    from qpdsl.evaluation.scope import Scope

RARE = 1 / 8
"""Where a greater share of the pairs pass, trying them all is quicker."""


TURNED = str.maketrans("<>", "><")

Pairs = dict[int, Any]
"""For two axes in ascending order, the position of some points on each."""


def narrowed(grid: Grid, condition: e.Condition, scope: Scope) -> Grid:
    """The grid without points at which the condition cannot hold, if nearly all are such."""
    pairs = candidates(condition, scope, grid)
    if pairs is None:
        return grid
    (first, rows), (last, columns) = pairs.items()
    # To keep the points in order, the axes between the two are listed with them.
    shape = grid.shape[first : last + 1]
    between = math.prod(shape[1:-1])
    require_room((len(rows), between), MAX_POINTS)
    keys = (rows[:, None] * np.intp(between) + np.arange(between)) * shape[-1] + columns[:, None]
    positions = np.unravel_index(np.sort(keys, axis=None, kind="stable"), shape)
    return grid.listed(dict(enumerate(positions, first)))


def candidates(condition: e.Condition, scope: Scope, grid: Grid) -> Pairs | None:
    def value(expr: e.Expr) -> Tensor:
        return scope.tensor(expr, grid)

    left, test, right = condition
    if not grid.size or test not in COMPARISONS:
        return None
    for side, relation, other in ((left, test, right), (right, test.translate(TURNED), left)):
        match side:
            case e.Call("abs", (e.Add((u, v), (1, -1)),)) if relation in ("<", "<="):
                return near(value(u), value(v), value(other))
            case e.Entry(e.Parameter(), (_, _)) if (matrix := value(side)).sparse:
                bound = value(other)
                if not matrix.rank and not bound.shape and not COMPARISONS[relation](0, bound.data):
                    return dict(zip(matrix.over, matrix.data.nonzero(), strict=True))
    return near(value(left), value(right), Tensor(0.0)) if test == "=" else None


def near(u: Tensor, v: Tensor, reach: Tensor) -> Pairs | None:
    """The pairs with |u − v| ≤ reach, give or take rounding, by sorting."""
    if reach.shape or u.over == v.over or not all(len(x.over) == len(x.shape) == 1 for x in (u, v)):
        return None
    u, v = sorted((u, v), key=lambda each: each.over)
    outer, inner = (np.asarray(each.data, float) for each in (u, v))
    if not np.isfinite(outer).all():
        return None
    order, radius = np.argsort(inner, kind="stable"), max(float(reach.data), 0)
    distance = radius + 4 * ROUNDING * (abs(outer) + radius)
    starts = np.searchsorted(inner, outer - distance, "left", order)
    counts = np.searchsorted(inner, outer + distance, "right", order) - starts
    if counts.sum() > RARE * len(outer) * len(inner):
        return None
    require_room((int(counts.sum()),), MAX_POINTS)
    rows = np.repeat(np.arange(len(outer)), counts)
    columns = order[np.arange(len(rows)) + (starts + counts - np.cumsum(counts))[rows]]
    return {u.over[0]: rows, v.over[0]: columns}
