import numpy as np
import pytest
import scipy.sparse as sp

import qpdsl
from qpdsl.solving.driver import solve_form
from tests.solving.forms import KINDS, form_of, planted

BOX = np.vstack([np.eye(2), -np.eye(2)])


def nearly_flat(delta):
    """Its eigenvalues are 2 + δ and −δ."""
    return [[1, 1 + delta], [1 + delta, 1]]


@pytest.mark.parametrize(
    ("delta", "fields", "status"),
    [
        (1e-13, {}, "optimal"),
        (1e-10, {}, "nonconvex"),
        (1e-7, {"single": True}, "optimal"),
        (1e-5, {"single": True}, "nonconvex"),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e3])
def test_without_bounds_only_rounding_is_forgiven(delta, fields, status, unit):
    scale = np.array([1, unit])
    form = form_of(np.outer(scale, scale) * nearly_flat(delta), -scale, **fields)
    assert solve_form(form).status == status


def test_a_slight_fault_is_paid_for_with_the_bounds_and_reported():
    outcome = solve_form(form_of(nearly_flat(1e-6), [-0.5, -0.25], BOX, [1, 1, 0, 0]))
    assert outcome.x == pytest.approx([0.5, 0], abs=1e-14)
    assert outcome.nearly_convex == pytest.approx((1e-6, 1e-6 / 8), rel=1e-3)


def test_only_the_variables_concerned_need_bounds():
    P = sp.block_diag([sp.csr_array(nearly_flat(1e-6)), sp.eye_array(1)])
    outcome = solve_form(form_of(P, [-1, -0.5, -3], np.c_[BOX, np.zeros(4)], [1, 1, 0, 0]))
    assert outcome.x == pytest.approx([1, 0, 3])


def test_a_larger_fault_or_a_loose_bound_is_nonconvex():
    assert solve_form(form_of(nearly_flat(1e-4), [-1, 0], BOX, [1, 1, 0, 0])).status == "nonconvex"
    wide = form_of(nearly_flat(1e-6), [0, 0], [*BOX, [1, -1], [-1, 1]], [1e4] * 4 + [1, 1])
    assert solve_form(wide).status == "nonconvex"


def test_a_small_typed_coefficient_is_not_rounding():
    assert qpdsl.parse("min x^2 - 1e-20 y^2").solve().status == "nonconvex"


@pytest.mark.parametrize("pairs", [1, 100, 1600])
def test_products_are_convex_only_where_the_equalities_make_them_so(pairs):
    # max Σ x_i y_i with x_i + 2y_i = 12 has x_i = 6 and y_i = 3, and each multiplier is 3.
    identity, zeros = sp.eye_array(pairs), np.zeros(2 * pairs)
    P = sp.block_array([[None, identity], [identity, None]])
    rows = {"A": sp.hstack([identity, 2 * identity]), "b": np.full(pairs, 12)}
    outcome = solve_form(form_of(-P, zeros, sign=-1, **rows))
    assert outcome.x == pytest.approx(np.repeat([6, 3], pairs))
    assert outcome.w == pytest.approx(np.full(pairs, 3))

    v = solve_form(form_of(P, zeros, **rows)).direction
    assert v @ P @ v < 0
    assert rows["A"] @ v == pytest.approx(np.zeros(pairs), abs=1e-9)


def test_a_product_with_a_fixed_factor_is_linear():
    product = {"P": [[0, 1], [1, 0]], "q": [0, 0], "A": [[0, 1]], "b": [2]}
    assert solve_form(form_of(**product)).status == "unbounded"
    assert solve_form(form_of(**product, G=[[-1, 0]], h=[3])).objective == pytest.approx(-6)


@pytest.mark.parametrize("n", [300, 1500])
def test_a_large_sparse_matrix_is_judged_at_its_least_eigenvalue(n):
    steps = sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(n - 2, n))
    steps = steps - sp.diags_array([-1.0, 1.0], offsets=[1, 2], shape=(n - 2, n))
    P = steps.T @ steps
    assert solve_form(form_of(P, np.zeros(n))).status == "optimal"
    P = P - 1e-3 * sp.eye_array(n)
    v = solve_form(form_of(P, np.zeros(n))).direction
    assert v @ P @ v < 0


@pytest.mark.parametrize("seed", range(60))
def test_terms_that_vanish_on_the_equalities_change_no_answer(seed):
    case, rng = planted(seed, KINDS[seed % 6], size=5), np.random.default_rng(seed)
    P, q, G, h, A, b = (getattr(case.form, block) for block in "PqGhAb")
    W = rng.integers(-3, 4, A.shape) * (rng.random(A.shape) < 0.5)
    outcome = solve_form(form_of(P + A.T @ W + W.T @ A, q - b @ W, G, h, A, b))
    assert outcome.status == case.status
    assert outcome.objective == pytest.approx(case.objective, abs=1e-9)


def test_an_objective_that_is_constant_on_the_equalities_has_no_slope():
    text = "min (0.3x + 0.7y - 1)(x - 3y + 0.1z) + 1 s.t. 0.3x + 0.7y = 1"
    assert qpdsl.parse(text).solve().objective == pytest.approx(1)
