"""Bare braces, which are brackets in plain text and invisible in LaTeX."""

from __future__ import annotations

from collections.abc import Sequence

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.spellings import PHRASES
from qpdsl.syntax.tokens import (
    APART,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SCRIPT_SIGNS,
    Token,
    at,
    back,
    holds,
    pair,
    split,
)

_OPERATORS = frozenset({"sum", "Sigma", "min", "max", "Min", "Max"})
_WORDS = frozenset(word for phrase in PHRASES for word in phrase)
_RAISERS = ("CARET", "TRANSPOSE")


def without_braces(tokens: Sequence[Token], *, is_latex: bool) -> list[Token]:
    """Each pair of braces becomes a script's argument or a group, or leaves only what it holds."""
    out: list[Token] = []
    for index, token in enumerate(tokens):
        if token.inner:
            token.inner = without_braces(token.inner, is_latex=is_latex)
        if token.type != "BRACES":
            out.append(token)
            continue
        before, after = back(out), at(tokens, index + 1)
        if holds(token.inner, "FRACTION_BAR"):
            token.inner = [_fraction(token)]
        if before.type in (*SCRIPT_SIGNS, "ROOT"):
            out.append(pair("ARGUMENT", "", token, token.inner, token))
        elif not is_latex or _is_seen(token, out, after):
            out.append(pair("GROUP", "{", token, token.inner, token))
        elif token.inner:
            _require_one_reading(token, out, after)
            token.inner[0].space = max(token.space, token.inner[0].space)
            out += token.inner
    return out


def _fraction(braces: Token) -> Token:
    """`{a \\over b}`."""
    inner = [t.recast("_COMMA", ",") if t.type == "FRACTION_BAR" else t for t in braces.inner]
    return pair("FENCE", "frac", braces, inner, braces)


def _is_seen(braces: Token, before: list[Token], after: Token) -> bool:
    """A set whose backslashes were forgotten, as in `i \\in {1..n}` and `\\max{0, x}`."""
    last = back(before)
    is_list = holds(braces.inner, "_COMMA", "DOTS")
    if last.means("RELATION", "in", "not in"):
        return is_list
    if last.means("NAME", "sum") and holds(braces.inner, "RELATION"):
        return True
    is_function = last.means("NAME", "min", "max") and after.type not in SCRIPT_SIGNS
    return is_function and holds(braces.inner, "_COMMA") and not holds(braces.inner, "RELATION")


def _require_one_reading(braces: Token, before: list[Token], after: Token) -> None:
    """`2{x + y}` is typeset as 2x + y, which its author may not have noticed."""
    if holds(braces.inner, "RELATION"):
        return
    last = back(before)
    terms = [term for term in split(braces.inner, lambda token: token.type == "SIGN") if term]
    is_scripted = any(
        token.type == "SIGN" and previous.type in SCRIPT_SIGNS
        for previous, token in zip(braces.inner, braces.inner[1:], strict=False)
    )
    is_sum = len(terms) > 1 and not is_scripted
    is_product = _factors(braces.inner) > 1
    is_ended = after.space == APART or _is_word(at(after.inner, 0) if after.inner else after)
    multiplies = last.type in OPERAND_ENDS and not _follows_operator(before)
    is_bound = (
        multiplies
        or last.type == "JOINT"
        or last.means("SIGN", "-")
        or (after.type in (*OPERAND_STARTS, *_RAISERS, "JOINT", "BRACES") and not is_ended)
    )
    if (is_sum and is_bound) or (is_product and last.means("JOINT", "/")):
        raise QpdslError(
            "LaTeX does not print these braces, so they may or may not be brackets",
            braces.span,
            "write ( ) for brackets, or leave the braces out",
        )


def _is_word(token: Token) -> bool:
    """Whether a name may be part of a keyword. Those are found only once braces are gone."""
    return token.text.lower() in _WORDS and (len(token.text) > 1 or token.text == "s")


def _factors(tokens: Sequence[Token]) -> int:
    return sum(
        token.type in OPERAND_STARTS and at(tokens, index - 1).type not in SCRIPT_SIGNS
        for index, token in enumerate(tokens)
    )


def _follows_operator(tokens: list[Token]) -> bool:
    """Whether the tokens end in a sum, a direction or a word, with any limits."""
    index = len(tokens) - 1
    while at(tokens, index - 1).type in SCRIPT_SIGNS:
        index -= 2
    head = at(tokens, index)
    return head.type == "SENSE" or head.text in _OPERATORS or _is_word(head)
