"""Problems at the edges, where a solver's own word is most often wrong."""

from concurrent.futures import ThreadPoolExecutor

import cvxopt
import numpy as np
import pytest
import scipy.sparse as sp

from qpdsl import QpdslError, parse
from qpdsl.solving import adapters
from qpdsl.solving.driver import solve_form
from qpdsl.solving.program import Point
from tests.solving.forms import form_of, planted

TUTORIAL = ([[1, -1], [-1, 2]], [-2, -6])
BOX = np.vstack([np.eye(2), -np.eye(2)])


def tutorial():
    return form_of(*TUTORIAL, [[1, 1], [-1, 2], [2, 1]], [2, 2, 3])


def chain(n):
    return sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(n - 1, n))


def test_the_multipliers_are_cvxopts():
    outcome = solve_form(tutorial())
    assert outcome.solver == "cvxopt"
    assert outcome.x == pytest.approx([2 / 3, 4 / 3], rel=1e-14)
    assert outcome.w == pytest.approx([28 / 9, 4 / 9, 0], rel=1e-14, abs=0)


@pytest.mark.parametrize("n", [2, 500])
def test_a_degenerate_bound_gives_exactly_zero(n):
    identity = sp.eye_array(n)
    assert not solve_form(form_of(identity, np.zeros(n), -identity, np.zeros(n))).x.any()


def test_an_optimum_at_which_every_term_is_zero_passes():
    root, above = 0.7071067811865475, 0.7071067811865476
    G = [[0, 1, 1], [-root, -root, 1], [0, 0, 1]]
    outcome = solve_form(form_of(None, [0, 0, -1], G, [0, 0, 1], [[-above, root, 0]], [0]))
    assert outcome.x.tolist() == [0, 0, 0]


@pytest.mark.parametrize("hair", [1e-6, 1e-9, 1e-11])
def test_infeasible_by_a_hair_is_infeasible(hair):
    corner = form_of(np.eye(2), [0, 0], [[1, 1], [-1, 0], [0, -1]], [1, -0.5, -0.5 - hair])
    parallel = form_of(np.eye(2), [0, 0], A=[[1, 1], [1, 1]], b=[1, 1 + hair])
    assert solve_form(corner).status == solve_form(parallel).status == "infeasible"


@pytest.mark.parametrize("hair", [1e-4, 1e-7, 1e-10])
def test_unbounded_by_a_hair_is_unbounded(hair):
    assert solve_form(form_of([[1, 1], [1, 1]], [1, 1 + hair])).status == "unbounded"
    assert solve_form(form_of(None, [1, 1 + hair], [[-1, -1]], [0])).status == "unbounded"


@pytest.mark.parametrize("hair", [1e-3, 1e-6])
def test_an_optimum_that_is_far_away_is_still_an_optimum(hair):
    wedge = form_of(None, [-1, 0], [[1, -1], [hair - 1, 1]], [0, 1])
    crossing = form_of(np.eye(2), [0, 0], A=[[1, 1], [1, 1 + hair]], b=[1, 2])
    assert solve_form(wedge).objective == pytest.approx(-1 / hair)
    assert solve_form(crossing).x[1] == pytest.approx(1 / hair)


def test_what_doubles_cannot_settle_fails_rather_than_being_called_infeasible():
    crossing = form_of(np.eye(2), [0, 0], A=[[1, 1], [1, 1 + 1e-10]], b=[1, 2])
    assert solve_form(crossing).status in ("failed", "optimal")


@pytest.mark.parametrize("limit", [1e9, 1e20, 1e30, np.inf])
def test_a_huge_limit_that_does_not_bind_changes_nothing(limit):
    outcome = solve_form(
        form_of(*TUTORIAL, np.vstack([BOX, [[1, 1], [-1, 2]]]), [limit] * 4 + [2, 2])
    )
    assert outcome.w == pytest.approx([0, 0, 0, 0, 28 / 9, 4 / 9])


def test_a_huge_limit_that_binds_is_kept():
    assert solve_form(form_of(None, [-1], [[1]], [1e18])).objective == -1e18


def test_a_large_sparse_conflict_and_direction_are_found():
    n = 400
    ends = sp.csr_array(([-1.0, 1.0], ([0, 1], [0, n - 1])), shape=(2, n))
    steps = form_of(None, np.zeros(n), sp.vstack([-chain(n), ends]), [*[-1] * (n - 1), 0, n - 2])
    assert solve_form(steps).status == "infeasible"
    direction = solve_form(form_of(chain(n).T @ chain(n), -np.ones(n))).direction
    assert direction / direction[0] == pytest.approx(np.ones(n))


@pytest.mark.parametrize("centre", [1e3, 1e4, 1e5])
@pytest.mark.parametrize("seed", range(4))
def test_an_objective_that_is_a_small_difference_of_large_terms_is_still_right(centre, seed):
    def least_ball(points):
        G = np.c_[-2 * points, -np.ones(len(points))]
        return solve_form(form_of(np.diag([2, 2, 0]), [0, 0, 1], G, -(points**2).sum(axis=1)))

    points = np.random.default_rng(seed).normal(size=(300, 2))
    moved = least_ball(points + centre)
    assert moved.objective == pytest.approx(least_ball(points).objective, rel=1e-5)


@pytest.mark.parametrize("degree", [6, 9, 12])
def test_ill_conditioned_least_squares_is_not_unbounded(degree):
    t = np.linspace(0, 1, 100)
    A, b = t[:, None] ** np.arange(degree + 1), np.sin(9 * t)
    least = np.sum((A @ np.linalg.lstsq(A, b)[0] - b) ** 2)
    outcome = solve_form(form_of(2 * A.T @ A, -2 * A.T @ b))
    assert outcome.objective + b @ b == pytest.approx(least, abs=1e-6)


def test_a_long_chain_whose_terms_all_cancel_is_solved():
    n, steps = 1000, chain(1000)
    form = form_of(
        steps.T @ steps, -np.ones(n - 1) @ steps, A=np.eye(1, n), b=[0], offset=(n - 1) / 2
    )
    assert solve_form(form).x == pytest.approx(np.arange(n), abs=1e-6)


DISC = [[0, 0], [-1, 0], [0, -1]], [1, 0, 0]
PARABOLA = [[0, -0.5], [0, -0.5], [-1, 0]], [0.5, -0.5, 0]
ICE_CREAM = [[0, 0, -1], [-1, 0, 0], [0, -1, 0]], [0, -1, -2]


@pytest.mark.parametrize(
    ("q", "cone", "x"),
    [
        ([3, 4], DISC, [-0.6, -0.8]),
        ([0, 0, 1], ICE_CREAM, [1, 2, 0]),
        *(([1, c], PARABOLA, [-1 / (2 * c), 1 / (2 * c) ** 2]) for c in (1e4, 1, 1e-4, 1e-8)),
    ],
)
def test_an_optimum_on_a_cone_is_polished(q, cone, x):
    assert solve_form(form_of(None, q, *cone, cones=(3,))).x == pytest.approx(x, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("q", "cone", "curved"),
    [([-2, 0, 1], ICE_CREAM, False), ([0, -1], PARABOLA, False), ([1, 0], PARABOLA, True)],
)
def test_a_cone_may_be_unbounded_along_a_line_or_only_along_a_curve(q, cone, curved):
    outcome = solve_form(form_of(None, q, *cone, cones=(3,)))
    assert (outcome.status, outcome.curved) == ("unbounded", curved)


def test_a_half_plane_that_misses_a_disc_is_infeasible_and_one_far_up_a_parabola_is_not():
    def status(cone, least):
        return solve_form(
            form_of(None, [0, 1], [[-1, 0], *cone[0]], [-least, *cone[1]], cones=(3,))
        )

    assert status(DISC, 1.0001).status == "infeasible"
    assert status(PARABOLA, 1e7).objective == pytest.approx(1e14)


def lying(program, accuracy, clock):
    return adapters.Candidate(Point(np.full(len(program.q), np.nan), np.zeros(len(program.d))))


def test_the_next_solver_is_tried_when_an_answer_fails(monkeypatch):
    monkeypatch.setitem(adapters.ADAPTERS, "cvxopt", lying)
    outcome = solve_form(tutorial())
    assert (outcome.solver, outcome.objective) == ("piqp", pytest.approx(-74 / 9))
    assert solve_form(tutorial(), "cvxopt").status == "failed"


def test_a_time_limit_ends_the_search():
    outcome = solve_form(tutorial(), time_limit=1e-9)
    assert (outcome.status, outcome.timed_out) == ("failed", True)


@pytest.mark.parametrize("solver", adapters.ADAPTERS)
def test_a_generous_time_limit_changes_nothing_and_progress_is_heard(solver):
    heard = []
    outcome = solve_form(tutorial(), solver, time_limit=60, progress=heard.append)
    assert outcome.objective == pytest.approx(-74 / 9)
    assert solver in heard


@pytest.mark.parametrize(
    ("form", "options", "message"),
    [
        (tutorial(), {"solver": "gurobi"}, "no solver called gurobi"),
        (tutorial(), {"time_limit": -1}, "positive number"),
        (form_of(None, [3, 4], *DISC, cones=(3,)), {"solver": "piqp"}, "cannot take norms"),
        (form_of([[1]], [np.nan]), {}, "not finite"),
    ],
)
def test_what_cannot_be_used_is_refused(form, options, message):
    with pytest.raises(QpdslError, match=message):
        solve_form(form, **options)


def test_threads_share_nothing_and_cvxopts_own_options_are_untouched():
    cases, before = [planted(seed, "regular") for seed in range(16)], dict(cvxopt.solvers.options)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda case: solve_form(case.form).objective, cases))
    assert found == pytest.approx([case.objective for case in cases])
    assert cvxopt.solvers.options == before


def test_an_optimum_beyond_doubles_is_refused():
    with pytest.raises(QpdslError, match="too large for double precision"):
        solve_form(form_of([[2]], [1e308]))


@pytest.mark.parametrize(
    ("objective", "tied"), [("x + y", True), ("2x + y", False), ("-(x + y - 2)^2", True)]
)
def test_a_tie_is_pointed_out(objective, tied):
    result = parse(f"max {objective} s.t. x + y <= 4, x <= 3, x, y >= 0").solve()
    assert ("Other points are optimal too." in str(result)) == tied
