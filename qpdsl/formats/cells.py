"""What the cells of a table hold: numbers as people write them, words, or nothing."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from itertools import filterfalse, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data import label_text

Places = NDArray[np.intp]
"""Rows or columns of a grid."""

MAX_CELLS = 100_000_000
"""For a table of delimited text or a sheet."""


class Kind(IntEnum):
    ABSENT = 0
    """Past the end of its line."""
    EMPTY = 1
    MISSING = 2
    """A mark such as n/a or #DIV/0!."""
    WORD = 3
    NUMBER = 4
    AMBIGUOUS = 5
    """1,234 or 1.234, where nothing tells the decimal mark."""


class Grid(NamedTuple):
    """A file's cells, before it is known which are names and which are data."""

    name: str
    cells: NDArray[np.object_]
    """The text of each cell, or None for a number that needed no reading."""
    numbers: NDArray[np.float64]
    kinds: NDArray[np.int8]
    place: Callable[[int, int], str]
    """`cell C4` or `line 4, column 3`."""

    def where(self, row: int, column: int) -> str:
        return f"{self.place(row, column)} of {self.name}"

    def words(self, row: int) -> tuple[str, ...]:
        return self.texts(row, self.kinds[row] == Kind.WORD)

    def texts(self, rows: Any, columns: Any) -> tuple[str, ...]:
        """The cells along one row or one column."""
        texts, numbers = self.cells[rows, columns].tolist(), self.numbers[rows, columns].tolist()
        pairs = zip(texts, numbers, strict=True)
        return tuple([label_text(number) if text is None else text for text, number in pairs])


class Reading(NamedTuple):
    """A text's value with a decimal point and with a decimal comma. NaN where it has none."""

    kind: Kind
    point: float = math.nan
    comma: float = math.nan

    @property
    def mark(self) -> str | None:
        """The decimal mark that the text proves."""
        if math.isnan(self.point) == math.isnan(self.comma):
            return None
        return "." if math.isnan(self.comma) else ","


MISSING = re.compile(r"|n[./]?a\.?|nan|null|none|<na>|[-–—?.]+|#n/a|#[a-z/0]+[!?]", re.I)
NAMED = {"true": 1.0, "false": 0.0, "inf": math.inf, "infinity": math.inf, "∞": math.inf}
PLAIN = re.compile(r"-?\d{1,300}(\.\d{1,2}|\.\d{4,})?", re.A)
DECORATED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)(?:[$€£¥] ?)?(?P<inner>-?)(?P<digits>[\d.,' ]*\d\.?|[a-z∞]+)"
    r"(?:[ed](?P<power>[-+]?\d{1,4}))?(?P<after>-?) ?(?:(?P<percent>%)|[$€£¥])?(?(open)\))",
    re.I | re.A,
)
LABEL = re.compile(
    rf"(?!(n[./]?a|nan|null|none|{'|'.join(NAMED)})\b)[^\W\d\uff00-\uffef]|\d+([-/:]\d|\.\d\d?\.\d)",
    re.I,
)
"""How most names and dates start, and no number does. It spares reading them one by one."""
NOTATIONS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
POINT, COMMA, BOTH = 1, 2, 3
"""The decimal marks that cells prove, as bits."""
LOOK_ALIKES = str.maketrans("−–‐‑’", "----'")


def read_cell(text: str) -> Reading:
    if plain := PLAIN.fullmatch(text):
        return Reading(Kind.NUMBER, float(text), math.nan if plain[1] else float(text))
    if MISSING.fullmatch(text):
        return Reading(Kind.MISSING if text else Kind.EMPTY)
    found = DECORATED.fullmatch(text if text.isascii() else _folded(text))
    signs = [found[part] for part in ("open", "sign", "inner", "after")] if found else []
    if not found or sum(map(bool, signs)) > 1:
        return Reading(Kind.WORD)
    sign = -1 if {"(", "-"} & set(signs) else 1
    if (named := NAMED.get(found["digits"].lower())) is not None:
        return Reading(Kind.NUMBER, sign * named, sign * named)
    # Moving the exponent keeps 8.1% the same double as 0.081.
    power = int(found["power"] or 0) - (2 if found["percent"] else 0)
    point, comma = (sign * _value(found["digits"], mark, power) for mark in NOTATIONS)
    if math.isnan(point) and math.isnan(comma):
        return Reading(Kind.WORD)
    return Reading(Kind.AMBIGUOUS if abs(point - comma) > 0 else Kind.NUMBER, point, comma)


def decimal_marks(readings: Iterable[Reading]) -> set[str]:
    return {mark for reading in readings if (mark := reading.mark)}


def rows_with_numbers(kinds: NDArray[np.int8]) -> NDArray[np.bool_]:
    return kinds.max(axis=1) >= Kind.NUMBER


def numeric_columns(kinds: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Those that do not hold more words than numbers."""
    return (kinds >= Kind.NUMBER).sum(axis=0) >= (kinds == Kind.WORD).sum(axis=0)


def zero_filled(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """With 0 for what is missing or infinite."""
    return np.nan_to_num(numbers, posinf=0, neginf=0)


def check_cells(name: str, height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise QpdslError(f"{name} has more than the limit of {MAX_CELLS:,} cells")


def padded(rows: Sequence[Sequence[object]], width: int) -> NDArray[np.object_]:
    """Rows of any length as an array, with None past their ends."""
    cells = np.full((len(rows), width), None, dtype=object)
    for k, row in enumerate(rows):
        cells[k, : len(row)] = row
    return cells


def read_cells(
    cells: NDArray[np.object_], numbers: NDArray[np.float64], written: NDArray[np.bool_], usual: str
) -> NDArray[np.int8]:
    """Fills in `numbers` from the cells that are `written` as text, and gives each cell's kind.

    The decimal mark of 1,234 or 1.234 is the one that its column proves, or else the one that the
    table proves. Failing both, only a mark that is `usual` in this kind of file is a decimal mark.
    """
    kinds = np.where(np.isnan(numbers), np.int8(Kind.ABSENT), np.int8(Kind.NUMBER))
    columns, rows = np.nonzero(written.T)
    texts = cells[rows, columns].tolist()
    places = {text: k for k, text in enumerate(set(filterfalse(LABEL.match, texts)))}
    readings = np.array([*map(read_cell, places), Reading(Kind.WORD)])
    kind, point, comma = readings[list(map(places.get, texts, repeat(-1)))].T

    proofs = np.zeros(cells.shape[1], dtype=int)
    np.bitwise_or.at(proofs, columns, (POINT * np.isnan(comma) + COMMA * np.isnan(point)) % BOTH)
    by_column, by_table = proofs[columns], np.bitwise_or.reduce(proofs, initial=0)
    proof, doubtful = np.where(by_column, by_column, by_table), kind == Kind.AMBIGUOUS
    if usual == "." and by_table != COMMA:
        proof[(by_column == 0) & (abs(point) < abs(comma))] = POINT
    chosen = np.select(
        [~doubtful, proof == POINT, proof == COMMA], [np.fmax(point, comma), point, comma], np.nan
    )
    numbers[rows, columns] = chosen
    kinds[rows, columns] = np.where(np.isnan(chosen), kind, Kind.NUMBER)
    return kinds


def _folded(text: str) -> str:
    """Full-width digits and special spaces made plain. Superscripts stay: 10² is not 102."""
    kept = ("<super>", "<sub>", "<fraction>", "<circle>")
    return "".join(
        char
        if unicodedata.decomposition(char).startswith(kept)
        else unicodedata.normalize("NFKC", char)
        for char in text.translate(LOOK_ALIKES)
    )


def _value(digits: str, mark: str, power: int) -> float:
    if not NOTATIONS[mark].fullmatch(digits):
        return math.nan
    whole, _, fraction = digits.partition(mark)
    return float(f"{''.join(filter(str.isdigit, whole))}.{fraction}e{power}")
