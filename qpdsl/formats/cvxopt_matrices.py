"""A standard form as the keywords of cvxopt's solvers, in time linear in its non-zeros."""

from __future__ import annotations

from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import Matrix, StandardForm

ROWS_AT_ONCE = 256


def to_qp(form: StandardForm) -> dict[str, Any]:
    # qp ignores `dims=` in silence, and would take the rows of a cone for inequalities.
    if form.cones:
        raise QpdslError(
            "this problem has second-order cones, which cvxopt's qp cannot take",
            hint="use cvxopt.solvers.coneqp(**form.to_coneqp())",
        )
    return {name: block for name, block in to_coneqp(form).items() if name != "dims"}


def to_coneqp(form: StandardForm) -> dict[str, Any]:
    """A row with h = ∞ bounds nothing and makes cvxopt raise, so it is left out."""
    G, h = form.G, form.h
    if not (finite := h != np.inf).all():
        G, h = G[finite], h[finite]
    blocks = {"P": form.P, "q": form.q, "G": G, "h": h, "A": form.A, "b": form.b}
    dims = {"l": len(h) - sum(form.cones), "q": list(form.cones), "s": []}
    return {name: cvxopt_matrix(block) for name, block in blocks.items()} | {"dims": dims}


def cvxopt_matrix(block: Matrix) -> Any:
    """A `matrix` of doubles for an array, and an `spmatrix` for a sparse one."""
    import cvxopt

    if isinstance(block, np.ndarray):
        shape = block.shape if block.ndim == 2 else (len(block), 1)
        return cvxopt.matrix(np.asarray(block, float) if block.size else 0.0, shape)

    # cvxopt takes time quadratic in the length of a column to build from triplets.
    rows = block.tocsr()
    longest_row = np.diff(rows.indptr).max(initial=0)
    if np.bincount(rows.indices).max(initial=0) <= ROWS_AT_ONCE:
        return _from_triplets(rows)
    if longest_row <= ROWS_AT_ONCE:
        return _from_triplets(rows.T).T
    starts = range(0, rows.shape[0], ROWS_AT_ONCE)
    return cvxopt.sparse([_from_triplets(rows[k : k + ROWS_AT_ONCE]) for k in starts])


def _from_triplets(block: Matrix) -> Any:
    import cvxopt

    entries = block.tocoo()
    if not entries.nnz:
        return cvxopt.spmatrix([], [], [], block.shape, "d")
    rows, columns = (cvxopt.matrix(index.astype(np.int64)) for index in entries.coords)
    return cvxopt.spmatrix(cvxopt_matrix(entries.data), rows, columns, block.shape)
