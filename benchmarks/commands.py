"""Whole jobs on a portfolio in files, through Python and the command line, beside cvxpy scripts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import qpdsl
from benchmarks.timing import Comparison, python

ASSETS = 400
TARGETS = [0.05, 0.055, 0.06, 0.065, 0.07, 0.075, 0.08, 0.085]
STATEMENT = "min_w w'Σw s.t. μ'w ≥ r, sum(w) = 1, w ≥ 0 where r = 0.07"
MODEL = """
import cvxpy as cp, numpy as np
data = np.load("assets.npz")
w, r = cp.Variable(len(data["mu"])), cp.Parameter(value=0.07)
risk = cp.quad_form(w, cp.psd_wrap(data["Sigma"]))
problem = cp.Problem(cp.Minimize(risk), [data["mu"] @ w >= r, cp.sum(w) == 1, w >= 0])
"""
MATRICES = 'form = problem.get_problem_data("OSQP")[0]\n'
SOLVE = 'problem.solve("CLARABEL")\n'
SPY = """
from matplotlib.figure import Figure
figure = Figure()
for axes, name in zip(figure.subplots(1, 3), "PFA"):
    axes.spy(form[name].toarray())
figure.savefig("peer.png")
"""


class Job(NamedTuple):
    words: str
    """The command, without the problem and its data."""
    call: Callable[[qpdsl.Problem], object]
    script: str
    """What the peer does with its model."""


JOBS = [
    Job(
        "matrices -o form.npz",
        lambda problem: problem.standard_form().save("form.npz"),
        MATRICES + 'np.savez("peer.npz", **{k: form[k].data for k in "PFA"})',
    ),
    Job("solve", lambda problem: str(problem.solve()), SOLVE),
    Job("check", lambda problem: str(problem.check()), SOLVE),
    Job(
        f"solve --sweep r={','.join(map(str, TARGETS))}",
        lambda problem: qpdsl.sweep(problem, {"r": TARGETS}).table(),
        f"for r.value in {TARGETS}: {SOLVE}",
    ),
    Job("plot -o ours.png", lambda problem: qpdsl.plot(problem, "ours.png"), MATRICES + SPY),
]


def write_assets(count: int) -> None:
    random = np.random.default_rng(0)
    loadings = random.normal(0, 0.05, (count, 8))
    Sigma = loadings @ loadings.T + np.diag(random.uniform(0.01, 0.05, count))
    np.savez("assets.npz", mu=np.linspace(0.01, 0.1, count), Sigma=Sigma)


def in_python(job: Job) -> object:
    return job.call(qpdsl.load("problem.qp", **np.load("assets.npz")))


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    """`scale` multiplies the entries of the larger Σ."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("problem.qp").write_text(STATEMENT, "utf-8")
        for count in (5, round(ASSETS * scale**0.5)):
            write_assets(count)
            for job in JOBS:
                name, script = (
                    f"{job.words.partition('=')[0]}, {count:,} assets",
                    MODEL + job.script,
                )
                peer = partial(exec, script, {})
                yield Comparison(name, partial(in_python, job), {"cvxpy": peer})
                ours = python(
                    "-m", "qpdsl", *job.words.split(), "problem.qp", "--data", "assets.npz"
                )
                yield Comparison(f"qpdsl {name}", ours, {"cvxpy script": python("-c", script)})

        # In symbols there is no size. The nearest that cvxpy does is matrices for one set of data.
        write_assets(5)
        script = MODEL + MATRICES
        yield Comparison(
            "export as Python",
            lambda: qpdsl.load("problem.qp").export("python"),
            {"cvxpy": partial(exec, script, {})},
        )
        ours = python("-m", "qpdsl", "matrices", "problem.qp", "--as", "python")
        yield Comparison("qpdsl matrices --as python", ours, {"cvxpy script": python("-c", script)})
