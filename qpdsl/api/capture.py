"""Matrices that are built deep inside someone's code, caught on their way to cvxopt."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qpdsl.verification.interception import Call


@contextmanager
def capture() -> Iterator[list[Call]]:
    """Records each call of `cvxopt.solvers.qp`, `lp`, `coneqp` or `conelp` inside the block.

    The calls are solved as usual. Give one of them to `Problem.verify`, or the list for its first.
    """
    from qpdsl.verification.interception import listening

    calls: list[Call] = []
    with listening(calls.append):
        yield calls
