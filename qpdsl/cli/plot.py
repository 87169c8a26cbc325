"""`qpdsl plot`: a picture of a problem, a sweep or a saved model."""

from __future__ import annotations

import zipfile
from typing import TYPE_CHECKING, Any

import click

from qpdsl.cli.arguments import data_option, is_file
from qpdsl.cli.outputs import warn
from qpdsl.cli.progress import progress
from qpdsl.diagnostics import QpdslError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@click.command("plot")
@click.argument("subject", metavar="PROBLEM|MODEL")
@click.argument("words", nargs=-1, metavar="[NAME=VALUE]...|[DATA]")
@data_option
@click.option(
    "--hand", metavar="FILE", help="Overlay these matrices. A script is RUN, as by verify."
)
@click.option("--xlim", type=(float, float), metavar="LOW HIGH", help="The horizontal range.")
@click.option("--ylim", type=(float, float), metavar="LOW HIGH", help="The vertical range.")
@click.option("--pattern", is_flag=True, help="Draw P, G and A, even in two variables.")
@click.option(
    "--sweep",
    "sweeps",
    metavar="NAME=VALUES",
    multiple=True,
    help="Draw the optimum at each of 0.5,2,8 or of FIRST:STEP:LAST.",
)
@click.option("--show", metavar="NAME", multiple=True, help="What to draw of a sweep.")
@click.option("--against", metavar="NAME", help="A sweep's horizontal axis, if not its parameter.")
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf file.")
def command(subject: str, words: tuple[str, ...], output: str, **options: Any) -> None:
    """Draw a problem, a sweep or a fitted model.

    A problem in two variables gives its region, contours and optimum, and a larger one the pattern
    of its matrices. A model of two features, or a regression on one, is drawn with the samples of
    DATA.
    """
    from qpdsl.render.pictures.canvas import check_suffix, save

    check_suffix(output)
    if not is_model(subject):
        figure = problem_figure(subject, words, **options)
    elif any(options.values()):
        raise QpdslError(f"{subject} is a model, which takes no option but -o")
    else:
        figure = model_figure(subject, words)
    save(figure, output)


def problem_figure(
    subject: str,
    words: tuple[str, ...],
    data_files: tuple[str, ...],
    sweeps: tuple[str, ...],
    pattern: bool,
    **options: Any,
) -> Figure:
    from qpdsl.api.pictures import plot
    from qpdsl.cli.sweeps import swept_problem

    problem, swept = swept_problem(subject, words, data_files, sweeps)
    with progress() as report:
        drawn = problem.standard_form() if pattern else problem
        return plot(drawn, sweep=swept, progress=report, **options)


def is_model(word: str) -> bool:
    """A model file is a zip archive, whatever its name, and no problem's file is."""
    return is_file(word) and zipfile.is_zipfile(word)


def model_figure(path: str, words: tuple[str, ...]) -> Figure:
    from qpdsl.formats.data_files import read_table
    from qpdsl.svm.portraits import plot_saved
    from qpdsl.svm.table_models import TableModel
    from qpdsl.svm.training import plain_speaking

    if len(words) > 1:
        raise QpdslError(f"a model is drawn with one file of samples, not {len(words)}")
    table = read_table(words[0]) if words else None
    with plain_speaking(warn):
        return plot_saved(TableModel.load(path, table), table)
