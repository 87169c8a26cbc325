"""The solution of a statement, which is judged by its squares as they were written."""

from __future__ import annotations

from contextlib import suppress

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.model import Model
from qpdsl.ir.standard_form import StandardForm
from qpdsl.lowering.assembly import standard_form
from qpdsl.rewrites.residuals import constraints_in_residuals, has_residuals
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.solving.clock import Progress
from qpdsl.solving.driver import solve_form
from qpdsl.solving.solution import Solution


def solve_statement(
    form: StandardForm,
    model: Model,
    rewritten: Rewritten,
    solver: str | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Solution:
    """The cone of ‖Fx − b‖² ≤ t comes from factoring a rounded F'F. With r = Fx − b it holds F."""
    groups = form.layout.inequalities if form.cones else ()
    cones = [rows.constraint for rows in groups if rows.stop > form.dims["l"] and rows.constraint]
    if squared := [c for c in cones if has_residuals(c.left) or has_residuals(c.right)]:
        # A difference of squares may be convex only once it is multiplied out.
        with suppress(QpdslError):
            lifted = constraints_in_residuals(rewritten, squared)
            form, rewritten = standard_form(lifted), lifted
    outcome = solve_form(form, solver, time_limit, progress, rewritten.model)
    return Solution(form, outcome, model, rewritten)
