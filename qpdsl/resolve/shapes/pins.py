"""Entries of a variable that have values of their own, as x_0 has in `where x_0 = 1`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from qpdsl.diagnostics import Span
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint
from qpdsl.resolve.shapes.axes import Measure


class Pin(NamedTuple):
    variable: str
    numbers: tuple[int, ...]
    value: e.Variable | e.Parameter
    span: Span | None


def pinned(
    pins: Sequence[Pin], symbols: Mapping[str, e.Variable | e.Parameter], number_of: Measure
) -> Iterator[Constraint]:
    """An equality for each entry that the variable's range reaches, and whose value fits it."""
    for name, numbers, value, span in pins:
        variable, given = symbols[name], symbols[value.name]
        rank = len(variable.shape) - len(numbers)
        inside = all(
            reaches(*pair, number_of) for pair in zip(variable.shape, numbers, strict=False)
        )
        if inside and rank >= 0 and len(given.shape) in (0, rank):
            subscripts = tuple(e.Number(Fraction(number)) for number in numbers)
            yield Constraint(e.Entry(variable, subscripts), "=", given, span=span)


def reaches(axis: e.Axis, number: int, number_of: Measure) -> bool:
    first, last = (number_of(end) for end in axis)
    return (first is None or first <= number) and (last is None or number <= last)
