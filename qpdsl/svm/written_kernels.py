"""Kernels that a statement defines: recognised if the solver knows them, or else evaluated."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from qpdsl.api.reading import parse
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import Tensor
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Function, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.standard_form import dense
from qpdsl.ir.walk import walk
from qpdsl.resolve.given import data_key
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import Called, Floats, Kernel, Samples, Vectors
from qpdsl.wording import listed

HOST = "min_{weight} Σ_i Σ_j weight_i weight_j K(x_i, x_j)"
CONSTANT, PRODUCT, DISTANCE = np.eye(3)
"""An affine function of u'v and ‖u − v‖² is a vector of three coefficients."""


class WrittenKernel(BaseEstimator):
    """A kernel as text, such as "K(u, v) = exp(−‖u − v‖₁ / s)", for an estimator's `kernel`.

    Unlike a Python function, it can be saved in a model file.
    """

    def __init__(self, definition: str, params: Mapping[str, Any] | None = None) -> None:
        self.definition, self.params = definition, params

    def __call__(self, first: Any, second: Any) -> Floats:
        first, second = (
            each if sparse.issparse(each) else np.asarray(each, float) for each in (first, second)
        )
        params = self.params or {}
        problem = parse(HOST, **params, K=self.definition, x=np.ones((2, first.shape[1])))
        problem.require_numbers()
        check_used(params, problem.model, "the kernel")
        with problem.placing_errors():
            return gram("K", Scope(problem.model), first, second)


def check_used(names: Iterable[str], model: Model, owner: str) -> None:
    """A misspelt name would otherwise leave a default in force, in silence."""
    known = [*(each.name for each in model.parameters), *model.definitions]
    for name in names:
        if data_key(name) not in (*known, *model.values, *model.functions, *model.outputs):
            others = listed(each for each in known if each not in ("x", "y"))
            hint = f"it takes {others}" if others else None
            raise EstimatorError(f"{owner} has no parameter {name}", hint=hint)


def samples_under(kernel: str, scope: Scope, x: Any) -> Samples:
    """The samples under one of the model's functions."""
    if known := recognised(scope.model.functions[kernel], scope):
        return Vectors.of(known, x)
    return Called.of(partial(gram, kernel, scope), x)


def gram(kernel: str, scope: Scope, first: Any, second: Any) -> Floats:
    arguments = scope.model.functions[kernel].arguments
    shape = first.shape[0], second.shape[0]
    rows = {
        argument.name: rows_along(axis, each, argument)
        for axis, (argument, each) in enumerate(zip(arguments, (first, second), strict=True))
    }
    values = evaluate(e.Apply(kernel, arguments), scope, Grid(shape, {}, rows))
    return np.broadcast_to(np.asarray(values, float), shape)


def rows_along(axis: int, x: Any, argument: e.Parameter) -> Tensor:
    """The samples as the values of a function's argument, one at each point of a grid's axis."""
    return Tensor(dense(x) if argument.shape else dense(x)[:, 0], (axis,))


def recognised(function: Function, scope: Scope) -> Kernel | None:
    """The named kernel that equals the function, however its constants are arranged."""
    reader = _Reader(function, scope)
    match function.body:
        case e.Call("exp", (inner,)):
            constant, product, distance = reader.affine(inner)
            return Kernel("rbf", -distance) if constant == product == 0 > distance else None
        case e.Call("tanh", (inner,)):
            name, degree = "sigmoid", 1.0
        case e.Power(inner, exponent):
            name, degree = "poly", reader.number(exponent)
        case inner:
            name, degree = "poly", 1.0
    constant, product, distance = reader.affine(inner)
    if not (product > 0 == distance and degree >= 1 and degree.is_integer()):
        return None
    if (name, product, constant, degree) == ("poly", 1, 0, 1):
        return Kernel("linear")
    return Kernel(name, product, constant, int(degree))


class _Reader:
    """Reads parts of a kernel's body. What is not of the form asked for is NaN."""

    def __init__(self, function: Function, scope: Scope) -> None:
        self.arguments, self.scope = set(function.arguments), scope

    def number(self, expr: e.Expr) -> float:
        constant = self.arguments.isdisjoint(walk(expr)) and not shape_of(expr)
        return float(evaluate(expr, self.scope)) if constant else np.nan

    def affine(self, expr: e.Expr) -> Floats:
        if not np.isnan(value := self.number(expr)):
            return value * CONSTANT
        match expr:
            case e.Add(terms, weights):
                return np.array(weights, float) @ np.array(list(map(self.affine, terms)))
            case e.Divide(numerator, denominator):
                return self.affine(numerator) / (self.number(denominator) or np.nan)
            case e.Multiply(factors):
                numbers = np.array(list(map(self.number, factors)))
                (varying,) = np.nonzero(np.isnan(numbers))
                if len(varying) == 1:
                    return np.nanprod(numbers) * self.affine(factors[varying[0]])
            case e.Dot(left, right):
                (u, a), (v, b) = self._scaled(left), self._scaled(right)
                if {u, v} == self.arguments:
                    return a * b * PRODUCT
                if u == v and self._is_difference(u):
                    return a * b * DISTANCE
            case e.Power(e.Norm(inner, "2"), e.TWO) if self._is_difference(inner):
                return DISTANCE
        return np.full(3, np.nan)

    def _scaled(self, expr: e.Expr) -> tuple[e.Expr, float]:
        """A vector and its factor, as in (γu)'v."""
        match expr:
            case e.Add((term,), (weight,)):
                inner, factor = self._scaled(term)
                return inner, factor * float(weight)
            case e.Multiply((first, second)) if not np.isnan(value := self.number(first)):
                inner, factor = self._scaled(second)
                return inner, factor * value
        return expr, 1.0

    def _is_difference(self, expr: e.Expr) -> bool:
        return (
            isinstance(expr, e.Add)
            and set(expr.terms) == self.arguments
            and sorted(expr.weights) == [-1, 1]
        )
