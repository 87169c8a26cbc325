"""Where in its operands an entry of a matrix expression comes from: (AB)_ij is Σ_k A_ik B_kj.

An entry is named by its positions, which count from 1 wherever its axes start.
"""

from __future__ import annotations

import itertools
from fractions import Fraction

from qpdsl.algebra.deltas import delta
from qpdsl.algebra.indices import expr_at
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import shifted
from qpdsl.ir.shapes import shape_of

Positions = tuple[e.Expr, ...]
Factors = list[tuple[e.Expr, Positions]]
"""A product of entries, each an expression and the positions in it."""


def factors_at(expr: e.Expr, at: Positions) -> Factors | None:
    """The entry as a product, if the node only moves or multiplies entries and sums none."""
    match expr:
        case e.Outer(left, right):
            return [(left, at[:1]), (right, at[1:])]
        case e.MatrixOp("transpose", argument):
            return [(argument, at[::-1])]
        case e.MatrixOp("diag", argument):
            return [(argument, at * 2)] if len(at) == 1 else [(delta(*at), ()), (argument, at[:1])]
        case e.Filled(kind):
            return [(e.ONE if kind == "ones" else delta(*at), ())]
        case e.Table(ranges, body):
            indices = {r.name: shifted(k, e.ONE, r.first) for r, k in zip(ranges, at, strict=False)}
            return [(expr_at(body, indices), at[len(ranges) :])]
    return None


def summand_at(dot: e.Dot, at: Positions, inner: Positions) -> Factors:
    """One term of a matrix product's entry, by its position on the axis that is summed."""
    split = len(shape_of(dot.left)) - 1
    return [(dot.left, at[:split] + inner), (dot.right, inner + at[split:])]


def positions_of(subscripts: tuple[e.Expr, ...], shape: e.Shape) -> Positions:
    """Where some subscripts point on the leading axes."""
    return tuple(shifted(k, axis.first, e.ONE) for k, axis in zip(subscripts, shape, strict=False))


def subscripts_at(at: Positions, shape: e.Shape) -> tuple[e.Expr, ...]:
    return tuple(shifted(k, e.ONE, axis.first) for k, axis in zip(at, shape, strict=True))


def positions_in(literal: e.Array) -> list[Positions]:
    axes = ([e.Number(Fraction(k + 1)) for k in range(size)] for size in literal.sizes)
    return list(itertools.product(*axes))
