"""Telling the user, on standard error, how a long run is going. A short one says nothing."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

QUIET_SECONDS = 2.0
TERMINAL_SECONDS, LOG_SECONDS = 0.5, 10.0
"""The time between updates: of one line on a terminal, and by further lines anywhere else."""
ERASE_LINE = "\r\x1b[K"


class Reporter:
    """Call it with what is being done: a stage, and after a comma any detail of it."""

    def __init__(self) -> None:
        self.start, self.activity = time.monotonic(), "working"
        self.terminal, self.speaking = sys.stderr.isatty(), False

    def __call__(self, activity: str) -> None:
        new_stage = activity.partition(",")[0] != self.activity.partition(",")[0]
        self.activity = activity
        # A solver that holds the interpreter's lock also stops the thread that would show this.
        if new_stage and self.speaking:
            self.show()

    def show(self) -> None:
        line = f"{time.monotonic() - self.start:.0f} s: {self.activity}"
        click.echo(ERASE_LINE * self.terminal + line, err=True, nl=not self.terminal)

    def keep_showing(self, done: threading.Event) -> None:
        pause = QUIET_SECONDS
        while not done.wait(pause):
            self.speaking, pause = True, TERMINAL_SECONDS if self.terminal else LOG_SECONDS
            self.show()


@contextmanager
def progress() -> Iterator[Reporter]:
    reporter, done = Reporter(), threading.Event()
    thread = threading.Thread(target=reporter.keep_showing, args=(done,), daemon=True)
    thread.start()
    try:
        yield reporter
    finally:
        done.set()
        thread.join()
        if reporter.speaking and reporter.terminal:
            click.echo(ERASE_LINE, err=True, nl=False)
