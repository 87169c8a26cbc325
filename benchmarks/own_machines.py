"""A typed C-SVM primal beside the shipped estimator, and `fit` and `predict` on files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.machines import SMALL, clusters
from benchmarks.timing import Comparison, python
from qpdsl import svm

LARGE = 20_000
PARAMS = {"C": 1, "gamma": 0.025}
PRIMAL = """
min_{w, b, xi} 1/2 ||w||^2 + C sum_i xi_i
s.t. y_i (w'phi(x_i) + b) >= 1 - xi_i, xi_i >= 0
where K(u, v) = exp(-gamma ||u - v||^2), f(z) = w'phi(z) + b
"""
READ = """
import sys, joblib, pandas
x = pandas.read_csv("samples.csv")
y = x.pop("label")
"""
FIT_SCRIPT = f"""{READ}
from sklearn.svm import SVC
model = SVC(**{PARAMS}).fit(x, y)
joblib.dump(model, "peer.model")
print(model.score(x, y))
"""
PREDICT_SCRIPT = f"""{READ}
pandas.Series(joblib.load("peer.model").predict(x)).to_csv(sys.stdout, index=False)
"""


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    """`scale` multiplies the entries of the large job's kernel matrix."""
    for count in (SMALL, round(LARGE * scale**0.5)):
        x, y = clusters(count)
        typed, shipped = svm.MachineClassifier(PRIMAL, PARAMS), svm.SVC(**PARAMS)
        for step, arguments in [("fit", (x, y)), ("predict", (x,))]:
            ours, peer = (partial(getattr(m.fit(x, y), step), *arguments) for m in (typed, shipped))
            yield Comparison(f"typed primal: {step} {count:,}", ours, {"qpdsl.svm.SVC": peer})
        yield from _commands(np.column_stack([y, x]))


def _commands(table: np.ndarray) -> Iterator[Comparison]:
    """The comparisons must be run as they come, while their folder exists."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        header = ",".join(["label", *(f"x{k}" for k in range(1, table.shape[1]))])
        np.savetxt(folder / "samples.csv", table, "%.6g", ",", header=header, comments="")
        (folder / "primal.qp").write_text(PRIMAL, "utf-8")
        run = partial(python, cwd=folder)
        fit = ["samples.csv", "-o", "our.model", *(f"{k}={v}" for k, v in PARAMS.items())]
        jobs = [
            (["fit", "primal.qp", *fit], FIT_SCRIPT),
            (["fit", "svc", *fit], FIT_SCRIPT),
            (["predict", "our.model", "samples.csv"], PREDICT_SCRIPT),
        ]
        for words, script in jobs:
            peers = {"pandas and LIBSVM": run("-c", script)}
            title = f"qpdsl {' '.join(words[:2])}: {len(table):,} samples"
            yield Comparison(title, run("-m", "qpdsl", *words), peers, repeats=2)
