"""One entry of an expression as a sum of terms: here matrix notation becomes index notation."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from qpdsl.algebra.deltas import delta
from qpdsl.algebra.indices import fresh_names, names_in
from qpdsl.algebra.polynomials import collected, product, refuse_too_many, scaled, square, summed
from qpdsl.algebra.positions import (
    Factors,
    Positions,
    factors_at,
    positions_in,
    positions_of,
    subscripts_at,
    summand_at,
)
from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import UNIT, shifted
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Term
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, has_variables, mapped, span_of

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
        case e.Multiply(factors):
            return multiplied([(factor, at) for factor in factors], span)
        case e.Divide(numerator, e.Number(value)) if value:
            return scaled(terms_of(numerator, at, span), 1 / value)
        case e.Divide(numerator, denominator) if not has_variables(denominator):
            reciprocal = e.Divide(e.ONE, entry(denominator, at), span=expr.span)
            return product(terms_of(numerator, at, span), [constant(reciprocal, span)], span)
        case e.Power(base, e.TWO) if has_variables(base):
            return squared(base, at, span)
        case e.Entry(base, subscripts) if not isinstance(base, e.Parameter):
            return terms_of(base, positions_of(subscripts, shape_of(base)) + at, span)
    if at or has_variables(expr):
        return array_terms(expr, at, span)
    return [constant(expr, span)]


def array_terms(expr: e.Expr, at: Positions, span: Span | None) -> list[Term]:
    """The rules of matrices and sums. What none of them opens is a constant's entry."""
    if factors := factors_at(expr, at):
        return multiplied(factors, span)
    match expr:
        case e.Dot(e.Dot(left, middle), right) if len(shape_of(middle)) == 2:
            # So that indices are named from left to right: x_i Q_ij x_j.
            return terms_of(e.Dot(left, e.Dot(middle, right)), at, span)
        case e.Dot(left, right):
            axis = shape_of(right)[0] if has_variables(right) else shape_of(left)[-1]
            return over_axes((axis,), (left, right, *at), lambda k: summand(expr, at, k, span))
        case e.Total("sum", argument):
            return over_axes(shape_of(argument), (argument,), lambda k: terms_of(argument, k, span))
        case e.Reduce("sum", domain, body):
            return summed(domain, terms_of(body, at, span))
        case e.Array() if has_variables(expr) or all(isinstance(k, e.Number) for k in at):
            return listed(expr, at, span)
    if has_variables(expr):
        raise QpdslError("this is not linear or quadratic in the variables", span)
    return [constant(entry(expr, at), span)]


def multiplied(factors: Factors, span: Span | None) -> list[Term]:
    terms = terms_of(*factors[0], span)
    for factor, at in factors[1:]:
        terms = product(terms, terms_of(factor, at, span), span)
    return terms


def summand(dot: e.Dot, at: Positions, inner: Positions, span: Span | None) -> list[Term]:
    """One term of a matrix product. If each factor (A + B) were split, n of them would make 2ⁿ."""
    (left, on_left), (right, on_right) = summand_at(dot, at, inner)
    others = terms_of(right, on_right, span)
    if len(others) > MOST_SPLIT and isinstance(left, e.Add) and not has_variables(left):
        return product([constant(entry(left, on_left), span)], others, span)
    return product(terms_of(left, on_left, span), others, span)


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
    subscripts = subscripts_at(at, shape)
    if isinstance(expr, e.Entry):
        return e.Entry(expr.base, expr.subscripts + subscripts, span=expr.span)
    return e.Entry(expr, subscripts)


def constant(factor: e.Expr, span: Span | None) -> Term:
    return Term(UNIT, EVERYWHERE, (factor,), (), span)


def is_matrix(expr: e.Expr, at: Positions) -> bool:
    """Whether a constant sum is best split, so that each part keeps its structure: K + I/C."""
    return len(at) + len(free_indices(expr)) > 1
