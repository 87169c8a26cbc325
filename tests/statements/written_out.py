"""Problems in scalar variables, as lecture notes and forum posts give them."""

# A line break can change what a statement means, so its lines stay whole.
# ruff: noqa: E501

import cvxpy as cp
import numpy as np

from tests.statements.case import Case, stated


@stated("""Maximize   Profit = 45 desks + 80 shelves
Subject to:
   5 desks + 20 shelves <= 400     (timber)
  10 desks + 15 shelves <= 450     (labour hours)
   desks >= 0 and shelves >= 0""")
def workshop():
    d, s = cp.Variable(2, nonneg=True)
    return cp.Maximize(45 * d + 80 * s), [5 * d + 20 * s <= 400, 10 * d + 15 * s <= 450]


@stated("""Maximizar Z = 30x₁ + 50x₂
Sujeto a:
x₁ + 3x₂ ≤ 200
x₁ + x₂ ≤ 100
x₁ ≥ 20; x₂ ≥ 10""")
def spanish_notes():
    x, y = cp.Variable(2)
    return cp.Maximize(30 * x + 50 * y), [x + 3 * y <= 200, x + y <= 100, x >= 20, y >= 10]


@stated("""Minimizar z = 4x1 + 7x2 + 3x3
sujeito a
  2x1 + x2 + x3 >= 8
  x1 + 3x2 >= 6
  xj >= 0, j = 1, 2, 3""")
def portuguese_notes():
    a, b, c = cp.Variable(3, nonneg=True)
    return cp.Minimize(4 * a + 7 * b + 3 * c), [2 * a + b + c >= 8, a + 3 * b >= 6]


@stated("""Zielfunktion: G(x, y) = 12x + 9y → max!
Nebenbedingungen:
(I)   2x + y ≤ 40
(II)  x + 2y ≤ 50
(III) x, y ≥ 0""")
def german_school():
    x, y = cp.Variable(2, nonneg=True)
    return cp.Maximize(12 * x + 9 * y), [2 * x + y <= 40, x + 2 * y <= 50]


@stated(r"""$$F(X) = 2x_1^2 + x_2^2 - 8x_1 - 6x_2 \to \min$$
$$\begin{cases} x_1 + 2x_2 \leqslant 5, \\ 3x_1 + x_2 \leqslant 7, \end{cases}$$
$$x_j \geqslant 0 \; (j = \overline{1,2}).$$""")
def russian_notes():
    x, y = cp.Variable(2, nonneg=True)
    return cp.Minimize(2 * x**2 + y**2 - 8 * x - 6 * y), [x + 2 * y <= 5, 3 * x + y <= 7]


@stated("""目标函数：max z＝4x1＋3x2
约束条件：2x1＋x2≤10；x1＋x2≤8；x2≤7；x1，x2≥0""")
def chinese_notes():
    x, y = cp.Variable(2, nonneg=True)
    return cp.Maximize(4 * x + 3 * y), [2 * x + y <= 10, x + y <= 8, y <= 7]


@stated(r"""\[
\left\{
\begin{array}{rrcrcl}
\max & 7x & + & 4y & & \\
\text{s.c.} & 2x & + & y & \le & 14 \\
 & x & + & y & \le & 10 \\
 & & & y & \le & 9 \\
 & x & , & y & \ge & 0
\end{array}
\right.
\]""")
def french_array():
    x, y = cp.Variable(2, nonneg=True)
    return cp.Maximize(7 * x + 4 * y), [2 * x + y <= 14, x + y <= 10, y <= 9]


@stated("""min F = (0.004 P1^2 + 5.3 P1 + 500) + (0.006 P2^2 + 5.5 P2 + 400) + (0.009 P3^2 + 5.8 P3 + 200)
s.t. P1 + P2 + P3 = P_D
     200 <= P1 <= 450, 150 <= P2 <= 350, 100 <= P3 <= 225
where P_D = 975""")
def three_generators():
    p = cp.Variable(3)
    cost = [0.004, 0.006, 0.009] @ p**2 + [5.3, 5.5, 5.8] @ p + 1100
    return cp.Minimize(cost), [cp.sum(p) == 975, p >= [200, 150, 100], p <= [450, 350, 225]]


@stated("""Find the point that minimizes (x-3)**2 + (y+1)**2 + z**2
subject to x + y + z == 1 and x - z <= 0.5""")
def forum_question():
    x, y, z = cp.Variable(3)
    return cp.Minimize((x - 3) ** 2 + (y + 1) ** 2 + z**2), [x + y + z == 1, x - z <= 0.5]


@stated("""Min 4XA1 + 6XA2 + 5XB1 + 3XB2
ST
XA1 + XA2 <= 30
XB1 + XB2 <= 25
XA1 + XB1 = 20
XA2 + XB2 = 28
All variables >= 0""")
def named_routes():
    a, b, c, d = cp.Variable(4, nonneg=True)
    return cp.Minimize(4 * a + 6 * b + 5 * c + 3 * d), [
        a + b <= 30,
        c + d <= 25,
        a + c == 20,
        b + d == 28,
    ]


@stated(r"""\min_{x \in \mathbb{R}^2} \; \frac{1}{2} \begin{bmatrix} x_1 & x_2 \end{bmatrix}
\begin{bmatrix} 4 & 1 \\ 1 & 2 \end{bmatrix} \begin{bmatrix} x_1 \\ x_2 \end{bmatrix}
+ \begin{bmatrix} 1 \\ -3 \end{bmatrix}^T \begin{bmatrix} x_1 \\ x_2 \end{bmatrix}
\quad \text{subject to} \quad x_1 + x_2 = 1""")
def matrices_in_full():
    x = cp.Variable(2)
    return cp.Minimize(cp.quad_form(x, np.array([[4, 1], [1, 2]])) / 2 + x[0] - 3 * x[1]), [
        cp.sum(x) == 1
    ]


@stated("""minimize d1^+ + 2 d2^-
subject to 3x + 2y + d1^- - d1^+ = 12
           x + 4y + d2^- - d2^+ = 30
           x >= 1, y >= 0, d1^-, d1^+, d2^-, d2^+ >= 0""")
def goal_programme():
    x, y, a, b, c, d = cp.Variable(6, nonneg=True)
    return cp.Minimize(b + 2 * c), [3 * x + 2 * y + a - b == 12, x + 4 * y + c - d == 30, x >= 1]


def three_limits():
    x, y = cp.Variable(2, nonneg=True)
    return cp.Maximize(3 * x + 2 * y), [x + y <= 4, x + 3 * y <= 6, x <= 3]


circled_first = Case("max 3x + 2y\n① x + y ≤ 4\n② x + 3y ≤ 6\n③ x ≤ 3\nx, y ≥ 0", three_limits)
circled_last = Case("max 3x+2y\nx+y≤4 ①\nx+3y≤6 ②\nx≤3 ③\nx,y≥0", three_limits)
roman_numerals = Case(
    "3x + 2y → Max!\nI  x + y ≤ 4\nII x + 3y ≤ 6\nIII 0 ≤ x ≤ 3\ny ≥ 0", three_limits
)
abbreviated = Case("F.O.: Máx 3x + 2y\nSub to x + y ≤ 4, x + 3y ≤ 6, x ≤ 3, x, y ≥ 0", three_limits)
box = Case("max 3x + 2y s.t. x + y ≤ 4, x + 3y ≤ 6, (x, y) ∈ [0, 3] × R_+", three_limits)
multipliers = Case(
    r"\max 3x + 2y \\ x + y \le 4 \quad : \lambda \\ x + 3y \le 6 \quad : (\mu_2) \\ 0 \le x \le 3",
    three_limits,
)
environment_in_a_macro = Case(
    r"""\newcommand{\mat}[1]{\begin{bmatrix}#1\end{bmatrix}}
\max \binom{3}{2}^T x \text{ s.t. } \mat{1&1\\1&3\\1&0} x \le \mat{4\\6\\3}, x \ge 0""",
    three_limits,
)


@stated("min x + y s.t. x + 2y >= 3 (all variables non-negative)")
def bounds_in_a_remark():
    x, y = cp.Variable(2, nonneg=True)
    return cp.Minimize(x + y), [x + 2 * y >= 3]
