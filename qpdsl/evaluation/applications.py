"""The model's functions at every point of a grid: at once, or in blocks to save memory."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.tensors import Tensor, require_room
from qpdsl.ir import expressions as e
from qpdsl.ir.walk import children, walk

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope

BLOCK_ENTRIES = 1 << 21


def applied(expr: e.Apply, scope: Scope, grid: Grid) -> Tensor:
    function = scope.model.functions.get(expr.function)
    if function is None:
        raise MissingValueError(expr.function)
    arguments = {
        parameter.name: scope.tensor(argument, grid)._replace(fresh=False)
        for parameter, argument in zip(function.arguments, expr.arguments, strict=True)
    }
    axes = sorted({axis for each in arguments.values() for axis in each.over})
    width = max((math.prod(x.shape[len(x.over) :]) for x in arguments.values()), default=1)
    entries = width * math.prod(grid.shape[axis] for axis in axes)
    if len(axes) > 1 and entries > BLOCK_ENTRIES and stores_pairs(function.body, set(arguments)):
        step = max(1, grid.shape[axes[0]] * BLOCK_ENTRIES // entries)
        return in_blocks(function.body, arguments, axes[0], step, scope, grid)
    return scope.tensor(function.body, Grid(grid.shape, {}, arguments))


def stores_pairs(expr: e.Expr, arguments: set[str]) -> bool:
    """Whether a kernel's body needs an n × n × d array, as ‖u − v‖₁ does and u'v does not."""
    match expr:
        case (
            e.Norm(e.Add((_, _) as parts), "2")
            | e.Total("sum", e.Power(e.Add((_, _) as parts), e.TWO))
            | e.Reduce("sum", _, e.Power(e.Add((_, _) as parts), e.TWO))
            | e.Reduce("sum", _, e.Multiply(parts))
        ):
            pass
        case e.Dot(e.Add((_, _) as parts) as left, right) if left == right:
            pass
        case e.Dot() | e.Norm() | e.Total() | e.Reduce():
            parts = tuple(children(expr))
        case _:
            return any(stores_pairs(child, arguments) for child in children(expr))
    names = ({x.name for x in walk(part) if isinstance(x, e.Parameter)} for part in parts)
    return any(len(each & arguments) > 1 for each in names)


def in_blocks(
    body: e.Expr, arguments: Mapping[str, Tensor], axis: int, step: int, scope: Scope, grid: Grid
) -> Tensor:
    """The body for a few points at a time along an axis, the first that any argument has."""
    length, whole = grid.shape[axis], None
    for start in range(0, length, step):
        rows = slice(start, start + step)
        block = {
            k: Tensor(x.data[rows], x.over) if axis in x.over else x for k, x in arguments.items()
        }
        shape = (*grid.shape[:axis], min(step, length - start), *grid.shape[axis + 1 :])
        value = scope.tensor(body, Grid(shape, {}, block)).dense()
        if axis not in value.over:
            return value
        if whole is None:
            require_room((length, *value.shape[1:]))
            whole = Tensor(np.empty((length, *value.shape[1:]), value.data.dtype), value.over, True)
        whole.data[rows] = value.data
    assert whole is not None
    return whole
