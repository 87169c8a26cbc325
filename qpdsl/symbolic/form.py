"""The standard form by blocks: one for each pair of variables, or constraint and variable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from qpdsl.algebra.expansion import normal_form
from qpdsl.algebra.polynomials import subscripts_of, variable_of
from qpdsl.diagnostics import QpdslError, require_within
from qpdsl.duality.reached_axes import is_counted_from_one, reached_axes
from qpdsl.ir import expressions as e
from qpdsl.ir.building import difference
from qpdsl.ir.model import Model
from qpdsl.ir.normal_form import Family, Polynomial
from qpdsl.ir.walk import mapped_model, substituted
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.pipeline import rewritten
from qpdsl.symbolic.kernels import with_gram_matrices
from qpdsl.symbolic.parts import NO_SIDE, Part, Side, merged, part_of, rows_side

MAX_BLOCKS = 250_000
"""The most blocks, zeros included, of P, G and A together."""

Block = tuple[Part, ...]
"""A sum of parts. It is zero if there are none."""


class Band(NamedTuple):
    """A row of blocks, one for each variable, and its block of q, h or b."""

    blocks: tuple[Block, ...]
    side: Block


class SymbolicForm(NamedTuple):
    statement: Model
    model: Model
    """After the rewrites, with each Gram matrix among its definitions or parameters."""
    objective: tuple[Band, ...]
    """P and q: a band for each variable."""
    offset: Block
    """The constant of the statement's objective, in the statement's sign."""
    inequalities: tuple[tuple[Family, Band], ...]
    equalities: tuple[tuple[Family, Band], ...]
    added: Mapping[str, e.Expr]
    """The variables that the rewrites added, and what each stands for."""
    assumptions: tuple[e.Expr, ...]
    """The form is the statement's only where these constants are non-negative."""


def symbolic_form(statement: Model) -> SymbolicForm:
    measured, starts = with_reached_axes(replace(statement, values={}))
    rewriting = rewritten(measured)
    if rewriting.cones:
        raise QpdslError(
            "this needs a second-order cone, and only a QP has its matrices in symbols",
            rewriting.model.constraints[min(rewriting.cones)].span,
            "give the data, and the matrices come as numbers for cvxopt's coneqp",
        )
    model, symmetric = with_gram_matrices(rewriting.model)
    count = len(model.variables) * (len(model.variables) + len(model.constraints))
    hint = "write the statement with indices, or save the matrices as numbers"
    require_within(MAX_BLOCKS, count, "in symbols these matrices have {} blocks", hint=hint)
    objective, families, _ = normal_form(model)
    constants = (part_of(x, NO_SIDE, NO_SIDE, model.sign) for x in objective if not x.unknowns)
    bands = [(family, family_band(family, model.variables, symmetric)) for family in families]
    return SymbolicForm(
        statement,
        model,
        objective_bands(objective, model.variables, symmetric),
        merged(constants, symmetric),
        tuple(pair for pair in bands if pair[0].relation == "<="),
        tuple(pair for pair in bands if pair[0].relation == "="),
        rewriting.added,
        (*starts, *rewriting.assumptions),
    )


def with_reached_axes(model: Model) -> tuple[Model, list[e.Expr]]:
    """The v of v_{g_i} from the least g_i to the greatest, as it is once there is data.

    An axis that must stay at 1 gives an assumption instead: that the subscripts reach down to 1.
    """
    ends, assumptions, names = dict(model.definitions), [], Names(model)
    axes: dict[e.Axis, e.Axis] = {}
    for size, (least, greatest) in reached_axes(model).items():
        ends[size.name] = greatest
        if is_counted_from_one(size, model):
            assumptions.append(difference(e.ONE, least))
        else:
            ends[first := names.new("lpqr")] = least
            axes[e.Axis(e.ONE, size)] = e.Axis(e.Parameter(first), size)
    if axes:
        moved = {x: replace(x, shape=(*map(axes.get, x.shape, x.shape),)) for x in model.variables}
        model = mapped_model(model, lambda expr: substituted(expr, moved))
        model = replace(model, variables=(*moved.values(),))
    return replace(model, definitions=ends), assumptions


def side_of(unknown: e.Variable | e.Entry) -> Side:
    return Side(subscripts_of(unknown), variable_of(unknown).shape)


def objective_bands(
    objective: Polynomial, variables: Sequence[e.Variable], symmetric: set[str]
) -> tuple[Band, ...]:
    """x'My puts M in block (x, y) and M' in block (y, x), which makes ½ of P's form the term."""
    parts: dict[tuple[str, ...], list[Part]] = defaultdict(list)
    for term in objective:
        names = tuple(variable_of(unknown).name for unknown in term.unknowns)
        match list(map(side_of, term.unknowns)):
            case [only]:
                parts[names].append(part_of(term, only, NO_SIDE))
            case [left, right]:
                parts[names].append(part_of(term, left, right))
                parts[names[::-1]].append(part_of(term, right, left))
    return tuple(
        Band(
            tuple(merged(parts.get((row.name, each.name), ()), symmetric) for each in variables),
            merged(parts[row.name,], symmetric),
        )
        for row in variables
    )


def family_band(family: Family, variables: Sequence[e.Variable], symmetric: set[str]) -> Band:
    rows, constants = rows_side(family.domain), []
    parts: dict[str, list[Part]] = defaultdict(list)
    for term in family.polynomial:
        match term.unknowns:
            case ():
                constants.append(part_of(term, rows, NO_SIDE, -1, family.domain))
            case (unknown,):
                part = part_of(term, rows, side_of(unknown), 1, family.domain)
                parts[variable_of(unknown).name].append(part)
            case _:
                raise QpdslError(
                    "this constraint is quadratic, and only a QP has its matrices in symbols",
                    family.constraint.span,
                )
    blocks = tuple(merged(parts.get(each.name, ()), symmetric) for each in variables)
    return Band(blocks, merged(constants, symmetric))
