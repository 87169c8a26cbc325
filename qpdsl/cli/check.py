"""`qpdsl check`: how the text was read, and whether every route agrees."""

from __future__ import annotations

import click

from qpdsl.api.problem import Problem
from qpdsl.cli import BAD_INPUT, NO
from qpdsl.cli.arguments import json_option, takes_problem
from qpdsl.cli.outputs import json_text


@click.command("check")
@json_option
@takes_problem
def command(problem: Problem, as_json: bool) -> None:
    """Print the problem as it was read, and check its matrices and its optimum.

    The matrices are held against the statement at random points, and the optimum against cvxpy's.
    The exit status is 0 if every route agrees, be it that there is no optimum; 1 if they disagree;
    and 2 if the input cannot be used or a solver gave no answer to compare.
    """
    if not as_json:
        click.echo(f"{problem}\n")
    report = problem.check()
    if as_json:
        data = {"statement": str(problem), **report.to_dict()}
        click.echo(json_text(data))
    else:
        click.echo(report)
    if not report.ok:
        raise click.exceptions.Exit(NO if report.decided else BAD_INPUT)
