"""The matrices of random models give what evaluating the models as written gives."""

import numpy as np
import pytest
import scipy.sparse as sp

from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.standard_form import BLOCKS, dense
from qpdsl.lowering import assembly
from qpdsl.rewrites.rewritten import Rewritten
from tests.lowering.random_models import N, RandomModel


def residuals(model, scope, relations):
    found = [np.zeros(0)]
    for left, relation, right, domain, *_ in model.constraints:
        if relation in relations:
            grid = Grid.of(domain, scope)
            gap = scope.tensor(e.Add((left, right), (1, -1)), grid)
            shape = grid.shape + (N,) * len(shape_of(left))
            gap = np.asarray(gap.spread((*range(grid.ndim), *gap.labels[len(gap.over) :])), float)
            found.append(np.broadcast_to(gap, shape).ravel() * (-1 if relation == ">=" else 1))
    return np.concatenate(found)


def assert_agrees(model, seed):
    form = assembly.standard_form(Rewritten(model, {}))
    v = np.random.default_rng(seed).normal(size=len(form.q))
    s, x, z, X = np.split(v, [1, 1 + N, 1 + 2 * N])
    scope = Scope(model, {"s": s[0], "x": x, "z": z, "X": X.reshape(N, N)})
    value = form.sign * (v @ form.P @ v / 2 + form.q @ v) + form.offset
    assert value == pytest.approx(float(evaluate(model.objective, scope)), 1e-9, 1e-7)
    assert np.array_equal(dense(form.P), dense(form.P).T)
    np.testing.assert_allclose(
        form.G @ v - form.h, residuals(model, scope, ("<=", ">=")), 1e-9, 1e-7
    )
    np.testing.assert_allclose(form.A @ v - form.b, residuals(model, scope, ("=",)), 1e-9, 1e-7)
    return form


@pytest.mark.parametrize("seed", range(40))
def test_matrices_give_the_values_of_the_model(seed, storage):
    form = assert_agrees(RandomModel(seed).model(), seed)
    for block in (form.P, form.G, form.A):
        if not isinstance(block, np.ndarray):
            assert block.format == "csr" and block.data.all()
            unflagged = sp.csr_array((block.data, block.indices, block.indptr), block.shape)
            assert unflagged.has_canonical_format


@pytest.mark.parametrize("seed", range(100, 115))
def test_the_exact_form_rounds_to_the_matrices(seed, monkeypatch):
    monkeypatch.setattr(assembly, "MAX_EXACT_ENTRIES", 10**6)
    form = assert_agrees(RandomModel(seed).model(), seed)
    exact = form.exact()
    for name in BLOCKS:
        block = getattr(exact, name)
        assert {type(entry).__name__ for entry in block.flat} <= {"Fraction"}
        np.testing.assert_allclose(block.astype(float), getattr(form, name), 1e-12, 1e-10)
    assert float(exact.offset) == pytest.approx(form.offset)
