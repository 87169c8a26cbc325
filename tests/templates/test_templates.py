import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels

import qpdsl
from qpdsl.cli import main
from qpdsl.templates.catalogue import MACHINES, NAMES

X = np.random.default_rng(0).normal(size=(14, 3)) + 0.5
Y = np.resize([1.0, -1.0], 14)


def numbers(name):
    tube = {"epsilon": 0.1} if name.startswith("svr") else {}
    return {"C": 0.7, "C1": 0.4, "C2": 0.3, "nu": 0.6, **tube}


def gram(**data):
    return qpdsl.template("one-class", nu=0.5, **data).standard_form().P


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("name", MACHINES)
def test_the_primals_optimum_is_the_duals(name, kernel):
    y = np.sin(X[:, 0]) + Y if name.endswith("svr") else Y
    data = {
        "x": X + Y[:, None] / 2,
        "y": y,
        "kernel": kernel,
        "coef0": 1,
        "degree": 2,
        **numbers(name),
    }
    dual, primal = (qpdsl.template(name + form, **data).solve() for form in ("", "-primal"))
    assert dual.status == primal.status == "optimal"
    assert dual.objective == pytest.approx(primal.objective, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("name", NAMES)
def test_a_template_prints_without_data_and_reads_back(name):
    data = {"x": X, "y": Y, **numbers(name)}
    again = qpdsl.parse(str(qpdsl.template(name)), **data).standard_form()
    assert_allclose(again.P, qpdsl.template(name, **data).standard_form().P)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_named_kernels_are_scikit_learns_with_its_defaults(kernel):
    for given in ({}, {"gamma": 0.3, "degree": 2, "coef0": 0.5}):
        options = {"gamma": 1 / (3 * X.var()), "degree": 3, "coef0": 0} | given
        expected = pairwise_kernels(X, metric=kernel, filter_params=True, **options)
        assert_allclose(gram(x=X, kernel=kernel, **given), expected)


def test_a_kernel_may_be_written_out_or_given_as_a_matrix():
    expected = (X @ X.T + 1) ** 2
    assert_allclose(gram(x=X, kernel="K(u, v) = (u'v + 1)^2"), expected)
    assert_allclose(gram(kernel=expected), expected)
    assert_allclose(gram(K=expected), expected)


def test_the_default_gamma_follows_new_samples_and_is_printed():
    problem = qpdsl.template("one-class", x=X, nu=0.5, kernel="rbf").with_data(x=5 * X)
    assert_allclose(problem.standard_form().P, gram(x=X, kernel="rbf"))
    printed = qpdsl.parse(str(problem), x=5 * X, nu=0.5)
    assert_allclose(printed.standard_form().P, problem.standard_form().P)


def test_an_indefinite_kernel_makes_a_template_nonconvex():
    problem = qpdsl.template("svc", x=X, y=Y, C=1, kernel="sigmoid", gamma=2)
    assert problem.solve().status == "nonconvex"


def test_a_ball_with_too_small_a_penalty_has_radius_zero_in_the_primal():
    result = qpdsl.template("svdd-primal", x=X, C=0.01).solve()
    assert result["R"] == pytest.approx(0, abs=1e-4)
    assert result.objective == pytest.approx(0.01 * ((X - X.mean(axis=0)) ** 2).sum())


def test_new_labels_are_checked_too():
    with pytest.raises(qpdsl.QpdslError, match="must be −1 or 1"):
        qpdsl.template("svc", x=X, y=Y, C=1).with_data(y=Y > 0)


REFUSED = {
    "unknown template": ("svm", {}),
    "unknown kernel": ("svc", {"kernel": "gaussian"}),
    "two kernels": ("svc", {"kernel": "rbf", "K": X @ X.T}),
    "labels 0 and 1": ("nu-svc-primal", {"x": X, "y": (Y + 1) / 2}),
    "small C": ("svdd", {"x": X, "C": 0.05}),
    "small C with a Gram matrix": ("svdd", {"K": X @ X.T, "C": 0.05}),
    "small C1": ("two-class-svdd", {"x": X, "y": Y, "C1": 0.1, "C2": 1}),
}


@pytest.mark.parametrize("case", REFUSED)
def test_data_without_meaning_is_refused(case, snapshot):
    name, data = REFUSED[case]
    with pytest.raises(qpdsl.QpdslError) as raised:
        qpdsl.template(name, **data)
    assert str(raised.value) == snapshot


def test_the_command_lists_the_templates_and_prints_one(snapshot):
    assert CliRunner().invoke(main, ["template"]).output == snapshot
    printed = CliRunner().invoke(main, ["template", "svdd"]).output
    assert str(qpdsl.parse(printed)) == str(qpdsl.template("svdd"))


def test_templates_need_only_the_core_install():
    script = (
        "import sys; sys.modules.update(sklearn=None, numba=None); import qpdsl; "
        "print(qpdsl.template('svdd', x=[[0, 0], [0, 2]], C=1, kernel='rbf').solve().status)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "optimal\n", run.stderr
