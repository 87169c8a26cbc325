"""Looking through expressions, and making changed copies of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from qpdsl.ir import expressions as e
from qpdsl.ir.expressions import Expr
from qpdsl.ir.model import Constraint, Model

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


def children(node: Expr | e.Domain | Constraint) -> list[Expr]:
    """The expressions directly inside a node, those of its ranges and conditions included."""
    found: list[Expr] = []
    for name in PARTS.get(type(node), ()):
        part = getattr(node, name)
        if not isinstance(part, tuple):
            found.append(part)
        elif type(part) is not tuple:
            found += children(part)  # type: ignore[arg-type]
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
    """A copy with `change` applied to each of the node's children."""

    def changed(part: Any) -> Any:
        if type(part) is tuple:
            return tuple(map(changed, part))
        return mapped(part, change) if isinstance(part, tuple) else change(part)  # type: ignore[type-var]

    parts = {name: changed(getattr(node, name)) for name in PARTS.get(type(node), ())}
    if isinstance(node, tuple):
        return node._replace(**parts)
    return replace(node, **parts) if parts else node


def substituted(node: Holder, replacements: Mapping[Expr, Expr]) -> Holder:
    """A copy with some symbols or indices replaced. Binders are not renamed."""

    def change(child: Expr) -> Expr:
        return mapped(child, change) if type(child) in PARTS else replacements.get(child, child)

    return mapped(node, change) if isinstance(node, tuple) else change(node)


def has_variables(expr: Expr) -> bool:
    return any(type(node) is e.Variable for node in walk(expr))


def free_indices(expr: Expr) -> dict[str, None]:
    """The indices that the expression uses and does not bind, in order of appearance."""
    if isinstance(expr, e.Index):
        return {expr.name: None}
    bound: Iterable[str] = ()
    if isinstance(expr, e.Reduce):
        bound = expr.domain.indices
    elif isinstance(expr, e.Table):
        bound = [interval.name for interval in expr.ranges]
    return {
        name: None for part in children(expr) for name in free_indices(part) if name not in bound
    }


def expressions_of(model: Model) -> list[Expr]:
    """The objective, and the sides, ranges and conditions of every constraint."""
    return [model.objective, *(part for each in model.constraints for part in children(each))]
