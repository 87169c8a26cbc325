"""A cone holds at just the points where its constraint does."""

import numpy as np
import pytest
import scipy.sparse as sp

import qpdsl
from qpdsl.diagnostics import NonconvexError

RNG = np.random.default_rng(0)
c, F, M = RNG.normal(size=3), RNG.normal(size=(2, 3)), RNG.normal(size=(4, 3))
DATA = {"c": c, "F": F, "M": M, "S": M.T @ M, "L": F.T @ F}


def form_of(constraints, **data):
    return qpdsl.parse(f"min_x c'x\ns.t. {constraints}", **DATA | data).standard_form()


def slacks(form, x):
    return np.split((form.h - form.G @ x)[form.dims["l"] :], np.cumsum(form.cones)[:-1])


EXCESS = {
    "x'Sx <= 2": lambda x: [x @ M.T @ M @ x - 2],
    "x'Lx + c'x <= 1": lambda x: [x @ F.T @ F @ x + c @ x - 1],
    "3 - ||x - c||^2 >= x_1": lambda x: [x[0] + (x - c) @ (x - c) - 3],
    "x_1^2 + x_2^2 >= 2 x_1^2 + 2 x_2^2 - x_1 x_2": lambda x: [x[:2] @ x[:2] - x[0] * x[1]],
    "x_i^2 <= i": lambda x: x**2 - [1, 2, 3],
    "(M_i'x - 1)^2 <= x_3": lambda x: (M @ x - 1) ** 2 - x[2],
    "sum_{j=1}^i x_j^2 <= 1 for i = 1..3": lambda x: np.cumsum(x**2) - 1,
    "sum_{j=1, j != i}^3 j (x_j - i)^2 + 2 ||Fx - 1||^2 <= c'x + i for i = 1..3": lambda x: [
        sum(j * (x[j - 1] - i) ** 2 for j in (1, 2, 3) if j != i)
        + 2 * (F @ x - 1) @ (F @ x - 1)
        - c @ x
        - i
        for i in (1, 2, 3)
    ],
    "(x_1 - x_2)^2 + (x_2 + 1)^2/4 <= x_3": lambda x: [
        (x[0] - x[1]) ** 2 + (x[1] + 1) ** 2 / 4 - x[2]
    ],
    "1e-10 x_1^2 + x_1 <= 1": lambda x: [1e-10 * x[0] ** 2 + x[0] - 1],
}


@pytest.mark.parametrize("constraint", EXCESS)
def test_a_quadratic_constraint_is_the_difference_of_squares_in_its_cone(constraint, storage):
    form, x = form_of(constraint), RNG.normal(size=3)
    cones = slacks(form, x)
    assert [u[1:] @ u[1:] - u[0] ** 2 for u in cones] == pytest.approx(EXCESS[constraint](x))
    assert all(u[0] > u[1] for u in cones)


SIDES = {
    "||Mx - 1|| <= x_1 + 2": lambda x: [(np.linalg.norm(M @ x - 1), x[0] + 2)],
    "||x - M_i|| <= i": lambda x: [(np.linalg.norm(x - M[i]), i + 1) for i in range(4)],
    "sqrt(x'Lx) <= 3": lambda x: [(np.linalg.norm(F @ x), 3)],
    "sqrt((x_1 - 4)^2 + x_2^2 + 9) <= x_3": lambda x: [(np.linalg.norm([x[0] - 4, x[1], 3]), x[2])],
}


@pytest.mark.parametrize("constraint", SIDES)
def test_a_norm_or_a_root_is_the_tail_of_its_cone(constraint, storage):
    form, x = form_of(constraint), RNG.normal(size=3)
    found = [(np.linalg.norm(u[1:]), u[0]) for u in slacks(form, x)]
    np.testing.assert_allclose(found, SIDES[constraint](x))


def test_cones_come_after_the_linear_rows_in_the_order_of_the_text():
    form = form_of("||Fx|| <= 1\n b: x >= 0\n d: x'x <= 4\n ||Mx|| <= 1")
    assert form.dims == {"l": 3, "q": [3, 5, 5]}
    assert [rows.label for rows in form.layout.inequalities] == ["b", None, "d", None]


def test_a_far_centre_does_not_swallow_the_radius():
    u = slacks(form_of("||x - 1000||^2 <= 1"), np.full(3, 1000.0))[0]
    np.testing.assert_allclose(u, [1, 0, 0, 0, 0], atol=1e-9)


def test_convexity_is_judged_where_the_equalities_hold():
    form = form_of("x_1 x_2 >= 3, x_1 + 2 x_2 = 12")
    (u,) = slacks(form, np.array([10.0, 1, 5]))
    assert u[0] ** 2 - u[1:] @ u[1:] == pytest.approx(10 * 1 - 3)


def test_a_quadratic_that_the_data_makes_linear_is_a_linear_row():
    form = form_of("k x_1^2 + x_2 <= 1, k x_1 x_2 + x_3 = 2", k=0)
    assert (form.G.tolist(), form.A.tolist(), form.cones) == ([[0, 1, 0]], [[0, 0, 1]], ())


def test_the_rounding_of_single_precision_is_not_taken_for_concavity():
    factor = np.random.default_rng(1).normal(size=(3, 12))
    form = form_of("x'Sx <= 1", c=np.ones(12), S=(factor.T @ factor).astype(np.float32))
    assert form.single and len(form.cones) == 1


def test_a_cone_without_a_bound_is_dropped():
    form = form_of("x_i^2 <= u_i\n ||x - M_j|| <= u_j for j = 1..3", u=[np.inf, 1, np.inf])
    assert form.dims == {"l": 0, "q": [3, 4]}


def test_a_long_sum_of_squares_stays_sparse():
    form = form_of("x'x <= 1", c=np.ones(200_000))
    assert sp.issparse(form.G) and form.G.nnz == 200_000


@pytest.mark.parametrize(
    "constraint",
    [
        "||Dx||^2 <= 4",
        "4 >= (Dx)'(Dx)",
        "sum_{i=1}^{n-1} (x_{i+1} - x_i)^2 <= 4",
        "sqrt(sum_{i=1}^{n-1} (x_{i+1} - x_i)^2) <= 2",
    ],
)
def test_a_long_chain_of_squares_is_as_sparse_as_its_norm(constraint):
    n = 20_000
    D = sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(n - 1, n), format="csr")
    form, x = form_of(constraint, c=np.ones(n), D=D), RNG.normal(size=n)
    (u,) = slacks(form, x)
    assert form.G.nnz == D.nnz
    assert u[1:] @ u[1:] - u[0] ** 2 == pytest.approx(np.diff(x) @ np.diff(x) - 4)


def test_many_squares_of_few_variables_make_a_small_cone():
    form = form_of("||Mx||^2 <= 1", c=np.ones(501), M=RNG.normal(size=(1200, 501)))
    assert form.cones == (503,)


@pytest.mark.parametrize(
    "constraint",
    [
        "x'x >= 1",
        "x'x = 1",
        "x_1 x_2 <= 1",
        "x_1^2 - 1e-9 x_2^2 <= 1",
        "x_1 x_2 <= 3, x_1 + x_2 = 1",
        "sqrt(x_1^2 - 1) <= x_2",
        "sqrt(x_1^2 + x_2) <= 1",
        "(i - 2) x_i^2 <= 1",
    ],
)
def test_a_nonconvex_constraint_has_no_matrices(constraint, storage):
    with pytest.raises(NonconvexError) as caught:
        form_of(constraint)
    assert caught.value.line == 2
