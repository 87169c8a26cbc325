"""Clauses as constraints, each read inside a frame of its own indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.walk import children
from qpdsl.resolve.forms import OPERATORS, core_name, covering, nodes, operands_of, terms_of
from qpdsl.resolve.names.clauses import Clause, Lines
from qpdsl.resolve.names.quantifiers import Quantifier, Range, compares_an_index
from qpdsl.resolve.reading import ellipses
from qpdsl.resolve.reading.chains import read_chain
from qpdsl.resolve.reading.emitter import Emitter
from qpdsl.resolve.reading.frames import Frame
from qpdsl.resolve.reading.lists import Subjects, boxed, refuse_lost_comma, subjects_of, unpacked
from qpdsl.resolve.reading.operators import is_call, is_quantifier
from qpdsl.resolve.reading.products import Factor, factors_in
from qpdsl.resolve.reading.sets import restrict

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


def read_line(reader: Reader, clauses: list[Clause]) -> None:
    own = clauses[0].quantifiers if len(clauses) == 1 else ()
    reader.range_beside = own[0] if own else Quantifier()
    waiting = [unpacked(reader, clause) for clause in reversed(clauses)]
    while waiting:
        clause = waiting.pop()
        if waiting:
            refuse_lost_comma(reader, clause, waiting[-1])
        if subject_of(clause) == "variables" and not reader.words.is_taken("variables"):
            reader.on_all_variables.append(clause)
        elif waiting and is_continued(clause, waiting[-1]):
            read_run(reader, clause, waiting.pop())
        elif waiting and (box := boxed(reader, clause, waiting[-1])):
            waiting.pop()
            read_clause(reader, *box)
        elif clause.before or clause.after:
            read_clause(reader, clause, subjects_of(reader, clause))
        else:
            read_relation(reader, clause, clause.relation, None)
    reader.range_beside = Quantifier()


def read_idle_conditions(reader: Reader, quantifiers: Iterable[Quantifier]) -> None:
    """A condition that restricts no index describes the data, as `y_i ∈ {−1, 1}` does."""
    for condition in (each for said in quantifiers for each in said.conditions):
        if condition.span in reader.applied:
            continue
        if compares_an_index(condition, reader.words):
            raise restricts_nothing(condition.span)
        reader.applied.add(condition.span)
        read_relation(reader, Clause(condition, remark=True), condition, None)


def idle_ranges(reader: Reader, lines: Lines) -> dict[str, Range]:
    """The shared ranges that cover no constraint, and so can only be those of sums."""
    for stray in lines.strays:
        if reader.taken.isdisjoint(each.span for each in stray.ranges.values()):
            letter, first = next(iter(stray.ranges.items()))
            hint = f"write {letter} where it is meant, or put the range beside what it covers"
            raise QpdslError(f"no constraint here uses the index {letter}", first.span, hint)
    ranges = (pair for said in lines.shared for pair in said.ranges.items())
    idle = {k: each for k, each in ranges if each.is_limited and each.span not in reader.taken}
    for each in idle.values():
        if not each.is_whole:
            raise restricts_nothing(each.span)
    return {letter: each for letter, each in idle.items() if len(each.letters) == 1}


def restricts_nothing(span: Span) -> QpdslError:
    hint = "put it under the sum that it restricts"
    return QpdslError("this condition restricts nothing", span, hint)


def is_continued(clause: Clause, following: Clause) -> bool:
    """`x_1 ≥ 0, …, x_n ≥ 0`"""
    return not clause.before and [type(item) for item in following.before] == [t.Dots]


def read_run(reader: Reader, first: Clause, last: Clause) -> None:
    """Constraints that differ only in a count, on either side of an ellipsis."""
    dots, start, end = last.before[0].span, first.relation, last.relation
    unlike = QpdslError("the constraints beside this … must have the same <=, >= or =", dots)
    if not (isinstance(start, t.Relation) and isinstance(end, t.Relation)):
        raise unlike
    if start.operators != end.operators or not {"<=", ">=", "="}.issuperset(end.operators):
        raise unlike
    frame = Frame(reader, last.quantifiers, for_all=True)
    reader.frames = [frame]
    # The constraints before the first show the step, and those that do are part of the run.
    added = reader.draft.constraints
    alike = takewhile(lambda c: (c.relation,) == end.operators and not c.domain.ranges, added[::-1])
    earlier = [e.Array((each.left, each.right), ()) for each in alike][::-1]
    this, final = (e.Array(tuple(map(reader.read, each.operands)), ()) for each in (start, end))
    run = ellipses.pattern(reader, [*earlier, this], final, dots)
    del added[len(added) - run.count + 1 :]
    emit = Emitter(reader, last, frame, covering(start, end), run.interval)
    read_chain(emit, end, dict(enumerate(children(run.body))))
    reader.frames = []


def subject_of(clause: Clause) -> str | None:
    subject = operands_of(clause.relation)[0]
    return subject.text.lower() if isinstance(subject, t.Name) else None


def bound_all_variables(reader: Reader) -> None:
    """`all variables ≥ 0`, once it is known which they are."""
    for clause in reader.on_all_variables:
        symbols, said = reader.draft.symbols, clause.relation
        for name, symbol in list(symbols.items()):
            stem = reader.draft.stem(name)
            if isinstance(symbol, e.Variable) and (stem == name or stem not in symbols):
                reader.uses[name] += 1
                read_value(Emitter(reader, clause, Frame(reader), said.span, None), said, 0, symbol)


def read_clause(reader: Reader, clause: Clause, subjects: Subjects) -> None:
    position, items = subjects
    span = (
        min(clause.relation.span[0], items[0].span[0]),
        max(clause.relation.span[1], items[-1].span[1]),
    )
    relation = replace(clause.relation, span=span)
    # The items around an ellipsis are read together, and any other by itself.
    dotted = any(isinstance(item, t.Dots) for item in items)
    for group in [items] if dotted else [[item] for item in items]:
        read_relation(reader, clause, relation, (position, group))


def read_relation(
    reader: Reader, clause: Clause, relation: t.Relation | t.Property, subjects: Subjects | None
) -> None:
    frame = Frame(reader, clause.quantifiers, for_all=True)
    operands = operands_of(relation)
    survey = reader.words.survey
    if survey.subscripts or survey.bound or not survey.names.isdisjoint(OPERATORS):
        frame.outer = {each for side in operands if side for each in outside_sums(reader, side)}
    reader.frames = [frame]
    position, items = subjects or (0, ())
    for value, interval in ellipses.runs_in(reader, items) if subjects else [(None, None)]:
        emit = Emitter(reader, clause, frame, relation.span, interval)
        read_value(emit, relation, position, value)
    reader.frames = []


def read_value(
    emit: Emitter, relation: t.Relation | t.Property, position: int, value: e.Expr | None
) -> None:
    """A relation, with `value` in the place of one operand if it is given."""
    if isinstance(relation, t.Property) or relation.operators[0] in ("in", "not in"):
        restrict(emit, relation, value)
    else:
        read_chain(emit, relation, {position: value} if value else {})


def outside_sums(reader: Reader, side: t.Expr) -> Iterator[str]:
    """The subscripts of a side that no Σ before them can bind. A sum in brackets ends with them."""
    summed: set[str] = set()
    for term in terms_of(side):
        factors = factors_in(reader, term)
        while factors:
            factor, *factors = factors
            if factors and is_closed_call(factor, factors[0]):
                del factors[0]
            elif factor.name not in OPERATORS:
                yield from (x for x in unsummed_letters(reader, factor.whole) if x not in summed)
            elif letters := letters_under(reader, factor.postfixes):
                summed.update(letters)
            else:
                return  # A bare Σ may bind any.


def unsummed_letters(reader: Reader, factor: t.Expr) -> list[str]:
    inside = list(nodes(factor))
    if any(isinstance(node, t.Keyword) or core_name(node) in OPERATORS for node in inside):
        return []
    return letters_under(reader, inside)


def letters_under(reader: Reader, parts: Iterable[t.Item]) -> list[str]:
    under = (item for node in parts if isinstance(node, t.Subscript) for item in node.items)
    return reader.words.letters_in(*under)


def is_closed_call(head: Factor, following: Factor) -> bool:
    group = following.core
    if head.name not in OPERATORS or head.postfixes or not isinstance(group, t.Group):
        return False
    return not is_quantifier(group.items) and is_call(head, following, group, OPERATORS[head.name])
