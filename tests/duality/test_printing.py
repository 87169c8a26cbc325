"""What a dual, its steps and its refusals look like."""

import shutil
import subprocess

import numpy as np
import pytest

import qpdsl
from qpdsl.templates.catalogue import NAMES
from tests.duality.primals import PRIMALS

TEMPLATES = [name for name in NAMES if name.endswith("-primal")]
SHOWN = [
    *("privileged information", "machine in matrices", "kernel ridge", "squared hinge"),
    *("inequality form", "portfolio", "isotonic", "stock", "transport", "scalars"),
    *("lasso", "huber", "insensitive", "total variation", "one-norm machine"),
]
REFUSED = {
    "a cone": ("min_x c'x s.t. ||x|| <= 1", {}),
    "a quadratic constraint": ("min x + y s.t. x^2 + y^2 <= 1", {}),
    "concave": ("min -x^2 s.t. 0 <= x <= 1", {}),
    "convex only on the equalities": ("max x y s.t. x + 2y = 12", {}),
    "indefinite data": ("min_x x'P x s.t. x >= 1", {"P": [[1, 2], [2, 1]]}),
    "a negative weight": ("min_x C x^2 s.t. 0 <= x <= 1", {"C": -1}),
    "no value": ("min x^2 + log(0) x", {}),
    "unbounded": ("min x - y s.t. x >= 1", {}),
    "an infinite bound": ("min_x ||x||^2 s.t. x <= u", {"u": [1, np.inf]}),
    "cheap slacks": (
        "min_{a,R,ξ} R^2 + C Σ_i ξ_i s.t. ||x_i - a||^2 <= R^2 + ξ_i, ξ_i >= 0",
        {"x": np.eye(4), "C": 0.2},
    ),
}


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_dual_of_a_template(name, snapshot):
    assert str(qpdsl.template(name).dual()) == snapshot


@pytest.mark.parametrize("name", SHOWN)
def test_the_dual_keeps_the_notation_of_its_primal(name, snapshot):
    assert str(qpdsl.parse(PRIMALS[name]).dual()) == snapshot


@pytest.mark.parametrize("name", ["svr-primal", "svdd-primal"])
def test_the_steps(name, snapshot):
    assert str(qpdsl.template(name).dual().steps()) == snapshot


def test_the_steps_show_as_mathematics_in_a_notebook():
    shown = qpdsl.template("svc-primal").dual().steps()._repr_latex_()
    assert r"\frac{\partial L}{\partial w}" in shown
    assert r"\paragraph" not in shown


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_gives_its_reason(name, snapshot):
    text, data = REFUSED[name]
    with pytest.raises(qpdsl.QpdslError) as refusal:
        qpdsl.parse(text).dual().with_data(**data)
    assert str(refusal.value) == snapshot


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_steps_compile_as_latex(tmp_path):
    problems = [qpdsl.template("two-class-svdd-primal")]
    problems += [qpdsl.parse(PRIMALS[name]) for name in (*SHOWN, "a set", "control")]
    body = "\n\n".join(
        f"{dual.steps('latex')}\n\\[\n{dual.to_latex()}\n\\]"
        for dual in (x.dual() for x in problems)
    )
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "steps.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "steps.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
