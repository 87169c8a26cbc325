"""A model's constraints at one point, evaluated as they are written."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.ir.model import Constraint

CLOSE = 1e-8
"""The share by which a solver's numbers may be off."""


def sides(constraint: Constraint, scope: Scope) -> tuple[NDArray[Any], NDArray[Any]]:
    """The side that is to be the smaller and the other, for each point and entry in turn."""
    grid = Grid.of(constraint.domain, scope)
    values = [scope.tensor(side, grid) for side in (constraint.left, constraint.right)]
    sizes = grid.sizes_with(*values)
    left, right = (np.empty(tuple(sizes.values())) for _ in values)
    left[...], right[...] = (value.spread(tuple(sizes)) for value in values)
    low, high = (right, left) if constraint.relation == ">=" else (left, right)
    return low.ravel(), high.ravel()


def violation(scope: Scope) -> float:
    """The most by which a constraint is broken, as a share of its sides or of the point's size."""
    worst = 0.0
    size = max(float(np.max(np.abs(value), initial=1)) for value in (1, *scope.values.values()))
    for constraint in scope.model.constraints:
        low, high = sides(constraint, scope)
        excess = abs(low - high) if constraint.relation == "=" else low - high
        scale = size + abs(np.nan_to_num([low, high], posinf=0, neginf=0)).sum(axis=0)
        worst = max(worst, float((excess / scale).max(initial=0)))
    return worst


def holds_closely(scope: Scope) -> bool:
    """Whether each constraint holds but for the last digits of its own terms, however small."""
    rng = np.random.default_rng(0)

    def nudged() -> Scope:
        pairs = scope.values.items()
        return scope.at({name: x * rng.normal(1, CLOSE, np.shape(x)) for name, x in pairs})

    points = [scope, *(nudged() for _ in range(4))]
    for constraint in scope.model.constraints:
        gaps = np.array([np.subtract(*sides(constraint, each)) for each in points])
        gaps = gaps[:, gaps[0] > -np.inf]
        excess = abs(gaps[0]) if constraint.relation == "=" else gaps[0]
        if not (excess <= np.ptp(gaps, axis=0)).all():
            return False
    return True
