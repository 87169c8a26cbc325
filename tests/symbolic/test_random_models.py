"""Exported code agrees with the lowering on models made of every kind of expression."""

import inspect

import pytest
import scipy.io

from qpdsl.ir.standard_form import BLOCKS
from qpdsl.lowering.assembly import standard_form
from qpdsl.render.code.matlab import matlab_function
from qpdsl.render.code.python import python_module
from qpdsl.render.symbols import symbols_text
from qpdsl.rewrites.pipeline import rewritten
from qpdsl.symbolic.form import symbolic_form
from qpdsl.symbolic.inputs import inputs_of
from tests.lowering.random_models import RandomModel
from tests.render.programs import octave
from tests.render.statements import assert_blocks

SEEDS = range(60, 84)


@pytest.mark.parametrize("seed", SEEDS)
def test_python_builds_the_matrices(seed):
    model = RandomModel(seed).model()
    form = symbolic_form(model)
    print(symbols_text(form), code := python_module(form))
    exec(code, namespace := {})
    build = namespace["standard_form"]
    blocks = build(*(model.values[name] * 1.0 for name in inspect.signature(build).parameters))
    assert_blocks(blocks, standard_form(rewritten(model)))


def test_matlab_builds_the_matrices(tmp_path):
    models, lines = [RandomModel(seed).model() for seed in SEEDS], []
    for k, model in enumerate(models):
        form = symbolic_form(model)
        source = matlab_function(form).replace("standard_form", f"case{k}")
        (tmp_path / f"case{k}.m").write_text(source, "utf-8")
        values = {each.name: model.values[each.name] * 1.0 for each in inputs_of(form).required}
        scipy.io.savemat(tmp_path / f"in{k}.mat", values)
        lines.append(f"load in{k}.mat; [P, q, G, h, A, b] = case{k}({', '.join(values)});")
        lines.append(f"save -v6 out{k}.mat P q G h A b")
    octave("\n".join(lines), tmp_path)
    for k, model in enumerate(models):
        print(k)
        found = scipy.io.loadmat(tmp_path / f"out{k}.mat", spmatrix=False)
        blocks = [found[name][:, 0] if name.islower() else found[name] for name in BLOCKS]
        assert_blocks(blocks, standard_form(rewritten(model)))
