"""Brackets, bars and fractions, and the powers, transposes and subscripts that anything carries."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import MINUS
from qpdsl.ir.building import scaled
from qpdsl.ir.walk import walk
from qpdsl.resolve.drafts import Chain, transposed
from qpdsl.resolve.forms import Postfix
from qpdsl.resolve.names.quantifiers import quantifier
from qpdsl.resolve.names.spelling import subscripts_of
from qpdsl.resolve.reading.ellipses import runs_in
from qpdsl.resolve.reading.frames import Frame
from qpdsl.resolve.reading.norms import norm
from qpdsl.resolve.reading.symbols import entry, filled

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


def enclosed(reader: Reader, core: t.Expr, postfixes: Sequence[Postfix]) -> e.Expr:
    """A factor that is not a name."""
    under = [each for each in postfixes if isinstance(each, t.Subscript)]
    others = [each for each in postfixes if not isinstance(each, t.Subscript)]
    value: e.Expr
    match core:
        case t.Construct("norm", (argument,), span):
            value, postfixes = norm(reader, argument, under[0].items if under else (), span), others
        case t.Construct("abs", (argument,), span) if under:
            value, postfixes = norm(reader, argument, under[0].items, span), others
        case t.Number(0) if under:
            value, postfixes = e.ZERO, ()
        case t.Number(1) if under or any(isinstance(each, t.Transpose) for each in others):
            value, postfixes = filled(reader, "ones", under[0].items if under else ()), others
        case t.Construct():
            value = construct(reader, core)
        case t.Group(_, (t.Group("[") as row,), span) if core.bracket == "[" and len(row.items) > 1:
            value = reader.array(core.items, span)
        case t.Group(_, (body, t.Keyword("for"), *items), span):
            value = comprehension(reader, body, items, span)
        case t.Group(_, (item,)):
            value = reader.read(item)
        case t.Group(_, items, span):
            value = vector_of(reader, items, span)
        case _:
            value = reader.read(core)
    match core, value, postfixes:
        # ‖x‖²_Q is x'Qx.
        case t.Construct("norm"), e.Call("sqrt", (form,)), [t.Power(_, t.Number(2)), *rest]:
            value, postfixes = form, rest
    return carrying(reader, value, postfixes, core.span[0])


def vector_of(reader: Reader, items: Sequence[t.Item], span: Span) -> e.Expr:
    """A vector, perhaps written (x_1, …, x_n)."""
    if not any(isinstance(item, t.Dots) for item in items):
        return reader.array(items, span)
    match runs_in(reader, items):
        case [(body, interval)] if interval:
            return e.Table((interval,), body, span=span)
    raise QpdslError("a vector with … must follow one pattern", span, "write (x_1, …, x_n)")


def comprehension(reader: Reader, body: t.Item, items: Sequence[t.Item], span: Span) -> e.Table:
    """[x_k for k = 1..n]"""
    said = quantifier(items, reader.words)
    frame = Frame(reader, [said])
    for letter in said.ranges:
        frame.index(letter, span)
    with reader.within(frame):
        return frame.table(reader.read(body), "a list", span)


def construct(reader: Reader, node: t.Construct) -> e.Expr:
    arguments = [reader.read(argument) for argument in node.arguments]
    match node.kind, arguments:
        case "frac", [_, e.Number(Fraction(numerator=0))]:
            raise QpdslError("this divides by zero", node.span)
        case "frac", [numerator, e.Number(value)]:
            return scaled(numerator, 1 / value, node.span)
        case "frac", [_, denominator]:
            reader.note_divisor(denominator)
            return Chain(tuple(arguments), (" ", "/"), span=node.span)
        case "inner", [left, right]:
            return Chain((transposed(left, None), right), (" ", "·"), True, span=node.span)
    return e.Call(node.kind, tuple(arguments), span=node.span)


def carrying(reader: Reader, value: e.Expr, postfixes: Sequence[Postfix], start: int) -> e.Expr:
    for lower, upper in pairwise(postfixes):
        if isinstance(lower, t.Power) and isinstance(upper, t.Power):
            hint = "write (a^b)^c or a^(b^c)"
            raise QpdslError("a power of a power has two readings", (start, upper.span[1]), hint)
    for postfix in postfixes:
        value = carried(reader, value, postfix, (start, postfix.span[1]))
    return value


def carried(reader: Reader, value: e.Expr, postfix: Postfix, span: Span) -> e.Expr:
    match postfix:
        case t.Power(_, t.Name("t")) if is_lower_case_transpose(reader):
            return transposed(value, span)
        case t.Power(_, exponent):
            return e.Power(value, reader.read(exponent), span=span)
        case t.Transpose(letter=True) if is_power_of_t(reader, value):
            return e.Power(value, reader.read(t.Name("T", span)), span=span)
        case t.Transpose() if isinstance(value, e.Index):
            raise QpdslError("an index has no transpose", span, "use another letter")
        case t.Transpose():
            return transposed(value, span)
        case t.Subscript(_, items):
            return entry(reader, value, subscripts_of(items, "", reader.words) or items, span)
    if postfix.mark not in ("plus", "minus"):
        raise QpdslError(f"only a symbol can carry a {postfix.mark}", span)
    part = value if postfix.mark == "plus" else scaled(value, MINUS, span)
    return e.Call("max", (e.ZERO, part), span=span)


def is_lower_case_transpose(reader: Reader) -> bool:
    """In w^t w, where t means nothing else."""
    words = reader.words
    return not words.is_taken("t") and "t" not in words.survey.bound | words.in_subscripts


def is_power_of_t(reader: Reader, base: e.Expr) -> bool:
    """γ^T is a power where γ is a number and so is T."""
    words = reader.words
    scalar = (e.Number, e.Index, e.Add, Chain, e.Power)
    return words.is_size("T") and all(
        isinstance(node, scalar) or (isinstance(node, e.Parameter) and node.name in words.scalars)
        for node in walk(base)
    )
