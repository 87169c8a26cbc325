"""A table of data, and the choice of its columns by name."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data import as_datum, axis_labels, labelled
from qpdsl.ir.data import Datum
from qpdsl.ir.standard_form import dense
from qpdsl.wording import listed


@dataclass(frozen=True, eq=False)
class Table:
    """Rows and columns are counted from 0, among those that hold data."""

    name: str
    """`points.csv`, or `sheet Cov of book.xlsx`."""
    headers: tuple[tuple[str, ...], ...]
    """The rows of column names, the chief one first. A headerless table has none."""
    values: Any
    """Every column, with NaN where a cell is no number. A CSR array for LIBSVM text."""
    words: Mapping[int, tuple[str, ...]]
    """The cells of the columns that hold text."""
    labels: tuple[str, ...] | None
    """The labels of the rows."""
    aside: frozenset[int]
    """Columns that are given only when named: row labels, an index, totals, LIBSVM's label."""
    cell: Callable[[int, int], str]
    """What is wrong with the NaN at a row and a column."""
    is_truth: Callable[[int], bool] = lambda _: False
    """Whether a column's ones and zeros were all written TRUE and FALSE."""

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the columns, or their numbers from 1 if they have none."""
        return self.headers[0] if self.headers else tuple(map(str, range(1, self.width + 1)))

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def find(self, choice: str) -> list[int]:
        """The columns of `label`, `x1,x2`, `x1..x9` or `3`. A name comes before a number."""
        for names in self.headers:
            if (column := position(choice, names, "column", self.name)) is not None:
                return [column]
        if "," in choice:
            return [column for part in choice.split(",") for column in self.find(part)]
        if ".." in choice:
            first, last = (self.find(end)[0] for end in choice.split("..", 1))
            return list(range(first, last + 1) if first <= last else range(first, last - 1, -1))
        if choice.strip().isdecimal() and len(choice) < 12 and 0 < int(choice) <= self.width:
            return [int(choice) - 1]
        hint = f"its columns are {listed(self.names)}"
        if not self.headers:
            hint = f"it has no header, so choose by number, from 1 to {self.width}"
        raise QpdslError(f"{self.name} has no column {choice}", hint=hint)

    def rest(self, taken: Collection[int] = ()) -> list[int]:
        """The columns of data, but for those that are taken."""
        return [k for k in range(self.width) if k not in self.aside and k not in taken]

    def without_rows(self, dropped: Collection[int]) -> Table:
        if not dropped:
            return self
        kept = [row for row in range(len(self.values)) if row not in dropped]
        return replace(
            self,
            values=self.values[kept],
            words={k: tuple(texts[row] for row in kept) for k, texts in self.words.items()},
            labels=self.labels and tuple(self.labels[row] for row in kept),
            cell=lambda row, column: self.cell(kept[row], column),
        )

    def not_numbers(self, column: int, hint: str | None) -> QpdslError:
        """The error for a column of text, at its first cell that is no number."""
        row = int(np.isnan(self.values[:, column]).argmax())
        return QpdslError(self.cell(row, column), hint=hint)

    def matrix(self, columns: Sequence[int]) -> Datum:
        """The columns with two axes, however few they are. A column of text is refused."""
        for column in columns:
            if column in self.words:
                numeric = [self.names[k] for k in self.rest(self.words)]
                hint = f"choose columns after a colon, from {listed(numeric)}" if numeric else None
                raise self.not_numbers(column, hint)
        if not columns:
            hint = f"for a set of labels, name a column after a colon: {listed(self.names)}"
            raise QpdslError(f"{self.name} holds no numbers", hint=hint)
        whole = list(columns) == list(range(self.width))
        values = self.values if whole else self.values[:, list(columns)]
        named = self.headers and isinstance(values, np.ndarray)
        across = axis_labels(tuple(self.names[k] for k in columns)) if named else None
        labels = labelled(axis_labels(self.labels or ()), across)
        return Datum(values, labels, lambda at: self.cell(at[0], columns[at[1]]))

    def column(self, column: int) -> Datum:
        """One column as a vector of numbers, or of strings if it holds text."""
        if column in self.words:
            return Datum(np.array(self.words[column], dtype=str))
        vector = dense(self.values[:, [column]]).ravel()
        labels = labelled(axis_labels(self.labels or ()))
        return Datum(vector, labels, lambda at: self.cell(at[0], column))

    def row(self, row: int, columns: Sequence[int]) -> Datum:
        values, labels, _, _ = self.matrix(columns)
        across = labelled(*labels[1:])
        return _scalar_if_single(
            Datum(values[row], across, lambda at: self.cell(row, columns[at[0]]))
        )

    def datum(self, columns: Sequence[int]) -> Datum:
        """The columns as a number, a vector or a matrix, as their size suggests."""
        if len(columns) == 1:
            return _scalar_if_single(self.column(columns[0]))
        if self.values.shape[0] == 1 and isinstance(self.values, np.ndarray):
            return self.row(0, columns)
        return self.matrix(columns)


def position(wanted: str, names: Sequence[str], what: str, owner: str) -> int | None:
    """Where a name stands. Letter case, spaces and underscores count only to tell names apart."""
    for key in (str, _folded):
        target = key(wanted)
        found = [k for k, name in enumerate(names) if key(name) == target]
        if len(found) > 1:
            raise QpdslError(f"{owner} has more than one {what} called {wanted}")
        if found:
            return found[0]
    return None


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _scalar_if_single(vector: Datum) -> Datum:
    if vector.values.shape != (1,) or vector.values.dtype.kind == "U" or not vector.cell:
        return vector
    fault = vector.cell
    return as_datum("", vector.values[0])._replace(cell=lambda _: fault((0,)))
