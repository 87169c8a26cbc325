"""LIBSVM text: on each line a label, then `feature:value` for the features that are not zero."""

from __future__ import annotations

import re

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.tables import Table

MAX_FEATURES = 5_000_000

NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
SAMPLE = re.compile(rf"{NUMBER}(?:\s++\d++:{NUMBER})*+", re.A)
OPENING = re.compile(rf"^[ \t]*{NUMBER}[ \t]+(qid:\d+[ \t]+)?\d+:{NUMBER}(\s|$)", re.M)


def is_libsvm(text: str) -> bool:
    return bool(OPENING.search(text, 0, 10_000))


def read_libsvm(text: str, name: str) -> Table:
    """A sparse table whose columns are `label`, then the features under their numbers."""
    from scipy.sparse import csr_array

    lines = [line.partition("#")[0].strip() for line in re.sub(r"qid:\d+", "", text).split("\n")]
    line_numbers = [number for number, line in enumerate(lines, 1) if line]
    samples = [line for line in lines if line]
    for number, line in zip(line_numbers, samples, strict=True):
        if not SAMPLE.fullmatch(line):
            hint = "write a label and then feature:value pairs, as in -1 3:0.5 7:2"
            raise QpdslError(f"line {number} of {name} is not a LIBSVM sample", hint=hint)
    # With the label as feature -1, the whole file is pairs.
    pairs = np.fromstring("-1 " + " -1 ".join(samples).replace(":", " "), sep=" ").reshape(-1, 2)
    if pairs[:, 0].max() > MAX_FEATURES:
        raise QpdslError(f"{name} has more than the limit of {MAX_FEATURES:,} features")
    features = pairs[:, 0].astype(np.int32)
    first = 0 if (features == 0).any() else 1
    starts = np.append(np.flatnonzero(features < 0), len(features))
    values = csr_array((pairs[:, 1].copy(), np.maximum(features + 1 - first, 0), starts))
    values.sort_indices()
    repeats = np.flatnonzero((np.diff(values.indices) == 0) & (values.indices[1:] > 0))
    if len(repeats):
        number = line_numbers[np.searchsorted(starts, repeats[0], side="right") - 1]
        raise QpdslError(f"line {number} of {name} gives a feature twice")
    return Table(
        name=name,
        headers=(("label", *map(str, range(first, first + values.shape[1] - 1))),),
        values=values,
        words={},
        labels=None,
        aside=frozenset({0}),
        cell=lambda row, _: f"line {line_numbers[row]} of {name} lacks a number",
    )
