"""Slips in many rows, gathered by their likely cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Vector
from qpdsl.verification.findings import Slip
from qpdsl.verification.row_pairs import Change
from qpdsl.verification.tolerance import NEGLIGIBLE, is_shuffle, rounded


class Edit(NamedTuple):
    """What must change in a hand-made half-space to make it the statement's."""

    written: int
    stated: int
    change: Change


def by_cause(
    edits: Iterable[Edit], origin: Callable[[int], Hashable], n: int
) -> list[tuple[Slip, list[Edit]]]:
    """One group for each kind of slip, but typing errors in different constraints stay apart.

    `origin` gives the constraint of a stated half-space, and there are n variables.
    """
    groups: dict[Slip, list[Edit]] = defaultdict(list)
    for edit in edits:
        groups[edit.change.slip].append(edit)

    # Where h is 0, a row that is flipped is also one with the wrong sign in G.
    signs, flips = groups[Slip.ROW_SIGN], groups[Slip.FLIPPED]
    if signs and all(n not in edit.change.columns for edit in signs + flips):
        signs += groups.pop(Slip.FLIPPED)

    by_constraint: dict[Hashable, list[Edit]] = defaultdict(list)
    typos: dict[Hashable, list[Edit]] = defaultdict(list)
    wrong = groups.pop(Slip.WRONG, [])
    misplaced = wrong and is_shuffle(*values_in(wrong))
    for edit in wrong:
        by_constraint[None if misplaced else origin(edit.stated)].append(edit)
    for constraint, group in by_constraint.items():
        typos[common_factor(group) or constraint] += group
    found = [*groups.items(), *((Slip.WRONG, group) for group in typos.values())]
    return [(slip, group) for slip, group in found if group]


def common_factor(edits: list[Edit]) -> float | None:
    """The factor by which every entry is off, as it is when a parameter has the wrong value."""
    found, expected = values_in(edits)
    if (np.abs(expected) <= NEGLIGIBLE).any():
        return None
    ratios = np.unique(rounded(found / expected, 9))
    return float(ratios[0]) if len(ratios) == 1 else None


def values_in(edits: list[Edit]) -> tuple[Vector, Vector]:
    """What was found, and what was expected."""
    changes = [edit.change for edit in edits]
    return np.concatenate([c.found for c in changes]), np.concatenate([c.expected for c in changes])
