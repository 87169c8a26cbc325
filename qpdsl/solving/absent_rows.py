"""The points at which a constraint's bound is infinite. They have no row, but keep their place."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.standard_form import Mask, dense
from qpdsl.solving.readings import Reading


def with_absent_rows(reading: Reading, scope: Scope) -> Reading:
    """The reading with a multiplier of 0 and an infinite slack at each such point."""
    origin, count = reading.origin, len(reading.slack)
    if not (constraint := origin.rows.constraint) or (count and not origin.rows.indices):
        return reading
    sides = constraint.left, constraint.right
    grid, axes = Grid.of(constraint.domain, scope), max(map(shape_of, sides), key=len)
    shape = grid.shape + scope.lengths(axes)
    if math.prod(shape) <= count:
        return reading

    def spread(values: Any) -> NDArray[Any]:
        missing = (1,) * (len(shape) - np.ndim(values))
        return np.broadcast_to(np.reshape(values, np.shape(values) + missing), shape).ravel()

    values = (evaluate(side, scope, grid) for side in sides)
    left, right = (spread(dense(v) if np.ndim(v) else float(v)) for v in values)
    if np.count_nonzero(kept := np.isfinite(left) & np.isfinite(right)) != count:
        return reading
    entries = np.indices(shape)[grid.ndim :]
    numbers = [spread(grid[name]) for name in constraint.domain.indices]
    numbers += [
        at.ravel() + scope.whole(axis.first) for at, axis in zip(entries, axes, strict=True)
    ]
    pairs = zip(numbers, origin.points(), strict=False)
    points = tuple(_labelled(every, known, kept, scope.model) for every, known in pairs)

    def filled(values: NDArray[Any], absent: float) -> NDArray[Any]:
        whole = np.full(len(kept), absent, values.dtype)
        whole[kept] = values
        return whole

    return Reading(
        origin._replace(rows=origin.rows._replace(points=lambda: points), firsts=slice(None)),
        filled(reading.multiplier, 0),
        filled(reading.shadow_price, 0),
        filled(reading.slack, np.inf),
    )


def _labelled(numbers: NDArray[Any], known: NDArray[Any], kept: Mask, model: Model) -> NDArray[Any]:
    """An index's values, as the labels that its rows have if they have any."""
    if known.dtype.kind == "U":
        for labels in (axis for axes in model.labels.values() for axis in axes if axis):
            if len(labels) >= numbers.max():
                named = np.array(labels)[numbers - 1]
                if np.array_equal(named[kept], known):
                    return named
    return numbers
