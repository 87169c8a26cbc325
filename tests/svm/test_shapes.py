"""Duals read into the kernel solver's shape, against the general solver on the same statement."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import qpdsl
from qpdsl.algebra.expansion import normal_form
from qpdsl.svm.box import Settings
from qpdsl.svm.duals import solve_dual
from qpdsl.svm.kernels import Kernel, Vectors
from qpdsl.svm.shapes import read_shape
from qpdsl.templates import catalogue
from tests.svm.samples import classes

X, LABELS = classes(30)
DATA = {"x": X, "y": 2.0 * LABELS - 1, "u": np.linspace(0.1, 1, 30), "gamma": 0.2}
DATA |= {"C": 0.7, "C1": 0.3, "C2": 0.2, "nu": 0.45, "epsilon": 0.1}
GAUSSIAN = catalogue.KERNELS["rbf"]
PLAIN = "1/2 sum_{i,j} a_i a_j K(x_i, x_j)"
SIGNED = "1/2 sum_{i,j} a_i a_j y_i y_j K(x_i, x_j)"


def statement(objective, constraints):
    return qpdsl.parse(f"min_a {objective}\ns.t. {constraints}\nwhere {GAUSSIAN}", **DATA)


def by_kernel_solver(problem):
    shape = read_shape(normal_form(problem.model))
    samples = Vectors.of(Kernel("rbf", 0.2), X)
    return shape and solve_dual(shape, {}, samples, Settings(tolerance=1e-11))


def assert_same_optimum(problem):
    solution, result = by_kernel_solver(problem), problem.solve()
    for name, values in solution.variables.items():
        assert_allclose(values, result[name], atol=1e-5)
    for label, multiplier in solution.multipliers.items():
        assert_allclose(multiplier, result.multipliers[label], atol=1e-5)


@pytest.mark.parametrize("name", catalogue.MACHINES)
def test_each_template_has_the_general_solvers_optimum_and_multipliers(name):
    assert_same_optimum(qpdsl.template(name, kernel="rbf", **DATA))


@pytest.mark.parametrize(
    ("objective", "constraints"),
    [
        (f"{PLAIN} + 1/(2C) sum_i a_i^2 - sum_i y_i a_i", "bias: sum_i a_i = 0"),
        (f"{PLAIN} - sum_i y_i a_i", "bias: 3 sum_i a_i = sum_i u_i\n -u_i <= 2 a_i <= C"),
        ("C/2 sum_{i,j} a_i a_j K(x_i, x_j) + sum_i u_i a_i", "bias: sum_i a_i = 1\n a_i >= 0"),
        (f"{SIGNED} - sum_i a_i", "cap: sum_i a_i <= 2\n bias: sum_i y_i a_i = 0\n 0 <= a_i <= 1"),
        (f"{SIGNED} - sum_i a_i", "cap: sum_i a_i >= 2\n bias: sum_i y_i a_i = 0\n 0 <= a_i <= 1"),
        (f"{SIGNED} - sum_i a_i", "cap: sum_i a_i <= 99\n bias: sum_i y_i a_i = 0\n 0 <= a_i <= 1"),
    ],
)
def test_other_duals_of_the_shape_have_the_general_solvers_optimum(objective, constraints):
    assert_same_optimum(statement(objective, constraints))


@pytest.mark.parametrize(
    ("objective", "constraints"),
    [
        (f"{SIGNED} - sum_i a_i", "0 <= a_i <= C"),
        (SIGNED, "sum_i a_i = 1\n a_i >= 0"),
        (PLAIN, "sum_i u_i a_i = 1"),
        (PLAIN, "sum_i a_i = 1\n a_i <= a_{i+1}, i = 1..29"),
        (PLAIN, "sum_i a_i = 1\n a_1 <= 0"),
        (PLAIN, "sum_{i=2}^30 a_i = 1"),
        (f"{PLAIN} + (sum_i y_i a_i)^2", "sum_i a_i = 1"),
        ("sum_{i,j} a_i a_j u_i u_j K(x_i, x_j)", "sum_i u_i a_i = 1"),
        ("sum_{i,j} a_i a_j y_i K(x_i, x_j)", "sum_i a_i = 1"),
        ("sum_i a_i^2", "sum_i a_i = 1\n a_i <= u_i"),
        (f"-{PLAIN}", "sum_i a_i = 1\n a_i >= 0"),
    ],
)
def test_another_shape_is_left_to_the_general_solver(objective, constraints):
    assert by_kernel_solver(statement(objective, constraints)) is None
