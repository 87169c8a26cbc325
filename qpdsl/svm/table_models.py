"""A model together with the columns on which it was trained, in a file and on new tables."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np

from qpdsl.formats.data import label_text
from qpdsl.formats.files import FilePath
from qpdsl.formats.samples import Layout, kind_of, known_labels, matching
from qpdsl.formats.tables import Table
from qpdsl.render.reports.training import Predictions
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.storage import load_with_notes, save
from qpdsl.svm.training import applicable, last_step, scores, support_of, task_of
from qpdsl.wording import listed


class TableModel(NamedTuple):
    model: Any
    layout: Layout
    support_labels: Any = None
    """The label or the target of each support vector, for a picture."""

    def save(self, path: FilePath) -> None:
        notes = {"layout": self.layout._asdict(), "support_labels": self.support_labels}
        save(self.model, path, notes)

    @classmethod
    def load(cls, path: FilePath, table: Table | None = None) -> TableModel:
        """A model saved from Python has its data frame's columns, or else any table's."""
        model, notes = load_with_notes(path)
        if not hasattr(last_step(model), "support_"):
            raise EstimatorError(f"{path} holds no trained machine", hint="fit it, then save it")
        if "layout" in notes:
            return cls(model, Layout(**notes["layout"]), notes["support_labels"])
        return cls(model, _layout_from_python(model, table))

    def labels_in(self, table: Table, column: int) -> tuple[Any, Any]:
        classes = None if task_of(self.model) == "regress" else getattr(self.model, "classes_", ())
        return known_labels(table, column, classes)

    def predicted(self, table: Table) -> Predictions:
        x, label = matching(table, self.layout)
        model, x = applicable(self.model, x)
        task = task_of(model)
        columns = {"row": list(table.labels or ())} if _names_rows(table, label) else {}
        if task != "regress" and len(getattr(model, "classes_", ())) <= 2:
            decisions = model.decision_function(x)
            predicted = _sides(model, x, decisions)
            columns |= {"prediction": predicted.tolist(), "decision": decisions.tolist()}
        else:
            predicted = model.predict(x)
            columns["prediction"] = predicted.tolist()
        if hasattr(model, "predict_proba"):
            columns["confidence"] = model.predict_proba(x)[
                predicted[:, None] == model.classes_
            ].tolist()
        if task == "detect":
            return Predictions(columns, scores(task, predicted, None), len(predicted))
        if label is None:
            return Predictions(columns, {}, 0)
        known, y = self.labels_in(table, label)
        if task == "classify":
            classes = np.array(list(map(label_text, model.classes_.tolist())))
            predicted = classes[(predicted[:, None] == model.classes_).argmax(axis=1)]
            if strange := listed(np.setdiff1d(y, classes).tolist()):
                warnings.warn(
                    f"the model has no class {strange}: these count as wrong", stacklevel=2
                )
        return Predictions(columns, scores(task, predicted[known], y) if len(y) else {}, len(y))


def _sides(model: Any, x: Any, decisions: Any) -> Any:
    """The predictions, without a second pass through the kernel but for samples on the boundary."""
    sides = np.asarray(getattr(model, "classes_", (-1, 1)))[(decisions > 0).astype(int)]
    if len(ties := np.flatnonzero(decisions == 0)):
        sides[ties] = model.predict(x[ties])
    return sides


def _names_rows(table: Table, label: int | None) -> bool:
    return bool(table.labels) and (label is None or table.words.get(label) != table.labels)


def _layout_from_python(model: Any, table: Table | None) -> Layout:
    first = model[0] if model is not last_step(model) else model
    # The names move to the layout, so that scikit-learn does not miss them in an array.
    names = first.__dict__.pop("feature_names_in_", None)
    count = getattr(first, "n_features_in_", None) or support_of(first).shape[1]
    if names is not None:
        return Layout(tuple(names), tuple(range(count)), None, "named")
    if table and kind_of(table) == "libsvm":
        numbers = (str(int(table.names[1]) + k) for k in range(count))
        return Layout(("label", *numbers), tuple(range(1, count + 1)), 0, "libsvm")
    return Layout(tuple(map(str, range(1, count + 1))), tuple(range(count)), None, "headerless")
