"""Which hand-made row was meant to be which row of the statement, and what went wrong in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Indices, Mask, Matrix, Vector
from qpdsl.verification.findings import Slip
from qpdsl.verification.halfspaces import Halfspaces, keys_of, nearest, probes
from qpdsl.verification.tolerance import (
    Precision,
    are_comparable,
    is_rounding,
    plain_factor,
    side_by_side,
)

MAX_PAIRED_ENTRIES = 200_000
"""Up to here every pair of rows is tried. Beyond it, each row tries a few likely partners."""

COSTS = {Slip.ROUNDED: 0.1, Slip.FLIPPED: 0.8, Slip.ROW_SIGN: 1.0, Slip.WRONG: 1.2}
RESCALING_COST = 0.3


class Change(NamedTuple):
    """Entries of a hand-made row that share a slip. The column after the last is the bound."""

    slip: Slip
    columns: Indices
    expected: Vector
    found: Vector


class Pair(NamedTuple):
    stated: int
    written: int
    changes: tuple[Change, ...]


class Entries(NamedTuple):
    """The entries of many pairs of rows, one pair after another."""

    pair: Indices
    column: Indices
    expected: Vector
    found: Vector
    lengths: Vector
    """Of each pair's stated row."""

    def tally(self, which: Mask) -> Indices:
        return np.bincount(self.pair[which], minlength=len(self.lengths))

    def classified(self, factors: Vector, precision: Precision) -> tuple[Mask, Mask, Mask]:
        """The entries that are right, rounded and negated, if each row was scaled by its factor."""
        factor = factors[self.pair]
        allowance = precision.allowance(self.expected, self.lengths[self.pair])
        right = np.abs(self.found / factor - self.expected) <= allowance
        negated = ~right & (np.abs(self.found / factor + self.expected) <= allowance)
        # At a factor of 1.0004, the 1 of x ≤ 2.501 would pass for a rounding, and 2.501 for right.
        plain = np.isclose(plain_factor(factors), factors, rtol=precision.relative, atol=0)
        plain |= self.tally(right & (np.abs(self.found) == 1)) > 0  # Divided by one of its entries.
        rounded = ~right & plain[self.pair] & is_rounding(self.found, factor * self.expected)
        return right, rounded, negated


def paired(
    stated: Halfspaces, written: Halfspaces, equalities: bool, precision: Precision
) -> Iterator[Pair]:
    """Pairs, the most alike first. Rows that have too little in common stay single."""
    if not len(stated) or not len(written):
        return
    first, second = candidates(stated, written)
    rows = side_by_side(stated.homogeneous[first], written.homogeneous[second])
    entries, n = Entries(*rows, stated.lengths[first]), stated.normals.shape[1]
    factors = np.array(likely_factors(entries))
    costs = np.array([costs_at(entries, c, n, equalities, precision) for c in factors])
    factor, cost = factors[costs.argmin(axis=0), np.arange(len(first))], costs.min(axis=0)
    right, rounded, negated = entries.classified(factor, precision)
    starts = np.searchsorted(entries.pair, np.arange(len(first) + 1))
    taken: set[tuple[str, int]] = set()
    for k in np.lexsort((np.abs(stated.rows[first] - written.rows[second]), cost.round(6))):
        ends = {("stated", first[k]), ("written", second[k])}
        if cost[k] == np.inf:
            break
        if ends & taken:
            continue
        taken |= ends
        span = slice(starts[k], starts[k + 1])
        flipped = factor[k] < 0 and not equalities
        differing = ~(right[span] | rounded[span])
        slips = {
            Slip.FLIPPED: ~differing & flipped,
            Slip.ROUNDED: rounded[span] & (not flipped),
            Slip.ROW_SIGN if (negated[span] == differing).all() else Slip.WRONG: differing,
        }
        expected = entries.expected[span] * (-factor[k] if flipped else factor[k])
        changes = (
            Change(slip, entries.column[span][at], expected[at], entries.found[span][at])
            for slip, at in slips.items()
            if at.any()
        )
        yield Pair(int(first[k]), int(second[k]), tuple(changes))


def candidates(stated: Halfspaces, written: Halfspaces) -> tuple[Indices, Indices]:
    s, w = len(stated), len(written)
    if s * (written.normals.nnz + w) + w * stated.normals.nnz <= MAX_PAIRED_ENTRIES:
        return np.divmod(np.arange(s * w), w)

    def outlines(spaces: Halfspaces) -> list[Matrix]:
        """What survives a change of sign, of the bound, of values, and of all but the place."""
        R = probes(spaces.normals.shape[1])
        sizes = keys_of(abs(spaces.unit) @ R, np.abs(spaces.offsets))
        return [sizes, spaces.keys[:, :-1], (spaces.normals != 0) @ R, spaces.rows[:, None]]

    views = list(zip(outlines(stated), outlines(written), strict=True))
    codes = [np.arange(s) * w + nearest(ours, theirs)[1] for ours, theirs in views]
    codes += [nearest(theirs, ours)[1] * w + np.arange(w) for ours, theirs in views]
    return np.divmod(np.unique(np.concatenate(codes)), w)


def likely_factors(entries: Entries) -> list[Vector]:
    """±1, and the ratios at each pair's first, middle and last shared entry, and at a written 1."""
    shared = are_comparable(entries.expected, entries.found)
    ratios = np.append(np.abs(entries.found[shared] / entries.expected[shared]), 1.0)
    counts = entries.tally(shared)
    starts = np.cumsum(counts) - counts
    found = [ratios[np.where(counts, starts + k, -1)] for k in (0, counts // 2, counts - 1)]
    at_one, ones = np.ones(len(counts)), shared & (np.abs(entries.found) == 1)
    at_one[entries.pair[ones]] = 1 / np.abs(entries.expected[ones])
    sizes = [np.ones(len(counts)), *found, plain_factor(found[0]), at_one]
    return [sign * size for sign in (1, -1) for size in sizes]


def costs_at(
    entries: Entries, factors: Vector, n: int, equalities: bool, precision: Precision
) -> Vector:
    """What it takes to explain each pair at its factor, or infinity where that is far-fetched."""
    right, rounded, negated = entries.classified(factors, precision)
    in_normal, shared = entries.column < n, (entries.expected != 0) & (entries.found != 0)
    agreeing = right | rounded
    same, signs = entries.tally(agreeing), entries.tally(negated)
    wrong, turned = entries.tally(~agreeing & ~negated), factors < 0
    rescaled = ~np.isclose(np.abs(factors) if not equalities else factors, 1)
    cost = (
        np.where(wrong, COSTS[Slip.WRONG] * (wrong + signs), COSTS[Slip.ROW_SIGN] * (signs > 0))
        + 0.1 * entries.tally(~agreeing & in_normal) / (same + signs + wrong + 1)
        + COSTS[Slip.ROUNDED] * (entries.tally(rounded) > 0)
        + COSTS[Slip.FLIPPED] * (turned & (not equalities))
        + RESCALING_COST * rescaled
    )
    one_pattern = (entries.tally(in_normal & ~shared) == 0) & (entries.tally(in_normal) >= 3)
    evidence = same - (turned & (not equalities)) - (rescaled & (wrong + signs > 1))
    believable = (wrong == 0) | (evidence >= wrong + signs)
    believable |= one_pattern & ~turned & (same > rescaled)
    blank = entries.tally(in_normal & (entries.found != 0)) == 0
    overlapping = (entries.tally(in_normal & shared) > 0) | (blank & ~rescaled)
    return np.where(believable & overlapping, cost, np.inf)
