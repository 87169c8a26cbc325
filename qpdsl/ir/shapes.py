"""The shape of an expression, which follows from the shapes of its symbols."""

from __future__ import annotations

from fractions import Fraction

from qpdsl.ir import expressions as e
from qpdsl.ir.walk import children


def shape_of(expr: e.Expr) -> e.Shape:
    match expr:
        case e.Number():
            return ()
        case e.Variable() | e.Parameter() | e.Filled() | e.Apply() | e.Feature():
            return expr.shape
        case e.Add() | e.Multiply() | e.Divide() | e.Power() | e.Call():
            return next(filter(None, map(shape_of, children(expr))), ())
        case e.Array(_, sizes):
            return tuple(e.Axis(e.ONE, e.Number(Fraction(size))) for size in sizes)
        case e.Entry(base, subscripts):
            return shape_of(base)[len(subscripts) :]
        case e.Dot(left, right):
            return shape_of(left)[:-1] + shape_of(right)[1:]
        case e.Outer(left, right):
            return shape_of(left) + shape_of(right)
        case e.MatrixOp("diag", argument):
            shape = shape_of(argument)
            return shape * 2 if len(shape) == 1 else shape[:1]
        case e.MatrixOp(_, argument):
            return shape_of(argument)[::-1]
        case e.Reduce(_, _, body):
            return shape_of(body)
        case e.Table(ranges, body):
            return tuple(each.axis for each in ranges) + shape_of(body)
    return ()
