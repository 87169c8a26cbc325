"""What a comparison can find, as data."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Literal, NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.ir.standard_form import BLOCKS, Indices, Matrix, Vector
from qpdsl.verification.tolerance import side_by_side

Place = tuple[Literal["G", "A"], int]
"""A row of G or of A, from 0."""


class Slip(Enum):
    """A way to go wrong: its public kind, and what to do about it. One without a kind is a note."""

    P_FACTOR = "factor-two", "The solver minimises ½x'Px, so P is twice the matrix of x'Qx."
    SQUARE_FACTOR = "factor-two", "In ½x'Px a square's coefficient is doubled, once."
    CROSS_FACTOR = (
        "factor-two",
        "In ½x'Px only squares are doubled. A cross term's coefficient goes in as it is.",
    )
    OBJECTIVE_SIGN = "sign", "Negate what has the wrong sign."
    MAXIMUM_SIGN = (
        "sign",
        "To minimise a maximum's objective, every coefficient changes sign, in P and in q.",
    )
    ROW_SIGN = (
        "sign",
        "A term that crosses the relation changes sign, and negating a row negates both sides.",
    )
    NOT_NEGATED = "not-negated", "The solver minimises. For a maximum, negate P and q."
    FLIPPED = "flipped-inequality", "Gx ≤ h takes a ≥ negated on both sides, and a ≤ as it stands."
    TRANSPOSED = (
        "transposed",
        "cvxopt.matrix fills columns first, and inner lists are columns: give it a NumPy array.",
    )
    ASYMMETRIC = "asymmetric", "cvxopt reads only the lower triangle: give the whole symmetric P."
    MISSING = "missing-constraint", "Add it: the other rows do not imply it."
    EXTRA = "extra-constraint", "Remove it: it forbids points that the statement allows."
    BOTH_SIDES = (
        "extra-constraint",
        "An inequality belongs in G and h. In A and b it must be met exactly.",
    )
    ONE_SIDE = "equality-as-inequality", "An equality belongs in A and b."
    SHAPE = (
        "shape",
        "cvxopt takes a column a variable and a row a constraint, with q, h and b as columns.",
    )
    WIDTH = (
        "shape",
        "Give each variable one column. To add or drop some, do so in the statement too.",
    )
    NOT_A_MATRIX = "shape", "Wrap it in cvxopt.matrix. Only P, G and A may be an spmatrix."
    INTEGER = "integer-type", "Write 1.0 for 1, or pass tc='d' to cvxopt.matrix."
    RIDGE = "ridge", "Take it out, or make it so small that the optimum stays where it is."
    COARSE = (
        "wrong-entry",
        "Rounded like this, the constraints allow other points: keep all digits.",
    )
    MIXED_ORDERS = (
        "wrong-entry",
        "The constraints have the variables in another order than the objective: keep to one.",
    )
    WRONG = "wrong-entry", "Put in what the statement gives."
    ROUNDED = None, "Some entries are the true values rounded."
    SMALL_RIDGE = None, "A small multiple of I is added to P, and does not move the optimum."

    def __init__(self, kind: str | None, fix: str) -> None:
        self.kind, self.fix = kind, fix


class Entry(NamedTuple):
    block: str
    position: tuple[int, ...]
    """From 0, as NumPy counts."""
    expected: float | None
    """None in a row that must go."""
    found: float | None
    """None in a row that is missing."""

    def __str__(self) -> str:
        return f"{self.block}[{','.join(str(k + 1) for k in self.position)}]"


class Cells(NamedTuple):
    """Entries of one block, at their places in the hand-made form. NaN stands for no entry."""

    block: str
    positions: Indices
    """A row for each entry, with one column for a vector and two for a matrix."""
    expected: Vector
    found: Vector


class Finding(NamedTuple):
    slip: Slip
    blocks: tuple[str, ...]
    cost: float = 1.0
    """About the number of separate slips that it takes. The cheapest explanation is reported."""
    cells: tuple[Cells, ...] = ()
    stated: tuple[Place, ...] = ()
    """The statement's rows behind it."""
    written: tuple[Place, ...] = ()
    """The hand-made rows that it concerns."""
    factor: float = 1.0
    """The scale of the hand-made objective, at which `expected` is given."""
    detail: str = ""

    @property
    def size(self) -> int:
        return sum(len(cells.found) for cells in self.cells)

    def entries(self) -> Iterator[Entry]:
        for block, *columns in self.cells:
            for position, *values in zip(*columns, strict=True):
                expected, found = (None if math.isnan(v) else float(v) + 0.0 for v in values)
                yield Entry(block, tuple(position.tolist()), expected, found)


class Undecided(Exception):
    """A budget ran out or a solver failed. The argument says which, for the verdict."""


def changed_cells(block: str, meant: Matrix, found: Matrix) -> Cells:
    """The entries in which two matrices of one shape differ, row by row."""
    rows, columns, expected, written = side_by_side(sp.csr_array(meant), sp.csr_array(found))
    differ = expected != written
    return Cells(block, np.column_stack([rows, columns])[differ], expected[differ], written[differ])


def blocks_of(cells: Iterable[Cells]) -> tuple[str, ...]:
    names = {group.block for group in cells if len(group.found)}
    return tuple(block for block in BLOCKS if block in names)


def mistakes_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.slip.kind]


def any_refused(findings: Iterable[Finding]) -> bool:
    """Whether there is a shape or a type that cvxopt would raise an error for."""
    kinds = ("shape", "integer-type", "transposed")
    return any(finding.slip.kind in kinds and not finding.cells for finding in findings)


def cost_of(findings: Iterable[Finding]) -> float:
    return sum(finding.cost for finding in findings)
