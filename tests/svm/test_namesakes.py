"""The five estimators that scikit-learn has too, against LIBSVM."""

import warnings

import numpy as np
import pytest
import sklearn.svm as libsvm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel

from qpdsl import QpdslError, svm
from tests.svm.samples import KERNELS, classes, data_for, scores

NAMESAKES = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"]


def both(name, x, y, sample_weight=None, **parameters):
    return [
        getattr(module, name)(tol=1e-8, **parameters).fit(x, y, sample_weight)
        for module in (svm, libsvm)
    ]


def assert_same_scores(models, x):
    ours, theirs = (scores(model, x) for model in models)
    assert_allclose(ours, theirs, atol=2e-4 * max(1, np.abs(theirs).max()))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("name", NAMESAKES)
def test_scores_are_libsvms(name, kernel):
    x, y = data_for(name)
    nu = {"nu": 0.73} if name == "NuSVC" else {}
    assert_same_scores(both(name, x, y, **KERNELS[kernel], **nu), 0.9 * x)


@pytest.mark.parametrize("name", NAMESAKES)
def test_parameters_and_fitted_attributes_are_the_namesakes(name):
    x, y = data_for(name)
    ours, theirs = both(name, x, y)
    assert ours.get_params() == theirs.get_params() | {"solver": "smo"}
    public = {key for key in vars(theirs) if key.endswith("_") and not key.startswith("_")}
    for key in public - {"n_iter_"} | {"n_support_"}:
        assert_allclose(
            getattr(ours, key), getattr(theirs, key), atol=1e-3, strict=True, err_msg=key
        )
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)


@pytest.mark.parametrize("name", NAMESAKES)
def test_sample_weights_are_libsvms(name):
    x, y = data_for(name)
    assert_same_scores(both(name, x, y, np.linspace(0.2, 3, len(y))), x)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3.0, 2: 0.5}])
def test_class_weights_are_libsvms(class_weight):
    x, y = (part[:100] for part in classes(kinds=3))
    assert_same_scores(both("SVC", x, y, class_weight=class_weight), x)


def test_nu_svc_says_that_it_ignores_class_weights_as_libsvm_does():
    x, y = classes()
    with pytest.warns(UserWarning, match="no effect"):
        assert_same_scores(both("NuSVC", x, y, class_weight={0: 3.0}), x)


@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
@pytest.mark.parametrize("options", [{}, {"decision_function_shape": "ovo"}, {"break_ties": True}])
def test_many_classes_are_laid_out_and_voted_on_as_in_libsvm(name, options):
    x, y = classes(160, kinds=4)
    ours, theirs = models = both(name, x, np.array(list("dbca"))[y], **options)
    new = np.random.default_rng(0).normal(size=(300, 6))
    assert_same_scores(models, new)
    assert_array_equal(ours.predict(new), theirs.predict(new))
    assert_array_equal(ours.support_, theirs.support_)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-3)


@pytest.mark.parametrize("kinds", [2, 3])
def test_a_linear_machine_has_libsvms_weights(kinds):
    ours, theirs = both("SVC", *classes(kinds=kinds), kernel="linear")
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert not hasattr(svm.SVC().fit(*classes()), "coef_")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("density", [0.03, 0.5])
def test_sparse_samples_give_libsvms_scores(kernel, density):
    x = sparse.random(90, 100, density, "csr", random_state=0) / (10 * density) ** 0.5
    options = KERNELS[kernel] | {"decision_function_shape": "ovo"}
    ours, theirs = models = both("SVC", x, np.arange(90) % 3, **options)
    assert_same_scores(models, x * 0.9)
    assert_same_scores(models, x.toarray() * 0.9)
    assert sparse.issparse(ours.support_vectors_)
    assert ours.dual_coef_.shape == theirs.dual_coef_.shape


@pytest.mark.parametrize("name", NAMESAKES)
def test_precomputed_and_callable_kernels_give_libsvms_scores(name):
    x, y = data_for(name)
    assert_same_scores(both(name, rbf_kernel(x), y, kernel="precomputed"), rbf_kernel(x[:7] / 2, x))
    assert_same_scores(both(name, x, y, kernel=rbf_kernel), x[:7] / 2)


def test_a_callable_kernel_may_take_a_list_of_strings():
    def shared_letters(first, second):
        return np.array([[len(set(u) & set(v)) for v in second] for u in first])

    words = ["banana", "cabana", "bandana", "mississippi", "kiwi", "sushi"]
    assert_same_scores(both("SVC", words, [0, 0, 0, 1, 1, 1], kernel=shared_letters), ["ban", "is"])


def test_the_bias_is_the_midpoint_when_every_support_vector_is_on_its_bound():
    x, y = (part[np.argsort(classes()[1], kind="stable")][np.r_[:40, -40:0]] for part in classes())
    ours, theirs = both("SVC", x, y, C=1e-3)
    assert_array_equal(np.abs(ours.dual_coef_), 1e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-8)


def test_the_threshold_is_the_finite_end_when_the_interval_has_only_one():
    x, _ = classes()
    model = svm.OneClassSVM(nu=1.0, gamma=0.2).fit(x)
    assert_allclose(model.offset_, rbf_kernel(x, gamma=0.2).sum(axis=1).max())


def test_a_tube_that_holds_every_target_has_no_support_vectors():
    x, y = data_for("SVR")
    model = svm.SVR(epsilon=10).fit(x, y)
    assert len(model.support_) == 0
    assert_allclose(model.predict(x), (y.min() + y.max()) / 2)


def test_an_indefinite_kernel_gives_a_warning_and_a_stationary_point():
    x, y = classes()
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        assert_same_scores(both("SVC", x, y, kernel="sigmoid", gamma=0.05), x)


def test_an_infeasible_nu_is_refused_with_the_greatest_that_would_do():
    x, _ = classes(100)
    with pytest.raises(ValueError, match=r"(?s)nu is infeasible.*at most 0\.2 ") as raised:
        svm.NuSVC(nu=0.5).fit(x, np.arange(100) < 10)
    assert isinstance(raised.value, QpdslError)


def test_a_hard_margin_between_equal_samples_is_refused():
    with pytest.raises(ValueError, match="unbounded"):
        svm.SVC(C=np.inf).fit([[0.0], [0.0], [1.0]], [0, 1, 1])


def test_a_precomputed_matrix_that_is_not_symmetric_is_refused():
    x, y = classes()
    with pytest.raises(ValueError, match="not symmetric"):
        svm.SVC(kernel="precomputed").fit(rbf_kernel(x, x[::-1] / 2), y)


def test_max_iter_stops_the_solver_with_a_warning():
    with pytest.warns(ConvergenceWarning):
        model = svm.SVC(max_iter=5).fit(*classes())
    assert (model.n_iter_[0], model.fit_status_) == (5, 1)


@pytest.mark.skipif("probability" not in libsvm.SVC().get_params(), reason="no oracle")
@pytest.mark.parametrize("kinds", [2, 3])
def test_probabilities_are_libsvms_but_for_the_choice_of_folds(kinds):
    x, y = classes(400, kinds)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        models = both("SVC", x, y, probability=True, random_state=0)
    ours, theirs = (model.predict_proba(x) for model in models)
    assert_allclose(ours.sum(axis=1), 1)
    assert np.abs(ours - theirs).mean() < 0.025
    assert not hasattr(svm.SVC(), "predict_proba")


def test_a_hard_margin_is_found_where_there_is_one_and_else_the_fit_ends():
    x, y = classes(30, features=4)
    ours, theirs = svm.SVC(C=np.inf, tol=1e-6).fit(x, y), libsvm.SVC(C=1e9, tol=1e-6).fit(x, y)
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-3)
    with pytest.raises(ValueError, match="no machine"):
        svm.SVC(C=np.inf, kernel="linear").fit(x, np.resize([0, 1], 30))
