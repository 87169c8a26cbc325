"""Matrix notation in terms of indices."""

from __future__ import annotations

from fractions import Fraction

from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.shapes import shape_of


def in_indices(expr: e.Expr, scope: Scope, depth: int) -> e.Expr:
    """A norm, total or matrix product as a sum or table. `depth` keeps its indices apart."""

    def ranges(axes: e.Shape, first: int = 0) -> tuple[e.Interval, ...]:
        ends = (e.Number(Fraction(length - 1)) for length in scope.lengths(axes))
        return tuple(e.Interval(f"@{k}", e.ZERO, end) for k, end in enumerate(ends, depth + first))

    def entry(array: e.Expr, along: tuple[e.Interval, ...]) -> e.Expr:
        subscripts = (
            e.Add((e.Index(each.name), axis.first), (Fraction(1), Fraction(1)))
            for each, axis in zip(along, shape_of(array), strict=True)
        )
        return e.Entry(array, tuple(subscripts)) if along else array

    def reduced(reduction: e.Reduction, array: e.Expr, squared: bool = False) -> e.Expr:
        every = ranges(shape_of(array))
        body = e.Power(entry(array, every), e.TWO) if squared else entry(array, every)
        return e.Reduce(reduction, e.Domain(every), body) if every else body

    match expr:
        case e.Power(e.Norm(argument, "2")):
            return reduced("sum", argument, squared=True)
        case e.Norm(argument, "2"):
            return e.Call("sqrt", (reduced("sum", argument, squared=True),))
        case e.Norm(argument, order):
            return reduced("sum" if order == "1" else "max", e.Call("abs", (argument,)))
        case e.Total(reduction, argument):
            return reduced(reduction, argument)
    assert isinstance(expr, e.Dot | e.Outer)
    left, right, summed = shape_of(expr.left), shape_of(expr.right), int(isinstance(expr, e.Dot))
    rows = ranges(left[: len(left) - summed])
    columns = ranges(right[summed:], len(rows))
    inner = ranges(right[:summed], len(rows) + len(columns))
    body: e.Expr = e.Multiply((entry(expr.left, rows + inner), entry(expr.right, inner + columns)))
    body = e.Reduce("sum", e.Domain(inner), body) if inner else body
    return e.Table(rows + columns, body) if rows + columns else body
