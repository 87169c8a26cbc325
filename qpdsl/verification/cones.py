"""Whether two forms have the same second-order cones."""

from __future__ import annotations

import numpy as np

from qpdsl.ir.standard_form import Indices, StandardForm, Vector, dense, largest
from qpdsl.verification.tolerance import Precision


def same_cones(
    statement: StandardForm, hand: StandardForm, order: Indices, precision: Precision
) -> bool:
    def alike(ours: Vector, theirs: Vector) -> bool:
        return bool((np.abs(ours - theirs) <= precision.allowance(ours, largest(ours))).all())

    stated, written = outlines(statement, np.arange(len(order))), outlines(hand, order)
    found = np.array([[alike(ours, theirs) for theirs in written] for ours in stated], dtype=bool)
    found = found.reshape(len(stated), len(written))
    return bool(found.any(axis=0).all() and found.any(axis=1).all())


def outlines(form: StandardForm, order: Indices) -> list[Vector]:
    """For each cone ‖Mz‖ ≤ t'z with z = (x, 1): t above M'M, at a standard scale.

    M'M is the same for a Cholesky factor as for any other square root.
    """
    start, found = form.dims["l"], []
    for size in form.cones:
        rows = np.column_stack(
            [-dense(form.G[start : start + size])[:, order], form.h[start : start + size]]
        )
        rows /= np.linalg.norm(rows) or 1.0
        found.append(np.vstack([rows[0], rows[1:].T @ rows[1:]]))
        start += size
    return found
