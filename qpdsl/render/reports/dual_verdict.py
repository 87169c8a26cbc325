"""A verdict on a hand-derived dual, in its terms and constraints and not in matrices."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, islice
from typing import Any, Literal, NamedTuple

import numpy as np

from qpdsl.diagnostics import Source, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.standard_form import StandardForm
from qpdsl.render.captions import origin
from qpdsl.render.notation import LATEX, TEXT, one_line
from qpdsl.render.numbers import number_text
from qpdsl.render.reports.verdict import MAX_MISTAKES
from qpdsl.render.reports.verdict_mistakes import SHOWN, by_line, origins
from qpdsl.render.statement import printer_for
from qpdsl.render.tables import flush_left, paragraphs
from qpdsl.verification.findings import Finding, Slip, mistakes_in
from qpdsl.verification.judgement import Judgement
from qpdsl.wording import abridged, counted, left_out

TRACED = 50
"""The entries of a mistake that are traced back to their terms."""

MULTIPLES = {
    2.0: "is twice what it should be",
    0.5: "is half what it should be",
    -1.0: "has the wrong sign",
}
ABOUT_CONSTRAINTS = {
    Slip.MISSING: "The constraint {stated} is missing.",
    Slip.EXTRA: "The dual has no constraint {written}.",
    Slip.ONE_SIDE: "Only one side of {stated} is imposed.",
    Slip.FLIPPED: "{written} points the wrong way: the dual has {stated}.",
}

Values = tuple[float | None, float | None]
"""The optimal values of the derived dual and of the hand's. None stands for no optimum."""


class Circumstances(NamedTuple):
    """What a report on a dual tells besides the differences."""

    dual: str
    """The derived dual, as text."""
    scales: Mapping[str, Any]
    values: Values | None
    """None if they were not looked for, or not found."""
    invented: tuple[str, ...] = ()
    draws: int = 0


def with_places(model: Model, sense: Literal["min", "max"]) -> Model:
    """The model in the given sense, with its objective's text as the source of its terms."""
    total, sign = model.objective, 1 if sense == model.sense else -1
    terms, weights = (total.terms, total.weights) if isinstance(total, e.Add) else ((total,), (1,))
    whole = e.Add(terms, tuple(Fraction(sign * weight) for weight in weights))
    texts = [piece.text for piece in printer_for(model, TEXT).terms(whole)]
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    places = tuple((start, start + len(text)) for start, text in zip(starts, texts, strict=False))
    source = Source(" ".join(texts))
    return replace(model, sense=sense, objective=replace(whole, places=places), source=source)


def report_text(judgement: Judgement, about: Circumstances) -> str:
    return paragraphs(list(report(judgement, about)))


def report_latex(judgement: Judgement, about: Circumstances) -> str:
    lines = (line for part in report(judgement, about) for line in part if " | " not in line)
    return flush_left(map(LATEX.words, lines))


def report(judgement: Judgement, about: Circumstances) -> Iterable[list[str]]:
    mistakes = mistakes_in(judgement.findings)
    data = "the data given"
    if about.invented:
        refuted = judgement.equivalent is False
        draws = "a random draw" if refuted else counted(about.draws, "random draw")
        data = f"{draws} of {', '.join(about.invented)}, which had no data"
    if judgement.equivalent:
        yield [f"This is the dual, for {data}."]
    elif judgement.equivalent is None:
        yield [f"Cannot decide, for {data}: {judgement.reason}."]
        yield ["If it is meant in the variables of the derived dual:"] * bool(mistakes)
    else:
        yield [f"Not the dual, for {data}: {counted(len(mistakes), 'mistake')}."]
    yield from (mistake_lines(each, judgement) for each in mistakes[:MAX_MISTAKES])
    yield left_out(len(mistakes), MAX_MISTAKES)
    if not judgement.equivalent:
        yield ["The derived dual:", *(f"  {line}" for line in about.dual.splitlines())]
    yield [f"Note: {note}" for note in notes(judgement, about)]


def notes(judgement: Judgement, about: Circumstances) -> list[str]:
    found = [
        f"Your multiplier stands for the derived {TEXT.symbol(name)}, {rescaling(scale)}."
        for name, scale in about.scales.items()
    ]
    if any(finding.slip is Slip.ROUNDED for finding in judgement.findings):
        found.append(Slip.ROUNDED.fix)
    if about.values is None:
        return found
    ours, theirs = ("none" if value is None else number_text(value, 8) for value in about.values)
    if not agree(*about.values):
        cause = ": the objectives differ by a factor or a constant" * bool(judgement.equivalent)
        found.append(f"The optimal value is {ours}, and yours gives {theirs}{cause}.")
    elif not judgement.equivalent and ours != "none":
        hidden = ", so solving would not have shown this" * (judgement.equivalent is False)
        found.append(f"Both have the optimal value {ours}{hidden}.")
    return found


def rescaling(scale: Any) -> str:
    if np.ndim(scale):
        return "with a factor of its own in each entry"
    return "negated" if scale == -1 else f"times {number_text(1 / scale)}"


def agree(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return bool(np.isclose(one, other, rtol=1e-6, atol=1e-8))


def mistake_lines(finding: Finding, judgement: Judgement) -> list[str]:
    if judgement.comparer is None:
        return [finding.detail]
    hand = judgement.comparer.other
    spans = [rows.constraint and rows.constraint.span for rows in origins(finding.written, hand)]
    marked = sorted({*filter(None, spans), *terms_behind(finding, hand)})[:SHOWN]
    excerpts = (hand.source.excerpt(span) for span in by_line(marked, hand.source) if hand.source)
    body = (f"  {line}" for text in excerpts for line in text.split("\n"))
    return [headline(finding, judgement), *body]


def headline(finding: Finding, judgement: Judgement) -> str:
    if judgement.comparer is None or judgement.order is None:
        return finding.detail
    dual, hand = judgement.statement, judgement.comparer.other
    if finding.stated or finding.written:
        stated, written = (
            "; ".join(abridged(map(origin, groups), len(groups), SHOWN))
            for groups in (origins(finding.stated, dual), origins(finding.written, hand))
        )
        wording = ABOUT_CONSTRAINTS.get(finding.slip, "{written} should be {stated}.")
        return wording.format(stated=stated, written=written or "A constraint")
    back = np.argsort(judgement.order).tolist()
    ours, theirs = terms_text(finding, dual, back), terms_text(finding, hand)
    if finding.slip is Slip.NOT_NEGATED or (
        finding.blocks == ("P", "q") and multiple(finding) == -1
    ):
        return "The objective has the wrong sign, or else the wrong direction."
    if not theirs or not ours:
        return f"The term {ours} is missing." if ours else f"The dual has no term {theirs}."
    part = "quadratic" if "P" in finding.blocks else "linear"
    scale = f" (times {number_text(finding.factor)}, as the rest is)" * (finding.factor != 1)
    fault = MULTIPLES.get(multiple(finding), "is wrong")
    return f"The {part} part {fault}: the dual has {ours}{scale}."


def multiple(finding: Finding) -> float:
    """What was written over what is right, if that is one number."""
    found, expected = (
        np.concatenate(x) for x in zip(*((c.found, c.expected) for c in finding.cells), strict=True)
    )
    return next((each for each in MULTIPLES if np.allclose(found, each * expected, atol=0)), np.nan)


def terms_text(finding: Finding, form: StandardForm, columns: list[int] | None = None) -> str:
    text = form.source.text if form.source else ""
    terms = " ".join(text[slice(*span)] for span in terms_behind(finding, form, columns)[:SHOWN])
    return re.sub(r"^\+ ?|(?<=^[−-]) ", "", one_line(terms))


def terms_behind(
    finding: Finding, form: StandardForm, columns: list[int] | None = None
) -> list[Span]:
    """`columns` gives the form's own for each of the hand's."""
    spans: set[Span | None] = set()
    for block, position, _, _ in islice(finding.entries(), TRACED):
        if block in ("P", "q"):
            i, j = (columns[k] if columns else k for k in (position[0], position[-1]))
            spans.update(term.span for term in form.contributions(i, j if block == "P" else None))
    return sorted(filter(None, spans))
