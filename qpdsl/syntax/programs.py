"""The loops and declarations of modelling languages, as the rows that a paper would have."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy

from qpdsl.syntax.lists import is_range_colon
from qpdsl.syntax.rows import Row
from qpdsl.syntax.tokens import CLAIMS, MAX_NESTING, Token, at, holds, pair, split, too_deep

_DECLARATIONS = ("var", "variable", "variables")
_COMMANDS = {("cvx", ""), ("cvx", "", "quiet"), ("solve",), ("model", ":"), ("end",), ("endfor",)}
"""Rows that tell a program what to do, by their tokens. `cvx_begin` is a name and a subscript."""


def without_loops(rows: list[Row], text: str) -> Iterator[Row]:
    """Each row that is indented under a `for` gets that range."""
    loops: list[tuple[int, list[Token]]] = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        if not row.tokens or not (loops or "KEYWORD" in row.kinds):
            yield row
            continue
        indent = _indent(row, text)
        loops = [loop for loop in loops if loop[0] < indent]
        is_header = row.tokens[0].means("KEYWORD", "for") and following and following.tokens
        has_colon = row.tokens[-1].type == "COLON"
        if is_header and following and (has_colon or _indent(following, text) > indent):
            header = row.tokens[:-1] if has_colon else row.tokens
            if has_colon or not _body_start(header):
                if len(loops) >= MAX_NESTING:
                    raise too_deep(header[0])
                loops.append((min(indent, _indent(following, text) - 1), header))
                row.tokens = []
        if row.tokens and not _is_command(row):
            for _, header in loops:
                row.tokens += deepcopy(header)
                row.kinds |= {token.type for token in header}
        yield row


def _indent(row: Row, text: str) -> int:
    start = row.tokens[0].start
    return len(text[text.rfind("\n", 0, start) + 1 : start].expandtabs())


def _is_command(row: Row) -> bool:
    words = tuple(token.text.lower() for token in row.tokens[:5] if token.type != "_COMMA")
    return words in _COMMANDS


def _body_start(tokens: list[Token]) -> int:
    """Where what follows the last colon starts, not counting the colons of ranges."""
    colons = [
        n for n, t in enumerate(tokens) if t.type == "COLON" and not is_range_colon(tokens, n)
    ]
    return colons[-1] + 1 if colons else 0


def with_range_last(tokens: list[Token]) -> list[Token]:
    """`for i in I: body` and AMPL's `cap {i in I}: body`, as `body for i in I`."""
    start = _body_start(tokens)
    head, body = tokens[: max(0, start - 1)], tokens[start:]
    if not head or not holds(body, *CLAIMS):
        return tokens
    keyword = next((n for n, token in enumerate(head) if token.means("KEYWORD", "for")), None)
    if keyword == 0 or (keyword and not holds(head[:keyword], *CLAIMS)):
        label, domain = head[:keyword], head[keyword:]
    elif head[-1].type == "GROUP" and holds(head[-1].inner, "RELATION") and len(head) <= 3:
        label, domain = head[:-1], [head[-1].recast("KEYWORD", "for"), *head[-1].inner]
    else:
        return tokens
    colon = [tokens[start - 1]] if label and label[-1].type != "COLON" else []
    return [*label, *colon, *body, *domain]


def declared(row: Row) -> list[Token]:
    """The tokens of a row, in which `variable x(n)` is `x ∈ R^n` and `var x ≥ 0` is `x ≥ 0`."""
    first, second = at(row.tokens, 0), at(row.tokens, 1)
    if _is_command(row):
        return []
    if first.text.lower() not in _DECLARATIONS or not (second.type == "COLON" or second.space):
        return row.tokens
    if second.type not in ("NAME", "COLON"):
        return row.tokens
    out: list[Token] = []
    names = [t for t in row.tokens if t.type != "COLON" and t.text.lower() not in _DECLARATIONS]
    if row.claims() and not holds(names, "GROUP"):
        return names
    for piece in split(names, lambda token: token.type == "_COMMA"):
        for index, token in enumerate(piece):
            after = at(piece, index + 1)
            if token.type == "NAME" and after.means("GROUP", "(") and not after.space:
                sizes = [t.recast("JOINT", "*") if t.type == "_COMMA" else t for t in after.inner]
                space = [after.recast("NAME", "R"), pair("POWER", "", after, sizes, after)]
                out += [token, after.recast("RELATION", "in"), *space, token.implying("_COMMA")]
                if piece[-1].type == "QUALITY":
                    out += [token, piece[-1], token.implying("_COMMA")]
            elif token.type == "NAME" and after.type in ("NAME", "EDGE"):
                out += [token, token.recast("QUALITY", "free"), token.implying("_COMMA")]
            elif not (token.means("GROUP", "(") or token.type == "QUALITY") or not out:
                return row.tokens
    return out
