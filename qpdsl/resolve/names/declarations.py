"""The variables that a statement names outright, under `min` or in `f(x, y) =`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import called, names_in, peeled
from qpdsl.resolve.given import Supplied
from qpdsl.resolve.names.spelling import Spelling, spelled, spelling_of
from qpdsl.resolve.names.vocabulary import Vocabulary


def declare(items: Sequence[t.Item], words: Vocabulary, given: Supplied) -> list[t.Line]:
    """Names the variables in the list under `min`, and gives the constraints that stand there."""
    restricted = False
    for item in items:
        restricted = restricted or isinstance(item, t.Keyword)
        for spelling in () if restricted else subjects(item, words):
            name = spelling.stem if any(isinstance(i, t.Dots) for i in items) else spelling.name
            if name in given.data:
                hint = f"leave {name} out of the data, or out of the list of variables"
                raise QpdslError(f"{name} is a variable, and has a value too", item.span, hint)
            words.declared[name] = None
    line = [item for item in items if isinstance(item, t.Relation | t.Property)]
    if not line:
        return []
    # In min_{x, y ≥ 0} the bound is on both, and in min_{w, b, ξ ≥ 0} it is on ξ alone.
    membership = isinstance(line[0], t.Relation) and line[0].operators == ("in",)
    bare = items[: items.index(line[0])]
    if bare and not restricted and not membership and len(line) == 1:
        hint = "list the variables under min, and put the bound among the constraints"
        raise QpdslError("this may bound one variable or the whole list", line[0].span, hint)
    return [(item,) for item in line] if not restricted else [tuple(line)]


def subjects(item: t.Item, words: Vocabulary) -> Iterator[Spelling]:
    """The symbols that an item of a list of variables names."""
    match item:
        case t.Relation(operands):
            sides = operands[1:-1] or [side for side in operands if names_in(side)][:1]
            if not (isinstance(sides[0], t.Name) and sides[0].text in words.survey.bound):
                for side in sides:
                    yield from subjects(side, words)
        case t.Property(subject) if subject:
            yield from subjects(subject, words)
        case t.Subscript(t.Group(_, items)) | t.Group(_, items) | t.Product(items):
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
