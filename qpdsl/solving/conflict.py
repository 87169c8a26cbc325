"""From a proof of infeasibility to a set of constraints that conflict, none of which can go."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Mask, Vector, largest
from qpdsl.solving import blocks
from qpdsl.solving.certificates import feasibility, refutes
from qpdsl.solving.clock import Clock, OutOfTime
from qpdsl.solving.parabolas import balanced
from qpdsl.solving.program import Program
from qpdsl.solving.scaling import natural_units

SECONDS = 20.0
"""After this long, the set found so far is given, and not called irreducible."""


class Conflict(NamedTuple):
    members: Mask
    """For each constraint of the program."""
    irreducible: bool


def irreducible_conflict(program: Program, weights: Vector, helpers: Mask) -> Conflict:
    """`helpers` marks constraints that only define added variables. They stay, and do not count."""
    clock, members = Clock.start(SECONDS), program.by_constraint(np.abs(weights)) > 0
    with np.errstate(all="ignore"):
        if not members[program.linear :].any():
            vertex = _vertex(_in_natural_units(program.keeping(members)), clock)
            if vertex is not None:
                members[members] = vertex != 0
                if not (members & helpers).any():
                    return Conflict(members, True)
        return _by_deletion(program, members & ~helpers, helpers, clock)


def _vertex(program: Program, clock: Clock) -> Vector | None:
    """The rows that a vertex of {w: C'w = 0, d'w = −1, z ≥ 0} uses are an irreducible set.

    This is Gleeson and Ryan's theorem. The weight of an equality is split into two signs.
    """
    import highspy

    p = program.equalities
    rows = blocks.beside(blocks.sparse(program.C), program.d[:, None])
    rows = blocks.stacked([rows, -rows[:p]])
    lp, right = highspy.HighsLp(), np.append(np.zeros(len(program.q)), -1.0)
    lp.num_col_, lp.num_row_ = rows.shape
    lp.col_cost_, lp.col_lower_, lp.col_upper_ = (np.full(rows.shape[0], v) for v in (1, 0, np.inf))
    lp.row_lower_ = lp.row_upper_ = right
    matrix = lp.a_matrix_
    matrix.start_, matrix.index_, matrix.value_ = rows.indptr, rows.indices, rows.data

    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("solver", "simplex")
    highs.setOptionValue("time_limit", max(clock.remaining, 0.0))
    highs.passModel(lp)
    highs.run()
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    w, negative = np.split(np.array(highs.getSolution().col_value), [len(program.d)])
    w[:p] -= negative
    w[np.abs(w) <= 1e-12 * largest(w)] = 0
    return w if refutes(program, w := program.signed(w)) else None


def _by_deletion(program: Program, members: Mask, helpers: Mask, clock: Clock) -> Conflict:
    """Drops each constraint without which the rest still conflict."""
    irreducible = True
    for member in np.flatnonzero(members):
        rest = members.copy()
        rest[member] = False
        if not rest.any():
            break
        try:
            found = feasibility(_in_natural_units(program.keeping(rest | helpers)), clock)
        except OutOfTime:
            return Conflict(members, False)
        if found.weights is not None:
            members = rest
        elif found.point is None:
            irreducible = False
    return Conflict(members, irreducible)


def _in_natural_units(program: Program) -> Program:
    program = balanced(program).program
    return natural_units(program).scaled(program)
