"""What one term adds to one block, and whether that is a full matrix, a diagonal or neither."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, NamedTuple

from qpdsl.algebra.indices import domain_at, expr_at
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine, running_index
from qpdsl.ir.building import product, scaled
from qpdsl.ir.domains import box_around, is_box
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Term
from qpdsl.ir.walk import children, free_indices
from qpdsl.symbolic.likeness import spelling


class Side(NamedTuple):
    """Where in a block's rows or columns a term falls: subscripts, and the axes they run along."""

    subscripts: tuple[e.Expr, ...]
    axes: e.Shape | None
    """None for the rows of a constraint whose points fill no box, and are only counted."""

    @property
    def indices(self) -> tuple[str, ...]:
        return tuple(name for each in self.subscripts for name in free_indices(each))


NO_SIDE = Side((), ())
"""The one row or column of a scalar."""


class Part(NamedTuple):
    """coefficient · value, added at (row, column) for each point of `outer` and `inner`.

    A `full` part has an entry for each pair of row and column, and a `diagonal` one for each row.
    The indices of both run over their axes in order, so no subscript needs working out.
    """

    kind: Literal["full", "diagonal", "scattered"]
    coefficient: Fraction
    value: e.Expr
    row: Side
    column: Side
    outer: e.Domain
    """The constraint's domain."""
    inner: e.Domain

    @property
    def intervals(self) -> dict[str, e.Interval]:
        ranges = self.outer.ranges + self.inner.ranges
        return {part.name: part for part in ranges if isinstance(part, e.Interval)}

    @property
    def entry(self) -> e.Expr:
        return scaled(self.value, self.coefficient)


def box_axes(domain: e.Domain) -> e.Shape | None:
    return box_around(domain).axes if is_box(domain) else None


def rows_side(domain: e.Domain) -> Side:
    return Side(domain.subscripts, box_axes(domain))


def part_of(
    term: Term, row: Side, column: Side, sign: int = 1, outer: e.Domain = EVERYWHERE
) -> Part:
    coefficient, factors = sign * term.coefficient, []
    for factor in term.factors:
        match factor:
            case e.Divide(top, e.Add((bottom,), (weight,))) if weight:
                # So that the 2 of P cancels that of 1/(2C).
                coefficient, factor = coefficient / weight, e.Divide(top, bottom)
        factors.append(factor)
    value = product(factors)
    part = Part("scattered", coefficient, value, row, column, outer, term.domain)
    if not is_box(term.domain):
        return part
    # An index that picks neither row nor column is summed away: Σ_k M_ki M_kj is one product.
    placing = {*row.indices, *column.indices}
    kept = tuple(each for each in term.domain.ranges if each.names[0] in placing)
    if summed := tuple(each for each in term.domain.ranges if each.names[0] not in placing):
        part = part._replace(value=e.Reduce("sum", e.Domain(summed), value), inner=e.Domain(kept))
    if not covers(column, part) or not covers(row, part):
        return part
    if row.indices and row.indices == column.indices and row.axes is not None:
        return part._replace(kind="diagonal")
    apart = not set(row.indices) & set(column.indices)
    is_vector = not row.indices or not column.indices
    is_matrix = len(row.indices) == len(column.indices) == 1
    return part._replace(kind="full") if apart and (is_vector or is_matrix) else part


def covers(side: Side, part: Part) -> bool:
    """Whether each subscript has an index to itself, and runs along its whole axis."""
    if side.axes is None:
        return not free_indices(part.value).keys() & side.indices
    intervals = part.intervals
    return len(set(side.indices)) == len(side.indices) and all(
        runs_along(subscript, axis, intervals)
        for subscript, axis in zip(side.subscripts, side.axes, strict=True)
    )


def ends_of(subscript: e.Expr, interval: e.Interval) -> tuple[Affine, Affine]:
    """The first and last values of a subscript that runs with an index."""
    shift = Affine.of(subscript) - Affine.of(e.Index(interval.name))
    return shift + Affine.of(interval.first), shift + Affine.of(interval.last)


def runs_along(subscript: e.Expr, axis: e.Axis, intervals: dict[str, e.Interval]) -> bool:
    interval = intervals.get(running_index(subscript) or "")
    if interval is None or interval.step != 1:
        return False
    return ends_of(subscript, interval) == (Affine.of(axis.first), Affine.of(axis.last))


def merged(parts: Iterable[Part], symmetric: set[str]) -> tuple[Part, ...]:
    """Like parts added: K + K' is 2K if K is among the matrices known to be symmetric."""
    found: dict[str, Part] = {}
    for part in parts:
        if first := found.get(key := likeness(part, symmetric)):
            part = first._replace(coefficient=first.coefficient + part.coefficient)
        found[key] = part
    return tuple(part for part in found.values() if part.coefficient)


def likeness(part: Part, symmetric: set[str]) -> str:
    """The part without its coefficient, its own indices numbered in the order of their use."""
    own = part.inner.indices
    used = (name for name in (*part.row.indices, *part.column.indices, *own) if name in own)
    numbers = {name: e.Index(f"#{k}") for k, name in enumerate(dict.fromkeys(used))}
    ranges, conditions = domain_at(part.inner, numbers)
    exprs = (part.value, *part.row.subscripts, *part.column.subscripts)
    spelled = [spelling(expr_at(expr, numbers), symmetric) for expr in exprs]
    return repr((spelled, sorted(map(repr, ranges)), conditions))


def expressions_in(part: Part) -> list[e.Expr]:
    places = (*part.row.subscripts, *part.column.subscripts)
    return [part.value, *places, *children(part.outer), *children(part.inner)]
