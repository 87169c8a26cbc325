"""Problems with indices and matrices, as papers and slides give them."""

# A line break can change what a statement means, so its lines stay whole.
# ruff: noqa: E501

import cvxpy as cp
import numpy as np

from tests.statements.case import Case, stated

random = np.random.default_rng(7)
POINTS = random.normal(size=(8, 3))
SIGNS = np.array([1.0, -1, 1, 1, -1, -1, 1, -1])
TARGETS = random.normal(size=8)
COVARIANCE = np.cov(random.normal(size=(4, 9)))
RETURNS = np.array([0.04, 0.09, 0.06, 0.12])
STEP, PUSH = np.array([[1, 0.5], [0, 1]]), np.array([[0.1], [0.5]])
COSTS = random.uniform(1, 9, size=(3, 3))


@stated(
    r"""\begin{align*}
\underset{\mathbf{w}}{\text{minimize}} \quad & \sigma_p^2 = \sum_{i=1}^{N}\sum_{j=1}^{N} w_i w_j \sigma_{ij} \\
\text{subject to} \quad & \sum_{i=1}^{N} w_i \bar{r}_i \geq r_{\text{target}} \\
& \sum_{i=1}^{N} w_i = 1, \qquad 0 \le w_i \le 0.6 \quad \forall i \in \{1,\ldots,N\}
\end{align*}""",
    sigma=COVARIANCE,
    r_bar=RETURNS,
    r_target=0.09,
)
def least_variance(sigma, r_bar, r_target):
    w = cp.Variable(4, nonneg=True)
    return cp.Minimize(cp.quad_form(w, sigma)), [r_bar @ w >= r_target, cp.sum(w) == 1, w <= 0.6]


@stated(
    """maximize  αᵀh − (λ/2)(h − h_b)ᵀV(h − h_b) − κ‖h − h₀‖₁
subject to  𝟙ᵀh = 1,  ‖h‖₁ ≤ 1.6""",
    alpha=RETURNS,
    V=COVARIANCE,
    h_b=np.full(4, 0.25),
    h0=np.array([0.7, 0.1, 0.1, 0.1]),
    kappa=0.01,
    lambda_=0.2,
)
def rebalancing(alpha, V, h_b, h0, kappa, lambda_):
    h = cp.Variable(4)
    utility = alpha @ h - lambda_ / 2 * cp.quad_form(h - h_b, V) - kappa * cp.norm1(h - h0)
    return cp.Maximize(utility), [cp.sum(h) == 1, cp.norm1(h) <= 1.6]


@stated(
    r"""\min_{x, \zeta, u} \ \zeta + \frac{1}{(1-\beta) S} \sum_{s=1}^S u_s
\quad \text{s.t.} \quad u_s \ge -r_s^\top x - \zeta, \ u_s \ge 0 \ (s = 1, \dots, S), \quad
\textstyle\sum_j x_j = 1, \ x \ge 0""",
    r=POINTS,
    beta=0.75,
)
def value_at_risk(r, beta):
    x, level = cp.Variable(3, nonneg=True), cp.Variable()
    return cp.Minimize(level + cp.sum(cp.pos(-r @ x - level)) / (8 * (1 - beta))), [cp.sum(x) == 1]


def trajectory(A, B, start, steps):
    x, u = cp.Variable((steps + 1, 2)), cp.Variable((steps, 1))
    return x, u, [x[0] == start, x[1:] == x[:-1] @ A.T + u @ B.T]


@stated(
    r"""\min_{x, u_0,\dots,u_{N-1}} \quad \|x_N\|_P^2 + \sum_{k=0}^{N-1} \left( \|x_k\|_Q^2 + \|u_k\|_R^2 \right) \\
\text{s.t.} \quad x_{k+1} = A x_k + B u_k, \quad k = 0,\dots,N-1 \\
\underline{u} \le u_k \le \overline{u}, \quad k = 0,\dots,N-1 \\
x_0 = \hat{x}""",
    A=STEP,
    B=PUSH,
    P=5 * np.eye(2),
    Q=np.eye(2),
    R=[[0.1]],
    N=4,
    x_hat=[3, 0],
    u_bar=1,
    u_underline=-1,
)
def receding_horizon(A, B, N, x_hat, **_):
    x, u, dynamics = trajectory(A, B, x_hat, N)
    cost = 5 * cp.sum_squares(x[N]) + cp.sum_squares(x[:N]) + 0.1 * cp.sum_squares(u)
    return cp.Minimize(cost), [*dynamics, cp.abs(u) <= 1]


@stated(
    """minimize J = sum_{t=0}^{T-1} ||u(t)||^2
subject to x(t+1) = A x(t) + B u(t), t = 0,...,T-1
           x(0) = x_init, x(T) = 0
           |u(t)| <= 4""",
    A=STEP,
    B=PUSH,
    T=5,
    x_init=[3, 0],
)
def least_energy(A, B, T, x_init):
    x, u, dynamics = trajectory(A, B, x_init, T)
    return cp.Minimize(cp.sum_squares(u)), [*dynamics, x[T] == 0, cp.abs(u) <= 4]


@stated(
    r"""\min \sum_{t \in \mathcal{T}} \sum_{g \in \mathcal{G}} \left( a_g p_{g,t}^2 + b_g p_{g,t} \right) \\
\text{s.t. } \sum_{g \in \mathcal{G}} p_{g,t} = D_t \quad \forall t \in \mathcal{T} \\
P_g^{\min} \le p_{g,t} \le P_g^{\max} \quad \forall g \in \mathcal{G}, t \in \mathcal{T} \\
-R_g \le p_{g,t} - p_{g,t-1} \le R_g \quad \forall g \in \mathcal{G}, t \geq 2""",
    a=[0.1, 0.3],
    b=[2, 1],
    D=[8, 14, 9],
    Pmin=[1, 1],
    Pmax=[10, 8],
    R=[3, 4],
)
def ramped_dispatch(a, b, D, Pmin, Pmax, R):
    p = cp.Variable((3, 2))
    limits = [c for row in p for c in (row >= Pmin, row <= Pmax)]
    ramps = [cp.abs(p[t] - p[t - 1]) <= R for t in (1, 2)]
    return cp.Minimize(cp.sum(p**2 @ a + p @ b)), [cp.sum(p, axis=1) == D, *limits, *ramps]


@stated(
    """Min Z = ΣΣ cij xij
s.t. Σj xij ≤ ai   (i = 1, 2, …, m)
     Σi xij ≥ bj   (j = 1, 2, …, n)
     xij ≥ 0 for all i and j""",
    c=COSTS[:2],
    a=[9, 7],
    b=[4, 5, 6],
)
def transport_from_a_slide(c, a, b):
    x = cp.Variable((2, 3), nonneg=True)
    return cp.Minimize(cp.sum(cp.multiply(c, x))), [cp.sum(x, axis=1) <= a, cp.sum(x, axis=0) >= b]


@stated(
    r"""\min \sum_{(i,j) \in A} c_{ij} f_{ij} \\
\text{s.t.} \sum_{j : (i,j) \in A} f_{ij} - \sum_{j : (j,i) \in A} f_{ji} = b_i \quad \forall i \in V \\
0 \le f_{ij} \le 3 \quad \forall (i,j) \in A""",
    A=[(1, 2), (2, 3), (1, 3)],
    c=COSTS,
    b=[4, 0, -4],
)
def cheapest_flow(c, **_):
    first, second, direct = f = cp.Variable(3, nonneg=True)
    cost = c[0, 1] * first + c[1, 2] * second + c[0, 2] * direct
    return cp.Minimize(cost), [first == second, first + direct == 4, f <= 3]


@stated(
    r"""\hat\beta = \arg\min_{\beta_0, \beta} \left\{ \frac{1}{2N} \sum_{i=1}^N \Big( y_i - \beta_0
- \sum_{j=1}^p x_{ij} \beta_j \Big)^2 + \lambda \sum_{j=1}^p \big[ \tfrac{1-\alpha}{2} \beta_j^2 + \alpha |\beta_j| \big] \right\}""",
    x=POINTS,
    y=TARGETS,
    alpha=0.4,
    lambda_=0.1,
)
def elastic_net(x, y, alpha, lambda_):
    b, b0 = cp.Variable(3), cp.Variable()
    penalty = (1 - alpha) / 2 * cp.sum_squares(b) + alpha * cp.norm1(b)
    return cp.Minimize(cp.sum_squares(y - b0 - x @ b) / 16 + lambda_ * penalty), []


@stated(
    """min τ·1'u + (1−τ)·1'v
s.t. Xβ + u − v = y,  u, v ∈ ℝⁿ₊,  β ∈ ℝᵖ""",
    X=POINTS,
    y=TARGETS,
    tau=0.3,
)
def quantile_regression(X, y, tau):
    error = y - X @ cp.Variable(3)
    return cp.Minimize(cp.sum(cp.maximum(tau * error, (tau - 1) * error))), []


@stated(
    r"""\min_{w,b,\xi} \ \tfrac12 \langle w, w \rangle + C_+ \sum_{i: y_i = +1} \xi_i + C_- \sum_{i: y_i = -1} \xi_i
\ \text{ s.t. } \ y_i(\langle w, x_i \rangle + b) \geq 1 - \xi_i, \ \xi_i \geq 0 \ \forall i \in [n]""",
    x=POINTS,
    y=SIGNS,
    C_plus=2,
    C_minus=0.5,
)
def unequal_penalties(x, y, C_plus, C_minus):
    w, b = cp.Variable(3), cp.Variable()
    hinge = cp.pos(1 - cp.multiply(y, x @ w + b))
    return cp.Minimize(cp.sum_squares(w) / 2 + np.where(y > 0, C_plus, C_minus) @ hinge), []


@stated(
    """maximize L(a) = sum_n a_n - 1/2 sum_n sum_m a_n a_m t_n t_m k(x_n, x_m)
subject to 0 <= a_n <= C, n = 1..N, and sum_n a_n t_n = 0
with k(x, z) = (1 + x.z)^2""",
    x=POINTS,
    t=SIGNS,
    C=1.5,
)
def polynomial_dual(x, t, C):
    a = cp.Variable(8, nonneg=True)
    Q = cp.psd_wrap(np.outer(t, t) * (1 + x @ x.T) ** 2)
    return cp.Maximize(cp.sum(a) - cp.quad_form(a, Q) / 2), [a <= C, t @ a == 0]


@stated(
    "minimize Σᵢ wᵢ(yᵢ − ŷᵢ)² subject to ŷᵢ ≤ ŷⱼ whenever tᵢ ≤ tⱼ",
    y=TARGETS,
    w=np.arange(1.0, 9),
    t=POINTS[:, 0],
)
def isotonic(y, w, t):
    fit = cp.Variable(8)
    return cp.Minimize(w @ (y - fit) ** 2), [cp.diff(fit[np.argsort(t)]) >= 0]


@stated(
    r"""\min_U \; \frac12 \|U - F\|_F^2 + \mu \sum_{i=1}^{m-1} \sum_{j=1}^{n} |U_{i+1,j} - U_{i,j}|
+ \mu \sum_{i=1}^{m} \sum_{j=1}^{n-1} |U_{i,j+1} - U_{i,j}|""",
    F=POINTS[:4],
    mu=0.2,
)
def image_denoising(F, mu):
    U = cp.Variable((4, 3))
    jumps = cp.sum(cp.abs(U[1:] - U[:-1])) + cp.sum(cp.abs(U[:, 1:] - U[:, :-1]))
    return cp.Minimize(cp.sum_squares(U - F) / 2 + mu * jumps), []


@stated(
    r"""\min_{P \in \mathbb{R}_+^{n \times m}} \langle C, P \rangle + \frac{\gamma}{2} \|P\|_F^2
\quad \text{s.t.} \quad P \mathbf{1}_m = a, \; P^\top \mathbf{1}_n = b""",
    C=COSTS[:2],
    a=[0.4, 0.6],
    b=[0.2, 0.3, 0.5],
    gamma=3,
)
def smoothed_transport(C, a, b, gamma):
    P = cp.Variable((2, 3), nonneg=True)
    cost = cp.sum(cp.multiply(C, P)) + gamma / 2 * cp.sum_squares(P)
    return cp.Minimize(cost), [cp.sum(P, axis=1) == a, cp.sum(P, axis=0) == b]


@stated(
    """maximize sum(p[i,j] * x[i,j] for i in 1:n, j in 1:n)
subject to
    sum(x[i,j] for j in 1:n) == 1 for each i in 1:n   # one job a worker
    sum(x[i,j] for i in 1:n) == 1 for each j in 1:n   # one worker a job
    x[i,i] == 0 for each i
    x .>= 0""",
    p=COSTS,
)
def assignment(p):
    x = cp.Variable((3, 3), nonneg=True)
    once = [cp.sum(x, axis=0) == 1, cp.sum(x, axis=1) == 1]
    return cp.Maximize(cp.sum(cp.multiply(p, x))), [*once, cp.diag(x) == 0]


@stated(
    """Minimise  ∑_{t=1}^{T} [ c_t x_t + h I_t + k (x_t − x_{t−1})² ]
s.t.  I_{t−1} + x_t − I_t = d_t   for t = 1,…,T     (stock balance)
      x_t ≤ 60, x_t ≥ 0, I_t ≥ 0   for t = 1,…,T
      I_0 = 10, x_0 = 30, I_T ≥ 5""",
    c=[3, 4, 6, 5],
    d=[30, 55, 70, 20],
    h=0.5,
    k=0.05,
)
def production_smoothing(c, d, h, k):
    x = cp.Variable(4, nonneg=True)
    stock = 10 + cp.cumsum(x - d)
    cost = c @ x + h * cp.sum(stock) + k * cp.sum_squares(cp.diff(cp.hstack([30, x])))
    return cp.Minimize(cost), [x <= 60, stock >= 0, stock[3] >= 5]


@stated(
    """maximize r
subject to a_i^T x_c + r ||a_i||_2 <= b_i, i = 1, . . . , m""",
    a=np.vstack([POINTS, -POINTS]),
    b=np.arange(1.0, 17),
)
def largest_ball(a, b):
    r = cp.Variable()
    return cp.Maximize(r), [a @ cp.Variable(3) + r * np.linalg.norm(a, axis=1) <= b]


@stated(
    r"""\operatorname*{minimize}_{X} \; \lVert X - M \rVert_F^2 \quad
\text{subject to} \; X = X^\top, \; \operatorname{diag}(X) = \mathbf{1}, \; -1 \le X_{ij} \le 1 \text{ for } i \neq j""",
    M=POINTS[:3] * 2,
)
def nearest_symmetric(M):
    X = cp.Variable((3, 3), symmetric=True)
    return cp.Minimize(cp.sum_squares(X - M)), [cp.diag(X) == 1, cp.abs(X) <= 1]


@stated(
    """min 0.5*x'*H*x + f'*x   subject to:  A*x <= b,  Aeq*x = beq,  lb <= x <= ub""",
    H=COVARIANCE,
    f=RETURNS,
    A=[[1, 2, 0, 1]],
    b=[0.5],
    Aeq=[[1, 1, 1, 1]],
    beq=[1],
    lb=np.zeros(4),
    ub=np.ones(4),
)
def help_text(H, f, A, b, **_):
    x = cp.Variable(4, nonneg=True)
    return cp.Minimize(cp.quad_form(x, H) / 2 + f @ x), [
        np.array(A) @ x <= b,
        cp.sum(x) == 1,
        x <= 1,
    ]


@stated(
    "min_p  sum_{k=1}^K w_k * sqrt((p_1 - a_k)^2 + (p_2 - b_k)^2)",
    a=POINTS[:, 0],
    b=POINTS[:, 1],
    w=np.arange(1.0, 9),
)
def depot(a, b, w):
    p = cp.Variable(2)
    return cp.Minimize(sum(k * cp.norm(p - [s, t]) for k, s, t in zip(w, a, b, strict=True))), []


@stated(
    r"""\max_{x, v} \; v \quad \text{s.t.} \quad v \le \sum_{i=1}^m x_i a_{ij} \;\; (1 \le j \le n), \quad
x_1 + x_2 + \cdots + x_m = 1, \quad x_1, \ldots, x_m \ge 0""",
    a=POINTS[:3],
)
def matrix_game(a):
    x = cp.Variable(3, nonneg=True)
    return cp.Maximize(cp.min(x @ a)), [cp.sum(x) == 1]


@stated(
    r"""\max_a \sum_{n=1}^N a_n - \frac12 \sum_{n=1}^N \sum_{m=1}^N a_na_mt_nt_mk(x_n, x_m) \\
0 \le a_n \le 1, \ \sum_{n=1}^N a_nt_n = 0 \text{ where } k(x, x') = x^Tx'""",
    x=POINTS,
    t=SIGNS,
)
def kernel_glued_to_a_subscript(x, t):
    a = cp.Variable(8, nonneg=True)
    return cp.Maximize(cp.sum(a) - cp.sum_squares((x.T * t) @ a) / 2), [a <= 1, t @ a == 0]


@stated(
    "min Σ_{k=0}^1 (‖x_k‖²_Q + u_k²) + ‖x_2‖²_{Q_f} s.t. x_{k+1} = x_k + b u_k, k = 0..1, x_0 = s",
    Q=np.eye(2),
    Q_f=3 * np.eye(2),
    b=np.array([1, 0.5]),
    s=np.array([2.0, 1]),
)
def terminal_weight(Q, Q_f, b, s):
    u = cp.Variable(2)
    stages = s @ Q @ s + cp.quad_form(s + b * u[0], Q) + cp.sum_squares(u)
    return cp.Minimize(stages + cp.quad_form(s + b * cp.sum(u), Q_f)), []


def soft_margin(x, y):
    w, b = cp.Variable(3), cp.Variable()
    return cp.Minimize(cp.sum_squares(w) + cp.sum(cp.pos(1 - cp.multiply(y, x @ w + b)))), []


LABELLED = {"x": POINTS, "y": SIGNS}
size_from_a_free_index = Case(
    r"\min_{w \in R^d, b \in R, \xi \in R^n_+} \|w\|^2 + \|\xi\|_1 \text{ s.t. } y_i(w'x_i + b) \ge 1 - \xi_i",
    soft_margin,
    LABELLED,
)
family_under_min = Case(
    r"\min_{w, b, \{\xi_i\}_{i=1}^n} w'w + \sum_i \xi_i \\ y_i(w'x_i + b) \ge 1 - \xi_i, \xi_i \ge 0 \ \forall_i",
    soft_margin,
    LABELLED,
)
intercept_under_diag = Case(
    "min w'w + 1'ξ s.t. diag(y)(x w + b𝟏) ≥ 𝟏 − ξ, ξ ≥ 0", soft_margin, LABELLED
)


@stated("min Var(r_p) = Σ_i Σ_j w_i w_j σ_ij s.t. Σ_i w_i = 1", sigma=COVARIANCE)
def variance_of_a_return(sigma):
    w = cp.Variable(4)
    return cp.Minimize(cp.quad_form(w, sigma)), [cp.sum(w) == 1]


def stacked(order):
    def oracle(A, b):
        x = cp.Variable(3)
        return cp.Minimize(cp.norm(cp.hstack([A @ x - b, x, x[0] - 5]), order)), []

    return oracle


FIT = {"A": POINTS, "b": TARGETS}
stacked_in_a_cone = Case(
    r"\min t \text{ s.t. } \left\|\begin{bmatrix} Ax - b \\ x \\ x_1 - 5 \end{bmatrix}\right\|_2 \le t",
    stacked(2),
    FIT,
)
stacked_absolute_values = Case("min ‖(Ax − b, x, x_1 − 5)‖_1", stacked(1), FIT)
stacked_greatest = Case("min norm([A*x - b; x; x(1) - 5], inf)", stacked("inf"), FIT)
