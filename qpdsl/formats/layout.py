"""Which cells of a grid are titles, column names, row labels and data."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.cells import Grid, Kind, read_cell
from qpdsl.formats.data import label_text
from qpdsl.formats.tables import Table

Places = NDArray[np.intp]

MAX_TITLE_ROWS = 50
INDEX = re.compile(r"|unnamed: \d+(\.\d+)?|index|id|#|no\.?|nr\.?|row", re.I)
TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|somme|suma|итого|всего|合计|合計):?", re.I)
SUMMARIES: dict[re.Pattern[str], Callable[..., Any]] = {
    TOTAL: np.sum,
    re.compile(r"(mean|average|avg\.?):?", re.I): np.mean,
}
UNIT = re.compile(r"[(\[].*[)\]]|[-%$€£¥]|units?|")
QUANTITY = re.compile(r"[-+<>~]?\d[\d.,]*( \D{1,12}|[a-zµ°]\D{0,3}|/\d+)")
NO_VALUE = re.compile(
    r"missing|unknown|unavailable|pending|error|nil|void|blank|empty|tb[acd]|xx+|not? .+"
    r"|n\.?[dvr]\.?|k\. ?a\.?|fehlt|н/д|нет( данных)?|缺失|无|不明|なし",
    re.I,
)
SYMBOL = re.compile(r".{0,4}|.*[/^%°²³$€£¥].*|in .+")
"""A unit that is written bare, as in kg or m/s."""
YEARS = range(1900, 2101)


def table_of(grid: Grid) -> Table:
    filled = grid.kinds > Kind.EMPTY
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise QpdslError(f"{grid.name} is empty")
    headers, body = _split(grid, rows)
    if not len(body):
        raise QpdslError(f"{grid.name} has no rows of data")
    body = _without_footer(grid, body)
    used = np.asarray(filled[body].any(axis=0) | filled[headers[:1]].any(axis=0))
    if not headers and len(held := np.flatnonzero(grid.kinds[body].max(axis=0) >= Kind.NUMBER)):
        # Only a row of names can show that an empty column among numbers is a spacer.
        used[held[0] : held[-1]] = True
    columns = np.flatnonzero(used)
    if len(columns) == 1:
        # In a single column, an empty row is an empty cell.
        body = np.arange(body[0], body[-1] + 1)
    names = [_names(grid, row, body, columns) for row in headers]
    numeric = _numeric(grid.kinds[body][:, columns])
    worded = {int(k): grid.texts(body, columns[k]) for k in np.flatnonzero(~numeric)}
    values = (
        grid.numbers[body]
        if len(columns) == filled.shape[1]
        else grid.numbers[np.ix_(body, columns)]
    )
    index = _index_columns(names[0], values) if names else []
    keys = [k for k, texts in worded.items() if _are_labels(texts, first=k == len(index))][:1]
    totals = [k for k, name in enumerate(names[0] if names else ()) if _is_total(name, values, k)]
    numbering = tuple(map(label_text, values[:, index[-1]].tolist())) if index else None
    return Table(
        name=grid.name,
        headers=tuple(names),
        values=values,
        words=worded,
        labels=worded[keys[0]] if keys else numbering,
        aside=frozenset(index + keys + totals),
        cell=lambda r, c: _fault(grid, int(body[r]), int(columns[c])),
    )


def _have_numbers(kinds: NDArray[np.int8]) -> NDArray[np.bool_]:
    return kinds.max(axis=1) >= Kind.NUMBER


def _numeric(kinds: NDArray[np.int8]) -> NDArray[np.bool_]:
    """The columns that do not hold more words than numbers."""
    return (kinds >= Kind.NUMBER).sum(axis=0) >= (kinds == Kind.WORD).sum(axis=0)


def _split(grid: Grid, rows: Places) -> tuple[list[int], Places]:
    """The rows of names, the chief one first, and the rows below them."""
    top = grid.kinds[rows[: 2 * MAX_TITLE_ROWS]]
    sizes = (top > Kind.EMPTY).sum(axis=1)
    has_number = _have_numbers(top)
    if not has_number.any():
        first = int(sizes.argmax())
        return [int(rows[first])], rows[first + 1 :]
    numeric = _numeric(top[has_number]) & (top >= Kind.NUMBER).any(axis=0)
    words, numbers = (top[:, numeric] == Kind.WORD).sum(1), (top[:, numeric] >= Kind.NUMBER).sum(1)
    # pandas writes no name over its index, so `,y` is a row of names though a title is as short.
    beside_index = (top[:, 0] == Kind.EMPTY) & (top[:, -1] == Kind.WORD) & numeric[0]
    is_names = (words > numbers) & (2 * words + (sizes > 1) + beside_index > numeric.sum())
    after_gap = np.diff(rows[: len(top)], prepend=rows[0]) > 1

    def is_preamble(stop: int) -> bool:
        """Titles, and facts such as `Version, 2`, are narrower than the table or stand apart."""
        facts = has_number[:stop]
        apart = after_gap[stop] and facts.sum() == 1 and not is_names[:stop].any()
        return bool((sizes[:stop][facts] < sizes[stop]).all() or (apart and top[0, 0] == Kind.WORD))

    starts = [
        k
        for k in np.flatnonzero(is_names[:MAX_TITLE_ROWS]).tolist()
        if is_preamble(k) and (k == 0 or after_gap[k] or sizes[k] > sizes[:k].max())
    ]
    # Names under other names and their data are a second table, which `_without_footer` refuses.
    starts = [k for k in starts if not _follows_table(k, starts, has_number, sizes)]
    if not starts:
        first = int((has_number | (sizes > 1) | (top == Kind.MISSING).any(axis=1)).argmax())
        if len(rows) > first + 1 and _numbers_are_names(grid, rows[first], rows[first + 1 :]):
            return [int(rows[first])], rows[first + 1 :]
        return [], rows[first:]

    def continues(k: int) -> bool:
        """Whether a row under the names holds more names or units, and not spoilt data."""
        texts = np.array(grid.texts(rows[k], slice(None)))
        if has_number[k] or after_gap[k] or any(text[:1].isdigit() for text in texts[numeric]):
            return False
        if any(map(NO_VALUE.fullmatch, texts[numeric])):
            return False
        bare = all(map(UNIT.fullmatch, texts[~numeric]))
        if bare and not numeric.all():
            return True
        above = grid.texts(rows[k - 1], numeric)
        under_groups = "" in above or len(set(above)) < len(above)
        # One word over one column may be a title. Over several, only units follow the names.
        units = len(above) == 1 or any(
            UNIT.fullmatch(text) or SYMBOL.fullmatch(text) for text in texts[numeric]
        )
        return bool(words[k] and (under_groups or (bare and units)))

    start = starts[-1]
    headers = [start, *takewhile(continues, range(start + 1, len(top)))]

    def rank(k: int) -> tuple[int, int]:
        distinct = {text for text in grid.texts(rows[k], numeric) if not UNIT.fullmatch(text)}
        return -len(distinct), -k if sizes[k] == 1 else k

    return [int(rows[k]) for k in sorted(headers, key=rank)], rows[headers[-1] + 1 :]


def _follows_table(
    row: int, starts: list[int], has_number: NDArray[np.bool_], sizes: NDArray[np.intp]
) -> bool:
    return any(sizes[k] > 2 and has_number[k:row].any() for k in starts if k < row)


def _numbers_are_names(grid: Grid, row: int, body: Places) -> bool:
    """Whether a first row of numbers names the columns, as years and pandas' 0, 1, 2, … do."""
    body = body[:MAX_TITLE_ROWS]
    kinds, numbers = grid.kinds[row], grid.numbers[row]
    corner = int((grid.kinds[body] > Kind.EMPTY).any(axis=0).argmax())
    numbered = kinds == Kind.NUMBER
    names, below = numbers[numbered], grid.numbers[body][:, numbered]
    counts = np.array_equal(names, np.arange(len(names)))
    labelled = bool((grid.kinds[body, corner] == Kind.WORD).all())
    if kinds[corner] <= Kind.EMPTY:
        first = grid.numbers[body, corner]
        square = len(first) > 1 and np.isin(first, names).all() and len(set(first)) == len(first)
        return bool(len(names)) and (labelled or counts or bool(square))
    if not len(names) or not np.array_equal(names, names[0] + np.arange(len(names))):
        return False
    if len(names) == 1 and not (counts and len(body) > 1):
        return False
    from_one = labelled and names[0] == 1
    years = names[0] in YEARS and not np.isin(below, YEARS).all()
    fractional = int(((np.nan_to_num(below, posinf=0, neginf=0) % 1 != 0).mean(axis=0) > 0.5).sum())
    if any("." in text for text in grid.texts(row, numbered)):
        return False
    # What wrote 1.0 in one cell would not have written 0 for a number in another.
    pointed = any(text.endswith(".0") for text in grid.texts(body, int(numbered.argmax())))
    if (years and labelled) or (counts and (pointed or fractional == len(names) > 2)):
        return True
    lone = len(names) == 1 and (np.nan_to_num(below, posinf=0, neginf=0) % 1 != 0).all()
    oblong = len(names) > 2 and len(body) + 1 != len(names)
    if years or (counts and (lone or oblong)) or (fractional > 1 and (counts or from_one)):
        raise QpdslError(
            f"the row at {grid.place(row, corner)} of {grid.name} may be column names or data",
            hint="start each name with a letter, or put a row of names above the data",
        )
    return False


def _without_footer(grid: Grid, body: Places) -> Places:
    """The rows of data, without the notes and the row of totals under them."""
    has_number = _have_numbers(grid.kinds)[body]
    if not has_number.any():
        return body
    end = int(np.flatnonzero(has_number)[-1]) + 1
    after_gap = np.diff(body, prepend=body[0]) > 1
    for k in np.flatnonzero(after_gap[:end] & ~has_number[:end]).tolist():
        if (grid.kinds[body[k]] == Kind.WORD).sum() > 1:
            raise QpdslError(
                f"a second table starts at {grid.place(body[k], 0)} of {grid.name}",
                hint="give each table a file or a sheet of its own",
            )
    for k in range(end, len(body)):
        texts = grid.texts(body[k], grid.kinds[body[k]] == Kind.WORD)
        if texts and (after_gap[k] or (len(texts) == 1 and ": " in texts[0])):
            body = body[:k]
            break
    words = grid.texts(body[-1], grid.kinds[body[-1]] == Kind.WORD)
    for label, summary in SUMMARIES.items():
        if len(body) > 1 and any(map(label.fullmatch, words)):
            above = np.nan_to_num(grid.numbers[body[:-1]], posinf=0, neginf=0)
            if np.isclose(grid.numbers[body[-1]], summary(above, axis=0), rtol=0.01).any():
                return body[:-1]
    if len(body) > 1 and any(map(TOTAL.fullmatch, words)):
        raise QpdslError(
            f"the row at {grid.place(body[-1], 0)} of {grid.name} is called a total, "
            "and is not the sum of the rows above",
            hint="delete it, or give it another label if it is data",
        )
    return body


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
    place = grid.place(body[longer.argmax()], columns[present.argmin()])
    raise QpdslError(
        f"{place} of {grid.name} lies beyond the {present.sum()} named columns",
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


def _is_total(name: str, values: NDArray[np.float64], column: int) -> bool:
    if not TOTAL.fullmatch(name) or column != values.shape[1] - 1 or column < 2:
        return False
    return np.allclose(
        values[:, column],
        np.nan_to_num(values[:, :column], posinf=0, neginf=0).sum(axis=1),
        rtol=0.01,
    )


def _fault(grid: Grid, row: int, column: int) -> str:
    place, text = f"{grid.place(row, column)} of {grid.name}", grid.cells[row, column]
    if grid.kinds[row, column] <= Kind.EMPTY:
        return f"{place} is empty"
    if grid.kinds[row, column] != Kind.AMBIGUOUS:
        return f"{place} holds {text[:40]!r}, which is not a number"
    small, large = sorted(read_cell(text)[1:], key=abs)
    fix = "write no thousands separator, or a fourth decimal"
    return f"{place} holds {text}, which may be {small:g} or {large:g}: {fix}"
