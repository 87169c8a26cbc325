"""What `check` gives: whether our matrices and our optimum hold up by routes of their own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qpdsl.diagnostics import NonconvexError
from qpdsl.render.display import displayed
from qpdsl.render.reports.check import check_data, check_latex, check_text
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.solving.outcome import Outcome
from qpdsl.solving.statements import solve_statement
from qpdsl.verification.own_check import Routes
from qpdsl.verification.own_matrices import compared
from qpdsl.verification.own_optimum import at_optimum, second_opinion

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem


def check(problem: Problem) -> Check:
    model = problem.model
    try:
        form = problem.standard_form()
    except NonconvexError:
        outcome = Outcome("nonconvex")
        cvxpy = second_opinion(model, Rewritten(model, {}), outcome, 0)
        return Check(Routes(model, outcome, None, None, cvxpy))
    solution = solve_statement(form, model, problem.rewritten)
    outcome, rewritten = solution.outcome, solution.rewritten or problem.rewritten
    matrices, optimum = compared(model, problem.rewritten, form), None
    # Without rewrites the rows are the statement, and the solve has been tested on those.
    if outcome.status == "optimal" and problem.rewritten.model is not model:
        optimum = at_optimum(model, rewritten, outcome, form.offset)
    cvxpy = second_opinion(model, rewritten, outcome, form.offset)
    return Check(Routes(model, outcome, matrices, optimum, cvxpy))


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """True, like `ok`, when every route was followed to its end and they all agree."""

    routes: Routes

    @property
    def ok(self) -> bool:
        return self.routes.agree is True

    @property
    def decided(self) -> bool:
        """False where nothing disagrees, but a solver gave no answer that can be relied on."""
        return self.routes.agree is not None

    def __bool__(self) -> bool:
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        """Everything, in the types of JSON."""
        return check_data(self.routes)

    def __str__(self) -> str:
        return check_text(self.routes)

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return displayed(check_latex(self.routes))
