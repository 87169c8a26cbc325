"""Runs of rows of G and h, or of A and b, and the linear constraints that make them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError, require_within
from qpdsl.evaluation.errors import blamed
from qpdsl.evaluation.grid import POINT, Grid
from qpdsl.evaluation.rehearsal import unless_huge
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import MAX_POINTS
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.ir.normal_form import Family
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.parts import Parts, parts_at, parts_by_row
from qpdsl.lowering.pieces import Array
from qpdsl.lowering.places import region_of


class Strip(NamedTuple):
    """Rows of Gx − h or Ax − b: those of one family, or of some that have a single row each."""

    height: int
    parts: Parts
    families: Sequence[Family]
    grid: Grid = POINT
    cones: Array | None = None
    """The size of the cone at each point of the grid, if the rows are cones."""

    @property
    def constraint(self) -> Constraint:
        """That of its first row."""
        return self.families[0].constraint


def strips_of(families: Iterable[Family], scope: Scope, columns: Numbering) -> Iterator[Strip]:
    """Linear families in order. Neighbours that are a single row each share a strip."""
    for single, run in groupby(families, lambda family: family.domain == EVERYWHERE):
        if single:
            rows = list(run)
            yield Strip(len(rows), parts_by_row((f.polynomial for f in rows), scope, columns), rows)
        else:
            yield from unless_huge(lambda family: strip_of(family, scope, columns), run)


def strip_of(family: Family, scope: Scope, columns: Numbering) -> Strip:
    if family.domain == EVERYWHERE:
        return Strip(1, parts_by_row([family.polynomial], scope, columns), [family])
    grid = points_of(family, scope)
    parts = parts_at(family.polynomial, region_of(grid), scope, columns)
    return Strip(grid.size, parts, [family], grid)


def points_of(family: Family, scope: Scope, rows_each: int = 1) -> Grid:
    try:
        grid = Grid.of(family.domain, scope)
    except QpdslError as error:
        raise blamed(error, family.constraint.span) from None
    refuse_too_many_rows(grid.size * rows_each, family)
    return grid


def refuse_too_many_rows(count: int, family: Family) -> None:
    require_within(MAX_POINTS, count, "with this there are {} rows", family.constraint.span)
