"""Functions at their arguments: built-in ones, those of `where`, kernels and feature maps."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.resolve.drafts import chain, transposed
from qpdsl.resolve.forms import factors_of, wrapped
from qpdsl.resolve.names.spelling import Spelling, spelled
from qpdsl.resolve.names.vocabulary import stem_of
from qpdsl.resolve.reading import brackets, products
from qpdsl.resolve.reading.norms import norm
from qpdsl.resolve.reading.symbols import filled
from qpdsl.syntax.spellings import GREEK
from qpdsl.wording import counted

if TYPE_CHECKING:
    from qpdsl.resolve.reading.products import Factor
    from qpdsl.resolve.reading.reader import Reader

FEATURE_MAP = re.compile(r"[pP]hi(?P<mark>(\d|_).*)?")
KERNELS = ("K", "k", "kappa")

IN_OTHER_WORDS: dict[str, tuple[int, Callable[..., e.Expr]]] = {
    "ln": (1, lambda span, x: e.Call("log", (x,), span=span)),
    "pos": (1, lambda span, x: e.Call("max", (e.ZERO, x), span=span)),
    "square": (1, lambda span, x: e.Power(x, e.TWO, span=span)),
    "sum_squares": (1, lambda span, x: e.Power(e.Norm(x, "2", span=span), e.TWO, span=span)),
    "quad_form": (2, lambda span, x, P: chain((transposed(x, span), P, x), " ", span)),
    "dot": (2, lambda span, u, v: chain((transposed(u, None), v), "·", span)),
    "transpose": (1, lambda span, x: transposed(x, span)),
    "diag": (1, lambda span, x: e.MatrixOp("diag", x, span=span)),
    "inv": (1, lambda span, x: e.MatrixOp("inverse", x, span=span)),
    "trace": (1, lambda span, x: e.Total("sum", e.MatrixOp("diag", x, span=span), span=span)),
}
"""The functions that are other ways to write something, and how many arguments each takes."""
IN_OTHER_WORDS["tr"] = IN_OTHER_WORDS["trace"]

FOREIGN = {
    "range": "subscripts count from 1: write i = 1..n",
    "mean": "write sum(a)/n, with a ∈ R^n",
    **dict.fromkeys(("len", "length"), "name the length, as in a ∈ R^n"),
}
"""Functions of other languages, and what to write for them."""


def call(reader: Reader, factors: Sequence[Factor]) -> tuple[e.Expr, int] | None:
    """The call with which some factors begin, if they do, and how many of them it takes."""
    if len(factors) < 2 or factors[1].joint not in ("", " "):
        return None
    head, following = factors[:2]
    assert isinstance(head.core, t.Name)
    spelling = spelled(head.core, head.postfixes, reader.words)
    known = spelling.name in reader.words.functions or reader.words.is_built_in(spelling.name)
    if spelling.stem in reader.arguments or (spelling.subscripts and not spelling.numbers):
        return None
    group, span = following.core, (head.span[0], following.core.span[1])
    if not isinstance(group, t.Group):
        if spelling.name not in (*e.FUNCTIONS, "ln") or not known:
            return None
        # sin x
        if len(factors) > 2 and factors[2].joint == "":
            raise QpdslError(f"how far does {spelling.name} reach?", span, "add brackets")
        value = built_in(reader, spelling.name, [wrapped(group, following.postfixes)], span)
        return brackets.carrying(reader, value, spelling.rest, span[0]), 2
    if spelling.name in reader.words.functions:
        value = reader.definitions.call(spelling.name, group.items, span)
    elif known:
        value = built_in(reader, spelling.name, group.items, span)
    elif group.bracket == "(" and (found := undefined(reader, spelling, following, group, span)):
        value = found
    else:
        return None
    return brackets.carrying(reader, value, [*spelling.rest, *following.postfixes], span[0]), 2


def built_in(reader: Reader, name: str, items: Sequence[t.Item], span: Span) -> e.Expr:
    match name, items:
        case "norm", [argument, *order]:
            return norm(reader, argument, order, span)
        case "norm1" | "norm2", [argument]:
            return norm(reader, argument, [t.Name(name[-1], span)], span)
        case "ones", [t.Number(1), size] | [size, t.Number(1)] | [size]:
            ones = filled(reader, "ones", [size])
            return ones if size is items[0] else transposed(ones, span)
        case "eye", [_]:
            return filled(reader, "identity", items)
        case "zeros", [_] | [_, _]:
            return e.ZERO
        case "diag", [_, _, *_]:
            return e.MatrixOp("diag", brackets.vector_of(reader, items, span), span=span)
    count, make = IN_OTHER_WORDS.get(name, (e.FUNCTIONS.get(name, 1), None))
    if len(items) != count:
        raise wrong_count(name, count or 1, len(items), span)
    arguments = tuple(map(reader.read, items))
    return make(span, *arguments) if make else e.Call(name, arguments, span=span)


def wrong_count(name: str, wanted: int, found: int, span: Span) -> QpdslError:
    return QpdslError(f"{name} takes {counted(wanted, 'argument')}, not {found}", span)


def undefined(
    reader: Reader, spelling: Spelling, following: Factor, group: t.Group, span: Span
) -> e.Expr | None:
    """What a name that is no function makes with brackets, unless that is a product."""
    words, name = reader.words, spelling.name
    feature = FEATURE_MAP.fullmatch(name)
    if feature and not words.is_taken(name) and is_sample(group.items):
        return feature_at(reader, name, feature["mark"] or "", group.items[0], span)
    if len(group.items) == 2 and not spelling.rest and all(is_sample([i]) for i in group.items):
        if words.is_array(name):
            return gram_entry(reader, name, group.items, span)
        if not following.joint and not words.is_taken(name):
            with reader.constants(f"an argument of {name}"):
                reader.draft.places.setdefault(name, spelling.span)
                reader.draft.absent.add(name)
                return e.Apply(name, tuple(map(reader.read, group.items)), span=span)
    stem = stem_of(name)
    word = len(stem) > 2 and "_" not in stem and stem not in GREEK
    like_function = word or (stem in "fgh" and isinstance(group.items[0], t.Name))
    if like_function and not (following.joint or spelling.rest or words.is_taken(name)):
        hint = f"define it, as in where {name}(u) = …, or write {name} * (…) for a product"
        raise QpdslError(f"there is no function {name}", spelling.span, FOREIGN.get(name, hint))
    return None


def is_sample(items: Sequence[t.Item]) -> bool:
    """Whether a list is one symbol, as `x_i`, `x[i]` and `z` are."""
    if len(items) != 1 or not isinstance(items[0], t.Expr):
        return False
    first, *rest = factors_of(items[0])
    named = isinstance(first, t.Name | t.Subscript | t.Marked | t.Power)
    return named and all(isinstance(each, t.Group) for each in rest)


def feature_at(reader: Reader, name: str, mark: str, item: t.Item, span: Span) -> e.Expr:
    candidates = [kernel + mark for kernel in KERNELS]
    defined = [each for each in candidates if each in reader.words.functions]
    kernel = reader.draft.kernels[name] = (defined or candidates)[0]
    reader.draft.places.setdefault(name, span)
    if defined:
        reader.definitions.kernel(kernel, span)
    elif kernel in reader.words.valued and not reader.definitions.value(kernel, span):
        reader.symbol(kernel, span)
    with reader.constants(f"the argument of {name}"):
        return e.Feature(name, reader.read(item), (), span=span)


def gram_entry(reader: Reader, name: str, items: Sequence[t.Item], span: Span) -> e.Expr:
    """K(x_i, x_j) of a matrix K is K_ij, and x needs no value."""
    subscripts = []
    for item in items:
        assert isinstance(item, t.Expr)
        sample = products.factors_in(reader, item)[0]
        core, words = sample.core, reader.words
        under = (
            spelled(core, sample.postfixes, words).subscripts if isinstance(core, t.Name) else ()
        )
        if len(under) != 1:
            hint = f"write {name}(x_i, x_j), or define {name}(u, v) by a formula"
            raise QpdslError(f"{name} is a matrix, and has values only at samples", item.span, hint)
        with reader.constants("a subscript"):
            subscripts.append(reader.read(under[0]))
    base = reader.definitions.value(name, span) or reader.symbol(name, span)
    return e.Entry(base, tuple(subscripts), span=span)


def infix_mod(reader: Reader, factors: Sequence[Factor]) -> int | None:
    """Where `mod` stands in `2i mod n`."""
    for position, factor in enumerate(factors[1:-1], 1):
        following = factors[position + 1].core
        prefix = isinstance(following, t.Group) and len(following.items) == 2
        if factor.name == "mod" and not prefix and reader.words.is_built_in("mod"):
            return position
    return None
