"""From a text or a file to a problem."""

from __future__ import annotations

from os import PathLike, fspath
from pathlib import Path
from typing import Any

from qpdsl.api.problem import Problem
from qpdsl.diagnostics import QpdslError, Source
from qpdsl.formats.files import MODEL_SUFFIXES, read_text


def parse(text: str, /, **data: Any) -> Problem:
    """The problem that a statement in plain text, Unicode or LaTeX describes.

    Data are numbers, sequences, dicts, NumPy or SciPy arrays and pandas objects. A string is a
    definition, as after `where`: `K="K(u, v) = u'v"`.
    """
    if not isinstance(text, str):
        hint = "give it the statement itself, or read a file with qpdsl.load"
        raise QpdslError(f"parse takes text, not {type(text).__name__}", hint=hint)
    return Problem.from_source(Source(text), data)


def load(path: str | PathLike[str], /, **data: Any) -> Problem:
    """The problem in a file: LP, MPS or QPS by its suffix, and otherwise a statement."""
    if Path(path).suffix.lower() in MODEL_SUFFIXES:
        from qpdsl.formats.lp_files import read_lp

        return Problem.from_form(read_lp(path))
    return Problem.from_source(Source(read_text(path), fspath(path)), data)
