"""Sums and products of expressions, without the nodes that would change nothing."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from qpdsl.diagnostics import Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import MINUS, UNIT


def product(factors: Iterable[e.Expr], span: Span | None = None) -> e.Expr:
    kept = tuple(factor for factor in factors if factor != e.ONE)
    return e.Multiply(kept, span=span) if len(kept) > 1 else kept[0] if kept else e.ONE


def scaled(expr: e.Expr, weight: Fraction | int, span: Span | None = None) -> e.Expr:
    if isinstance(expr, e.Number):
        return e.Number(expr.value * weight)
    return expr if weight == 1 else e.Add((expr,), (Fraction(weight),), span=span)


def weighted_sum(terms: Iterable[tuple[e.Expr, Fraction]]) -> e.Expr:
    pairs = list(terms)
    if len(pairs) < 2:
        return scaled(*pairs[0]) if pairs else e.ZERO
    return e.Add(*zip(*pairs, strict=True))


def total(terms: Iterable[e.Expr]) -> e.Expr:
    return weighted_sum((term, UNIT) for term in terms)


def difference(left: e.Expr, right: e.Expr) -> e.Expr:
    return e.Add((left, right), (UNIT, MINUS))


def summed(domain: e.Domain, body: e.Expr) -> e.Expr:
    return e.Reduce("sum", domain, body) if any(domain) else body


def entry_over(variable: e.Variable, domain: e.Domain) -> e.Variable | e.Entry:
    """The variable with the domain's indices as its leading subscripts."""
    return e.Entry(variable, domain.subscripts) if domain.ranges else variable


def transposed(matrix: e.Expr) -> e.Expr:
    """With the transposes on the factors, where two of them cancel: (A'B)' is B'A."""
    match matrix:
        case e.MatrixOp("transpose", argument):
            return argument
        case e.MatrixOp("diag"):
            return matrix
        case e.Dot(left, right):
            return e.Dot(transposed(right), transposed(left))
    return e.MatrixOp("transpose", matrix)
