"""The expressions of a dual's shape, evaluated on data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from qpdsl.evaluation.grid import POINT, holds
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.svm.kernels import Floats, Samples
from qpdsl.svm.shapes import DIAGONAL, SAMPLE, DualShape, Pieces


class Coefficients:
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
                product = product * (value if isinstance(value, np.ndarray) else float(value))
            total = total + (
                np.where(self.meets(conditions), product, 0) if conditions else product
            )
        return total

    def number(self, pieces: Pieces) -> float:
        """A sum that is the same at every sample."""
        return np.asarray(self.sum(pieces)).item()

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
