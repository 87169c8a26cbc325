"""Where textbooks differ. Each way gives a dual with the primal's optimal value."""

from __future__ import annotations

from typing import NamedTuple


class Choices(NamedTuple):
    definite: bool = False
    """Whether a matrix without a value is taken to be symmetric and definite, and inverted."""
    solving: bool = True
    """Whether quadratic variables are solved for. Otherwise they stay, as in Dorn's dual."""
    dropping: bool = True
    """Whether the multipliers of sign constraints are dropped where they can be."""
    splitting: bool = True
    """Whether an absolute value is split into two parts, or else bounded from two sides."""
    residuals: bool | None = None
    """Whether the r = Xw − y of ‖Xw − y‖² is a variable. None: where that lets w be solved for."""


TEXTBOOK = Choices()

RESTATEMENTS = tuple(
    Choices(splitting=splitting, residuals=residuals)
    for splitting in (True, False)
    for residuals in (None, True, False)
)
METHODS = tuple(
    {"definite": definite, "solving": solving, "dropping": dropping}
    for dropping in (True, False)
    for definite, solving in ((False, True), (True, True), (False, False))
)
"""A textbook restates the primal in one of those ways, and then takes one of these methods."""
