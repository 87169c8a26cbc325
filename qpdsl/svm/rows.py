"""Weighted sums of kernel rows, in tiles that fit a core's cache, and rows kept for reuse."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from qpdsl.svm import tiles
from qpdsl.svm.cores import Cores
from qpdsl.svm.kernels import Floats, Positions, Samples, Vectors

TILE_BYTES = 600_000
TILE_ROWS = 256
READ_COST = 0.15
GATHER_COST = 1.5
"""Of an entry from the cache, read in order and out of order, in the units of `Samples.cost`."""
WORTH_KEEPING = 0.45
"""Cheaper entries are computed again about as quickly as they are stored and read."""
ALWAYS_KEPT = 3.0
"""Rows of cheaper entries are stored only once there is a sign that they will be used again."""


def weighted_sum(
    rows: Samples,
    weights: Floats,
    columns: Samples,
    cores: Cores,
    keep: Callable[[slice, int, Floats], None] | None = None,
) -> Floats:
    """weights @ K(rows, columns), for a vector or a matrix of weights.

    `keep` is shown each tile, after its rows and its first column.
    """
    if isinstance(rows, Vectors) and isinstance(columns, Vectors) and rows.linear:
        return (columns.points @ (rows.points.T @ weights.T)).T
    total = np.zeros((*weights.shape[:-1], len(columns)))
    if not total.size or not len(rows):
        return total
    work = rows.work(columns)
    entries = TILE_BYTES // np.dtype(rows.dtype).itemsize
    bands = _pieces(len(rows), max(TILE_ROWS, entries // len(columns)))
    parts = [(band, rows[band], np.arange(band.stop - band.start)) for band in bands]
    factors = weights.astype(rows.dtype) if weights.ndim == 2 else weights

    def add_strip(strip: slice) -> None:
        others = columns[strip]
        for band, some, order in parts:
            tile = some.against(others)
            if weights.ndim == 1:
                tiles.add_rows(total[strip], tile, 0, order, weights[band])
            else:
                total[:, strip] += factors[:, band] @ tile
            if keep:
                keep(band, strip.start, tile)

    strips = _pieces(len(columns), entries // bands[0].stop, cores.threads_for(work))
    cores.share(add_strip, strips, work)
    return total


def _pieces(length: int, longest: int, multiple: int = 1) -> list[slice]:
    """Nearly equal slices, so many that threads can share them evenly, in whole SIMD vectors."""
    count = multiple * math.ceil(length / longest / multiple)
    step = 32 * math.ceil(length / count / 32)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


class KernelRows:
    """The kernel matrix of some samples. `memory` holds the rows most recently used."""

    def __init__(self, samples: Samples, memory: Any, cores: Cores) -> None:
        self.samples, self.memory, self.cores = samples, memory, cores
        count, entries = len(samples), memory.view(samples.dtype)
        worth = samples.cost >= WORTH_KEEPING * entries.itemsize / 4 and not samples.linear
        capacity = min(count, len(entries) // count) if worth else 0
        self.table = entries[: capacity * count].reshape(capacity, count)
        self.slot_of = np.full(count, -1)
        self.sample_in = np.full(capacity, -1)
        self.last_used = np.zeros(capacity, np.int64)
        self.seen = np.zeros(count, bool)
        self.symmetric = capacity == count and samples.cost >= ALWAYS_KEPT
        """Whether rows are dear and none is ever pushed out, so that K_ij can serve as K_ji."""
        self.clock = 0
        self.repeated = 0.0
        """What each column has cost so far in rows that had been used before."""

    def block(self, which: Positions) -> Floats:
        """K[which, which]."""
        block = np.empty((len(which), len(which)), self.samples.dtype)
        if self.symmetric:
            if len(fresh := np.unique(which[self.slot_of[which] < 0])):
                self._extend(fresh)
            return self._gathered(block, which)
        columns, cost = self.samples[which], self.samples.cost
        slots = self.slot_of[which] if cost > GATHER_COST else np.full(len(which), -1)
        present, absent = np.flatnonzero(slots >= 0), np.flatnonzero(slots < 0)
        work = len(absent) * len(which) * cost * self.samples.threadsafe
        threads = self.cores.threads_for(work)
        if threads == 1 and not len(present):
            return columns.against(columns)
        tiles.gather(block, present, self.table, slots[present], which)

        def compute(band: slice) -> None:
            block[absent[band]] = columns[absent[band]].against(columns)

        if len(absent):
            self.cores.share(compute, _pieces(len(absent), len(absent), threads), work)
        return block

    def add(self, total: Floats, which: Positions, weights: Floats, likely: Any) -> None:
        """total += weights @ K[which]. `likely` marks the rows that may well be wanted again."""
        self.clock += 1
        slots = self.slot_of[which]
        held = slots >= 0
        if held.any():
            self._add_held(total, slots[held], weights[held])
        fresh = which[~held]
        if not len(fresh):
            return
        again = self.seen[fresh]
        self.seen[fresh] = True
        self.repeated += np.count_nonzero(again) * self.samples.cost
        places = self._admit(fresh, again | likely[~held] | (self.samples.cost >= ALWAYS_KEPT))

        def keep(band: slice, start: int, tile: Floats) -> None:
            tiles.store_rows(self.table, start, places[band], tile)

        keeping = keep if places.max() >= 0 else None
        total += weighted_sum(
            self.samples[fresh], weights[~held], self.samples, self.cores, keeping
        )

    def catch_up(self, total: Floats, which: Positions, weights: Floats, rest: Positions) -> None:
        """As `add`, where only the entries `rest` of the total need come out right."""
        slots = self.slot_of[which]
        held = slots >= 0
        self._add_held(total, slots[held], weights[held])
        fresh, columns = self.samples[which[~held]], self.samples[rest]
        total[rest] += weighted_sum(fresh, weights[~held], columns, self.cores)
        self.repeated = 0.0

    def spare(self, count: int) -> Any:
        """Memory for the matrix of so many samples: what is unused, or else all of it."""
        used = np.count_nonzero(self.sample_in >= 0) * len(self.samples) * self.table.itemsize
        unused = self.memory[math.ceil(used / self.memory.itemsize) :]
        if unused.nbytes >= count**2 * self.table.itemsize:
            return unused
        self.slot_of[:], self.sample_in[:], self.last_used[:] = -1, -1, 0
        return self.memory

    def _extend(self, fresh: Positions) -> None:
        """Stores some rows. Their entries at samples whose own rows are held are only copied."""
        held, others = np.flatnonzero(self.slot_of >= 0), np.flatnonzero(self.slot_of < 0)
        slots = np.arange(len(held), len(held) + len(fresh))
        rows, sources = self.samples[fresh], self.slot_of[held]

        def fill(part: tuple[slice, slice]) -> None:
            copied, computed = part
            tiles.mirror(self.table, slots, fresh, sources[copied], held[copied])
            columns = others[computed]
            tiles.scatter(self.table, slots, columns, rows.against(self.samples[columns]))

        work = len(fresh) * (len(others) * self.samples.cost + len(held) * GATHER_COST)
        width = TILE_BYTES // self.table.itemsize // len(fresh) + 1
        strips = _pieces(len(others), width, self.cores.threads_for(work * rows.threadsafe))
        edges = np.linspace(0, len(held), len(strips) + 1).astype(int)
        parts = list(zip(map(slice, edges, edges[1:]), strips, strict=True))
        self.cores.share(fill, parts, work * rows.threadsafe)
        self.slot_of[fresh], self.sample_in[slots] = slots, fresh

    def _gathered(self, block: Floats, which: Positions) -> Floats:
        rows, slots, work = np.arange(len(which)), self.slot_of[which], block.size * GATHER_COST

        def gather(band: slice) -> None:
            tiles.gather(block, rows[band], self.table, slots[band], which)

        self.cores.share(gather, _pieces(len(rows), len(rows), self.cores.threads_for(work)), work)
        return block

    def _add_held(self, total: Floats, slots: Positions, weights: Floats) -> None:
        self.last_used[slots] = self.clock
        self.repeated += len(slots) * READ_COST
        work = len(slots) * len(total) * READ_COST

        def add_strip(strip: slice) -> None:
            tiles.add_rows(total[strip], self.table, strip.start, slots, weights)

        self.cores.share(add_strip, _pieces(len(total), 32_768, self.cores.threads_for(work)), work)

    def _admit(self, fresh: Positions, wanted: Any) -> Positions:
        """A slot for each wanted row, or −1. Rows used in this round are not pushed out."""
        places = np.full(len(fresh), -1)
        chosen = np.flatnonzero(wanted)[: np.count_nonzero(self.last_used < self.clock)]
        if len(chosen):
            # A stable order fills the memory from its start, so the rest is never touched.
            slots = np.argsort(self.last_used, kind="stable")[: len(chosen)]
            evicted = self.sample_in[slots]
            self.slot_of[evicted[evicted >= 0]] = -1
            self.slot_of[fresh[chosen]] = places[chosen] = slots
            self.sample_in[slots], self.last_used[slots] = fresh[chosen], self.clock
        return places
