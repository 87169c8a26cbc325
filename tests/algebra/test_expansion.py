"""The terms of the normal form, as text."""

import pytest

import qpdsl
from qpdsl.algebra import polynomials
from qpdsl.algebra.expansion import normal_form
from qpdsl.ir import expressions as e
from qpdsl.render.statement import expression_text


def shown(polynomial):
    return [
        " ".join(
            [
                str(term.coefficient),
                *(f"Σ{name}" for name in term.domain.indices),
                *["if"] * len(term.domain.conditions),
                *map(expression_text, term.factors + term.unknowns),
            ]
        )
        for term in polynomial
    ]


def normal(text):
    return normal_form(qpdsl.parse(text).model)


OBJECTIVES = {
    "min (x - y)^2 + 2 y x": ["1 x x", "1 y y"],
    "max x/3 + x/3 - 2/3 x + y": ["-1 y"],
    "min_x sum_i x_i^2 + 2 x'x + sum_k x_k x_k": ["4 Σi x_i x_i"],
    "min_x sum_{i,j} K_{ij} x_i x_j - sum_{j,i} x_i K_{ji} x_j + sum_i x_i": ["1 Σi x_i"],
    "min_x sum_i (sum_j M_{ij} x_j - d_i)^2": [
        "1 Σi Σj Σk M_ij M_ik x_j x_k",
        "-2 Σi Σj M_ij d_i x_j",
        "1 Σi d_i d_i",
    ],
    "min_x x'(Q + 2I)x": ["1 Σi Σj Q_ij x_i x_j", "2 Σi x_i x_i"],
}


@pytest.mark.parametrize("text", OBJECTIVES)
def test_like_terms_are_collected_and_sums_stay_rolled_up_without_data(text):
    assert shown(normal(text).objective) == OBJECTIVES[text]


def test_a_vector_relation_is_a_family_with_an_index_for_its_axis():
    (family,) = normal("min_x x'x s.t. A x >= b").families
    assert (family.relation, family.domain.indices) == ("<=", ("i",))
    assert shown(family.polynomial) == ["1 b_i", "-1 Σj A_ij x_j"]


@pytest.mark.parametrize(("last", "expected"), [("n", "1 x_i"), ("n-1", "1 if x_i")])
def test_a_delta_leaves_a_condition_only_if_it_may_miss_the_range(last, expected):
    text = f"min_x sum_{{i=1}}^n x_i s.t. sum_{{j=1}}^{{{last}}} δ_{{ij}} x_j <= 0 for i = 1..n"
    assert shown(normal(text).families[0].polynomial) == [expected]


def test_new_indices_avoid_the_symbols_of_the_statement():
    terms = normal("min_x i x'x + j + sum_{t=1}^3 x_t where i = 1, j = 2").objective
    assert terms[0].domain.ranges == (e.Interval("k", *terms[0].unknowns[0].base.shape[0]),)


def test_too_many_terms_are_refused_before_they_are_made():
    count = int((2 * polynomials.MAX_TERMS) ** 0.5) + 1
    with pytest.raises(qpdsl.QpdslError, match="the limit is 1,000,000"):
        normal("min (" + " + ".join(f"x{k + 1}" for k in range(count)) + ")^2")
