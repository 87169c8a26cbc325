"""A folder of QPS files, such as the Maros-Meszaros set, named by the variable QPS_FOLDER.

The peer reads each file with HiGHS, and calls whichever of PIQP and Clarabel is the faster of
those that reach our optimum. It is handed the matrices ready made.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import clarabel
import numpy as np
import piqp
import scipy.sparse as sp

import qpdsl
from benchmarks.solving import read_by_highs
from benchmarks.timing import Comparison, best_time

AGREEMENT = 1e-5


def direct_calls(form):
    """Each solver on the form, with bounds given to PIQP as bounds. They return x."""
    P, G, A = (sp.csr_array(block) for block in (form.P, form.G, form.A))
    bounds = np.diff(G.indptr) == 1
    lower, upper = np.full(len(form.q), -np.inf), np.full(len(form.q), np.inf)
    columns, weights = G[bounds].indices, G[bounds].data
    limits = form.h[bounds] / weights
    np.maximum.at(lower, columns[weights < 0], limits[weights < 0])
    np.minimum.at(upper, columns[weights > 0], limits[weights > 0])
    square, equalities, rows = map(sp.csc_matrix, (P, A, G[~bounds]))
    for_piqp = square, form.q, equalities, form.b, rows, None, form.h[~bounds], lower, upper
    cones = [clarabel.ZeroConeT(len(form.b)), clarabel.NonnegativeConeT(len(form.h))]
    stacked = sp.vstack([A, G], format="csc"), np.concatenate([form.b, form.h])
    for_clarabel = sp.triu(P, format="csc"), form.q, *stacked, cones

    def by_piqp():
        solver = piqp.SparseSolver()
        solver.setup(*for_piqp)
        solver.solve()
        return np.array(solver.result.x)

    def by_clarabel():
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        return np.array(clarabel.DefaultSolver(*for_clarabel, settings).solve().x)

    return by_piqp, by_clarabel


def fastest_right(problem):
    form, optimum = problem.standard_form(), problem.solve().objective

    def is_right(call):
        x = call()
        value = form.sign * (x @ (form.P @ x) / 2 + form.q @ x) + form.offset
        return optimum is not None and abs(value - optimum) <= AGREEMENT * max(1, abs(optimum))

    right = filter(is_right, direct_calls(form))
    return min(right, key=partial(best_time, repeats=3), default=None)


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    if "QPS_FOLDER" not in os.environ:
        return
    paths = sorted(Path(os.environ["QPS_FOLDER"]).glob("*.[qQ][pP][sS]"))
    calls = {path: call for path in paths if (call := fastest_right(qpdsl.load(path)))}
    with tempfile.TemporaryDirectory() as folder:
        copies = [shutil.copy(path, Path(folder, f"{path.stem}.mps")) for path in calls]
        steps = [*(partial(read_by_highs, copy) for copy in copies), *calls.values()]
        yield Comparison(
            f"{len(calls)} files, from file to answer",
            lambda: [qpdsl.load(path).solve() for path in calls],
            {"HiGHS's reader and the fastest right solver": lambda: [step() for step in steps]},
            repeats=5,
        )
