"""A hand-derived dual judged against the one that is derived."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from qpdsl.api.dual import Dual
from qpdsl.api.problem import Problem
from qpdsl.api.reading import load
from qpdsl.api.verdict import Mistake, Verdict
from qpdsl.diagnostics import QpdslError
from qpdsl.duality.choices import METHODS, RESTATEMENTS, TEXTBOOK
from qpdsl.ir.model import Model
from qpdsl.render import statement
from qpdsl.render.display import displayed
from qpdsl.render.notation import TEXT
from qpdsl.render.reports import dual_verdict as report
from qpdsl.render.reports.verdict import MAX_SOLVED
from qpdsl.verification.duals import Match, differs_in_facets, matched
from qpdsl.verification.findings import Finding, Slip
from qpdsl.verification.interception import unheard
from qpdsl.verification.invention import invented, varied
from qpdsl.verification.judgement import Judgement
from qpdsl.wording import counted

DRAWS, ATTEMPTS = 3, 40
"""The random data sets on which a dual is judged, and how many are tried to find them."""

VARIATIONS = 8
"""The other data sets on which optimal values that agree are compared again."""

DISTANCES = {True: 0, None: 1, False: 2}
"""How far each answer is from saying that the hand's is the dual."""

OTHER_VARIABLES = "yours differs, but may be the dual in other variables"


class DualMistake(Mistake):
    @property
    def fix(self) -> str:
        return report.headline(self.finding, self.judgement)

    def __str__(self) -> str:
        return "\n".join(report.mistake_lines(self.finding, self.judgement))


@dataclass(frozen=True, eq=False, repr=False)
class DualVerdict(Verdict):
    """`data` holds the random values, if any were needed."""

    about: report.Circumstances = field(kw_only=True)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return [DualMistake(each.finding, self.judgement) for each in super().mistakes]

    @property
    def notes(self) -> list[str]:
        return report.notes(self.judgement, self.about)

    def to_dict(self, solve: bool = False) -> dict[str, Any]:
        mistakes = [{"kind": each.kind, "summary": each.fix} for each in self.mistakes]
        found = {"equivalent": self.equivalent, "reason": self.reason, "mistakes": mistakes}
        return found | {
            "dual": self.about.dual,
            "random": [*self.about.invented],
            "notes": self.notes,
        }

    def to_text(self, solve: bool = False) -> str:
        return report.report_text(self.judgement, self.about)

    def _repr_latex_(self) -> str:
        return displayed(report.report_latex(self.judgement, self.about))


def verify_dual(primal: Problem, hand: Any, seed: int = 0) -> DualVerdict:
    if isinstance(hand, str | os.PathLike):
        hand = load(hand)
    if not isinstance(hand, Problem):
        hint = "give the name of a file that states it, or what qpdsl.parse makes of its text"
        raise QpdslError(f"a {type(hand).__name__} cannot be verified as a dual", hint=hint)
    with unheard():
        return (judged_at_random if primal.model.lacking else judged)(primal, hand, seed)


def judged_at_random(primal: Problem, hand: Problem, seed: int) -> DualVerdict:
    """One draw that tells against the hand decides, and else one that is undecided."""
    primal.dual()  # What has no dual is refused for that, and not for want of fitting data.
    verdicts = []
    for instance, data in islice(instances(primal, seed), DRAWS):
        verdicts.append(replace(judged(instance, hand, seed), data=data))
        if verdicts[-1].equivalent is False:
            break
    if not verdicts:
        message = f"the problem had no optimum on any of {ATTEMPTS} random data sets"
        raise QpdslError(message, hint="give it data, on which the dual can be judged")
    worst = max(reversed(verdicts), key=lambda each: DISTANCES[each.equivalent])
    return replace(worst, about=worst.about._replace(invented=(*worst.data,), draws=len(verdicts)))


def instances(primal: Problem, seed: int) -> Iterator[tuple[Problem, dict[str, Any]]]:
    """Only data on which there is an optimum: infeasible duals are all alike."""
    random = np.random.default_rng(seed)
    for attempt in range(ATTEMPTS):
        data, fits = invented(primal.model, random, attempt), False
        with suppress(QpdslError):
            instance = primal.with_data(**data)
            fits = instance.dual().solve().status == "optimal"
        if fits:
            yield instance, data


def judged(primal: Problem, hand: Problem, seed: int) -> DualVerdict:
    """Matrices that differ may be the dual in other variables, so they alone prove no mistake."""
    hand = with_data_of(primal, hand)
    if not (closest := closest_dual(primal, hand)):
        return by_value(primal.dual(), hand)
    (judgement, scales, _), dual = closest
    in_doubt = judgement.equivalent is False and not differs_in_facets(judgement)
    is_small = len(hand.standard_form().q) <= MAX_SOLVED
    values = optimal_values(dual, hand) if in_doubt or is_small else None
    if in_doubt and not are_apart(values) and not is_apart_elsewhere(primal, hand, seed):
        judgement = replace(judgement, equivalent=None, reason=OTHER_VARIABLES)
    return DualVerdict(judgement, about=report.Circumstances(str(dual), scales, values))


def closest_dual(primal: Problem, hand: Problem) -> tuple[Match, Dual] | None:
    """Among those in as many variables as the hand's."""
    found: list[tuple[Match, Dual]] = []
    for dual in duals_of(primal):
        free = [each.variable.name for each in dual.derivation.multipliers if not each.signed]
        dual.standard_form()  # Errors are placed in the primal's text.
        placed = Problem.from_model(report.with_places(dual.model, hand.model.sense))
        if match := matched(placed.standard_form(), hand.standard_form(), free):
            found.append((match, dual))
            if match.judgement.equivalent:
                break
    return min(found, key=lambda x: (DISTANCES[x[0].judgement.equivalent], x[0].cost), default=None)


def is_apart_elsewhere(primal: Problem, hand: Problem, seed: int) -> bool:
    """Whether the optimal values part on other data, as they do once a wrong bound is reached."""
    random = np.random.default_rng(seed)
    shared = {x.name: primal.data[x.name] for x in hand.model.parameters if x.name in primal.data}
    for _ in range(VARIATIONS if shared else 0):
        data = varied(primal.model, shared, random)
        with suppress(QpdslError):
            values = optimal_values(primal.with_data(**data).dual(), hand.with_data(**data))
            if values and values[0] is not None and are_apart(values):
                return True
    return False


def by_value(dual: Dual, hand: Problem) -> DualVerdict:
    """In other variables, only the optimal value can be compared, and it can only tell against."""
    values, own, theirs = optimal_values(dual, hand), dual.standard_form(), hand.standard_form()
    count = counted(len(theirs.q), "variable")
    counts = f"yours has {count}, and the derived dual has {len(own.q):,}"
    if not are_apart(values):
        judgement = Judgement(own, None, reason=counts)
    else:
        detail = f"The optimal values differ: {counts}."
        judgement = Judgement(own, False, [Finding(Slip.WIDTH, (), detail=detail)])
    return DualVerdict(judgement, about=report.Circumstances(str(dual), {}, values))


def duals_of(primal: Problem) -> Iterator[Dual]:
    """The different duals that textbooks would derive, the usual one first."""
    restatements, texts = set(), set()
    for restated in RESTATEMENTS:
        for method in METHODS:
            choices = restated._replace(**method)
            try:
                dual = Dual.of(primal, choices)
            except QpdslError:
                if choices == TEXTBOOK:
                    raise
                continue
            if method is METHODS[0]:
                if (variables := dual.derivation.form.model.variables) in restatements:
                    break
                restatements.add(variables)
            if (text := statement.statement_text(dual.model)) not in texts:
                texts.add(text)
                yield dual


def optimal_values(dual: Dual, hand: Problem) -> report.Values | None:
    """Both in the sense of the derived dual. None if a solver failed."""
    ours, theirs = dual.solve(), hand.solve()
    if "failed" in (ours.status, theirs.status):
        return None
    return ours.objective, theirs.objective and theirs.objective * dual.model.sign * hand.model.sign


def are_apart(values: report.Values | None) -> bool:
    return values is not None and not report.agree(*values)


def with_data_of(primal: Problem, hand: Problem) -> Problem:
    """The primal's data, and its definitions and sizes where the dual has none of its own."""
    model, own = primal.model, set[str]()
    # A template's kernel is the caller's choice, though it comes as definitions.
    if "kernel" not in primal.data:
        with suppress(QpdslError):
            alone = hand.with_data(**primal.data).model
            own = {*alone.definitions, *alone.functions}
    data = {**{k: v for k, v in definitions_of(model) if k not in own}, **primal.data}
    if "K" in data:
        data.pop("kernel", None)
    hand = hand.with_data(**data)
    sizes = {name: model.values[name] for name in model.sizes if name in model.values}
    unknown = {*hand.model.sizes, *(x.name for x in hand.model.parameters)} - {*hand.model.values}
    return hand.with_data(**{k: sizes[k] for k in unknown & sizes.keys()}) if unknown else hand


def definitions_of(model: Model) -> Iterator[tuple[str, str]]:
    texts = statement.definitions(
        model.definitions, model.functions, statement.printer_for(model, TEXT)
    )
    return zip([*model.definitions, *model.functions], texts, strict=True)
