"""Sums, extremes and norms, over indices and over a value's own axes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from qpdsl.evaluation.contraction import along, contracted
from qpdsl.evaluation.distances import sum_of_squares
from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.functions import called
from qpdsl.evaluation.grid import Coordinate, Grid
from qpdsl.evaluation.tensors import (
    OWN,
    Tensor,
    joint_sizes,
    require_room,
    scaled,
    times,
    weighted_sum,
)
from qpdsl.ir import expressions as e

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope

OWN_AXES = range(OWN, 2 * OWN)
UFUNCS = {"sum": np.add, "max": np.maximum, "min": np.minimum}


def factors_of(expr: e.Expr) -> Iterator[e.Expr]:
    match expr:
        case e.Multiply(factors):
            for factor in factors:
                yield from factors_of(factor)
        case e.Add((term,), (weight,)):
            yield e.Number(weight)
            yield from factors_of(term)
        case e.Divide(numerator, denominator):
            yield from factors_of(numerator)
            yield e.Divide(e.ONE, denominator, span=expr.span)
        case _:
            yield expr


def squares(expr: e.Expr, axes: Collection[int], scope: Scope, grid: Grid) -> Tensor:
    """Σ expr² over those of the axes on which it depends."""
    terms, weights = parts_of(expr, scope, grid)
    return sum_of_squares(terms, weights, axes)


def parts_of(expr: e.Expr, scope: Scope, grid: Grid) -> tuple[list[Tensor], tuple[Fraction, ...]]:
    """The values of its terms, and their weights."""
    if type(expr) is e.Add:
        return [scope.tensor(term, grid) for term in expr.terms], expr.weights
    return [scope.tensor(expr, grid)], (Fraction(1),)


def norm(expr: e.Norm, scope: Scope, grid: Grid) -> Tensor:
    if expr.order == "2":
        return called("sqrt", [squares(expr.argument, OWN_AXES, scope, grid)], scope.exact)
    sizes = called("abs", [scope.tensor(expr.argument, grid)], scope.exact)
    if expr.order == "1" or 0 in sizes.shape[len(sizes.over) :]:  # Every norm of nothing is 0.
        return contracted([sizes], OWN_AXES)
    return along(sizes, OWN_AXES, np.maximum)


def total(expr: e.Total, scope: Scope, grid: Grid) -> Tensor:
    if expr.reduction == "sum":
        return summed(expr.argument, OWN_AXES, scope, grid)
    value = scope.tensor(expr.argument, grid)
    if 0 in value.shape[len(value.over) :]:
        raise UndefinedError(f"this is the {expr.reduction} of nothing")
    return along(value, OWN_AXES, UFUNCS[expr.reduction])


def summed(body: e.Expr, axes: Collection[int], scope: Scope, grid: Grid) -> Tensor:
    """Σ body. Along an axis of the grid on which the body does not depend, that is a multiple."""
    match body:
        case e.Power(base, e.TWO) if type(base) is not e.Norm:
            operands, weights = parts_of(base, scope, grid)
            present, result = joint_sizes(operands), sum_of_squares(operands, weights, axes)
        case _:
            operands = [scope.tensor(factor, grid) for factor in factors_of(body)]
            present, result = joint_sizes(operands), contracted(operands, axes)
    for axis, size in enumerate(grid.shape):
        if axis in axes and axis not in present:
            result = scaled(result, Fraction(size))
    return result


def nested(domain: e.Domain, scope: Scope, outer: Grid) -> tuple[Grid, dict[int, Coordinate]]:
    """An inner domain's grid, and for each outer axis that it lists, where its points came from."""
    markers = {f"#{axis}": Coordinate(axis, range(size)) for axis, size in enumerate(outer.shape)}
    marked = Grid(outer.shape, {**outer.indices, **markers}, outer.arguments)
    grid = Grid.of(domain, scope, marked)
    moved = [grid.indices[name] for name in markers]
    return grid, {k: now for k, now in enumerate(moved) if now is not markers[f"#{k}"]}


def reduced(expr: e.Reduce, scope: Scope, outer: Grid) -> Tensor:
    grid, homes = nested(expr.domain, scope, outer)
    lists = sorted({now.axis for now in homes.values()})
    axes = [axis for axis in range(outer.ndim, grid.ndim) if axis not in lists]

    if expr.reduction != "sum":
        if outer.size and not grid.size:
            raise UndefinedError(f"this is the {expr.reduction} of nothing")
        result = along(scope.tensor(expr.body, grid), axes, UFUNCS[expr.reduction])
    elif type(expr.body) is e.Add:
        terms = (summed(term, axes, scope, grid) for term in expr.body.terms)
        result = weighted_sum(terms, expr.body.weights)
    else:
        result = summed(expr.body, axes, scope, grid)
    if scope.exact and not grid.size:  # NumPy's sum of no objects is an int.
        result = times(result, Tensor(Fraction(1)))
    return scattered(result, homes, expr.reduction, outer, scope.exact) if homes else result


def scattered(
    value: Tensor, homes: dict[int, Coordinate], reduction: str, outer: Grid, exact: bool
) -> Tensor:
    """Reduces listed points onto the outer points from which they came."""
    lists = {now.axis for now in homes.values()}
    others = (axis for axis in value.over if axis < outer.ndim and axis not in homes)
    kept = {axis: Coordinate(axis, range(outer.shape[axis])) for axis in others}
    targets = dict(sorted((homes | kept).items()))
    axes = tuple(sorted({*lists, *value.over}))
    own_labels, own = value.labels[len(value.over) :], value.shape[len(value.over) :]
    shape = tuple(outer.shape[axis] for axis in targets)
    require_room(shape + own)
    key = tuple(Tensor(now.array, (now.axis,)).spread(axes) for now in targets.values())
    data = value.spread(axes + own_labels)
    data = data if value.shape or exact else float(data)
    start = {"sum": Fraction(0), "max": -np.inf, "min": np.inf}[reduction]
    result = np.full(shape + own, start, dtype=object if exact else float)
    UFUNCS[reduction].at(result, key, data)
    if start and (result == start).any():
        raise UndefinedError(f"this is the {reduction} of nothing")
    return Tensor(result, tuple(targets), True)
