"""Constraints as a list of half-spaces, an equality being two, and which of them are the same."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import Indices, Mask, Matrix, StandardForm, Vector
from qpdsl.verification.findings import Place
from qpdsl.verification.tolerance import Precision

PROBES = 6
FEW_PAIRS = 10_000
"""So many pairs of keys are measured sooner than a tree of them is built, let alone imported."""


@dataclass(frozen=True, eq=False)
class Halfspaces:
    """normals · x ≤ bounds."""

    normals: Matrix
    bounds: Vector
    rows: Indices
    """The row of G or A that each came from."""
    sides: Indices
    """0 for a row of G; 1 and −1 for a row of A as it stands and negated."""

    @classmethod
    def of(cls, form: StandardForm) -> Halfspaces:
        """The linear constraints of a form. A row with no upper limit constrains nothing."""
        rows = np.flatnonzero(form.h[: form.dims["l"]] != np.inf)
        G, A, p = sp.csr_array(form.G)[rows], sp.csr_array(form.A), len(form.b)
        normals = sp.vstack([G, A, -A], format="csr")
        normals.eliminate_zeros()
        return cls(
            normals,
            np.concatenate([form.h[rows], form.b, -form.b]),
            np.concatenate([rows, np.arange(p), np.arange(p)]),
            np.repeat([0, 1, -1], [len(rows), p, p]),
        )

    def __len__(self) -> int:
        return len(self.bounds)

    def __getitem__(self, which: Any) -> Halfspaces:
        return Halfspaces(
            self.normals[which], self.bounds[which], self.rows[which], self.sides[which]
        )

    def __add__(self, other: Halfspaces) -> Halfspaces:
        return Halfspaces(
            sp.vstack([self.normals, other.normals], format="csr"),
            np.concatenate([self.bounds, other.bounds]),
            np.concatenate([self.rows, other.rows]),
            np.concatenate([self.sides, other.sides]),
        )

    def __neg__(self) -> Halfspaces:
        return Halfspaces(-self.normals, -self.bounds, self.rows, self.sides)

    def in_order(self, order: Indices) -> Halfspaces:
        return Halfspaces(self.normals[:, order], self.bounds, self.rows, self.sides)

    def normal(self, k: int) -> Vector:
        entries = slice(*self.normals.indptr[k : k + 2])
        normal = np.zeros(self.normals.shape[1])
        normal[self.normals.indices[entries]] = self.normals.data[entries]
        return normal

    def place(self, k: int) -> Place:
        return "A" if self.sides[k] else "G", int(self.rows[k])

    @cached_property
    def opposite(self) -> Indices:
        """For a side of an equality, its other side. A row of G is its own."""
        return np.arange(len(self)) + self.sides * np.count_nonzero(self.sides > 0)

    @cached_property
    def lengths(self) -> Vector:
        """The length of each normal, or 1 where it is zero."""
        normals = self.normals
        owners = np.repeat(np.arange(len(self)), np.diff(normals.indptr))
        return nonzero(np.sqrt(np.bincount(owners, normals.data**2, len(self))))

    @cached_property
    def unit(self) -> Matrix:
        """The normals, at length 1."""
        return scaled(self.normals, 1 / self.lengths)

    @cached_property
    def offsets(self) -> Vector:
        """The bounds that go with `unit`."""
        return self.bounds / self.lengths

    @cached_property
    def homogeneous(self) -> Matrix:
        """The normals, with the bounds as a last column."""
        return sp.hstack([self.normals, sp.csr_array(self.bounds[:, None])], format="csr")

    @cached_property
    def keys(self) -> Vector:
        return keys_of(self.unit @ probes(self.normals.shape[1]), self.offsets)


@lru_cache(maxsize=8)
def probes(n: int) -> Vector:
    """A few fixed random directions. Rows that act alike on all of them are alike."""
    return np.random.default_rng(0).standard_normal((n, PROBES))


def keys_of(images: Vector, offsets: Vector) -> Vector:
    """Short rows that are close where the half-spaces are, whatever their scale."""
    sizes = nonzero(np.linalg.norm(images, axis=1))
    return np.column_stack([images / sizes[:, None], np.arcsinh(offsets / sizes)])


def nearest(keys: Vector, among: Vector) -> tuple[Vector, Indices]:
    """For each key, the distance to the nearest of some others, and which that is."""
    if len(keys) * len(among) <= FEW_PAIRS:
        distances = np.linalg.norm(keys[:, None] - among, axis=2)
        return distances.min(axis=1), distances.argmin(axis=1)
    from scipy.spatial import KDTree

    return KDTree(among).query(keys)


def twins(these: Halfspaces, those: Halfspaces, precision: Precision) -> Mask:
    """Which of these are a positive multiple of one of those."""
    if not len(these) or not len(those):
        return np.zeros(len(these), dtype=bool)
    _, partners = nearest(these.keys, those.keys)
    factors = these.lengths / those.lengths[partners]
    difference = (scaled(those.normals[partners], factors) - these.normals).tocoo()
    rows, columns = difference.coords
    answer = np.abs(those.bounds[partners] * factors - these.bounds) <= precision.allowance(
        these.bounds, these.lengths
    )
    if difference.nnz:
        allowance = precision.allowance(these.normals[rows, columns], these.lengths[rows])
        answer[rows[np.abs(difference.data) > allowance]] = False
    return answer


def scaled(rows: Matrix, factors: Vector) -> Matrix:
    data = rows.data * np.repeat(factors, np.diff(rows.indptr))
    return sp.csr_array((data, rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)


def nonzero(sizes: Vector) -> Vector:
    return np.where(sizes > 0, sizes, 1.0)
