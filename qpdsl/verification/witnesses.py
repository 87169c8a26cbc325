"""Points at which two forms can be seen to disagree, with as few digits as will do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Indices, Matrix, StandardForm, Vector, largest
from qpdsl.verification.comparison import Comparer, reordered
from qpdsl.verification.findings import Finding, Place, Undecided, mistakes_in
from qpdsl.verification.flats import Flat
from qpdsl.verification.halfspaces import Halfspaces
from qpdsl.verification.regions import Region

SAMPLES = 60
ROWS_TRIED = 5
DECIMALS = range(7)


class Forbidden(NamedTuple):
    """A point that one form allows and the other forbids, in the statement's order."""

    point: Vector
    by_statement: bool
    """Whether it is the statement that forbids it."""
    row: Place
    """The row that does, in the form that forbids it."""
    normal: Vector
    value: float
    bound: float


class Ranked(NamedTuple):
    """Two points of which the statement prefers the first, and the other form does not."""

    points: tuple[Vector, Vector]
    stated: tuple[float, float]
    """The statement's own objective at each."""
    written: tuple[float, float]
    """½x'Px + q'x of the other form at each."""
    feasible: bool
    """If not, they satisfy only the equalities."""


Witness = Forbidden | Ranked


def witness(comparer: Comparer, order: Indices) -> Witness | None:
    """None where none was found. There need not be one: x² and x² + 2x rank x ≥ 0 alike."""
    with suppress(Undecided):
        mistakes = mistakes_in(comparer.diagnosed(order).findings)
        written = Region(comparer.written.in_order(order), comparer.precision)
        for mistake in mistakes:
            if found := forbidden(mistake, comparer.region, written):
                return found
        if any({"P", "q"} & set(mistake.blocks) for mistake in mistakes):
            P, q = reordered(comparer.other.P, comparer.other.q, order)
            return ranked(comparer.statement, Objective(P, q), comparer.region)
    return None


def forbidden(mistake: Finding, stated: Region, written: Region) -> Forbidden | None:
    trials = ((stated, written.spaces, mistake.written), (written, stated.spaces, mistake.stated))
    for region, spaces, places in trials:
        for block, row in places[:ROWS_TRIED]:
            sides = (spaces.rows == row) & ((spaces.sides != 0) == (block == "A"))
            for k in np.flatnonzero(sides).tolist():
                if (point := breaking(region, spaces, k)) is not None:
                    side = spaces.sides[k] or 1
                    normal, bound = side * spaces.normal(k), side * spaces.bounds[k]
                    value = float(normal @ point)
                    return Forbidden(point, region is written, (block, row), normal, value, bound)
    return None


def breaking(region: Region, spaces: Halfspaces, k: int) -> Vector | None:
    if (point := region.beyond(spaces, k)) is None or region.interior is None:
        return None
    row, tidy = spaces[[k]], rounder(region.interior.hull)
    for x in (tidy(point, decimals) for decimals in DECIMALS):
        if region.holds(x) and row.unit @ x - row.offsets > 10 * region.margin(row, x):
            return x
    return point


def rounder(flat: Flat) -> Callable[[Vector, int], Vector]:
    """Rounds the free variables of a point, and solves the equalities for the others."""
    pivots = np.arange(0)
    if flat.rank:
        from scipy.linalg import qr

        pivots = qr(flat.across.T, mode="r", pivoting=True)[1][: flat.rank]

    def tidy(point: Vector, decimals: int) -> Vector:
        x = point.round(decimals)
        x[pivots] -= np.linalg.solve(flat.across[pivots].T, flat.across.T @ (x - flat.origin))
        return x.round(13) + 0.0

    return tidy


class Objective(NamedTuple):
    P: Matrix
    q: Vector

    def at(self, points: Vector) -> Vector:
        return ((self.P @ points.T).T * points).sum(axis=1) / 2 + points @ self.q

    def slope(self, point: Vector, flat: Flat) -> Vector:
        """The direction of the gradient on the flat."""
        gradient = flat.along(self.P @ point + self.q)
        return gradient / (np.linalg.norm(gradient) or 1.0)


def ranked(statement: StandardForm, theirs: Objective, region: Region) -> Ranked | None:
    ours = Objective(statement.P, statement.q)
    for points, feasible in trial_points(ours, theirs, region):
        f, g = ours.at(points), theirs.at(points)
        gains, losses = np.subtract.outer(f, f), np.subtract.outer(g, g)
        noise = 100 * region.precision.noise
        opposed = (gains < -noise * largest(f)) & (losses >= (noise * largest(g)))
        if opposed.any():
            sizes = np.abs(points).sum(axis=1)
            simplest = np.argmin(np.where(opposed, np.add.outer(sizes, sizes), np.inf))
            i, j = divmod(int(simplest), len(points))
            stated = statement.sign * f + statement.offset
            return Ranked((points[i], points[j]), (stated[i], stated[j]), (g[i], g[j]), feasible)
    return None


def trial_points(
    ours: Objective, theirs: Objective, region: Region
) -> Iterator[tuple[Vector, bool]]:
    """Batches of points, the simplest first, and whether they are feasible."""
    flat = region.hull
    centre = region.interior.point if region.interior else flat.origin
    tidy, random = rounder(flat), np.random.default_rng(0)
    size = max(1.0, largest(centre))
    steps = flat.along(random.standard_normal((len(centre), SAMPLES))).T
    cloud = centre + steps * size * np.geomspace(10, 1e-4, SAMPLES)[:, None] ** 0.5 / len(centre)
    # Between two gradients that are not parallel lies a direction that only one of them falls in.
    apart = [ours.slope(x, flat) - theirs.slope(x, flat) for x in (centre, *cloud[::20])]
    lines = [
        x + step * t / (largest(step) or 1.0)
        for x, step in zip((centre, *cloud[::20]), apart, strict=True)
        for t in size * np.outer([1, -1], np.geomspace(1, 1e-8, 17)).ravel()
    ]
    for feasible in (True, False):
        for decimals in (0, 1, 2, 4, 12):
            points = [tidy(x, decimals) for x in (centre, *cloud, *lines)]
            if kept := [x for x in np.unique(points, axis=0) if not feasible or region.holds(x)]:
                yield np.array(kept), feasible
