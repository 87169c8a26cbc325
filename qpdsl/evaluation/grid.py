"""The points of a domain, as index arrays that broadcast against each other."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.functions import snapped
from qpdsl.evaluation.joins import narrowed
from qpdsl.evaluation.tensors import (
    MAX_ENTRIES,
    MAX_POINTS,
    Tensor,
    at_positions,
    is_exact,
    joint_sizes,
    labelled,
    require_room,
)
from qpdsl.ir import expressions as e
from qpdsl.ir.nodes import node
from qpdsl.ir.rounding import ROUNDING
from qpdsl.ir.walk import free_indices

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope

Integers = NDArray[np.int64]


class Coordinate(NamedTuple):
    """The values that an index takes along one axis of a grid."""

    axis: int
    values: range | Integers

    @property
    def array(self) -> Integers:
        run = self.values
        return np.arange(run.start, run.stop, run.step) if isinstance(run, range) else run


@node
class Grid:
    """An axis for each range. Read row-major, the points are in the domain's order.

    Ranges that a condition or a limit ties together are listed along the last of their axes, and
    the rest of those axes have length 1. So each index runs along exactly one axis.
    """

    shape: tuple[int, ...] = ()
    indices: Mapping[str, Coordinate] = field(default_factory=dict)
    arguments: Mapping[str, Tensor] = field(default_factory=dict)
    """Symbols whose values differ from point to point, as a function's arguments do."""

    @staticmethod
    def of(domain: e.Domain, scope: Scope, outer: Grid | None = None) -> Grid:
        """The points of a domain at each point of an outer grid, whose axes come first."""
        grid, waiting = outer or POINT, list(domain.conditions)
        try:
            for part in domain.ranges:
                grid = grid.extended(part, scope)
                # Where nested sums were joined, a condition may guard the limits of a later range.
                while waiting and grid.binds(waiting[0]):
                    grid = grid.meeting(waiting.pop(0), scope)
            for condition in waiting:
                grid = grid.meeting(condition, scope)
        except UndefinedError as error:
            letters = ", ".join(map(e.written, domain.indices))
            raise QpdslError(f"in the range of {letters}, {error}") from None
        return grid

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __getitem__(self, name: str) -> Integers:
        """An index's values, with an axis for each of the grid's."""
        index = self.indices[name]
        return Tensor(index.array, (index.axis,)).spread(tuple(range(self.ndim)))

    def points(self, name: str) -> Integers:
        """An index's value at each point in turn."""
        return np.broadcast_to(self[name], self.shape).ravel()

    def axes_of(self, expr: e.Expr | e.Condition) -> tuple[int, ...]:
        """Those along which it varies."""
        return tuple(sorted({self.indices[name].axis for name in free_indices(expr)}))

    def sizes_with(self, *values: Tensor) -> dict[int, int]:
        """The length of each of the grid's axes, and then of each of the values' own."""
        return dict(sorted((joint_sizes(values) | dict(enumerate(self.shape))).items()))

    def with_axis(self, length: int, values: Mapping[str, range | Integers]) -> Grid:
        added = {name: Coordinate(self.ndim, each) for name, each in values.items()}
        return Grid((*self.shape, length), {**self.indices, **added}, self.arguments)

    def extended(self, part: e.Range, scope: Scope) -> Grid:
        if isinstance(part, e.Member):
            return self.with_members(part.names, scope.tensor(part.among, self).dense())
        first, last = (scope.tensor(end, self).dense() for end in (part.first, part.last))
        if not first.over and not last.over:
            start, stop = int(integers(first.data)), int(integers(last.data))
            run = range(start, stop + (1 if part.step > 0 else -1), part.step)
            require_room((len(run),), MAX_POINTS)
            return self.with_axis(len(run), {part.name: run})
        axes = tuple(range(min(first.over + last.over), self.ndim))
        shape = self.shape[axes[0] :]
        require_room(shape, MAX_POINTS)
        starts, stops = (
            np.broadcast_to(integers(end.spread(axes)), shape).ravel() for end in (first, last)
        )
        counts = np.maximum((stops - starts) // part.step + 1, 0)
        require_room((int(counts.sum(dtype=float)),), MAX_POINTS)
        parents = np.repeat(np.arange(len(counts)), counts)
        steps = np.arange(len(parents)) - (np.cumsum(counts) - counts)[parents]
        return self.branched(axes, parents, {part.name: starts[parents] + part.step * steps})

    def with_members(self, names: tuple[str, ...], among: Tensor) -> Grid:
        axes = tuple(range(min(among.over, default=self.ndim), self.ndim))
        shape = self.shape[self.ndim - len(axes) :]
        own = among.shape[len(among.over) :]
        members = integers(among.spread(axes + among.labels[len(among.over) :]))
        columns = np.broadcast_to(members, shape + own).reshape(-1, len(names)).T
        values = dict(zip(names, columns, strict=True))
        if not axes:
            return self.with_axis(columns.shape[1], values)
        parents = np.repeat(np.arange(math.prod(shape)), math.prod(own) // len(names))
        return self.branched(axes, parents, values)

    def branched(
        self, axes: tuple[int, ...], parents: Integers, values: Mapping[str, Integers]
    ) -> Grid:
        """New indices that depend on the last axes. `parents` are flat positions along those."""
        positions = np.unravel_index(parents, self.shape[axes[0] :]) if len(parents) else None
        along = dict(zip(axes, positions or [parents] * len(axes), strict=True))
        grid = self.with_axis(len(parents), values)
        return grid.listed({**along, self.ndim: np.arange(len(parents))})

    def binds(self, condition: e.Condition) -> bool:
        return free_indices(condition).keys() <= self.indices.keys()

    def meeting(self, condition: e.Condition, scope: Scope) -> Grid:
        grid = narrowed(self, condition, scope)
        return grid.where(holds(condition, scope, grid))

    def where(self, mask: Tensor) -> Grid:
        if np.all(mask.data):
            return self
        if not self.ndim:
            return self.with_axis(0, {})
        over = mask.over or (self.ndim - 1,)
        axes = tuple(range(over[0], over[-1] + 1))
        shape = self.shape[axes[0] : axes[-1] + 1]
        require_room(shape, MAX_ENTRIES)
        chosen = np.broadcast_to(mask.spread(axes), shape)
        require_room((int(np.count_nonzero(chosen)),), MAX_POINTS)
        return self.listed(dict(zip(axes, np.nonzero(chosen), strict=True)))

    def listed(self, positions: Mapping[int, Integers]) -> Grid:
        """The points that have these positions along some neighbouring axes."""
        last = max(positions)
        shape = [1 if axis in positions else size for axis, size in enumerate(self.shape)]
        shape[last] = len(positions[last])
        indices = {
            name: Coordinate(last, index.array[positions[index.axis]])
            for name, index in self.indices.items()
            if index.axis in positions
        }
        arguments = {name: at_positions(value, positions) for name, value in self.arguments.items()}
        return Grid(tuple(shape), {**self.indices, **indices}, arguments)

    def slabs(self, axis: int, share: float) -> Iterator[tuple[slice, Grid]]:
        """Runs along an axis, each about this share of it, and the points of each."""
        positions = np.arange(self.shape[axis])
        step = max(1, int(share * len(positions)))
        for start in range(0, len(positions), step):
            run = slice(start, start + step)
            yield run, self.listed({axis: positions[run]})


POINT = Grid()
"""The grid of an expression without free indices."""

LARGEST_WHOLE = 2**53


def integers(values: Any) -> Any:
    """Whole numbers as integers; anything else is refused."""
    try:
        doubles = np.asarray(values, dtype=float)
    except OverflowError:
        raise UndefinedError("this is too large to count to") from None
    if doubles.size and doubles.min() >= -LARGEST_WHOLE and doubles.max() <= LARGEST_WHOLE:
        whole = doubles.astype(np.int64)
        if (whole == doubles).all():
            return whole[()]
    doubles = snapped(doubles)
    wrong = (doubles != np.rint(doubles)) | ~(abs(doubles) <= LARGEST_WHOLE)
    if wrong.any():
        found = float(np.asarray(doubles)[wrong][0])
        problem = "too large to count to" if abs(found) > LARGEST_WHOLE else "not a whole number"
        raise UndefinedError(f"{found:.10g} is {problem}")
    return doubles.astype(np.int64)


def holds(condition: e.Condition, scope: Scope, grid: Grid) -> Tensor:
    left, right = (scope.tensor(side, grid).dense() for side in (condition.left, condition.right))
    negated = condition.operator in ("<", ">", "!=", "not in")
    if condition.is_membership and not right.over:
        values, members = (snapped(np.asarray(side.data, dtype=float)) for side in (left, right))
        return labelled(np.isin(values, members, invert=negated), left.labels)
    sizes = joint_sizes((left, right))
    require_room(sizes.values())
    a, b = left.spread(tuple(sizes)), right.spread(tuple(sizes))
    low = high = b
    if not (is_exact(a) and is_exact(b)):
        a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
        low, high = b * (1 - ROUNDING * np.sign(b)), b * (1 + ROUNDING * np.sign(b))
    match condition.operator:
        case "<=" | ">":
            mask = np.asarray(a <= high)
        case ">=" | "<":
            mask = np.asarray(a >= low)
        case _:
            mask = np.asarray((a >= low) & (a <= high))
    over = tuple(sorted({*left.over, *right.over}))
    own = tuple(range(len(over), mask.ndim))
    found = mask.any(axis=own) if condition.is_membership else mask.all(axis=own)
    return labelled(found != negated, over)
