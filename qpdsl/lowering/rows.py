"""Strips put together as G and h, or as A and b, and the constraint behind each row."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from qpdsl.algebra.indices import parts_of
from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import InexactError
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.rehearsal import HugeError
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.normal_form import Family
from qpdsl.ir.standard_form import Matrix, Rows
from qpdsl.ir.walk import children, has_variables, walk
from qpdsl.lowering.matrices import NOT_FINITE, first_not_finite, is_finite, stack, vector
from qpdsl.lowering.pieces import Array
from qpdsl.lowering.strips import Strip, refuse_too_many_rows


class Origin(NamedTuple):
    """What is kept of a strip once it is in its matrix."""

    families: Sequence[Family]
    grid: Grid
    cones: Array | None
    kept: Array | None = None
    """For each of the strip's rows, whether it is there. None if all are."""


class Block(NamedTuple):
    matrix: Matrix
    bounds: Array
    origins: Sequence[Origin]
    cones: tuple[int, ...]


def block_of(strips: Sequence[Strip], scope: Scope, width: int) -> Block:
    height, exact = 0, scope.exact
    if not strips:
        dtype = object if exact else float
        return Block(np.zeros((0, width), dtype), np.zeros(0, dtype), (), ())
    for strip in strips:
        refuse_too_many_rows(height := height + strip.height, strip.families[0])
    try:
        matrix = stack([(strip.height, strip.parts.linear) for strip in strips], width, exact)
    except HugeError:  # The rehearsal goes on with zeros.
        matrix = stack([(height, [])], width, exact)
    bounds = vector([(strip.height, strip.parts.constant) for strip in strips], exact)
    np.subtract(0, bounds, out=bounds)
    origins = [Origin(strip.families, strip.grid, strip.cones) for strip in strips]
    cones = tuple(
        size for strip in strips if strip.cones is not None for size in strip.cones.tolist()
    )
    block = Block(matrix, bounds, origins, cones)
    if not is_finite(bounds) and strips[0].families[0].relation == "<=":
        block = without_infinite_bounds(block, strips)
    refuse_infinite(block, scope)
    return block


def without_infinite_bounds(block: Block, strips: Sequence[Strip]) -> Block:
    """A row or a cone whose bound is +∞ says nothing, and cvxopt refuses it."""
    kept, origins, cones, top = block.bounds != np.inf, [], [], 0
    for strip, origin in zip(strips, block.origins, strict=True):
        own = kept[top : (top := top + strip.height)]
        if strip.cones is not None:
            bounded = own[np.cumsum(strip.cones) - strip.cones]
            own[:] = np.repeat(bounded, strip.cones)
            cones += strip.cones[bounded].tolist()
        origins.append(origin._replace(kept=own))
    return Block(block.matrix[kept], block.bounds[kept], origins, tuple(cones))


def refuse_infinite(block: Block, scope: Scope) -> None:
    faulty = [each for each in (block.matrix, block.bounds) if not is_finite(each)]
    if not faulty:
        return
    if scope.exact:
        raise InexactError
    row = min(first_not_finite(each)[0] for each in faulty)
    rows = next(rows for rows in rows_of(block.origins, scope) if row < rows.stop)
    hint = "only a bound that constrains nothing may be infinite"
    raise QpdslError(NOT_FINITE, rows.constraint and rows.constraint.span, hint)


def rows_of(origins: Sequence[Origin], scope: Scope) -> Iterator[Rows]:
    top = 0
    for origin in origins:
        for k, family in enumerate(origin.families):
            height = origin.grid.size if origin.cones is None else int(origin.cones.sum())
            kept = None if origin.kept is None else origin.kept[k * height : (k + 1) * height]
            count = height if kept is None else int(kept.sum())
            constraint = family.constraint
            named = constraint.domain.indices
            bound_on_left = has_variables(constraint.right) and not has_variables(constraint.left)
            negated = constraint.relation == ">="
            yield Rows(
                start=top,
                stop=(top := top + count),
                label=constraint.label,
                constraint=constraint,
                negated=negated,
                bound_sign=1 if negated == bound_on_left else -1,
                indices=named + ("",) * (len(family.domain.indices) - len(named)),
                points=partial(points_in, family, origin._replace(kept=kept), scope),
            )


def points_in(family: Family, origin: Origin, scope: Scope) -> tuple[Array, ...]:
    found = []
    for name in family.domain.indices:
        values = labelled(origin.grid.points(name), name, family, scope)
        values = values if origin.cones is None else np.repeat(values, origin.cones)
        found.append(values if origin.kept is None else values[origin.kept])
    return tuple(found)


def labelled(values: Array, index: str, family: Family, scope: Scope) -> Array:
    """An index's values as labels, if it is the subscript of anything that has them."""
    parts = (part for term in family.polynomial for part in parts_of(term))
    for node in walk(*parts, *children(family.constraint)):
        match node:
            case e.Entry(e.Variable(name, shape) | e.Parameter(name, shape), subscripts):
                axes = zip(subscripts, shape, scope.model.labels.get(name, ()), strict=False)
                for subscript, axis, labels in axes:
                    if labels and subscript == e.Index(index):
                        positions = values - scope.whole(axis.first)
                        if ((positions >= 0) & (positions < len(labels))).all():
                            return np.array(labels)[positions]
    return values
