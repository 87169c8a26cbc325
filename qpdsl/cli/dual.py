"""`qpdsl dual`: the Lagrange dual in symbols, and how it is derived."""

from __future__ import annotations

import click

from qpdsl.api.problem import Problem
from qpdsl.cli.arguments import json_option, takes_problem
from qpdsl.cli.outputs import json_text


@click.command("dual")
@takes_problem
@click.option(
    "--steps", is_flag=True, help="Show the Lagrangian, the derivatives and the KKT conditions."
)
@click.option(
    "--as", "notation", type=click.Choice(["text", "latex"]), default="text", help="Text if none."
)
@click.option("--definite", is_flag=True, help="Take the P of x'Px to be definite, and invert it.")
@json_option
def command(problem: Problem, steps: bool, notation: str, definite: bool, as_json: bool) -> None:
    """Print the Lagrange dual, and what it assumes of the data. No data is needed.

    What is printed is a statement, which every other command reads.
    """
    dual = problem.dual(definite)
    text = dual.to_latex() if notation == "latex" else str(dual)
    if as_json:
        record = {"dual": text, "assumptions": dual.assumptions}
        record |= {"steps": dual.steps(notation)} if steps else {}
        click.echo(json_text(record))
    else:
        click.echo(dual.steps(notation) if steps else text)
