"""Where the points of a grid go: the row that each belongs to, and the column of each unknown."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from qpdsl.algebra.polynomials import variable_of
from qpdsl.evaluation.grid import Coordinate, Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.subscripts import Position, positions
from qpdsl.evaluation.tensors import Tensor
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.walk import free_indices
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.pieces import Address, row_major


class Region(NamedTuple):
    """The rows that terms go to: one at each point of a grid, start + Σ step · position."""

    grid: Grid
    start: int
    steps: tuple[int, ...]


class Place(NamedTuple):
    """A row or a column at each point of a grid: start + Σ step · position."""

    start: int
    parts: list[tuple[int, Position]]


def region_of(grid: Grid, start: int = 0, steps: tuple[int, ...] | None = None) -> Region:
    """An index is planted on each axis, to tell the rows apart when their points get listed."""
    steps = row_major(grid.shape) if steps is None else steps
    markers = {f"#row{axis}": Coordinate(axis, range(size)) for axis, size in enumerate(grid.shape)}
    # The last axis is for a condition on no index to empty, which leaves the others as they are.
    return Region(Grid((*grid.shape, 1), {**grid.indices, **markers}), start, steps)


def row_of(region: Region, grid: Grid) -> Place:
    markers = (grid.indices[f"#row{axis}"] for axis in range(len(region.steps)))
    return Place(region.start, list(zip(region.steps, markers, strict=True)))


def column_of(unknown: e.Variable | e.Entry, grid: Grid, scope: Scope, columns: Numbering) -> Place:
    name = variable_of(unknown).name
    if isinstance(unknown, e.Variable):
        return Place(columns.starts[name], [])
    lengths = tuple(map(len, columns.subscripts[name]))
    if place := slanted(unknown, grid, columns):
        return place
    found = positions(unknown, lengths, scope, grid)
    return Place(columns.starts[name], list(zip(row_major(lengths), found, strict=True)))


def slanted(unknown: e.Entry, grid: Grid, columns: Numbering) -> Place | None:
    """x_{i+j}: a subscript that adds up runs of indices is steps too, if it stays in range."""
    if not any(len(free_indices(subscript)) > 1 for subscript in unknown.subscripts):
        return None
    name = variable_of(unknown).name
    axes = columns.subscripts[name]
    start, parts = columns.starts[name], []
    steps = row_major([len(axis) for axis in axes])
    for subscript, axis, step in zip(unknown.subscripts, axes, steps, strict=True):
        affine = Affine.of(subscript)
        if not affine.is_whole:
            return None
        low = high = affine.constant
        for atom, weight in affine.weights.items():
            index = grid.indices[atom.name] if isinstance(atom, e.Index) else None
            if index is None or not isinstance(index.values, range):
                return None
            ends = (weight * index.values[0], weight * index.values[-1])
            low, high = low + min(ends), high + max(ends)
            parts.append((step * int(weight), index))
        if int(low) not in axis or int(high) not in axis:
            return None
        start += step * (int(affine.constant) - axis.start)
    return Place(start, list(parts))


def axes_in(places: Iterable[Place], grid: Grid) -> tuple[int, ...]:
    """The axes along which a row or a column changes."""
    axes: set[int] = set()
    for _, position in (part for place in places for part in place.parts):
        if not isinstance(position, int):
            axes.update((position.axis,) if isinstance(position, Coordinate) else position.over)
    return tuple(sorted(axis for axis in axes if grid.shape[axis] > 1))


def spread(tensor: Tensor, axes: tuple[int, ...]) -> Any:
    """The data with just these axes. Any other that it has is of length 1."""
    sizes = tensor.sizes
    return tensor.data.reshape([sizes.get(axis, 1) for axis in axes])


def address_of(place: Place, axes: tuple[int, ...]) -> Address:
    """The place on the box that has these axes of the grid."""
    start, steps, listed = place.start, dict.fromkeys(axes, 0), []
    for step, position in place.parts:
        if isinstance(position, int):
            start += step * position
        elif isinstance(position, Tensor):
            listed.append(step * spread(position, axes))
        elif position.axis not in steps:
            start += step * int(position.values[0])
        elif isinstance(position.values, range):
            start += step * position.values.start
            steps[position.axis] += step * position.values.step
        else:
            values = spread(Tensor(position.values, (position.axis,)), axes)
            listed.append(values if step == 1 else step * values)
    return Address(start, tuple(steps.values()), reduce(np.add, listed) if listed else None)
