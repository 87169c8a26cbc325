"""A huge value worked out a few rows at a time, and not kept, to see whether it has a fault."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.rehearsal import CURRENT, slab_share
from qpdsl.evaluation.values import tensor_of
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import shifted
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import mapped

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope

ROW = e.Index("#slab")


def try_in_slabs(expr: e.Expr, scope: Scope, grid: Grid) -> None:
    """Raises what an expression that has just been put off would."""
    rehearsal, key = CURRENT.get(), (expr, grid.shape)
    assert rehearsal
    if key in rehearsal.tried:
        return
    with suppress(MissingValueError):  # The ends of an axis may be unknown, and not needed.
        try_each_slab(expr, scope, grid)
    rehearsal.tried.add(key)


def try_each_slab(expr: e.Expr, scope: Scope, grid: Grid) -> None:
    if not grid.axes_of(expr) and (shape := shape_of(expr)):
        grid = grid.extended(e.Interval(ROW.name, *shape[0]), scope)
        expr = e.Entry(expr, (ROW,))
    if axes := grid.axes_of(expr):
        expr, axis = by_rows(expr), max(axes, key=grid.shape.__getitem__)
        for _, slab in grid.slabs(axis, slab_share()):
            tensor_of(expr, scope, slab)


def by_rows(expr: e.Expr) -> e.Expr:
    """The same value, with a row of each matrix expression made from rows of its operands."""
    expr = mapped(expr, by_rows)
    match expr:
        case e.Entry(e.Placed() as base, (first, *others)):
            found = row(base, shifted(first, shape_of(base)[0].first, e.ONE))
            return e.Entry(found, tuple(others), span=expr.span) if others else found
    return expr


def row(array: e.Expr, place: e.Expr) -> e.Expr:
    """The row or entry at a place that counts from 1. A scalar is the same at each."""
    if not (shape := shape_of(array)):
        return array
    match array:
        case e.Add() | e.Multiply() | e.Divide() | e.Power() | e.Call():
            return mapped(array, lambda operand: row(operand, place))
        case e.Outer(left, right):
            return e.Multiply((row(left, place), right), span=array.span)
        case e.Dot(left, right) if len(shape_of(left)) == 2:
            return e.Dot(row(left, place), right, span=array.span)
    return e.Entry(array, (shifted(place, e.ONE, shape[0].first),))
