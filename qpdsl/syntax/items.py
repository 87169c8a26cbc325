"""The items of one row: separators that were left unwritten, and the item that a label names."""

from __future__ import annotations

import re
from itertools import pairwise, takewhile

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.labels import Labels, without_multipliers
from qpdsl.syntax.lists import punctuated
from qpdsl.syntax.programs import declared, with_range_last
from qpdsl.syntax.rows import Row
from qpdsl.syntax.spellings import COUNTERS, POSSIBLE_INDICES, USUAL_INDICES
from qpdsl.syntax.tokens import (
    APART,
    BREAKS,
    CLAIMS,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SPACED,
    WIDE,
    Token,
    at,
    back,
    holds,
    split,
)

_PLAIN = frozenset({"NUMBER", "NAME", "SIGN", "JOINT", "RELATION", "_COMMA"})
_OUTLINES = {"RELATION": "=", "_COMMA": ","}
_LISTED = re.compile("(?:x++(?:=x++)?,)*+x++=x++")


def line_of(row: Row, labels: Labels) -> list[Token]:
    """A row as the grammar reads it: items between commas, each after its label."""
    tokens = declared(row)
    if tokens is row.tokens and not row.label and _is_plain(row):
        refuse_decimal_commas(tokens)
        return tokens
    if labels.is_alone(tokens):
        return []
    if "COLON" in row.kinds:
        tokens = with_range_last(without_multipliers(tokens))
    refuse_decimal_commas(tokens)
    items: list[list[Token]] = []
    waiting, numbered = None, 0
    for piece in split(tokens, lambda token: token.type == "_COMMA"):
        is_in_range = any(holds(item, "KEYWORD") for item in items[-3:]) and not _claims(items[-1])
        is_in_range |= bool(items) and at(piece, 0).means("NAME", *USUAL_INDICES)
        waiting = waiting or (None if is_in_range else labels.take_leading(piece))
        for item in _parted(piece):
            own = labels.take_trailing(item) if _is_constraint(item) else None
            if (label := own or waiting) and _is_constraint(item):
                item, waiting = [label, *item], None
                numbered += own is not None
            items.append(item)
    # A row's own label names its first constraint, or the next one where each has a number.
    constraints = [item for item in items if _is_constraint(item)][numbered:]
    if row.label and constraints and constraints[0][0].type != "LABEL":
        constraints[0].insert(0, row.label)
    line = [t for item in items if item for t in (item[0].implying("_COMMA", ","), *item)]
    return punctuated(line)


def _is_plain(row: Row) -> bool:
    """Whether a row is written-out relations with commas between, as the grammar wants them."""
    if not row.kinds <= _PLAIN:
        return False
    if "_COMMA" not in row.kinds:
        return [token.type for token in row.tokens].count("RELATION") < 2
    outline = "".join([_OUTLINES.get(token.type, "x") for token in row.tokens])
    return bool(_LISTED.fullmatch(outline)) and all(token.space <= SPACED for token in row.tokens)


def _claims(item: list[Token]) -> bool:
    return holds(item, *CLAIMS)


def _is_constraint(item: list[Token]) -> bool:
    return _claims(item) and item[0].type != "KEYWORD"


def _parted(piece: list[Token]) -> list[list[Token]]:
    """The items in a piece that has no comma."""
    ranges = [*takewhile(_is_bracketed_range, reversed(piece))]
    if ranges and (len(piece) == len(ranges) or _claims(piece)):
        inner = [[t for t in group.inner if t.type not in BREAKS] for group in reversed(ranges)]
        return [*_cut_at_gaps(piece[: -len(ranges)]), *inner]
    if at(piece, 0).type == "QUALITY" and at(piece, 1).type == "NAME":
        return [piece[1:] + piece[:1]]
    return _cut_at_gaps(piece)


def _cut_at_gaps(piece: list[Token]) -> list[list[Token]]:
    """Cuts before a range or a constraint that follows another with only space between."""
    relations = [index for index, token in enumerate(piece) if token.type in CLAIMS]
    cuts = [0]
    for first, second in pairwise(relations):
        gaps = (n for n in range(first + 2, second) if _begins_item(piece, n, second))
        if (cut := next(gaps, None)) and not holds(piece[first:cut], "KEYWORD", "COLON"):
            cuts.append(cut)
    if relations:
        cuts += [n for n in range(relations[-1] + 2, len(piece)) if _begins_list(piece, n)]
    return [piece[start:end] for start, end in pairwise([*cuts, len(piece)])]


def _is_bracketed_range(group: Token) -> bool:
    """`(i = 1..n)`, and not the argument in `sum(x_i for i = 1..n)`."""
    if not group.means("GROUP", "(", "[") or not holds(group.inner, *CLAIMS, "KEYWORD"):
        return False
    has_for = any(token.means("KEYWORD", "for") for token in group.inner)
    return group.inner[0].type == "KEYWORD" or not has_for


def _begins_item(piece: list[Token], index: int, relation: int) -> bool:
    token = piece[index]
    if piece[index - 1].type not in OPERAND_ENDS or not token.space:
        return False
    if token.space == APART:
        return token.type in OPERAND_STARTS or token.means("SIGN", "-")
    if _is_equation_number(piece[index - 1]) and piece[index - 2].type == "NUMBER":
        return token.type in OPERAND_STARTS  # = 1 (1) x + y = 2
    return index + 1 == relation and _begins_range(piece, index)


def _is_equation_number(group: Token) -> bool:
    is_number = len(group.inner) == 1 and group.inner[0].text.isdigit()
    return is_number and group.means("GROUP", "(") and group.space > 0


def _begins_range(piece: list[Token], index: int) -> bool:
    """Whether the token before a relation starts `i = 1..n`, `i = 1, 2` or `1 ≤ i ≤ n`."""
    token, sign, values = piece[index], piece[index + 1], piece[index + 2 : index + 9]
    if token.type == "NUMBER":
        return token.space == WIDE and at(values, 0).means("NAME", *COUNTERS)
    if sign.text not in ("=", "in") or not token.means("NAME", *POSSIBLE_INDICES):
        return False
    is_range = sign.text == "in" or holds(values, "DOTS", "COLON", "_TO")
    starts_list = len(values) == 1 and values[0].means("NUMBER", "0", "1", "2")
    # The t of g = 2 t = 1 is a factor.
    may_be_factor = token.text not in USUAL_INDICES and any(
        t.means("RELATION", "=") for t in piece[:index]
    )
    return is_range or (starts_list and not may_be_factor)


def _begins_list(piece: list[Token], index: int) -> bool:
    """The `i` of `x ≥ 0 \\quad i, j = 1..n`, whose relation comes after a comma."""
    token = piece[index]
    is_apart = token.space == APART or (token.space == WIDE and token.means("NAME", *USUAL_INDICES))
    follows = piece[index - 1].type in OPERAND_ENDS
    return (
        is_apart
        and follows
        and token.type == "NAME"
        and not holds(piece[index : index + 8], "SIGN")
    )


def refuse_decimal_commas(tokens: list[Token]) -> None:
    """`1,20x` has two readings. `x ≤ 1,2y ≤ 3` and `i = 1,2,3` have one."""
    commas = [index for index, token in enumerate(tokens) if token.type == "_COMMA"]
    if all(tokens[index - 1].type != "NUMBER" or at(tokens, index + 1).space for index in commas):
        return
    bounds = [-1, *commas, len(tokens)]
    is_range = False
    for start, index, end in zip(bounds, commas, bounds[2:], strict=False):
        left, right = tokens[start + 1 : index], tokens[index + 1 : end]
        whole, comma, part = at(tokens, index - 1), tokens[index], at(tokens, index + 1)
        if _claims(left):
            name, sign = back(left, 3), back(left, 2)
            is_list = at(tokens, end + 1).type in ("NUMBER", "DOTS") or holds(right, "DOTS")
            is_range = sign.text in ("=", "in") and (is_list or name.means("NAME", *COUNTERS, "l"))
        is_tight = comma.text == "," and not comma.space and not part.space
        if not (is_tight and whole.type == part.type == "NUMBER") or is_range:
            continue
        is_constraint = _claims(right) and (_claims(left) or holds(left, "ARROW"))
        if not is_constraint or (part.text[0] == "0" and part.text[1:2].isdigit()):
            thousands = f" or {whole.text}{part.text}" if len(part.text) == 3 else ""
            raise QpdslError(
                f"the comma in {whole.text},{part.text} has two readings",
                (whole.start, part.end),
                f"write {whole.text}.{part.text}{thousands}, or put a space after the comma",
            )
