"""Random models built from every kind of expression, with small whole numbers for data."""

import random
from fractions import Fraction
from itertools import count

import numpy as np
import scipy.sparse as sp

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Model
from tests.evaluation.building import add, minus
from tests.evaluation.building import expr as number

N = 5


SIZE = e.Parameter("n")
AXIS, FROM_ZERO = e.Axis(e.ONE, SIZE), e.Axis(e.ZERO, number(N - 1))
VARIABLES = (
    e.Variable("s"),
    e.Variable("x", (AXIS,)),
    e.Variable("z", (FROM_ZERO,)),
    e.Variable("X", (AXIS, AXIS)),
)
s, x, z, X = VARIABLES
c, (a, p), (M, S) = (
    e.Parameter("c"),
    (e.Parameter(name, (AXIS,)) for name in "ap"),
    (e.Parameter(name, (AXIS, AXIS)) for name in "MS"),
)
EDGES = e.Parameter("E", (AXIS, e.Axis(e.ONE, e.TWO)))


class RandomModel:
    """Every index stays within 1..n, so that every subscript is in range."""

    def __init__(self, seed):
        self.random, self.rng = random.Random(seed), np.random.default_rng(seed)
        self.names = (f"{letter}{k or ''}" for k in count() for letter in "ijk")

    def model(self):
        def sparse():
            return self.rng.integers(-3, 4, (N, N)) * (self.rng.random((N, N)) < 0.3) * 1.0

        values = {
            "n": Fraction(N),
            "c": Fraction(3, 2),
            "a": self.rng.integers(-2, 3, N) * 1.0,
            "p": self.rng.integers(1, N + 1, N) * 1.0,
            "E": self.rng.integers(1, N + 1, (N, 2)) * 1.0,
            "M": self.pick(sparse, lambda: self.rng.integers(-3, 4, (N, N)) * 1.0),
            "S": sp.csr_array(sparse()),
        }
        objective = add(self.expr(0, 2, (), 4), self.expr(0, 2, (), 3))
        constraints = tuple(self.constraint() for _ in range(3))
        sense = self.random.choice(["min", "max"])
        return Model(sense, objective, constraints, VARIABLES, values=values)

    def pick(self, *makers):
        return self.random.choice(makers)()

    def constraint(self):
        domain = self.pick(e.Domain, lambda: self.domain(()))
        rank = self.random.randrange(3)
        left = self.expr(rank, 1, domain.indices, 3)
        right = self.expr(
            self.random.choice([0, rank]), self.random.randrange(2), domain.indices, 1
        )
        return Constraint(left, self.random.choice(["<=", ">=", "="]), right, domain)

    def domain(self, outer):
        ranges, bound = [], list(outer)
        for _ in range(self.random.choice([1, 1, 2])):
            ranges.append(self.range(bound))
            bound += e.Domain(ranges[-1:]).indices
        i, j = e.Index(bound[-1]), e.Index(self.random.choice(bound))
        tests = [
            e.Condition(i, self.random.choice(["<", "!=", "=", ">="]), j),
            e.Condition(e.Entry(a, (j,)), ">=", e.ZERO),
            e.Condition(add(i, e.ONE), "=", j),
            e.Condition(e.Entry(M, (i, j)), ">", e.ZERO),
            e.Condition(e.Entry(S, (i, j)), self.random.choice(["!=", "=", "<"]), e.ZERO),
            e.Condition(e.Entry(p, (i,)), "=", j),
            e.Condition(e.Call("abs", (minus(i, j),)), "<=", e.ONE),
        ]
        return e.Domain(
            tuple(ranges), tuple(self.random.sample(tests, self.pick(int, int, lambda: 1)))
        )

    def range(self, bound):
        name, end = next(self.names), self.subscript(bound)
        return self.pick(
            *[lambda: e.Interval(name, e.ONE, SIZE)] * 3,
            lambda: e.Interval(name, e.ONE, end),
            lambda: e.Interval(name, add(end, e.ONE), SIZE),
            lambda: e.Interval(name, e.ONE, SIZE, 2),
            lambda: e.Interval(name, SIZE, e.TWO, -1),
            lambda: e.Member((name,), p),
            lambda: e.Member((name, next(self.names)), EDGES),
        )

    def subscript(self, bound):
        if not bound or self.random.random() < 0.1:
            return number(self.random.randint(1, N))
        i, j = (e.Index(self.random.choice(bound)) for _ in range(2))
        wrapped = add(e.Call("mod", (add(i, j), SIZE)), e.ONE)
        reverse = add(SIZE, e.ONE, i, weights=[1, 1, -1])
        return self.random.choice([i, i, i, i, e.Entry(p, (i,)), reverse, wrapped])

    def leaf(self, rank, degree, bound):
        i, j = self.subscript(bound), self.subscript(bound)
        matrix = self.random.choice([M, S])
        if degree:
            before = minus(i, 1)
            scalars = [s, e.Entry(x, (i,)), e.Entry(z, (before,)), e.Entry(X, (i, j))]
            options = scalars, [x, z, e.Entry(X, (i,))], [X]
        else:
            entries = [e.Entry(a, (i,)), e.Entry(matrix, (i, j)), e.Call("delta", (i, j))]
            options = (
                [number("1/3"), c, i, *entries, *entries],
                [a, e.Entry(matrix, (i,)), e.Filled("ones", (AXIS,))],
                [M, S, e.Filled("identity", (AXIS, AXIS))],
            )
        return self.random.choice(options[rank])

    def expr(self, rank, degree, bound, depth):
        """An expression with this many axes and at most this degree."""
        if depth <= 0 and degree < 2:
            return self.leaf(rank, degree, bound)
        share = self.random.randint(0, degree) if depth > 0 else 1

        def sub(rank=rank, degree=degree, bound=bound):
            return self.expr(rank, degree, bound, depth - self.random.randint(1, 2))

        def dot():
            left = self.random.choice([[1], [1, 2], [2]][rank])
            return e.Dot(sub(left, share), sub(rank + 2 - left, degree - share))

        def product():
            return e.Multiply(
                (sub(self.random.choice([0, rank]), share), sub(rank, degree - share))
            )

        def summed():
            domain = self.domain(bound)
            return e.Reduce("sum", domain, sub(bound=(*bound, *domain.indices)))

        def window():
            j, i = e.Index(next(self.names)), e.Index(self.random.choice(bound))
            inside = (e.Condition(j, "<=", SIZE),)
            domain = e.Domain((e.Interval(j.name, i, add(i, e.TWO)),), inside)
            return e.Reduce("sum", domain, sub(bound=(*bound, j.name)))

        def table():
            name = next(self.names)
            return e.Table((e.Interval(name, *AXIS),), sub(rank - 1, bound=(*bound, name)))

        def row():
            whole = add(self.leaf(rank + 1, 0, bound), sub(rank + 1))
            return e.Entry(whole, (self.subscript(bound),))

        if depth <= 0:
            return self.pick(dot, product)
        makers = [dot, product, product, lambda: add(sub(), sub(0, share), weights=[2, -1])]
        makers += [window] * (0 < len(bound) < 3)
        makers += [summed] * 2 * (len(bound) < 3) + [lambda: e.Divide(sub(), c)]
        makers += [lambda: e.Power(sub(degree=degree // 2), e.TWO)] * (degree != 1)
        makers += [
            [
                row,
                lambda: e.Total("sum", sub(self.random.randint(1, 2))),
                *[lambda: e.Power(e.Norm(sub(self.random.randint(1, 2), 1), "2"), e.TWO)]
                * (degree // 2),
            ],
            [
                row,
                table,
                lambda: e.MatrixOp("diag", sub(2)),
                lambda: e.Array(tuple(self.leaf(0, min(degree, 1), bound) for _ in range(N)), (N,)),
            ],
            [
                table,
                lambda: e.MatrixOp("diag", sub(1)),
                lambda: e.MatrixOp("transpose", sub()),
                lambda: e.Outer(sub(1, share), sub(1, degree - share)),
            ],
        ][rank]
        return self.pick(*makers)
