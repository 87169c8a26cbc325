"""Hand-made matrices from a file: arrays, MATLAB or LaTeX text, an LP file, or a script."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.formats.array_files import holds_arrays, read_arrays
from qpdsl.formats.files import MODEL_SUFFIXES, FilePath, read_text
from qpdsl.verification.hand import NAMES, Hand, hand_from, hand_of
from qpdsl.verification.matrix_text import read_matrix_text
from qpdsl.verification.scripts import TIME_LIMIT, run_script

SAVED_WITH_A_FORM = ("sign", "offset")
NOT_MATRICES = {
    ".ipynb": ("a notebook", "export it as a Python script, or use qpdsl.capture() inside it"),
    ".qp": ("a statement", "for a dual, use --dual or verify_dual; else save its matrices first"),
}


def read_hand(path: FilePath, call: int = 1, time_limit: float = TIME_LIMIT) -> Hand:
    """`call` picks one of a program's calls of the solver, counting from 1."""
    suffix = Path(path).suffix.lower()
    if suffix == ".py":
        return run_script(path, call, time_limit)
    if suffix in NOT_MATRICES:
        what, hint = NOT_MATRICES[suffix]
        raise QpdslError(f"{path} is {what}, not matrices or a script", hint=hint)
    if suffix in MODEL_SUFFIXES:
        from qpdsl.formats.lp_files import read_lp

        return hand_from(read_lp(path))
    if holds_arrays(path):
        return among(read_arrays(path), path)
    return among(read_matrix_text(Source(read_text(path), str(path)), call), path)


def among(values: Mapping[str, Any], path: FilePath) -> Hand:
    """A file may hold other things too: sizes, data, steps on the way."""
    known = {name: value for name, value in values.items() if name in NAMES}
    for block, rivals in (("P", "HQ"), ("q", "fcp")):
        if block in known:
            known = {name: value for name, value in known.items() if name not in tuple(rivals)}
    others = [name for name in values if name not in (*known, *SAVED_WITH_A_FORM)]
    if not known:
        hint = "name them P, q, G, h, A, b, or as for quadprog"
        raise QpdslError(f"{path} has none of a standard form's matrices", hint=hint)
    notes = [f"Not taken as matrices of the form: {', '.join(others)}."] if others else []
    return hand_of(known).noting(*notes)
