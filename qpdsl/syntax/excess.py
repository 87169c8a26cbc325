"""A text that is far past a limit is not scanned to its end. Later stages hold it exactly."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.tokens import MAX_NESTING, Token, holds, span_of, too_deep

MAX_TERM = 100_000
"""Symbols and signs in a row with nothing that ends a term. So many are scanned at a time."""

_FAR_TOO_DEEP = 4 * MAX_NESTING
"""Brackets that are open at once, with the braces of LaTeX's commands, which nest nothing."""

_TERM_ENDS = ("SIGN", "RELATION", "_COMMA", "_NEWLINE", "CELL")


def within_reason(tokens: Iterator[Token]) -> list[Token]:
    taken: list[Token] = []
    opened: list[str] = []
    while len(batch := list(islice(tokens, MAX_TERM))) == MAX_TERM:
        taken += batch
        for token in batch:
            if token.type == "CLOSE":
                del opened[-1:]
            elif token.type == "OPEN":
                opened.append(token.text)
                if len(opened) > _FAR_TOO_DEEP:
                    raise too_deep(token)
        is_row = opened[-1:] == ["["]  # Only spaces may part its entries.
        if not is_row and not holds(batch, *_TERM_ENDS):
            message = f"this term has more than the limit of {MAX_TERM:,} symbols and signs"
            raise QpdslError(message, span_of(batch))
    return taken + batch
