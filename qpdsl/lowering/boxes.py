"""A domain that fills much of its box, such as `i < j`, as the box and masks of 0 and 1.

Listing such points would turn Σ_i (Σ_{j≤i} x_j)² into n³ of them. With a mask L it is L'L.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.grid import MAX_POINTS, Grid, holds, integers
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import Tensor, require_room
from qpdsl.ir import expressions as e
from qpdsl.ir.walk import free_indices
from qpdsl.lowering.joins import narrowed
from qpdsl.lowering.matrices import is_finite

FULL_ENOUGH = 1 / 8
"""Points that fill less of their box than this are listed."""


class Box(NamedTuple):
    grid: Grid
    masks: tuple[Tensor, ...] = ()


def box_of(domain: e.Domain, scope: Scope, outer: Grid) -> Box:
    """May raise where listing the points would not, for it looks outside the domain too."""
    grid, masked = outer, []
    for part in domain.ranges:
        if isinstance(part, e.Interval) and (run := widest(part, scope, grid)):
            grid = grid.with_axis(len(run), {part.name: run})
            ends = ((">=", part.first), ("<=", part.last))
            masked += [e.Condition(e.Index(part.name), side, end) for side, end in ends]  # type: ignore[arg-type]
        else:
            grid = grid.extended(part, scope)
    for condition in domain.conditions:
        grid = narrowed(grid, condition, scope)
        mask = holds(condition, scope, grid)
        if len(mask.over) > 1 and np.count_nonzero(mask.data) >= FULL_ENOUGH * mask.data.size:
            masked.append(condition)
        else:
            grid = grid.where(mask)
    masks = (holds(condition, scope, grid) for condition in masked)
    needed = (mask for mask in masks if not np.all(mask.data))
    return Box(grid, tuple(mask._replace(data=mask.data * 1.0) for mask in needed))


def grid_of(domain: e.Domain, scope: Scope, outer: Grid) -> Grid:
    """The domain's own points, listed where they are no box."""
    grid = Grid.of(e.Domain(domain.ranges), scope, outer)
    for condition in domain.conditions:
        grid = narrowed(grid, condition, scope)
        grid = grid.where(holds(condition, scope, grid))
    return grid


def widest(interval: e.Interval, scope: Scope, grid: Grid) -> range | None:
    """The run that holds an interval wherever its ends move to, if it is mostly needed."""
    moving = free_indices(interval.first) or free_indices(interval.last)
    if not moving or interval.step != 1 or not grid.size:
        return None
    ends = (scope.tensor(end, grid).dense() for end in (interval.first, interval.last))
    first, last = (integers(end.data) for end in ends)
    run = range(first.min(), last.max() + 1)
    if last.mean() - first.mean() + 1 < FULL_ENOUGH * len(run):
        return None
    require_room((len(run),), MAX_POINTS)
    return run


def value_in(box: Box, factor: e.Expr, scope: Scope) -> Tensor:
    """A factor on the box. One that has no value outside the masks, as h_{i−j}, is zero there."""
    if not box.masks:
        return scope.tensor(factor, box.grid)
    try:
        return finite(scope.tensor(factor, box.grid))
    except (QpdslError, UndefinedError):
        axes = axes_of(factor, box.grid)
        masks = [mask for mask in box.masks if set(mask.over) <= set(axes)]
        if not masks or not axes:
            raise
    shape = [box.grid.shape[axis] for axis in axes]
    require_room(shape)
    inside = np.ones(shape, bool)
    for mask in masks:
        np.logical_and(inside, mask.spread(axes), out=inside)
    points = box.grid.listed(dict(zip(axes, np.nonzero(inside), strict=True)))
    values = np.zeros(shape)
    values[inside] = finite(scope.tensor(factor, points).dense()).data
    return Tensor(values, axes)


def finite(value: Tensor) -> Tensor:
    """A mask would turn anything else into NaN."""
    if not is_finite(value.data if value.shape else np.array(float(value.data))):
        raise UndefinedError("this has no finite value")
    return value


def axes_of(expr: e.Expr, grid: Grid) -> tuple[int, ...]:
    return tuple(sorted({grid.indices[name].axis for name in free_indices(expr)}))
