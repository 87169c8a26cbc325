"""A verdict for people: the answer, each mistake, a witness, and what solving would have shown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from qpdsl.ir.standard_form import StandardForm, Vector
from qpdsl.render.captions import origin
from qpdsl.render.notation import LATEX, one_line
from qpdsl.render.numbers import number_latex, number_text
from qpdsl.render.reports.verdict_mistakes import (
    MAX_WRITTEN_OUT,
    SHOWN,
    constraints_text,
    details,
    headline,
    mistake_lines,
    origins,
    rows_text,
    scale_remark,
    spans_behind,
    told_apart,
)
from qpdsl.render.tables import flush_left, paragraphs
from qpdsl.verification.findings import Finding, Slip, mistakes_in
from qpdsl.verification.judgement import Judgement
from qpdsl.verification.optima import Optimum
from qpdsl.verification.witnesses import Forbidden, Ranked
from qpdsl.wording import abridged, counted, left_out

MAX_SOLVED = 300
"""Beyond this many variables, a witness and the optima are found only when they are asked for."""
MAX_MISTAKES = 12
MAX_DENOMINATOR = 100

OUTCOMES = {
    "infeasible": "has no feasible point",
    "unbounded": "is unbounded",
    "nonconvex": "is not convex, so a solver's answer to it cannot be trusted",
    "failed": "could not be solved",
}


def verdict_text(judgement: Judgement, solve: bool) -> str:
    mistakes = mistakes_in(judgement.findings)
    shown = [mistake_lines(mistake, judgement) for mistake in mistakes[:MAX_MISTAKES]]
    return paragraphs([opening(judgement), *shown, *closing(judgement, solve)])


def verdict_latex(judgement: Judgement) -> str:
    lines = list(map(LATEX.words, opening(judgement)))
    for mistake in mistakes_in(judgement.findings)[:MAX_MISTAKES]:
        lines += [LATEX.words(headline(mistake, judgement))]
        lines += [rf"\quad {line}" for line in typeset_mistake(mistake, judgement)]
    lines += [LATEX.words(line) for part in closing(judgement, solve=False) for line in part]
    return flush_left(lines)


def typeset_mistake(mistake: Finding, judgement: Judgement) -> list[str]:
    statement, entries = judgement.statement, list(islice(mistake.entries(), SHOWN))
    changes = (
        f"{entry.block}_{{{','.join(str(k + 1) for k in entry.position)}}}"
        rf" = {number_latex(entry.found, 10)} \;\to\; {number_latex(entry.expected, 10)}"
        for entry in entries
        if entry.found is not None and entry.expected is not None
    )
    lines = list(changes) or list(map(LATEX.words, details(mistake, judgement)))
    lines += [origin(rows, LATEX) for rows in origins(mistake.stated, statement)[:SHOWN]]
    if statement.source and not mistake.stated:
        terms = (statement.source.text[slice(*span)] for span in spans_behind(mistake, judgement))
        lines += [LATEX.words(f"From {term}") for term in terms]
    return lines + [LATEX.words(line) for line in (*scale_remark(mistake), mistake.slip.fix)]


def opening(judgement: Judgement) -> list[str]:
    count, varied = len(mistakes_in(judgement.findings)), ", ".join(judgement.varied)
    if judgement.equivalent:
        draws = f" and for {counted(judgement.trials, 'random draw')} of {varied}"
        return [f"The same problem, for the data given{draws * bool(varied)}."]
    draw = [f"It is right for the data given. This is random draw {judgement.trials} of {varied}."]
    if judgement.equivalent is False:
        return [f"Not the same problem: {counted(count, 'mistake')}.", *draw * bool(varied)]
    differences = ["In the closest order that was found, these differ:"] * bool(count)
    return [f"Cannot decide: {judgement.reason}.", *draw * bool(varied), *differences]


def closing(judgement: Judgement, solve: bool) -> list[list[str]]:
    parts = [left_out(len(mistakes_in(judgement.findings)), MAX_MISTAKES)]
    if is_examined(judgement, solve):
        parts += [witness_lines(judgement), optimum_lines(judgement)]
    elif judgement.equivalent is False and judgement.comparer:
        parts += [
            ["Neither was solved. For a witness and the optima: --solve, or to_text(solve=True)."]
        ]
    return [*parts, [f"Note: {one_line(note)}" for note in notes(judgement)]]


def is_examined(judgement: Judgement, solve: bool) -> bool:
    return judgement.equivalent is False and (solve or len(judgement.statement.q) <= MAX_SOLVED)


def notes(judgement: Judgement) -> list[str]:
    found = []
    if (names := judgement.variables) and names != judgement.statement.variables:
        names = list(by_arrays(names, judgement.statement))
        listing = ", ".join(abridged(names, len(names), MAX_WRITTEN_OUT))
        found.append(f"Your columns are in the order {listing}.")
    for finding in judgement.findings:
        if finding.slip is Slip.ROUNDED:
            blocks, first = " and ".join(finding.blocks), next(finding.entries())
            written, true = told_apart(first.found or 0.0, first.expected or 0.0)
            found.append(f"Entries of {blocks} are rounded: {first} is {written}, for {true}.")
        elif finding.slip is Slip.SMALL_RIDGE:
            harmless = ", which does not move the optimum" * bool(judgement.equivalent)
            found.append(f"{finding.detail} is added to P's diagonal{harmless}.")
    return [*found, *judgement.notes]


def by_arrays(names: Sequence[str], statement: StandardForm) -> Iterator[str]:
    """The names, with an array's own in place of all its entries in turn."""
    labels = statement.variables
    starts = {labels[c.start]: c for c in statement.layout.columns if c.stop - c.start > 1}
    k = 0
    while k < len(names):
        array = starts.get(names[k])
        entries = labels[array.start : array.stop] if array else []
        whole = array is not None and names[k : k + len(entries)] == entries
        yield array.name if array and whole else names[k]
        k += len(entries) if whole else 1


def witness_lines(judgement: Judgement) -> list[str]:
    statement, witness = judgement.statement, judgement.witness
    labels = statement.variables
    arrays = list(by_arrays(labels, statement))
    listing = arrays[0] if len(arrays) == 1 else f"({', '.join(arrays)})"
    names = f"{one_line(listing)} = " if len(labels) <= MAX_WRITTEN_OUT else ""
    match witness:
        case Forbidden():
            point = names + point_text(witness.point, labels, witness.normal)
            if witness.by_statement:
                broken = constraints_text([witness.row], statement)
                return [f"Your matrices allow {point}, which breaks {broken}."]
            gives, limit = told_apart(witness.value, witness.bound)
            side = "h" if witness.row[0] == "G" else "b"
            return [
                f"Only the statement allows {point}.",
                f"{rows_text([witness.row])} gives {gives} there, and {side} is {limit}.",
            ]
        case Ranked(points, stated, written, feasible):
            first, second = (point_text(x, labels, points[0] - points[1]) for x in points)
            (better, worse), (higher, lower) = told_apart(*stated), told_apart(*written)
            margin = f"{better} against {worse}"
            outside = "" if feasible else " (inequalities aside)"
            return [
                f"The statement prefers {names}{first} to {second}{outside}: {margin}.",
                f"Your matrices prefer the second: ½x'Px + q'x falls from {higher} to {lower}.",
            ]
    return []


def optimum_lines(judgement: Judgement) -> list[str]:
    if judgement.optima is None:
        return ["cvxopt would stop with an error."] * (judgement.comparer is not None)
    (stated, written, moves), labels = judgement.optima, judgement.statement.variables

    def outcome(optimum: Optimum) -> str:
        if optimum.x is None:
            return OUTCOMES[optimum.status]
        return f"has its optimum at {point_text(optimum.x, labels)}"

    if moves is False and written.x is not None:
        place = point_text(written.x, labels)
        return [f"Both have their optimum at {place}, so solving would not have shown this."]
    if moves is False:
        return [f"Each {outcome(stated)}, so solving would not have shown this."]
    both = f"The statement {outcome(stated)}, and yours {outcome(written)}."
    if stated.x is None or written.x is None:
        return [both]
    k = int(np.argmax(np.abs(stated.x - written.x)))
    start, end = told_apart(stated.x[k], written.x[k])
    return [
        both
        if len(labels) <= MAX_WRITTEN_OUT
        else f"The optimum moves: {one_line(labels[k])} goes from {start} to {end}."
    ]


def point_text(point: Vector, labels: Sequence[str], weights: Vector | None = None) -> str:
    """Of a long point, the coordinates that have the greatest weights, or else the first."""
    if len(point) <= MAX_WRITTEN_OUT:
        return f"({', '.join(map(coordinate_text, point))})"
    ranking = np.arange(SHOWN) if weights is None else np.argsort(-np.abs(weights), kind="stable")
    shown = sorted(ranking[:SHOWN])
    values = (f"{one_line(labels[k])} = {coordinate_text(point[k])}" for k in shown)
    return f"({', '.join(values)}, …)"


def coordinate_text(value: float) -> str:
    fraction = Fraction(value).limit_denominator(MAX_DENOMINATOR)
    return number_text(fraction if abs(value - fraction) <= 1e-11 else value, 8)
