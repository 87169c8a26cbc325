"""Labels and remarks at the ends of a row, told from factors in brackets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.syntax.foreign import not_continuous
from qpdsl.syntax.spellings import COUNTERS, FUNCTIONS, GREEK, PHRASES
from qpdsl.syntax.tokens import (
    APART,
    OPERAND_ENDS,
    OPERAND_STARTS,
    POSTFIXES,
    WIDE,
    Token,
    at,
    back,
    base_of,
    holds,
    span_of,
)

_NUMBERING = re.compile(r"[0-9]+(?:\.[0-9]+)*[a-f']?|\*+|(?:[Ee]q\.? ?|[A-Z]\.)[0-9]+")
_LETTERING = re.compile(r"[a-hi]|i[iv]|vi?|[A-Z]{1,2}|[A-Za-z][0-9]")
_ARITHMETIC = ("SUB", "POWER", "RELATION", "TRANSPOSE", "FENCE", "MATRIX", "GROUP", "DOTS")
_WORDS = frozenset({"NAME", "PROSE", "FILLER", "COPULA", "QUALITY", "OVER", "_TO"})
_LABELLED = OPERAND_ENDS | {"_COMMA", "QUALITY", "SENSE"}
"""What a trailing label may follow."""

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

    def _remark(self, tokens: Sequence[Token]) -> Token:
        """The label that some words after a constraint make, unless they restrict it."""
        for word in tokens:
            meanings = _meanings_in(word)
            if meanings & {("QUALITY", "integer"), ("QUALITY", "binary")}:
                raise not_continuous(word.span)
            if ("PROSE", "exception") in meanings:
                hint = "write the exception as a condition, as in i ≠ 1, or put # before a remark"
                raise QpdslError("this remark may change its constraint", span_of(tokens), hint)
        return self._label(tokens)

    def _label(self, tokens: Sequence[Token]) -> Token:
        start, end = tokens[0].start, tokens[-1].end
        written = re.sub(r"\\[a-zA-Z]{2,}(?=\{)|\\[ ,;]|[{}$]", "", self._text[start:end])
        written = re.sub(r"^\((.*)\)$", r"\1", " ".join(written.split()))
        return Token("LABEL", written.strip(), start, end)

    def is_alone(self, tokens: Sequence[Token]) -> bool:
        """Whether these are only a label, as is the `(P)` beside a whole system."""
        group = at(tokens, 0)
        if len(tokens) != 1 or not group.means("GROUP", "(") or not group.inner:
            return False
        return self._is_remark(group, is_apart=group.inner[0].text[:1].isupper())

    def take_leading(self, tokens: list[Token]) -> Token | None:
        """Removes `cap:`, `(P)` or `[cap]` from the start of an item."""
        first, second = at(tokens, 0), at(tokens, 1)
        is_group = first.means("GROUP", "(", "[") and first.inner
        if is_group and not _says_something(first.inner) and self._stands_apart(first, second):
            del tokens[: 2 if second.type == "COLON" else 1]
            return self._label(first.inner)
        head = tokens[:_LONGEST_LABEL]
        colon = next((index for index, token in enumerate(head) if token.type == "COLON"), 0)
        head = head[:colon]
        if not head or first.type == "KEYWORD" or holds(head, "RELATION", "_COMMA", "SENSE"):
            return None
        _refuse_proportion(tokens)
        del tokens[: colon + 1]
        return self._label(head)

    def _stands_apart(self, group: Token, after: Token) -> bool:
        """`(1) x + y ≤ 3` is numbered, but `(2) x ≤ 3` may be a product if nothing else is."""
        if after.type in ("COLON", "SENSE"):
            return True
        is_followed = after.space > 0 and after.type in (*OPERAND_STARTS, "SIGN")
        if not is_followed or (after.type == "SIGN" and after.space < WIDE and after.text == "+"):
            return False
        written = self._label(group.inner).text
        if written.isdigit():
            return self._is_in_sequence(group, int(written)) or after.space >= WIDE
        is_word = len(group.inner) == 1 and group.inner[0].type == "NAME"
        return (
            is_word
            and not self._is_symbol(group.inner[0])
            and (after.type != "SIGN" or after.space >= WIDE)
        )

    def _is_in_sequence(self, group: Token, number: int) -> bool:
        return {number - 1, number + 1} & self._numbered != set() and group.text == "("

    @cached_property
    def _numbered(self) -> set[int]:
        """The numbers in brackets with which lines begin."""
        return {
            int(n) for n in re.findall(r"(?m)^(?:[^\n=(]{0,12}[ \t])?\((\d{1,4})\)\s", self._text)
        }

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
        if before.type not in _LABELLED or not (is_apart or last.space):
            return None
        base = base_of(tokens[max(0, start - 4) : start])
        is_function = base.type == "SENSE" or (base.type == "NAME" and base.text in FUNCTIONS)
        is_argument = is_function and at(tokens, start - 2).type != "ARROW"
        is_index = last.text == "[" and not is_apart and len(last.inner[0].text) <= 3
        if is_argument or is_index or not self._is_remark(last, is_apart):
            return None
        wants_factor = before.type == "TRANSPOSE" or self._text.endswith("\\left", 0, last.start)
        if wants_factor and not is_apart and self._may_be_factor(last.inner):
            hint = "write * before a factor, or put a label before the constraint with a colon"
            raise QpdslError("this may be a label or a factor", last.span, hint)
        del tokens[start:]
        return self._remark(last.inner)

    def _may_be_factor(self, inner: Sequence[Token]) -> bool:
        """One letter, or `2c` where c is a symbol."""
        match inner:
            case [Token("NAME", text)]:
                return len(text) == 1
            case [Token("NUMBER"), Token("NAME") as name]:
                return self._is_symbol(name)
        return False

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
        return self._remark(words)

    def _is_remark(self, group: Token, is_apart: bool) -> bool:
        written, inner = self._label(group.inner).text, group.inner
        if _NUMBERING.fullmatch(written) and (is_apart or not written.startswith("0.")):
            return True
        if group.space == APART and [token.type for token in inner] == ["NAME", "SUB"]:
            return True  # the constraint's multiplier
        if _says_something(inner) or holds(inner, *_ARITHMETIC):
            return False
        if len(inner) == 1 and inner[0].type == "NAME":
            return is_apart or self._is_lone_label(inner[0], group)
        has_word = any(map(self._is_word, inner))
        is_phrase = is_apart or written[:1].isupper() or written.startswith("non")
        if holds(inner, "SIGN", "JOINT"):
            has_arithmetic = re.search(r"[+*]|\s[-−/]\s", written)
            return has_word and is_phrase and not has_arithmetic
        names = [token for token in inner if token.type == "NAME"]
        symbols = [name.text for name in names if self._is_symbol(name)]
        is_product = inner[0].type == "NUMBER" or any(len(s) < 3 or s in GREEK for s in symbols)
        has_word |= is_apart and len(symbols) < len(names)
        return has_word and (is_phrase or not is_product)

    def _is_word(self, token: Token) -> bool:
        if token.type == "NAME":
            return len(token.text) > 3 and not self._is_symbol(token)
        return token.type in _WORDS

    def _is_lone_label(self, name: Token, group: Token) -> bool:
        """One name in brackets after one space: `(wood)` and `(P)`, but not `(y)` or `(Ax)`."""
        is_word = len(name.text) > 3 and name.text.isalpha() and name.text not in GREEK
        if is_word and self._uses[name.text]:
            raise label_or_factor(name.text, group.span)
        is_named = len(name.text) > 2 or _LETTERING.fullmatch(name.text) is not None
        return is_named and not self._is_symbol(name)

    def _is_symbol(self, name: Token) -> bool:
        """Whether a name is a symbol of the statement, or may be glued from some."""
        letters = [char for char in name.text if char.isalpha()]
        used = [char for char in letters if char in self._stems]
        is_glued = len(used) == len(letters) or (len(letters) == 2 and bool(used))
        is_known = name.text.rstrip("0123456789") in GREEK or name.text in FUNCTIONS
        return is_glued or is_known or self._uses[name.text] > 0

    @cached_property
    def _stems(self) -> set[str]:
        return {name[0] for name in self._uses if len(name.rstrip("0123456789")) == 1}


def without_multipliers(tokens: list[Token]) -> list[Token]:
    """Drops the `: λ_i` with which a paper names a constraint's multiplier, after a gap."""
    out, stack = list[Token](), tokens[::-1]
    while stack:
        token, named = stack.pop(), back(stack)
        is_greek = at(named.inner or [named], 0).text in GREEK
        if token.type == "COLON" and token.space >= WIDE and is_greek and _ends_constraint(out):
            rest = [*dropwhile(lambda each: each.type in POSTFIXES, stack[-2::-1])]
            if at(rest, 0).type in ("EDGE", "_COMMA", "KEYWORD"):
                stack = rest[::-1]
                continue
        out.append(token)
    return out


def label_or_factor(name: str, span: Span) -> QpdslError:
    hint = f"write '{name}:' before the constraint, or * before the bracket"
    return QpdslError(f"({name}) may be a label or a factor", span, hint)


def _meanings_in(word: Token) -> set[tuple[str, str]]:
    """In Chinese, Japanese and Korean, a keyword may be only part of a run of characters."""
    if word.type != "PROSE" or word.text.isascii():
        return {(word.type, word.text)}
    return {meaning for phrase, meaning in PHRASES.items() if "".join(phrase) in word.text}


def _says_something(tokens: Sequence[Token]) -> bool:
    """`(for all i)` and `(min)` are part of the problem, and no remark on it."""
    first = tokens[0]
    is_direction = first.type == "SENSE" or first.means("NAME", "min", "max")
    bounds_all = first.means("NAME", "variables") and tokens[-1].type == "QUALITY"
    return first.type == "KEYWORD" or (len(tokens) == 1 and is_direction) or bounds_all


def _refuse_proportion(item: Sequence[Token]) -> None:
    """The x of `x : y = 2 : 1` is no label."""
    kinds = [token.type for token in item if token.type in ("COLON", "RELATION", "KEYWORD")]
    if kinds == kinds[::-1] and len(kinds) == kinds.count("COLON") + 1 and "RELATION" in kinds:
        hint = "multiply it out: x : y = 2 : 1 is x = 2y"
        raise QpdslError("a proportion cannot be read", span_of(item), hint)


def _ends_constraint(tokens: Sequence[Token]) -> bool:
    """Whether the tokens end in a relation, and not in the `t = 1` of a range."""
    starts_range = back(tokens, 3).means("NAME", *COUNTERS, "l") and back(tokens, 2).text == "="
    return holds(tokens, "RELATION") and not starts_range


def _is_leader(tokens: list[Token], index: int) -> bool:
    """The dots or dashes that lead the eye to a number."""
    token = at(tokens, index)
    is_dash = token.text == "-" and "-" in (at(tokens, index - 1).text, at(tokens, index + 1).text)
    return is_dash or (token.type == "DOTS" and at(tokens, index - 1).type != "SIGN")


def _names(tokens: Sequence[Token]) -> Iterator[str]:
    """The names outside brackets that stand apart and hold no arithmetic."""
    for index, token in enumerate(tokens):
        if token.type == "NAME":
            yield token.text
            continue
        is_apart = token.space or at(tokens, index - 1).type not in (*OPERAND_ENDS, "SIGN", "JOINT")
        is_arithmetic = any(t.text in ("+", "*") or t.type in _ARITHMETIC for t in token.inner)
        if token.type != "GROUP" or not is_apart or is_arithmetic:
            yield from _names(token.inner)
