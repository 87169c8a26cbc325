"""Random problems whose answer is known. QPDSL_PLANTED=2000 runs that many."""

import os

import numpy as np
import pytest

from qpdsl.solving.conflict import irreducible_conflict
from qpdsl.solving.driver import solve_form
from qpdsl.solving.program import Program
from tests.solving.forms import KINDS, planted

COUNT = int(os.environ.get("QPDSL_PLANTED", "216"))


def near_optimum(case):
    if case.objective is None:
        return None
    return pytest.approx(case.objective, rel=1e-7, abs=1e-7 * case.unit)


@pytest.mark.parametrize("seed", range(COUNT))
def test_the_planted_status_and_optimum_are_found(seed):
    spread, size = (0, 4, 8)[seed // 6 % 3], (5, 12, 12, 60)[seed // 18 % 4]
    case = planted(seed, KINDS[seed % 6], spread, size)
    outcome = solve_form(case.form)
    assert outcome.status == case.status
    assert outcome.objective == near_optimum(case)


@pytest.mark.parametrize("solver", ["cvxopt", "clarabel", "piqp"])
@pytest.mark.parametrize("seed", range(6))
def test_each_solver_alone_gives_the_same_answer(solver, seed):
    case = planted(seed, KINDS[seed], spread=2)
    outcome = solve_form(case.form, solver)
    assert outcome.status == case.status
    assert outcome.objective == near_optimum(case)
    assert outcome.solver == (solver if case.status == "optimal" else None)


@pytest.mark.parametrize("seed", range(10))
def test_a_conflict_is_infeasible_and_every_smaller_part_is_feasible(seed):
    from scipy.optimize import linprog

    form = planted(seed, "infeasible").form
    program, p = Program.of(form), len(form.b)

    def feasible(rows):
        blocks = form.G[rows[p:]], form.h[rows[p:]], form.A[rows[:p]], form.b[rows[:p]]
        return linprog(0 * form.q, *blocks, bounds=(None, None)).success

    nothing = np.zeros(len(program.d), bool)
    members, irreducible = irreducible_conflict(program, solve_form(form).w, nothing)
    assert irreducible
    assert not feasible(members)
    assert all(feasible(members & (np.arange(len(members)) != k)) for k in np.flatnonzero(members))


@pytest.mark.parametrize("seed", range(10))
def test_an_unbounded_direction_stays_feasible_and_keeps_improving(seed):
    form = planted(seed, "unbounded").form
    outcome = solve_form(form)
    far = outcome.x + 1e4 * outcome.direction / -(form.q @ outcome.direction)
    assert np.all(form.G @ far <= form.h + 1e-6)
    assert form.A @ far == pytest.approx(form.b, abs=1e-6)
    objective = Program.of(form).objective
    assert objective(far) - objective(outcome.x) == pytest.approx(-1e4, rel=1e-6)
