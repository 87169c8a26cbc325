"""Squared distances from a constant point to a centre that is to be found."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.building import summed
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, has_variables


class Distance(NamedTuple):
    """‖point − centre‖², however it was written, and the inner product that it comes from."""

    gap: e.Expr
    """The difference, as it was written."""
    point: e.Expr
    centre: e.Expr
    inner: Callable[[e.Expr, e.Expr], e.Expr]

    @property
    def shared(self) -> e.Expr:
        return self.inner(self.centre, self.centre)

    @property
    def linear(self) -> e.Expr:
        terms = self.inner(self.point, self.point), self.inner(self.point, self.centre)
        return e.Add(terms, (Fraction(1), Fraction(-2)))


def distance_in(node: e.Expr) -> Distance | None:
    match node:
        case e.Power(e.Norm(gap, "2"), e.TWO) if len(shape_of(gap)) == 1:
            return between(gap, e.Dot)
        case e.Dot(gap, other) if gap == other and not shape_of(node):
            return between(gap, e.Dot)
        case e.Power(e.Norm(gap) | gap, e.TWO) if not shape_of(gap):
            return between(gap, products_over(EVERYWHERE))
        case e.Reduce("sum", domain, e.Power(gap, e.TWO)) if not shape_of(gap):
            return between(gap, products_over(domain))
    return None


def products_over(domain: e.Domain) -> Callable[[e.Expr, e.Expr], e.Expr]:
    return lambda u, v: summed(domain, e.Multiply((u, v)))


def between(gap: e.Expr, inner: Callable[[e.Expr, e.Expr], e.Expr]) -> Distance | None:
    match gap:
        case e.Add((u, v), (1, -1) | (-1, 1)) if len(shape_of(u)) == len(shape_of(v)):
            point, centre = (v, u) if has_variables(u) else (u, v)
            found = Distance(gap, point, centre, inner)
            if has_variables(centre) and not (has_variables(point) or free_indices(found.shared)):
                return found
    return None
