"""The objective: which row holds it, its direction, and where it ends."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.items import refuse_decimal_commas
from qpdsl.syntax.labels import Labels
from qpdsl.syntax.lists import punctuated
from qpdsl.syntax.rows import Row
from qpdsl.syntax.spellings import FUNCTIONS, GREEK
from qpdsl.syntax.tokens import (
    APART,
    EDGE,
    OPERAND_ENDS,
    Token,
    at,
    back,
    holds,
    pair,
    span_of,
)

_WORDS = frozenset({"NAME", "PROSE", "FILLER", "COPULA", "_TO", "COLON", "HEADING"})
_SHORT = {
    "min": "min",
    "max": "max",
    "minimum": "min",
    "maximum": "max",
    "inf": "min",
    "sup": "max",
}
_AFTER_WORDS = ("NAME", "NUMBER", "GROUP", "FENCE")
_ENDS = ("_COMMA", "KEYWORD")


class Place(NamedTuple):
    """A direction at `index` in the item `start:end` of a row. A lower `doubt` is likelier."""

    doubt: int
    row: Row
    start: int
    index: int
    end: int

    @property
    def token(self) -> Token:
        return self.row.tokens[self.index]


def find_objective(rows: list[Row]) -> Place:
    """`min` and `max` are functions too, so a row that is surely the objective comes first."""
    for row in rows:
        if "OVER" in row.kinds:
            _lower_variables(row.tokens)
    places = sorted((place for row in rows for place in _places(row)), key=lambda p: p.doubt)
    if not places and (row := next(filter(_spell_direction, rows), None)):
        places = [*_places(row)]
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
    if end and _sense(at(tokens, start - 1)):
        tokens[start:end] = [_over(tokens[start:end])]


def _spell_direction(row: Row) -> bool:
    """Rewrites `[max] z = …`, `z = … (max)` and `Z_max = …` with the direction in front."""
    tokens = row.tokens
    first, second = at(tokens, 0), at(tokens, 1)
    words = [token.inner[0] if len(token.inner) == 1 else EDGE for token in (first, second)]
    if first.type == "GROUP" and _sense(words[0]):
        tokens[0] = words[0].recast("SENSE", _sense(words[0]) or "")
    elif row.label and (sense := _SHORT.get(row.label.text.lower())):
        tokens.insert(0, row.label.recast("SENSE", sense))
        row.label = None
    elif first.means("NAME", *"zZfF") and second.type == "SUB" and (sense := _sense(words[1])):
        tokens[:2] = [second.recast("SENSE", sense), first]
    elif named := re.fullmatch("[zZfF](min|max)", first.text):
        tokens.insert(0, first.recast("SENSE", named[1]))
    else:
        return False
    row.kinds.add("SENSE")
    return True


def _sense(token: Token) -> str | None:
    if token.type == "SENSE":
        return token.text
    return _SHORT.get(token.text.lower()) if token.type == "NAME" else None


def _places(row: Row) -> Iterator[Place]:
    tokens = row.tokens
    if not row.kinds & {"SENSE", "ARROW", "_COMMA", "COLON"} and not any(map(_sense, tokens[:8])):
        return
    commas = [index for index, token in enumerate(tokens) if token.type == "_COMMA"]
    for start, end in zip([0, *(n + 1 for n in commas)], [*commas, len(tokens)], strict=True):
        found = [n for n in range(start, end) if _sense(tokens[n])]
        sure = [n for n in found if tokens[n].type == "SENSE" or at(tokens, n - 1).type == "ARROW"]
        if sure:
            yield Place(0, row, start, sure[0], end)
        elif found and (doubt := _doubt(tokens[start : found[0]], tokens[found[0] + 1 : end])):
            yield Place(doubt + 2 * (row.opener.type == "_DEFINITIONS"), row, start, found[0], end)


def _doubt(before: list[Token], after: list[Token]) -> int | None:
    """How likely a `min` or `max` between these is to be a function; None if it surely is."""
    body = after[
        : next((n for n, t in enumerate(after) if t.type in ("KEYWORD", "OVER")), len(after))
    ]
    relations = [token for token in body if token.type == "RELATION"]
    if any(token.text != "=" for token in relations[:1]) and not any(
        t.space == APART for t in body[2:]
    ):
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


def take_objective(place: Place, labels: Labels) -> list[Token]:
    """The objective as the grammar reads it. The row keeps what stands before and after it."""
    row, word = place.row, place.token
    before, after = row.tokens[place.start : place.index], row.tokens[place.index + 1 : place.end]
    refuse_decimal_commas([word.recast("SENSE"), *row.tokens[place.start : place.end + 2]])
    _refuse_both(word, after)
    if at(after, 0).means("STRAY", "!"):
        del after[0]
    if at(at(after, 0).inner, 0).type == "OVER":
        after[0] = _over(after[0].inner)
    over = [after.pop(0)] if at(after, 0).type == "SUB" else []
    if back(before).type == "ARROW":
        body, rest = before[:-1], after
        label = labels.take_leading(body)
    else:
        label = labels.take_leading(lead := [*before, word.recast("SENSE")])
        _require_preamble(lead[:-1])
        body, rest = _body(after)
        label = labels.take_leading(body) or label
    rest += row.tokens[place.end :]
    if not over and at(rest, at(rest, 0).type == "_COMMA").type == "OVER":
        over, rest = [_over(rest[rest[0].type == "_COMMA" :])], []
    label = (labels.take_trailing(body) if holds(body[:-1], *OPERAND_ENDS) else None) or label
    if len(body) == 1 and (parts := _set_builder(body[0])):
        body, rest = parts[0], parts[1] + rest
    if not body:
        raise QpdslError("the objective is missing", word.span, "write what is to be optimised")
    while at(rest, 0).type == "_COMMA" or at(rest, 0).means("KEYWORD", "with"):
        del rest[0]
    row.tokens = [*row.tokens[: place.start], *rest]
    row.kinds |= {token.type for token in row.tokens}
    label, row.label = label or row.label, row.label if label else None
    sense = word.recast("SENSE", _sense(word) or "")
    return [*punctuated(over), sense, *([label] if label else []), *punctuated(body)]


def _refuse_both(word: Token, after: list[Token]) -> None:
    """`max (min)`, `min/max` and `max or min`."""
    first = at(after, 0)
    others = first.inner if first.type == "GROUP" and len(first.inner) == 1 else []
    if first.means("JOINT", "/") or first.means("KEYWORD", "or"):
        others = after[1:2]
    if others and _sense(others[0]):
        raise QpdslError(
            "both a minimum and a maximum are asked for",
            (word.start, max(first.end, others[0].end)),
            "keep one of them",
        )


def _require_preamble(tokens: list[Token]) -> None:
    """What precedes the direction is dropped, so it must be words or a name for the result."""
    names_result = back(tokens).means("RELATION", "=", "in")
    if holds(tokens[:-1] if names_result else tokens, "RELATION", "SIGN", "JOINT", "QUALITY"):
        raise QpdslError(
            "this stands before the direction and cannot be read",
            span_of(tokens),
            "start the objective with min or max, and put constraints after it",
        )


def _body(after: list[Token]) -> tuple[list[Token], list[Token]]:
    """The objective runs to a keyword, or to a gap before a constraint."""
    if at(after, 0).type == "FILLER":
        del after[0]
        while _is_word(at(after, 0)) and at(after, 1).type in _AFTER_WORDS and after[1].space:
            del after[0]
    while at(after, 0).type == "COLON" or at(after, 0).means("RELATION", "="):
        del after[0]
    end = next((n for n, t in enumerate(after) if t.type in (*_ENDS, "OVER")), len(after))
    claims = (n for n, t in enumerate(after[:end]) if t.type == "RELATION" and t.text != "=")
    gaps = [n for n in range(1, next(claims, 0)) if after[n].space == APART]
    end = next((n for n in gaps if after[n - 1].type in OPERAND_ENDS), end)
    return after[:end], after[end:]


def _is_word(token: Token) -> bool:
    """A word of "minimise the total cost 3x + 2y"."""
    is_symbol = token.text in FUNCTIONS or token.text in GREEK
    return token.type == "NAME" and len(token.text) > 3 and token.text.isalpha() and not is_symbol


def _over(tokens: Sequence[Token]) -> Token:
    """`over x, y`, as if it stood under the direction."""
    return pair("SUB", "", tokens[0], [t for t in tokens[1:] if t.type != "COPULA"], tokens[-1])


def _set_builder(group: Token) -> tuple[list[Token], list[Token]] | None:
    """The objective and the constraints of `{c'x : Ax ≤ b}`."""
    inner = [token for token in group.inner if token.type not in ("_NEWLINE", "WRAP")]
    for index, token in enumerate(inner if group.type == "GROUP" else ()):
        if token.type in ("COLON", "_CONSTRAINTS") or token.means("KEYWORD", "with"):
            return inner[:index], inner[index + 1 :]
        if token.type in ("KEYWORD", "RELATION"):
            break
    return None
