"""What the slacks of a ball cost when it shrinks: the S = ΣC_i that decides whether R is 0.

Below s = 0 every point is outside the ball. A unit more of s then saves r_i of each slack that
holds a point inside, and needs no more of any other. So s ≥ 0 holds unasked if that saving is
worth more than the unit costs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import shifted
from qpdsl.ir.building import difference, product, scaled, summed, total
from qpdsl.ir.domains import joined
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import has_variables, substituted, walk
from qpdsl.rewrites.distances import Distance
from qpdsl.rewrites.signs import Signs
from qpdsl.rewrites.structure import Part, held_nonnegative, parts


class BallRows(NamedTuple):
    """weight · (distance − s) + rest ≤ 0. Points of positive weight belong inside the ball."""

    constraint: Constraint
    weight: e.Expr
    distance: Distance
    rest: Sequence[Part]

    def is_hard(self, signs: Signs) -> bool:
        """Whether some point must lie inside whatever it costs, which implies s ≥ 0."""
        domain = self.constraint.domain
        if self.rest:
            return False
        try:
            has_points = Grid.of(domain, signs.scope).size > 0
            return has_points and signs.extent(self.weight, domain)[1] > 0
        except MissingValueError:
            return signs.of(self.weight, domain) == 1

    @property
    def slack(self) -> e.Variable | None:
        """The ξ of a rest −m·ξ_i, with m a positive number and i the only index."""
        part, indices = self.rest[0], self.constraint.domain.subscripts
        if len(self.rest) > 1 or part.weight >= 0 or part.factors or part.domain != EVERYWHERE:
            return None
        match part.core:
            case e.Entry(e.Variable(_, (_,)) as slack, subscripts) if subscripts == indices:
                return slack
            case e.Variable(_, ()) if not indices:
                return part.core
        return None

    @property
    def rate(self) -> e.Expr:
        """The r_i by which the slack follows s, while the point is outside the ball."""
        inside = isinstance(self.weight, e.Number) and self.weight.value > 0
        weight = self.weight if inside else e.Call("max", (self.weight, e.ZERO))
        return scaled(weight, -1 / self.rest[0].weight)


class Penalty(NamedTuple):
    """Σ over the domain of price · ξ_i, or of price · ξ_i², for the slacks of some rows."""

    rows: BallRows
    domain: e.Domain
    price: e.Expr
    squared: bool


class Saving(NamedTuple):
    amount: e.Expr
    exact: bool
    """Whether that is the saving at any s < 0, and not only a lower bound on it."""


def saving(model: Model, rows: Sequence[BallRows], signs: Signs) -> Saving | None:
    """None unless each point has a slack of its own, which has a penalty and no other use."""
    soft = [each for each in rows if each.rest]
    if any(not each.slack for each in soft) or any(x.constraint.relation == "=" for x in rows):
        return None
    costs = list(parts(model.objective, model.sign))
    found = [
        penalty(part, each) for part in costs for each in soft if each.slack in {*walk(part.core)}
    ]
    penalties = [each for each in found if each]
    linear, squares = ([x for x in penalties if x.squared == kind] for kind in (False, True))
    if None in found or any(signs.of(each.price, each.domain) != 1 for each in squares):
        return None
    own = [each.constraint for each in rows]
    others = [each for each in model.constraints if each not in own]
    for slack in {each.slack for each in soft if each.slack}:
        uses = [(x.rest[0].core, x.constraint.domain) for x in soft if x.slack == slack]
        bounds = [(held_nonnegative(x), x.domain) for x in others if slack in walk(x.left, x.right)]
        # A slack that is only squared gains nothing by being negative.
        must_bound = any(each.rows.slack == slack for each in linear)
        if not are_separate(slack, uses, bounds, must_bound, signs.scope):
            return None
    terms = [summed(each.domain, product((each.price, each.rows.rate))) for each in linear]
    return Saving(total([*terms, *spread(squares, signs)]), exact=not squares)


def spread(squares: Sequence[Penalty], signs: Signs) -> list[e.Expr]:
    """2 Σ w_i ‖p_i − a‖² at the best a, with w = price · r². The squares save at least this."""

    def weighted(value: Callable[[Distance], e.Expr]) -> e.Expr:
        return total(
            summed(domain, product((price, rows.rate, rows.rate, value(rows.distance))))
            for rows, domain, price, _ in squares
        )

    weight, moment = weighted(lambda _: e.ONE), weighted(lambda each: each.point)
    with suppress(MissingValueError):
        if not signs.extent(weight, EVERYWHERE)[0]:
            return []
    lengths = weighted(lambda each: each.inner(each.point, each.point))
    mean = e.Divide(squares[0].rows.distance.inner(moment, moment), weight)
    return [scaled(difference(lengths, mean), 2)]


def are_separate(
    slack: e.Variable,
    uses: Sequence[tuple[e.Expr, e.Domain]],
    bounds: Sequence[tuple[e.Expr | None, e.Domain]],
    must_bound: bool,
    scope: Scope,
) -> bool:
    """Whether no entry of the slack serves two points, and all else is ξ ≥ 0."""

    def entries(places: Sequence[tuple[e.Expr | None, e.Domain]]) -> list[float]:
        numbered = scope.numbered(slack)
        grids = ((expr, Grid.of(domain, scope)) for expr, domain in places if expr)
        return [k for expr, grid in grids for k in np.ravel(numbered.tensor(expr, grid).data)]

    if any(getattr(bounded, "base", bounded) != slack for bounded, _ in bounds):
        return False
    try:
        used = entries(uses)
        return len(set(used)) == len(used) and not (must_bound and set(used) - set(entries(bounds)))
    except MissingValueError:
        return bool(bounds) or not must_bound


def penalty(part: Part, rows: BallRows) -> Penalty | None:
    """One term of the objective, at the points of these rows."""
    domain = rows.constraint.domain
    index = domain.subscripts
    match part.core, part.domain.ranges:
        case e.Variable(_, ()) | e.Total("sum", e.Variable()), ():
            return Penalty(rows, domain, part.coefficient, False)
        case e.Power(e.Variable(_, ()) | e.Norm(e.Variable(), "2")), ():
            return Penalty(rows, domain, part.coefficient, True)
        case e.Dot(e.Variable() as slack, prices) | e.Dot(prices, e.Variable() as slack), ():
            if prices == slack:
                return Penalty(rows, domain, part.coefficient, True)
            place = shifted(index[0], slack.shape[0].first, shape_of(prices)[0].first)
            price = product((part.coefficient, e.Entry(prices, (place,))))
            return None if has_variables(prices) else Penalty(rows, domain, price, False)
        case e.Entry(e.Variable(), (own,)) | e.Power(e.Entry(e.Variable(), (own,))), (points,):
            skips = isinstance(points, e.Interval) and points.step != 1
            if (own,) == part.domain.subscripts and not skips:
                tests = e.Domain((), membership(own, points, domain) + part.domain.conditions)
                domain = joined(domain, substituted(tests, {own: index[0]}))
                price = substituted(part.coefficient, {own: index[0]})
                return Penalty(rows, domain, price, isinstance(part.core, e.Power))
    return None


def membership(index: e.Expr, points: e.Range, known: e.Domain) -> tuple[e.Condition, ...]:
    """The tests that an index in the known domain must pass to be in a range."""
    is_same_range = points[1:] == known.ranges[0][1:]  # But for the name of its index.
    if is_same_range:
        return ()
    if isinstance(points, e.Member):
        return (e.Condition(index, "in", points.among),)
    return e.Condition(index, ">=", points.first), e.Condition(index, "<=", points.last)
