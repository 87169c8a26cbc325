"""The ball lift, which makes SVDD a QP.

Where the constraints hold a scalar s only in ‖p − a‖² − s, for one centre a, they are linear in a
and t = s − ‖a‖². The objective's cost c·s becomes c(t + ‖a‖²), which is convex if c is positive.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.ir import expressions as e
from qpdsl.ir.building import difference, total
from qpdsl.ir.domains import joined
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.walk import mapped, replaced, sides_of, substituted, walk
from qpdsl.rewrites.centres import centred
from qpdsl.rewrites.distances import Distance, distance_in
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.signs import Signs
from qpdsl.rewrites.slacks import BallRows, saving
from qpdsl.rewrites.structure import excess, held_nonnegative, is_nonlinear, parts

TOLERANCE = 1e-12
"""Costs that differ by less than this share are equal, as n · (1/n) and 1 are."""


def lifted(start: Rewritten) -> Rewritten:
    sides = sides_of(start.model.constraints)
    if not any(map(distance_in, walk(*filter(is_nonlinear, sides)))):
        return start
    costs = (part.core for part in parts(start.model.objective))
    for radius in dict.fromkeys(x for x in costs if isinstance(x, e.Variable) and not x.shape):
        start = lifted_on(radius, start)
    return start


def lifted_on(radius: e.Variable, start: Rewritten, may_centre: bool = True) -> Rewritten:
    """The lift for one scalar, which stands for R², if it is sure to keep the optimum."""
    model, signs = start.model, Signs(start.model, start.assumptions)
    users = [each for each in model.constraints if radius in walk(each.left, each.right)]
    nonnegative = [each for each in users if held_nonnegative(each) == radius]
    found = [ball_rows(each, radius) for each in users if each not in nonnegative]
    rows = [each for each in found if each]
    centres = {each.distance.shared for each in rows}
    costs = [p for p in parts(model.objective, model.sign) if radius in walk(p.core)]
    linear = all(part.core == radius and part.domain == EVERYWHERE for part in costs)
    if len(rows) < len(found) or len(centres) != 1 or not linear:
        return start
    cost = total(part.coefficient for part in costs)
    is_single = len(rows) == 1 and rows[0].constraint.domain == EVERYWHERE
    if is_single or signs.of(cost, EVERYWHERE) != 1:
        return start
    if may_centre and (moved := centred(rows, start)):
        return lifted_on(radius, moved, may_centre=False)

    # The lift loses s ≥ 0. That is safe if going below 0 costs more in slacks than it saves.
    if nonnegative and not any(row.is_hard(signs) for row in rows):
        saved = saving(model, rows, signs)
        if saved is None:
            return start
        try:
            gain, loss = (signs.extent(each, EVERYWHERE)[0] for each in (saved.amount, cost))
            if gain <= loss * (1 + TOLERANCE):
                return collapsed(radius, rows, nonnegative, start) if saved.exact else start
        except MissingValueError:
            signs.assumptions[difference(saved.amount, cost)] = None
    start = start._replace(assumptions=tuple(signs.assumptions))
    return linearised(radius, centres.pop(), rows, nonnegative, start)


def ball_rows(constraint: Constraint, radius: e.Variable) -> BallRows | None:
    """The constraint as k·(‖p − a‖² − s) + the rest, if it has that form."""
    # Σ_k (p_k − a_k)² is one term here, though `parts` would open its sum.
    distances: list[Distance] = []
    mark = e.Variable("#distance")

    def marked(node: e.Expr) -> e.Expr | None:
        found = distance_in(node)
        distances.extend([found] if found else [])
        return mark if found else None

    terms = excess(mapped(constraint, lambda side: replaced(side, marked)))
    rest = [part for part in terms if part.core not in (mark, radius)]
    match [[part for part in terms if part.core == core] for core in (mark, radius)]:
        case [[ball], [square]] if (
            len(distances) == 1
            and (ball.weight, Counter(ball.factors)) == (-square.weight, Counter(square.factors))
            and ball.domain == square.domain == EVERYWHERE
            and not any(node in (mark, radius) for part in rest for node in walk(part.core))
        ):
            return BallRows(constraint, ball.coefficient, distances[0], rest)
    return None


def linearised(
    radius: e.Variable,
    shared: e.Expr,
    rows: Sequence[BallRows],
    dropped: Sequence[Constraint],
    start: Rewritten,
) -> Rewritten:
    """The model in t = s − ‖a‖², where `shared` is that ‖a‖²."""
    model, t = start.model, e.Variable(Names(start.model).new())

    def linear(node: e.Expr) -> e.Expr | None:
        distance = distance_in(node)
        return distance.linear if distance else t if node == radius else None

    changes = {each: mapped(each, lambda side: replaced(side, linear)) for each, *_ in rows}
    value, old = total((t, shared)), start.added.get(radius.name, radius)
    return start._replace(
        model=without(radius, value, (t,), changes, dropped, model),
        added={**start.added, t.name: difference(old, shared)},
        ways_back=((radius.name, value), *start.ways_back),
    )


def collapsed(
    radius: e.Variable, rows: Sequence[BallRows], dropped: Sequence[Constraint], start: Rewritten
) -> Rewritten:
    """The model at s = 0, which is optimal where slacks are cheap. Every point is then outside."""
    changes, signs = {}, Signs(start.model)
    for constraint, weight, *_ in rows:
        inside = e.Domain((), (e.Condition(weight, ">", e.ZERO),))
        changed = substituted(constraint, {radius: e.ZERO})
        if signs.of(weight, constraint.domain) == 1:
            changes[constraint] = changed
        elif constraint.domain.ranges:
            changes[constraint] = changed._replace(domain=joined(constraint.domain, inside))
        else:
            dropped = [*dropped, constraint]
    model = without(radius, e.ZERO, (), changes, dropped, start.model)
    return start._replace(model=model, ways_back=((radius.name, e.ZERO), *start.ways_back))


def without(
    radius: e.Variable,
    value: e.Expr,
    successors: tuple[e.Variable, ...],
    changes: dict[Constraint, Constraint],
    dropped: Sequence[Constraint],
    model: Model,
) -> Model:
    at = model.variables.index(radius)
    return replace(
        model,
        objective=substituted(model.objective, {radius: value}),
        constraints=tuple(changes.get(c, c) for c in model.constraints if c not in dropped),
        variables=model.variables[:at] + successors + model.variables[at + 1 :],
    )
