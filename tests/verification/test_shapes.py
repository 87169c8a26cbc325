"""Shapes, types and layouts, which are judged as cvxopt would judge them."""

import numpy as np
import pytest
import scipy.sparse as sp
from cvxopt import matrix, solvers, sparse

import qpdsl
from tests.verification.tutorial import RIGHT, STATEMENT, found

P, q, G, h = (np.array(RIGHT[name], dtype=float) for name in "PqGh")
NATIVE = {"P": matrix(P), "q": matrix(q), "G": matrix(G), "h": matrix(h)}


def verify(**changes):
    return qpdsl.parse(STATEMENT).verify(**NATIVE | changes)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"G": sparse(matrix(G))},
        {"G": sp.csc_matrix(G)},
        {"q": q[None]},
        {"h": RIGHT["h"]},
        {"P": np.tril(P)},
        {"A": [], "b": None},
    ],
)
def test_what_cvxopt_takes_and_plain_rows_of_numbers_are_accepted(changes):
    assert verify(**changes)


@pytest.mark.parametrize(
    ("changes", "mistake"),
    [
        ({"q": matrix(q[None])}, ("shape", "q")),
        ({"q": sparse(matrix(q))}, ("shape", "q")),
        ({"q": matrix([-2.0, -6.0, 0.0])}, ("shape", "q")),
        ({"h": matrix(h[:3])}, ("shape", "h")),
        ({"h": matrix(h[2:])}, ("shape", "h")),
        ({"h": matrix(np.append(h, 0))}, ("shape", "h")),
        ({"h": None}, ("shape", "h")),
        ({"G": matrix(G[:3])}, ("shape", "G")),
        ({"G": matrix(G.ravel())}, ("shape", "G")),
        ({"P": matrix(P.ravel())}, ("shape", "P")),
        ({"G": matrix(G.tolist())}, ("transposed", "G")),
        ({"q": matrix([-2, -6]), "h": matrix(RIGHT["h"])}, ("integer-type", "qh")),
    ],
)
def test_what_cvxopt_refuses_is_one_mistake(changes, mistake):
    with pytest.raises(TypeError):
        solvers.qp(**NATIVE | changes)
    assert found(verify(**changes)) == [mistake]


def test_the_numbers_are_compared_even_where_cvxopt_would_raise():
    verdict = verify(q=matrix([-2, 6]), G=matrix(G.T))
    assert found(verdict) == [("integer-type", "q"), ("sign", "q"), ("transposed", "G")]


def test_rows_poured_into_columns_are_transposed():
    assert found(verify(G=matrix(G.ravel().tolist(), (5, 2)))) == [("transposed", "G")]


@pytest.mark.parametrize("lopsided", [[[1, -1], [0, 2]], [[1, -2], [0, 2]], [[1, 0], [-2, 2]]])
@pytest.mark.parametrize("kind", [np.array, sp.csr_array])
def test_only_the_lower_triangle_counts(lopsided, kind):
    verdict = verify(P=kind(lopsided))
    assert found(verdict) == [("asymmetric", "P")]
    assert verdict.mistakes[0].entries == (("P", (1, 0), -1, lopsided[1][0]),)


def test_another_number_of_variables_is_another_problem():
    assert found(qpdsl.parse(STATEMENT).verify(P=np.eye(3), q=[1, 2, 3])) == [("shape", "Pq")]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"q": [1, np.nan]}, r"q\[2\] is empty or NaN"),
        ({"P": [[np.inf, 0], [0, 1]]}, r"P\[1,1\] is inf"),
        ({"G": [[1, 1], [1]]}, "differ in length"),
        ({"q": ["a", "b"]}, "q holds text"),
        ({"g": G}, "g is not one of"),
        ({"H": P}, "both P and H"),
        ({"lb": [0, 0, 0]}, "lb has 3 entries"),
        ({"dims": {"q": [9]}}, "cones"),
        ({"trials": 3}, "for a function"),
    ],
)
def test_what_cannot_be_judged_is_refused(changes, complaint):
    with pytest.raises(qpdsl.QpdslError, match=complaint):
        verify(**changes)
