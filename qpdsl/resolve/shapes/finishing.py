"""Shaped expressions made final: true shapes and limits, and indices under their written names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Function
from qpdsl.ir.walk import PARTS, mapped
from qpdsl.resolve.degree import plain_power
from qpdsl.resolve.drafts import is_written_out
from qpdsl.resolve.shapes.axes import Measure

SPARE_INDICES = "ijklst"


class Finisher:
    def __init__(
        self,
        stand_ins: Mapping[str, e.Expr],
        ranges: Mapping[str, e.Interval | e.Member],
        symbols: set[str],
        number: Measure,
    ) -> None:
        self.stand_ins, self.ranges, self.symbols, self.number = stand_ins, ranges, symbols, number
        self.names: dict[str, str] = {}
        """The final names of the indices and arguments that are in force."""
        self.finished: dict[e.Expr, e.Expr] = {}

    def __call__(self, expr: e.Expr) -> e.Expr:
        is_scalar = not self.stand_ins and (type(expr) is e.Variable or is_written_out(expr))
        if is_scalar or type(expr) is e.Number:
            return expr
        match expr:
            case e.Index(name):
                return e.Index(self.names[name])
            case e.Parameter(name) if name in self.stand_ins:
                return self(self.stand_ins[name])
            case e.Parameter(name, shape) if name in self.names:
                return e.Parameter(self.names[name], self.shape(shape))
            case e.Variable() | e.Parameter() | e.Filled() if expr.shape:
                if expr not in self.finished:
                    self.finished[expr] = replace(expr, shape=self.shape(expr.shape))
                return self.finished[expr]
            case e.Apply() | e.Feature():
                return mapped(replace(expr, shape=self.shape(expr.shape)), self)
            case e.Reduce(_, domain, body):
                outside = self.names
                expr = replace(expr, domain=self.entered(domain), body=self(body))
                self.names = outside
                return expr
            case e.Table(ranges, body):
                outside = self.names
                self.entered(e.Domain(ranges))
                expr = replace(expr, ranges=tuple(map(self.interval, ranges)), body=self(body))
                self.names = outside
                return expr
            case e.Power():
                return mapped(plain_power(expr, self.number), self)
        return mapped(expr, self) if type(expr) in PARTS else expr

    def shape(self, shape: e.Shape) -> e.Shape:
        return tuple(e.Axis(self(first), self(last)) for first, last in shape)

    def entered(self, domain: e.Domain) -> e.Domain:
        if not domain.ranges:
            return domain
        self.names = dict(self.names)
        for name in domain.indices:
            taken = self.symbols | set(self.names.values())
            spare = (e.written(name), *SPARE_INDICES)
            numbered = (f"{e.written(name)}{k}" for k in count(1))
            self.names[name] = next(n for each in (spare, numbered) for n in each if n not in taken)
        ranges = tuple(
            self.interval(part)
            if isinstance(part, e.Interval)
            else e.Member(tuple(self.names[name] for name in part.names), self(part.among))
            for part in domain.ranges
        )
        return e.Domain(ranges, mapped(e.Domain((), domain.conditions), self).conditions)

    def interval(self, interval: e.Interval) -> e.Interval:
        part = self.ranges[interval.name]
        assert isinstance(part, e.Interval)
        return e.Interval(self.names[part.name], self(part.first), self(part.last), part.step)

    def constraint(self, constraint: Constraint) -> Constraint:
        domain = self.entered(constraint.domain)
        left, right = self(constraint.left), self(constraint.right)
        self.names = {}
        return Constraint(left, constraint.relation, right, domain, *constraint[4:])

    def function(self, function: Function) -> Function:
        self.names = {each.name: e.written(each.name) for each in function.arguments}
        arguments = (
            e.Parameter(self.names[a.name], self.shape(a.shape)) for a in function.arguments
        )
        found = Function(tuple(arguments), self(function.body))
        self.names = {}
        return found
