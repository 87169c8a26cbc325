"""Deriving duals, beside the conic data that cvxpy makes of the primal, which has no symbols."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np

import qpdsl
from benchmarks.timing import Comparison, python

SAMPLES, VERIFIED, VARIABLES = 20_000, 300, 200
CVXPY_SCRIPT = """
import cvxpy as cp, numpy as np
w, xi = cp.Variable(2), cp.Variable(4)
cp.Problem(cp.Minimize(cp.sum_squares(w) + cp.sum(xi)), [np.eye(4, 2) @ w >= 1 - xi, xi >= 0]
).get_problem_data("CLARABEL")
"""


def samples(n: int) -> dict[str, Any]:
    random = np.random.default_rng(0)
    y = random.choice([-1.0, 1.0], n)
    return {"x": random.standard_normal((n, 10)) + 0.3 * y[:, None], "y": y, "C": 1.5}


def derived(name: str, data: dict[str, Any]) -> str:
    return str(qpdsl.template(name, **data).dual())


def cvxpy_primal(x: Any, y: Any, C: float) -> None:
    w, b, xi = cp.Variable(x.shape[1]), cp.Variable(), cp.Variable(len(y))
    margins = [cp.multiply(y, x @ w + b) >= 1 - xi, xi >= 0]
    objective = cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(xi))
    cp.Problem(objective, margins).get_problem_data("CLARABEL")


def chain(n: int) -> str:
    objective = " + ".join(f"{k % 7 + 1}x{k} + x{k}^2" for k in range(1, n + 1))
    return f"min {objective} s.t. " + ", ".join(f"x{k} + x{k + 1} >= 1" for k in range(1, n))


def cvxpy_chain(n: int) -> None:
    x = [cp.Variable() for _ in range(n)]
    objective = sum((k % 7 + 1) * each + each**2 for k, each in enumerate(x, 1))
    links = [x[k] + x[k + 1] >= 1 for k in range(n - 1)]
    cp.Problem(cp.Minimize(objective), links).get_problem_data("CLARABEL")


def verified(data: dict[str, Any]) -> None:
    assert qpdsl.template("svc-primal", **data).verify_dual(qpdsl.template("svc"))


def both_solved(data: dict[str, Any]) -> None:
    """What one would do otherwise, though equal values prove nothing."""
    for name in ("svc-primal", "svc"):
        qpdsl.template(name, **data).to_cvxpy().solve()


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    for n in (20, SAMPLES * scale):
        data = samples(n)
        ours, peer = partial(derived, "svc-primal", data), partial(cvxpy_primal, **data)
        yield Comparison(f"the SVM's dual, {n:,} samples", ours, {"cvxpy": peer})
    n = VARIABLES * scale
    yield Comparison(
        f"the dual of {n:,} written-out variables",
        lambda: str(qpdsl.parse(chain(n)).dual()),
        {"cvxpy": partial(cvxpy_chain, n)},
    )
    data = samples(VERIFIED * scale)
    yield Comparison(
        f"verify_dual, {VERIFIED * scale:,} samples",
        partial(verified, data),
        {"solving both with cvxpy": partial(both_solved, data)},
    )
    yield Comparison(
        "qpdsl dual --steps",
        python("-m", "qpdsl", "dual", "svr-primal", "--steps"),
        {"a cvxpy script": python("-c", CVXPY_SCRIPT)},
    )
