"""A grid as a table: its data, apart from column names, row labels, totals and notes."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.cells import (
    Grid,
    Kind,
    Places,
    numeric_columns,
    read_cell,
    rows_with_numbers,
    zero_filled,
)
from qpdsl.formats.data import label_text
from qpdsl.formats.headers import after_gaps, headers_and_body
from qpdsl.formats.tables import Table

INDEX = re.compile(r"|unnamed: \d+(\.\d+)?|index|id|#|no\.?|nr\.?|row", re.I)
TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|somme|suma|итого|всего|合计|合計):?", re.I)
MEAN = re.compile(r"(mean|average|avg\.?):?", re.I)
SUM_TOLERANCE = 0.01
"""A sum may have been taken before its terms were rounded."""
QUANTITY = re.compile(r"[-+<>~]?\d[\d.,]*( \D{1,12}|[a-zµ°]\D{0,3}|/\d+)")
TRUTHS = {"true", "false"}


def table_of(grid: Grid) -> Table:
    rows = np.flatnonzero((grid.kinds > Kind.EMPTY).any(axis=1))
    if not len(rows):
        raise QpdslError(f"{grid.name} is empty")
    headers, body = headers_and_body(grid, rows)
    if not len(body):
        raise QpdslError(f"{grid.name} has no rows of data")
    if (has_number := rows_with_numbers(grid.kinds)[body]).any():
        body = _without_summary(grid, _without_notes(grid, body, has_number))
    columns = _used_columns(grid, headers, body)
    if len(columns) == 1:
        # In a single column, an empty row is an empty cell.
        body = np.arange(body[0], body[-1] + 1)

    names = [_names(grid, row, body, columns) for row in headers]
    whole = len(columns) == grid.kinds.shape[1]
    values = grid.numbers[body] if whole else grid.numbers[np.ix_(body, columns)]
    numeric = numeric_columns(grid.kinds[body][:, columns])
    words = {int(k): grid.texts(body, columns[k]) for k in np.flatnonzero(~numeric)}
    index = _index_columns(names[0], values) if names else []
    keys = [k for k, texts in words.items() if _are_labels(texts, first=k == len(index))][:1]
    total = [len(columns) - 1] if names and _ends_in_total(names[0], values) else []
    numbering = tuple(map(label_text, values[:, index[-1]].tolist())) if index else None
    return Table(
        name=grid.name,
        headers=tuple(names),
        values=values,
        words=words,
        labels=words[keys[0]] if keys else numbering,
        aside=frozenset(index + keys + total),
        cell=lambda r, c: _fault(grid, int(body[r]), int(columns[c])),
        is_truth=lambda c: set(map(str.lower, grid.texts(body, columns[c]))) <= TRUTHS,
    )


def _used_columns(grid: Grid, headers: list[int], body: Places) -> Places:
    fullest = grid.kinds[body].max(axis=0)
    used = fullest > Kind.EMPTY
    if headers:
        used |= grid.kinds[headers[0]] > Kind.EMPTY
    elif len(held := np.flatnonzero(fullest >= Kind.NUMBER)):
        # Only a row of names can show that an empty column among numbers is a spacer.
        used[held[0] : held[-1]] = True
    return np.flatnonzero(used)


def _without_notes(grid: Grid, body: Places, has_number: NDArray[np.bool_]) -> Places:
    """Text under the data is a note if it is set apart, or reads like `Source: …`."""
    end, after_gap = int(np.flatnonzero(has_number)[-1]) + 1, after_gaps(body)
    for row in body[:end][after_gap[:end] & ~has_number[:end]].tolist():
        if len(grid.words(row)) > 1:
            raise QpdslError(
                f"a second table starts at {grid.where(row, 0)}",
                hint="give each table a file or a sheet of its own",
            )
    for k in range(end, len(body)):
        words = grid.words(body[k])
        if words and (after_gap[k] or (len(words) == 1 and ": " in words[0])):
            return body[:k]
    return body


def _without_summary(grid: Grid, body: Places) -> Places:
    """Without a last row of sums or of means."""
    above, last = body[:-1], body[-1]
    words = grid.words(last) if len(above) else ()

    def holds(summary: Callable[..., Any]) -> bool:
        expected = summary(zero_filled(grid.numbers[above]), axis=0)
        return bool(np.isclose(grid.numbers[last], expected, rtol=SUM_TOLERANCE).any())

    # Where other rows are `average` too, as beside `good` and `poor`, that is a class.
    if any(MEAN.fullmatch(word) and word not in grid.cells[above] for word in words):
        return above if holds(np.mean) else body
    if not any(map(TOTAL.fullmatch, words)):
        return body
    if holds(np.sum):
        return above
    for row, column in np.argwhere(grid.kinds[body] == Kind.AMBIGUOUS)[:1].tolist():
        raise QpdslError(_fault(grid, body[row], column))
    raise QpdslError(
        f"the row at {grid.where(last, 0)} is called a total, and is not the sum of the rows above",
        hint="delete it, or give it another label if it is data",
    )


def _names(grid: Grid, row: int, body: Places, columns: Places) -> tuple[str, ...]:
    present = grid.kinds[row, columns] != Kind.ABSENT
    names = tuple(
        name if there else "" for name, there in zip(grid.texts(row, columns), present, strict=True)
    )
    if present.all():
        return names
    longer = grid.kinds[body, columns[present.argmin()]] > Kind.EMPTY
    # R writes no name over its row labels.
    if present[:-1].all() and longer.all() and (grid.kinds[body, 0] == Kind.WORD).all():
        return ("", *names[:-1])
    place = grid.where(body[longer.argmax()], columns[present.argmin()])
    raise QpdslError(
        f"{place} lies beyond the {present.sum()} named columns",
        hint="name every column, and put quotes round a cell that holds the separator",
    )


def _index_columns(names: tuple[str, ...], values: NDArray[np.float64]) -> list[int]:
    """The leading columns that only number the rows."""

    def numbers_rows(k: int) -> bool:
        column = values[:, k]
        return bool(
            INDEX.fullmatch(names[k])
            and (column == np.round(column)).all()
            and (not names[k] or len(np.unique(column)) == len(column))
        )

    return list(takewhile(numbers_rows, range(len(names) - 1)))


def _are_labels(texts: tuple[str, ...], first: bool) -> bool:
    """Labels that repeat now and then stay labels, so that aligning by them is refused."""
    distinct = len(set(texts))
    if all(map(QUANTITY.fullmatch, texts)):
        return False
    return 2 * distinct > len(texts) if first else distinct == len(texts)


def _ends_in_total(names: tuple[str, ...], values: NDArray[np.float64]) -> bool:
    if len(names) < 3 or not TOTAL.fullmatch(names[-1]):
        return False
    return np.allclose(values[:, -1], zero_filled(values[:, :-1]).sum(axis=1), rtol=SUM_TOLERANCE)


def _fault(grid: Grid, row: int, column: int) -> str:
    place, text = grid.where(row, column), grid.cells[row, column]
    if grid.kinds[row, column] <= Kind.EMPTY:
        return f"{place} is empty"
    if grid.kinds[row, column] != Kind.AMBIGUOUS:
        return f"{place} holds {text[:40]!r}, which is not a number"
    small, large = sorted(read_cell(text)[1:], key=abs)
    fix = "write no thousands separator, or a fourth decimal"
    return f"{place} holds {text}, which may be {small:g} or {large:g}: {fix}"
