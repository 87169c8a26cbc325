"""How symbols, scripts, brackets and numbers are read. Expected trees are written by hand."""

from fractions import Fraction

import pytest

from qpdsl.diagnostics import Source
from qpdsl.ir import tree
from qpdsl.syntax.parser import parse_definitions
from tests.syntax.sketch import lines


def only(text):
    ((item,),) = parse_definitions(Source(text))
    return item


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            "x_{1}",
            ["x_1", "x_{1}", "x₁", "𝑥₁", "х_1", "ｘ_１", "x<sub>1</sub>", r"{\bf x}_1", "x_(1)"],
        ),
        ("xi", ["ξ", r"\xi", "xi", "𝜉", r"\boldsymbol{\xi}"]),
        ("epsilon", ["ε", "ϵ", r"\varepsilon", r"\epsilon"]),
        ("xi1", ["ξ1", r"\xi1", "xi\u200b1"]),
        ("x'", ["x'", "x′", "x’", "x.T", "x.'", r"x^\top", r"x^{\prime}", r"x^{\intercal}"]),
        ("xᵀ", ["x^T", "xᵀ", "x^{T}", r"x^{\mathsf{T}}", r"x^\mathrm{T}", r"x^{\rm T}"]),
        ("x^{2}", ["x^2", "x**2", "x²", "x^{2}", "x.^2", "x ^ { 2 }"]),
        ("P^{‹-1›}", ["P^-1", "P^{-1}", "P⁻¹"]),
        ("x_{i}", ["x^{(i)}", "x⁽ⁱ⁾", "xᵢ"]),
        ("x_{i}_{j}", ["x^{(i)}_j", "x_j^{(i)}"]),
        ("x_{i, j}", ["x_{i,j}", "xᵢ,ⱼ"]),
        ("u_{min}", ["u_min", r"u_{\rm min}", r"u_\min", r"u_\text{min}"]),
        ("xi.star", ["ξ^*", "ξ*", r"\xi^{*}", r"\xi^\star", r"\xi^{\ast}"]),
        ("y.hat_{i}", [r"\hat y_i", r"\hat{y}_i", "ŷᵢ", "y\u0302_i", r"\widehat{y}_{i}"]),
        ("R.plus", ["ℝ₊", "R_+", r"\mathbb{R}_{\ge 0}"]),
        ("1/2", ["0.5", ".5", "½", "5e-1", "0{,}5", "０.５"]),
        ("10000", [r"10\,000", "10\u202f000", "1E4", "1.e4"]),
        ("inf", ["∞", "inf", "Inf", r"\infty"]),
        ("1", ["𝟏", r"\mathbf{1}", r"\mathbb 1"]),
        ("frac<1, 2>", [r"\frac12", r"\frac{1}{2}", r"\tfrac 1 2", r"{1 \over 2}"]),
        ("sqrt<x_{i}>", ["√x_i", r"\sqrt{x_i}"]),
        ("abs<x>", ["|x|", "| x |", r"\left|x\right|", r"\lvert x \rvert", r"\abs{x}"]),
        ("norm<x>_{2}^{2}", ["||x||_2^2", "‖x‖₂²", r"\|x\|_2^2", r"\norm{x}_2^2"]),
        ("norm<x>_{inf}", ["||x||_inf", "‖x‖∞", r"\lVert x \rVert_\infty"]),
        ("inner<u, v>", ["<u, v>", "⟨u,v⟩", r"\langle u, v \rangle", r"\left< u, v \right>"]),
        ("‹u·v›", ["u·v", "u ⋅ v", "u . v", "u.v", "u @ v", r"u \cdot v"]),
        ("‹u*v›", ["u*v", "u × v", r"u \times v", "u ∗ v"]),
        ("‹u - v›", ["u - v", "u − v", "u – v", "u + -v", "u - +v"]),
        ("u <= v", ["u <= v", "u =< v", "u < = v", "u ⩽ v", "u ⪯ v", r"u \leqslant v"]),
        ("sum_{i = 1}^{n}", ["sum_{i=1}^n", "∑ᵢ₌₁ⁿ", r"\sum\limits_{i=1}^{n}", "sum_i=1^n"]),
        (
            "sum_{i, WITH, i != j}",
            ["sum_{i: i != j}", "sum_{i | i ≠ j}", r"\sum_{i \mid i \not= j}"],
        ),
        ("sum_{i = 1, i != j}", [r"\sum_{\substack{i=1 \\ i \ne j}}"]),
        ("i = 1..n", ["i = 1..n", "i = 1:n", "i = 1…n", "i = 1 to n", r"i = \overline{1,n}"]),
        ("i = 1, …, n", ["i = 1,...,n", r"i = 1, \ldots n", "i = 1 . . ., n"]),
        ("x in [0, inf]", ["x ∈ [0, ∞)", "x in [0; inf]", r"x \in \left[0, \infty\right)"]),
        ("i in {1, 2}", ["i in {1, 2}", r"i \in \{1, 2\}", r"i \in {1, 2}"]),
        ('‹w⁀["Gold"]›', ['w["Gold"]', "w['Gold']", "w[“Gold”]"]),
        (
            "matrix[1, ‹-2›; 3, 4]",
            [
                "[1 -2; 3 4]",
                "[1, -2\n 3, 4]",
                "[1. -2.; 3. ...\n 4.;]",
                r"\begin{bmatrix} 1 & -2 \\ 3 & 4 \\ \end{bmatrix}",
                r"\left( \begin{array}{rr} 1 & -2 \\ 3 & 4 \end{array} \right)",
            ],
        ),
    ],
)
def test_all_spellings_give_one_tree(expected, spellings):
    assert {text: lines(text) for text in spellings} == dict.fromkeys(spellings, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a_ix_i", "‹a_{i}⁀x_{i}›"),
        ("a_ijx_j", "‹a_{ij}⁀x_{j}›"),
        ("x_kQx_k", "‹x_{k}⁀Qx_{k}›"),
        ("x_1x_2", "‹x_{1}⁀x_{2}›"),
        ("x_10", "x_{10}"),
        ("x^2y", "‹x^{2}⁀y›"),
        ("x^THx", "‹xᵀ⁀Hx›"),
        (r"\sum_i^nx_i", "‹sum_{i}^{n}⁀x_{i}›"),
        (r"\mu + A_ix", "‹mu + ‹A_{i}⁀x››"),
        ("xi_star_i", "xi_{star}_{i}"),
        ("cost_at_home", "cost_{at}_{home}"),
        ("x_lb_i", "x_{lb}_{i}"),
        ("q_in + c_{for}", "‹q_{in} + c_{for}›"),
        ("x^(i)", "x^{(i)}"),
        ("e^{(t)}", "e^{(t)}"),
        (r"\sum_i^{(n)}", "sum_{i}^{(n)}"),
        ("x^+ - x^-", "‹x.plus - x.minus›"),
        ("A^{-T}", "A^{‹-1›}ᵀ"),
        ("w^{*T}", "w.starᵀ"),
    ],
)
def test_a_script_reaches_as_far_as_a_reader_takes_it(text, expected):
    assert lines(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", "‹-x^{2}›"),
        ("1/2x", "‹1/2⁀x›"),
        ("f(x)^2 y", "‹f⁀(x)^{2} y›"),
        ("2*-x", "‹2*‹-x››"),
        ("a mod b", "‹a mod b›"),
        ("νρ", "‹nu⁀rho›"),
        ("λ𝟏'x", "‹lambda⁀1'⁀x›"),
        ("||x| - 1|", "abs<‹abs<x> - 1›>"),
        ("|x||y|", "‹abs<x>⁀abs<y>›"),
        ("y <w, x> >= 1", "‹y inner<w, x>› >= 1"),
        ("sum_{i<j, k>1}", "sum_{i < j, k > 1}"),
        ("2 {x + y}", "‹2 {‹x + y›}›"),
        (r"\sum_i {a_i + b_i}", "‹‹sum_{i} a_{i}› + b_{i}›"),
        ("x1 + x2 ... + xn", "‹x1 + x2 + … + xn›"),
        ("free + st + 2 s/c", "‹free + st + ‹2 s/c››"),
    ],
)
def test_operators_and_brackets_nest(text, expected):
    assert lines(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a* b", "‹a*b›"),
        ("(a - a*) + a* b", "‹(‹a - a.star›) + ‹a.star b››"),
        ("K*(u, v)", "‹K.star⁀(u, v)›"),
        ("K*(u + v)", "‹K*(‹u + v›)›"),
        ("φ*(x_i)", "‹phi.star⁀(x_{i})›"),
    ],
)
def test_a_star_multiplies_unless_it_marks(text, expected):
    assert lines(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1 -2]", "matrix[1, ‹-2›]"),
        ("[1 - 2]", "[‹1 - 2›]"),
        ("[1, 2,]", "[1, 2]"),
        ("[[1, 2],\n [3, 4]]", "[[1, 2], [3, 4]]"),
        ("[[1 2]\n [3 4]]", "matrix[matrix[1, 2]; matrix[3, 4]]"),
        ("[x y]'", "matrix[x, y]'"),
        ("[2 x + 1]^2", "[‹‹2 x› + 1›]^{2}"),
        ("sum_i [a_i x_i]", "‹sum_{i} [‹a_{i} x_{i}›]›"),
        ("x[3 k]", "‹x⁀[‹3 k›]›"),
        ("np.array([1, 2])", "([1, 2])"),
    ],
)
def test_square_brackets_are_a_matrix_only_where_they_must_be(text, expected):
    assert lines(text) == expected


def test_numbers_are_exact_and_keep_their_spelling():
    assert only("0.1").value == Fraction(1, 10)
    assert only("⅓").value == Fraction(1, 3)
    assert (only("2e1").value, only("2e1").text) == (20, "2e1")


def test_a_name_is_whole_only_if_it_cannot_be_several_symbols():
    assert all(only(text).whole for text in ("α", r"\alpha", r"\text{cost}", "∑", r"\sum"))
    assert not any(only(text).whole for text in ("xi", "sum", "Ax", r"\mathbf{Ax}"))


def test_spans_are_those_of_the_text_as_written():
    text = "𝑥\u200b₁ + \\frac{a}{2} \\hat{y} ≤ ３"
    relation = only(text)
    assert isinstance(relation, tree.Relation)
    first, product = relation.operands[0].terms
    spans = [first.span, product.factors[0].span, *relation.places, relation.operands[1].span]
    assert [text[start:end] for start, end in spans] == ["𝑥\u200b₁", "\\frac{a}{2}", "≤", "３"]
