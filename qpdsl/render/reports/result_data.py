"""Results for programs and spreadsheets: as the types of JSON, and as rows of a table."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Real
from operator import attrgetter
from typing import Any

import numpy as np

from qpdsl.diagnostics import NonconvexError
from qpdsl.ir.standard_form import Columns
from qpdsl.render.numbers import number_text
from qpdsl.render.reports.readings import by_name, conflicting, gathered_readings
from qpdsl.render.reports.result import result_text
from qpdsl.render.tables import table
from qpdsl.solving.solution import Finding, Quantity, Solution

MAX_SHOWN_COLUMNS = 12
PARTS = ("multiplier", "shadow_price", "slack", "binding")

Settings = Sequence[Mapping[str, Any]]


def result_data(finding: Finding) -> dict[str, Any]:
    if isinstance(finding, NonconvexError):
        return {"status": "nonconvex", "objective": None, "reason": result_text(finding)}
    outcome = finding.outcome
    data: dict[str, Any] = {"status": outcome.status, "objective": finding.objective}
    if outcome.status == "optimal":
        return data | optimum_data(finding)
    if outcome.status == "infeasible":
        data["conflict"] = [each._asdict() for each in conflicting(finding)]
    if outcome.direction is not None:
        data["direction"] = {name: plain(each) for name, each in finding.direction.items()}
    return data | {"reason": result_text(finding)}


def optimum_data(solution: Solution) -> dict[str, Any]:
    outcome, exact = solution.outcome, solution.exact
    assert outcome.residuals
    constraints = {
        name: {part: plain(gathered_readings(group, solution, attrgetter(part))) for part in PARTS}
        for name, group in by_name(solution.readings).items()
    }
    data = {
        "values": {name: plain(each) for name, each in named_values(solution).items()},
        "constraints": constraints,
        "solver": outcome.solver,
        "residuals": outcome.residuals._asdict(),
    }
    if outcome.nearly_convex:
        data["nearly_convex"] = outcome.nearly_convex._asdict()
    if exact:
        values = {name: plain(each) for name, each in solution.by_variable(exact.x).items()}
        data["exact"] = {"objective": str(exact.objective), "values": values}
    return data


def named_values(solution: Solution) -> dict[str, Quantity]:
    return solution.outputs | solution.variables


def plain(quantity: Quantity) -> Any:
    """A labelled axis is an object, any other a list. A Fraction is text, and ∞ is null."""
    values, axes = quantity
    if not axes:
        value = np.asarray(values).item()
        return (
            str(value) if isinstance(value, Fraction) else value if math.isfinite(value) else None
        )
    items = [plain(Quantity(each, axes[1:])) for each in values]
    labelled = items and isinstance(axes[0][0], str)
    return dict(zip(axes[0], items, strict=True)) if labelled else items


def cells(finding: Finding) -> dict[tuple[str, str], Any]:
    """By kind and heading, since a variable may be called `status`."""
    if isinstance(finding, NonconvexError):
        return {("outcome", "status"): "nonconvex", ("outcome", "objective"): None}
    status, objective = finding.outcome.status, finding.objective
    found: dict[tuple[str, str], Any] = {
        ("outcome", "status"): status,
        ("outcome", "objective"): objective,
    }
    for name, (values, axes) in named_values(finding).items() if status == "optimal" else ():
        label = Columns(name, 0, axes).label
        found |= {("value", label(k)): v for k, v in enumerate(np.ravel(values).tolist())}
    return found


def result_table(finding: Finding) -> list[list[Any]]:
    return [["name", "value"], *([name, value] for (_, name), value in cells(finding).items())]


def sweep_table(settings: Settings, findings: Sequence[Finding]) -> list[list[Any]]:
    rows = [
        {("parameter", name): value for name, value in numbers(setting).items()} | cells(finding)
        for setting, finding in zip(settings, findings, strict=True)
    ]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return [[name for _, name in columns], *([row.get(key) for key in columns] for row in rows)]


def sweep_data(settings: Settings, findings: Sequence[Finding]) -> dict[str, Any]:
    runs = [
        {"parameters": numbers(setting)} | result_data(finding)
        for setting, finding in zip(settings, findings, strict=True)
    ]
    return {"runs": runs}


def numbers(setting: Mapping[str, Any]) -> dict[str, Any]:
    """JSON and spreadsheets have no ∞, and take its name instead."""
    return {
        name: float(value) if isinstance(value, Real) and math.isfinite(value) else str(value)
        for name, value in setting.items()
    }


def table_text(rows: Sequence[Sequence[Any]]) -> str:
    def cell(value: Any) -> str:
        return (
            number_text(value) if isinstance(value, float) else " ".join(str(value or "").split())
        )

    lines = table([[cell(value) for value in row[:MAX_SHOWN_COLUMNS]] for row in rows], right=True)
    if (more := len(rows[0]) - MAX_SHOWN_COLUMNS) > 0:
        lines.append(f"… and {more:,} more columns, which -o table.csv writes too")
    return "\n".join(line.rstrip() for line in lines)
