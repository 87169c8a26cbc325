"""What a picture of a fitted machine shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from qpdsl.formats.samples import matching
from qpdsl.formats.tables import Table
from qpdsl.ir.standard_form import dense
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.table_models import TableModel
from qpdsl.svm.training import last_step, support_of, task_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    names: Sequence[str] | None = None,
    axes: Axes | None = None,
    support_labels: Any = None,
) -> Figure:
    """A machine of two features, or a regressor of one, with the samples X and y if given.

    `names` label the features and then the target. `support_labels` are the support vectors'
    classes or targets, which X and y give if they are the training samples.
    """
    from qpdsl.render.pictures.machines import Points, Portrait, machine_picture

    machine, task = last_step(model), task_of(model)
    check_is_fitted(machine, "support_")
    support = dense(support_of(machine))
    width = support.shape[1]
    if width != 2 and (width, task) != (1, "regress"):
        raise EstimatorError(
            f"a picture takes two features, or a regression on one, and this model has {width}",
            hint="train it on two columns; qpdsl fit leaves out the others with --drop",
        )
    if model is not machine and len(support):
        support = model[:-1].inverse_transform(support)
    samples = None
    if X is not None:
        x = np.asarray(dense(X), float)
        samples = Points(x, None if y is None else np.asarray(y))
        if support_labels is None and y is not None and _are_among(support, x, machine.support_):
            support_labels = samples.y[machine.support_]
    elif not len(support):
        raise EstimatorError("this model keeps no support vectors", hint="give it samples to draw")

    classes = getattr(machine, "classes_", ())
    kind: Any = "region" if task == "detect" or hasattr(machine, "radius_") else "margin"
    function: Any = getattr(model, "decision_function", None)
    if task == "regress":
        kind, function = "regression", model.predict
    elif len(classes) > 2:
        kind, function = "vote", lambda z: np.searchsorted(classes, model.predict(z))
    features = getattr(model, "feature_names_in_", [f"feature {k + 1}" for k in range(width)])
    portrait = Portrait(
        kind,
        type(machine).__name__,
        [*(names or features), "target"],
        function,
        Points(support, support_labels),
        samples,
        classes,
        getattr(machine, "epsilon_", getattr(machine, "epsilon", None)),
    )
    return machine_picture(portrait, axes)


def _are_among(support: Any, x: Any, positions: Any) -> bool:
    return bool(positions.max(initial=0) < len(x) and np.allclose(x[positions], support))


def plot_saved(saved: TableModel, table: Table | None) -> Figure:
    """A model from a file, with the samples of a table if there is one."""
    layout, x, y = saved.layout, None, None
    if table:
        x, label = matching(table, layout)
        x = x[:, : len(layout.features)]
        if label is not None:
            known, y = saved.labels_in(table, label)
            x, y = (x[known], y) if known.any() else (x, None)
    names = [*layout.feature_names, layout.label_name or "target"]
    named = names if layout.kind == "named" else None
    return plot(saved.model, x, y, names=named, support_labels=saved.support_labels)
