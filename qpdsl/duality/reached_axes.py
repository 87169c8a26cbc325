"""Axes that only subscripts from data measure, as g does that of v in v_{g_i}.

With data, such an axis runs from the least subscript to the greatest. Without, the model has it
from 1 to a size that has no value.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.domains import joined, relevant
from qpdsl.ir.model import EVERYWHERE, Model
from qpdsl.ir.walk import children, domain_bound_by, walk


class Reached(NamedTuple):
    """The least and the greatest subscript on an axis, as expressions in the data."""

    least: e.Expr
    greatest: e.Expr


def reached_axes(model: Model) -> dict[e.Parameter, Reached]:
    """By the size at which each ends."""
    sizes = {e.Parameter(name) for name, extent in model.sizes.items() if not extent}
    uses = defaultdict[e.Parameter, dict[tuple[e.Expr, e.Domain], None]](dict)
    for entry, domain in placed_entries(model) if sizes else ():
        assert isinstance(entry.base, e.Variable)
        for subscript, (first, size) in zip(entry.subscripts, entry.base.shape, strict=False):
            if first == e.ONE and isinstance(size, e.Parameter) and size in sizes:
                # A condition such as k ≠ g_i ties the subscript to the axis that it measures.
                ways = (relevant(each, subscript) for each in (domain, e.Domain(domain.ranges)))
                free = (x for x in ways if sizes.isdisjoint(walk(subscript, *children(x))))
                if points := next(free, None):
                    uses[size][subscript, points] = None
    return {
        size: Reached(extreme("min", [*found]), extreme("max", [*found]))
        for size, found in uses.items()
        if any(points.ranges for _, points in found)
    }


def extreme(reduction: e.Reduction, uses: Sequence[tuple[e.Expr, e.Domain]]) -> e.Expr:
    ends = [e.Reduce(reduction, points, at) if points.ranges else at for at, points in uses]
    return e.Call(reduction, (*ends,)) if ends[1:] else ends[0]


def placed_entries(model: Model) -> Iterator[tuple[e.Entry, e.Domain]]:
    """Each entry of a variable, with the domain of the indices around it."""
    waiting = [(model.objective, EVERYWHERE)]
    waiting += ((side, x.domain) for x in model.constraints for side in (x.left, x.right))
    for node, domain in waiting:
        if isinstance(node, e.Entry) and isinstance(node.base, e.Variable):
            yield node, domain
        inner = joined(domain, domain_bound_by(node))
        waiting += ((child, inner) for child in children(node))


def is_counted_from_one(size: e.Parameter, model: Model) -> bool:
    """Whether a range, a 𝟏 or a second variable has the axis too, and so relies on its start."""
    roots = [model.objective, *(part for each in model.constraints for part in children(each))]
    nodes = list(walk(*roots, *model.definitions.values()))
    shapes = [x.shape for x in model.variables] + [x.shape for x in nodes if type(x) is e.Filled]
    return size in nodes or sum(size in walk(*axis) for shape in shapes for axis in shape) > 1
