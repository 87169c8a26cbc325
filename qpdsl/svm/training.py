"""Training an estimator with its scaling, scoring it, and scoring it on samples held out."""

from __future__ import annotations

import copy
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_classifier, is_outlier_detector
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from qpdsl.diagnostics import QpdslError
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import dense_if_quicker

SEED = 0
Report = Callable[[str], None]


class Dataset(NamedTuple):
    x: Any
    y: Any = None
    others: Mapping[str, Any] = {}
    """Further data with a row a sample."""

    def part(self, rows: Any) -> Dataset:
        others = {name: values[rows] for name, values in self.others.items()}
        return Dataset(self.x[rows], None if self.y is None else self.y[rows], others)


def task_of(model: Any) -> str:
    if is_classifier(model):
        return "classify"
    return "detect" if is_outlier_detector(model) else "regress"


def last_step(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def support_of(machine: Any) -> Any:
    """The support vectors, which an estimator whose kernel is a function keeps apart."""
    return getattr(machine, "_support_items", machine.support_vectors_)


def trained(estimator: Any, data: Dataset, scale: bool, report: Report, stage: str) -> Any:
    """A fitted copy, in a Pipeline if it is scaled. Centring would fill in sparse samples."""
    report(stage)
    x = dense_if_quicker(data.x)
    scaler = StandardScaler(with_mean=not sparse.issparse(x))
    fitted = clone(estimator).fit(
        scaler.fit_transform(x) if scale else x,
        data.y,
        progress=lambda share: report(f"{stage}, about {share:.0%}"),
        **data.others,
    )
    return make_pipeline(scaler, fitted) if scale else fitted


def applicable(model: Any, x: Any) -> tuple[Any, Any]:
    """The model and new samples, of one width and fit for each other.

    Sparse samples may have features that were zero throughout training. They still count in a
    distance, as in LIBSVM; but they have no scale, so a scaled model leaves them out.
    """
    if not sparse.issparse(x):
        return model, x
    if isinstance(model, Pipeline):
        x = x[:, : model.n_features_in_]
        return model, x.toarray() if getattr(model[0], "with_mean", False) else x
    if hasattr(model, "statement") and x.shape[1] > model.n_features_in_:
        if x[:, model.n_features_in_ :].count_nonzero():
            raise EstimatorError(
                "the samples have features that the training file lacked",
                hint="train on a file that has the last of them, if only with the value 0",
            )
        return model, x[:, : model.n_features_in_]
    state = model.__getstate__()
    key = "_support_items" if "_support_items" in state else "support_vectors_"
    if x.shape[1] > state[key].shape[1]:
        wide = sparse.csr_array(state[key], copy=True)
        wide.resize(wide.shape[0], x.shape[1])
        model = copy.copy(model)
        model.__setstate__(state | {key: wide, "n_features_in_": x.shape[1]})
    return model, x


def predictions(model: Any, x: Any) -> Any:
    model, x = applicable(model, x)
    return model.predict(x)


def scores(task: str, predicted: Any, y: Any) -> dict[str, Any]:
    if task == "detect":
        return {"inside": float(np.mean(predicted == 1))}
    if task == "classify":
        return {"accuracy": float(np.mean(predicted == y))}
    if y is None:
        return {}
    error, spread = float(np.mean((predicted - y) ** 2)), float(np.var(y))
    return {"rmse": error**0.5, "r2": 1 - error / spread if spread else None}


def cross_validated(
    estimator: Any, data: Dataset, scale: bool, folds: int, report: Report
) -> dict[str, Any]:
    """The scores of all the held-out predictions together, and those of each fold."""
    from sklearn.model_selection import KFold, StratifiedKFold

    task, count = task_of(estimator), data.x.shape[0]
    if task == "regress" and data.y is None:
        raise EstimatorError("a statement without y has no score", hint="leave out --cv")
    most, what = count, "samples"
    if task == "classify":
        label, most = min(Counter(data.y.tolist()).items(), key=lambda item: item[1])
        what = f"samples of the class {label}"
    if folds > most:
        raise EstimatorError(f"{folds} folds need {folds} {what}, and the data has {most}")
    splitter = (StratifiedKFold if task == "classify" else KFold)(
        folds, shuffle=True, random_state=SEED
    )
    order, parts, each = [], [], []
    for k, (kept, held) in enumerate(splitter.split(np.empty(count), data.y), 1):
        model = trained(estimator, data.part(kept), scale, report, f"fold {k} of {folds}")
        test = data.part(held)
        order.append(held)
        parts.append(predictions(model, test.x))
        each.append(scores(task, parts[-1], test.y))
    predicted = np.concatenate(parts)[np.argsort(np.concatenate(order))]
    return scores(task, predicted, data.y) | {"folds": each}


@contextmanager
def plain_speaking(warn: Report) -> Iterator[None]:
    """Turns scikit-learn's errors into ours, and tells each distinct warning without its source."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        except QpdslError:
            raise
        except ValueError as error:
            raise EstimatorError(str(error).partition("\n")[0]) from None
    for message in dict.fromkeys(str(each.message) for each in caught):
        warn(message)
