"""Norms: which one a subscript names, and those that a matrix weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.resolve.drafts import chain, transposed
from qpdsl.resolve.forms import core_name, infinity, unbracketed
from qpdsl.resolve.names.spelling import spelling_of

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader

Order = Literal["1", "2", "inf"]

ORDERS: dict[str, Order] = {"1": "1", "2": "2", "F": "2", "fro": "2", "inf": "inf", "Inf": "inf"}


def norm(reader: Reader, argument: t.Item, order: Sequence[t.Item], span: Span) -> e.Expr:
    written = order_of(order[0]) if order else "2"
    if written == "2" and (root := under_a_root(argument)):
        return weighted_norm(reader, *root, span)
    if len(order) == 1 and written not in ORDERS and is_weight(reader, order[0]):
        return weighted_norm(reader, order[0], argument, span)
    if len(order) > 1 or written not in ORDERS:
        hint = "write ‖x‖_1, ‖x‖_2, ‖x‖_∞, or ‖x‖_Q for √(x'Qx)"
        raise QpdslError("only the 1-, 2- and ∞-norms are known", order[0].span, hint)
    found = e.Norm(reader.read(argument), ORDERS[written], span=span)
    if written in ("F", "fro"):
        reader.draft.matrix_norms.add(span)
    elif order:
        reader.draft.vector_norms.add(span)
    return found


def order_of(item: t.Item) -> str:
    match item:
        case t.Subscript(t.Name("l" | "L"), (order,)):
            return order_of(order)
        case t.Name(text) | t.Number(text=text) if not infinity(item):
            return text.removeprefix("l").removeprefix("L") or text
    return "inf" if infinity(item) else ""


def is_weight(reader: Reader, item: t.Item) -> bool:
    """The Q of ‖x‖_Q. The H of a Hilbert space has no value."""
    name = core_name(item)
    if name is None or not name[0].isupper():
        return False
    named = spelling_of(item, reader.words)
    is_valued = not reader.words.valued.isdisjoint((name, named and named.name))
    return is_valued or name in ("P", "Q", "R", "W", "Sigma")


def under_a_root(argument: t.Item) -> tuple[t.Expr, t.Expr] | None:
    """M and x, of M^{1/2} x."""
    match argument:
        case t.Product((t.Power(matrix, exponent), vector), ("" | " " | "*",)):
            match unbracketed(exponent):
                case t.Product((t.Number(1), t.Number(2)), ("/",)) | t.Number(0.5):
                    return matrix, vector
                case t.Construct("frac", (t.Number(1), t.Number(2))):
                    return matrix, vector
    return None


def weighted_norm(reader: Reader, weight: t.Item, argument: t.Item, span: Span) -> e.Expr:
    with reader.constants("the weight of a norm"):
        matrix = reader.read(weight)
    factors = transposed(reader.read(argument), span), matrix, reader.read(argument)
    return e.Call("sqrt", (chain(factors, " ", span),), span=span)
