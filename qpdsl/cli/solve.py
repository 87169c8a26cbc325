"""`qpdsl solve`: the optimum or why there is none, once or over a sweep of values."""

from __future__ import annotations

from typing import Any

import click

from qpdsl.api.problem import Problem
from qpdsl.api.result import Result
from qpdsl.api.sweep import Sweep, sweep
from qpdsl.cli import BAD_INPUT, NO
from qpdsl.cli.arguments import data_option, json_option
from qpdsl.cli.outputs import check_not_input, check_suffix, json_text, save
from qpdsl.cli.progress import progress
from qpdsl.cli.sweeps import swept_problem
from qpdsl.diagnostics import NonconvexError
from qpdsl.solving.adapters import ADAPTERS
from qpdsl.solving.blocks import nonzero_count

LARGE = 1_000_000
"""In non-zeros."""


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
    check_not_input(output, problem, *assignments, *data_files)
    stated, swept = swept_problem(problem, assignments, data_files, sweeps)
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
        raise click.exceptions.Exit(BAD_INPUT if "failed" in statuses else NO)


def is_large(problem: Problem) -> bool:
    """Whether a solver may be silent for so long that its start should be announced."""
    try:
        form = problem.standard_form()
    except NonconvexError:
        return False
    return sum(map(nonzero_count, (form.P, form.G, form.A))) > LARGE
