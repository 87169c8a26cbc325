"""A result as text and as LaTeX: the optimum and its binding constraints, or why there is none."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from qpdsl.diagnostics import NonconvexError
from qpdsl.ir.standard_form import Columns
from qpdsl.render.captions import column_symbol, origin, position
from qpdsl.render.notation import LATEX, TEXT, Notation, one_line
from qpdsl.render.numbers import number_latex, number_text
from qpdsl.render.reports.readings import conflicting
from qpdsl.render.tables import aligned, paragraphs, table
from qpdsl.solving.readings import Reading
from qpdsl.solving.residuals import ROUNDING, TOLERANCE
from qpdsl.solving.solution import Finding, Quantity, Solution
from qpdsl.wording import abridged, counted, left_out

MAX_LINES = 40
"""Of values, of constraints, and of a conflict."""
MAX_ENTRIES = 12
"""Of a direction, of one constraint's points, and of one array among too many."""
MAX_TERMS = 3
OBJECTIVE_DIGITS = 9
LISTED_POINTS = 20
"""With more points than this in all, only a labelled constraint is listed point by point."""


def result_text(finding: Finding) -> str:
    if isinstance(finding, NonconvexError):
        return f"Nonconvex: {finding}"
    return paragraphs(BY_STATUS[finding.outcome.status](finding))


def optimal(solution: Solution) -> list[list[str]]:
    word = "maximum" if solution.form.sign < 0 else "minimum"
    return [
        [f"Optimal: the {word} is {amount(objective(solution), TEXT, OBJECTIVE_DIGITS)}"],
        value_lines(solution),
        constraint_lines(solution),
        list(accuracy(solution)),
    ]


def objective(solution: Solution) -> Any:
    return (solution.exact or solution).objective


def amount(value: Fraction | float, notation: Notation, digits: int = 6) -> str:
    """A fraction comes with its decimal, and gives way to it if it is too long to read."""
    written = number_latex if notation.latex else number_text
    if not isinstance(value, Fraction):
        return written(float(value), digits)
    text, rounded = number_text(value), written(float(value), digits)
    if len(text) > 2 * digits:
        return rounded
    about = r"\approx" if notation.latex else "≈"
    recurring = "/" in text and Fraction(number_text(float(value), digits)) != value
    return f"{written(value)} {about} {rounded}" if recurring else written(value)


def quantities(solution: Solution) -> dict[str, Quantity]:
    variables = solution.by_variable(solution.exact.x) if solution.exact else solution.variables
    return variables | solution.outputs


def entries(name: str, quantity: Quantity, notation: Notation) -> Iterator[tuple[str, Any]]:
    columns = Columns(name, 0, quantity.axes)
    for k, value in enumerate(np.asarray(quantity.values).flat):
        yield column_symbol(columns, k, notation), value


def value_rows(solution: Solution, notation: Notation) -> Iterator[tuple[str, str]]:
    """Each entry and its value. Where some are left out, an empty name and a note."""
    found = quantities(solution)
    sizes = {name: math.prod(map(len, each.axes)) for name, each in found.items()}
    most = MAX_LINES if sum(sizes.values()) <= MAX_LINES else MAX_ENTRIES
    named = solution.output_names
    shown = [*islice((name for name in found if name not in named), MAX_LINES), *named]
    for name in shown:
        for symbol, value in islice(entries(name, found[name], notation), most):
            yield symbol, amount(value, notation)
        if sizes[name] > most:
            zeros = sizes[name] - int(np.count_nonzero(found[name].values))
            yield "", f"{name} has {sizes[name]:,} entries" + f", {zeros:,} of them 0" * (zeros > 0)
    if len(found) > len(shown):
        yield "", f"and {counted(len(found) - len(shown), 'more variable')}"


def value_lines(solution: Solution) -> list[str]:
    rows = list(value_rows(solution, TEXT))
    lines = iter(table([(name, f"= {value}") for name, value in rows if name], gap=" "))
    return [next(lines) if name else f"… {note}" for name, note in rows]


def constraint_lines(solution: Solution) -> list[str]:
    """Where there are too many, the binding ones come first."""
    found = solution.best_readings
    if len(found) > MAX_LINES:
        found = sorted(found, key=lambda reading: not reading.shadow_price.any())
    room = sum(len(reading.slack) for reading in found) <= LISTED_POINTS
    rows = [row for reading in found[:MAX_LINES] for row in constraint_rows(reading, room)]
    lines = table([("constraint", "slack", "shadow price"), *rows]) if rows else []
    return lines + left_out(len(found), MAX_LINES)


def constraint_rows(reading: Reading, room: bool) -> Iterator[tuple[str, str, str]]:
    rows, count = reading.origin.rows, len(reading.slack)
    caption = origin(rows) or f"row {rows.start + 1}"
    if count > 1 and not (room or (rows.label and count <= MAX_ENTRIES)):
        yield caption, f"{np.count_nonzero(reading.binding):,} of {count:,} binding", ""
        return
    points = reading.origin.points()
    for k, (slack, price) in enumerate(zip(reading.slack, reading.shadow_price, strict=True)):
        where = position(rows.indices, [values[k] for values in points], TEXT)
        room_left = amount(slack, TEXT) if slack else "binding"
        yield ", ".join(filter(None, (caption, where))), room_left, amount(price, TEXT)


def accuracy(solution: Solution) -> Iterator[str]:
    outcome = solution.outcome
    assert outcome.residuals
    if solution.exact:
        yield f"Solved by {outcome.solver}, and proved in exact arithmetic."
        if solution.exact.tied and not (solution.rewritten and solution.rewritten.added):
            yield "Other points are optimal too."
    else:
        bound = 10.0 ** math.ceil(math.log10(max(outcome.residuals.worst, ROUNDING)))
        yield f"Solved by {outcome.solver}. Relative residuals and gap are at most {bound:.0e}."
    if outcome.nearly_convex:
        delta, gap = outcome.nearly_convex
        yield (
            f"The objective is slightly nonconvex (δ = {delta:.2g}). "
            f"No feasible point is better than this one by more than {gap:.2g}."
        )


def infeasible(solution: Solution) -> list[list[str]]:
    members, irreducible = solution.conflict
    count = sum(len(member.positions) for member in members)
    captions = [origin(each.rows) for each, positions in members for _ in positions[:MAX_LINES]]
    rows = [
        (
            f"line {each.line}" if each.line else "",
            caption,
            ", ".join(f"{name} = {one_line(str(at))}" for name, at in each.indices.items()),
        )
        for each, caption in zip(conflicting(solution), captions[:MAX_LINES], strict=False)
    ]
    lines = table([row if any(row[0] for row in rows) else row[1:] for row in rows])
    heading = (
        f"these {count:,} constraints cannot hold together" if count > 1 else "this cannot hold"
    )
    return [
        [f"Infeasible: {heading}."],
        [f"  {line}" for line in abridged(lines, count, MAX_LINES)],
        ["Without any one of them, the others can."] * (irreducible and count > 1),
    ]


def unbounded(solution: Solution) -> list[list[str]]:
    verb = "rises" if solution.form.sign < 0 else "falls"
    way = "on a curve that runs off this way" if solution.outcome.curved else "in this direction"
    return [
        [f"Unbounded: the objective {verb} without limit {way}:"],
        direction_lines(solution.direction),
    ]


def nonconvex(solution: Solution) -> list[list[str]]:
    goal, way = ("maximised", "upwards") if solution.form.sign < 0 else ("minimised", "downwards")
    allowed = " that the equalities allow" * bool(len(solution.form.b))
    source, spans = solution.form.source, solution.terms_at_fault[:MAX_TERMS]
    excerpts = [source.excerpt(span) for span in spans] if source else []
    blame = "The terms at fault:" if len(excerpts) > 1 else "The term at fault:"
    return [
        [f"Nonconvex: the objective is {goal}, but curves {way} in a direction{allowed}:"],
        direction_lines(solution.direction),
        [blame, *excerpts] if excerpts else [],
    ]


def direction_lines(direction: Mapping[str, Quantity]) -> list[str]:
    """The variables that move; of too many, those that move most."""
    sizes = np.concatenate([np.abs(np.ravel(each.values)) for each in direction.values()])
    least, count = np.sort(sizes)[-MAX_ENTRIES:][0], np.count_nonzero(sizes)
    moving = (
        (symbol, "+" * bool(value > 0) + number_text(float(value)))
        for name, each in direction.items()
        for symbol, value in entries(name, each, TEXT)
        if value and abs(value) >= least
    )
    lines = table(list(islice(moving, MAX_ENTRIES)))
    return [f"  {line}" for line in abridged(lines, int(count), MAX_ENTRIES)]


def failed(solution: Solution) -> list[list[str]]:
    outcome = solution.outcome
    if outcome.timed_out:
        return [["Failed: the time limit ran out before any answer passed the test."]]
    if outcome.ill_conditioned:
        return [
            [
                "Failed: the terms that are squared are so nearly dependent that rounding "
                "decides the optimum.",
                "Centre the data, as in (t_i − 2010)² for t_i², or leave out a redundant term.",
            ]
        ]
    if not outcome.solver:
        return [["Failed: the objective could not be shown convex where the equalities hold."]]
    lines = ["Failed: no answer passed the test, and nothing proved that there is none."]
    if outcome.residuals:
        lines.append(
            f"{outcome.solver} came closest, with an error of {outcome.residuals.worst:.1g}; "
            f"the limit is {TOLERANCE:g}."
        )
    return [lines]


BY_STATUS = {
    "optimal": optimal,
    "infeasible": infeasible,
    "unbounded": unbounded,
    "nonconvex": nonconvex,
    "failed": failed,
}


def result_latex(solution: Solution) -> str:
    word = "maximum" if solution.form.sign < 0 else "minimum"
    lines = [rf"\text{{{word}}} &= {amount(objective(solution), LATEX, OBJECTIVE_DIGITS)}"]
    lines += [
        f"{{{name}}} &= {value}" if name else rf"&\dots\ {LATEX.words(value)}"
        for name, value in value_rows(solution, LATEX)
    ]
    return aligned(lines)
