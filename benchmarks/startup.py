"""A small problem from a cold start and in a warm process, beside the same in cvxpy."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import qpdsl
from benchmarks.timing import Comparison, python

STATEMENT = """\
min (x - 1)^2 + 2 (y - {target})^2 + x y
s.t. x + 3y <= 4, 2x - y <= 1, x, y >= 0
"""
IN_CVXPY = """\
import cvxpy as cp
import numpy as np

z = cp.Variable(2)
objective = cp.quad_form(z, np.array([[1, 0.5], [0.5, 2]])) - 2 * z[0] - 8 * z[1] + 9
problem = cp.Problem(cp.Minimize(objective), [z[0] + 3 * z[1] <= 4, 2 * z[0] - z[1] <= 1, z >= 0])
"""
JOBS = {
    "matrices": "problem.get_problem_data(cp.CLARABEL)",
    "solve": "problem.solve(cp.CLARABEL)",
}


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    """Starting up has no size, so the scale changes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "small.qp")
        path.write_text(STATEMENT.format(target=2), "utf-8")
        for command, call in JOBS.items():
            yield Comparison(
                f"qpdsl {command}, 2 variables",
                python("-m", "qpdsl", command, str(path)),
                {"cvxpy script": python("-c", IN_CVXPY + call)},
                repeats=7,
            )

    # A new text each time, so that nothing remembered can help.
    texts = (STATEMENT.format(target=k) for k in count(2))
    script = compile(IN_CVXPY + JOBS["matrices"], "peer", "exec")
    yield Comparison(
        "parse to matrices, 2 variables, warm",
        lambda: qpdsl.parse(next(texts)).standard_form(),
        {"cvxpy": lambda: exec(script, {})},
        repeats=30,
    )
