"""The geometry of a feasible set: a point inside it, its flat, and whether a half-space cuts it."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import (
    Columns,
    Layout,
    Mask,
    Matrix,
    Rows,
    StandardForm,
    Vector,
    largest,
)
from qpdsl.verification.findings import Undecided
from qpdsl.verification.flats import Flat
from qpdsl.verification.halfspaces import Halfspaces, twins
from qpdsl.verification.tolerance import Precision

LP_BUDGET = 400_000
"""For the linear programs about one set. Each costs its non-zeros, and LP_OVERHEAD."""
LP_OVERHEAD = 300
LP_SECONDS = 30

SOLVER_ACCURACY = 1e-7
SAME_FACE = 1e-6
"""Half-spaces whose keys are this close do not count as implying each other."""


class Interior(NamedTuple):
    point: Vector
    tight: Mask
    """The half-spaces that hold with equality all over the set. The rest have slack at `point`."""
    hull: Flat


class Region:
    """The intersection of some half-spaces. Arithmetic answers what it can, and LPs the rest."""

    def __init__(self, spaces: Halfspaces, precision: Precision) -> None:
        self.spaces, self.precision = spaces, precision
        self.n = spaces.normals.shape[1]
        self._budget = LP_BUDGET
        self._facets: dict[int, bool] = {}

    @cached_property
    def equalities(self) -> Mask:
        """The rows of A, and the rows of G that have their own opposite."""
        return twins(self.spaces, -self.spaces, self.precision)

    @cached_property
    def flat(self) -> Flat:
        return self._flat(self.equalities)

    @cached_property
    def interior(self) -> Interior | None:
        """None if the set is empty."""
        spaces, tight, hull = self.spaces, self.equalities, self.flat
        while True:
            level, slacks = hull.level(spaces, self.precision), hull.slacks(spaces)
            margin = self.margin(spaces, hull.origin)
            if (level & (slacks < -100 * margin)).any():
                return None
            tight = level & (slacks <= margin)
            point = hull.nearest(self._middle())
            if self._is_inside(point, ~tight):
                return Interior(point, tight, hull)
            deepest, multipliers = self._deepest(~level, hull)
            point, depth = hull.nearest(deepest[:-1]), deepest[-1]
            if self._is_inside(point, ~tight):
                return Interior(point, tight, hull)
            if depth < -SOLVER_ACCURACY * self._unit:
                return None
            # No point has slack in every row, so the rows with a multiplier never have any.
            weights = multipliers[:-1]
            tight[np.flatnonzero(~level)[weights >= 1e-3 * weights.max()]] = True
            hull = self._flat(tight)

    @property
    def hull(self) -> Flat:
        """The smallest flat that holds the set; for an empty set, that of its equalities."""
        return self.interior.hull if self.interior else self.flat

    def is_known_empty(self) -> bool:
        """Whether it has been found empty. Finding out may take a linear program."""
        return vars(self).get("interior", True) is None

    def margin(self, spaces: Halfspaces, point: Vector) -> Vector:
        """The slack below which each half-space counts as met exactly."""
        sizes = np.abs(spaces.offsets) + abs(spaces.unit) @ np.abs(point)
        return self.precision.allowance(sizes, max(self._unit, largest(point)))

    def holds(self, point: Vector) -> bool:
        spaces = self.spaces
        return bool((spaces.unit @ point - spaces.offsets <= self.margin(spaces, point)).all())

    def beyond(self, spaces: Halfspaces, k: int, without: Mask | None = None) -> Vector | None:
        """A point of the set that breaks half-space k of `spaces`, or None if the set implies it.

        `without` leaves some of the set's own half-spaces out, but none that is tight.
        """
        if self.interior is None:
            return None
        (inside, tight, hull), own = self.interior, self.spaces
        kept = ~tight if without is None else ~tight & ~without
        normal, bound = spaces.normal(k) / spaces.lengths[k], spaces.offsets[k]

        def breaks(point: Vector) -> bool:
            size = abs(bound) + np.abs(normal) @ np.abs(point)
            scale = max(self._unit, largest(point))
            return bool(normal @ point - bound > self.precision.allowance(size, scale))

        def towards(step: Vector) -> Vector:
            """As much of a step from the inner point as stays in the set."""
            rates = own.unit @ step
            blocking = kept & (rates > 0)
            return inside + step * (self._room[blocking] / rates[blocking]).min(initial=1)

        if breaks(inside):
            return inside
        direction = hull.along(normal)
        if (length := np.linalg.norm(direction)) <= self.precision.relative:
            return None
        far = bound + max(self._unit, abs(bound))
        if breaks(point := towards(direction * (far - normal @ inside) / length**2)):
            return point
        if self._bounds_imply(normal, bound, kept | tight):
            return None
        G = sp.vstack([own.unit[kept], sp.csr_array(normal[None])], format="csr")
        farthest, _ = self._solve(-normal, G, np.append(own.offsets[kept], far), hull)
        point = towards(hull.along(farthest - inside))
        return point if breaks(point) else None

    def is_facet(self, k: int) -> bool:
        """Whether the set grows when a half-space that is not tight goes, with all its copies."""
        if k not in self._facets:
            copies = np.abs(self._keys - self._keys[k]).max(axis=1) <= SAME_FACE
            self._facets[k] = self.beyond(self.spaces, k, copies) is not None
        return self._facets[k]

    def first_copies(self) -> Mask:
        """The half-spaces that no earlier one is a copy of."""
        from scipy.spatial import KDTree

        first = np.ones(len(self.spaces), dtype=bool)
        copies = KDTree(self._keys).query_pairs(SAME_FACE, np.inf, output_type="ndarray")
        first[copies[:, 1]] = False
        return first

    @cached_property
    def _keys(self) -> Vector:
        return self.hull.keys(self.spaces)

    @cached_property
    def _room(self) -> Vector:
        assert self.interior
        return self.spaces.offsets - self.spaces.unit @ self.interior.point

    @cached_property
    def _unit(self) -> float:
        """1, unless the whole set is far smaller."""
        return min(1.0, largest(self.spaces.offsets)) or 1.0

    def _flat(self, tight: Mask) -> Flat:
        return Flat.of(self.spaces[tight & (self.spaces.sides >= 0)], self.precision)

    def _is_inside(self, point: Vector, which: Mask) -> bool:
        slacks = self.spaces.offsets - self.spaces.unit @ point
        return bool((slacks > self.margin(self.spaces, point))[which].all())

    def _box(self, which: Mask) -> tuple[Vector, Vector]:
        """The bounds that the rows of one variable give."""
        unit = self.spaces.unit
        single = which & (np.diff(unit.indptr) == 1)
        starts, offsets = unit.indptr[:-1][single], self.spaces.offsets[single]
        limits = np.full((2, self.n), np.inf)
        np.minimum.at(limits, ((unit.data[starts] > 0).astype(int), unit.indices[starts]), offsets)
        return -limits[0], limits[1]

    def _middle(self) -> Vector:
        lower, upper = self._box(np.ones(len(self.spaces), dtype=bool))
        lower = np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper - 2, -1))
        return (lower + np.where(np.isfinite(upper), upper, lower + 2)) / 2

    def _bounds_imply(self, normal: Vector, bound: float, which: Mask) -> bool:
        """Whether the box, alone or with one more row, implies normal · x ≤ bound."""
        lower, upper = self._box(which)
        unit, pivot = self.spaces.unit, int(np.argmax(np.abs(normal)))
        column = unit @ (np.arange(self.n) == pivot)
        helpers = np.flatnonzero(which & (np.diff(unit.indptr) > 1) & (column * normal[pivot] > 0))
        remainders = [(normal, bound)]
        for k in helpers[-3:]:
            weight = normal[pivot] / column[k] / self.spaces.lengths[k]
            rest = normal - weight * self.spaces.normal(k)
            rest[pivot] = 0
            remainders.append((rest, bound - weight * self.spaces.bounds[k]))
        noise = self.precision.noise * max(self._unit, abs(bound))
        return any(
            g[g > 0] @ upper[g > 0] + g[g < 0] @ lower[g < 0] <= h + noise for g, h in remainders
        )

    def _deepest(self, which: Mask, hull: Flat) -> tuple[Vector, Vector]:
        """Maximises t, the least slack of some half-spaces, as the last variable."""
        count = np.count_nonzero(which)
        G = sp.block_array([[self.spaces.unit[which], np.ones((count, 1))], [None, [[1.0]]]])
        lifted = Flat(np.append(hull.origin, 0), np.vstack([hull.across, np.zeros(hull.rank)]))
        h = np.append(self.spaces.offsets[which], self._unit)
        return self._solve(np.append(np.zeros(self.n), -1.0), G.tocsr(), h, lifted)

    def _solve(self, q: Vector, G: Matrix, h: Vector, flat: Flat) -> tuple[Vector, Vector]:
        """The x on the flat that minimises q'x subject to Gx ≤ h, and the multipliers."""
        from qpdsl.solving.driver import solve_form

        self._budget -= LP_OVERHEAD + G.nnz
        if self._budget < 0:
            raise Undecided("too many rows differ to test whether the others imply each of them")
        P, A = sp.csr_array((len(q), len(q))), flat.across.T
        program = bare_form(P, q, G, h, A, A @ flat.origin)
        solution = solve_form(program, time_limit=LP_SECONDS)
        if solution.status != "optimal":
            raise Undecided("no solver could settle whether some rows imply another")
        x, multipliers = solution.point
        return x, multipliers[flat.rank :]


def bare_form(
    P: Matrix, q: Vector, G: Matrix, h: Vector, A: Matrix, b: Vector, cones: tuple[int, ...] = ()
) -> StandardForm:
    """Matrices with no statement behind them. Their variables are x1, x2, …"""

    def lay_out() -> Layout:
        columns = tuple(Columns(f"x{k + 1}", k) for k in range(len(q)))
        return Layout(columns, (Rows(0, len(h)),), (Rows(0, len(b)),))

    return StandardForm(P, q, G, h, A, b, lay_out, cones=cones)
