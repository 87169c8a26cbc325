"""What solving finds out about a standard form. docs/conventions.md gives the signs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from qpdsl.ir.standard_form import Vector
from qpdsl.solving.program import Point
from qpdsl.solving.residuals import Residuals

Status = Literal["optimal", "infeasible", "unbounded", "nonconvex", "failed"]


class NearlyConvex(NamedTuple):
    delta: float
    """The least eigenvalue of P, scaled to a unit diagonal, is −δ."""
    gap: float
    """No feasible point is better than the answer by more than this."""


@dataclass(frozen=True, eq=False)
class Outcome:
    status: Status
    x: Vector | None = None
    """The optimum; if unbounded, a feasible point."""
    w: Vector | None = None
    """The multipliers of A and then of G. If infeasible, weights that add the rows up to 0 < 0."""
    objective: float | None = None
    """In the statement's sign."""
    direction: Vector | None = None
    """Along it the objective improves for ever, or curves the wrong way."""
    curved: bool = False
    """Whether an unbounded problem's way out is a curve, and the direction only its trend."""
    solver: str | None = None
    residuals: Residuals | None = None
    """If failed, those of the best answer that was refused."""
    nearly_convex: NearlyConvex | None = None
    timed_out: bool = False
    ill_conditioned: bool = False
    """If failed, whether that is because the objective's squares are too nearly dependent."""
    as_written: bool = False
    """Whether `objective` comes from the squares themselves, and has lost no digits to P."""

    @property
    def point(self) -> Point:
        """The optimum, for one who knows that there is one."""
        assert self.x is not None and self.w is not None
        return Point(self.x, self.w)
