"""Second-order cones: the slack u = h − Gx of each has u[0] ≥ ‖u[1:]‖."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from qpdsl.algebra.entries import terms_of
from qpdsl.algebra.expansion import domain_of, entries_of, simplified
from qpdsl.algebra.polynomials import negated
from qpdsl.algebra.positions import Positions
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.rehearsal import unless_huge
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint
from qpdsl.ir.normal_form import Family
from qpdsl.ir.rounding import ROUNDING
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.factoring import Entries, Squares, concatenated
from qpdsl.lowering.parts import Parts, parts_at
from qpdsl.lowering.pieces import AnyPiece, Array, listed_piece, row_major
from qpdsl.lowering.places import region_of
from qpdsl.lowering.quadratics import (
    Setting,
    convex_squares,
    curved_quadratics,
    linear_equality,
    quadratics_of,
)
from qpdsl.lowering.rows import Block, block_of
from qpdsl.lowering.squares import squares_as_written
from qpdsl.lowering.strips import Strip, points_of, strip_of, strips_of
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.structure import excess, parts

CANCELLED = 1e-9
"""Under a root, what completing the square leaves may be negative by this share, as rounding."""


def conic_blocks(
    rewritten: Rewritten, families: Sequence[Family], scope: Scope, columns: Numbering
) -> tuple[Block, Block]:
    """G and h, with the cones last and in the order of the text, and then A and b."""
    constraints, symbols = rewritten.model.constraints, rewritten.model.names

    def strips(relation: str, curved: Callable[[Family], Strip]) -> Iterator[Strip]:
        chosen = (family for family in families if family.relation == relation)
        for quadratic, run in groupby(chosen, lambda family: family.is_quadratic):
            if quadratic:
                yield from unless_huge(curved, run)
            else:
                yield from strips_of(run, scope, columns)

    equalities = strips("=", lambda family: linear_equality(family, scope, columns))
    A = block_of(list(equalities), scope, columns.width)
    setting = Setting(scope, columns, A.matrix, A.bounds)
    rows = list(strips("<=", lambda family: quadratic_cone(family, setting)))
    rows += unless_huge(lambda k: marked_cone(constraints[k], symbols, setting), rewritten.cones)
    order = {id(constraint): k for k, constraint in enumerate(constraints)}
    rows.sort(key=lambda strip: -1 if strip.cones is None else order[id(strip.constraint)])
    return block_of(rows, scope, columns.width), A


def marked_cone(constraint: Constraint, symbols: set[str], setting: Setting) -> Strip:
    """‖affine‖ ≤ affine, or √quadratic ≤ affine."""
    domain, at = domain_of(constraint, symbols)
    bound = simplified(negated(terms_of(constraint.right, at)), domain)
    head, (argument,) = Family(bound, "<=", domain, constraint), children(constraint.left)
    if isinstance(constraint.left, e.Norm):
        return norm_cone(head, argument, setting)
    return root_cone(head, argument, at, setting)


def norm_cone(head: Family, argument: e.Expr, setting: Setting) -> Strip:
    """u = (bound, the argument's entries). Nothing is factored, so it stays sparse and exact."""
    scope, columns = setting.scope, setting.columns
    axes, entries = entries_of(argument, head.domain)
    lengths = scope.lengths(shape_of(argument))
    size = 1 + math.prod(lengths)
    grid = points_of(head, scope, size)
    steps = tuple(size * step for step in row_major(grid.shape))
    below = region_of(Grid.of(axes, scope, grid), 1, steps + row_major(lengths))
    pieces = parts_at(head.polynomial, region_of(grid, 0, steps), scope, columns)
    pieces.extend(parts_at(negated(entries), below, scope, columns))
    assert not pieces.quadratic, "the rewrites mark only norms of affine expressions"
    return Strip(grid.size * size, pieces, [head], grid, np.full(grid.size, size))


def root_cone(head: Family, radicand: e.Expr, at: Positions, setting: Setting) -> Strip:
    """u = (bound, √d, Fx + g), where the radicand is ‖Fx + g‖² + d."""
    scope, columns = setting.scope, setting.columns

    def is_no_norm(squares: Squares, c: Array) -> Array:
        has_slope = np.bincount(squares.r.places[0], minlength=len(c)) > 0
        return squares.concave | has_slope | (c < squares.shifts * (1 - CANCELLED))

    strip = strip_of(head, scope, columns)
    written = squares_as_written(parts(radicand), head, scope, columns)
    if written and not len(written.squares.r.values) and (written.c >= 0).all():
        squares, d = written.squares, written.c
    else:
        family = head._replace(polynomial=simplified(terms_of(radicand, at), head.domain))
        f = quadratics_of(strip_of(family, scope, columns), scope)
        f, squares = convex_squares(f, is_no_norm, head.constraint.span, setting)
        d = remainder(f.c, squares.shifts).clip(0)
    bound = quadratics_of(strip, scope)
    heads = [(bound.a._replace(values=-bound.a.values), -bound.c)]
    if d.any():
        heads.append((concatenated([], 2), np.sqrt(d)))
    return cone_strip(strip, heads, squares)


def quadratic_cone(family: Family, setting: Setting) -> Strip:
    """f ≤ 0 as a cone, unless the data leaves f without curvature."""
    scope, columns, constraint = setting.scope, setting.columns, family.constraint
    if written := squares_as_written(excess(constraint), family, scope, columns):
        return parabola(*written)
    strip = strip_of(family, scope, columns)
    if not (f := curved_quadratics(strip, scope, columns)):
        return strip
    f, squares = convex_squares(f, lambda squares, _: squares.concave, constraint.span, setting)
    # Completing the square helps only where it cancels the constant, as in ‖x − centre‖².
    rest = remainder(f.c, squares.shifts)
    completed = abs(rest) <= abs(f.c)
    slopes = [squares.r.where(completed[squares.r.places[0]]), f.a.where(~completed[f.a.places[0]])]
    squares = squares._replace(g=squares.g * completed[squares.owners], r=concatenated(slopes, 2))
    return parabola(strip, squares, np.where(completed, rest, f.c))


def parabola(strip: Strip, squares: Squares, c: Array) -> Strip:
    """‖Fx + g‖² ≤ t, with t = −r'x − c: u = ((t/s + s)/2, (t/s − s)/2, Fx + g) for any s > 0.

    s is near √t, so that a small t is not lost beside s.
    """
    values, (points, columns) = squares.r
    size = np.where(np.isfinite(c), abs(c), 0)
    np.maximum.at(size, points, abs(values))
    s = np.sqrt(np.where(size > 0, size, 1))
    slope = Entries(-values / s[points] / 2, [points, columns])
    heads = [(slope, (-c / s + s) / 2), (slope, remainder(-c / s, s) / 2)]
    return cone_strip(strip, heads, squares)


def remainder(a: Array, b: Array) -> Array:
    """a − b, or zero where that is rounding."""
    return np.where(abs(a - b) < ROUNDING * abs(b), 0, a - b)


def cone_strip(strip: Strip, heads: list[tuple[Entries, Array]], squares: Squares) -> Strip:
    """At each point, some affine rows of u and then the squares."""
    sizes = len(heads) + np.bincount(squares.owners, minlength=strip.height)
    tops = np.cumsum(sizes) - sizes
    rows = np.arange(len(squares.owners)) + len(heads) * (squares.owners + 1)
    constant: list[AnyPiece] = [listed_piece(-squares.g, rows)]
    values, (square, column) = squares.F
    linear: list[AnyPiece] = [listed_piece(-values, rows[square], column)]
    for k, ((values, (point, column)), constants) in enumerate(heads):
        constant.append(listed_piece(-constants, tops + k))
        linear.append(listed_piece(-values, tops[point] + k, column))
    constant, linear = ([each for each in pieces if each.size] for pieces in (constant, linear))
    return strip._replace(height=int(sizes.sum()), parts=Parts(constant, linear, []), cones=sizes)
