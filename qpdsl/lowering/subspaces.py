"""A quadratic as it is where the equalities hold, which is where it has to be convex."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.evaluation.errors import UndefinedError
from qpdsl.ir.standard_form import Matrix, dense
from qpdsl.lowering.factoring import Entries, Quadratics, concatenated
from qpdsl.lowering.pieces import Array

MAX_TIED = 3_000
"""The most equalities, and variables in them, on which a constraint's convexity may depend."""

RANK = 1e-10
"""A singular value below this share of the greatest is zero."""

NOISE = 1e-13
"""What a projection leaves below this share of its input is rounding."""


class Subspace(NamedTuple):
    """The solutions of Ax = b are origin + basis · y, in the columns that A uses."""

    columns: Array
    origin: Array
    basis: Array


def on_equalities(
    quadratics: Quadratics, points: Array, A: Matrix, b: Array, rounding: float
) -> Quadratics | None:
    """Convex quadratics that equal these wherever Ax = b, if there are any at the given points."""
    Q, a, c = quadratics
    tied = np.unique(A.nonzero()[1])
    mine, my_linear = (np.isin(each.places[0], points) for each in (Q, a))
    used = (Q.places[1][mine], Q.places[2][mine], a.places[1][my_linear])
    if not np.isin(np.concatenate(used), tied).any():
        return None
    subspace, constants = subspace_of(A, b, tied), c.copy()
    quadratic, linear = [Q.where(~mine)], [a.where(~my_linear)]
    for point in points:
        own = Quadratics(Q.where(Q.places[0] == point), a.where(a.places[0] == point), c[point])
        found = restricted(own, point, subspace, rounding)
        if found is None:
            return None
        quadratic.append(found.Q)
        linear.append(found.a)
        constants[point] = found.c
    return Quadratics(concatenated(quadratic, 3), concatenated(linear, 2), constants)


def subspace_of(A: Matrix, b: Array, columns: Array) -> Subspace:
    if max(len(b), len(columns)) > MAX_TIED:
        raise UndefinedError(
            f"this is not convex as it stands, and past {MAX_TIED:,} equalities or variables in"
            " them it cannot be judged where they hold"
        )
    rows = dense(A[:, columns])
    lengths = np.linalg.norm(rows, axis=1)
    lengths[lengths == 0] = 1
    U, singular, Vt = np.linalg.svd(rows / lengths[:, None])
    rank = np.count_nonzero(singular > RANK * singular[0])
    origin = Vt[:rank].T @ (U[:, :rank].T @ (b / lengths) / singular[:rank])
    return Subspace(columns, origin, Vt[rank:].T)


def restricted(f: Quadratics, point: int, subspace: Subspace, rounding: float) -> Quadratics | None:
    """f(x₀ + BB'x) for one point, where the feasible values of its variables are x₀ + By."""
    columns = np.unique(np.concatenate((*f.Q.places[1:], f.a.places[1])))
    origin, B = shadow(subspace, columns)
    Q, a = np.zeros((len(columns),) * 2), np.zeros(len(columns))
    np.add.at(Q, tuple(np.searchsorted(columns, each) for each in f.Q.places[1:]), f.Q.values)
    np.add.at(a, np.searchsorted(columns, f.a.places[1]), f.a.values)
    Q = (Q + Q.T) / 2
    eigenvalues, V = np.linalg.eigh(B.T @ Q @ B)
    level = float(np.linalg.norm(Q))
    if eigenvalues.min(initial=0) < -rounding * level:
        return None
    F = np.sqrt(cleaned(eigenvalues, level).clip(0))[:, None] * cleaned(V.T @ B.T, 1)
    slope = a + 2 * Q @ origin
    reach = (abs(a) + abs(Q) @ abs(origin)).max()
    gram, slope = F.T @ F, cleaned(B @ (B.T @ slope), reach)
    i, j = np.nonzero(gram)
    return Quadratics(
        Entries(gram[i, j], [np.full(len(i), point), columns[i], columns[j]]),
        Entries(slope, [np.full(len(columns), point), columns]),
        f.c + origin @ Q @ origin + a @ origin,
    )


def shadow(subspace: Subspace, columns: Array) -> tuple[Array, Array]:
    """The values that some variables can take: the least of them, and orthonormal directions."""
    tied = np.isin(columns, subspace.columns)
    rows = np.searchsorted(subspace.columns, columns[tied])
    U, singular, _ = np.linalg.svd(subspace.basis[rows], full_matrices=False)
    directions = np.eye(len(columns))
    B = np.hstack((directions[:, tied] @ U[:, singular > RANK], directions[:, ~tied]))
    origin = directions[:, tied] @ subspace.origin[rows]
    return origin - B @ (B.T @ origin), B


def cleaned(values: Array, level: float) -> Array:
    return np.where(abs(values) > NOISE * level, values, 0)
