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
