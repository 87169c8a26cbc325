"""Other variables that a hand-made form may have been written in, and the way back from them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Columns, Contribution, Indices, Mask, Matrix, Rows, StandardForm
from qpdsl.verification.halfspaces import probes
from qpdsl.verification.tolerance import rounded


def substituted(form: StandardForm, T: Matrix) -> StandardForm:
    """The problem in z, where x = Tz."""
    return replace(form, P=T.T @ form.P @ T, q=T.T @ form.q, G=form.G @ T, A=form.A @ T)


def restated(form: StandardForm, T: Matrix, columns: Iterable[Columns]) -> StandardForm:
    """A statement's form in z, where x = Tz, with the columns of z. It still knows its terms."""
    made_of, layout = sp.csc_array(T), form.layout._replace(columns=tuple(columns))

    def contributions(i: int, j: int | None) -> tuple[Contribution, ...]:
        rows = made_of[:, [i]].indices.tolist()
        places = product(rows, [None] if j is None else made_of[:, [j]].indices.tolist())
        return tuple(term for place in places for term in form.contributions(*place))

    changed = substituted(form, T)
    return replace(changed, lay_out=lambda: layout, exact=lambda: None, contributions=contributions)


def selection(kept: Indices, n: int) -> Matrix:
    """The T that keeps these of n variables, and makes the others 0."""
    return sp.eye_array(n, format="csr")[:, kept]


def in_parts(form: StandardForm, added: Mask) -> StandardForm | None:
    """The statement in parts u, v ≥ 0, with x = u − v and u + v for the added t ≥ |x|."""
    defining, pairs = absolute_values(form, added)
    if not pairs:
        return None
    names, still_added = list(form.variables), added.tolist()
    T = sp.eye_array(len(names), format="lil")
    for x, t in pairs.items():
        T[x, t], T[t, x] = -1, 1
        names[x], names[t], still_added[t] = f"{names[x]}⁺", f"{names[x]}⁻", False
    columns = (Columns(name, k, auxiliary=still_added[k]) for k, name in enumerate(names))
    # ±x − t ≤ 0 becomes −2v ≤ 0 or −2u ≤ 0, which is halved and named for what it now says.
    G = sp.diags_array(np.where(defining, 0.5, 1.0)) @ form.G
    inequalities = tuple(
        Rows(r.start, r.stop, "each part ≥ 0") if defining[r.start : r.stop].all() else r
        for r in form.layout.inequalities
    )
    layout = form.layout._replace(inequalities=inequalities)
    return restated(replace(form, G=G, lay_out=lambda: layout), T.tocsr(), columns)


def absolute_values(form: StandardForm, added: Mask) -> tuple[Mask, dict[int, int]]:
    """The rows x − t ≤ 0 and −x − t ≤ 0, and for each own x that has both, one added t."""
    G, found = sp.csr_array(form.G)[: form.dims["l"]], defaultdict[tuple[int, int], Any](dict)
    for row in np.flatnonzero((np.diff(G.indptr) == 2) & (form.h[: G.shape[0]] == 0)).tolist():
        span = slice(*G.indptr[row : row + 2])
        entries = zip(G.indices[span].tolist(), G.data[span], strict=True)
        (x, sign), (t, weight) = sorted(entries, key=lambda entry: added[entry[0]])
        if not added[x] and added[t] and (abs(sign), weight) == (1, -1):
            found[x, t][sign] = row
    sharing = Counter(t for _, t in found)
    pairs = {x: t for (x, t), rows in found.items() if len(rows) == 2 and sharing[t] == 1}
    defining = [row for pair in pairs.items() for row in found[pair].values()]
    return np.isin(np.arange(len(form.h)), defining), pairs


def has_opposite_parts(form: StandardForm) -> bool:
    """Whether two variables that are bounded below by 0 act in opposite ways."""
    G = sp.csr_array(form.G)
    bounds = np.diff(G.indptr) == 1
    signs = G[bounds & (form.h == 0)]
    keys = probes(len(form.q))[:, 0] @ form.P + probes(len(form.b))[:, 0] @ form.A
    if not keys.any():
        keys = probes(np.count_nonzero(~bounds))[:, 0] @ G[~bounds]
    keys = rounded(keys, 8)[signs.indices[signs.data < 0]]
    return bool(np.isin(-keys[keys > 0], keys).any())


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
    offset = form.offset + form.sign * float(known @ (form.P @ known / 2 + form.q))
    q, h = form.q + form.P @ known, form.h - form.G @ known
    shifted = replace(form, q=q, h=h, b=b, offset=offset)
    return restated(shifted, selection(kept, len(held)), left)
