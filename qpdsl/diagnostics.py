"""Places in a text, and errors as data."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

Span = tuple[int, int]
"""Offsets into a text, the end excluded. A bare tuple, since every token has one."""

EXCERPT_WIDTH = 100


class Source(NamedTuple):
    """A text as the user wrote it, and the name of its file if it has one."""

    text: str
    name: str | None = None

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)

    def excerpt(self, span: Span) -> str:
        """The numbered line on which a span starts, with a mark under the span."""
        number, column = self.position(span[0])
        line = self.text[span[0] - column + 1 :].partition("\n")[0].rstrip().replace("\t", " ")
        before, after = line[: column - 1], line[column - 1 :]
        if len(line) > EXCERPT_WIDTH:
            half = EXCERPT_WIDTH // 2
            before = before if len(before) <= half else "…" + before[-half:]
            after = after if len(after) <= half else after[:half] + "…"
        mark = "^" * max(1, display_width(after[: span[1] - span[0]]))
        gutter = " " * len(str(number))
        return f"{number} | {before}{after}\n{gutter} | {' ' * display_width(before)}{mark}"

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Stages know only offsets; this gives the errors that they raise their text."""
        try:
            yield
        except QpdslError as error:
            error.source = error.source or self
            raise


def display_width(text: str) -> int:
    """The columns that a terminal gives to a text."""
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Cf")
    )


class QpdslError(Exception):
    """Input that cannot be used: what is wrong, where, and what to write instead."""

    def __init__(
        self,
        message: str,
        span: Span | None = None,
        hint: str | None = None,
        source: Source | None = None,
    ) -> None:
        super().__init__(message)
        self.message, self.span, self.hint, self.source = message, span, hint, source

    @property
    def line(self) -> int | None:
        return self.source.position(self.span[0])[0] if self.source and self.span else None

    @property
    def column(self) -> int | None:
        return self.source.position(self.span[0])[1] if self.source and self.span else None

    def __str__(self) -> str:
        lines, gutter = [self.message], " " * len(str(self.line or 1))
        if self.source and self.span:
            place = f"{self.source.name or '<text>'}:{self.line}:{self.column}"
            lines += [f"{gutter}--> {place}", f"{gutter} |", self.source.excerpt(self.span)]
        if self.hint:
            lines.append(f"{gutter} = {self.hint}")
        return "\n".join(lines)


class NonconvexError(QpdslError):
    """A nonconvex problem that has no matrices. Solving reports it as a status, not an error."""


class UndeclaredError(QpdslError):
    """A statement that names no variables, and has a meaning only if more symbols get values."""


def require_within(
    limit: int, count: int, what: str, span: Span | None = None, hint: str | None = None
) -> None:
    """Refuses a count above its limit. `what` has a `{}` for the count: "this has {} rows"."""
    if count > limit:
        raise QpdslError(f"{what.format(f'{count:,}')}, and the limit is {limit:,}", span, hint)
