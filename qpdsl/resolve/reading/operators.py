"""Σ, max and min: where they stand as operators, and how far they reach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import UNIT
from qpdsl.ir.walk import free_indices, walk
from qpdsl.resolve.forms import OPERATORS, names_in
from qpdsl.resolve.names.quantifiers import Quantifier, bound_outside
from qpdsl.resolve.names.survey import binder_letters
from qpdsl.resolve.reading import brackets, ellipses, products, sums
from qpdsl.resolve.reading.binders import (
    bound_in,
    free_ranges,
    opened,
    outer_letters,
    ranges_of,
    with_upper_limit,
    written_ranges,
)
from qpdsl.resolve.reading.frames import Frame
from qpdsl.syntax.spellings import POSSIBLE_INDICES

if TYPE_CHECKING:
    from qpdsl.resolve.reading.products import Factor
    from qpdsl.resolve.reading.reader import Reader


def is_summation(reader: Reader, factor: Factor) -> bool:
    return factor.name == "Sigma" and not reader.standing.sigma_is_matrix


def reduction(
    reader: Reader, factors: Sequence[Factor], before: Factor | None, tail: sums.Tail
) -> tuple[e.Expr, int] | None:
    """The sum, max or min with which some factors begin, and how many of them it takes."""
    head, rest = factors[0], factors[1:]
    if head.name not in OPERATORS or not stands_as_operator(reader, head, rest, before):
        return None
    kind = cast(e.Reduction, OPERATORS[head.name or ""])
    if not rest or rest[0].joint == "/":
        raise QpdslError(f"this {kind} has nothing to act on", head.span)
    items = [i for each in head.postfixes if isinstance(each, t.Subscript) for i in each.items]
    group = rest[0].core if isinstance(rest[0].core, t.Group) else None
    if group and not head.postfixes:
        if len(rest) > 1 and is_quantifier(group.items):
            items, rest = list(group.items), rest[1:]
        elif is_call(head, rest[0], group, kind):
            value = in_brackets(reader, kind, rest[0], group, (head.span[0], group.span[1]))
            return brackets.carrying(reader, value, rest[0].postfixes, head.span[0]), 2
    while not items and len(rest) > 1 and rest[0].name == head.name and not rest[0].postfixes:
        rest = rest[1:]
    body = [each.whole for each in rest]
    said = written_ranges(reader, items) if items else free_ranges(reader, body, head.span)
    said = with_upper_limit(said, head)
    if kind != "sum":
        refuse_inner_problem(reader, said, head)
    following = sums.Tail() if head.joint == "/" else tail
    return running(reader, kind, said, head, rest, following), len(factors)


def refuse_inner_problem(reader: Reader, said: Quantifier, head: Factor) -> None:
    """The y of `min_x max_y` is in no subscript, so it is no index."""
    for letter, found in said.ranges.items():
        may_count = found.is_limited or letter in {*reader.words.in_subscripts, *POSSIBLE_INDICES}
        if not may_count:
            hint = "work out the inner problem, or put its dual in its place"
            raise QpdslError(f"a {head.name} can only run over an index", head.span, hint)


def stands_as_operator(
    reader: Reader, head: Factor, rest: Sequence[Factor], before: Factor | None
) -> bool:
    words = reader.words
    under = [each.items for each in head.postfixes if isinstance(each, t.Subscript)]
    if under and words.survey.is_word(head.name or "", under[0]):
        return False
    if head.name != "Sigma":
        return words.is_built_in(head.name or "")
    if not rest or head.carries(t.Marked):
        return False
    if under:
        letters = binder_letters(under[0])
        plain = not any(isinstance(item, t.Relation) for item in under[0])
        entry = plain and len(letters) == 2 and any(map(reader.is_bound, letters))
        return bool(letters or not plain) and not entry
    if head.postfixes or (before and before.carries(t.Transpose)):
        return False
    letters = reader.words.letters_in(*(each.whole for each in rest))
    return not reader.standing.sigma_is_matrix or not all(map(reader.is_bound, letters))


def is_quantifier(items: Sequence[t.Item]) -> bool:
    ranged = any(isinstance(item, t.Relation) for item in items[:2])
    return ranged and isinstance(items[0], t.Relation | t.Name)


def is_call(head: Factor, following: Factor, group: t.Group, kind: str) -> bool:
    """`sum(…)` and `max(…)` end with their bracket, and `Σ(…)²` does not."""
    typed = isinstance(head.core, t.Name) and not head.core.whole and head.name != "Sigma"
    return kind != "sum" or len(group.items) > 1 or (typed and not following.joint)


def in_brackets(
    reader: Reader, kind: e.Reduction, following: Factor, group: t.Group, span: Span
) -> e.Expr:
    match group.items:
        case [body, t.Keyword(), *items]:
            said = ranges_of(reader, items)
        case [body, t.Relation() as first, *items]:
            said = ranges_of(reader, [first, *items])
        case [body]:
            said = free_ranges(reader, [body], span)
            # In sum(B_i) ≥ x_i the row is summed, and i stays the constraint's.
            if said.ranges.keys() <= reader.outside_sums or is_of_a_row(reader, said, body):
                said = Quantifier()
            if said.ranges and kind == "sum" and following.postfixes:
                hint = "write sum((…)^2) for a sum of squares, or (sum(…))^2 for a sum squared"
                raise QpdslError(
                    "the power may be of each term or of the sum", following.span, hint
                )
        case _ if kind == "sum" or not group.items:
            raise QpdslError(f"{kind}(…) needs one expression", span, "write sum(x_i for i = 1..n)")
        case _:
            runs = [
                e.Reduce(kind, e.Domain((interval,)), value, span=span) if interval else value
                for value, interval in ellipses.runs_in(reader, group.items)
            ]
            return runs[0] if len(runs) == 1 else e.Call(kind, tuple(runs), span=span)
    if not said.ranges:
        return e.Total(kind, reader.read(body), span=span)
    frame = opened(reader, said)
    with reader.within(frame):
        domain, value = frame.domain(), reader.read(body)
    refuse_hidden_index(frame, value)
    return e.Reduce(kind, domain, value, span=span)


def is_of_a_row(reader: Reader, said: Quantifier, body: t.Item) -> bool:
    """Whether indices that have a range outside leave an axis of some array to be summed."""
    words = reader.words
    names = [name.text for name in names_in(body)]
    ranks = (words.arity_of_data(n) if n in words.data else words.arity(n) or 0 for n in names)
    has_spare_axis = max(ranks, default=0) > len(words.letters_in(body))
    return said.ranges.keys() <= outer_letters(reader) and has_spare_axis


def running(
    reader: Reader,
    kind: e.Reduction,
    said: Quantifier,
    head: Factor,
    rest: Sequence[Factor],
    tail: sums.Tail,
) -> e.Expr:
    """The rest of the product, and then the terms that follow for as long as they use an index."""
    span = head.span[0], rest[-1].span[1]
    if not said.ranges:
        return e.Total(kind, products.multiplied(reader, rest, tail), span=span)
    frame, body, position = opened(reader, said), sums.Terms(), tail.position
    domain = frame.domain()
    tail.open += said.ranges
    with reader.within(frame):
        body.add(products.multiplied(reader, rest, tail), UNIT, (rest[0].span[0], span[1]))
        while (term := tail.peek()) and runs_into(reader, term, said, tail):
            body.take(reader, tail)
    del tail.open[-len(said.ranges) :]
    if tail.position > position:
        span = span[0], tail.terms[tail.position - 1].span[1]
    value = body.total((rest[0].span[0], span[1]))
    refuse_lost_subscript(value, said, rest)
    refuse_hidden_index(frame, value)
    return e.Reduce(kind, domain, value, span=span)


def runs_into(reader: Reader, term: t.Expr, said: Quantifier, tail: sums.Tail) -> bool:
    used = reader.words.letters_in(term)
    return not said.ranges.keys().isdisjoint(used) and bound_in(reader, term).isdisjoint(tail.open)


def refuse_hidden_index(frame: Frame, body: e.Expr) -> None:
    """In `Σ_i Σ_{i∈S} x_i` the first Σ would only repeat the second."""
    used = free_indices(body) if frame.hidden else ()
    for letter, span in frame.hidden.items():
        if frame.indices[letter].name not in used:
            raise bound_outside([letter], span)


def refuse_lost_subscript(body: e.Expr, said: Quantifier, rest: Sequence[Factor]) -> None:
    """In `Σ_i c_i xi`, xi would be the one variable ξ."""
    lost = [
        name
        for name in names_in(*(factor.core for factor in rest))
        if len(name.text) == 2 and name.text[1] in said.ranges and not name.whole
    ]
    inside = set(walk(body)) if lost else set()
    indexed = {node.base for node in inside if isinstance(node, e.Entry)}
    for name in lost:
        if e.Variable(name.text) in inside - indexed:
            hint = f"write {name.text[0]}_{name.text[1]}, or give the variable another name"
            raise QpdslError(f"{name.text} has two readings in this sum", name.span, hint)
