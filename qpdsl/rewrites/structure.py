"""What an expression is made of, as far as the rewrites need to know."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.building import product, scaled
from qpdsl.ir.domains import joined
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import PARTS, children, has_variables

DIRECTIONS = {"<=": 1, ">=": -1, "=": 0}
"""1 where a left side should be small, −1 where large, and 0 where neither."""


def contains(expr: e.Expr, test: Callable[[e.Expr], bool]) -> bool:
    """Whether any compound node but a sum passes. ‖x‖² is a power of x, and holds no norm.

    A long sum of symbols costs one pass in C.
    """
    stack = [expr]
    while stack:
        node = stack.pop()
        if type(node) is e.Add:
            if not PARTS.keys().isdisjoint(map(type, node.terms)):
                stack += node.terms
        elif type(node) in PARTS:
            if test(node):
                return True
            match node:
                case e.Multiply(factors):
                    stack += factors
                case e.Power(e.Norm(argument, "2"), e.TWO):
                    stack.append(argument)
                case _:
                    stack += children(node)
    return False


def is_kink(node: e.Expr) -> bool:
    """Whether the node is an absolute value, extreme, norm or root of variables."""
    if isinstance(node, e.Total | e.Reduce):
        return node.reduction != "sum" and has_variables(node)
    return isinstance(node, e.Call | e.Norm) and has_variables(node)


def is_kinked(expr: e.Expr) -> bool:
    return contains(expr, is_kink)


def is_product(node: e.Expr) -> bool:
    """Whether the node multiplies variables together."""
    if isinstance(node, e.Multiply | e.Dot | e.Outer):
        return sum(map(has_variables, children(node))) > 1
    return isinstance(node, e.Power) and has_variables(node.base)


def is_nonlinear(expr: e.Expr) -> bool:
    return contains(expr, lambda node: is_product(node) or is_kink(node))


def is_cone(node: e.Expr) -> bool:
    match node:
        case e.Norm(_, "2") | e.Call("sqrt"):
            return True
    return False


def squared_in(scalar: e.Expr) -> e.Expr | None:
    """The u of ‖u‖², however that is written."""
    match scalar:
        case e.Power(e.Norm(u, "2")) | e.Total("sum", e.Power(u)) | e.Power(u):
            return None if is_nonlinear(u) else u
        case e.Dot(u, v) | e.Multiply((u, v)) if u == v:
            return u
    return None


def held_nonnegative(constraint: Constraint) -> e.Expr | None:
    """The x of `x ≥ 0` or `0 ≤ x`."""
    match constraint[:3]:
        case (x, ">=", e.ZERO) | (e.ZERO, "<=", x):
            return x
    return None


class Part(NamedTuple):
    """weight · Σ over the domain of Π factors · core, where the factors are constant scalars."""

    weight: Fraction
    factors: tuple[e.Expr, ...]
    domain: e.Domain
    core: e.Expr

    @property
    def coefficient(self) -> e.Expr:
        return scaled(product(self.factors), self.weight)


def parts(expr: e.Expr, weight: Fraction | int = 1) -> Iterator[Part]:
    """The terms of an expression, with constants and sums multiplied out."""
    match expr:
        case e.Add(terms, weights):
            for term, own in zip(terms, weights, strict=True):
                yield from parts(term, weight * own)
            return
        case e.Reduce("sum", domain, body):
            for part in parts(body, weight):
                yield part._replace(domain=joined(domain, part.domain))
            return
        case e.Multiply(factors):
            scalars = tuple(f for f in factors if not has_variables(f) and not shape_of(f))
            rest = [factor for factor in factors if factor not in scalars]
        case e.Divide(numerator, denominator) if not shape_of(denominator):
            scalars, rest = (e.Divide(e.ONE, denominator, span=expr.span),), [numerator]
        case _:
            scalars, rest = (), [expr]
    if scalars and rest:
        for part in parts(product(rest), weight):
            yield part._replace(factors=scalars + part.factors)
    elif expr != e.ZERO:
        yield Part(Fraction(weight), (), EVERYWHERE, expr)


def excess(constraint: Constraint) -> list[Part]:
    """The terms of what the constraint holds at zero, or at or below it."""
    direction = DIRECTIONS[constraint.relation] or 1
    return [*parts(constraint.left, direction), *parts(constraint.right, -direction)]
