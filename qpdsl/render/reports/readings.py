"""The names under which a result gives its constraints, and their entries."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.standard_form import Rows
from qpdsl.render.constraints import constraint_text
from qpdsl.solving.origins import Origin
from qpdsl.solving.readings import Reading, with_chains_joined
from qpdsl.solving.solution import Quantity, Solution


class Conflicting(NamedTuple):
    """One constraint of a conflict, at one value of its indices."""

    label: str | None
    text: str | None
    line: int | None
    indices: dict[str, Any]
    """The entry of a vector relation is under `entry`, and of a matrix `row` and `column`."""


def text_of(rows: Rows) -> str | None:
    return rows.constraint and constraint_text(rows.constraint._replace(domain=EVERYWHERE))


def by_name(readings: Sequence[Reading]) -> dict[str, list[Reading]]:
    """Under their labels, or else their texts."""
    groups = defaultdict(list)
    for k, reading in enumerate(readings, 1):
        rows = reading.origin.rows
        groups[rows.label or text_of(rows) or f"row {k}"].append(reading)
    return dict(groups)


def gathered_readings(
    group: Sequence[Reading], solution: Solution, part: Callable[[Reading], Any]
) -> Quantity:
    """One part of the readings under a name. Several constraints are laid end to end."""
    first, *others = joined = list(with_chains_joined(group, solution.program))
    if others:
        values = np.concatenate([part(reading) for reading in joined])
        return Quantity(values, (range(1, len(values) + 1),))
    return shaped(part(first), first.origin)


def shaped(values: Any, origin: Origin) -> Quantity:
    """With an axis for each index if the points fill a grid, and otherwise in one row."""
    points = [each.tolist() for each in origin.points()]
    if not points and len(values) == 1:
        return Quantity(values[0])
    axes = tuple(list(dict.fromkeys(each)) for each in points)
    if not len(values):
        return Quantity(values, (range(0),))
    if points and math.prod(map(len, axes)) == len(values):
        return Quantity(values.reshape([len(axis) for axis in axes]), axes)
    if any(isinstance(each[0], str) for each in points):
        return Quantity(values, ([",".join(map(str, at)) for at in zip(*points, strict=True)],))
    return Quantity(values, (range(1, len(values) + 1),))


def conflicting(solution: Solution) -> Iterator[Conflicting]:
    source = solution.form.source
    for origin, positions in solution.conflict[0]:
        rows, points = origin.rows, origin.points()
        span = rows.constraint and rows.constraint.span
        line = source.position(span[0])[0] if source and span else None
        axes = iter(("entry",) if rows.indices.count("") == 1 else ("row", "column"))
        names, text = [name or next(axes, "entry") for name in rows.indices], text_of(rows)
        for k in positions:
            indices = {name: at.item(k) for name, at in zip(names, points, strict=True)}
            yield Conflicting(rows.label, text, line, indices)
