"""Exported code builds the matrices that the lowering does, with which it shares no arrays."""

import inspect
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import qpdsl
from qpdsl.ir.standard_form import BLOCKS
from qpdsl.templates.catalogue import NAMES
from tests.render.programs import octave
from tests.render.statements import CONIC, QUADRATIC, SAMPLES, assert_blocks, template_data


def module_of(problem):
    exec(problem.export("python"), namespace := {"__name__": "exported"})
    return namespace


def called(function, data):
    names = inspect.signature(function).parameters
    return function(**{name: data[name.rstrip("_")] for name in names if name.rstrip("_") in data})


def without_data(text, data):
    """A statement that does not name its variables needs data to tell them from parameters."""
    return qpdsl.parse(text) if text[3] == "_" else qpdsl.parse(text, **data)


@pytest.mark.parametrize("name", QUADRATIC)
def test_python_builds_the_standard_form(name):
    text, data = QUADRATIC[name]
    for problem in (without_data(text, data), qpdsl.parse(text, **data)):
        print(problem.export("python"))
        blocks = called(module_of(problem)["standard_form"], data)
        assert_blocks(blocks, qpdsl.parse(text, **data).standard_form())


@pytest.mark.parametrize("name", NAMES)
def test_every_template_exports_and_solves(name):
    data = template_data(name)
    problem = qpdsl.template(name, **data)
    module, form = module_of(qpdsl.template(name)), problem.standard_form()
    assert_blocks(called(module["standard_form"], data), form)
    minimum = called(module["solve"], data)["primal objective"]
    assert form.sign * minimum + form.offset == pytest.approx(problem.solve().objective, abs=1e-4)


@pytest.mark.parametrize("name", ["no constraints", "declared shape", "transport", "differences"])
def test_solve_takes_dense_sparse_and_absent_blocks(name):
    text, data = QUADRATIC[name]
    data = data | ({"d": data["d"] / 9} if name == "transport" else {})
    problem = qpdsl.parse(text, **data)
    minimum = called(module_of(problem)["solve"], data)["primal objective"]
    value = minimum + problem.standard_form().offset
    assert value == pytest.approx(problem.solve().objective, rel=1e-5, abs=1e-5)


def test_matlab_builds_the_standard_form(tmp_path):
    lines = []
    for k, (text, data) in enumerate(QUADRATIC.values()):
        source = without_data(text, data).export("matlab").replace("standard_form", f"case{k}")
        (tmp_path / f"case{k}.m").write_text(source, "utf-8")
        names = [
            name.rstrip("_") for name in re.findall(r"\w+", source.split("(")[1].split(")")[0])
        ]
        values = {f"v{j}": np.asarray(data[n], float) for j, n in enumerate(names) if n in data}
        scipy.io.savemat(tmp_path / f"in{k}.mat", values | {"unused": 0})
        lines.append(f"load in{k}.mat; [P, q, G, h, A, b] = case{k}({', '.join(values)});")
        lines.append(f"save -v6 out{k}.mat P q G h A b")
    octave("\n".join(lines), tmp_path)
    for k, (text, data) in enumerate(QUADRATIC.values()):
        print(text)
        found = scipy.io.loadmat(tmp_path / f"out{k}.mat", spmatrix=False)
        blocks = [found[name][:, 0] if name.islower() else found[name] for name in BLOCKS]
        assert_blocks(blocks, qpdsl.parse(text, **data).standard_form())


def test_the_code_is_stand_alone_and_builds_without_loops():
    for text, data in QUADRATIC.values():
        code = without_data(text, data).export("python")
        assert set(re.findall(r"^(?:import|from) (\w+)", code, re.M)) == {
            "cvxopt",
            "numpy",
            "scipy",
        }
        body = code.partition("def standard_form")[2].partition("def solve")[0]
        assert not re.search(r"\b(for|while)\b", re.sub("#.*", "", body))


def test_a_large_sparse_problem_stays_sparse():
    build = module_of(qpdsl.parse(QUADRATIC["differences"].text))["standard_form"]
    P, _, G, *_ = build(y=np.zeros(200_000), lambda_=1)
    assert (P.nnz, G.nnz) == (3 * 200_000 - 2, 3 * 199_998)


def test_data_may_be_lists_columns_or_sparse():
    text, data = QUADRATIC["matrices"]
    given = data | {
        "q": data["q"][:, None],
        "h": list(data["h"]),
        "G": scipy.sparse.csr_array(data["G"]),
    }
    blocks = module_of(qpdsl.parse(text))["standard_form"](**given)
    assert_blocks(blocks, qpdsl.parse(text, **data).standard_form())


@pytest.mark.parametrize("g", [[1, 3, 2, 3], [3, 6, 4, 3], [0, 2, 1, 2]])
@pytest.mark.parametrize(
    "text",
    [
        "min_v Σ_i (v_{g_i} - y_i)^2",
        "min_v Σ_i (v_{g_i + 1} - y_i)^2 + v'v s.t. sum(v) = 9, v >= 0",
        "min_v Σ_{i: y_i > 1} (v_{g_i} - y_i)^2",
        "min_v ||v||_1 s.t. v_i - v_j >= 1 for (i, j) ∈ E",
    ],
)
def test_a_variable_has_the_entries_that_the_subscripts_in_the_data_span(text, g):
    data = {"g": g, "y": [1, 2, 3, 4], "E": [g[:2], g[2:]]}
    blocks = called(module_of(qpdsl.parse(text))["standard_form"], data)
    assert_blocks(blocks, qpdsl.parse(text, **data).standard_form())


def test_a_range_along_such_a_variable_needs_the_subscripts_to_start_at_one():
    text = "min_v Σ_i (v_{g_i} - y_i)^2 s.t. Σ_k v_k = 9"
    build, data = module_of(qpdsl.parse(text))["standard_form"], {"g": [3, 1], "y": [1, 2]}
    assert_blocks(build(**data), qpdsl.parse(text, **data).standard_form())
    with pytest.raises(ValueError, match="g_i is negative"):
        build(g=[3, 2], y=[1, 2])


def test_a_ball_whose_slacks_cost_just_enough_has_matrices():
    x = np.random.default_rng(0).normal(size=(49, 2))  # 49 · (1/49) is below 1.
    solve = module_of(qpdsl.template("svdd-primal"))["solve"]
    assert solve(x=x, C=1 / 49)["primal objective"] == pytest.approx(x.var(axis=0).sum(), 1e-4)
    with pytest.raises(ValueError, match="is negative"):
        solve(x=x, C=0.02)


def test_a_number_from_where_is_a_default():
    build = module_of(qpdsl.parse("min (x - c)^2 where c = 3"))["standard_form"]
    assert (build()[1], build(c=5)[1]) == (-6, -10)


def test_a_kernel_with_no_definition_is_asked_for_as_a_gram_matrix():
    text = "min_a Σ_i Σ_j a_i a_j K(x_i, x_j) - Σ_i a_i K(x_i, x_i) s.t. Σ_i a_i = 1"
    gram = SAMPLES["x"] @ SAMPLES["x"].T
    blocks = module_of(qpdsl.parse(text))["standard_form"](K=gram)
    assert_blocks(blocks, qpdsl.parse(text, K=gram).standard_form())


@pytest.mark.parametrize(
    ("name", "wrong", "message"),
    [
        ("soft margin", {"y": np.ones(4)}, "has shape"),
        ("soft margin", {"y": np.ones((5, 5))}, "has shape"),
        ("subscripts from data", {"p": np.array([0, 1, 1])}, "start at 1"),
        ("control", {"N": 2.5}, "whole number"),
        ("lasso", {"lambda": -1}, "λ is negative"),
    ],
)
def test_the_code_refuses_data_that_it_would_misread(name, wrong, message):
    text, data = QUADRATIC[name]
    with pytest.raises(ValueError, match=message):
        called(module_of(qpdsl.parse(text))["standard_form"], data | wrong)


def test_a_subscript_before_the_first_entry_does_not_count_from_the_end():
    build = module_of(qpdsl.parse("min_x Σ_{i=1}^n (x_i - y_i)^2 s.t. x_n >= y_{n-2}"))
    with pytest.raises(ValueError, match="out of range"):
        build["standard_form"](y=[1, 2])


def test_a_label_stays_a_comment():
    model = qpdsl.parse("min x^2 s.t. x >= 1").model
    labelled = (model.constraints[0]._replace(label='"""\nraise SystemExit\r\'%}'),)
    problem = qpdsl.Problem.from_model(replace(model, constraints=labelled))
    assert module_of(problem)["standard_form"]()[3] == -1
    for line in problem.export("matlab").splitlines():
        assert "SystemExit" not in line or line.lstrip().startswith("% ")


@pytest.mark.parametrize(
    ("text", "data", "language"),
    [
        (CONIC["ball"].text, {}, "python"),
        (CONIC["feature map"].text, {}, "matlab"),
        ("max mu'w - w'w s.t. w[\"b\"] <= 1", {"mu": pd.Series([1, 2], ["a", "b"])}, "python"),
        ("min x^2", {}, "fortran"),
    ],
    ids=["cone", "feature map", "label", "language"],
)
def test_what_cannot_be_exported_is_refused_with_the_reason(text, data, language, snapshot):
    with pytest.raises(qpdsl.QpdslError) as caught:
        qpdsl.parse(text, **data).export(language)
    assert str(caught.value) == snapshot


def test_how_forms_look_in_symbols(snapshot):
    problems = [without_data(*case) for case in QUADRATIC.values()]
    problems += [qpdsl.parse(CONIC["feature map"].text), qpdsl.template("svdd-primal")]
    assert "\n\n\n".join(problem.export("text") for problem in problems) == snapshot


@pytest.mark.parametrize("language", ["python", "matlab", "latex"])
def test_how_exports_look(language, snapshot):
    assert qpdsl.parse(QUADRATIC["gaussian kernel"].text).export(language) == snapshot


@pytest.mark.parametrize(
    ("side", "data", "shape"),
    [("b", {"b": 9}, (1, 2)), ("1", {}, (1, 2)), ("b", {"b": [3, 4]}, (2, 1))],
)
def test_a_vector_for_a_matrix_is_a_row_unless_the_bounds_are_several(side, data, shape):
    problem, module = qpdsl.parse(f"min_x ||x||^2 s.t. Ax >= {side}"), {}
    exec(problem.export("python"), module)
    G = module["standard_form"](A=[1, 2], **data)[2]
    assert G.shape == problem.with_data(A=[1, 2], **data).standard_form().G.shape == shape
