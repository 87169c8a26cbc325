"""However a problem is typed, and however it is printed, it has the same matrices."""

import random

import pytest

import qpdsl
from tests.render.statements import assert_blocks
from tests.render.typist import HABITS, random_problem


@pytest.mark.parametrize("notation", HABITS)
@pytest.mark.parametrize("batch", range(4))
def test_a_random_qp_has_its_matrices_as_typed_and_as_printed(notation, batch):
    for seed in range(15 * batch, 15 * (batch + 1)):
        text, blocks, sign, offset = random_problem(notation, random.Random(seed))
        problem = qpdsl.parse(text)
        for spelling in (text, str(problem), problem.to_latex()):
            print(spelling)
            form = qpdsl.parse(spelling).standard_form()
            assert_blocks(blocks, form)
            assert (form.sign, form.offset) == (sign, pytest.approx(offset))
