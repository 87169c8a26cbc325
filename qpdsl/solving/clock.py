"""The time that a solve has left, and who hears how it is going."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import NamedTuple

Progress = Callable[[str], None]


class OutOfTime(Exception):
    pass


class Clock(NamedTuple):
    deadline: float = math.inf
    progress: Progress | None = None

    @classmethod
    def start(cls, seconds: float | None, progress: Progress | None = None) -> Clock:
        return cls(math.inf if seconds is None else time.monotonic() + seconds, progress)

    @property
    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    def report(self, activity: str) -> None:
        if self.progress:
            self.progress(activity)

    def begin(self, activity: str) -> None:
        """Reports the next piece of work, if there is time to start it."""
        if self.remaining <= 0:
            raise OutOfTime
        self.report(activity)
