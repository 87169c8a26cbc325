"""Problems that are outside the language, or that a paste has damaged."""

from tests.statements.case import Refusal

knapsack = Refusal(
    "max Σ_i v_i x_i\ns.t. Σ_i w_i x_i ≤ 7\n     x_i ∈ {0, 1} for every item i",
    3,
    "integer",
    {"v": [3, 4, 5], "w": [2, 3, 4]},
)
entropy = Refusal(
    "maximize -\\sum_{i=1}^3 p_i \\log p_i \\\\\n\\text{s.t. } \\sum_i p_i = 1", 1, "log"
)
sharpe_ratio = Refusal(
    "max (mu'w - r_f) / sqrt(w'Sw)\ns.t. sum(w) = 1",
    1,
    "divi",
    {"mu": [0.1, 0.2], "r_f": 0.01, "S": [[1, 0], [0, 2]]},
)
semidefinite = Refusal(
    "\\min \\operatorname{tr}(CX) \\\\\n\\text{s.t. } X_{ii} = 1, \\\\\nX \\succeq 0",
    3,
    "semidefinite",
    {"C": [[1, 2], [2, 1]]},
)
lost_squares = Refusal("minimize 2x1 2 + x2 2 − 4x1\nsubject to x1 + x2 ≤ 3", 1, "2")
cardinality = Refusal(
    "min ||Ax - b||_2^2\ns.t. ||x||_0 <= 1", 2, "norm", {"A": [[1, 2], [3, 4]], "b": [1, 1]}
)
units = Refusal("min 5P1 + 6P2\ns.t. P1 + P2 = P_D\nwhere P_D = 975 MW", 3, "unit")
variable_under_min = Refusal("min 0.5*x'*x   subject to:  x >= 1\n x", 2, "relation")
states_left_out = Refusal(
    "min_{u_0, …, u_3} Σ_{k=0}^3 x_{k+1}² + u_k²\ns.t. x_{k+1} = x_k + u_k, k = 0..3",
    1,
    "variables",
)

flattened_letters = Refusal("min f(x, y) = x2 + y2\ns.t. x + y = 1", 1, "x^2")
flattened_numbered = Refusal("min x12 + x22 - 4x1\ns.t. x1 + x2 <= 1\nx1, x2 >= 0", 1, "x1^2")
integers_in_a_remark = Refusal(
    "max x + y\ns.t. x + y <= 3.5\nx, y ≥ 0 (both integers)", 3, "integer"
)
integers_in_text = Refusal(
    "\\max x + y \\\\\nx + y \\le 3.5 \\\\\nx, y \\ge 0 \\quad \\text{integer valued}", 3, "integer"
)
integers_in_portuguese = Refusal("max x + y\nx + y <= 3.5\nx, y ≥ 0 (inteiros)", 3, "integer")
rows_without_a_space = Refusal("max x1 + x2\nx1 + x2 <= 4x1 - x2 <= 5", 2, "separator")
both_directions = Refusal("z = x1 + x2 → min, max\nx1 + x2 <= 4", 1, "both")
game = Refusal("\\min_x \\max_y x^2 - y^2 + xy", 1, "index")
logarithms = Refusal("max ln x + ln y\ns.t. x + y <= 1", 1, "log")
factor_with_a_value = Refusal("max x\ns.t. x <= 2 (budget)", 2, "factor", {"budget": 4})
idle_condition = Refusal("min x'x\nx_1 <= 0 for all i with a_i > 5", 2, "data", {"a": [1, 2]})
outer_indices = Refusal("min Σ_i Σ_j Σ_{i<j} a_i x_j", 1, "outside", {"a": [1, 2]})
ragged_list = Refusal("min_x Σ_{n=1}^3 ‖[x_k - 1 for k = 1..n] + y‖²", 1, "length")
entry_of_a_literal = Refusal("min x^2\ns.t. 4 >= [x; 1][2]", 2, "subscript")
idle_comparison = Refusal("min Σ_i x_i²\nx_1 <= a_1, i ≠ j", 2, "restricts", {"a": [1, 2]})
for_some = Refusal("min Σ_i x_i²\nx_i >= a_i for some i", 2, "sentence", {"a": [1, 2]})
exception = Refusal("min Σ_i x_i²\nx_i >= a_i (except the first)", 2, "remark", {"a": [1, 2]})
unbraced_shift = Refusal("min Σ_k u_k²\nx_k+1 = 2x_k + u_k, k = 0..3", 2, "x_{k+1}")
unbraced_difference = Refusal("min Σ_{t=2}^4 (x_t - x_t-1)^2", 1, "x_{t-1}")
numbered_factor = Refusal("min x^2\ns.t. x >= 1 - 2 (2c)", 2, "factor", {"c": 4})
backward_sum = Refusal("min x'x\ns.t. Σ_{k=11}^3 x_k <= 1", 2, "backwards")
centre_without_a_value = Refusal("min_x ‖x − x0‖²\ns.t. a'x = 1", 1, "x0", {"a": [1, 2]})
leading_factor = Refusal("min z'z\n(B) z >= c", 2, "factor", {"B": [[1, 2], [3, 4]], "c": [1, 2]})
flattened_transpose = Refusal("min w'w\nμTw ≥ 1, 1Tw = 1", 2, "transpose", {"mu": [1, 2]})
flattened_sample = Refusal(
    "min ‖w‖² + ∑ξi\nyi(w·xi + b) ≥ 1 − ξi, ξi ≥ 0", 2, "x_i", {"x": [[1, 2], [3, 4]], "y": [1, -1]}
)
target_without_a_value = Refusal("min w'w\ns.t. μ'w ≥ μ_p", 2, "mu_p", {"mu": [1, 2]})
overflowing_product = Refusal("min x^2\ns.t. 1e308*1e308 x >= 1", 2, "too large")
file_in_python = Refusal("min ‖x − a‖²", 1, "command line", {"a": "mu.csv"})
outer_index = Refusal("min Σ_i Σ_{a_i > 1} a_i x_i", 1, "outside", {"a": [1, 2]})
index_of_the_row = Refusal("min x'x\nΣ_{i>1} x_i >= a_i", 2, "outside", {"a": [1, 2]})
filter_on_the_row = Refusal("min x'x\nx_i + sum(x_j if a_i > 1) >= 1", 2, "outside", {"a": [1, 2]})
hidden_index = Refusal("min Σ_{i=1}^2 Σ_{i∈S} x_i", 1, "outside", {"S": [1, 2]})
hidden_pair = Refusal("min Σ_{i,j=1}^2 Σ_{(i,j)∈E} x_i x_j", 1, "outside", {"E": [[1, 2], [2, 2]]})
unused_range = Refusal("min Σ_i a_i x_i\nx_n >= 0, i = 1..n", 2, "index i", {"a": [1, 2]})
misspelt_range = Refusal("min x'x\nx_i <= a_i\nx_j >= 0, i = 1..1", 3, "index i", {"a": [1, 2]})
reversed_slice = Refusal("min a'x(2:-1:1)", 1, "count by 1", {"a": [1, 2]})
reversed_list = Refusal("min a'[x_k for k = 2:-1:1]", 1, "1..n", {"a": [1, 2]})
bound_on_a_list = Refusal("min_{x, y ≥ 0} x + y", 1, "whole list")
bound_on_two_greeks = Refusal("min_{x, η, ξ ≥ 0} x + η + ξ", 1, "whole list")
valued_conjunction = Refusal("minimizar x^2\nsujeito a 0 <= 2 e x <= 3", 2, "factor", {"e": 2})
integers_in_korean = Refusal("max x\nx <= 4.5 (정수여야 함)", 2, "integer")
integers_in_chinese = Refusal("max x\nx <= 4.5 (必须是整数)", 2, "integer")
range_and_a_value = Refusal("min x'x\nx_i >= 1, i = 1..2, 4", 2, "step")
second_range = Refusal("min x'x\nx_i >= 1, i = 1..2 and i = 4", 2, "two ranges")
idle_limit = Refusal("min x'x\nx_i >= 1, i = 1..3\ni > 1", 3, "restricts")
