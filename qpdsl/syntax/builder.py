"""The grammar's rules as nodes of the tree. Each method is called as its rule is reduced."""

from __future__ import annotations

import unicodedata
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import Any, cast

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import tree
from qpdsl.syntax.tokens import Token

MAX_EXPONENT = 308
"""The largest power of ten that a double holds."""

MAX_DIGITS = 1000

_ARITIES = {"frac": 2, "inner": 2}
_CONSTRUCTS = {
    "frac": "a fraction",
    "inner": "an inner product",
    "sqrt": "a root",
    "norm": "a norm",
}
_CLAIMS = (tree.Relation, tree.Property, tree.Keyword, tree.Labelled)

Parts = list[Any]
"""A rule's children: tokens, and what the methods for its inner rules returned."""


class Builder:
    """Holds no state, so one parser serves every thread."""

    def statement(self, parts: Parts) -> tree.Statement:
        return tree.Statement(*parts)

    def objective(self, parts: Parts) -> tree.Objective:
        subscript, sense, label, body = parts
        over = subscript[0] if subscript else ()
        span = min(sense.start, body.span[0]), max(sense.end, body.span[1])
        return tree.Objective(sense.text, over, body, label and label.text, span)

    def lines(self, parts: Parts) -> tuple[tree.Line, ...]:
        return tuple(parts)

    def items(self, parts: Parts) -> tree.Line:
        return tuple(parts)

    def labelled(self, parts: Parts) -> tree.Labelled:
        label, item = parts
        return tree.Labelled(label.text, item, item.span)

    def keyword(self, parts: Parts) -> tree.Keyword:
        return tree.Keyword(parts[0].text, parts[0].span)

    def quality(self, parts: Parts) -> tree.Property:
        subject, word = parts
        return tree.Property(subject, word.text, _covering(subject or word, word))

    def relation(self, parts: Parts) -> tree.Relation:
        signs = parts[1::2]
        operators, places = tuple(sign.text for sign in signs), tuple(sign.span for sign in signs)
        return tree.Relation(tuple(parts[::2]), operators, places, _covering(parts[0], parts[-1]))

    def range(self, parts: Parts) -> tree.Range:
        step = parts[1] if len(parts) == 3 else None
        return tree.Range(parts[0], parts[-1], step, _covering(parts[0], parts[-1]))

    def sum(self, parts: Parts) -> tree.Sum:
        span = _covering(parts[0], parts[-1])
        unsigned = len(parts) % 2
        signs = [1] * unsigned + [1 if sign.text == "+" else -1 for sign in parts[unsigned::2]]
        return tree.Sum(tuple(parts[1 - unsigned :: 2]), tuple(signs), span)

    signed = sum

    def product(self, parts: Parts) -> tree.Product:
        joints = tuple([joint.text for joint in parts[1::2]])
        return tree.Product(tuple(parts[::2]), joints, _covering(parts[0], parts[-1]))

    def number(self, parts: Parts) -> tree.Number:
        token = parts[0]
        span = token.start, token.end
        value = _value(token.text)
        if value is None:
            raise QpdslError(
                "this number is beyond the range of floating point",
                span,
                f"rescale the problem: numbers lie between 1e-{MAX_EXPONENT} and 1e{MAX_EXPONENT}",
            )
        return tree.Number(value, token.text, span)

    def name(self, parts: Parts) -> tree.Name:
        token = parts[0]
        return tree.Name(token.text, (token.start, token.end), token.whole)

    def text(self, parts: Parts) -> tree.Text:
        return tree.Text(parts[0].text, parts[0].span)

    def dots(self, parts: Parts) -> tree.Dots:
        return tree.Dots(parts[0].span)

    def group(self, parts: Parts) -> tree.Group:
        return tree.Group(parts[0].text, parts[1], parts[0].span)

    def construct(self, parts: Parts) -> tree.Construct:
        fence, arguments = parts[0], _expressions(parts[1])
        arity = _ARITIES.get(fence.text, 1)
        if len(arguments) != arity:
            what = _CONSTRUCTS.get(fence.text, "this pair")
            expected = "one expression" if arity == 1 else "two expressions"
            raise QpdslError(f"{what} takes {expected}, not {len(arguments)}", fence.span)
        return tree.Construct(fence.text, arguments, fence.span)

    def matrix(self, parts: Parts) -> tree.Matrix:
        return tree.Matrix(tuple(map(_expressions, parts[1:-1])), parts[0].span)

    def argument(self, parts: Parts) -> tree.Expr:
        return parts[1]

    def subscript(self, parts: Parts) -> tuple[tree.Line, Token]:
        return parts[1], parts[0]

    def subscripted(self, parts: Parts) -> tree.Subscript:
        base, (items, script) = parts
        return tree.Subscript(base, items, _covering(base, script))

    def power(self, parts: Parts) -> tree.Power:
        return tree.Power(parts[0], parts[2], _covering(parts[0], parts[1]))

    def transpose(self, parts: Parts) -> tree.Transpose:
        return tree.Transpose(parts[0], _covering(*parts), letter=parts[1].text == "T")

    def marked(self, parts: Parts) -> tree.Marked:
        return tree.Marked(parts[0], parts[1].text, _covering(*parts))


def _covering(first: tree.Item | Token, last: tree.Item | Token) -> Span:
    """LaTeX may write the parts in another order, as `\\hat y` does."""
    (start, middle), (other, end) = first.span, last.span
    return (start if start < other else other), (end if end > middle else middle)


def _expressions(items: tree.Line) -> tuple[tree.Expr, ...]:
    for item in items:
        if isinstance(item, _CLAIMS):
            raise QpdslError("only an expression can stand here", item.span)
    return cast("tuple[tree.Expr, ...]", items)


@lru_cache(maxsize=1 << 14)
def _value(text: str) -> Fraction | float | None:
    """None for a number so far out of range that its exact value would take long to compute."""
    if text == "∞":
        return inf
    if not text.isascii():
        return Fraction(unicodedata.numeric(text)).limit_denominator(10)
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    if len(text) > MAX_DIGITS or abs(int(exponent or 0)) > 2 * MAX_EXPONENT or float(text) == inf:
        return None
    digits, power = int(whole + decimals), int(exponent or 0) - len(decimals)
    if digits and not float(text):
        return None
    return Fraction(digits, 10**-power) if power < 0 else Fraction(digits * 10**power)
