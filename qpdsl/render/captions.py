"""What stands beside a standard form's numbers: its columns' names and its rows' origins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.standard_form import Columns, Rows, StandardForm
from qpdsl.render.constraints import NUMBERING, chain_of, labelled, relation
from qpdsl.render.expressions import Printer
from qpdsl.render.notation import TEXT, Notation, one_line

CAPTION_WIDTH = 72


def column_symbol(columns: Columns, column: int, notation: Notation) -> str:
    """`x1`, `α_3` or `w_Gold`, as a paper would set it."""
    label, name = columns.label(column), notation.symbol(columns.name)
    if not columns.axes:
        return name
    subscripts = label[len(columns.name) + 1 : -1]
    if not notation.latex:
        return one_line(label)
    numeric = not isinstance(columns.axes[0][0], str) and not isinstance(columns.axes[-1][0], str)
    base = f"{{{name}}}" if "_" in name else name
    return f"{base}_{{{subscripts if numeric else notation.words(subscripts)}}}"


def column_symbols(form: StandardForm, notation: Notation) -> list[str]:
    if not notation.latex:
        return list(map(one_line, form.variables))
    groups = form.layout.columns
    return [column_symbol(c, k, notation) for c in groups for k in range(c.start, c.stop)]


def origin(rows: Rows, notation: Notation = TEXT) -> str:
    """The constraint that made some rows, with its label and without its ranges."""
    label = [notation.words(rows.label)] if rows.label else []
    if rows.constraint is None:
        return "".join(label)
    text = relation(chain_of(rows.constraint._replace(domain=EVERYWHERE)), Printer(notation))
    if not notation.latex and len(text) > CAPTION_WIDTH:
        text = f"{text[: CAPTION_WIDTH - 24]} … {text[-20:]}"
    if NUMBERING.fullmatch(rows.label or ""):
        return labelled(text, rows.label, notation)
    return notation.sign("colon").join([*label, text])


def row_captions(groups: Sequence[Rows], notation: Notation = TEXT) -> Iterator[str]:
    """For each row, its constraint and where in it the row is: `α_i ≤ C,  i = 3`."""
    for rows in groups:
        source, count = origin(rows, notation), rows.stop - rows.start
        points = rows.points() if count else ()
        for k in range(count):
            place = [values[k] for values in points]
            where = position(rows.indices, place, notation)
            yield notation.sign("gap").join(filter(None, (source, where)))


def position(indices: Sequence[str], values: Sequence[Any], notation: Notation) -> str:
    texts = [notation.words(value) if isinstance(value, str) else str(value) for value in values]
    pairs = list(zip(indices, texts, strict=False))
    parts = [f"{Printer(notation)(e.Index(name))} = {text}" for name, text in pairs if name]
    if entry := [text for name, text in pairs if not name]:
        parts.append(notation.words("entry") + notation.sign("space") + ",".join(entry))
    return ", ".join(parts)
