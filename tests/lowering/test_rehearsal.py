import numpy as np
import pytest
from scipy.linalg import hilbert

import qpdsl
from qpdsl.ir.standard_form import BLOCKS, dense
from tests.lowering.memory import peak_memory

N = 600
FAULT = "sum_{k=1}^5 1/(k - 3)"
HUGE_ROWS = "sum_{j=1}^n x_j/(i + j) <= 1, i = 1..n"
HUGE_TERM = "sum_{i=1}^n sum_{j=1}^n x_i x_j/(i + j)"

FAULTS = {
    "a later equality": f"min x'x s.t. {HUGE_ROWS}\nx_1 = {FAULT}",
    "a later term": f"min {HUGE_TERM} + x_1 {FAULT}",
    "a later factor": f"min {HUGE_TERM}/(i - j)",
    "the objective": f"min x'x + x_1 {FAULT} s.t. {HUGE_ROWS}",
    "after rows of no formula": f"min x_1 {FAULT} s.t. sum_{{j=1}}^n j x_j <= i, i = 1..n",
    "after a definition": f"min x'x s.t. Dx <= 1, x_1 = {FAULT} where D_ij = i + j, i, j = 1..n",
    "after an outer product": f"min x'x s.t. exp(u u') x <= 1, x_1 = {FAULT}",
    "after a number": f"min x_1 {FAULT} s.t. x_1 <= sum_{{i=1}}^n sum_{{j=1}}^n 1/(i + j)",
    "among cones": f"min x_1 s.t. {HUGE_ROWS}\nx'x <= 1, norm(x) <= {FAULT}",
    "a table of vectors": "min x'Dx where D_i = 1/(u - u_i), i = 1..n",
    "a triangle": "min sum_{i=1}^n sum_{j=1}^i x_i x_j/(i - j)",
    "a triangle of rows": "min x_1 s.t. sum_{j=1}^i x_j/(i - j - n + 1) <= 1, i = 1..n",
    "a whole matrix": "min x'Dx where D = log(1 - u u')",
    "a matrix in place": "min x'x s.t. log(1 - u u') x <= 1",
}


@pytest.fixture
def small_is_huge(monkeypatch):
    monkeypatch.setattr("qpdsl.evaluation.rehearsal.HUGE", N * N // 2)
    monkeypatch.setattr("qpdsl.evaluation.rehearsal.SLAB", 10 * N)


@pytest.mark.usefixtures("small_is_huge")
@pytest.mark.parametrize("text", FAULTS.values(), ids=FAULTS)
def test_a_fault_is_found_before_any_huge_array_is_made(text):
    def refused():
        with pytest.raises(qpdsl.QpdslError, match=r"divides by zero|log has no"):
            qpdsl.parse(text, n=N, u=np.linspace(0, 1, N)).standard_form()

    refused()  # Imports take memory too.
    assert peak_memory(refused) < 8 * N * N / 2


@pytest.mark.usefixtures("small_is_huge")
def test_what_a_rehearsal_leaves_out_is_in_the_matrices():
    text = "min x'x + sum_{i=1}^n sum_{j=1}^n x_i x_j/(i + j - 1) s.t. " + HUGE_ROWS
    form = qpdsl.parse(text, n=N).standard_form()
    assert np.allclose(form.P, 2 * (np.eye(N) + hilbert(N)))
    assert np.allclose(form.G, hilbert(N + 1)[1:, :-1])


def test_convexity_is_not_judged_with_a_term_left_out(monkeypatch):
    text = "min x_1 s.t. sum_{i=1}^4 sum_{j=1}^4 1e5 x_i x_j/(i + j) - x'x <= 1"
    whole = qpdsl.parse(text).standard_form()
    monkeypatch.setattr("qpdsl.evaluation.rehearsal.HUGE", 10)
    again = qpdsl.parse(text).standard_form()
    for block in BLOCKS:
        assert np.array_equal(dense(getattr(again, block)), dense(getattr(whole, block)))
