"""Which row holds the objective, and where its direction stands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.rows import Row
from qpdsl.syntax.tokens import APART, Token, at, back, holds, pair, span_of, split

_WORDS = frozenset({"NAME", "PROSE", "FILLER", "COPULA", "_TO", "COLON", "HEADING"})
_SHORT = {
    "min": "min",
    "max": "max",
    "minimum": "min",
    "maximum": "max",
    "inf": "min",
    "sup": "max",
}


class Place(NamedTuple):
    """A direction at `word` in the item `start:end` of a row. A lower `doubt` is likelier."""

    doubt: int
    row: Row
    start: int
    word: int
    end: int

    @property
    def token(self) -> Token:
        return self.row.tokens[self.word]


def find_objective(rows: list[Row]) -> Place:
    """`min` and `max` are functions too, so a row that is surely the objective comes first."""
    for row in rows:
        if "OVER" in row.kinds:
            _lower_variables(row.tokens)
    places = sorted((place for row in rows for place in _places(row)), key=lambda p: p.doubt)
    if not places and (spelled := next(filter(_spell_direction, rows), None)):
        places = [*_places(spelled)]
    if not places:
        first = next((row.tokens for row in rows if row.tokens), None)
        if first is None:
            raise QpdslError("there is no statement here", hint="write one such as: min x^2 + x")
        raise QpdslError(
            "nothing says whether to minimise or maximise",
            span_of(first),
            "write min or max before the objective",
        )
    if len(places) > 1 and places[1].doubt <= 1:
        raise QpdslError(
            "this is a second objective",
            max(places[0].token.span, places[1].token.span),
            "keep one problem in a statement, with one objective",
        )
    return places[0]


def _lower_variables(tokens: list[Token]) -> None:
    """Rewrites `minimize over x, y: …` with the variables under the direction."""
    start = next(n for n, token in enumerate(tokens) if token.type == "OVER")
    end = next((n for n in range(start + 2, len(tokens)) if tokens[n].type == "COLON"), None)
    if end and sense_of(at(tokens, start - 1)):
        tokens[start:end] = [as_subscript(tokens[start:end])]


def _spell_direction(row: Row) -> bool:
    """Rewrites `[max] z = …`, `z = … (max)` and `Z_max = …` with the direction in front."""
    tokens = row.tokens
    first, second = at(tokens, 0), at(tokens, 1)
    if first.type == "GROUP" and (sense := _sense_within(first)):
        tokens[0] = first.recast("SENSE", sense)
    elif len(tokens) > 1 and tokens[-1].type == "GROUP" and (sense := _sense_within(tokens[-1])):
        tokens.insert(0, tokens.pop().recast("SENSE", sense))
    elif first.means("NAME", *"zZfF") and second.type == "SUB" and (sense := _sense_within(second)):
        tokens[:2] = [second.recast("SENSE", sense), first]
    elif named := re.fullmatch("[zZfF](min|max)", first.text):
        tokens.insert(0, first.recast("SENSE", named[1]))
    else:
        return False
    row.kinds.add("SENSE")
    return True


def _sense_within(pair: Token) -> str | None:
    return sense_of(pair.inner[0]) if len(pair.inner) == 1 else None


def sense_of(token: Token) -> str | None:
    if token.type == "SENSE":
        return token.text
    return _SHORT.get(token.text.lower()) if token.type == "NAME" else None


def _places(row: Row) -> Iterator[Place]:
    tokens = row.tokens
    may_be_late = row.kinds & {"SENSE", "ARROW", "_COMMA", "COLON"}
    if not any(map(sense_of, tokens if may_be_late else tokens[:8])):
        return
    commas = [index for index, token in enumerate(tokens) if token.type == "_COMMA"]
    for start, end in zip([0, *(n + 1 for n in commas)], [*commas, len(tokens)], strict=True):
        found = [n for n in range(start, end) if sense_of(tokens[n])]
        sure = [n for n in found if tokens[n].type == "SENSE" or at(tokens, n - 1).type == "ARROW"]
        if sure:
            yield Place(0, row, start, sure[0], end)
        elif found and (doubt := _doubt(tokens[start : found[0]], tokens[found[0] + 1 : end])):
            yield Place(doubt + 2 * (row.opener.type == "_DEFINITIONS"), row, start, found[0], end)


def _doubt(before: list[Token], after: list[Token]) -> int | None:
    """How likely a `min` or `max` between these is to be a function; None if it surely is."""
    body = split(after, lambda token: token.type in ("KEYWORD", "OVER"))[0]
    relations = [token for token in body if token.type == "RELATION"]
    first = 2 if at(body, 0).type == "SUB" else 1
    has_gap = any(token.space == APART for token in body[first:])
    if relations and relations[0].text != "=" and not has_gap:
        return None
    if back(before).means("RELATION", "=", "in"):
        return None if holds(before[:-1], "RELATION") else 3
    if before and not (_is_preamble(before) or before[-1].type == "COLON"):
        return None
    is_call = at(after, 0).type in ("GROUP", "SUB") or at(after, 1).type == "SUB"
    return 2 if relations and is_call else 1


def _is_preamble(tokens: list[Token]) -> bool:
    """Words such as "Find the", or a label such as (P)."""
    is_label = len(tokens) == 1 and tokens[0].means("GROUP", "(", "[")
    return is_label or all(
        t.type in _WORDS and (t.type != "NAME" or len(t.text) > 2) for t in tokens
    )


def as_subscript(tokens: Sequence[Token]) -> Token:
    """`over x, y`, as if it stood under the direction."""
    return pair("SUB", "", tokens[0], [t for t in tokens[1:] if t.type != "COPULA"], tokens[-1])
