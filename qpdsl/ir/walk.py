"""Looking through expressions, and making changed copies of them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

from qpdsl.diagnostics import Span
from qpdsl.ir import expressions as e
from qpdsl.ir.expressions import Expr
from qpdsl.ir.model import EVERYWHERE, Constraint, Model

Holder = TypeVar("Holder", Expr, e.Domain, Constraint)

PARTS: dict[type, tuple[str, ...]] = {
    e.Array: ("entries",),
    e.Entry: ("base", "subscripts"),
    e.Add: ("terms",),
    e.Multiply: ("factors",),
    e.Divide: ("numerator", "denominator"),
    e.Power: ("base", "exponent"),
    e.Dot: ("left", "right"),
    e.Outer: ("left", "right"),
    e.MatrixOp: ("argument",),
    e.Call: ("arguments",),
    e.Norm: ("argument",),
    e.Total: ("argument",),
    e.Reduce: ("domain", "body"),
    e.Table: ("ranges", "body"),
    e.Apply: ("arguments",),
    e.Feature: ("argument",),
    e.Interval: ("first", "last"),
    e.Member: ("among",),
    e.Condition: ("left", "right"),
    e.Domain: ("ranges", "conditions"),
    Constraint: ("left", "right", "domain"),
}
"""The fields that hold expressions. A symbol's shape is not a part of it."""


def children(node: Expr | e.Range | e.Condition | e.Domain | Constraint) -> list[Expr]:
    """The expressions directly inside a node, those of its ranges and conditions included."""
    found: list[Expr] = []
    for name in PARTS.get(type(node), ()):
        part = getattr(node, name)
        if not isinstance(part, tuple):
            found.append(part)
        elif type(part) is e.Domain:
            found += children(part) if part is not EVERYWHERE else ()
        elif part and isinstance(part[0], tuple):
            found += (child for item in part for child in children(item))
        else:
            found += part
    return found


def walk(*roots: Expr) -> Iterator[Expr]:
    """Every node, parents first and from left to right."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        yield node
        if type(node) in PARTS:
            stack += reversed(children(node))


def mapped(node: Holder, change: Callable[[Expr], Expr]) -> Holder:
    """The node with `change` applied to each of its children."""
    changes: dict[str, Any] = {}
    for name in PARTS.get(type(node), ()):
        part = getattr(node, name)
        if (new := changed(part, change)) is not part:
            changes[name] = new
    if not changes:
        return node
    holder: Any = node
    return holder._replace(**changes) if isinstance(node, tuple) else replace(holder, **changes)


def mapped_model(model: Model, change: Callable[[Expr], Expr]) -> Model:
    """The model with `change` applied to each of `expressions_of(model)`."""
    constraints = tuple(mapped(each, change) for each in model.constraints)
    return replace(model, objective=change(model.objective), constraints=constraints)


def changed(part: Any, change: Callable[[Expr], Expr]) -> Any:
    """A field of a node after `change`: the very same object if nothing in it has changed."""
    if type(part) is tuple:
        items = tuple([changed(item, change) for item in part])
        return part if all(map(operator.is_, items, part)) else items
    is_record: bool = isinstance(part, tuple)
    return mapped(part, change) if is_record else change(part)


def substituted(node: Holder, replacements: Mapping[Any, Expr]) -> Holder:
    """A copy with some symbols or indices replaced. Binders are not renamed."""

    def change(child: Expr) -> Expr:
        return mapped(child, change) if type(child) in PARTS else replacements.get(child, child)

    return mapped(node, change) if isinstance(node, tuple) else change(node)


def replaced(expr: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """A copy with the outermost nodes for which `change` has a replacement replaced."""
    return change(expr) or mapped(expr, lambda child: replaced(child, change))


def span_of(expr: Expr) -> Span | None:
    """A symbol or a number has no place of its own."""
    return expr.span if isinstance(expr, e.Placed) else None


def has_variables(expr: Expr) -> bool:
    stack = [expr]
    while stack:
        node = stack.pop()
        if type(node) is e.Variable:
            return True
        if type(node) in PARTS:
            stack += children(node)
    return False


def domain_bound_by(expr: Expr) -> e.Domain:
    """Where the node's body is evaluated, beyond where the node itself is."""
    if isinstance(expr, e.Reduce):
        return expr.domain
    return e.Domain(expr.ranges) if isinstance(expr, e.Table) else EVERYWHERE


def binders_in(*roots: Expr) -> set[str]:
    """The indices that are bound inside some expressions."""
    binders = (node for node in walk(*roots) if isinstance(node, e.Reduce | e.Table))
    return {name for node in binders for name in domain_bound_by(node).indices}


def free_indices(node: Expr | e.Range | e.Condition) -> dict[str, None]:
    """The indices that the node uses and does not bind, in order of appearance."""
    if isinstance(node, e.Index):
        return {node.name: None}
    if type(node) not in PARTS:
        return {}
    bound = domain_bound_by(node).indices if isinstance(node, e.Reduce | e.Table) else ()
    return {
        name: None for part in children(node) for name in free_indices(part) if name not in bound
    }


def sides_of(constraints: Iterable[Constraint]) -> list[Expr]:
    return [side for each in constraints for side in (each.left, each.right)]


def expressions_of(model: Model) -> list[Expr]:
    """The objective, and the sides, ranges and conditions of every constraint."""
    return [model.objective, *chain.from_iterable(map(children, model.constraints))]
