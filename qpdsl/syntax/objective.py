"""The objective taken out of its row: direction, variables, label and body."""

from __future__ import annotations

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.direction import Place, as_subscript, sense_of
from qpdsl.syntax.items import refuse_decimal_commas
from qpdsl.syntax.labels import Labels
from qpdsl.syntax.lists import punctuated
from qpdsl.syntax.rows import Row
from qpdsl.syntax.spellings import FUNCTIONS, GREEK
from qpdsl.syntax.tokens import (
    APART,
    CLAIMS,
    INFIXES,
    OPERAND_ENDS,
    Token,
    at,
    back,
    holds,
    span_of,
)

_AFTER_WORDS = ("NAME", "NUMBER", "GROUP", "FENCE")
_ENDS = ("_COMMA", "KEYWORD")


def take_objective(place: Place, labels: Labels) -> list[Token]:
    """The objective as the grammar reads it. The row keeps what stands before and after it."""
    row, word = place.row, place.token
    before, after = row.tokens[place.start : place.word], row.tokens[place.word + 1 : place.end]
    refuse_decimal_commas([word.recast("SENSE"), *row.tokens[place.start : place.end + 2]])
    _refuse_both(word, row.tokens[place.word + 1 : place.word + 3])
    over = _take_variables(after)
    label, body, rest = _around(before, word, after, labels)
    rest += row.tokens[place.end :]
    trailing = rest[at(rest, 0).type == "_COMMA" :]
    if not over and at(trailing, 0).type == "OVER":
        over, rest = [as_subscript(trailing)], []
    label = (labels.take_trailing(body) if holds(body[:-1], *OPERAND_ENDS) else None) or label
    if len(body) == 1 and (parts := _set_builder(body[0])):
        body, rest = parts[0], parts[1] + rest
    if not body:
        raise QpdslError("the objective is missing", word.span, "write what is to be optimised")
    _leave(row, row.tokens[: place.start], rest)
    label, row.label = label or row.label, row.label if label else None
    sense = word.recast("SENSE", sense_of(word) or "")
    return [*punctuated(over), sense, *([label] if label else []), *punctuated(body)]


def _take_variables(after: list[Token]) -> list[Token]:
    """Removes the `_{x, y}` or `(over x, y)` that follows a direction, and the `!` of `min!`."""
    if at(after, 0).means("STRAY", "!"):
        del after[0]
    if at(at(after, 0).inner, 0).type == "OVER":
        after[0] = as_subscript(after[0].inner)
    return [after.pop(0)] if at(after, 0).type == "SUB" else []


def _around(
    before: list[Token], word: Token, after: list[Token], labels: Labels
) -> tuple[Token | None, list[Token], list[Token]]:
    """The label, the body and what is left, of `f → min` or of `min f`."""
    if back(before).type == "ARROW":
        body = before[:-1]
        return labels.take_leading(body), body, after
    label = labels.take_leading(lead := [*before, word.recast("SENSE")])
    _require_preamble(lead[:-1])
    body, rest = _body(after)
    if at(body, 0).type != "GROUP" or at(body, 1).type == "COLON":
        label = labels.take_leading(body) or label
    return label, body, rest


def _leave(row: Row, earlier: list[Token], later: list[Token]) -> None:
    """Leaves a row its constraints, and not the "Choose x, y" of "Choose x, y to maximise"."""
    while at(later, 0).type == "_COMMA" or at(later, 0).means("KEYWORD", "with"):
        del later[0]
    is_preamble = _is_word(at(earlier, 0)) and not holds(earlier, *CLAIMS, "SIGN", "NUMBER")
    row.tokens = later if is_preamble else earlier + later
    row.kinds |= {token.type for token in row.tokens}


def _refuse_both(word: Token, after: list[Token]) -> None:
    """`max (min)`, `min/max`, `min, max` and `max or min`."""
    first = at(after, 0)
    others = first.inner if first.type == "GROUP" and len(first.inner) == 1 else []
    if first.means("JOINT", "/") or first.means("KEYWORD", "or") or first.means("_COMMA", ","):
        others = after[1:2]
    if others and sense_of(others[0]):
        raise QpdslError(
            "both a minimum and a maximum are asked for",
            (word.start, max(first.end, others[0].end)),
            "keep one of them",
        )


def _require_preamble(tokens: list[Token]) -> None:
    """What precedes the direction is dropped, so it must be words or a name for the result."""
    names_result = back(tokens).means("RELATION", "=", "in")
    if holds(tokens[:-1] if names_result else tokens, *INFIXES, "QUALITY"):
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


def _set_builder(group: Token) -> tuple[list[Token], list[Token]] | None:
    """The objective and the constraints of `{c'x : Ax ≤ b}`."""
    inner = [token for token in group.inner if token.type not in ("_NEWLINE", "WRAP")]
    for index, token in enumerate(inner if group.type == "GROUP" else ()):
        if token.type in ("COLON", "_CONSTRAINTS") or token.means("KEYWORD", "with"):
            return inner[:index], inner[index + 1 :]
        if token.type in ("KEYWORD", "RELATION"):
            break
    return None
