"""`qpdsl explain`: matrices back to a statement."""

from __future__ import annotations

from typing import Any

import click

from qpdsl.cli.arguments import json_option
from qpdsl.cli.outputs import json_text
from qpdsl.cli.verify import call_option, given, time_limit_option


@click.command("explain")
@click.argument("hand")
@click.option(
    "--as",
    "language",
    type=click.Choice(["text", "latex"]),
    default="text",
    help="The format; text if none.",
)
@call_option
@time_limit_option
@json_option
def command(hand: str, language: str, as_json: bool, **options: Any) -> None:
    """Print hand-made matrices as the statement that cvxopt will take them for.

    HAND is JSON, .npz, .mat, MATLAB or LaTeX text, or a Python script.

    A script is RUN, as python would run it and with all your rights, in a subprocess, until it
    calls cvxopt's solver. Give only scripts that you would run yourself.
    """
    from qpdsl.api.verdict import explain
    from qpdsl.render.notation import one_line

    problem, notes = explain(hand, **given(options))
    statement = problem.to_latex() if language == "latex" else str(problem)
    if as_json:
        click.echo(json_text({"statement": statement, "notes": notes}))
        return
    click.echo(statement)
    for note in notes:
        click.echo(f"note: {one_line(note)}", err=True)
