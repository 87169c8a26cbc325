"""One thin adapter for each solver. What they return is a candidate, and nothing more."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from qpdsl.formats.cvxopt_matrices import cvxopt_matrix
from qpdsl.ir.standard_form import Matrix, dense
from qpdsl.solving import blocks
from qpdsl.solving.clock import Clock
from qpdsl.solving.program import Point, Program

CVXOPT_LDL_SIZE = 400
"""Up to this many rows and columns, cvxopt factors the whole system, which needs no full rank."""
BLAS_SPEEDUP = 10
"""How many dense operations cost as much as one in PIQP's sparse factorisation."""
PIQP_INFINITY = 1e30
"""PIQP ignores a row with such a limit, and says so on standard error."""


class Candidate(NamedTuple):
    point: Point | None
    doubts: bool = False
    """Whether the solver did not itself claim an optimum."""


def run_cvxopt(program: Program, accuracy: float, clock: Clock) -> Candidate:
    from cvxopt import misc, solvers

    p = program.equalities
    parts = program.P, program.q, program.C[p:], program.d[p:], program.C[:p], program.d[:p]
    P, q, G, h, A, b = map(cvxopt_matrix, parts)
    dims = {"l": program.linear - p, "q": list(program.cones), "s": []}
    tolerances = dict.fromkeys(("abstol", "reltol", "feastol"), accuracy)
    options = {"show_progress": False, "maxiters": 50, "refinement": 1, **tolerances}
    iterations = count()

    def factored(scaling: Any) -> Any:
        clock.begin(f"cvxopt, iteration {next(iterations)}")
        return factor(scaling, P)

    try:
        if program.size <= CVXOPT_LDL_SIZE:
            factor = misc.kkt_ldl(G, dims, A, kktreg=1e-12)
        else:
            factor = (misc.kkt_chol if program.cones else misc.kkt_chol2)(G, dims, A)
        found = solvers.coneqp(P, q, G, h, dims, A, b, kktsolver=factored, options=options)
    except (ArithmeticError, ValueError):
        # A rank or domain error is how it most often meets a problem without an optimum.
        return Candidate(None, doubts=True)
    x, y, z = (np.array(found[name], float).ravel() for name in "xyz")
    return Candidate(Point(x, np.concatenate([y, z])), found["status"] != "optimal")


def run_clarabel(program: Program, accuracy: float, clock: Clock) -> Candidate:
    import clarabel
    from scipy.sparse import csc_array, triu

    settings = clarabel.DefaultSettings()
    settings.verbose, settings.time_limit = False, clock.remaining
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = accuracy
    cones = [
        clarabel.ZeroConeT(program.equalities),
        clarabel.NonnegativeConeT(program.linear - program.equalities),
        *map(clarabel.SecondOrderConeT, program.cones),
    ]
    P, C = triu(csc_array(program.P), format="csc"), csc_array(program.C)
    solver = clarabel.DefaultSolver(P, program.q, C, program.d, cones, settings)
    if clock.progress:
        solver.set_termination_callback(
            lambda info: bool(clock.report(f"clarabel, iteration {info.iterations}"))
        )
    found = solver.solve()
    if "Infeasible" in str(found.status):
        return Candidate(None, doubts=True)
    return Candidate(Point(np.array(found.x), np.array(found.z)), "Solved" not in str(found.status))


def run_piqp(program: Program, accuracy: float, clock: Clock) -> Candidate:
    import piqp
    from scipy.sparse import csc_matrix

    # Bounds on single variables cost PIQP nothing when it is told that they are bounds.
    (lower, upper, others), p = program.box, program.equalities
    others = others[(others < p) | (program.d[others] < PIQP_INFINITY)]
    matrices = program.P, program.C[:p], program.C[others[p:]]
    if _dense_is_faster(*matrices):
        solver, (P, A, G) = piqp.DenseSolver(), (np.asfortranarray(dense(M)) for M in matrices)
    else:
        solver, (P, A, G) = piqp.SparseSolver(), map(csc_matrix, matrices)
    settings = solver.settings
    settings.eps_abs = settings.eps_duality_gap_abs = accuracy
    settings.eps_rel = settings.eps_duality_gap_rel = accuracy / 10
    h = program.d[others[p:]]
    solver.setup(P, program.q, A, program.d[:p], G, None, h, lower.value, upper.value)
    if math.isfinite(before := clock.remaining):
        # PIQP has no time limit. A run of one iteration, with two factorisations, gives its pace.
        most, settings.max_iter = settings.max_iter, 1
        solver.solve()
        pace = max(before - clock.remaining, 1e-9) / 2
        settings.max_iter = int(np.clip(clock.remaining / pace, 1, most))
        clock.begin("piqp")
    status, found = solver.solve(), solver.result

    w = np.zeros(len(program.d))
    w[others] = np.concatenate([found.y, found.z_u])
    for bound, z in ((lower, found.z_bl), (upper, found.z_bu)):
        present = bound.row >= 0
        w[bound.row[present]] = (z / np.abs(bound.coefficient))[present]
    return Candidate(Point(np.array(found.x), w), status != piqp.PIQP_SOLVED)


def _dense_is_faster(P: Matrix, *constraints: Matrix) -> bool:
    """By counting operations. Eliminating a row or a column with k non-zeros costs about k²."""
    n, m = P.shape[0], sum(block.shape[0] for block in constraints)
    if 3 * BLAS_SPEEDUP * sum(map(blocks.nonzero_count, (P, *constraints))) < n * n:
        return False
    by_rows = sum(np.sum(blocks.row_counts(block) ** 2) for block in constraints)
    by_columns = np.sum(sum(blocks.row_counts(block.T) for block in constraints) ** 2)
    least_sparse = np.sum(blocks.row_counts(P) ** 2) / 3 + min(by_rows, by_columns)
    return bool(n * n * (n / 3 + m) < BLAS_SPEEDUP * least_sparse)


ADAPTERS: dict[str, Callable[[Program, float, Clock], Candidate]] = {
    "cvxopt": run_cvxopt,
    "clarabel": run_clarabel,
    "piqp": run_piqp,
}
