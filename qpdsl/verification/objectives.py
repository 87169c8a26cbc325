"""The differences between two objectives, as the fewest mistakes.

A theory says how the hand-made objective came from the statement's: scaled, with a part of P
doubled, with a ridge. What it leaves unexplained is a slip in single entries. The theory that needs
the fewest slips in all is the one reported.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Indices, Mask, Matrix, StandardForm, Vector, dense, largest
from qpdsl.verification.findings import Cells, Finding, Slip, blocks_of
from qpdsl.verification.tolerance import (
    NEGLIGIBLE,
    Precision,
    are_comparable,
    commonest,
    is_rounding,
    is_shuffle,
    plain_factor,
    rounded,
    side_by_side,
)

SQUARE, CROSS, LINEAR = PARTS = range(3)

SAMPLE = 400
"""The entries of each part on which theories are ranked. The best is then held to every entry."""

SMALL_RIDGE = 1e-5
RESCALING_COST = 0.3
SHUFFLE_COST = 1.4

DOUBLINGS = {
    (1.0, 1.0): None,
    (0.5, 0.5): Slip.P_FACTOR,
    (2.0, 2.0): Slip.P_FACTOR,
    (0.5, 1.0): Slip.SQUARE_FACTOR,
    (2.0, 1.0): Slip.SQUARE_FACTOR,
    (1.0, 2.0): Slip.CROSS_FACTOR,
    (1.0, 0.5): Slip.CROSS_FACTOR,
}
"""By the factors on P's diagonal and off it."""


class Coefficients(NamedTuple):
    """P's diagonal, what either form has below it, and q, in the statement's order."""

    part: Indices
    row: Indices
    column: Indices
    expected: Vector
    found: Vector
    allowance: Vector
    harmless: Vector
    """What was written besides `found`, and vanishes where the equalities hold."""

    @classmethod
    def of(
        cls, statement: StandardForm, P: Matrix, q: Vector, precision: Precision
    ) -> Coefficients:
        if sp.issparse(statement.P) and sp.issparse(P):
            rows, columns, ours, theirs = side_by_side(sp.tril(statement.P, -1), sp.tril(P, -1))
        else:
            own, other = dense(statement.P), dense(P)
            below = np.tril((own != 0) | (other != 0), -1)
            (rows, columns), ours, theirs = below.nonzero(), own[below], other[below]
        each = np.arange(len(q))
        part = np.repeat(PARTS, [len(each), len(rows), len(each)])
        expected = np.concatenate([statement.P.diagonal(), ours, statement.q])
        found = np.concatenate([P.diagonal(), theirs, q])
        sizes = np.repeat([largest(statement.P), largest(statement.q)], [2, 1])
        scales = np.where(sizes, np.maximum(sizes, 1e-4 * sizes.max()), sizes.max())
        places = np.concatenate([each, rows, each]), np.concatenate([each, columns, each])
        allowance = precision.allowance(expected, scales[part])
        return cls(part, *places, expected, found, allowance, np.zeros(len(part)))

    def sampled(self) -> Coefficients:
        ends = np.searchsorted(self.part, range(len(PARTS) + 1))
        steps = [
            np.arange(ends[k], ends[k + 1], (ends[k + 1] - ends[k]) // SAMPLE + 1) for k in PARTS
        ]
        return self.at(np.concatenate(steps))

    def at(self, which: Mask | Indices) -> Coefficients:
        return Coefficients._make(field[which] for field in self)


class Theory(NamedTuple):
    factor: float
    """Negative if the whole objective has the wrong sign."""
    doubling: tuple[float, float] = (1.0, 1.0)
    ridge: float = 0.0


Suspect = tuple[Slip, Mask, float]
"""A slip, the coefficients that it touched, and its cost."""


def objective_findings(
    coefficients: Coefficients, maximises: bool, order: Indices, precision: Precision
) -> list[Finding]:
    def cost(theory: Theory) -> float:
        slips = suspects(sample, theory, maximises, precision)
        return sum(cost for *_, cost in slips) + RESCALING_COST * (abs(theory.factor) != 1)

    sample = coefficients.sampled()
    best, least = Theory(1.0), np.inf
    for floor, theory in sorted(theories(sample), key=lambda ranked: ranked[0]):
        if floor >= least:
            break
        if (total := cost(theory)) < least:
            best, least = theory, total
    scale, findings = abs(best.factor), []
    for slip, which, price in suspects(coefficients, best, maximises, precision):
        cells = cells_of(coefficients, which, scale, order)
        detail = f"{best.ridge * scale:.3g}" if slip in (Slip.RIDGE, Slip.SMALL_RIDGE) else ""
        findings.append(Finding(slip, blocks_of(cells), price, cells, factor=scale, detail=detail))
    return findings


def theories(sample: Coefficients) -> Iterator[tuple[float, Theory]]:
    """Each with the least that it can cost."""
    part, expected, found = sample.part, sample.expected, sample.found
    shared = are_comparable(expected, found)
    ratios = np.abs(found[shared] / expected[shared])
    sizes = [1.0]
    for which in (LINEAR, CROSS, SQUARE):
        if (among := ratios[part[shared] == which]).size:
            size = commonest(among)
            sizes += [size, float(plain_factor(np.array(size))), size * 2, size / 2]
    for size in dict.fromkeys(sizes):
        for factor in (size, -size):
            for doubling, slip in DOUBLINGS.items():
                floor = RESCALING_COST * (size != 1) + 0.9 * (factor < 0) + (slip is not None)
                yield floor, Theory(factor, doubling)
                added = (found / size - np.sign(factor) * doubling[0] * expected)[part == SQUARE]
                if (ridge := float(np.sort(added)[len(added) // 2])) > 0:
                    yield floor + 0.1, Theory(factor, doubling, ridge)


def suspects(
    coefficients: Coefficients, theory: Theory, maximises: bool, precision: Precision
) -> Iterator[Suspect]:
    part, _, _, expected, written, allowance, _ = coefficients
    scale, sign = abs(theory.factor), -1 if theory.factor < 0 else 1
    found = written / scale
    predicted = expected * (sign * np.array([*theory.doubling, 1.0]))[part]
    square, stated = part == SQUARE, np.abs(expected) > allowance

    if sign < 0:
        yield (Slip.NOT_NEGATED if maximises else Slip.OBJECTIVE_SIGN), stated, 0.9
    if slip := DOUBLINGS[theory.doubling]:
        yield slip, stated & (predicted != sign * expected), 1.0
    if theory.ridge:
        found = found - theory.ridge * square
        fitting = np.count_nonzero(np.abs(found - predicted)[square] <= allowance[square])
        n, small = np.count_nonzero(square), is_small(theory.ridge, scale)
        if fitting < n - n // 4 and not small:
            yield Slip.RIDGE, square, np.inf
        else:
            yield (Slip.SMALL_RIDGE, square, 0.1) if small else (Slip.RIDGE, square, 1.1 + (n == 1))

    left = ~(np.abs(found - predicted) <= allowance)  # NaN agrees with nothing.
    if not left.any():
        return

    def times(multiple: float) -> Mask:
        return left & (np.abs(found - multiple * predicted) <= allowance)

    plain = abs(plain_factor(np.array(scale)) - scale) <= precision.relative * scale
    which = np.zeros(len(left), bool)
    which[left] = plain and is_rounding(found[left] * scale, predicted[left] * scale)
    if which.any():
        yield Slip.ROUNDED, which, 0.1
        left &= ~which
    for block in (part != LINEAR, part == LINEAR):
        if count := int(np.count_nonzero(which := block & times(-1))):
            whole = count == np.count_nonzero(block & stated)
            slip = Slip.MAXIMUM_SIGN if maximises and whole else Slip.OBJECTIVE_SIGN
            yield slip, which, 1.0 + (0.01 if whole else 0.1 * min(count, 4))
            left &= ~which
    for slip, block in ((Slip.SQUARE_FACTOR, square), (Slip.CROSS_FACTOR, part == CROSS)):
        if count := int(np.count_nonzero(which := block & (times(2) | times(0.5)))):
            yield slip, which, 0.4 + 0.7 * count
            left &= ~which
    for block in (part != LINEAR, part == LINEAR):
        if (which := block & left).any():
            # A whole block at ±2 or ±½ times its value has more telling names, in another theory.
            whole = int(np.count_nonzero(which)) > 1 and np.array_equal(which, block & stated)
            named = whole and any(times(factor)[which].all() for factor in (2, 0.5, -2, -0.5))
            yield Slip.WRONG, which, typing_cost(found[which], predicted[which]) + 1.2 * named


def is_small(ridge: float, scale: float) -> bool:
    """It may be added before the scaling or after, but no scaling makes a large one small."""
    return ridge * min(1.0, max(scale, 0.01)) <= SMALL_RIDGE * (1 + 1e-4)


def typing_cost(found: Vector, predicted: Vector) -> float:
    """Entries all off by one factor, or in each other's places, are one slip; others, one each."""
    if is_shuffle(found, predicted):
        return SHUFFLE_COST
    # Entries that should be 0 are alike if they are equal.
    divisors = np.where(np.abs(predicted[:SAMPLE]) > NEGLIGIBLE, predicted[:SAMPLE], np.pi)
    ratios = found[:SAMPLE] / divisors
    distinct = len(np.unique(rounded(ratios, 6)))
    separate = distinct if distinct < len(ratios) / 2 or len(found) <= SAMPLE else len(found)
    return 1.2 * separate + 0.1 * min(len(found) - separate, 4)


def cells_of(
    coefficients: Coefficients, which: Mask, scale: float, order: Indices
) -> tuple[Cells, ...]:
    part, row, column, expected, found, _, harmless = coefficients.at(which)
    expected, found = scale * expected + harmless, found + harmless
    i, j, linear = order[row], order[column], part == LINEAR
    lower = np.column_stack([np.maximum(i, j), np.minimum(i, j)])
    both = (
        Cells("P", lower[~linear], expected[~linear], found[~linear]),
        Cells("q", lower[linear, :1], expected[linear], found[linear]),
    )
    return tuple(cells for cells in both if len(cells.found))
