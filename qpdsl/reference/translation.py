"""Expressions of a model as fields, following the way in which they are written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation import matrices
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.reductions import factors_of, nested
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import OWN, Tensor, joint_sizes
from qpdsl.ir import expressions as e
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import has_variables, span_of
from qpdsl.reference.atoms import Atoms
from qpdsl.reference.columns import Columns, Expression
from qpdsl.reference.fields import (
    PRODUCTS,
    Field,
    Nest,
    added,
    entries,
    numbering,
    padded,
    rows_of,
    stacked,
)
from qpdsl.reference.notation import in_indices

HELD = "#held"


class Place(NamedTuple):
    grid: Grid
    domains: tuple[e.Domain, ...]
    """Those that made the grid. An atom is the same wherever they are."""


class Translation:
    atoms: Atoms
    """Set when every constraint has been translated, and before any atom is built."""

    def __init__(self, scope: Scope, columns: Columns) -> None:
        self.scope, self.columns = scope, columns
        self.known: dict[tuple[e.Expr, tuple[e.Domain, ...]], Field] = {}
        self.stand_ins: dict[str, Field] = {}
        """Variables that are expressions in others."""

    def field(self, expr: e.Expr, place: Place) -> Field:
        if not has_variables(expr):
            return Field.constant(self.scope.tensor(expr, place.grid))
        match expr:
            case e.Variable(name, shape):
                sizes = dict(enumerate(self.scope.lengths(shape), OWN))
                return self.stand_ins.get(name) or Field.columns(self.columns.start_of[name], sizes)
            case e.Add(terms, weights):
                return self.sum(terms, weights, place)
            case e.Power(e.Norm(_, "2")) | e.Norm() | e.Total() | e.Dot() | e.Outer():
                return self.field(in_indices(expr, self.scope, place.grid.ndim), place)
            case e.Multiply() | e.Divide() | e.Power():
                return self.product(expr, Nest(place.grid, {}, place.grid), place)
            case e.Reduce("sum", domain, body):
                nest, inside = self.inside(domain, place)
                if not isinstance(body, e.Add):
                    return self.product(body, nest, inside)
                sums = [self.product(term, nest, inside) for term in body.terms]
                return added(sums, list(map(float, body.weights)))
            case e.Reduce() | e.Call():
                if (expr, place.domains) not in self.known:
                    self.known[expr, place.domains] = self.atom(expr, place)
                return self.known[expr, place.domains]
        return self.rearranged(expr, place)

    def inside(self, domain: e.Domain, place: Place) -> tuple[Nest, Place]:
        grid, homes = nested(domain, self.scope, place.grid)
        return Nest(grid, homes, place.grid), Place(grid, (*place.domains, domain))

    def sum(self, terms: Sequence[e.Expr], weights: Sequence[Fraction], place: Place) -> Field:
        """Monomials in scalar variables, of which there may be thousands, make one row at once."""
        found = [(self.monomial(x), x, float(w)) for x, w in zip(terms, weights, strict=True)]
        columns = [column for column, _, _ in found if column]
        row = rows_of(0, columns, [weight for column, _, weight in found if column], 1)
        others = [(self.field(x, place), weight) for column, x, weight in found if not column]
        fields, factors = zip((Field(row, Tensor(0)), 1.0), *others, strict=True)
        return added(fields, factors) if others else fields[0]

    def monomial(self, expr: e.Expr) -> int | None:
        match expr:
            case e.Variable(name, ()) if name not in self.stand_ins:
                return self.columns.start_of[name]
            case e.Power(e.Variable() as base):
                return self.monomial(e.Multiply((base, base)))
            case e.Multiply((e.Variable() as left, e.Variable() as right)):
                a, b = self.monomial(left), self.monomial(right)
                return a * PRODUCTS + b if a and b else None
        return None

    def product(self, expr: e.Expr, nest: Nest, place: Place) -> Field:
        """The sum of a product over the inner axes of the nest."""
        factors = list(factors_of(expr))
        constants = tuple(factor for factor in factors if not has_variables(factor))
        varying = [factor for factor in factors if has_variables(factor)]
        match varying:
            case [e.Power(e.Norm(_, "2"))]:
                pass
            case [e.Power(e.Call("abs", (base,)) | base)]:
                varying = [base, base]
        weight = self.scope.tensor(e.Multiply((e.ONE, *constants)), nest.grid)
        fields = {factor: self.field(factor, place) for factor in dict.fromkeys(varying)}
        terms = nest.summands(weight, [fields[factor].numbers for factor in varying])
        sums, weights = terms.sums, terms.weights
        if len(varying) == 2:
            starts = {factor: self.columns.add_factors(x.rows) for factor, x in fields.items()}
            left, right = (starts[x] + row for x, row in zip(varying, terms.factors, strict=True))
            rows = rows_of(sums, left * PRODUCTS + right, weights, terms.size)
        elif len(varying) == 1:
            term, column, value = entries(fields[varying[0]].rows[terms.factors[0]])
            rows = rows_of(sums[term], column, weights[term] * value, terms.size)
        elif varying:
            raise QpdslError("this has a degree above 2", span_of(expr))
        else:
            rows = rows_of(sums, 0, weights, terms.size)
        return Field(rows, numbering(terms.sizes))

    def atom(self, expr: e.Reduce | e.Call, place: Place) -> Field:
        if isinstance(expr, e.Reduce):
            nest, inside = self.inside(expr.domain, place)
            body = self.field(expr.body, inside)
            terms = nest.summands(Tensor(1.0), [body.numbers])
            if len(np.unique(terms.sums)) < terms.size:
                raise QpdslError(f"this is the {expr.reduction} of nothing", expr.span)
            kind, sizes, rows = str(expr.reduction), terms.sizes, body.rows
            table = terms.factors[0][padded(terms.sums, terms.size)[0]]
        else:
            fields = [self.field(argument, place) for argument in expr.arguments]
            kind, sizes = expr.function, joint_sizes(field.numbers for field in fields)
            rows = stacked([field.listed(sizes) for field in fields])
            table = np.arange(rows.shape[0]).reshape(len(fields), -1).T

        def build() -> Expression:
            if kind == "abs":
                return self.atoms.absolute(rows)
            if kind == "sqrt":
                return self.atoms.square_roots(rows)
            if isinstance(expr, e.Call):
                return self.atoms.entrywise(kind, [rows[piece] for piece in table.T])
            return self.atoms.extremes(kind, rows[table.ravel()], table.shape[1])

        return Field.columns(self.columns.add_atom(len(table), build), sizes)

    def rearranged(self, expr: e.Expr, place: Place) -> Field:
        """What only moves entries about is evaluated on the numbers of their rows, from 1."""
        moving: e.Expr
        match expr:
            case e.Array(items, sizes):
                fields = [self.field(item, place) for item in items]
                starts = np.cumsum([0, *(field.rows.shape[0] for field in fields)])
                indices = [
                    x.numbers._replace(data=x.numbers.data + int(start))
                    for x, start in zip(fields, starts, strict=False)
                ]
                index = matrices.stacked(indices, sizes, exact=False)
                return Field(stacked([x.rows for x in fields]), whole(index))
            case e.Entry(base):
                held, moving = self.field(base, place), replace(expr, base=holder(base))
            case e.MatrixOp(_, argument):
                held, moving = self.field(argument, place), replace(expr, argument=holder(argument))
            case e.Table(ranges, body):
                held = self.field(body, self.inside(e.Domain(ranges), place)[1])
                moving = replace(expr, body=holder(body))
            case _:
                raise QpdslError("this cannot hold a variable", span_of(expr))
        numbers = Tensor(held.numbers.data + 1.0, held.numbers.over)
        index = self.scope.tensor(moving, replace(place.grid, arguments={HELD: numbers}))
        return Field(stacked([rows_of(0, 0, 0.0, 1), held.rows]), whole(index))


def holder(expr: e.Expr) -> e.Expr:
    return e.Parameter(HELD, shape_of(expr))


def whole(index: Tensor) -> Tensor:
    return Tensor(np.asarray(index.dense().data).astype(np.int64)[()], index.over)
