"""What an optimum says of each constraint: its multiplier, shadow price and slack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.ir.standard_form import Mask, Rows
from qpdsl.ir.walk import has_variables
from qpdsl.solving import blocks
from qpdsl.solving.origins import Origin
from qpdsl.solving.program import Point, Program

BINDING = 1e-7
"""A slack of at most this share of its row's terms counts as none."""


class Reading(NamedTuple):
    """An entry for each of a constraint's points. They are Fractions at an exact optimum."""

    origin: Origin
    multiplier: NDArray[Any]
    shadow_price: NDArray[Any]
    slack: NDArray[Any]

    @property
    def binding(self) -> Mask:
        return self.slack == 0


def multipliers_and_slacks(
    program: Program, point: Point, origins: Sequence[Origin]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each of the program's constraints, in the terms in which the statement has it."""
    s, w, linear, heads = program.d - program.C @ point.x, point.w, program.linear, program.heads
    multipliers, slacks = np.append(w[:linear], w[heads]), np.append(s[:linear], s[heads])
    slacks[linear:] -= program.tails(s) if program.cones else 0
    sizes = program.by_constraint(abs(program.C) @ np.abs(point.x) + np.abs(program.d))
    for origin in origins:
        if origin.quadratic:
            # The cone of ‖Fx + g‖² ≤ t has the slacks (t/k + k)/2, (t/k − k)/2 and Fx + g.
            at, head = origin.constraints, heads[origin.constraints - linear]
            k, rest = program.d[head] - program.d[head + 1], s.copy()
            rest[head + 1] = 0
            t, squares = k * (s[head] + s[head + 1]), program.tails(rest)[at - linear] ** 2
            multipliers[at] = (w[head] + w[head + 1]) / (2 * k)
            slacks[at], sizes[at] = t - squares, np.abs(t) + squares
    slacks[(slacks <= BINDING * sizes) & np.isfinite(slacks)] = slacks[: program.equalities] = 0
    return multipliers, slacks


def readings(
    origins: Sequence[Origin], multipliers: NDArray[Any], slacks: NDArray[Any], sign: int
) -> list[Reading]:
    """One for each constraint, though a rewrite may have split it."""
    found: dict[tuple[int, int], Reading] = {}
    for origin in origins:
        w = multipliers[origin.constraints]
        key = id(origin.rows.constraint or origin.rows), len(w)
        price = 0 - sign * origin.rows.bound_sign * w
        reading = Reading(origin, w, price, slacks[origin.constraints])
        found[key] = _joined(found[key], reading) if key in found else reading
    return list(found.values())


def with_chains_joined(group: Sequence[Reading], program: Program) -> Iterator[Reading]:
    """The readings under one label, with the two ends of `l ≤ f(x) ≤ u` as one."""
    waiting: dict[object, Reading] = {}
    for reading in group:
        key = _limited(reading.origin.rows)
        other = waiting.get(key)
        if other and _opposite(other.origin, reading.origin, program):
            waiting[key] = _joined(other, reading)
        else:
            waiting[object() if other else key] = reading
    yield from waiting.values()


def _limited(rows: Rows) -> object:
    """The sides that hold variables, and the domain. None for a row of a file."""
    if not (constraint := rows.constraint):
        return None
    sides = constraint.left, constraint.right
    return tuple(filter(has_variables, sides)), constraint.domain


def _opposite(first: Origin, second: Origin, program: Program) -> bool:
    """Whether one is a lower limit and the other an upper, on the same quantity."""
    if not (first.rows.constraint and second.rows.constraint):
        return not blocks.nonzero_count(
            program.C[first.constraints] + program.C[second.constraints]
        )
    return first.rows.bound_sign != second.rows.bound_sign


def _joined(first: Reading, second: Reading) -> Reading:
    """Of two limits on one quantity, the one that binds speaks for both."""
    return Reading(
        first.origin,
        first.multiplier + second.multiplier,
        first.shadow_price + second.shadow_price,
        np.minimum(first.slack, second.slack),
    )
