"""A model that stands for another, and the ways between their variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from qpdsl.evaluation.scope import Scope
from qpdsl.ir.expressions import Expr
from qpdsl.ir.model import Model


class Rewritten(NamedTuple):
    model: Model
    """What is lowered. An epigraph's variable comes last; a replacement takes the old place."""
    added: Mapping[str, Expr]
    """The value of each added variable at any point, in the statement's own variables."""
    cones: frozenset[int] = frozenset()
    """The positions in `model.constraints` of `‖affine‖ ≤ affine` and `√quadratic ≤ affine`."""
    assumptions: tuple[Expr, ...] = ()
    """Constants without values that were taken to be non-negative."""
    ways_back: tuple[tuple[str, Expr], ...] = ()
    """Each variable that was replaced, in terms of those of `model` and of those before it here."""

    def restored(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The statement's own variables, from those of `model`."""
        found = dict(values)
        for name, expr in self.ways_back:
            found[name] = Scope(self.model, found).tensor(expr).data * 1.0
        return {name: value for name, value in found.items() if name not in self.added}
