"""One entry of an expression as a sum of terms: here matrix notation becomes index notation.

An entry is named by its positions, which count from 1 wherever its axes start.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from qpdsl.algebra.deltas import delta
from qpdsl.algebra.indices import expr_at, fresh_names, names_in, shifted
from qpdsl.algebra.polynomials import collected, product, refuse_too_many, scaled, square, summed
from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import UNIT
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Term
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, has_variables, mapped, span_of

Positions = tuple[e.Expr, ...]

MOST_SPLIT = 8
"""The terms up to which a sum of constant matrices that multiplies them is taken apart."""


def terms_of(expr: e.Expr, at: Positions = (), span: Span | None = None) -> list[Term]:
    """The entry at some positions. A scalar is the same at every position."""
    if at and not shape_of(expr):
        at = ()
    span = span or span_of(expr)
    match expr:
        case e.Add() if len(expr.terms) == 1 or has_variables(expr) or is_matrix(expr, at):
            return added(expr, at, span)
        case e.Number(value):
            return [Term(value, EVERYWHERE, (), (), span)] if value else []
        case e.Variable() | e.Entry(e.Variable()):
            return [Term(UNIT, EVERYWHERE, (), (entry(expr, at),), span)]
        case e.Multiply((first, *others)):
            terms = terms_of(first, at, span)
            for other in others:
                terms = product(terms, terms_of(other, at, span), span)
            return terms
        case e.Divide(numerator, e.Number(value)) if value:
            return scaled(terms_of(numerator, at, span), 1 / value)
        case e.Divide(numerator, denominator) if not has_variables(denominator):
            reciprocal = e.Divide(e.ONE, entry(denominator, at), span=expr.span)
            return product(terms_of(numerator, at, span), [constant(reciprocal, span)], span)
        case e.Power(base, e.TWO) if has_variables(base):
            return squared(base, at, span)
        case e.Entry(base, subscripts) if not isinstance(base, e.Parameter):
            axes = zip(subscripts, shape_of(base), strict=False)
            leading = tuple(shifted(subscript, axis.first, e.ONE) for subscript, axis in axes)
            return terms_of(base, leading + at, span)
    if at or has_variables(expr):
        return array_terms(expr, at, span)
    return [constant(expr, span)]


def array_terms(expr: e.Expr, at: Positions, span: Span | None) -> list[Term]:
    """The rules of matrices and sums. What none of them opens is a constant's entry."""

    def part(inner: e.Expr, *positions: e.Expr) -> list[Term]:
        return terms_of(inner, positions, span)

    match expr:
        case e.Dot(e.Dot(left, middle), right) if len(shape_of(middle)) == 2:
            # So that indices are named from left to right: x_i Q_ij x_j.
            return part(e.Dot(left, e.Dot(middle, right)), *at)
        case e.Dot(left, right):
            split = len(shape_of(left)) - 1
            axis = shape_of(right)[0] if has_variables(right) else shape_of(left)[-1]
            return over_axes(
                (axis,),
                (left, right, *at),
                lambda k: times(left, (*at[:split], *k), part(right, *k, *at[split:]), span),
            )
        case e.Total("sum", argument):
            return over_axes(shape_of(argument), (argument,), lambda k: part(argument, *k))
        case e.Reduce("sum", domain, body):
            return summed(domain, part(body, *at))
        case e.Outer(left, right):
            return product(part(left, at[0]), part(right, at[1]), span)
        case e.MatrixOp("transpose", argument):
            return part(argument, *at[::-1])
        case e.MatrixOp("diag", argument) if len(at) == 1:
            return part(argument, *at, *at)
        case e.MatrixOp("diag", argument):
            return product([constant(delta(*at), span)], part(argument, at[0]), span)
        case e.Filled("identity"):
            return [constant(delta(*at), span)]
        case e.Filled("ones"):
            return part(e.ONE)
        case e.Table(ranges, body):
            indices = {r.name: shifted(k, e.ONE, r.first) for r, k in zip(ranges, at, strict=False)}
            return part(expr_at(body, indices), *at[len(ranges) :])
        case e.Array() if has_variables(expr) or all(isinstance(k, e.Number) for k in at):
            return listed(expr, at, span)
    if has_variables(expr):
        raise QpdslError("this is not linear or quadratic in the variables", span)
    return [constant(entry(expr, at), span)]


def times(factor: e.Expr, at: Positions, others: list[Term], span: Span | None) -> list[Term]:
    """A factor's entry times some terms. If each (A + B) were split, n of them would make 2ⁿ."""
    if len(others) > MOST_SPLIT and isinstance(factor, e.Add) and not has_variables(factor):
        return product([constant(entry(factor, at), span)], others, span)
    return product(terms_of(factor, at, span), others, span)


def added(expr: e.Add, at: Positions, span: Span | None) -> list[Term]:
    terms: list[Term] = []
    places = expr.places or itertools.repeat(span)
    for part, weight, place in zip(expr.terms, expr.weights, places, strict=False):
        if type(part) is e.Variable and not at:
            terms.append(Term(weight, EVERYWHERE, (), (part,), place))
        else:
            terms += scaled(terms_of(part, at, place), weight)
            refuse_too_many(len(terms), place)
    return terms


def squared(base: e.Expr, at: Positions, span: Span | None) -> list[Term]:
    match base:
        case e.Norm(argument, "2"):
            return over_axes(shape_of(argument), (argument,), lambda k: squared(argument, k, span))
        case e.Call("abs", (argument,)):
            return squared(argument, at, span)
    return square(collected(terms_of(base, at, span)), span)


def over_axes(
    axes: e.Shape, operands: tuple[e.Expr, ...], body: Callable[[Positions], list[Term]]
) -> list[Term]:
    """Σ of the body over the positions of some axes, by indices that the operands do not use."""
    literal = next((x for x in operands if isinstance(x, e.Array) and has_variables(x)), None)
    if literal is not None and len(literal.sizes) == 1:
        # The text has written this sum out already.
        return [term for at in positions_in(literal) for term in body(at)]
    domain, at = axis_indices(axes, names_in(*operands))
    return summed(domain, body(at))


def axis_indices(axes: e.Shape, taken: set[str]) -> tuple[e.Domain, Positions]:
    """A new index for each axis, and the positions that they stand for."""
    names = fresh_names(taken | names_in(*itertools.chain(*axes)))
    ranges = tuple(e.Interval(next(names), *axis) for axis in axes)
    return e.Domain(ranges), tuple(shifted(e.Index(r.name), r.first, e.ONE) for r in ranges)


def listed(literal: e.Array, at: Positions, span: Span | None) -> list[Term]:
    """An entry of a literal: the one at fixed positions, or else Σ_k δ_ik · entry k."""
    fixed = [int(k.value) - 1 for k in at if isinstance(k, e.Number)]
    if len(fixed) == len(at):
        place = 0
        for k, size in zip(fixed, literal.sizes, strict=True):
            place = place * size + k
        return terms_of(literal.entries[place], (), span)
    terms = []
    for positions, item in zip(positions_in(literal), literal.entries, strict=True):
        selector = Term(UNIT, EVERYWHERE, tuple(map(delta, at, positions)), (), span)
        terms += product([selector], terms_of(item, (), span), span)
    return terms


def positions_in(literal: e.Array) -> list[Positions]:
    axes = ([e.Number(Fraction(k + 1)) for k in range(size)] for size in literal.sizes)
    return list(itertools.product(*axes))


def entry(expr: e.Expr, at: Positions) -> Any:
    """The entry of a variable or a constant as one expression, subscripts as far in as they go."""
    shape = shape_of(expr) if at else ()
    if not shape:
        return expr
    match expr:
        case e.Add() | e.Multiply() | e.Divide() | e.Power() | e.Call():
            return mapped(expr, lambda child: entry(child, at))
        case e.MatrixOp("transpose", argument):
            return entry(argument, at[::-1])
    subscripts = tuple(shifted(k, e.ONE, axis.first) for k, axis in zip(at, shape, strict=True))
    if isinstance(expr, e.Entry):
        return e.Entry(expr.base, expr.subscripts + subscripts, span=expr.span)
    return e.Entry(expr, subscripts)


def constant(factor: e.Expr, span: Span | None) -> Term:
    return Term(UNIT, EVERYWHERE, (factor,), (), span)


def is_matrix(expr: e.Expr, at: Positions) -> bool:
    """Whether a constant sum is best split, so that each part keeps its structure: K + I/C."""
    return len(at) + len(free_indices(expr)) > 1
