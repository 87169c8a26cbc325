"""Hand-made forms in other variables than the statement's, and slips that span a whole block."""

import re
from fractions import Fraction

import numpy as np
import pytest

import qpdsl
from tests.verification.tutorial import RIGHT, STATEMENT, found

M, D = np.array([[1.0, 2], [3, -1], [0, 1]]), np.array([1.0, -2, 4])
H, SLOPE = M.T @ M, M.T @ D


class TestSplitVariables:
    lasso = qpdsl.parse("min 1/2 ||M x - d||^2 + 3 ||x||_1", M=M, d=D)

    def parts(self, weight, order):
        P, q = np.block([[H, -H], [-H, H]]), np.concatenate([weight - SLOPE, weight + SLOPE])
        return {"P": P[order][:, order], "q": q[order], "G": -np.eye(4), "h": np.zeros(4)}

    @pytest.mark.parametrize("order", [[0, 1, 2, 3], [0, 2, 1, 3], [2, 3, 0, 1]])
    def test_they_are_the_same_problem(self, order):
        assert self.lasso.verify(**self.parts(3, order))

    def test_a_slip_in_them_is_named_at_their_own_entries(self):
        right = self.parts(3, [0, 1, 2, 3])
        verdict = self.lasso.verify(**self.parts(2, [0, 1, 2, 3]))
        assert found(verdict) == [("wrong-entry", "q")]
        assert verdict.variables == ["x[1]⁺", "x[2]⁺", "x[1]⁻", "x[2]⁻"]
        assert [entry.expected for entry in verdict.mistakes[0].entries] == list(right["q"])
        assert found(self.lasso.verify(**right | {"P": right["P"] / 2})) == [("factor-two", "P")]
        assert "No rows say each part ≥ 0." in str(self.lasso.verify(P=right["P"], q=right["q"]))

    def test_they_are_not_called_wrong_for_leaning_on_a_part_being_zero(self):
        # ‖u − v‖² is ‖u‖² + ‖v‖² only where u'v = 0, as it is at the optimum.
        net = qpdsl.parse("min 1/2 ||M x - d||^2 + 3 ||x||_1 + 1/2 ||x||^2", M=M, d=D)
        blocks = self.parts(3, [0, 1, 2, 3])
        assert net.verify(**blocks | {"P": blocks["P"] + np.eye(4)}).equivalent is None

    @pytest.mark.parametrize(("weight", "answer"), [(5, True), (4, None)])
    def test_one_term_may_be_split_and_another_not(self, weight, answer):
        problem = qpdsl.parse("min (x - 4)^2 + 2(y - 3)^2 + |x| + 5|y|")
        # The columns are x⁺, x⁻, y and t ≥ |y|.
        P = [[2, -2, 0, 0], [-2, 2, 0, 0], [0, 0, 4, 0], [0, 0, 0, 0]]
        G = [[-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 1, -1], [0, 0, -1, -1]]
        assert problem.verify(P=P, q=[-7, 9, -12, weight], G=G, h=0).equivalent is answer

    def test_a_linear_program_may_have_them(self):
        pursuit = qpdsl.parse("min ||x||_1 s.t. M'x = [1, 2]", M=M)
        blocks = {"q": np.ones(6), "G": -np.eye(6), "h": np.zeros(6), "A": np.hstack([M.T, -M.T])}
        assert pursuit.verify(**blocks, b=[1, 2])
        assert not pursuit.verify(**blocks, b=[1, 3])


@pytest.mark.parametrize("centre", [3, -3])
def test_another_added_variable_is_not_called_wrong(centre):
    # |x| = 2 max(x, 0) − x
    problem = qpdsl.parse("min (x - c)^2 + |x|", c=centre)
    blocks = {"P": np.diag([2, 0]), "G": [[1, -1], [0, -1]], "h": [0, 0]}
    verdict = problem.verify(**blocks, q=[-2 * centre - 1, 2])
    assert verdict.equivalent is None
    assert problem.verify(**blocks, q=[-2 * centre - 4, 2]).equivalent is False


def test_a_start_that_is_given_needs_no_column():
    control = qpdsl.parse(
        "min sum_{t=0}^2 x_t^2 + sum_{t=0}^1 3u_t^2 s.t. x_{t+1} = 2x_t + u_t, t = 0..1", x_0=0.7
    )
    blocks = {"P": np.diag([2, 2, 6, 6]), "A": [[1, 0, -1, 0], [-2, 1, 0, -1]]}
    assert control.verify(**blocks, b=[1.4, 0]).variables == ["x[1]", "x[2]", "u[0]", "u[1]"]
    assert control.verify(**blocks, b=[1.4, 0])
    wrong = control.verify(**blocks, b=[0.7, 0])
    assert found(wrong) == [("wrong-entry", "b")]
    assert "b[1] is 0.7, and should be 1.4" in str(wrong)


def test_two_orders_of_the_variables_are_one_mistake():
    problem = qpdsl.parse("min x^2 + 2y^2 + 3z^2 - 4x + y s.t. x + 2y + 5z <= 3, 4x - y <= 1")
    verdict = problem.verify(
        P=np.diag([2, 4, 6]), q=[-4, 1, 0], G=[[5, 1, 2], [0, 4, -1]], h=[3, 1]
    )
    assert found(verdict) == [("wrong-entry", "G")]
    assert "another order than the objective" in str(verdict)
    assert [entry.expected for entry in verdict.mistakes[0].entries] == [1, 2, 5, 4, -1, 0]


def test_a_stated_order_that_is_the_only_fault_is_pointed_out():
    verdict = qpdsl.parse(STATEMENT).verify(**RIGHT, variables=["x2", "x1"])
    assert verdict.equivalent is False
    assert "All is right if your columns are x1, x2, and not as you stated." in verdict.notes


def test_whole_arrays_go_by_their_names():
    problem = qpdsl.parse("min_{b, w} w'w + 2b^2 - d'w", d=D)
    verdict = problem.verify(P=np.diag([2, 2, 2, 4]), q=[*-D, 0])
    assert verdict.notes == ["Your columns are in the order w, b."]
    assert "have 4: b, w (3)." in str(problem.verify(P=2 * np.eye(3), q=-D))


def test_a_long_witness_shows_the_variables_that_break_the_row():
    problem = qpdsl.parse("min x'x - d'x s.t. x_19 + x_20 <= 1", d=np.arange(20))
    report = str(problem.verify(P=2 * np.eye(20), q=-np.arange(20)))
    values = re.search(r"x\[19] = (\S+), x\[20] = (\S+),", report).groups()
    assert sum(map(Fraction, values)) > 1


@pytest.mark.parametrize(("block", "values"), [("q", [-6, -2]), ("h", [2, 3, 2, 0, 0])])
def test_values_in_each_others_places_are_one_mistake(block, values):
    verdict = qpdsl.parse(STATEMENT).verify(**RIGHT | {block: values})
    assert found(verdict) == [("wrong-entry", block)]
    assert "They are the right values in another order." in str(verdict)


def test_all_the_forgotten_signs_are_one_mistake():
    verdict = qpdsl.parse(STATEMENT).verify(**RIGHT | {"G": RIGHT["G"][:3], "h": RIGHT["h"][:3]})
    assert found(verdict) == [("missing-constraint", "Gh")]


def test_a_variable_with_the_other_sign_is_pointed_out():
    problem = qpdsl.parse("min w^2 s.t. 2w + b >= 1, w + b <= -1")
    verdict = problem.verify(P=np.diag([0, 2]), G=[[1, -2], [-1, 1]], h=[-1, -1])
    assert found(verdict) == [("sign", "G")]
    assert verdict.notes == ["All is right if you meant the negative of b."]


@pytest.mark.parametrize(
    ("P", "q", "mistakes"),
    [
        (-0.5, 1, [("factor-two", "P"), ("sign", "P")]),
        (0.5, -1, [("factor-two", "P"), ("sign", "q")]),
        (1, 0.5, [("factor-two", "P")]),
    ],
)
def test_a_factor_of_two_is_named_beside_a_sign(P, q, mistakes):
    blocks = {"P": P * np.array(RIGHT["P"]), "q": q * np.array(RIGHT["q"])}
    assert found(qpdsl.parse(STATEMENT).verify(**RIGHT | blocks)) == mistakes


@pytest.mark.parametrize(
    ("h", "remark"),
    [
        (np.arange(1, 7) / 8, "Each is 0.125 times what it should be."),
        (np.arange(1, 7) - 0.3, "Each is 0.3 too small."),
        (np.zeros(6), "All of them are 0."),
    ],
)
def test_what_many_wrong_entries_share_is_said(h, remark):
    problem = qpdsl.parse("min sum_i u_i x_i^2 s.t. x <= u", u=np.arange(1, 7))
    assert remark in str(problem.verify(P=np.diag(np.arange(2, 14, 2)), G=np.eye(6), h=h))


def test_a_family_of_rows_in_the_wrong_block_is_one_mistake():
    rows, bounds, P = np.eye(30, 31) + np.eye(30, 31, 1), np.arange(30.0), np.eye(31)
    equalities = qpdsl.parse("min x'x s.t. M x = d", M=rows, d=bounds)
    inequalities = qpdsl.parse("min x'x s.t. M x <= d", M=rows, d=bounds)
    assert found(equalities.verify(P=P, G=rows, h=bounds)) == [("equality-as-inequality", "GhAb")]
    assert found(inequalities.verify(P=P, A=rows, b=bounds)) == [("extra-constraint", "GhAb")]
