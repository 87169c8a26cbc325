"""Solving, with our test and polish, beside the solvers called directly; and reading LP files."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import clarabel
import cvxopt
import highspy
import numpy as np
import piqp
import scipy.sparse as sp

import qpdsl
from benchmarks.timing import Comparison, python

SMALL = """min 1/2 x1^2 + x2^2 - x1 x2 - 2x1 - 6x2
s.t. x1 + x2 <= 2, -x1 + 2x2 <= 2, 2x1 + x2 <= 3, x1, x2 >= 0"""
SMALL_IN_CVXPY = """import cvxpy as cp, numpy as np
x = cp.Variable(2)
f = cp.quad_form(x, np.array([[1.0, -1], [-1, 2]])) / 2 - 2 * x[0] - 6 * x[1]
limits = [x[0] + x[1] <= 2, -x[0] + 2 * x[1] <= 2, 2 * x[0] + x[1] <= 3, x >= 0]
print(cp.Problem(cp.Minimize(f), limits).solve(), x.value)
"""
GENERAL = "min 1/2 x'Px + q'x s.t. Ax = b, 0 <= x <= 1"


def general(P, A, rng):
    """The problem, and the arguments with which each solver takes it best."""
    n = P.shape[0]
    q, b = rng.normal(size=n), A @ rng.random(n)
    problem = qpdsl.parse(GENERAL, P=P, q=q, A=A, b=b)
    problem.standard_form()
    lower, upper, identity = np.zeros(n), np.ones(n), sp.eye_array(n)
    layout = sp.csc_matrix if sp.issparse(P) else np.asfortranarray
    for_piqp = layout(P), q, layout(A), b, None, None, None, lower, upper
    rows = sp.vstack([sp.csc_array(A), -identity, identity], format="csc")
    cones = [clarabel.ZeroConeT(len(b)), clarabel.NonnegativeConeT(2 * n)]
    for_clarabel = sp.triu(P, format="csc"), q, rows, np.concatenate([b, lower, upper]), cones

    def by_piqp():
        solver = piqp.SparseSolver() if sp.issparse(P) else piqp.DenseSolver()
        solver.setup(*for_piqp)
        return solver.solve()

    def by_clarabel():
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        return clarabel.DefaultSolver(*for_clarabel, settings).solve()

    return problem.solve, {"piqp": by_piqp, "clarabel": by_clarabel}


def grid(side, rng):
    steps = sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(side - 1, side))
    line = steps.T @ steps
    rows = sp.kron(sp.eye_array(side), np.ones((1, side)), format="csr")
    return general(sp.kronsum(line, line, format="csr"), rows, rng)


def kernel(n, rng):
    points = rng.normal(size=(n, 20))
    return general(np.exp(points @ points.T / 20), rng.choice([-1.0, 1.0], (1, n)), rng)


def lp_text(rows, rng):
    def row():
        columns = rng.choice(rows // 2, 10, replace=False)
        return " + ".join(f"{rng.random() + 0.1:.4f} x{j}" for j in columns) + " <= 1"

    return "\n".join(["min", " x1 + x2", "st", *(row() for _ in range(rows)), "end"])


def read_by_highs(path):
    highs = highspy.Highs()
    highs.silent()
    return highs.readModel(str(path))


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    rng, small = np.random.default_rng(0), qpdsl.parse(SMALL)
    keywords = small.standard_form().to_cvxopt() | {"options": {"show_progress": False}}
    peers = {"cvxopt": partial(cvxopt.solvers.qp, **keywords)}
    peers["cvxpy"] = partial(exec, SMALL_IN_CVXPY.replace("print", "(lambda *_: 0)"), {})
    yield Comparison("solve: 2 variables", small.solve, peers, repeats=20)

    side, n = round(100 * scale**0.5), round(800 * scale**0.5)
    yield Comparison(f"solve: sparse, {side**2:,} variables", *grid(side, rng))
    yield Comparison(f"solve: dense, {n:,} variables", *kernel(n, rng))

    ours, peer = python("-m", "qpdsl", "solve", SMALL), python("-c", SMALL_IN_CVXPY)
    yield Comparison("qpdsl solve: 2 variables", ours, {"cvxpy script": peer}, repeats=5)

    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder, "flat.lp"), 20_000 * scale
        path.write_text(lp_text(rows, rng))
        peers = {"HiGHS": partial(read_by_highs, path)}
        name = f"load: LP file, {10 * rows:,} terms"
        yield Comparison(name, lambda: qpdsl.load(path).standard_form(), peers)
