"""The punctuation of a list, on a line or in brackets: commas, keywords, colons and dots."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.matrices import as_matrix
from qpdsl.syntax.tokens import BREAKS, CLAIMS, OPERAND_ENDS, OPERAND_STARTS, PAIRS, Token, at, back

_DIVIDERS = frozenset({"_COMMA", "KEYWORD", "COLON", "EDGE"})
_WATCHED = PAIRS | _DIVIDERS | {"DOTS", "STOP", "BULLET", "QUALITY", "COPULA", "RELATION"}
_WATCHED |= {"_CONSTRAINTS", "_DEFINITIONS", "EXCEPT"}


def punctuated(tokens: Sequence[Token]) -> list[Token]:
    """The list with one comma between items, a keyword being an item; and so within brackets."""
    out: list[Token] = []
    for index, token in enumerate(tokens):
        if token.type not in _WATCHED:
            out.append(token)
            continue
        for part in _read(tokens, index, out):
            if part.type != "_COMMA" or back(out).type not in ("_COMMA", "EDGE"):
                out.append(part)
    if out and out[-1].type == "_COMMA":
        out.pop()
    if out and out[-1].type == "KEYWORD" and tokens[-1].type != "COLON":
        raise QpdslError("something is missing after this", out[-1].span)
    return out


def _read(tokens: Sequence[Token], index: int, out: list[Token]) -> list[Token]:
    """What one token becomes, after those in `out`."""
    token, before, after = tokens[index], back(out), at(tokens, index + 1)
    match token.type:
        case "RELATION" if before.means("RELATION", "<", ">") and token.text == "=":
            before.text, before.end = before.text + "=", token.end
            return []
        case "KEYWORD":
            is_repeat = before.type == "_COMMA" and back(out, 2).means("KEYWORD", token.text)
            return [] if is_repeat else _as_item(token)
        case "COLON":
            return _colon(tokens, index, before)
        case "_CONSTRAINTS" | "_DEFINITIONS":
            return _as_item(token.recast("KEYWORD", "with"))
        case "EXCEPT" if letter := _index_before(out):
            excluded = [letter, token.recast("RELATION", "not in")]
            return _as_item(token.recast("KEYWORD", "with")) + excluded
        case "DOTS":
            return _dots(token, out, after)
        case "STOP" | "BULLET":
            return _dot(token, before, after)
        case "COPULA" if _is_idle_copula(before, after):
            return []
        case "QUALITY" if _piece_has_relation(tokens, index, -1):
            return [token.implying("_COMMA", ","), token]
    return [_nested(token, before, after) if token.type in PAIRS else token]


def _as_item(keyword: Token) -> list[Token]:
    comma = keyword.implying("_COMMA", ",")
    return [comma, keyword, comma]


def _colon(tokens: Sequence[Token], index: int, before: Token) -> list[Token]:
    """That of `1:n`, of `A(i, :)`, or of `i: y_i = 1`."""
    colon, after = tokens[index], at(tokens, index + 1)
    if is_range_colon(tokens, index):
        return [colon.recast("_TO", "..")]
    if before.type in _DIVIDERS and after.type in _DIVIDERS and len(tokens) > 1:
        return [colon.recast("KEYWORD", "with")]
    if before.type not in OPERAND_ENDS or after.type in _DIVIDERS:
        hint = "write both ends of a range, as in 1:n"
        raise QpdslError("this ':' needs something on both sides", colon.span, hint)
    return _as_item(colon.recast("KEYWORD", "with"))


def _dot(dot: Token, before: Token, after: Token) -> list[Token]:
    """That of `u . v` multiplies, and that of NumPy's `1.` says nothing."""
    is_product = before.type in OPERAND_ENDS and after.type in OPERAND_STARTS
    is_point = after.type == "NUMBER" and (before.type == "NUMBER" or not dot.space)
    if is_product and not is_point:
        return [dot.recast("JOINT", "·")]
    return [] if before.type == "NUMBER" and not (dot.space or is_point) else [dot]


def _is_idle_copula(before: Token, after: Token) -> bool:
    """The `is` of `x is free`, and the `all` of `all x_i ≥ 0`."""
    begins_item = before.type in _DIVIDERS and (after.whole or len(after.text) <= 2)
    return begins_item or after.type in (*CLAIMS, "PROSE")


def _index_before(tokens: list[Token]) -> Token | None:
    """The i of an `i ∈ V` with which the tokens end."""
    item = [*takewhile(lambda token: token.type != "_COMMA", reversed(tokens))][::-1]
    return item[0] if at(item, 1).means("RELATION", "in") else None


def _nested(token: Token, before: Token, after: Token) -> Token:
    if matrix := as_matrix(token, before, after):
        token, inner = matrix, list(matrix.inner)
    elif token.type == "SUB":  # the rows of \substack
        inner = [t.recast("_COMMA", ",") if t.type == "_NEWLINE" else t for t in token.inner]
    else:
        inner = list(token.inner)
    token.inner = punctuated([part for part in inner if part.type not in (*BREAKS, "CELL")])
    if not token.inner:
        raise QpdslError("there is nothing in these brackets", token.span)
    return token


def _dots(token: Token, out: list[Token], after: Token) -> list[Token]:
    """`1..n` is a range. Dots that lack a comma or a sign on one side get the other side's."""
    before = back(out)
    follows, precedes = before.type in OPERAND_ENDS, after.type in OPERAND_STARTS
    comma = token.implying("_COMMA", ",")
    if follows and precedes:
        is_listed = before.type == "NUMBER" and back(out, 2).type == "_COMMA"
        is_listed = is_listed and back(out, 3).type == "NUMBER"
        return [comma, token, comma] if is_listed else [token.recast("_TO", "..")]
    if follows and after.type in ("_COMMA", "SIGN"):
        return [token.implying(after.type, after.text), token]
    if precedes and before.type in ("_COMMA", "SIGN"):
        return [token, after.implying(before.type, before.text)]
    return [token]


def is_range_colon(tokens: Sequence[Token], index: int) -> bool:
    """The colon of `i = 1:n`, and not that of `i: y_i = 1`."""
    colon, after = tokens[index], at(tokens, index + 1)
    return (
        at(tokens, index - 1).type in OPERAND_ENDS
        and after.type not in _DIVIDERS
        and bool(colon.space) == bool(after.space)
        and not _piece_has_relation(tokens, index, 1)
    )


def _piece_has_relation(tokens: Sequence[Token], index: int, step: int) -> bool:
    """Whether a relation comes before the next divider in one direction."""
    index += step
    while at(tokens, index).type not in (*_DIVIDERS, *CLAIMS):
        index += step
    return at(tokens, index).type == "RELATION"
