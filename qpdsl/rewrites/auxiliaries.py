"""A variable that a rewrite adds, to stand for an expression at each point of a domain."""

from __future__ import annotations

from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.building import entry_over, summed
from qpdsl.ir.domains import Box, box_around
from qpdsl.ir.shapes import shape_of


class Auxiliary(NamedTuple):
    variable: e.Variable
    """It has an axis for each of the box's, and then the expression's own."""
    entry: e.Expr
    """What takes the expression's place."""
    value: e.Expr
    """The whole variable in terms of the others. It is zero outside the domain."""
    box: Box


def auxiliary(name: str, expr: e.Expr, domain: e.Domain) -> Auxiliary:
    """For a `counted` domain."""
    box = box_around(domain)
    variable = e.Variable(name, box.axes + shape_of(expr))
    value = summed(e.Domain((), box.conditions), expr)
    whole = e.Table(box.ranges, value) if box.ranges else value
    return Auxiliary(variable, entry_over(variable, domain), whole, box)
