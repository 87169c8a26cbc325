"""`qpdsl fit`: a template's estimator, or a primal of the user's, trained on a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Any

import click
import numpy as np

from qpdsl.cli.arguments import json_option, read_data, read_problem, split_assignment
from qpdsl.cli.outputs import check_not_input, json_text, warn
from qpdsl.cli.progress import progress
from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data_files import read_table
from qpdsl.formats.files import writing
from qpdsl.formats.samples import Layout, classes_of, features_of, finite, layout_of
from qpdsl.formats.tables import Table
from qpdsl.ir.data import Datum
from qpdsl.render.training import fit_text
from qpdsl.templates.catalogue import NAMES

MAX_CLASSES = 200
DROP_HINT = 'leave the column out with --drop "{}"'


@click.command("fit")
@click.argument("problem")
@click.argument("data")
@click.argument("assignments", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("-o", "--output", metavar="MODEL", help="Save the model, with its scaling.")
@click.option("--label", metavar="COLUMN", help="The column of classes or targets.")
@click.option("--drop", metavar="COLUMNS", multiple=True, help="Columns that are not features.")
@click.option("--scale", is_flag=True, help="Give each feature mean 0 and variance 1.")
@click.option("--cv", type=click.IntRange(2), metavar="FOLDS", help="Score on held-out samples.")
@click.option(
    "--task",
    type=click.Choice(["classify", "regress"]),
    help="For a primal of your own, where the statement and the labels do not settle it.",
)
@json_option
def command(
    problem: str,
    data: str,
    assignments: tuple[str, ...],
    output: str | None,
    label: str | None,
    drop: tuple[str, ...],
    scale: bool,
    cv: int | None,
    task: str | None,
    as_json: bool,
) -> None:
    """Train a kernel machine on CSV, a workbook or LIBSVM text.

    PROBLEM is a template (svc, svr, svdd, …), whose kernel is rbf unless kernel= says otherwise,
    or a primal of your own in x_i and y_i that ends in `where f(z) = …`.
    """
    if not (output or cv):
        raise QpdslError(
            "the model would be lost", hint="save it with -o MODEL, or score it with --cv 5"
        )
    check_not_input(output, problem, data)
    with progress() as report, writing(output) if output else nullcontext() as destination:
        report(f"reading {data}")
        table = read_table(data)

        from qpdsl.svm import recipes, training
        from qpdsl.svm.table_models import TableModel

        values, others, taken = read_assignments(assignments, data, table, recipes.WORDED)
        dropped = {*taken, *(column for choice in drop for column in table.find(choice))}
        estimator, layout = chosen(problem, values, others, task, table, label, dropped)
        task = training.task_of(estimator)
        x = features_of(table, layout.features, DROP_HINT)
        y = None if task == "detect" else labels(table, layout, task, problem)
        dataset = training.Dataset(x, y, others)
        with training.plain_speaking(warn):
            held_out = training.cross_validated(estimator, dataset, scale, cv, report) if cv else {}
            model = training.trained(estimator, dataset, scale, report, "training")
            report("scoring")
            scores = training.scores(task, training.predictions(model, x), y)
        machine = training.last_step(model)
        if destination:
            TableModel(model, layout, None if y is None else y[machine.support_]).save(destination)
    used = {*layout.features, *taken, None if y is None else layout.label}
    record = {
        "machine": type(machine).__name__,
        **({"route": machine.route_} if hasattr(machine, "route_") else {}),
        "parameters": recipes.settings_of(machine),
        "samples": x.shape[0],
        "features": layout.feature_names,
        "scaled": scale,
        "left_out": [name for k, name in enumerate(table.names) if k not in used],
        "label": None if y is None else layout.label_name,
        **({"classes": dict(sorted(Counter(y.tolist()).items()))} if task == "classify" else {}),  # type: ignore[union-attr]
        "support_vectors": len(machine.support_),
        "training": scores,
        **({"cross_validation": held_out} if cv else {}),
        "model": output,
    }
    click.echo(json_text(record) if as_json else fit_text(record))


def read_assignments(
    words: Iterable[str], data: str, table: Table, worded: Iterable[str]
) -> tuple[dict[str, Any], dict[str, Any], list[int]]:
    """The parameters, the data with a row a sample, and the columns of DATA that this takes."""
    texts: dict[str, Any] = {}
    rest, taken = [], []
    for word in words:
        name, text = split_assignment(word)
        if name in ("x", "y"):
            raise QpdslError(f"{name} comes from {data}", hint="choose with --label and --drop")
        if name in worded and text.isalpha() and text.lower() != "inf":
            texts[name] = text
            continue
        rest.append(word)
        if text.startswith(f"{data}:"):
            taken += table.find(text.removeprefix(f"{data}:"))
    values, others = read_data(rest) | texts, {}
    for name, value in list(values.items()):
        if isinstance(value, Datum):
            value = values[name] = finite(value, name) if np.ndim(value.values) else value.values
        if np.shape(value)[:1] == table.values.shape[:1]:
            others[name] = values.pop(name)
    return values, others, taken


def chosen(
    problem: str,
    values: Mapping[str, Any],
    others: Mapping[str, Any],
    task: str | None,
    table: Table,
    label: str | None,
    dropped: set[int],
) -> tuple[Any, Layout]:
    """The estimator, and the columns that it takes."""
    from qpdsl.svm import recipes, training

    if problem in NAMES:
        estimator = recipes.shipped_estimator(problem, values)
        own = training.task_of(estimator)
        if task not in (None, own):
            raise QpdslError(f"{problem} cannot {task}", hint="leave out --task")
        for name in others.keys() - {"sample_weight"}:
            hint = "the only data that it takes for each sample is sample_weight"
            raise QpdslError(f"{problem} has no parameter {name}", hint=hint)
        return estimator, layout_of(table, label, dropped, own != "detect")

    source = read_problem(problem, {}).source
    if source is None:
        raise QpdslError(f"{problem} holds matrices, and a machine needs a statement in x_i")
    count = table.values.shape[0]
    # Without a label's column yet, it is enough that x and y have values and so are no variables.
    blanks = {"x": np.ones((count, 2)), "y": np.resize([1.0, -1.0], count)}
    role = recipes.role_of_labels(source, {**values, **others, **blanks})
    layout = layout_of(table, label, dropped, role is not None)
    if role is None:
        layout = layout._replace(label=None)
    classifies = task == "classify" if task else role == "sign" or layout.label in table.words
    return recipes.own_estimator(source, values, classifies), layout


def labels(table: Table, layout: Layout, task: str, problem: str) -> Any:
    if layout.label is None:
        return None
    if task == "regress":
        hint = f"{problem} predicts numbers: name a column of them with --label"
        features_of(table, [layout.label], hint)
        return finite(table.column(layout.label), table.name)
    y = classes_of(table, layout.label)
    if (count := len(np.unique(y))) > min(MAX_CLASSES, max(10, len(y) // 2)):
        raise QpdslError(
            f"column {layout.label_name} of {table.name} has {count:,} different values in "
            f"{len(y):,} samples, too many for classes",
            hint="name the column of classes with --label, or predict numbers with svr",
        )
    return y
