"""The standard form of a rewritten model."""

from __future__ import annotations

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from qpdsl.algebra.expansion import family_of, objective_of
from qpdsl.evaluation.errors import InexactError
from qpdsl.evaluation.rehearsal import rehearsed
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import Tensor
from qpdsl.ir.standard_form import ExactForm, Layout, StandardForm
from qpdsl.lowering.columns import Numbering, labelled_columns, numbering
from qpdsl.lowering.objective import Ledger, Objective, objective_from
from qpdsl.lowering.rows import Block, block_of, rows_of
from qpdsl.lowering.strips import strips_of
from qpdsl.rewrites.rewritten import Rewritten

MAX_EXACT_ENTRIES = 20_000
"""A form with more entries than this, or with a larger datum, has no exact version."""

TYPED_DIGITS = 12
"""Data with longer numbers than this was computed or measured, not typed."""


class Lowered(NamedTuple):
    objective: Objective
    inequalities: Block
    equalities: Block


def standard_form(rewritten: Rewritten) -> StandardForm:
    model = rewritten.model
    scope = Scope(model)
    # What is not finite is looked for in the results, where its place in the text can be found.
    with np.errstate(all="ignore"):
        columns = numbering(scope)
        objective, inequalities, equalities = rehearsed(lambda: lowered(rewritten, scope, columns))
        ledger = Ledger(scope, columns)
        ledger.refuse_infinite(objective)
    rows = len(inequalities.bounds) + len(equalities.bounds)
    return StandardForm(
        objective.P,
        objective.q,
        inequalities.matrix,
        inequalities.bounds,
        equalities.matrix,
        equalities.bounds,
        lay_out=lambda: Layout(
            labelled_columns(columns, model.labels, rewritten.added),
            tuple(rows_of(inequalities.origins, scope)),
            tuple(rows_of(equalities.origins, scope)),
        ),
        sign=model.sign,
        offset=model.sign * float(objective.constant) + 0.0,
        cones=inequalities.cones,
        single=model.single,
        source=model.source,
        exact=cache(lambda: exact_form(rewritten, columns, rows)),
        contributions=ledger.contributions,
    )


def lowered(rewritten: Rewritten, scope: Scope, columns: Numbering) -> Lowered:
    objective = objective_of(rewritten.model, rewritten.model.names)
    # P comes last, so a rehearsal that ends at a huge P has missed nothing.
    blocks = constraint_blocks(rewritten, scope, columns)
    return Lowered(objective_from(objective, scope, columns), *blocks)


def constraint_blocks(
    rewritten: Rewritten, scope: Scope, columns: Numbering
) -> tuple[Block, Block]:
    model, symbols = rewritten.model, rewritten.model.names
    plain = (c for k, c in enumerate(model.constraints) if k not in rewritten.cones)
    families = [family_of(constraint, symbols) for constraint in plain]
    if rewritten.cones or any(family.is_quadratic for family in families):
        # A QP is spared the import of all that factors quadratics.
        from qpdsl.lowering.cones import conic_blocks

        return conic_blocks(rewritten, families, scope, columns)

    def block(relation: str) -> Block:
        chosen = (family for family in families if family.relation == relation)
        return block_of(list(strips_of(chosen, scope, columns)), scope, columns.width)

    return block("<="), block("=")


def exact_form(rewritten: Rewritten, columns: Numbering, rows: int) -> ExactForm | None:
    model, entries = rewritten.model, columns.width * (columns.width + rows)
    if entries > MAX_EXACT_ENTRIES or not all(map(is_typed, model.values.values())):
        return None
    try:
        with np.errstate(all="ignore"):
            (P, q, constant), G, A = lowered(rewritten, Scope(model, exact=True), columns)
    except InexactError:
        return None
    if len(G.bounds) + len(A.bounds) != rows:  # A bound that no double holds has lost its row.
        return None
    return ExactForm(P, q, G.matrix, G.bounds, A.matrix, A.bounds, model.sign * constant)


def is_typed(value: Any) -> bool:
    datum = Tensor(value)
    if not datum.shape or value.dtype != float:
        return True
    if math.prod(datum.shape) > MAX_EXACT_ENTRIES:
        return False
    numbers = np.nan_to_num(datum.dense().data, posinf=0, neginf=0).ravel().tolist()
    return all(float(f"{x:.{TYPED_DIGITS}g}") == x for x in numbers)
