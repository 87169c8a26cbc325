"""A mistake in words: what is wrong, the term or constraint behind it, and the fix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from qpdsl.diagnostics import Source, Span
from qpdsl.ir.standard_form import Rows, StandardForm, dense
from qpdsl.render.captions import origin, position
from qpdsl.render.notation import TEXT, one_line
from qpdsl.render.numbers import DIGITS, number_text
from qpdsl.verification.findings import Entry, Finding, Place, Slip
from qpdsl.verification.judgement import Judgement
from qpdsl.verification.tolerance import is_shuffle
from qpdsl.wording import abridged, counted

SHOWN = 4
"""The entries, rows or places in the statement that are shown for one mistake."""
MAX_WRITTEN_OUT = 12
"""The length up to which a row or a point is written out whole."""

ABOUT_ROWS = {
    Slip.FLIPPED: ("{written} points the wrong way.", "{written} point the wrong way."),
    Slip.MISSING: ("No row says {stated}.", "No rows say {stated}."),
    Slip.EXTRA: ("{written} is not in the statement.", "{written} are not in the statement."),
    Slip.ONE_SIDE: ("Only one side of {stated} is imposed.",) * 2,
    Slip.BOTH_SIDES: (
        "{written} makes an equality of {stated}.",
        "{written} make equalities of {stated}.",
    ),
}
ABOUT_ENTRIES = {
    Slip.P_FACTOR: "P is {factor} what it should be.",
    Slip.SQUARE_FACTOR: "{count} on P's diagonal are {factor} what they should be.",
    Slip.CROSS_FACTOR: "{count} below P's diagonal are {factor} what they should be.",
    Slip.NOT_NEGATED: "The objective of a maximum went in as it stands.",
    Slip.ASYMMETRIC: "P is right on paper, but is not symmetric.",
    Slip.RIDGE: "{detail} is added to P's diagonal.",
    Slip.TRANSPOSED: "{detail}.",
    Slip.OBJECTIVE_SIGN: "{count} of {blocks} have the wrong sign.",
    Slip.MAXIMUM_SIGN: "{count} of {blocks} have the wrong sign.",
    Slip.ROW_SIGN: "{count} of {blocks} have the wrong sign.",
}
WORTH_A_HEADING = (Slip.NOT_NEGATED, Slip.ASYMMETRIC, Slip.TRANSPOSED, Slip.RIDGE)
"""Even where they concern one entry."""


def mistake_lines(finding: Finding, judgement: Judgement) -> list[str]:
    excerpts = (line for text in places_in_text(finding, judgement) for line in text.split("\n"))
    body = [*details(finding, judgement), *excerpts, *scale_remark(finding), finding.slip.fix]
    return [headline(finding, judgement), *(f"  {line}" for line in body)]


def fix_text(finding: Finding, judgement: Judgement) -> str:
    """The fix as it must stand apart from the report: with the values, where they are few."""
    if finding.slip is Slip.MISSING:
        return " ".join(details(finding, judgement))
    if finding.slip is Slip.EXTRA:
        return f"Remove {rows_text(finding.written).replace('Row', 'row')}."
    if not 0 < finding.size <= SHOWN or finding.slip in (Slip.ONE_SIDE, Slip.BOTH_SIDES):
        return finding.slip.fix
    values = (f"{entry} to {number_text(entry.expected or 0.0, 12)}" for entry in finding.entries())
    return f"Set {', '.join(values)}. {finding.slip.fix}"


def headline(finding: Finding, judgement: Judgement) -> str:
    if not finding.cells:
        return f"{finding.detail}."
    if finding.slip in ABOUT_ROWS:
        several = max(len(finding.stated), len(finding.written)) > 1
        stated = constraints_text(finding.stated, judgement.statement)
        return ABOUT_ROWS[finding.slip][several].format(
            written=rows_text(finding.written), stated=stated
        )
    first = next(finding.entries())
    if is_one_entry(finding):
        return f"{entry_text(first, mirror=True)}."
    halved = abs(first.found or 0) < abs(first.expected or 0)
    return ABOUT_ENTRIES.get(finding.slip, "{count} of {blocks} are wrong.").format(
        count=counted(finding.size, "entry", "entries"),
        blocks=" and ".join(finding.blocks),
        factor="half" if halved else "twice",
        detail=finding.detail,
    )


def is_one_entry(finding: Finding) -> bool:
    return finding.size == 1 and finding.slip not in (*WORTH_A_HEADING, *ABOUT_ROWS)


def details(finding: Finding, judgement: Judgement) -> list[str]:
    """The entries or rows, with what they are and should be."""
    if finding.slip in (Slip.MISSING, Slip.ONE_SIDE) or (finding.stated and not finding.cells):
        rows = (row_to_add(place, judgement) for place in finding.stated)
        return abridged(rows, len(finding.stated), SHOWN)
    if finding.slip in (Slip.EXTRA, Slip.BOTH_SIDES):
        rows = (written_row(finding, place, judgement) for place in finding.written)
        return abridged(rows, len(finding.written), SHOWN)
    if is_one_entry(finding):
        return []
    entries = (f"{entry_text(entry)}." for entry in finding.entries())
    return abridged(entries, finding.size, SHOWN) + pattern(finding)


def pattern(finding: Finding) -> list[str]:
    """What many wrong entries have in common, as when a parameter was left out."""
    if finding.slip is not Slip.WRONG or finding.size < 2:
        return []
    expected = np.concatenate([cells.expected for cells in finding.cells])
    found = np.concatenate([cells.found for cells in finding.cells])
    if is_shuffle(found, expected):
        return ["They are the right values in another order."]
    if finding.size == 2:
        return []
    if not found.any() or not expected.any():
        return ["All of them should be 0." if found.any() else "All of them are 0."]
    k = np.argmax(np.abs(expected))
    if np.allclose(found, (ratio := found[k] / expected[k]) * expected, 1e-9, 0):
        return [f"Each is {number_text(ratio)} times what it should be."]
    if np.allclose(found - expected, excess := found[0] - expected[0], 1e-9, 0):
        return [f"Each is {number_text(abs(excess))} too {'large' if excess > 0 else 'small'}."]
    return []


def entry_text(entry: Entry, mirror: bool = False) -> str:
    found, expected = told_apart(entry.found or 0.0, entry.expected or 0.0)
    if mirror and entry.block == "P" and len(set(entry.position)) > 1:
        upper = entry._replace(position=entry.position[::-1])
        return f"{upper} and {entry} are {found}, and should be {expected}"
    return f"{entry} is {found}, and should be {expected}"


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Both numbers, with as many digits as it takes to see that they differ."""
    pairs = [(number_text(first, k), number_text(second, k)) for k in range(DIGITS, 17)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def scale_remark(finding: Finding) -> list[str]:
    scale = number_text(finding.factor)
    return [f"The rest of your objective is {scale} times the statement's."] * (scale != "1")


def rows_text(places: Sequence[Place]) -> str:
    """`Row 2 of G` or `Rows 1, 4–6 of G`."""
    rows = sorted(row + 1 for _, row in places)
    runs = [
        [row for _, row in run] for _, run in groupby(enumerate(rows), lambda at: at[1] - at[0])
    ]
    spans = (f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    listing = ", ".join(abridged(spans, len(runs), 2 * SHOWN))
    return f"{'Rows' if len(rows) > 1 else 'Row'} {listing} of {places[0][0]}" if rows else ""


def constraints_text(places: Sequence[Place], statement: StandardForm) -> str:
    """The statement's constraints, and for a single row the values of its indices."""
    groups = origins(places, statement)
    if len(places) == 1:
        (block, row), (rows,) = places[0], groups
        where = position(rows.indices, [values[row - rows.start] for values in rows.points()], TEXT)
        name = origin(rows) or f"row {row + 1} of the statement's {block}"
        return f"{name} ({where})" if where else name
    names = (origin(rows) or "what the statement does" for rows in groups)
    return "; ".join(dict.fromkeys(abridged(names, len(groups), SHOWN)))


def origins(places: Sequence[Place], statement: StandardForm) -> list[Rows]:
    groups = (statement.layout.rows_at(*place) for place in places)
    return list({id(rows): rows for rows in groups}.values())


def row_to_add(place: Place, judgement: Judgement) -> str:
    (block, row), form = place, judgement.statement
    matrix, side, bounds = (form.G, "h", form.h) if block == "G" else (form.A, "b", form.b)
    assert judgement.order is not None
    values = dense(matrix[[row]])[0, np.argsort(judgement.order)]
    if len(values) <= MAX_WRITTEN_OUT:
        entries = f"[{' '.join(map(number_text, values))}]"
    else:
        columns = np.flatnonzero(values)
        cells = (f"{number_text(values[k])} in column {k + 1}" for k in columns)
        entries = "with " + ", ".join(abridged(cells, len(columns), SHOWN))
    return f"{block} needs the row {entries}, and {side} the entry {number_text(bounds[row])}."


def written_row(finding: Finding, place: Place, judgement: Judgement) -> str:
    """A hand-made row as a constraint in the statement's variables."""
    assert judgement.variables
    *terms, bound = (entry for entry in finding.entries() if entry.position[0] == place[1])
    words = (
        f"{'-' if value < 0 else '+'} {number_text(abs(value)) + ' ' if abs(value) != 1 else ''}"
        + one_line(judgement.variables[entry.position[1]])
        for entry in terms
        if (value := entry.found)
    )
    left = " ".join(abridged(words, len(terms), MAX_WRITTEN_OUT)) or "+ 0"
    relation = "≤" if place[0] == "G" else "="
    first = "-" * left.startswith("-") + left[2:]
    return f"Row {place[1] + 1} says {first} {relation} {number_text(bound.found or 0.0)}."


def places_in_text(finding: Finding, judgement: Judgement) -> list[str]:
    source = judgement.statement.source
    return [source.excerpt(span) for span in spans_behind(finding, judgement)] if source else []


def spans_behind(finding: Finding, judgement: Judgement) -> list[Span]:
    """The constraints or terms of the statement that the first few entries come from."""
    statement = judgement.statement

    def spans() -> Iterator[Span | None]:
        for rows in origins(finding.stated, statement):
            yield rows.constraint.span if rows.constraint else None
        if judgement.order is not None and finding.slip is not Slip.RIDGE:
            back = np.argsort(judgement.order).tolist()
            for entry in islice(finding.entries(), SHOWN):
                if entry.block in ("P", "q"):
                    i, j = back[entry.position[0]], back[entry.position[-1]]
                    terms = statement.contributions(i, j if entry.block == "P" else None)
                    yield from (term.span for term in terms)

    return by_line(sorted({span for span in spans() if span})[:SHOWN], statement.source)


def by_line(found: Sequence[Span], source: Source | None) -> list[Span]:
    """Terms on one line share a mark, so that the line is shown once."""
    text = source.text if source else ""
    lines = [list(line) for _, line in groupby(found, lambda span: text.count("\n", 0, span[0]))]
    return [(line[0][0], max(end for _, end in line)) for line in lines]
