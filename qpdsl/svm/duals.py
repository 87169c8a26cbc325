"""A dual of the solver's shape, on data: to a `Box`, and its optimum back to the dual's terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from qpdsl.svm import decomposition, explicit
from qpdsl.svm.box import Box, Optimum, Settings
from qpdsl.svm.coefficients import Coefficients
from qpdsl.svm.cores import ONE_CORE, Cores
from qpdsl.svm.definiteness import definite_in_blocks
from qpdsl.svm.errors import InfeasibleError
from qpdsl.svm.kernels import Floats, Positions, Samples
from qpdsl.svm.shapes import DualShape, Row

SOLVERS = {"smo": decomposition.solve, "cvxopt": explicit.solve}


class Solution(NamedTuple):
    variables: dict[str, Floats]
    coefficients: Floats
    """c, with which the samples' features add up to w."""
    values: Floats
    """Kc."""
    multipliers: dict[str | int, float]
    """Those of the constraints on sums, by `Row.name`, with cvxopt's signs."""
    steps: int
    converged: bool
    single: bool


class _Sum(NamedTuple):
    """A `Row` on data: unit · (Σ pattern · β − total), where the pattern is ±1 and starts at 1."""

    row: Row
    pattern: Floats
    mixed: bool
    """Whether the pattern has both signs."""
    unit: float
    total: float

    def excess(self, point: Floats) -> float:
        return float(self.unit * (self.pattern @ point - self.total))


def solve_dual(
    shape: DualShape,
    values: Mapping[str, Any],
    samples: Samples,
    settings: Settings,
    cores: Cores = ONE_CORE,
    weights: Floats | None = None,
) -> Solution | None:
    """The optimum, or None if on this data some sign or coefficient is not ±1.

    `values` add to the model's own. A sample of weight w counts as w copies of it: its bounds grow
    by w, its squares shrink by w, and n is the total weight.
    """
    data = Coefficients(shape, values, samples, weights)
    scale = data.number((shape.scale,))
    signs = data.stacked({name: (sign,) for name, sign in shape.signs.items()})
    sums = [each for row in shape.rows if (each := _sum(row, data, signs))]
    if not (scale > 0 and (np.abs(signs) == 1).all() and len(sums) == len(shape.rows)):
        return None
    # In β = signs · α, one sum must be a plain equality. The other's pattern makes two groups.
    sums.sort(key=lambda each: each.mixed)
    if [each.mixed for each in sums] not in ([False], [False, True]) or not sums[0].row.equality:
        return None

    copies = 1.0 if weights is None else np.tile(weights, len(shape.signs))
    ends = [end * signs * copies for end in data.bounds()]
    box = Box(
        np.arange(len(signs)) % len(samples),
        data.stacked(shape.linear) * signs / scale,
        data.stacked(shape.squares) * (2 / scale) / copies,
        np.where(signs > 0, *ends),
        np.where(signs < 0, *ends),
        np.array([0, len(signs)]),
        np.array([sums[0].total]),
    )
    settings = settings._replace(tolerance=settings.tolerance / scale)
    optimum, shifts = _optimum(box, sums, samples, settings, cores)
    point = optimum.point.reshape(-1, len(samples))
    return Solution(
        dict(zip(shape.signs, point * signs.reshape(point.shape), strict=True)),
        point.sum(axis=0),
        optimum.values,
        {each.row.name: scale * shifts[k] / each.unit for k, each in enumerate(sums)},
        optimum.steps,
        optimum.converged,
        optimum.single,
    )


def _sum(row: Row, data: Coefficients, signs: Floats) -> _Sum | None:
    coefficients = data.stacked(row.coefficients) * signs
    unit = float(coefficients[0])
    if not unit or not (np.abs(coefficients) == abs(unit)).all():
        return None
    pattern = coefficients / unit
    return _Sum(row, pattern, bool(pattern.min() < 0), unit, -data.number(row.constant) / unit)


def _optimum(
    box: Box, sums: list[_Sum], samples: Samples, settings: Settings, cores: Cores
) -> tuple[Optimum, tuple[float, float]]:
    """The optimum, and the shifts with which gradient + Σ shift · pattern is 0 off the bounds.

    An inequality is first taken to bind. If it does not, the optimum is the one without it.
    """
    solve = SOLVERS[settings.solver]
    infeasible = InfeasibleError("no multipliers meet the constraints of the dual")
    if not box.feasible():
        raise infeasible
    for split in sums[1:]:
        divided, order = _divided(box, split)
        if divided.feasible():
            optimum = solve(divided, samples, settings, cores)
            first, second = divided.levels(optimum.point, optimum.values)
            shifts = -(first + second) / 2, (second - first) / 2
            binds = split.row.equality or shifts[1] * np.sign(split.unit) >= -settings.tolerance
            # The multiplier's sign proves nothing short of an optimum of a convex problem.
            if binds or not (optimum.converged and definite_in_blocks(samples)):
                return optimum._replace(point=optimum.point[np.argsort(order)]), shifts
        elif split.row.equality or split.excess(box.filled(box.linear)) > 0:
            raise infeasible
    optimum = solve(box, samples, settings, cores)
    return optimum, (-box.levels(optimum.point, optimum.values)[0], 0.0)


def _divided(box: Box, split: _Sum) -> tuple[Box, Positions]:
    """The box with a group for each sign of the pattern, and the order of its variables."""
    order = np.argsort(-split.pattern, kind="stable")
    edges = np.array([0, np.count_nonzero(split.pattern > 0), len(order)])
    totals = (box.totals[0] + np.array([split.total, -split.total])) / 2
    return box.taken(order, edges, totals), order
