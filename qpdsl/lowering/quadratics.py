"""The quadratics of a constraint in numbers, and whether they are convex."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qpdsl.diagnostics import NonconvexError, QpdslError, Span
from qpdsl.evaluation.errors import InexactError, UndefinedError
from qpdsl.evaluation.rehearsal import put_off_if_incomplete
from qpdsl.evaluation.scope import Scope
from qpdsl.ir.normal_form import Family
from qpdsl.ir.rounding import EPSILON, curvature_rounding
from qpdsl.ir.standard_form import Matrix
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.factoring import MAX_BLOCK, Entries, Quadratics, Squares, squares_of
from qpdsl.lowering.matrices import MAX_NONZEROS, NOT_FINITE, refuse_too_large, vector
from qpdsl.lowering.pieces import Array, triplets
from qpdsl.lowering.strips import Strip, strip_of
from qpdsl.lowering.subspaces import on_equalities


class Setting(NamedTuple):
    """The data, the columns, and the equalities on which convexity is judged."""

    scope: Scope
    columns: Numbering
    A: Matrix
    b: Array


def linear_equality(family: Family, scope: Scope, columns: Numbering) -> Strip:
    """An equality with quadratic terms, which the data must cancel."""
    strip = strip_of(family, scope, columns)
    if curved_quadratics(strip, scope, columns):
        raise NonconvexError(
            "an equality with quadratic terms is not convex",
            family.constraint.span,
            "an inequality may do, if the objective makes it tight",
        )
    return strip


def quadratics_of(strip: Strip, scope: Scope) -> Quadratics:
    if scope.exact:
        raise InexactError
    put_off_if_incomplete()
    constant, linear, quadratic = strip.parts
    refuse_too_large(linear + quadratic, MAX_NONZEROS // 4)
    # One term with more entries than a full block could be refused later, but at great cost.
    for piece in quadratic if strip.height == 1 else ():
        refuse_too_large([piece], MAX_BLOCK**2)
    Q, a = Entries(*triplets(quadratic, 3)), Entries(*triplets(linear, 2))
    c = vector([(strip.height, constant)], exact=False)
    if not (np.isfinite(Q.values).all() and np.isfinite(a.values).all() and (c < np.inf).all()):
        raise QpdslError(NOT_FINITE, strip.constraint.span)
    return Quadratics(Q.where(Q.values != 0), a.where(a.values != 0), c)


def curved_quadratics(strip: Strip, scope: Scope, columns: Numbering) -> Quadratics | None:
    """None if the strip is linear, as it is where the data cancels its quadratic terms."""
    if not strip.parts.quadratic:
        return None
    f = quadratics_of(strip, scope)
    return f if has_curvature(f, columns.width) else None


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
        hint = "a sum of squares, as in ‖Dx‖² ≤ t, needs no factoring"
        raise QpdslError(str(error), span, hint) from None
    hint = "only a convex quadratic, or the root of a sum of squares, can be bounded from above"
    raise NonconvexError("this is not convex", span, hint)
