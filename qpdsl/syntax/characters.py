"""Characters that differ only in looks, folded to one, with every offset kept."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.syntax.spellings import LOOKALIKES, SIGNS

MAX_CHARACTERS = 20_000_000
"""A statement of a million written-out terms has about 15 million."""

INVISIBLE = "\u200b"
"""What every character without width is folded to."""

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]|[\x0b\x0c](?=[a-z])")
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v"}
_SPACES = {
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **dict.fromkeys("\u2003\u2001\u3000", "\t"),
    **dict.fromkeys("\u2009\u202f", "\u2009"),  # also groups thousands
    **dict.fromkeys("\u2062\r\f\v", " "),  # U+2062 is an invisible times
    "\u2063": ",",
}


def fold(text: str) -> str:
    """A text of the same length in which each character has its plainest form."""
    _require_text(text)
    if text.isascii() and not re.search("[\r\f\v]", text):
        return text
    text = re.sub(r"\r(?!\n)", "\n", text)
    present = set(text)
    # A bold 1 is the vector of ones, unless all the digits are bold.
    kept = (
        ""
        if any(char > "\uffff" and char.isdigit() and int(char) > 1 for char in present)
        else "𝟏𝟙"
    )
    table = {ord(char): plain for char in present - set(kept) if (plain := _plain(char)) != char}
    return text.translate(table) if table else text


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in these spans. Its lines stay where they are."""
    parts, done = [], 0
    for start, end in sorted(spans):
        start, end = max(start, done), max(end, done)
        parts += [text[done:start], re.sub(r"[^\n]", " ", text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


@lru_cache
def script_of(char: str) -> tuple[str, str]:
    """`_` or `^` and the ordinary form of a small character; for any other, two empty strings."""
    tag = unicodedata.decomposition(char).partition(" ")[0]
    plain = unicodedata.normalize("NFKC", char)
    if tag not in ("<sub>", "<super>") or len(plain) > 1:
        return "", ""
    return "_" if tag == "<sub>" else "^", LOOKALIKES.get(plain, plain)


def is_circled(char: str) -> bool:
    """① numbers a constraint, and is no coefficient."""
    return unicodedata.decomposition(char).startswith("<circle>")


def _plain(char: str) -> str:
    if char in _SPACES:
        return _SPACES[char]
    if char.isascii() or script_of(char)[0] or (char in SIGNS and not char.isalnum()):
        return char
    if is_circled(char):
        return char
    if unicodedata.category(char) == "Cf" or "\ufe00" <= char <= "\ufe0f":
        return INVISIBLE
    plain = unicodedata.normalize("NFKC", char)
    plain = plain if len(plain) == 1 else char
    return LOOKALIKES.get(plain, plain)


def _require_text(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise QpdslError(
            f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}",
            hint="write sums over indices and give the numbers as data, or use an .lp or .mps file",
        )
    if control := _CONTROL.search(text):
        rest = re.match(r"[a-z]{1,20}", text[control.end() : control.end() + 20])
        if control[0] in _ESCAPES and rest and "\0" not in text:
            raise QpdslError(
                f"Python has turned the start of \\{_ESCAPES[control[0]]}{rest[0]} "
                "into a control character",
                hint='write LaTeX in a raw string: r"…"',
            )
        raise QpdslError("this is binary data, not the text of a statement")
