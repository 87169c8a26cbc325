"""Rows sorted into the objective, the constraints and the definitions."""

from __future__ import annotations

from collections.abc import Iterable

from qpdsl.syntax.bullets import drop_bullets, take_numerals
from qpdsl.syntax.direction import find_objective
from qpdsl.syntax.items import line_of
from qpdsl.syntax.labels import Labels
from qpdsl.syntax.objective import take_objective
from qpdsl.syntax.programs import without_loops
from qpdsl.syntax.rows import Row, joined, rows_of
from qpdsl.syntax.tokens import EDGE, Token


def statement_of(tokens: list[Token], text: str) -> list[Token]:
    """The tokens of a whole statement, in the grammar's order."""
    labels = Labels(tokens, text)
    rows = _rows(tokens, text, labels)
    place = find_objective(rows)
    objective = take_objective(place, labels)
    sections: dict[str, list[Row]] = {"_CONSTRAINTS": [], "_DEFINITIONS": []}
    section = sections["_CONSTRAINTS"]
    for row in rows:
        section = sections.get(row.opener.type, section)
        if row is place.row and not place.start:
            section = sections["_CONSTRAINTS"]
        section.append(row)
        if row is place.row:
            section = sections["_CONSTRAINTS"]
    for kind, section in sections.items():
        objective += [EDGE.recast(kind), *_lines(section, labels)]
    return objective


def definitions_of(tokens: list[Token], text: str) -> list[Token]:
    """The tokens of a text that has no objective."""
    labels = Labels(tokens, text)
    return _lines(_rows(tokens, text, labels), labels)


def _rows(tokens: list[Token], text: str, labels: Labels) -> list[Row]:
    rows = rows_of(tokens, text)
    drop_bullets(rows, text)
    if "II" in text:
        take_numerals(rows)
    for row in rows:
        if row.tokens and (row.claims() or row.directs()):
            row.label = labels.take_trailing(row.tokens) or row.label
    return list(without_loops(list(joined(rows)), text))


def _lines(rows: Iterable[Row], labels: Labels) -> list[Token]:
    tokens: list[Token] = []
    for row in rows:
        if line := line_of(row, labels):
            tokens += line
            tokens.append(EDGE.recast("_NEWLINE"))
    return tokens
