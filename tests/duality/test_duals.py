"""A dual has the optimal value of its primal, which cvxpy finds by a route of its own."""

import numpy as np
import pandas as pd
import pytest

import qpdsl
from tests.duality.primals import PRIMALS, data_for
from tests.duality.random_primals import holds_for

QP = "min_x ½ x'P x + q'x s.t. G x <= h"
QP_DATA = {"q": [1, -2], "G": [[1, 1], [-1, 0], [0, -1]], "h": [1, 2, 2]}


def reference(problem):
    return problem.to_cvxpy().solve(solver="CLARABEL")


@pytest.mark.parametrize("name", PRIMALS)
def test_the_dual_printed_without_data_has_the_optimum_of_the_primal(name):
    text = PRIMALS[name]
    data = data_for(text)
    read_back = qpdsl.parse(str(qpdsl.parse(text).dual()), **data)
    best = reference(qpdsl.parse(text, **data))
    assert read_back.solve().objective == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("name", [name for name in PRIMALS if "ball" not in name][::2])
def test_the_way_back_leads_to_an_optimum_of_the_primal(name):
    problem = qpdsl.parse(PRIMALS[name], **data_for(PRIMALS[name], seed=1, n=8))
    result, checked = problem.dual().solve(), problem.to_cvxpy()
    for variable in checked.variables():
        variable.value = np.reshape(result.primal[variable.name()], variable.shape)
    assert checked.objective.value == pytest.approx(result.objective, abs=1e-6)
    assert all(np.max(each.violation(), initial=0) < 1e-6 for each in checked.constraints)


@pytest.mark.parametrize("seed", range(6))
def test_random_indexed_problems(seed):
    assert holds_for(seed)


@pytest.mark.parametrize("name", ["portfolio", "control", "non-negative least squares"])
def test_the_dual_with_inverses_reads_back_from_latex(name):
    text = PRIMALS[name]
    data, dual = data_for(text), qpdsl.parse(text).dual(definite=True)
    assert "^{-1}" in dual.to_latex()
    best = reference(qpdsl.parse(text, **data))
    assert qpdsl.parse(dual.to_latex(), **data).solve().objective == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("P", [[[2, 1], [1, 2]], [[1, 1], [1, 1]], [[2, 3], [-1, 2]]])
def test_data_that_is_singular_or_asymmetric_gets_a_dual_without_its_inverse(P):
    dual = qpdsl.parse(QP).dual(definite=True).with_data(P=P, **QP_DATA)
    assert ("P⁻¹" in str(dual)) == (P == [[2, 1], [1, 2]])
    assert dual.solve().objective == pytest.approx(
        qpdsl.parse(QP, P=P, **QP_DATA).solve().objective
    )


def test_a_negative_penalty_that_leaves_the_objective_convex_has_a_dual():
    problem = qpdsl.parse("min_w ||A w - z||^2 + λ||w||^2", **data_for("") | {"lambda": -0.1})
    assert problem.dual().solve().objective == pytest.approx(problem.solve().objective)


def test_a_matrix_that_the_dual_does_not_use_is_not_taken_for_a_misspelt_size():
    dual = str(qpdsl.parse("min_u Σ_{i=1}^q (u_i - z_i)^2 s.t. u_i >= 0").dual())
    assert qpdsl.parse(dual, z=[1, -2], Q=np.eye(2)).solve().objective == pytest.approx(4)


@pytest.mark.parametrize("term", ["x", "x^2"])
def test_fractions_may_add_up_to_more_digits_than_python_prints(term):
    divisors = range(10**14, 10**14 + 450)
    terms = " + ".join(f"{term}/{k}" for k in divisors)
    dual = qpdsl.parse(f"min_x C x^2 + 10^12 ({terms}) s.t. x >= 1").dual()
    best = 1 + sum(1e12 / k for k in divisors)
    assert qpdsl.parse(str(dual), C=1).solve().objective == pytest.approx(best)


def test_a_weight_of_zero_is_not_divided_by():
    text = "min_u Σ_i p_i u_i^2 - u_i s.t. u_i <= 2"
    dual = qpdsl.parse(text).dual()
    assert dual.assumptions == ["p_i > 0,  i = 1, …, n"]
    assert dual.with_data(p=[1, 0]).solve().objective == pytest.approx(-0.25 - 2)


@pytest.mark.parametrize("n", [2, 3, 4])
def test_sizes_too_small_for_the_ranges_are_derived_anew(n):
    text, z = PRIMALS["convex in absolute error"], [0, 3, 1, 5][:n]
    assert qpdsl.parse(text).dual().assumptions == ["n ≥ 4"]
    problem = qpdsl.parse(text, z=z)
    assert problem.dual().solve().objective == pytest.approx(problem.solve().objective, abs=1e-8)


@pytest.mark.parametrize("u", [0.5, [0.5, 0.6, 0.1]])
def test_a_bound_may_come_as_a_number_or_a_vector(u):
    text = "min_w w'P w - c'w s.t. sum(w) = 1, 0 <= w <= u"
    data = {"P": np.eye(3), "c": [2, 0.2, 0.1], "u": u}
    read_back = qpdsl.parse(str(qpdsl.parse(text).dual()), **data)
    assert read_back.solve().objective == pytest.approx(reference(qpdsl.parse(text, **data)))


@pytest.mark.parametrize("b", [2, [2, 3]])
@pytest.mark.parametrize(
    "text",
    [
        "max_x c'x s.t. A x <= b, x >= 0",
        "max_x c'x s.t. A x - b <= 0, x >= 0",
        "max_x c'x s.t. -b <= A x <= b",
        "min_x ||x||^2 s.t. A x >= b",
        "min_x ||x||^2 s.t. A x = b",
        "min_x ||A x - b||^2 + ||x||_1",
    ],
)
def test_what_stands_beside_a_matrix_may_come_as_a_number_or_a_vector(text, b):
    data = {"A": [[1, 2], [3, 1]], "c": [1, 1], "b": b}
    read_back = qpdsl.parse(str(qpdsl.parse(text).dual()), **data)
    assert read_back.solve().objective == pytest.approx(reference(qpdsl.parse(text, **data)))


def test_a_vector_that_the_primal_takes_for_a_row_is_not_read_back_as_a_column():
    text = str(qpdsl.parse("min_x ||x||^2 s.t. A x >= b").dual())
    assert qpdsl.parse(text, A=[[1, 2]], b=5).solve().objective == pytest.approx(5)
    with pytest.raises(qpdsl.QpdslError):
        qpdsl.parse(text, A=[1, 2], b=5).solve()


def test_a_number_for_a_vector_is_refused_where_it_would_change_the_dual():
    text = str(qpdsl.parse("min_u ||u - z||^2 s.t. sum(u) = 1, u >= 0, u ∈ R^3").dual())
    with pytest.raises(qpdsl.QpdslError):
        qpdsl.parse(text, z=0.5).solve()


@pytest.mark.parametrize(
    ("name", "data"),
    [("convex in absolute error", {"z": [0, 3, 1]}), ("lasso", data_for("") | {"lambda": -1})],
)
def test_what_a_dual_assumes_is_tested_when_it_is_read_back(name, data):
    dual = qpdsl.parse(PRIMALS[name]).dual()
    for text in (str(dual), dual.to_latex()):
        with pytest.raises(qpdsl.QpdslError, match="does not meet"):
            qpdsl.parse(text, **data)


@pytest.mark.parametrize("g", [[0, 1, 2], [3, 5, 4]])
def test_subscripts_that_do_not_start_at_one_get_a_dual_of_their_own(g):
    text = "min_v Σ_i (v_{g_i} - z_i)^2 + Σ_k v_k^2 s.t. Σ_k v_k = 9"
    dual, data = qpdsl.parse(text).dual(), {"g": g, "z": [1, 2, 3]}
    with pytest.raises(qpdsl.QpdslError, match="does not meet"):
        qpdsl.parse(str(dual), **data)
    best = reference(qpdsl.parse(text, **data))
    assert dual.with_data(**data).solve().objective == pytest.approx(best)


def test_a_third_class_is_assumed_away_only_if_the_data_has_none():
    text = """min_{w,ξ} ½||w||^2 + C Σ_{i: y_i = 1} ξ_i + λ Σ_{i: y_i = -1} ξ_i
        s.t. z_i w'x_i >= 1 - ξ_i, ξ_i >= 0"""
    dual, data = qpdsl.parse(text).dual(), data_for("") | {"y": [1, 0, -1] * 3}
    assert dual.assumptions == ["y_i ∈ {−1, 1},  i = 1, …, n"]
    best = reference(qpdsl.parse(text, **data))
    assert dual.with_data(**data).solve().objective == pytest.approx(best)


def test_an_edge_that_is_listed_twice_still_has_one_variable():
    data = data_for("") | {"F": [[1, 2], [2, 3], [1, 2]]}
    problem = qpdsl.parse(PRIMALS["a slack for each pair"], **data)
    assert problem.dual().solve().objective == pytest.approx(reference(problem))


def test_the_way_back_gives_the_radius_and_the_slacks():
    problem = qpdsl.template("two-class-svdd-primal", **data_for(""), C1=0.3, C2=0.4, kernel="rbf")
    direct, primal = problem.solve(), problem.dual().solve().primal
    for name in ("a", "R", "xi"):
        assert primal[name] == pytest.approx(direct[name], abs=1e-6)


def test_a_ball_whose_slacks_cost_just_enough_has_radius_zero():
    x = data_for("")["x"]
    result = qpdsl.template("svdd-primal").dual().with_data(x=x, C=1 / len(x)).solve()
    assert result.objective == pytest.approx(x.var(axis=0).sum())
    assert result.primal["a"] == pytest.approx(x.mean(axis=0))


def test_families_for_different_classes_share_a_multiplier():
    dual = qpdsl.parse(PRIMALS["a constraint for each class"], **data_for("")).dual()
    assert len(dual.standard_form().q) == 9


def test_a_gram_matrix_stands_for_the_kernel():
    data = data_for("")
    gram = {"K": data["x"] @ data["x"].T, "y": data["y"], "C": 1}
    primal = qpdsl.template("svc-primal", x=data["x"], y=data["y"], C=1).solve()
    result = qpdsl.template("svc-primal", **gram).dual().solve()
    assert result.primal["b"] == pytest.approx(primal["b"])


def test_the_primal_values_keep_labels_and_named_expressions():
    text = "min_w Σ_i (w_i - m_i)^2 s.t. w_i >= 0, Σ_i w_i = 1 where size = Σ_i w_i^2"
    result = qpdsl.parse(text, m=pd.Series({"a": 0.5, "b": 1.0, "c": -3})).dual().solve()
    assert dict(result.primal["w"]) == pytest.approx({"a": 0.25, "b": 0.75, "c": 0})
    assert result.primal["size"] == pytest.approx(0.625)


def test_written_out_variables_are_gathered():
    result = qpdsl.parse(PRIMALS["scalars"]).dual().solve()
    assert result.primal["x"] == pytest.approx([2, 6])


def test_the_dual_of_the_dual_of_a_linear_program_is_the_program():
    twice = qpdsl.parse("min_x c'x s.t. A x = b, x >= 0").dual().dual()
    assert str(twice).splitlines() == ["min_β  Σ_{i=1}^n c_i β_i", "s.t.   Aβ = b", "       β ≥ 0"]
