"""Primals as a user might type them, each with the same problem written separately in cvxpy."""

from collections.abc import Callable
from typing import NamedTuple

import cvxpy as cp
import numpy as np
from scipy.spatial.distance import cdist

from qpdsl.svm.routes import DUAL, KERNEL_SOLVER, PRIMAL

RANDOM = np.random.default_rng(0)
X, Z = RANDOM.normal(size=(40, 3)), RANDOM.normal(size=(9, 3))
TARGETS = np.sin(2 * X[:, 0]) + X[:, 1] + 0.3 * RANDOM.normal(size=40)
SIGNS = np.sign(TARGETS)
WEIGHTS, PRIVILEGED = RANDOM.uniform(0.5, 2, 40), RANDOM.normal(size=(40, 2))


def rbf(u, v):
    return np.exp(-0.3 * cdist(u, v, "sqeuclidean"))


def coordinates(kernel, points):
    """φ of each point, in a space that holds them all."""
    values, vectors = np.linalg.eigh(kernel(points, points))
    return (vectors * np.sqrt(values.clip(0)))[:, values > 1e-11 * values.max()]


class Primal(NamedTuple):
    statement: str
    by_hand: Callable
    """Takes φ(x), φ(z), w and b; gives the cost, the constraints and f(z)."""
    route: str = KERNEL_SOLVER
    y: np.ndarray | None = SIGNS
    kernel: Callable = rbf
    per_sample: tuple = ()

    def expected(self):
        both = coordinates(self.kernel, np.r_[X, Z])
        w, b = cp.Variable(both.shape[1]), cp.Variable()
        cost, constraints, f = self.by_hand(both[: len(X)], both[len(X) :], w, b)
        cp.Problem(cp.Minimize(cost), constraints).solve(
            cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11
        )
        return f.value


def penalised(loss):
    return lambda x, z, w, b: (cp.sum_squares(w) / 2 + loss(x @ w + b), [], z @ w + b)


def hinge(f):
    return cp.pos(1 - cp.multiply(SIGNS, f))


def nu_machine(x, z, w, b):
    rho = cp.Variable(nonneg=True)
    slack = cp.pos(rho - cp.multiply(SIGNS, x @ w + b))
    return cp.sum_squares(w) / 2 - 0.53 * rho + cp.mean(slack), [], 100 * (z @ w + b)


def ball(x, z, a, t):
    def inside(points):
        return t + 2 * points @ a - (points**2).sum(1)

    return cp.sum_squares(a) + t + 0.13 * cp.sum(cp.pos(-inside(x))), [], inside(z)


def privileged(x, z, w, b):
    star = coordinates(rbf, PRIVILEGED)
    v = cp.Variable(star.shape[1])
    slack = star @ v + cp.Variable()
    cost = cp.sum_squares(w) / 2 + cp.sum_squares(v) / 20 + 2 * cp.sum(slack)
    return cost, [hinge(x @ w + b) <= slack], z @ w + b


RBF = "\nwhere K(u, v) = exp(-0.3 ||u - v||^2)"
F = ", f(z) = w'phi(z) + b"
MARGINS = "\ns.t. y_i (w'phi(x_i) + b) >= 1 - xi_i, xi_i >= 0"
C_SVM = "min_{w, b, xi} 1/2 ||w||^2 + 2 sum_i xi_i" + MARGINS
SOFT = penalised(lambda f: 2 * cp.sum(hinge(f)))

PRIMALS = {
    "soft margin": Primal(C_SVM + RBF + F, SOFT),
    "variables not named": Primal(C_SVM.replace("_{w, b, xi}", "") + RBF + F, SOFT),
    "hinge loss": Primal(
        "min_{w, b} w'w/2 + 2 sum_i max(0, 1 - y_i (w'phi(x_i) + b))" + RBF + F, SOFT
    ),
    "without phi": Primal(
        C_SVM.replace("phi(x_i)", "x_i") + "\nwhere f(z) = w'z + b",
        SOFT,
        kernel=lambda u, v: u @ v.T,
    ),
    "linear phi": Primal(C_SVM + "\nwhere K(u, v) = u'v" + F, SOFT, kernel=lambda u, v: u @ v.T),
    "Laplacian kernel": Primal(
        C_SVM + "\nwhere K(u, v) = exp(-||u - v||_1 / 3)" + F,
        SOFT,
        kernel=lambda u, v: np.exp(-cdist(u, v, "cityblock") / 3),
    ),
    "weighted": Primal(
        "min_{w, b, xi} 1/2 ||w||^2 + sum_i s_i xi_i" + MARGINS + RBF + F,
        penalised(lambda f: WEIGHTS @ hinge(f)),
        per_sample=(("s", WEIGHTS),),
    ),
    "a penalty for each class": Primal(
        "min_{w, b, xi} 1/2 ||w||^2 + 3 sum_{i: y_i = 1} xi_i + sum_{i: y_i = -1} xi_i"
        + MARGINS
        + RBF
        + F,
        penalised(lambda f: (2 + SIGNS) @ hinge(f)),
    ),
    "nu, with a margin of order 1/n": Primal(
        "min_{w, b, xi, rho} 1/2 ||w||^2 - 0.53 rho + (1/n) sum_{i=1}^n xi_i\n"
        "s.t. y_i (w'phi(x_i) + b) >= rho - xi_i, xi_i >= 0, rho >= 0"
        + RBF
        + ", f(z) = 100 (w'phi(z) + b)",
        nu_machine,
    ),
    "least-squares classifier": Primal(
        "min_{w, b, e} 1/2 ||w||^2 + 2 sum_i e_i^2 \n s.t. y_i (w'phi(x_i) + b) = 1 - e_i"
        + RBF
        + F,
        penalised(lambda f: 2 * cp.sum_squares(f - SIGNS)),
    ),
    "ridge": Primal(
        "min_{w, b} 1/2 ||w||^2 + 3 sum_i (y_i - w'phi(x_i) - b)^2" + RBF + F,
        penalised(lambda f: 3 * cp.sum_squares(f - TARGETS)),
        y=TARGETS,
    ),
    "absolute errors": Primal(
        "min_{w, b} 1/2 ||w||^2 + 3 sum_i |y_i - w'phi(x_i) - b|" + RBF + F,
        penalised(lambda f: 3 * cp.norm1(f - TARGETS)),
        KERNEL_SOLVER,
        TARGETS,
    ),
    "squared tube": Primal(
        "min_{w, b, xi, eta} 1/2 ||w||^2 + sum_i (xi_i^2 + eta_i^2)\n"
        "s.t. -0.1 - eta_i <= y_i - w'phi(x_i) - b <= 0.1 + xi_i" + RBF + F,
        penalised(lambda f: cp.sum_squares(cp.pos(cp.abs(f - TARGETS) - 0.1))),
        y=TARGETS,
    ),
    "Huber": Primal(
        "min_{w, b, e} 1/2 ||w||^2 + sum_i (e_i^2 + |y_i - w'phi(x_i) - b - e_i|)" + RBF + F,
        penalised(lambda f: cp.sum(cp.huber(f - TARGETS, 0.5))),
        KERNEL_SOLVER,
        TARGETS,
    ),
    "ball": Primal(
        "min_{a, R, xi} R^2 + 0.13 sum_i xi_i \n s.t. ||phi(x_i) - a||^2 <= R^2 + xi_i, xi_i >= 0\n"
        "where K(u, v) = (u'v/3 + 1)^2, f(z) = R^2 - ||phi(z) - a||^2",
        ball,
        y=None,
        kernel=lambda u, v: (u @ v.T / 3 + 1) ** 2,
    ),
    "no bias": Primal(
        (C_SVM + RBF + F).replace(" + b", "").replace(" b,", ""),
        lambda x, z, w, b: SOFT(x, z, w, 0),
        DUAL,
    ),
    "penalised bias": Primal(
        C_SVM.replace("||w||^2", "(||w||^2 + b^2)") + RBF + F,
        lambda x, z, w, b: (SOFT(x, z, w, b)[0] + b**2 / 2, [], z @ w + b),
        DUAL,
    ),
    "privileged information": Primal(
        "min_{w, b, r, c} 1/2 ||w||^2 + 1/20 ||r||^2 + 2 sum_i (r'phi*(x*_i) + c)\n"
        "s.t. y_i (w'phi(x_i) + b) >= 1 - (r'phi*(x*_i) + c), r'phi*(x*_i) + c >= 0"
        + RBF
        + ", K*(u, v) = exp(-0.3 ||u - v||^2)"
        + F,
        privileged,
        DUAL,
        per_sample=(("x_star", PRIVILEGED),),
    ),
    "a cone": Primal(
        "min_{w, b, xi} ||w|| + 2 sum_i xi_i" + MARGINS + RBF + F,
        lambda x, z, w, b: (cp.norm(w) + 2 * cp.sum(hinge(x @ w + b)), [], z @ w + b),
        PRIMAL,
    ),
    "lasso": Primal(
        "min_{w, b} ||w||_1 + sum_i (y_i - w'x_i - b)^2 \n where f(z) = w'z + b",
        lambda x, z, w, b: (cp.norm1(w) + cp.sum_squares(X @ w + b - TARGETS), [], Z @ w + b),
        PRIMAL,
        TARGETS,
        lambda u, v: u @ v.T,
    ),
    "an expansion as the variable": Primal(
        "min_{a, b} sum_j a_j^2 + sum_i (y_i - sum_j a_j K(x_j, x_i) - b)^2"
        + RBF
        + ", f(z) = sum_j a_j K(x_j, z) + b",
        lambda x, z, w, b, a=cp.Variable(len(X)): (  # noqa: B008
            cp.sum_squares(a) + cp.sum_squares(rbf(X, X) @ a + b - TARGETS),
            [],
            rbf(Z, X) @ a + b,
        ),
        PRIMAL,
        TARGETS,
    ),
    "a tube of variable width": Primal(
        "min_{w, b, t} 1/2 ||w||^2 + 20 t \n s.t. -t <= y_i - w'phi(x_i) - b <= t" + RBF + F,
        penalised(lambda f: 20 * cp.norm_inf(f - TARGETS)),
        y=TARGETS,
    ),
    "f in the objective": Primal(
        "min_{w, b} 1/2 ||w||^2 + 3 sum_i (y_i - f(x_i))^2" + RBF + F,
        penalised(lambda f: 3 * cp.sum_squares(f - TARGETS)),
        y=TARGETS,
    ),
    "two kernels in f": Primal(
        "min_{w, p, b} 1/2 (||w||^2 + ||p||^2) + sum_i (y_i - w'phi(x_i) - p'phi_2(x_i) - b)^2"
        + RBF
        + ", K_2(u, v) = (u'v + 1)^2"
        + F
        + " + p'phi_2(z)",
        penalised(lambda f: cp.sum_squares(f - TARGETS)),
        DUAL,
        TARGETS,
        lambda u, v: rbf(u, v) + (u @ v.T + 1) ** 2,
    ),
    "a norm in f": Primal(
        C_SVM + RBF + ", f(z) = w'phi(z) + b + ||w||",
        lambda x, z, w, b: (*SOFT(x, z, w, b)[:2], z @ w + b + cp.norm(w)),
    ),
}
