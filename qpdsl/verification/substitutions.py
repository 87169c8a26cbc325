"""Other variables that a hand-made form may have been written in, and the way back from them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Columns, Layout, Matrix, StandardForm
from qpdsl.verification.halfspaces import probes
from qpdsl.verification.tolerance import Indices, rounded


def substituted(form: StandardForm, T: Matrix) -> StandardForm:
    """The problem in z, where x = Tz."""
    return replace(form, P=T.T @ form.P @ T, q=T.T @ form.q, G=form.G @ T, A=form.A @ T)


def unsplit(form: StandardForm) -> Iterator[StandardForm]:
    """If it has parts u, v ≥ 0, the problem in ±(u − v) and u + v: those of an epigraph of |x|."""
    pairs, n = opposite_parts(form), len(form.q)
    for u, v in (pairs, pairs[::-1]) if pairs.size else ():
        T = sp.eye_array(n, format="lil")
        T[u, u], T[u, v], T[v, u], T[v, v] = 0.5, 0.5, -0.5, 0.5
        yield substituted(form, T.tocsr())


def opposite_parts(form: StandardForm) -> Indices:
    """Two rows of columns. All are bounded below by 0, and each pair acts in opposite ways."""
    G = sp.csr_array(form.G)
    bounds = np.diff(G.indptr) == 1
    signs = G[bounds & (form.h == 0)]
    keys = probes(len(form.q))[:, 0] @ form.P + probes(len(form.b))[:, 0] @ form.A
    if not keys.any():
        keys = probes(np.count_nonzero(~bounds))[:, 0] @ G[~bounds]
    keys, waiting, pairs = rounded(keys, 8), dict[float, int](), []
    for k in np.unique(signs.indices[signs.data < 0]).tolist():
        if -keys[k] in waiting:
            pairs.append((waiting.pop(-keys[k]), k))
        elif keys[k]:
            waiting[keys[k]] = k
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T


def without_starts(form: StandardForm) -> StandardForm:
    """The same problem with the numbers put in for an entry 0 that is held to them, as x_0 is."""
    A, values = sp.csr_array(form.A), np.full(len(form.q), np.nan)
    holding = np.flatnonzero(np.diff(A.indptr) == 1)
    first = A.indptr[holding]
    values[A.indices[first]] = form.b[holding] / A.data[first]
    left: list[Columns] = []
    held = np.zeros(len(form.q), dtype=bool)
    for columns in form.layout.columns:
        start, axes = columns.start - int(held.sum()), columns.axes
        if axes and len(axes[0]) > 1 and axes[0][0] == 0:
            entry = slice(columns.start, columns.start + int(np.prod(columns.shape[1:])))
            if np.isfinite(values[entry]).all():
                held[entry], axes = True, (axes[0][1:], *axes[1:])
        left.append(columns._replace(start=start, axes=axes))
    if not held.any() or form.cones:
        return form
    kept, known = np.flatnonzero(~held), np.where(held, values, 0)
    # A row that only held the entry says 0 = 0 now, whatever rounding leaves of its right side.
    b = form.b - A @ known
    b[(abs(A) @ ~held == 0) & (np.abs(b) <= 1e-13 * np.abs(form.b))] = 0
    return replace(
        form,
        P=form.P[kept][:, kept],
        q=(form.q + form.P @ known)[kept],
        G=form.G[:, kept],
        h=form.h - form.G @ known,
        A=form.A[:, kept],
        b=b,
        offset=form.offset + form.sign * float(known @ (form.P @ known / 2 + form.q)),
        lay_out=lambda: Layout(tuple(left), form.layout.inequalities, form.layout.equalities),
        exact=lambda: None,
        contributions=lambda i, j: form.contributions(kept[i], None if j is None else kept[j]),
    )
