"""Which variables to start from, which to work on next, and which to set aside."""

from __future__ import annotations

from typing import Any

import numpy as np

from qpdsl.svm.box import Box, Slopes
from qpdsl.svm.cores import Cores
from qpdsl.svm.kernels import Floats, Positions, Samples
from qpdsl.svm.rows import weighted_sum

SIZE = 512
LARGE_SIZE = 1024
"""Where its block of the kernel matrix is only copied, a larger set saves more than it costs."""
KEPT_SHARE = 0.55
WHOLE = 768
"""So few variables are all one working set."""
LANDMARKS = 128


def starting_point(box: Box, samples: Samples, cores: Cores) -> Floats:
    """A feasible point with few variables off zero, since each of those costs a kernel row."""
    worth_a_guess = len(box.samples) > WHOLE and box.totals.any()
    return box.filled(_rough_gradient(box, samples, cores) if worth_a_guess else box.linear)


def _rough_gradient(box: Box, samples: Samples, cores: Cores) -> Floats:
    """The gradient when each group's total is spread over a few of its variables."""
    weights = np.zeros(len(samples))
    for group, total in zip(box.groups, box.totals, strict=True):
        some = box.samples[group][:: (group.stop - group.start) // LANDMARKS + 1]
        np.add.at(weights, some, total / len(some))
    used = np.flatnonzero(weights)
    return weighted_sum(samples[used], weights[used], samples, cores)[box.samples] + box.linear


def next_set(box: Box, slopes: Slopes, recent: Positions, size: int) -> tuple[Positions, Positions]:
    """The working set in order, and those of it that are new.

    It keeps the first of the `recent` variables, without which successive sets undo each other's
    work, and adds those that most violate the optimality conditions in each direction.
    """
    kept = recent[: int(size * KEPT_SHARE)]
    count = (size - len(kept)) // (2 * len(box.groups))
    chosen = np.zeros(len(box.samples), bool)
    for group in box.groups:
        for slope in (slopes.rising[group], slopes.falling[group]):
            steepest = np.argpartition(slope, count)[:count] if count < len(slope) else slice(None)
            chosen[group][steepest] |= slope[steepest] < np.inf
    chosen[kept] = False
    new = np.flatnonzero(chosen)
    return np.sort(np.concatenate([kept, new])), new


def in_play(box: Box, slopes: Slopes) -> Any:
    """Marks the variables that have a partner with which to lower the objective."""
    marks = np.empty(len(box.samples), bool)
    for group, (greatest, least) in zip(box.groups, slopes.ends, strict=True):
        marks[group] = (slopes.rising[group] <= greatest) | (slopes.falling[group] <= -least)
    return marks
