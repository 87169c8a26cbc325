"""`x ∈ R^n`, `x ∈ [0, 5]` and `x non-negative`, as shapes and bounds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.walk import has_variables
from qpdsl.resolve.drafts import Declaration
from qpdsl.resolve.forms import REALS, core_name, infinity, peeled, unbracketed
from qpdsl.resolve.reading.ranges import members_of
from qpdsl.syntax.foreign import not_continuous

if TYPE_CHECKING:
    from qpdsl.resolve.reading.emitter import Emitter

SIGNS: dict[str, t.Operator] = {
    **{"nonnegative": ">=", "nonpositive": "<=", "positive": ">", "negative": "<"},
    **{"plus": ">=", "minus": "<="},
}


def restrict(emit: Emitter, said: t.Relation | t.Property, subject: e.Expr | None) -> None:
    """`subject` is an item of the list that stands before the relation, if there is one."""
    reader = emit.reader
    if isinstance(said, t.Relation):
        if len(said.operands) > 2:
            raise QpdslError("∈ cannot stand in a chain", said.places[0], "write two constraints")
        subject = subject or reader.read(said.operands[0])
        belong(emit, subject, reader.set_named(said.operands[1]), said)
        return
    subject = subject or (reader.read(said.subject) if said.subject else None)
    if said.quality in ("integer", "binary"):
        if not subject or has_variables(subject):
            raise not_continuous(said.span)
    elif not subject:
        raise QpdslError(f"what is {said.quality}?", said.span, "name the variables before it")
    elif said.quality in SIGNS:
        emit(subject, SIGNS[said.quality], e.ZERO, said.span)
    elif isinstance(subject, e.Variable):
        # To call a symbol free is to say that it is a variable.
        reader.uses[subject.name] += 1


def belong(emit: Emitter, subject: e.Expr, among: t.Expr, said: t.Relation) -> None:
    core, sets, (operator,) = peeled(among)[0], crossed(among), said.operators
    is_real = isinstance(core, t.Name) and core.text in REALS
    is_interval = isinstance(core, t.Group) and core.bracket != "{" and len(core.items) == 2
    if operator == "in" and (is_real or is_interval):
        lie_in_box(emit, subject, among, said)
    elif operator == "in" and isinstance(subject, e.Array) and len(subject.entries) == len(sets):
        # (x, y) ∈ [0, 1] × R
        for entry, own in zip(subject.entries, sets, strict=True):
            belong(emit, entry, own, said)
    elif has_variables(subject):
        raise not_continuous(among.span) if is_discrete(core) else unknown_set(among.span)
    elif isinstance(among, t.Group):
        emit(subject, operator, members_of(emit.reader, among), said.places[0])


def lie_in_box(emit: Emitter, subject: e.Expr, box: t.Expr, said: t.Relation) -> None:
    """The reals or an interval, with a power that gives the shape and a mark that gives a sign."""
    reader, (core, postfixes) = emit.reader, peeled(box)
    with reader.constants("a size"):
        exponents = [each.exponent for each in postfixes if isinstance(each, t.Power)]
        exponents += [t.Name("T", p.span) for p in postfixes if isinstance(p, t.Transpose)]
        lengths = tuple(reader.read(each) for power in exponents for each in crossed(power))
    if lengths or isinstance(core, t.Name):
        declaration = Declaration(subject, lengths, emit.domain(subject), said.span)
        reader.draft.declarations.append(declaration)
    for postfix in postfixes:
        if isinstance(postfix, t.Marked) and postfix.mark in SIGNS:
            emit(subject, SIGNS[postfix.mark], e.ZERO, said.places[0])
        elif isinstance(postfix, t.Marked | t.Subscript):
            raise unknown_set(box.span)
    if isinstance(core, t.Group):
        lie_in_interval(emit, subject, core)


def lie_in_interval(emit: Emitter, subject: e.Expr, interval: t.Group) -> None:
    low, high = interval.items
    operator: t.Operator = "<=" if interval.bracket == "[" else "<"
    if infinity(low) > 0 or infinity(high) < 0:
        raise QpdslError("no number lies in this interval", interval.span)
    if not infinity(low):
        emit(emit.reader.read(low), operator, subject, interval.span)
    if not infinity(high):
        emit(subject, operator, emit.reader.read(high), interval.span)


def crossed(product: t.Expr) -> list[t.Expr]:
    """m and n of `m × n`."""
    product = unbracketed(product)
    if isinstance(product, t.Product) and set(product.joints) == {"*"}:
        return list(product.factors)
    return [product]


def is_discrete(among: t.Expr) -> bool:
    if isinstance(among, t.Group):
        return not any(isinstance(item, t.Relation) for item in among.items)
    return core_name(among) in ("Z", "N", "B", "Integers")


def unknown_set(span: Span) -> QpdslError:
    hint = "write R^n, R^n_+ or [a, b], or state the relations that define it as constraints"
    return QpdslError("this set is not known", span, hint)
