"""Hand-made matrices judged against a statement: their shapes and types, then their numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import StandardForm, dense
from qpdsl.verification.auxiliaries import added_columns, added_names, eliminated, rescaled
from qpdsl.verification.columns import named_columns
from qpdsl.verification.comparison import Comparer, Diagnosis, Stated
from qpdsl.verification.findings import Finding, Slip, cost_of, mistakes_in
from qpdsl.verification.hand import Hand
from qpdsl.verification.optima import Optima, optima
from qpdsl.verification.readings import (
    SIDES,
    Reading,
    assembled,
    misshapen,
    readings,
    type_findings,
    width_of,
    without_made_up,
)
from qpdsl.verification.regions import bare_form
from qpdsl.verification.second_thoughts import (
    MAX_ASCRIBED,
    fitting_order,
    may_be_reformulated,
    negated_variables,
    with_mixed_orders,
)
from qpdsl.verification.substitutions import in_parts, without_starts
from qpdsl.verification.tolerance import Indices
from qpdsl.verification.witnesses import Witness, witness

OTHER_VARIABLES = "your variables may stand for something else, as u and v do in x = u − v"
OTHER_USE_OF_PARTS = "your variables look like parts, which can be used in more ways than one"

SPLIT = "Your variables were read as parts x⁺, x⁻ ≥ 0, with x = x⁺ − x⁻ and |x| = x⁺ + x⁻."

MAX_NAMED = 6
MAX_RANKED = 500
"""The side of the largest matrix whose rank is found, just for a note."""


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
        if any(map(is_refused, self.findings)):
            return None
        return witness(self.comparer, self.order)

    @cached_property
    def optima(self) -> Optima | None:
        """None where cvxopt would refuse the matrices."""
        if self.comparer is None or self.order is None or any(map(is_refused, self.findings)):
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
    if any(map(is_refused, parts.findings)):
        return True
    few = len(mistakes_in(parts.findings)) <= MAX_ASCRIBED
    return few and parts.optima is not None and bool(parts.optima.moves)


def judged(statement: StandardForm, hand: Hand, listed: Indices | None) -> Judgement:
    """Of matrices that have a column for each of the statement's variables."""
    stated, options = Stated(statement, hand.single), readings(hand, len(statement.q))
    choice = [part[0] for part in options]
    comparer = Comparer(stated, assembled(hand, choice), listed)
    equivalent, diagnosis, reason = comparer.compare()
    added = added_names(statement)
    if not equivalent and diagnosis:
        form = rescaled(comparer.other, statement, diagnosis) if added else None
        if form and (comparison := (other := Comparer(stated, form, listed)).compare()).equivalent:
            comparer, hand = other, hand.noting(f"Your {added} is a multiple of the statement's.")
            equivalent, diagnosis, reason = comparison
        else:
            diagnosis = with_mixed_orders(comparer, diagnosis)
    best = likeliest(Attempt(choice, diagnosis), options, stated, hand, listed)
    findings = [*type_findings(hand), *with_short_matrices(best.findings, hand)]
    order = best.diagnosis.order if best.diagnosis else None
    if any(map(is_refused, findings)):
        equivalent, reason = False, None
    elif equivalent is False and order is not None:
        seen = Diagnosis(order, findings)
        if added and listed is None and may_be_reformulated(comparer, seen):
            equivalent, reason = None, OTHER_VARIABLES
        else:
            hand = hand.noting(*excuses(stated, comparer, seen))
    notes = (*hand.notes, *remarks(comparer, hand, equivalent))
    return Judgement(statement, equivalent, findings, notes, reason, comparer, order)


def likeliest(
    best: Attempt, options: list[list[Reading]], stated: Stated, hand: Hand, listed: Indices | None
) -> Attempt:
    """Each part is read in its other ways in turn, and the way with the fewest mistakes stays."""
    for k, part in enumerate(options):
        for reading in part[1:]:
            if mistakes_in(best.findings) and best.cost > cost_of(reading.findings):
                choice = [*best.choice[:k], reading, *best.choice[k + 1 :]]
                other = Comparer(stated, assembled(hand, choice), listed)
                best = min(best, Attempt(choice, other.closest()), key=lambda it: it.cost)
    return best


def excuses(stated: Stated, comparer: Comparer, seen: Diagnosis) -> Iterator[str]:
    """Other meanings of the columns, by which all would be right."""
    if negated := negated_variables(stated, comparer, seen):
        yield f"All is right if you meant the negative of {first_few(negated)}."
    elif (order := fitting_order(stated, comparer)) is not None:
        names = [stated.form.variables[k] for k in np.argsort(order)]
        yield f"All is right if your columns are {first_few(names)}, and not as you stated."


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:MAX_NAMED]) + ", …" * (len(names) > MAX_NAMED)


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


def is_refused(finding: Finding) -> bool:
    """Whether it is a shape or a type that cvxopt would raise an error for."""
    return finding.slip.kind in ("shape", "integer-type", "transposed") and not finding.cells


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
    finding = Finding(Slip.WIDTH, blocks, detail=f"The {counts}: {first_few(sizes)}")
    return Judgement(statement, False, faults if added else [finding, *faults], hand.notes)


def with_short_matrices(findings: list[Finding], hand: Hand) -> list[Finding]:
    """Where h is longer than G by just the rows that are missing, the one mistake is in G."""
    for name, side in SIDES.items():
        shape = [f for f in findings if f.slip is Slip.SHAPE and f.blocks == (side,)]
        missing = [f for f in findings if f.slip is Slip.MISSING and side in f.blocks]
        if shape and missing:
            matrix, rows = hand.blocks.get(name), tuple(row for f in missing for row in f.stated)
            height = 0 if matrix is None else matrix.shape[0] if matrix.ndim == 2 else 1
            if side in hand.blocks and height + len(rows) == np.prod(hand.blocks[side].shape):
                short = misshapen(name, matrix, (height + len(rows), width_of(hand)))
                gone = {id(finding) for finding in shape + missing}
                findings = [
                    short._replace(stated=rows),
                    *(f for f in findings if id(f) not in gone),
                ]
    return findings


def remarks(comparer: Comparer, hand: Hand, equivalent: bool | None) -> Iterator[str]:
    form, region = comparer.other, comparer.region
    if not equivalent:
        if added := added_names(comparer.statement):
            yield f"The statement's matrices have variables besides its own: {added}."
        return
    if "h" in hand.types and np.isinf(form.h).any():
        yield "cvxopt fails on an infinite entry of h: leave that row out."
    if is_rank_deficient(form):
        yield (
            "cvxopt may stop with a rank error: the equalities are dependent, or there is a"
            " direction that no matrix acts on."
        )
    if vars(region).get("interior", True) is None:
        yield "Neither has a feasible point on this data, so their constraints cannot differ."


def is_rank_deficient(form: StandardForm) -> bool:
    """Whether rank A < p or rank [P; G; A] < n. A variable with a bound cannot lower the second."""
    if 1 < len(form.b) <= MAX_RANKED and np.linalg.matrix_rank(dense(form.A)) < len(form.b):
        return True
    G = sp.csr_array(form.G)
    free = np.setdiff1d(np.arange(len(form.q)), G[np.diff(G.indptr) == 1].indices)
    if not 0 < len(free) <= MAX_RANKED or len(form.q) + len(form.h) > 20 * MAX_RANKED:
        return False
    stacked = np.vstack([dense(block[:, free]) for block in (form.P, G, form.A)])
    return bool(np.linalg.matrix_rank(stacked) < len(free))
