"""Vectors in a kernel's feature space, known only by their inner products."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.domains import joined
from qpdsl.ir.model import EVERYWHERE, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import expressions_of, walk


class Summand(NamedTuple):
    """Σ over the domain of Π factors · vector."""

    vector: e.Expr
    factors: tuple[e.Expr, ...] = ()
    domain: e.Domain = EVERYWHERE

    def times(self, *factors: e.Expr) -> Summand:
        return self._replace(factors=(*factors, *self.factors))


def summands(expr: e.Expr) -> Iterator[Summand]:
    """A vector as a linear combination of vectors that are no such combination themselves."""
    match expr:
        case e.Add(terms, weights):
            for term, weight in zip(terms, weights, strict=True):
                yield from (each.times(e.Number(weight)) for each in summands(term))
        case e.Multiply(factors) if len(vectors := [x for x in factors if shape_of(x)]) == 1:
            scalars = [x for x in factors if not shape_of(x)]
            yield from (each.times(*scalars) for each in summands(vectors[0]))
        case e.Divide(numerator, denominator) if not shape_of(denominator):
            yield from (each.times(e.Divide(e.ONE, denominator)) for each in summands(numerator))
        case e.Reduce("sum", domain, body):
            yield from (x._replace(domain=joined(domain, x.domain)) for x in summands(body))
        case _:
            yield Summand(expr)


def inner_product(expr: e.Expr) -> tuple[list[Summand], list[Summand]] | None:
    """The two sides of u'v, or of the square of ‖u‖."""
    match expr:
        case e.Dot(left, right) if not shape_of(expr):
            return list(summands(left)), list(summands(right))
        case e.Norm(argument, "2") if len(shape_of(argument)) == 1:
            return list(summands(argument)), list(summands(argument))
    return None


def whole(vector: e.Expr) -> e.Expr:
    """The W of W_k."""
    return vector.base if isinstance(vector, e.Entry) else vector


def is_implicit(expr: e.Expr, model: Model) -> bool:
    """Whether it is a φ(u) other than u itself."""
    return isinstance(expr, e.Feature) and not model.features[expr.name].linear


def spaces_of(model: Model) -> Mapping[str, str]:
    """For each variable that meets an implicit φ in an inner product, that φ's name."""
    found: dict[str, str] = {}
    for node in walk(*expressions_of(model), *(each.body for each in model.outputs.values())):
        vectors = [whole(each.vector) for side in inner_product(node) or () for each in side]
        for feature in (x for x in vectors if isinstance(x, e.Feature) and is_implicit(x, model)):
            found |= {x.name: feature.name for x in vectors if isinstance(x, e.Variable)}
    return found
