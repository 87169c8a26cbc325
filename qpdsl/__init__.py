"""Convex quadratic problems as they stand on paper, turned into cvxopt matrices and checked."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qpdsl.diagnostics import QpdslError

if TYPE_CHECKING:
    from qpdsl.api.capture import capture
    from qpdsl.api.form import StandardForm
    from qpdsl.api.pictures import plot
    from qpdsl.api.problem import Problem
    from qpdsl.api.reading import load, parse
    from qpdsl.api.result import Result
    from qpdsl.api.sweep import sweep
    from qpdsl.api.templates import template
    from qpdsl.api.verdict import Verdict

__all__ = [
    "Problem",
    "QpdslError",
    "Result",
    "StandardForm",
    "Verdict",
    "capture",
    "load",
    "parse",
    "plot",
    "sweep",
    "template",
]

# Each name is imported when it is first used, so that a small command pays for nothing else.
_HOMES = {
    "Problem": "problem",
    "Result": "result",
    "StandardForm": "form",
    "Verdict": "verdict",
    "capture": "capture",
    "load": "reading",
    "parse": "reading",
    "plot": "pictures",
    "sweep": "sweep",
    "template": "templates",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qpdsl' has no attribute {name!r}")
    return getattr(import_module(f"qpdsl.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext qpdsl` calls this, and gives a notebook the `%%qp` cell."""
    from qpdsl.notebook.magic import Statements

    shell.register_magics(Statements)
