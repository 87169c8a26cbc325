"""Training and prediction, beside LIBSVM and, where it is installed, scikit-learn-intelex."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets, preprocessing

from benchmarks.timing import Comparison

HELD_OUT = 4000
SMALL = 200
PEERS = {"LIBSVM": "sklearn.svm", "scikit-learn-intelex": "sklearnex.svm"}

Data = tuple[Any, Any]


def clusters(count: int, features: int = 40, kinds: int = 2, noise: float = 0.04) -> Data:
    x, y = datasets.make_classification(
        count, features, n_informative=16, n_classes=kinds, flip_y=noise, random_state=0
    )
    return preprocessing.scale(x), y


def uncentred(count: int) -> Data:
    x, y = clusters(count, 24)
    return preprocessing.minmax_scale(x), y


def rings(count: int) -> Data:
    x = np.random.default_rng(0).uniform(-3, 3, (count, 2))
    return x, np.floor(1.5 * np.hypot(*x.T)) % 2


def surface(count: int) -> Data:
    x, y = datasets.make_friedman1(count, 15, noise=1.0, random_state=0)
    return preprocessing.scale(x), y


class Job(NamedTuple):
    name: str
    estimator: str
    parameters: dict[str, Any]
    data: Callable[[int], Data]
    count: int


JOBS = [
    Job("noisy classes", "SVC", {}, clusters, 20_000),
    Job("400 features", "SVC", {"C": 10}, partial(clusters, features=400), 5_000),
    Job("rings in the plane", "SVC", {"C": 100, "gamma": 2}, rings, 40_000),
    Job("ten classes", "SVC", {}, partial(clusters, kinds=10), 20_000),
    Job("cubic kernel, uncentred", "SVC", {"kernel": "poly", "C": 0.01}, uncentred, 10_000),
    Job("linear kernel", "SVC", {"kernel": "linear"}, clusters, 10_000),
    Job("ν-classification", "NuSVC", {"nu": 0.3}, clusters, 16_000),
    Job("regression", "SVR", {"C": 10, "epsilon": 0.5}, surface, 12_000),
    Job("ν-regression", "NuSVR", {"C": 10, "nu": 0.4}, surface, 12_000),
    Job("novelty", "OneClassSVM", {"nu": 0.1}, clusters, 30_000),
    Job("small classification", "SVC", {}, clusters, SMALL),
    Job("small ν-classification", "NuSVC", {}, clusters, SMALL),
    Job("small, three classes", "SVC", {}, partial(clusters, kinds=3), SMALL),
    Job("small regression", "SVR", {}, surface, SMALL),
    Job("small novelty", "OneClassSVM", {}, clusters, SMALL),
]


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    """`scale` multiplies the entries of each large job's kernel matrix."""
    for job in JOBS:
        small = job.count == SMALL
        count = job.count if small else round(job.count * scale**0.5)
        x, y = job.data(count + HELD_OUT)
        runs = {
            name: _runs(estimator(cache_size=2000, **job.parameters), x, y, count)
            for name, estimator in _estimators(job.estimator).items()
        }
        fit, predict = runs.pop("qpdsl")
        fits, predictions = ({peer: each[k] for peer, each in runs.items()} for k in (0, 1))
        yield Comparison(f"{job.name}: fit {count:,}", fit, fits, 30 if small else 2)
        yield Comparison(f"{job.name}: predict {HELD_OUT:,}", predict, predictions)


def _estimators(name: str) -> dict[str, Any]:
    homes = {"qpdsl": "qpdsl.svm", **PEERS}
    modules = {k: import_module(m) for k, m in homes.items() if find_spec(m.partition(".")[0])}
    return {key: getattr(module, name) for key, module in modules.items() if hasattr(module, name)}


def _runs(model: Any, x: Any, y: Any, count: int) -> tuple[Callable[[], Any], Callable[[], Any]]:
    """Training, and prediction by the model that the last training left."""
    fit = partial(model.fit, x[:count], y[:count])
    fitted = cache(lambda: model if hasattr(model, "support_") else fit())
    return fit, lambda: fitted().predict(x[count:])
