"""A hand-derived dual against the derived one, whose multipliers may be negated or rescaled."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Columns, StandardForm
from qpdsl.verification.comparison import Comparer, Stated
from qpdsl.verification.findings import Slip, mistakes_in
from qpdsl.verification.judgement import Judgement
from qpdsl.verification.substitutions import restated, selection

MAX_SIGNS = 64
"""The choices of signs that are tried for the multipliers of equalities."""

TOO_MANY_SIGNS = f"the equalities' multipliers can be negated in more than {MAX_SIGNS} ways"

FEWER_SIDES, MORE_SIDES = {Slip.MISSING, Slip.ONE_SIDE}, {Slip.EXTRA, Slip.BOTH_SIDES}


class Match(NamedTuple):
    judgement: Judgement
    scales: Mapping[str, Any]
    """What each of the dual's variables was multiplied by, where that is not 1: a number, or one
    for each entry."""
    cost: float


def matched(dual: StandardForm, hand: StandardForm, free: Collection[str]) -> Match | None:
    """The closest comparison, or None if the sizes differ. Those in `free` may be negated."""
    used, theirs = used_columns(dual), in_columns(hand, used_columns(hand))
    if len(used) != len(theirs.q):
        return None
    names = [each.name for each in dual.layout.columns if each.name in free]
    signs = list(islice(choices_of_signs(names), MAX_SIGNS + 1))

    def match_at(scales: Mapping[str, Any]) -> Match:
        ours = in_columns(dual, used, scales)
        comparer = Comparer(Stated(ours, hand.single), theirs)
        equivalent, diagnosis, reason = comparer.compare()
        findings, order = (diagnosis.findings, diagnosis.order) if diagnosis else ([], None)
        judgement = Judgement(ours, equivalent, findings, (), reason, comparer, order)
        return Match(judgement, scales, diagnosis.cost if diagnosis else np.inf)

    found = []
    for match in map(match_at, signs[:MAX_SIGNS]):
        if match.judgement.equivalent:
            return match
        found.append(match)
    # Scales are fitted to the hand's numbers, and would hide a mistake in them: they only accept.
    if (scales := proportions(dual, hand)) and (match := match_at(scales)).judgement.equivalent:
        return match
    closest = min(found, key=lambda match: match.cost)
    reasons = [each.judgement.reason for each in found if each.judgement.equivalent is None]
    if reason := next(iter(reasons), TOO_MANY_SIGNS if len(signs) > MAX_SIGNS else None):
        return closest._replace(
            judgement=replace(closest.judgement, equivalent=None, reason=reason)
        )
    return closest


def differs_in_facets(judgement: Judgement) -> bool:
    """Whether constraints are only missing, or only added, which no change of variables does."""
    if judgement.comparer is None:
        return False
    forms = judgement.statement, judgement.comparer.other
    ours, theirs = (len(form.h) + 2 * len(form.b) for form in forms)
    slips = {each.slip for each in mistakes_in(judgement.findings)}
    return ours != theirs and slips <= (FEWER_SIDES if theirs < ours else MORE_SIDES)


def choices_of_signs(names: Sequence[str]) -> Iterator[dict[str, float]]:
    """None negated, then all, and then the mixtures."""
    for count in dict.fromkeys([0, len(names), *range(1, len(names))]):
        yield from (dict.fromkeys(chosen, -1.0) for chosen in combinations(names, count))


def proportions(dual: StandardForm, hand: StandardForm) -> dict[str, Any]:
    """The scales at which the linear terms would agree, as for the 2λα or y_i α_i of some books."""
    ours, theirs = dual.layout.columns, hand.layout.columns
    if [each.shape for each in ours] != [each.shape for each in theirs]:
        return {}
    scales = {}
    for each in ours:
        own, other = (form.q[each.start : each.stop] for form in (dual, hand))
        telling = own * other != 0
        ratios = other[telling] / own[telling]
        if not np.allclose(ratios, 1):
            alike = np.allclose(ratios, ratios[0])
            if not alike and not telling.all():
                return {}
            scales[each.name] = float(ratios[0]) if alike else ratios
    return scales


def used_columns(form: StandardForm) -> Any:
    """A multiplier with a condition on its index has entries that nothing uses."""
    sizes = (np.ravel(abs(block).sum(axis=0)) for block in (form.P, form.G, form.A))
    return np.flatnonzero(sum(sizes, np.abs(form.q)))


def in_columns(form: StandardForm, kept: Any, scales: Mapping[str, Any] = {}) -> StandardForm:
    """The form in some of its columns, with x = scale · the new variable."""
    if len(kept) == len(form.q) and not scales:
        return form
    each_scale = [np.full(c.stop - c.start, scales.get(c.name, 1.0)) for c in form.layout.columns]
    T = sp.diags_array(np.concatenate(each_scale)) @ selection(kept, len(form.q))
    return restated(form, T, (Columns(form.variables[old], new) for new, old in enumerate(kept)))
