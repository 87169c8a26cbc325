"""`x ∈ R^n`, `x ∈ [0, 5]` and `x non-negative`, as shapes and bounds."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.walk import has_variables
from qpdsl.resolve.drafts import Declaration
from qpdsl.resolve.forms import REALS, core_name, infinity, peeled, unbracketed
from qpdsl.resolve.reading.frames import members_of
from qpdsl.syntax.foreign import not_continuous

if TYPE_CHECKING:
    from qpdsl.resolve.reading.emitter import Emitter

SIGNS: dict[str, t.Operator] = {
    **{"nonnegative": ">=", "nonpositive": "<=", "positive": ">", "negative": "<"},
    **{"plus": ">=", "minus": "<="},
}


def restrict(emit: Emitter, said: t.Relation | t.Property, subject: e.Expr | None) -> None:
    reader = emit.reader
    written = said.operands[0] if isinstance(said, t.Relation) else said.subject
    if isinstance(said, t.Property) and (said.quality in ("integer", "binary") or not written):
        if said.quality in ("integer", "binary"):
            if written and not has_variables(subject or reader.read(written)):
                return
            raise not_continuous(said.span)
        raise QpdslError(f"what is {said.quality}?", said.span, "name the variables before it")
    assert written
    subject = subject or reader.read(written)
    if isinstance(said, t.Relation):
        belong(emit, subject, said)
    elif said.quality in SIGNS:
        emit(subject, SIGNS[said.quality], e.ZERO, said.span)
    elif isinstance(subject, e.Variable):
        # To call a symbol free is to say that it is a variable.
        reader.uses[subject.name] += 1


def belong(emit: Emitter, subject: e.Expr, said: t.Relation) -> None:
    reader, place = emit.reader, said.places[0]
    if len(said.operands) > 2:
        raise QpdslError("∈ cannot stand in a chain", place, "write two constraints")
    among = reader.set_named(said.operands[1])
    if isinstance(subject, e.Array) and len(sets := sides_of(among)) == len(subject.entries) > 1:
        # (x, y) ∈ [0, 1] × R
        for entry, own in zip(subject.entries, sets, strict=True):
            belong(emit, entry, replace(said, operands=(said.operands[0], own)))
        return
    core, postfixes = peeled(among)
    real = isinstance(core, t.Name) and core.text in REALS
    interval = isinstance(core, t.Group) and core.bracket != "{" and len(core.items) == 2
    if said.operators[0] == "not in" or not (real or interval):
        if has_variables(subject):
            raise not_continuous(among.span) if is_discrete(core) else unknown_set(among.span)
        if isinstance(among, t.Group):
            emit(subject, said.operators[0], members_of(reader, among), place)
        return
    with reader.constants("a size"):
        exponents = [each.exponent for each in postfixes if isinstance(each, t.Power)]
        exponents += [t.Name("T", p.span) for p in postfixes if isinstance(p, t.Transpose)]
        lengths = tuple(reader.read(each) for power in exponents for each in sides_of(power))
    if real or lengths:
        declaration = Declaration(subject, lengths, emit.domain(subject), said.span)
        reader.draft.declarations.append(declaration)
    for postfix in postfixes:
        if isinstance(postfix, t.Marked) and postfix.mark in SIGNS:
            emit(subject, SIGNS[postfix.mark], e.ZERO, place)
        elif isinstance(postfix, t.Marked | t.Subscript):
            raise unknown_set(among.span)
    if isinstance(core, t.Group):
        low, high = core.items
        operator: t.Operator = "<=" if core.bracket == "[" else "<"
        if infinity(low) > 0 or infinity(high) < 0:
            raise QpdslError("no number lies in this interval", core.span)
        if not infinity(low):
            emit(reader.read(low), operator, subject, core.span)
        if not infinity(high):
            emit(subject, operator, reader.read(high), core.span)


def sides_of(product: t.Expr) -> list[t.Expr]:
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
