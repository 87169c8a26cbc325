"""Large models of different shapes, each as a statement, in cvxpy, and as hand-written matrices.

`scale` multiplies the amount of work. The hand-written matrices have qpdsl's order of rows and
columns, so the tests also use them as oracles.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np
import scipy.sparse as sp


class Workload(NamedTuple):
    text: str
    data: dict[str, Any]
    in_cvxpy: Callable[[], cp.Problem]
    by_hand: Callable[[], dict[str, Any]]
    """P, q, G, h, A and b by name, without the blocks that have no rows."""


def identity(n: int, columns: int | None = None, k: int = 0) -> Any:
    return sp.eye_array(n, columns, k=k, format="csr")


def differences(n: int) -> Any:
    return identity(n - 1, n, 1) - identity(n - 1, n)


def image_smoothing(scale: float = 1) -> Workload:
    """A two-dimensional grid."""
    n = round(500 * scale**0.5)
    f = np.random.default_rng(0).random((n, n))
    text = """min_u sum_{i=1}^n sum_{j=1}^n (u_{i,j} - f_{i,j})^2
                  + 4 sum_{i=1}^{n-1} sum_{j=1}^n (u_{i+1,j} - u_{i,j})^2
                  + 4 sum_{i=1}^n sum_{j=1}^{n-1} (u_{i,j+1} - u_{i,j})^2
              s.t. 0 <= u_{i,j} <= 1"""

    def in_cvxpy() -> cp.Problem:
        u = cp.Variable((n, n))
        roughness = sum(cp.sum_squares(cp.diff(u, axis=axis)) for axis in (0, 1))
        return cp.Problem(cp.Minimize(cp.sum_squares(u - f) + 4 * roughness), [u >= 0, u <= 1])

    def by_hand() -> dict[str, Any]:
        line, cells = (differences(n).T @ differences(n)).tocsr(), identity(n * n)
        return {
            "P": 2 * cells + sp.kronsum(8 * line, 8 * line, format="csr"),
            "q": -2 * f.ravel(),
            "G": sp.vstack([-cells, cells]),
            "h": np.repeat([0.0, 1.0], n * n),
        }

    return Workload(text, {"f": f}, in_cvxpy, by_hand)


def predictive_control(scale: float = 1) -> Workload:
    """A recurrence in matrices."""
    N, d, m = round(5_000 * scale), 12, 4
    rng = np.random.default_rng(1)
    A, B, s = rng.normal(size=(d, d)) / d, rng.normal(size=(d, m)), rng.normal(size=d)
    Q, R = np.diag(rng.random(d)), np.eye(m) + 0.1
    text = """min_{x, u} sum_{k=1}^N x_k' Q x_k + sum_{k=0}^{N-1} u_k' R u_k
              s.t. x_{k+1} = A x_k + B u_k, k = 0..N-1
                   x_0 = s
                   -1 <= u_k <= 1, k = 0..N-1"""

    def in_cvxpy() -> cp.Problem:
        x, u = cp.Variable((N + 1, d)), cp.Variable((N, m))
        cost = cp.sum_squares(x[1:] @ np.sqrt(Q)) + cp.sum_squares(u @ np.linalg.cholesky(R))
        dynamics = [x[1:] == x[:-1] @ A.T + u @ B.T, x[0] == s]
        return cp.Problem(cp.Minimize(cost), [*dynamics, u >= -1, u <= 1])

    def by_hand() -> dict[str, Any]:
        def each_step(matrix: Any, columns: int = N) -> Any:
            return sp.kron(identity(N, columns), sp.csr_array(matrix), format="csr")

        states = identity(N * d, (N + 1) * d, d) - each_step(A, N + 1)
        width = (N + 1) * d + N * m
        inputs = identity(N * m, width, (N + 1) * d)
        costs = [sp.csr_array((d, d)), each_step(2 * Q), each_step(2 * R)]
        return {
            "P": sp.block_diag(costs, format="csr"),
            "q": np.zeros(width),
            "G": sp.vstack([-inputs, inputs]),
            "h": np.ones(2 * N * m),
            "A": sp.vstack([sp.hstack([states, each_step(-B)]), identity(d, width)]),
            "b": np.concatenate([np.zeros(N * d), s]),
        }

    return Workload(text, {"A": A, "B": B, "Q": Q, "R": R, "s": s, "N": N}, in_cvxpy, by_hand)


def least_squares(M: Any, text: str) -> Workload:
    rows, n = M.shape
    d = np.random.default_rng(2).normal(size=rows)

    def in_cvxpy() -> cp.Problem:
        x = cp.Variable(n)
        return cp.Problem(cp.Minimize(cp.sum_squares(M @ x - d)), [x >= 0])

    def by_hand() -> dict[str, Any]:
        return {"P": 2 * (M.T @ M), "q": -2 * (d @ M), "G": -identity(n), "h": np.zeros(n)}

    return Workload(text, {"M": M, "d": d}, in_cvxpy, by_hand)


def dense_least_squares(scale: float = 1) -> Workload:
    n = round(600 * scale**0.5)
    M = np.random.default_rng(3).normal(size=(8 * n, n))
    return least_squares(M, "min_x sum_i (sum_j M_{ij} x_j - d_i)^2 s.t. x_j >= 0")


def sparse_least_squares(scale: float = 1) -> Workload:
    n = round(50_000 * scale)
    M = sp.random_array((2 * n, n), density=4 / n, format="csr", rng=4)
    return least_squares(M, "min_x ||M x - d||^2 s.t. x >= 0")


def kernel_machine(scale: float = 1) -> Workload:
    """The dual of support vector regression, whose four blocks share one Gram matrix."""
    n = round(1_200 * scale**0.5)
    rng = np.random.default_rng(5)
    x, y = rng.normal(size=(n, 10)), rng.normal(size=n)
    text = """min_{a, b} 1/2 sum_{i,j} (a_i - b_i) (a_j - b_j) K(x_i, x_j)
                         + sum_i (0.1 (a_i + b_i) - y_i (a_i - b_i))
              s.t. sum_i (a_i - b_i) = 0, 0 <= a_i <= 1, 0 <= b_i <= 1
              where K(u, v) = exp(-||u - v||^2 / 10)"""

    def gram() -> Any:
        squares = np.einsum("ij,ij->i", x, x)
        return np.exp((2 * x @ x.T - squares - squares[:, None]) / 10)

    def in_cvxpy() -> cp.Problem:
        a, b = cp.Variable(n), cp.Variable(n)
        cost = cp.quad_form(a - b, cp.psd_wrap(gram())) / 2 + 0.1 * cp.sum(a + b) - y @ (a - b)
        return cp.Problem(cp.Minimize(cost), [cp.sum(a - b) == 0, a >= 0, a <= 1, b >= 0, b <= 1])

    def by_hand() -> dict[str, Any]:
        K, box = gram(), sp.vstack([-identity(n), identity(n)])
        return {
            "P": np.block([[K, -K], [-K, K]]),
            "q": np.concatenate([0.1 - y, 0.1 + y]),
            "G": sp.block_diag([box, box], format="csr"),
            "h": np.repeat([0.0, 1.0, 0.0, 1.0], n),
            "A": np.repeat([[1.0, -1.0]], n, axis=1),
            "b": np.zeros(1),
        }

    return Workload(text, {"x": x, "y": y}, in_cvxpy, by_hand)


def graph_smoothing(scale: float = 1) -> Workload:
    """Subscripts from data."""
    n = round(100_000 * scale)
    rng = np.random.default_rng(6)
    (s, t), w, f = rng.integers(n, size=(2, 4 * n)), rng.random(4 * n), rng.normal(size=n)
    text = "min_x sum_i (x_i - f_i)^2 + sum_k w_k (x_{s_k} - x_{t_k})^2"

    def in_cvxpy() -> cp.Problem:
        x = cp.Variable(n)
        jumps = cp.multiply(np.sqrt(w), x[s] - x[t])
        return cp.Problem(cp.Minimize(cp.sum_squares(x - f) + cp.sum_squares(jumps)))

    def by_hand() -> dict[str, Any]:
        links = sp.csr_array((2 * w, (s, t)), shape=(n, n))
        links = links + links.T
        return {"P": sp.diags_array(2 + links.sum(axis=1), format="csr") - links, "q": -2 * f}

    return Workload(text, {"s": s + 1.0, "t": t + 1.0, "w": w, "f": f}, in_cvxpy, by_hand)


def running_totals(scale: float = 1) -> Workload:
    """A sum whose limit is another sum's index."""
    n = round(1_000 * scale**0.5)
    d = np.random.default_rng(7).random(n).cumsum()
    text = "min_x sum_{i=1}^n (sum_{j=1}^i x_j - d_i)^2 s.t. x_i >= 0"

    def in_cvxpy() -> cp.Problem:
        x = cp.Variable(n)
        return cp.Problem(cp.Minimize(cp.sum_squares(np.tri(n) @ x - d)), [x >= 0])

    def by_hand() -> dict[str, Any]:
        L = np.tri(n)
        return {"P": 2 * (L.T @ L), "q": -2 * (d @ L), "G": -identity(n), "h": np.zeros(n)}

    return Workload(text, {"d": d}, in_cvxpy, by_hand)


def flat_text(scale: float = 1) -> Workload:
    """Rows written out term by term. The peers start from the numbers, and read no text."""
    n, each = round(2_000 * scale), 10
    rng = np.random.default_rng(8)
    columns = (np.arange(n)[:, None] + rng.choice(n, each, replace=False)) % n
    values = rng.integers(1, 1000, (n, each)) / 100
    rows = [
        [(value, j) for value, j in zip(*row, strict=True)]
        for row in zip(values.tolist(), columns.tolist(), strict=True)
    ]
    lines = (" + ".join(f"{value} x{j + 1}" for value, j in row) + " <= 1" for row in rows)

    def in_cvxpy() -> cp.Problem:
        x = [cp.Variable() for _ in range(n)]
        limits = [sum(value * x[j] for value, j in row) <= 1 for row in rows]
        return cp.Problem(cp.Maximize(x[0]), limits)

    def by_hand() -> dict[str, Any]:
        G = sp.csr_array((values.ravel(), columns.ravel(), each * np.arange(n + 1)), shape=(n, n))
        return {"P": sp.csr_array((n, n)), "q": -np.eye(1, n)[0], "G": G, "h": np.ones(n)}

    return Workload("max_x x1\ns.t. " + "\n".join(lines), {}, in_cvxpy, by_hand)


INDEXED = (
    image_smoothing,
    predictive_control,
    dense_least_squares,
    sparse_least_squares,
    kernel_machine,
    graph_smoothing,
    running_totals,
)
