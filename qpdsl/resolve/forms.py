"""Taking the tree's neutral nodes apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeGuard

from qpdsl.diagnostics import Span
from qpdsl.ir import tree as t

Postfix = t.Subscript | t.Power | t.Transpose | t.Marked

OPERATORS = {"sum": "sum", "Sum": "sum", "SUM": "sum", "Sigma": "sum", "max": "max", "min": "min"}
"""The names that can bind indices, and what they do with them."""
REALS = ("R", "Reals", "Re")


def peeled(expr: t.Expr) -> tuple[t.Expr, list[Postfix]]:
    """What carries the subscripts, powers, primes and marks, and those in their written order."""
    postfixes: list[Postfix] = []
    while isinstance(expr, Postfix):
        postfixes.insert(0, expr)
        expr = expr.base
    return expr, postfixes


def wrapped(core: t.Expr, postfixes: Sequence[Postfix]) -> t.Expr:
    for postfix in postfixes:
        core = replace(postfix, base=core, span=(core.span[0], max(core.span[1], postfix.span[1])))
    return core


def core_name(item: t.Item) -> str | None:
    """`x` of `x`, `x_i^2` and `x'`."""
    while isinstance(item, Postfix):
        item = item.base
    return item.text if isinstance(item, t.Name) else None


def parts(item: t.Item) -> Sequence[t.Item]:
    match item:
        case t.Product(found) | t.Sum(found) | t.Relation(found) | t.Construct(_, found):
            return found
        case t.Subscript(base, items):
            return (base, *items)
        case t.Group(_, items):
            return items
        case t.Power(base, exponent):
            return base, exponent
        case t.Transpose(base) | t.Marked(base):
            return (base,)
        case t.Matrix(rows):
            return [entry for row in rows for entry in row]
        case t.Range(first, last, step):
            return (first, last) if step is None else (first, step, last)
        case t.Labelled(_, inner):
            return (inner,)
        case t.Property(subject) if subject:
            return (subject,)
    return ()


def nodes(*items: t.Item) -> Iterator[t.Item]:
    """Every node, parents first and from left to right."""
    stack = list(reversed(items))
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(parts(node))


def names_in(*items: t.Item) -> list[t.Name]:
    return [node for node in nodes(*items) if isinstance(node, t.Name)]


def unlabelled(item: t.Item) -> t.Item:
    return unlabelled(item.item) if isinstance(item, t.Labelled) else item


def unbracketed(expr: t.Expr) -> t.Expr:
    while isinstance(expr, t.Group) and len(expr.items) == 1 and isinstance(expr.items[0], t.Expr):
        expr = expr.items[0]
    return expr


def terms_of(expr: t.Expr) -> tuple[t.Expr, ...]:
    return expr.terms if isinstance(expr, t.Sum) else (expr,)


def factors_of(expr: t.Expr) -> tuple[t.Expr, ...]:
    return expr.factors if isinstance(expr, t.Product) else (expr,)


def operands_of(claim: t.Relation | t.Property) -> Sequence[t.Expr | None]:
    return claim.operands if isinstance(claim, t.Relation) else (claim.subject,)


def is_list(item: t.Item) -> TypeGuard[t.Group]:
    """`[a]` and `(a, b)`, but not `(a)`."""
    return isinstance(item, t.Group) and (item.bracket == "[" or len(item.items) > 1)


def called(expr: t.Item) -> tuple[t.Expr, t.Group] | None:
    """`f` and `(x, y)`, of something that has the look of `f(x, y)`."""
    match expr:
        case t.Product((head, t.Group("(") as group), ("" | " ",)) if core_name(head):
            return head, group
    return None


def infinity(expr: t.Item) -> int:
    """1 for ∞, -1 for −∞, and 0 for anything else."""
    match expr:
        case t.Number(float()):
            return 1
        case t.Sum((term,), (sign,)):
            return sign * infinity(term)
    return 0


def covering(first: t.Item, last: t.Item) -> Span:
    return min(first.span[0], last.span[0]), max(first.span[1], last.span[1])
