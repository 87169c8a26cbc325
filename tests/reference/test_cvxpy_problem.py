import cvxpy as cp
import numpy as np
import pytest
import scipy.sparse as sp

import qpdsl

rng = np.random.default_rng(2)
X, y = rng.normal(size=(30, 3)), rng.choice([-1.0, 1.0], 30)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("min 1/2 x1^2 + x2^2 - x1 x2 - 2x1 - 6x2 s.t. x1 + x2 <= 2, -x1 + 2x2 <= 2", -74 / 9),
        ("max x y s.t. x + 2y = 12", 18),
        ("min 2(x - 1)^2 - x^2", -2),
        ("max x + y s.t. x^2 + x y + y^2 <= 3", 2),
        ("max x s.t. x y <= 2, y = x", 2**0.5),
        ("min sqrt(x^2 - 2x + 5)", 2),
        ("max sqrt(4 - x^2) + 1", 3),
        ("min 2|x - 1| - |x - 1| + 3", 3),
        ("min x^2 + 7 s.t. 1 <= 2", 7),
    ],
)
def test_what_cvxpys_rules_would_reject_has_its_optimum(text, value):
    assert qpdsl.parse(text).to_cvxpy().solve(cp.CLARABEL) == pytest.approx(value, 1e-6)


def test_variables_have_the_statements_names_shapes_and_values():
    text = "min_{w, Z, b} sum_{i,j} (Z_ij - X_ij)^2 + ||w - X_1||_1 + |b - 2|"
    problem = qpdsl.parse(text, X=X).to_cvxpy()
    problem.solve(cp.CLARABEL)
    assert problem.var_dict.keys() == {"w", "Z", "b"}
    for name, value in {"w": X[0], "Z": X, "b": 2}.items():
        np.testing.assert_allclose(problem.var_dict[name].value, value, atol=1e-6)


def test_atoms_stay_as_they_are_written():
    text = "min_w ||X w - y||^2 + w'Qw s.t. ||w|| <= 1"
    problem = qpdsl.parse(text, X=X, y=y, Q=X.T @ X).to_cvxpy()
    assert {"quad_over_lin", "QuadForm", "Pnorm"} <= {
        base.__name__ for atom in problem.atoms() for base in atom.__mro__
    }


@pytest.mark.parametrize("solver", ["PIQP", "HIGHS", "OSQP"])
@pytest.mark.parametrize(
    "loss", ["sum_i max(0, 1 - y_i w'X_i)", "sum_i |y_i - w'X_i|", "max_i (1 - y_i w'X_i)"]
)
def test_every_qp_solver_finds_the_same_optimum(loss, solver):
    problem = qpdsl.parse(f"min_w ||w||^2 + {loss}", X=X * (abs(X) > 0.3), y=y)
    assert problem.to_cvxpy().solve(solver) == pytest.approx(problem.solve().objective, 1e-4)


def test_an_infinite_bound_is_no_constraint():
    problem = qpdsl.parse("min_x ||x||^2 s.t. l <= x", l=[1, -np.inf]).to_cvxpy()
    assert problem.solve(cp.CLARABEL) == pytest.approx(1)


def test_sparse_data_is_never_made_dense():
    n = 30_000
    S = sp.diags_array([-1.0, 3.0, -1.0], offsets=[-1, 0, 1], shape=(n, n), format="csr")
    problem = qpdsl.parse("min_x sum_{i,j} S_ij x_i x_j s.t. S x >= 1", S=S).to_cvxpy()
    problem.var_dict["x"].value = np.ones(n)
    assert problem.objective.value == pytest.approx(S.sum())


@pytest.mark.parametrize(
    "text", ["min x y", "min x^2 - 1e-14 y^2 s.t. y <= 1", "max |x|", "min_{x,y} x s.t. x y = 1"]
)
def test_a_nonconvex_problem_is_refused_with_its_line(text):
    with pytest.raises(qpdsl.QpdslError, match="not convex") as caught:
        qpdsl.parse(text).to_cvxpy()
    assert caught.value.line == 1
