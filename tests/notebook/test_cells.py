import math
from types import ModuleType

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import qpdsl

A, b = np.array([[1.0, 2], [3, 1], [0, 1]]), np.array([1.0, 2, 3])
P, q = np.array([[2.0, 1], [1, 3]]), np.array([-1.0, -4])
OLD = np.array([7.0, 9])
LEFTOVERS = {"i": 2, "j": 5, "k": 1, "n": 17, "f": len, "np": np, "sum": 3, "e": math.e, "s": "old"}


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    shell = InteractiveShell(
        ipython_dir=str(tmp_path_factory.mktemp("ipython")),
        user_module=ModuleType("cells"),
        config=Config({"HistoryManager": {"enabled": False}}),
    )
    shell.run_line_magic("load_ext", "qpdsl")
    return shell


@pytest.fixture
def cell(shell):
    def run(text, line="", /, **notebook):
        shell.reset()
        shell.push(notebook)
        return shell.run_cell_magic("qp", line, text)

    return run


CASES = [
    ("min_x ½x'Px + q'x s.t. Ax ≤ b", {"P": P, "q": q, "A": A, "b": b}, {"x": OLD, "Ax": b}),
    ("min ½x'Px + q'x s.t. Ax ≤ b", {"P": P, "q": q, "A": A, "b": b}, {"x": OLD, "Ax": b}),
    ("min ‖Ax - b‖²", {"A": A, "b": b}, {"x": OLD}),
    ("min_x ‖Ax - b‖²", {"A": A, "b": b}, {"x": OLD, "X": A}),
    ("min w'Σw s.t. sum(w) = 1, w ≥ 0", {"Sigma": P}, {"w": OLD}),
    ("min_w w'Σw s.t. e'w = 1", {"Σ": P}, {"w": OLD}),
    ("min_w w'Pw s.t. e'w = 1", {"P": P, "e": OLD}, {}),
    ("min x1^2 + x2^2 s.t. x1 + x2 ≥ r", {"r": 3}, {"x": OLD, "x1": 4, "x_2": 1}),
    ("min w1^2 + w2^2 s.t. w1 + w2 ≥ r", {"r": 3}, {"w": OLD}),
    ("min (x - a)^2 + (x + y)^2", {"a": 3}, {"x": 1.5, "y": 2}),
    ("min f(u, v) = (u - a)^2 + (v - u)^2", {"a": 3}, {"u": 1.5, "v": 2}),
    ("min_x sum_{i=1}^n (x_i - b_i)^2", {"b": b}, {"x": OLD, "x_i": 1, "xi": 2}),
    ("min sum_{i=1}^n (x_i - b_i)^2 s.t. x_i ≥ 2", {"b": b}, {"x": b}),
    ("min sum_k (u_k - b_k)^2 s.t. u_k ≤ u_max", {"b": b, "u_max": 2}, {"u": np.sin}),
    ("min_x sum_{i=1}^n (x_i - i)^2", {"n": 3}, {"x": OLD}),
    ("min_x (x - c)^2 where c = 2", {}, {"c": 5}),
    ("min_x c_1 x1^2 + c_2 (x2 - 1)^2", {"c": OLD}, {"x": OLD}),
    ("min_w ‖Xw - y‖² + λ‖w‖₁", {"X": A, "y": b, "lambda_": 2}, {"w": OLD, "x": 1}),
    ("min ‖Xw - y‖² + λ‖w‖₁", {"X": A, "y": b, "λ": 2}, {"w": OLD}),
    ("min_x sum_i (x_i - b_i)^2 s.t. x_i = 0 for i in S", {"b": b, "S": [1, 3]}, {}),
    ("min (t - r)^2 where r ≥ 0", {"r": 2}, {}),
]


@pytest.mark.parametrize(("text", "data", "leftovers"), CASES, ids=[case[0] for case in CASES])
def test_leftovers_do_not_change_the_problem(cell, capsys, text, data, leftovers):
    found, meant = cell(text, **LEFTOVERS | leftovers | data), qpdsl.parse(text, **data)
    assert found.standard_form().variables == meant.standard_form().variables
    assert found.solve().objective == pytest.approx(meant.solve().objective)
    names = ", ".join(sorted(data, key=str.lower))
    assert (f"Taken from the notebook: {names}." in capsys.readouterr().out) == bool(data)


def test_the_cell_says_what_it_took_and_left(cell, capsys, snapshot):
    text = "min sum_{i=1}^n (x_i - b_i)^2 + c g s.t. g ≥ 0 where c = 2"
    cell(text, b=b, n=9, c=1, g=len, x=0.5)
    cell("min_x (x - a)^2")
    assert capsys.readouterr().out == snapshot


@pytest.mark.parametrize(
    ("text", "notebook"),
    [
        ("min (u - v)^2", {"u": 1, "v": 2}),
        ("min (u - v)^2 s.t. u ≥ 0", {"u": 1}),
        ("min t s.t. Ax ≤ t, x ≥ 0", {"A": A, "x": OLD}),
    ],
)
def test_a_name_that_may_be_a_variable_is_not_guessed(cell, text, notebook):
    with pytest.raises(qpdsl.QpdslError, match="name the variables"):
        cell(text, **notebook)


def test_the_first_line_names_the_problem_and_chooses_data(cell, shell):
    problem = cell("min (x - y)^2 + λ x^2", "ridge y=target lambda = weight", target=4, weight=1)
    assert shell.user_ns["ridge"] is problem
    assert problem.solve()["x"] == pytest.approx(2)


@pytest.mark.parametrize("line", ["a", "2p", "p q", "p a=absent", "p a=1+1", "min x^2"])
def test_a_bad_first_line_changes_nothing(cell, shell, line):
    with pytest.raises(qpdsl.QpdslError):
        cell("min_x (x - a)^2", line, a=1)
    assert shell.user_ns["a"] == 1 and "p" not in shell.user_ns


def test_an_error_shows_its_line_and_no_traceback(shell, capsys):
    assert not shell.run_cell("%%qp\nmin x^2\ns.t. x^3 ≤ 1").success
    shown = capsys.readouterr().out
    assert "<cell>:3:" in shown and "Traceback" not in shown
