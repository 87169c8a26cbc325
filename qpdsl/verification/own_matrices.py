"""Our matrices against the statement itself, evaluated as written at random points."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.standard_form import StandardForm, Vector, dense
from qpdsl.reference.points import sides
from qpdsl.rewrites.rewritten import Rewritten

SIZES = (1.0, 1e-2, 1e3)
"""Of the random points: constants weigh most at a small one, and quadratic terms at a large one."""

TOLERANCE, FACTORED_TOLERANCE = 1e-9, 1e-6
"""As a share of the terms' sizes. A quadratic's factor leaves out curvature at rounding level."""


class Mismatch(NamedTuple):
    what: Literal["objective", "symmetry", "columns", "row count", "cone count", "row"]
    block: str
    stated: float
    found: float
    row: int | None = None
    span: Span | None = None


class Comparison(NamedTuple):
    """The first difference in the objective and the first in the rows, if there are any."""

    objective: Mismatch | None
    constraints: Mismatch | None
    rows: int


def compared(model: Model, rewritten: Rewritten, form: StandardForm) -> Comparison:
    scope, rng = Scope(rewritten.model), np.random.default_rng(0)
    width = sum(math.prod(scope.lengths(each.shape)) for each in rewritten.model.variables)
    rows = len(form.h) + len(form.b)
    if width != len(form.q):
        wrong = Mismatch("columns", "P", width, len(form.q))
        return Comparison(wrong, wrong, rows)
    points = [size * rng.normal(size=width) for size in SIZES]
    in_objective = (each for x in points for each in objective(model, rewritten, form, scope, x))
    in_rows = (each for x in points for each in constraints(rewritten, form, scope, x))
    return Comparison(next(in_objective, None), next(in_rows, None), rows)


def unpacked(x: Vector, scope: Scope) -> dict[str, Any]:
    """The variables of the scope's model, from the vector that has them all, row-major."""
    values, start = {}, 0
    for variable in scope.model.variables:
        shape = scope.lengths(variable.shape)
        values[variable.name] = x[start : start + math.prod(shape)].reshape(shape)[()]
        start += math.prod(shape)
    return values


def differences(stated: Callable[[Vector], Any], x: Vector, found: Any, allowed: Any) -> Any:
    """Where the stated values are not those found, by more than their own rounding explains."""
    value = stated(x)
    with np.errstate(invalid="ignore"):
        excess = np.where(value == found, 0, abs(value - found) - allowed)
        if not (excess <= 0).all():
            nudges = 1 + 1e-14 * np.random.default_rng(1).normal(size=(4, len(x)))
            excess = excess - 10 * np.max([abs(stated(x * by) - value) for by in nudges], axis=0)
    return np.flatnonzero(~(excess <= 0))


def objective(
    model: Model, rewritten: Rewritten, form: StandardForm, scope: Scope, x: Vector
) -> Iterator[Mismatch]:
    try:
        # The added variables take the values that they stand for, so the rewrites are tested too.
        own = scope.at(rewritten.restored(unpacked(x, scope)))
        values = {**own.values, **{k: evaluate(v, own) for k, v in rewritten.added.items()}}
        parts = (np.ravel(dense(values[each.name])) for each in scope.model.variables)
        x, expr = np.concatenate([[], *parts]), model.objective
    except QpdslError:  # The point is outside a square root's domain.
        expr = rewritten.model.objective

    def stated(point: Vector) -> float:
        values = unpacked(point, scope)
        return float(evaluate(expr, scope.at(values | rewritten.restored(values))))

    Px = form.P @ x
    size = abs(x) @ (abs(form.P) @ abs(x) / 2 + abs(form.q)) + abs(form.offset)
    found = form.sign * (x @ Px / 2 + form.q @ x) + form.offset
    if len(differences(stated, x, found, TOLERANCE * size)):
        yield Mismatch("objective", "P", stated(x), found, span=model.span)
    if (abs(Px - x @ form.P) > TOLERANCE * (abs(form.P) @ abs(x))).any():
        yield Mismatch("symmetry", "P", 0, abs(form.P - form.P.T).max(), span=model.span)


def constraints(
    rewritten: Rewritten, form: StandardForm, scope: Scope, x: Vector
) -> Iterator[Mismatch]:
    """Rows follow the text, but that cones come last, so nothing else of the layout is trusted."""
    linear, every = form.dims["l"], rewritten.model.constraints
    factored = [rows.constraint for rows in form.layout.inequalities if rows.stop > linear]
    curved = [k in rewritten.cones or each in factored for k, each in enumerate(every)]
    plain = [each for each, is_cone in zip(every, curved, strict=True) if not is_cone]
    for block, matrix, bounds in (("G", form.G[:linear], form.h[:linear]), ("A", form.A, form.b)):
        chosen = [each for each in plain if (each.relation == "=") == (block == "A")]
        allowed = TOLERANCE * (abs(matrix) @ abs(x) + abs(bounds))
        yield from rows_of(block, chosen, scope, x, matrix @ x - bounds, allowed)
    if any(curved):
        conic = [(each, k in rewritten.cones) for k, each in enumerate(every) if curved[k]]
        # A quadratic that is convex only on the equalities has a cone that is right only there.
        if any(cones(conic, form, scope, x)):
            yield from cones(conic, form, scope, on_equalities(form, x))


def rows_of(
    block: str, chosen: list[Constraint], scope: Scope, x: Vector, found: Vector, allowed: Vector
) -> Iterator[Mismatch]:
    def excesses(point: Vector) -> list[Vector]:
        at = scope.at(unpacked(point, scope))
        values = (np.subtract(*sides(each, at)) for each in chosen)
        return [each[each > -np.inf] if block == "G" else each for each in values]

    parts = excesses(x)
    ends, first = np.cumsum([0, *map(len, parts)]), np.concatenate([[], *parts])
    if len(first) != len(found):
        yield Mismatch("row count", block, len(first), len(found))
        return

    def stated(point: Vector) -> Vector:
        return first if point is x else np.concatenate([[], *excesses(point)])

    for row in differences(stated, x, found, allowed)[:1]:
        span = chosen[ends.searchsorted(row, side="right") - 1].span
        yield Mismatch("row", block, first[row], found[row], int(row), span)


def cones(
    chosen: list[tuple[Constraint, bool]], form: StandardForm, scope: Scope, x: Vector
) -> Iterator[Mismatch]:
    """With u = h − Gx: a norm's cone has u₀ = its bound and ‖u₁‖ = the norm, and that of a
    quadratic f ≤ 0 has ‖u₁‖² − u₀² = f."""
    first = form.dims["l"]
    tops = np.cumsum([0, *form.cones])[:-1]
    u, sizes = (form.h - form.G @ x)[first:], (abs(form.h) + abs(form.G) @ abs(x))[first:]
    heads = u[tops]
    u[tops] = 0
    tails, scales = (np.add.reduceat(each**2, tops) if len(tops) else heads for each in (u, sizes))
    at, done = scope.at(unpacked(x, scope)), 0
    for constraint, marked in chosen:
        low, high = sides(
            constraint._replace(left=squared(constraint.left)) if marked else constraint, at
        )
        low, high = low[high < np.inf], high[high < np.inf]
        own = slice(done, done := done + len(low))
        if done > len(tops):
            break
        pairs = [(low - high, tails[own] - heads[own] ** 2, FACTORED_TOLERANCE * scales[own])]
        if marked:
            pairs = [(high, heads[own], TOLERANCE * sizes[tops[own]])]
            pairs += [(low, tails[own], FACTORED_TOLERANCE * scales[own])]
        for stated, found, allowed in pairs:
            for k in np.flatnonzero(~(abs(stated - found) <= allowed))[:1]:
                row = int(first + tops[own][k])
                yield Mismatch("row", "G", stated[k], found[k], row, constraint.span)
    if done != len(tops):
        yield Mismatch("cone count", "G", done, len(tops))


def squared(norm: e.Expr) -> e.Expr:
    return norm.arguments[0] if isinstance(norm, e.Call) else e.Power(norm, e.TWO)


def on_equalities(form: StandardForm, x: Vector) -> Vector:
    from scipy.sparse.linalg import lsqr

    if not len(form.b):
        return x
    return x + lsqr(form.A, form.b - form.A @ x, atol=0, btol=0, conlim=0, iter_lim=20 * len(x))[0]
