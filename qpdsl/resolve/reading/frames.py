"""The indices of one sum or one constraint, each bound when it is first needed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise, takewhile
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import Affine
from qpdsl.ir.walk import free_indices
from qpdsl.resolve.drafts import OPEN, written
from qpdsl.resolve.forms import covering, infinity
from qpdsl.resolve.names.quantifiers import Quantifier, Range

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


class Frame:
    def __init__(
        self, reader: Reader, quantifiers: Sequence[Quantifier] = (), *, for_all: bool = False
    ) -> None:
        """The quantifiers are in order of precedence. `for_all` takes any index left free."""
        self.reader, self.quantifiers, self.for_all = reader, quantifiers, for_all
        self.indices: dict[str, e.Index] = {}
        self.ranges: list[e.Interval | e.Member] = []
        self.conditions: list[e.Condition] = []
        self.used: list[Quantifier] = list(quantifiers[:1])
        self.outer: set[str] = set()
        """The letters that a constraint has outside its sums."""
        self.binding: set[str] = set()
        self.hidden: dict[str, Span] = {}
        """Where a sum inside binds one of its letters again."""

    def says(self, letter: str) -> Quantifier | None:
        """The quantifier that gives an index its range, or else the one that names it."""
        naming = [each for each in self.quantifiers if letter in each.ranges]
        whole = (each for each in naming if each.ranges[letter].is_whole)
        limited = (each for each in naming if each.ranges[letter].is_limited)
        return next(chain(whole, limited, naming), None)

    def knows(self, letter: str) -> bool:
        return letter not in self.binding and (letter in self.indices or bool(self.says(letter)))

    def index(self, letter: str, span: Span) -> e.Expr:
        if letter in self.binding:
            raise QpdslError(f"the range of {letter} depends on {letter} itself", span)
        if letter not in self.indices:
            source = self.says(letter)
            self.bind(self.take(source, letter) if source else Range((letter,), span))
        return self.indices[letter]

    def take(self, source: Quantifier, letter: str) -> Range:
        """The range of an index. A nearer `i > 1` narrows it."""
        nearer = takewhile(lambda each: each is not source, self.quantifiers)
        ranges = [each.ranges[letter] for each in (*nearer, source) if letter in each.ranges]
        limits = [limit for each in ranges[:-1] for limit in each.limits()]
        self.used += [each for each in (source, Quantifier({}, limits)) if each not in self.used]
        self.reader.taken.update(each.span for each in ranges)
        return ranges[-1]

    def bind(self, said: Range, known: Sequence[str] = ()) -> None:
        """`known` letters are bound further out, as i is in Σ_{j: (i,j) ∈ E}."""
        reader = self.reader
        names = tuple(reader.fresh(letter, said.span) for letter in said.letters)
        self.binding.update(said.letters)
        with reader.constants("a range"), reader.within(self):
            self.ranges.append(range_of(reader, names, said))
            for letter, name in zip(said.letters, names, strict=True):
                if letter in known:
                    outer = reader.index(letter, said.span)
                    self.conditions.append(e.Condition(e.Index(name), "=", outer))
                self.indices[letter] = e.Index(name)
        self.binding.difference_update(said.letters)

    def domain(self) -> e.Domain:
        """The indices bound so far, under the conditions that concern them."""
        reader = self.reader
        with reader.constants("a condition"), reader.within(self):
            for source in self.used:
                for said in source.conditions:
                    if not self.for_all or self.is_concerned(said):
                        self.conditions.append(condition_of(reader, said))
                        reader.applied.add(said.span)
        return e.Domain(tuple(map(upwards, self.in_written_order())), tuple(self.conditions))

    def is_concerned(self, condition: t.Relation) -> bool:
        """A condition on a line may be meant for a sum, or for another of its constraints."""
        letters = self.reader.words.letters_in(condition)
        is_about_others = bool(letters) and self.indices.keys().isdisjoint(letters)
        return not is_about_others and condition.span not in self.reader.in_sums

    def table(self, body: e.Expr, name: str, span: Span) -> e.Table:
        ranges = tuple(each for each in self.ranges if isinstance(each, e.Interval))
        if self.domain().conditions or [each.step for each in ranges] != [1] * len(self.ranges):
            hint = "define it for i = 1..n, or write each case as a constraint of its own"
            raise QpdslError(f"{name} must be defined over whole ranges", span, hint)
        return e.Table(ranges, body, span=span)

    def in_written_order(self) -> tuple[e.Interval | e.Member, ...]:
        if len(self.ranges) < 2:
            return tuple(self.ranges)
        # A range that depends on another was bound after it, and must stay there.
        if any(map(free_indices, self.ranges)):
            return tuple(self.ranges)
        order = [letter for source in self.used for letter in source.ranges]

        def position(part: e.Interval | e.Member) -> int:
            letter = written(part.names[0])
            return order.index(letter) if letter in order else len(order)

        return tuple(sorted(self.ranges, key=position))


def upwards(part: e.Interval | e.Member) -> e.Interval | e.Member:
    """The order of a range matters only in a list."""
    if isinstance(part, e.Interval) and part.step == -1 and part.last != OPEN:
        return e.Interval(part.name, part.last, part.first)
    return part


def condition_of(reader: Reader, said: t.Relation) -> e.Condition:
    left, right = said.operands
    if said.operators[0] in ("in", "not in"):
        return e.Condition(reader.read(left), said.operators[0], members_of(reader, right))
    return e.Condition(reader.read(left), said.operators[0], reader.read(right))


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
            return rising(names[0], reader.read(first), reader.read(last), among.span)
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
    first, last = before[0], after[-1] if after else OPEN
    if step < 0 and after:
        return e.Interval(name, first, last, step)
    return rising(name, first, last, span)._replace(step=step)


def rising(name: str, first: e.Expr, last: e.Expr, span: Span) -> e.Interval:
    if OPEN not in (first, last) and (step_between(first, last) or 0) < 0:
        raise QpdslError("this range runs backwards", span, "write the smaller limit first")
    return e.Interval(name, first, last)


def step_between(a: e.Expr, b: e.Expr) -> int | None:
    """b − a, if that is a whole number whatever the data."""
    gap = Affine.of(b) - Affine.of(a)
    return None if gap.weights or gap.constant.denominator > 1 else int(gap.constant)
