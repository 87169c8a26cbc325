"""An oracle: expressions evaluated one point at a time, in plain loops."""

import operator

import numpy as np

from qpdsl.ir import expressions as e

TESTS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
    "!=": operator.ne,
    "in": lambda a, b: a in b,
    "not in": lambda a, b: a not in b,
}
NUMPY = {"max": np.maximum, "min": np.minimum, "delta": lambda a, b: float(a == b)}


def points(domain, names):
    found = [names]
    for part in domain.ranges:
        found = [point | added for point in found for added in choices(part, point)]
    for left, test, right in domain.conditions:
        found = [point for point in found if TESTS[test](value(left, point), value(right, point))]
    return found


def choices(part, names):
    if isinstance(part, e.Member):
        rows = np.reshape(value(part.among, names), (-1, len(part.names)))
        return [dict(zip(part.names, row, strict=True)) for row in rows]
    first, last = int(value(part.first, names)), int(value(part.last, names))
    return [{part.name: n} for n in range(first, last + np.sign(part.step), part.step)]


def value(expr, names):
    def of(part):
        return value(part, names)

    match expr:
        case e.Number(number):
            return float(number)
        case e.Parameter(name) | e.Variable(name) | e.Index(name):
            return names[name]
        case e.Entry(base, subscripts):
            return of(base)[tuple(int(of(each)) - 1 for each in subscripts)]
        case e.Add(terms, weights):
            return sum(float(w) * of(term) for term, w in zip(terms, weights, strict=True))
        case e.Multiply((first, *rest)):
            return of(first) * of(e.Multiply(tuple(rest))) if rest else of(first)
        case e.Divide(left, right):
            return of(left) / of(right)
        case e.Power(left, right):
            return of(left) ** of(right)
        case e.Dot(left, right):
            return of(left) @ of(right)
        case e.Outer(left, right):
            return np.outer(of(left), of(right))
        case e.MatrixOp(kind, argument):
            kinds = {"transpose": np.transpose, "inverse": np.linalg.inv, "diag": np.diag}
            return kinds[kind](of(argument))
        case e.Call(function, arguments):
            return (NUMPY.get(function) or getattr(np, function))(*map(of, arguments))
        case e.Norm(argument, order):
            return np.linalg.norm(np.ravel(of(argument)), float(order))
        case e.Total(reduction, argument):
            return getattr(np, reduction)(of(argument))
        case e.Array(entries, sizes):
            return np.reshape(list(map(of, entries)), sizes)
        case e.Reduce(reduction, domain, body):
            return getattr(np, reduction)([value(body, p) for p in points(domain, names)], axis=0)
        case e.Table((first, *rest), body):
            inner = e.Table(tuple(rest), body) if rest else body
            return np.array([value(inner, p) for p in points(e.Domain((first,)), names)])
    raise TypeError(expr)
