"""What must hold of any input. Each returns whether it was accepted, and raises at a fault."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import qpdsl
from qpdsl.api.verdict import explain
from qpdsl.diagnostics import QpdslError, Source
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir.standard_form import BLOCKS, dense
from qpdsl.reference.points import sides
from qpdsl.verification.matrix_text import read_matrix_text
from qpdsl.verification.own_matrices import compared
from tests.fuzz.seeds import TUTORIAL

SMALLEST, LARGEST = 1e-100, 1e100
"""The squares of other entries leave the range of doubles, and so cannot be compared."""
FOLLOWED = 8
"""One input in so many goes on to the later stages, which take far longer than reading it."""
LATER = (
    qpdsl.Problem.solve,
    lambda problem: problem.dual().steps(),
    lambda problem: problem.export("python"),
    lambda problem: problem.export("latex"),
)


def try_statement(text, data, meaning=None):
    try:
        problem = qpdsl.parse(text, **data)
        printed = str(problem), problem.to_latex()
        for stage in LATER if len(text) % FOLLOWED == 0 else ():
            with suppress(QpdslError):
                str(stage(problem))
        form = problem.standard_form()
    except QpdslError as error:
        return refused(error)
    if meaning:
        assert_means(problem.model, meaning)
    blocks = [dense(getattr(form, name)) for name in BLOCKS]
    assert all(np.isfinite(block).all() for block in blocks), "an entry is not finite"
    sizes = abs(np.concatenate([[form.offset], *map(np.ravel, blocks)]))
    if ((sizes == 0) | ((sizes > SMALLEST) & (sizes < LARGEST))).all():
        found = compared(problem.model, problem.rewritten, form)
        assert not found.objective, "the objective differs from its evaluation"
        assert not found.constraints, "the rows differ from their evaluation"
    str(form)
    for each in printed:
        assert_same(qpdsl.parse(each, **data).standard_form(), form)
    return True


def refused(error):
    str(error)
    if error.span and error.source:
        assert 0 <= error.span[0] <= error.span[1] <= len(error.source.text), "marks no place"
    return False


def is_close(found, expected):
    size = np.abs(expected).max(initial=0)
    same_shape = np.shape(found) == np.shape(expected)
    return same_shape and np.allclose(found, expected, rtol=1e-9, atol=1e-9 * max(size, 1))


def assert_means(model, meaning):
    scope = Scope(model).at(meaning.point)
    assert is_close(float(evaluate(model.objective, scope)), meaning.objective), "misread objective"
    excesses = [np.subtract(*sides(each, scope)) for each in model.constraints]
    assert is_close(np.concatenate([[], *excesses]), meaning.excesses), "misread constraint"


def assert_same(again, form):
    assert (again.sign, again.dims) == (form.sign, form.dims), "reads back with other rows"
    for name in BLOCKS:
        same = is_close(dense(getattr(again, name)), dense(getattr(form, name)))
        assert same, "reads back with other matrices"
    assert is_close(again.offset, form.offset), "reads back with another constant"


def try_matrix_text(text, data, meaning=None):
    try:
        values = read_matrix_text(Source(text))
    except QpdslError as error:
        return refused(error)
    for name, expected in (meaning or {}).items():
        found = np.atleast_2d(np.asarray(values[name], dtype=float))
        assert is_close(found, expected), "misread matrix"
    with TemporaryDirectory() as folder:
        path = Path(folder, "by_hand.txt")
        path.write_text(text, "utf-8", errors="replace")
        if len(text) % FOLLOWED == 0:
            with suppress(QpdslError):
                str(qpdsl.load(TUTORIAL.with_name("problem.qp")).verify(path))
        try:
            problem, _ = explain(path)
        except QpdslError as error:
            return refused(error)
    assert_same(qpdsl.parse(str(problem)).standard_form(), problem.standard_form())
    return True
