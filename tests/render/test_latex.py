from dataclasses import replace

import pandas as pd

import qpdsl
from qpdsl.render.matrices import matrices_latex
from qpdsl.render.steps import steps_latex
from tests.render.programs import compile_latex
from tests.render.statements import CONIC, QUADRATIC

AWKWARD = r"50% R&D_#1 {$\undefined^~} <β>"


def awkward_problem():
    model = qpdsl.parse("max mu'w - w'w s.t. w <= 1", mu=pd.Series([1, 2], [AWKWARD, "b"])).model
    labelled = (model.constraints[0]._replace(label=AWKWARD),)
    return qpdsl.Problem.from_model(replace(model, constraints=labelled))


def test_the_users_words_are_not_commands():
    problem = awkward_problem()
    for text in (problem.to_latex(), steps_latex(problem.standard_form()), problem.export("latex")):
        assert r"\undefined" not in text
    assert r"50\% R\&D\_\#1" in matrices_latex(problem.standard_form())


def test_statements_steps_and_matrices_compile(tmp_path):
    problems = [qpdsl.parse(text, **data) for text, data in (QUADRATIC | CONIC).values()]
    problems.append(awkward_problem())
    formulas = [problem.to_latex() for problem in problems]
    formulas += [steps_latex(problem.standard_form()) for problem in problems]
    formulas += [problem.export("latex") for problem in problems[: len(QUADRATIC)]]
    compile_latex(formulas, tmp_path)
