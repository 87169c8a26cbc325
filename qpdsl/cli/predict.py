"""`qpdsl predict`: a saved model on new samples."""

from __future__ import annotations

import click

from qpdsl.cli.arguments import json_option
from qpdsl.cli.outputs import check_not_input, check_suffix, json_text, save, warn
from qpdsl.cli.progress import progress
from qpdsl.formats.data_files import read_table
from qpdsl.render.spreadsheet import csv_text


@click.command("predict")
@click.argument("model")
@click.argument("data")
@click.option("-o", "--output", metavar="FILE", help="Write the predictions as .csv or .json.")
@json_option
def command(model: str, data: str, output: str | None, as_json: bool) -> None:
    """Apply a model from `qpdsl fit` to new samples.

    Prints CSV with a row a sample. Columns are found by name, in any order, and others are ignored.
    If DATA has the label column too, the score goes to standard error.
    """
    from qpdsl.svm.table_models import TableModel
    from qpdsl.svm.training import plain_speaking

    check_suffix(output)
    check_not_input(output, model, data)
    with progress() as report:
        report(f"reading {data}")
        table = read_table(data)
        report(f"predicting {table.values.shape[0]:,} samples")
        with plain_speaking(warn):
            answer = TableModel.load(model, table).predicted(table)
        if output:
            save(answer, output)
    if as_json:
        click.echo(json_text(answer.to_dict()))
        return
    if not output:
        click.echo(csv_text(answer.table()).replace("\r\n", "\n"), nl=False)
    if answer.scores:
        click.echo(answer.summary(), err=True)
