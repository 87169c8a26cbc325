"""The sheets of a workbook as grids."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.cells import Grid, check_cells, padded, read_cells
from qpdsl.formats.data import label_text
from qpdsl.formats.files import FilePath, reading, refuse_large_archive


def read_sheets(path: FilePath) -> dict[str, Callable[[], Grid]]:
    """For each sheet, a function that reads it. A formula gives the value that was last saved."""
    with reading(path) as stream, _opening(path):
        content = io.BytesIO(stream.read())
        if zipfile.is_zipfile(content):
            refuse_large_archive(zipfile.ZipFile(content), path)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return {name: partial(_grid, book, name, path) for name in names}


@contextmanager
def _opening(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile):
        hint = "save it again as .xlsx without a password, or as .csv"
        raise QpdslError(f"{path} is damaged, locked or not a workbook", hint=hint) from None


def _grid(book: Any, title: str, path: FilePath) -> Grid:
    name = f"sheet {title} of {path}"
    with _opening(path):
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        check_cells(name, sheet.height, sheet.width)
        rows = sheet.to_python(preserve_errors=True)
    top, left = sheet.start or (0, 0)
    cells = padded(rows, sheet.width)
    is_number = np.frompyfunc(lambda cell: type(cell) in (int, float), 1, 1)
    written = ~np.asarray(is_number(cells), dtype=np.bool_)
    numbers = np.where(written, np.nan, cells).astype(float)
    # An error such as #DIV/0! keeps its text in `value`.
    cells[written] = [label_text(getattr(cell, "value", cell)) for cell in cells[written]]
    cells[~written] = None
    kinds = read_cells(cells, numbers, written, usual=".")
    return Grid(name, cells, numbers, kinds, lambda r, c: f"cell {_letters(left + c)}{top + r + 1}")


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
