"""Two standard forms compared: are they one problem, and if not, what are the fewest mistakes?

They are one problem when, in some order of the variables, they have the same feasible set, and
objectives that differ by a positive factor and a constant wherever Ax = b.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Indices, Matrix, StandardForm, Vector
from qpdsl.verification.cones import same_cones
from qpdsl.verification.constraints import constraint_findings
from qpdsl.verification.findings import Finding, Slip, Undecided, cost_of, mistakes_in
from qpdsl.verification.halfspaces import Halfspaces
from qpdsl.verification.invariants import Invariants
from qpdsl.verification.likeness import likely_orders
from qpdsl.verification.objectives import Coefficients, objective_findings
from qpdsl.verification.optima import optima
from qpdsl.verification.orders import TOO_ALIKE, Search
from qpdsl.verification.regions import Region
from qpdsl.verification.restrictions import Restriction, unmasked
from qpdsl.verification.tolerance import DOUBLE, SINGLE

MAX_ORDERS = 200
"""The orders that are compared in full, among those that the invariants leave."""

REORDERING_COST = 0.85
PLAIN_ENOUGH = 1.3
"""No other order is sought for a diagnosis that costs no more than this: one slip."""

OTHER_CONES = (
    "there are second-order cones, and forms with cones are known to be the same only where they"
    " agree row for row"
)


class Diagnosis(NamedTuple):
    order: Indices
    """For each variable of the statement, its column in the other form."""
    findings: list[Finding]

    @property
    def reordered(self) -> bool:
        return bool((self.order != np.arange(len(self.order))).any())

    @property
    def cost(self) -> float:
        return cost_of(self.findings) + REORDERING_COST * self.reordered


class Comparison(NamedTuple):
    equivalent: bool | None
    diagnosis: Diagnosis | None
    """The differences in the closest order found. They are mistakes only if the answer is no."""
    reason: str | None = None
    """Why there is no answer."""


class Stated:
    """The statement's form, and what is learnt of its feasible set over many comparisons."""

    def __init__(self, form: StandardForm, single: bool) -> None:
        self.form, self.precision = form, SINGLE if single or form.single else DOUBLE
        self.region = Region(Halfspaces.of(form), self.precision)


class Comparer:
    """The forms have equally many variables. `listed` names the other's first columns."""

    def __init__(self, stated: Stated, other: StandardForm, listed: Indices | None = None) -> None:
        self.statement, self.region, self.precision = stated.form, stated.region, stated.precision
        self.stated, self.other, self.written = stated, other, Halfspaces.of(other)
        self.listed = np.arange(0) if listed is None else listed
        self.tried: dict[bytes, Diagnosis] = {}

    def with_other(self, other: StandardForm) -> Comparer:
        return Comparer(self.stated, other, self.listed)

    @cached_property
    def other_region(self) -> Region:
        return Region(self.written, self.precision)

    def compare(self) -> Comparison:
        reason = OTHER_CONES if self.statement.cones or self.other.cones else None
        try:
            for candidate in self.possible():
                if self.is_same(diagnosis := self.diagnosed(candidate)):
                    return Comparison(True, diagnosis)
        except Undecided as budget:
            reason = str(budget)
        closest = self.closest()
        if closest and self.is_same(closest):
            return Comparison(True, closest)
        if reason or not closest:
            return Comparison(None, closest, reason or "no order of the variables could be judged")
        return Comparison(False, closest)

    def is_same(self, diagnosis: Diagnosis) -> bool:
        return not mistakes_in(diagnosis.findings) and same_cones(
            self.statement, self.other, diagnosis.order, self.precision
        )

    def possible(self) -> Iterator[Indices]:
        """Every order in which the forms could be the same, the plainest first."""
        if len(self.listed) == len(self.other.q):
            yield self.plain_order
            return
        self.try_out([self.plain_order])
        yield from [diagnosis.order for diagnosis in self.tried.values()]
        sides = Invariants(self.statement, self.region), Invariants(self.other, self.other_region)
        for count, order in enumerate(Search(*sides).orders(self.listed)):
            if count == MAX_ORDERS:
                raise Undecided(TOO_ALIKE)
            yield order

    @cached_property
    def plain_order(self) -> Indices:
        return self.as_listed(np.arange(len(self.other.q)))

    def as_listed(self, order: Indices) -> Indices:
        """The order, but with the listed variables first."""
        ranks = order + len(order)
        ranks[self.listed] = np.arange(len(self.listed))
        return np.argsort(np.argsort(ranks))

    def closest(self) -> Diagnosis | None:
        """The shortest diagnosis, over the orders that look likely."""
        self.try_out([self.plain_order])
        settled = len(self.listed) == len(self.other.q)
        if not settled and not any(d.cost <= PLAIN_ENOUGH for d in self.tried.values()):
            sides = (self.statement, self.region.spaces), (self.other, self.written)
            self.try_out(map(self.as_listed, likely_orders(*sides)))
        ranked = sorted(self.tried.values(), key=lambda d: (not self.is_same(d), d.cost))
        return ranked[0] if ranked else None

    def try_out(self, orders: Iterable[Indices]) -> None:
        for order in orders:
            with suppress(Undecided):
                self.diagnosed(order)

    def diagnosed(self, order: Indices) -> Diagnosis:
        if (key := order.tobytes()) not in self.tried:
            written = self.written.in_order(order)
            rows = constraint_findings(self.region, self.statement.layout, written, order)
            findings = [*self.in_objective(order), *rows]
            exact = not mistakes_in(findings)
            self.tried[key] = Diagnosis(order, [self.held(f, order, exact) for f in findings])
        return self.tried[key]

    def in_objective(self, order: Indices) -> list[Finding]:
        statement, precision = self.statement, self.precision
        P, q = reordered(self.other.P, self.other.q, order)

        def explained(coefficients: Coefficients) -> list[Finding]:
            return objective_findings(coefficients, statement.sign < 0, order, precision)

        coefficients = Coefficients.of(statement, P, q, precision)
        findings = explained(coefficients)
        if not findings or not (flat := self.region.flat).rank:
            return findings
        ours, theirs = Restriction.of(statement.P, statement.q, flat), Restriction.of(P, q, flat)
        if ours.factor_to(theirs, precision):
            return []
        if cost_of(findings) < 3:
            return findings
        return min(
            [findings, *map(explained, unmasked(coefficients, flat, precision))], key=cost_of
        )

    def held(self, finding: Finding, order: Indices, alone: bool) -> Finding:
        """A liberty becomes a mistake where it does harm. Beside mistakes, that cannot be told."""
        if alone and finding.slip is Slip.SMALL_RIDGE:
            moves = optima(self.statement, self.other, order).moves
            if moves is None:
                raise Undecided("P has a small ridge, and no solver could say if the optimum moves")
            return finding._replace(slip=Slip.RIDGE, cost=1.0) if moves else finding
        if alone and finding.slip is Slip.ROUNDED and finding.written:
            ours, theirs = (
                region.interior and region.interior.hull.dimension
                for region in (self.region, self.other_region)
            )
            return finding if ours == theirs else finding._replace(slip=Slip.COARSE, cost=1.0)
        return finding


def reordered(P: Matrix, q: Vector, order: Indices) -> tuple[Matrix, Vector]:
    unmoved = (order == np.arange(len(order))).all()
    return (P, q) if unmoved else (P[order][:, order], q[order])
