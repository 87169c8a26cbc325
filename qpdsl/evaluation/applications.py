"""The model's functions at every point of a grid: at once, or in slabs to save memory."""

from __future__ import annotations

import math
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
    inside = Grid(grid.shape, {}, arguments)
    if len(axes) > 1 and entries > BLOCK_ENTRIES and stores_pairs(function.body, set(arguments)):
        return in_slabs(function.body, axes[0], BLOCK_ENTRIES / entries, scope, inside)
    return scope.tensor(function.body, inside)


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


def in_slabs(body: e.Expr, axis: int, share: float, scope: Scope, grid: Grid) -> Tensor:
    """The body for a share of the points at a time, along the first axis that any argument has."""
    whole = None
    for run, slab in grid.slabs(axis, share):
        value = scope.tensor(body, slab).dense()
        if axis not in value.over:
            return value
        if whole is None:
            require_room(shape := (grid.shape[axis], *value.shape[1:]))
            whole = Tensor(np.empty(shape, value.data.dtype), value.over, True)
        whole.data[run] = value.data
    assert whole is not None
    return whole
