"""A dual of the solver's shape, on data: to a `Box`, and its optimum back to the dual's terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from qpdsl.evaluation.grid import POINT, holds
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.svm import decomposition, explicit
from qpdsl.svm.box import Box, Settings
from qpdsl.svm.cores import ONE_CORE, Cores
from qpdsl.svm.errors import InfeasibleError
from qpdsl.svm.kernels import Floats, Samples
from qpdsl.svm.shapes import DIAGONAL, SAMPLE, DualShape, Pieces, Row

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
    unit: float
    total: float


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
    data = _Data(shape, values, samples, weights)
    scale = float(data.sum((shape.scale,)))
    signs = data.stacked({name: (sign,) for name, sign in shape.signs.items()})
    sums = [data.summed(row, signs) for row in shape.rows]
    if not (scale > 0 and (np.abs(signs) == 1).all() and all(sums)):
        return None
    # In β = signs · α, one sum must be plain. The other's pattern then makes two groups.
    plain = [each for each in sums if each and each.pattern.min() == 1]
    split = next((each for each in sums if each and each.pattern.min() == -1), None)
    if len(plain) != 1 or not plain[0].row.equality:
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
        np.array([plain[0].total]),
    )
    settings = settings._replace(tolerance=settings.tolerance / scale)

    def solved(box: Box, order: Any, sums: list[_Sum]) -> Solution:
        if not box.feasible():
            raise InfeasibleError("no multipliers meet the constraints of the dual")
        optimum = SOLVERS[settings.solver](box, samples, settings, cores)
        point = np.empty(len(signs))
        point[order] = optimum.point
        # Stationarity: a group's level is −Σ multiplier · unit · pattern / scale.
        levels = box.levels(optimum.point, optimum.values)
        shares = (levels[0] + levels[-1]) / 2, (levels[0] - levels[-1]) / 2
        multipliers = dict.fromkeys((row.name for row in shape.rows), 0.0)
        for each, share in zip(sums, shares, strict=False):
            multipliers[each.row.name] = -scale * share / each.unit
        variables = dict(zip(shape.signs, (point * signs).reshape(-1, len(samples)), strict=True))
        coefficients = point.reshape(-1, len(samples)).sum(axis=0)
        return Solution(variables, coefficients, optimum.values, multipliers, *optimum[2:])

    if split is None:
        return solved(box, slice(None), plain)
    # An inequality is first taken to bind. If it does not, the optimum is the one without it.
    divided, order = _divided(box, split)
    if split.row.equality or divided.feasible():
        found = solved(divided, order, [*plain, split])
        binds = found.multipliers[split.row.name] * abs(split.unit) / scale >= -settings.tolerance
        if split.row.equality or binds or not found.converged or not samples.looks_definite():
            return found
    elif split.unit * (split.pattern @ box.filled(box.linear) - split.total) > 0:
        raise InfeasibleError("no multipliers meet the constraints of the dual")
    return solved(box, slice(None), plain)


def _divided(box: Box, split: _Sum) -> tuple[Box, Any]:
    """The box with a group for each sign of the pattern, and the order of its variables."""
    order = np.argsort(-split.pattern, kind="stable")
    edges = np.array([0, np.count_nonzero(split.pattern > 0), len(order)])
    totals = (box.totals[0] + np.array([split.total, -split.total])) / 2
    return Box(*(each[order] for each in box[:5]), edges, totals), order  # type: ignore[call-arg,index]


class _Data:
    """The shape's expressions, evaluated at every sample."""

    def __init__(
        self, shape: DualShape, values: Mapping[str, Any], samples: Samples, weights: Floats | None
    ) -> None:
        self.shape, self.count = shape, len(samples)
        known = dict(values)
        if isinstance(shape.size, e.Parameter):
            known[shape.size.name] = self.count if weights is None else float(weights.sum())
        if shape.uses_diagonal:
            known[DIAGONAL] = samples.diagonal()
        self.scope = Scope(shape.model, known)
        self.grid = POINT.with_axis(self.count, {SAMPLE.name: range(1, self.count + 1)})

    def sum(self, pieces: Pieces) -> Any:
        """A float, or an array with an entry a sample."""
        total: Any = 0.0
        for coefficient, factors, conditions in pieces:
            product: Any = float(coefficient)
            for factor in factors:
                value = evaluate(factor, self.scope, self.grid)
                product = product * (value if np.size(value) > 1 else float(np.ravel(value)[0]))
            total = total + (
                np.where(self.meets(conditions), product, 0) if conditions else product
            )
        return total

    def meets(self, conditions: tuple[e.Condition, ...]) -> Any:
        mask: Any = True
        for condition in conditions:
            mask = mask & holds(condition, self.scope, self.grid).data
        return mask

    def stacked(self, pieces: Mapping[str, Pieces]) -> Floats:
        """A value for each entry of each variable in turn."""
        values = np.empty((len(pieces), self.count))
        for row, each in zip(values, pieces.values(), strict=True):
            row[:] = self.sum(each)
        return values.ravel()

    def bounds(self) -> tuple[Floats, Floats]:
        names = list(self.shape.signs)
        lower = np.full((len(names), self.count), -np.inf)
        upper = -lower
        for variable, slopes, constant, conditions in self.shape.bounds:
            slope, mask, k = self.sum(slopes), self.meets(conditions), names.index(variable)
            limit = -self.sum(constant) / np.where(slope, slope, 1)
            np.minimum(upper[k], limit, out=upper[k], where=mask & (slope > 0))
            np.maximum(lower[k], limit, out=lower[k], where=mask & (slope < 0))
            upper[k, mask & (slope == 0) & (limit < 0)] = -np.inf
        return lower.ravel(), upper.ravel()

    def summed(self, row: Row, signs: Floats) -> _Sum | None:
        coefficients = self.stacked(row.coefficients) * signs
        unit = float(coefficients[0])
        if not unit or not (np.abs(coefficients) == abs(unit)).all():
            return None
        return _Sum(row, coefficients / unit, unit, -float(self.sum(row.constant)) / unit)
