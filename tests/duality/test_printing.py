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


@pytest.mark.parametrize("derive", [qpdsl.Problem.dual, lambda problem: problem.export("python")])
@pytest.mark.parametrize(
    "text",
    [
        "min 1/2 ||x - a||^2 s.t. Bx <= d",
        "min c'x s.t. Ax = b, x >= 0",
        "min Σ_{i=1}^n (x_i - a_i)^2 s.t. x_i >= 0",
    ],
)
def test_a_guess_at_which_symbols_are_data_is_refused(text, derive):
    with pytest.raises(qpdsl.QpdslError, match="min_x"):
        derive(qpdsl.parse(text))


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("min x1^2 + x2^2 s.t. x1 + x2 >= b", {}),
        ("min f(x, y) = x^2 + y^2 s.t. x + y >= b", {}),
        ("min a x^2 + y^2 s.t. x + y >= b", {"a": 1, "b": 2}),
    ],
)
def test_variables_that_are_beyond_doubt_need_no_subscript_on_min(text, known):
    dual = qpdsl.parse(text, **known).dual()
    assert qpdsl.parse(str(dual), a=1, b=2).solve().objective == pytest.approx(2)


def test_a_dual_names_the_variables_that_its_primal_does_not():
    dual = qpdsl.parse("min (x - a)^2 + x^2 s.t. x >= 1").dual()
    assert str(dual).endswith("# the primal is over a, x")
    assert dual.to_latex().startswith("% the primal is over a, x")
    assert qpdsl.parse(str(dual)).solve().objective == pytest.approx(1)
    assert "primal" not in str(dual.dual())
