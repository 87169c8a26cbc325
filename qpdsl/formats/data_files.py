"""Data by the name of a file and a part of it: `points.csv:label`, `book.xlsx:Sheet:column`."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.array_files import holds_arrays, read_arrays
from qpdsl.formats.cells import Grid
from qpdsl.formats.data import as_datum
from qpdsl.formats.delimited import read_delimited
from qpdsl.formats.files import FilePath, read_text
from qpdsl.formats.layout import table_of
from qpdsl.formats.libsvm import is_libsvm, read_libsvm
from qpdsl.formats.tables import Table, position
from qpdsl.ir.data import Datum
from qpdsl.wording import listed

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
DECIMAL_COMMAS = re.compile(r"(?:-?(?:0|[1-9]\d*),\d+(?:\n+|$))++")

Sheets = Mapping[str, Callable[[], Table]]
"""A file's tables, each read when first asked for. A text file has one, without a name."""


class Choice(NamedTuple):
    """A table, and its columns or its row if any were named."""

    table: Table
    columns: list[int] | None = None
    row: int | None = None


def read_value(spec: str) -> Datum:
    """The value of `FILE`, `FILE:COLUMNS`, `FILE:SHEET`, `FILE:SHEET:COLUMNS` or `FILE:NAME`."""
    return read_values({spec: spec})[spec]


def read_values(specs: Mapping[str, str]) -> dict[str, Datum]:
    """The value of each name. A whole table comes without the columns that other names take."""
    sheets, arrays = cache(_sheets), cache(read_arrays)
    spellings: dict[str, str] = {}
    chosen: dict[str, Choice | Datum] = {}
    for name, spec in specs.items():
        path, part = _split(spec)
        path = spellings.setdefault(os.path.realpath(path), path)
        if holds_arrays(path):
            chosen[name] = _array(arrays(path), path, part, name)
        else:
            chosen[name] = _choose(sheets(path), path, part)
    choices = [choice for choice in chosen.values() if isinstance(choice, Choice)]
    return {
        name: choice if isinstance(choice, Datum) else _datum(choice, choices)
        for name, choice in chosen.items()
    }


def as_one_column(spec: str, datum: Datum) -> Datum | None:
    """The other reading of a headerless file of lines such as 1,5, which is read as two columns."""
    path, part = _split(spec)
    if part or datum.labels or np.shape(datum.values)[-1:] != (2,) or not Path(path).is_file():
        return None
    if holds_arrays(path) or Path(path).suffix.lower() in WORKBOOKS:
        return None
    if not DECIMAL_COMMAS.fullmatch(text := read_text(path)):
        return None
    # Decimals are written to a fixed number of places, or without their last zeros.
    decimals = [line.partition(",")[2] for line in text.split()]
    if len(set(map(len, decimals))) > 1 and any(each.endswith("0") for each in decimals):
        return None
    return as_datum(path, np.array(text.replace(",", ".").split(), float).squeeze())


def read_all(path: FilePath) -> dict[str, Datum]:
    """Every value that a file names: its arrays, or its sheets and columns.

    What cannot be read, or is named twice, is a NaN that says so if the problem uses it.
    """
    if holds_arrays(path):
        arrays = read_arrays(path).items()
        return {key: _or_fault(partial(_array_datum, path, key, value)) for key, value in arrays}
    sheets = _sheets(path)
    data: dict[str, Datum] = {}
    for table in _readable(sheets):
        for key, datum in _named_parts(table):
            data[key] = _fault(f"{path} gives {key} more than once") if key in data else datum
    for title, sheet in sheets.items():
        data[title] = _or_fault(partial(lambda read: _datum(Choice(read())), sheet))
    if not (data := {key: datum for key, datum in data.items() if key.isidentifier()}):
        raise QpdslError(f"{path} names none of its values", hint=f"give it a name, as in A={path}")
    return data


def read_table(path: FilePath) -> Table:
    """The table in delimited text, in LIBSVM text, in a workbook, or in `book.xlsx:Sheet`."""
    file, part = _split(os.fspath(path))
    if holds_arrays(file):
        raise QpdslError(f"{file} is not a table", hint="use CSV, a workbook or LIBSVM text")
    choice = _choose(_sheets(file), file, part)
    if choice.columns or choice.row is not None:
        raise QpdslError(f"{path} is a part of a table, and a whole one is needed")
    return choice.table


def _split(spec: str) -> tuple[str, str]:
    """The file and what follows it. A colon may also be part of the path, as in C:\\data."""
    spec = os.path.expanduser(spec)  # noqa: PTH111 (Path would also tidy a column's name)
    ends = [len(spec), *(colon.start() for colon in re.finditer(r":(?![\\/])", spec))]
    exists = (end for end in ends if os.path.exists(spec[:end]))  # noqa: PTH110 (takes any length)
    end = next(exists, min(ends))
    return spec[:end], spec[end + 1 :]


def _sheets(path: FilePath) -> Sheets:
    if Path(path).suffix.lower() in WORKBOOKS:
        from qpdsl.formats.workbooks import read_sheets

        def tabled(grid: Callable[[], Grid]) -> Callable[[], Table]:
            return cache(lambda: table_of(grid()))

        return {title: tabled(grid) for title, grid in read_sheets(path).items()}
    text, name = read_text(path, is_data=True), os.fspath(path)
    table = read_libsvm(text, name) if is_libsvm(text) else table_of(read_delimited(text, name))
    return {"": lambda: table}


def _readable(sheets: Sheets) -> Iterator[Table]:
    """The sheets that are tables of numbers, and not empty or notes."""
    for sheet in sheets.values():
        try:
            table = sheet()
        except QpdslError:
            continue
        if len(table.words) < table.width:
            yield table


def _choose(sheets: Sheets, path: str, part: str) -> Choice:
    titles = list(sheets)
    title, _, rest = part.partition(":")
    if title and (found := position(title, titles, "sheet", path)) is not None:
        return _within(sheets[titles[found]](), rest)
    tables = [sheets[titles[0]]()] if len(titles) == 1 else list(_readable(sheets))
    if len(tables) > 1 and part:
        tables = [table for table in tables if _has(table, part)]
    if len(tables) == 1 and (titles == [""] or not part or _has(tables[0], part)):
        return _within(tables[0], part)
    hint = f"its sheets are {listed(titles)}; write {path}:SHEET or {path}:SHEET:COLUMN"
    if len(tables) > 1:
        raise QpdslError(f"more than one sheet of {path} has {part or 'data'}", hint=hint)
    raise QpdslError(f"{path} has no {f'sheet or column {part}' if part else 'table'}", hint=hint)


def _has(table: Table, part: str) -> bool:
    try:
        _within(table, part)
    except QpdslError:
        return False
    return True


def _within(table: Table, part: str) -> Choice:
    """The columns that `part` names, or else the row that it labels."""
    try:
        return Choice(table, table.find(part) if part else None)
    except QpdslError:
        if (row := position(part, table.labels or (), "row", table.name)) is None:
            raise
        return Choice(table, row=row)


def _datum(choice: Choice, choices: Sequence[Choice] = ()) -> Datum:
    """A row and a column that cross in an empty cell are margins, as supply and demand are."""
    table, columns, row = choice
    others = [each for each in choices if each.table is table]
    taken = {column for each in others for column in each.columns or ()}
    rows = {each.row for each in others if each.row is not None}
    corners = [(r, c) for r in rows for c in taken - {*table.words} if np.isnan(table.values[r, c])]
    if row is not None:
        return table.row(row, table.rest({*table.words, *(c for r, c in corners if r == row)}))
    table = table.without_rows({r for r, _ in corners})
    if columns is None:
        columns = table.rest(taken) or table.rest()
        if any(column in table.words for column in columns):
            return table.matrix(columns)
    return table.datum(columns)


def _named_parts(table: Table) -> Iterator[tuple[str, Datum]]:
    """A table of names and values gives its rows, and any other its columns."""
    columns = table.rest(table.words)
    unnamed = not table.headers or all(table.names[k].lower() == "value" for k in columns)
    if table.labels and unnamed:
        yield from ((label, table.row(row, columns)) for row, label in enumerate(table.labels))
    elif table.headers:
        names = enumerate(table.names)
        yield from ((name, table.datum([k])) for k, name in names if name.isidentifier())


def _array(arrays: Mapping[str, Any], path: str, part: str, name: str) -> Datum:
    keys = list(arrays)
    found = position(part or name, keys, "value", path)
    if found is None and not part and len(keys) == 1:
        found = 0
    if found is not None:
        return _array_datum(path, keys[found], arrays[keys[found]])
    if not part and keys and Path(path).suffix.lower() == ".json" and _is_labelled(arrays):
        return as_datum(path, arrays)
    problem = f"has no value called {part}" if part else f"holds {len(keys)} values"
    raise QpdslError(f"{path} {problem}", hint=f"write {path}:NAME, with one of {listed(keys)}")


def _is_labelled(record: Mapping[str, Any]) -> bool:
    """Whether a JSON object is one vector or matrix by label, and not several values."""
    return any(all(isinstance(v, kind) for v in record.values()) for kind in (int | float, dict))


def _array_datum(path: FilePath, key: str, value: Any) -> Datum:
    if Path(path).suffix.lower() == ".mat" and isinstance(value, np.ndarray) and value.ndim == 2:
        # MATLAB has no value with fewer than two axes.
        value = value.squeeze()
    try:
        datum = as_datum(key, value)
    except QpdslError as error:
        raise QpdslError(f"in {path}, {error.message}") from None

    def cell(at: tuple[int, ...]) -> str:
        subscripts = f"[{','.join(str(k + 1) for k in at)}]" if at else ""
        return f"{key}{subscripts} in {path} is not a number"

    return datum._replace(cell=datum.cell or cell)


def _or_fault(read: Callable[[], Datum]) -> Datum:
    try:
        return read()
    except QpdslError as error:
        return _fault(error.message)


def _fault(message: str) -> Datum:
    return Datum(math.nan, cell=lambda _: message)
