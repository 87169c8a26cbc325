"""From the model of a statement to one that has only polynomials and cones, and back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from qpdsl.ir.expressions import Expr
from qpdsl.ir.model import Model

Values = Mapping[str, Any]


class Rewritten(NamedTuple):
    model: Model
    """What is lowered. Added variables come after the statement's own."""
    changed: Model
    """The model after the changes of variable alone: R² and the ball lift."""
    added: Mapping[str, Expr]
    """The value that each added variable can take at any point, in the variables of `changed`."""
    cones: frozenset[int] = frozenset()
    """The positions in `model.constraints` of `‖affine‖ ≤ affine` and `√quadratic ≤ affine`."""
    assumptions: tuple[Expr, ...] = ()
    """Constants without values that were taken to be non-negative."""
    ways_back: tuple[Callable[[Values], Values], ...] = ()

    def restored(self, values: Values) -> dict[str, Any]:
        """The statement's own variables, from those of `model`."""
        values = {name: value for name, value in values.items() if name not in self.added}
        for way_back in reversed(self.ways_back):
            values = way_back(values)
        return dict(values)


def rewritten(model: Model) -> Rewritten:
    return Rewritten(model, model, {})
