"""A problem's standard form in symbols: to read, or as code that builds it from any data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qpdsl.api.unnamed import refuse_guessed_split
from qpdsl.diagnostics import QpdslError
from qpdsl.render.code.matlab import matlab_function
from qpdsl.render.code.python import python_module
from qpdsl.render.symbols import symbols_latex, symbols_text
from qpdsl.symbolic.form import symbolic_form

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem

WRITERS = {
    "python": python_module,
    "matlab": matlab_function,
    "latex": symbols_latex,
    "text": symbols_text,
}


def export(problem: Problem, language: str) -> str:
    if language not in WRITERS:
        raise QpdslError(f"cannot export to {language}", hint=f"choose from {', '.join(WRITERS)}")
    model = problem.model
    blanks = {each.name for each in model.parameters}.union(model.sizes) - model.values.keys()
    if not blanks:
        # If something is missing all the same, no argument of the code could supply it.
        problem.require_numbers()
    refuse_guessed_split(model, problem.source, problem.data)
    return WRITERS[language](symbolic_form(model))
