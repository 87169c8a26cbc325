"""The dashes, stars and numerals that begin the rows of a list, told from signs and symbols."""

from __future__ import annotations

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.rows import Row
from qpdsl.syntax.tokens import OPERAND_STARTS, Token, at, holds

_NUMERALS = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]


def drop_bullets(rows: list[Row], text: str) -> None:
    """A dash is a bullet if every constraint has one, and one of them is surely no minus."""
    claims = [row for row in rows if row.claims() and not row.directs()]
    starred = [row for row in claims if _is_marked(row, "*", text)]
    dashed = [row for row in claims if _is_marked(row, "-", text)]
    sections = {row.opener.type for row in rows}
    unmarked = len(claims) - len(dashed)
    is_list = len(dashed) > 1 and (not unmarked or "_DEFINITIONS" in sections)
    if any(holds(row.tokens[:5], "COLON") for row in dashed):
        is_list = True
    elif is_list and not any(map(_needs_no_minus, dashed)):
        if not unmarked:
            raise QpdslError(
                "the dashes that begin these lines may be bullets or minus signs",
                dashed[0].tokens[0].span,
                "leave bullets out, and write a minus with no space after it",
            )
        is_list = False
    for row in (starred if len(starred) > 1 else []) + (dashed if is_list else []):
        del row.tokens[0]


def take_numerals(rows: list[Row]) -> None:
    """I, II and III are labels where they begin one constraint after another."""
    rows = [row for row in rows if row.claims() and at(row.tokens, 0).text in _NUMERALS]
    numerals = [row.tokens[0].text for row in rows if _is_spaced_operand(at(row.tokens, 1))]
    if len(rows) > 1 and numerals == _NUMERALS[: len(rows)]:
        for row, numeral in zip(rows, numerals, strict=True):
            row.label = row.tokens.pop(0).recast("LABEL", numeral)


def _is_spaced_operand(token: Token) -> bool:
    return token.space > 0 and (token.type in OPERAND_STARTS or token.means("SIGN", "-"))


def _is_marked(row: Row, sign: str, text: str) -> bool:
    """Only a hyphen typed at the very start of a line, with one space after it, is a bullet."""
    start = row.tokens[0].start
    if text[start : start + 2] != sign + " " or text[start + 2 : start + 3] == " ":
        return False
    return row.opener.type != "WRAP" and not text[text.rfind("\n", 0, start) + 1 : start].strip()


def _needs_no_minus(row: Row) -> bool:
    """As in `- -x + y ≤ 1`, `- 0 ≤ x`, `- x, y ≥ 0`, `- x ≥ 0` and `- x free`."""
    rest = [token for token in row.tokens[1:6] if token.type != "SUB"]
    first, second, third = at(rest, 0), at(rest, 1), at(rest, 2)
    is_sign_bound = second.means("RELATION", ">=") and third.means("NUMBER", "0")
    return (
        first.type == "SIGN"
        or first.means("NUMBER", "0")
        or (first.type == "NAME" and (is_sign_bound or second.type in ("_COMMA", "QUALITY")))
    )
