"""A large sum of squares as it is written: in ‖Dx‖² ≤ t, D is the factor of D'D already.

Forming D'D and factoring it again would cost the cube of its size, and lose its zeros.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qpdsl.algebra.entries import terms_of
from qpdsl.algebra.expansion import entries_of, simplified
from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.building import product, summed, total
from qpdsl.ir.domains import joined
from qpdsl.ir.normal_form import Family
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.factoring import MAX_BLOCK, Entries, Quadratics, Squares
from qpdsl.lowering.matrices import end_to_end
from qpdsl.lowering.parts import Parts
from qpdsl.lowering.pieces import Array
from qpdsl.lowering.quadratics import quadratics_of
from qpdsl.lowering.strips import Strip, strip_of, strips_of
from qpdsl.rewrites.structure import Part, is_nonlinear, squared_in

FEW_COLUMNS = 500
"""In this many variables, factoring is quick, and gives the smallest cone."""


class Written(NamedTuple):
    """‖Fx + g‖² + r'x + c at each point of the strip."""

    strip: Strip
    squares: Squares
    c: Array


def squares_as_written(
    terms: Iterable[Part], family: Family, scope: Scope, columns: Numbering
) -> Written | None:
    """None unless the terms are scalars, squares or affine, and not better factored."""
    if columns.width <= FEW_COLUMNS or family.domain != family.constraint.domain:
        return None
    affine, squares = [], []
    for part in terms:
        if not is_nonlinear(part.core):
            affine.append(summed(part.domain, product((part.coefficient, part.core))))
        elif base := squared_in(part.core):
            squares.append(root_of(part, base, family))
        else:
            return None
    try:
        roots = stacked([each for each, _ in squares], scope, columns)
    except QpdslError:  # A negative weight has no root, and other squares may yet cancel it.
        return None
    values, (rows, places) = roots.a
    used = np.count_nonzero(np.bincount(places))
    if used <= FEW_COLUMNS or (used <= MAX_BLOCK and len(values) > used**2):
        return None

    rest = family._replace(polynomial=simplified(terms_of(total(affine)), family.domain))
    strip = strip_of(rest, scope, columns)
    _, slopes, c = quadratics_of(strip, scope)
    owners = np.concatenate([owners_of(inner, strip, scope) for _, inner in squares])
    order = np.argsort(owners, kind="stable")
    factor = Entries(values, [np.argsort(order)[rows], places])
    concave = np.zeros(strip.height, bool)
    return Written(strip, Squares(owners[order], factor, roots.c[order], slopes, concave), c)


def root_of(square: Part, base: e.Expr, family: Family) -> tuple[Family, e.Domain]:
    """The rows √w · u of Σ w‖u‖², and the domain of those that one point of the family has."""
    root = e.Multiply((e.Call("sqrt", (square.coefficient,)), base))
    outer = joined(family.domain, square.domain)
    axes, entries = entries_of(root, outer)
    rows = family._replace(polynomial=entries, domain=joined(outer, axes))
    return rows, joined(square.domain, axes)


def stacked(families: list[Family], scope: Scope, columns: Numbering) -> Quadratics:
    """The rows of affine families, one below another."""
    strips = list(strips_of(families, scope, columns))
    constant, height = end_to_end([(strip.height, strip.parts.constant) for strip in strips])
    linear, _ = end_to_end([(strip.height, strip.parts.linear) for strip in strips])
    return quadratics_of(Strip(height, Parts(constant, linear, []), families), scope)


def owners_of(inner: e.Domain, strip: Strip, scope: Scope) -> Array:
    """For each point of an inner domain in turn, the row of the strip at which it lies."""
    counts = np.asarray(evaluate(summed(inner, e.ONE), scope, strip.grid), np.intp)
    return np.repeat(np.arange(strip.height), np.broadcast_to(counts, strip.grid.shape).ravel())
