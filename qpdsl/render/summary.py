"""A large standard form by blocks: one for each constraint and variable, in a few words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from qpdsl.ir.standard_form import Columns, Matrix, Rows, StandardForm, Vector, stored
from qpdsl.render.captions import origin
from qpdsl.render.notation import one_line
from qpdsl.render.numbers import number_text
from qpdsl.render.tables import table
from qpdsl.wording import abridged, counted

MAX_VARIABLES = 8
"""With more named variables than this, the columns are one block."""
MAX_CONSTRAINTS = 20
DIGITS = 4


def summary(form: StandardForm) -> list[list[str]]:
    """A paragraph for the columns, one for P and q, and one for each kind of row."""
    layout = form.layout
    columns = [each for each in layout.columns if each.stop > each.start]
    places = [[one_line(each.name), span("column", each)] for each in columns[:MAX_CONSTRAINTS]]
    listing = abridged(table(places), len(columns), MAX_CONSTRAINTS)
    if len(columns) > MAX_VARIABLES:
        columns = [Columns("x", 0, (range(len(form.q)),))]
    objective = ([one_line(each.name), *blocks(form.P, form.q, each, columns)] for each in columns)
    return [
        listing,
        [title("P", form.P), *indented([["", *names(columns), "q"], *objective])],
        constraints("G", form.G, "h", form.h, layout.inequalities, columns),
        constraints("A", form.A, "b", form.b, layout.equalities, columns),
    ]


def constraints(
    name: str,
    matrix: Matrix,
    side: str,
    values: Vector,
    groups: Sequence[Rows],
    columns: Sequence[Columns],
) -> list[str]:
    groups = [rows for rows in groups if rows.stop > rows.start]
    if not groups:
        return []
    cells = [
        [span("row", rows), *blocks(matrix, values, rows, columns), origin(rows)]
        for rows in groups[:MAX_CONSTRAINTS]
    ]
    header, *lines = indented([["", *names(columns), side], *cells])
    return [title(name, matrix), header, *abridged(lines, len(groups), MAX_CONSTRAINTS)]


def names(columns: Sequence[Columns]) -> Iterator[str]:
    return (one_line(each.name) for each in columns)


def indented(rows: Sequence[Sequence[str]]) -> list[str]:
    return ["  " + line for line in table(rows, gap="   ")]


def span(noun: str, part: Columns | Rows) -> str:
    first, last = part.start + 1, part.stop
    return f"{noun} {first:,}" if first == last else f"{noun}s {first:,}–{last:,}"


def title(name: str, matrix: Matrix) -> str:
    rows, columns = matrix.shape
    return f"{name} is {rows:,} × {columns:,}, with {counted(nonzeros(matrix), 'non-zero')}"


def nonzeros(block: Matrix) -> int:
    return int(np.count_nonzero(stored(block)))


def blocks(
    matrix: Matrix, side: Vector, rows: Columns | Rows, columns: Sequence[Columns]
) -> Iterator[str]:
    band = matrix[rows.start : rows.stop]
    for each in columns:
        yield described(band[:, each.start : each.stop])
    yield extent(side[rows.start : rows.stop])


def described(block: Matrix) -> str:
    """`0`, `-I`, `2I`, `all 1`, or the block's pattern and the range of its entries."""
    count, (height, width) = nonzeros(block), block.shape
    if count == height * width:
        spread = extent(stored(block))
        return f"dense, {spread}" if " to " in spread else spread
    if not count:
        return "0"
    if height == width and np.count_nonzero(diagonal := block.diagonal()) == count:
        if diagonal.min() < diagonal.max():
            return f"diagonal, {extent(diagonal)}"
        factor = number_text(diagonal[0], DIGITS)
        return {"1": "", "-1": "-"}.get(factor, factor) + "I"
    values = stored(block)
    return f"{counted(count, 'non-zero')}, {extent(values[values != 0])}"


def extent(values: Vector) -> str:
    least, most = (number_text(end, DIGITS) for end in (values.min(), values.max()))
    if values.min() < values.max():
        return f"{least} to {most}"
    return f"all {least}" if values.size > 1 and values.max() else least
