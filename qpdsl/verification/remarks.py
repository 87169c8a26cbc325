"""What is worth a note beside a verdict, though it changes nothing in it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import StandardForm, dense
from qpdsl.verification.auxiliaries import added_names
from qpdsl.verification.comparison import Comparer, Diagnosis
from qpdsl.verification.hand import Hand
from qpdsl.verification.second_thoughts import fitting_order, negated_variables
from qpdsl.wording import listed

MAX_NAMED = 6
MAX_RANKED = 500
"""The side of the largest matrix whose rank is found, just for a note."""


def remarks(comparer: Comparer, hand: Hand, equivalent: bool | None) -> Iterator[str]:
    form, region = comparer.other, comparer.region
    if not equivalent:
        if added := added_names(comparer.statement):
            yield f"The statement's matrices have variables besides its own: {added}."
        return
    if "h" in hand.types and np.isinf(form.h).any():
        yield "cvxopt fails on an infinite entry of h: leave that row out."
    if is_rank_deficient(form):
        yield (
            "cvxopt may stop with a rank error: the equalities are dependent, or there is a"
            " direction that no matrix acts on."
        )
    if region.is_known_empty():
        yield "Neither has a feasible point on this data, so their constraints cannot differ."


def is_rank_deficient(form: StandardForm) -> bool:
    """Whether rank A < p or rank [P; G; A] < n. A variable with a bound cannot lower the second."""
    if 1 < len(form.b) <= MAX_RANKED and np.linalg.matrix_rank(dense(form.A)) < len(form.b):
        return True
    G = sp.csr_array(form.G)
    free = np.setdiff1d(np.arange(len(form.q)), G[np.diff(G.indptr) == 1].indices)
    if not 0 < len(free) <= MAX_RANKED or len(form.q) + len(form.h) > 20 * MAX_RANKED:
        return False
    stacked = np.vstack([dense(block[:, free]) for block in (form.P, G, form.A)])
    return bool(np.linalg.matrix_rank(stacked) < len(free))


def excuses(comparer: Comparer, seen: Diagnosis) -> Iterator[str]:
    """Other meanings of the columns, by which all would be right."""
    if negated := negated_variables(comparer, seen):
        yield f"All is right if you meant the negative of {listed(negated, MAX_NAMED)}."
    elif (order := fitting_order(comparer)) is not None:
        names = [comparer.statement.variables[k] for k in np.argsort(order)]
        yield f"All is right if your columns are {listed(names, MAX_NAMED)}, and not as you stated."
