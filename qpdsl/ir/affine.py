"""Arithmetic on subscripts and limits, such as `3k + 1` and `n − 1`, without their values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from qpdsl.ir import expressions as e


@dataclass(frozen=True, slots=True)
class Affine:
    """constant + Σ weight · atom. An atom is an index, a size, or anything else but a sum."""

    weights: Mapping[e.Expr, Fraction]
    constant: Fraction = Fraction(0)

    @staticmethod
    def of(expr: e.Expr) -> Affine:
        match expr:
            case e.Number(value):
                return Affine({}, value)
            case e.Label(_, position):
                return Affine({}, Fraction(position))
            case e.Add(terms, weights):
                parts = (Affine.of(term) * w for term, w in zip(terms, weights, strict=True))
                return sum(parts, Affine({}))
        return Affine({expr: Fraction(1)})

    def __add__(self, other: Affine | int) -> Affine:
        if isinstance(other, int):
            return Affine(self.weights, self.constant + other)
        weights = dict(self.weights)
        for atom, weight in other.weights.items():
            weights[atom] = weights.get(atom, 0) + weight
        return Affine({a: w for a, w in weights.items() if w}, self.constant + other.constant)

    def __sub__(self, other: Affine | int) -> Affine:
        return self + other * -1

    def __mul__(self, factor: Fraction | int) -> Affine:
        weights = {atom: weight * factor for atom, weight in self.weights.items() if factor}
        return Affine(weights, self.constant * factor)

    def expr(self) -> e.Expr:
        """The expression, in one order whatever order it was written in."""
        pairs = sorted(self.weights.items(), key=lambda pair: (pair[1] < 0, repr(pair[0])))
        if not pairs:
            return e.Number(self.constant)
        if self.constant:
            pairs.append((e.Number(abs(self.constant)), Fraction(1 if self.constant > 0 else -1)))
        terms, weights = zip(*pairs, strict=True)
        return terms[0] if weights == (1,) else e.Add(terms, weights)


def length(axis: e.Axis) -> e.Expr:
    return (Affine.of(axis.last) - Affine.of(axis.first) + 1).expr()
