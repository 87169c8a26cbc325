"""What an index runs over: `1..n`, `1, 3, …, n`, a list or a set."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.evaluation.grid import LARGEST_WHOLE
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import Affine
from qpdsl.resolve.drafts import OPEN
from qpdsl.resolve.forms import covering, infinity
from qpdsl.resolve.names.quantifiers import Range

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


def members_of(reader: Reader, among: t.Expr) -> e.Expr:
    """A set as a vector."""
    among = reader.set_named(among)
    listed = among.items if isinstance(among, t.Group) else (among,)
    if any(isinstance(item, t.Dots | t.Range) for item in listed):
        name = reader.fresh("k", among.span)
        return e.Table((interval_of(reader, name, listed),), e.Index(name), span=among.span)
    if isinstance(among, t.Group) and among.bracket == "{":
        return reader.array(among.items, among.span)
    if isinstance(among, t.Group):
        raise QpdslError("write a set in braces, and an interval as a ≤ x ≤ b", among.span)
    return reader.read(among)


def range_of(reader: Reader, names: tuple[str, ...], said: Range) -> e.Interval | e.Member:
    match said.values:
        case ():
            low, high = (reader.read(end) if end else OPEN for end in (said.first, said.last))
            return rising(names[0], low, high, said.span)
        case (among,) if isinstance(among, t.Expr) and (said.member or isinstance(among, t.Group)):
            return range_over_set(reader, names, said, reader.set_named(among))
    return range_over_list(reader, names, said, said.values)


def range_over_set(
    reader: Reader, names: tuple[str, ...], said: Range, among: t.Expr
) -> e.Interval | e.Member:
    match among:
        case t.Group(_, (_, t.Keyword(), *_), span):
            hint = "write the condition beside the index, as in Σ_{i: y_i = 1}"
            raise QpdslError("a set must list its members", span, hint)
        case t.Group("[", (last,)) if not isinstance(last, t.Range):
            return e.Interval(names[0], e.ONE, reader.read(last))
        case t.Group("[", (first, last)):
            ends = reader.read(first), reader.read(last)
            if (step_between(*ends) or 0) > 1 and " in [" in reader.written(said.span):
                a, b = reader.written(first.span), reader.written(last.span)
                hint = f"write {{{a}, {b}}} for the two values, or {a}..{b} for all between them"
                raise QpdslError("this may be a list, as in Python, or a range", among.span, hint)
            return rising(names[0], *ends, among.span)
        case t.Group(_, items):
            return range_over_list(reader, names, said, items)
        case t.Range():
            return interval_of(reader, names[0], (among,))
    if len(names) == 1 and (whole := reader.whole_set(among, said.letters[0])):
        reader.draft.sets[names[0]] = whole
        return e.Interval(names[0], e.ONE, OPEN)
    return e.Member(names, reader.read(among))


def range_over_list(
    reader: Reader, names: tuple[str, ...], said: Range, values: Sequence[t.Item]
) -> e.Interval | e.Member:
    if any(isinstance(item, t.Dots | t.Range) for item in values):
        return interval_of(reader, names[0], values)
    listed = reader.array(values, said.span)
    if len(listed.sizes) == 1 and len(set(listed.entries)) < len(listed.entries):
        raise QpdslError(f"a value of {said.letters[0]} is listed twice", said.span)
    steps = {step_between(a, b) for a, b in pairwise(listed.entries)}
    if len(names) == 1 and steps <= {1} and not isinstance(listed.entries[0], e.Label):
        return e.Interval(names[0], listed.entries[0], listed.entries[-1])
    return e.Member(names, listed)


def interval_of(reader: Reader, name: str, items: Sequence[t.Item]) -> e.Interval:
    """`1..n`, `1:2:n` or `1, 3, …, n − 2, n`."""
    span = covering(items[0], items[-1])
    flat: list[t.Item] = []
    for item in items:
        flat += (item.first, t.Dots(item.span), item.last) if isinstance(item, t.Range) else (item,)
    dots = [position for position, item in enumerate(flat) if isinstance(item, t.Dots)]
    if len(dots) > 1 or dots[0] == 0 or any(map(infinity, flat)):
        raise QpdslError("a range needs a first and a last value", span, "write i = 1, …, n")
    before = [reader.read(item) for item in flat[: dots[0]]]
    after = [reader.read(item) for item in flat[dots[0] + 1 :]]
    steps = {step_between(a, b) for side in (before, after) for a, b in pairwise(side)}
    if isinstance(items[0], t.Range) and items[0].step:
        steps.add(step_between(e.ZERO, reader.read(items[0].step)))
    step = steps.pop() if steps else 1
    # The 5 of `1..3, 5` is one more value, and shows no step.
    is_shown_late = len(before) == 1 and len(after) > 1 and step not in (1, -1)
    if steps or not step or is_shown_late:
        raise QpdslError("this range has no even step", span, "write i = 1, 3, …, n or i = 1:2:n")
    if abs(step) > LARGEST_WHOLE:
        raise QpdslError("this step is too large to count by", span)
    first, last = before[0], after[-1] if after else OPEN
    if step < 0 and after:
        return e.Interval(name, first, last, step)
    return rising(name, first, last, span)._replace(step=step)


def upwards(part: e.Interval | e.Member) -> e.Interval | e.Member:
    """The order of a range matters only in a list."""
    if isinstance(part, e.Interval) and part.step == -1 and part.last != OPEN:
        return e.Interval(part.name, part.last, part.first)
    return part


def rising(name: str, first: e.Expr, last: e.Expr, span: Span) -> e.Interval:
    if OPEN not in (first, last) and (step_between(first, last) or 0) < 0:
        raise QpdslError("this range runs backwards", span, "write the smaller limit first")
    return e.Interval(name, first, last)


def step_between(a: e.Expr, b: e.Expr) -> int | None:
    """b − a, if that is a whole number whatever the data."""
    gap = Affine.of(b) - Affine.of(a)
    return None if gap.weights or gap.constant.denominator > 1 else int(gap.constant)
