"""Sharing work among the cores.

Our threads each run whole tiles, product and exponential together, so BLAS is held to one thread
meanwhile. There are as many as BLAS was allowed, which respects OMP_NUM_THREADS and joblib.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")

WORTH_A_THREAD = 150_000
"""The least work that repays waking a thread, in the units of `Samples.cost`."""


class Cores(NamedTuple):
    threads: int = 1
    pool: ThreadPoolExecutor | None = None
    abandoned: Callable[[], bool] = lambda: False
    """Whether the job has ended in another thread, by an error or by Ctrl-C."""

    def alone(self) -> Cores:
        """For a task that is itself one of those shared."""
        return Cores(abandoned=self.abandoned)

    def share(self, task: Callable[[Item], object], items: Sequence[Item], work: float) -> None:
        """Runs the task on every item. Each thread, this one too, takes the next that is left."""
        waiting = list(reversed(items))

        def drain() -> None:
            try:
                for item in _popped(waiting):
                    task(item)
            finally:
                waiting.clear()

        helpers = min(self.threads_for(work), len(items)) - 1
        running = [self.pool.submit(drain) for _ in range(helpers)] if self.pool else []
        drain()
        for helper in running:
            if not helper.cancel():
                helper.result()

    def threads_for(self, work: float) -> int:
        return max(1, int(min(self.threads, work / WORTH_A_THREAD)))


ONE_CORE = Cores()


@contextmanager
def all_cores(work: float) -> Iterator[Cores]:
    """The cores for a job. A small one is not worth starting threads for."""
    if work < 10 * WORTH_A_THREAD:
        yield ONE_CORE
        return
    with _BLAS.held() as threads, ThreadPoolExecutor(max(1, threads - 1)) as pool:
        ended = threading.Event()
        try:
            yield Cores(threads, pool, ended.is_set)
        finally:
            ended.set()


def _popped(items: list[Item]) -> Iterator[Item]:
    while True:
        try:
            yield items.pop()
        except IndexError:
            return


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """The limit is the whole process's, so of jobs that overlap only the last may lift it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0

    @contextmanager
    def held(self) -> Iterator[int]:
        """Holds BLAS to one thread, and gives the number that it had."""
        with self.lock:
            if not self.holders:
                self.threads = min((each["num_threads"] for each in _libraries().info()), default=1)
                self.limit = _libraries().limit(limits=1)
            self.holders += 1
        try:
            yield self.threads
        finally:
            with self.lock:
                self.holders -= 1
                if not self.holders:
                    self.limit.restore_original_limits()


_BLAS = _BlasLimit()
