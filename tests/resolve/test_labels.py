import itertools

import numpy as np
import pandas as pd
import pytest

import qpdsl

ASSETS = ["Gold", "Oil", "Tea"]
MU = np.array([1.0, 2, 4])
SIGMA = np.array([[3.0, 1, 0], [1, 4, 1], [0, 1, 5]])


@pytest.mark.parametrize("text", ["min w'Σw - μ'w", "min Σ_i Σ_j Σ_ij w_i w_j - Σ_i μ_i w_i"])
@pytest.mark.parametrize("order", list(itertools.permutations(ASSETS)))
def test_labelled_data_in_any_order_gives_one_answer(text, order):
    sigma = pd.DataFrame(SIGMA, ASSETS, ASSETS).loc[list(order), list(order[::-1])]
    w = qpdsl.parse(text, Sigma=sigma, mu=pd.Series(MU, ASSETS)).solve()["w"]
    assert [w[name] for name in ASSETS] == pytest.approx(np.linalg.solve(2 * SIGMA, MU))


def test_a_square_table_with_only_a_header_has_its_rows_in_that_order():
    order = [2, 0, 1]
    sigma = pd.DataFrame(SIGMA[np.ix_(order, order)], columns=[ASSETS[k] for k in order])
    w = qpdsl.parse("min -μ'w + w'Σw", Sigma=sigma, mu=pd.Series(MU, ASSETS)).solve()["w"]
    assert [w[name] for name in ASSETS] == pytest.approx(np.linalg.solve(2 * SIGMA, MU))


def test_data_that_meet_only_through_a_variable_are_aligned():
    data = {"c": {"Gold": 1, "Oil": 2}, "cap": {"Oil": 20, "Gold": 10}}
    x = qpdsl.parse("max c'x s.t. x_i <= cap_i", **data).solve()["x"]
    assert (x["Gold"], x["Oil"]) == pytest.approx((10, 20))


@pytest.mark.parametrize(
    "bound",
    [
        'x["Oil"] <= 0',
        "x_Oil <= 0",
        "x_i <= 0, i ∈ S",
        'x_i <= 0 for all i with kind_i = "fuel"',
        'x_i <= 0, i ∈ {"Oil"}',
    ],
)
def test_entries_are_named_by_label(bound):
    data = {
        "c": dict(zip(ASSETS, MU, strict=True)),
        "S": ["Oil"],
        "kind": ["metal", "fuel", "food"],
    }
    x = qpdsl.parse(f"min sum_i (x_i - c_i)^2 s.t. {bound}", **data).solve()["x"]
    assert [x[name] for name in ASSETS] == pytest.approx([1, 0, 4])
