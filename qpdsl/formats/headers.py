"""Where a grid's titles end, and which of its rows name the columns."""

from __future__ import annotations

import re
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.cells import Grid, Kind, Places, numeric_columns, rows_with_numbers, zero_filled

MAX_TITLE_ROWS = 50
UNIT = re.compile(r"[(\[].*[)\]]|[-%$€£¥]|units?|")
SYMBOL = re.compile(r".{0,4}|.*[/^%°²³$€£¥].*|in .+")
"""A unit that is written bare, as in kg or m/s."""
NO_VALUE = re.compile(
    r"missing|unknown|unavailable|pending|error|nil|void|blank|empty|tb[acd]|xx+|not? .+"
    r"|n\.?[dvr]\.?|k\. ?a\.?|fehlt|н/д|нет( данных)?|缺失|无|不明|なし",
    re.I,
)
YEARS = range(1900, 2101)


def headers_and_body(grid: Grid, rows: Places) -> tuple[list[int], Places]:
    """Of the rows that are not empty: those of names, the chief one first, and those below."""
    top = Top(grid, rows[: 2 * MAX_TITLE_ROWS])
    if not top.has_number.any():
        headers = [int(top.sizes.argmax())]
    elif (start := top.first_header()) is not None:
        headers = [start, *takewhile(top.continues_header, range(start + 1, len(top.rows)))]
    else:
        first = top.first_after_titles()
        if len(rows) == first + 1 or not _numbers_are_names(grid, rows[first], rows[first + 1 :]):
            return [], rows[first:]
        headers = [first]
    return [int(rows[k]) for k in sorted(headers, key=top.rank)], rows[headers[-1] + 1 :]


def after_gaps(rows: Places) -> NDArray[np.bool_]:
    """Which rows have an empty one above them."""
    return np.diff(rows, prepend=rows[0]) > 1


class Top:
    """The first rows that are not empty. Its methods count rows among these."""

    def __init__(self, grid: Grid, rows: Places) -> None:
        self.grid, self.rows = grid, rows
        self.kinds = kinds = grid.kinds[rows]
        self.sizes = (kinds > Kind.EMPTY).sum(axis=1)
        self.has_number, self.after_gap = rows_with_numbers(kinds), after_gaps(rows)
        self.numeric = numeric_columns(kinds[self.has_number]) & (kinds >= Kind.NUMBER).any(axis=0)
        self.words = (kinds[:, self.numeric] == Kind.WORD).sum(axis=1)
        """How many words each row has over the columns of numbers."""
        self.is_names = self._mostly_words()

    def _mostly_words(self) -> NDArray[np.bool_]:
        kinds, numeric = self.kinds, self.numeric
        numbers = (kinds[:, numeric] >= Kind.NUMBER).sum(axis=1)
        # pandas writes no name over its index, so `,y` holds names though a title is as short.
        beside_index = (kinds[:, 0] == Kind.EMPTY) & (kinds[:, -1] == Kind.WORD) & numeric[0]
        covers_half = 2 * self.words + (self.sizes > 1) + beside_index > numeric.sum()
        return (self.words > numbers) & covers_half

    def first_after_titles(self) -> int:
        has_missing = (self.kinds == Kind.MISSING).any(axis=1)
        return int((self.has_number | (self.sizes > 1) | has_missing).argmax())

    def first_header(self) -> int | None:
        """The last row of names that has only a preamble above it, and no table."""
        names = np.flatnonzero(self.is_names[:MAX_TITLE_ROWS]).tolist()
        starts = [k for k in names if self._stands_out(k) and self._is_preamble(k)]

        def follows_table(row: int) -> bool:
            return any(self.sizes[k] > 2 and self.has_number[k:row].any() for k in starts)

        return max((k for k in starts if not follows_table(k)), default=None)

    def _stands_out(self, k: int) -> bool:
        return bool(k == 0 or self.after_gap[k] or self.sizes[k] > self.sizes[:k].max())

    def _is_preamble(self, stop: int) -> bool:
        """Titles, and facts such as `Version, 2`, are narrower than the table or stand apart."""
        facts = self.has_number[:stop]
        narrower = (self.sizes[:stop][facts] < self.sizes[stop]).all()
        one_fact = facts.sum() == 1 and not self.is_names[:stop].any()
        apart = one_fact and self.after_gap[stop] and self.kinds[0, 0] == Kind.WORD
        return bool(narrower or apart)

    def continues_header(self, k: int) -> bool:
        """Whether a row under the names holds more names or units, and not spoilt data."""
        texts, above = self._over_numbers(k), self._over_numbers(k - 1)
        spoilt = any(text[:1].isdigit() or NO_VALUE.fullmatch(text) for text in texts)
        if self.has_number[k] or self.after_gap[k] or spoilt:
            return False
        unlabelled = all(map(UNIT.fullmatch, self.grid.texts(self.rows[k], ~self.numeric)))
        if unlabelled and not self.numeric.all():
            return True
        under_groups = "" in above or len(set(above)) < len(above)
        # One word over one column may be a title. Over several, only units follow the names.
        units = len(above) == 1 or any(UNIT.fullmatch(t) or SYMBOL.fullmatch(t) for t in texts)
        return bool(self.words[k] and (under_groups or (unlabelled and units)))

    def rank(self, k: int) -> tuple[int, int]:
        """The chief row of names tells most columns apart. Of two single words, it is the lower."""
        distinct = {text for text in self._over_numbers(k) if not UNIT.fullmatch(text)}
        return -len(distinct), -k if self.sizes[k] == 1 else k

    def _over_numbers(self, k: int) -> tuple[str, ...]:
        return self.grid.texts(self.rows[k], self.numeric)


def _numbers_are_names(grid: Grid, row: int, body: Places) -> bool:
    """Whether a first row of numbers names the columns, as years and pandas' 0, 1, 2, … do."""
    body, numbered = body[:MAX_TITLE_ROWS], grid.kinds[row] == Kind.NUMBER
    if not numbered.any():
        return False
    names, below = grid.numbers[row, numbered], grid.numbers[body][:, numbered]
    corner = int((grid.kinds[body] > Kind.EMPTY).any(axis=0).argmax())
    labelled = bool((grid.kinds[body, corner] == Kind.WORD).all())
    consecutive = np.array_equal(names, names[0] + np.arange(len(names)))
    from_zero = consecutive and bool(names[0] == 0)
    if grid.kinds[row, corner] <= Kind.EMPTY:
        return labelled or from_zero or _labels_among(grid.numbers[body, corner], names)
    is_run = consecutive and (len(names) > 1 or (from_zero and len(body) > 1))
    if not is_run or any("." in text for text in grid.texts(row, numbered)):
        return False

    years = names[0] in YEARS and not np.isin(below, YEARS).all()
    fractions = zero_filled(below) % 1 != 0
    fractional_columns = int((fractions.mean(axis=0) > 0.5).sum())
    # What wrote 1.0 in one cell would not have written 0 for a number in another.
    pointed = any(text.endswith(".0") for text in grid.texts(body, int(numbered.argmax())))
    if (years and labelled) or (from_zero and (pointed or fractional_columns == len(names) > 2)):
        return True

    lone = len(names) == 1 and fractions.all()
    oblong = len(names) > 2 and len(body) + 1 != len(names)
    counts = from_zero or (labelled and names[0] == 1)
    if years or (from_zero and (lone or oblong)) or (counts and fractional_columns > 1):
        raise QpdslError(
            f"the row at {grid.where(row, corner)} may be column names or data",
            hint="start each name with a letter, or put a row of names above the data",
        )
    return False


def _labels_among(first_column: NDArray[np.float64], names: NDArray[np.float64]) -> bool:
    """Whether the rows are numbered as the columns are, as in a table of distances."""
    distinct = 1 < len(first_column) == len(set(first_column))
    return distinct and bool(np.isin(first_column, names).all())
