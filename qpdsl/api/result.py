"""What `solve` gives: the optimum in the user's own names, or the reason why there is none."""

from __future__ import annotations

from collections.abc import Callable, Iterator, KeysView, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from qpdsl.api.labelled import (
    Named,
    UnknownNameError,
    entry,
    entry_names,
    gathered,
    presented,
    spelled,
    unknown,
)
from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.formats.data import label_text
from qpdsl.solving.clock import Progress
from qpdsl.solving.driver import check_options, solve_form
from qpdsl.solving.outcome import NearlyConvex, Outcome, Status
from qpdsl.solving.residuals import Residuals
from qpdsl.solving.solution import Finding, Quantity, Solution
from qpdsl.solving.statements import solve_statement

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem
    from qpdsl.render.reports.readings import Conflicting
    from qpdsl.solving.readings import Reading


def solve(
    problem: Problem,
    solver: str | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Result:
    check_options(solver, time_limit)
    try:
        form = problem.standard_form()
    except NonconvexError as error:
        return Result(problem, error)
    if problem.matrices is not None:
        return Result(problem, Solution(form, solve_form(form, solver, time_limit, progress)))
    found = solve_statement(form, problem.model, problem.rewritten, solver, time_limit, progress)
    return Result(problem, found)


class Exact(NamedTuple):
    """An optimum that has been proved in exact arithmetic."""

    objective: Fraction
    values: Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`result["x"]` is a variable or an expression that `where` names, at the optimum.

    `result["x1"]`, `result["w[Gold]"]` and `result["w", "Gold"]` are single entries. Asking for a
    value where there is no optimum raises a `QpdslError` that gives the reason.
    """

    problem: Problem
    finding: Finding

    @property
    def _outcome(self) -> Outcome:
        return self.finding.outcome if isinstance(self.finding, Solution) else Outcome("nonconvex")

    @property
    def status(self) -> Status:
        """One of "optimal", "infeasible", "unbounded", "nonconvex" and "failed"."""
        return self._outcome.status

    @property
    def objective(self) -> float | None:
        """In the statement's sign; None where there is no optimum."""
        return self.finding.objective if isinstance(self.finding, Solution) else None

    @property
    def solver(self) -> str | None:
        return self._outcome.solver

    @property
    def residuals(self) -> Residuals | None:
        """The relative errors `.primal`, `.dual` and `.gap`, by our own test."""
        return self._outcome.residuals

    @property
    def nearly_convex(self) -> NearlyConvex | None:
        """`.delta` and `.gap`, if the objective is slightly nonconvex and its optimum bounded."""
        return self._outcome.nearly_convex

    @property
    def optimum(self) -> Solution:
        """The numbers behind the result, for what builds on it."""
        if isinstance(self.finding, NonconvexError) or self.status != "optimal":
            raise QpdslError(f"there is no optimum to read. {self.reason}")
        return self.finding

    @property
    def values(self) -> Mapping[str, Any]:
        """Every variable, and every expression that `where` names."""
        names = dict.fromkeys([*self.optimum.variables, *self.optimum.output_names])
        return Named("variable", names, self.__getitem__)

    def __getitem__(self, key: str | tuple[Any, ...]) -> Any:
        return presented(self._quantity(key))

    def __contains__(self, key: str | tuple[Any, ...]) -> bool:
        try:
            return self.status == "optimal" and bool(self._quantity(key))
        except UnknownNameError:
            return False

    def keys(self) -> KeysView[str]:
        return self.values.keys()

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def labels(self, name: str) -> tuple[tuple[Any, ...], ...]:
        """The labels or subscripts along each axis of `result[name]`."""
        return tuple(map(tuple, self._quantity(name).axes))

    def _quantity(self, key: str | tuple[Any, ...]) -> Quantity:
        if isinstance(key, tuple):
            ways = [(str(key[0]), [label_text(part) for part in key[1:]])]
        elif found := self._whole(str(key)):
            return found
        else:
            ways = list(entry_names(str(key)))
        for name, subscripts in ways:
            if (whole := self._whole(name)) and (found := entry(whole, subscripts)):
                return found
        for name, subscripts in ways:
            if (whole := self._whole(name)) and whole.axes:
                spans = " and ".join(f"from {axis[0]} to {axis[-1]}" for axis in whole.axes if axis)
                message = f"{name} has no entry {', '.join(map(str, subscripts))}"
                raise UnknownNameError(message, hint=f"its entries run {spans}")
        raise unknown(key, "variable", self.values)

    def _whole(self, name: str) -> Quantity | None:
        variables, outputs = self.optimum.variables, self.optimum.output_names
        if name not in variables and name not in outputs:
            name = spelled(name, [*variables, *outputs]) or name
        if name in outputs:
            with self.problem.placing_errors():
                return self.optimum.output(name)
        return variables.get(name) or gathered(name, variables)

    @property
    def multipliers(self) -> Mapping[str, Any]:
        """cvxopt's, by label. A constraint without a label goes by its text."""
        return self._by_constraint(lambda reading: reading.multiplier)

    @property
    def shadow_prices(self) -> Mapping[str, Any]:
        """The change in the stated objective for a unit more of the right-hand side."""
        return self._by_constraint(lambda reading: reading.shadow_price)

    @property
    def slack(self) -> Mapping[str, Any]:
        """How far each constraint is from binding."""
        return self._by_constraint(lambda reading: reading.slack)

    @property
    def binding(self) -> Mapping[str, Any]:
        """Whether each constraint holds with equality."""
        return self._by_constraint(lambda reading: reading.binding)

    @cached_property
    def _groups(self) -> Mapping[str, list[Reading]]:
        from qpdsl.render.reports.readings import by_name

        return by_name(self.optimum.readings)

    def _by_constraint(self, part: Callable[[Reading], Any]) -> Mapping[str, Any]:
        from qpdsl.render.reports.readings import gathered_readings

        def value(name: str) -> Any:
            return presented(gathered_readings(self._groups[name], self.optimum, part))

        return Named("constraint", self._groups, value)

    @cached_property
    def exact(self) -> Exact | None:
        """The optimum in fractions, for a small problem in typed numbers, if it can be proved."""
        if not isinstance(self.finding, Solution) or not (found := self.finding.exact):
            return None
        values = self.finding.by_variable(found.x)
        return Exact(found.objective, Named("variable", values, lambda k: presented(values[k])))

    @property
    def conflict(self) -> list[Conflicting]:
        """If infeasible, constraints that cannot hold together, though any fewer can."""
        from qpdsl.render.reports.readings import conflicting

        if isinstance(self.finding, Solution) and self.status == "infeasible":
            return list(conflicting(self.finding))
        return []

    @property
    def direction(self) -> Mapping[str, Any] | None:
        """If unbounded, where the objective improves for ever; if nonconvex, where it bends."""
        if not isinstance(self.finding, Solution) or self.finding.outcome.direction is None:
            return None
        values = self.finding.direction
        return Named("variable", values, lambda name: presented(values[name]))

    @property
    def reason(self) -> str | None:
        """Why there is no optimum."""
        return None if self.status == "optimal" else str(self)

    def to_dict(self) -> dict[str, Any]:
        """Everything, in the types of JSON."""
        from qpdsl.render.reports.result_data import result_data

        return result_data(self.finding)

    def table(self) -> list[list[Any]]:
        """A header, and a row each for the status, the objective and every entry of the optimum."""
        from qpdsl.render.reports.result_data import result_table

        return result_table(self.finding)

    def __str__(self) -> str:
        from qpdsl.render.reports.result import result_text

        return result_text(self.finding)

    __repr__ = __str__

    def _repr_latex_(self) -> str | None:
        from qpdsl.render.display import displayed
        from qpdsl.render.reports.result import result_latex

        return displayed(result_latex(self.optimum)) if self.status == "optimal" else None
