"""Every order of the variables in which two forms might be the same problem.

Variables get colours from quantities that no rewriting of a problem changes: the objective on the
feasible set's flat, the flat itself, and the facets. Colours are refined until they are stable, and
only variables of one colour can correspond. So when the search ends, no order has been missed.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from qpdsl.ir.standard_form import Indices, Vector, largest
from qpdsl.verification.findings import Undecided
from qpdsl.verification.invariants import Invariants

SEARCH_BUDGET = 1_000_000_000
"""For the rounds of refinement. Each costs the forms' non-zeros, and ROUND_OVERHEAD."""
ROUND_OVERHEAD = 200_000

LEEWAY = 300
"""Invariants sum many entries, so they are told apart only at this many times an entry's error."""

TOO_ALIKE = "too many of the variables are alike to try every way of matching them"


class Search:
    """Colours are given for both forms' variables together, the first form's first."""

    def __init__(self, ours: Invariants, theirs: Invariants) -> None:
        self.forms, self.n = (ours, theirs), len(ours.slopes)
        self.gap = LEEWAY * ours.region.precision.relative
        work = ROUND_OVERHEAD + ours.P.size + ours.region.spaces.normals.size + 50 * self.n
        self.rounds = SEARCH_BUDGET // work

    def orders(self, listed: Indices) -> Iterator[Indices]:
        """Each order gives, for each variable of the first form, its column in the second.

        The second form's first columns are known to be the variables in `listed`.
        """
        (ours, theirs), n = self.forms, self.n
        if (ours.region.interior is None) != (theirs.region.interior is None):
            return
        known = np.full(2 * n, len(listed), dtype=np.intp)
        known[listed] = known[n : n + len(listed)] = np.arange(len(listed))
        if (colours := self.refined(known, None)) is None:
            return
        yield pairing(colours)
        if colours.max() == n - 1 or self.has_lone_facet(colours):
            return
        # Finding the facets is dear, and the rows as they were written usually lead to the order.
        yield from islice(self.descend(colours, (ours.rows, theirs.rows)), 2)
        yield from self.descend(colours, (ours.facets, theirs.facets))

    def allows_an_order(self) -> bool:
        return next(self.orders(np.arange(0)), None) is not None

    def descend(self, start: Indices, rows: tuple[Indices, Indices]) -> Iterator[Indices]:
        """Depth first, singling out one variable at each level."""
        choices = [iter([start])]
        while choices:
            if (choice := next(choices[-1], None)) is None:
                choices.pop()
            elif (colours := self.refined(choice, rows)) is not None:
                if colours.max() == self.n - 1 or len(choices) == 1:
                    yield pairing(colours)
                choices.append(singled_out(colours))

    def refined(self, colours: Indices, rows: tuple[Indices, Indices] | None) -> Indices | None:
        """Stable colours, or None if the forms have different numbers of one."""
        while True:
            self.rounds -= 1
            if self.rounds < 0:
                raise Undecided(TOO_ALIKE)
            before, features = colours.max(), []
            for k, (form, weights) in enumerate(zip(self.forms, weighed(colours), strict=True)):
                of_rows = form.of_rows(weights, rows[k]) if rows else []
                features.append(form.of_objective(weights) + of_rows)
            colours = self.divided(colours, np.hstack(features))
            if not np.array_equal(*np.sort(colours.reshape(2, -1))):
                return None
            if colours.max() in (before, self.n - 1):
                return colours

    def has_lone_facet(self, colours: Indices) -> bool:
        """Whether one form has more facets in some pose than the other has rows."""
        pairs = zip(self.forms, weighed(colours), strict=True)
        poses = np.hstack([form.poses(weights, form.rows) for form, weights in pairs])
        if not poses.size:
            return False
        kinds = self.divided(np.zeros(poses.shape[1], dtype=np.intp), poses)
        halves = np.split(kinds, [len(self.forms[0].rows)])
        counts = [np.bincount(half, minlength=kinds.max() + 1) for half in halves]
        for kind in sorted(np.flatnonzero(counts[0] != counts[1]), key=np.minimum(*counts).item):
            more = int(counts[1][kind] > counts[0][kind])
            form = self.forms[more]
            facets = filter(form.region.is_facet, form.rows[halves[more] == kind].tolist())
            if next(islice(facets, counts[1 - more][kind], None), None) is not None:
                return True
        return False

    def divided(self, colours: Indices, features: Vector) -> Indices:
        for feature in features:
            colours = split(colours, feature, self.gap * max(1.0, largest(feature)))
        return colours


def weighed(colours: Indices) -> Vector:
    """For each form, a weight for each variable that depends only on its colour."""
    count = colours.max() + 1
    return np.random.default_rng(count).uniform(0.5, 1.5, count)[colours].reshape(2, -1)


def split(colours: Indices, feature: Vector, gap: float) -> Indices:
    """Colours divided wherever their sorted values leave a gap. Close values are never parted."""
    ranking = np.lexsort((feature, colours))
    breaks = (np.diff(colours[ranking]) > 0) | (np.diff(feature[ranking]) > gap)
    finer = np.empty_like(colours)
    finer[ranking] = np.append(0, np.cumsum(breaks))
    return finer


def pairing(colours: Indices) -> Indices:
    """The order that matches the variables of each colour as they come."""
    ours, theirs = (np.argsort(half, kind="stable") for half in np.split(colours, 2))
    return theirs[np.argsort(ours)]


def singled_out(colours: Indices) -> Iterator[Indices]:
    """A new colour for one variable that has look-alikes, and for each of its possible partners."""
    counts = np.bincount(colours)
    if counts.max() > 2:
        members = np.flatnonzero(
            colours == np.argmin(np.where(counts > 2, counts, len(colours) + 1))
        )
        for partner in members[len(members) // 2 :]:
            choice = colours.copy()
            choice[[members[0], partner]] = len(counts)
            yield choice
