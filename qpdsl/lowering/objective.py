"""P, q and the constant, and what each term of the text adds to them."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qpdsl.algebra.expansion import objective_terms, simplified
from qpdsl.diagnostics import QpdslError, Span
from qpdsl.evaluation.scope import Scope
from qpdsl.ir.normal_form import Polynomial, Term
from qpdsl.ir.standard_form import Contribution, Matrix
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.matrices import NOT_FINITE, first_not_finite, hessian, is_finite, vector
from qpdsl.lowering.parts import Parts, parts_by_row
from qpdsl.lowering.pieces import AnyPiece, Array


class Objective(NamedTuple):
    """½x'Px + q'x + constant."""

    P: Matrix
    q: Array
    constant: Any


def objective_from(polynomial: Polynomial, scope: Scope, columns: Numbering) -> Objective:
    constant, linear, quadratic = parts_by_row([polynomial], scope, columns)
    return Objective(
        hessian(without_row(quadratic), columns.width, scope.exact),
        vector([(columns.width, without_row(linear))], scope.exact),
        vector([(1, constant)], scope.exact)[0],
    )


def without_row(pieces: list[AnyPiece]) -> list[AnyPiece]:
    return [piece._replace(addresses=piece.addresses[1:]) for piece in pieces]


class Ledger:
    """The terms of the objective before any are collected, lowered when first asked about."""

    def __init__(self, scope: Scope, columns: Numbering) -> None:
        self.scope, self.columns = scope, columns

    @cached_property
    def terms(self) -> tuple[list[Span | None], Parts]:
        """A row for each place in the text."""
        groups: dict[Span | None, list[Term]] = {}
        for term in objective_terms(self.scope.model):
            groups.setdefault(term.span, []).append(term)
        parts = parts_by_row(map(simplified, groups.values()), self.scope, self.columns)
        return list(groups), parts

    def contributions(self, i: int, j: int | None) -> tuple[Contribution, ...]:
        """The terms behind P[i, j], or behind q[i] if j is None."""
        spans, _ = self.terms
        amounts = self.amounts(i) if j is None else self.amounts(i, j) + self.amounts(j, i)
        return tuple(Contribution(spans[k], float(amounts[k])) for k in np.flatnonzero(amounts))

    def amounts(self, *columns: int) -> Array:
        """What each place in the text adds to the coefficient of a product of variables."""
        spans, parts = self.terms
        total = np.zeros(len(spans))
        for piece in parts[len(columns)]:
            shape, factors, (row, *addresses), _ = piece.as_box()
            there = np.ones(shape, bool)
            for address, column in zip(addresses, columns, strict=True):
                there &= address.array(shape) == column
            rows, *values = (
                np.broadcast_to(each, shape)[there] for each in (row.array(shape), *factors)
            )
            np.add.at(total, rows, np.prod(values, axis=0))
        return total

    def refuse_infinite(self, objective: Objective) -> None:
        for block in (objective.P, objective.q, np.asarray(objective.constant)):
            if not is_finite(block):
                entry = first_not_finite(block)
                amounts = self.amounts(*entry) + self.amounts(*entry[::-1])
                span = self.terms[0][int(np.argmax(abs(amounts)))]
                raise QpdslError(NOT_FINITE, span or self.scope.model.span)
