"""Hand-made matrices judged against a statement: their shapes and types, then their numbers."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import Indices, StandardForm
from qpdsl.verification.auxiliaries import (
    added_columns,
    added_names,
    eliminated,
    partly_split,
    rescaled,
)
from qpdsl.verification.columns import named_columns, stated_order
from qpdsl.verification.comparison import Comparer, Diagnosis, Stated
from qpdsl.verification.condensing import (
    condensed,
    worth_comparing,
)
from qpdsl.verification.findings import Finding, Slip, Undecided, any_refused, cost_of, mistakes_in
from qpdsl.verification.hand import Hand
from qpdsl.verification.judgement import Judgement
from qpdsl.verification.likeliest import Attempt, likeliest
from qpdsl.verification.readings import (
    as_cvxopt_sees,
    assembled,
    first_choice,
    readings,
    type_findings,
    width_of,
    with_short_matrices,
)
from qpdsl.verification.remarks import MAX_NAMED, excuses, remarks
from qpdsl.verification.second_thoughts import (
    MAX_ASCRIBED,
    may_be_reformulated,
    with_mixed_orders,
)
from qpdsl.verification.substitutions import in_parts, without_starts
from qpdsl.wording import listed

OTHER_VARIABLES = "your variables may stand for something else, as u and v do in x = u − v"
OTHER_USE_OF_PARTS = "your variables look like parts, which can be used in more ways than one"

SPLIT = "Your variables were read as parts x⁺, x⁻ ≥ 0, with x = x⁺ − x⁻ and |x| = x⁺ + x⁻."


@np.errstate(over="ignore")  # An entry such as 1e-320 gives ratios that no double holds.
def judge(statement: StandardForm, hand: Hand, variables: Sequence[str] | None = None) -> Judgement:
    if width_of(hand, len(statement.q)) < len(statement.q):
        return in_fewer_variables(statement, hand, variables)
    return in_all_variables(statement, hand, variables)


def in_all_variables(statement: StandardForm, hand: Hand, names: Sequence[str] | None) -> Judgement:
    """As the statement has them, or with parts x⁺ and x⁻ in place of x and |x|."""
    if width_of(hand, len(statement.q)) != len(statement.q):
        return of_other_width(statement, hand)
    whole = judged(statement, hand, named := stated_columns(statement, hand, names))
    settled = whole.equivalent is not None and len(mistakes_in(whole.findings)) <= MAX_ASCRIBED
    if settled or named is not None or not added_names(statement):
        return whole
    if not (split := in_parts(statement, added_columns(statement))):
        return whole
    hand = hand.noting(SPLIT)
    parts = judged(split, hand, None)
    partly = (judged(form, hand, None) for form in partly_split(statement))
    if same := next((each for each in chain([parts], partly) if each.equivalent), None):
        return same
    if cost_of(parts.findings) >= cost_of(whole.findings):
        return whole
    if parts.equivalent is False and not is_plainly_wrong(parts):
        return replace(parts, equivalent=None, reason=OTHER_USE_OF_PARTS)
    return parts


def in_fewer_variables(
    statement: StandardForm, hand: Hand, names: Sequence[str] | None
) -> Judgement:
    """Without added variables that only G uses, without starts, or without what Ax = b gives."""
    width, fewer = width_of(hand, len(statement.q)), eliminated(statement)
    if len(fewer.q) == width_of(hand, len(fewer.q)):
        return in_all_variables(fewer, hand, names)
    forms = [statement] if fewer is statement else [fewer, statement]
    if names is not None:
        for form in forms:
            if found := condensed_as_stated(form, hand, width, names):
                return found
    started = (form for form in map(without_starts, forms) if len(form.q) == width)
    plain = in_all_variables(next(started, fewer), hand, names)
    if plain.equivalent or names is not None:
        return plain
    tried = [found for form in forms if (found := condensed_anyhow(form, hand, width))]
    if same := next((each for each in tried if each.equivalent), None):
        return same
    is_near = plain.comparer and len(mistakes_in(plain.findings)) <= MAX_ASCRIBED
    return tried[0] if tried and not is_near and not added_names(statement) else plain


def condensed_as_stated(
    form: StandardForm, hand: Hand, width: int, names: Sequence[str]
) -> Judgement | None:
    """None unless the names are those of the columns, and the equalities determine the rest."""
    named = named_columns(form, names)
    kept = np.union1d(named, np.flatnonzero(added_columns(form)))
    try:
        smaller = condensed(form, kept) if len(kept) == width and len(form.b) else None
    except Undecided as budget:
        return Judgement(form, None, notes=hand.notes, reason=str(budget))
    return smaller and judged(smaller.form, hand.noting(smaller.note), kept.searchsorted(named))


def condensed_anyhow(form: StandardForm, hand: Hand, width: int) -> Judgement | None:
    """The closest over the variables that may have been kept. It is a no only if all were tried."""
    tried: list[Judgement] = []
    try:
        for smaller in worth_comparing(form, as_cvxopt_sees(hand, width)) if len(form.b) else ():
            if (found := judged(smaller.form, hand.noting(smaller.note), None)).equivalent:
                return found
            tried.append(found)
        reason = next((each.reason for each in tried if each.reason), None)
    except Undecided as budget:
        reason = str(budget)
    closest = min(tried, key=lambda it: (it.order is None, cost_of(it.findings)), default=None)
    if reason is None or (closest and any_refused(closest.findings)):
        return closest
    return replace(closest or Judgement(form, None), equivalent=None, reason=reason)


def is_plainly_wrong(parts: Judgement) -> bool:
    """Since x⁺x⁻ = 0 at an optimum, parts can be used in more ways than the statement's one."""
    if any_refused(parts.findings):
        return True
    few = len(mistakes_in(parts.findings)) <= MAX_ASCRIBED
    return few and parts.optima is not None and bool(parts.optima.moves)


def judged(statement: StandardForm, hand: Hand, named: Indices | None) -> Judgement:
    """Of matrices that have a column for each of the statement's variables."""
    options = readings(hand, len(statement.q))
    choice = first_choice(options)
    comparer = Comparer(Stated(statement, hand.single), assembled(hand, choice), named)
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
        if added and named is None and may_be_reformulated(comparer, seen):
            equivalent, reason = None, OTHER_VARIABLES
        else:
            hand = hand.noting(*excuses(comparer, seen))
    notes = (*hand.notes, *remarks(comparer, hand, equivalent))
    return Judgement(statement, equivalent, findings, notes, reason, comparer, order)


def stated_columns(form: StandardForm, hand: Hand, names: Sequence[str] | None) -> Indices | None:
    """The names in a saved form may be another statement's, and then they say nothing."""
    if names is not None:
        return stated_order(form, names)
    with suppress(QpdslError, TypeError):
        return None if hand.variables is None else stated_order(form, hand.variables)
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
