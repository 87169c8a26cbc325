"""Models of many shapes, against hand-written matrices and their memory."""

import numpy as np
import pytest
import scipy.sparse as sp

import qpdsl
from benchmarks import workloads
from qpdsl.ir.standard_form import BLOCKS, dense
from tests.lowering.memory import peak_memory

EVERY = [*workloads.INDEXED, workloads.flat_text]


def lowered(workload):
    return qpdsl.parse(workload.text, **workload.data).standard_form()


@pytest.mark.parametrize("make", EVERY)
def test_the_matrices_are_the_hand_written_ones(make):
    workload = make(0.02)
    form, expected = lowered(workload), workload.by_hand()
    for name in BLOCKS:
        block = getattr(form, name)
        if name in expected:
            gap = sp.coo_array(block) - sp.coo_array(expected[name])
            assert abs(gap.data).max(initial=0) <= 1e-12 * max(1, abs(block).max()), name
        else:
            assert block.shape[0] == 0


@pytest.mark.parametrize("make", workloads.INDEXED)
def test_the_cvxpy_peer_states_the_same_problem(make):
    workload = make(0.001)
    form, peer = lowered(workload), workload.in_cvxpy()
    point, start = np.random.default_rng(0).random(len(form.q)), 0
    for variable in sorted(peer.variables(), key=lambda variable: variable.id):
        variable.value = point[start : (start := start + variable.size)].reshape(variable.shape)
    value = point @ dense(form.P) @ point / 2 + form.q @ point + form.offset
    assert peer.objective.value == pytest.approx(value)
    assert sum(each.size for each in peer.constraints) == len(form.h) + len(form.b)


@pytest.mark.parametrize("make", workloads.INDEXED)
def test_peak_memory_is_within_three_times_the_hand_written(make):
    workload = make(0.3)
    lowered(make(0.02))
    assert peak_memory(lambda: lowered(workload)) <= 3 * peak_memory(workload.by_hand)
