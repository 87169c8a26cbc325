"""Keywords and phrases, told from names that are spelled the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from qpdsl.syntax.spellings import CONJUNCTIONS, CYRILLIC, GREEK, PHRASES
from qpdsl.syntax.tokens import (
    BREAKS,
    CLAIMS,
    INFIXES,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SCRIPT_SIGNS,
    Token,
    at,
    holds,
)

_BEGINNINGS = frozenset(phrase[:n] for phrase in PHRASES for n in range(1, len(phrase) + 1))
_FIRST_WORDS = frozenset(phrase[0] for phrase in PHRASES)
_ENDS = ("EDGE", "_COMMA", "STOP", *BREAKS)
_ITEM_ENDS = frozenset({*CLAIMS, *BREAKS, "_CONSTRAINTS", "_DEFINITIONS", "ARROW"})
_INFINITIES = frozenset({"inf", "infty", "infinity", "oo"})
_SPECIAL = _FIRST_WORDS | _INFINITIES | {"min", "max", "sum", "y"}


def with_keywords(tokens: Sequence[Token]) -> list[Token]:
    """Each phrase of words.tsv becomes one token. The longest phrase wins."""
    out: list[Token] = []
    resume = 0
    for index, token in enumerate(tokens):
        if index < resume:
            continue
        if token.type == "ARGUMENT" and _is_one_word(token.inner):
            pass  # q_{in}
        elif token.inner:
            token.inner = with_keywords(token.inner)
        elif token.type in ("NAME", "PROSE") and (
            token.text.lower() in _SPECIAL or not token.text.isascii()
        ):
            token, resume = _read(tokens, index)
            if token.type == "NOTHING":
                tokens[resume].space = token.space
                continue
            resume += token.means("KEYWORD", "for") and _names_an_index(tokens[resume : resume + 2])
        out.append(token)
    return out


def _names_an_index(tokens: Sequence[Token]) -> bool:
    """The noun of `for each product j`, and not the word of `for some j` or `for odd j`."""
    noun, index = at(tokens, 0), at(tokens, 1)
    is_noun = noun.type == "NAME" and len(noun.text) > 2 and noun.text not in GREEK
    is_noun = is_noun and (noun.text.lower(),) not in PHRASES
    return is_noun and index.type == "NAME" and len(index.text) == 1 and index.space > 0


def _is_one_word(tokens: Sequence[Token]) -> bool:
    return len(tokens) == 1 and (tokens[0].text.lower(),) in PHRASES


def _read(tokens: Sequence[Token], start: int) -> tuple[Token, int]:
    first, before = tokens[start], at(tokens, start - 1)
    for end in _phrase_ends(tokens, start):
        kind, meaning = PHRASES[tuple(token.text.lower() for token in tokens[start:end])]
        if _stands_as_word(kind, before, tokens[start:end], at(tokens, end)):
            return Token(kind, meaning, first.start, tokens[end - 1].end, first.space), end
    if first.text == "y" and first.whole and _stands_between(tokens, start):  # \text{ y }
        return first.recast("_COMMA", "and"), start + 1
    word, folded = first.text.lower(), first.text.translate(CYRILLIC)
    if word in _INFINITIES and at(tokens, start + 1).type != "UNDERSCORE":
        return first.recast("NUMBER", "∞"), start + 1
    if word in ("min", "max", "sum") and before.type != "UNDERSCORE":
        first.text = word
        if before.means("RELATION", ">=") and at(tokens, start + 1).type in _ENDS:
            before.type = "ARROW"  # F => max
    elif folded.isascii():
        first.text = folded
    return first, start + 1


def _phrase_ends(tokens: Sequence[Token], start: int) -> list[int]:
    ends, words = [], tuple[str, ...]()
    for index in range(start, len(tokens)):
        words += (tokens[index].text.lower(),)
        if words not in _BEGINNINGS or tokens[index].type == "TEXT":
            break
        if words in PHRASES:
            ends.append(index + 1)
    return ends[::-1]


def _stands_as_word(kind: str, before: Token, phrase: Sequence[Token], after: Token) -> bool:
    """`free` is a variable in `x + free ≤ 3`, and `s/t` a quotient in `2 s/t`."""
    if kind == "NAME":
        return True
    if kind == "NOTHING":
        return after.type in ("NAME", "GROUP") and not after.space
    if kind == "SENSE":
        return before.type not in SCRIPT_SIGNS
    if before.type in SCRIPT_SIGNS or after.type in (*SCRIPT_SIGNS, "TRANSPOSE"):
        return False
    if holds(phrase, "JOINT") and (before.type not in _ENDS or after.type == "EDGE"):
        return False
    if phrase[-1].text in ("a", "c") and phrase[-1].space and holds(phrase, "STOP"):
        return False
    if before.type in INFIXES and not _may_end_operand(before, phrase[0]):
        return False
    if after.type == "RELATION" and kind != "COPULA":
        return False
    is_abbreviation = len(phrase[-1].text) <= 3 and phrase[-1].type == "NAME"
    if is_abbreviation and (after.type == "JOINT" or after.means("SIGN", "+")):
        return False
    if kind in ("RELATION", "_TO"):
        return before.type in OPERAND_ENDS or before.type in ("SIGN", "JOINT")
    return kind != "QUALITY" or after.type not in ("SIGN", "JOINT", "COLON")


def _may_end_operand(sign: Token, word: Token) -> bool:
    """The `*` of `ξ* for all i` and the `+` of `R_+ and`: it touches what is before it."""
    return sign.type != "RELATION" and sign.space == 0 and word.space > 0


def mark_conjunctions(tokens: Sequence[Token], text: str) -> None:
    """In its language, a letter means "and" if it is in `\\text`, or is nowhere a symbol."""
    lowered = text.lower()
    for letter, words in CONJUNCTIONS.items():
        if not any(word in lowered for word in words):
            continue
        uses = [*_uses(tokens, letter)]
        is_symbol = not all(joins for _, joins in uses)
        for token, joins in uses:
            if joins and (token.whole or not is_symbol):
                token.type, token.text = "_COMMA", "and"


def _uses(tokens: Sequence[Token], letter: str) -> Iterator[tuple[Token, bool]]:
    """Each place of a letter, and whether it stands there as "and" could."""
    for index, token in enumerate(tokens):
        if token.inner:
            yield from _uses(token.inner, letter)
        elif token.means("NAME", letter):
            yield token, _stands_between(tokens, index) and _precedes_claim(tokens, index)


def _stands_between(tokens: Sequence[Token], index: int) -> bool:
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    is_spaced = tokens[index].space > 0 and after.space > 0
    return is_spaced and before.type in OPERAND_ENDS and after.type in OPERAND_STARTS


def _precedes_claim(tokens: Sequence[Token], index: int) -> bool:
    while index < len(tokens) and tokens[index].type not in _ITEM_ENDS:
        index += 1
    return at(tokens, index).type in CLAIMS
