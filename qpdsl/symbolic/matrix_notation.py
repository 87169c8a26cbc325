"""A part of a block as matrices: Σ_k y_i x_ik x_jk y_j becomes diag(y) x x' diag(y)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import running_index
from qpdsl.ir.building import product, transposed
from qpdsl.ir.domains import is_box
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, domain_bound_by, free_indices, mapped
from qpdsl.raising.arrays import NeedsIndicesError
from qpdsl.symbolic.contraction import indices_of, pairing, summed_out
from qpdsl.symbolic.parts import Part, runs_along
from qpdsl.symbolic.scalars import Scalars

ANY_AXIS = e.Axis(e.ONE, e.ONE)
"""A printed 𝟏 or I does not show its size."""
ONES, IDENTITY = e.Filled("ones", (ANY_AXIS,)), e.Filled("identity", (ANY_AXIS, ANY_AXIS))


class Matrix(NamedTuple):
    """A scalar, vector or matrix, and the index that runs along each of its axes."""

    expr: e.Expr
    indices: tuple[str, ...] = ()


def in_matrix_notation(part: Part, model: Model) -> e.Expr | None:
    """The part without its coefficient. One that is a single row comes as a vector."""
    if part.kind == "scattered":
        return None
    raising = Raising(part.intervals)
    try:
        value = part.value
        factors = raising.factors(Scalars(model.functions).entry(value) if runs(value) else value)
        scalars = [each.expr for each in factors if not each.indices]
        arrays = [each for each in factors if each.indices]
        row, column = part.row.indices, part.column.indices
        array: e.Expr
        if part.kind == "diagonal":
            array = e.MatrixOp("diag", flattened(arrays, row)) if arrays else IDENTITY
        elif row and column:
            array = multiplied(arrays, row + column)
        else:
            array = flattened(arrays, row + column)
        return product([*scalars, array])
    except NeedsIndicesError:
        return None


def runs(value: e.Expr) -> bool:
    return bool(free_indices(value)) or isinstance(value, e.Reduce)


def flattened(factors: Sequence[Matrix], indices: tuple[str, ...]) -> e.Expr:
    """A vector with the last index running fastest: vec stacks columns, so vec(c') has c's rows."""
    if len(indices) < 2:
        return multiplied(factors, indices)
    if not factors:
        return ONES
    return e.Apply("vec", (multiplied(factors, indices[::-1]),), (ANY_AXIS,))


def multiplied(factors: Sequence[Matrix], indices: tuple[str, ...]) -> e.Expr:
    """The product entry by entry, with its axes in the order of the indices."""
    if len(indices) > 2:
        raise NeedsIndicesError
    scalars = [each.expr for each in factors if not each.indices]
    vectors = [product(f.expr for f in factors if f.indices == (name,)) for name in indices]
    matrices = [
        each.expr if each.indices == indices else transposed(each.expr)
        for each in factors
        if len(each.indices) == 2
    ]
    if matrices:
        left, right = ([e.MatrixOp("diag", each)] * (each != e.ONE) for each in vectors)
        return product([*scalars, reduce(e.Dot, [*left, product(matrices), *right])])
    filled = [ONES if each == e.ONE else each for each in vectors]
    return product([*scalars, *([e.Outer(*filled)] if len(filled) == 2 else filled)])


class Raising:
    def __init__(self, intervals: dict[str, e.Interval]) -> None:
        self.intervals = intervals

    def factors(self, expr: e.Expr) -> list[Matrix]:
        match expr:
            case e.Multiply(parts):
                return [factor for part in parts for factor in self.factors(part)]
            case e.Reduce("sum", domain, body) if is_box(domain):
                self.intervals |= {r.name: r for r in domain.ranges if isinstance(r, e.Interval)}
                return summed_out(domain.indices, self.factors(body), contracted)
        return [self.matrix(expr)]

    def matrix(self, expr: e.Expr) -> Matrix:
        match expr:
            case e.Multiply() | e.Reduce("sum") if is_box(domain_bound_by(expr)):
                indices = indices_of(factors := self.factors(expr))
                return Matrix(multiplied(factors, indices), indices)
            case e.Add() | e.Divide() | e.Power() | e.Call():
                parts = {child: self.matrix(child) for child in children(expr)}
                indices = indices_of(parts.values())
                if any(0 < len(each.indices) < len(indices) for each in parts.values()):
                    raise NeedsIndicesError
                aligned = {
                    c: multiplied([m], indices if m.indices else ()) for c, m in parts.items()
                }
                return Matrix(mapped(expr, aligned.__getitem__), indices)
            case e.Entry(base, subscripts) if free_indices(expr):
                return self.whole(base, subscripts)
            case e.Index() | e.Reduce():
                raise NeedsIndicesError
        return Matrix(expr)

    def whole(self, base: e.Expr, subscripts: Sequence[e.Expr]) -> Matrix:
        if isinstance(base, e.Feature) and isinstance(base.argument, e.Entry):
            # Φ has a row φ(x_i) for each sample.
            samples = base.argument
            subscripts = (*samples.subscripts, *subscripts)
            name = base.name[0].upper() + base.name[1:]
            base = e.Parameter(name, shape_of(samples.base)[:1] + base.shape)
        pairs = zip(subscripts, shape_of(base), strict=True)
        if free_indices(base) or not all(runs_along(*pair, self.intervals) for pair in pairs):
            raise NeedsIndicesError
        indices = tuple(running_index(each) or "" for each in subscripts)
        if len(indices) > 2:
            raise NeedsIndicesError
        if len(set(indices)) < len(indices):
            return Matrix(e.MatrixOp("diag", base), indices[:1])
        return Matrix(base, indices)


def contracted(factors: Sequence[Matrix], index: str) -> Matrix:
    others = tuple(name for name in indices_of(factors) if name != index)
    if not factors:
        raise NeedsIndicesError
    if found := pairing(factors, index):
        left = multiplied([factors[k] for k in found.left], (*found.row, index))
        right = multiplied([factors[k] for k in found.right], (index, *found.column))
        return Matrix(e.Dot(left, right), found.row + found.column)
    summand = multiplied(factors, (*others, index))
    return Matrix(e.Dot(summand, ONES) if others else e.Dot(ONES, summand), others)
