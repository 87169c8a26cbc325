"""Likely orders of the variables for a form that has mistakes in it.

These only make a diagnosis short. A verdict never rests on their being right.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, permutations

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Indices, StandardForm, Vector, dense, largest
from qpdsl.verification.halfspaces import Halfspaces, nonzero
from qpdsl.verification.tolerance import NEGLIGIBLE, commonest

MAX_LISTED = 6
"""The variables up to which every order is scored."""
MAX_CLIMBED = 2_000_000
"""Pairs of rows times pairs of variables, up to which an order is improved by swaps."""
MAX_ASSIGNED = 3000
"""The variables up to which every pair of them is compared."""
SHORTLIST = 4

Side = tuple[StandardForm, Halfspaces]


def likely_orders(ours: Side, theirs: Side) -> Iterator[Indices]:
    n = len(ours[0].q)
    if n > MAX_ASSIGNED:
        return
    if n <= MAX_LISTED:
        orders = np.array(list(permutations(range(n))))
    else:
        orders = np.array([np.arange(n), assigned(ours, theirs)])
    if max(len(ours[1]) * len(theirs[1]), n * n) * n * n > MAX_CLIMBED:
        yield assigned(ours, theirs)
        return
    distance = distance_between(ours, theirs)
    if n > MAX_LISTED:
        orders = np.array([climbed(order, distance) for order in orders])
    distances = distance(orders)
    best = np.argsort(distances, kind="stable")[:SHORTLIST]
    yield from orders[best[distances[best] <= distances.min() + 1.5]]


def assigned(ours: Side, theirs: Side) -> Indices:
    """The order in which the variables' traits differ least. One that is equal counts for much."""
    from scipy.optimize import linear_sum_assignment

    n = len(ours[0].q)
    cost = 1e-6 * np.abs(np.subtract.outer(np.arange(n), np.arange(n)), dtype=np.float32) / n
    for mine, other in zip(traits(*ours), traits(*theirs), strict=True):
        if min(np.ptp(mine), np.ptp(other)) > NEGLIGIBLE:
            unit = 1e-5 * largest(mine)
            scaled = (
                (mine / unit).astype(np.float32),
                (other / ratio(mine, other) / unit).astype(np.float32),
            )
            cost += np.log1p(np.abs(np.subtract.outer(*scaled)))
    return linear_sum_assignment(cost)[1]


def unlikeness(ours: Side, theirs: Side) -> float:
    """How far the variables' traits differ, whatever their order and scale."""
    mine, other = (
        np.sort([trait / (largest(trait) or 1.0) for trait in traits(*side)])
        for side in (ours, theirs)
    )
    return float(np.sqrt(np.abs(mine - other)).sum())


def traits(form: StandardForm, spaces: Halfspaces) -> list[Vector]:
    """Sums over each variable's entries and its neighbours', which most slips leave alone."""
    sizes, rows, squares = abs(form.P), abs(spaces.unit), form.P.diagonal()
    reach = np.arctan(np.abs(spaces.offsets))
    own = [np.abs(squares), np.abs(form.q), sizes @ np.ones(len(squares)) - np.abs(squares)]
    in_rows = [rows.T @ which for which in (spaces.sides == 0, spaces.sides != 0, reach)]
    near = [
        sizes @ own[1] - own[0] * own[1],
        rows.T @ (rows @ own[1]),
        rows.T @ (rows @ in_rows[2]),
    ]
    return [*own, *in_rows, *near, form.q, spaces.unit.T @ (1 + reach)]


def ratio(ours: Vector, theirs: Vector) -> float:
    """The factor between two lists of values in unknown orders, if most have only been scaled."""
    sizes = (np.sort(np.abs(values))[::-1] for values in (ours, theirs))
    a, b = (each[each > max(1e-9 * largest(each), NEGLIGIBLE)] for each in sizes)
    if not (count := min(len(a), len(b))):
        return 1.0
    few = len(a) * len(b) <= 10_000
    return commonest(
        np.divide.outer(np.unique(b), np.unique(a)).ravel() if few else b[:count] / a[:count]
    )


def distance_between(ours: Side, theirs: Side) -> Callable[[Indices], Vector]:
    """A function of many orders: about how many entries differ in each."""
    (statement, stated), (hand, written) = ours, theirs
    P, other, n = dense(statement.P), dense(hand.P), len(hand.q)
    each, (i, j) = np.arange(n), np.tril_indices(n, -1)

    def unlike(mine: Vector, found: Vector) -> Vector:
        """0 for equal entries, and less than 1 for those that differ only in sign."""
        return (
            1
            - 0.6 * np.isclose(abs(mine), abs(found), 5e-3, 0)
            - 0.4 * np.isclose(mine, found, 5e-3, 0)
        )

    def at_best_scale(mine: Vector, found: Vector) -> Vector:
        size = ratio(mine, found[0])
        scales = (1.0, -1.0, size, -size)
        return np.min(
            [unlike(c * mine, found).sum(axis=1) + 0.2 * (c != 1) for c in scales], axis=0
        )

    # differences[i, j, scaling, s, r]: entry i of the statement's row r against entry j of row s.
    scalings = list(zip(normalised(stated), normalised(written), strict=True))
    differences = np.empty((n + 1, n + 1, len(scalings), len(written), len(stated)), np.float32)
    for k, (mine, found) in enumerate(scalings):
        differences[:, :, k] = unlike(mine.T[:, None, None, :], found.T[None, :, :, None])
    weights = np.where(stated.sides, 0.5, 1.0)

    def distance(orders: Indices) -> Vector:
        rows = np.tile(differences[n, n], (len(orders), 1, 1, 1))
        for order, total in zip(orders, rows, strict=True):
            total += differences[each, order].sum(axis=0)
        return (
            at_best_scale(P.diagonal(), other.diagonal()[orders])
            + at_best_scale(P[i, j], other[orders[:, i], orders[:, j]])
            + at_best_scale(statement.q, hand.q[orders])
            + rows.min(axis=(1, 2), initial=2.5) @ weights
        )

    return distance


def normalised(spaces: Halfspaces) -> list[Vector]:
    """Each row with its bound: as it is, and divided by what a wrong entry may have spared."""
    rows = sp.csr_array(spaces.homogeneous).toarray()
    sizes = np.abs(rows)
    least = np.where(sizes[:, :-1] > 0, sizes[:, :-1], sizes.max(initial=1)).min(axis=1)
    return [
        rows,
        *(rows / nonzero(v)[:, None] for v in (sizes[:, :-1].max(axis=1), least, sizes[:, -1])),
    ]


def climbed(order: Indices, distance: Callable[[Indices], Vector]) -> Indices:
    """The order after the best swap of two variables, again and again while one helps."""
    swaps = np.tile(np.arange(len(order)), (len(order) * (len(order) - 1) // 2 + 1, 1))
    for swap, (i, j) in zip(swaps[1:], combinations(range(len(order)), 2), strict=True):
        swap[[i, j]] = j, i
    while best := np.argmin(distance(order[swaps]).round(3)):
        order = order[swaps[best]]
    return order
