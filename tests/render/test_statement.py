import pandas as pd
import pytest

import qpdsl
from qpdsl.ir.standard_form import BLOCKS
from qpdsl.templates.catalogue import NAMES
from tests.render.statements import CONIC, QUADRATIC, assert_blocks, template_data

CASES = QUADRATIC | CONIC
PRINTERS = {"text": str, "latex": qpdsl.Problem.to_latex}

in_each_notation = pytest.mark.parametrize("printed", PRINTERS.values(), ids=list(PRINTERS))


def assert_reads_back(text, problem, data):
    print(text)
    form, again = problem.standard_form(), qpdsl.parse(text, **data).standard_form()
    assert again.variables == form.variables
    assert_blocks([getattr(again, name) for name in BLOCKS], form)
    assert (again.sign, again.offset, again.dims) == (
        form.sign,
        pytest.approx(form.offset),
        form.dims,
    )


@in_each_notation
@pytest.mark.parametrize("name", CASES)
def test_a_printed_problem_reads_back_with_the_same_columns_and_matrices(name, printed):
    text, data = CASES[name]
    problem = qpdsl.parse(text, **data)
    assert_reads_back(printed(problem), problem, data)


@in_each_notation
@pytest.mark.parametrize("name", [name for name in CASES if CASES[name].text[3] == "_"])
def test_a_problem_printed_without_data_is_the_same_once_it_has_data(name, printed):
    text, data = CASES[name]
    assert_reads_back(printed(qpdsl.parse(text)), qpdsl.parse(text, **data), data)


@in_each_notation
@pytest.mark.parametrize("name", NAMES)
def test_every_template_reads_back(name, printed):
    data = template_data(name)
    assert_reads_back(printed(qpdsl.template(name)), qpdsl.template(name, **data), data)


@in_each_notation
@pytest.mark.parametrize(
    "expression",
    [
        "x - (y - x)", "-(x + y)^2 + 3x^2", "(-x)^2", "x/(2a)", "x/2/a", "(x/a)^2", "x * (-2)",
        "2 * 3 * x", "a^(-2) x", "(a^2)^3 x", "2^(a + 1) x", "(-a)^2 x", "(2/3)^a x", "1e-9^a x",
        "2 * e1", "sqrt(2) * 3 * x", "sqrt(a)^3 x", "abs(abs(a) - 4) x", "floor(a/2) x", "pi x",
        "1/(1/a) x", "x * (1/a)", "a * (2) * x", "max(a, 2, -a) x", "0 x", "a^(T + 0) x", "1e30 x",
        "x_ref + y_hat + z_bar + w_tilde + alpha1 + x_{1,2} + xi_star",
    ],
)  # fmt: skip
def test_brackets_and_spaces_keep_the_meaning(expression, printed):
    data = {"a": 3, "T": 2}
    problem = qpdsl.parse(f"min x^2 + y^2 + {expression}", **data)
    assert_reads_back(printed(problem), problem, data)


@in_each_notation
@pytest.mark.parametrize(
    "text",
    [
        "min sum_{t=1}^T x_{t*T}^2",
        "min sum_{i=1}^2 sum_{j=1}^2 (x_{i*j} - 1)^2",
        "min s s.t. 4 >= [T*s; T^2*s]",
        "min s s.t. 4 >= [T*s + 1, -s; 2*|T|*s, max(T, 1)]",
        "min s s.t. 4 >= [s; (sum_{i=1}^2 i)]",
        "min_z z'z s.t. z = B*(2c) where B = [1 2; 3 4], c = [1; 2]",
    ],
)
def test_a_product_is_not_read_back_as_subscripts_entries_or_a_label(text, printed):
    problem = qpdsl.parse(text, T=2)
    assert_reads_back(printed(problem), problem, {"T": 2})


@in_each_notation
@pytest.mark.parametrize(
    "text",
    [
        "min_{w1, w2} sum_j (w1_j^2 + w2_j^2) s.t. c'w1 + c'w2 >= 1",
        "min_x sum_j (x_j - x0_j)^2",
        "min_{s, t} (c'1) t + s s.t. s, t >= 0",
        "min_{x, R} c'x s.t. x - c R <= 1",
    ],
)
def test_a_name_is_not_read_back_as_a_matrix(text, printed):
    data = {"c": [1, 2], "x0": [3, 4]}
    problem = qpdsl.parse(text, **data)
    assert_reads_back(printed(problem), problem, data)


@in_each_notation
def test_a_shape_is_stated_if_a_condition_keeps_subscripts_from_its_ends(printed):
    data = {"c": [2, -1, -3]}
    text = "min_{t, z} t s.t. z in R^3, sum_{i=1..3: c_i > 0} z_{4-i} <= t"
    problem = qpdsl.parse(text, **data)
    assert_reads_back(printed(problem), problem, data)


@in_each_notation
def test_a_label_of_the_data_stays_a_label(printed):
    data = {"mu": pd.Series([1.0, 2, 3], index=["Gold", "Real estate", "R&D"])}
    problem = qpdsl.parse('max mu\'w - w\'w s.t. w["Real estate"] <= 1, w["R&D"] >= 0', **data)
    assert '"Real estate"' in printed(problem)
    assert_reads_back(printed(problem), problem, data)


@in_each_notation
def test_constraints_keep_their_names(printed):
    again = qpdsl.parse(printed(qpdsl.parse(CASES["labels"].text)))
    assert set(again.solve().multipliers) >= {"wood", "floor space", "3"}


@in_each_notation
@pytest.mark.parametrize(
    "label", ["eq c1", "where", "for x", "subject to", "a-b", "2x", "in", "3.1", "原料"]
)
def test_a_label_is_never_read_as_a_keyword_or_a_factor(label, printed):
    problem = qpdsl.parse(rf"min x^2 s.t. x >= 1 \tag{{{label}}}")
    assert [each.label for each in qpdsl.parse(printed(problem)).model.constraints] == [label]


@in_each_notation
def test_a_long_sum_is_broken_into_lines_without_recursion(printed):
    problem = qpdsl.parse("min " + " + ".join(f"(x{k % 9} - {k})^2" for k in range(1200)))
    text = printed(problem)
    assert max(map(len, text.splitlines())) < 250
    assert_reads_back(text, problem, {})


@in_each_notation
def test_how_problems_look(printed, snapshot):
    texts = (printed(qpdsl.parse(text, **data)) for text, data in CASES.values())
    assert "\n\n".join(texts) == snapshot
