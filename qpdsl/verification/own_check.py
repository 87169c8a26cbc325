"""Every route that `check` takes, and what each one found."""

from __future__ import annotations

from typing import NamedTuple

from qpdsl.ir.model import Model
from qpdsl.solving.outcome import Outcome
from qpdsl.verification.own_matrices import Comparison
from qpdsl.verification.own_optimum import Optimum, SecondOpinion


class Routes(NamedTuple):
    model: Model
    outcome: Outcome
    matrices: Comparison | None
    """None for a nonconvex problem that has no matrices."""
    optimum: Optimum | None
    cvxpy: SecondOpinion

    @property
    def agree(self) -> bool | None:
        """None where nothing disagrees, but a route could not be followed to its end."""
        if self.matrices and (self.matrices.objective or self.matrices.constraints):
            return False
        return False if self.optimum and not self.optimum.agrees else self.cvxpy.agrees
