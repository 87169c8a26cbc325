"""Labels and remarks at the ends of a row, told from factors in brackets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.spellings import FUNCTIONS, GREEK
from qpdsl.syntax.tokens import APART, OPERAND_ENDS, OPERAND_STARTS, WIDE, Token, at, base_of, holds

_NUMBERING = re.compile(r"[0-9]+(?:[.-][0-9]+)*[a-z']?|\*+")
_ARITHMETIC = ("SUB", "POWER", "RELATION", "TRANSPOSE", "FENCE", "MATRIX", "GROUP", "DOTS")
_WORDS = frozenset({"NAME", "PROSE", "FILLER", "COPULA", "QUALITY", "OVER", "_TO"})
_LONGEST_LABEL = 12
"""In tokens."""


class Labels:
    """Finds labels. A word in brackets is one only if the statement has no symbol of that name."""

    def __init__(self, tokens: Sequence[Token], text: str) -> None:
        self._tokens, self._text = tokens, text

    @cached_property
    def _uses(self) -> Counter[str]:
        """How often each name stands outside what may be a remark."""
        return Counter(_names(self._tokens))

    def _label(self, tokens: Sequence[Token]) -> Token:
        start, end = tokens[0].start, tokens[-1].end
        written = re.sub(r"\\[a-zA-Z]{2,}(?=\{)|\\[ ,;]|[{}$]", "", self._text[start:end])
        return Token("LABEL", " ".join(written.strip("()[] ").split()), start, end)

    def take_leading(self, tokens: list[Token]) -> Token | None:
        """Removes `cap:`, `(P)` or `[cap]` from the start of an item."""
        first, second = at(tokens, 0), at(tokens, 1)
        if first.means("GROUP", "(", "[") and first.inner and self._stands_apart(first, second):
            del tokens[: 2 if second.type == "COLON" else 1]
            return self._label(first.inner)
        head = tokens[:_LONGEST_LABEL]
        colon = next((index for index, token in enumerate(head) if token.type == "COLON"), 0)
        head = head[:colon]
        if not head or first.type == "KEYWORD" or holds(head, "RELATION", "_COMMA", "SENSE"):
            return None
        if base_of(head).means("NAME", "min", "max") or first.means("NAME", "min", "max") and colon < 3 and head[-1].type != "SUB":
            return None
        del tokens[: colon + 1]
        return self._label(head)

    def _stands_apart(self, group: Token, after: Token) -> bool:
        """`(1) x + y ≤ 3` is numbered, but `(2) x ≤ 3` may be a product if nothing else is."""
        if after.type in ("COLON", "SENSE") or after.means("NAME", "min", "max"):
            return not holds(group.inner, "SIGN", "JOINT") or after.type != "NAME"
        is_followed = after.space > 0 and after.type in (*OPERAND_STARTS, "SIGN")
        if not is_followed or (after.type == "SIGN" and after.space < WIDE and after.text == "+"):
            return False
        written = self._label(group.inner).text
        if written.isdigit():
            return self._is_in_sequence(group, int(written)) or after.space >= WIDE
        is_word = len(group.inner) == 1 and group.inner[0].type == "NAME"
        return is_word and not self._uses[group.inner[0].text] and written not in GREEK

    def _is_in_sequence(self, group: Token, number: int) -> bool:
        return {number - 1, number + 1} & self._numbered != set() and group.text == "("

    @cached_property
    def _numbered(self) -> set[int]:
        """The numbers in brackets with which lines begin."""
        return {int(n) for n in re.findall(r"(?m)^(?:[^\n=(]{0,12}[ \t])?\((\d{1,4})\)\s", self._text)}

    def take_trailing(self, tokens: list[Token]) -> Token | None:
        """Removes `(3)`, `…(3)`, `(floor space)` or `\\quad \\text{budget}` from a row's end."""
        end = len(tokens)
        while at(tokens, end - 1).type == "_COMMA":
            end -= 1
        start = end - 1
        last = at(tokens, start)
        if last.type == "NAME" and last.whole:
            return self._take_text(tokens, end)
        if not last.means("GROUP", "(", "[") or not last.inner:
            return None
        while _is_leader(tokens, start - 1):
            start -= 1
        before = at(tokens, start - 1)
        is_apart = start < end - 1 or last.space >= WIDE or before.type == "_COMMA"
        if not (before.type in (*OPERAND_ENDS, "_COMMA", "QUALITY") and (is_apart or last.space)):
            return None
        base = base_of(tokens[max(0, start - 4) : start])
        is_argument = base.type == "NAME" and base.text in FUNCTIONS and not holds(tokens[:start], "ARROW")
        if is_argument or (last.text == "[" and not is_apart) or not self._is_remark(last, is_apart):
            return None
        del tokens[start:]
        return self._label(last.inner)

    def _take_text(self, tokens: list[Token], end: int) -> Token | None:
        start = end - 1
        while tokens[start].space < APART and start and tokens[start - 1].type in _WORDS:
            start -= 1
        words = tokens[start:end]
        is_text = all(t.type != "NAME" or (t.whole and t.text not in GREEK) for t in words)
        is_after_claim = at(tokens, start - 1).type in OPERAND_ENDS and holds(tokens, "RELATION")
        if not (is_text and is_after_claim and words[0].space == APART and len(words[0].text) > 2):
            return None
        del tokens[start:]
        return self._label(words)

    def _is_remark(self, group: Token, is_apart: bool) -> bool:
        written = self._label(group.inner).text
        if _NUMBERING.fullmatch(written) and not re.fullmatch(r"0\..*|.*-.*|\d+[g-z]", written):
            return True
        if holds(group.inner, *_ARITHMETIC) or at(group.inner, 0).type == "KEYWORD":
            return False
        if all(token.type in ("QUALITY", "COPULA") for token in group.inner) and any(
            token.text in ("integer", "binary") for token in group.inner
        ):
            return False
        words = [token for token in group.inner if token.type in _WORDS or token.type == "_CONSTRAINTS"]
        new = [
            word
            for word in words
            if word.type != "NAME" or not (self._uses[word.text] or word.text in GREEK)
        ]
        if holds(group.inner, "SIGN", "JOINT", "NUMBER"):
            is_phrase = is_apart or written[0].isupper() or written.startswith("non")
            is_phrase = is_phrase or not holds(group.inner, "SIGN", "JOINT") and written[0].isalpha()
            has_word = any(word.type != "NAME" or len(word.text) > 3 for word in new)
            return has_word and is_phrase and not re.search(r"[+*]| [-/] ", written)
        if words and not new and not is_apart and len(words[0].text) > 3 and written not in GREEK:
            raise QpdslError(
                f"({written}) may be a label or a factor",
                group.span,
                f"write '{written}:' before the constraint, or * before the bracket",
            )
        return bool(new) or (is_apart and bool(words))


def _is_leader(tokens: list[Token], index: int) -> bool:
    """The dots or dashes that lead the eye to a number."""
    token = at(tokens, index)
    is_dash = token.text == "-" and "-" in (at(tokens, index - 1).text, at(tokens, index + 1).text)
    return is_dash or (token.type == "DOTS" and at(tokens, index - 1).type != "SIGN")


def _names(tokens: Sequence[Token]) -> Iterable[str]:
    for token in tokens:
        if token.type == "NAME":
            yield token.text
        elif token.type != "GROUP" or not token.space or holds(token.inner, "SIGN", "JOINT", "_COMMA"):
            is_hyphenated = token.type == "GROUP" and token.space and not any(
                part.space or part.type not in ("NAME", "SIGN") or part.text == "+" for part in token.inner
            )
            if not is_hyphenated:
                yield from _names(token.inner)
