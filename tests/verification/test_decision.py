"""Equivalent or not, at the edges of the definition."""

import numpy as np
import pytest
import scipy.linalg

import qpdsl
from benchmarks.verifying import STATEMENT as SVM_DUAL
from benchmarks.verifying import svm_dual
from qpdsl.verification import orders
from tests.verification.tutorial import RIGHT, STATEMENT, found

I2, I3 = np.eye(2), np.eye(3)


def verify(statement, **blocks):
    return qpdsl.parse(statement).verify(**blocks)


@pytest.mark.parametrize(("error", "same"), [(1e-11, True), (1e-7, False), (1e-3, False)])
@pytest.mark.parametrize("block", RIGHT)
def test_entries_agree_to_nine_digits(block, error, same):
    values = np.array(RIGHT[block], dtype=float)
    values.flat[0] += error
    assert verify(STATEMENT, **RIGHT | {block: values}).equivalent is same


def test_single_precision_agrees_to_six_digits_even_when_made_double_again():
    problem = qpdsl.parse("min x'Qx - sum(x)", Q=(Q := np.array([[np.pi, 1 / 7], [1 / 7, np.e]])))
    P = (2 * Q).astype(np.float32)
    assert problem.verify(P=P, q=[-1, -1])
    assert problem.verify(P=P.astype(float), q=[-1, -1])
    assert not problem.verify(P=P + np.float32(1e-4), q=[-1, -1])


def test_a_huge_entry_does_not_hide_a_small_wrong_one():
    statement = "min 1e10 x1^2 + x2^2 + x1 + x2 s.t. x1 + x2 = 1"
    assert not verify(statement.partition("s.t.")[0], P=np.diag([2e10, 3]), q=[1, 1])
    assert not verify("min x1^2 + x2^2 s.t. 1e10 x1 + x2 <= 1", P=2 * I2, G=[[1e10, 3]], h=[1])


@pytest.mark.parametrize(
    ("third", "same"), [(0.333, True), (0.33333, True), (0.33, False), (0.334, False)]
)
def test_a_value_rounded_to_three_digits_earns_only_a_note(third, same):
    verdict = verify(
        "min x1^2 + x2^2 + x1/3 s.t. x1/3 + x2 <= 2", P=2 * I2, q=[third, 0], G=[[third, 1]], h=[2]
    )
    assert verdict.equivalent is same
    assert any("rounded" in note for note in verdict.notes) is same


def test_three_decimals_count_as_three_digits_only_if_they_are_as_accurate():
    assert verify("min x^2 s.t. x <= 1/12", P=2, G=1, h=0.083)
    assert not verify("min x^2 s.t. x <= 1/300", P=2, G=1, h=0.003)


def test_a_typing_error_is_not_a_scaled_rounding():
    assert found(verify("min x^2 s.t. x <= 2.5", P=2, G=1, h=2.501)) == [("wrong-entry", "h")]


def test_rounding_that_empties_the_feasible_set_is_a_mistake():
    statement = "min x1^2 + x2^2 + x3^2 s.t. x1 + x2 + x3 = 1, x1, x2, x3 <= 1/3"
    verdict = verify(statement, P=I3, G=I3, h=[0.333] * 3, A=[1, 1, 1], b=1)
    assert found(verdict) == [("wrong-entry", "h")]


def test_a_small_ridge_is_a_mistake_only_if_it_moves_the_optimum():
    assert verify(STATEMENT, **RIGHT | {"P": RIGHT["P"] + 1e-6 * I2})
    assert found(verify(STATEMENT, **RIGHT | {"P": RIGHT["P"] + 1e-3 * I2})) == [("ridge", "P")]
    flat = verify(
        "min x1^2 + 1e-5 x2^2 - 2x1 - 2e-5 x2", P=np.diag([2, 2e-5]) + 1e-6 * I2, q=[-2, -2e-5]
    )
    assert found(flat) == [("ridge", "P")]


@pytest.mark.parametrize(("centre", "harmless"), [(1, True), (50, False)])
def test_the_optimum_may_move_by_a_millionth_and_no_more(centre, harmless):
    # It moves by centre · 5e-7.
    blocks = {"P": np.diag([2, 4]) + 1e-6 * I2, "q": [-2 * centre, 0]}
    assert verify(f"min (x1 - {centre})^2 + 2x2^2", **blocks).equivalent is harmless


@pytest.mark.parametrize(
    ("constraint", "G", "h"),
    [
        ("130x1 + 70x2 >= 375", [[-0.3467, -0.1867]], [-1]),
        ("x1/3 + x2 = 2/3", [[0.333, 1], [-0.333, -1]], [0.667, -0.667]),
        ("x1/3 + x2 <= 1", [[0.333, 1], [0.333, 1]], [1, 1]),
        ("x1/3 + x2 <= 1, x1 + 3x2 <= 3", [[0.333, 1]], [1]),
    ],
)
def test_rounded_rows_may_be_divided_split_or_repeated(constraint, G, h):
    statement = f"min x1^2 + 2x2^2 s.t. {constraint}"
    assert verify(statement, P=np.diag([2, 4]), G=G, h=h)
    assert verify(statement, P=np.diag([2, 4]), G=G, h=np.multiply(h, 1.02)).equivalent is False


@pytest.mark.parametrize("h", [[4, -4], [1.34, -1.333]])
def test_a_slip_in_an_equality_that_is_split_is_found_at_its_entry(h):
    statement = "min x1^2 + 2x2^2 s.t. x1 + 2x2 = 4/3"
    verdict = verify(statement, P=np.diag([2, 4]), G=[[1, 2], [-1, -2]], h=h)
    assert found(verdict) == [("wrong-entry", "h")]


def test_one_rounded_side_is_not_the_equality():
    verdict = verify("min x1^2 + 2x2^2 s.t. x1/3 + x2 = 1", P=np.diag([2, 4]), G=[0.333, 1], h=1)
    assert found(verdict) == [("equality-as-inequality", "GhAb")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("stated", "written"), [(1e-320, 0.7), (0.7, 1e-320)])
def test_an_entry_that_all_but_underflows_excuses_nothing(stated, written):
    K, P = (np.array([[2, entry], [entry, 6]]) for entry in (stated, written))
    problem = qpdsl.parse("min x'Kx/2 - x_1 s.t. a'x <= 1", K=K, a=[stated, 1])
    verdict = problem.verify(P=P, q=[-1, 0], G=[written, 1], h=1)
    assert found(verdict) == [("wrong-entry", "G"), ("wrong-entry", "P")]


def test_a_small_ridge_may_choose_among_many_optima():
    assert verify(
        "min x1 s.t. x1 >= 0, 1 <= x2 <= 5",
        P=1e-8 * I2,
        q=[1, 0],
        G=[[-1, 0], [0, -1], [0, 1]],
        h=[0, -1, 5],
    )


def test_a_rank_error_earns_only_a_note():
    verdict = verify("min x1^2 + x2^2 s.t. x1 + x2 = 1", P=I2, A=[[1, 1], [2, 2]], b=[1, 2])
    assert verdict
    assert "rank error" in verdict.notes[0]


def test_equalities_that_only_inequalities_imply_are_found():
    statement = "min x1^2 + x2^2 + x3^2 s.t. x1 <= x2, x2 <= x3, x3 <= x1"
    assert verify(statement, P=I3, A=[[1, -1, 0], [0, 1, -1]], b=[0, 0])
    assert verify(statement, P=I3, G=[[-1, 1, 0], [0, -1, 1], [1, 0, -1]], h=[0, 0, 0])
    assert not verify(statement, P=I3, A=[[1, -1, 0]], b=[0])


def test_an_empty_feasible_set_is_the_same_only_as_another():
    statement = "min x^2 s.t. x <= 1, x >= 2"
    assert verify(statement, P=2, G=[1, -1], h=[0, -2])
    assert found(verify(statement, P=2, G=[1, -1], h=[1, 2])) == [("sign", "h")]


def test_a_slip_is_seen_behind_a_term_that_vanishes_on_the_equalities():
    a, P = np.array([1, 2, -1, 1]), np.diag([2, 4, 6, 10])
    statement = "min x1^2 + 2x2^2 + 3x3^2 + 5x4^2 + x1 - 3x4 s.t. x1 + 2x2 - x3 + x4 = 0"
    verdict = verify(statement, P=P + 7 * np.outer(a, a), q=[1, 0, 0, 3], A=a, b=0)
    assert found(verdict) == [("sign", "q")]


def cycles(*lengths):
    """Rows x_i + x_j ≤ 1 around cycles. Every variable looks like every other."""
    steps = scipy.linalg.block_diag(*(np.roll(np.eye(k), 1, axis=1) for k in lengths))
    return {"P": np.eye(len(steps)), "G": np.eye(len(steps)) + steps, "h": np.ones(len(steps))}


def test_variables_that_all_look_alike_are_matched_by_search():
    ring, order = cycles(9), np.random.default_rng(0).permutation(9)
    problem = qpdsl.parse("min x'x s.t. G x <= 1", G=ring["G"])
    assert problem.verify(**ring | {"G": ring["G"][:, order]})
    assert problem.verify(**cycles(4, 5)).equivalent is False


def test_a_search_that_runs_out_gives_no_answer(monkeypatch):
    monkeypatch.setattr(orders, "SEARCH_BUDGET", 3 * orders.ROUND_OVERHEAD)
    problem = qpdsl.parse("min x'x s.t. G x <= 1", G=cycles(9)["G"])
    verdict = problem.verify(**cycles(4, 5))
    assert (verdict.equivalent, bool(verdict), verdict.mistakes) == (None, False, [])
    assert "alike" in verdict.reason
    assert problem.verify(**cycles(4, 5), variables=["x"]).equivalent is False


def test_a_stated_order_is_the_only_one_considered():
    statement, swapped = "min x1^2 + 2ξ^2 + x1", {"P": np.diag([4, 2]), "q": [0, 1]}
    assert verify(statement, **swapped, variables=["\\xi", "x_1"]).variables == ["xi", "x1"]
    assert verify(statement, **swapped, variables=["xi", "x"])
    assert verify(statement, **swapped, variables="x1, xi").equivalent is False


@pytest.mark.parametrize(
    ("names", "complaint"),
    [(["x1"], "leaves out x2"), (["x", "x2"], "x2 twice"), (["y"], "no variable y")],
)
def test_a_stated_order_must_name_each_variable_once(names, complaint):
    with pytest.raises(qpdsl.QpdslError, match=complaint):
        verify(STATEMENT, **RIGHT, variables=names)


def test_a_systematic_slip_in_a_large_shuffled_form_is_one_mistake():
    data, right = svm_dual(60)
    problem, order = qpdsl.parse(SVM_DUAL, **data), np.random.default_rng(0).permutation(60)

    def permuted(P=right["P"], h=right["h"]):
        columns = {name: right[name][:, order] for name in "GA"}
        return problem.verify(**right | columns | {"P": P[np.ix_(order, order)], "h": h})

    assert permuted().variables == [f"alpha[{k + 1}]" for k in order]
    assert found(permuted(P=data["K"])) == [("sign", "P")]
    assert found(permuted(P=right["P"] / 2)) == [("factor-two", "P")]
    assert found(permuted(h=right["h"] * 3)) == [("wrong-entry", "h")]


def test_hundreds_of_slack_variables_are_told_apart_by_their_rows():
    n, random = 400, np.random.default_rng(0)
    x, y = random.standard_normal((n, 2)), np.resize([1.0, -1.0], n)
    problem = qpdsl.template("svc-primal", x=x, y=y, C=2)
    margins = np.column_stack([-y, -y[:, None] * x, -np.eye(n)[:, random.permutation(n)]])
    G, h = np.vstack([-np.eye(n + 3)[3:], margins]), np.repeat([0, -1], n)
    hand = {"P": np.diag([0, 1, 1] + [0] * n), "q": [0, 0, 0] + [2] * n, "G": G, "h": h}
    assert problem.verify(**hand)
    G[n + 7, 1] += 0.5
    assert found(problem.verify(**hand)) == [("wrong-entry", "G")]


def test_one_cause_in_several_constraints_is_one_mistake():
    statement, G = "min x1^2 + 2x2^2 s.t. 0 <= x1 <= 3, 1 <= x2 <= 3", np.vstack([I2, -I2])
    right = {"P": np.diag([2, 4]), "G": G, "h": [3, 3, 0, -1]}
    assert found(verify(statement, **right | {"G": abs(G)})) == [("sign", "G")]
    assert found(verify(statement, **right | {"h": [5, 5, 0, -1]})) == [("wrong-entry", "h")]
    assert found(verify(statement, **right | {"h": [5, 7, 0, -1]})) == [("wrong-entry", "h")] * 2


class TestAddedVariables:
    statement = "min (x - 3)^2 + 2|x|"

    @pytest.mark.parametrize("unit", [1, 2, -1])
    def test_they_may_come_first_and_in_other_units(self, unit):
        G = [[-unit, 1], [-unit, -1]]
        assert verify(self.statement, P=np.diag([0, 2]), q=[2 * unit, -6], G=G, h=[0, 0])

    def test_a_missing_side_is_a_mistake(self):
        verdict = verify(self.statement, P=np.diag([2, 0]), q=[-6, 2], G=[[1, -1]], h=[0])
        assert found(verdict) == [("missing-constraint", "Gh")]

    def test_a_constraint_can_do_without_them(self):
        statement = "min x1^2 + 2x2^2 s.t. |x1 - 1| + |x2| <= 3"
        G = [[1, 1], [1, -1], [-1, 1], [-1, -1]]
        assert verify(statement, P=np.diag([2, 4]), G=G, h=[4, 4, 2, 2])
        assert found(verify(statement, P=np.diag([2, 4]), G=G, h=[4, 4, 2, 5])) == [
            ("wrong-entry", "h")
        ]

    def test_another_number_of_them_is_not_judged(self):
        G = [[0, -1, 0], [0, 0, -1]]
        split = verify(
            self.statement, P=np.diag([2, 0, 0]), q=[-6, 2, 2], G=G, h=[0, 0], A=[1, -1, 1], b=0
        )
        assert split.equivalent is None


def test_cones_are_the_same_under_any_square_root_and_otherwise_not_judged():
    problem = qpdsl.parse("min x1 + 2x2 s.t. ||x|| <= 2")
    cone = {"q": [1, 2], "G": [[0, 0], [0.6, 0.8], [-0.8, 0.6]], "dims": {"l": 0, "q": [3]}}
    assert problem.verify(**cone, h=[2, 0, 0])
    assert problem.verify(**cone, h=[3, 0, 0]).equivalent is None
