"""`--sweep NAME=VALUES`, which `solve` and `plot` take."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from qpdsl.api.problem import Problem
from qpdsl.api.sweep import MAX_RUNS
from qpdsl.cli.arguments import split_assignment, stated_problem, typed_number
from qpdsl.diagnostics import QpdslError


def swept_problem(
    word: str, assignments: Iterable[str], files: Iterable[str], sweeps: Iterable[str]
) -> tuple[Problem, dict[str, list[Any]]]:
    """The problem at the first value of each swept name, and all their values."""
    swept = read_sweeps(sweeps)
    firsts = {name: values[0] for name, values in swept.items()}
    return stated_problem(word, assignments, files, **firsts), swept


def read_sweeps(words: Iterable[str]) -> dict[str, list[Any]]:
    swept: dict[str, list[Any]] = {}
    for word in words:
        name, text = split_assignment(word)
        if name in swept:
            raise QpdslError(f"{name} is swept twice", hint="give all its values in one list")
        items = text.removeprefix("[").removesuffix("]").split(",")
        swept[name] = [value for item in items for value in swept_values(name, item.strip())]
    return swept


def swept_values(name: str, item: str) -> list[Any]:
    """A number, or the numbers of FIRST:STEP:LAST or FIRST:LAST."""
    numbers = [typed_number(part.strip()) for part in item.split(":")]
    if len(numbers) == 1 and numbers[0] is not None:
        return numbers
    match numbers:
        case [Fraction() as first, Fraction() as last]:
            step = Fraction(1)
        case [Fraction() as first, Fraction() as step, Fraction() as last] if step:
            pass
        case _:
            hint = f"write {name}=0.5,2,8 or {name}=0:0.1:1"
            raise QpdslError(f"cannot sweep {name} over {item!r}", hint=hint)
    if not 0 < (count := math.floor((last - first) / step) + 1) <= MAX_RUNS:
        hint = f"a range is FIRST:STEP:LAST, with at most {MAX_RUNS:,} values"
        raise QpdslError(f"{name}={item} has {'too many' if count > 0 else 'no'} values", hint=hint)
    if count == 1 and first != last:
        hint = "a range is FIRST:STEP:LAST, with the step in the middle"
        raise QpdslError(f"{name}={item} ends after its first value", hint=hint)
    return [first + k * step for k in range(count)]
