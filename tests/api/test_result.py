import json
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import qpdsl

TUTORIAL = """min 1/2 x1^2 + x2^2 - x1 x2 - 2x1 - 6x2
s.t. x1 + x2 <= 2, -x1 + 2x2 <= 2, 2x1 + x2 <= 3, x1, x2 >= 0"""
PORTFOLIO = """min_w w'Σw
s.t. budget: sum(w) = 1
     cap: w <= 0.5
where risk = w'Σw"""
ASSETS = ["Gold", "Oil", "Tin"]
SIGMA = pd.DataFrame(np.diag([1.0, 4, 4]), ASSETS, ASSETS)


def solved(text, **data):
    return qpdsl.parse(text, **data).solve()


def test_numbered_scalars_are_also_a_vector_in_any_spelling():
    result = solved(TUTORIAL)
    assert result.objective == pytest.approx(-74 / 9)
    assert result["x"] == pytest.approx([2 / 3, 4 / 3])
    assert result["x2"] == result["x_2"] == result["x₂"] == result["x[2]"] == result["x", 2]


def test_an_entry_of_an_array_goes_by_the_statements_own_subscripts():
    result = solved("min sum_{k=0}^2 (ξ_k - k - 5)^2")
    assert (result["xi0"], result["ξ_2"]) == pytest.approx((5, 7))
    assert result.labels("xi") == ((0, 1, 2),)
    with pytest.raises(KeyError, match="xi has no entry 3"):
        result["xi3"]


def test_labels_stay_on_values_and_on_constraints():
    result = solved(PORTFOLIO, Sigma=SIGMA)
    assert result["w"].to_dict() == pytest.approx({"Gold": 0.5, "Oil": 0.25, "Tin": 0.25})
    assert result.binding["cap"].to_dict() == {"Gold": True, "Oil": False, "Tin": False}
    assert result.slack["cap"]["Oil"] == pytest.approx(0.25)
    assert result.multipliers["budget"] == pytest.approx(-2)
    assert result["risk"] == pytest.approx(0.75)


def test_without_pandas_labelled_values_are_arrays_that_can_be_read_by_label(monkeypatch):
    result = solved(PORTFOLIO, Sigma=SIGMA)
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert type(result["w"]) is np.ndarray
    assert result.labels("w") == (tuple(ASSETS),)
    assert result["w[Gold]"] == result["w", "Gold"] == 0.5


def test_a_result_is_a_mapping_of_its_names():
    result = solved("min (x1 - 1)^2 + x2^2 where twice = 2x1")
    assert dict(result) == {"x1": 1, "x2": 0, "twice": 2}
    assert ("x" in result, "y" in result) == (True, False)


def test_an_expression_that_is_undefined_at_the_optimum_costs_only_itself():
    result = solved("min x^2 where ratio = 1/x")
    assert result.to_dict()["values"] == {"x": 0, "ratio": None}
    with pytest.raises(qpdsl.QpdslError, match="zero"):
        result["ratio"]


def test_a_small_residual_of_large_data_keeps_its_digits():
    result = solved("min sum_i (x - c_i)^2", c=np.array([1e7 - 0.25, 1e7 + 0.25, 1e7 + 0.03]))
    assert result.objective == pytest.approx(0.1256, rel=1e-6)


def test_changing_a_value_does_not_change_the_result():
    result = solved("min ||x - c||^2", c=[1, 2])
    result["x"][0] = 9
    assert result["x"] == pytest.approx([1, 2])


LIMITS = [
    *("x + 2y <= r", "-x - 2y >= r - 4", "x + 2y = r", "r >= x + 2y", "r = x + 2y"),
    *("-9 <= x + 2y <= r", "r - 4 <= -x - 2y <= 9", "x <= r - 3y", "2 - x >= y + r"),
    *("|x| + |y| <= r", "max(x, 2y) <= r", "||(x, y)|| <= r", "r >= ||(x, 2y)||"),
    *("x^2 + 3y^2 <= r", "x^2 + y <= r", "-x^2 - y^2 >= r - 4", "sqrt(x^2 + y^2 + 1) <= r"),
]


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("goal", ["min (x - 4)^2 + (y - 3)^2", "max 7 - (x - 4)^2 - 2(y - 3)^2"])
def test_shadow_prices_agree_with_finite_differences(goal, limit):
    problem, step = qpdsl.parse(f"{goal}\ns.t. c: {limit}", r=2), 1e-4
    above, below = (problem.with_data(r=2 + change).solve().objective for change in (step, -step))
    result = problem.solve()
    assert result.shadow_prices["c"] == pytest.approx((above - below) / (2 * step), rel=1e-6)
    assert abs(result.multipliers["c"]) == pytest.approx(abs(result.shadow_prices["c"]))
    assert result.binding["c"]


@pytest.mark.parametrize(
    ("limit", "slack"),
    [
        ("|x| + |y| <= 10", 3),
        ("||(x, y)|| <= 6", 1),
        ("x^2 + y^2 <= 1e6", 1e6 - 25),
        ("0 <= x - y <= 9", 1),
    ],
)
def test_slack_is_that_of_the_constraint_as_written(limit, slack):
    result = solved(f"min (x - 4)^2 + (y - 3)^2\ns.t. c: {limit}")
    assert (result.slack["c"], result.shadow_prices["c"]) == (pytest.approx(slack), 0)


def test_a_constraint_without_a_label_goes_by_its_text():
    assert solved(TUTORIAL).multipliers["x1 + x2 <= 2"] == pytest.approx(28 / 9)


def test_a_constraint_with_two_indices_gives_a_matrix():
    c = np.array([[1.0, -2, 3], [-4, 5, 6]])
    result = solved("min sum_{i,j} (x_ij - c_ij)^2\ns.t. floor: x_ij >= 0", c=c)
    assert result.shadow_prices["floor"] == pytest.approx(np.maximum(-2 * c, 0))


def test_cones_of_different_sizes_each_keep_their_own_point():
    text = "min sum_i (x_i - 1)^2 s.t. c: sum_{j=1}^i x_j^2 <= r_i"
    result = solved(text, r={"a": 9, "b": 0.5, "c": 9})
    assert result.slack["c"].to_dict() == pytest.approx({"a": 8.75, "b": 0, "c": 7.5})


def test_a_constraint_that_applies_nowhere_has_no_values():
    result = solved("min sum_i (x_i - c_i)^2 s.t. cap: x_i <= 0 for all i with c_i > 9", c=[1, 2])
    assert result.slack["cap"].shape == (0,)
    assert "Optimal" in str(result)


@pytest.mark.parametrize("limits", ["l <= x <= u", "l_i <= x_i <= u_i"])
@pytest.mark.parametrize("labels", [None, ASSETS])
def test_an_infinite_bound_keeps_its_place(limits, labels):
    given = {"c": [3, 1, 2], "l": [-np.inf, 4, -np.inf], "u": [1, np.inf, np.inf]}
    data = {name: pd.Series(values, labels) for name, values in given.items()}
    result = solved(f"min sum_i (x_i - c_i)^2 s.t. box: {limits}", **data)
    assert list(result.shadow_prices["box"]) == pytest.approx([-4, 6, 0])
    assert list(result.slack["box"]) == [0, 0, np.inf]
    assert not labels or list(result.slack["box"].index) == labels
    assert "inf" in str(result)


def test_a_single_infinite_bound_has_a_price_of_zero():
    assert solved("min (x - 1)^2 s.t. cap: x <= u", u=np.inf).shadow_prices["cap"] == 0


def test_the_exact_optimum_is_given_only_where_it_is_proved():
    exact = solved(TUTORIAL).exact
    assert (exact.objective, exact.values["x1"]) == (Fraction(-74, 9), Fraction(2, 3))
    assert solved("max xy s.t. x + 2y = 13").exact.objective == Fraction(169, 8)
    assert solved("min (x - √2)^2").exact is None
    assert solved("min x + y s.t. x^2 + y^2 <= 1").exact is None
    # To doubles these rows agree, and to fractions they do not.
    assert solved("min x^2 s.t. x = 1/3, x = 0.33333333333333333333").exact is None


def test_an_optimum_that_is_not_unique_is_still_proved():
    exact = solved("max x + y s.t. 3x + 3y <= 1, x, y >= 0").exact
    assert exact.objective == sum(exact.values.values()) == Fraction(1, 3)


def test_a_conflict_names_its_lines_and_indices():
    text = "min sum_i x_i\ns.t. x_i >= d_i\n     pair: x_2 + x_3 <= 4\n     x_1 <= 7"
    conflict = solved(text, d=[1, 2, 3]).conflict
    assert [(each.label, each.line, each.indices) for each in conflict] == [
        (None, 2, {"i": 2}),
        (None, 2, {"i": 3}),
        ("pair", 3, {}),
    ]


@pytest.mark.parametrize("ball", ["|x| + |y| <= 1", "x^2 + y^2 <= 1", "||(x, y)|| <= 1"])
def test_a_conflict_leaves_out_what_is_not_needed_and_what_was_added(ball):
    result = solved(f"min x\ns.t. a: {ball}\n b: y >= 0.1\n c: x >= 2\n d: x <= 9")
    assert [each.label for each in result.conflict] == ["a", "c"]


def test_there_are_no_values_without_an_optimum():
    result = solved("max x - y^2 s.t. x >= y")
    assert (result.objective, dict(result.direction)) == (None, {"x": 1, "y": 0})
    with pytest.raises(qpdsl.QpdslError, match="Unbounded"):
        result["x"]


def test_the_ball_comes_back_in_its_own_variables():
    text = "min_{R, a} R^2 s.t. inside: ||x_i - a||^2 <= R^2"
    result = solved(text, x=[[0, 0], [4, 0], [2, 1]])
    assert (result["R"], *result["a"]) == pytest.approx((2, 2, 0))
    assert result.slack["inside"] == pytest.approx([0, 0, 3])
    assert result.multipliers["inside"] == pytest.approx([0.5, 0.5, 0])


REPORTS = {
    "exact": (TUTORIAL, {}),
    "labelled": (PORTFOLIO, {"Sigma": SIGMA}),
    "long": ("min ||x - c||^2 s.t. x >= 0", {"c": np.arange(-50.0, 50)}),
    "infeasible": ("min x_1\ns.t. x_i >= d_i\n     total: sum(x) <= 2", {"d": [1, 2]}),
    "unbounded": ("max x + y s.t. x = 2y", {}),
    "curved": ("min x s.t. x^2 <= y, y >= 1", {}),
    "nonconvex": ("min x^2 + y^2 + z^2 - 3xy + yz", {}),
    "nonconvex-norm": ("max |x - 3| s.t. 0 <= x <= 5", {}),
}


@pytest.mark.parametrize("name", REPORTS)
def test_what_is_printed(name, snapshot):
    text, data = REPORTS[name]
    result = solved(text, **data)
    assert str(result) == snapshot
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["status"] == result.status


def test_labels_stay_text_in_latex():
    latex = solved("min ||w - c||^2", c={r"\input{x}": 1, "50%": 2})._repr_latex_()
    assert r"\input" not in latex
    assert r"\text{50}{\%}" in latex
    assert r"\backslash" in latex
    assert r"\textbackslash" not in latex  # MathJax does not know it.
