"""Which indices a Σ, max or min binds, and over what."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import OPERATORS, core_name, factors_of, infinity, nodes
from qpdsl.resolve.names.quantifiers import Quantifier, Range, compares_an_index, quantifier
from qpdsl.resolve.names.survey import binder_letters
from qpdsl.resolve.reading.frames import Frame

if TYPE_CHECKING:
    from qpdsl.resolve.reading.products import Factor
    from qpdsl.resolve.reading.reader import Reader


def outer_letters(reader: Reader) -> set[str]:
    """The indices that have a meaning where a sum stands."""
    return letters_in_use(reader).union(filter(reader.is_bound, reader.words.indices))


def letters_in_use(reader: Reader) -> set[str]:
    """Those of them that the sums, the constraint or the definition around it run over."""
    summed = (frame.indices for frame in reader.frames if not frame.for_all)
    return reader.outside_sums.union(*summed, reader.words.indices.intersection(reader.arguments))


def ranges_of(
    reader: Reader, items: Sequence[t.Item], also_outer: Sequence[str] = ()
) -> Quantifier:
    outer = outer_letters(reader).union(also_outer)
    return quantifier(items, reader.words, outer, letters_in_use(reader))


def written_ranges(reader: Reader, items: list[t.Item]) -> Quantifier:
    """What stands under a sign, where `i = 1` is only the lower limit."""
    left_free = []
    match items:
        # In a constraint Σ_{j≠i} leaves i to "for all", where Σ_{i<j} binds both.
        case [t.Relation((t.Name(own), t.Name(other)), (operator,))] if other < own:
            if operator != "=" and any(frame.for_all for frame in reader.frames):
                left_free = [other]
    said = ranges_of(reader, items, left_free)
    for letter, found in said.ranges.items():
        if len(found.values) == 1 and not found.member and is_lower_limit(found.values[0]):
            said.ranges[letter] = Range((letter,), found.span, cast(t.Expr, found.values[0]))
    return said


def is_lower_limit(value: t.Item) -> bool:
    listed = isinstance(value, t.Group) and len(value.items) > 1
    return not listed and not isinstance(value, t.Range)


def free_ranges(reader: Reader, body: Sequence[t.Item], span: Span) -> Quantifier:
    """A bare Σ binds those indices of its term that have the least meaning outside it.

    In turn: those with none; with another constraint's range; with this one's; in use in this one.
    """
    inner = {letter for term in body for letter in bound_in(reader, term, bare=False)}
    letters = [each for each in reader.words.letters_in(*body) if each not in inner]
    summed = {each for f in reader.frames if not f.for_all for each in f.indices}
    in_use = letters_in_use(reader)
    beside = (said.ranges for f in reader.frames if f.for_all for said in f.quantifiers[:1])
    meanings = outer_letters(reader), in_use.union(*beside), in_use, summed.union(reader.arguments)
    choices = ([each for each in letters if each not in taken] for taken in meanings)
    own = [each for each in next(filter(None, choices), []) if each not in reader.words.declared]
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
    for letter in filter(own.__contains__, said.ranges):
        written, given = said.ranges[letter], beside.ranges.get(letter) or reader.idle.get(letter)
        if given and not written.is_whole and (given.is_whole or not written.is_limited):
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
