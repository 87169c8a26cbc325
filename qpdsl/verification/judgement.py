"""Hand-made matrices judged against a statement: their shapes and types, then their numbers."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import StandardForm
from qpdsl.verification.auxiliaries import added_columns, added_names, eliminated, rescaled
from qpdsl.verification.columns import named_columns
from qpdsl.verification.comparison import Comparer, Diagnosis, Stated
from qpdsl.verification.findings import Finding, Slip, any_refused, cost_of, mistakes_in
from qpdsl.verification.hand import Hand
from qpdsl.verification.optima import Optima, optima
from qpdsl.verification.readings import (
    Reading,
    assembled,
    readings,
    type_findings,
    width_of,
    with_short_matrices,
    without_made_up,
)
from qpdsl.verification.regions import bare_form
from qpdsl.verification.remarks import MAX_NAMED, excuses, remarks
from qpdsl.verification.second_thoughts import (
    MAX_ASCRIBED,
    may_be_reformulated,
    with_mixed_orders,
)
from qpdsl.verification.substitutions import in_parts, without_starts
from qpdsl.verification.tolerance import Indices
from qpdsl.verification.witnesses import Witness, witness
from qpdsl.wording import listed

OTHER_VARIABLES = "your variables may stand for something else, as u and v do in x = u − v"
OTHER_USE_OF_PARTS = "your variables look like parts, which can be used in more ways than one"

SPLIT = "Your variables were read as parts x⁺, x⁻ ≥ 0, with x = x⁺ − x⁻ and |x| = x⁺ + x⁻."


@dataclass(frozen=True, eq=False)
class Judgement:
    statement: StandardForm
    equivalent: bool | None
    findings: Sequence[Finding] = ()
    """Mistakes if the answer is no, mere differences if there is none, and liberties."""
    notes: Sequence[str] = ()
    reason: str | None = None
    comparer: Comparer | None = None
    order: Indices | None = None
    """With the comparer: the numbers that were compared, and in what order."""
    trials: int = 0
    varied: Sequence[str] = ()
    """The draws of random data up to and including the one judged, and the names drawn."""

    @property
    def variables(self) -> list[str] | None:
        """The statement's variable for each column of the hand-made form."""
        labels = self.statement.variables
        return None if self.order is None else [labels[k] for k in np.argsort(self.order)]

    @cached_property
    def witness(self) -> Witness | None:
        if self.equivalent is not False or self.comparer is None or self.order is None:
            return None
        if any_refused(self.findings):
            return None
        return witness(self.comparer, self.order)

    @cached_property
    def optima(self) -> Optima | None:
        """None where cvxopt would refuse the matrices."""
        if self.comparer is None or self.order is None or any_refused(self.findings):
            return None
        return optima(self.statement, self.comparer.other, self.order)


class Attempt(NamedTuple):
    """A choice of readings, and what is wrong with the numbers if they are read so."""

    choice: list[Reading]
    diagnosis: Diagnosis | None

    @property
    def findings(self) -> list[Finding]:
        layout = [finding for reading in self.choice for finding in reading.findings]
        return layout + without_made_up(
            self.diagnosis.findings if self.diagnosis else [], self.choice
        )

    @property
    def cost(self) -> float:
        if self.diagnosis is None:
            return np.inf
        return self.diagnosis._replace(findings=self.findings).cost


@np.errstate(over="ignore")  # An entry such as 1e-320 gives ratios that no double holds.
def judge(statement: StandardForm, hand: Hand, variables: Sequence[str] | None = None) -> Judgement:
    statement = narrowed(statement, hand)
    if width_of(hand, len(statement.q)) != len(statement.q):
        return of_other_width(statement, hand)
    whole = judged(statement, hand, listed := stated_columns(statement, hand, variables))
    settled = whole.equivalent is not None and len(mistakes_in(whole.findings)) <= MAX_ASCRIBED
    if settled or listed is not None or not added_names(statement):
        return whole
    split = in_parts(statement, added_columns(statement))
    parts = split and judged(split, hand.noting(SPLIT), None)
    if not parts or (not parts.equivalent and cost_of(parts.findings) >= cost_of(whole.findings)):
        return whole
    if parts.equivalent is False and not is_plainly_wrong(parts):
        return replace(parts, equivalent=None, reason=OTHER_USE_OF_PARTS)
    return parts


def is_plainly_wrong(parts: Judgement) -> bool:
    """Since x⁺x⁻ = 0 at an optimum, parts can be used in more ways than the statement's one."""
    if any_refused(parts.findings):
        return True
    few = len(mistakes_in(parts.findings)) <= MAX_ASCRIBED
    return few and parts.optima is not None and bool(parts.optima.moves)


def judged(statement: StandardForm, hand: Hand, listed: Indices | None) -> Judgement:
    """Of matrices that have a column for each of the statement's variables."""
    options = readings(hand, len(statement.q))
    choice = [part[0] for part in options]
    comparer = Comparer(Stated(statement, hand.single), assembled(hand, choice), listed)
    equivalent, diagnosis, reason = comparer.compare()
    added = added_names(statement)
    if not equivalent and diagnosis:
        form = rescaled(comparer.other, statement, diagnosis) if added else None
        if form and (comparison := (other := comparer.with_other(form)).compare()).equivalent:
            comparer, hand = other, hand.noting(f"Your {added} is a multiple of the statement's.")
            equivalent, diagnosis, reason = comparison
        else:
            diagnosis = with_mixed_orders(comparer, diagnosis)
    best = likeliest(Attempt(choice, diagnosis), options, comparer, hand)
    findings = [*type_findings(hand), *with_short_matrices(best.findings, hand)]
    order = best.diagnosis.order if best.diagnosis else None
    if any_refused(findings):
        equivalent, reason = False, None
    elif equivalent is False and order is not None:
        seen = Diagnosis(order, findings)
        if added and listed is None and may_be_reformulated(comparer, seen):
            equivalent, reason = None, OTHER_VARIABLES
        else:
            hand = hand.noting(*excuses(comparer, seen))
    notes = (*hand.notes, *remarks(comparer, hand, equivalent))
    return Judgement(statement, equivalent, findings, notes, reason, comparer, order)


def likeliest(best: Attempt, options: list[list[Reading]], first: Comparer, hand: Hand) -> Attempt:
    """Each part is read in its other ways in turn, and the way with the fewest mistakes stays."""
    for k, part in enumerate(options):
        for reading in part[1:]:
            if mistakes_in(best.findings) and best.cost > cost_of(reading.findings):
                choice = [*best.choice[:k], reading, *best.choice[k + 1 :]]
                other = first.with_other(assembled(hand, choice))
                best = min(best, Attempt(choice, other.closest()), key=lambda it: it.cost)
    return best


def narrowed(statement: StandardForm, hand: Hand) -> StandardForm:
    """Without columns that are none of the user's choosing, if the hand-made form has fewer."""
    if width_of(hand, len(statement.q)) >= len(statement.q):
        return statement
    fewer = eliminated(statement)
    forms = (fewer, without_starts(statement), without_starts(fewer))
    return next((form for form in forms if width_of(hand, len(form.q)) == len(form.q)), fewer)


def as_understood(hand: Hand) -> tuple[StandardForm, list[str]]:
    """The form that cvxopt would see, and notes. Shapes that leave it in doubt are refused."""
    options = readings(hand, width_of(hand))
    choice = [part[0] for part in options]
    for reading in choice:
        if reading.made_up:
            raise QpdslError(reading.findings[-1].detail, hint=Slip.SHAPE.fix)
    faults = (*type_findings(hand), *(f for reading in choice for f in reading.findings))
    notes = [*hand.notes, *(f"cvxopt would refuse this: {fault.detail}." for fault in faults)]
    if len(options[0]) > 1:
        notes.append("P is not symmetric, and cvxopt reads only its lower triangle.")
    form = assembled(hand, choice)
    limited = form.h != np.inf
    return bare_form(
        form.P, form.q, form.G[limited], form.h[limited], form.A, form.b, form.cones
    ), notes


def stated_columns(form: StandardForm, hand: Hand, names: Sequence[str] | None) -> Indices | None:
    """The names in a saved form may be another statement's, and then they say nothing."""
    if names is not None:
        return named_columns(form, names)
    with suppress(QpdslError, TypeError):
        return None if hand.variables is None else named_columns(form, hand.variables)
    return None


def of_other_width(statement: StandardForm, hand: Hand) -> Judgement:
    n, added, faults = len(statement.q), added_names(statement), list(type_findings(hand))
    counts = f"matrices have {width_of(hand, n)} columns, and the statement's have {n}"
    if added and not faults:
        reason = f"the {counts}, with {added} added to its own variables; there are other ways"
        return Judgement(statement, None, notes=hand.notes, reason=reason)
    groups = statement.layout.columns
    sizes = [f"{c.name} ({c.stop - c.start})" if c.axes else c.name for c in groups]
    blocks = tuple(name for name in "PqGA" if name in hand.blocks)
    finding = Finding(Slip.WIDTH, blocks, detail=f"The {counts}: {listed(sizes, MAX_NAMED)}")
    return Judgement(statement, False, faults if added else [finding, *faults], hand.notes)
