"""Short ways to write expressions by hand."""

from fractions import Fraction

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model

i, j, k = map(e.Index, "ijk")


def expr(value):
    return e.Number(Fraction(value)) if isinstance(value, int | str | Fraction) else value


def shape(*lengths):
    return tuple(e.Axis(e.ONE, expr(length)) for length in lengths)


def at(base, *subscripts):
    return e.Entry(base, tuple(map(expr, subscripts)))


def add(*terms, weights=None):
    return e.Add(tuple(map(expr, terms)), tuple(map(Fraction, weights or [1] * len(terms))))


def minus(left, right):
    return add(left, right, weights=(1, -1))


def times(*factors):
    return e.Multiply(tuple(map(expr, factors)))


def call(function, *arguments):
    return e.Call(function, tuple(map(expr, arguments)))


def square(base):
    return e.Power(base, e.TWO)


def span(index, first, last, step=1):
    return e.Interval(index.name, expr(first), expr(last), step)


def domain(*ranges, where=()):
    return e.Domain(ranges, tuple(e.Condition(expr(a), op, expr(b)) for a, op, b in where))


def over(body, *ranges, where=(), reduction="sum"):
    return e.Reduce(reduction, domain(*ranges, where=where), expr(body))


def model(**parts):
    return Model("min", e.ZERO, (), (), **parts)
