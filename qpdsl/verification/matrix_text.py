"""Hand-made matrices as MATLAB or LaTeX definitions, perhaps with a call of quadprog."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError, Source, Span

SOLVER_CALL = re.compile(
    r"^[^%#\n]*?(?<!\w)(?P<whole>(?:(?:\w+|\[[\w ,~]*\])[ \t]*=[ \t]*)?(?P<name>quadprog|linprog)"
    r"[ \t]*\((?P<arguments>(?:[^\n]|(?<=\.\.\.)\r?\n)*?)\))[ \t;]*(%.*)?\r?$",
    re.M,
)
BLOCK_COMMENT = re.compile(r"^[ \t]*%\{[ \t]*\r?$.*?(^[ \t]*%\}|\Z)", re.M | re.S)
COMMANDS = re.compile(
    r"^[ \t]*((clear|clearvars|clc|close|format|tic)( (all|long|short|compact|rat))?[ \t;,]*)+\r?$"
    r"|^[ \t]*\w+[ \t]*=[ \t]*\{[ \t\n]*'[^{}]*\}[ \t;]*\r?$"
    r"|^[ \t]*(\w+[ \t]*=[ \t]*optim(options|set)|disp|fprintf)\(.*\)[ \t;]*\r?$",
    re.M,
)
"""Lines that change no matrix, and lists of names."""
ARGUMENTS = ("H", "f", "G", "h", "Aeq", "beq", "lb", "ub")
"""Of quadprog, in turn. linprog has all but the first."""


def read_matrix_text(source: Source, number: int = 1) -> dict[str, Any]:
    """The definitions in a text. Where it calls quadprog, that call says what each one is."""
    from qpdsl.resolve.constants import read_constants

    text = BLOCK_COMMENT.sub(blank, source.text)
    calls = list(SOLVER_CALL.finditer(text)) if "prog" in text else []
    if not 1 <= number <= max(1, len(calls)):
        raise QpdslError(f"{source.name} has no call {number} of quadprog or linprog")
    call = calls[number - 1] if calls else None
    before = text[: call and call.start("whole")]
    for start, end in (earlier.span("whole") for earlier in calls[: number - 1]):
        before = before[:start] + blank(before[start:end]) + before[end:]
    before = COMMANDS.sub(blank, before)
    values = read_constants(Source(before, source.name)) if before.strip() or not call else {}
    if not call:
        return values
    passed = {}
    roles = ARGUMENTS[call["name"] == "linprog" :]
    for role, span in zip(roles, arguments(text, call.span("arguments")), strict=False):
        argument = text[slice(*span)].replace("...", " ").strip()
        try:
            passed[role] = read_constants(Source(f"x = {argument}"), values)["x"]
        except QpdslError as error:
            raise QpdslError(error.message, span, error.hint, source) from None
    # Unlike cvxopt, quadprog reads both triangles.
    if np.ndim(H := passed.get("H", 0)) == 2 and len(H) == len(H.T):
        passed["H"] = H / 2 + H.T / 2
    return {role: value for role, value in passed.items() if np.size(value)}


def blank(part: str | re.Match[str]) -> str:
    """Spaces in its place, so that errors keep their lines and columns."""
    return re.sub(r"\S", " ", part if isinstance(part, str) else part[0])


def arguments(text: str, span: Span) -> Iterator[Span]:
    """The parts between the commas that are outside brackets."""
    (start, end), depth = span, 0
    for k in range(start, end):
        depth += (text[k] in "([{") - (text[k] in ")]}")
        if text[k] == "," and not depth:
            yield start, k
            start = k + 1
    yield start, end
