"""Coordinates for a feature map: the rows of a square F with FF' the kernel's Gram matrix."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.evaluation.contraction import dot
from qpdsl.evaluation.errors import InexactError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.matrices import stacked
from qpdsl.evaluation.subscripts import picked, positions
from qpdsl.evaluation.tensors import Tensor
from qpdsl.ir import expressions as e
from qpdsl.ir.model import FeatureMap
from qpdsl.ir.rounding import EPSILON, curvature_rounding

if TYPE_CHECKING:
    from qpdsl.evaluation.scope import Scope


def feature(expr: e.Feature, scope: Scope, grid: Grid) -> Tensor:
    phi = scope.model.features[expr.name]
    if phi.linear:
        value = scope.tensor(expr.argument, grid)
        return value if value.rank else stacked([value], (1,), scope.exact)
    if scope.exact:
        raise InexactError
    factor = scope.factor(expr.name)
    match expr.argument:
        case e.Entry(e.Parameter(phi.samples), (_,)) if phi.samples not in grid.arguments:
            return picked(Tensor(factor), positions(expr.argument, factor.shape, scope, grid))
    if phi.kernel not in scope.model.functions:
        raise QpdslError(f"{phi.kernel} is a matrix, which has no values at other points")
    # Only the part of φ(z) in the span of the samples has coordinates: F c = K(x, z).
    similarities = against_samples(phi, expr.argument, scope, grid)
    squares = np.einsum("ij,ij->j", factor, factor)
    return dot(similarities, Tensor(factor / np.where(squares, squares, 1)))


def against_samples(phi: FeatureMap, point: e.Expr, scope: Scope, grid: Grid) -> Tensor:
    """The vector of K(x_j, point), for every sample x_j."""
    rows, sample = each_sample(phi, "#sample", scope)
    return scope.tensor(e.Table((rows,), e.Apply(phi.kernel, (sample, point))), grid)


def each_sample(phi: FeatureMap, index: str, scope: Scope) -> tuple[e.Interval, e.Expr]:
    count = e.Number(Fraction(scope.value(phi.samples).shape[0]))
    return e.Interval(index, e.ONE, count), e.Entry(e.Parameter(phi.samples), (e.Index(index),))


def gram_matrix(phi: FeatureMap, scope: Scope) -> NDArray[Any]:
    if phi.kernel in scope.model.functions:
        rows, sample = each_sample(phi, "#row", scope)
        value = against_samples(phi, sample, scope, Grid.of(e.Domain((rows,)), scope))
    else:
        value = Tensor(scope.value(phi.kernel))
    gram = value.dense().data
    return np.broadcast_to(gram, gram.shape[-1:] * 2)


def gram_factor(phi: FeatureMap, scope: Scope) -> NDArray[Any]:
    """F = V √Λ, with the largest eigenvalue first, and zero columns for those at rounding level."""
    gram = gram_matrix(phi, scope)
    rounding = curvature_rounding(scope.model.single)
    if abs(gram - gram.T).max(initial=0) > 100 * rounding * abs(gram).max(initial=0):
        raise QpdslError(f"{phi.kernel} is not symmetric, so it has no feature map")
    eigenvalues, vectors = np.linalg.eigh(gram)
    largest = abs(eigenvalues).max(initial=0)
    if eigenvalues.min(initial=0) < -rounding * largest:
        raise NonconvexError(
            f"the kernel {phi.kernel} is indefinite on these samples, so it has no feature map",
            hint=f"its Gram matrix has the eigenvalue {eigenvalues[0]:.3g}",
        )
    eigenvalues[eigenvalues < len(gram) * EPSILON * largest] = 0
    return np.ascontiguousarray((vectors * np.sqrt(eigenvalues))[:, ::-1])
