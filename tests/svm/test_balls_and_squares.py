"""The estimators that LIBSVM lacks, against their primals written in cvxpy."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from qpdsl import svm
from tests.svm.samples import KERNELS, classes

X, LABELS = classes(60)
Y = 2.0 * LABELS - 1


def features(kernel):
    """Rows whose inner products are the kernel's values."""
    options = {key: value for key, value in KERNELS[kernel].items() if key != "kernel"}
    if kernel == "linear":
        return X
    return np.linalg.cholesky({"poly": polynomial_kernel, "rbf": rbf_kernel}[kernel](X, **options))


def ball(phi, y, penalties):
    """R, and R² − ‖φ − a‖² at each sample."""
    centre, lifted = cp.Variable(phi.shape[1]), cp.Variable()
    inside = lifted + 2 * phi @ centre - (phi**2).sum(axis=1)
    cost = lifted + cp.sum_squares(centre) + penalties @ cp.pos(-cp.multiply(y, inside))
    cp.Problem(cp.Minimize(cost)).solve(cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11)
    return np.sqrt(lifted.value + centre.value @ centre.value), inside.value


@pytest.mark.parametrize("kernel", KERNELS)
def test_svdd_is_the_primals_ball(kernel):
    radius, inside = ball(features(kernel), np.ones(60), np.full(60, 0.13))
    model = svm.SVDD(C=0.13, tol=1e-8, **KERNELS[kernel]).fit(X)
    assert_allclose(model.radius_, radius, atol=1e-4)
    assert_allclose(model.decision_function(X), inside, atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
def test_two_class_svdd_is_the_primals_ball(kernel):
    radius, inside = ball(features(kernel), Y, np.where(Y > 0, 0.17, 0.06))
    model = svm.TwoClassSVDD(C1=0.17, C2=0.06, tol=1e-8, **KERNELS[kernel])
    model.fit(X, np.where(Y > 0, "normal", "fault"))
    assert_allclose(model.radius_, radius, atol=1e-4)
    assert_allclose(model.decision_function(X), inside, atol=1e-4)
    assert set(model.predict(X[inside > 1e-3])) == {"normal"}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("nu", [0.5, 20.0])
def test_squared_slacks_give_the_primals_rule_whatever_nu(kernel, nu):
    phi = features(kernel)
    w, b, margin = cp.Variable(phi.shape[1]), cp.Variable(), cp.Variable()
    slacks = cp.pos(margin - cp.multiply(Y, phi @ w + b))
    cost = cp.sum_squares(w) / 2 - 100 * margin + 3 / 2 * cp.sum_squares(slacks)
    cp.Problem(cp.Minimize(cost)).solve(cp.CLARABEL)
    model = svm.L2NuSVC(C=3, nu=nu, tol=1e-8, **KERNELS[kernel]).fit(X, Y)
    assert_allclose(model.decision_function(X), ((phi @ w + b) / margin).value, atol=1e-4)


def test_nu_bounds_the_share_outside_the_ball():
    model = svm.SVDD(nu=0.25, tol=1e-8).fit(X)
    assert (model.decision_function(X) < -1e-6).sum() <= 15 <= len(model.support_)


def test_penalties_that_add_up_to_one_give_radius_zero_at_the_mean():
    model = svm.SVDD(C=1 / 60, kernel="linear").fit(X + 2)
    assert model.radius_ == 0
    assert_allclose(model.decision_function(X + 2), -(X**2).sum(axis=1))


def test_the_squared_radius_is_a_midpoint_when_no_sample_lies_on_the_ball():
    model = svm.SVDD(C=0.5, kernel="linear").fit([[-3.0], [-1.0], [0.5], [3.0]])
    assert_allclose(model.radius_**2, (1 + 9) / 2)


@pytest.mark.parametrize(
    ("model", "message"),
    [(svm.SVDD(C=0.01), "least C is 1/60"), (svm.TwoClassSVDD(C1=0.01), f"C1 is 1/{LABELS.sum()}")],
)
def test_too_small_a_penalty_is_refused_with_the_least(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, Y)


@pytest.mark.parametrize("estimator", [svm.SVDD, svm.TwoClassSVDD, svm.L2NuSVC])
def test_an_indefinite_kernel_is_refused(estimator):
    with pytest.raises(ValueError, match="not positive semidefinite"):
        estimator(kernel="sigmoid").fit(X, Y)


def test_a_ball_takes_a_precomputed_kernel_only_with_a_constant_diagonal():
    named = svm.SVDD(gamma=0.2, tol=1e-9).fit(X).decision_function(X / 2)
    given = svm.SVDD(kernel="precomputed", tol=1e-9).fit(rbf_kernel(X, gamma=0.2))
    assert_allclose(given.decision_function(rbf_kernel(X / 2, X, gamma=0.2)), named, atol=1e-7)
    with pytest.raises(ValueError, match="diagonal is constant"):
        svm.SVDD(kernel="precomputed").fit(X @ X.T)


def test_a_ball_finds_the_diagonal_of_a_callable_kernel():
    named, called = (
        svm.SVDD(kernel=kernel, tol=1e-9).fit(X).decision_function(np.r_[X, 2 * X])
        for kernel in ("linear", lambda u, v: u @ v.T)
    )
    assert_allclose(called, named, atol=1e-6)


@pytest.mark.parametrize("estimator", [svm.SVDD(C=0.13), svm.TwoClassSVDD(C1=0.17, C2=0.06)])
@pytest.mark.parametrize(("unit", "origin"), [(1e-4, 0), (1e4, 0), (1, 1e8)])
def test_a_ball_depends_on_neither_the_unit_nor_the_origin(estimator, unit, origin):
    y = Y if hasattr(estimator, "C1") else np.ones(60)
    radius, inside = ball(X, y, np.where(y > 0, getattr(estimator, "C1", 0.13), 0.06))
    model = estimator.set_params(kernel="linear").fit(unit * X + origin, y)
    assert_allclose(model.radius_ / unit, radius, atol=1e-3)
    assert_allclose(model.decision_function(unit * X + origin) / unit**2, inside, atol=1e-2)


def test_a_very_wide_gaussian_gives_the_linear_ball():
    # There ‖φ(u) − φ(v)‖² is 2γ‖u − v‖², to first order.
    _, inside = ball(X, np.ones(60), np.full(60, 0.13))
    model = svm.SVDD(C=0.13, gamma=1e-7).fit(X)
    assert_allclose(model.decision_function(X) / 2e-7, inside, atol=1e-2)


@pytest.mark.parametrize("kernel", KERNELS)
def test_samples_on_the_surface_are_inside(kernel):
    assert (svm.SVDD(C=1, **KERNELS[kernel]).fit(X).predict(X) == 1).all()
    assert (svm.SVDD(nu=0.11, **KERNELS[kernel]).fit(X).predict(X) == -1).mean() <= 0.11
    both = svm.TwoClassSVDD(C1=100, C2=0.01, **KERNELS[kernel]).fit(X, Y)
    assert (both.predict(X[Y > 0]) == 1).all()


def test_a_linear_balls_attributes_give_its_decision():
    model, z = svm.SVDD(kernel="linear").fit(X + 3), 2 * X
    by_hand = 2 * z @ model.coef_[0] + model.intercept_ - (z**2).sum(axis=1)
    assert_allclose(model.decision_function(z), by_hand)
