"""Each statement gives the matrices of the same problem written out term by term."""

import numpy as np
import pytest
import scipy.sparse

import qpdsl
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir.standard_form import BLOCKS, dense

DATA = {
    "c": [1, 2, 3],
    "d": [4, 5, 6],
    "A": [[1, 2, 0], [0, 3, 4]],
    "b": [7, 8],
    "Q": [[2, 1, 0], [1, 2, 0], [0, 0, 2]],
    "y": [1, -1, 1],
    "E": [[1, 2], [2, 3]],
}
COST = "min x1 + 2x2 + 3x3"
SQUARES = "min x1^2 + x2^2 + x3^2"
FORM = "min 2x1^2 + 2x2^2 + 2x3^2 + 2x1 x2"
ROWS = "x1 + 2x2 <= 7, 3x2 + 4x3 <= 8"

SAME = {
    # A product on the left of = is no new name
    "a range beside a whole vector": ("min c'x s.t. x >= 0, i = 1..3", "min c'x s.t. x >= 0"),
    "a range beside a list": (f"{COST} s.t. x1, x2 >= 0, i = 1, 2", f"{COST} s.t. x1, x2 >= 0"),
    "an index that is free only after another sum": (
        "min c'x s.t. sum(A_i) x_1 <= Σ_j x_j + b_i, i = 1..2",
        f"{COST} s.t. 3x1 <= x1 + x2 + x3 + 7, 7x1 <= x1 + x2 + x3 + 8",
    ),
    "an index below a variable": ("min_x x s.t. i <= x, i = 1..2", "min x s.t. x >= 1, x >= 2"),
    "Π under min": ("min_Π (Π - 1)^2", "min (x - 1)^2"),
    "a matrix times x is 0": ("min_x c'x s.t. Ax = 0", "min c'x s.t. A*x = 0"),
    "a matrix times x is a literal": ("min c'x s.t. Ax = [7; 8]", "min c'x s.t. A*x = b"),
    "a product that is also in the objective": (
        "min_x ‖Ax − b‖² s.t. Ax = 0",
        "min ‖A*x − b‖² s.t. A*x = 0",
    ),
    "a product after where": ("min c'x where Ax = b", "min c'x s.t. A*x = b"),
    "a flattened transpose is 1": ("min_x x'x s.t. cTx = 1", "min x'x s.t. c'x = 1"),
    "a name that ends in a variable's": ("min_u (u − ru)² s.t. ru = 2", "min (u − 2)²"),
    # Ranges and conditions beside a sum
    "a range beside a sum": (f"{COST} s.t. Σ_i x_i <= 1, i = 1..2", f"{COST} s.t. x1 + x2 <= 1"),
    "a condition beside a sum": (f"{COST} s.t. Σ_i x_i <= 1, i ≠ 2", f"{COST} s.t. x1 + x3 <= 1"),
    "a limit under a sum and a range beside it": (
        f"{COST} s.t. Σ_{{i>1}} x_i <= 1, i = 1..2",
        f"{COST} s.t. x2 <= 1",
    ),
    "a range on its own line, for sums alone": (
        "min Σ_i c_i x_i\nΣ_i x_i = 1\ni = 1..2",
        "min x1 + 2x2 s.t. x1 + x2 = 1",
    ),
    "a limit before its range": (f"{COST} s.t. x_i <= 1, i > 1, i = 1..2", f"{COST} s.t. x2 <= 1"),
    "a limit in a loop": (f"{COST}\nfor i = 1..2:\n  x_i <= 1 for i > 1", f"{COST} s.t. x2 <= 1"),
    "a limit and a shared range": (f"{COST}\nx_i <= 1 for i > 1\ni = 1..2", f"{COST} s.t. x2 <= 1"),
    "a range for another line": (
        f"{COST}\nx_i <= d_i\nx_j >= 0, i = 1..2, j = 2..3",
        f"{COST} s.t. x1 <= 4, x2 <= 5, x2 >= 0, x3 >= 0",
    ),
    "a range after a line without indices": (
        f"{COST}\nx_i <= d_i\nx_3 >= 0, i = 1..2",
        f"{COST} s.t. x1 <= 4, x2 <= 5, x3 >= 0",
    ),
    "a loop that starts in mid-line": (
        f"{COST} s.t. x_3 = 0, for k = 1..2: x_k >= d_k",
        f"{COST} s.t. x3 = 0, x1 >= 4, x2 >= 5",
    ),
    "a comparison whose letters share a range": (
        f"{COST} s.t. Σ_{{i<j}} x_i <= d_j, x_i >= 0, i, j = 2..3",
        f"{COST} s.t. Σ_{{i<j}} x_i <= d_j, j = 2..3, x2 >= 0, x3 >= 0",
    ),
    "three indices in order": ("min c'x + Σ_{i<j<k} d_j x_i x_k", f"{COST} + 5 x1 x3"),
    "a definition that counts down": ("min r'x where r_k = c_k, k = 3:-1:1", COST),
    "five indices in a row": (
        "min Σ_{i,j,k,l=1}^1 Σ_{t=1}^3 c_t x_{ijklt}",
        "min Σ_{i,j,k,l=1}^1 Σ_{t=1}^3 c_t x_{i,j,k,l,t}",
    ),
    "a function of an index": (
        "min c'x s.t. g(i) <= 1, i = 1..2 where g(k) = d_k x_k",
        f"{COST} s.t. 4x1 <= 1, 5x2 <= 1",
    ),
    "a sum that counts down": ("min Σ_{k = 3:-1:1} c_k x_k", COST),
    "the last entry of R^n": ("min c'x s.t. x_n >= 0, x ∈ R^n", f"{COST} s.t. x3 >= 0"),
    "a condition beside two sums": ("min Σ_i Σ_j A_ij u_i v_j, i ≠ j", "min 2u1 v2 + 4u2 v3 + 0v1"),
    "a condition beside a sum and its row": (
        "min c'x s.t. Σ_{j=1}^3 x_j <= d_i, i ≠ j",
        f"{COST} s.t. x2 + x3 <= 4, x1 + x3 <= 5, x1 + x2 <= 6",
    ),
    "a remark on the data": (
        "min c'x s.t. Σ_i y_i x_i = 0, y_i ∈ {-1, 1}",
        f"{COST} s.t. x1 - x2 + x3 = 0",
    ),
    "a condition on data alone": ("min c'x + Σ_{j: r > 1} x_j where r = 0", COST),
    "a call leaves the outer index": (
        "min c'x s.t. sum(A[i,j]*x[j]) <= b[i]",
        f"{COST} s.t. {ROWS}",
    ),
    "an index after a bracketed sum": (
        "min c'c t s.t. (Σ_j c_j) b_i t <= sum(A_i)",
        "min 14t s.t. 42t <= 3, 48t <= 7",
    ),
    "an index after a call": ("min t s.t. sum(A_i) + b_i >= t", "min t s.t. 10 >= t, 15 >= t"),
    # Names
    "a limit with a formula": (
        "min_x Σ_{i=1}^n c_i x_i s.t. x_j >= 1, j = 1, …, m where m = n − 1",
        f"{COST} s.t. x1, x2 >= 1",
    ),
    "a block of a norm is a vector": (
        "min ‖(x − c, 0)‖_1",
        "min ‖x − c‖_1",
    ),
    "an unusual index on a variable": ("min Σ_i c_i x_i s.t. x_p >= 0", f"{COST} s.t. x >= 0"),
    "a range as a value": ("min Σ_i v_i x_i where v = 1:3", COST),
    "a dot for a whole row": ("min c'x s.t. A_{i·} x <= b_i", f"{COST} s.t. {ROWS}"),
    "a bound on the slack under min": (
        "min_{w, v, ξ ≥ 0} w² + v + ξ",
        "min_{w, v, ξ} w² + v + ξ s.t. ξ ≥ 0",
    ),
    "a bound on two slacks under min": (
        "min_{w ∈ R, v, ξ, ξ* ≥ 0} w² + v + ξ + 2 ξ*",
        "min_{w, v, ξ, ξ*} w² + v + ξ + 2 ξ* s.t. ξ ≥ 0, ξ* ≥ 0",
    ),
    "the Portuguese and": (
        "minimizar x1 + 2x2 + 3x3 sujeito a x1 + x2 <= 3 e x1 e x3 >= 0",
        f"{COST} s.t. x1 + x2 <= 3, x1 >= 0, x3 >= 0",
    ),
    "a Spanish symbol y": (
        "minimizar y'x sujeto a 2 y (1 + 2) <= x",
        "min y'x s.t. 6y <= x",
    ),
    "Korean": (
        "목적함수: x1 + 2x2 + 3x3 를 최소화\n제약조건: x1 + x2 ≤ 4 (노동 시간)\n단, x1, x2 ≥ 0",
        f"{COST} s.t. x1 + x2 <= 4, x1 >= 0, x2 >= 0",
    ),
    "a bound on a family under min": ("min_{x1, x2 >= 0} x1 + x2", "min x1 + x2 s.t. x1, x2 >= 0"),
    "one entry, six spellings": ("min x_1 + x_{1} + x[1] + x(1) + x₁ + x1", "min 6x1"),
    "glued letters": ("min uv + u^2 + v^2", "min u*v + u^2 + v^2"),
    "glued numbered symbols": ("min x1x2", "min x1*x2"),
    "a word": ("min 2cost + chairs", "min x1 + 2x2"),
    "data before a letter seen nowhere else": ("min t s.t. Ax <= t", "min_{t,x} t s.t. A*x <= t"),
    "a letter as part of a name": ("min x_A + 2x_B", "min x1 + 2x2"),
    "snake case": ("min max_cost + 2 n_chairs", "min x1 + 2x2"),
    "a word as a superscript": ("min u^{max} x where u_max = 2", "min 2x"),
    "indices typed without _": ("min sum_j cj xj s.t. sum_j Aij xj <= bi", f"{COST} s.t. {ROWS}"),
    "digits as two subscripts": ("min A_12 x + A_23 z", "min 2x + 4z"),
    "an intercept": ("min (w_0 + c'w)^2", "min (x1 + 2x2 + 3x3 + x4)^2"),
    "a star makes a new symbol": ("min u + 2u^*", "min x1 + 2x2"),
    "a bracket after a number": ("min r(1 + r) x where r = 2", "min 6x"),
    "capitals before a digit": ("min XU1 + 2XV1", "min x1 + 2x2"),
    "a listed name stays whole": ("min R + 2RS + 3S s.t. R, RS, S >= 0", f"{COST} s.t. x >= 0"),
    "flattened transposes": ("min xTQx", FORM),
    "flattened subscripts": ("min Σj cj αj s.t. Σj Aij αj <= bi", f"{COST} s.t. {ROWS}"),
    "an increment": ("min Δt x where Δt = 2", "min 2x"),
    "a given Δ": ("min Δx where Δ = 2", "min 2x"),
    "an index as a superscript": ("min Σ_t c^t x^t", COST),
    "a discount factor": ("min Σ_{t=1}^2 r^t x_t where r = 2", "min 2x1 + 4x2"),
    "an underlined bound": (
        "min x s.t. x \\ge \\underline{x} where x_underline = 2",
        "min x s.t. x >= 2",
    ),
    "values without where": ("min g'x + Σ_{i=1}^n x_i\ng = [0 1 2]\nn = 3", COST),
    "a weighted norm": ("min ‖x‖_Q^2", FORM),
    "the root of a matrix": ("min ‖Q^{1/2} x‖^2", FORM),
    "NumPy's product": ("min x @ Q @ x", FORM),
    "the inner product of matrices": ("min ⟨A, X⟩ s.t. X <= 1", "min Σ_ij A_ij X_ij s.t. X <= 1"),
    "a bracket before max": ("min x s.t. (1 + 1) max(x, 1) <= 3", "min x s.t. 2 max(x, 1) <= 3"),
    "a box under min": ("min_{0 ≤ u, v ≤ 1} u + v", "min u + v s.t. 0 ≤ u ≤ 1, 0 ≤ v ≤ 1"),
    "an interval under min": ("min_{u, v ∈ [0, 1]} u + v", "min u + v s.t. 0 ≤ u ≤ 1, 0 ≤ v ≤ 1"),
    "a constraint under min": ("min_{Ax ≤ b} c'x", f"{COST} s.t. {ROWS}"),
    "vectors listed in brackets": (
        "min c'x + d'z s.t. (x, z) >= 0",
        "min c'x + d'z s.t. x, z >= 0",
    ),
    "a run of constraints": (
        "min c'x s.t. x_1 ≥ d_1, x_2 ≥ d_2, …, x_n ≥ d_n",
        "min c'x s.t. x ≥ d",
    ),
    "a row of dots": (
        "min c'x\nA_11 x_1 + … + A_{1n} x_n ≤ b_1\n⋮\nA_{m1} x_1 + … + A_{mn} x_n ≤ b_m",
        f"{COST} s.t. {ROWS}",
    ),
    "a size after for and dots": (
        "min c'x s.t. x_i >= 0 for i = 1, …, n, x_n <= 1",
        f"{COST} s.t. x >= 0, x3 <= 1",
    ),
    "bars with sides": ("min \\lvert 2 \\lvert x \\rvert \\rvert", "min abs(2 abs(x))"),
    "a primed index": ("min Σ_{t=1}^3 Σ_{t'=t}^3 x_{t'}", COST),
    "a primed argument": ("min K(c_2, d_1) x where K(u, u') = u' - u", "min 2x"),
    "a kernel by its entries": ("min Σ_j K(c_1, c_j) x_j where K(c_i, c_j) = c_i c_j", COST),
    "a kind before an index": ("min Σ_i c_i P_{Gi}", COST),
    "short words beside an index": ("min Σ_{t=1}^1 P_{ch,t} + 2P_t^{dis}", "min x1 + 2x2"),
    "a pair without brackets": ("min Σ_{ij ∈ E} x_i + x_j", "min x1 + 2x2 + x3"),
    "a definition after for all": (
        "min c'x s.t. r_i >= 0 for all i where r_i = x_i - d_i",
        "min c'x s.t. x >= d",
    ),
    # Sums
    "n counts the terms": ("min 3/n Σ_i c_i x_i", COST),
    "a range beside a bare sum": ("min Σ c_i x_i, i = 1..2", "min x1 + 2x2"),
    "sums under conditions alone": ("min Σ_{y_i = 1} c_i x_i + Σ_{y_i = -1} c_i x_i", COST),
    "a condition without an index": ("min c'x + Σ_{i = 1..3 : y_1 = -1} x_i", COST),
    "a condition on an outer index": ("min Σ_j Σ_{k = 1..1 : j ≠ 4} k c_j x_j", COST),
    "a set less some members": (
        "min Σ_{i ∈ V} c_i x_i + Σ_{i ∈ V ∖ {1, 2}} x_i",
        "min x1 + 2x2 + 4x3",
    ),
    "the sum of a row": ("min x1 + x2 s.t. sum(A_i) >= x_i", "min x1 + x2 s.t. 3 >= x1, 7 >= x2"),
    "limits from the data": ("min sum_i c_i x_i", COST),
    "n from the data": ("min 1/n sum_{i=1}^n 3 c_i x_i", COST),
    "a bare sigma": ("min Σ c_i x_i", COST),
    "a generator": ("min sum(c[k] * x[k] for k = 1:3)", COST),
    "a range before the term": ("min sum {j in 1..3} j x[j]", COST),
    "an ellipsis": ("min c_1 x_1 + … + c_n x_n", COST),
    "a glued ellipsis": ("min c1x1 + c2x2 + ... + cnxn", COST),
    "an ellipsis with a step": ("min c'x + x_1 + x_3 + … + x_n", "min 2x1 + 2x2 + 4x3"),
    "runs on while its index is used": ("min 2 sum_i x_i + c_i x_i + 1", "min 4x1 + 6x2 + 8x3 + 1"),
    "ends where its index is bound again": (
        "min 2 sum_i x_i + sum_i c_i x_i",
        "min 3x1 + 4x2 + 5x3",
    ),
    "a condition": ("min c'x + sum_{i: y_i = 1} x_i", "min 2x1 + 2x2 + 4x3"),
    "pairs": ("min c'x + sum_{i<j} x_i x_j", f"{COST} + x1 x2 + x1 x3 + x2 x3"),
    "pairs from a list": ("min c'x + sum_{(i,j) in E} x_i x_j", f"{COST} + x1 x2 + x2 x3"),
    "a named set": ("min c'x + sum_{i in S} x_i where S = {1, 3}", "min 2x1 + 2x2 + 4x3"),
    "a set without a value": ("min sum_{i in I} c_i x_i", COST),
    "shifted subscripts": ("min c'x + sum_i x_{i+1} - x_i", "min 0x1 + 2x2 + 4x3"),
    "sigma as a matrix": ("min Σ_i Σ_j x_i x_j Σ_ij where Σ = Q", FORM),
    "a bare sigma leaves a scalar alone": (
        "min Σ (c_i - t)^2",
        "min (1 - t)^2 + (2 - t)^2 + (3 - t)^2",
    ),
    "a bare sigma leaves the row's index": ("min c'x s.t. Σ A_ij x_j <= b_i", f"{COST}, {ROWS}"),
    "the sum of a row under a range": (
        "min c'x s.t. sum(A[i]) * x_1 >= 1 for i = 1..2",
        f"{COST} s.t. 3x1 >= 1, 7x1 >= 1",
    ),
    "a slice": ("min c'x + sum(x(2:3))", "min x1 + 3x2 + 4x3"),
    "a power of T": ("min sum_{t=1}^T x_t + 2^T x_T where T = 2", "min x1 + 5x2"),
    # Linear algebra
    "a quadratic form": ("min x'Qx s.t. Ax <= b", f"{FORM} s.t. {ROWS}"),
    "a value as a row": ("min c x", COST),
    "inner products": ("min c·x + <c, x> - dot(x, c)", COST),
    "rows as vectors": ("min c'x s.t. A_i'x <= b_i", f"{COST} s.t. {ROWS}"),
    "ones": ("min c'x + e'x - 1'x + x'1 - sum(x)", COST),
    "the identity": ("min x'(Q + I)x - x'Qx", SQUARES),
    "Kronecker's delta": ("min sum_{i,j} (Q_ij + δ_ij) x_i x_j - x'Qx", SQUARES),
    "an inverse": ("min x'(Q^{-1} Q)x", SQUARES),
    "entry by entry": ("min sum(c ∘ x) + sum(x / d) - sum(x / d)", COST),
    "a product summed as in NumPy": ("min sum(c * x)", COST),
    "a multiple of ones": ("min c'x + 0v s.t. Ax <= v 𝟏", "min_{v,x} c'x s.t. A_i'x <= v"),
    "a definition by entries": ("min x'Mx where M_ij = Q_ji", FORM),
    "a definition with variables": ("min sum_i r_i where r_i = c_i x_i", COST),
    "a function of the variables": ("min f(x) where f(x) = x1 + 2x2 + 3x3", COST),
    "numbered values": ("min sum_i k_i x_i where k_1 = 1, k_2 = 2, k_3 = 3", COST),
    # Constraints
    "a list": ("min u + v s.t. u, v >= 1", "min u + v s.t. u >= 1; v >= 1"),
    "a list in a box": (
        "min u + v s.t. 0 <= u, v <= 5",
        "min u + v s.t. 0 <= u <= 5; 0 <= v <= 5",
    ),
    "all variables": ("min u + v s.t. all variables >= 0", "min u + v s.t. u >= 0; v >= 0"),
    "an interval": ("min u s.t. u ∈ [1, 2]", "min u s.t. 1 <= u <= 2"),
    "an infinite bound": ("min u s.t. -inf <= u <= 2", "min u s.t. u <= 2"),
    "a free index": ("min c'x s.t. x_i <= x_{i+1}", f"{COST} s.t. x1 <= x2, x2 <= x3"),
    "a chain with dots": ("min c'x s.t. x_1 <= … <= x_n", f"{COST} s.t. x1 <= x2, x2 <= x3"),
    "x_n beside x_i": ("min sum_i c_i x_i s.t. x_1 = x_n", f"{COST} s.t. x1 = x3"),
    "a range covers only what is before it": (
        "min c'x s.t. x_i <= 1 for y_i = -1, x_i >= 0",
        f"{COST} s.t. x2 <= 1; x1, x2, x3 >= 0",
    ),
    "a range on a line of its own": (
        "min c'x\ns.t. x_i <= 1\nx_i >= 0\ni = 1, 2",
        f"{COST} s.t. x1 <= 1; x2 <= 1; x1, x2 >= 0",
    ),
    "the others, for each": (
        "min c'x s.t. sum_{j != i} x_j <= d_i",
        f"{COST} s.t. x2 + x3 <= 4, x1 + x3 <= 5, x1 + x2 <= 6",
    ),
    "a running total": (
        "min sum_t c_t x_t s.t. sum_{s=1}^t x_s <= t",
        f"{COST} s.t. x1 <= 1, x1 + x2 <= 2, x1 + x2 + x3 <= 3",
    ),
    "an entry with a value": (
        "min sum_t s_t s.t. s_t = s_{t-1} + b_t where s_0 = 1",
        "min_{s0, s1, s2} s1 + s2 s.t. s1 = s0 + 7, s2 = s1 + 8, s0 = 1",
    ),
    "the objective's name": ("max Z = u + v s.t. Z <= 4", "max u + v s.t. u + v <= 4"),
    "a named constraint": ("min u s.t. g(u) = 2u <= 4", "min u s.t. 2u <= 4"),
}


def assert_prints_without_data(text, data):
    assert_same(
        *(qpdsl.parse(each, **data).standard_form() for each in (str(qpdsl.parse(text)), text))
    )


def assert_same(found, expected):
    for block in BLOCKS:
        np.testing.assert_allclose(
            dense(getattr(found, block)), dense(getattr(expected, block)), atol=1e-12, err_msg=block
        )
    assert (found.sign, found.offset) == pytest.approx((expected.sign, expected.offset))


@pytest.mark.parametrize("name", SAME)
def test_reads_as_it_is_written_out(name):
    found, expected = (qpdsl.parse(text, **DATA).standard_form() for text in SAME[name])
    assert_same(found, expected)


@pytest.mark.parametrize("name", SAME)
def test_reads_the_same_when_printed(name):
    problem = qpdsl.parse(SAME[name][0], **DATA)
    for text in (str(problem), problem.to_latex()):
        assert_same(qpdsl.parse(text, **DATA).standard_form(), problem.standard_form())


@pytest.mark.parametrize("shape", [(3,), (1, 3), (3, 1)])
@pytest.mark.parametrize("kind", [np.array, scipy.sparse.coo_array])
def test_one_row_or_column_is_a_vector(shape, kind):
    c = kind(np.reshape([1.0, 2, 3], shape))
    for text in ("min c'x", "min sum_i c_i x_i"):
        assert qpdsl.parse(text, c=c).standard_form().q.tolist() == [1, 2, 3]


@pytest.mark.parametrize("row", [[1, 1], [[1, 1]]])
@pytest.mark.parametrize("right", [2, [2], [[2]]])
def test_one_row_is_a_matrix_where_its_place_needs_one(row, right):
    result = qpdsl.parse("min x'x + c'x s.t. Ax = b", A=row, b=right, c=[0, 0]).solve()
    assert result["x"] == pytest.approx([1, 1])


@pytest.mark.parametrize("product", ["w'x_i", "x_i'w", "w·x_i", "x_i·w", "<w, x_i>"])
def test_a_list_of_numbers_is_samples_of_one_feature(product):
    text = f"min ||w||^2 s.t. y_i ({product} + b) >= 1"
    result = qpdsl.parse(text, x=[1, 3], y=[-1, 1]).solve()
    assert (*result["w"], result["b"]) == pytest.approx((1, -2))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("min x10 + x2 + b + A", ["A", "b", "x2", "x10"]),
        ("min_{z, x} x2 + z + x1", ["z", "x1", "x2"]),
        ("min f(v, u, w) = u + v", ["v", "u", "w"]),
        ("min sum_{k=0}^1 x_k", ["x[0]", "x[1]"]),
    ],
)
def test_columns_follow_the_declaration_or_natural_order(text, columns):
    assert qpdsl.parse(text).standard_form().variables == columns


@pytest.mark.parametrize(
    "text",
    [
        "min_x Σ_{i∈J} c_i x_i + Σ_{j=1}^n (x_j − d_j)²",
        "min_x Σ_{i∈J} c_i x_i s.t. x_i >= d_i, 1 <= i <= n",
        "min_x ‖x − d‖² s.t. x_i = c_i, i ∈ J\n x_i >= d_i, i ∈ I",
    ],
)
def test_a_set_that_may_be_a_subset_is_printed_as_a_set(text):
    data = {"c": [1, 2, 3], "d": [4, 5, 6], "J": [1, 3], "I": [2]}
    assert_prints_without_data(text, data)


@pytest.mark.parametrize(
    "text",
    [
        "min_X ‖AX − B‖_F² s.t. X = X'",
        "min_x max_i A_i x + ‖x‖²",
        "min_x Σ_i (x_i − r_f)² s.t. Σ_i r_i x_i ≥ r_p",
    ],
)
def test_shapes_and_names_are_the_same_without_data(text):
    data = {"A": DATA["A"], "B": [[1, 2, 3], [4, 5, 6]], "r": [1, 2], "r_f": 3, "r_p": 4}
    assert_prints_without_data(text, data)


def test_the_callers_value_wins_over_where():
    problem = qpdsl.parse("min (x - λ)^2 where λ = 1")
    assert problem.with_data(lambda_=3).solve()["x"] == pytest.approx(3)
    assert problem.solve()["x"] == pytest.approx(1)


def test_an_equality_on_data_is_a_constraint_and_not_a_default():
    assert qpdsl.parse("min_x (x - c)^2 s.t. c = 0", c=1).solve().status == "infeasible"


def test_unused_data_is_ignored_whatever_it_is():
    result = qpdsl.parse(
        "min sum_i (x_i - c_i)^2", c=[1, 2], i=1, plot=object(), note="a ? b"
    ).solve()
    assert result["x"] == pytest.approx([1, 2])


def test_data_can_come_later_even_if_no_variables_are_named():
    problem = qpdsl.parse("min w'Σw s.t. sum(w) = 1")
    assert str(problem) == "min w'Σw s.t. sum(w) = 1"
    assert problem.with_data(Sigma=[[1, 0], [0, 3]]).solve()["w"] == pytest.approx([0.75, 0.25])


def test_a_gap_in_the_data_matters_only_where_it_is_read():
    problem = qpdsl.parse("min sum_{i != 2} (x - c_i)^2", c=[1, np.nan, 3])
    assert problem.solve()["x"] == pytest.approx(2)


@pytest.mark.parametrize("word", ["s.t.", "where"])
def test_a_product_is_a_constraint_before_its_data_comes(word):
    assert "Ax = 0" in str(qpdsl.parse(f"min_x x'x {word} Ax = 0")).partition("s.t.")[2]


@pytest.mark.parametrize(
    "text",
    [
        "min_x ||ABx - c||^2",
        "min_x x'A'SAx - c'x",
        "min_x x'A'Ax - 2c'Ax",
        "min_x x^T A^T A x s.t. sum(x) = 1",
        "min_x x'AA'x - c'x",
        "min_x x'B'A'A B x",
    ],
)
def test_matrices_in_a_row_are_read_without_data_as_they_are_with_it(text):
    data = {"A": [[1, 2], [3, 4]], "B": [[0, 1], [5, 2]], "S": [[2, 1], [1, 3]], "c": [1, -1]}
    data = {name: value for name, value in data.items() if name in text}
    exported = {}
    exec(qpdsl.parse(text).export("python"), exported)
    P, q, *_ = exported["standard_form"](**data)
    form = qpdsl.parse(text, **data).standard_form()
    assert np.allclose(dense(P), form.P)
    assert np.allclose(q, form.q)


@pytest.mark.parametrize(("shape", "optimum"), [("R", 1 / 6), ("R^3", 0)])
def test_an_intercept_has_the_shape_that_is_declared_also_when_printed(shape, optimum):
    data = {"t": [0, 1, 2], "y": [1, 3, 4]}
    problem = qpdsl.parse(f"min ||y - m*t - c||^2 s.t. c ∈ {shape}", **data)
    for each in (problem, qpdsl.parse(str(problem), **data)):
        assert each.solve().objective == pytest.approx(optimum, abs=1e-9)


def test_data_that_would_be_an_intercept_can_come_later():
    problem = qpdsl.parse("min ||A x - b||^2", A=[[1], [1]])
    assert problem.with_data(b=[1, 3]).solve()["x"] == pytest.approx(2)


def test_a_vector_that_serves_every_sample_is_no_doubtful_intercept():
    x = np.array([[0, 1], [1, 0], [2, 2], [3, 1.0]])
    result = qpdsl.parse("min_{W,b} Σ_i ||W x_i + b - y_i||^2", x=x, y=2 * x + [3, -1]).solve()
    assert result["b"] == pytest.approx([3, -1], abs=1e-6)


@pytest.mark.parametrize("total", ["Σ x_ij", "sum(x_ij)"])
@pytest.mark.parametrize(
    "rows",
    [
        "? <= s_i for all i; ? >= d_j for all j",
        "? <= s_i, i = 1..3, ? >= d_j, j = 1..2",
        "? <= s_i, ? >= d_j, i = 1..3, j = 1..2",
        "? <= s_i\n? >= d_j\ni = 1..3, j = 1..2",
    ],
)
def test_a_bare_sum_leaves_the_constraint_its_index_though_both_have_ranges(rows, total):
    data = {"c": np.ones((3, 2)), "s": [1, 2, 3], "d": [4, 5]}
    form = qpdsl.parse(f"min Σ c_ij x_ij s.t. {rows.replace('?', total)}", **data).standard_form()
    supplies, demands = np.kron(np.eye(3), np.ones(2)), np.kron(np.ones(3), np.eye(2))
    assert form.G.tolist() == [*supplies.tolist(), *(-demands).tolist()]


@pytest.mark.parametrize("total", ["Σ x_ij", "sum(x_ij)"])
def test_a_bare_sum_leaves_the_constraint_the_index_of_its_own_range(total):
    text = f"min Σ c_ij x_ij s.t. {total} = 1 for all i; {total} = 1 for all j"
    form = qpdsl.parse(text, c=np.eye(2)).standard_form()
    assert form.A.tolist() == [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]]


def test_the_largest_entry_of_an_empty_vector_is_zero():
    problem = qpdsl.parse("min (t - 1)^2 + ||x||_inf s.t. x ∈ R^0")
    assert evaluate(problem.model.objective, Scope(problem.model, {"t": 3, "x": np.zeros(0)})) == 4
