"""Cells in aligned columns, without the cost of importing a library for it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from qpdsl.diagnostics import display_width


def table(rows: Sequence[Sequence[str]], right: bool = False, gap: str = "  ") -> list[str]:
    """A line for each row, all of one width."""
    columns = list(zip_longest(*rows, fillvalue=""))
    widths = [max(map(display_width, column)) for column in columns]
    return [
        gap.join(padded(cell, width, right) for cell, width in zip(row, widths, strict=True))
        for row in zip(*columns, strict=True)
    ]


def padded(cell: str, width: int, right: bool) -> str:
    space = " " * (width - display_width(cell))
    return space + cell if right else cell + space


def paragraphs(parts: Sequence[Sequence[str]]) -> str:
    """Groups of lines with a blank line between them."""
    return "\n\n".join("\n".join(line.rstrip() for line in part) for part in parts if part)
