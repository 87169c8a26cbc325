"""What the slacks of a ball cost when it shrinks: the S = ΣC_i that decides if R is 0."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.walk import has_variables, substituted, walk
from qpdsl.rewrites.signs import Signs
from qpdsl.rewrites.structure import (
    DIRECTIONS,
    Part,
    held_nonnegative,
    joined,
    parts,
    product,
    scaled,
    summed,
    total,
)


class BallRows(NamedTuple):
    """weight · (‖p − a‖² − s) + rest ≤ 0. Points of positive weight belong inside the ball."""

    constraint: Constraint
    weight: e.Expr
    rest: Sequence[Part]

    def is_hard(self, signs: Signs) -> bool:
        """Whether some point must lie inside whatever it costs, which implies s ≥ 0."""
        if self.rest:
            return False
        try:
            domain = self.constraint.domain
            return (
                Grid.of(domain, signs.scope).size > 0 and signs.extent(self.weight, domain)[1] > 0
            )
        except MissingValueError:
            return signs.of(self.weight, domain) == 1


def cost_of_shrinking(model: Model, rows: Sequence[BallRows], signs: Signs) -> e.Expr | None:
    """What the objective loses in slacks for each unit that s falls below 0.

    None unless each point has a slack of its own, which is non-negative, has a linear cost and
    does nothing else.
    """
    soft = [row for row in rows if row.rest]
    slacks = [slack_of(row) for row in soft]
    variables = {slack for slack in slacks if slack}
    if None in slacks or any(row.constraint.relation == "=" for row in rows):
        return None
    own = [row.constraint for row in rows]
    others = [
        each
        for each in model.constraints
        if each not in own and any(node in variables for node in symbols(each.left, each.right))
    ]
    for variable in variables:
        uses = [(row.rest[0].core, row.constraint.domain) for row in soft]
        bounds = [(held_nonnegative(each), each.domain) for each in others]
        if not are_separate_and_bounded(variable, uses, bounds, signs.scope):
            return None
    terms = []
    for part in parts(model.objective, DIRECTIONS[model.sense]):
        for row, slack in zip(soft, slacks, strict=True):
            if slack in symbols(part.core):
                terms.append(cost_in(part, row))
    return None if None in terms else total(term for term in terms if term)


def symbols(*exprs: e.Expr) -> list[e.Variable]:
    return [node for node in walk(*exprs) if isinstance(node, e.Variable)]


def slack_of(row: BallRows) -> e.Variable | None:
    """The ξ of a rest −m·ξ_i, with m positive and i the only index."""
    part, indices = row.rest[0], tuple(map(e.Index, row.constraint.domain.indices))
    if len(row.rest) > 1 or part.weight >= 0 or part.factors or part.domain != EVERYWHERE:
        return None
    match part.core:
        case e.Entry(e.Variable(_, (_,)) as slack, subscripts) if subscripts == indices:
            return slack
        case e.Variable(_, ()) if not indices:
            return part.core
    return None


def are_separate_and_bounded(
    slack: e.Variable,
    uses: Sequence[tuple[e.Expr, e.Domain]],
    bounds: Sequence[tuple[e.Expr | None, e.Domain]],
    scope: Scope,
) -> bool:
    """Whether no entry of the slack serves two points, and each that serves one is non-negative."""

    def entries(places: Sequence[tuple[e.Expr | None, e.Domain]]) -> list[int]:
        # With each entry's number as its value, an expression says which entries it picks.
        lengths = scope.lengths(slack.shape)
        numbered = scope.at({slack.name: np.arange(np.prod(lengths)).reshape(lengths)})
        found: list[int] = []
        for expr, domain in places:
            if expr and symbols(expr) == [slack]:
                found += np.ravel(numbered.tensor(expr, Grid.of(domain, scope)).data).tolist()
        return found

    if not bounds or not all(isinstance(x, e.Variable | e.Entry) for x, _ in bounds):
        return False
    try:
        used = entries(uses)
        return len(set(used)) == len(used) and set(used) <= set(entries(bounds))
    except MissingValueError:
        return True


def cost_in(part: Part, row: BallRows) -> e.Expr | None:
    """What one term of the objective adds when the slacks of these rows take up a unit of s."""
    (rest,), domain = row.rest, row.constraint.domain
    inside = isinstance(row.weight, e.Number) and row.weight.value > 0
    share = scaled(row.weight if inside else e.Call("max", (row.weight, e.ZERO)), -1 / rest.weight)
    index = tuple(map(e.Index, domain.indices))
    match part.core, part.domain.ranges:
        case e.Variable(_, ()) | e.Total("sum", e.Variable()), ():
            return summed(domain, product((part.coefficient, share)))
        case e.Dot(prices, e.Variable()) | e.Dot(e.Variable(), prices), () if not has_variables(
            prices
        ):
            return summed(domain, product((part.coefficient, e.Entry(prices, index), share)))
        case e.Entry(e.Variable(), (e.Index(name),)), (points,) if part.domain.indices == (name,):
            if getattr(points, "step", 1) == 1:
                renaming: dict[e.Expr, e.Expr] = {e.Index(name): index[0]}
                tests = e.Domain((), membership(points, domain) + part.domain.conditions)
                cost = product((substituted(part.coefficient, renaming), share))
                return summed(joined(domain, substituted(tests, renaming)), cost)
    return None


def membership(points: e.Interval | e.Member, known: e.Domain) -> tuple[e.Condition, ...]:
    """The tests that an index in the known domain must pass to be in a range."""
    if points[1:] == known.ranges[0][1:]:
        return ()
    if isinstance(points, e.Member):
        return (e.Condition(e.Index(points.names[0]), "in", points.among),)
    index = e.Index(points.name)
    return e.Condition(index, ">=", points.first), e.Condition(index, "<=", points.last)
