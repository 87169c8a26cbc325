"""Variables that stand for |·|, a max or a norm. Someone else may scale them, or do without."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Mask, Rows, StandardForm, Vector, dense
from qpdsl.verification.comparison import Diagnosis
from qpdsl.verification.findings import mistakes_in
from qpdsl.verification.substitutions import in_parts, restated, selection, substituted

MAX_ELIMINATED = 2_000_000
"""The entries of G up to which variables are eliminated from it. Each may square its rows."""
MAX_SPLITS = 30
"""The ways to split only some of the variables that are tried."""


def added_names(statement: StandardForm) -> str:
    return ", ".join(columns.name for columns in statement.layout.columns if columns.auxiliary)


def added_columns(statement: StandardForm) -> Mask:
    groups = statement.layout.columns
    return np.repeat([c.auxiliary for c in groups], [c.stop - c.start for c in groups])


def eliminated(form: StandardForm) -> StandardForm:
    """The same problem without the added variables that only G uses: |x| ≤ 1 becomes ±x ≤ 1.

    Each upper limit on such a variable is added to each lower limit (Fourier and Motzkin).
    """
    used = abs(form.P).sum(axis=0) + np.abs(form.q) + abs(form.A).sum(axis=0)
    groups = form.layout.columns
    idle = [c for c in groups if c.auxiliary and not used[c.start : c.stop].any()]
    if not idle or form.cones or len(form.h) * len(form.q) > MAX_ELIMINATED:
        return form
    gone = np.concatenate([np.arange(columns.start, columns.stop) for columns in idle])
    sources = np.flatnonzero(form.h != np.inf)
    rows = np.column_stack([dense(form.G), form.h])[sources]
    for k in gone:
        upper, lower, free = (np.flatnonzero(np.sign(rows[:, k]) == sign) for sign in (1, -1, 0))
        if (len(free) + len(upper) * len(lower)) * len(form.q) > MAX_ELIMINATED:
            return form
        i, j = np.repeat(upper, len(lower)), np.tile(lower, len(upper))
        rows = np.vstack([rows[free], rows[i] - rows[j] * (rows[i, k] / rows[j, k])[:, None]])
        sources = np.concatenate([sources[free], sources[i]])
    kept, ranking = np.setdiff1d(np.arange(len(form.q)), gone), np.argsort(sources, kind="stable")

    ends = ((np.searchsorted(sources[ranking], r[:2]), r) for r in form.layout.inequalities)
    inequalities = tuple(Rows(int(i), int(j), r.label, r.constraint) for (i, j), r in ends)
    layout = form.layout._replace(inequalities=inequalities)
    combined = replace(form, G=rows[ranking, :-1], h=rows[ranking, -1], lay_out=lambda: layout)
    left = (c._replace(start=int(np.searchsorted(kept, c.start))) for c in groups if c not in idle)
    return restated(combined, selection(kept, len(form.q)), left)


def partly_split(form: StandardForm) -> Iterator[StandardForm]:
    """The statement with parts x⁺ and x⁻ for some of its terms |x|, but not for all."""
    places = np.arange(len(form.q))
    added = [(c.start <= places) & (places < c.stop) for c in form.layout.columns if c.auxiliary]
    terms = list(islice((term for term in added if in_parts(form, term)), MAX_SPLITS))
    some = (chosen for count in range(1, len(terms)) for chosen in combinations(terms, count))
    return filter(None, (in_parts(form, np.any(c, axis=0)) for c in islice(some, MAX_SPLITS)))


def rescaled(hand: StandardForm, statement: StandardForm, seen: Diagnosis) -> StandardForm | None:
    """The same hand-made problem, with its added variables in what seem the statement's units."""
    added = added_columns(statement)[np.argsort(seen.order)]
    factors: Vector = np.ones(len(hand.q))
    for cells in (cells for mistake in mistakes_in(seen.findings) for cells in mistake.cells):
        if cells.block in ("q", "G"):
            telling = added[cells.positions[:, -1]] & (np.abs(cells.expected * cells.found) > 0)
            factors[cells.positions[telling, -1]] = cells.expected[telling] / cells.found[telling]
    if (factors == 1).all():
        return None
    return substituted(hand, sp.diags_array(factors, format="csr"))
