"""Statements against matrices worked out by hand."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.linalg import toeplitz

import qpdsl
from qpdsl.ir.standard_form import dense
from tests.lowering.memory import peak_memory

RNG = np.random.default_rng(0)
v, M = RNG.normal(size=4), RNG.normal(size=(4, 4))
I, ONES = np.eye(4), np.ones((4, 4))
TUTORIAL = """min 1/2 x1^2 + x2^2 - x1 x2 - 2x1 - 6x2
s.t. x1 + x2 <= 2, -x1 + 2x2 <= 2, 2x1 + x2 <= 3, x1, x2 >= 0"""


def form_of(text, **data):
    return qpdsl.parse(text, **data).standard_form()


def test_rows_follow_the_text_with_greater_than_turned_round():
    form = form_of(TUTORIAL)
    assert form.P.tolist() == [[1, -1], [-1, 2]] and form.q.tolist() == [-2, -6]
    assert form.G.tolist() == [[1, 1], [-1, 2], [2, 1], [-1, 0], [0, -1]]
    assert form.h.tolist() == [2, 2, 3, 0, 0] and not np.signbit(form.h).any()
    assert form.A.shape == (0, 2) and form.b.shape == (0,)


@pytest.mark.parametrize(
    "text, spared",
    [
        ("min_x sum_{i=1}^9 (x_i - i)^2 s.t. x'x <= 4, x_i <= x_j for i < j", "scipy"),
        ("min x1^2 + x2^2 s.t. x1 + x2 >= 1", "qpdsl.evaluation.values"),
    ],
)
def test_a_small_problem_imports_only_what_it_needs(text, spared):
    script = f"import sys, qpdsl; qpdsl.parse({text!r}).standard_form(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "qpdsl.lowering.assembly" in modules and spared not in modules


def test_a_maximum_is_negated_but_its_constant_is_not():
    form = form_of("max 7 + x - x^2")
    assert (form.sign, form.offset, form.P.item(), form.q.item()) == (-1, 7, 2, -1)


LOWER = np.tril(toeplitz(v))
WINDOW = np.eye(3, 4) + np.eye(3, 4, 1)
HALF_HESSIANS = {
    "x'Mx": (M + M.T) / 2,
    "x'(M'M + I/2)x": M.T @ M + I / 2,
    "x' diag(v) x": np.diag(v),
    "x' (M'M)^{-1} x": np.linalg.inv(M.T @ M),
    "(v'x)^2": np.outer(v, v),
    "(1'x)^2 + 0 v'x": ONES,
    "sum_{i,j} (M_{ij}^2 M_{ji}^2 + δ_{ij}) x_i x_j": (M * M.T) ** 2 + I,
    "sum_{i<j} (x_i - x_j)^2 + 0 v'x": 4 * I - ONES,
    "sum_{i=1}^4 (sum_{j=1}^i x_j)^2": np.tri(4).T @ np.tri(4),
    "sum_{i=1}^4 (sum_{j=1}^i v_{i-j+1} x_j)^2": LOWER.T @ LOWER,
    "sum_{i=1}^4 sum_{j=1}^{i-1} x_i x_j / (i - j)": toeplitz([0, 1, 1 / 2, 1 / 3]) / 2,
    "sum_{i: v_i > 0} x_i^2 + 0 v'x": np.diag(v > 0) * 1.0,
    "sum_{i=1}^3 (sum_{j=i}^{i+1} v_j x_j)^2": WINDOW.T @ WINDOW * np.outer(v, v),
    "sum_{i=1}^3 i (sum_{j=0}^1 x_{i+j})^2": WINDOW.T * [1, 2, 3] @ WINDOW,
    "sum_{i=1}^4 x_i x_{5-i}": I[::-1],
}


@pytest.mark.parametrize("objective", HALF_HESSIANS)
def test_the_hessian(objective, storage):
    form = form_of(f"min_x {objective}", v=v, M=M)
    np.testing.assert_allclose(dense(form.P), 2 * HALF_HESSIANS[objective], 1e-9, 1e-12)


def test_a_feature_map_has_the_kernel_as_its_gram_matrix():
    text = "min_w ||w||^2 s.t. w'φ(x_i) <= 1 where K(u, v) = (u'v + 1)^2"
    G = form_of(text, x=M).G
    np.testing.assert_allclose(G @ G.T, (M @ M.T + 1) ** 2, 1e-9)


def test_an_outer_condition_guards_an_inner_limit():
    form = form_of("min_x sum_{i=1..3, i != 3} sum_{j=1}^{p_{i+1}} x_j", p=[9, 1, 2])
    assert form.q.tolist() == [2, 1]


def test_a_variable_may_start_at_zero():
    form = form_of("min_x sum_{k=0}^2 x_k^2 s.t. x_{k+1} = 2 x_k for k = 0..1\n x_0 = 1")
    assert form.variables == ["x[0]", "x[1]", "x[2]"]
    assert form.A.tolist() == [[-2, 1, 0], [0, -2, 1], [1, 0, 0]]


def test_sparse_data_stays_sparse_and_is_not_changed():
    W = sp.random_array((200_000, 200_000), density=1e-5, format="csr", rng=0)
    t, before = RNG.random(200_000), W.copy()
    form = form_of("min_x sum_{i,j} W_{ij} (t_i - t_j)^2 x_i x_j s.t. 2 W x <= 1", W=W, t=t)
    rows, columns = W.nonzero()
    half = sp.csr_array((W.data * (t[rows] - t[columns]) ** 2, (rows, columns)), shape=W.shape)
    assert abs(form.P - half - half.T).max() < 1e-15 and (form.G != 2 * W).nnz == 0
    assert (before != W).nnz == 0 and not np.shares_memory(form.G.data, W.data)


N = 30_000
BAND = sp.diags_array([1.0] * 3, offsets=[0, 1, 2], shape=(N - 2, N), format="csr")


@pytest.mark.parametrize(
    "window",
    [
        "sum_{j=i}^{i+2} x_j",
        "sum_{j=0}^2 x_{i+j}",
        "sum_{j=1..n, |j - c_i| <= 1} x_j",
        "sum_{j: B_{ij} > 0} x_j",
        "sum_{k: s_k = i} x_{t_k}",
        "sum_k δ_{s_k, i} x_{t_k}",
    ],
)
def test_a_few_entries_a_row_never_cost_a_square(window):
    s, t = BAND.nonzero()
    data = {"n": N, "B": BAND, "s": s + 1, "t": t + 1, "c": np.arange(2, N)}
    text = f"min_x sum_{{i=1}}^{{n-2}} ({window})^2 + sum_{{j=1}}^n x_j"
    form = form_of(f"{text} s.t. {window} <= 1 for i = 1..n-2", **data)
    assert (form.G != BAND).nnz == 0 and (form.P != 2 * BAND.T @ BAND).nnz == 0


@pytest.mark.parametrize("pairs", ["sum_{i<j}", "sum_{i=1}^n sum_{j=i+1}^n"])
def test_a_triangle_of_sparse_data_is_tested_only_at_its_nonzeros(pairs):
    W = sp.random_array((N, N), density=3 / N, format="csr", rng=0)
    upper = sp.triu(W, 1)
    assert (upper + upper.T != form_of(f"min_x {pairs} W_{{ij}} x_i x_j", W=W).P).nnz == 0


def test_the_square_of_a_wide_window_never_stores_its_products():
    text, h = "min_x sum_{i=1}^{3000} (sum_{j=1}^{60} h_j x_{i+j-1})^2", RNG.normal(size=60)
    D = sp.diags_array(h, offsets=range(60), shape=(3000, 3059))
    assert abs(form_of(text, h=h).P - 2 * D.T @ D).max() < 1e-12
    assert peak_memory(lambda: form_of(text, h=h)) < 3000 * 60**2 * 8 / 2


@pytest.mark.parametrize(
    "objective",
    ["1/3 x1 + 1/3 x1 - 2/3 x1 + 0 x2", "sum_{i=1}^2 0.1 x_i + 0.2 x_1 - 0.3 x_1"],
)
def test_what_cancels_is_a_true_zero(objective):
    assert form_of(f"min_x {objective}").q[0] == 0


def test_typed_numbers_have_an_exact_form():
    exact = form_of("max x/3 - c x^2 + 1/7 s.t. 0.1 x <= 2/3 where c = 1/6").exact()
    assert (exact.P.item(), exact.q.item()) == (Fraction(1, 3), Fraction(-1, 3))
    assert (exact.G.item(), exact.h.item()) == (Fraction(1, 10), Fraction(2, 3))
    assert exact.offset == Fraction(1, 7)


@pytest.mark.parametrize(
    "text", ["min sqrt(2) x^2", "min_x x'x + v'x", "min x s.t. x^2 <= 2", "min sum_{i=1}^999 x_i^2"]
)
def test_roots_measurements_and_large_problems_have_none(text):
    assert form_of(text, v=v).exact() is None


def test_an_entry_knows_the_terms_behind_it():
    text = "min (x - y)^2 + 3 x y + 5 y"
    form = form_of(text)

    def behind(i, j):
        return [(text[slice(*span)].strip("+ "), value) for span, value in form.contributions(i, j)]

    assert behind(0, 1) == behind(1, 0) == [("(x - y)^2", -2), ("3 x y", 3)]
    assert behind(0, 0) == [("(x - y)^2", 2)]
    assert behind(1, None) == [("5 y", 5)]


def test_rows_know_their_constraint_and_their_points():
    form = form_of("min_x x'x s.t. order: x_i >= x_j for i < j\n cap: v <= x", v=v[:3])
    order, cap = form.layout.inequalities
    assert (order.label, order.indices, order.start, order.stop) == ("order", ("i", "j"), 0, 3)
    assert [each.tolist() for each in order.points()] == [[1, 1, 2], [2, 3, 3]]
    assert (order.negated, order.bound_sign) == (True, -1)
    assert (cap.indices, cap.negated, cap.bound_sign) == (("",), False, -1)


def test_labels_name_columns_and_rows():
    form = form_of("max_w mu'w s.t. w_i <= 1", mu={"Gold": 1, "Oil": 2})
    assert form.variables == ["w[Gold]", "w[Oil]"]
    assert form.layout.inequalities[0].points()[0].tolist() == ["Gold", "Oil"]


def test_rows_with_an_infinite_bound_are_dropped(storage):
    form = form_of("min_x x'x s.t. l <= x <= u", l=[-np.inf, 0, 1], u=[2, np.inf, np.inf])
    assert dense(form.G).tolist() == [[0, -1, 0], [0, 0, -1], [1, 0, 0]]
    assert form.h.tolist() == [0, -1, 2]
    rows = [(each.start, each.points()[0].tolist()) for each in form.layout.inequalities]
    assert rows == [(0, [2, 3]), (2, [1])]


REFUSED = [
    "min_x x'x\ns.t. x >= u",
    "min_x x'x\ns.t. x = u",
    "min_x x'x\ns.t. u'x <= 1",
    "min_x x'x\n + u'x",
    "min_x x'x\n + sum_i u_i x_i^2",
    "min_x sum_{i=1}^n x_i\n + (sum_{i=1}^n x_i)^2",
    "min_x sum_{i=1}^n x_i\ns.t. x_i + x_j <= 1 for i = 1..n, j = 1..n",
    "min_x sum_{i=1}^n x_i\ns.t. sum_{j=1}^n x_j <= i for i = 1..n",
]


@pytest.mark.parametrize("text", REFUSED)
def test_what_is_not_finite_or_too_large_is_refused_at_its_place(text, snapshot):
    with pytest.raises(qpdsl.QpdslError) as caught:
        form_of(text, u=[1, np.inf], n=100_000)
    assert caught.value.line == 2
    assert str(caught.value) == snapshot


@pytest.mark.parametrize("text", [f"min sum_{{i=1}}^{{{10**24}}} x_i^2", "min x_{1e308+1e308}"])
def test_a_size_beyond_any_machine_integer_is_refused(text):
    with pytest.raises(qpdsl.QpdslError, match="too large"):
        form_of(text)
