"""Shapes and sizes that a printed dual must state, if it is to read back as the same problem.

Data without a value may be taken for a vector and yet come as one number, as the u of `x ≤ u` may.
The primal takes either, and so must the dual, or else it must refuse the number.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.model import Model
from qpdsl.ir.normal_form import NormalForm
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, expressions_of, replaced, walk
from qpdsl.raising.reach import reached_sizes
from qpdsl.syntax.spellings import GREEK


def open_vectors(primal: Model) -> set[e.Parameter]:
    """Those that are only added or compared.

    Beside Ax, the b'α of a textbook is kept, which refuses a number. But a Greek letter is likely
    to be one, as is the ε of y − Xw ≤ ε.
    """
    roots = expressions_of(primal)
    groups = [[each.left, each.right] for each in primal.constraints]
    groups += (children(x) for x in walk(*roots) if isinstance(x, e.Add) and len(x.terms) > 1)
    spread = Counter(
        symbol
        for group in groups
        for symbol in map(bare, group)
        if symbol and (symbol.name in GREEK or not any(map(has_matrix, group)))
    )
    uses = Counter(x for x in walk(*roots) if isinstance(x, e.Parameter) and x.shape)
    known = {*primal.values, *primal.definitions}
    return {x for x, count in uses.items() if count == spread[x] and x.name not in known}


def bare(expr: e.Expr) -> e.Parameter | None:
    """The u of −u."""
    if isinstance(expr, e.Add):
        return bare(expr.terms[0]) if len(expr.terms) == 1 else None
    return expr if isinstance(expr, e.Parameter) else None


def has_matrix(expr: e.Expr) -> bool:
    return any(isinstance(node, e.Dot) and shape_of(node) for node in walk(expr))


def for_either_shape(objective: e.Expr, primal: Model) -> e.Expr:
    """With u'α written sum(u ∘ α) for each bound u, which holds for a number too."""
    sides = [side for each in primal.constraints for side in (each.left, each.right)]
    alone, unsure = set(map(bare, sides)), open_vectors(primal) if primal.parameters else ()
    bounds = {each for each in unsure if each in alone or each.name in GREEK}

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


def measured_by(dual: Model) -> Iterator[e.Parameter]:
    """The data that gives a size which no index ties to any data, like the n of 𝟏'𝟏."""
    nodes = list(walk(*expressions_of(dual), *dual.definitions.values()))
    tied = {
        size
        for node in nodes
        if isinstance(node, e.Entry) and isinstance(node.base, e.Parameter)
        for subscript, axis in zip(node.subscripts, node.base.shape, strict=False)
        if any(isinstance(atom, e.Index) for atom in Affine.of(subscript).weights)
        for size in walk(axis.last)
    }
    loose = {node.name for node in nodes if isinstance(node, e.Parameter) and node not in tied}
    sources = {extent.parameter for name, extent in dual.sizes.items() if extent and name in loose}
    return (each for each in dual.parameters if each.name in sources)


def to_define(primal: NormalForm, dual: Model) -> dict[str, e.Expr]:
    """The sizes that only the primal's subscripts gave, like the number of classes."""
    written = set(walk(*expressions_of(dual)))
    return {name: x for name, x in reached_sizes(primal).items() if e.Parameter(name) in written}
