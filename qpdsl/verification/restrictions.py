"""Objectives as seen from the flat Ax = b, where terms that vanish on it make no difference."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Matrix, Vector, largest
from qpdsl.verification.flats import Flat
from qpdsl.verification.halfspaces import probes
from qpdsl.verification.objectives import LINEAR, PARTS, Coefficients
from qpdsl.verification.tolerance import Precision

MAX_SUSPECTED = 600
"""The coefficients up to which a slip is looked for behind a term that vanishes on the flat."""


class Restriction(NamedTuple):
    """An objective's curvature in a few directions of a flat, and its slope at the origin."""

    values: Vector
    scale: float
    """The size of what was summed to give them."""

    @classmethod
    def of(cls, P: Matrix, q: Vector, flat: Flat) -> Restriction:
        images = np.column_stack([P @ flat.along(probes(len(q))), P @ flat.origin + q])
        reach = max(1.0, largest(flat.origin)) * np.sqrt(len(q))
        return cls(flat.along(images).ravel(), max(largest(P) * reach, largest(q)))

    def is_constant(self, precision: Precision) -> bool:
        return largest(self.values) <= precision.noise * self.scale

    def factor_to(self, other: Restriction, precision: Precision) -> float | None:
        """The positive factor by which the other is this one, if there is any."""
        if self.is_constant(precision) or other.is_constant(precision):
            return 1.0 if self.is_constant(precision) and other.is_constant(precision) else None
        factor = float(self.values @ other.values / (self.values @ self.values))
        if factor <= 0:
            return None
        allowance = precision.allowance(0.0, largest(self.values))
        allowance += precision.noise * max(self.scale, other.scale / factor)
        return factor if largest(other.values / factor - self.values) <= allowance else None


def unmasked(
    coefficients: Coefficients, flat: Flat, precision: Precision
) -> Iterator[Coefficients]:
    """Ways to see the hand-made objective as one slip, and a term that vanishes on the flat."""
    part, row, column, expected, found, *_ = coefficients
    if len(part) > MAX_SUSPECTED or not flat.rank or flat.dimension < 2:
        return

    def restricted(values: Vector) -> Restriction:
        P, linear = np.zeros((len(flat.origin),) * 2), part == LINEAR
        P[row[~linear], column[~linear]] = P[column[~linear], row[~linear]] = values[~linear]
        return Restriction.of(P, values[linear], flat)

    ours, theirs = restricted(expected), restricted(found)
    for slip in (*(expected * (part == which) for which in PARTS), *np.eye(len(part))):
        basis = np.column_stack([ours.values, restricted(slip).values])
        factor, size = np.linalg.lstsq(basis, theirs.values, rcond=precision.relative)[0]
        essential = factor * expected + size * slip
        if np.isclose(restricted(essential).factor_to(theirs, precision) or 0.0, 1.0):
            yield coefficients._replace(found=essential, harmless=found - essential)
