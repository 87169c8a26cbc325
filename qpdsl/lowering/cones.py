"""Second-order cones: the slack u = h − Gx of each has u[0] ≥ ‖u[1:]‖."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qpdsl.algebra.entries import axis_indices, terms_of
from qpdsl.algebra.expansion import domain_of, simplified
from qpdsl.algebra.indices import names_in
from qpdsl.algebra.polynomials import negated
from qpdsl.diagnostics import NonconvexError, QpdslError, Span
from qpdsl.evaluation.errors import InexactError, UndefinedError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.domains import joined
from qpdsl.ir.model import Constraint
from qpdsl.ir.normal_form import Family
from qpdsl.ir.rounding import EPSILON, ROUNDING, curvature_rounding
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.standard_form import Matrix
from qpdsl.ir.walk import children
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.factoring import Entries, Quadratics, Squares, concatenated, squares_of
from qpdsl.lowering.matrices import MAX_NONZEROS, NOT_FINITE, refuse_too_large, vector
from qpdsl.lowering.parts import Parts, parts_at
from qpdsl.lowering.pieces import AnyPiece, Array, listed_piece, row_major, triplets
from qpdsl.lowering.places import region_of
from qpdsl.lowering.strips import Strip, points_of, strip_of
from qpdsl.lowering.subspaces import on_equalities

CANCELLED = 1e-9
"""Under a root, what completing the square leaves may be negative by this share, as rounding."""


class Setting(NamedTuple):
    """The data, the columns, and the equalities on which convexity is judged."""

    scope: Scope
    columns: Numbering
    A: Matrix
    b: Array


def marked_cone(constraint: Constraint, symbols: set[str], setting: Setting) -> Strip:
    """‖affine‖ ≤ affine, or √quadratic ≤ affine."""
    domain, at = domain_of(constraint, symbols)
    bound = simplified(negated(terms_of(constraint.right, at)), domain)
    head, (argument,) = Family(bound, "<=", domain, constraint), children(constraint.left)
    if isinstance(constraint.left, e.Norm):
        return norm_cone(head, argument, setting)
    radicand = head._replace(polynomial=simplified(terms_of(argument, at), domain))
    return root_cone(head, radicand, setting)


def norm_cone(head: Family, argument: e.Expr, setting: Setting) -> Strip:
    """u = (bound, the argument's entries). Nothing is factored, so it stays sparse and exact."""
    scope, columns = setting.scope, setting.columns
    axes, at = axis_indices(shape_of(argument), names_in(argument).union(head.domain.indices))
    entries = simplified(negated(terms_of(argument, at)), joined(head.domain, axes))
    lengths = scope.lengths(shape_of(argument))
    size = 1 + math.prod(lengths)
    grid = points_of(head, scope, size)
    steps = tuple(size * step for step in row_major(grid.shape))
    below = region_of(Grid.of(axes, scope, grid), 1, steps + row_major(lengths))
    parts = parts_at(head.polynomial, region_of(grid, 0, steps), scope, columns)
    parts.extend(parts_at(entries, below, scope, columns))
    assert not parts.quadratic, "the rewrites mark only norms of affine expressions"
    return Strip(grid.size * size, parts, [head], grid, np.full(grid.size, size))


def root_cone(head: Family, radicand: Family, setting: Setting) -> Strip:
    """u = (bound, √d, Fx + g), where the radicand is ‖Fx + g‖² + d."""

    def is_no_norm(squares: Squares, c: Array) -> Array:
        shift = np.bincount(squares.owners, squares.g**2, len(c))
        has_slope = np.bincount(squares.r.places[0], minlength=len(c)) > 0
        return squares.concave | has_slope | (c < shift * (1 - CANCELLED))

    strip = strip_of(head, setting.scope, setting.columns)
    f = quadratics_of(strip_of(radicand, setting.scope, setting.columns), setting.scope)
    f, squares = convex_squares(f, is_no_norm, head.constraint.span, setting)
    d = remainder(f.c, np.bincount(squares.owners, squares.g**2, len(f.c))).clip(0)
    bound = quadratics_of(strip, setting.scope)
    heads = [(bound.a._replace(values=-bound.a.values), -bound.c)]
    if d.any():
        heads.append((concatenated([], 2), np.sqrt(d)))
    return cone_strip(strip, heads, squares)


def quadratic_cone(strip: Strip, setting: Setting) -> Strip:
    """f ≤ 0 as ‖Fx + g‖² ≤ t, with t affine: u = ((t/s + s)/2, (t/s − s)/2, Fx + g) for any s > 0.

    s is near √t, so that a small t is not lost beside s. If f has no curvature it stays linear.
    """
    f = quadratics_of(strip, setting.scope)
    if not has_curvature(f, setting.columns.width):
        return strip
    span = strip.families[0].constraint.span
    f, squares = convex_squares(f, lambda squares, _: squares.concave, span, setting)
    # Completing the square helps only where it cancels the constant, as in ‖x − centre‖².
    rest = remainder(f.c, np.bincount(squares.owners, squares.g**2, len(f.c)))
    completed = abs(rest) <= abs(f.c)
    c = np.where(completed, rest, f.c)
    slopes = [squares.r.where(completed[squares.r.places[0]]), f.a.where(~completed[f.a.places[0]])]
    values, (points, columns) = concatenated(slopes, 2)
    size = np.where(np.isfinite(c), abs(c), 0)
    np.maximum.at(size, points, abs(values))
    s = np.sqrt(np.where(size > 0, size, 1))
    slope = Entries(-values / s[points] / 2, [points, columns])
    heads = [(slope, (-c / s + s) / 2), (slope, remainder(-c / s, s) / 2)]
    return cone_strip(strip, heads, squares._replace(g=squares.g * completed[squares.owners]))


def linear_equality(strip: Strip, scope: Scope, columns: Numbering) -> Strip:
    if strip.parts.quadratic and has_curvature(quadratics_of(strip, scope), columns.width):
        raise NonconvexError(
            "an equality with quadratic terms is not convex",
            strip.families[0].constraint.span,
            "an inequality may do, if the objective makes it tight",
        )
    return strip


def quadratics_of(strip: Strip, scope: Scope) -> Quadratics:
    if scope.exact:
        raise InexactError
    constant, linear, quadratic = strip.parts
    refuse_too_large(linear + quadratic, MAX_NONZEROS // 4)
    Q, a = Entries(*triplets(quadratic, 3)), Entries(*triplets(linear, 2))
    c = vector([(strip.height, constant)], exact=False)
    if not (np.isfinite(Q.values).all() and np.isfinite(a.values).all() and (c < np.inf).all()):
        raise QpdslError(NOT_FINITE, strip.families[0].constraint.span)
    return Quadratics(Q.where(Q.values != 0), a.where(a.values != 0), c)


def has_curvature(f: Quadratics, width: int) -> bool:
    """Whether some Q + Q' is more than rounding. A square settles it without any sorting."""
    values, (points, i, j) = f.Q
    squares = values[i == j]
    if len(squares) and (squares.min() > 0 or squares.max() < 0):
        return True
    _, rows = np.unique(points * width + np.minimum(i, j), return_inverse=True)
    _, entries = np.unique(rows * width + np.maximum(i, j), return_inverse=True)
    noise = EPSILON * np.bincount(entries, abs(values))
    return bool((abs(np.bincount(entries, values)) > noise).any())


def convex_squares(
    f: Quadratics, fails: Callable[[Squares, Array], Array], span: Span | None, setting: Setting
) -> tuple[Quadratics, Squares]:
    """The squares of the quadratics, or failing that of some that equal them where Ax = b."""
    width = setting.columns.width
    rounding = curvature_rounding(setting.scope.model.single)
    try:
        squares = squares_of(f, width, rounding)
        if not (failed := fails(squares, f.c)).any():
            return f, squares
        if there := on_equalities(f, np.flatnonzero(failed), setting.A, setting.b, rounding):
            squares = squares_of(there, width, rounding)
            if not fails(squares, there.c).any():
                return there, squares
    except UndefinedError as error:
        hint = "a norm, as in ‖Dx‖ ≤ t, needs no factoring"
        raise QpdslError(str(error), span, hint) from None
    hint = "only a convex quadratic, or the root of a sum of squares, can be bounded from above"
    raise NonconvexError("this is not convex", span, hint)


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
    parts = Parts(*([each for each in pieces if each.size] for pieces in (constant, linear, [])))
    return strip._replace(height=int(sizes.sum()), parts=parts, cones=sizes)
