"""What a name stands for where it is written: an index, an argument, a definition or a symbol."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.walk import free_indices
from qpdsl.resolve.drafts import OPEN
from qpdsl.resolve.names.spelling import Spelling
from qpdsl.resolve.reading.ranges import interval_of

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


def named(reader: Reader, spelling: Spelling) -> e.Expr:
    words, (stem, subscripts, _, span) = reader.words, spelling
    name, numbers = spelling.name, spelling.numbers
    if numbers and name in reader.arguments:
        return reader.arguments[name]
    if stem in reader.arguments:
        return entry(reader, reader.arguments[stem], subscripts, span)
    if not subscripts and is_index(reader, stem):
        if stem in words.declared and not reader.constant_place:
            raise QpdslError(f"{stem} is a variable, and an index too", span, "rename the index")
        return reader.index(stem, span)
    if words.is_built_in(name) or name in words.functions:
        hint = f"write {stem}(…), or give the symbol another name"
        raise QpdslError(f"{stem} is a function, and has nothing to act on here", span, hint)
    if constant := customary(reader, spelling):
        return constant
    if numbers and (words.is_taken(name) or not words.is_array(stem)):
        reader.draft.members[name] = stem, numbers
        return reader.definitions.value(name, span) or reader.symbol(name, span, stem)
    if subscripts and (written_out := reader.definitions.entry(stem, subscripts, span)):
        return written_out
    base = reader.definitions.value(stem, span) or reader.symbol(stem, span)
    # One number given for C_i holds for every i.
    return base if stem in words.scalars else entry(reader, base, subscripts, span)


def is_index(reader: Reader, name: str) -> bool:
    """Outside a subscript, a letter is an index only where something makes it one."""
    if name not in reader.words.indices:
        return False
    if reader.is_bound(name) or name in reader.outside_sums:
        return True
    words = reader.words
    if name in words.survey.limits:
        return name in words.survey.bound and not words.is_taken(name)
    counting = reader.constant_place in ("a subscript", "a range", "a condition")
    return counting and name not in reader.outline.definitions


def customary(reader: Reader, spelling: Spelling) -> e.Expr | None:
    """π, the ones e, the identity I and Kronecker's δ."""
    standing, span = reader.standing, spelling.span
    match spelling.stem, spelling.subscripts:
        case "pi", () if standing.is_constant("pi"):
            return e.Call("pi", (), span=span)
        case "e", () if standing.e_is_ones:
            return e.Filled("ones", ())
        case "I", (() | (t.Name() | t.Number(),)) as size if standing.i_is_identity:
            if not spelling.numbers and reader.constant_place not in ("a range", "a condition"):
                return filled(reader, "identity", size)
        case "delta", (_, _) as pair if not spelling.numbers and standing.is_free("delta"):
            with reader.constants("a subscript"):
                return e.Call("delta", tuple(map(reader.read, pair)), span=span)
    return None


def filled(reader: Reader, kind: str, size: Sequence[t.Item]) -> e.Filled:
    """Ones or the identity, of a size that is given or is left to follow from its place."""
    with reader.constants("a size"):
        shape = tuple(e.Axis(e.ONE, reader.read(item)) for item in size)
    if any(free_indices(axis.last) for axis in shape):
        raise QpdslError("a size cannot depend on an index", size[0].span, "leave the size out")
    return e.Filled("ones", shape) if kind == "ones" else e.Filled("identity", shape * 2)


def entry(reader: Reader, base: e.Expr, items: Sequence[t.Item], span: Span) -> e.Expr:
    """An entry, or with a range or a colon among the subscripts, a table of entries."""
    if not items:
        return base
    slices: list[e.Interval] = []
    subscripts = [subscript(reader, item, slices) for item in items]
    while slices and isinstance(items[len(subscripts) - 1], t.Keyword):
        slices.pop()
        subscripts.pop()
    if isinstance(base, e.Entry):
        subscripts, base = [*base.subscripts, *subscripts], base.base
    found = e.Entry(base, tuple(subscripts), span=span) if subscripts else base
    return e.Table(tuple(slices), found, span=span) if slices else found


def subscript(reader: Reader, item: t.Item, slices: list[e.Interval]) -> e.Expr:
    with reader.constants("a subscript"):
        if not isinstance(item, t.Range | t.Keyword):
            return reader.read(item)
        name = reader.fresh("k", item.span)
        whole = isinstance(item, t.Keyword)
        slices.append(e.Interval(name, OPEN, OPEN) if whole else interval_of(reader, name, [item]))
        return e.Index(name)
