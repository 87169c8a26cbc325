import pickle
import tracemalloc

import numpy as np
import pytest
import sklearn.svm
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qpdsl import QpdslError, svm
from qpdsl.svm import routes
from tests.svm.primals import C_SVM, MARGINS, PRIMALS, RBF, SIGNS, TARGETS, WEIGHTS, F, X, Z, rbf

TYPED = C_SVM.replace("2 sum", "C sum") + "\nwhere K(u, v) = exp(-gamma ||u - v||^2)" + F


def f_of(model, z):
    return getattr(model, "decision_function", model.predict)(z)


def many(count, features=5):
    x = np.random.default_rng(1).normal(size=(count, features))
    return x, np.where(x[:, 0] * x[:, 1] + x[:, 2] / 2 > 0, "yes", "no")


@pytest.mark.parametrize("name", PRIMALS)
def test_f_is_that_of_the_primal_solved_by_hand_and_survives_saving(name, tmp_path):
    primal = PRIMALS[name]
    kind = svm.MachineClassifier if primal.y is SIGNS else svm.MachineRegressor
    model = kind(primal.statement).fit(X, primal.y, **dict(primal.per_sample))
    assert f_of(model, Z) == pytest.approx(primal.expected(), abs=5e-4)
    assert model.route_ == primal.route
    svm.save(model, tmp_path / "model")
    assert f_of(svm.load(tmp_path / "model"), Z) == pytest.approx(f_of(model, Z), abs=1e-12)


@pytest.mark.parametrize("name", ["soft margin", "ball", "ridge"])
def test_a_general_solver_agrees_with_the_kernel_solver(name):
    primal = PRIMALS[name]
    model = svm.MachineRegressor(primal.statement, solver="clarabel").fit(X, primal.y)
    assert model.route_ == routes.DUAL
    assert model.predict(Z) == pytest.approx(primal.expected(), abs=5e-4)


def test_the_typed_primal_takes_the_very_steps_of_svc_and_forms_no_kernel_matrix():
    x, y = many(4000)
    params = {"C": 2, "gamma": 0.25}
    shipped = svm.SVC(cache_size=10, **params).fit(x, y)
    tracemalloc.start()
    typed = svm.MachineClassifier(TYPED, params, cache_size=10).fit(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(x) ** 2 * 8 / 4
    order = np.argsort(shipped.support_)
    assert np.array_equal(typed.support_, shipped.support_[order])
    assert np.array_equal(typed._learnt[0].coefficients["w"], shipped.dual_coef_[0, order])
    theirs = sklearn.svm.SVC(**params).fit(x, y).decision_function(x[:200])
    assert typed.decision_function(x[:200]) == pytest.approx(theirs, abs=5e-3)
    assert typed.decision_function(np.full((1, 5), 1e60)) == pytest.approx(shipped.intercept_)


def test_the_tolerance_follows_a_margin_that_shrinks_with_n():
    x, y = many(1500, 3)
    typed = svm.MachineClassifier(PRIMALS["nu, with a margin of order 1/n"].statement).fit(x, y)
    theirs = sklearn.svm.NuSVC(nu=0.53, gamma=0.3, tol=1e-6).fit(x, y).decision_function(Z)
    ours = typed.decision_function(Z)
    assert ours * (theirs @ theirs) / (ours @ theirs) == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_three_classes_vote_as_in_libsvm(form):
    y = np.array(["c", "a", "b"])[np.digitize(TARGETS, [-0.5, 0.5])]
    model = svm.MachineClassifier(TYPED, {"C": 2, "gamma": 0.3}).fit(form(X), y)
    theirs = sklearn.svm.SVC(C=2, gamma=0.3, tol=1e-8, break_ties=True).fit(X, y)
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert each.decision_function(form(Z)) == pytest.approx(
            theirs.decision_function(Z), abs=1e-4
        )
    assert list(model.predict(form(Z))) == list(theirs.predict(Z))


def test_a_grid_search_reaches_params_and_splits_the_data_of_each_sample():
    statement = TYPED.replace("sum_i xi_i", "sum_i s_i xi_i")
    ours = make_pipeline(StandardScaler(), svm.MachineClassifier(statement, {"gamma": 0.3}))
    theirs = make_pipeline(StandardScaler(), sklearn.svm.SVC(gamma=0.3, tol=1e-8))
    found = [
        GridSearchCV(model, {f"{step}__C": [0.1, 10]}, cv=2, scoring="roc_auc", error_score="raise")
        .fit(X, SIGNS, **{f"{step}__{name}": WEIGHTS})
        .cv_results_["mean_test_score"]
        for model, step, name in [
            (ours, "machineclassifier", "s"),
            (theirs, "svc", "sample_weight"),
        ]
    ]
    assert found[0] == pytest.approx(found[1], abs=0.02)


def test_set_params_leaves_the_callers_dict_and_other_clones_alone():
    params = {"C": 1, "γ": 0.3}
    model = svm.MachineClassifier(TYPED, params)
    changed = clone(model).set_params(gamma=2, tol=1e-4)
    assert (changed.params, changed.tol) == ({"C": 1, "gamma": 2}, 1e-4)
    assert changed.get_params()["C"] == 1
    assert model.params == {"C": 1, "γ": 0.3}


def test_a_named_kernel_replaces_the_statements_and_its_gamma_is_saved(tmp_path):
    model = svm.MachineClassifier(C_SVM + "\nwhere K(u, v) = u'v" + F, {"kernel": "rbf"})
    svm.save(model.fit(X, SIGNS), tmp_path / "model")
    theirs = sklearn.svm.SVC(C=2, tol=1e-8).fit(X, SIGNS).decision_function(Z)
    assert svm.load(tmp_path / "model").decision_function(Z) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    ("definition", "name", "oracle"),
    [
        ("exp(-||u - v||^2 / (2 * 1.5^2))", "rbf", lambda u, v: rbf(u, v) ** (1 / 4.5 / 0.3)),
        ("exp(-0.3 (u - v)'(u - v))", "rbf", rbf),
        ("(1 + 0.5 u'v)^3", "poly", lambda u, v: (1 + u @ v.T / 2) ** 3),
        ("u'v + 1", "poly", lambda u, v: u @ v.T + 1),
        ("v'u", "linear", lambda u, v: u @ v.T),
        ("tanh(u'v / 9 - 1)", "sigmoid", lambda u, v: np.tanh(u @ v.T / 9 - 1)),
        ("exp(1 - 0.3 ||u - v||^2)", None, lambda u, v: np.e * rbf(u, v)),
        ("exp(u'v)", None, lambda u, v: np.exp(u @ v.T)),
        ("exp(-0.3 ||u + v||^2)", None, lambda u, v: rbf(u, -v)),
        ("u'v + exp(-0.3 ||u - v||^2)", None, lambda u, v: u @ v.T + rbf(u, v)),
        ("(u'v)(u'v)", None, lambda u, v: (u @ v.T) ** 2),
        ("u'u", None, lambda u, v: (u**2).sum(1, keepdims=True) + 0 * v[:, 0]),
    ],
)
def test_a_written_kernel_is_recognised_only_as_what_it_equals(definition, name, oracle):
    from qpdsl import parse
    from qpdsl.evaluation.scope import Scope
    from qpdsl.svm.written_kernels import HOST, samples_under

    samples = samples_under("K", Scope(parse(HOST, x=X, K=f"K(u, v) = {definition}").model), X)
    assert (samples.kernel.name if hasattr(samples, "kernel") else None) == name
    assert pytest.approx(oracle(Z, X)) == samples.against(samples.alike(Z)).T


def test_an_estimator_with_a_written_kernel_can_be_saved(tmp_path):
    kernel = svm.WrittenKernel("K(u, v) = exp(-g ||u - v||^2)", {"g": 0.3})
    svm.save(svm.SVR(kernel=kernel, tol=1e-6).fit(X, TARGETS), tmp_path / "model")
    theirs = sklearn.svm.SVR(gamma=0.3, tol=1e-8).fit(X, TARGETS)
    assert svm.load(tmp_path / "model").predict(Z) == pytest.approx(theirs.predict(Z), abs=1e-4)


HARD = "min_{w, b} ||w||^2 \n s.t. y_i (w'phi(x_i) + b) >= 1 \n where K(u, v) = u'v" + F
REFUSED = {
    "no f": (C_SVM + RBF, {}, {}),
    "a vector for f": ("min_{w, b} ||x w + b - y||^2 where f(z) = w'z + b", {}, {}),
    "a missing value": (TYPED, {"C": 1}, {}),
    "a misspelt parameter": (C_SVM + RBF + F, {"cost": 1}, {}),
    "weights that the statement lacks": (C_SVM + RBF + F, {}, {"sample_weight": WEIGHTS}),
    "too few rows": (C_SVM + RBF + F, {}, {"s": WEIGHTS[1:]}),
    "y twice": (C_SVM + RBF + F, {"y": SIGNS}, {}),
    "a coordinate of w": (C_SVM + RBF + F + " + w_1", {}, {}),
    "an indefinite kernel": (C_SVM + "\nwhere K(u, v) = tanh(2 u'v - 1)" + F, {}, {}),
    "other names for the samples": ((C_SVM + RBF + F).replace("(x_i", "(p_i"), {"p": X}, {}),
    "unbounded": (
        "min_{w, b, xi, rho} ||w||^2 - 99 rho + sum_i xi_i"
        + MARGINS.replace("1 -", "rho -")
        + RBF
        + F,
        {},
        {},
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_trained_is_refused_with_its_cause(name, snapshot):
    statement, params, per_sample = REFUSED[name]
    with pytest.raises(QpdslError) as caught:
        svm.MachineClassifier(statement, params).fit(X, SIGNS, **per_sample)
    assert str(caught.value) == snapshot


def test_a_hard_margin_that_nothing_meets_ends_with_the_conflict():
    with pytest.raises(QpdslError, match=r"(?i)infeasible|no machine meets"):
        svm.MachineClassifier(HARD).fit(X, np.resize([1, -1], len(X)))


def test_a_kernel_matrix_past_the_limit_is_refused_before_it_is_formed():
    with pytest.raises(QpdslError, match="10,000 samples, not 10,001"):
        svm.MachineClassifier(PRIMALS["no bias"].statement).fit(*many(10_001))


def test_targets_that_are_not_given_do_not_become_variables():
    with pytest.raises(QpdslError, match="y has no value"):
        svm.MachineRegressor(PRIMALS["ridge"].statement.replace("_{w, b}", "")).fit(X)


@pytest.mark.parametrize("kernel", ["exp(-0.3 ||u - v||^2)", "u'v"])
@pytest.mark.parametrize("solver", [None, "clarabel"])
def test_one_feature_is_enough(kernel, solver, tmp_path):
    statement = PRIMALS["ridge"].statement.replace("exp(-0.3 ||u - v||^2)", kernel)
    x, z, gram = X[:, :1], Z[:, :1], rbf if "exp" in kernel else lambda u, v: u @ v.T
    svm.save(svm.MachineRegressor(statement, solver=solver).fit(x, TARGETS), tmp_path / "model")
    ones = np.ones((len(x), 1))
    system = np.block([[gram(x, x) + np.eye(len(x)) / 6, ones], [ones.T, 0]])
    expected = np.c_[gram(z, x), ones[: len(z)]] @ np.linalg.solve(system, np.r_[TARGETS, 0])
    assert svm.load(tmp_path / "model").predict(z) == pytest.approx(expected, abs=1e-4)


def test_each_task_may_have_its_own_vector_in_feature_space():
    statement = (
        "min_{W} sum_{k=1}^2 (||W_k||^2 + k sum_i (y_i - W_k'phi(x_i))^2)"
        + RBF
        + ", f(z) = (W_1 - 2 W_2)'phi(z)"
    )
    one, two = (np.linalg.solve(rbf(X, X) + np.eye(len(X)) / k, TARGETS) for k in (1, 2))
    found = svm.MachineRegressor(statement).fit(X, TARGETS).predict(Z)
    assert found == pytest.approx(rbf(Z, X) @ (one - 2 * two), abs=1e-5)


def test_a_primal_may_be_in_matrix_notation():
    ridge = "min_{w, b} ||X w + b - y||^2 + 2 ||w||^2 s.t. b in R where X = x, f(z) = w'z + b"
    expected = Ridge(alpha=2).fit(X, TARGETS).predict(Z)
    assert svm.MachineRegressor(ridge).fit(X, TARGETS).predict(Z) == pytest.approx(expected)
