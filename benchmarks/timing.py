"""A job done by qpdsl and by its peers, to be timed in the same run."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

LONG = 15
"""Seconds. A run of this length is not repeated, since noise and imports are lost in it."""


class Comparison(NamedTuple):
    name: str
    ours: Callable[[], object]
    peers: Mapping[str, Callable[[], object]]
    repeats: int = 3


def best_time(job: Callable[[], object], repeats: int) -> float:
    """The least of some runs, in seconds. The first also pays for imports and compilation."""
    times: list[float] = []
    while len(times) < repeats and min(times, default=0) < LONG:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
