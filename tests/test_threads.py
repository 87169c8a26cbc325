import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import qpdsl

STATEMENTS = [
    "min (x - {k})^2 + y^2 s.t. x <= 0",
    r"\min_x \sum_{{i=1}}^{k} {k} x_i^2 \text{{ s.t. }} x_i \ge 1",
    "max {k}x s.t. x^2 + y^2 <= {k}^2",
    "min {k}|x - {k}| s.t. x <= 0",
]
"""Each has the optimum k²."""


@pytest.fixture
def pool():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(6) as threads:
        yield threads
    sys.setswitchinterval(usual)


def test_threads_parse_and_solve_their_own_problems(pool):
    def optimum(k):
        return qpdsl.parse(STATEMENTS[k % 4].format(k=k)).solve().objective

    assert list(pool.map(optimum, range(1, 41))) == pytest.approx(np.arange(1, 41) ** 2)


def test_threads_share_a_problem(pool):
    problem = qpdsl.parse("min ‖x - c‖² s.t. x <= r", c=[100, 200], r=0)

    def answers(r):
        return [*problem.solve()["x"], *problem.with_data(r=r).solve()["x"]]

    for r, found in enumerate(pool.map(answers, range(18))):
        assert found == pytest.approx([0, 0, r, r], abs=1e-6)


def test_each_thread_gets_its_own_error(pool):
    def line(k):
        with pytest.raises(qpdsl.QpdslError) as caught:
            qpdsl.parse("min x^2 s.t." + "\nx >= 0" * k + "\nx^3 <= 1")
        return caught.value.line

    assert list(pool.map(line, range(24))) == list(range(2, 26))


def test_threads_may_be_the_first_to_import_anything():
    code = f"""
import qpdsl
from concurrent.futures import ThreadPoolExecutor
solve = lambda text: round(qpdsl.parse(text.format(k=3)).solve().objective, 5)
print(*set(ThreadPoolExecutor(8).map(solve, {STATEMENTS * 2!r})))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "9.0\n", done.stderr
