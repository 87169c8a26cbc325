"""The value of an expression as it is written, at every point of a grid at once."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation import matrices, reductions
from qpdsl.evaluation.applications import applied
from qpdsl.evaluation.contraction import dot, outer
from qpdsl.evaluation.errors import InexactError, UndefinedError, blamed
from qpdsl.evaluation.features import feature
from qpdsl.evaluation.functions import MAX_EXACT_BITS, bits, called
from qpdsl.evaluation.grid import POINT, Grid
from qpdsl.evaluation.subscripts import picked, positions
from qpdsl.evaluation.tensors import (
    OWN,
    Tensor,
    fractions,
    labelled,
    product,
    quotient,
    require_room,
    weighted_sum,
)
from qpdsl.ir import expressions as e
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, has_variables, span_of

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope

ROOT_TOLERANCE = 1e-7
"""An optimum may leave what stands under a root below 0 by this much, and its root is then 0."""

DOUBLE_BITS = 1000
"""A fraction of no more bits than this is within the range of a double."""

MATRIX_OPERATIONS = {
    "transpose": matrices.transposed,
    "inverse": matrices.inverse,
    "diag": matrices.diagonal,
}


def evaluate(expr: e.Expr, scope: Scope, grid: Grid = POINT) -> Any:
    """A Fraction or a float if the value is one number throughout, and otherwise an array.

    The array has the grid's axes, of length 1 where the value does not vary, and then its own. It
    may be a view of the data, and must not be changed. Sparse data gives a CSR array if there are
    just two axes; `Scope.tensor` keeps it sparse on any grid.
    """
    if type(expr) is e.Number:
        return expr.value
    value = scope.tensor(expr, grid)
    labels = (*range(grid.ndim), *range(OWN, OWN + value.rank))
    if value.sparse and value.labels == labels:
        return value.data.tocsr()
    try:
        return value.spread(labels)
    except UndefinedError as error:
        raise blamed(error, span_of(expr)) from None


def tensor_of(expr: e.Expr, scope: Scope, grid: Grid) -> Tensor:
    match expr:
        case e.Number(value):
            return Tensor(value)
        case e.Variable(name) | e.Parameter(name):
            return grid.arguments.get(name) or Tensor(scope.value(name))
        case e.Index(name):
            index = grid.indices[name]
            data = fractions(index.array) if scope.exact else index.array.astype(float)
            return Tensor(data, (index.axis,), True)
        case e.Label(_, position):
            return Tensor(Fraction(position))
    try:
        result = operation(expr, scope, grid)
        if result.shape:
            return result
        if type(result.data) is float and math.isinf(result.data) and overflowed(expr, scope, grid):
            raise OverflowError
        return Tensor(moderate(result.data, scope.exact))
    except (QpdslError, ArithmeticError) as error:
        raise blamed(error, span_of(expr)) from None


def operation(expr: e.Expr, scope: Scope, grid: Grid) -> Tensor:
    def of(part: e.Expr) -> Tensor:
        return tensor_of(part, scope, grid)

    match expr:
        case e.Add(terms, weights):
            return weighted_sum(map(of, terms), weights)
        case e.Multiply(factors):
            return product(map(of, factors))
        case e.Entry(base):
            array = of(base)
            return picked(array, positions(expr, array.shape[len(array.over) :], scope, grid))
        case e.Divide(numerator, denominator):
            return quotient(of(numerator), of(denominator))
        case e.Power(e.Norm(argument, "2"), e.TWO):
            return reductions.squares(argument, reductions.OWN_AXES, scope, grid)
        case e.Power(base, exponent):
            return called("power", (of(base), of(exponent)), scope.exact)
        case e.Dot(e.Add() as left, right) if left == right and len(shape_of(left)) == 1:
            return reductions.squares(left, reductions.OWN_AXES, scope, grid)
        case e.Dot(left, right):
            return dot(of(left), of(right))
        case e.Outer(left, right):
            return outer(of(left), of(right))
        case e.Call("sqrt", (argument,)) if has_variables(argument) and not scope.exact:
            value = of(argument).dense()
            data = np.asarray(value.data, dtype=float)
            data = np.where(data < -ROOT_TOLERANCE, data, data.clip(0))
            return called("sqrt", [labelled(data, value.labels)], exact=False)
        case e.Call(function, arguments):
            return called(function, list(map(of, arguments)), scope.exact)
        case e.MatrixOp(kind, argument):
            return MATRIX_OPERATIONS[kind](of(argument))
        case e.Array(entries, sizes):
            return matrices.stacked(list(map(of, entries)), sizes, scope.exact)
    return COMPOUNDS[type(expr)](expr, scope, grid)


def constant_array(expr: e.Filled, scope: Scope, grid: Grid) -> Tensor:
    lengths = scope.lengths(expr.shape)
    if expr.kind == "identity":
        return matrices.diagonal(Tensor(matrices.filled(lengths[:1], 1, scope.exact)))
    return Tensor(matrices.filled(lengths, 1, scope.exact), (), True)


def table(expr: e.Table, scope: Scope, outer: Grid) -> Tensor:
    grid = Grid.of(e.Domain(expr.ranges), scope, outer)
    if not all(isinstance(grid.indices[each.name].values, range) for each in expr.ranges):
        raise UndefinedError("the rows of this array would have different lengths")
    value = scope.tensor(expr.body, grid)
    over = tuple(axis for axis in value.over if axis < outer.ndim)
    sizes = {k: size for k, size in grid.sizes_with(value).items() if k in over or k >= outer.ndim}
    if tuple(sizes) == value.labels:
        return value._replace(over=over)
    require_room(sizes.values())
    data = np.asarray(value.spread(tuple(sizes)), dtype=object if scope.exact else float)
    return Tensor(np.broadcast_to(data, tuple(sizes.values())), over)


COMPOUNDS: dict[type, Any] = {
    e.Filled: constant_array,
    e.Norm: reductions.norm,
    e.Total: reductions.total,
    e.Reduce: reductions.reduced,
    e.Table: table,
    e.Apply: applied,
    e.Feature: feature,
}


def overflowed(expr: e.Expr, scope: Scope, grid: Grid) -> bool:
    """Whether an infinite number came of finite ones. Python's floats overflow in silence."""
    if not isinstance(expr, e.Add | e.Multiply | e.Divide):
        return False
    return all(math.isfinite(tensor_of(part, scope, grid).data) for part in children(expr))


def moderate(number: Any, exact: bool) -> Fraction | float:
    """The number, rounded if it is a fraction too long to keep."""
    if isinstance(number, float):
        if math.isnan(number):
            raise FloatingPointError
        return number
    number = Fraction(number)
    if bits(number) > DOUBLE_BITS:
        rounded = float(number)  # Which raises if it is too large, even where it is kept exact.
        if bits(number) > MAX_EXACT_BITS:
            if exact:
                raise InexactError
            return rounded
    return number
