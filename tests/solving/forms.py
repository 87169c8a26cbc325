"""Standard forms made by hand, and random ones whose answer is planted."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Columns, Layout, Rows, StandardForm

KINDS = ("regular", "degenerate", "rank-deficient", "linear", "infeasible", "unbounded")


def form_of(P, q, G=None, h=(), A=None, b=(), **fields):
    n = len(q)

    def block(M, rows):
        M = np.zeros((rows, n)) if M is None else M
        return sp.csr_array(M, dtype=float) if sp.issparse(M) else np.array(M, float).reshape(-1, n)

    def rows(letter, count):
        return tuple(Rows(k, k + 1, f"{letter}{k + 1}") for k in range(count))

    def lay_out():
        return Layout((Columns("x", 0, (range(1, n + 1),)),), rows("g", len(h)), rows("a", len(b)))

    q, h, b = (np.array(v, float) for v in (q, h, b))
    return StandardForm(block(P, n), q, block(G, len(h)), h, block(A, len(b)), b, lay_out, **fields)


class Planted(NamedTuple):
    form: StandardForm
    status: str
    objective: float | None
    unit: float
    """The factor by which the objective was scaled."""


def planted(seed, kind, spread=0, size=10):
    """Whole numbers make the answer exact. Rows, columns and objective are then scaled by powers
    of ten up to ±spread."""
    rng = np.random.default_rng(seed)

    def whole(*shape, low=-4, high=4):
        return rng.integers(low, high + 1, shape).astype(float)

    n = int(rng.integers(2, size + 1))
    m, p = int(rng.integers(1, 2 * n + 1)), int(rng.integers(0, n // 2 + 1))
    rank = {"regular": n + 2, "linear": 0}.get(kind, int(rng.integers(0, n)))
    F, G, A, x = whole(rank, n), whole(m, n), whole(p, n), whole(n)
    G *= rng.random((m, n)) < rng.choice([0.3, 1.0])
    G = np.vstack([G, -np.eye(n)[rng.random(n) < 0.4], np.eye(n)[rng.random(n) < 0.2]])
    if kind == "rank-deficient":
        A, G = np.vstack([A, whole(2, p) @ A]), np.vstack([G, G[:2], 2 * G[:1]])
    if kind == "unbounded":
        v = whole(n, low=-1, high=1)
        v[0] = 1
        for M in (F, A):
            M[:, 0] -= M @ v
        G[G @ v > 0] *= -1

    active = rng.random(len(G)) < (0.7 if kind == "degenerate" else 0.4)
    z = active * whole(len(G), low=0 if kind == "degenerate" else 1, high=2)
    P, h, b = F.T @ F, G @ x + ~active * whole(len(G), low=1), A @ x
    q = -(P @ x + G.T @ z + A.T @ whole(len(A)))
    status, objective = "optimal", x @ P @ x / 2 + q @ x
    if kind == "unbounded":
        q[0] -= q @ v + 1
        status, objective = kind, None
    if kind == "infeasible":
        z, y = whole(len(G), low=0, high=2) * (rng.random(len(G)) < 0.5), whole(len(A))
        G = np.vstack([G, -(z @ G + y @ A)])
        h = np.append(h, -(z @ h + y @ b) - rng.choice([1e-3, 1, 10]))
        status, objective = kind, None

    columns, g, a, unit = (
        10.0 ** rng.integers(-spread, spread + 1, k) for k in (n, len(G), len(A), None)
    )
    form = form_of(
        unit * P * np.outer(columns, columns),
        unit * q * columns,
        G * np.outer(g, columns),
        h * g,
        A * np.outer(a, columns),
        b * a,
    )
    return Planted(form, status, objective and unit * objective, unit)
