"""Random indexed statements give the matrices of the same statements written out term by term."""

import random
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

import qpdsl
from qpdsl.ir.standard_form import BLOCKS, dense

N = 4


class Text(NamedTuple):
    """An expression in indices, and a function from their values to the same in numbers."""

    indexed: str
    written: object


def formatted(pattern, *parts):
    return Text(
        pattern.format(*(part.indexed for part in parts)),
        lambda at: pattern.format(*(part.written(at) for part in parts)),
    )


class RandomStatement:
    def __init__(self, seed):
        self.choice, rng = random.Random(seed).choice, np.random.default_rng(seed)
        self.data = {
            "a": rng.integers(-3, 4, N),
            "p": rng.integers(1, N + 1, N),
            "M": rng.integers(-3, 4, (N, N)),
            "n": N,
        }

    def subscript(self, bound):
        i = self.choice(bound)
        return self.choice(
            [
                *[Text(i, lambda at: at[i])] * 3,
                Text(f"n+1-{i}", lambda at: N + 1 - at[i]),
                Text(f"p_{i}", lambda at: self.data["p"][at[i] - 1]),
            ]
        )

    def unknown(self, bound):
        return formatted(self.choice("xz") + "_{{{}}}", self.subscript(bound))

    def constant(self, bound):
        i, j = self.subscript(bound), self.subscript(bound)
        a, M = self.data["a"], self.data["M"]
        return self.choice(
            [
                Text(f"a_{{{i.indexed}}}", lambda at: f"({a[i.written(at) - 1]})"),
                Text(
                    f"M_{{{i.indexed}, {j.indexed}}}",
                    lambda at: f"({M[i.written(at) - 1, j.written(at) - 1]})",
                ),
                Text(f"({bound[-1]}/3)", lambda at: f"({at[bound[-1]]}/3)"),
            ]
        )

    def summed(self, bound, make):
        j = "ijk"[len(bound)]
        ranges = [(f"{j}=1}}^{{n", lambda at: range(1, N + 1))]
        if bound:
            i = bound[-1]
            ranges += [
                (f"{j}=1}}^{{{i}", lambda at: range(1, at[i] + 1)),
                (f"{j}={i}+1}}^{{n", lambda at: range(at[i] + 1, N + 1)),
                (f"{j}=1..n, {j} != {i}", lambda at: set(range(1, N + 1)) - {at[i]}),
            ]
        (limits, values), body = self.choice(ranges), make([*bound, j])

        def written(at):
            return "(" + (" + ".join(body.written({**at, j: v}) for v in values(at)) or "0") + ")"

        return Text(f"(sum_{{{limits}}} {body.indexed})", written)

    def linear(self, bound):
        if len(bound) < 3 and self.choice([False, False, True]):
            return self.summed(bound, self.linear)
        patterns = ["({0} * {1} - {2})", "({0} * {1} + 2 {3})", "({0} * ({1} - {3}))"]
        parts = (make(bound) for make in [self.constant, self.unknown] * 2)
        return formatted(self.choice(patterns), *parts)

    def quadratic(self, bound):
        if len(bound) < 2 and self.choice([False, True]):
            return self.summed(bound, self.quadratic)
        parts = self.linear(bound), self.linear(bound), self.constant(bound)
        return formatted(self.choice(["{0}^2", "({2} * {0} * {1})", "({0}^2 - {1})"]), *parts)

    def statements(self):
        every = Text(
            "(sum_{i=1}^n (x_i + z_i))",
            lambda at: "(" + " + ".join(f"{v}_{i + 1}" for v, i in product("xz", range(N))) + ")",
        )
        objective = formatted(
            self.choice(["min", "max"]) + "_{{x, z}} {} + {}",
            self.summed([], self.quadratic),
            every,
        )
        indexed, written = [objective.indexed, "s.t."], [objective.written({}), "s.t."]
        for _ in range(3):
            relation = self.choice(["<=", ">=", "="])
            row = formatted(f"{{}} {relation} {{}}", self.linear(["i"]), self.constant(["i"]))
            indexed.append(f"{row.indexed} for i = 2..n")
            written += (row.written({"i": i}) for i in range(2, N + 1))
        return "\n".join(indexed), "\n".join(written)


@pytest.mark.parametrize("seed", range(25))
def test_an_indexed_statement_is_the_statement_written_out(seed):
    statement = RandomStatement(seed)
    indexed, written = statement.statements()
    ours, expected = qpdsl.parse(indexed, **statement.data), qpdsl.parse(written)
    ours, expected = ours.standard_form(), expected.standard_form()
    for name in BLOCKS:
        np.testing.assert_allclose(dense(getattr(ours, name)), getattr(expected, name), atol=1e-10)
        assert np.array_equal(getattr(ours.exact(), name), getattr(expected.exact(), name))
    assert ours.exact().offset == expected.exact().offset
