"""The kernel solver: rounds of SMO on working sets, over fewer and fewer samples.

A round optimises a few hundred variables on their own block of the kernel matrix, and then brings
Kβ up to date with the rows of those that moved. Once most variables have settled on their bounds,
the others are solved as a smaller problem of the same kind, and Kβ catches up afterwards.

Large problems start in single precision. Kβ is compared with its double-precision value at a few
samples from time to time and at the end, and the solver changes over if the error nears the gap.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qpdsl.svm import smo, working_sets
from qpdsl.svm.box import Box, Optimum, Settings, Slopes, middle
from qpdsl.svm.cores import Cores
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import Floats, Positions, Samples
from qpdsl.svm.rows import KernelRows, weighted_sum

ROUND_REDUCTION = 0.1
"""A round ends when its own gap is this share of the whole gap."""
ROUND_STEPS = 20_000
WHOLE_STEPS = 1_000_000
"""Python sees Ctrl-C only between rounds."""
SHRINK_SHARE = 0.6
SHRUNK_REDUCTION = 0.02
"""Variables that were set aside are looked at again when the gap has fallen to this share."""
SCAN_COST = 10.0
"""Of choosing a working set, for each sample, in the units of `Samples.cost`."""
PROBES = 48
DUST = 1e-12
"""What rounding, in the sum of many steps, can leave between a variable and its bound."""
RUNAWAY = 1e-6 / smo.LEAST_CURVATURE
"""A step this long met neither curvature nor a bound."""
ROUNDING = 16 * np.finfo(float).eps


def solve(box: Box, samples: Samples, settings: Settings, cores: Cores) -> Optimum:
    return _Solver(box, samples, settings, cores).run()


@dataclass
class _Part:
    """The variables in play, as a problem on their own samples."""

    box: Box
    samples: Samples
    point: Floats
    values: Floats
    memory: Floats
    """What it may fill with kernel rows."""
    variables: Positions
    positions: Positions
    """Where its variables, and its samples, stand in the whole problem."""


class _Solver:
    def __init__(self, box: Box, samples: Samples, settings: Settings, cores: Cores) -> None:
        self.box, self.exact, self.settings, self.cores = box, samples, settings, cores
        large = len(box.samples) > working_sets.WHOLE
        self.samples = (large and samples.single()) or samples
        self.memory = np.empty(min(settings.cache_bytes // 8, 2 * len(samples) ** 2) * large)
        self.point = working_sets.starting_point(box, self.samples, cores)
        self.steps = self.rounds = 0
        self.first_gap = self.done = 0.0
        self.too_coarse = self.stalled = False

    def run(self) -> Optimum:
        tolerance = self.settings.tolerance
        places = np.arange(len(self.point)), np.arange(len(self.exact))
        while True:
            values = self._product(self.samples, self.point, self.samples)
            whole = _Part(self.box, self.samples, self.point, values, self.memory, *places)
            converged = self._descend(whole, tolerance)
            single = self.samples is not self.exact
            if not single or not (self.too_coarse or self._error(whole) > tolerance / 2):
                point = self.box.snapped(self.point, DUST)
                return Optimum(point, values, self.steps, converged, single)
            self.samples, self.too_coarse, self.stalled = self.exact, False, False

    def _descend(self, part: _Part, target: float) -> bool:
        """Lowers the part's gap to the target, and says whether it got there."""
        rows: KernelRows | None = None
        recent, scans = np.empty(0, np.intp), 0
        while True:
            slopes = part.box.slopes(part.point, part.values)
            if not np.isfinite(slopes.gradient).all():
                raise EstimatorError("the kernel's values are not finite", hint="scale the data")
            size = max(abs(middle(*ends)) for ends in slopes.ends)
            if slopes.gap <= max(target, ROUNDING * size):
                return True
            spent = self.steps >= self.settings.max_steps
            if self.stalled or self.too_coarse or spent or self.cores.abandoned():
                return False
            if len(part.point) <= working_sets.WHOLE:
                self._solve_whole(part, slopes, max(target, ROUNDING * size))
            elif rows and (chosen := self._worth_shrinking(part, slopes, rows, scans)) is not None:
                self._solve_shrunk(part, rows, chosen, max(target, SHRUNK_REDUCTION * slopes.gap))
                scans = 0
            else:
                rows = rows or KernelRows(part.samples, part.memory, self.cores)
                recent, scans = self._round(part, slopes, rows, recent, target), scans + 1
            self._take_stock(part, slopes.gap)

    def _round(
        self, part: _Part, slopes: Slopes, rows: KernelRows, recent: Positions, target: float
    ) -> Positions:
        """Optimises one working set. Gives its free variables, the newest first."""
        box = part.box
        size = working_sets.LARGE_SIZE if rows.symmetric else working_sets.SIZE
        chosen, new = working_sets.next_set(box, slopes, recent, size)
        owners = box.samples[chosen]
        tolerance = max(0.5 * target, ROUND_REDUCTION * slopes.gap)
        change = self._optimise(part, slopes, chosen, rows.block(owners), tolerance, ROUND_STEPS)

        def is_free(which: Positions) -> NDArray[np.bool_]:
            return (box.lower[which] < part.point[which]) & (part.point[which] < box.upper[which])

        moved = np.flatnonzero(change)
        which, inverse = np.unique(owners[moved], return_inverse=True)
        likely = np.bincount(inverse, is_free(chosen[moved])) > 0
        rows.add(part.values, which, np.bincount(inverse, change[moved]), likely)
        recent = np.concatenate([new, recent[: len(chosen) - len(new)]])
        return recent[is_free(recent)]

    def _solve_whole(self, part: _Part, slopes: Slopes, target: float) -> None:
        owners = part.box.samples
        columns = part.samples[owners]
        block = columns.against(columns)
        everything = np.arange(len(owners))
        change = self._optimise(part, slopes, everything, block, target, WHOLE_STEPS)
        part.values[owners] += change @ block

    def _optimise(
        self,
        part: _Part,
        slopes: Slopes,
        chosen: Positions,
        block: Floats,
        tolerance: float,
        limit: int,
    ) -> Floats:
        """Runs SMO on the chosen variables, and gives the change in each."""
        box, before = part.box, part.point[chosen]
        point, gradient = before.copy(), slopes.gradient[chosen]
        edges = np.searchsorted(chosen, box.edges)
        # Only differences within a group matter, and SMO compares numbers by their leading digits.
        for group, ends in enumerate(slopes.ends):
            gradient[edges[group] : edges[group + 1]] -= middle(*ends)
        bounds = box.lower[chosen], box.upper[chosen]
        limit = min(limit, self.settings.max_steps - self.steps)
        steps = smo.optimise(
            block, box.ridge[chosen], gradient, point, *bounds, edges, tolerance, limit
        )
        self.steps += steps
        part.point[chosen] = self.point[part.variables[chosen]] = point
        change = point - before
        if not np.abs(change).max() < RUNAWAY:
            raise EstimatorError(
                "the dual is unbounded: no machine meets every constraint exactly",
                hint="give the penalty a finite value",
            )
        self.stalled = not (np.abs(change) > ROUNDING * np.abs(before)).any() and np.array_equal(
            (point == bounds[0]) | (point == bounds[1]),
            (before == bounds[0]) | (before == bounds[1]),
        )
        return change

    def _worth_shrinking(
        self, part: _Part, slopes: Slopes, rows: KernelRows, scans: int
    ) -> Positions | None:
        """The variables in play, once keeping the others up to date has cost as much as
        the smaller problem will spend on computing its rows afresh."""
        if not self.settings.shrinking or scans < 2:
            return None
        playing = working_sets.in_play(part.box, slopes)
        share = np.count_nonzero(playing) / len(part.samples)
        if share > SHRINK_SHARE:
            return None
        free = np.count_nonzero(np.maximum(slopes.rising, slopes.falling) < np.inf)
        price = 0 if part.samples.linear else free * part.samples.cost * share
        saving = (rows.repeated + scans * SCAN_COST) * (1 - share)
        return np.flatnonzero(playing) if saving >= price else None

    def _solve_shrunk(
        self, part: _Part, rows: KernelRows, chosen: Positions, target: float
    ) -> None:
        box, before = part.box, part.point[chosen]
        kept, owners = np.unique(box.samples[chosen], return_inverse=True)
        edges = np.searchsorted(chosen, box.edges)
        totals = np.array([each.sum() for each in np.split(before, edges[1:-1])])
        smaller = _Part(
            box.taken(chosen, edges, totals)._replace(samples=owners),
            part.samples[kept],
            before.copy(),
            part.values[kept],
            rows.spare(len(kept)),
            part.variables[chosen],
            part.positions[kept],
        )
        self._descend(smaller, target)
        rest = np.delete(np.arange(len(part.samples)), kept)
        change = np.bincount(owners, smaller.point - before)
        moved = np.flatnonzero(change)
        rows.catch_up(part.values, kept[moved], change[moved], rest)
        part.point[chosen], part.values[kept] = smaller.point, smaller.values

    def _take_stock(self, part: _Part, gap: float) -> None:
        self.rounds += 1
        tolerance = self.settings.tolerance
        if self.samples is not self.exact and self.rounds >= 16 and self.rounds.bit_count() == 1:
            self.too_coarse |= self._error(part) > max(gap / 4, tolerance / 2)
        if self.settings.watch:
            self.first_gap = max(self.first_gap, gap)
            share = math.log(self.first_gap / gap) / math.log(self.first_gap / tolerance)
            self.done = max(self.done, share)
            self.settings.watch(self.done)

    def _error(self, part: _Part) -> float:
        """The largest error in Kβ at some of the part's samples, half of them support vectors."""
        support = part.box.samples[np.flatnonzero(part.point)]
        spaced = (each[:: 2 * len(each) // PROBES + 1] for each in (support, part.box.samples))
        probes = np.concatenate(list(spaced))
        exact = self._product(self.exact, self.point, self.exact[part.positions[probes]])
        return float(np.abs(exact - part.values[probes]).max())

    def _product(self, samples: Samples, point: Floats, columns: Samples) -> Floats:
        """Kβ at the columns, from scratch."""
        weights = np.bincount(self.box.samples, point, len(samples))
        support = np.flatnonzero(weights)
        return weighted_sum(samples[support], weights[support], columns, self.cores)
