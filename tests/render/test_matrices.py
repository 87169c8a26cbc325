import numpy as np
import pandas as pd
import pytest
import scipy.io

import qpdsl
from qpdsl.ir.standard_form import BLOCKS, dense
from qpdsl.render.code import scripts
from qpdsl.render.steps import steps_text
from tests.render.programs import octave
from tests.render.statements import CONIC, QUADRATIC

SMALL = {
    "tutorial": QUADRATIC["scalars"],
    "labels": QUADRATIC["labels"],
    "added variables": ("min |x - 3| + y^2 s.t. x + y >= 4", {}),
    "cone": ("max x + y s.t. x^2 + y^2 <= 4, y <= 1", {}),
    "labelled data": (
        "max mu'w - w'w s.t. budget: sum(w) = 1, w_i <= 0.6",
        {"mu": pd.Series([0.1, 0.25], ["Gold", "日本株"])},
    ),
}
SMOOTHING = (
    "min Σ_i (x_i − y_i)² + Σ_{i=1}^{n−1} (x_{i+1} − x_i)² + t² s.t. 0 ≤ x_i ≤ t, Σ_i x_i = 9"
)
RAMP = {"y": np.linspace(0, 1, 400)}


def form_of(text, data):
    return qpdsl.parse(text, **data).standard_form()


@pytest.mark.parametrize("name", SMALL)
def test_a_small_form_shows_its_steps_and_every_entry(name, snapshot):
    assert steps_text(form_of(*SMALL[name])) == snapshot


def test_a_large_form_shows_its_blocks(snapshot):
    assert str(form_of(SMOOTHING, RAMP)) == snapshot


def test_many_written_out_rows_are_abridged():
    rows = ", ".join(f"x{k} + x{k + 1} >= {k}" for k in range(1, 300))
    form = form_of(f"min x1^2 + x300^2 s.t. {rows}", {})
    assert len(str(form).splitlines()) < 60
    assert len(steps_text(form).splitlines()) < 130


@pytest.mark.parametrize(
    "case",
    [
        *SMALL.values(),
        CONIC["ball"],
        QUADRATIC["no constraints"],
        (SMOOTHING, RAMP),
        ("max 3x + 2y s.t. x + y <= 4, x, y >= 0", {}),
        ("min x^2 + y^2 s.t. x + y = 1, 2x + 2y = 2", {}),
        ("max x y s.t. x + 2y = 12", {}),
        ("min ||x - 2||^2 s.t. x <= u", {"u": np.array([1, np.inf])}),
    ],
)
def test_the_python_script_runs_and_finds_the_optimum(case, capsys):
    problem = qpdsl.parse(case[0], **case[1])
    exec(scripts.python_script(problem.standard_form()), {})
    printed = dict(
        line.split(": ")
        for line in capsys.readouterr().out.splitlines()
        if line.startswith(("status", "objective"))
    )
    assert printed["status"] == "optimal"
    assert float(printed["objective"]) == pytest.approx(
        problem.solve().objective, rel=1e-5, abs=1e-6
    )


def test_labels_in_a_script_stay_text(capsys):
    label = "a\"'\nraise SystemExit #"
    form = form_of("max mu'w - w'w s.t. w <= 1", {"mu": pd.Series([1, 2], [label, "b"])})
    exec(scripts.python_script(form), namespace := {})
    assert namespace["variables"] == form.variables


def test_the_matlab_script_hands_quadprog_the_matrices(tmp_path):
    forms = [
        form_of(*case) for case in (SMALL["tutorial"], SMALL["labelled data"], (SMOOTHING, RAMP))
    ]
    (tmp_path / "quadprog.m").write_text(
        "function [x, value, flag] = quadprog(P, q, G, h, A, b)\n"
        "save('-v6', 'call.mat', 'P', 'q', 'G', 'h', 'A', 'b'); x = 0; value = 0; flag = 1;\nend\n"
    )
    parts = (
        f"{scripts.matlab_script(f)}\nrename('call.mat', '{k}.mat');" for k, f in enumerate(forms)
    )
    octave("\n".join(parts), tmp_path)
    for k, form in enumerate(forms):
        found = scipy.io.loadmat(tmp_path / f"{k}.mat", spmatrix=False)
        for name in BLOCKS:
            assert np.array_equal(dense(found[name]).ravel(), dense(getattr(form, name)).ravel())


def test_matlab_refuses_cones():
    with pytest.raises(qpdsl.QpdslError, match="quadprog cannot take"):
        scripts.matlab_script(form_of(*SMALL["cone"]))


def test_a_script_of_too_many_numbers_is_refused():
    form = form_of("min x'Q x", {"Q": np.ones((1500, 1500))})
    with pytest.raises(qpdsl.QpdslError, match="at most 2,000,000"):
        scripts.python_script(form)
