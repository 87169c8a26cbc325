"""Hand-made forms in some of the variables, where the equalities determine the rest."""

import numpy as np
import pytest

import qpdsl
from tests.verification.tutorial import found

CONTROL = """
min   sum_{t=1}^N x_t'x_t + 3 sum_{t=0}^{N-1} u_t^2
s.t.  x_{t+1} = F x_t + B u_t,  t = 0..N-1
      x_0 = s
      -1 <= u_t <= 1,  t = 0..N-1
      x_t <= 5,  t = 1..N
"""
CART = np.array([[1, 0.1], [0, 1]]), np.array([0, 0.1])
UNSTABLE = np.array([[1.1, 2], [0.3, 0.95]]), np.array([0.3, 0.7])


def control(F, B, N):
    """The problem, and its matrices in u alone, from the stacked states Φs + Γu."""
    start = np.array([0.1, -0.05])
    powers = [np.linalg.matrix_power(F, t) for t in range(N + 1)]
    free = np.vstack(powers[1:]) @ start
    forced = np.block(
        [[(powers[t - k] @ B * (k <= t))[:, None] for k in range(N)] for t in range(N)]
    )
    blocks = {
        "P": 2 * (forced.T @ forced + 3 * np.eye(N)),
        "q": 2 * forced.T @ free,
        "G": np.vstack([np.eye(N), -np.eye(N), forced]),
        "h": np.concatenate([np.ones(2 * N), 5 - free]),
    }
    return qpdsl.parse(CONTROL, F=F, B=B, s=start, N=N), blocks


@pytest.mark.parametrize(("system", "steps"), [(CART, 2), (CART, 40), (UNSTABLE, 30)])
def test_the_states_may_be_eliminated(system, steps):
    problem, blocks = control(*system, steps)
    verdict = problem.verify(**blocks)
    assert verdict.equivalent
    assert verdict.variables == [f"u[{t}]" for t in range(steps)]
    assert "the equalities have eliminated x." in str(verdict)


def test_a_slip_is_proved_once_the_columns_are_stated():
    problem, blocks = control(*CART, 8)
    blocks["q"] = -blocks["q"]
    unstated = problem.verify(**blocks)
    assert unstated.equivalent is None
    assert "entries of q have the wrong sign" in str(unstated)
    assert found(problem.verify(**blocks, variables=["u"])) == [("sign", "q")]


def budgeted(gone):
    """A portfolio, and its matrices with one weight written as 1 less the others."""
    variances = np.array([1.0, 2, 4, 7])
    T, origin = np.insert(np.eye(3), gone, -1, axis=0), np.eye(4)[gone]
    P, q = 2 * T.T @ np.diag(variances) @ T, 2 * T.T @ (variances * origin)
    problem = qpdsl.parse("min sum_i v_i w_i^2 s.t. sum_i w_i = 1, w >= 0", v=variances)
    return problem, {"P": P, "q": q, "G": -T, "h": origin}


@pytest.mark.parametrize("gone", range(4))
def test_any_one_weight_may_be_eliminated(gone):
    problem, blocks = budgeted(gone)
    verdict = problem.verify(**blocks)
    assert verdict.equivalent
    assert verdict.variables == [f"w[{k + 1}]" for k in range(4) if k != gone]


def test_a_slip_is_proved_where_every_choice_can_be_tried():
    problem, blocks = budgeted(3)
    verdict = problem.verify(**blocks | {"G": -np.eye(3), "h": np.zeros(3)})
    assert found(verdict) == [("missing-constraint", "Gh")]
    assert sum(verdict.witness.point) > 1


@pytest.mark.parametrize("gone", range(4))
def test_a_slip_is_named_in_the_variables_that_were_kept(gone):
    problem, blocks = budgeted(gone)
    verdict = problem.verify(**blocks | {"q": -blocks["q"]})
    assert found(verdict) == [("sign", "q")]
    assert f"w[{gone + 1}]" not in verdict.variables


def test_the_fractions_that_an_elimination_brings_may_be_rounded():
    problem = qpdsl.parse("min_{x, y, z, s} x^2 + y^2 + z^2 + s^2 s.t. x + 3y + 2z + 5s = 0")
    P = [[2.222, 0.444, 1.111], [0.444, 2.889, 2.222], [1.111, 2.222, 7.556]]
    verdict = problem.verify(P=P)
    assert (verdict.equivalent, verdict.variables) == (True, ["x", "z", "s"])


def test_the_equalities_that_are_not_used_up_must_stay():
    problem = qpdsl.parse("min x^2 + 2y^2 + 3z^2 s.t. z = x + y, x - y = 1")
    P = [[8, 6], [6, 10]]
    assert problem.verify(P=P, A=[[1, -1]], b=[1]).variables == ["x", "y"]
    assert problem.verify(P=P, A=[[1, -1]], b=[1])
    assert found(problem.verify(P=P)) == [("missing-constraint", "Ab")]


def test_a_forgotten_column_is_not_taken_for_an_elimination():
    problem, _ = budgeted(0)
    verdict = problem.verify(P=np.diag([2, 4, 8]), A=np.ones((1, 3)), b=[1])
    assert found(verdict) == [("shape", "PA")]


def test_terms_that_cancel_leave_no_constraint():
    problem = qpdsl.parse("min x^2 + y^2 s.t. 3y = 0.1x, 0.7y - 0.7x/30 <= 0")
    assert problem.verify(P=[[2]], variables=["x"])


def test_added_variables_stay_beside_those_that_are_kept():
    problem = qpdsl.parse("min y^2 + |u| s.t. y = 2u + 1")
    blocks = {"P": np.diag([8, 0]), "q": [4, 1], "G": [[1, -1], [-1, -1]], "h": [0, 0]}
    assert problem.verify(**blocks)
    assert problem.verify(**blocks, variables=["u"])


def test_a_bound_on_an_absolute_value_needs_no_column_either():
    problem = qpdsl.parse("min y^2 + u^2 s.t. y = 2u + 1, |u| <= 3")
    assert problem.verify(P=[[10]], q=[4], G=[[1], [-1]], h=[3, 3])
