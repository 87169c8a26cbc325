"""The variables whose shape a printed statement has to state, as `x ∈ ℝ^n`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.model import Model
from qpdsl.ir.walk import children, expressions_of, walk

Ranges = Mapping[e.Expr, e.Interval]


def declared(model: Model) -> list[e.Variable]:
    """Those with an axis that neither the subscripts in use nor the data would give back."""
    arrays = [variable for variable in model.variables if variable.shape]
    if not arrays:
        return []
    roots = [*expressions_of(model), *model.definitions.values()]
    written = {node.name for node in walk(*roots) if isinstance(node, e.Parameter)}
    from_data = {e.Parameter(name) for name, extent in model.sizes.items() if extent}
    unwritten = {size for size in from_data if size.name not in written}

    reached = set(ends_reached(model.objective, {}))
    for constraint in model.constraints:
        for side in (constraint.left, constraint.right):
            reached.update(ends_reached(side, intervals(constraint.domain)))

    def follows(name: str, position: int, axis: e.Axis) -> bool:
        return axis.last in unwritten or (name, position, Affine.of(axis.last).expr()) in reached

    return [
        variable
        for variable in arrays
        if all(axis.first == e.ONE for axis in variable.shape)
        and not all(follows(variable.name, *each) for each in enumerate(variable.shape))
    ]


def intervals(domain: e.Domain) -> dict[e.Expr, e.Interval]:
    return {e.Index(part.name): part for part in domain.ranges if isinstance(part, e.Interval)}


def ends_reached(expr: e.Expr, ranges: Ranges) -> Iterator[tuple[str, int, e.Expr]]:
    """For each running subscript of a variable: its name, the axis, and the greatest value."""
    if isinstance(expr, e.Reduce):
        ranges = {**ranges, **intervals(expr.domain)}
    if isinstance(expr, e.Entry) and isinstance(expr.base, e.Variable):
        for position, subscript in enumerate(map(Affine.of, expr.subscripts)):
            greatest = Affine({}, subscript.constant)
            for atom, weight in subscript.weights.items():
                if part := ranges.get(atom):
                    atom = part.last if weight > 0 else part.first
                greatest += Affine.of(atom) * weight
            if subscript.weights:
                yield expr.base.name, position, greatest.expr()
    for child in children(expr):
        yield from ends_reached(child, ranges)
