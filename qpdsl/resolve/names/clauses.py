"""The lines of a statement as clauses: each relation, with the ranges that cover it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import REALS, core_name, covering, names_in, nodes, unlabelled
from qpdsl.resolve.names.outline import Outline
from qpdsl.resolve.names.quantifiers import Quantifier, quantifier
from qpdsl.resolve.names.spelling import spelling_of
from qpdsl.resolve.names.survey import bound_by, letters_of
from qpdsl.resolve.names.vocabulary import Vocabulary, stem_of

CONDITIONAL = re.compile(r"\b(if|when|whenever)\b", re.IGNORECASE)


class Clause(NamedTuple):
    """A relation, and the lists beside it: `x1, x2 ≥ 0` or `0 ≤ x1, x2 ≤ 5`."""

    relation: t.Relation | t.Property
    before: Sequence[t.Item] = ()
    after: Sequence[t.Item] = ()
    label: str | None = None
    quantifiers: Sequence[Quantifier] = ()
    """Those that may cover it, the nearest first."""
    remark: bool = False
    """Whether it stands after `where`."""


@dataclass(eq=False, repr=False)
class Segment:
    """Some constraints, and the ranges that follow them."""

    items: list[t.Item] = field(default_factory=list)
    ranges: list[t.Item] = field(default_factory=list)
    label: str | None = None
    leads_on: bool = False
    """Whether a colon follows the ranges, so that they cover the rest of the line too."""


class Lines(NamedTuple):
    clauses: list[list[Clause]]
    shared: list[Quantifier]
    """The ranges that belong to no one line."""
    strays: list[Quantifier]
    """The ranges beside constraints that use none of them, and have some other subscript."""


def lines_of(outline: Outline) -> Lines:
    """The clauses of each line, with the ranges that may cover them."""
    words, first_remark = outline.words, len(outline.lines) - outline.remarks
    lines = [segments_of(line, outline) for line in outline.lines]
    said = [[quantifier(each.ranges, words) for each in line if each.ranges] for line in lines]
    shared: dict[int, list[Quantifier]] = {}
    strays: list[Quantifier] = []
    for number, (line, own) in enumerate(zip(lines, said, strict=True)):
        if own and not any(segment.items for segment in line):
            shared[number] = own
        elif own:
            shared[number], unused = spare_ranges(line, own, words)
            strays += unused if number < first_remark else []
    shared = {number: each for number, each in shared.items() if each}

    clauses = []
    for number, line in enumerate(lines):
        # A shared range covers the constraints above it, or else those below.
        nearest = [k for k in shared if k >= number] + [k for k in reversed(shared) if k < number]
        others = [each for k in nearest for each in shared[k]]
        clauses.append(
            [
                Clause(*each[:3], each.label or segment.label, quantifiers, number >= first_remark)
                for segment, quantifiers in covered(line, said[number], others)
                for each in grouped(segment.items)
            ]
        )
    return Lines(clauses, [each for group in shared.values() for each in group], strays)


def spare_ranges(
    line: Sequence[Segment], own: list[Quantifier], words: Vocabulary
) -> tuple[list[Quantifier], list[Quantifier]]:
    """What a line leaves for the others, as `x_j ≥ 0, i = 1..m, j = 1..n` does, and its strays."""
    items = [item for segment in line for item in segment.items]
    used = set(words.letters_in(*items))
    unranged = used.difference(*(said.ranges for said in own))
    spare, strays = list[Quantifier](), list[Quantifier]()
    for said in own:
        ranges = {
            letter: each
            for letter, each in said.ranges.items()
            if each.is_limited and used.isdisjoint(each.letters)
        }
        conditions = [each for each in said.conditions if used.isdisjoint(words.letters_in(each))]
        is_stray = used.isdisjoint(said.ranges)
        if ranges and is_stray and may_be_misspelt(items, words):
            strays.append(said)
        # In x_j ≥ 0, i = 1..n the range is misspelt, and not meant for another line.
        if ranges and not (is_stray and unranged):
            spare.append(Quantifier(ranges, conditions))
    return spare, strays


def may_be_misspelt(items: Sequence[t.Item], words: Vocabulary) -> bool:
    """Whether a subscript may be meant as an index. None of `x ≥ 0` or of `x1, x2 ≥ 0` is."""
    spellings = (spelling_of(node, words) for item in items for node in nodes(item))
    numbers = {each.numbers for each in spellings if each and each.subscripts}
    return None in numbers or len(numbers) == 1


def covered(
    line: Sequence[Segment], own: list[Quantifier], shared: list[Quantifier]
) -> Iterator[tuple[Segment, list[Quantifier]]]:
    """Each segment with its own range, those after it, those that lead to it, and the shared."""
    leading: list[Quantifier] = []
    for position, segment in enumerate(line):
        # Only the last segment can lack ranges, so `own` goes with the segments.
        found = own[position:] + leading + shared
        # The first in the list is always the segment's own.
        yield segment, [Quantifier(), *found] if found and not segment.ranges else found
        if segment.leads_on or not segment.items:
            leading = own[position : position + 1] + leading


def range_after_objective(outline: Outline) -> Quantifier:
    """The range of `min Σ x_i², i = 1..n`."""
    end = outline.body.span[1]
    for line in outline.lines:
        if line[0].span[0] >= end:
            if "\n" in outline.source.text[end : line[0].span[0]]:
                break
            first = segments_of(line, outline)[0]
            return Quantifier() if first.items else quantifier(first.ranges, outline.words)
    return Quantifier()


def segments_of(line: t.Line, outline: Outline) -> list[Segment]:
    words, segments, conditional = outline.words, [Segment()], None
    for position, labelled in enumerate(line):
        item, last = unlabelled(labelled), segments[-1]
        if isinstance(item, t.Keyword):
            conditional = item if item.word == "with" and last.items else None
            following = line[position + 1 : position + 2]
            if item.word != "or" and any(is_range(i, last, conditional, words) for i in following):
                last.ranges.append(item)
            else:
                refuse_logic(item, last.items, following, outline)
        elif is_range(item, last, conditional, words):
            last.ranges.append(item)
            last.label = getattr(labelled, "label", last.label)
        elif last.ranges:
            last.leads_on = outline.source.text[slice(*line[position - 1].span)] == ":"
            segments.append(Segment([labelled]))
            conditional = None
        else:
            last.items.append(labelled)
    return segments


def refuse_logic(
    keyword: t.Keyword, before: Sequence[t.Item], after: Sequence[t.Item], outline: Outline
) -> None:
    """A word that starts no range may join two constraints as "and" does, and in no other way."""
    words, written = outline.words, outline.source.text[slice(*keyword.span)]
    if keyword.word == "or":
        hint = "solve each alternative as a problem of its own"
        raise QpdslError("a choice between constraints is not convex", keyword.span, hint)
    if before and CONDITIONAL.search(written):
        hint = "a condition may test indices and their data, as in if y_i = 1"
        raise QpdslError("this condition is not on an index", keyword.span, hint)
    if before and keyword.word == "for" and not words.letters_in(*after):
        ranged = {name for item in after for name in unknowns_in(item, words)}
        constrained = {name for item in before for name in unknowns_in(item, words)}
        if ranged & constrained and ranged.isdisjoint(unknowns_in(outline.body, words)):
            hint = (
                "state the worst case as a constraint, or write a comma if this bounds a variable"
            )
            raise QpdslError("only an index can be ranged over", keyword.span, hint)


def is_range(
    labelled: t.Item, segment: Segment, conditional: t.Keyword | None, words: Vocabulary
) -> bool:
    """Whether an item belongs to a range or a condition, and not to a constraint."""
    item = unlabelled(labelled)
    if not isinstance(item, t.Relation):
        if (letters := letters_of(item)) and all(is_index(each, words) for each in letters):
            return True
        return bool(segment.ranges) and isinstance(item, t.Expr) and not unknowns_in(item, words)
    if not words.survey.bound and not words.survey.subscripts:
        return False
    sides = item.operands
    indexed = [
        side for side in sides if (ls := bound_by(side)) and all(is_index(i, words) for i in ls)
    ]
    if indexed and (sides[0] is indexed[0] and item.operators[0] in ("in", "not in")):
        return True
    unknowns = unknowns_in(item, words)
    if not any(is_index(letter, words) for letter in words.letters_in(item)):
        return False
    if not unknowns:
        shape = item.operators == ("in",) and core_name(sides[1]) in REALS
        qualifies = conditional or any(unknowns_in(each, words) for each in segment.items)
        return bool(indexed or (qualifies and not shape))
    if words.declared:
        return False
    if indexed and not any(isinstance(side, t.Subscript | t.Product) for side in sides):
        return sides[0] is indexed[0] or len(sides) > 2
    if not conditional:
        return False
    return unknowns.isdisjoint(name.text for name in names_in(*segment.items))


def is_index(letter: str, words: Vocabulary) -> bool:
    """A letter that is never written in a subscript, nor bound, is no index: `k ≥ 0`."""
    used = letter in words.survey.bound or letter in words.in_subscripts
    return used and letter in words.indices and letter not in words.declared


def unknowns_in(item: t.Item, words: Vocabulary) -> set[str]:
    """The names in an item that may be variables."""
    found = marked_data(item, words) - words.valued
    for name in names_in(item):
        if words.subscript_parts("", name.text) and name.text not in words.declared:
            continue
        found.update(piece.text for piece in words.pieces(name) if may_vary(piece.text, words))
    return found


def may_vary(text: str, words: Vocabulary) -> bool:
    if words.declared:
        stem = stem_of(text)
        is_named = any(each.partition("_")[0] in (text, stem) for each in words.declared)
        return is_named or (text in words.formulas and text not in words.survey.limits)
    is_fixed = text in words.survey.limits or words.is_built_in(text)
    return not is_fixed and (text not in words.valued or text in words.formulas)


def marked_data(item: t.Item, words: Vocabulary) -> set[str]:
    """The symbols such as ŷ, where y has a value."""
    if t.Marked not in words.survey.kinds or words.declared:
        return set()
    marked = (node for node in nodes(item) if isinstance(node, t.Marked))
    spellings = (spelling_of(node, words) for node in marked if core_name(node) in words.valued)
    return {each.stem for each in spellings if each}


def grouped(items: Sequence[t.Item]) -> list[Clause]:
    """Each relation takes the bare items before it. Those at the end go to the last."""
    clauses, waiting, label = list[Clause](), list[t.Item](), None
    for labelled in items:
        item, label = unlabelled(labelled), getattr(labelled, "label", label)
        if isinstance(item, t.Relation | t.Property):
            clauses.append(Clause(item, waiting, (), label))
            waiting, label = [], None
        else:
            waiting.append(item)
    if waiting and not clauses:
        raise no_relation(waiting)
    if waiting:
        clauses[-1] = clauses[-1]._replace(after=waiting, label=clauses[-1].label or label)
    return clauses


def no_relation(items: Sequence[t.Item]) -> QpdslError:
    span = covering(items[0], items[-1])
    return QpdslError("this constraint has no relation", span, "it needs <=, >= or =")
