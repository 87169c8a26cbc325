"""What … stands for, in `x_1 + … + x_n`, `x_1, …, x_n` and `x_1 ≤ … ≤ x_n`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import Affine
from qpdsl.ir.walk import PARTS, children, mapped, substituted, walk

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader
    from qpdsl.resolve.reading.sums import Tail, Terms

Run = tuple[e.Expr, e.Interval | None]
"""An item of a list, and the range over which it repeats if it does."""


@dataclass(eq=False, repr=False)
class Pattern:
    body: e.Expr
    interval: e.Interval
    count: int
    """How many of the items before the ellipsis belong to it."""

    def at(self, shift: int) -> e.Expr:
        """The body some steps further on."""
        index = e.Index(self.interval.name)
        later = Affine.of(index) + shift * self.interval.step
        return tidied(substituted(self.body, {index: later.expr()}))


class MismatchError(Exception):
    """Two items differ in more than a count."""


def pattern(reader: Reader, before: Sequence[e.Expr], last: e.Expr, span: Span) -> Pattern:
    """The items on either side of an ellipsis as one expression in a new index."""
    index = e.Index(reader.fresh("i", span))
    hint = "the items beside it must differ only in a subscript that counts up: x_1, x_2, …, x_n"
    unclear = QpdslError("the pattern of this … is not clear", span, hint)
    if not before or not (found := compared(reader, before[-1], last, index)):
        raise unclear
    body, first, end = found
    step, count = None, 1
    for earlier in reversed(before[:-1]):
        if not (again := compared(reader, earlier, last, index)) or again[0] != body:
            break
        gap = first - again[1]
        if gap.weights or gap.constant <= 0 or step not in (None, gap.constant):
            raise unclear
        first, step, count = again[1], gap.constant, count + 1
    gap = end - first
    if not gap.weights and gap.constant < 0:
        raise unclear
    return Pattern(body, e.Interval(index.name, first.expr(), end.expr(), int(step or 1)), count)


def compared(
    reader: Reader, first: e.Expr, last: e.Expr, index: e.Index
) -> tuple[e.Expr, Affine, Affine] | None:
    """The expression in an index that is `first` at one value and `last` at another, and those."""
    ends: list[tuple[Affine, Affine]] = []

    def general(a: e.Expr, b: e.Expr) -> e.Expr:
        a, b = as_entry(reader, a, b), as_entry(reader, b, a)
        if isinstance(a, e.Reduce) and isinstance(b, e.Reduce):
            b = with_indices_of(a, b)
        if a == b:
            return a
        if is_count(a) and is_count(b):
            ends.append((Affine.of(a), Affine.of(b)))
            (start, stop), (low, high) = ends[0], ends[-1]
            if high - low != stop - start:
                raise MismatchError
            return (Affine.of(index) + low - start).expr()
        blank = (mapped(node, lambda _: e.ZERO) for node in (a, b))
        if type(a) not in PARTS or next(blank) != next(blank):
            raise MismatchError
        others = iter(children(b))
        return mapped(a, lambda child: general(child, next(others)))

    def is_count(expr: e.Expr) -> bool:
        return all(
            isinstance(node, e.Number | e.Index | e.Add)
            or (isinstance(node, e.Parameter) and node.name not in reader.draft.members)
            for node in walk(expr)
        )

    try:
        body = general(first, last)
    except MismatchError:
        return None
    return (body, *ends[0]) if ends else None


def with_indices_of(model: e.Reduce, other: e.Reduce) -> e.Reduce:
    """A sum under the index of another, so that the two can be compared."""
    match model.domain.ranges, other.domain.ranges:
        case [e.Interval(name)], [e.Interval() as own]:
            body = substituted(other.body, {e.Index(own.name): e.Index(name)})
            domain = other.domain._replace(ranges=(own._replace(name=name),))
            return replace(other, domain=domain, body=body)
    return other


def as_entry(reader: Reader, expr: e.Expr, other: e.Expr) -> e.Expr:
    """x1 as an entry of x, where it stands against another."""
    draft = reader.draft
    if expr == other or not isinstance(expr, e.Variable | e.Parameter):
        return expr
    if expr.name not in draft.members:
        return expr
    stem, numbers = draft.members[expr.name]
    span = draft.places[expr.name]
    base = reader.definitions.value(stem, span) or reader.symbol(stem, span)
    return e.Entry(base, tuple(e.Number(Fraction(number)) for number in numbers), span=span)


def tidied(expr: e.Expr) -> e.Expr:
    if isinstance(expr, e.Entry):
        subscripts = tuple(Affine.of(each).expr() for each in expr.subscripts)
        return e.Entry(expr.base, subscripts, span=expr.span)
    return mapped(expr, tidied)


def continue_sum(reader: Reader, found: Terms, tail: Tail) -> None:
    """Replaces the terms around the ellipsis at the head of `tail` by one sum."""
    dots = tail.terms[tail.position]
    tail.position += 1
    if not tail.peek():
        raise QpdslError("this sum has no last term", dots.span, "write x_1 + … + x_n")
    found.take(reader, tail)
    weight = found.weights[-1]
    alike = 1
    while alike < len(found.terms) and found.weights[-1 - alike] == weight:
        alike += 1
    run = pattern(reader, found.terms[-alike:-1], found.terms[-1], dots.span)
    start = len(found.terms) - run.count - 1
    if start and compared(reader, found.terms[start - 1], found.terms[-1], e.Index("")):
        raise QpdslError("the coefficients before this … differ", dots.span, "write it as a sum")
    span = found.places[start][0], found.places[-1][1]
    del found.terms[start:], found.weights[start:], found.places[start:]
    found.add(e.Reduce("sum", e.Domain((run.interval,)), run.body, span=span), weight, span)


def runs_in(reader: Reader, items: Sequence[t.Item]) -> list[Run]:
    """The items of a list, with those around an ellipsis as one."""
    runs: list[Run] = []
    dots = None
    for item in items:
        if isinstance(item, t.Dots) and item is not items[-1]:
            dots = item
        elif dots:
            found = pattern(reader, [value for value, _ in runs], reader.read(item), dots.span)
            runs[-found.count :], dots = [(found.body, found.interval)], None
        else:
            runs.append((reader.read(item), None))
    return runs
