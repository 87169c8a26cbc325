"""Compiled loops over tiles of the kernel matrix, written so that they vectorise.

Indices are unsigned where a loop starts at an offset: numba would otherwise allow for negative
ones, and read the entries one by one.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "nsz"})


def _series(degree: int, dtype: Any) -> tuple[Any, ...]:
    """2^x on [−½, ½] as 1 + x p(x), which is exact at 0. These are p's terms, highest first."""
    nodes = np.polynomial.chebyshev.chebpts1(2 * degree) / 2
    return tuple(np.polyfit(nodes, np.expm1(math.log(2) * nodes) / nodes, degree - 1).astype(dtype))


SINGLE_SERIES = _series(6, np.float32)
DOUBLE_SERIES = _series(11, np.float64)


@compiled
def place(out: Any, x: Any, centre: Any, scale: float) -> None:
    """out = (x − centre) · scale, rounded to the precision of `out` only at the end."""
    for r in range(x.shape[0]):
        for c in range(x.shape[1]):
            out[r, c] = (x[r, c] - centre[c]) * scale


@compiled
def exp2_single(tile: Any, row_offsets: Any, column_offsets: Any) -> None:
    """Each entry becomes 2^(entry + its offsets), at most 1 and never subnormal."""
    for r in range(tile.shape[0]):
        offset = row_offsets[r]
        for c in range(tile.shape[1]):
            x = min(max(tile[r, c] + offset + column_offsets[c], np.float32(-100)), np.float32(0))
            whole = np.rint(x)
            series = np.float32(0)
            for term in SINGLE_SERIES:
                series = (series + term) * (x - whole)
            power = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
            tile[r, c] = series * power + power


@compiled
def exp2_double(tile: Any, row_offsets: Any, column_offsets: Any) -> None:
    for r in range(tile.shape[0]):
        offset = row_offsets[r]
        for c in range(tile.shape[1]):
            x = min(max(tile[r, c] + offset + column_offsets[c], -900.0), 0.0)
            whole = np.rint(x)
            series = 0.0
            for term in DOUBLE_SERIES:
                series = (series + term) * (x - whole)
            power = np.int64((np.int64(np.int32(whole)) + 1023) << 52).view(np.float64)
            tile[r, c] = series * power + power


@compiled
def raise_to(tile: Any, row_offsets: Any, column_offsets: Any, degree: int) -> None:
    """Each entry becomes (entry + its offsets)^degree, by repeated squaring."""
    base = np.empty_like(column_offsets)
    for r in range(tile.shape[0]):
        offset = row_offsets[r]
        for c in range(tile.shape[1]):
            value = tile[r, c] + offset + column_offsets[c]
            base[c] = value * value
            tile[r, c] = value if degree & 1 else np.float32(1)
        remaining = degree >> 1
        while remaining:
            if remaining & 1:
                for c in range(tile.shape[1]):
                    tile[r, c] *= base[c]
            remaining >>= 1
            if remaining:
                for c in range(tile.shape[1]):
                    base[c] *= base[c]


@compiled
def add_rows(out: Any, table: Any, start: int, rows: Any, weights: Any) -> None:
    """out += Σ_r weights_r · table[rows_r, start:], in double precision, four rows a pass."""
    first, whole = np.uint64(start), len(rows) - len(rows) % 4
    for r in range(0, whole, 4):
        i, j, k, l = rows[r], rows[r + 1], rows[r + 2], rows[r + 3]
        a, b, c, d = weights[r], weights[r + 1], weights[r + 2], weights[r + 3]
        for t in range(np.uint64(len(out))):
            s = first + t
            out[t] += a * table[i, s] + b * table[j, s] + c * table[k, s] + d * table[l, s]
    for r in range(whole, len(rows)):
        i, a = rows[r], weights[r]
        for t in range(np.uint64(len(out))):
            out[t] += a * table[i, first + t]


@compiled
def store_rows(table: Any, start: int, slots: Any, tile: Any) -> None:
    """Row r of the tile goes to table[slots_r, start:], unless its slot is negative."""
    for r in range(len(slots)):
        slot = slots[r]
        if slot >= 0:
            for t in range(np.uint64(tile.shape[1])):
                table[slot, np.uint64(start) + t] = tile[r, t]


@compiled
def gather(out: Any, rows: Any, table: Any, slots: Any, columns: Any) -> None:
    """out[rows_r, c] = table[slots_r, columns_c]."""
    for r in range(len(rows)):
        row, slot = rows[r], slots[r]
        for c in range(len(columns)):
            out[row, c] = table[slot, np.uint64(columns[c])]


@compiled
def scatter(table: Any, slots: Any, columns: Any, tile: Any) -> None:
    """table[slots_r, columns_c] = tile[r, c]."""
    for r in range(len(slots)):
        row = table[slots[r]]
        for c in range(len(columns)):
            row[np.uint64(columns[c])] = tile[r, c]


@compiled
def mirror(table: Any, slots: Any, samples: Any, sources: Any, columns: Any) -> None:
    """table[slots_r, columns_c] = table[sources_c, samples_r], a few source rows at a time."""
    for start in range(0, len(columns), 16):
        stop = min(start + 16, len(columns))
        for r in range(len(slots)):
            row, sample = table[slots[r]], np.uint64(samples[r])
            for c in range(start, stop):
                row[np.uint64(columns[c])] = table[np.uint64(sources[c]), sample]
