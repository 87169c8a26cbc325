from fractions import Fraction

import cvxopt
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data import as_datum


def test_a_float_is_the_decimal_that_was_typed():
    assert as_datum("C", 0.1).values == Fraction(1, 10)


def test_doubles_are_not_copied():
    values = np.eye(2)
    assert np.shares_memory(as_datum("A", values).values, values)


@pytest.mark.parametrize(
    "value",
    [
        {"a": {"u": 1, "v": 2}, "b": {"v": 4, "u": 3}},
        {("a", "u"): 1, ("a", "v"): 2, ("b", "v"): 4, ("b", "u"): 3},
        pd.DataFrame([[1, 2], [3, 4]], ["a", "b"], ["u", "v"]),
    ],
)
def test_keys_and_indexes_become_labels(value):
    datum = as_datum("c", value)
    assert (datum.values.tolist(), datum.labels) == ([[1, 2], [3, 4]], (("a", "b"), ("u", "v")))


@pytest.mark.parametrize(
    "value", [scipy.sparse.coo_matrix([[0, 2], [0, 0]]), cvxopt.spmatrix([2], [0], [1], (2, 2))]
)
def test_sparse_matrices_stay_sparse(value):
    assert as_datum("A", value).values.toarray().tolist() == [[0, 2], [0, 0]]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([[1, 2], [3]], "differ in length"),
        ([1, "two"], r"v\[2\] is the text 'two'"),
        ([1j], "complex"),
        (pd.DataFrame({"name": ["a"], "mu": [1]}), "column name of v holds text"),
        (range(10**12), "limit"),
    ],
)
def test_what_is_not_data_is_refused(value, message):
    with pytest.raises(QpdslError, match=message):
        as_datum("v", value)
