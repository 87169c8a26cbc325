"""Definitions of constants have the values that MATLAB gives them."""

import numpy as np
import pytest

from qpdsl.diagnostics import Source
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
