"""Terms joined by + and −."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from qpdsl.diagnostics import Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import MINUS, UNIT
from qpdsl.ir.building import scaled
from qpdsl.resolve.reading import ellipses, products

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


@dataclass(eq=False, repr=False)
class Tail:
    """The terms that are yet to be read, into which a Σ may run on."""

    terms: Sequence[t.Expr] = ()
    signs: Sequence[int] = ()
    position: int = 0
    open: list[str] = field(default_factory=list)
    """The indices of the sums that are running."""

    def peek(self) -> t.Expr | None:
        return self.terms[self.position] if self.position < len(self.terms) else None


class Terms:
    """A sum as it is collected."""

    def __init__(self) -> None:
        self.terms: list[e.Expr] = []
        self.weights: list[Fraction] = []
        self.places: list[Span] = []

    def add(self, value: e.Expr, weight: Fraction, place: Span) -> None:
        if type(value) is e.Add and len(value.terms) == 1:
            weight, value = value.weights[0] * weight, value.terms[0]
        self.terms.append(value)
        self.weights.append(weight)
        self.places.append(place)

    def take(self, reader: Reader, tail: Tail) -> None:
        """Reads the next term, and any that a sum in it runs on into."""
        term, sign = tail.terms[tail.position], tail.signs[tail.position]
        start = (
            start_of_sign(reader.outline.source.text, term.span[0]) if sign < 0 else term.span[0]
        )
        tail.position += 1
        value = products.multiplied(reader, products.factors_in(reader, term), tail)
        self.add(value, UNIT if sign > 0 else MINUS, (start, tail.terms[tail.position - 1].span[1]))

    def total(self, span: Span) -> e.Expr:
        if len(self.terms) == 1:
            return scaled(self.terms[0], self.weights[0], span)
        return e.Add(tuple(self.terms), tuple(self.weights), tuple(self.places), span=span)


def added(reader: Reader, terms: Sequence[t.Expr], signs: Sequence[int], span: Span) -> e.Expr:
    found, tail, text = Terms(), Tail(terms, signs), reader.outline.source.text
    plain = {} if reader.arguments or reader.constant_place else reader.plain
    while tail.position < len(terms):
        term, sign = terms[tail.position], signs[tail.position]
        name, weight = term, UNIT
        if type(term) is t.Product and len(term.joints) == 1 and term.joints[0] != "/":
            number = term.factors[0]
            if type(number) is t.Number and type(number.value) is Fraction:
                name, weight = term.factors[1], number.value
        # A number times a variable that has been met before needs no more thought.
        if type(name) is t.Name and (variable := plain.get(name.text)):
            reader.uses[variable.name] += 1
            found.terms.append(variable)
            found.weights.append(weight if sign > 0 else -weight)
            start, end = term.span
            found.places.append(term.span if sign > 0 else (start_of_sign(text, start), end))
            tail.position += 1
        elif type(term) is t.Dots:
            ellipses.continue_sum(reader, found, tail)
        else:
            found.take(reader, tail)
    return found.total(span)


def start_of_sign(text: str, start: int) -> int:
    """Where the sign of the term that starts here stands."""
    return max(0, start - 2 if text[start - 1 : start] == " " else start - 1)
