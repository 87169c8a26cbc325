"""The way back, from an optimum of the dual to one of the primal.

A variable that was solved for has a formula. Any other is a multiplier of the dual: that of the
constraint which its own derivative left.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from qpdsl.algebra.polynomials import product
from qpdsl.duality.constraints import Vanishing
from qpdsl.duality.derivation import Derivation
from qpdsl.duality.elimination import Solved
from qpdsl.duality.lagrangian import lone
from qpdsl.duality.objective import inverse_of, unit_led
from qpdsl.duality.simplification import Simplifier
from qpdsl.duality.stationarity import cases
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.building import weighted_sum
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.ir.standard_form import dense
from qpdsl.ir.walk import walk
from qpdsl.raising.polynomials import raised
from qpdsl.raising.relations import raised_together


def formulas(solved: Solved, simplify: Simplifier) -> Iterator[Constraint]:
    """`w = Σ α_i y_i φ(x_i)`, or one such equation for each range of an indexed variable."""
    entry, domain, _ = solved.derivative
    if solved.by_inverse:
        *ranges, along = domain.ranges
        assert isinstance(along, e.Interval)
        (terms, number), (inverse, weight) = unit_led(solved.rest), inverse_of(solved.pivot)
        image = e.Dot(inverse, raised(terms, {}, along)) if terms else e.ZERO
        value, rest = weighted_sum([(image, -number * weight)]), domain._replace(ranges=(*ranges,))
        yield Constraint(raised([lone(entry)], {}, along), "=", value, rest)
        return
    quotient = simplify(product([solved.over_pivot(Fraction(-1))], solved.rest), domain)
    for case in cases(solved.derivative._replace(polynomial=quotient), simplify):
        sides = [[lone(case.entry)], case.polynomial]
        (target, value), rest = raised_together(sides, case.domain, simplify.written)
        yield Constraint(target, "=", value, rest)


class WayBack(NamedTuple):
    """How each variable of the rewritten primal follows from the dual, part by part."""

    formulas: Mapping[str, list[Constraint]]
    """Equations with the variable on the left. On the right are multipliers, and perhaps others."""
    prices: Mapping[str, list[Vanishing]]


def way_back(derivation: Derivation) -> WayBack:
    simplify, least = derivation.simplifier(), derivation.least
    equations, prices = defaultdict[str, list[Constraint]](list), defaultdict(list)
    for solved in (*least.substituted, *least.solved):
        equations[solved.derivative.variable.name] += formulas(solved, simplify)
    for each in derivation.conditions:
        prices[each.derivative.variable.name].append(each)
    return WayBack(dict(equations), dict(prices))


class Recovery:
    """The primal's variables, each worked out when it is first asked for.

    `optimum` holds the dual's variables. `multipliers` gives cvxopt's for one of its constraints,
    an entry for each row.
    """

    def __init__(
        self,
        derivation: Derivation,
        optimum: Mapping[str, Any],
        multipliers: Callable[[Constraint], Any],
    ) -> None:
        self.multipliers, self.way = multipliers, way_back(derivation)
        self.scope = Scope(derivation.form.model)
        self.variables = {each.name: each for each in derivation.form.model.variables}
        self.replaced = dict(derivation.rewritten.ways_back)
        # A multiplier that has left the dual's objective without becoming a slack is 0.
        self.found = {
            name: optimum[name] if name in optimum else np.zeros(self.scope.lengths(shape))
            for name, shape in ((x.variable.name, x.variable.shape) for x in derivation.multipliers)
        }

    def __getitem__(self, name: str) -> Any:
        if name not in self.found:
            if name in self.replaced:
                value = self.value_of(self.replaced[name])
                self.found[name] = value if value.ndim else float(value)
            else:
                self.found[name] = self.assembled(self.variables[name])
        return self.found[name]

    def value_of(self, expr: e.Expr, domain: e.Domain = EVERYWHERE) -> Any:
        """An expression in the variables of the primal and the multipliers."""
        scope = self.scope.at({x.name: self[x.name] for x in walk(expr) if type(x) is e.Variable})
        value = evaluate(expr, scope, Grid.of(domain, scope))
        return np.asarray(dense(value), float)

    def assembled(self, variable: e.Variable) -> Any:
        lengths = self.scope.lengths(variable.shape)
        values = np.zeros(lengths).ravel()
        # With each entry's number as its value, a target says which entries it stands for.
        numbered = self.scope.at({variable.name: np.arange(values.size).reshape(lengths)})

        def places(target: e.Expr, domain: e.Domain) -> Any:
            return np.asarray(evaluate(target, numbered, Grid.of(domain, numbered))).astype(int)

        for target, _, value, domain, *_ in self.way.formulas.get(variable.name, ()):
            at, found = places(target, domain), self.value_of(value, domain)
            values[at] = found.reshape(
                found.shape + (1,) * (at.ndim - found.ndim) * bool(found.ndim)
            )
        for (entry, domain, _), constraint, weight, _ in self.way.prices.get(variable.name, ()):
            if constraint and (at := places(entry, domain).ravel()).size:
                values[at] = float(weight) * np.ravel(self.multipliers(constraint)) + 0.0
        return values.reshape(lengths) if lengths else values.item()
