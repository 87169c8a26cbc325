"""Statements of many kinds, each with data, for the tests of printing and of exported code."""

from typing import NamedTuple

import numpy as np
from numpy.testing import assert_allclose

from qpdsl.ir.standard_form import BLOCKS, dense

rng = np.random.default_rng(7)


def random(*shape):
    return rng.normal(size=shape)


def positive(*shape):
    return rng.uniform(0.5, 2, size=shape)


class Case(NamedTuple):
    text: str
    data: dict


LABELS = np.array([1.0, -1, 1, 1, -1])
SAMPLES = {"x": random(5, 3), "y": LABELS, "C": 2.5}
SVM_DUAL = "max_α Σ_i α_i − ½ Σ_i Σ_j α_i α_j y_i y_j {}\ns.t. 0 ≤ α_i ≤ C, Σ_i α_i y_i = 0\n"

QUADRATIC = {
    "scalars": Case(
        "min 1/2 x1^2 + x2^2 - x1 x2 - 2x1 - 6x2 + 3/7\n"
        "s.t. x1 + x2 <= 2, -x1 + 2x2 <= 2, 2x1 + x2 = 3, x1, x2 >= 0",
        {},
    ),
    "scalar parameters": Case(
        "max_{u, v} a u - (u - v)^2/(2 c) - sqrt(2) v^2 s.t. u + c^3 v <= exp(-a), 1e-9 u >= -1",
        {"a": 0.3, "c": 1.5},
    ),
    "no constraints": Case("min_x ||A x - b||^2", {"A": random(4, 3), "b": random(4)}),
    "matrices": Case(
        "min_x 1/2 x'P x + q'x s.t. G x <= h, A x = b",
        {"P": random(3, 3), "q": random(3), "G": random(4, 3), "h": random(4)}
        | {"A": random(2, 3), "b": random(2)},
    ),
    "transposes and inverses": Case(
        "max_y -1/2 (q + G'y)' P^{-1} (q + G'y) - h'y s.t. y >= 0",
        {"P": random(3, 3), "q": random(3), "G": random(4, 3), "h": random(4)},
    ),
    "identity, ones and diag": Case(
        "min_w w'(S + λ I) w - μ'w s.t. 1'w = 1, diag(d) w <= 2",
        {"S": random(3, 3), "lambda": 0.4, "mu": random(3), "d": random(3)},
    ),
    "literals": Case(
        "min 1/2 x'H x + f'x s.t. [1 2; 3 4; 5 6] x <= [1; 2; 3]\n"
        "where H = [2 -1; -1 3], f = [1; -2]",
        {},
    ),
    "linear kernel": Case(SVM_DUAL.format("x_i'x_j"), SAMPLES),
    "gaussian kernel": Case(
        SVM_DUAL.format("K(x_i, x_j)") + "where K(u, v) = exp(−γ‖u − v‖²)", SAMPLES | {"gamma": 0.3}
    ),
    "laplacian kernel": Case(
        SVM_DUAL.format("K(x_i, x_j)") + "where K(u, v) = exp(−‖u − v‖_1)", SAMPLES
    ),
    "lopsided kernel": Case(
        SVM_DUAL.format("K(x_i, x_j)") + "where K(u, v) = (u'v + u'u)^3", SAMPLES
    ),
    "gram matrix": Case(SVM_DUAL.format("K_ij"), {"K": random(5, 5), "y": LABELS, "C": 1}),
    "defined matrix": Case(SVM_DUAL.format("Q_ij") + "where Q_ij = x_i'x_j + δ_ij/C", SAMPLES),
    "soft margin": Case(
        "min_{w,b,ξ} ½‖w‖² + C Σ_{i=1}^n ξ_i s.t. y_i (w'x_i + b) ≥ 1 − ξ_i, ξ_i ≥ 0", SAMPLES
    ),
    "starred slacks": Case(
        "min_{w,ξ,ξ^*} ½w'w + C Σ_i (ξ_i² + (ξ^*_i)²) s.t. −ξ^*_i ≤ y_i − w'x_i ≤ ξ_i", SAMPLES
    ),
    "hinge": Case("min_{w,b} ½‖w‖² + C Σ_i max(0, 1 − y_i (w'x_i + b))", SAMPLES),
    "lasso": Case("min_x ½‖D x − b‖² + λ‖x‖₁", {"D": random(4, 3), "b": random(4), "lambda": 0.2}),
    "minimax": Case("min_w max_i |y_i − w'x_i| s.t. ‖w‖_∞ ≤ C", SAMPLES),
    "conditions": Case(
        "min_a Σ_i (a_i − 1)² + Σ_{i<j} (a_i − a_j)²\n"
        "s.t. 0 ≤ a_i ≤ C for all i with y_i = 1\n"
        "     Σ_{j ≠ i} y_j a_j ≥ y_i for all i with y_i < 0\n"
        "     Σ_{i : y_i > 0} a_i = 1",
        {"y": LABELS, "C": 2},
    ),
    "differences": Case(
        "min_x Σ_{i=1}^n (x_i − y_i)² + λ Σ_{i=1}^{n−1} (x_{i+1} − x_i)²\n"
        "s.t. x_{i−1} − 2x_i + x_{i+1} ≥ y_{i+1}, i = 2..n−1\n x_1 = y_n",
        {"y": random(6), "lambda": 3},
    ),
    "running totals": Case(
        "min_u Σ_{t=1}^T t u_t² s.t. Σ_{s=1}^t u_s ≥ Σ_{s=1}^t d_s, t = 1..T", {"d": positive(4)}
    ),
    "every other": Case(
        "min_x Σ_{i=1}^n (x_i − y_i)²\ns.t. x_i ≤ y_i/2, i = 1, 3, …, n", {"y": random(5)}
    ),
    "control": Case(
        "min_{x,u} x_N'Q x_N + Σ_{k=0}^{N−1} (x_k'Q x_k + r ‖u_k‖²)\n"
        "s.t. x_{k+1} = A x_k + B u_k, −1 ≤ u_k ≤ 1, k = 0..N−1\n x_0 = s",
        {"Q": random(3, 3), "A": random(3, 3), "B": random(3, 2), "s": random(3), "r": 2, "N": 4},
    ),
    "transport": Case(
        "min_x Σ_i Σ_j (c_ij x_ij + s_i x_ij²)\n"
        "s.t. Σ_j x_ij ≤ s_i\n Σ_i x_ij ≥ d_j\n 0 ≤ x_ij ≤ c_ij",
        {"c": positive(2, 3), "s": positive(2), "d": positive(3)},
    ),
    "three indices": Case(
        "min_x Σ_i Σ_j Σ_k (x_{i,j,k} − c_{k,i,j})² s.t. Σ_k x_{i,j,k} = 1", {"c": random(2, 3, 4)}
    ),
    "subscripts from data": Case(
        "min_x Σ_i (x_i − f_i)² + Σ_k f_{p_k} (x_{p_k} − x_{q_k})²",
        {"f": positive(4), "p": np.array([1, 2, 2]), "q": np.array([4, 3, 1])},
    ),
    "a set": Case(
        "min_x Σ_i (x_i − f_i)²\ns.t. Σ_{i ∈ S} f_i x_i = 1\n x_i ≥ 0 for i ∈ S",
        {"f": random(4), "S": np.array([2, 4])},
    ),
    "modular": Case(
        "min_x Σ_{i=1}^n i/2 (x_i + x_{mod(2i−1, n)+1})² s.t. x_i ≥ 0.1, i = 1..n\nwhere n = 5", {}
    ),
    "constant sums": Case(
        "min_x Σ_i (x_i − y_i)²/m s.t. x_i ≤ c_i + M\n"
        "where m = Σ_{i : y_i > 0} y_i², M = max_i |y_i|\n c_i = Σ_{j=1}^i y_{i−j+1}",
        {"y": random(5)},
    ),
    "declared shape": Case("min ‖x‖² s.t. sum(x) = t, x ∈ R^3", {"t": 2}),
    "a scalar added to a vector": Case(
        "min_{x,t} ‖x − a‖² + (sum(x))² s.t. x + t ≥ a, t ∈ R", {"a": random(3)}
    ),
    "a variable that starts before its uses": Case(
        "min_x Σ_{i=2}^n (x_i − y_i)² s.t. x ∈ R^n", {"y": random(4)}
    ),
    "slices": Case("min_x ‖x(2:n) − x(1:n−1)‖² + ‖x − a‖²", {"a": random(4)}),
    "names that code reserves": Case(
        "min_x λ ‖x − np‖² + end sum(x) s.t. x <= blocks",
        {"lambda": 2, "np": random(3), "end": 0.5, "blocks": random(3)},
    ),
    "labels": Case(
        "max profit: 3 chairs + 5 tables - tables^2\n"
        "wood: 2 chairs + tables <= 9\n 0 <= chairs <= 4    (floor space)\n tables >= 1    (3)",
        {},
    ),
}

CONIC = {
    "ball": Case("min_x c'x s.t. ‖x − a‖ ≤ 2, x ≥ −3", {"c": random(3), "a": random(3)}),
    "distances": Case("min √(x² + y²) + 2√((x − 4)² + (y − 1)²)", {}),
    "risk": Case(
        "max_w μ'w s.t. √(w'Σw) ≤ 1, sum(w) = 1\nwhere risk = w'Σw",
        {"mu": random(3), "Sigma": np.eye(3) + 0.2},
    ),
    "radius": Case("min_{a,R,ξ} R² + C Σ_i ξ_i s.t. ‖x_i − a‖² ≤ R² + ξ_i, ξ_i ≥ 0", SAMPLES),
    "feature map": Case(
        "min_{w,b} ½‖w‖² s.t. y_i (w'φ(x_i) + b) ≥ 1\nwhere K(u, v) = exp(−‖u − v‖²/2)", SAMPLES
    ),
}


def template_data(name):
    """ε is a variable of ν-SVR, and data to the other regression."""
    return SAMPLES | {"nu": 0.4, "C1": 1, "C2": 2} | ({} if "nu-svr" in name else {"epsilon": 0.1})


def assert_blocks(found, form):
    """The six blocks, in order, are the form's."""
    for name, block in zip(BLOCKS, found, strict=True):
        wanted = dense(getattr(form, name))
        assert dense(block).shape == wanted.shape, name
        assert_allclose(dense(block), wanted, rtol=1e-10, atol=1e-12, err_msg=name)
