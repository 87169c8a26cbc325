"""Delimited text as a grid. Long runs of plain numbers go through NumPy's parser."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.cells import (
    Grid,
    Kind,
    check_cells,
    decimal_marks,
    padded,
    read_cell,
    read_cells,
)

DELIMITERS = "\t;|,"
NO_DELIMITER = "\0"
HEAD_LINES = 40
"""The lines that tell the delimiter and the decimal mark."""
HEAD_CELLS = 2_000
BLOCK_CELLS = 20_000
"""A cell that is not a plain number sends only its own block the slow way."""

Block = tuple[NDArray[np.object_], NDArray[np.float64], NDArray[np.bool_]]
"""Texts, numbers, and where the texts are."""

QUOTED = re.compile(r'"[^"]*"')
COMMENT = re.compile(r"#(\s|$)")
RULE = re.compile(r"[\s,;|+:]*([-=_*]{3,}+[\s,;|+:]*+)++|```\w*")


def read_delimited(text: str, name: str) -> Grid:
    records, starts = _records(text, name)
    declared = re.fullmatch(r'"?sep=(.)"?', records[0], re.I)
    if declared:
        records[0] = ""
    _blank_comments(records)
    sample = [line for line in records[: 10 * HEAD_LINES] if line.strip()][:HEAD_LINES]
    delimiter = declared[1] if declared else _delimiter(sample, name)
    try:
        blocks = _blocks(records, delimiter, name)
    except csv.Error as error:
        raise QpdslError(f"{name} cannot be read as a table: {error}") from None
    width = max(cells.shape[1] for cells, _, _ in blocks)
    check_cells(name, len(records), width)
    cells, numbers, written = (
        np.concatenate([_widened(part, width, filler) for part in parts])
        for parts, filler in zip(zip(*blocks, strict=True), (None, np.nan, False), strict=True)
    )
    kinds = read_cells(cells, numbers, written, usual="" if delimiter == ";" else ".")
    return Grid(name, cells, numbers, kinds, lambda r, c: f"line {starts[r]}, column {c + 1}")


def _records(text: str, name: str) -> tuple[list[str], Sequence[int]]:
    """The lines, joined where a quoted cell runs over several, and the number of each."""
    lines = text.rstrip("\n\x1a").split("\n")
    if '"' not in text:
        return lines, range(1, len(lines) + 1)
    records: list[list[str]] = []
    starts: list[int] = []
    inside = False
    for number, line in enumerate(lines, 1):
        if not inside:
            records.append([])
            starts.append(number)
        records[-1].append(line)
        # A quote in the middle of a cell, as in 5" pipe, opens nothing.
        if line.count('"') % 2 and (inside or re.search(r'(^|[,;|\t ])"[^"]*(""[^"]*)*$', line)):
            inside = not inside
    if inside:
        raise QpdslError(f"the quotation mark in line {starts[-1]} of {name} is never closed")
    return list(map(" ".join, records)), starts


def _blank_comments(lines: list[str]) -> None:
    """A comment just above the first numbers stays: it is how `np.savetxt` writes a header."""
    at_top = True
    for k, line in enumerate(lines):
        if line[:1] == "#" and COMMENT.match(line):
            heads = at_top and k + 1 < len(lines) and re.match(r"\s*[-+.\d]", lines[k + 1])
            lines[k] = line[1:].lstrip(" ") if heads and not re.search(r"(?<!\w)\d", line) else ""
        elif line:
            at_top = False
            if line[0] in "-=_*|+`" and RULE.fullmatch(line[:200]):
                lines[k] = ""


def _delimiter(sample: list[str], name: str) -> str:
    bare = [QUOTED.sub("q", line[:2000]).strip(" ") for line in sample]
    data = [b for b, line in zip(bare, sample, strict=True) if re.search(r"\d", line)] or bare

    def separates(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in data) >= max(len(data), 1)

    found = [mark for mark in DELIMITERS if separates(re.escape(mark))]
    spaced = separates(r"[^\s,] +[-+−]?[.,]?\d[-+.,\deE%]*( |$)")
    # Beside another delimiter, commas that stand only between digits belong to the numbers.
    if "," in found and (spaced or len(found) > 1) and not separates(r"(?<!\d),|,(?!\d)"):
        found.remove(",")
    if len(found) > 1:
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(line[:2000] for line in sample), delimiters=found)
        if dialect is None or dialect.delimiter not in found:
            message = (
                f"the columns of {name} may be separated by {' or by '.join(map(repr, found))}"
            )
            raise QpdslError(message, hint=f"say which in a first line such as sep={found[-1]}")
        return dialect.delimiter
    delimiter = found[0] if found else " " if spaced else NO_DELIMITER
    return NO_DELIMITER if delimiter in ", " and _one_column(bare, delimiter) else delimiter


def _one_column(lines: list[str], delimiter: str) -> bool:
    """Whether lines such as 0,25 or 1 250 are each one number, and not two."""
    is_number = [read_cell(line).kind >= Kind.NUMBER for line in lines]
    first = is_number.index(True) if any(is_number) else 0
    if not any(is_number) or any(
        delimiter in line
        for line, number in zip(lines[first:], is_number[first:], strict=True)
        if not number
    ):
        return False
    if first:
        return delimiter not in lines[first - 1]
    return any(delimiter not in line or re.search(rf"{delimiter}0\d", line) for line in lines)


def _blocks(lines: list[str], delimiter: str, name: str) -> list[Block]:
    def split(part: list[str]) -> list[list[str]]:
        if delimiter == " ":
            part = [line.strip() for line in part]
        rows = csv.reader(part, delimiter=delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] or [""] for row in rows]

    def as_text(part: list[str]) -> Block:
        rows = split(part)
        check_cells(name, len(lines), width := max(map(len, rows)))
        cells = padded(rows, width)
        return cells, np.full(cells.shape, np.nan), cells.astype(bool) | (cells == "")

    typical = split([next(filter(str.strip, lines[len(lines) // 2 :]), "")])[0]
    head = min(HEAD_LINES, max(1, HEAD_CELLS // len(typical)))
    blocks = [as_text(lines[:head])]
    if len(lines) <= head:
        return blocks
    cells, _, written = blocks[0]
    marks = decimal_marks(map(read_cell, {*cells[written][-HEAD_CELLS:], *typical[:HEAD_CELLS]}))
    mark = "," if marks == {","} else "."
    worded = [k for k, cell in enumerate(typical) if not _is_float(cell.replace(mark, "."))]
    # Without a proof of the decimal mark, 1.234 must be weighed against the rest of the file.
    settled = mark != delimiter and len(marks) < 2
    step = max(1, BLOCK_CELLS // len(typical))
    for start in range(head, len(lines), step):
        part = lines[start : start + step]
        plain = settled and (marks or delimiter == "," or not any("." in line for line in part))
        block = _as_numbers(part, delimiter, mark, worded) if plain else None
        blocks.append(block or as_text(part))
    return blocks


def _as_numbers(lines: list[str], delimiter: str, mark: str, worded: list[int]) -> Block | None:
    """The lines, if all but their `worded` columns are plain numbers."""
    # NumPy skips empty lines, and sees no quote after a space.
    text = "\n".join(lines)
    if not all(map(str.strip, lines)) or f'{delimiter} "' in text:
        return None
    words: list[str] = []

    def keep(word: str) -> float:
        words.append(word)
        return math.nan

    try:
        numbers = np.loadtxt(
            lines if mark == "." else _swapped(text),
            delimiter=None if delimiter == " " else delimiter,
            comments=None,
            quotechar='"',
            converters=dict.fromkeys(worded, keep),
            ndmin=2,
        )
    except ValueError:
        return None
    words = list(map(str.strip, _swapped("\n".join(words)) if words and mark == "," else words))
    cells, written = np.empty(numbers.shape, dtype=object), np.isnan(numbers)
    cells[written] = "NaN"
    cells[:, worded] = np.array(words, dtype=object).reshape(len(lines), len(worded))
    return cells, numbers, written


def _swapped(text: str) -> list[str]:
    """The lines with points for commas, and commas for points: NumPy then refuses 1.234,5."""
    return text.encode().translate(bytes.maketrans(b",.", b".,")).decode().split("\n")


def _is_float(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text, re.I | re.A))


def _widened(part: NDArray[Any], width: int, filler: object) -> NDArray[Any]:
    if part.shape[1] == width:
        return part
    return np.hstack([part, np.full((len(part), width - part.shape[1]), filler, part.dtype)])
