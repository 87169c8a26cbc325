"""A solved dual, which also gives the values of its primal."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from qpdsl.api.labelled import Named, UnknownNameError, gathered, presented
from qpdsl.api.result import Result
from qpdsl.duality.derivation import Derivation
from qpdsl.duality.recovery import Recovery
from qpdsl.ir import expressions as e
from qpdsl.ir.shapes import shape_of
from qpdsl.solving.solution import Quantity


@dataclass(frozen=True, eq=False, repr=False)
class DualResult(Result):
    derivation: Derivation

    @cached_property
    def recovery(self) -> Recovery:
        """The way back as numbers, for what builds on it."""
        optimum = self.optimum
        rows = {id(each.origin.rows.constraint): each.multiplier for each in optimum.readings}
        values = {name: each.values for name, each in optimum.variables.items()}
        return Recovery(self.derivation, values, lambda constraint: rows[id(constraint)])

    @cached_property
    def primal(self) -> Mapping[str, Any]:
        """The primal's variables at its optimum, and the expressions that its `where` names."""
        model, recovery = self.derivation.primal, self.recovery
        named: dict[str, e.Expr] = {each.name: each for each in model.variables}
        named |= {name: f.body for name, f in model.outputs.items() if not f.arguments}

        def quantity(name: str) -> Quantity:
            shape, whole = shape_of(named[name]), recovery.scope.whole
            labels = model.labels.get(name) or (None,) * len(shape)
            axes = tuple(
                names or range(whole(first), whole(last) + 1)
                for names, (first, last) in zip(labels, shape, strict=True)
            )
            return Quantity(recovery.value_of(named[name]), axes)

        return PrimalValues(named, quantity)


class PrimalValues(Named):
    """Besides x1 and x2, it gives x, as a result does."""

    def __init__(self, names: Mapping[str, e.Expr], quantity: Callable[[str], Quantity]) -> None:
        super().__init__("variable", names, lambda name: presented(quantity(name)))
        self._scalars, self._quantity = [k for k, x in names.items() if not shape_of(x)], quantity

    def __getitem__(self, name: str) -> Any:
        try:
            return super().__getitem__(name)
        except UnknownNameError:
            if found := gathered(str(name), {k: self._quantity(k) for k in self._scalars}):
                return presented(found)
            raise
