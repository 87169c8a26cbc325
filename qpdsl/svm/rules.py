"""A primal's `f(z)`, with every inner product in feature space taken through the kernel.

With w = Σ c_i φ(x_i), w'φ(z) is Σ c_i K(x_i, z) and φ(z)'φ(z) is K(z, z). Each such product becomes
a symbol of the formula, whose values are worked out for a batch of points at a time.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import Tensor
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.building import total
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import mapped, walk
from qpdsl.svm.cores import all_cores
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.feature_space import Summand, inner_product, is_implicit, spaces_of, whole
from qpdsl.svm.kernels import Floats, Samples
from qpdsl.svm.rows import weighted_sum
from qpdsl.svm.support import Support
from qpdsl.svm.written_kernels import rows_along, samples_under

BATCH_ENTRIES = 1 << 22
"""The most numbers in the points of a batch, or in their kernel with data that f uses itself."""
EXAMPLE = "end the statement as in: where f(z) = w'φ(z) + b"


class Product(NamedTuple):
    """The inner product of two variables, or of φ(z) where a side is None."""

    feature: str
    left: str | None
    right: str | None


class Formula:
    """The body of f, without φ. It depends on the statement, and not on an optimum."""

    def __init__(self, model: Model) -> None:
        self.model, self.spaces = model, spaces_of(model)
        functions = {name: f for name, f in model.outputs.items() if f.arguments}
        function = functions.get("f") or (len(functions) == 1 and next(iter(functions.values())))
        if not function or len(function.arguments) != 1:
            message = "the statement must define f(z): one number for a point z, from its variables"
            raise EstimatorError(message, hint=EXAMPLE)
        if shape_of(function.body):
            raise EstimatorError(
                "f(z) must be one number, and is a vector",
                hint="a variable that is added to a vector, as b in x w + b, is one too: "
                "declare b ∈ R",
            )
        (self.point,) = function.arguments
        self.products: dict[str, Product] = {}
        self.body = self._through_kernel(function.body)

    @property
    def variables(self) -> set[str]:
        """Those that it needs by their values."""
        return {node.name for node in walk(self.body) if isinstance(node, e.Variable)}

    @property
    def expanded(self) -> set[str]:
        """Those that it needs as sums over the samples."""
        return {name for each in self.products.values() for name in each[1:] if name}

    def data(self) -> dict[str, Any]:
        """The values that it uses, itself or through definitions."""
        model = self.model
        kernels = (model.features[each.feature].kernel for each in self.products.values())
        waiting, seen = [*kernels, *_names_in(self.body, self.point)], set[str]()
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                if name in model.functions:
                    waiting += _names_in(model.functions[name].body, *model.functions[name][0])
                elif name in model.definitions:
                    waiting += _names_in(model.definitions[name])
        return {name: value for name, value in model.values.items() if name in seen}

    def _through_kernel(self, expr: e.Expr) -> e.Expr:
        match expr:
            case e.Power(e.Norm() as norm, e.TWO) if square := self._multiplied(norm):
                return square
            case e.Norm() if square := self._multiplied(expr):
                return e.Call("sqrt", (e.Call("max", (square, e.ZERO)),))
            case e.Dot() if product := self._multiplied(expr):
                return product
        if self._space_of(expr):
            raise self._refusal()
        return mapped(expr, self._through_kernel)

    def _multiplied(self, expr: e.Expr) -> e.Expr | None:
        left, right = inner_product(expr) or ([], [])
        if not any(self._space_of(each.vector) for each in (*left, *right)):
            return None
        return total(self._term(u, v) for u in left for v in right)

    def _term(self, *sides: Summand) -> e.Expr:
        spaces = {self._space_of(side.vector) for side in sides}
        feature = spaces.pop()
        if spaces or not feature or any(side.domain.ranges for side in sides):
            raise self._refusal()
        phi = self.model.features[feature]
        if phi.samples != "x" or phi.kernel not in self.model.functions:
            message = "f may use only a feature map of the samples x, whose kernel is a function"
            raise EstimatorError(message, hint="define it as in: where K(u, v) = exp(−‖u − v‖²)")
        names: list[str | None] = []
        axes, subscripts = list[e.Axis](), list[e.Expr]()
        for side in sides:
            match whole(side.vector):
                case e.Variable(name, shape):
                    names.append(name)
                    axes += shape[:-1]
                    subscripts += getattr(side.vector, "subscripts", ())
                case e.Feature(_, self.point):
                    names.append(None)
                case _:
                    raise self._refusal()
        product = Product(feature, *(names if names[0] else reversed(names)))
        symbol = e.Parameter("#{}:{}:{}".format(*product), tuple(axes))
        self.products[symbol.name] = product
        factors = (self._through_kernel(x) for side in sides for x in side.factors)
        return e.Multiply((*factors, e.Entry(symbol, tuple(subscripts)) if axes else symbol))

    def _space_of(self, vector: e.Expr) -> str | None:
        match whole(vector):
            case e.Feature(name) as feature if is_implicit(feature, self.model):
                return name
            case e.Variable(name):
                return self.spaces.get(name)
        return None

    def _refusal(self) -> EstimatorError:
        return EstimatorError(
            "f may use φ(z), and the variables of its space, only in inner products and norms",
            hint="write w'φ(z) or ‖φ(z) − a‖², and K(x_i, z) for a product with a sample",
        )


def _names_in(expr: e.Expr, *hidden: e.Parameter) -> Iterator[str]:
    for node in walk(expr):
        if isinstance(node, e.Apply):
            yield node.function
        elif isinstance(node, e.Parameter) and node not in hidden:
            yield node.name


class Rule:
    """A formula at an optimum. `coefficients` has the support vectors on its last axis."""

    def __init__(
        self,
        formula: Formula,
        values: Mapping[str, Any],
        coefficients: Mapping[str, Floats],
        support: Any,
        single: bool,
    ) -> None:
        self.formula, self.coefficients = formula, coefficients
        if any(each.shape[-1] != support.shape[0] for each in coefficients.values()):
            raise ValueError("the support vectors and their coefficients do not match")
        scope = Scope(formula.model, values)
        exact = {
            feature: samples_under(formula.model.features[feature].kernel, scope, support)
            for feature in {each.feature for each in formula.products.values()}
        }
        self.support = {feature: Support(each, single) for feature, each in exact.items()}
        constants = {
            name: np.moveaxis(self._sums(left, exact[feature], exact[feature]), 0, -1)
            @ coefficients[right].T
            for name, (feature, left, right) in formula.products.items()
            if left and right
        }
        self.scope = scope.at({**values, **constants})
        self.needs_points = formula.point in walk(formula.body)
        self.longest = max(
            (np.shape(each)[0] for each in values.values() if np.ndim(each)), default=1
        )

    def __call__(self, points: Any) -> Floats:
        count, width = points.shape
        step = math.ceil(BATCH_ENTRIES / max(width, self.longest)) if self.needs_points else count
        return np.concatenate([self._batch(points[k : k + step]) for k in range(0, count, step)])

    def _batch(self, points: Any) -> Floats:
        formula, count = self.formula, points.shape[0]
        arguments = {}
        if self.needs_points:
            arguments[formula.point.name] = rows_along(0, points, formula.point)
        met = {feature: support.meeting(points) for feature, support in self.support.items()}
        for name, (feature, left, right) in formula.products.items():
            if not right:
                support, new = met[feature]
                values = self._sums(left, support, new) if left else new.diagonal().astype(float)
                arguments[name] = Tensor(values, (0,))
        value = evaluate(formula.body, self.scope, Grid((count,), {}, arguments))
        return np.broadcast_to(np.asarray(value, float), count)

    def _sums(self, variable: str, support: Samples, new: Samples) -> Floats:
        """The variable's product with each new φ(z), along the first axis."""
        with all_cores(support.work(new)) as cores:
            return weighted_sum(support, self.coefficients[variable], new, cores).T
