"""One indexed term as a piece, in a few array operations.

Its factors are evaluated on a grid with an axis for each index. The axes on which no row or column
depends are summed out, by matrix products. What is left says what is added where.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from qpdsl.algebra.deltas import deltas_as_conditions
from qpdsl.algebra.indices import without_skew
from qpdsl.algebra.polynomials import is_symmetric
from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.contraction import contracted
from qpdsl.evaluation.errors import InexactError, blamed
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.rehearsal import HugeError, slab_share
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import Tensor, times
from qpdsl.ir import expressions as e
from qpdsl.ir.normal_form import Term
from qpdsl.ir.standard_form import is_sparse
from qpdsl.ir.walk import free_indices
from qpdsl.lowering.boxes import Box, box_of, value_in
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.nonzeros import at_nonzeros, mostly_zero
from qpdsl.lowering.pieces import AnyPiece, Piece, SparsePiece
from qpdsl.lowering.places import (
    Place,
    Region,
    address_of,
    axes_in,
    column_of,
    region_of,
    row_of,
    spread,
)
from qpdsl.lowering.stencils import as_product

MAX_EXACT_POINTS = 100_000
"""A term with more points than this is not worked out in fractions."""

Value = TypeVar("Value")


class TermLowerer:
    """Lowers terms into one region, and works out once what they share, such as a Gram matrix."""

    def __init__(self, region: Region, scope: Scope, columns: Numbering) -> None:
        self.region, self.scope, self.columns = region, scope, columns
        self.known: dict[Hashable, Any] = {}

    def piece(self, term: Term) -> AnyPiece | None:
        """The piece, addressed by a row and by a column for each unknown. None if it is empty."""
        term = without_skew(deltas_as_conditions(term))
        domain, scope, outer = term.domain, self.scope, self.region.grid
        if not scope.exact:
            box = None
            try:
                sparse = tuple(factor for factor in term.factors if is_sparse_entry(factor, scope))
                box = self.once((domain, sparse), lambda: box_of(domain, sparse, scope, outer))
                return self.piece_on(box, term)
            except (QpdslError, ArithmeticError):
                self.known.clear()  # The fault may lie outside the domain: its own points decide.
            except HugeError:
                if not box and not all(isinstance(each, e.Entry) for each in term.factors):
                    self.try_in_slabs(term)
                raise
        try:
            grid = Grid.of(domain, scope, outer)
            if scope.exact and grid.size > MAX_EXACT_POINTS:
                raise InexactError
            return self.piece_on(Box(grid), term)
        except (QpdslError, ArithmeticError) as error:
            raise blamed(error, term.span) from None

    def try_in_slabs(self, term: Term) -> None:
        """Raises what the factors would, where a mask is so huge that they were never reached."""
        grid, (ranges, conditions) = self.region.grid, term.domain
        if grid.size == 1 and ranges:
            grid, ranges = grid.extended(ranges[0], self.scope), ranges[1:]
        factors = term._replace(domain=e.Domain(ranges, conditions), unknowns=())
        for _, slab in grid.slabs(int(np.argmax(grid.shape)), slab_share()):
            if slab.size < grid.size:
                TermLowerer(region_of(slab), self.scope, self.columns).piece(factors)

    def once(self, key: Hashable, work: Callable[[], Value], *on: Box | Grid) -> Value:
        """The result of some work on some points, which are kept so that no id is used again."""
        key = (key, *map(id, on))
        if key not in self.known:
            self.known[key] = (work(), on)
        return self.known[key][0]

    def piece_on(self, box: Box, term: Term) -> AnyPiece | None:
        if not box.grid.size:
            return None
        grid, values = self.once(term.factors, lambda: self.evaluated(box, term.factors), box)
        if not grid.size:
            return None
        places = self.places(term, grid)
        kept = axes_in(places, grid)
        weight, factors = self.once((term.factors, kept), lambda: summed(values, grid, kept), box)
        weight *= term.coefficient
        weight = weight if self.scope.exact else float(weight)
        if matrix := sparse_piece(term, weight, factors, places, kept):
            return matrix
        while (chosen := mostly_zero(factors, math.prod(grid.shape[k] for k in kept))) is not None:
            grid, factors = at_nonzeros(grid, factors, chosen)
            if not grid.size:
                return None
            places = self.places(term, grid)
            kept = axes_in(places, grid)
        shape = tuple(grid.shape[axis] for axis in kept) or (1,)
        kept = kept or (grid.ndim,)
        arrays = sorted((spread(factor, kept) for factor in factors), key=np.size)
        addresses = tuple(address_of(place, kept) for place in places)
        piece = Piece(shape, (weight, *arrays), addresses, term.span)
        is_quadratic = len(term.unknowns) == 2 and not self.scope.exact
        return as_product(piece, self.columns.width) if is_quadratic else piece

    def evaluated(self, box: Box, factors: Iterable[e.Expr]) -> tuple[Grid, list[Tensor]]:
        """Masks and factors. A formula beside sparse data is worked out at its non-zeros alone."""
        values, huge = list(box.masks), None
        for factor in sorted(factors, key=lambda each: not isinstance(each, e.Entry)):
            sparse = {value.over: k for k, value in enumerate(values) if value.sparse}
            is_formula = sparse and not box.masks and not isinstance(factor, e.Entry)
            if is_formula and (chosen := sparse.get(box.grid.axes_of(factor))) is not None:
                grid, values = at_nonzeros(box.grid, values, chosen)
                box = Box(grid)
            try:
                values += [self.value(factor, box)] if box.grid.size else []
            except HugeError as error:  # The other factors are still to be tried.
                huge = error
        if huge:
            raise huge
        return box.grid, values

    def value(self, factor: e.Expr, box: Box) -> Tensor:
        value = self.once(factor, lambda: value_in(box, factor, self.scope), box)
        return value._replace(fresh=False)

    def places(self, term: Term, grid: Grid) -> list[Place]:
        def column(unknown: e.Variable | e.Entry) -> Place:
            return self.once(
                unknown, lambda: column_of(unknown, grid, self.scope, self.columns), grid
            )

        return [row_of(self.region, grid), *map(column, term.unknowns)]


def is_sparse_entry(factor: e.Expr, scope: Scope) -> bool:
    match factor:
        case e.Entry(e.Parameter(name)):
            return is_sparse(scope.value(name))
    return False


def summed(factors: list[Tensor], grid: Grid, kept: Collection[int]) -> tuple[Any, list[Tensor]]:
    """A number, and factors on the kept axes. Factors that no summed axis ties stay apart."""
    axes = [axis for axis in range(grid.ndim) if axis not in kept]
    weight, groups = Fraction(1), [[factor] for factor in factors]
    for axis in axes:
        tied: list[Tensor] = []
        others = []
        for group in groups:
            if any(axis in factor.over for factor in group):
                tied += group
            else:
                others.append(group)
        groups = [*others, tied] if tied else others
        weight *= 1 if tied else grid.shape[axis]
    results = [contracted(group, axes)._replace(fresh=False) for group in groups]
    numbers = (result.data for result in results if not result.over)
    return math.prod(numbers, start=weight), [result for result in results if result.over]


def sparse_piece(
    term: Term, weight: float, factors: list[Tensor], places: list[Place], kept: tuple[int, ...]
) -> SparsePiece | None:
    """The product of the factors, if it is sparse and lies in its block as it stands."""
    matrix = next((factor for factor in factors if factor.sparse), None)
    if matrix is None or matrix.over != kept:
        return None
    addresses = tuple(address_of(place, kept) for place in places)
    if any(address.listed is not None for address in addresses):
        return None
    if {address.steps for address in addresses[-2:]} != {(1, 0), (0, 1)}:
        return None
    whole = reduce(times, (factor for factor in factors if factor is not matrix), matrix)
    # Only with two factors are the entries of M'M rounded alike on both sides of the diagonal.
    symmetric = sum(bool(free_indices(each)) for each in term.factors) == 2 and is_symmetric(term)
    return SparsePiece(whole.data, weight, addresses, term.span, symmetric)
