"""Work is first done without its huge arrays, so that a fault anywhere in it costs no memory.

In a rehearsal, asking for room for a huge array raises `HugeError`. A formula is then tried in
slabs that are not kept, and a term is left out. Work that asks for none is done only once.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import TypeVar

HUGE = 100_000_000
"""Entries. An array of fewer, and one more for what it is made from, stay within 2 GB."""

SLAB = 1 << 19

Item = TypeVar("Item")
Result = TypeVar("Result")


class HugeError(Exception):
    """Something is put off until the rehearsal is over. It never reaches a user."""


class Rehearsal:
    def __init__(self) -> None:
        self.is_over = False
        self.put_off = 0
        """The entries of the last array that was put off, if any was."""
        self.tried: set[Hashable] = set()
        """The formulas that have passed in slabs, each with the shape of its grid."""


CURRENT: ContextVar[Rehearsal | None] = ContextVar("rehearsal", default=None)


def rehearsed(work: Callable[[], Result]) -> Result:
    """The result of the work, which is done again in full if anything was put off."""
    if CURRENT.get():
        return work()
    token = CURRENT.set(rehearsal := Rehearsal())
    try:
        with suppress(HugeError):
            result = work()
            if not rehearsal.put_off:
                return result
            del result
        rehearsal.is_over = True
        return work()
    finally:
        CURRENT.reset(token)


def put_off_if_huge(entries: int) -> None:
    if entries > HUGE and (rehearsal := CURRENT.get()) and not rehearsal.is_over:
        rehearsal.put_off = entries
        raise HugeError


def put_off_if_incomplete() -> None:
    """For what would be misjudged with a term left out, as convexity would."""
    if rehearsal := CURRENT.get():
        put_off_if_huge(rehearsal.put_off)


def slab_share() -> float:
    """How much of the array that has just been put off makes a slab."""
    rehearsal = CURRENT.get()
    assert rehearsal
    return SLAB / rehearsal.put_off


def unless_huge(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, without the items that a rehearsal puts off."""
    for item in items:
        try:
            yield work(item)
        except HugeError:
            continue
