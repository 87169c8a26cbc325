"""`qpdsl matrices`: the standard form, in numbers or, without data, in symbols."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qpdsl.cli.arguments import json_option, takes_problem
from qpdsl.formats.files import MODEL_SUFFIXES, output_suffix, writing

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem

WRITERS = {
    "text": ("qpdsl.render.matrices", "matrices_text"),
    "latex": ("qpdsl.render.matrices", "matrices_latex"),
    "python": ("qpdsl.render.code.scripts", "python_script"),
    "matlab": ("qpdsl.render.code.scripts", "matlab_script"),
    "json": ("qpdsl.formats.saved_forms", "json_text"),
}
STEPS = {
    "text": ("qpdsl.render.steps", "steps_text"),
    "latex": ("qpdsl.render.steps", "steps_latex"),
}
"""Where each format's writer is. Only the one that is asked for is imported."""

SUFFIXES = {".txt": "text", ".tex": "latex", ".py": "python", ".m": "matlab", ".json": "json"}
SAVED = (".npz", ".mat", *MODEL_SUFFIXES)


@click.command("matrices")
@takes_problem
@click.option(
    "--as", "language", type=click.Choice(list(WRITERS)), help="The format; text if none."
)
@click.option("--steps", is_flag=True, help="Show which term and constraint gives which entry.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help=f"Write a file, in the format of its suffix: {' '.join([*SUFFIXES, *SAVED])}.",
)
@json_option
def command(
    problem: Problem, language: str | None, steps: bool, output: str | None, as_json: bool
) -> None:
    """Print P, q, G, h, A and b: minimise ½x'Px + q'x subject to Gx ≤ h, Ax = b.

    Given no data, a statement with parameters gets its matrices in symbols, and --as python or
    matlab gives a function that builds them.
    """
    if as_json and language not in (None, "json"):
        raise click.UsageError(f"--json and --as {language} ask for different formats")
    language = chosen("json" if as_json else language, output)
    if steps and language not in STEPS:
        raise click.UsageError("--steps is shown as text or latex")
    if output is None:
        click.echo(written(problem, language, steps))
    elif language in SAVED:
        problem.standard_form().save(output)
    else:
        text = written(problem, language, steps)
        with writing(output) as temporary:
            temporary.write_text(text + "\n", "utf-8")


def chosen(language: str | None, output: str | None) -> str:
    """A key of WRITERS, or a suffix in SAVED."""
    suffix = Path(output or "").suffix.lower()
    if suffix in SAVED and language:
        raise click.UsageError(f"a {suffix} file cannot hold {language}")
    if suffix in SAVED:
        return suffix
    if output and not language:
        output_suffix(output, [*SUFFIXES, *SAVED])
    return language or SUFFIXES.get(suffix, "text")


def written(problem: Problem, language: str, steps: bool) -> str:
    if lacks_all_data(problem) and not steps and language != "json":
        return problem.export(language).rstrip()
    module, name = (STEPS if steps else WRITERS)[language]
    return getattr(import_module(module), name)(problem.standard_form()).rstrip()


def lacks_all_data(problem: Problem) -> bool:
    """A definition, such as a kernel's, is no data. With only some data, the rest is asked for."""
    if problem.matrices or not problem.model.lacking:
        return False
    return all(isinstance(value, str) for value in problem.data.values())
