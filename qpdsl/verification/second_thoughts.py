"""Once mistakes are found: whether something about the variables accounts for them all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Indices
from qpdsl.verification.auxiliaries import added_columns
from qpdsl.verification.comparison import REORDERING_COST, Comparer, Diagnosis
from qpdsl.verification.findings import Finding, Slip, blocks_of, changed_cells, mistakes_in
from qpdsl.verification.optima import optima, stillness
from qpdsl.verification.substitutions import has_opposite_parts, substituted

MAX_ASCRIBED = 2
"""Where variables were added, more mistakes than this may well be another formulation."""
MAX_RECOMPARED = 300
"""The variables up to which a second comparison is made, just for a note."""
MIXED_ORDERS_COST = 1.3

OBJECTIVE, ROWS = frozenset("Pq"), frozenset("GhAb")


def columns_in(findings: Sequence[Finding]) -> Indices:
    """The hand-made columns in which entries of q, G or A must change."""
    groups = (cells for finding in findings for cells in finding.cells if cells.block in "qGA")
    return np.unique(np.concatenate([np.arange(0), *(c.positions[:, -1] for c in groups)]))


def may_be_reformulated(comparer: Comparer, seen: Diagnosis) -> bool:
    """Whether the added variables may just be others.

    They look like parts of a variable, or much differs, or they are written otherwise and the
    statement's own come out right.
    """
    mistakes, added = mistakes_in(seen.findings), added_columns(comparer.statement)
    if len(mistakes) > MAX_ASCRIBED or has_opposite_parts(comparer.other):
        return True
    mistakes = [mistake for mistake in mistakes if mistake.slip is not Slip.MISSING]
    rows = [row for mistake in mistakes for block, row in mistake.written if block == "G"]
    theirs = seen.order[added]
    in_rows = rows and abs(comparer.other.G[rows][:, theirs]).sum()
    if not in_rows and not np.isin(columns_in(mistakes), theirs).any():
        return False
    (_, x), (_, y), _ = optima(comparer.statement, comparer.other, seen.order)
    if x is None or y is None:
        return False
    moved = np.abs(x - y) > stillness(x)
    return not moved[~added].any() and (len(mistakes) > 1 or bool(moved.any()))


def with_mixed_orders(comparer: Comparer, seen: Diagnosis) -> Diagnosis:
    """Where the objective is right in one order and the rows in another, that is one mistake."""

    def right_in(blocks: frozenset[str]) -> Iterator[Diagnosis]:
        for tried in comparer.tried.values():
            if not any(blocks.intersection(f.blocks) for f in mistakes_in(tried.findings)):
                yield tried

    objective, rows = next(right_in(OBJECTIVE), None), next(right_in(ROWS), None)
    if objective is None or rows is None or not rows.reordered:
        return seen
    if seen.cost <= MIXED_ORDERS_COST + REORDERING_COST * objective.reordered:
        return seen
    columns = rows.order[np.argsort(objective.order)]
    blocks = {"G": comparer.other.G, "A": comparer.other.A}
    changes = (changed_cells(name, found[:, columns], found) for name, found in blocks.items())
    cells = [each for each in changes if len(each.found)]
    finding = Finding(Slip.MIXED_ORDERS, blocks_of(cells), MIXED_ORDERS_COST, tuple(cells))
    return Diagnosis(objective.order, [finding]) if cells else seen


def fitting_order(comparer: Comparer) -> Indices | None:
    """Where the order of the variables was stated, another in which all would be right."""
    if not 0 < len(comparer.listed) <= MAX_RECOMPARED:
        return None
    equivalent, diagnosis, _ = Comparer(comparer.stated, comparer.other).compare()
    return diagnosis.order if equivalent and diagnosis else None


def negated_variables(comparer: Comparer, seen: Diagnosis) -> list[str]:
    """Those whose negatives the hand-made columns would have to stand for, to be right."""
    mistakes, n = mistakes_in(seen.findings), len(seen.order)
    signs = all(mistake.slip.kind in ("sign", "flipped-inequality") for mistake in mistakes)
    if n > MAX_RECOMPARED or not signs or not any(ROWS.intersection(m.blocks) for m in mistakes):
        return []
    negated, listed = np.isin(np.arange(n), columns_in(mistakes)), np.argsort(seen.order)
    form = substituted(comparer.other, sp.diags_array(np.where(negated, -1.0, 1.0), format="csr"))
    if negated.all() or not Comparer(comparer.stated, form, listed).compare().equivalent:
        return []
    return [comparer.statement.variables[k] for k in listed[negated]]
