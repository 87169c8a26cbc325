"""Shapes and sizes that a printed dual must state, if it is to read back as the same problem.

Data without a value may be taken for a vector and yet come as one number, as the u of `x ≤ u` may.
The primal takes either, and so must the dual, or else it must refuse the number.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from qpdsl.algebra.indices import fresh_names
from qpdsl.duality.reached_axes import reached_axes
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.building import product, summed
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import expressions_of, replaced, sides_of, walk
from qpdsl.syntax.spellings import GREEK


def open_vectors(primal: Model) -> set[e.Parameter]:
    """Those without a value that are only added or compared."""
    nodes = list(walk(*expressions_of(primal)))
    terms = (term for x in nodes if isinstance(x, e.Add) and len(x.terms) > 1 for term in x.terms)
    spread = Counter(map(bare, (*sides_of(primal.constraints), *terms)))
    uses = Counter(x for x in nodes if isinstance(x, e.Parameter) and x.shape)
    known = {*primal.values, *primal.definitions}
    return {x for x, count in uses.items() if count == spread[x] and x.name not in known}


def bare(expr: e.Expr) -> e.Parameter | None:
    """The u of −u."""
    if isinstance(expr, e.Add):
        return bare(expr.terms[0]) if len(expr.terms) == 1 else None
    return expr if isinstance(expr, e.Parameter) else None


def for_either_shape(dual: Model, primal: Model) -> Model:
    """With b'α entry by entry, which holds for a number too, for the b of Ax ≤ b or Ax − b ≤ 0."""
    if not primal.parameters or not (unsure := open_vectors(primal)):
        return dual
    index = next(fresh_names(dual.names))
    sides = sides_of(primal.constraints)
    terms = (term for side in sides for term in (side.terms if type(side) is e.Add else [side]))
    limits = unsure.intersection(map(bare, terms)) | {x for x in unsure if x.name in GREEK}

    def entrywise(node: e.Expr) -> e.Expr | None:
        match node:
            case e.Dot(e.Parameter(name, (axis,)) as b, right) if b in limits and not shape_of(
                node
            ):
                # A subscript would make an ε look like a vector.
                if name in GREEK or not isinstance(right, e.Variable) or right.shape != b.shape:
                    return e.Total("sum", e.Multiply((b, right)))
                entries = (e.Entry(each, (e.Index(index),)) for each in (b, right))
                return summed(e.Domain((e.Interval(index, *axis),)), product(entries))
        return None

    return replace(dual, objective=replaced(dual.objective, entrywise))


def to_declare(primal: Model, dual: Model) -> Iterator[e.Parameter]:
    """The open vectors for which the dual holds only if they are vectors, and loose matrices.

    Beside a b that is a number, a vector for A is a row in Ax ≥ b, but a column in A'α, unless some
    other vector tells its width.
    """
    nodes = list(walk(*expressions_of(dual))) if dual.parameters else []
    sums = (x.argument for x in nodes if isinstance(x, e.Total))
    either = Counter(x.factors[0] for x in sums if isinstance(x, e.Multiply))
    either.update(x.base for x in nodes if isinstance(x, e.Entry))
    uses, unsure = Counter(x for x in nodes if isinstance(x, e.Parameter)), open_vectors(primal)
    whole = [x for x in dual.parameters if uses[x] > either[x]]
    loose = {x.shape for x in unsure if uses[x]} - {x.shape for x in whole}
    told = {x.shape for x in whole if len(x.shape) == 1}
    for each in whole:
        rows, columns = each.shape[:1], each.shape[1:]
        if each in unsure or (columns and rows in loose and columns not in told):
            yield each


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


def to_define(primal: Model, dual: Model) -> dict[str, e.Expr]:
    """The sizes that only the primal's subscripts gave, like the number of classes."""
    reached = reached_axes(primal)
    return {size.name: each.greatest for size, each in reached.items() if size.name in dual.sizes}
