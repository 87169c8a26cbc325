"""One statement solved at several values of its parameters, without being parsed again."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

from qpdsl.api.labelled import spelled
from qpdsl.diagnostics import QpdslError, require_within

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem
    from qpdsl.api.result import Result
    from qpdsl.solving.clock import Progress

MAX_RUNS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    settings: list[dict[str, Any]]
    """The parameters' values in each run."""
    results: list[Result]

    def table(self) -> list[list[Any]]:
        """A header, and a row for each run: its parameters, status, objective and optimum."""
        from qpdsl.render.reports.result_data import sweep_table

        return sweep_table(self.settings, [result.finding for result in self.results])

    def to_dict(self) -> dict[str, Any]:
        """Everything, in the types of JSON."""
        from qpdsl.render.reports.result_data import sweep_data

        return sweep_data(self.settings, [result.finding for result in self.results])

    def __str__(self) -> str:
        from qpdsl.render.reports.result_data import table_text

        return table_text(self.table())

    __repr__ = __str__


def sweep(
    problem: Problem,
    values: Mapping[str, Sequence[Any]],
    progress: Progress | None = None,
    **options: Any,
) -> Sweep:
    """Every combination of the values, the last name running fastest. Options go to `solve`."""
    runs = math.prod(map(len, values.values()))
    require_within(MAX_RUNS, runs, "this sweep has {} runs")
    settings = [dict(zip(values, each, strict=True)) for each in product(*values.values())]
    results = []
    for number, setting in enumerate(settings, 1):
        if progress:
            progress(f"sweeping, run {number:,} of {runs:,}")
        changed = problem.with_data(**setting)
        _check_used(changed, setting)
        results.append(changed.solve(**options))
    return Sweep(settings, results)


def _check_used(problem: Problem, setting: Mapping[str, Any]) -> None:
    """Data that a statement does not use is ignored, which would make every row the same."""
    model = None if problem.matrices else problem.model
    used = {*model.values, *model.definitions, *model.functions} if model else set()
    for name in setting:
        if name not in used and not spelled(name, used):
            hint = f"its parameters are {', '.join(sorted(used))}" if used else "it has none"
            raise QpdslError(f"the problem has no parameter {name} to sweep", hint=hint)
