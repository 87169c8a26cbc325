"""What the solvers really do, where our code allows for it."""

import cvxopt
import numpy as np
import piqp
import pytest

from qpdsl.formats.cvxopt_matrices import to_qp
from qpdsl.solving import blocks
from qpdsl.solving.adapters import ADAPTERS
from qpdsl.solving.clock import Clock
from qpdsl.solving.driver import solve_form
from qpdsl.solving.program import Program
from tests.solving.forms import form_of

QUIET = {"show_progress": False}
ROWS = [[1, 1], [-1, 2], [2, 1], [-1, 0], [0, -1]], [2, 2, 3, 0, 0]


def by_cvxopt(form, **keywords):
    return cvxopt.solvers.qp(**to_qp(form), options=QUIET, **keywords)


def test_cvxopt_calls_a_point_optimal_though_the_objective_is_indefinite():
    form = form_of([[1, -2], [-2, 2]], [-2, -6], *ROWS)
    assert by_cvxopt(form)["status"] == "optimal"
    assert solve_form(form).status == "nonconvex"


def test_cvxopt_stops_early_when_the_objective_is_small():
    form = form_of(1e-8 * np.array([[1, -1], [-1, 2]]), [-2e-8, -6e-8], *ROWS)
    found = by_cvxopt(form)
    assert found["status"] == "optimal"
    assert list(found["x"]) != pytest.approx([2 / 3, 4 / 3], abs=1e-3)
    assert solve_form(form).x == pytest.approx([2 / 3, 4 / 3])


def test_cvxopt_ignores_dims_in_qp():
    disc = form_of(np.eye(2), [3, 4], [[0, 0], [-1, 0], [0, -1]], [1, 0, 0])
    found = by_cvxopt(disc, dims={"l": 0, "q": [3], "s": []})
    assert list(found["x"]) == pytest.approx([0, 0], abs=1e-5)


def test_cvxopt_raises_on_dependent_equalities():
    form = form_of(np.eye(2), [0, 0], A=[[1, 1]] * 3, b=[2] * 3)
    with pytest.raises(ValueError, match="Rank"):
        by_cvxopt(form)
    assert solve_form(form, "cvxopt").x == pytest.approx([1, 1])


def test_piqp_has_no_time_limit():
    assert not [name for name in dir(piqp.SparseSolver().settings) if "time_limit" in name]


@pytest.mark.parametrize("solver", ADAPTERS)
def test_each_adapter_gives_multipliers_in_cvxopts_signs(solver):
    G = [[-2, 0, 0, 0], [-1, 0, 0, 0], [0, 4, 0, 0], [0, 0, 1, 1]]
    form = form_of(np.eye(4), [1, -3, -4, -4], G, [-2, 5, 4, 2], [[0, 0, 1, -1]], [2])
    point = ADAPTERS[solver](Program.of(form), 1e-9, Clock()).point
    assert point.x == pytest.approx([1, 1, 2, 0], abs=1e-6)
    assert point.w == pytest.approx([-1, 1, 0, 0.5, 3], abs=1e-6)


def test_the_pivots_of_qdldl_have_the_signs_of_the_eigenvalues():
    values, rows, columns = blocks.entries(np.array([[1.0, 2, 0], [2, 1, 1], [0, 1, 5]]))
    assert sorted(np.sign(blocks.ldl(values, rows, columns, 3).factors()[1])) == [-1, 1, 1]
