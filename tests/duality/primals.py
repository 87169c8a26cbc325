"""Primals of many kinds, and data that fits them all."""

import numpy as np

RBF = "where K(u, v) = exp(-||u - v||^2 / 2)"

PRIMALS = {
    "hinge": "min_{w,b} λ/2 ||w||^2 + (1/n) Σ_{i=1}^n max(0, 1 - y_i (w'x_i + b))",
    "squared hinge": "min_{w,b} ½||w||^2 + C Σ_i max(0, 1 - y_i (w'x_i + b))^2",
    "squared slack with a sign": """
        min_{w,b,ξ} ½||w||^2 + C Σ_i ξ_i^2 s.t. y_i (w'x_i + b) >= 1 - ξ_i, ξ_i >= 0""",
    "least-squares machine": f"""
        min_{{w,b,e}} ½w'w + C/2 Σ_i e_i^2 s.t. z_i = w'φ(x_i) + b + e_i {RBF}""",
    "kernel ridge": f"min_w λ||w||^2 + Σ_i (z_i - w'φ(x_i))^2 {RBF}",
    "privileged information": """
        min_{w, b, w^*, b^*} ½||w||^2 + λ/2 ||w^*||^2 + C Σ_i (w^*'φ^*(x^*_i) + b^*)
        s.t. y_i (w'φ(x_i) + b) >= 1 - (w^*'φ^*(x^*_i) + b^*), w^*'φ^*(x^*_i) + b^* >= 0
        where K(u, v) = exp(-||u - v||^2), K^*(u, v) = (u'v + 1)^2""",
    "two kernels": """
        min_{w, v, b, ξ} ½||w||^2 + λ||v||^2 + C Σ_i ξ_i
        s.t. y_i (w'φ(x_i) + v'φ_2(x_i) + b) >= 1 - ξ_i, ξ_i >= 0
        where K(u, v) = exp(-||u - v||^2), K_2(u, v) = (u'v + 1)^2""",
    "machine in matrices": "min_{w,b,ξ} ½w'w + C sum(ξ) s.t. diag(y) (x w + b 𝟏) >= 1 - ξ, ξ >= 0",
    "machine in entries": """
        min_{w,b,ξ} ½ Σ_k w_k^2 + Σ_i p_i ξ_i s.t. y_i (Σ_k w_k x_ik + b) >= 1 - ξ_i, ξ_i >= 0""",
    "a constraint for each class": """
        min_{w,b,ξ} ½||w||^2 + C Σ_i ξ_i
        s.t. w'x_i + b >= 1 - ξ_i for all i with y_i = 1
             w'x_i + b <= -1 + ξ_i for all i with y_i = -1
             ξ_i >= 0""",
    "quantile": """
        min_{w,b,u,v} ½||w||^2 + C Σ_i (λ u_i + (1 - λ) v_i)
        s.t. z_i - w'x_i - b <= u_i, w'x_i + b - z_i <= v_i, u_i >= 0, v_i >= 0""",
    "weights with a sign": """
        min_{w,ξ} ½||w||^2 + C Σ_i ξ_i s.t. y_i w'x_i >= 1 - ξ_i, ξ_i >= 0, w >= 0""",
    "one-norm machine": "min_{w,b,ξ} ||w||_1 + C Σ_i ξ_i s.t. y_i (w'x_i + b) >= 1 - ξ_i, ξ_i >= 0",
    "smallest ball": "min_{a,R} R^2 s.t. ||x_i - a||^2 <= R^2",
    "ball with squared slacks": "min_{a,R,ξ} R^2 + C Σ_i ξ_i^2 s.t. ||x_i - a||^2 <= R^2 + ξ_i",
    "ball in entries": """
        min_{a,R,ξ} R^2 + (1/(λ n)) Σ_{i=1}^n ξ_i s.t. Σ_k (x_ik - a_k)^2 <= R^2 + ξ_i, ξ_i >= 0""",
    "inequality form": "max_w c'w s.t. A w <= p, w >= 0, sum(w) <= 5",
    "least norm": "min_u ||u||^2 s.t. A'u = c",
    "projection": "min_u ½||u - z||^2 s.t. sum(u) = 1, u >= 0",
    "box": "min_u Σ_i p_i (u_i - z_i)^2 s.t. -C <= u_i <= C, Σ_i u_i <= 0",
    "portfolio": "max_w c'w - λ w'P w s.t. sum(w) = 1, w >= 0",
    "singular": "min_w ½ w'S w + c'w s.t. A w <= p, -1 <= w <= 1",
    "asymmetric": "min_w w'Q w + c'w s.t. A w <= p",
    "literal matrix": "min_w ½ w'H w + [1; -2]'w s.t. w >= 0, sum(w) <= 1 where H = [2 1; 1 3]",
    "non-negative least squares": "min_w ||A w - z||^2 s.t. w >= 0",
    "lasso": "min_w ½||A w - z||^2 + λ||w||_1",
    "lasso with residuals": "min_{w,r} ½||r||^2 + λ||w||_1 s.t. r = A w - z",
    "elastic net": "min_w ||A w - z||^2 + λ||w||_1 + C w'w",
    "ridge by samples": "min_{w,b} Σ_i (z_i - w'x_i - b)^2 + λ||w||^2",
    "huber": "min_{w,u,v} Σ_i (½u_i^2 + C |v_i|) + λ||w||^2 s.t. z_i - w'x_i = u_i + v_i",
    "insensitive": "min_{w,b} ½||w||^2 + C Σ_i max(0, |z_i - w'x_i - b| - λ)",
    "squared insensitive": "min_{w,b} ½||w||^2 + C Σ_i (|z_i - w'x_i - b| - λ)_+^2",
    "a budget of sizes": "min_w c'w s.t. ||w||_1 <= C, w_1 >= 0",
    "ranking": f"min_w ½||w||^2 + C Σ_{{(i,j) ∈ E}} max(0, 1 - w'(φ(x_i) - φ(x_j))) {RBF}",
    "ranking without slack": "min_w ½||w||^2 s.t. w'(x_i - x_j) >= 1 for (i, j) ∈ E",
    "chebyshev": "min_w max_i |z_i - w'x_i|",
    "infinity norm": "min_w ||A w - z||_∞",
    "isotonic": "min_u Σ_{i=1}^n (u_i - z_i)^2 s.t. u_i <= u_{i+1}, i = 1..n-1",
    "isotonic at first": "min_u Σ_{i=1}^n (u_i - z_i)^2 s.t. u_i <= u_{i+1}, i = 1..n-3",
    "weighted isotonic": "min_u Σ_{i=1}^n p_i (u_i - z_i)^2 s.t. u_i <= u_{i+1}, i = 1..n-1",
    "total variation": "min_u ½ Σ_{i=1}^n (u_i - z_i)^2 + λ Σ_{i=1}^{n-1} |u_{i+1} - u_i|",
    "smoothing": """
        min_u Σ_{i=1}^n (u_i - z_i)^2 + λ Σ_{i=2}^n (u_i - u_{i-1})^2 s.t. u_i >= 0, i = 1..n""",
    "convex in absolute error": """
        min_u Σ_{i=1}^n |u_i - z_i| s.t. u_{i-1} - 2u_i + u_{i+1} >= 0, i = 2..n-1""",
    "stock": """
        min_{s,u} Σ_{t=1}^n (u_t^2 + C s_t)
        s.t. s_t = s_{t-1} + u_t - p_t, s_t >= 0, t = 1..n
             s_0 = 1""",
    "control": """
        min_{s,u} Σ_{k=1}^4 s_k'P s_k + λ Σ_{k=0}^3 ||u_k||^2
        s.t. s_{k+1} = Q s_k / 9 + u_k, -1 <= u_k <= 1, k = 0..3
             s_0 = c""",
    "running sums": "min_u Σ_i u_i^2 s.t. Σ_{j=1}^i u_j >= z_i, i = 1..n",
    "pairs": "min_u Σ_{i=1}^n (u_i - z_i)^2 s.t. u_i - u_j <= C for i = 1..n, j = i+1..n",
    "every other": "min_u Σ_{i=1}^8 (u_i - z_i)^2 s.t. u_{2k} >= 1, k = 1..4",
    "subscripts from data": "min_w Σ_{k=1}^3 (w_k - c_k)^2 s.t. w_{g_i} >= z_i, i = 1..n",
    "a set": """
        min_u Σ_{i=1}^n p_i u_i + Σ_{i ∈ J} u_i s.t. u_i >= 1 for i ∈ J\n u_i >= z_i, i = 1..n""",
    "edges": "min_u Σ_i (u_i - z_i)^2 s.t. u_i <= u_j for (i, j) ∈ E",
    "variation on a graph": "min_u Σ_i (u_i - z_i)^2 + λ Σ_{(i,j) ∈ E} |u_i - u_j|",
    "classes counted from the labels": """
        min_w ½ Σ_k ||w_k||^2 + C Σ_i max_k (1 + w_k'x_i - w_{g_i}'x_i)""",
    "flows": """
        min_u Σ_{(i,j) ∈ F} p_i u_ij
        s.t. Σ_{j: (i,j) ∈ F} u_ij - Σ_{j: (j,i) ∈ F} u_ji >= c_i, i = 1..3
             0 <= u_ij <= 50 for (i, j) ∈ F""",
    "a slack for each pair": """
        min_{w,ξ} ½||w||^2 + C Σ_{(i,j) ∈ F} ξ_ij
        s.t. w'(x_i - x_j) >= 1 - ξ_ij, ξ_ij >= 0 for (i, j) ∈ F""",
    "several tasks": """
        min_{w,v} ||w||^2 + λ Σ_t ||v_t||^2 + C Σ_i max(0, 1 - y_i (w + v_{g_i})'x_i)""",
    "a tube in matrices": """
        min_{w,ξ,η} ½w'w + C 1'(ξ + η)
        s.t. z - A w <= λ + ξ, A w - z <= λ + η, ξ >= 0, η >= 0""",
    "twin": "min_{w,b,ξ} ½||A w + b 𝟏||^2 + C 1'ξ s.t. -(Q w + b 𝟏) + ξ >= 1, ξ >= 0",
    "game": "max_{w,v} v s.t. A w >= v 𝟏, sum(w) = 1, w >= 0",
    "single entries": "min_u Σ_{i=1}^n p_i u_i s.t. u_i >= 0, i = 1..n\n u_1 + u_n >= 1, u_2 = 3",
    "transport": """
        min_u Σ_{i,j} A_ij u_ij
        s.t. Σ_j u_ij <= p_i for all i
             Σ_i u_ij >= λ for all j
             u_ij >= 0""",
    "several classes": """
        min_{w,ξ} ½ Σ_{k=1}^3 ||w_k||^2 + C Σ_i ξ_i
        s.t. w_{g_i}'x_i - w_k'x_i >= 1 - ξ_i for i = 1..n, k = 1..3 with k != g_i
             ξ_i >= 0""",
    "coupled arrays": "min_{u,v} Σ_i (u_i - v_i)^2 + Σ_i (v_i - z_i)^2 s.t. u_i >= 1",
    "about a mean": "min_{u,b} Σ_i (u_i - b)^2 + b^2 s.t. u_i >= z_i",
    "scalars": "max 3x1 + 5x2 s.t. x1 <= 4, 2x2 <= 12, 3x1 + 2x2 <= 18, x1, x2 >= 0",
    "scalars with a flat direction": "min (x1 - x2)^2 + x1 + 2x2 s.t. x1 + x2 = 4, x1 - 2x2 <= 7",
    "scalars with parameters": "min_{u,v} C u^2 + λ u v + v^2 - u s.t. u + v >= 1",
    "no constraints": "min_w ||A w - z||^2",
    "nothing left to choose": "min_u Σ_i (u_i - z_i)^2 + u_i",
}


def data_for(text, seed=0, n=9):
    """The values of the symbols that the statement leaves open."""
    random = np.random.default_rng(seed)
    factor, skew = random.normal(size=(2, 3, 3))
    data = {
        "x": random.normal(size=(n, 3)),
        "x_star": random.normal(size=(n, 2)),
        "y": random.permutation(np.resize([1.0, -1.0], n)),
        "z": random.normal(size=n),
        "p": random.uniform(0.5, 1.5, n),
        "g": np.resize([1, 2, 3], n),
        "A": random.normal(size=(n, 3)),
        "c": random.normal(size=3),
        "P": factor @ factor.T + np.eye(3),
        "S": np.outer(factor[0], factor[0]),
        "Q": factor @ factor.T + np.eye(3) + skew - skew.T,
        "J": [2, 5, 6],
        "E": [[1, 2], [2, 5], [4, 3], [1, 2]],
        "F": [[1, 2], [2, 3], [3, 1], [3, 4], [2, 4]],
        "C": 0.7,
        "lambda": 0.4,
    }
    return {} if "x1" in text else data
