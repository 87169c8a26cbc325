"""How a text falls into the objective, constraints, labels, ranges and definitions."""

import pytest

from tests.syntax.sketch import statement


@pytest.mark.parametrize(
    "text",
    [
        "max x s.t. x <= 1",
        "MAXIMISE: x;\nx <= 1;",
        "max = x\nst\nx <= 1",
        "Max. x subject to the constraints x <= 1.",
        "x <= 1\nx -> max",
        "x => max, при ограничениях: x ≤ 1",
        "[Max] x\ns/c x ≤ 1",
        "x (max)\nx ≤ 1",
        "p^* = max { x : x <= 1 }",
        "Objective: maximize x\nConstraints:\n • x ≤ 1",
        "Find the maximum of x such that x <= 1",
        "Maximize the total profit x with x <= 1",
        "Choose x, y to maximize x subject to x <= 1",
        r"(P) \left\{ \begin{array}{l} \max x \\ x \le 1 \end{array} \right.",
        "Maximiere x u.d.N. x ≤ 1",
        "Maximiser x sous les contraintes x ≤ 1",
        "Maximizar x\nsujeto a: x ≤ 1",
        "最大化 x\n约束条件：x≤1。",
        "x → 最大化\n制約条件 x ≤ 1",
        "max x\ns.t. { x <= 1",
        "max x  # why\n% why not\nx <= 1 // a bound",
        "max x\r\ns.t. x <= 1\r\n",
        r"\max x \quad x \le 1",
        r"\max x \\ {\rm{s}}{\rm{.t}}{\rm{.}} \left\{ \begin{matrix} x \le 1 \end{matrix} \right.",
        r"\begin{array}[t]{ll} \mbox{max} & x \\[2pt] \mbox{subject~to} & x &\le& 1 \end{array}",
        r"\begin{maxi*}|s|{}{x}{}{} \addConstraint{x}{\le 1} \end{maxi*}",
        r"\operatorname* { m a x } x \quad \mathrm { s . t . } \quad x \leq 1",
        r"Maximize $x$ subject to \(x \le 1\).",
        r"$$\max x$$ $$x \le 1$$",
    ],
)
def test_every_layout_gives_the_same_problem(text):
    assert statement(text) == "max x | x <= 1"


@pytest.mark.parametrize(
    "text",
    [
        "min_{x, y} f",
        r"\min\limits_{x,y} f",
        r"\underset{x, y}{\text{minimize}} \; f",
        r"(x^*, y^*) \in \operatorname*{arg\,min}_{x, y} f",
        r"\begin{mini}{x, y}{f}{}{}\end{mini}",
        "minimize f over x, y",
        "minimize over x, y: f",
        "minimize (w.r.t. x, y) f",
    ],
)
def test_variables_under_the_direction(text):
    assert statement(text) == "min_{x, y} f"


def test_min_and_max_are_functions_outside_the_objective():
    assert statement("max(x, y) <= 3\nmin max(x, 0)\nt = min(x, y)") == (
        "min ‹max⁀(x, 0)› | ‹max⁀(x, y)› <= 3 | t = ‹min⁀(x, y)›"
    )


def test_a_name_may_carry_the_direction():
    assert statement("Z_max = x\nx <= 1") == "max Z = x | x <= 1"


def test_definitions_may_stand_anywhere():
    assert statement("given a = 1\nmin x\nx >= a\nwhere b = 2; c = 3\ns.t. x <= b") == (
        "min x | x >= a | x <= b | where a = 1 | where b = 2, c = 3"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("min x\n + y\n-x <= 1", "min ‹x + y› | ‹-x› <= 1"),
        ("min\n -x\nx +\n y\n <= 1", "min ‹-x› | ‹x + y› <= 1"),
        ("min x\nx\n + y <= 1", "min x | ‹x + y› <= 1"),
        ("min x\nx >= 1\n - y", "min x | x >= ‹1 - y›"),
        ("min x -\n - y", "min ‹x - y›"),
        ("min x + ...\n y", "min ‹x + y›"),
        ("min (x\n y)", "min (‹x y›)"),
        ("min x\nx,\ny >= 0", "min x | x, y >= 0"),
        ("\\[ \\min x\n y \\\\ x\n y \\le 1 \\]", "min ‹x y› | ‹x y› <= 1"),
        ("min x\nx <= 1\n2 y", "min x | x <= 1 | ‹2 y›"),
    ],
)
def test_which_lines_continue_the_one_before(text, expected):
    assert statement(text) == expected


def constraints(text):
    return statement("min x\n" + text).removeprefix("min x | ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x >= 0 and y >= 0; z >= 0 & w >= 0", "x >= 0, y >= 0, z >= 0, w >= 0"),
        ("x >= 0. y >= 0.", "x >= 0, y >= 0"),
        ("x>=0,2y<=3", "x >= 0, ‹2⁀y› <= 3"),
        (r"x \ge 0 \quad y \ge 0 \ \ \ z \ge 0", "x >= 0, y >= 0, z >= 0"),
        (r"x \ge 0 \hspace{1cm} y \ge 0 \text{ y } z \ge 0", "x >= 0, y >= 0, z >= 0"),
        ("x = 1 (1) y = 2 (2), z = 3 (3)", "«1» x = 1, «2» y = 2, «3» z = 3"),
        ("x >= 0 /* 2 * 3\n */", "x >= 0"),
        ("x >= 0 y >= 0", "x >= ‹0 y› >= 0"),
        ("F = 2 t = 1", "F = ‹2 t› = 1"),
        ("x, y are non-negative", "x, y is nonnegative"),
        ("x >= 0 integer; int y", "x >= 0, integer, y is integer"),
        ("x <= 1 or x >= 2", "x <= 1, OR, x >= 2"),
        ("- x <= 1\n- x, y >= 0", "x <= 1 | x, y >= 0"),
        ("- x <= 1\ny >= 0", "‹-x› <= 1 | y >= 0"),
        ("- $x \\le 1$\n- $y \\le 1$", "x <= 1 | y <= 1"),
    ],
)
def test_separators_and_bullets(text, expected):
    assert constraints(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x_i >= 0 i = 1..n", "x_{i} >= 0, i = 1..n"),
        ("x_ij >= 0 (∀i)(∀j)", "x_{ij} >= 0, FOR, i, FOR, j"),
        ("x_i >= 0 (i=1,2,3)", "x_{i} >= 0, i = 1, 2, 3"),
        (r"x_i \ge 0 \quad i, j = 1..n", "x_{i} >= 0, i, j = 1..n"),
        ("x_i >= 0   1 <= i <= n", "x_{i} >= 0, 1 <= i <= n"),
        ("x_i >= 0 where i = 1:2:n", "x_{i} >= 0, FOR, i = 1..2..n"),
        ("x_i >= 0 ∀ i such that y_i = 1", "x_{i} >= 0, FOR, i, WITH, y_{i} = 1"),
        ("for i = 1:n: x_i >= 0", "x_{i} >= 0, FOR, i = 1..n"),
        ("cap {i in I}: x_i >= 0;", "«cap» x_{i} >= 0, FOR, i in I"),
        (
            "for i = 2:n\n  x_i >= 0\n  y_i >= 0\nend\nz >= 0",
            "x_{i} >= 0, FOR, i = 2..n | y_{i} >= 0, FOR, i = 2..n | z >= 0",
        ),
    ],
)
def test_ranges_come_after_their_constraint(text, expected):
    assert constraints(text) == expected


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("cap: x <= 2", "cap"),
        ("floor space: x <= 2", "floor space"),
        ("Budget constraint: x <= 2", "Budget"),
        ("[cap] x <= 2", "cap"),
        ("1. x <= 2", "1"),
        ("a) x <= 2", "a"),
        ("x <= 2 (3)", "3"),
        ("x <= 2 (0)", "0"),
        ("x <= 2    (g1 x)", "g1 x"),
        ("x <= 2, (2.1)", "2.1"),
        ("x <= 2 ....(3)", "3"),
        ("x <= 2 (wood)", "wood"),
        ("x <= 2 [wood]", "wood"),
        ("x <= 2 (Machine #1)", "Machine #1"),
        ("g(x): x <= 2", "g(x)"),
        (r"x \le 2 \quad (μ_1)", "μ_1"),
        ("x <= 2 (at most 40% of it)", "at most 40% of it"),
        (r"x \le 2 \tag{cap}", "cap"),
        (r"x \le 2 \label{eq:cap}", "eq:cap"),
        (r"x \le 2 && \text{labour hours}", "labour hours"),
    ],
)
def test_labels_name_their_constraint(text, label):
    assert constraints(text) == f"«{label}» x <= 2"


@pytest.mark.parametrize(
    "text",
    [
        "y <= x(1)",
        "y <= 2 (x)",
        "y <= 2 (z)",
        "y <= 2 (Ax)",
        "y <= 2 (rate x)",
        "y <= 2 (sum ξ)",
        "y <= x [1]",
        "y <= 2 (cost + 1)",
        "y <= 2 (price-cost)",
        "y <= 2 (0.5)",
        "1 = sum (weights)",
        "(2) x <= 3",
        "(x) - y <= 3",
    ],
)
def test_a_factor_in_brackets_is_no_label(text):
    assert "«" not in constraints(text)


def test_a_label_goes_to_the_relation_of_a_list_and_not_to_its_range():
    assert constraints("x_i, y_i >= 0, i = 1..n (4)") == "x_{i}, «4» y_{i} >= 0, i = 1..n"


def test_declarations_of_modelling_languages():
    cvx = "cvx_begin\n variable x(n) nonnegative\n variables s t\n minimize(t)\ncvx_end"
    assert statement(cvx) == "min (t) | x in R^{n}, x is nonnegative | s is free, t is free"
    ampl = "var x >= 0;\nmaximize Profit: x;\nsubject to Cap: x <= 1;\nsolve;"
    assert statement(ampl) == "max «Profit» x | x >= 0 | «Cap» x <= 1"
