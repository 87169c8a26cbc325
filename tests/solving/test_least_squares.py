"""Fits on uncentred data, against the same fits on centred data."""

import cvxpy as cp
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.optimize import lsq_linear, nnls

import qpdsl
from qpdsl.api.problem import Problem
from qpdsl.solving.squares import Squares
from tests.rewrites.convex_models import ConvexModel

WEIGHTS = np.linspace(1, 2, 21)
FITS = {
    "min ||X w - y||^2": lambda r, z: (cp.sum_squares(r), []),
    "min sum_i v_i (sum_j X_ij w_j - y_i)^2": lambda r, z: (WEIGHTS @ cp.square(r), []),
    "min (X w - y)'M(X w - y)": lambda r, z: (WEIGHTS @ cp.square(r), []),
    "min ||X w - y||^2 s.t. w_1 >= 0": lambda r, z: (cp.sum_squares(r), [z[0] >= 0]),
    "min ||X w - y||^2 s.t. X w <= y": lambda r, z: (cp.sum_squares(r), [r <= 0]),
    "min t s.t. ||X w - y||^2 <= t": lambda r, z: (cp.sum_squares(r), []),
    "min ||X w - y||": lambda r, z: (cp.norm(r), []),
    "min ||X w - y||_1": lambda r, z: (cp.norm1(r), []),
}


def fitted(text, centre, step, degree, level=0):
    steps = np.arange(-10.0, 11.0)
    y = np.sin(steps / 4) + np.random.default_rng(1).normal(0, 0.05, 21)
    z = cp.Variable(degree + 1)
    objective, constraints = FITS[text](np.vander(steps / 10, degree + 1) @ z - y, z)
    X = np.vander(centre + step * steps, degree + 1)
    result = qpdsl.parse(text, X=X, y=y + level, v=WEIGHTS, M=np.diag(WEIGHTS)).solve()
    return result, cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)


@pytest.mark.parametrize("text", FITS)
@pytest.mark.parametrize("data", [(2010, 1, 3), (1.7e9, 3, 1), (2010, 1, 2, 1e6)])
def test_years_and_timestamps_give_the_optimum_of_centred_data(text, data):
    result, expected = fitted(text, *data)
    assert result.objective == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("text", FITS)
def test_a_column_that_rounding_has_taken_is_a_failure(text):
    result, _ = fitted(text, 1.7e9, 3, 2)
    assert result.status == "failed"
    assert "Centre the data" in result.reason


def test_columns_that_truly_depend_are_no_failure():
    steps, y = np.arange(20.0), np.random.default_rng(0).normal(size=20)
    groups = np.eye(2)[np.arange(20) % 2]
    X = np.column_stack([np.ones(20), groups, 1.7e9 + steps])
    _, (expected,), *_ = np.linalg.lstsq(np.column_stack([groups, steps]), y)
    assert qpdsl.parse("min ||X w - y||^2", X=X, y=y).solve().objective == pytest.approx(expected)


def test_bounds_keep_a_deconvolution_solvable():
    random = np.random.default_rng(2)
    A = np.exp(-((np.linspace(0, 39, 60)[:, None] - np.arange(40)) ** 2) / 50)
    y = A @ (random.random(40) < 0.1) + random.normal(0, 0.01, 60)
    result = qpdsl.parse("min ||A x - y||^2 s.t. x >= 0", A=A, y=y).solve()
    assert result.objective == pytest.approx(nnls(A, y)[1] ** 2)
    assert result["x"].min() >= 0


def test_a_close_fit_within_bounds_has_the_digits_of_its_small_objective():
    A = np.exp(-((np.linspace(0, 39, 60)[:, None] - np.arange(40)) ** 2) / 200)
    y = A @ (0.5 + 0.3 * np.sin(np.arange(40) / 5)) + np.random.default_rng(3).normal(0, 1e-4, 60)
    expected = 2 * lsq_linear(A, y, (0, 1), method="bvls", tol=1e-15, max_iter=2000).cost
    result = qpdsl.parse("min ||A x - y||^2 s.t. 0 <= x <= 1", A=A, y=y).solve()
    assert result.objective == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("bound", [1e3, 1e9])
def test_wide_bounds_do_not_bring_back_a_column_that_rounding_has_taken(bound, capfd):
    steps = np.arange(30.0)
    X, y = np.vander(1.7e9 + steps, 3), 1 + np.sin(steps / 9) / 1000
    result = qpdsl.parse("min_w ||X w - y||^2 s.t. -B <= w <= B", X=X, y=y, B=bound).solve()
    assert "Centre the data" in result.reason
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("centre", "statuses"), [(1e6, {"optimal"}), (1.7e9, {"optimal", "failed"})]
)
def test_a_design_too_large_to_factor_is_right_or_fails(centre, statuses):
    steps, y = np.random.default_rng(0).normal(0, 30, (2, 2100, 4))
    D = sp.kron(sp.eye(2100), np.ones((4, 1)))
    problem = qpdsl.parse("min ||D a + b t - y||^2", D=D, t=centre + steps.ravel(), y=y.ravel())
    steps, y = ((v - v.mean(axis=1, keepdims=True)).ravel() for v in (steps, y))
    result = problem.solve()
    assert result.status in statuses
    assert result.objective in (None, pytest.approx(y @ y - (steps @ y) ** 2 / (steps @ steps)))


def test_a_huge_offset_excuses_no_violation():
    y = np.tile([3.0, 1.0], 15) + np.repeat(np.arange(15), 2)
    result = qpdsl.parse("min sum_i (x_i - y_i)^2 s.t. x_i <= x_{i+1}", y=y + 1e9).solve()
    assert result.objective == pytest.approx(30)


def test_a_squared_constraint_keeps_its_price_and_slack():
    text = "min x s.t. near: (x - 1e7)^2 + (y - 1e7)^2 <= 4, far: (|x - 1e7| + 1)^2 <= 100"
    result = qpdsl.parse(text).solve()
    assert result["x"] == pytest.approx(1e7 - 2, abs=1e-6)
    assert dict(result.shadow_prices) == pytest.approx({"near": -0.25, "far": 0}, abs=1e-5)
    assert result.slack["far"] == pytest.approx(91)


@pytest.mark.parametrize("seed", range(30))
def test_squares_kept_apart_have_the_value_of_the_matrices(seed):
    problem = Problem.from_model(ConvexModel(seed).model())
    form = problem.standard_form()
    x = np.random.default_rng(seed).normal(size=len(form.q))
    expected = x @ form.P @ x / 2 + form.q @ x + form.sign * form.offset
    assert Squares.of(problem.rewritten.model, len(x)).value(x) == pytest.approx(expected)
