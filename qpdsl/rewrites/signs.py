"""The signs of expressions: from the data where there is some, and otherwise by assumption."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.building import scaled
from qpdsl.ir.domains import joined, relevant
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, domain_bound_by, has_variables

Sign = int | None
"""1 if never negative, −1 if never positive, 0 if both, and None if neither is known."""


class Signs:
    def __init__(self, model: Model, assumptions: Iterable[e.Expr] = ()) -> None:
        self.scope = Scope(model)
        self.assumptions = dict.fromkeys(assumptions)

    def of(self, expr: e.Expr, domain: e.Domain) -> Sign:
        """The sign of every entry at every point of the domain, whatever the variables are."""
        if has_variables(expr):
            return self.by_form(expr, domain)
        try:
            least, greatest = self.extent(expr, domain)
        except MissingValueError:
            return self.assumed(expr, domain)
        return None if least < 0 < greatest else int(greatest > 0) - int(least < 0)

    def extent(self, expr: e.Expr, domain: e.Domain) -> tuple[float, float]:
        """The least and greatest values of a constant; (∞, −∞) if it has none."""
        value = self.scope.tensor(expr, Grid.of(relevant(domain, expr), self.scope))
        data = value.data if value.sparse else np.asarray(value.data, dtype=float)
        return (data.min(), data.max()) if 0 not in data.shape else (math.inf, -math.inf)

    def assumed(self, expr: e.Expr, domain: e.Domain) -> Sign:
        match expr:
            case e.Parameter(name) if name in self.scope.model.sizes:
                return 1
            case e.Add((_,)) | e.Multiply() | e.Divide() | e.MatrixOp("diag" | "transpose"):
                return self.by_form(expr, domain)
            case e.Filled() | e.Norm() | e.Power(_, e.TWO) | e.Call("abs" | "sqrt" | "exp"):
                return 1
        least = e.Total("min", expr) if shape_of(expr) else expr
        points = relevant(domain, expr)
        self.assumptions[e.Reduce("min", points, least) if points.ranges else least] = None
        return 1

    def by_form(self, expr: e.Expr, domain: e.Domain) -> Sign:
        def each(operands: Iterable[e.Expr]) -> Iterable[Sign]:
            # Variables first: once one has no sign, nothing need be assumed of the constants.
            return (self.of(x, domain) for x in sorted(operands, key=has_variables, reverse=True))

        match expr:
            case e.Norm() | e.Power() | e.Call("abs" | "sqrt"):
                return 1
            case e.Multiply((left, right)) if left == right:
                return 1
            case e.Dot(left, right) if left == right and not shape_of(expr):
                return 1
            case e.Call(function, arguments):
                signs, side = set(each(arguments)), 1 if function == "max" else -1
                return side if signs & {0, side} else common(signs)
            case e.Add((term,), (weight,)):
                return multiplied(each((term, e.Number(weight))))
            case e.Add(terms, weights):
                return common(each(map(scaled, terms, weights)))
            case e.Array(entries):
                return common(each(entries))
            case e.Multiply() | e.Divide() | e.Dot() | e.Outer():
                return multiplied(each(children(expr)))
            case e.Entry(inner) | e.Total(_, inner) | e.MatrixOp(_, inner):
                return self.of(inner, domain)
            case e.Reduce() | e.Table():
                return self.of(expr.body, joined(domain, domain_bound_by(expr)))
        return None


def multiplied(signs: Iterable[Sign]) -> Sign:
    result = 1
    for sign in signs:
        if sign is None:
            return None
        result *= sign
    return result


def common(signs: Iterable[Sign]) -> Sign:
    result = 0
    for sign in signs:
        if sign is None or sign * result < 0:
            return None
        result = result or sign
    return result
