"""When two numbers agree, and when one is the other rounded."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Indices, Mask, Matrix, Vector

LEAST_DIGITS = 3
NEGLIGIBLE = 1e-100


class Precision(NamedTuple):
    relative: float
    noise: float
    """What arithmetic leaves in an entry, as a share of the largest entry beside it."""

    def allowance(self, expected: Any, scale: Any) -> Any:
        """How far an entry may be from `expected`, among entries as large as `scale`.

        A huge entry does not excuse an error in a small one: 2 is not 1, even beside 1e10.
        """
        size = np.maximum(np.abs(expected), np.minimum(scale, 1))
        return np.maximum(self.relative * size, self.noise * scale)


DOUBLE = Precision(relative=1e-9, noise=1e-13)
SINGLE = Precision(relative=1e-6, noise=1e-6)


def side_by_side(first: Matrix, second: Matrix) -> tuple[Indices, Indices, Vector, Vector]:
    """The row, the column and both values of each entry that either sparse matrix has."""
    both = sp.csr_array(first + 1j * second)
    both.sort_indices()
    rows, columns = both.tocoo().coords
    return rows, columns, both.data.real, both.data.imag


def rounded(values: Vector, digits: Any) -> Vector:
    """To a number of significant digits."""
    unit = last_place(values, digits)
    return np.round(values / unit) * unit


def last_place(values: Vector, digits: Any) -> Vector:
    return 10.0 ** (np.floor(np.log10(np.maximum(np.abs(values), 1e-200))) + 1 - digits)


def is_rounding(found: Vector, true: Vector) -> Mask:
    """Where `found` is `true` rounded to three or more digits, and not before the point.

    They are significant digits, or decimals that are as accurate: 0.083 for 1/12.
    """
    answer = np.zeros(len(found), dtype=bool)
    near = np.flatnonzero(np.abs(found - true) <= 0.00501 * np.abs(true))
    digits = np.arange(LEAST_DIGITS - 1, 11)
    unit = last_place(true[near, None], digits)
    enough = unit <= np.where(digits < LEAST_DIGITS, 1.1 * 10.0**-LEAST_DIGITS, 1)
    steps = found[near, None] / unit
    on_grid = np.abs(steps - np.round(steps)) <= 1e-14 * np.abs(steps)
    nearest = np.abs(found - true)[near, None] <= unit * (0.5 + 1e-6)
    answer[near] = (on_grid & nearest & enough).any(axis=1)
    return answer


def are_comparable(first: Vector, second: Vector) -> Mask:
    """Where the ratio can be a scale. A kernel's 1e-320 would make it overflow."""
    return (np.abs(first) > NEGLIGIBLE) & (np.abs(second) > NEGLIGIBLE)


def is_shuffle(found: Vector, true: Vector) -> bool:
    """Whether wrong entries are the right values in another order."""
    return len(found) > 1 and np.allclose(np.sort(found), np.sort(true), DOUBLE.relative, 0)


def plain_factor(factors: Vector) -> Vector:
    """The nearest factor that a person might scale by: it or its inverse has two digits."""
    direct, inverse = rounded(factors, 2), 1 / rounded(1 / factors, 2)
    return np.where(np.abs(direct - factors) <= np.abs(inverse - factors), direct, inverse)


def commonest(values: Vector) -> float:
    """The value that recurs most, to six digits. Among equals, the nearest to 1."""
    _, first, counts = np.unique(rounded(values, 6), return_index=True, return_counts=True)
    tied = values[first[counts == counts.max()]]
    return float(tied[np.argmin(np.abs(np.log(np.abs(tied))))])
