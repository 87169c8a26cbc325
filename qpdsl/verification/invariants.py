"""Numbers for each variable and row of a form, which follow it into any equivalent form."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from qpdsl.ir.standard_form import Indices, StandardForm, Vector, largest
from qpdsl.verification.halfspaces import nonzero
from qpdsl.verification.regions import Region
from qpdsl.verification.restrictions import Restriction


class Invariants:
    """Everything is seen from the smallest flat that holds the feasible set, and at unit scale.

    `weights` has a number for each variable, the same for any two that might correspond.
    """

    def __init__(self, form: StandardForm, region: Region) -> None:
        self.P, self.region = form.P, region
        self.flat = flat = region.hull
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

    def of_rows(self, weights: Vector, rows: Indices) -> list[Vector]:
        """These are invariants only if the rows are the facets."""
        spaces, (tilts, distances) = self.region.spaces[rows], self.poses(weights, rows)
        marks = 2 + np.sin(tilts + 1) * np.cos(distances + 0.5), 2 + np.sin(distances + tilts / 3)
        return [self.flat.along(spaces.unit.T @ (mark / self.lengths[rows])) for mark in marks]

    def poses(self, weights: Vector, rows: Indices) -> Vector:
        """How each half-space leans towards the weights, and how far it is from the origin."""
        spaces = self.region.spaces[rows]
        both = spaces.unit @ self.flat.along(weights), self.flat.slacks(spaces)
        return np.arcsinh(both / self.lengths[rows])

    @cached_property
    def lengths(self) -> Vector:
        """Of each unit normal's part along the flat."""
        across = self.region.spaces.unit @ self.flat.across
        return nonzero(np.sqrt(np.maximum(1 - (across**2).sum(axis=1), 0)))

    @cached_property
    def rows(self) -> Indices:
        """The half-spaces that may be facets, each once."""
        region = self.region
        if region.interior is None:
            return np.arange(0)
        level = self.flat.level(region.spaces, region.precision)
        return np.flatnonzero(region.first_copies() & ~level)

    @cached_property
    def facets(self) -> Indices:
        """This may take an LP for each row."""
        return np.array(list(filter(self.region.is_facet, self.rows.tolist())), dtype=np.intp)
