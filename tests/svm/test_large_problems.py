"""Problems of more than one working set: the cache, shrinking, single precision and threads."""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sklearn.svm as libsvm
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels
from threadpoolctl import threadpool_info, threadpool_limits

from qpdsl import svm
from qpdsl.svm import tiles
from tests.svm.samples import KERNELS, classes, data_for, scores


def gap(model, x, y):
    """By how much a C-SVC misses the optimality conditions, in double precision throughout."""
    options = {key: getattr(model, key) for key in ("gamma", "degree", "coef0")}
    centred = x - x.mean(axis=0) if model.kernel == "rbf" else x
    gram = pairwise_kernels(centred, metric=model.kernel, filter_params=True, **options)
    signs, beta = 2.0 * y - 1, np.zeros(len(y))
    beta[model.support_] = model.dual_coef_[0]
    assert abs(beta.sum()) < 1e-9 * model.C * len(y)
    assert ((signs * beta >= 0) & (signs * beta <= model.C)).all()
    gradient, ends = gram @ beta - signs, model.C * signs
    return gradient[beta > np.minimum(ends, 0)].max() - gradient[beta < np.maximum(ends, 0)].min()


@pytest.mark.parametrize("name", ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"])
def test_scores_are_libsvms_at_the_default_tolerance(name):
    x, y = data_for(name, 1500, features=12)
    ours, theirs = (scores(getattr(m, name)().fit(x, y), 0.9 * x) for m in (svm, libsvm))
    assert_allclose(ours, theirs, atol=3e-3 * np.abs(theirs).max())


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("tol", [1e-3, 1e-9])
def test_the_true_gap_is_within_tol(kernel, tol):
    x, y = classes(1500)
    model = svm.SVC(tol=tol, **KERNELS[kernel]).fit(x, y)
    assert gap(model, x, y) < 2 * tol


@pytest.mark.parametrize(
    ("shift", "options"),
    [
        (1e6, {"gamma": 0.2}),
        (0, {"gamma": 500.0}),
        (0, {"gamma": 1e-4, "C": 1e5}),
        (20, {"kernel": "poly", "degree": 2, "gamma": 0.1}),
    ],
)
def test_single_precision_does_not_cost_the_answer(shift, options):
    x, y = classes(1000)
    assert gap(svm.SVC(**options).fit(x + shift, y), x + shift, y) < 2e-3


@pytest.mark.parametrize("shrinking", [True, False])
@pytest.mark.parametrize("cache_size", [1e-3, 1, 200])
def test_neither_the_cache_nor_shrinking_changes_the_answer(cache_size, shrinking):
    x, y = classes(1800, features=60)
    model = svm.SVC(C=3, gamma=0.004, cache_size=cache_size, shrinking=shrinking).fit(x, y)
    assert gap(model, x, y) < 2e-3


def test_a_tolerance_below_rounding_still_ends():
    x, y = classes(900)
    assert gap(svm.SVC(gamma=0.2, tol=1e-300).fit(x, y), x, y) < 1e-10


def test_a_sample_too_far_for_single_precision_is_predicted_in_double():
    model = svm.SVC().fit(*classes(1000))
    assert_allclose(model.decision_function(np.full((1, 6), 1e60)), model.intercept_)


def far_apart(count, features):
    x = np.random.default_rng(0).normal(size=(count, features))
    x[::2, :4] += 4
    return x, np.arange(count) % 2


@pytest.mark.parametrize(
    ("made", "count", "features"), [(classes, 6000, 60), (far_apart, 200_000, 20)]
)
def test_memory_stays_within_the_cache_and_a_few_copies_of_the_data(made, count, features):
    x, y = made(count, features=features)
    svm.SVC().fit(x[:1000], y[:1000])
    tracemalloc.start()
    try:
        svm.SVC(cache_size=5).fit(x, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 * 2**20 + 4 * x.nbytes


@pytest.mark.parametrize("kinds", [2, 4])
def test_threads_change_neither_the_answer_nor_the_limits_of_blas(kinds):
    x, y = classes(2400, kinds, features=20)

    def fit(_=None):
        return svm.SVC(decision_function_shape="ovo").fit(x, y).decision_function(x)

    with threadpool_limits(1):
        alone = fit()
        with ThreadPoolExecutor(2) as pool:
            assert_allclose(list(pool.map(fit, range(2))), [alone, alone], atol=5e-3)
    with threadpool_limits(2):
        before = threadpool_info()
        assert_allclose(fit(), alone, atol=5e-3)
        assert threadpool_info() == before


def test_a_blas_library_without_threads_does_not_take_the_second_core_away():
    script = (
        "import cvxopt, threadpoolctl; from qpdsl.svm.cores import all_cores\n"
        "with threadpoolctl.threadpool_limits(2), all_cores(1e9) as cores: print(cores.threads)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "2\n", run.stderr


def gaussian(u, v):
    return pairwise_kernels(u, v, metric="rbf", gamma=0.01)


@pytest.mark.parametrize(
    ("name", "features", "kernel"),
    [("SVC", 300, "rbf"), ("SVR", 300, "rbf"), ("SVC", 40, gaussian)],
)
@pytest.mark.parametrize("threads", [1, 2])
def test_dear_rows_that_borrow_from_held_ones_give_libsvms_scores(
    name, features, kernel, threads, monkeypatch
):
    x, y = data_for(name, 1300, features)
    copied, mirror = [], tiles.mirror
    monkeypatch.setattr(tiles, "mirror", lambda *each: (copied.extend(each[-1]), mirror(*each)))
    with threadpool_limits(threads):
        ours = getattr(svm, name)(kernel=kernel, tol=1e-4).fit(x, y)
    assert copied
    theirs = getattr(libsvm, name)(kernel=kernel, tol=1e-5).fit(x, y)
    assert_allclose(scores(ours, 0.9 * x[:200]), scores(theirs, 0.9 * x[:200]), atol=5e-4)


@pytest.mark.parametrize("where", [(1, 1), (701, 701), (0, 1)])
def test_one_entry_that_makes_a_large_kernel_matrix_indefinite_is_found(where):
    x, _ = classes(1100)
    x[:2, 0] = -0.01, 0.01
    gram = pairwise_kernels(x, metric="rbf", gamma=0.02)
    gram[where] = gram[where[::-1]] = 0.5 if where[0] == where[1] else 3
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        svm.SVC(kernel="precomputed", C=10).fit(gram, x[:, 0] > 0)
