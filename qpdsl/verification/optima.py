"""Whether a mistake shows in the answer."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Indices, StandardForm, Vector, dense, largest
from qpdsl.verification.findings import Undecided
from qpdsl.verification.halfspaces import Halfspaces
from qpdsl.verification.regions import Region
from qpdsl.verification.tolerance import DOUBLE

STILL = 1e-6
"""An optimum that moves by no more than this has not moved."""
SOLVED_TO = 1e-8
"""Nor has a large one that moves by this share of its size, which solving cannot resolve."""
MAX_FACES = 5000
SOLVE_SECONDS = 120


class Optimum(NamedTuple):
    status: str
    x: Vector | None


class Optima(NamedTuple):
    """Both in the statement's order of the variables."""

    stated: Optimum
    written: Optimum
    moves: bool | None
    """Whether solving would give a wrong answer. None if that could not be found out."""


def optima(statement: StandardForm, hand: StandardForm, order: Indices) -> Optima:
    ours, theirs = optimum(statement), optimum(hand)
    if theirs.x is not None:
        theirs = theirs._replace(x=theirs.x[order])
    if ours.x is not None and theirs.x is not None:
        return Optima(ours, theirs, not as_good(statement, ours.x, theirs.x))
    unknown = {ours.status, theirs.status} & {"failed", "nonconvex"}
    return Optima(ours, theirs, None if unknown else ours.status != theirs.status)


def optimum(form: StandardForm) -> Optimum:
    from qpdsl.solving.driver import solve_form

    outcome = solve_form(form, time_limit=SOLVE_SECONDS)
    with suppress(Undecided):
        if outcome.status == "nonconvex" and (x := best_on_any_face(form)) is not None:
            return Optimum("optimal", x)
    return Optimum(outcome.status, outcome.x if outcome.status == "optimal" else None)


def stillness(x: Vector) -> float:
    return max(STILL, SOLVED_TO * largest(x))


def as_good(form: StandardForm, best: Vector, x: Vector) -> bool:
    """Whether x is an optimum too. Optima differ only in directions in which nothing curves."""
    step, still = x - best, stillness(best)
    if largest(step) <= still:
        return True
    curving = form.P @ step
    if form.cones or largest(curving) > still * len(x) * largest(form.P):
        return False
    if curving.any() and largest(np.linalg.lstsq(dense(form.P), curving, rcond=1e-12)[0]) > still:
        return False
    excess = np.concatenate([form.G @ x - form.h, np.abs(form.A @ x - form.b)])
    return bool(abs(form.q @ step) <= still * largest(form.q) and excess.max(initial=0) <= still)


def best_on_any_face(form: StandardForm) -> Vector | None:
    """The global minimum of a nonconvex objective over a small polytope.

    It is a stationary point of the face that it lies inside, so trying every face finds it.
    """
    n, m = len(form.q), len(form.h)
    if form.cones or n > 12 or sum(comb(m, k) for k in range(n + 1)) > MAX_FACES:
        return None
    spaces = Halfspaces.of(form)
    region = Region(spaces, DOUBLE)
    rays = Region(Halfspaces(spaces.normals, 0 * spaces.bounds, spaces.rows, spaces.sides), DOUBLE)
    if rays.interior is None or rays.interior.hull.dimension:
        return None
    P, G, A, points = dense(form.P), dense(form.G), dense(form.A), []
    rows = spaces.rows[spaces.sides == 0]
    for active in (list(face) for k in range(n + 1) for face in combinations(rows, k)):
        C, d = np.vstack([A, G[active]]), np.concatenate([form.b, form.h[active]])
        system = np.block([[P, C.T], [C, np.zeros((len(d), len(d)))]])
        points.append(np.linalg.lstsq(system, np.concatenate([-form.q, d]))[0][:n])
    points.sort(key=lambda x: x @ P @ x / 2 + form.q @ x)
    return next(filter(region.holds, points), None)
