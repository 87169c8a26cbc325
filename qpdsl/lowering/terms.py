"""One indexed term as a piece, in a few array operations.

Its factors are evaluated on a grid with an axis for each index. The axes on which no row or column
depends are summed out, by matrix products. What is left says what is added where.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from qpdsl.algebra.polynomials import is_symmetric, variable_of
from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.contraction import contracted
from qpdsl.evaluation.errors import InexactError, UndefinedError
from qpdsl.evaluation.grid import Coordinate, Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.subscripts import Position, positions
from qpdsl.evaluation.tensors import Tensor, times
from qpdsl.ir import expressions as e
from qpdsl.ir.normal_form import Term
from qpdsl.ir.walk import free_indices
from qpdsl.lowering.boxes import Box, axes_of, box_of, value_in
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.nonzeros import at_nonzeros
from qpdsl.lowering.pieces import Address, AnyPiece, Piece, SparsePiece, row_major

MAX_EXACT_POINTS = 100_000
"""A term with more points than this is not worked out in fractions."""

REPEATED = 16
"""A dense factor that is mostly zeros, and is repeated this often, is treated as sparse."""

TOO_LARGE = "this is too large for a double, whose limit is 1.8e308"


class Region(NamedTuple):
    """The rows that terms go to: one at each point of a grid, start + Σ step · position."""

    grid: Grid
    start: int
    steps: tuple[int, ...]


class Place(NamedTuple):
    """start + Σ step · position: a row or a column, on a grid."""

    start: int
    parts: list[tuple[int, Position]]


def region_of(grid: Grid, start: int = 0, steps: tuple[int, ...] | None = None) -> Region:
    """An index is planted on each axis, to tell the rows apart when their points get listed."""
    steps = row_major(grid.shape) if steps is None else steps
    markers = {f"#row{axis}": Coordinate(axis, range(size)) for axis, size in enumerate(grid.shape)}
    # A condition on no index needs an axis that it can empty.
    return Region(Grid((*grid.shape, 1), {**grid.indices, **markers}), start, steps)


def piece_of(term: Term, region: Region, scope: Scope, columns: Numbering) -> AnyPiece | None:
    """The piece, whose addresses are a row and a column for each unknown. None if it is empty."""
    if not scope.exact:
        try:
            return piece_on(box_of(term.domain, scope, region.grid), term, region, scope, columns)
        except (QpdslError, ArithmeticError):
            pass  # Only the domain's own points can tell whether the fault is in it.
    try:
        box = Box(Grid.of(term.domain, scope, region.grid))
        if scope.exact and box.grid.size > MAX_EXACT_POINTS:
            raise InexactError
        return piece_on(box, term, region, scope, columns)
    except OverflowError:
        raise QpdslError(TOO_LARGE, term.span) from None
    except UndefinedError as error:
        raise QpdslError(str(error), term.span) from None
    except QpdslError as error:
        error.span = error.span or term.span
        raise


def piece_on(
    box: Box, term: Term, region: Region, scope: Scope, columns: Numbering
) -> AnyPiece | None:
    def places_on(grid: Grid) -> list[Place]:
        row = [(step, grid.indices[f"#row{axis}"]) for axis, step in enumerate(region.steps)]
        unknowns = (column_of(unknown, grid, scope, columns) for unknown in term.unknowns)
        return [Place(region.start, row), *unknowns]  # type: ignore[arg-type]

    if not box.grid.size:
        return None
    grid, factors = evaluated(box, term.factors, scope)
    if not grid.size:
        return None
    places = places_on(grid)
    kept = axes_in(places, grid)
    weight, factors = summed_out(factors, grid, kept)
    weight = weight * term.coefficient if scope.exact else float(weight * term.coefficient)
    if matrix := as_matrix(factors, places, grid, kept):
        addresses = tuple(address_of(place, kept, grid) for place in places)
        # Only with two factors are the entries of M'M rounded alike on both sides.
        symmetric = sum(map(bool, map(free_indices, term.factors))) == 2 and is_symmetric(term)
        return SparsePiece(matrix.data, weight, addresses, term.span, symmetric)
    while (chosen := mostly_zero(factors, math.prod(grid.shape[k] for k in kept))) is not None:
        grid, factors = at_nonzeros(grid, factors, chosen)
        if not grid.size:
            return None
        places = places_on(grid)
        kept = axes_in(places, grid)
    # A box needs an axis, and its factors have no other.
    kept = kept or (grid.ndim,)
    arrays = sorted((spread(factor, kept) for factor in factors), key=np.size)
    shape = tuple((*grid.shape, 1)[axis] for axis in kept)
    addresses = tuple(address_of(place, kept, grid) for place in places)
    return Piece(shape, (weight, *arrays), addresses, term.span)


def evaluated(box: Box, factors: Iterable[e.Expr], scope: Scope) -> tuple[Grid, list[Tensor]]:
    """The masks and factors. A formula beside sparse data is worked out at its non-zeros alone."""
    grid, values = box.grid, list(box.masks)
    for factor in sorted(factors, key=lambda each: not isinstance(each, e.Entry)):
        sparse = [k for k, value in enumerate(values) if value.sparse]
        if sparse and not isinstance(factor, e.Entry) and not box.masks:
            axes = axes_of(factor, grid)
            if (k := next((k for k in sparse if values[k].over == axes), None)) is not None:
                grid, values = at_nonzeros(grid, values, k)
        values.append(value_in(Box(grid, box.masks), factor, scope))
    return grid, values


def column_of(unknown: e.Variable | e.Entry, grid: Grid, scope: Scope, columns: Numbering) -> Place:
    name = variable_of(unknown).name
    if isinstance(unknown, e.Variable):
        return Place(columns.starts[name], [])
    lengths = tuple(map(len, columns.subscripts[name]))
    found = positions(unknown, lengths, scope, grid)
    return Place(columns.starts[name], list(zip(row_major(lengths), found, strict=True)))


def axes_in(places: Iterable[Place], grid: Grid) -> tuple[int, ...]:
    """The axes along which a row or a column changes."""
    axes: set[int] = set()
    for _, position in (part for place in places for part in place.parts):
        if not isinstance(position, int):
            axes.update((position.axis,) if isinstance(position, Coordinate) else position.over)
    return tuple(sorted(axis for axis in axes if grid.shape[axis] > 1))


def summed_out(
    factors: list[Tensor], grid: Grid, kept: Collection[int]
) -> tuple[Any, list[Tensor]]:
    """A number and factors on the kept axes. Factors that no summed axis ties stay apart."""
    weight: Any = Fraction(1)
    groups = [[factor] for factor in factors]
    for axis, size in enumerate(grid.shape):
        if axis not in kept:
            tied = [group for group in groups if any(axis in factor.over for factor in group)]
            groups = [group for group in groups if not any(group is each for each in tied)]
            groups += [[factor for group in tied for factor in group]] if tied else []
            weight *= 1 if tied else size
    summed = [axis for axis in range(grid.ndim) if axis not in kept]
    results = [contracted(group, summed) for group in groups]
    numbers = (result.data for result in results if not result.over)
    return math.prod(numbers, start=weight), [result for result in results if result.over]


def as_matrix(
    factors: list[Tensor], places: list[Place], grid: Grid, kept: tuple[int, ...]
) -> Tensor | None:
    """The product of the factors, if it is sparse and lies in its block as it stands."""
    matrix = next((factor for factor in factors if factor.sparse), None)
    if matrix is None or matrix.over != kept or len(places) < 2:
        return None
    addresses = [address_of(place, kept, grid) for place in places]
    if any(address.listed is not None for address in addresses):
        return None
    if {address.steps for address in addresses[-2:]} != {(1, 0), (0, 1)}:
        return None
    return reduce(times, (factor for factor in factors if factor is not matrix), matrix)


def mostly_zero(factors: list[Tensor], points: int) -> int | None:
    """Which factor, if any, is worth listing the non-zeros of."""
    for k, factor in enumerate(factors):
        if factor.sparse:
            return k
        size = factor.data.size
        repeated = len(factor.over) > 1 and size * REPEATED <= points
        if repeated and 3 * np.count_nonzero(factor.data) <= size:
            return k
    return None


def spread(tensor: Tensor, axes: tuple[int, ...]) -> Any:
    """The data with just these axes. Any other that it has is of length 1."""
    sizes = tensor.sizes
    return tensor.data.reshape([sizes.get(axis, 1) for axis in axes])


def address_of(place: Place, axes: tuple[int, ...], grid: Grid) -> Address:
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
