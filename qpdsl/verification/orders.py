"""Every order of the variables in which two forms might be the same problem.

Variables get colours from quantities that no rewriting of a problem changes: the objective on the
feasible set's flat, the flat itself, and the facets. Colours are refined until they are stable, and
only variables of one colour can correspond. So when the search ends, no order has been missed.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from qpdsl.ir.standard_form import StandardForm, Vector
from qpdsl.verification.findings import Undecided
from qpdsl.verification.halfspaces import nonzero
from qpdsl.verification.regions import Region
from qpdsl.verification.restrictions import Restriction
from qpdsl.verification.tolerance import Indices, largest

SEARCH_BUDGET = 1_000_000_000
"""For the rounds of refinement. Each costs the forms' non-zeros, and ROUND_OVERHEAD."""
ROUND_OVERHEAD = 200_000

LEEWAY = 300
"""Invariants sum many entries, so they are told apart only at this many times an entry's error."""

TOO_ALIKE = "too many of the variables are alike to try every way of matching them"


class Invariants:
    """Numbers for each variable of a form, which follow the variable into any equivalent form."""

    def __init__(self, form: StandardForm, region: Region) -> None:
        self.P, self.region = form.P, region
        self.flat = flat = region.interior.hull if region.interior else region.flat
        Q, PQ = flat.across, form.P @ flat.across
        # The diagonal of ΠPΠ, where Π = I − QQ' projects onto the flat.
        self.squares = form.P.diagonal() + (Q * (Q @ (Q.T @ PQ) - 2 * PQ)).sum(axis=1)
        self.slopes = flat.along(form.P @ flat.origin + form.q)
        self.constant = Restriction.of(form.P, form.q, flat).is_constant(region.precision)

    def of_objective(self, weights: Vector) -> list[Vector]:
        along = self.flat.along(weights)
        objective = np.array([self.squares, self.slopes, self.flat.along(self.P @ along)])
        objective = 0 * objective if self.constant else objective / (largest(objective) or 1.0)
        return [*objective, along, self.flat.origin, (self.flat.across**2).sum(axis=1)]

    def of_facets(self, weights: Vector) -> list[Vector]:
        facets = self.region.spaces[self.facets]
        across = facets.unit @ self.flat.across
        lengths = nonzero(np.sqrt(np.maximum(1 - (across**2).sum(axis=1), 0)))
        tilts = np.arcsinh(facets.unit @ self.flat.along(weights) / lengths)
        distances = np.arcsinh(self.flat.slacks(facets) / lengths)
        marks = 2 + np.sin(tilts + 1) * np.cos(distances + 0.5), 2 + np.sin(distances + tilts / 3)
        return [self.flat.along(facets.unit.T @ (mark / lengths)) for mark in marks]

    @cached_property
    def facets(self) -> Indices:
        """One half-space for each facet."""
        region = self.region
        if region.interior is None:
            return np.arange(0)
        loose = np.flatnonzero(~region.interior.tight).tolist()
        distinct = (k for k in loose if not region.copies(k)[:k].any())
        return np.array([k for k in distinct if region.is_facet(k)], dtype=np.intp)


def possible_orders(ours: Invariants, theirs: Invariants, listed: Indices) -> Iterator[Indices]:
    """Each order gives, for each variable of the first form, its column in the second.

    The second form's first columns are known to be the variables in `listed`.
    """
    if (ours.region.interior is None) != (theirs.region.interior is None):
        return
    n, budget = len(ours.slopes), SEARCH_BUDGET
    gap = LEEWAY * ours.region.precision.relative
    work = ROUND_OVERHEAD + ours.P.size + ours.region.spaces.normals.size + 50 * n

    def refined(colours: Indices, with_facets: bool) -> Indices | None:
        """Colours of both forms' variables, or None if the forms have different numbers of one."""
        nonlocal budget
        while True:
            if (budget := budget - work) < 0:
                raise Undecided(TOO_ALIKE)
            before = colours.max()
            weights = np.random.default_rng(before).uniform(0.5, 1.5, before + 1)[colours]
            features = [
                form.of_objective(w) + (form.of_facets(w) if with_facets else [])
                for form, w in ((ours, weights[:n]), (theirs, weights[n:]))
            ]
            for feature in np.hstack(features):
                colours = split(colours, feature, gap * max(1.0, largest(feature)))
            if not np.array_equal(np.sort(colours[:n]), np.sort(colours[n:])):
                return None
            if colours.max() in (before, n - 1):
                return colours

    known = np.full(2 * n, len(listed), dtype=np.intp)
    known[listed] = known[n : n + len(listed)] = np.arange(len(listed))
    # Facets may take an LP each, so they are looked at only if the objective leaves a choice.
    if (start := refined(known, with_facets=False)) is None:
        return
    yield pairing(start)
    choices = [iter([start] if start.max() < n - 1 else [])]
    while choices:
        if (choice := next(choices[-1], None)) is None:
            choices.pop()
        elif (colours := refined(choice, with_facets=True)) is not None:
            if colours.max() == n - 1 or len(choices) == 1:
                yield pairing(colours)
            choices.append(singled_out(colours))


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
