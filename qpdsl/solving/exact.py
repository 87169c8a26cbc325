"""The optimum in fractions, given only when exact arithmetic proves it.

The numerical answer says which rows are active. The optimality conditions on those rows are solved
exactly, and then feasibility, the multipliers' signs and convexity are checked exactly.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.evaluation.matrices import echelon
from qpdsl.ir.standard_form import StandardForm, Vector
from qpdsl.solving.outcome import Outcome

MAX_VARIABLES, MAX_ROWS = 20, 80
TIGHT = 1e-11
SIMPLE_DENOMINATOR = 1000

Fractions = NDArray[np.object_]


class ExactOptimum(NamedTuple):
    objective: Fraction
    x: Fractions
    z: Fractions
    y: Fractions
    slack: Fractions
    tied: bool
    """Whether x can move along the rows that bind, at no cost. If not, ties may still exist."""


def exact_optimum(form: StandardForm, outcome: Outcome) -> ExactOptimum | None:
    small = len(form.q) <= MAX_VARIABLES and len(form.h) + len(form.b) <= MAX_ROWS
    if outcome.status != "optimal" or form.cones or not small or not (exact := form.exact()):
        return None
    P, q, G, h, A, b, offset = exact
    x, (y, z) = outcome.point.x, np.split(outcome.point.w, [len(b)])
    tight = np.abs(form.h - form.G @ x) <= abs(form.G) @ (TIGHT * np.abs(x)) + TIGHT * abs(form.h)
    pressed = np.flatnonzero(tight & (z > 0))

    # The unknowns are x, y and the multipliers that are not 0.
    n, p = len(q), len(b)
    B = np.vstack([A, G[tight]])
    K = np.block([[P, A.T, G[pressed].T], [B, np.zeros((len(B), p + len(pressed)), int)]])
    guess = np.concatenate([x, y, z[pressed]])
    found, settled = _solution(K, np.concatenate([-q, b, h[tight]]), guess)
    if found is None:
        return None
    point, multipliers = found[:n], np.full(len(h), Fraction(0))
    multipliers[pressed] = found[n + p :]
    slack = h - G @ point
    if (slack < 0).any() or (multipliers < 0).any() or not _is_semidefinite(_within(P, A)):
        return None
    objective = form.sign * (Fraction(point @ P @ point) / 2 + q @ point) + offset
    tied = not set(range(n)) <= set(settled) and bool(slack[~tight].all())
    return ExactOptimum(objective, point, multipliers, found[n : n + p], slack, tied)


def _solution(K: Fractions, right: Fractions, guess: Vector) -> tuple[Fractions | None, list[int]]:
    """A solution of Kv = right, if any, and the entries it settles. Others stay near the guess."""
    v = np.array([Fraction(value).limit_denominator(SIMPLE_DENOMINATOR) for value in guess])
    reduced, pivots = echelon(np.column_stack([K, right - K @ v]))
    if len(v) in pivots:
        return None, pivots
    v[pivots] += reduced[:, -1]
    return v, pivots


def _within(P: Fractions, A: Fractions) -> Fractions:
    """Z'PZ, for a basis Z of the directions that Ax = b allows."""
    reduced, pivots = echelon(A)
    Z: Any = np.eye(len(P), dtype=int).astype(object)
    Z[pivots] = -reduced
    Z = np.delete(Z, pivots, axis=1)
    return Z.T @ P @ Z + Fraction(0)


def _is_semidefinite(S: Fractions) -> bool:
    """By Schur complements. A zero on the diagonal must have a row of zeros."""
    while len(S):
        pivot, row = S[0, 0], S[0, 1:]
        if pivot < 0 or (pivot == 0 and row.any()):
            return False
        S = S[1:, 1:] - np.outer(row, row / pivot) if pivot else S[1:, 1:]
    return True
