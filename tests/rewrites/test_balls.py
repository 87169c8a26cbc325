import cvxpy as cp
import numpy as np
import pytest

import qpdsl
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate

rng = np.random.default_rng(1)
x = rng.normal(size=(10, 2))
y = np.where((x**2).sum(axis=1) < np.sort((x**2).sum(axis=1))[7], 1.0, -1.0)
y[0] *= -1
INSIDE = int((y > 0).sum())

SVDD = [
    "min_{a, R, xi} R^2 + C sum_i xi_i s.t. ||x_i - a||^2 <= R^2 + xi_i, xi_i >= 0",
    "min_{a, R, xi} C sum(xi) + R^2 s.t. R^2 + xi_i >= (a - x_i)'(a - x_i), xi >= 0, R >= 0",
    "min_{a, R} R^2 + C sum_i max(0, ||x_i - a||^2 - R^2)",
    "min_{a, R, xi} R^2 + sum_i C xi_i s.t. sum_k (x_ik - a_k)^2 - R^2 <= xi_i, xi_i >= 0",
]
TWO_CLASS = [
    """min_{a, R, xi} R^2 + C sum_{i: y_i = 1} xi_i + 2 sum_{i: y_i = -1} xi_i
       s.t. y_i (||x_i - a||^2 - R^2) <= xi_i, xi_i >= 0""",
    """min_{a, R, xi} R^2 + sum_i w_i xi_i
       s.t. ||x_i - a||^2 <= R^2 + xi_i for all i with y_i = 1
            ||x_i - a||^2 >= R^2 - xi_i for all i with y_i = -1
            xi >= 0""",
]


@pytest.mark.parametrize("text", SVDD)
@pytest.mark.parametrize("C", [0.05, 0.1, 0.3])
def test_svdd_has_the_optimum_of_its_cone_form_at_any_penalty(text, C):
    a, s = cp.Variable(2), cp.Variable(nonneg=True)
    loss = sum(cp.pos(cp.sum_squares(point - a) - s) for point in x)
    expected = cp.Problem(cp.Minimize(s + C * loss)).solve(cp.CLARABEL)
    problem = qpdsl.parse(text, x=x, C=C)
    result = problem.solve()
    assert result.objective == pytest.approx(expected, 1e-6)
    assert (result["R"] > 0) == (C > 0.1) == (not problem.standard_form().dims["q"])
    assert problem.check().ok


@pytest.mark.parametrize("text", TWO_CLASS)
@pytest.mark.parametrize("C", [0.5 / INSIDE, 1 / INSIDE, 0.6])
def test_negative_examples_have_the_optimum_of_the_dual_or_a_ball_of_no_size(text, C):
    w = np.where(y > 0, C, 2)
    if C * INSIDE > 1.01:
        alpha = cp.Variable(10)
        gain = (y * (x**2).sum(axis=1)) @ alpha - cp.sum_squares((x.T * y) @ alpha)
        dual = cp.Problem(cp.Maximize(gain), [y @ alpha == 1, alpha >= 0, alpha <= w])
        expected = dual.solve(cp.CLARABEL)
    else:
        expected = C * ((x[y > 0] - x[y > 0].mean(axis=0)) ** 2).sum()
    problem = qpdsl.parse(text, x=x, y=y, C=C, w=w)
    assert problem.solve().objective == pytest.approx(expected, 1e-6)
    assert problem.check().ok


@pytest.mark.parametrize(
    "text",
    [
        "min_{a, R, xi} R^2 + C sum_i xi_i s.t. ||x_i - a||^2 <= R^2 + xi_i - 50, xi_i >= 0",
        "min_{a, R, xi} R^2 + 9C xi s.t. ||x_i - a||^2 <= R^2 + xi, xi >= 0",
        """min_{a, R, xi} R^2 + 6C sum_i xi_i
           s.t. ||x_i - a||^2 <= R^2 + xi_i, ||2x_i - a||^2 <= R^2 + xi_i, xi_i >= 0""",
    ],
)
def test_a_ball_whose_radius_may_vanish_in_other_ways_stays_a_cone(text):
    problem = qpdsl.parse(text, x=x, C=0.01)
    assert problem.standard_form().dims["q"]
    assert problem.check().ok


@pytest.mark.parametrize("penalty", ["C sum_i xi_i^2", "C ||xi||^2", "C xi'xi"])
@pytest.mark.parametrize("C", [0.02, 0.04, 0.06, 1])
def test_squared_slacks_are_lifted_where_the_points_are_far_enough_apart(penalty, C):
    a, s = cp.Variable(2), cp.Variable(nonneg=True)
    loss = sum(cp.pos(cp.sum_squares(point - a) - s) ** 2 for point in x)
    expected = cp.Problem(cp.Minimize(s + C * loss)).solve(cp.CLARABEL)
    text = f"min_{{a, R, xi}} R^2 + {penalty} s.t. ||x_i - a||^2 <= R^2 + xi_i"
    problem = qpdsl.parse(text, x=x, C=C)
    assert problem.solve().objective == pytest.approx(expected, 1e-6)
    assert (not problem.standard_form().dims["q"]) == (2 * C * len(x) * x.var(axis=0).sum() > 1)


@pytest.mark.parametrize("text", SVDD + TWO_CLASS)
def test_points_far_from_the_origin_have_the_same_ball(text):
    near, far = (
        qpdsl.parse(text, x=x + shift, y=y, C=0.3, w=np.full(10, 0.3)).solve() for shift in (0, 1e7)
    )
    assert (far.objective, far["R"]) == pytest.approx((near.objective, near["R"]), 1e-6)
    assert far["a"] - 1e7 == pytest.approx(near["a"], abs=1e-6)


def test_the_smallest_enclosing_ball_is_a_qp():
    points = [[0, 0], [6, 8], [3, 3]]
    problem = qpdsl.parse("min_{a, R} R^2 s.t. ||p_i - a||^2 <= R^2", p=points)
    assert not problem.standard_form().dims["q"]
    assert problem.solve()["R"] == pytest.approx(5)


def test_a_free_radius_is_unbounded_where_slacks_are_cheap():
    text = "min_{a, R, xi} R + C sum_i xi_i s.t. ||x_i - a||^2 <= R + xi_i, xi_i >= 0"
    assert qpdsl.parse(text, x=x, C=0.05).solve().status == "unbounded"


def test_without_data_the_lift_states_what_it_assumes():
    problem = qpdsl.parse(SVDD[0])
    (assumption,) = problem.rewritten.assumptions
    assert evaluate(assumption, Scope(problem.with_data(x=x, C=0.5).model)) == 10 * 0.5 - 1


def test_a_scalar_that_is_only_squared_is_renamed_only_where_it_is_not_convex():
    circle = qpdsl.parse("min u^2 + 2v^2 s.t. u^2 + v^2 = 4")
    assert dict(circle.solve().values) == pytest.approx({"u": 2, "v": 0}, abs=1e-6)
    assert circle.check().ok
    assert qpdsl.parse("min |R^2 - 4|").solve()["R"] == pytest.approx(2)
    assert qpdsl.parse("min z + R^2 s.t. R^2 <= z").standard_form().variables == ["R", "z"]
    assert qpdsl.parse("min R^2 + R s.t. R^2 >= 4").solve().status == "nonconvex"


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("c", [[0.1, 0.1, 0.1, 5], [5, 0.1, 0.1, 0.1]])
def test_a_vector_of_penalties_meets_slacks_from_0_first_entry_to_first_entry(c, first):
    a, s = cp.Variable(2), cp.Variable(nonneg=True)
    loss = sum(c[i] * cp.pos(cp.sum_squares(x[i] - a) - s) for i in range(first, 4))
    expected = cp.Problem(cp.Minimize(s + loss)).solve(cp.CLARABEL)
    text = f"""min R^2 + c'xi
    s.t. ||x_{{i+1}} - a||^2 <= R^2 + xi_i, i = {first}..3
         xi_i >= 0, i = 0..3"""
    assert qpdsl.parse(text, x=x[:4], c=c).solve().objective == pytest.approx(expected, 1e-6)
