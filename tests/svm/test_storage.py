import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qpdsl import QpdslError, svm
from qpdsl.svm.storage import load_with_notes
from tests.svm.samples import classes, data_for, scores
from tests.svm.test_conventions import ESTIMATORS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "machine.model"


def rewrite(path, change):
    with np.load(path) as archive:
        entries = dict(archive)
    text = json.dumps(change(json.loads(entries["model"].tobytes())))
    with path.open("wb") as stream:
        np.savez(stream, **entries | {"model": np.frombuffer(text.encode(), np.uint8)})


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_a_loaded_estimator_is_the_saved_one(name, kind, path):
    x, y = data_for(name)
    model = getattr(svm, name)(gamma=0.3).fit(kind(x), y)
    svm.save(model, path)
    loaded = svm.load(path)
    assert loaded.get_params() == model.get_params()
    assert_array_equal(scores(loaded, x), scores(model, x))


def test_a_file_keeps_scaling_names_labels_and_notes(path):
    x, y = classes(kinds=3)
    table, labels = pd.DataFrame(5 * x, columns=list("abcdeé")), pd.Series(list("xyz"))[y]
    classifier = svm.SVC(class_weight={"x": 2}, probability=True)
    model = make_pipeline(StandardScaler(), classifier).fit(table, labels)
    svm.save(model, path, notes={"label": "kind"})
    loaded, notes = load_with_notes(path)
    assert notes == {"label": "kind"}
    assert list(loaded.feature_names_in_) == list(table)
    assert_array_equal(loaded.predict(table), model.predict(table))
    assert_array_equal(loaded.predict_proba(table), model.predict_proba(table))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ["svc", "own-machine"])
def test_a_stored_file_of_version_1_is_still_read(name):
    """Each holds a scaler and a C-SVM of these samples. If this fails, the format has changed."""
    x = np.array([[k % 4, 10 * (k * k % 7)] for k in range(12)], float)
    y = np.array(list("aabcabccbacb"))
    theirs = make_pipeline(StandardScaler(), sklearn.svm.SVC(C=2, gamma=0.5, tol=1e-8)).fit(x, y)
    stored = svm.load(Path(__file__).with_name("version_1") / f"{name}.model")
    assert_allclose(stored.decision_function(x + 0.3), theirs.decision_function(x + 0.3), atol=1e-4)
    assert_array_equal(stored.classes_, ["a", "b", "c"])


def test_a_function_is_not_saved_and_leaves_no_file(path):
    with pytest.raises(QpdslError, match="cannot hold a function"):
        svm.save(svm.SVC(kernel=rbf_kernel).fit(*classes()), path)
    assert not list(path.parent.iterdir())


def test_a_later_version_is_refused(path):
    svm.save(svm.SVC().fit(*classes()), path)
    rewrite(path, lambda content: content | {"version": 2})
    with pytest.raises(QpdslError, match="version 2"):
        svm.load(path)


@pytest.mark.parametrize("name", ["save", "Path", "storage"])
def test_a_file_can_name_only_estimators(name, path):
    svm.save(svm.SVC(), path)
    rewrite(path, lambda content: content | {"estimator": {"estimator": [name, {"dict": []}]}})
    with pytest.raises(QpdslError, match="not a model file"):
        svm.load(path)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_a_file_cut_short_is_refused(share, path):
    svm.save(svm.SVC().fit(*classes()), path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(QpdslError, match="damaged"):
        svm.load(path)


@pytest.mark.parametrize("attribute", ["dual_coef_", "support_vectors_", "support_"])
def test_arrays_that_do_not_fit_together_are_refused(attribute, path):
    model = svm.SVR().fit(*classes())
    setattr(model, attribute, getattr(model, attribute)[..., :-1])
    svm.save(model, path)
    with pytest.raises(QpdslError, match="damaged"):
        svm.load(path)
