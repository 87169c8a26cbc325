"""Σ, max and min: which indices they bind, and how far they reach."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import UNIT
from qpdsl.ir.walk import free_indices, walk
from qpdsl.resolve.forms import OPERATORS, core_name, factors_of, infinity, names_in, nodes, wrapped
from qpdsl.resolve.names.quantifiers import (
    Quantifier,
    Range,
    bound_outside,
    compares_an_index,
    quantifier,
)
from qpdsl.resolve.names.survey import binder_letters
from qpdsl.resolve.reading import brackets, ellipses, products, sums
from qpdsl.resolve.reading.frames import Frame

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
            value = called(reader, kind, rest[0], group, (head.span[0], group.span[1]))
            return brackets.carrying(reader, value, rest[0].postfixes, head.span[0]), 2
    while not items and len(rest) > 1 and rest[0].name == head.name and not rest[0].postfixes:
        rest = rest[1:]
    body = [wrapped(each.core, each.postfixes) for each in rest]
    said = written_ranges(reader, items) if items else free_ranges(reader, body, head.span)
    said = with_upper_limit(said, head)
    if kind != "sum":
        refuse_inner_problem(reader, said, head)
    following = sums.Tail() if head.joint == "/" else tail
    return running(reader, kind, said, head, rest, following), len(factors)


def refuse_inner_problem(reader: Reader, said: Quantifier, head: Factor) -> None:
    """The y of `min_x max_y` is in no subscript, so it is no index."""
    for letter, found in said.ranges.items():
        may_count = found.is_limited or letter in {*reader.words.in_subscripts, *"ijklmnpqrst"}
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
    if not rest or any(isinstance(each, t.Marked) for each in head.postfixes):
        return False
    if under:
        letters = binder_letters(under[0])
        plain = not any(isinstance(item, t.Relation) for item in under[0])
        entry = plain and len(letters) == 2 and any(map(reader.is_bound, letters))
        return bool(letters or not plain) and not entry
    transposed = before and any(isinstance(each, t.Transpose) for each in before.postfixes)
    if transposed or head.postfixes:
        return False
    letters = reader.words.letters_in(*(wrapped(each.core, each.postfixes) for each in rest))
    return not reader.standing.sigma_is_matrix or not all(map(reader.is_bound, letters))


def is_quantifier(items: Sequence[t.Item]) -> bool:
    ranged = any(isinstance(item, t.Relation) for item in items[:2])
    return ranged and isinstance(items[0], t.Relation | t.Name)


def is_call(head: Factor, following: Factor, group: t.Group, kind: str) -> bool:
    """`sum(…)` and `max(…)` end with their bracket, and `Σ(…)²` does not."""
    typed = isinstance(head.core, t.Name) and not head.core.whole and head.name != "Sigma"
    return kind != "sum" or len(group.items) > 1 or (typed and not following.joint)


def called(
    reader: Reader, kind: e.Reduction, following: Factor, group: t.Group, span: Span
) -> e.Expr:
    match group.items:
        case [body, t.Keyword(), *items]:
            said = quantifier(items, reader.words, outer_letters(reader), letters_in_use(reader))
        case [body, t.Relation() as first, *items]:
            said = quantifier(
                [first, *items], reader.words, outer_letters(reader), letters_in_use(reader)
            )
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
    return said.ranges.keys() <= outer_letters(reader) and max(ranks, default=0) > len(said.ranges)


def outer_letters(reader: Reader) -> set[str]:
    """The indices that have a meaning where a sum stands."""
    return letters_in_use(reader).union(filter(reader.is_bound, reader.words.indices))


def letters_in_use(reader: Reader) -> set[str]:
    """Those of them that the sums, the constraint or the definition around it run over."""
    summed = (frame.indices for frame in reader.frames if not frame.for_all)
    return reader.outside_sums.union(*summed, reader.words.indices.intersection(reader.arguments))


def written_ranges(reader: Reader, items: list[t.Item]) -> Quantifier:
    outer = outer_letters(reader)
    match items:
        # In a constraint Σ_{j≠i} leaves i to "for all", where Σ_{i<j} binds both.
        case [t.Relation((t.Name(own), t.Name(other)), (operator,))] if other < own:
            if operator != "=" and any(frame.for_all for frame in reader.frames):
                outer.add(other)
    said = quantifier(items, reader.words, outer, letters_in_use(reader))
    for letter, found in said.ranges.items():
        if len(found.values) == 1 and not found.member and is_lower_limit(found.values[0]):
            said.ranges[letter] = Range((letter,), found.span, cast(t.Expr, found.values[0]))
    return said


def is_lower_limit(value: t.Item) -> bool:
    listed = isinstance(value, t.Group) and len(value.items) > 1
    return not listed and not isinstance(value, t.Range)


def free_ranges(reader: Reader, body: Sequence[t.Item], span: Span) -> Quantifier:
    """A bare Σ binds the indices of its term: those that mean nothing yet, if there are any."""
    inner = {letter for term in body for letter in bound_in(reader, term, bare=False)}
    letters = [each for each in reader.words.letters_in(*body) if each not in inner]
    summed = {each for f in reader.frames if not f.for_all for each in f.indices}
    outer = outer_letters(reader)
    own = [each for each in letters if each not in outer]
    own = own or [each for each in letters if each not in summed and each not in reader.arguments]
    own = [each for each in own if each not in reader.words.declared]
    return Quantifier({each: Range((each,), span) for each in own})


def with_range_beside(reader: Reader, said: Quantifier) -> Quantifier:
    """In `Σ_i x_i = 1, i = 1..3, i ≠ 2` the range and the condition can only be the sum's."""
    beside = reader.range_beside
    own = said.ranges.keys() - reader.outside_sums
    around = reader.outside_sums.union(*(frame.indices for frame in reader.frames))

    def is_own(condition: t.Relation) -> bool:
        letters = set(reader.words.letters_in(condition))
        is_complete = letters <= around | said.ranges.keys()
        return is_complete and bool(letters & own) and compares_an_index(condition, reader.words)

    conditions = list(filter(is_own, beside.conditions))
    reader.in_sums.update(each.span for each in conditions)
    found = Quantifier(dict(said.ranges), said.conditions + conditions)
    for letter, written in said.ranges.items():
        given = beside.ranges.get(letter) or reader.idle.get(letter)
        if (
            letter in own
            and given
            and (not written.is_limited or (given.is_whole and not written.is_whole))
        ):
            found.conditions += written.limits()
            found.ranges[letter] = given
    return found


def with_upper_limit(said: Quantifier, head: Factor) -> Quantifier:
    for postfix in head.postfixes:
        if isinstance(postfix, t.Subscript):
            continue
        last = postfix.exponent if isinstance(postfix, t.Power) else t.Name("T", postfix.span)
        limited = any(found.values or found.last for found in said.ranges.values())
        if limited or not said.ranges or infinity(last):
            raise QpdslError("this sum has no finite range", head.span, "write Σ_{i=1}^n")
        said.ranges = {letter: replace(found, last=last) for letter, found in said.ranges.items()}
    return said


def opened(reader: Reader, said: Quantifier) -> Frame:
    said = with_range_beside(reader, said)
    frame, outer = Frame(reader, [said]), outer_letters(reader)
    for letter, found in said.ranges.items():
        if letter not in frame.indices:
            known = [each for each in found.letters if each in outer]
            frame.bind(found, known if len(known) < len(found.letters) else ())
        for around in reader.frames:
            if letter in around.indices:
                around.hidden.setdefault(letter, found.span)
        # Pairs say nothing of what either index runs over by itself.
        if len(found.letters) == 1:
            reader.first_ranges.setdefault(letter, None)
    return frame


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


def bound_in(reader: Reader, term: t.Item, *, bare: bool = True) -> set[str]:
    """The letters that the sums within a term bind. A `bare` Σ binds all that follow it."""
    found: set[str] = set()
    for node in nodes(term):
        if isinstance(node, t.Group) and any(isinstance(i, t.Keyword) for i in node.items):
            found.update(binder_letters([i for i in node.items if isinstance(i, t.Relation)]))
        factors = factors_of(node) if isinstance(node, t.Product) else ()
        for position, factor in enumerate(factors[:-1]):
            name, following = core_name(factor), factors[position + 1]
            if name not in OPERATORS:
                continue
            under = [each.items for each in nodes(factor) if isinstance(each, t.Subscript)]
            listed = following.items if isinstance(following, t.Group) else ()
            after_transpose = position and isinstance(factors[position - 1], t.Transpose)
            if under or any(isinstance(item, t.Relation | t.Keyword) for item in listed):
                ranges = under[0] if under else [i for i in listed if isinstance(i, t.Relation)]
                found.update(bound_under(reader, ranges))
            elif bare and len(listed) < 2 and not after_transpose:
                found.update(reader.words.letters_in(*factors[position + 1 :]))
    return found


def bound_under(reader: Reader, items: Sequence[t.Item]) -> list[str]:
    """Σ_{j≠i} binds j, Σ_{i<j} both, and Σ_{y_i = 1} the index that it tests."""
    letters = binder_letters(items) or reader.words.letters_in(*items)
    compared = [type(item) for item in items] == [t.Relation]
    return letters[:1] if compared and letters != sorted(letters) else letters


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
