"""Data without a value that was taken for a vector, and may yet come as one number.

The u of `x ≤ u` is such. The primal takes either, and so must a dual that is printed and read
back, or else it must refuse the number.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, expressions_of, walk
from qpdsl.rewrites.structure import replaced


def open_vectors(primal: Model) -> set[e.Parameter]:
    """Those that are only added or compared. Beside Ax, a number would clash with A in the dual."""
    roots = expressions_of(primal)
    groups = [[each.left, each.right] for each in primal.constraints]
    groups += (children(x) for x in walk(*roots) if isinstance(x, e.Add) and len(x.terms) > 1)
    spread = Counter(
        bare(each) for group in groups if not any(map(has_matrix, group)) for each in group
    )
    uses = Counter(x for x in walk(*roots) if isinstance(x, e.Parameter) and x.shape)
    known = {*primal.values, *primal.definitions}
    return {x for x, count in uses.items() if count == spread[x] and x.name not in known}


def bare(expr: e.Expr) -> e.Expr | None:
    """The u of −u."""
    if isinstance(expr, e.Add):
        return bare(expr.terms[0]) if len(expr.terms) == 1 else None
    return expr if isinstance(expr, e.Parameter) else None


def has_matrix(expr: e.Expr) -> bool:
    return any(isinstance(node, e.Dot) and shape_of(node) for node in walk(expr))


def for_either_shape(objective: e.Expr, primal: Model) -> e.Expr:
    """With u'α written sum(u ∘ α) for each bound u, which holds for a number too."""
    sides = [side for each in primal.constraints for side in (each.left, each.right)]
    bounds = open_vectors(primal) & set(map(bare, sides)) if primal.parameters else set()

    def entrywise(node: e.Expr) -> e.Expr | None:
        if isinstance(node, e.Dot) and node.left in bounds and not shape_of(node):
            return e.Total("sum", e.Multiply((node.left, node.right)))
        return None

    return replaced(objective, entrywise) if bounds else objective


def to_declare(primal: Model, dual: Model) -> Iterator[e.Parameter]:
    """The open vectors for which the dual holds only if they are vectors."""
    nodes = list(walk(*expressions_of(dual))) if dual.parameters else []
    sums = (x.argument for x in nodes if isinstance(x, e.Total))
    either = Counter(x.factors[0] for x in sums if isinstance(x, e.Multiply))
    uses, unsure = Counter(x for x in nodes if isinstance(x, e.Parameter)), open_vectors(primal)
    return (x for x in dual.parameters if x in unsure and uses[x] > either[x])
