"""Entries of an array at subscripts: a view where they run evenly, and a gather otherwise."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.grid import LARGEST_WHOLE, Coordinate, Grid, integers
from qpdsl.evaluation.tensors import (
    OWN,
    Tensor,
    joint_sizes,
    labelled,
    require_room,
    sparse_entries,
)
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.shapes import shape_of

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope

Position = int | Coordinate | Tensor
"""Where a subscript points, from 0: one place, places along one axis of a grid, or along more."""


def positions(entry: e.Entry, lengths: tuple[int, ...], scope: Scope, grid: Grid) -> list[Position]:
    """Where each subscript points, in an array whose axes have these lengths."""
    firsts = [scope.whole(axis.first) for axis in shape_of(entry.base)] or [1] * len(lengths)
    name = getattr(entry.base, "name", "this")
    if len(entry.subscripts) > len(lengths):
        raise QpdslError(f"{name} has too many subscripts", entry.span)
    found = []
    for subscript, first, length in zip(entry.subscripts, firsts, lengths, strict=False):
        try:
            position = position_of(subscript, first, scope, grid)
        except UndefinedError as error:
            raise QpdslError(f"in a subscript of {name}, {error}", entry.span) from None
        for end in ends(position):
            if not 0 <= end < length:
                hint = f"there its subscripts run from {first} to {first + length - 1}"
                raise QpdslError(f"{name} has no entry {end + first}", entry.span, hint)
        found.append(position)
    return found


def position_of(subscript: e.Expr, first: int, scope: Scope, grid: Grid) -> Position:
    if run := even_run(subscript, first, scope, grid):
        return run
    value = scope.tensor(subscript, grid).dense()
    data = integers(value.data) - first
    if len(value.over) == 1:
        return Coordinate(value.over[0], data)
    return Tensor(data, value.over) if value.over else int(data)


def even_run(subscript: e.Expr, first: int, scope: Scope, grid: Grid) -> Coordinate | None:
    """The positions of `a·i + b`, where a and b are whole and the same at every point."""
    affine = Affine.of(subscript)
    name = next((atom.name for atom in affine.weights if isinstance(atom, e.Index)), None)
    if name is None:
        return None
    axis, run = grid.indices[name]
    stride, shift = affine.weights[e.Index(name)], affine.constant - first
    for atom, weight in affine.weights.items():
        if atom != e.Index(name):
            value = scope.tensor(atom, grid).data if isinstance(atom, e.Parameter) else None
            if not isinstance(value, Fraction):
                return None
            shift += weight * value
    if stride.denominator != 1 or shift.denominator != 1:
        return None
    a, b = int(stride), int(shift)
    if isinstance(run, range):
        return Coordinate(axis, range(a * run.start + b, a * run.stop + b, a * run.step))
    return Coordinate(axis, run + b) if a == 1 and abs(b) < LARGEST_WHOLE else None


def ends(position: Position) -> tuple[int, ...]:
    if isinstance(position, int):
        return (position,)
    values = position.values if isinstance(position, Coordinate) else position.data
    if isinstance(values, range):
        return (values[0], values[-1]) if values else ()
    return (int(values.min()), int(values.max())) if values.size else ()


def picked(base: Tensor, places: list[Position]) -> Tensor:
    """The entries of an array at positions on its first own axes."""
    axes = [*base.over, *(place.axis for place in places if isinstance(place, Coordinate))]
    own = range(OWN, OWN + base.rank - len(places))
    if any(isinstance(place, Tensor) for place in places) or len(set(axes)) < len(axes):
        return gathered(base, places)
    if base.sparse and not all(isinstance(place, Coordinate) for place in places):
        return gathered(base, places)
    data = base.data.tocsr() if base.sparse else base.data
    for axis, place in reversed(list(enumerate(places, len(base.over)))):
        key = place.values if isinstance(place, Coordinate) else place
        if isinstance(key, range):
            if key != range(data.shape[axis]):
                stop = key.stop if key.stop >= 0 else None
                cut = slice(key.start, stop, key.step) if key else slice(0)
                data = data[(slice(None),) * axis + (cut,)]
        else:
            if not base.sparse and isinstance(key, np.ndarray):
                require_room((*data.shape[:axis], len(key), *data.shape[axis + 1 :]))
            data = data[(slice(None),) * axis + (key,)]
    return labelled(data, (*axes, *own))


def gathered(base: Tensor, places: list[Position]) -> Tensor:
    keys = [Tensor(np.arange(base.sizes[axis]), (axis,)) for axis in base.over]
    for place in places:
        if isinstance(place, Coordinate):
            keys.append(Tensor(place.array, (place.axis,)))
        else:
            keys.append(place if isinstance(place, Tensor) else Tensor(place))
    sizes = joint_sizes(keys)
    rest = base.shape[len(keys) :]
    shape = (*sizes.values(), *rest)
    require_room(shape)
    arrays = tuple(key.spread(tuple(sizes)) for key in keys)
    data = sparse_entries(base.data, arrays).reshape(shape) if base.sparse else base.data[arrays]
    return labelled(data, (*sizes, *range(OWN, OWN + len(rest))))
