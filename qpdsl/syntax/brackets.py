"""Brackets and bars paired, so that each pair is one token."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.tokens import (
    BREAKS,
    EDGE,
    INFIXES,
    MAX_NESTING,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SCRIPT_SIGNS,
    Token,
    at,
    back,
    holds,
    pair,
    too_deep,
)

_KINDS = {
    **dict.fromkeys(("(", "[", "{"), "GROUP"),
    **dict.fromkeys(("abs", "norm", "inner", "floor", "ceil", "frac", "sqrt"), "FENCE"),
    **dict.fromkeys(("matrix", "grid"), "MATRIX"),
    "argument": "ARGUMENT",
    "bare": "BRACES",
}
_WATCHED = frozenset({"OPEN", "CLOSE", "BAR", "RELATION"})
_IN_SYMBOL = ("NAME", "NUMBER", "UNDERSCORE", "BRACES")
_RIGHT_BAR = re.compile(r"\\r[vV]ert|\\right\\?\|")
"""Some write \\lvert on both sides, so it tells a side only in a text that has one of these."""
_INNER_PRODUCT_REACH = 60
"""How many tokens may lie between the `<` and `>` of an inner product."""


@dataclass(slots=True)
class _Open:
    token: Token
    inner: list[Token] = field(default_factory=list)


def paired(tokens: list[Token], text: str) -> list[Token]:
    """The tokens at the top level, with all others inside them."""
    stack = [_Open(EDGE)]
    has_sides = bool(_RIGHT_BAR.search(text))
    for index, token in enumerate(tokens):
        if token.type not in _WATCHED:
            stack[-1].inner.append(token)
            continue
        if token.means("RELATION", "<"):
            _find_angles(tokens, index, stack[-1].inner)
        if token.type == "BAR" and has_sides and _is_left(token, text):
            token.type = "OPEN"
        if token.type == "OPEN" or (token.type == "BAR" and not _closes(token, stack[-1])):
            if token.type == "BAR":
                _require_one_pairing(token, stack[-1].inner)
            if len(stack) > MAX_NESTING:
                raise too_deep(token)
            stack.append(_Open(token))
        elif token.type in ("CLOSE", "BAR"):
            _close(stack, token, text)
        else:
            if token.type == "RELATION" and stack[-1].token.type == "BAR":
                _abandon(stack, text)
            stack[-1].inner.append(token)
    while len(stack) > 1:
        _abandon(stack, text)
    return stack[0].inner


def _ends_operand(tokens: list[Token]) -> bool:
    last, before = back(tokens), back(tokens, 2)
    is_mark = last.type in ("SIGN", "JOINT") and before.type in SCRIPT_SIGNS
    return last.type in OPERAND_ENDS or last.type in ("BRACES", "DOTS") or is_mark


def _closes(bar: Token, top: _Open) -> bool:
    return top.token.text == bar.text and _ends_operand(top.inner)


def _is_left(bar: Token, text: str) -> bool:
    is_sized = text.endswith("\\left", 0, bar.start)
    return is_sized or text.startswith(("\\lvert", "\\lVert"), bar.start)


def _require_one_pairing(bar: Token, before: list[Token]) -> None:
    """`|2|x| − 1|` is two absolute values around x, or one inside another."""
    factors = [*takewhile(lambda token: token.type in _IN_SYMBOL, before[:-9:-1])]
    earlier = at(before, len(before) - len(factors) - 1)
    is_tight = bool(factors) and not bar.space and not factors[-1].space
    if is_tight and earlier.means("FENCE", "abs") and factors[-1].type == "NAME":
        span = earlier.start, bar.end
        raise QpdslError("these bars can be paired in two ways", span, "write abs(…)")


def _close(stack: list[_Open], closer: Token, text: str) -> None:
    while stack[-1].token.text != closer.text and not _is_half_open(stack[-1], closer):
        if not any(open_.token.text == closer.text for open_ in stack):
            _close_nothing(stack[-1], closer, text)
            return
        _abandon(stack, text)
    top = stack.pop()
    bracket = top.token.text if top.token.text == closer.text else "["
    token = pair(_KINDS[bracket], bracket, top.token, top.inner, closer)
    match [part for part in top.inner if part.type not in BREAKS]:
        case [Token("FENCE", "abs") as only] if bracket == "abs":
            token.text, token.inner = "norm", only.inner
        case [Token("MATRIX", "grid") as only] | [
            Token("BRACES", inner=[Token("MATRIX", "grid") as only])
        ] if bracket in ("(", "["):
            token.type, token.text, token.inner = "MATRIX", "matrix", only.inner
    stack[-1].inner.append(token)


def _close_nothing(top: _Open, closer: Token, text: str) -> None:
    """Only the right brace of a system and the bracket of `1)` need no opener."""
    is_outermost = top.token is EDGE
    if is_outermost and closer.text == "(" and _is_numbering(top.inner):
        top.inner[-1].type = "BULLET"
    elif not (is_outermost and closer.text in ("{", "bare") and holds(top.inner, "RELATION")):
        raise _mismatch(top.token, closer, text)


def _is_numbering(before: list[Token]) -> bool:
    """Whether a `)` after these tokens is that of `1)` or `a)` at the start of a line."""
    item, earlier = back(before), back(before, 2)
    is_first = earlier.type in (*BREAKS, "EDGE", "STOP", "COLON")
    return is_first and item.type in ("NUMBER", "NAME") and len(item.text) <= 3


def _is_half_open(top: _Open, closer: Token) -> bool:
    """`[0, ∞)` and `(−∞, 0]`, which hold every number that their closed forms hold."""
    ends = [token for token in top.inner if token.type != "SIGN"]
    match top.token.text, closer.text:
        case "[", "(":
            open_end = back(ends)
        case "(", "[":
            open_end = at(ends, 0)
        case _:
            return False
    return open_end.text.lower() in ("∞", "inf", "infinity") and holds(ends, "_COMMA")


def _abandon(stack: list[_Open], text: str) -> None:
    """Gives up the innermost pair: a bar that means "such that", or the brace of a system."""
    top = stack.pop()
    outer = stack[-1].inner
    if top.token.means("BAR", "abs") and _ends_operand(outer) and _is_in_range(stack):
        outer += [top.token.recast("KEYWORD", "with"), *top.inner]
    elif top.token.text in ("{", "bare") and _is_system(outer, top.inner):
        outer += [top.token.recast("_NEWLINE"), *top.inner]
    else:
        written = text[top.token.start : top.token.end]
        raise QpdslError(f"this '{written}' is never closed", top.token.span)


def _is_in_range(stack: list[_Open]) -> bool:
    recent = stack[-1].inner[-8:]
    return len(stack) > 1 or any(t.text in ("in", "for") or t.type == "DOTS" for t in recent)


def _is_system(before: list[Token], inner: list[Token]) -> bool:
    is_term = back(before).type in (*INFIXES, *SCRIPT_SIGNS)
    return not is_term and _relates(inner)


def _relates(tokens: Sequence[Token]) -> bool:
    return any(t.type == "RELATION" or (t.type == "BRACES" and _relates(t.inner)) for t in tokens)


def _mismatch(opener: Token, closer: Token, text: str) -> QpdslError:
    opening, closing = text[opener.start : opener.end], text[closer.start : closer.end]
    if opener is EDGE:
        return QpdslError(f"this '{closing or closer.text}' closes nothing", closer.span)
    if {opener.text, closer.text} == {"(", "["}:
        return QpdslError(
            f"'{opening}' is closed by '{closing}'",
            closer.span,
            "match the brackets; an interval may be open only at ∞, as in [0, ∞)",
        )
    return QpdslError(f"this '{opening}' is never closed", opener.span)


def _find_angles(tokens: list[Token], start: int, before: list[Token]) -> None:
    """Makes brackets of the `<` at `start` and its `>`, if they stand as in `<u, v>`."""
    depth = commas = 0
    for index in range(start + 1, min(len(tokens), start + _INNER_PRODUCT_REACH)):
        token = tokens[index]
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        commas += depth == 0 and token.type == "_COMMA"
        if depth < 0 or token.type in BREAKS or (depth == 0 and token.type == "RELATION"):
            break
    else:
        return
    # In `i < j, k > 1` an operand stands on both sides of both signs, evenly spaced.
    compares = (
        _ends_operand(before)
        and at(tokens, index + 1).type in OPERAND_STARTS
        and tokens[start].space == tokens[start + 1].space
    )
    if token.means("RELATION", ">") and commas == 1 and not compares:
        tokens[start].type, token.type = "OPEN", "CLOSE"
        tokens[start].text = token.text = "inner"
