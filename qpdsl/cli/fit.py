"""`qpdsl fit`: a template's estimator, or a primal of the user's, trained on a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from qpdsl.cli.arguments import json_option, read_data, read_problem, split_assignment
from qpdsl.cli.outputs import check_not_input, json_text, warn
from qpdsl.cli.progress import progress
from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data_files import read_table
from qpdsl.formats.files import writing
from qpdsl.formats.samples import (
    Layout,
    check_rows_match,
    classes_of,
    columns_given,
    features_of,
    finite_values,
    layout_of,
    two_classes,
)
from qpdsl.formats.tables import Table
from qpdsl.ir.data import Datum
from qpdsl.render.reports.training import fit_text
from qpdsl.templates.catalogue import NAMES

if TYPE_CHECKING:
    from qpdsl.svm.training import Dataset

MAX_CLASSES = 200
DROP_HINT = 'leave the column out with --drop "{}"'


@click.command("fit")
@click.argument("problem")
@click.argument("data")
@click.argument("assignments", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("-o", "--output", metavar="MODEL", help="Save the model, with its scaling.")
@click.option("--label", metavar="COLUMN", help="The column of classes or targets.")
@click.option("--drop", metavar="COLUMNS", multiple=True, help="Columns that are not features.")
@click.option("--positive", metavar="CLASS", help="Of two, the one with y = 1, or inside the ball.")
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
    positive: str | None,
    scale: bool,
    cv: int | None,
    task: str | None,
    as_json: bool,
) -> None:
    """Train a kernel machine on CSV, a workbook or LIBSVM text.

    PROBLEM is a template (svc, svr, svdd, …), whose kernel is rbf unless kernel= says otherwise,
    or a primal of your own in x_i and y_i that ends in `where f(z) = …`.
    """
    from qpdsl.svm import recipes, training
    from qpdsl.svm.table_models import TableModel

    if not (output or cv):
        raise QpdslError(
            "the model would be lost", hint="save it with -o MODEL, or score it with --cv 5"
        )
    check_not_input(output, problem, data, *assignments)
    with progress() as report, writing(output) if output else nullcontext() as destination:
        report(f"reading {data}")
        table = read_table(data)
        values, others, taken = read_assignments(assignments, table, recipes.WORDED)
        dropped = {*taken, *(column for choice in drop for column in table.find(choice))}
        estimator, layout = chosen(problem, values, others, task, table, label, dropped)
        task = training.task_of(estimator)
        x = features_of(table, layout.features, DROP_HINT)
        y = None if task == "detect" else labels(table, layout, task, problem)
        order = two_classes(y if task == "classify" else None, positive) if positive else None
        dataset = training.Dataset(x, y if order is None else y == order[1], others)
        with training.plain_speaking(warn):
            held_out = (
                training.cross_validated(estimator, dataset, scale, cv, report) if cv else None
            )
            model = training.trained(estimator, dataset, scale, report, "training")
            report("scoring")
            scores = training.scores(task, training.predictions(model, x), dataset.y)
        if order is not None:
            training.last_step(model).classes_ = order
        if destination:
            support_labels = None if y is None else y[training.last_step(model).support_]
            TableModel(model, layout, support_labels).save(destination)
    record = described(model, layout, dataset._replace(y=y), taken) | {"training": scores}
    record |= {"cross_validation": held_out, "model": output}
    click.echo(json_text(record) if as_json else fit_text(record))


def described(model: Any, layout: Layout, data: Dataset, taken: Iterable[int]) -> dict[str, Any]:
    from qpdsl.svm import recipes, training

    machine, labelled = training.last_step(model), data.y is not None
    used = {*layout.features, *taken, layout.label if labelled else None}
    classes = Counter(data.y.tolist() if training.task_of(model) == "classify" else ())
    return {
        "machine": type(machine).__name__,
        "route": getattr(machine, "route_", None),
        "parameters": recipes.settings_of(machine),
        "samples": data.x.shape[0],
        "features": layout.feature_names,
        "scaled": machine is not model,
        "left_out": [name or str(k + 1) for k, name in enumerate(layout.names) if k not in used],
        "label": layout.label_name if labelled else None,
        "classes": dict(sorted(classes.items())),
        "positive": machine.classes_[1].item() if len(classes) == 2 else None,
        "support_vectors": len(machine.support_),
    }


def read_assignments(
    words: Iterable[str], table: Table, worded: Collection[str]
) -> tuple[dict[str, Any], dict[str, Any], list[int]]:
    """The parameters, the data with a row a sample, and the columns of DATA that this takes."""
    words = list(words)
    texts = dict(map(split_assignment, words))
    for name in sorted(texts.keys() & {"x", "y"}):
        raise QpdslError(f"{name} comes from {table.name}", hint="choose with --label and --drop")
    if not texts.get("class_weight", "none").isalpha():
        raise QpdslError(
            "class_weight can only be balanced here",
            hint=f"put other weights in a column, and give sample_weight={table.name}:COLUMN",
        )
    literal = {k: v for k, v in texts.items() if k in worded and v.isalpha()}
    values = read_data(word for word in words if split_assignment(word)[0] not in literal) | literal
    others, taken = dict[str, Any](), list[int]()
    for name, value in list(values.items()):
        if isinstance(value, Datum):
            values[name] = finite_values(value, name) if np.ndim(value.values) else value.values
        if np.shape(values[name])[:1] == table.values.shape[:1]:
            others[name] = values.pop(name)
            if isinstance(value, Datum):
                check_rows_match(table, name, value)
                taken += columns_given(table, value, texts[name].rpartition(":")[2])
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
    from qpdsl.api.templates import with_kernel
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

    # The columns depend on how the statement uses y, so it is first read with stand-ins for them.
    count = table.values.shape[0]
    numbers = {name: value for name, value in values.items() if not np.ndim(value)}
    blanks: dict[str, Any] = {"x": np.ones((count, 2)), "y": np.resize([1.0, -1.0], count)}
    stated = read_problem(problem, with_kernel({**numbers, **others, **blanks}))
    if stated.source is None:
        raise QpdslError(f"{problem} holds matrices, and a machine needs a statement in x_i")
    role = recipes.role_of_labels(stated.model)
    layout = layout_of(table, label, dropped, role is not None)
    if role is None:
        layout = layout._replace(label=None)
    worded = layout.label is not None and (
        layout.label in table.words or table.is_truth(layout.label)
    )
    classifies = task == "classify" if task else role == "sign" or worded
    return recipes.own_estimator(stated.source, values, classifies), layout


def labels(table: Table, layout: Layout, task: str, problem: str) -> Any:
    if layout.label is None:
        return None
    if task == "regress":
        hint = f"{problem} predicts numbers: name a column of them with --label"
        features_of(table, [layout.label], hint)
        return finite_values(table.column(layout.label), table.name)
    y = classes_of(table, layout.label)
    if (count := len(np.unique(y))) > min(MAX_CLASSES, max(10, len(y) // 2)):
        raise QpdslError(
            f"column {layout.label_name} of {table.name} has {count:,} different values in "
            f"{len(y):,} samples, too many for classes",
            hint="name the column of classes with --label, or predict numbers with svr",
        )
    return y
