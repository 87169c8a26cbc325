"""A job done by qpdsl and by its peers, to be timed in the same run."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

LONG = 15
"""Seconds. A run of this length is not repeated, since noise and imports are lost in it."""


class Comparison(NamedTuple):
    name: str
    ours: Callable[[], object]
    peers: Mapping[str, Callable[[], object]]
    repeats: int = 3


def python(*arguments: object, cwd: Path | None = None, status: int = 0) -> Callable[[], None]:
    """A job that runs Python in a process of its own, which must exit with this status."""

    def job() -> None:
        command = [sys.executable, *map(str, arguments)]
        finished = subprocess.run(command, cwd=cwd, capture_output=True, check=False)
        assert finished.returncode == status, finished.stderr

    return job


def best_time(job: Callable[[], object], repeats: int) -> float:
    """The least of some runs, in seconds. The first also pays for imports and compilation."""
    times: list[float] = []
    while len(times) < repeats and min(times, default=0) < LONG:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
