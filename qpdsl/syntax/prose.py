"""The sentences around a statement, removed where they can hold no part of it.

Sentences between its formulas stay, and are refused later, since a word such as "unless" or
"solution" changes what the next formula means.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile

from qpdsl.diagnostics import Span
from qpdsl.syntax.characters import blanked
from qpdsl.syntax.spellings import PHRASES

_FORMULA = "\0"
"""Stands for each character of a formula, so that patterns see only the words around it."""

_DISPLAY = (
    r"(?s)\$\$.*?\$\$|(?<!\\)\\\[.*?(?:\\\]|\Z)|```.*?```"
    r"|\\begin\{(?!itemize|enumerate|center|abstract|problem|example)([A-Za-z*!]+)\}"
    r".*?(?:\\end\{\1\}|\Z)"
)
_INLINE = r"\$[^$\0]{1,2000}\$|\\\([^\0]{1,2000}?\\\)|`[^`\n\0]+`"
_PROGRAM = r"(?s)```(?:python|py|pycon|console|bash|sh|shell)\n.*?(?:```|\Z)"
_LONGEST_SENTENCE = 100_000
_SENTENCE = (
    rf"\S[^#%\n]{{0,{_LONGEST_SENTENCE}}}?"
    r"(?:(?<=[a-z\0 ]{2})[.?!](?= +[A-Z][a-z ])|[#%].*|(?=\n)|\Z)|\S.*"
)
_COMMENT = r"(?m)^[ \t]*[#%].*"
_WORD = r"\b[^\W\d_]{2,30}"
_READS_AS_WORDS = (
    rf"{_WORD},? {_WORD},? {_WORD}"
    rf"|^\W*[A-ZА-Я][^\W\d_]{{3,30}}(?: [\w(]|[.:]?\s*$)"
    r"|[\u4e00-\u9fff]{4}"
)
_RELATION = r"[=≤≥⩽⩾≦≧⪯⪰∈]|\\(?:[lg]eq?|[lg]eqslant|preceq|succeq|in)(?![a-z])"
_SETTING = (
    r"(?:∈|\\in)\s*(?:\\mathbb\s*\{?R|\\?R|\\?\{\s*(?:[-+]|\\pm|±))"
    r"|\b[ijk]\s*=\s*1\b"
)
"""Relations with which a paper introduces its data: `x_i ∈ R^d`, `y_i ∈ {−1, 1}`, `i = 1, …`."""

_COPULA = "(?:is|are|be|denotes?|represents?)"
_GLOSS = (
    rf"(?P<subject>\0+|\b\w+) (?P<gloss>{_COPULA} (?:the|an?|our|some|given)"
    r"(?:[ \n](?!and\b|subject\b|such\b|where\b)(?:[\w'-]+|\0+))+)"
)


@cache
def _words(*kinds: str, but: tuple[str, ...] = ()) -> str:
    """A pattern for the phrases of some kinds."""
    phrases = (
        words for words, (kind, text) in PHRASES.items() if kind in kinds and text not in but
    )
    return "|".join(" ?".join(map(re.escape, words)) for words in phrases)


def without_prose(text: str) -> str:
    """A text of the same length, from the statement's first formula to its last."""
    text = blanked(text, _spans(_COMMENT, text))
    if "```" in text and _directs(rest := blanked(text, _spans(_PROGRAM, text))):
        text = rest
    masked, is_document = _masked(text)
    if re.search(f" {_COPULA} ", masked):
        glosses = [*_glosses(text, masked)]
        text, masked = blanked(text, glosses), blanked(masked, glosses)

    def is_prose(span: Span) -> bool:
        start, end = span
        return end - start <= _LONGEST_SENTENCE and _is_prose(text[start:end], masked[start:end])

    outer = [*takewhile(is_prose, _spans(_SENTENCE, masked))]
    # A plain text may well go on to state a constraint in words.
    if is_document:
        outer += takewhile(is_prose, reversed([*_spans(_SENTENCE, masked)]))
    if outer and not _directs(blanked(text, outer)):
        directing = [span for span in outer if _directs(text[slice(*span)])]
        outer = [span for span in outer if span not in directing[-1:]]
    text = blanked(text, outer)
    return blanked(text, _spans(r"```\w*", text)) if "```" in text else text


def _spans(pattern: str, text: str) -> Iterator[Span]:
    return (match.span() for match in re.finditer(pattern, text))


def _masked(text: str) -> tuple[str, bool]:
    """The text with its formulas hidden, and whether any of them is set apart from the prose."""
    if not any(sign in text for sign in "$\\`"):
        return text, False
    masked, displays = re.subn(_DISPLAY, lambda match: _FORMULA * len(match[0]), text)
    return re.sub(_INLINE, lambda match: _FORMULA * len(match[0]), masked), displays > 0


def _directs(text: str) -> bool:
    code = text.lower()
    senses = ("".join(words) for words, (kind, _) in PHRASES.items() if kind == "SENSE")
    return bool(re.search(r"(?<![a-z])(?:min|max)[ie]{0,2}(?![a-z])", code)) or any(
        sense in code.replace(" ", "") for sense in senses
    )


def _is_prose(written: str, masked: str) -> bool:
    if re.fullmatch(r"\\(?:maketitle|(?:sub)*section\*?\{.*|(?:begin|end)\{abstract\})", masked):
        return True
    if "+" in masked or "^" in masked or "=" in masked or not re.search(_READS_AS_WORDS, masked):
        return False
    if _constrains(written) or (_FORMULA in masked and _directs(_formulas(written, masked))):
        return False
    return not re.search(rf"(?i)\b(?:{_words('_DEFINITIONS', '_CONSTRAINTS')}):?\s*$", masked)


def _formulas(written: str, masked: str) -> str:
    return " ".join(written[slice(*span)] for span in _spans("\0+", masked))


def _constrains(text: str) -> bool:
    qualities = _words("QUALITY", but=("positive", "negative", "free"))
    return bool(re.search(rf"(?i){_RELATION}|\b(?:{qualities})\b", re.sub(_SETTING, "", text)))


def _glosses(text: str, masked: str) -> Iterable[Span]:
    """The words that explain a symbol, as in `where $C = 10$ is the penalty`."""
    for match in re.finditer(r"(?<!\0)" + _GLOSS, masked):
        if not _constrains(text[slice(*match.span("gloss"))]):
            line = text[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
            is_claim = _constrains(text[slice(*match.span("subject"))]) or re.search(
                r"[=<>≤≥∈]\s*\S*$", line
            )
            is_explained = re.search(r"(?i)(?:where|let|and|,)\s*$", line)
            if is_claim or is_explained:
                yield match.span("gloss") if is_claim else match.span()
