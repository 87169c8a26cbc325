"""Sharing work among the cores.

Our threads each run whole tiles, product and exponential together, so BLAS is held to one thread
meanwhile. There are as many as BLAS was allowed, which respects OMP_NUM_THREADS and joblib.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")

WORTH_A_THREAD = 150_000
"""The least work that repays waking a thread, in the units of `Samples.cost`."""
_TAKEN = threading.Lock()
"""BLAS's limit may be the whole process's, so one job at a time sets and restores it."""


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
    """The cores for a job, unless it is too small to repay threads or another job has them."""
    with ExitStack() as stack:
        if work < 10 * WORTH_A_THREAD or not _TAKEN.acquire(blocking=False):
            yield ONE_CORE
            return
        stack.callback(_TAKEN.release)
        threads = _blas_threads(default=os.cpu_count() or 1)
        one_each = partial(_libraries().limit, limits=1)
        stack.enter_context(one_each())
        # The limit has no effect while another thread controls BLAS, whose threads then serve.
        if threads == 1 or _blas_threads(default=1) > 1:
            yield ONE_CORE
            return
        # Some libraries keep a limit for each thread.
        pool = stack.enter_context(ThreadPoolExecutor(threads - 1, initializer=one_each))
        ended = threading.Event()
        stack.callback(ended.set)
        yield Cores(threads, pool, ended.is_set)


def _popped(items: list[Item]) -> Iterator[Item]:
    while True:
        try:
            yield items.pop()
        except IndexError:
            return


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _blas_threads(default: int) -> int:
    """The most that any library has, since cvxopt brings one that is built without threads."""
    return max((each["num_threads"] for each in _libraries().info()), default=default)
