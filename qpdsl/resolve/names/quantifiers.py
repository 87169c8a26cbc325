"""The list under a sum or beside a constraint, sorted into ranges and conditions."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import tree as t
from qpdsl.ir.nodes import node
from qpdsl.resolve.forms import covering, terms_of
from qpdsl.resolve.names.survey import bound_by, letters_of
from qpdsl.resolve.names.vocabulary import Vocabulary
from qpdsl.wording import listed

TURNED: dict[t.Operator, t.Operator] = {">=": "<=", ">": "<"}


@node
class Range:
    """What is said of one index, or of a pair `(i, j) ∈ E`. It may be nothing but its name."""

    letters: tuple[str, ...]
    span: Span
    first: t.Expr | None = None
    last: t.Expr | None = None
    values: tuple[t.Item, ...] = ()
    """The list after `=`, or the one set after `∈`."""
    member: bool = False

    @property
    def is_limited(self) -> bool:
        return bool(self.values or self.first or self.last)

    @property
    def is_whole(self) -> bool:
        """`i > 1` is not: it may only narrow a range that is given elsewhere."""
        return bool(self.values or (self.first and self.last))

    def limits(self) -> list[t.Relation]:
        """Its limits as conditions."""
        index, span = t.Name(self.letters[0], self.span, True), self.span
        pairs = ((self.first, index), (index, self.last))
        return [
            t.Relation((low, high), ("<=",), (span,), span) for low, high in pairs if low and high
        ]


@dataclass
class Quantifier:
    ranges: dict[str, Range] = field(default_factory=dict)
    conditions: list[t.Relation] = field(default_factory=list)

    def add(self, found: Range) -> None:
        self.ranges.update(dict.fromkeys(found.letters, found))

    def settle(self, found: Range) -> None:
        """Gives some indices their range. Any limits that they had narrow it."""
        for letter in found.letters:
            self.conditions += self.ranges[letter].limits() if letter in self.ranges else []
        self.add(found)

    def is_settled(self, letter: str) -> bool:
        found = self.ranges.get(letter)
        return found is not None and bool(found.values)


def quantifier(
    items: Sequence[t.Item],
    words: Vocabulary,
    outer: Collection[str] = (),
    in_use: Collection[str] = (),
) -> Quantifier:
    """`outer` are the indices that have a meaning already, which a comparison does not bind.

    Those that are not `in_use` only have a range nearby, and are bound if no other can be.
    """
    found, waiting, position = Quantifier(), list[Range](), 0
    items = shared_ends(items, words)
    while position < len(items):
        item = items[position]
        position += 1
        if isinstance(item, t.Keyword) and item.word != "or":
            waiting = []
        elif not isinstance(item, t.Relation):
            waiting += bare_ranges(item, found)
        elif gives_values(item, found, words):
            more = continuation(items[position:], words) if item.operators == ("=",) else []
            position += len(more)
            refuse_lost_overline(item, more)
            letters, values = bound_by(item.operands[0]), (item.operands[1], *more)
            member = item.operators == ("in",)
            together = member or isinstance(item.operands[0], t.Group)
            groups = [tuple(letters)] if together else [(letter,) for letter in letters]
            for group in (*(each.letters for each in waiting), *groups):
                found.settle(Range(group, item.span, values=values, member=member))
            waiting = []
        else:
            refuse_second_range(items[:position], found, words)
            compare(item, compared_letters(item, found, words, outer, in_use), found, words)
            waiting = []
    return found


def bare_ranges(item: t.Item, found: Quantifier) -> list[Range]:
    if not bound_by(item):
        raise QpdslError(
            "this is neither an index, a range nor a condition",
            item.span,
            "write ranges as i = 1..n or i ∈ I, and conditions as i ≠ j; join them by commas",
        )
    ranges = [Range((each,), item.span) for each in bound_by(item) if each not in found.ranges]
    for each in ranges:
        found.add(each)
    return ranges


def gives_values(item: t.Relation, found: Quantifier, words: Vocabulary) -> bool:
    letters = bound_by(item.operands[0])
    fresh = all(each in words.indices and not found.is_settled(each) for each in letters)
    return item.operators in (("=",), ("in",)) and bool(letters) and fresh


def refuse_second_range(items: Sequence[t.Item], found: Quantifier, words: Vocabulary) -> None:
    """`i = 1..3 and i = 5` would leave no i at all. After `if`, it is surely a condition."""
    match items:
        case [*_, t.Keyword("with"), _]:
            return
        case [*_, t.Relation((t.Name(letter), value), ("=",)) as item]:
            if found.is_settled(letter) and not words.letters_in(value):
                hint = f"write one set, as in {letter} ∈ {{1, 2, 5}}, or put if before a condition"
                raise QpdslError(f"{letter} has two ranges", item.span, hint)


def refuse_lost_overline(item: t.Relation, more: Sequence[t.Item]) -> None:
    """`j = 1, n` and `j = 1,4` are what a paste leaves of a range under a bar."""
    match item.operands[1], more:
        case t.Number(1) as first, [t.Number() | t.Name() as last] if last.text != "2":
            if isinstance(last, t.Name) or last.span[0] == first.span[1] + 1:
                hint = f"write 1..{last.text} for all between, or ∈ {{1, {last.text}}} for the two"
                raise QpdslError("this range has two readings", covering(item, last), hint)


def continuation(items: Sequence[t.Item], words: Vocabulary) -> list[t.Item]:
    """The `2, …, n` after `i = 1`. In `j = 1, …, i` the last is an index too."""
    more: list[t.Item] = []
    for item in items:
        index = bool(letters_of(item)) and set(letters_of(item)) <= words.indices
        after_dots = bool(more) and isinstance(more[-1], t.Dots)
        if not isinstance(item, t.Expr) or (index and not after_dots):
            break
        more.append(item)
    return more


def shared_ends(items: Sequence[t.Item], words: Vocabulary) -> list[t.Item]:
    """`1 ≤ i, j ≤ n` as `1 ≤ i ≤ n, 1 ≤ j ≤ n`."""
    joined = list(items)
    for position, pair in enumerate(pairwise(items)):
        match pair:
            case (
                t.Relation((low, t.Name() as i), ("<=" | "<",)) as left,
                t.Relation((t.Name() as j, high), ("<=" | "<",)) as right,
            ) if {i.text, j.text} <= words.indices and not words.letters_in(low, high):
                both = replace(left, operators=left.operators + right.operators)
                joined[position : position + 2] = [
                    replace(both, operands=(low, each, high)) for each in (i, j)
                ]
    return joined


def compared_letters(
    item: t.Relation,
    found: Quantifier,
    words: Vocabulary,
    outer: Collection[str],
    in_use: Collection[str],
) -> list[str]:
    """The indices of a comparison that its quantifier binds."""
    letters = words.letters_in(item)
    own = [each for each in letters if each in found.ranges or each not in outer]
    if own or found.ranges:
        return own
    if not letters:
        hint = "name one, as in Σ_{i: C > 0}"
        raise QpdslError("this condition is not on an index", item.span, hint)
    spare = [each for each in letters if each not in in_use]
    # Σ_{j<i} is over j, but Σ_{i<j} may be over either or both.
    if not spare or (len(spare) > 1 and spare == sorted(spare)):
        raise bound_outside(letters, item.span)
    return spare[:1]


def bound_outside(letters: Sequence[str], span: Span) -> QpdslError:
    verb = "have" if len(letters) > 1 else "has"
    hint = (
        "to restrict the outer index, put the condition beside it, as in Σ_{i: y_i = 1}; "
        "for a sum of its own, use another letter"
    )
    return QpdslError(
        f"{listed(letters, last=' and ')} {verb} a meaning outside this sum", span, hint
    )


def compare(item: t.Relation, own: Sequence[str], found: Quantifier, words: Vocabulary) -> None:
    """A comparison of an index with what is fixed is a limit. Any other is a condition."""
    for letter in own:
        found.ranges.setdefault(letter, Range((letter,), item.span))
    operands, operators = item.operands, item.operators
    if set(operators) <= TURNED.keys():
        operands, operators = operands[::-1], tuple(TURNED[each] for each in operators[::-1])
    rising = set(operators) <= {"<=", "<"}

    def index_at(position: int) -> Range | None:
        side = operands[position]
        name = side.text if isinstance(side, t.Name) else ""
        return found.ranges[name] if name in own and not found.is_settled(name) else None

    def is_fixed(position: int) -> bool:
        return set(own).isdisjoint(words.letters_in(operands[position]))

    for left, operator in enumerate(operators):
        above = [k for k in range(left + 1, len(operands)) if index_at(k)]
        below = [k for k in range(left + 1) if index_at(k)]
        if rising and is_fixed(left) and left + 1 in above:
            for k in above:
                limit(found, index_at(k), "first", operands[left], operator)
        elif rising and is_fixed(left + 1) and left in below:
            for k in below:
                limit(found, index_at(k), "last", operands[left + 1], operator)
        else:
            found.conditions.append(
                t.Relation(operands[left : left + 2], (operator,), (item.span,), item.span)
            )


def compares_an_index(condition: t.Relation, words: Vocabulary) -> bool:
    """`i ≠ j` and `i + j ≤ n` do, and `y_i = 1` does not."""
    terms = (term for side in condition.operands for term in terms_of(side))
    return any(words.indices.intersection(letters_of(term)) for term in terms)


def limit(found: Quantifier, old: Range | None, end: str, value: t.Expr, operator: str) -> None:
    assert old
    if getattr(old, end):
        raise QpdslError(f"{old.letters[0]} has two limits on one side", value.span, "keep one")
    inward = 1 if end == "first" else -1
    if operator == "<" and isinstance(value, t.Number):
        value = replace(value, value=value.value + inward)
    elif operator == "<":
        value = t.Sum((value, t.Number(Fraction(1), "1", value.span)), (1, inward), value.span)
    found.add(replace(old, first=value) if end == "first" else replace(old, last=value))
