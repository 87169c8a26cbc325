"""A domain that fills much of its box, such as `i < j`, as the box and masks of 0 and 1.

Listing such points would turn Σ_i (Σ_{j≤i} x_j)² into n³ of them. With a mask L it is L'L.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.grid import Grid, holds, integers
from qpdsl.evaluation.joins import narrowed
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import MAX_POINTS, Tensor, require_room
from qpdsl.ir import expressions as e
from qpdsl.ir.walk import free_indices
from qpdsl.lowering.matrices import is_finite

FULL_ENOUGH = 1 / 8
"""Points that fill less of their box than this are listed."""


class Box(NamedTuple):
    grid: Grid
    masks: tuple[Tensor, ...] = ()


def box_of(domain: e.Domain, sparse: tuple[e.Expr, ...], scope: Scope, outer: Grid) -> Box:
    """The box for a term with these sparse factors.

    It may raise where listing the points would not, for it looks outside the domain too.
    """
    grid, conditions, masked = outer, [], []
    for part in domain.ranges:
        if isinstance(part, e.Interval) and (run := widest(part, scope, grid)):
            grid, index = grid.with_axis(len(run), {part.name: run}), e.Index(part.name)
            conditions += [
                e.Condition(index, ">=", part.first),
                e.Condition(index, "<=", part.last),
            ]
        else:
            grid = grid.extended(part, scope)
    conditions += domain.conditions
    for factor in sparse:
        if any(grid.axes_of(factor) == grid.axes_of(each) for each in conditions):
            grid = narrowed(grid, e.Condition(factor, "!=", e.ZERO), scope)
    for condition in conditions:
        grid = narrowed(grid, condition, scope)
        mask = holds(condition, scope, grid)
        share = np.count_nonzero(mask.data) / max(1, np.size(mask.data))
        if len(mask.over) > 1 and FULL_ENOUGH <= share < 1:
            masked.append((condition, mask, grid))
        else:
            grid = grid.where(mask)
    masks = (mask if on is grid else holds(each, scope, grid) for each, mask, on in masked)
    return Box(grid, tuple(mask._replace(data=mask.data * 1.0) for mask in masks))


def widest(interval: e.Interval, scope: Scope, grid: Grid) -> range | None:
    """The run that holds an interval wherever its ends move to, if it is mostly needed."""
    if not free_indices(interval) or interval.step != 1 or not grid.size:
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
        axes = box.grid.axes_of(factor)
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
