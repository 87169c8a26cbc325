"""What counts as rounding, for every stage that has to tell it from a real difference."""

from __future__ import annotations

import sys
from fractions import Fraction

EPSILON = sys.float_info.epsilon

ROUNDING = 8 * EPSILON
"""Doubles that differ by less than this share count as equal: 3 · 0.1 and 0.3."""

DOUBLE_ROUNDING, SINGLE_ROUNDING = 1e-12, 2.4e-7


def curvature_rounding(single: bool) -> float:
    """A negative eigenvalue up to this share of the largest is the rounding of the data."""
    return SINGLE_ROUNDING if single else DOUBLE_ROUNDING


def decimal(value: float) -> Fraction:
    """The shortest decimal that rounds to the value: 1/10 for 0.1."""
    return Fraction(repr(float(value)))
