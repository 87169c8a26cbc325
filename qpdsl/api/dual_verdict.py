"""A hand-derived dual judged against the one that is derived."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from qpdsl.api.dual import Dual
from qpdsl.api.problem import Problem
from qpdsl.api.reading import load
from qpdsl.api.verdict import Mistake, Verdict
from qpdsl.diagnostics import QpdslError
from qpdsl.duality.choices import TEXTBOOK, Choices
from qpdsl.ir.model import Model
from qpdsl.render import statement
from qpdsl.render.display import displayed
from qpdsl.render.notation import TEXT
from qpdsl.render.reports import dual_verdict as report
from qpdsl.render.reports.verdict import MAX_SOLVED
from qpdsl.verification.duals import Match, matched
from qpdsl.verification.findings import Finding, Slip, mistakes_in
from qpdsl.verification.interception import unheard
from qpdsl.verification.invention import invented
from qpdsl.verification.judgement import Judgement

DRAWS, ATTEMPTS = 3, 40
"""The random data sets on which a dual is judged, and how many are tried to find them."""

PRIMALS = tuple(
    Choices(splitting=splitting, residuals=residuals)
    for splitting in (True, False)
    for residuals in (None, True, False)
)
METHODS = tuple(
    {"definite": definite, "solving": solving, "dropping": dropping}
    for dropping in (True, False)
    for definite, solving in ((False, True), (True, True), (False, False))
)
"""A textbook restates the primal in one of those ways, and then takes one of these methods."""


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
        if not primal.model.lacking:
            return judged(primal, hand)
        primal.dual()  # What has no dual is refused for that, and not for want of fitting data.
        verdict = None
        for draws, (instance, data) in enumerate(instances(primal, seed), 1):
            latest = replace(judged(instance, hand), data=data)
            # One draw that is undecided leaves the whole undecided, unless another tells against.
            if verdict is None or verdict.equivalent or latest.equivalent is False:
                verdict = latest
            about = verdict.about._replace(invented=tuple(data), draws=draws)
            verdict = replace(verdict, about=about)
            if verdict.equivalent is False or draws == DRAWS:
                break
    if verdict is None:
        message = f"the problem had no optimum on any of {ATTEMPTS} random data sets"
        raise QpdslError(message, hint="give it data, on which the dual can be judged")
    return verdict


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


def judged(primal: Problem, hand: Problem) -> DualVerdict:
    hand = with_data_of(primal, hand)
    if not (closest := closest_dual(primal, hand)):
        return by_value(primal.dual(), hand)
    match, dual = closest
    values = optimal_values(dual, hand) if len(hand.standard_form().q) <= MAX_SOLVED else None
    judgement = match.judgement
    if values and values[0] and report.agree(*values) and is_unlike(judgement):
        reason = "yours has the optimal value, but seems to be in other variables"
        match = Match(Judgement(dual.standard_form(), None, reason=reason), {}, match.cost)
    return DualVerdict(match.judgement, about=report.Circumstances(str(dual), match.scales, values))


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
    ranks = {True: 0, None: 1, False: 2}
    return min(found, key=lambda x: (ranks[x[0].judgement.equivalent], x[0].cost), default=None)


def is_unlike(judgement: Judgement) -> bool:
    """Whether more of P, q and the constraints differ than a slip would leave at the same value."""
    differing = {
        part
        for each in mistakes_in(judgement.findings)
        for part in {"P", "q"}.intersection(each.blocks) or {"constraints"}
    }
    return judgement.equivalent is False and len(differing) > 1


def by_value(dual: Dual, hand: Problem) -> DualVerdict:
    """In other variables, only the optimal value can be compared, and it can only tell against."""
    values, own, theirs = optimal_values(dual, hand), dual.standard_form(), hand.standard_form()
    counts = f"yours has {len(theirs.q):,} variables, and the derived dual has {len(own.q):,}"
    if report.agree(*values) or hand.solve().status == "failed":
        judgement = Judgement(own, None, reason=counts)
    else:
        detail = f"The optimal values differ: {counts}."
        judgement = Judgement(own, False, [Finding(Slip.WIDTH, (), detail=detail)])
    return DualVerdict(judgement, about=report.Circumstances(str(dual), {}, values))


def duals_of(primal: Problem) -> Iterator[Dual]:
    """The different duals that textbooks would derive, the usual one first."""
    restatements, texts = set(), set()
    for restated in PRIMALS:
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


def optimal_values(dual: Dual, hand: Problem) -> tuple[float | None, float | None]:
    theirs, sign = hand.solve().objective, 1 if hand.model.sense == dual.model.sense else -1
    return dual.solve().objective, theirs and sign * theirs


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
