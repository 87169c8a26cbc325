"""The variables that a statement names outright, under `min` or in `f(x, y) =`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import REALS, called, core_name, names_in, peeled
from qpdsl.resolve.given import Supplied
from qpdsl.resolve.names.spelling import Spelling, spelled, spelling_of
from qpdsl.resolve.names.vocabulary import Vocabulary, stem_of
from qpdsl.syntax.spellings import GREEK

SLACKS = frozenset({"xi", "zeta"})


def declare(items: Sequence[t.Item], words: Vocabulary, given: Supplied) -> list[t.Line]:
    """Names the variables in the list under `min`, and gives the constraints that stand there."""
    restricted, dotted = False, any(isinstance(item, t.Dots) for item in items)
    for item in items:
        restricted = restricted or isinstance(item, t.Keyword)
        for spelling in () if restricted or is_constraint(item, words) else subjects(item, words):
            name = spelling.stem if dotted else spelling.name
            if name in given.data:
                hint = f"leave {name} out of the data, or out of the list of variables"
                raise QpdslError(f"{name} is a variable, and has a value too", item.span, hint)
            words.declared[name] = None
    line = tuple(item for item in items if isinstance(item, t.Relation | t.Property))
    if not line:
        return []
    return [line if restricted else with_bounded(line, items, words)]


def with_bounded(line: t.Line, items: Sequence[t.Item], words: Vocabulary) -> t.Line:
    """The constraints under `min`, with the variables of the list that a bound covers too."""
    bounds = [item for item in line if not is_shape(item) and not is_constraint(item, words)]
    bare = [item for item in items[: items.index(line[-1])] if isinstance(item, t.Expr)]
    if not bare or not bounds:
        return line
    if len(line) == 1 and bounds_the_list(line[0], items, words):
        return tuple(items)
    if len(bounds) > 1 and items.index(bare[-1]) < items.index(bounds[0]):
        return line
    if len(bounds) == 1 and (slacks := slacks_at_the_end(items))[-1:] == bounds:
        return (*line[:-1], *slacks)
    hint = "list the variables under min, and put the bound among the constraints"
    raise QpdslError("this may bound one variable or the whole list", bounds[-1].span, hint)


def slacks_at_the_end(items: Sequence[t.Item]) -> list[t.Item]:
    """The `ξ, ξ* ≥ 0` of `w, b, ξ, ξ* ≥ 0`. Another Greek letter might be a slack too."""

    def letter(item: t.Item) -> str:
        return next((stem_of(name.text) for name in names_in(item)), "")

    others = list(dropwhile(lambda item: letter(item) in SLACKS, reversed(items)))
    slacks = list(items[len(others) :])
    is_plain = all(isinstance(item, t.Expr) for item in slacks[:-1])
    return slacks if is_plain and not any(letter(item) in GREEK for item in others) else []


def bounds_the_list(bound: t.Item, items: Sequence[t.Item], words: Vocabulary) -> bool:
    """`x, y ∈ [0, 1]`, and `x_1, x_2 ≥ 0`, whose variables are of one family."""
    if isinstance(bound, t.Relation) and isinstance(bound.operands[1], t.Group):
        return True
    names = (each.name for item in items for each in subjects(item, words))
    families = {re.sub(r"\d+", "#", name.partition("_")[0]) for name in names}
    return bound is items[-1] and len(families) == 1


def is_shape(item: t.Item) -> bool:
    """`x ∈ R^n`, which bounds nothing."""
    if not isinstance(item, t.Relation) or item.operators != ("in",):
        return False
    space, postfixes = peeled(item.operands[1])
    return core_name(space) in REALS and not any(isinstance(each, t.Marked) for each in postfixes)


def is_constraint(item: t.Item, words: Vocabulary) -> bool:
    """`x + y = 1` and `Ax ≤ b` restrict variables without naming them."""
    if not isinstance(item, t.Relation):
        return False
    side = next(iter(subject_sides(item)), None)
    if isinstance(side, t.Name):
        return len(words.pieces(side)) > 1
    return side is not None and isinstance(peeled(side)[0], t.Sum | t.Construct | t.Product)


def subject_sides(relation: t.Relation) -> Sequence[t.Expr]:
    return relation.operands[1:-1] or [side for side in relation.operands if names_in(side)][:1]


def subjects(item: t.Item, words: Vocabulary) -> Iterator[Spelling]:
    """The symbols that an item of a list of variables names."""
    match item:
        case t.Relation():
            for side in subject_sides(item):
                if not (isinstance(side, t.Name) and side.text in words.survey.bound):
                    yield from subjects(side, words)
        case t.Property(subject) if subject:
            yield from subjects(subject, words)
        case t.Subscript(t.Group() as listed) | t.Power(t.Subscript(t.Group() as listed)):
            yield from subjects(listed, words)
        case t.Group(_, items) | t.Product(items):
            for inner in items[:1] if called(item) else items:
                yield from subjects(inner, words)
        case t.Dots():
            return
        case _:
            core, postfixes = peeled(item) if isinstance(item, t.Expr) else (None, [])
            if not isinstance(core, t.Name):
                raise QpdslError("this is not a variable", item.span, "write min_{x, y}")
            glued = [piece.text for piece in words.pieces(core)] if len(core.text) == 2 else []
            if len(glued) == 2 and not postfixes and not words.valued.intersection(glued):
                yield from (spelled(t.Name(text, core.span), (), words) for text in glued)
            else:
                yield spelled(core, postfixes, words)


def declare_arguments(items: Sequence[t.Item], words: Vocabulary) -> None:
    """The arguments of f(x, y), but for those with values."""
    dotted = any(isinstance(item, t.Dots) for item in items)
    listed = (item for item in items if not isinstance(item, t.Keyword))
    for each in (each for item in listed for each in subjects(item, words)):
        name = each.stem if dotted else each.name
        # F(X) of x1 and x2
        if name.lower() in words.numbered and name not in words.numbered:
            name = name.lower()
        if name not in words.valued:
            words.declared[name] = None


def without_notation(line: t.Line, words: Vocabulary) -> t.Line:
    """`x = (x1, x2)` only says what x1 and x2 mean anyway."""
    kept: list[t.Item] = []
    for item in line:
        match item:
            case t.Relation((t.Name(stem) as whole, listed, *rest), ("=", *operators)):
                group = peeled(listed)[0]
                entries = group.items if isinstance(group, t.Group) else ()
                spellings = (spelling_of(i, words) for i in entries if not isinstance(i, t.Dots))
                first = spelling_of(entries[0], words) if len(entries) > 1 else None
                if first and first.numbers == (1,) and all(s and s.stem == stem for s in spellings):
                    if not rest:
                        continue
                    item = t.Relation((whole, *rest), tuple(operators), item.places[1:], item.span)
        kept.append(item)
    return tuple(kept)
