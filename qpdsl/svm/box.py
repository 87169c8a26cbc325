"""The problem that the kernel solver takes, and its optimality conditions."""

from __future__ import annotations

import sys
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qpdsl.svm import smo
from qpdsl.svm.kernels import Floats, Positions
from qpdsl.templates.requirements import ROUNDING


class Box(NamedTuple):
    """Minimise ½β'(K + diag(ridge))β + linear'β over lower ≤ β ≤ upper, each group's sum fixed.

    Variable t belongs to the sample samples[t], which gives it its row and column of K. Group g is
    the variables from edges[g] to edges[g + 1], and their sum is totals[g].
    """

    samples: Positions
    linear: Floats
    ridge: Floats
    lower: Floats
    upper: Floats
    edges: Positions
    totals: Floats

    @property
    def groups(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.edges.tolist())]

    def taken(self, which: Positions, edges: Positions, totals: Floats) -> Box:
        """Some of the variables, in new groups."""
        lower, upper = self.lower[which], self.upper[which]
        linear, ridge = self.linear[which], self.ridge[which]
        return Box(self.samples[which], linear, ridge, lower, upper, edges, totals)

    def filled(self, gradient: Floats) -> Floats:
        """A feasible point: from zero, variables go to their bounds in the gradient's order."""
        point = np.minimum(np.maximum(self.lower, 0.0), self.upper)
        for group, total in zip(self.groups, self.totals, strict=True):
            if not (shortfall := total - point[group].sum()):
                continue
            direction, bound = (1, self.upper) if shortfall > 0 else (-1, self.lower)
            order = group.start + np.argsort(direction * gradient[group], kind="stable")
            room, wanted = np.abs(bound[order] - point[order]), abs(shortfall)
            full = np.searchsorted(np.cumsum(room), wanted * (1 + ROUNDING), side="right")
            point[order[:full]] = bound[order[:full]]
            rest = wanted - room[:full].sum()
            if full < len(order) and rest > ROUNDING * wanted:
                point[order[full]] += direction * min(rest, room[full])
        return point

    def snapped(self, point: Floats, precision: float) -> Floats:
        """The point with what is nearly on a bound put on it, lest it pass for a free variable."""
        near = precision * np.minimum(self.upper - self.lower, np.abs(point).max())
        point = np.where(point - self.lower <= near, self.lower, point)
        return np.where(self.upper - point <= near, self.upper, point)

    def feasible(self) -> bool:
        return bool((self.lower <= self.upper).all()) and all(
            self.lower[group].sum() <= total + ROUNDING * abs(total)
            and self.upper[group].sum() >= total - ROUNDING * abs(total)
            for group, total in zip(self.groups, self.totals, strict=True)
        )

    def slopes(self, point: Floats, values: Floats) -> Slopes:
        """At a point where Kβ, a value a sample, is `values`."""
        gradient, rising, falling = smo.slopes(
            values, self.samples, self.linear, self.ridge, point, self.lower, self.upper
        )
        ends = [
            (-float(falling[group].min(initial=np.inf)), float(rising[group].min(initial=np.inf)))
            for group in self.groups
        ]
        return Slopes(gradient, rising, falling, ends)

    def levels(self, point: Floats, values: Floats) -> list[float]:
        """For each group, the gradient that its variables share where they are off their bounds.

        If all are on a bound, the optimality conditions leave an interval: this is its midpoint,
        or its finite end.
        """
        slopes = self.slopes(point, values)
        free = (self.lower < point) & (point < self.upper)
        inside = (slopes.gradient[group][free[group]] for group in self.groups)
        return [
            float(some.sum()) / len(some) if len(some) else middle(*ends)
            for some, ends in zip(inside, slopes.ends, strict=True)
        ]


class Slopes(NamedTuple):
    gradient: Floats
    rising: Floats
    falling: Floats
    """The objective's slope as each variable rises, and as it falls; ∞ where a bound stops it."""
    ends: list[tuple[float, float]]
    """For each group, the greatest gradient that can fall and the least that can rise."""

    @property
    def gap(self) -> float:
        """By how much the optimality conditions fail: LIBSVM's measure, which `tol` bounds."""
        return max(greatest - least for greatest, least in self.ends)


def middle(first: float, second: float) -> float:
    finite = [end for end in (first, second) if abs(end) < np.inf]
    return sum(finite) / max(1, len(finite))


def patience(count: int) -> int:
    """Far more steps than a well-scaled problem of so many samples takes."""
    return 2_000 * max(1_000, count)


class Settings(NamedTuple):
    tolerance: float = 1e-3
    cache_bytes: int = 200 << 20
    shrinking: bool = True
    max_steps: int = sys.maxsize
    solver: str = "smo"
    watch: Callable[[float], None] | None = None
    """Is told after each round roughly what share of the work is done."""


class Optimum(NamedTuple):
    point: Floats
    values: Floats
    """Kβ, a value a sample."""
    steps: int
    converged: bool
    single: bool = False
    """Whether single precision proved enough for the kernel."""
