"""Statements in the styles of textbooks, papers, slides and forums, each against its own oracle.

A language model wrote them from the manual alone. They imitate those sources and quote none.
"""

import cvxpy as cp
import pytest

import qpdsl
from tests.statements import refused, with_data, written_out
from tests.statements.case import Case, Refusal


def each(kind, *modules):
    named = [item for module in modules for item in vars(module).items()]
    cases = [pytest.param(case, id=name) for name, case in named if isinstance(case, kind)]
    return pytest.mark.parametrize("case", cases)


@each(Case, written_out, with_data)
def test_a_statement_and_its_printed_forms_have_the_optimum_of_its_oracle(case):
    expected = pytest.approx(cp.Problem(*case.oracle(**case.data)).solve("CLARABEL"), 1e-5, 1e-6)
    problem = qpdsl.parse(case.text, **case.data)
    assert problem.solve().objective == expected
    for printed in (str(problem), problem.to_latex()):
        assert qpdsl.parse(printed, **case.data).solve().objective == expected


@each(Refusal, refused)
def test_a_refusal_names_the_cause_and_the_line(case):
    with pytest.raises(qpdsl.QpdslError) as refusal:
        qpdsl.parse(case.text, **case.data).standard_form()
    assert refusal.value.line == case.line
    assert case.word in f"{refusal.value.message} {refusal.value.hint}"
