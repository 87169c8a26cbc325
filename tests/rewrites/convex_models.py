"""Random convex models with kinks of every kind: nested, weighted, and under any domain."""

from dataclasses import replace

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import substituted
from tests.evaluation.building import add, call, expr, minus, square, times
from tests.lowering.random_models import VARIABLES, RandomModel, a, p, x


class ConvexModel(RandomModel):
    def model(self):
        ridge = [square(e.Norm(minus(v, 1), "2") if v.shape else v) for v in VARIABLES]
        objective = add(self.convex((), 2), self.convex((), 2), *ridge)
        sense, weight = self.random.choice([("min", 1), ("max", -1)])
        return replace(
            super().model(),
            sense=sense,
            objective=add(objective, weights=[weight]),
            constraints=(self.bound(), self.bound()),
        )

    def bound(self):
        """A constraint that the origin satisfies."""
        domain = self.pick(e.Domain, lambda: self.domain(()))
        left = self.convex(domain.indices, 1)
        origin = {v: times(0, e.Filled("ones", v.shape)) if v.shape else e.ZERO for v in VARIABLES}
        right = add(substituted(left, origin), "1/2")
        sides = self.random.choice(
            [(left, "<=", right), (right, ">=", left), (left, "<=", expr(9))]
        )
        return Constraint(*sides, domain, self.random.choice([None, "cap"]))

    def affine(self, rank, indices):
        return self.expr(rank, 1, indices, 1)

    def nonnegative(self, indices, depth):
        def affine(rank=None):
            return self.affine(self.random.randrange(1, 3) if rank is None else rank, indices)

        def inner():
            return self.nonnegative(indices, depth - 1)

        leaves = [
            lambda: call("abs", affine(0)),
            lambda: e.Norm(affine(), self.random.choice(["1", "2", "inf"])),
            lambda: call("sqrt", add(square(affine(0)), square(affine(0)), 1)),
            lambda: call("max", 0, affine(0)),
            lambda: add(call("min", 0, affine(0), affine(0)), weights=[-1]),
            lambda: e.Dot(p, call("abs", affine(1))),
            lambda: e.Total("sum", square(call("max", affine(1), 0))),
            lambda: square(call("abs", affine(0))),
        ]
        nested = [
            lambda: call("max", 0, self.convex(indices, depth - 1)),
            lambda: square(call("max", 0, affine(0), call("abs", affine(0)))),
            lambda: e.Norm(e.Array((inner(), affine(0)), (2,)), self.random.choice(["1", "2"])),
            lambda: call("abs", inner()),
        ]
        return self.pick(*leaves, *(nested if depth > 0 else ()))

    def convex(self, indices, depth):
        def summed():
            domain = self.domain(indices)
            weight = square(e.Entry(a, (e.Index(domain.indices[-1]),)))
            body = self.convex((*indices, *domain.indices), depth - 1)
            return e.Reduce("sum", domain, self.random.choice([body, times(weight, body)]))

        def greatest():
            name = next(self.names)
            every = e.Domain((e.Interval(name, *shape_of(x)[0]),))
            return e.Reduce("max", every, self.convex((*indices, name), depth - 1))

        leaves = [
            lambda: self.nonnegative(indices, depth),
            lambda: self.nonnegative(indices, depth),
            lambda: e.Total("max", self.affine(1, indices)),
            lambda: minus(self.affine(0, indices), e.Total("min", self.affine(2, indices))),
        ]
        return self.pick(*leaves, *((summed, summed, greatest) if depth > 0 else ()))
