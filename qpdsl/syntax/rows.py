"""The rows of a statement: where each ends, which continue another, and what heads them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.spellings import COUNTERS
from qpdsl.syntax.tokens import (
    APART,
    BREAKS,
    EDGE,
    INFIXES,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SPACED,
    WIDE,
    Token,
    at,
    back,
    base_of,
    holds,
    span_of,
    split,
)

_HEADINGS = frozenset({"_CONSTRAINTS", "_DEFINITIONS", "HEADING"})
_WATCHED = BREAKS | _HEADINGS | {"STOP", "LABEL", "CELL", "FILLER", "BULLET", "GROUP"}
_ITEM_ENDS = BREAKS | _HEADINGS | {"EDGE", "_COMMA", "COLON", "STOP", "LABEL", "KEYWORD"}
_UNFINISHED = frozenset({*INFIXES, "ARROW", "COLON", "KEYWORD", "SENSE", "FILLER"})
_LONGEST_RANGE = 40
"""In tokens."""


@dataclass(slots=True)
class Row:
    """`opener` is the break or heading before it; `kinds` are those of its tokens."""

    opener: Token
    tokens: list[Token] = field(default_factory=list)
    label: Token | None = None
    kinds: set[str] = field(default_factory=set)

    def is_headed(self) -> bool:
        return self.opener.type in _HEADINGS

    def claims(self) -> bool:
        return "RELATION" in self.kinds or "QUALITY" in self.kinds

    def directs(self) -> bool:
        """Whether it may be the objective."""
        is_short = any(token.means("NAME", "min", "max") for token in self.tokens[:4])
        return is_short or "SENSE" in self.kinds or "ARROW" in self.kinds


def without_delimiters(tokens: list[Token]) -> list[Token]:
    """Drops `$` and the like. Where one formula ends and the next begins, a row ends."""
    out: list[Token] = []
    is_open = False
    for index, token in enumerate(tokens):
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        if token.type == "FORMULA":
            is_open = not is_open
            if before.type == "FORMULA" or (token.text == "$$" and not is_open):
                out.append(token.recast("_NEWLINE"))
            elif after.type != "EDGE":
                after.space = max(after.space, SPACED)
        elif token.text == "\n" and is_open:
            out.append(token.recast("WRAP", "\n"))
        elif token.text in "-*" and after.type == "FORMULA" and not is_open and before.text in "\n":
            out.append(token.recast("BULLET", "•"))
        else:
            out.append(token)
    return out


def rows_of(tokens: Sequence[Token], text: str) -> list[Row]:
    """The tokens cut at every break, heading and full stop."""
    rows = [Row(EDGE)]
    stack = list(reversed(tokens))
    while stack:
        token = stack.pop()
        if token.type not in _WATCHED:
            rows[-1].tokens.append(token)
        elif token.type in BREAKS or token.type in _HEADINGS:
            _take_opener(token, rows, stack, text)
        elif token.type == "STOP":
            _take_stop(token, rows[-1], back(stack))
        else:
            _take_decoration(token, rows[-1], stack)
    for row in rows:
        row.kinds = {token.type for token in row.tokens}
    return rows


def _take_opener(token: Token, rows: list[Row], stack: list[Token], text: str) -> None:
    """A break or a heading starts a row, unless it belongs to a range or a title."""
    row = rows[-1]
    if token.type in ("_CONSTRAINTS", "_DEFINITIONS") and _qualifies_range(token, row, stack):
        word = "with" if holds(row.tokens[-_LONGEST_RANGE:], "KEYWORD") else "for"
        row.tokens.append(token.recast("KEYWORD", word))
        return
    if token.means("_NEWLINE", "cases") and back(row.tokens).means("RELATION", "="):
        raise QpdslError("a definition by cases cannot be read", token.span, "use max or min")
    if token.means("_CONSTRAINTS", "noun") and _is_title(row.tokens):
        start, end = span_of(row.tokens)
        row.tokens, row.opener, row.label = [], token, Token("LABEL", text[start:end], start, end)
    else:
        _start_row(rows, token)
    if token.type in _HEADINGS:
        _skip_colon(stack)


def _take_stop(stop: Token, row: Row, after: Token) -> None:
    before = back(row.tokens)
    if before.means("NAME", "min", "max") and len(row.tokens) == 1:
        return  # Max. Z = …
    if _ends_numbering(row, after):
        row.label = row.tokens.pop().recast("LABEL", before.text)
    else:
        row.tokens.append(
            stop.recast("_COMMA", ";") if _ends_sentence(stop, before, after) else stop
        )


def _take_decoration(token: Token, row: Row, stack: list[Token]) -> None:
    """The brace of a system, a tag, a column mark, a bullet or a filler; or what looks like one."""
    before, after = back(row.tokens), back(stack)
    match token.type:
        case "GROUP" if _is_system(token, before, after):
            edge = [token.recast("_NEWLINE")] if after.type in BREAKS else []
            stack += [*edge, *reversed(token.inner)]
        case "LABEL":
            row.label = row.label or token
        case "CELL":
            if stack:
                after.space = max(after.space, WIDE if after.type == "SIGN" else APART)
        case "BULLET" if not row.tokens:
            row.label = token.recast("LABEL", token.text) if token.text.isalnum() else None
        case "FILLER" if not row.tokens:
            _skip_colon(stack)
        case _:
            row.tokens.append(token)


def _skip_colon(stack: list[Token]) -> None:
    if back(stack).type == "COLON":
        stack.pop()


def _start_row(rows: list[Row], opener: Token) -> None:
    """An empty row is used again, and keeps the stronger of its two openers."""
    row = rows[-1]
    if row.tokens or (row.is_headed() and opener.type in _HEADINGS):
        rows.append(Row(opener))
    elif opener.type in _HEADINGS or row.opener.type == "WRAP":
        row.opener = opener
    if not row.tokens and opener.type == "_NEWLINE":
        row.label = None


def _is_title(tokens: list[Token]) -> bool:
    """The words of "Budget constraint:" and "Non-negativity constraints"."""
    words = [token for token in tokens[:6] if not token.means("SIGN", "-") or token.space]
    return 0 < len(tokens) <= 6 and all(
        word.type in ("NAME", "QUALITY") and len(word.text) > 2 and word.text not in ("min", "max")
        for word in words
    )


def _is_system(group: Token, before: Token, after: Token) -> bool:
    """Brackets around whole constraints."""
    is_alone = before.type in _ITEM_ENDS and after.type in _ITEM_ENDS and before.type != "KEYWORD"
    is_claim = holds(group.inner, "RELATION") and (group.text == "{" or before.type != "_COMMA")
    return (is_alone and is_claim) or (group.text == "{" and holds(group.inner, "_CONSTRAINTS"))


def _qualifies_range(heading: Token, row: Row, stack: list[Token]) -> bool:
    """The `such that` of `for all i such that y_i = 1`, and the `where` of `where i = 1..n`."""
    ahead = split(stack[:-9:-1], lambda token: token.type in BREAKS)[0]
    recent = row.tokens[-_LONGEST_RANGE:]
    indices = {
        b.text for a, b in pairwise(recent) if a.means("KEYWORD", "for") and b.type == "NAME"
    }
    if indices and not row.directs():
        uses = {part.text for token in ahead for part in (token, *token.inner)}
        return bool(indices & uses) and not (heading.type == "_DEFINITIONS" and _defines(ahead))
    is_range = at(ahead, 0).means("NAME", *COUNTERS) and at(ahead, 1).means("RELATION", "=", "in")
    is_listed = holds(ahead, "DOTS", "COLON", "_TO") or at(ahead, 1).text == "in"
    return is_range and is_listed and holds(recent, "RELATION") and heading.type != "HEADING"


def _defines(ahead: list[Token]) -> bool:
    """`K(u, v) = …` and `r_i = a_i − x_i` are definitions, and `y_i = −1` is a condition."""
    if at(ahead, 1).type == "GROUP" and holds(ahead[1].inner, "_COMMA"):
        return True
    item = split(ahead, lambda token: token.type in ("_COMMA", "KEYWORD"))[0]
    *heads, body = split(item, lambda token: token.means("RELATION", "="))
    is_symbol = bool(heads) and [token.type for token in heads[0]] in (["NAME"], ["NAME", "SUB"])
    is_index = is_symbol and heads[0][0].text in COUNTERS
    return is_symbol and not is_index and (len(body) > 2 or holds(body, "GROUP", "FENCE"))


def _ends_numbering(row: Row, after: Token) -> bool:
    """The stop of `1. x + y ≤ 3`."""
    is_number = len(row.tokens) == 1 and row.tokens[0].text.isdigit()
    begins = after.type in (*OPERAND_STARTS, "SENSE") or after.means("SIGN", "-")
    return is_number and begins and after.space > 0


def _ends_sentence(stop: Token, before: Token, after: Token) -> bool:
    """A full stop, and not the dot of `x . y`, `x.y` or `1. + x`."""
    if after.type in OPERAND_STARTS:
        return after.space > 0 and not stop.space
    return before.type != "NUMBER" or after.type not in INFIXES


def joined(rows: list[Row]) -> Iterator[Row]:
    """The rows, with each continuation added to the row before it."""
    current = rows[0]
    for row in rows[1:]:
        if _stands_for_rows(row, current):
            dots = row.tokens[0]
            current.tokens += [dots.implying("_COMMA", ","), dots, dots.implying("_COMMA", ",")]
            current.kinds |= {"DOTS", "_COMMA"}
        elif row.tokens and current.tokens and not row.is_headed() and _continues(current, row):
            _extend(current, row)
        else:
            yield current
            current = row
    yield current


def _stands_for_rows(row: Row, above: Row) -> bool:
    """A row of dots under a whole constraint."""
    is_whole = above.claims() and back(above.tokens).type not in _UNFINISHED
    return is_whole and row.kinds - {"_COMMA"} == {"DOTS"} and row.tokens[0].type == "DOTS"


def _continues(row: Row, following: Row) -> bool:
    last, first = row.tokens[-1], following.tokens[0]
    is_unclaimed = not row.claims() and not row.directs()
    if back(row.tokens, 2).type == "ARROW":
        return False
    if last.type == "COLON" and row.tokens[0].means("KEYWORD", "for"):
        return False
    if last.type in _UNFINISHED or first.type in ("RELATION", "JOINT", "ARROW", "OVER"):
        return True
    if base_of(row.tokens).type == "SENSE" or base_of(row.tokens).means("NAME", "min", "max"):
        return True
    if last.type == "DOTS" and len(row.tokens) > 1:
        return True
    if last.type == "_COMMA":
        return last.text == "," and (is_unclaimed or back(row.tokens, 2).type == "DOTS")
    if first.type == "MATRIX" and not following.claims():
        return True
    if first.type == "SIGN":
        return is_unclaimed or not _first_item_claims(following)
    is_wrapped = following.opener.type == "WRAP" and not following.directs()
    is_fragment = not following.claims() or first.type in ("KEYWORD", "_COMMA")
    return is_wrapped and (is_unclaimed or is_fragment)


def _first_item_claims(row: Row) -> bool:
    kinds = (t.type for t in row.tokens if t.type in ("RELATION", "QUALITY", "_COMMA"))
    return next(kinds, "_COMMA") != "_COMMA"


def _extend(row: Row, following: Row) -> None:
    last, first = row.tokens[-1], following.tokens[0]
    # Some traditions repeat the sign at which a line breaks, and MATLAB ends the line with dots.
    is_repeated = last.type in INFIXES and first.means(last.type, last.text)
    follows_operand = back(row.tokens, 2).type in OPERAND_ENDS
    is_matlab = last.means("DOTS", "...") and follows_operand != (first.type in OPERAND_STARTS)
    if is_repeated or is_matlab:
        row.tokens.pop()
    first.space = max(first.space, SPACED)
    row.tokens += following.tokens
    row.kinds |= following.kinds
    row.label = row.label or following.label
