"""`qpdsl plot`: a picture of a saved model."""

from __future__ import annotations

import zipfile
from typing import TYPE_CHECKING

import click

from qpdsl.cli.arguments import is_file
from qpdsl.cli.outputs import warn
from qpdsl.diagnostics import QpdslError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@click.command("plot")
@click.argument("subject", metavar="MODEL")
@click.argument("words", nargs=-1, metavar="[DATA]")
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf file.")
def command(subject: str, words: tuple[str, ...], output: str) -> None:
    """Draw a model of two features, or a regression on one, and the samples of DATA."""
    from qpdsl.render.pictures.canvas import check_suffix, save

    check_suffix(output)
    save(model_figure(subject, words), output)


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
