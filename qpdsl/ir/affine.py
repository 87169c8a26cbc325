"""Arithmetic on subscripts and limits, such as `3k + 1` and `n − 1`, without their values.

Every stage does this, nearly always with weights of ±1 and constants of 0. An operation on
Fractions costs a microsecond, so those cases do none.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from qpdsl.ir import expressions as e
from qpdsl.ir.nodes import node
from qpdsl.ir.walk import free_indices

NOUGHT, UNIT, MINUS = e.ZERO.value, e.ONE.value, Fraction(-1)


@node
class Affine:
    """constant + Σ weight · atom. An atom is an index, a size, or anything else but a sum."""

    weights: Mapping[e.Expr, Fraction]
    constant: Fraction = NOUGHT

    @staticmethod
    def of(expr: e.Expr) -> Affine:
        if type(expr) is e.Number:
            return Affine({}, expr.value)
        if type(expr) is e.Label:
            return Affine({}, Fraction(expr.position))
        if type(expr) is not e.Add:
            return Affine({expr: UNIT})
        total = Affine({})
        for term, weight in zip(expr.terms, expr.weights, strict=True):
            total = total.plus(Affine.of(term), weight)
        return total

    def plus(self, other: Affine, factor: Fraction = UNIT) -> Affine:
        """self + factor · other."""
        weights, constant = self.weights, self.constant
        if other.weights:
            weights = dict(weights)
            for atom, weight in other.weights.items():
                weight = times(weight, factor)
                if total := weights[atom] + weight if atom in weights else weight:
                    weights[atom] = total
                else:
                    weights.pop(atom, None)
        if other.constant is not NOUGHT:
            shift = times(other.constant, factor)
            constant = shift if constant is NOUGHT else constant + shift
        return Affine(weights, constant)

    def __add__(self, other: Affine | int) -> Affine:
        if isinstance(other, int):
            return Affine(self.weights, self.constant + other)
        return self.plus(other)

    def __sub__(self, other: Affine | int) -> Affine:
        return self + -other if isinstance(other, int) else self.plus(other, MINUS)

    def __mul__(self, factor: Fraction | int) -> Affine:
        if isinstance(factor, int):
            factor = UNIT if factor == 1 else MINUS if factor == -1 else Fraction(factor)
        return Affine({}).plus(self, factor)

    @property
    def is_whole(self) -> bool:
        """Whether whole atoms give it a whole value."""
        return all(x.denominator == 1 for x in (self.constant, *self.weights.values()))

    def extreme(self, direction: int, ranges: Sequence[e.Range]) -> Affine:
        """An upper bound, or for −1 a lower one: each index of an interval is put at an end."""
        value = self
        for part in reversed(ranges):
            if isinstance(part, e.Interval) and (weight := value.weights.get(e.Index(part.name))):
                end = part.last if (weight > 0) == (direction * part.step > 0) else part.first
                value = value.plus(Affine.of(end) - Affine.of(e.Index(part.name)), weight)
        return value

    def expr(self) -> e.Expr:
        """The expression, in one order whatever order it was written in."""
        pairs = list(self.weights.items())
        if not pairs:
            return e.Number(self.constant)
        if len(pairs) > 1:
            pairs.sort(key=lambda pair: (pair[1] < 0, repr(pair[0])))
        if shift := self.constant:
            positive = shift.numerator > 0
            pairs.append((e.Number(shift), UNIT) if positive else (e.Number(-shift), MINUS))
        elif len(pairs) == 1 and (pairs[0][1] is UNIT or pairs[0][1] == 1):
            return pairs[0][0]
        return e.Add(*zip(*pairs, strict=True))


def times(a: Fraction, b: Fraction) -> Fraction:
    """a·b, at no cost where either is `UNIT` itself."""
    return b if a is UNIT else a if b is UNIT else a * b


def running_index(subscript: e.Expr, *, known_shift: bool = False) -> str | None:
    """The i of `i` or `i + 1`, and of `i + n` unless the shift has to be known."""
    weights = Affine.of(subscript).weights
    match [pair for pair in weights.items() if known_shift or free_indices(pair[0])]:
        case [(e.Index(name), 1)]:
            return name
    return None


def shifted(subscript: e.Expr, old_first: e.Expr, new_first: e.Expr) -> e.Expr:
    """The same place on an axis that starts elsewhere."""
    if type(subscript) is not e.Add and (old_first is new_first or old_first == new_first):
        return subscript
    return (Affine.of(subscript) - Affine.of(old_first) + Affine.of(new_first)).expr()


def length(axis: e.Axis) -> e.Expr:
    last = Affine.of(axis.last)
    return (last if axis.first is e.ONE else last - Affine.of(axis.first) + 1).expr()
