"""A constant's entry in scalars alone, which is all that a writer of code needs to know.

What is left are numbers, indices, arithmetic, built-in functions, `Reduce`, and entries with every
subscript of parameters, literals and inverses. Functions are written out where they are applied.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeVar

from qpdsl.algebra.deltas import delta
from qpdsl.algebra.indices import expr_at
from qpdsl.algebra.positions import (
    Factors,
    Positions,
    factors_at,
    positions_in,
    positions_of,
    subscripts_at,
    summand_at,
)
from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import length
from qpdsl.ir.building import product, total
from qpdsl.ir.domains import Box, box_around, counted
from qpdsl.ir.model import Function
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import binders_in, free_indices, mapped, substituted

Node = TypeVar("Node", bound=e.Expr)


@dataclass(frozen=True)
class Scalars:
    functions: Mapping[str, Function]
    numbers: count[int] = field(default_factory=count)

    def fresh(self) -> str:
        """The name of an index that no statement can have used."""
        return f"#{next(self.numbers)}"

    def intervals(self, shape: e.Shape) -> tuple[tuple[e.Interval, ...], Positions]:
        """A new index for each axis, counting from 1."""
        ranges = tuple(e.Interval(self.fresh(), e.ONE, length(axis)) for axis in shape)
        return ranges, tuple(e.Index(each.name) for each in ranges)

    def entry(self, expr: e.Expr, at: Positions = ()) -> e.Expr:
        """The entry at some positions, which count from 1. A scalar is the same at all."""
        if not (shape := shape_of(expr)):
            at = ()
        match expr:
            case e.Entry(base, subscripts):
                leading = positions_of(tuple(map(self.entry, subscripts)), shape_of(base))
                return self.entry(base, leading + at)
            case e.Array(entries) if free_indices(expr):
                chosen = (
                    e.Multiply((*map(delta, at, place), self.entry(item)))
                    for place, item in zip(positions_in(expr), entries, strict=True)
                )
                return total(chosen)
            case e.Parameter() | e.Array() | e.MatrixOp("inverse") | e.Feature() if at:
                return e.Entry(expr, subscripts_at(at, shape))
            case e.Power(e.Norm(argument, "2"), e.TWO):
                return self.over("sum", argument, squared)
            case e.Reduce():
                renamed = self.renamed(expr)
                domain = self.domain(renamed.domain)
                return replace(renamed, domain=domain, body=self.entry(renamed.body, at))
            case e.Table():
                expr = self.renamed(expr)
            case e.Apply(name, arguments):
                if name not in self.functions:
                    hint = f"define it, as in: where {name}(u, v) = u'v"
                    raise QpdslError(f"{name} has no definition", expr.span, hint)
                formal, body = self.functions[name]
                values = dict(zip(formal, arguments, strict=True))
                return self.entry(substituted(self.renamed(body), values), at)
        return self.matrix_entry(expr, at)

    def matrix_entry(self, expr: e.Expr, at: Positions) -> e.Expr:
        if factors := factors_at(expr, at):
            return self.product(factors)
        match expr:
            case e.Dot(_, right):
                ranges, k = self.intervals(shape_of(right)[:1])
                return e.Reduce("sum", e.Domain(ranges), self.product(summand_at(expr, at, k)))
            case e.Total(reduction, argument):
                return self.over(reduction, argument, lambda each: each)
            case e.Norm(argument, "2"):
                return e.Call("sqrt", (self.over("sum", argument, squared),))
            case e.Norm(argument, order):
                how: e.Reduction = "sum" if order == "1" else "max"
                return self.over(how, argument, lambda each: e.Call("abs", (each,)))
        return mapped(expr, lambda child: self.entry(child, at))

    def product(self, factors: Factors) -> e.Expr:
        return product(self.entry(*factor) for factor in factors)

    def over(
        self, reduction: e.Reduction, array: e.Expr, change: Callable[[e.Expr], e.Expr]
    ) -> e.Expr:
        ranges, at = self.intervals(shape_of(array))
        return e.Reduce(reduction, e.Domain(ranges), change(self.entry(array, at)))

    def renamed(self, expr: Node) -> Node:
        """The expression binding only new names, so that nothing put into it is captured."""
        return expr_at(expr, {name: e.Index(self.fresh()) for name in sorted(binders_in(expr))})

    def domain(self, domain: e.Domain) -> e.Domain:
        """The ends and conditions in scalars. A set stays whole, and a test for it is a count."""
        ranges = tuple(
            part._replace(first=self.entry(part.first), last=self.entry(part.last))
            if isinstance(part, e.Interval)
            else part
            for part in domain.ranges
        )
        return e.Domain(ranges, tuple(map(self.condition, domain.conditions)))

    def boxed(self, domain: e.Domain, outer: Sequence[e.Range]) -> tuple[Box, dict[str, e.Expr]]:
        """A box for a sum to run along, and the indices that ran over a set, as its entries."""
        intervals, members = counted(domain, self.fresh)
        box = box_around(self.domain(intervals) if members else intervals, outer)
        return box, {index.name: self.entry(entry) for index, entry in members.items()}

    def condition(self, test: e.Condition) -> e.Condition:
        left = self.entry(test.left)
        if "in" not in test.operator:
            return e.Condition(left, test.operator, self.entry(test.right))
        matches = self.over("sum", test.right, lambda member: delta(left, member))
        return e.Condition(matches, ">" if test.operator == "in" else "=", e.ZERO)


def squared(expr: e.Expr) -> e.Expr:
    return e.Power(expr, e.TWO)
