"""`qpdsl solve`: the optimum or why there is none, once or over a sweep of values."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import click

from qpdsl.api.problem import Problem
from qpdsl.api.result import Result
from qpdsl.api.sweep import MAX_RUNS, Sweep, sweep
from qpdsl.cli.arguments import (
    INFINITY,
    NUMBER,
    check_output,
    data_option,
    json_option,
    split_assignment,
    stated_problem,
    typed_value,
)
from qpdsl.cli.outputs import check_suffix, json_text, save
from qpdsl.cli.progress import progress
from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.solving.adapters import ADAPTERS
from qpdsl.solving.blocks import nonzero_count

LARGE = 1_000_000
"""In non-zeros."""
NO_OPTIMUM, NOT_JUDGED = 1, 2


@click.command("solve")
@click.argument("problem")
@click.argument("assignments", nargs=-1, metavar="[NAME=VALUE]...")
@data_option
@click.option(
    "--solver",
    type=click.Choice(list(ADAPTERS), case_sensitive=False),
    help="Use this solver alone. Otherwise each that suits the problem is tried in turn.",
)
@click.option("--time-limit", type=float, metavar="SECONDS", help="Give up after this long.")
@click.option(
    "--sweep",
    "sweeps",
    metavar="NAME=VALUES",
    multiple=True,
    help="Solve at each of 0.5,2,8 or of FIRST:STEP:LAST. Several give every combination.",
)
@click.option(
    "-o", "--output", metavar="FILE", help="Write values as .csv, or everything as .json."
)
@json_option
def command(
    problem: str,
    assignments: tuple[str, ...],
    data_files: tuple[str, ...],
    sweeps: tuple[str, ...],
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Print the optimum, or why there is none.

    The exit status is 0 for an optimum, 1 if the problem is infeasible, unbounded or nonconvex,
    and 2 if the input cannot be used or no answer passed the test.
    """
    check_suffix(output)
    check_output(output, problem, assignments, data_files)
    swept = read_sweeps(sweeps)
    firsts = {name: values[0] for name, values in swept.items()}
    stated = stated_problem(problem, assignments, data_files, **firsts)
    with progress() as report:
        answer: Result | Sweep
        if swept:
            answer = sweep(stated, swept, progress=report, **options)
        else:
            report.speaking = is_large(stated)
            answer = stated.solve(progress=report, **options)
        report("writing the answer")
        text = json_text(answer.to_dict()) if as_json else str(answer)
        if output:
            save(answer, output)
    click.echo(text)
    statuses = {each.status for each in (answer.results if isinstance(answer, Sweep) else [answer])}
    if statuses != {"optimal"}:
        raise click.exceptions.Exit(NOT_JUDGED if "failed" in statuses else NO_OPTIMUM)


def is_large(problem: Problem) -> bool:
    """Whether a solver may be silent for so long that its start should be announced."""
    try:
        form = problem.standard_form()
    except NonconvexError:
        return False
    return sum(map(nonzero_count, (form.P, form.G, form.A))) > LARGE


def read_sweeps(words: Iterable[str]) -> dict[str, list[Any]]:
    swept: dict[str, list[Any]] = {}
    for word in words:
        name, text = split_assignment(word)
        if name in swept:
            raise QpdslError(f"{name} is swept twice", hint="give all its values in one list")
        items = text.removeprefix("[").removesuffix("]").split(",")
        swept[name] = [value for item in items for value in swept_values(name, item.strip())]
    return swept


def swept_values(name: str, item: str) -> list[Any]:
    """A number, or the numbers of FIRST:STEP:LAST or FIRST:LAST."""
    numbers = [typed_number(part.strip()) for part in item.split(":")]
    if len(numbers) == 1 and numbers[0] is not None:
        return numbers
    match numbers:
        case [Fraction() as first, Fraction() as last]:
            step = Fraction(1)
        case [Fraction() as first, Fraction() as step, Fraction() as last] if step:
            pass
        case _:
            hint = f"write {name}=0.5,2,8 or {name}=0:0.1:1"
            raise QpdslError(f"cannot sweep {name} over {item!r}", hint=hint)
    if not 0 < (count := math.floor((last - first) / step) + 1) <= MAX_RUNS:
        hint = f"a range is FIRST:STEP:LAST, with at most {MAX_RUNS:,} values"
        raise QpdslError(f"{name}={item} has {'too many' if count > 0 else 'no'} values", hint=hint)
    if count == 1 and first != last:
        hint = "a range is FIRST:STEP:LAST, with the step in the middle"
        raise QpdslError(f"{name}={item} ends after its first value", hint=hint)
    return [first + k * step for k in range(count)]


def typed_number(text: str) -> Any:
    is_number = NUMBER.fullmatch(text.removesuffix("%")) or INFINITY.fullmatch(text)
    return typed_value("", text) if is_number else None
