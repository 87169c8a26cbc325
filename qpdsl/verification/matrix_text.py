"""Hand-made matrices as MATLAB or LaTeX definitions, perhaps with a call of quadprog."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from qpdsl.diagnostics import QpdslError, Source, Span

SOLVER_CALL = re.compile(
    r"^[^%#\n]*?(?P<whole>(?:(?:\w+|\[[\w ,~]*\])[ \t]*=[ \t]*)?\b(?P<name>quadprog|linprog)[ \t]*"
    r"\((?P<arguments>(?:[^\n]|(?<=\.\.\.)\r?\n)*?)\))[ \t;]*(%.*)?\r?$",
    re.M,
)
COMMANDS = re.compile(
    r"^[ \t]*((clear|clearvars|clc|close|format|tic)( (all|long|short|compact|rat))?[ \t;,]*)+\r?$"
    r"|^[ \t]*(\w+[ \t]*=[ \t]*optim(options|set)|disp|fprintf)\(.*\)[ \t;]*\r?$",
    re.M,
)
"""Lines that change no matrix."""
ARGUMENTS = ("H", "f", "G", "h", "Aeq", "beq", "lb", "ub")
"""Of quadprog, in turn. linprog has all but the first."""


def read_matrix_text(source: Source) -> dict[str, Any]:
    """The definitions in a text. Where it calls quadprog, the call says what each one is."""
    from qpdsl.resolve.constants import read_constants

    call = SOLVER_CALL.search(source.text)
    before = source.text[: call and call.start("whole")]
    text = COMMANDS.sub(lambda line: " " * len(line[0]), before)
    values = read_constants(Source(text, source.name)) if text.strip() or not call else {}
    if not call:
        return values
    passed = {}
    roles = ARGUMENTS[call["name"] == "linprog" :]
    for role, span in zip(roles, arguments(source.text, call.span("arguments")), strict=False):
        argument = source.text[slice(*span)].replace("...", " ").strip()
        try:
            definition = Source(f"x = {argument}")
            passed[role] = None if argument == "[]" else read_constants(definition, values)["x"]
        except QpdslError as error:
            raise QpdslError(error.message, span, error.hint, source) from None
    return passed


def arguments(text: str, span: Span) -> Iterator[Span]:
    """The parts between the commas that are outside brackets."""
    (start, end), depth = span, 0
    for k in range(start, end):
        depth += (text[k] in "([{") - (text[k] in ")]}")
        if text[k] == "," and not depth:
            yield start, k
            start = k + 1
    yield start, end
