"""The symbols whose shape a printed statement has to state, as `x ∈ ℝ^n` or `b ∈ ℝ`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.domains import extreme, joined, relevant
from qpdsl.ir.model import EVERYWHERE, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, expressions_of, free_indices, walk
from qpdsl.resolve.intercepts import intercepts


def declared(model: Model) -> list[e.Variable | e.Parameter]:
    """Those whose shape neither their uses nor the data would give back."""
    if not any(each.shape for group in (model.variables, model.parameters) for each in group):
        return []
    from_data = sizes_from_data(model)
    doubtful = {*spread_variables(model), *intercepts(model, model.variables)}
    reached: dict[tuple[str, int], list[Affine]] = defaultdict(list)
    sides = [(side, c.domain) for c in model.constraints for side in (c.left, c.right)]
    for expr, domain in [(model.objective, EVERYWHERE), *sides]:
        for name, position, end in ends_reached(expr, domain):
            reached[name, position].append(Affine.of(end))

    def needs_stating(variable: e.Variable) -> bool:
        # A declaration gives lengths. It cannot state labels, or a start after 1.
        starts = {axis.first for axis in variable.shape}
        if not starts <= {e.ZERO, e.ONE} or any(model.labels.get(variable.name, ())):
            return False
        return variable in doubtful or not all(
            axis.last in from_data or spans(reached[variable.name, position], axis)
            for position, axis in enumerate(variable.shape)
        )

    return [*filter(needs_stating, model.variables), *misleading_data(model, reached)]


def misleading_data(
    model: Model, reached: Mapping[tuple[str, int], list[Affine]]
) -> Iterator[e.Parameter]:
    """Data from which a size would be read back wrongly, or not at all.

    If `i = 1..n−1` is all that runs over y, then n would be taken for y's length and one more.
    """
    written = set(walk(*expressions_of(model), *model.definitions.values()))
    measured = {k: x for k, x in model.sizes.items() if x and e.Parameter(k) in written}
    sizes, sources = set(map(e.Parameter, measured)), {x.parameter for x in measured.values()}

    def falls_short(name: str, position: int, axis: e.Axis) -> bool:
        ends = [end for end in reached.get((name, position), ()) if sizes & end.weights.keys()]
        last = Affine.of(axis.last)
        return bool(ends and sizes & last.weights.keys()) and last not in ends

    for each in model.parameters:
        absent = each.name in sources and each not in written and not model.features
        if absent or any(falls_short(each.name, *axis) for axis in enumerate(each.shape)):
            yield each


def sizes_from_data(model: Model) -> set[e.Expr]:
    """The sizes that the text never mentions, and that only the data can have given."""
    nodes = list(walk(*expressions_of(model), *model.definitions.values()))
    measured = {e.Parameter(name) for name, extent in model.sizes.items() if extent}
    written = {node for node in nodes if isinstance(node, e.Parameter)}
    # How long φ(x_i) is depends on the kernel, which the caller may replace.
    features = (node.shape[0].last for node in nodes if isinstance(node, e.Feature))
    return {*(measured - written), *features}


def spans(ends: list[Affine], axis: e.Axis) -> bool:
    """Whether subscripts reach both ends of the axis, and seem to go beyond neither."""
    first, last = map(Affine.of, axis)
    excesses = (gap for end in ends for gap in (end - last, first - end) if not gap.weights)
    return first in ends and last in ends and all(gap.constant <= 0 for gap in excesses)


def spread_variables(model: Model) -> Iterator[e.Variable]:
    """Those in a scalar that stands for each entry of an array, and might be taken for arrays."""
    groups: list[list[e.Expr]] = [[each.left, each.right] for each in model.constraints]
    for node in walk(*expressions_of(model)):
        factors = node.factors if isinstance(node, e.Multiply) else ()
        if isinstance(node, e.Add | e.Call) or any(isinstance(f, e.Filled) for f in factors):
            groups.append(children(node))
        # A capital before a vector is read as a matrix.
        if any(map(shape_of, factors)):
            scalars = (x for x in factors if isinstance(x, e.Variable) and not x.shape)
            yield from (each for each in scalars if each.name[0].isupper())
    for group in groups:
        if any(map(shape_of, group)):
            spread = (each for each in group if not shape_of(each))
            yield from (node for node in walk(*spread) if isinstance(node, e.Variable))


def ends_reached(expr: e.Expr, domain: e.Domain) -> Iterator[tuple[str, int, e.Expr]]:
    """For each running subscript of a symbol: its name, the axis, and each of its ends."""
    if isinstance(expr, e.Reduce):
        domain = joined(domain, expr.domain)
    if isinstance(expr, e.Entry) and isinstance(expr.base, e.Variable | e.Parameter):
        for position, subscript in enumerate(expr.subscripts):
            if isinstance(expr.base, e.Parameter) or runs_unhindered(subscript, domain):
                for direction in (-1, 1):
                    yield expr.base.name, position, extreme(subscript, direction, domain.ranges)
    for child in children(expr):
        yield from ends_reached(child, domain)


def runs_unhindered(subscript: e.Expr, domain: e.Domain) -> bool:
    """Under a condition x_i still spans the range of i, but x_{i+1} only the points that pass."""
    if isinstance(subscript, e.Index):
        return True
    return bool(free_indices(subscript)) and not relevant(domain, subscript).conditions
