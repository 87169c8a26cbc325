"""The set on which some equalities hold, in a form that does not depend on how they are written."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Mask, Vector
from qpdsl.verification.findings import Undecided
from qpdsl.verification.halfspaces import Halfspaces, keys_of, nearest, probes
from qpdsl.verification.tolerance import Precision

MAX_FACTOR_WORK = 2e10
"""Variables times equalities squared: the work of one dense factorisation."""

NEARBY = 1e-4
"""Keys farther apart than this belong to different half-spaces, in any precision."""


class Flat(NamedTuple):
    origin: Vector
    """Its point nearest to 0."""
    across: Vector
    """Orthonormal columns that span the equalities' normals."""

    @classmethod
    def of(cls, equalities: Halfspaces, precision: Precision) -> Flat:
        p, n = equalities.normals.shape
        if not p:
            return cls(np.zeros(n), np.zeros((n, 0)))
        if n * p * min(n, p) > MAX_FACTOR_WORK:
            raise Undecided(f"there are too many equalities to recombine, in {n:,} variables")
        left, values, right = np.linalg.svd(equalities.unit.toarray(), full_matrices=False)
        kept = values > precision.relative
        across = right[kept].T
        return cls(across @ (equalities.offsets @ left[:, kept] / values[kept]), across)

    @property
    def rank(self) -> int:
        return self.across.shape[1]

    @property
    def dimension(self) -> int:
        return len(self.origin) - self.rank

    def along(self, vectors: Vector) -> Vector:
        """The part of a vector, or of each column, that lies in the flat's directions."""
        return vectors - self.across @ (self.across.T @ vectors)

    def nearest(self, point: Vector) -> Vector:
        return self.origin + self.along(point)

    def images(self, spaces: Halfspaces) -> Vector:
        return spaces.unit @ self.along(probes(len(self.origin)))

    def slacks(self, spaces: Halfspaces) -> Vector:
        return spaces.offsets - spaces.unit @ self.origin

    def keys(self, spaces: Halfspaces) -> Vector:
        return keys_of(self.images(spaces), self.slacks(spaces))

    def level(self, spaces: Halfspaces, precision: Precision) -> Mask:
        """Which half-spaces have the same slack all over the flat."""
        return np.abs(self.images(spaces)).max(axis=1) <= 2 * precision.relative

    def twins(self, these: Halfspaces, those: Halfspaces, precision: Precision) -> Mask:
        """Which of these cut the flat just where one of those does."""
        answer = np.zeros(len(these), dtype=bool)
        if not self.rank or not len(these) or not len(those):
            return answer
        distances, partners = nearest(self.keys(these), self.keys(those))
        for k in np.flatnonzero((distances < NEARBY) & ~self.level(these, precision)).tolist():
            (normal, slack), (other, other_slack) = self.cut(these, k), self.cut(those, partners[k])
            factor = np.linalg.norm(normal) / (np.linalg.norm(other) or 1.0)
            errors = np.append(factor * other - normal, factor * other_slack - slack)
            allowance = precision.allowance(np.append(normal, these.bounds[k]), these.lengths[k])
            answer[k] = (np.abs(errors) <= allowance).all()
        return answer

    def cut(self, spaces: Halfspaces, k: int) -> tuple[Vector, float]:
        normal = spaces.normal(k)
        return self.along(normal), spaces.bounds[k] - normal @ self.origin
