"""What code for a symbolic form is given, and what it works out before it builds the blocks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.model import Extent, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, sides_of, walk
from qpdsl.symbolic.form import SymbolicForm
from qpdsl.symbolic.parts import expressions_in


class Inputs(NamedTuple):
    required: tuple[e.Parameter, ...]
    optional: dict[str, e.Number]
    """The plain numbers of `where`, which the caller may replace."""
    derived: dict[str, Extent | e.Expr]
    """Sizes and definitions, each after those that it uses, and the data's sizes first."""
    counts: set[str]
    """The scalars that are sizes or limits, and so whole numbers."""
    sides: dict[str, list[str]]
    """For the A of each `Ax ≤ b`, the other data that has an entry for each of its rows."""


def inputs_of(form: SymbolicForm) -> Inputs:
    model = form.model
    declared = {each.name: each for each in model.parameters}
    given: dict[str, e.Parameter] = {}
    optional: dict[str, e.Number] = {}
    derived: dict[str, Extent | e.Expr] = {}
    roots = list(expressions_of_form(form))

    def need(symbol: e.Parameter) -> None:
        name = symbol.name
        if name in given or name in optional or name in derived:
            return
        if isinstance(definition := model.definitions.get(name), e.Number):
            optional[name] = definition
        elif definition is not None:
            for each in parameters_in(model, definition):
                need(each)
            derived[name] = definition
        elif extent := surest_extent(name, model):
            source = extent.parameter
            if source not in model.definitions:
                derived[name] = extent
            need(declared.get(source, e.Parameter(source)))
            derived[name] = extent
        else:
            given[name] = symbol
            for each in parameters_in(model, *ends(symbol.shape)):
                need(each)

    for symbol in parameters_in(model, *roots):
        need(symbol)
    order = {name: k for k, name in enumerate(declared)}
    required = sorted(given.values(), key=lambda each: order.get(each.name, len(order)))
    measured = {n: x for n, x in derived.items() if isinstance(x, Extent) and x.parameter in given}
    domains = [family.domain for family, _ in (*form.inequalities, *form.equalities)]
    limits = [
        *(end for each in model.variables for end in ends(each.shape)),
        *(end for each in required for end in ends(each.shape)),
        *(end for domain in domains for end in children(e.Domain(domain.ranges))),
    ]
    atoms = (atom for limit in limits for atom in Affine.of(limit).weights)
    counts = {atom.name for atom in atoms if isinstance(atom, e.Parameter) and not atom.shape}
    counts |= model.sizes.keys()
    return Inputs(tuple(required), optional, measured | derived, counts, sides_in(model, required))


def sides_in(model: Model, given: list[e.Parameter]) -> dict[str, list[str]]:
    products = (node for node in walk(*sides_of(model.constraints)) if isinstance(node, e.Dot))
    matrices = {each.left for each in products if isinstance(each.right, e.Variable)}
    return {
        matrix.name: [x.name for x in given if x != matrix and x.shape[:1] == matrix.shape[:1]]
        for matrix in given
        if matrix in matrices and len(matrix.shape) == 2 and matrix not in walk(model.objective)
    }


def surest_extent(size: str, model: Model) -> Extent | None:
    """Where best to read a size: from a matrix, since a number may be given for a vector."""
    extents = (
        Extent(each.name, position)
        for each in sorted(model.parameters, key=lambda each: len(each.shape) < 2)
        for position, axis in enumerate(each.shape)
        if axis == e.Axis(e.ONE, e.Parameter(size))
    )
    stated = model.sizes.get(size)
    return stated and next(extents, stated)


def ends(shape: e.Shape) -> list[e.Expr]:
    return [end for axis in shape for end in axis]


def expressions_of_form(form: SymbolicForm) -> Iterator[e.Expr]:
    for variable in form.model.variables:
        yield from ends(variable.shape)
    rows = (*form.inequalities, *form.equalities)
    for family, _ in rows:
        yield from children(family.domain)
    for band in (*form.objective, *(band for _, band in rows)):
        for block in (*band.blocks, band.side):
            for part in block:
                yield from expressions_in(part)
    yield from form.assumptions


def parameters_in(model: Model, *roots: e.Expr) -> Iterator[e.Parameter]:
    """The symbols in some expressions, in the shapes of those, and in the functions they apply."""
    for node in walk(*roots):
        if isinstance(node, e.Parameter):
            yield node
        elif isinstance(node, e.Filled):
            yield from parameters_in(model, *ends(shape_of(node)))
        elif isinstance(node, e.Apply) and node.function in model.functions:
            arguments, body = model.functions[node.function]
            yield from (each for each in parameters_in(model, body) if each not in arguments)
        if isinstance(node, e.Parameter) and node.name in model.definitions:
            yield from parameters_in(model, *ends(node.shape))
