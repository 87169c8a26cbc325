"""Judging an SVM dual whose rows are shuffled, beside the time that cvxopt takes to solve it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cvxopt
import numpy as np
import scipy.sparse as sp
from scipy.spatial.distance import cdist

import qpdsl
from benchmarks.timing import Comparison, python

SAMPLES = 2000
C = 1.5
STATEMENT = """
max sum_i alpha_i - 1/2 sum_i sum_j alpha_i alpha_j y_i y_j K_ij
s.t. 0 <= alpha_i <= C for all i
     sum_i y_i alpha_i = 0
"""
TUTORIAL = Path(__file__).parent.parent / "examples" / "tutorial"


def svm_dual(n: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The data, and the matrices as someone would build them."""
    random = np.random.default_rng(0)
    y = random.choice([-1.0, 1.0], n)
    x = random.standard_normal((n, 10)) + 0.3 * y[:, None]
    K, rows = np.exp(-cdist(x, x, "sqeuclidean") / 10), random.permutation(2 * n)
    G = sp.vstack([-sp.eye_array(n), sp.eye_array(n)], format="csr")[rows]
    h = np.repeat([0, C], n)[rows]
    matrices = {"P": np.outer(y, y) * K, "q": -np.ones(n), "G": G, "h": h, "A": y[None], "b": [0.0]}
    return {"K": K, "y": y, "C": C}, matrices


def judged(data: dict[str, Any], matrices: dict[str, Any], kinds: list[str]) -> str:
    """From the text of the statement to the text of the report."""
    verdict = qpdsl.parse(STATEMENT, **data).verify(**matrices)
    assert verdict.equivalent is (not kinds)
    assert [mistake.kind for mistake in verdict.mistakes] == kinds
    return str(verdict)


def solved(matrices: dict[str, Any]) -> None:
    """With G sparse, which is cvxopt's faster way."""
    G = matrices["G"].tocoo()
    blocks = {name: cvxopt.matrix(block) for name, block in matrices.items() if name != "G"}
    blocks["G"] = cvxopt.spmatrix(G.data, G.row.tolist(), G.col.tolist(), G.shape)
    cvxopt.solvers.qp(**blocks, options={"show_progress": False})


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    n = round(SAMPLES * scale**0.5)
    data, right = svm_dual(n)
    P, h = right["P"].copy(), right["h"].copy()
    P[7, 3] = P[3, 7] = P[7, 3] + 0.01
    h[np.argmax(h)] += 0.01
    peers = {"cvxopt's solve": partial(solved, right)}
    for name, matrices, kinds in (
        ("right", right, []),
        ("one wrong entry of P", right | {"P": P}, ["wrong-entry"]),
        ("one wrong entry of h", right | {"h": h}, ["wrong-entry"]),
    ):
        ours = partial(judged, data, matrices, kinds)
        yield Comparison(f"verify an SVM dual of {n:,} samples, {name}", ours, peers)

    yield Comparison(
        "qpdsl verify, the tutorial's script",
        python("-m", "qpdsl", "verify", TUTORIAL / "problem.qp", TUTORIAL / "script.py", status=1),
        {"running the script": python(TUTORIAL / "script.py")},
    )
