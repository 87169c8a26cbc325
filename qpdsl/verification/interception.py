"""Listening in on calls of cvxopt's solvers."""

from __future__ import annotations

import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import BLOCKS
from qpdsl.verification.hand import Hand, hand_of

Call = Hand | QpdslError
"""The matrices of one call, or why they cannot be judged."""
Listener = Callable[[Call], None]

SOLVERS = ("qp", "lp", "coneqp", "conelp")

_own: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())
_inside: ContextVar[bool] = ContextVar("inside a solver", default=False)


class Wiretap:
    """cvxopt's solvers stay wrapped for as long as anyone, in any thread, is listening.

    `qp` and `lp` end in `coneqp` and `conelp`, so wrapping those too catches a call through a name
    that was imported earlier.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.listeners: list[Listener] = []
        self.originals: list[tuple[Any, str, Any]] = []

    def add(self, listener: Listener) -> None:
        from cvxopt import coneprog, solvers

        with self.lock:
            if not self.listeners:
                modules = (solvers, coneprog)
                self.originals = [(m, name, getattr(m, name)) for m in modules for name in SOLVERS]
                for module, name, solver in self.originals:
                    setattr(module, name, self.wrapped(solver))
            self.listeners.append(listener)

    def remove(self, listener: Listener) -> None:
        with self.lock:
            self.listeners.remove(listener)
            for module, name, solver in () if self.listeners else self.originals:
                setattr(module, name, solver)

    def wrapped(self, solver: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(solver)
        def tapped(*arguments: Any, **keywords: Any) -> Any:
            # A thread that has no listener of its own may be working for any of them.
            if not _inside.get() and (listeners := _own.get() or tuple(self.listeners)):
                call = recorded(inspect.signature(solver).bind(*arguments, **keywords).arguments)
                for listener in listeners:
                    listener(call)
            with unheard():
                return solver(*arguments, **keywords)

        return tapped


_wiretap = Wiretap()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Gives the listener each call in the block, before the solver gets it."""
    _wiretap.add(listener)
    tokens = _own.set((*_own.get(), listener)), _inside.set(False)
    try:
        yield
    finally:
        _own.reset(tokens[0])
        _inside.reset(tokens[1])
        _wiretap.remove(listener)


@contextmanager
def unheard() -> Iterator[None]:
    token = _inside.set(True)
    try:
        yield
    finally:
        _inside.reset(token)


def recorded(arguments: dict[str, Any]) -> Call:
    """A copy of the matrices, since the caller may go on to change them."""
    try:
        hand = hand_of({name: arguments.get(name) for name in (*BLOCKS, "c", "dims")}, called=True)
    except QpdslError as error:
        return error
    ignored = [name for name in arguments.get("kwargs", ()) if name != "options"]
    notes = [f"cvxopt ignores these keywords in silence: {', '.join(ignored)}."] if ignored else []
    copies = {name: block.copy() for name, block in hand.blocks.items()}
    return replace(hand, blocks=copies).noting(*notes)
