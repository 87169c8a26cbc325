"""The optimum of a statement whose matrices are too nearly singular to be judged as they stand.

An answer can pass every test on P = 2F'F and be far from the optimum of ‖Fx − b‖². So where
columns are nearly dependent, or a large constant cancels, the problem is solved again from F.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qpdsl.ir.model import Model
from qpdsl.ir.rounding import EPSILON
from qpdsl.ir.standard_form import Matrix, StandardForm, Vector, dense, largest
from qpdsl.rewrites.residuals import has_residuals
from qpdsl.solving import blocks
from qpdsl.solving.curvature import flattest_direction, is_definite
from qpdsl.solving.dependence import Factored, has_lost_column
from qpdsl.solving.exact import exact_optimum
from qpdsl.solving.outcome import Outcome
from qpdsl.solving.program import Point, Program
from qpdsl.solving.residuals import CANCELLATION, ROUNDING, TOLERANCE, Judge
from qpdsl.solving.scaling import natural_units
from qpdsl.solving.squares import Squares

WELL_CONDITIONED, WELL_APART = 1e-8, 1e-12
"""The least eigenvalue at which all is well: of P, and of C'C, each scaled to a unit diagonal."""
SINGULAR = 1e-24
"""A curvature, on that scale, that only an exact dependence gives."""
CANCELLED = 1e-6
"""An objective that is less than this share of its constant has lost its digits to it."""
MAX_COLUMNS, MAX_FLAT_COLUMNS, MAX_ENTRIES = 2_000, 500, 50_000_000
"""The largest matrix that is factored densely."""
MAX_NOISE = 1e-5
"""The share of the objective that rounding may decide."""

ILL_CONDITIONED = Outcome("failed", ill_conditioned=True)


@dataclass(frozen=True, eq=False)
class Solved:
    """A form, and its outcome as it stands."""

    form: StandardForm
    solve: Callable[[StandardForm], Outcome]

    @cached_property
    def outcome(self) -> Outcome:
        return self.solve(self.form)

    @cached_property
    def program(self) -> Program:
        return Program.of(self.form)

    def size(self, value: float) -> float:
        """What errors in an objective with this value are measured against."""
        w = self.outcome.w
        terms = abs(self.form.offset) + (0 if w is None else np.abs(w) @ np.abs(self.program.d))
        return float(abs(value) + min(CANCELLATION * terms, 1.0))

    @property
    def centre(self) -> Vector:
        """Where another try is measured from."""
        return self.outcome.point.x if self.is_far_off else np.zeros(len(self.form.q))

    @property
    def is_blunt(self) -> bool:
        """Whether the gap passed only beside the terms that cancel in the objective."""
        value, residuals = self.outcome.objective, self.outcome.residuals
        if value is None or residuals is None:
            return False
        return residuals.gap * self.size(value) > TOLERANCE * abs(value)

    @cached_property
    def is_far_off(self) -> bool:
        """Whether large data cost the answer its digits, in the constant or in a rescaled cone."""
        if (value := self.outcome.objective) is None:
            return False
        if abs(value) + 1 < CANCELLED * abs(self.form.offset):
            return True
        if not self.form.cones:
            return False
        program, (x, w) = self.program, self.outcome.point
        slack = program.d - program.C @ x
        room = np.abs(slack[program.heads] - program.tails(slack))
        return bool(w[program.heads] @ room > TOLERANCE * self.size(value) + ROUNDING)


def as_written(
    form: StandardForm, model: Model, solve: Callable[[StandardForm], Outcome]
) -> Outcome:
    """The outcome for the form, unless the form may have misled it."""
    case = Solved(form, solve)
    first = case.outcome
    if first.status in ("infeasible", "nonconvex") or first.nearly_convex:
        return first
    found = _from_squares(case, model) or _from_rows(case) or first
    return _proved(form, first) if found.ill_conditioned else found


def _from_squares(case: Solved, model: Model) -> Outcome | None:
    P = case.program.P
    if not has_residuals(model.objective) or not len(curved := np.flatnonzero(P.diagonal())):
        return None
    S, scale = _unit_diagonal(P[np.ix_(curved, curved)])
    sound = is_definite(S, -WELL_CONDITIONED)
    if sound and not case.is_far_off:
        return None
    squares = Squares.of(model, len(case.form.q))
    if sound:
        return _in_better_variables(case, squares, None)
    B = squares.root
    if len(curved) <= MAX_COLUMNS and B.shape[0] * len(curved) <= MAX_ENTRIES:
        return _in_better_variables(case, squares, B)
    image = B[:, curved] @ (scale * flattest_direction(S, WELL_CONDITIONED / 100))
    return _with_residuals(case, squares, float(image @ image))


def _from_rows(case: Solved) -> Outcome | None:
    """A fit in another norm has F among its constraints."""
    B = _nearly_dependent_rows(case.program)
    if B is None and not case.is_far_off:
        return None
    return _in_better_variables(case, Squares.plain(case.program), B)


def _nearly_dependent_rows(program: Program) -> Matrix | None:
    """The part of C in columns that are long and have no curvature, if those nearly depend."""
    C, (m, n) = program.C, program.C.shape
    long = (blocks.row_counts(C.T) > 2) & (program.P.diagonal() == 0)
    if not 1 < long.sum() <= min(MAX_FLAT_COLUMNS, MAX_ENTRIES / max(m, 1)):
        return None
    B = blocks.rescaled(C, np.ones(m), long * 1.0)
    B = B[np.flatnonzero(blocks.row_counts(B) > 1)]
    B = blocks.rescaled(B, 1 / blocks.row_sums(B), np.ones(n))
    F = B[:, np.flatnonzero(blocks.row_counts(B.T))]
    if not 1 < F.shape[1] < F.shape[0]:
        return None
    return None if is_definite(_unit_diagonal(dense(F.T @ F))[0], -WELL_APART) else B


def _unit_diagonal(P: Matrix) -> tuple[Matrix, Vector]:
    scale = 1 / np.sqrt(np.abs(P.diagonal()))
    return blocks.rescaled(P, scale, scale), scale


def _in_better_variables(case: Solved, squares: Squares, B: Matrix | None) -> Outcome | None:
    """Solves in z, where x = centre + Tz and the columns of BT are well apart."""
    form, program, first = case.form, case.program, case.outcome
    factored = Factored.of(B) if B is not None and blocks.nonzero_count(B) else None
    if not (case.is_far_off or (factored and factored.has_faint_column)):
        return None
    T = factored.basis() if factored else squares.M[: len(form.q)]
    centre = case.centre
    changed = Solved(squares.substituted(form, T, centre), case.solve)
    if changed.is_far_off:
        centre = centre + T @ changed.outcome.point.x
        changed = Solved(squares.substituted(form, T, centre), case.solve)
    found = changed.outcome
    if found.status == "unbounded":
        return replace(found, x=centre + T @ found.x, direction=T @ found.direction)
    if found.status == "optimal" and not changed.is_far_off:
        x = _on_bounds(Point(centre + T @ found.point.x, found.point.w), program)
        found = replace(found, x=x)
        if changed.is_blunt and (sharper := _lifted(case, squares, x)).status == "optimal":
            found = min(found, sharper, key=lambda each: squares.value(each.point.x))
    elif first.status == "optimal" and _passes(first.point, changed.program, T, centre):
        found = replace(first, objective=form.sign * squares.value(first.point.x))
    else:
        return ILL_CONDITIONED

    # Back in x, rounding must leave the value where the solver found it.
    (x, w), value = found.point, squares.value(found.point.x)
    assert found.objective is not None
    in_rows = EPSILON / 2 * float(np.linalg.norm(w * (abs(program.C) @ np.abs(x))))
    noise = abs(value - form.sign * found.objective) + squares.noise(x) + in_rows
    doubtful = factored and factored.is_dependent and abs(value) > TOLERANCE * case.size(value)
    if noise > MAX_NOISE * case.size(value) or (doubtful and _rests_on_rounding(B, program, w)):
        return _proved(form, found)
    return replace(found, objective=form.sign * value + 0.0, as_written=True)


def _on_bounds(point: Point, program: Program) -> Vector:
    """The change of variables leaves its rounding on a variable that should be at a bound."""
    (x, w), (lower, upper, _) = point, program.box
    for bound in (lower, upper):
        near = np.abs(x - bound.value) <= ROUNDING * largest(x)
        x = np.where(near & (np.append(w, 0)[bound.row] > 0), bound.value, x)
    return np.clip(x, lower.value, upper.value)


def _passes(point: Point, changed: Program, T: Matrix, centre: Vector) -> bool:
    from scipy.sparse.linalg import spsolve

    z = spsolve(T, point.x - centre)
    return Judge(changed, natural_units(changed))(Point(z, point.w)).passed


def _rests_on_rounding(B: Matrix, program: Program, w: Vector) -> bool:
    """Whether a column is lost, and the active constraints do not set the others well apart."""
    held = blocks.stacked([B, program.C[np.flatnonzero(w)]])
    used = np.flatnonzero(blocks.row_counts(B.T))
    return has_lost_column(B) and Factored.of(held[:, used]).has_very_faint_column


def _with_residuals(case: Solved, squares: Squares, curvature: float) -> Outcome | None:
    """For an F too large to factor. A dual residual ε costs the objective about ε²/curvature."""
    singular = curvature < SINGULAR
    if singular and not case.is_far_off:
        return None
    found = _lifted(case, squares, case.centre)
    if found.status != "optimal" or not found.residuals:
        return case.outcome if found.status == case.outcome.status else ILL_CONDITIONED
    if not singular and found.residuals.dual**2 > TOLERANCE * curvature:
        return ILL_CONDITIONED
    return found


def _lifted(case: Solved, squares: Squares, centre: Vector) -> Outcome:
    """Solves in x − centre and r = Fx − b, and gives an optimum back in x."""
    form, n = case.form, len(centre)
    found = case.solve(squares.lifted(form, centre))
    if found.status != "optimal":
        return found
    w = found.point.w[len(squares.g) - n :]
    x = _on_bounds(Point(centre + found.point.x[:n], w), case.program)
    return replace(found, x=x, w=w, objective=form.sign * squares.value(x), as_written=True)


def _proved(form: StandardForm, guess: Outcome) -> Outcome:
    """Where doubles are not enough, a small problem in typed numbers still has its fractions."""
    if not (exact := exact_optimum(form, guess)):
        return ILL_CONDITIONED
    x, w = exact.x.astype(float), np.append(exact.y, exact.z).astype(float)
    return replace(guess, x=x, w=w, objective=float(exact.objective), as_written=True)
