"""Telling the user, on standard error, how a long run is going. A short one says nothing."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

QUIET_SECONDS = 2.0
LOG_SECONDS = 10.0
"""The time between lines, where standard error is not a terminal."""


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives the function to call with what is being done."""
    start, done, latest = time.monotonic(), threading.Event(), ["working"]

    def line() -> str:
        return f"{time.monotonic() - start:.0f} s: {latest[0]}"

    def show() -> None:
        if done.wait(QUIET_SECONDS):
            return
        if not sys.stderr.isatty():
            click.echo(line(), err=True)
            while not done.wait(LOG_SECONDS):
                click.echo(line(), err=True)
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(line())) as status:
            while not done.wait(0.2):
                status.update(Text(line()))

    def report(activity: str) -> None:
        latest[0] = activity

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        done.set()
        thread.join()
