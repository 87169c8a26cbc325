"""A model in two variables as functions on the plane.

They evaluate the statement as it is written. So a variable that a rewrite adds does not count, and
a problem that is too nonconvex to have matrices can still be drawn.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import Tensor, joint_sizes
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.walk import children, has_variables
from qpdsl.resolve.degree import degree

Array = NDArray[np.float64]
Field = Callable[[Array], Array]
"""From points, with x and y along the last axis, to a number for each."""

FAR = 2.0**100
"""A step so long that the constant of a linear row costs its slope no digits."""
ENTRIES_AT_ONCE = 2_000_000


class Lines(NamedTuple):
    """A linear constraint: a x + b y + c is at most 0, or is 0, for each row (a, b, c)."""

    constraint: Constraint
    rows: Array


class Curve(NamedTuple):
    """Any other constraint: its excess is at most 0, or is 0."""

    constraint: Constraint
    excess: Field


class Plane(NamedTuple):
    objective: Field
    lines: list[Lines]
    curves: list[Curve]

    @property
    def half_planes(self) -> Array:
        """The rows of all lines, with those of an equality both ways round."""
        turned = (-each.rows for each in self.lines if each.constraint.relation == "=")
        return np.vstack([np.empty((0, 3)), *(each.rows for each in self.lines), *turned])


def dimension(model: Model) -> int:
    scope = Scope(model)
    return sum(math.prod(scope.lengths(each.shape)) for each in model.variables)


def plane_of(model: Model) -> Plane:
    scope, lines, curves = Scope(model), list[Lines](), list[Curve]()
    for constraint in model.constraints:
        if is_linear(constraint.left) and is_linear(constraint.right):
            origin, *steps = excesses(constraint, scope, FAR * np.eye(3)[:, 1:])
            limiting = np.isfinite(origin)
            slopes = (np.array(steps)[:, limiting] - origin[limiting]) / FAR
            lines.append(Lines(constraint, np.column_stack([*slopes, origin[limiting]])))
        else:
            curves += (Curve(constraint, field) for field in fields(constraint, scope))
    (objective,) = fields(Constraint(model.objective, "<=", e.ZERO, EVERYWHERE), scope)
    return Plane(objective, lines, curves)


def is_linear(expr: e.Expr) -> bool:
    if not has_variables(expr):
        return True
    match expr:
        case e.Call() | e.Norm() | e.Reduce("max" | "min") | e.Total("max" | "min"):
            return False
    return degree(expr) == 1 and all(map(is_linear, children(expr)))


def fields(constraint: Constraint, scope: Scope) -> Iterator[Field]:
    """The worst of an inequality's rows, or each of an equality's: all change sign at an edge."""
    count = excesses(constraint, scope, np.zeros((1, 2))).size
    # A sum inside a row may be as long as the longest data.
    longest = max((max(np.shape(v), default=1) for v in scope.model.values.values()), default=1)
    at_once = max(1, ENTRIES_AT_ONCE // max(count, longest))

    def field(rows: slice, points: Array) -> Array:
        flat = points.reshape(-1, 2)
        parts = (flat[k : k + at_once] for k in range(0, len(flat), at_once))
        worst = [excesses(constraint, scope, part)[:, rows].max(axis=1) for part in parts]
        return np.concatenate(worst).reshape(points.shape[:-1])

    step = 1 if constraint.relation == "=" else max(count, 1)
    return (partial(field, slice(k, k + step)) for k in range(0, count, step))


def excesses(constraint: Constraint, scope: Scope, points: Array) -> Array:
    """By how much the smaller side exceeds the other: a row for each point."""
    values, start = {}, 0
    for variable in scope.model.variables:
        shape = scope.lengths(variable.shape)
        entries = points[:, start : (start := start + math.prod(shape))]
        values[variable.name] = Tensor(entries.reshape(len(points), *shape), (0,))
    grid = Grid.of(constraint.domain, scope, Grid((len(points),), {}, values))
    sides = [scope.tensor(side, grid) for side in (constraint.left, constraint.right)]
    sizes = dict(sorted((joint_sizes(sides) | dict(enumerate(grid.shape))).items()))
    left, right = (np.asarray(side.spread(tuple(sizes)), float) for side in sides)
    excess = right - left if constraint.relation == ">=" else left - right
    return np.broadcast_to(excess, tuple(sizes.values())).reshape(len(points), -1)
