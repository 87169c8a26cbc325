"""Cells in aligned columns, in LaTeX or in text. A library for it would slow the start."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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


def bracketed(name: str, rows: Sequence[str]) -> list[str]:
    return [f"{'   ' if k else name + ' ='} [ {row} ]" for k, row in enumerate(rows)]


def typeset(
    rows: Iterable[Iterable[str]], align: str = "c", frame: str = r"\left[{}\right]"
) -> str:
    """An `array`, since a `bmatrix` holds only ten columns."""
    cells = [list(row) for row in rows]
    body = r" \\ ".join(" & ".join(row) for row in cells)
    return frame.format(rf"\begin{{array}}{{{align * max(map(len, cells))}}} {body} \end{{array}}")


def aligned(lines: Iterable[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def flush_left(lines: Iterable[str], columns: int = 1) -> str:
    """An `array` with a line of its source for each row."""
    return f"\\begin{{array}}{{{'l' * columns}}}\n" + " \\\\\n".join(lines) + "\n\\end{array}"
