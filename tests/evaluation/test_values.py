import random
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.evaluation.errors import InexactError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.model import FeatureMap, Function
from tests.evaluation import loops
from tests.evaluation.building import (
    add,
    at,
    call,
    domain,
    expr,
    i,
    j,
    k,
    minus,
    model,
    over,
    shape,
    span,
    square,
    times,
)

N = 4
A, B = (e.Parameter(name, shape(N, N)) for name in "AB")
u, v, p = (e.Parameter(name, shape(N)) for name in "uvp")
EDGES = e.Parameter("E", shape(3, 2))
DATA = {
    "A": np.array([[2.0, 0, 1, 0], [0, 3, 0, -1], [0.5, 0, 4, 0], [0, 0, 2, 1]]),
    "B": np.array([[0.0, 1, 0, 0], [0, 0, 0, 0], [-2, 0, 1, 3], [1, 0, 0, 0.25]]),
    "u": np.array([1.0, -2, 0.5, 3]),
    "v": np.array([2.0, 1, -1, 4]),
    "p": np.array([3.0, 1, 4, 1]),
    "E": np.array([[1.0, 2], [4, 2], [3, 3]]),
}


class Writer:
    """Random expressions of a given rank, in the indices that are bound."""

    def __init__(self, seed):
        self.pick, self.count = random.Random(seed).choice, 0

    def subscript(self, bound):
        index = self.pick([*bound, *bound, expr(2)])
        return self.pick([index, index, index, at(p, index), minus(N + 1, index)])

    def domain(self, bound, filled=False):
        a, b = (e.Index(f"n{self.count + step}") for step in range(2))
        self.count += 2
        other = self.subscript(bound)
        never_empty = [
            domain(span(a, 1, N)),
            domain(span(a, N, 1, -2)),
            domain(span(a, 2, N), span(b, 1, 3)),
            domain(span(a, 1, other)),
            domain(span(a, 1, N), span(b, a, N)),
            domain(span(a, 1, N), span(b, 1, 2), where=[(a, "!=", other)]),
            domain(e.Member((a.name, b.name), EDGES)),
            domain(e.Member((a.name,), at(EDGES, call("min", other, 3)))),
            domain(span(a, 1, N), where=[(a, "not in", p)]),
        ]
        others = [
            domain(span(a, add(other, 1), N)),
            domain(span(a, 1, N), span(b, 1, N), where=[(a, "<", b), (at(A, a, other), "!=", 0)]),
            domain(span(a, 1, N), where=[(at(u, other), ">", 0)]),
            domain(span(a, 3, 2)),
        ]
        chosen = self.pick(never_empty if filled else never_empty + others)
        return chosen, [*bound, *map(e.Index, chosen.indices)]

    def value(self, rank, bound, depth):
        def of(rank, bound=bound):
            return self.value(rank, bound, depth - 1)

        def reduced(reduction):
            points, inside = self.domain(bound, filled=reduction != "sum")
            return e.Reduce(reduction, points, of(rank, inside))

        def table():
            self.count += 1
            index = e.Index(f"n{self.count - 1}")
            return e.Table((span(index, 1, N),), of(rank - 1, [*bound, index]))

        if not depth:
            base, axes = self.pick([(A, 2), (B, 2), (u, 1), (v, 1)][: 2 if rank == 2 else 4])
            subscripts = [self.subscript(bound) for _ in range(axes - rank)]
            return at(base, *subscripts) if subscripts else base
        by_rank = [
            [
                lambda: e.Dot(of(1), of(1)),
                lambda: square(e.Norm(minus(of(1), of(1)), "2")),
                lambda: e.Norm(of(self.pick([1, 2])), self.pick(["1", "inf"])),
                lambda: e.Total(self.pick(["sum", "max"]), of(self.pick([1, 2]))),
                lambda: at(of(1), self.subscript(bound)),
                lambda: times(self.subscript(bound), of(0)),
            ],
            [
                lambda: e.Dot(of(2), of(1)),
                lambda: e.Dot(of(1), of(2)),
                lambda: e.MatrixOp("diag", of(2)),
                lambda: at(of(2), self.subscript(bound)),
                lambda: e.Array((of(0), expr(1), of(0), expr(0)), (N,)),
                table,
            ],
            [
                lambda: e.Dot(of(2), of(2)),
                lambda: e.Outer(of(1), of(1)),
                lambda: e.MatrixOp("transpose", of(2)),
                lambda: e.MatrixOp("diag", of(1)),
                table,
            ],
        ]
        any_rank = [
            lambda: add(of(rank), of(self.pick([0, rank])), 1, weights=(2, -1, self.pick([0, 3]))),
            lambda: times(of(rank), of(0), of(rank)),
            lambda: square(minus(of(rank), of(rank))),
            lambda: e.Divide(of(rank), at(v, self.subscript(bound))),
            lambda: call("abs", of(rank)),
            lambda: call("max", of(rank), 0),
            lambda: reduced("sum"),
            lambda: reduced("sum"),
            lambda: reduced("min"),
        ]
        return self.pick(by_rank[rank] + any_rank)()


@pytest.mark.parametrize("storage", ["dense", "sparse", "exact"])
def test_random_expressions_agree_with_plain_loops(storage):
    data = {name: array.copy() for name, array in DATA.items()}
    sparse = {name: sp.csr_array(data[name]) for name in "AB" if storage == "sparse"}
    scope = Scope(model(values=data | sparse), exact=storage == "exact")
    for seed in range(400):
        writer, rank = Writer(seed), seed % 3
        points, bound = writer.domain([], filled=True)
        chosen = writer.value(rank, bound, 1 + seed % 7 % 3)
        grid = Grid.of(points, scope)
        got = evaluate(chosen, scope, grid)
        got = np.broadcast_to(got.toarray() if sp.issparse(got) else got, grid.shape + (N,) * rank)
        if storage == "exact":
            assert {type(each) for each in got.flat} == {Fraction}, seed
        try:
            want = [loops.value(chosen, point) for point in loops.points(points, DATA)]
            want = np.array([np.broadcast_to(each, (N,) * rank) for each in want])
        except (ValueError, TypeError, IndexError):
            continue  # An empty sum has no shape in the oracle.
        got = got.astype(float).reshape(want.shape)
        np.testing.assert_allclose(got, want, 1e-9, 1e-9, err_msg=str(seed))
    assert all(np.array_equal(data[name], DATA[name]) for name in DATA)


def test_typed_numbers_stay_fractions():
    third = e.Divide(call("sqrt", "1/4"), e.Power(expr("3/2"), e.ONE))
    assert evaluate(add(third, call("mod", 7, 3)), Scope(model())) == Fraction(4, 3)


def test_an_exact_scope_inverts_in_fractions_and_refuses_what_is_irrational():
    scope = Scope(model(values=DATA), exact=True)
    assert (evaluate(e.Dot(A, e.MatrixOp("inverse", A)), scope) == np.eye(N)).all()
    with pytest.raises(InexactError):
        evaluate(call("sqrt", 2), scope)


def test_even_subscripts_are_views():
    scope = Scope(model(values=DATA))
    got = evaluate(at(A, j, add(i, 1)), scope, Grid.of(domain(span(i, 1, 3), span(j, 1, N)), scope))
    assert np.shares_memory(got, DATA["A"])
    assert np.array_equal(got, DATA["A"][:, 1:].T)


def test_sparse_data_stays_sparse():
    n = 100_000
    S, y = e.Parameter("S", shape(n, n)), e.Parameter("y", shape(n))
    scope = Scope(model(values={"S": sp.eye_array(n, format="csr"), "y": np.full(n, 3.0)}))
    grid = Grid.of(domain(span(i, 1, n), span(j, 1, n)), scope)
    gram = over(times(at(S, k, i), at(S, k, j)), span(k, 1, n))
    got = evaluate(times(at(y, i), at(y, j), add(gram, square(at(S, j, i)))), scope, grid)
    assert (got != 18 * sp.eye_array(n)).nnz == 0


def test_a_condition_that_few_pairs_pass_does_not_try_them_all():
    n = 50_000
    heads = np.random.default_rng(0).integers(1, n + 1, n)
    scope = Scope(model(values={"h": heads}))
    arriving = over(1, span(k, 1, n), where=[(at(e.Parameter("h", shape(n)), k), "=", i)])
    got = evaluate(arriving, scope, Grid.of(domain(span(i, 1, n)), scope))
    assert np.array_equal(got, np.bincount(heads - 1, minlength=n))


def test_rounding_does_not_move_a_floor_or_a_condition():
    scope = Scope(model())
    assert evaluate(over(call("floor", add(i, weights=["1/49"])), span(i, 1, 49)), scope) == 1
    within = [(add(i, weights=["1/10"]), "<=", "3/10")]
    assert evaluate(over(1, span(i, 1, 9), where=within), scope) == 3


def test_a_root_is_zero_where_an_optimum_is_just_outside_its_domain():
    root = call("sqrt", e.Variable("x"))
    assert evaluate(root, Scope(model(), {"x": -1e-12})) == 0
    with pytest.raises(QpdslError):
        evaluate(root, Scope(model(), {"x": -1e-3}))


def kernel_model(body, x):
    left, right = (e.Parameter(name, shape(x.shape[1])) for name in "st")
    kernel = Function((left, right), body(left, right))
    features = {"phi": FeatureMap("K", "x", linear=False)}
    rows = e.Parameter("x", shape(*x.shape))
    scope = Scope(model(values={"x": x}, functions={"K": kernel}, features=features))
    grid = Grid.of(domain(span(i, 1, len(x)), span(j, 1, len(x))), scope)
    return scope, grid, at(rows, i), at(rows, j)


def with_peak_memory(*arguments):
    tracemalloc.start()
    try:
        return evaluate(*arguments), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


DISTANCES = [
    lambda s, t: square(e.Norm(minus(s, t), "2")),
    lambda s, t: e.Dot(minus(s, t), minus(s, t)),
    lambda s, t: e.Total("sum", square(minus(s, t))),
    lambda s, t: over(square(minus(at(s, k), at(t, k))), span(k, 1, 30)),
]


@pytest.mark.parametrize("distance", DISTANCES)
def test_a_gaussian_kernel_is_accurate_far_from_the_origin_and_needs_one_matrix(distance):
    x = 1e7 + np.random.default_rng(0).normal(size=(600, 30))
    scope, grid, *rows = kernel_model(lambda s, t: call("exp", times("-1/60", distance(s, t))), x)
    got, peak = with_peak_memory(e.Apply("K", tuple(rows)), scope, grid)
    np.testing.assert_allclose(got, np.exp(-cdist(x, x, "sqeuclidean") / 60), 1e-12)
    assert (got.diagonal() == 1).all()
    assert peak < 1.6 * got.nbytes


def test_any_other_kernel_is_evaluated_in_blocks():
    x = np.random.default_rng(0).normal(size=(700, 30))
    scope, grid, *rows = kernel_model(lambda s, t: e.Norm(minus(s, t), "1"), x)
    got, peak = with_peak_memory(e.Apply("K", tuple(rows)), scope, grid)
    np.testing.assert_allclose(got, cdist(x, x, "cityblock"))
    assert peak < 8 * got.nbytes


def test_features_have_the_kernel_as_their_inner_product_also_at_new_points():
    x = np.random.default_rng(1).normal(size=(9, 2))
    scope, grid, *rows = kernel_model(lambda s, t: square(add(e.Dot(s, t), 1)), x)
    left, right, new = (e.Feature("phi", row, shape(9)) for row in (*rows, times(2, rows[1])))
    np.testing.assert_allclose(evaluate(e.Dot(left, right), scope, grid), (x @ x.T + 1) ** 2)
    np.testing.assert_allclose(evaluate(e.Dot(left, new), scope, grid), (2 * x @ x.T + 1) ** 2)


def test_an_indefinite_kernel_has_no_features():
    scope, grid, row, _ = kernel_model(lambda s, t: minus(e.Dot(s, t), 5), np.eye(3))
    with pytest.raises(NonconvexError, match="indefinite"):
        evaluate(e.Feature("phi", row, shape(3)), scope, grid)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (over(at(u, minus(i, 1)), span(i, 1, N)), "u has no entry 0"),
        (over(at(u, times(-1, at(p, i))), span(i, 1, N)), "u has no entry -4"),
        (at(u, 5), "u has no entry 5"),
        (at(u, "3/2"), "1.5 is not a whole number"),
        (e.Divide(u, at(B, 1)), "divides by zero"),
        (e.Power(e.ZERO, expr(-1)), "divides by zero"),
        (e.MatrixOp("inverse", B), "singular"),
        (
            e.MatrixOp("inverse", e.Array(tuple(expr(f"0.{n}") for n in range(1, 10)), (3, 3))),
            "sing",
        ),
        (call("log", u), "log has no finite real value"),
        (call("sqrt", -1), "sqrt has no finite real value"),
        (call("exp", 1000), "too large"),
        (times(call("exp", 700), call("exp", 700)), "too large"),
        (e.Power(expr(9), expr(10**12)), "too large"),
        (e.Power(expr(10), expr(400)), "too large"),
        (over(i, span(i, 1, 10**12)), "the limit is"),
        (over(call("sin", add(i, j)), span(i, 1, 10**6), span(j, 1, 10**6)), "the limit is"),
        (over(i, span(i, 2, 1), reduction="max"), "max of nothing"),
        (e.Parameter("C"), "C has no value"),
    ],
)
def test_what_has_no_value_is_refused_with_its_place(faulty, message):
    with pytest.raises(QpdslError, match=message) as caught:
        evaluate(e.Add((faulty,), (Fraction(1),), span=(3, 8)), Scope(model(values=DATA)))
    assert caught.value.span == (3, 8)
