"""Random convex problems in index notation, each with data on which it has an optimum.

Every variable is squared or boxed, so there is no ray, and 0 is feasible.
`python -m tests.duality.random_primals 300` tries that many.
"""

import random as choosing
import sys

import numpy as np

import qpdsl

SQUARES = (
    "Σ_{i=1}^n {v}_i^2",
    "Σ_{i=1}^n ({v}_i - z_i)^2",
    "C Σ_{i=1}^n ({v}_i + y_i)^2",
    "Σ_{i=1}^n p_i {v}_i^2",
    "(1/n) Σ_{i=1}^n (2{v}_i - z_i)^2 / p_i",
    "Σ_{i=1}^n {v}_i^2 + C Σ_{i=2}^{n-1} {v}_i^2",
    "C Σ_{i: y_i = 1} {v}_i^2 + Σ_{i=1}^n {v}_i^2",
)
EXTRAS = (
    "Σ_{i=1}^n z_i {v}_i",
    "Σ_{i=2}^n y_{i-1} {v}_i",
    "Σ_{i: y_i = -1} {v}_i",
    "{v}_1 - 2{v}_n",
    "Σ_{i=1}^n |{v}_i - z_i|",
    "C Σ_{i=2}^n |{v}_i - {v}_{i-1}|",
    "Σ_{i=1}^n max(0, 1 - y_i {v}_i)",
    "max_{i=1..n} ({v}_i + z_i)",
    "Σ_{i=1}^{n-1} ({v}_{i+1} - {v}_i)^2",
    "Σ_{i=1}^n ({v}_i - {o}_i)^2",
    "Σ_{i=1}^n ({v}_i - b)^2",
    "(Σ_{i=1}^n y_i {v}_i - 1)^2",
    "Σ_{i=1}^n (w'x_i - {v}_i)^2",
    "Σ_{i=1}^n Σ_{j=1}^n Q_ij {v}_i {v}_j",
    "Σ_{i=1}^{n-2} {v}_{i+2}^2",
    "Σ_{i ∈ J} z_i {v}_i",
    "Σ_{i=1}^n p_i |{v}_i|",
    "Σ_{i: y_i = 1} |{v}_i + b|",
    "Σ_{i=1}^n max(0, |{v}_i - z_i| - C)",
    "Σ_{i=1}^n max(|w'x_i - {v}_i| - 1/4, 0)^2",
    "C ||w||_1",
    "Σ_{(i,j) ∈ E} |w'(x_i - x_j) - {v}_j|",
)
CONSTRAINTS = (
    "{v}_i >= 0, i = 1..n",
    "{v}_i <= 0, i = 2..n-1",
    "{v}_i >= 0 for i = 1..n with y_i = 1",
    "{v}_i <= p_i for i = 1..n with z_i > 0",
    "y_i {v}_i >= 0, i = 1..n",
    "Σ_{i=1}^n {v}_i = 0",
    "Σ_{i=1}^n z_i ({v}_i + {o}_i) <= C",
    "{v}_{i+1} - {v}_i <= p_i / 4, i = 1..n-1",
    "{v}_{i-1} - 2{v}_i + {v}_{i+1} >= 0, i = 2..n-1",
    "{v}_i = C {v}_{i-1} + {o}_{i-2}, i = 3..n",
    "{v}_i + {o}_{n+1-i} >= -C, i = 1..n",
    "{v}_1 = 0",
    "{v}_n + {v}_2 <= b + 1",
    "Σ_{j=1}^i {v}_j <= C, i = 1..n",
    "{v}_i - {v}_j <= 1 for i = 1..n, j = 1..n with i < j",
    "Σ_{i=1}^n x_ik {v}_i <= C, k = 1..3",
    "y_i (w'x_i + b) >= -{v}_i - 1/5, i = 1..n",
    "w'x_i + {v}_i = b, i = 1..n",
    "|{v}_i - {o}_i| <= C, i = 1..n",
    "{v}_i <= 1/3 for i ∈ J",
    "{v}_{g_k} <= p_k / 3, k = 1..3",
    "{v}_{2k} >= 0, k = 1..2",
    "w >= 0",
    "Σ_{i=1}^n |{v}_i| <= C",
    "w'(x_i - x_j) <= {v}_i + 1/5 for (i, j) ∈ E",
)


def random_primal(seed):
    """A statement, and two data sets of different sizes."""
    pick = choosing.Random(seed)

    def some(forms, count):
        chosen = pick.sample(forms, count)
        return [filled(form, *pick.sample("uv", 2)) for form in chosen]

    terms = ["(1/n) Σ_{i=1}^n w'x_i", *some(EXTRAS, pick.randint(1, 3))]
    constraints = some(CONSTRAINTS, pick.randint(1, 4))
    for name in "uv":
        if pick.random() < 0.65:
            terms.append(filled(pick.choice(SQUARES), name, name))
        else:
            constraints.append(f"-2 <= {name}_i <= p_i, i = 1..n")
    terms += [pick.choice(["½||w||^2", "C w'w", "||w - x_1||^2"]), pick.choice(["b^2 - b", "|b|"])]
    objective = " + ".join(f"({term})" for term in terms)
    head = pick.choice([f"min_{{u,v,w,b}} {objective}", f"max_{{u,v,w,b}} 3 - ({objective})"])
    constraints += ["w'x_i <= 5, i = 1..n"]
    return "\n".join([head, "s.t.", *constraints]), [data_of(seed, n) for n in (6, 9)]


def filled(form, variable, other):
    return form.replace("{v}", variable).replace("{o}", other)


def data_of(seed, n):
    random = np.random.default_rng(seed)
    factor, skew = random.normal(size=(n, 2)), random.normal(size=(n, n))
    return {
        "x": random.normal(size=(n, 3)),
        "y": random.permutation(np.resize([1.0, -1.0], n)),
        "z": random.normal(size=n),
        "p": random.uniform(0.5, 1.5, n),
        "Q": factor @ factor.T + skew - skew.T,
        "g": random.integers(1, n + 1, 3),
        "J": [2, 3, 5],
        "E": [[1, 2], [2, 5], [4, 3]],
        "C": random.uniform(0.2, 1.2),
    }


def holds_for(seed):
    """Whether the dual, printed without data and read back, has the optimum on both data sets."""
    text, datasets = random_primal(seed)
    dual = str(qpdsl.parse(text).dual())
    values = [[qpdsl.parse(x, **data).solve().objective for data in datasets] for x in (text, dual)]
    return None not in values[0] + values[1] and np.allclose(*values, atol=1e-6)


if __name__ == "__main__":
    failures = [seed for seed in range(int(sys.argv[1])) if not holds_for(seed)]
    print(f"{int(sys.argv[1]) - len(failures)} of {sys.argv[1]} hold", *failures)
