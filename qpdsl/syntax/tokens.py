"""The token that the passes hand to one another, and questions that they all ask of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from qpdsl.diagnostics import QpdslError, Span

MAX_NESTING = 50
"""Brackets and scripts within one another. Later stages recurse over the tree."""

TOUCHING, SPACED, WIDE, APART = range(4)
"""What precedes a token: nothing, a space, several spaces, or a gap such as `\\quad`."""


@dataclass(slots=True)
class Token:
    """`type` is a terminal of the grammar, or a kind that some pass removes.

    `text` is the meaning, whatever the spelling: `<=` for `\\leq`. Once brackets are paired, a
    pair is one token that spans both, with what they hold as `inner`.
    """

    type: str
    text: str
    start: int
    end: int
    space: int = TOUCHING
    whole: bool = False
    inner: Sequence[Token] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end

    def means(self, kind: str, *texts: str) -> bool:
        return self.type == kind and self.text in texts

    def recast(self, kind: str, text: str = "") -> Token:
        """Another token in the same place."""
        return Token(kind, text, self.start, self.end, self.space)

    def implying(self, kind: str, text: str = "") -> Token:
        """A token that was not written, just before this one."""
        return Token(kind, text, self.start, self.start)


EDGE = Token("EDGE", "", 0, 0, SPACED)
"""What lies beyond either end of a list of tokens."""

PAIRS = frozenset({"GROUP", "FENCE", "MATRIX", "ARGUMENT", "SUB", "POWER"})
POSTFIXES = frozenset({"SUB", "POWER", "TRANSPOSE", "MARK"})
OPERAND_STARTS = frozenset({"NUMBER", "NAME", "TEXT", "GROUP", "FENCE", "MATRIX", "ARGUMENT"})
OPERAND_ENDS = OPERAND_STARTS | POSTFIXES
INFIXES = ("SIGN", "JOINT", "RELATION")
SCRIPT_SIGNS = ("UNDERSCORE", "CARET")
CLAIMS = ("RELATION", "QUALITY")
"""What makes an item a constraint, a range or a definition."""

BREAKS = frozenset({"_NEWLINE", "WRAP"})
"""A WRAP is a new line in the source of a LaTeX formula, which a reader does not see."""


def at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else EDGE


def back(tokens: Sequence[Token], count: int = 1) -> Token:
    """The last token, or the one `count` from the end. On a stack, that is what comes next."""
    return tokens[-count] if len(tokens) >= count else EDGE


def holds(tokens: Iterable[Token], *kinds: str) -> bool:
    """Whether any of the tokens is of one of the kinds. What brackets hold is not looked at."""
    return not set(kinds).isdisjoint(map(attrgetter("type"), tokens))


def split(tokens: Iterable[Token], parts: Callable[[Token], bool]) -> list[list[Token]]:
    """The runs between separators, empty ones included."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if parts(token):
            runs.append([])
        else:
            runs[-1].append(token)
    return runs


def base_of(tokens: Sequence[Token]) -> Token:
    """The operand that a script after these tokens would belong to."""
    return next((token for token in reversed(tokens) if token.type not in POSTFIXES), EDGE)


def span_of(tokens: Sequence[Token]) -> Span:
    return min(token.start for token in tokens), max(token.end for token in tokens)


def pair(kind: str, text: str, first: Token, inner: Sequence[Token], last: Token) -> Token:
    return Token(kind, text, first.start, max(first.end, last.end), first.space, inner=inner)


def too_deep(token: Token) -> QpdslError:
    return QpdslError(
        f"brackets and scripts are nested more than {MAX_NESTING} deep",
        token.span,
        "name the inner parts after 'where'",
    )
