"""Matrix literals: which square brackets are one, and where its entries and rows part."""

from __future__ import annotations

from collections.abc import Sequence

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.tokens import (
    BREAKS,
    OPERAND_ENDS,
    OPERAND_STARTS,
    TOUCHING,
    WIDE,
    Token,
    at,
    back,
    holds,
    pair,
    split,
)

_NUMERIC = frozenset({"NUMBER", "SIGN", "JOINT", "STOP", "_COMMA", *BREAKS})


def as_matrix(token: Token, before: Token, after: Token) -> Token | None:
    """The matrix that a pair is, with a comma between entries and a _ROW between rows."""
    if token.type == "MATRIX":
        lines = split(token.inner, lambda part: part.type in BREAKS)
        rows = [split(line, lambda part: part.type == "CELL") for line in lines if line]
    elif token.means("GROUP", "[") and not holds(token.inner, "RELATION", "KEYWORD"):
        if _is_numeric(joined := _without_continuations(token.inner)):
            token.inner = joined
        rows = _matlab_rows(token.inner)
        if not _is_literal(token, rows, before, after):
            return None
    else:
        return None
    inner: list[Token] = []
    for row in rows:
        for column, entry in enumerate(row):
            if not entry:
                raise QpdslError("this matrix has an empty entry", token.span, "write 0 there")
            if inner:
                inner.append(entry[0].implying("_COMMA" if column else "_ROW", ","))
            inner += entry
    return pair("MATRIX", "", token, inner, token)


def with_matlab_brackets(tokens: Sequence[Token]) -> list[Token]:
    """In MATLAB, square brackets never just group: `[2*A -B]` is two blocks, and `[]` is empty."""
    out = []
    for token in tokens:
        token.inner = with_matlab_brackets(token.inner) if token.inner else ()
        is_square = token.means("GROUP", "[")
        if is_square and not token.inner:
            size = pair("GROUP", "(", token, [token.recast("NUMBER", "0")], token)
            out += [token.recast("NAME", "zeros"), size]
            size.space = TOUCHING
            continue
        if is_square:
            token.inner = _without_continuations(token.inner)
            entries = sum(map(len, _matlab_rows(token.inner)))
            if entries > 1 + sum(part.type == "_COMMA" for part in token.inner):
                token.inner = [*token.inner, token.implying("_COMMA", ";")]
        out.append(token)
    return out


def _without_continuations(tokens: Sequence[Token]) -> Sequence[Token]:
    """Drops each `...` with which MATLAB breaks a line, and the break."""
    dots = {n for n, t in enumerate(tokens) if t.type == "DOTS" and at(tokens, n + 1).text == "\n"}
    kept = [token for n, token in enumerate(tokens) if n not in dots and n - 1 not in dots]
    for index in dots:
        if index + 2 < len(tokens):
            tokens[index + 2].space = WIDE
    return kept


def _matlab_rows(tokens: Sequence[Token]) -> list[list[list[Token]]]:
    """A space parts two entries, and so does a sign with space before it and none after."""
    rows: list[list[list[Token]]] = [[[]]]
    for index, token in enumerate(tokens):
        entry, after = rows[-1][-1], at(tokens, index + 1)
        is_complete = bool(entry) and entry[-1].type in OPERAND_ENDS
        is_signed = token.type == "SIGN" and not after.space
        if token.means("_COMMA", ";") or (token.type in BREAKS and is_complete):
            rows.append([[]])
        elif token.type in ("_COMMA", "CELL"):
            rows[-1].append([])
        elif token.type in BREAKS or _is_bare_point(token, entry, after):
            continue
        elif is_complete and token.space and (token.type in OPERAND_STARTS or is_signed):
            rows[-1].append([token])
        else:
            entry.append(token)
    rows = [row[:-1] if not row[-1] else row for row in rows]
    return [row for row in rows if row]


def _is_bare_point(token: Token, entry: list[Token], after: Token) -> bool:
    """The point of NumPy's `1.`."""
    follows_number = back(entry).type == "NUMBER" and not token.space
    return token.type == "STOP" and follows_number and (after.space > 0 or after.type != "NAME")


def _is_literal(token: Token, rows: list[list[list[Token]]], before: Token, after: Token) -> bool:
    """Square brackets also group, index, list, and bound an interval."""
    commas = [part.text for part in token.inner if part.type == "_COMMA"]
    entries = [entry for row in rows for entry in row]
    if before.means("RELATION", "in", "not in"):
        return False
    if ";" in commas or holds(token.inner, "CELL"):
        return True
    if len(entries) <= len(commas) + 1:
        return False
    if _is_numeric(token.inner):
        return True
    # [x y] is a row where a product would make no sense, and [a_i x_i] elsewhere is a product.
    are_symbols = all(
        entry and len(entry) <= 3 and not holds(entry[1:], "SIGN", "JOINT") for entry in entries
    )
    is_vector = after.type == "TRANSPOSE" or after.means("GROUP", "[") or after.means("JOINT", "*")
    is_value = before.means("RELATION", "=") and after.type not in (*OPERAND_ENDS, "SIGN", "JOINT")
    is_index = before.type in OPERAND_ENDS and not token.space
    return are_symbols and not is_index and (is_value or is_vector)


def _is_numeric(tokens: Sequence[Token]) -> bool:
    return all(
        _is_numeric(token.inner)
        if token.inner
        else token.type in _NUMERIC or token.means("NAME", "sqrt", "pi")
        for token in tokens
    )
