"""A ball's centre measured from the mean of its points, where they lie far from the origin.

The lift subtracts ‖a‖² from R², which would otherwise leave no digits of R².
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.building import difference, summed, total
from qpdsl.ir.walk import mapped_model, replaced, substituted
from qpdsl.rewrites.distances import distance_in
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.slacks import BallRows

FAR = 1e4
"""The points are far if their mean's square is this many times their mean squared spread."""


def centred(rows: Sequence[BallRows], start: Rewritten) -> Rewritten | None:
    """The model in a − mean, or None if that is not needed."""
    model, scope, distance = start.model, Scope(start.model), rows[0].distance
    match distance.centre:
        case e.Variable() as centre:
            ranges: tuple[e.Interval, ...] = ()
        case e.Entry(e.Variable(_, (axis,)) as centre, (e.Index(name),)):
            ranges = (e.Interval(name, *axis),)
            if getattr(distance.shared, "domain", None) != e.Domain(ranges):
                return None
        case _:
            return None

    def average(values: Sequence[e.Expr]) -> e.Expr:
        domains = [each.constraint.domain for each in rows]
        count = e.Call("max", (total(summed(domain, e.ONE) for domain in domains), e.ONE))
        return e.Divide(total(map(summed, domains, values)), count)

    points = [each.distance.point for each in rows]
    mean = average(points)
    try:
        far = evaluate(distance.inner(mean, mean), scope)
        spread = evaluate(average([distance.inner(p, p) for p in points]), scope) - far
    except MissingValueError:
        return None
    if far <= FAR * abs(spread):
        return None

    names = Names(model)
    offset, origin = e.Variable(names.new(), centre.shape), e.Parameter(names.new(), centre.shape)
    value = total((offset, origin))

    def moved(node: e.Expr) -> e.Expr | None:
        found = distance_in(node)
        if found and found.centre == distance.centre:
            point = difference(found.point, substituted(found.centre, {centre: origin}))
            gap = difference(point, substituted(found.centre, {centre: offset}))
            return replaced(node, lambda part: gap if part == found.gap else None)
        return value if node == centre else None

    model = replace(
        mapped_model(model, lambda expr: replaced(expr, moved)),
        variables=tuple(offset if each == centre else each for each in model.variables),
        definitions={**model.definitions, origin.name: e.Table(ranges, mean) if ranges else mean},
    )
    old = start.added.get(centre.name, centre)
    return start._replace(
        model=model,
        added={**start.added, offset.name: difference(old, origin)},
        ways_back=((centre.name, value), *start.ways_back),
    )
