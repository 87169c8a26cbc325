"""What holds for all eight estimators."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from qpdsl import svm
from tests.svm.samples import classes, data_for, scores

ESTIMATORS = ["SVC", "NuSVC", "L2NuSVC", "SVR", "NuSVR", "OneClassSVM", "SVDD", "TwoClassSVDD"]
# As in scikit-learn, gamma="scale" takes no account of weights, nor NuSVC of class weights.
EXCUSED = {f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")}
ALSO_EXCUSED = {"NuSVC": {"check_class_weight_classifiers"}}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learns_checks_pass(name):
    results = check_estimator(getattr(svm, name)(), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() <= EXCUSED | ALSO_EXCUSED.get(name, set()), failed


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_weight_counts_as_so_many_copies(name):
    x, y = data_for(name)
    copies = np.random.default_rng(0).integers(0, 4, len(y))
    weighted, repeated = (getattr(svm, name)(gamma=0.2, tol=1e-9) for _ in range(2))
    weighted.fit(x, y, copies)
    repeated.fit(x.repeat(copies, axis=0), y.repeat(copies))
    assert_allclose(scores(weighted, x), scores(repeated, x), atol=1e-6)
    assert copies[weighted.support_].all()
    assert_array_equal(weighted.support_vectors_, x[weighted.support_])


@pytest.mark.parametrize("name", ESTIMATORS)
def test_cvxopt_and_smo_train_the_same_machine(name):
    x, y = data_for(name, 60)
    weights = np.linspace(0.5, 2, 60)
    smo, cvxopt = (
        getattr(svm, name)(solver=solver, tol=tol).fit(x, y, weights)
        for solver, tol in (("smo", 1e-9), ("cvxopt", 1e-5))
    )
    assert_allclose(scores(cvxopt, 0.9 * x), scores(smo, 0.9 * x), atol=1e-5)
    assert_array_equal(cvxopt.support_, smo.support_)
    assert cvxopt.fit_status_ == 0


@pytest.mark.parametrize("name", ESTIMATORS)
def test_joblib_can_pass_a_fitted_estimator_between_processes(name):
    x, y = data_for(name)
    model = getattr(svm, name)().fit(x, y)
    assert_array_equal(scores(pickle.loads(pickle.dumps(model)), x), scores(model, x))


def test_a_grid_search_reaches_an_estimator_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), svm.L2NuSVC())
    search = GridSearchCV(pipeline, {"l2nusvc__gamma": [1e3, 0.2]}, cv=3).fit(*classes(kinds=3))
    assert search.best_params_ == {"l2nusvc__gamma": 0.2}


def test_a_class_without_weight_is_left_out():
    x, y = classes(kinds=3)
    assert list(svm.SVC().fit(x, y, y != 1).classes_) == [0, 2]


@pytest.mark.parametrize("kinds", [2, 4])
def test_progress_rises_to_one(kinds):
    shares = []
    svm.SVC().fit(*classes(2000, kinds), progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[-2] <= shares[-1] == 1


def test_the_extra_is_named_when_it_is_missing():
    script = "import sys; sys.modules['numba'] = None; import qpdsl.svm"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[svm]"' in run.stderr
