"""Definitions of constants have the values that MATLAB gives them."""

import numpy as np
import pytest

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.resolve.constants import read_constants

PREAMBLE = "A = [1 2; 3 4]; v = [5; 6]; k = 3;\n"

VALUES = {
    "[.5 eye(1)]": [[0.5, 1]],
    "[2 k]": [[2, 3]],
    "[2*k -k]": [[6, -3]],
    "[2*k - k]": [[3]],
    "2*[k k] + 1": [[7, 7]],
    "[2*A -v]": [[2, 4, -5], [6, 8, -6]],
    "abs([-k ones(1,2)])": [[3, 1, 1]],
    "[A; []]": [[1, 2], [3, 4]],
    "[v' ...\n k]": [[5, 6, 3]],
    "[[1, 2], [3, 4]]": [[1, 2], [3, 4]],
    "[[1 2]; [3 4]]": [[1, 2], [3, 4]],
    "[1 (2)]": [[1, 2]],
    "[k (2)]": [[3, 2]],
}


@pytest.mark.parametrize(("text", "expected"), VALUES.items())
def test_a_space_in_square_brackets_parts_entries(text, expected):
    value = read_constants(Source(f"{PREAMBLE}M = {text}"))["M"]
    assert np.atleast_2d(value).tolist() == expected


def test_in_latex_such_a_space_has_two_readings():
    with pytest.raises(QpdslError, match="side by side or a product"):
        read_constants(Source(PREAMBLE + r"M = 2 \left[ A \; A \right] + 1"))


CALLS = {
    "blkdiag(A, k)": [[1, 2, 0], [3, 4, 0], [0, 0, 3]],
    "kron([1 -1], v)": [[5, -5], [6, -6]],
    "repmat(v, 1, 2)": [[5, 5], [6, 6]],
    "repmat([1 2], 2)": [[1, 2, 1, 2], [1, 2, 1, 2]],
    "[length(v), length([]), numel(A), size(v, 1), size(v, 2)]": [2, 0, 4, 2, 1],
}


@pytest.mark.parametrize(("text", "expected"), CALLS.items())
def test_functions_build_and_measure_matrices(text, expected):
    assert read_constants(Source(f"{PREAMBLE}M = {text}"))["M"].tolist() == expected


@pytest.mark.parametrize(
    "text", ["q^T = [1 2]", "q' = [1, 2]", r"\mathbf{q}^\top = \begin{bmatrix} 1 & 2 \end{bmatrix}"]
)
def test_a_transpose_may_be_defined(text):
    assert read_constants(Source(text))["q"].tolist() == [[1], [2]]


@pytest.mark.parametrize("text", ["A = [], b = []", "A = []; b = []", "A = None\nb = None"])
def test_a_block_may_be_empty(text):
    assert [value.size for value in read_constants(Source(text)).values()] == [0, 0]


@pytest.mark.parametrize(
    ("text", "advice"),
    [("P = toeplitz([2 1])", "the functions are"), ("A(1,1) = 1", "write it whole")],
)
def test_what_is_not_read_is_refused_with_advice(text, advice):
    with pytest.raises(QpdslError, match=advice):
        read_constants(Source(PREAMBLE + text))
