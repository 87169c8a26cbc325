"""What the symbols of a model stand for."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import MissingValueError, UndefinedError
from qpdsl.evaluation.grid import LARGEST_WHOLE, POINT, Grid, integers
from qpdsl.evaluation.rehearsal import HugeError, rehearsed
from qpdsl.evaluation.tensors import Tensor, fractions
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.standard_form import is_sparse
from qpdsl.ir.walk import span_of


class Scope:
    """A model's data and definitions, and perhaps values for its variables.

    Definitions and feature maps are worked out when first needed, and kept. In an `exact` scope
    arrays hold Fractions, and a value that is not rational raises `InexactError`.
    """

    def __init__(
        self, model: Model, values: Mapping[str, Any] | None = None, *, exact: bool = False
    ) -> None:
        self.model, self.values, self.exact = model, values or {}, exact
        self._constants: dict[str, Any] = {}
        self._factors: dict[str, NDArray[Any]] = {}

    def at(self, values: Mapping[str, Any]) -> Scope:
        """The scope with other values for the variables. It shares what has been worked out."""
        scope = Scope(self.model, values, exact=self.exact)
        scope._constants, scope._factors = self._constants, self._factors
        return scope

    def value(self, name: str) -> Any:
        """A Fraction, a float, an array or a sparse matrix, which the caller must not change."""
        if name in self.values:
            return self.converted(self.values[name])
        if name not in self._constants:
            if name in self.model.values:
                self._constants[name] = self.converted(self.model.values[name])
            elif name in self.model.definitions:
                self._constants[name] = self.tensor(self.model.definitions[name]).data
            else:
                raise MissingValueError(name)
        return self._constants[name]

    def converted(self, value: Any) -> Any:
        if isinstance(value, Fraction | int | np.integer):
            return value if type(value) is Fraction else Fraction(int(value))
        if self.exact:
            return fractions(np.asarray(Tensor(value).dense().data)[()])
        if isinstance(value, float) or is_sparse(value):
            return value
        array = np.asarray(value, dtype=float)
        return array if array.ndim else float(array)

    def factor(self, feature: str) -> NDArray[Any]:
        """The matrix whose row i is φ(x_i), for a feature map that is not linear."""
        from qpdsl.evaluation.features import gram_factor

        if feature not in self._factors:
            self._factors[feature] = gram_factor(self.model.features[feature], self)
        return self._factors[feature]

    def tensor(self, expr: e.Expr, grid: Grid = POINT) -> Tensor:
        """An expression's value, stored only along the axes of the grid on which it depends."""
        # A problem in typed numbers evaluates nothing, and a small command is mostly imports.
        from qpdsl.evaluation.values import tensor_of

        def value() -> Tensor:
            try:
                return tensor_of(expr, self, grid)
            except HugeError:
                from qpdsl.evaluation.slabs import try_in_slabs

                try_in_slabs(expr, self, grid)
                raise

        # The processor's flags find what is not finite, at no cost of a pass over each array.
        with np.errstate(all="raise", under="ignore"):
            return rehearsed(value)

    def whole(self, expr: e.Expr) -> int:
        """The value of a size or of a limit that depends on no index."""
        if type(expr) is e.Number:
            top, bottom = expr.value.as_integer_ratio()
            if bottom == 1 and abs(top) <= LARGEST_WHOLE:
                return top
        try:
            return int(integers(self.tensor(expr).data))
        except UndefinedError as error:
            what = f"the size {expr.name}" if isinstance(expr, e.Parameter) else "a size"
            raise QpdslError(f"in {what}, {error}", span_of(expr)) from None

    def lengths(self, shape: e.Shape) -> tuple[int, ...]:
        return tuple(map(len, self.subscripts(shape)))

    def subscripts(self, shape: e.Shape) -> tuple[range, ...]:
        return tuple(range(self.whole(first), self.whole(last) + 1) for first, last in shape)

    def numbered(self, variable: e.Variable) -> Scope:
        """Each entry has its number as its value, so an expression says which entries it picks."""
        lengths = self.lengths(variable.shape)
        return self.at({variable.name: np.arange(math.prod(lengths)).reshape(lengths)})
