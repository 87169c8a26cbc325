import cvxpy as cp
import numpy as np
import pytest

import qpdsl
from qpdsl.api.problem import Problem
from qpdsl.render.statement import expression_text
from tests.rewrites.convex_models import ConvexModel

rng = np.random.default_rng(0)
D, f, c = rng.normal(size=(5, 4)), rng.normal(size=4), rng.random(4) + 0.1
b, E = rng.normal(size=5), np.array([[1, 2], [2, 4], [3, 1]])
DATA = {"D": D, "f": f, "c": c, "b": b, "E": E, "n": 4}
PAIRS = [(i, j) for i in range(4) for j in range(i + 1, 4)]

PENALTIES = {
    "||D x - b||_1": lambda x: cp.norm1(D @ x - b),
    "||D x - b||": lambda x: cp.norm2(D @ x - b),
    "norm(D x - b, inf)": lambda x: cp.norm_inf(D @ x - b),
    "||x||_1^2": lambda x: cp.norm1(x) ** 2,
    "c' abs(x)": lambda x: c @ cp.abs(x),
    "sum_i c_i max(0, 1 - x_i)^2": lambda x: c @ cp.pos(1 - x) ** 2,
    "sum_i min(0, x_i)^2": lambda x: cp.sum_squares(cp.neg(x)),
    "max_i (c_i |x_i|) - min(x)": lambda x: cp.max(cp.multiply(c, cp.abs(x))) - cp.min(x),
    "sum_i max(0, |x_i| - 1/4)": lambda x: cp.sum(cp.pos(cp.abs(x) - 0.25)),
    "sum_{i<j} |x_i - x_j|/9": lambda x: sum(cp.abs(x[i] - x[j]) for i, j in PAIRS) / 9,
    "sum_{(i,j) in E} |x_i - x_j|": lambda x: cp.norm1(x[E[:, 0] - 1] - x[E[:, 1] - 1]),
    "sum_i sqrt(x_i^2 + c_i)": lambda x: cp.sum(cp.norm(cp.vstack([x, c**0.5]), axis=0)),
    "-sum_i sqrt(x_i + 1)": lambda x: -cp.sum(cp.sqrt(x + 1)),
    "3||x||_1 - 2||x||_1": cp.norm1,
}


@pytest.mark.parametrize("penalty", PENALTIES)
def test_a_kink_keeps_the_optimum_that_cvxpy_finds_by_hand(penalty):
    x = cp.Variable(4)
    objective = cp.sum_squares(x - f) + PENALTIES[penalty](x)
    expected = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    problem = qpdsl.parse(f"min_x ||x - f||^2 + ({penalty})", **DATA)
    result = problem.solve()
    assert result.objective == pytest.approx(expected, abs=1e-6)
    assert list(result.values) == ["x"]
    assert problem.check().ok


@pytest.mark.parametrize("seed", range(25))
def test_random_convex_models_agree_with_the_cvxpy_route(seed):
    report = Problem.from_model(ConvexModel(seed).model()).check()
    assert report.ok
    assert report.to_dict()["status"] in ("optimal", "infeasible")


def test_linear_kinks_need_no_cone_and_a_bound_on_one_needs_no_variable():
    form = qpdsl.parse("min x^2 + |y| s.t. |x + y| <= 4, 3 >= max(x, 2y)").standard_form()
    assert (form.variables, form.dims["q"]) == (["x", "y", "t1"], [])
    assert form.G.tolist() == [
        [1, 1, 0],
        [-1, -1, 0],
        [1, 0, 0],
        [0, 2, 0],
        [0, 1, -1],
        [0, -1, -1],
    ]


def test_a_squared_absolute_value_is_a_square():
    assert qpdsl.parse("min 2x^2 - |x|^2").standard_form().P.tolist() == [[2]]


def test_a_labelled_bound_has_one_shadow_price():
    result = qpdsl.parse("min (x + 5)^2 s.t. cap: |x| <= 2").solve()
    assert result.shadow_prices["cap"] == pytest.approx(-6)


def test_a_scalar_kink_below_a_vector_is_below_every_entry():
    result = qpdsl.parse("max_x w'x s.t. max(x) <= c", w=[1, 1, 1], c=[1, 2, 3]).solve()
    assert result.objective == pytest.approx(3)


def test_added_variables_take_names_that_are_free():
    assert qpdsl.parse("min |t1| + |s|").standard_form().variables == ["s", "t1", "u1", "u2"]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("max |x - 3| s.t. 0 <= x <= 5", "|x - 3|"),
        ("min x s.t. |x| >= 1", "|x|"),
        ("min x s.t. |x| = 1", "|x|"),
        ("min min(x, y) s.t. x, y >= 0", "min(x, y)"),
        ("min_x sum_i f_i |x_i|", "|x_i|"),
        ("min_x f' abs(x)", "abs(x)"),
        ("min (|x| - 1)^2", "|x| - 1"),
        ("min max(x, y)^2", "max(x, y)"),
        ("min sqrt(x) s.t. x >= 1", "sqrt(x)"),
        ("min y |x| s.t. y >= 1", "y |x|"),
        ("min |x| - 2|x|", "|x|"),
    ],
)
def test_a_nonconvex_kink_is_named_with_its_place(text, place):
    problem = qpdsl.parse(text, f=f)
    assert problem.solve().status == "nonconvex"
    with pytest.raises(qpdsl.QpdslError) as caught:
        problem.standard_form()
    assert text[slice(*caught.value.span)].strip("()") == place.strip("()")
    assert problem.check().ok


def test_the_data_decides_whether_a_weight_is_convex():
    problem = qpdsl.parse("min_x (x - 1)^2 + lambda |x|")
    statuses = [problem.with_data(lambda_=weight).solve().status for weight in (1, 0, -1)]
    assert statuses == ["optimal", "optimal", "nonconvex"]


def test_without_data_each_unknown_weight_is_assumed_nonnegative():
    text = "min_x (C/n) sum_{i=1}^n w_i |x_i| + (1 - tau) max(x)"
    assumptions = map(expression_text, qpdsl.parse(text).rewritten.assumptions)
    assert {"C", "1 − τ"} < set(assumptions)
