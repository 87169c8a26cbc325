"""Kernels as Gram matrices: K(x_i, x_j) becomes K_ij, and a linear φ(x_i) becomes x_i."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import NamedTuple

from qpdsl.algebra.indices import fresh_names
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Extent, Function, Model
from qpdsl.ir.walk import expressions_of, mapped, mapped_model, substituted, walk
from qpdsl.symbolic.likeness import spelling


class Gram(NamedTuple):
    """A function at every pair of rows of two parameters."""

    function: str
    left: e.Parameter
    right: e.Parameter


def with_gram_matrices(model: Model) -> tuple[Model, set[str]]:
    """The model, and the names of those Gram matrices that are symmetric for any data."""
    matrices = gram_matrices(model)

    def changed(expr: e.Expr) -> e.Expr:
        if isinstance(expr, e.Feature) and model.features[expr.name].linear:
            return changed(expr.argument)
        if (found := pairing(expr)) and found[0] in matrices:
            return e.Entry(matrices[found[0]], found[1])
        return mapped(expr, changed)

    model = mapped_model(model, changed)
    symmetric = set()
    for gram, matrix in matrices.items():
        function = model.functions.get(gram.function)
        model = defining(model, gram, matrix) if function else asking_for(model, gram, matrix)
        if function and gram.left == gram.right and is_symmetric(function):
            symmetric.add(matrix.name)
    return model, symmetric


def gram_matrices(model: Model) -> dict[Gram, e.Parameter]:
    """The first of each function has the function's name, and the others are numbered."""
    taken, matrices = model.names, dict[Gram, e.Parameter]()
    for gram, (i, j) in filter(None, map(pairing, walk(*expressions_of(model)))):
        # K(x_i, x_i) alone is no reason to form the matrix.
        if gram in matrices or (i == j and gram.function in model.functions):
            continue
        name = gram.function
        if any(other.function == name for other in matrices):
            name = next(each for k in count(2) if (each := f"{gram.function}{k}") not in taken)
        matrices[gram] = e.Parameter(name, (gram.left.shape[0], gram.right.shape[0]))
        taken.add(name)
    return matrices


def pairing(expr: e.Expr) -> tuple[Gram, tuple[e.Expr, e.Expr]] | None:
    match expr:
        case e.Apply(
            name, (e.Entry(e.Parameter() as u, (i,)), e.Entry(e.Parameter() as v, (j,))), ()
        ):
            return Gram(name, u, v), (i, j)
    return None


def defining(model: Model, gram: Gram, matrix: e.Parameter) -> Model:
    names = fresh_names(model.names)
    i, j = (e.Interval(next(names), *axis) for axis in matrix.shape)
    rows = e.Entry(gram.left, (e.Index(i.name),)), e.Entry(gram.right, (e.Index(j.name),))
    table = e.Table((i, j), e.Apply(gram.function, rows))
    return replace(model, definitions={**model.definitions, matrix.name: table})


def asking_for(model: Model, gram: Gram, matrix: e.Parameter) -> Model:
    """A kernel that nothing defines is given as its Gram matrix, which also counts the samples."""
    others = (each for each in model.parameters if each.name != matrix.name)
    sizes = {
        name: extent._replace(parameter=matrix.name)
        if isinstance(extent, Extent) and extent[:2] == (gram.left.name, 0)
        else extent
        for name, extent in model.sizes.items()
    }
    return replace(model, parameters=(matrix, *others), sizes=sizes)


def is_symmetric(kernel: Function) -> bool:
    u, v = kernel.arguments
    return spelling(substituted(kernel.body, {u: v, v: u})) == spelling(kernel.body)
