"""The indices of one sum or one constraint, each bound when it is first needed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, takewhile
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.walk import free_indices
from qpdsl.resolve.names.quantifiers import Quantifier, Range
from qpdsl.resolve.reading.ranges import members_of, range_of, upwards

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
            self.ranges.append(found := range_of(reader, names, said))
            if len(found.names) < len(names):
                hint = f"write {', '.join(said.letters)} = … without brackets, or list the pairs"
                raise QpdslError("this range has one number for several indices", said.span, hint)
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
            letter = e.written(part.names[0])
            return order.index(letter) if letter in order else len(order)

        return tuple(sorted(self.ranges, key=position))


def condition_of(reader: Reader, said: t.Relation) -> e.Condition:
    left, right = said.operands
    if said.operators[0] in ("in", "not in"):
        return e.Condition(reader.read(left), said.operators[0], members_of(reader, right))
    return e.Condition(reader.read(left), said.operators[0], reader.read(right))
