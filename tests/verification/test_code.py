"""Matrices that code builds: captured calls, and functions tried on random data."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from cvxopt import matrix, solvers
from cvxopt.solvers import qp as imported_earlier

import qpdsl
from tests.verification.tutorial import RIGHT, STATEMENT, found

QUIET = {"options": {"show_progress": False}}
SVDD = "min a'Ka - sum_i a_i K_ii s.t. sum_{i=1}^n a_i = 1, 0 <= a <= C"


def blocks():
    return {name: matrix(np.array(rows, float)) for name, rows in RIGHT.items()}


def test_each_call_is_recorded_once_and_solved_as_usual():
    given = blocks()
    with qpdsl.capture() as calls:
        answer = solvers.qp(**given, **QUIET)
        given["q"][1] = 6
        imported_earlier(**given, **QUIET)
        assert qpdsl.parse(STATEMENT).verify(calls[1]).optimum_moves
        solvers.lp(given["q"], given["G"], given["h"], **QUIET)
    assert list(answer["x"]) == pytest.approx([2 / 3, 4 / 3], abs=1e-4)
    assert [bool(qpdsl.parse(STATEMENT).verify(call)) for call in calls] == [True, False, False]
    assert solvers.qp is imported_earlier


def test_a_call_that_cvxopt_refuses_is_recorded_all_the_same():
    with qpdsl.capture() as calls, pytest.raises(TypeError):
        solvers.qp(**blocks() | {"q": np.array([-2.0, -6.0])})
    assert found(qpdsl.parse(STATEMENT).verify(calls)) == [("shape", "q")]


def test_threads_capture_only_their_own_calls():
    barrier = Barrier(2)

    def count(times):
        with qpdsl.capture() as calls:
            barrier.wait()
            for _ in range(times):
                solvers.qp(**blocks(), **QUIET)
            barrier.wait()
        return len(calls)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(count, [1, 3])) == [1, 3]
    assert solvers.qp is imported_earlier


def test_raise_if_wrong_fails_a_test_with_the_report():
    qpdsl.parse(STATEMENT).verify(**RIGHT).raise_if_wrong()
    with pytest.raises(AssertionError, match=r"q\[2\] is 6, and should be -6"):
        qpdsl.parse(STATEMENT).verify(**RIGHT | {"q": [-2, 6]}).raise_if_wrong()


@pytest.fixture
def svdd():
    points = np.arange(5.0)
    return qpdsl.parse(SVDD, K=np.exp(-(np.subtract.outer(points, points) ** 2)), C=1)


def matrices(K, q, upper):
    n = len(K)
    G, h = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0.0, upper], n)
    return 2 * K, q, G, h, np.ones((1, n)), np.ones(1)


def test_a_function_that_is_right_passes_every_trial(svdd):
    def fit(K, C, n):
        solvers.qp(*map(matrix, matrices(K, -np.array([K[i, i] for i in range(n)]), C)))

    assert "5 random draws of K, C" in str(svdd.verify(fit, trials=5))


def test_trials_find_what_a_unit_diagonal_hides(svdd):
    def build(K, C):
        return matrices(K, -np.ones(len(K)), C)

    assert svdd.verify(build, trials=0)
    verdict = svdd.verify(build)
    assert found(verdict) == [("wrong-entry", "q")]
    assert np.linalg.eigvalsh(verdict.data["K"]).min() > 0
    assert not svdd.with_data(**verdict.data).verify(build, trials=0)


def test_a_function_may_take_the_gram_matrix_of_a_kernel_that_is_a_formula():
    problem = qpdsl.template("svdd", x=[[0, 1], [2, 0], [1, 1]], C=0.6, kernel="rbf", gamma=0.5)
    assert problem.verify(lambda K, C: matrices(K, -np.diag(K), C), trials=3)
    assert problem.verify(lambda K, C: matrices(K, -np.ones(3), C), trials=0)
    assert found(problem.verify(lambda K, C: matrices(K, -np.ones(3), C))) == [("wrong-entry", "q")]


def test_a_function_may_call_the_samples_as_scikit_learn_does():
    problem = qpdsl.template("svdd", x=[[0, 1], [2, 0], [1, 1]], C=0.6)
    verdict = problem.verify(lambda X, C: matrices(X @ X.T, -(X**2).sum(axis=1), C), trials=3)
    assert "3 random draws of x, C" in str(verdict)


def test_trials_find_what_a_parameter_of_one_hides(svdd):
    assert found(svdd.verify(lambda K, C: matrices(K, -np.diag(K), 1))) == [("wrong-entry", "h")]


def test_data_that_a_function_does_not_take_stay_as_they_are(svdd):
    assert svdd.verify(lambda K: matrices(K, -np.diag(K), 1), trials=3)


@pytest.mark.parametrize(
    ("function", "complaint"), [(lambda Z: None, "takes Z"), (lambda K: None, "no matrices")]
)
def test_a_function_that_does_not_fit_is_refused(svdd, function, complaint):
    with pytest.raises(qpdsl.QpdslError, match=complaint):
        svdd.verify(function)
