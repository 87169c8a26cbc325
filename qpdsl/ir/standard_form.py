"""The standard form: minimise ½x'Px + q'x subject to Gx ≤ h, Ax = b, and where it all came from."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import Source, Span
from qpdsl.ir.expressions import Expr
from qpdsl.ir.model import Constraint

Vector = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Matrix = Any
"""A two-dimensional NumPy array, or a SciPy CSR array when it is large and sparse."""

BLOCKS = ("P", "q", "G", "h", "A", "b")


class Columns(NamedTuple):
    """The columns of one variable, row-major. `axes` holds each axis's subscripts or labels."""

    name: str
    start: int
    axes: tuple[Sequence[int] | Sequence[str], ...] = ()
    auxiliary: bool = False
    """Whether a rewrite added it."""
    stands_for: Expr | None = None
    """If so, its value in the statement's own variables, where that is known."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @property
    def stop(self) -> int:
        return self.start + math.prod(self.shape)

    def label(self, column: int) -> str:
        """`x1`, `alpha[3]` or `w[Gold]`."""
        if not self.axes:
            return self.name
        position = np.unravel_index(column - self.start, self.shape)
        subscripts = (str(axis[int(k)]) for axis, k in zip(self.axes, position, strict=True))
        return f"{self.name}[{','.join(subscripts)}]"


class Rows(NamedTuple):
    """The rows of G or of A that one constraint made. One read from a file has only a label."""

    start: int
    stop: int
    label: str | None = None
    constraint: Constraint | None = None
    negated: bool = False
    """Whether the rows are a ≥ turned round."""
    bound_sign: int = 1
    """The change in h or b for a unit more of the constraint's bound: its right side, or its left
    where only that is constant."""
    indices: tuple[str, ...] = ()
    """The names of the constraint's indices; the empty string for an axis of a vector relation."""
    points: Callable[[], tuple[NDArray[Any], ...]] = tuple
    """For each index, its value or label in each row."""


class Layout(NamedTuple):
    columns: tuple[Columns, ...]
    inequalities: tuple[Rows, ...]
    equalities: tuple[Rows, ...]

    def rows_at(self, block: Literal["G", "A"], row: int) -> Rows:
        """The constraint that made a row."""
        groups = self.inequalities if block == "G" else self.equalities
        return groups[bisect_right(groups, row, key=lambda rows: rows.stop)]


class ExactForm(NamedTuple):
    """The blocks as dense arrays of Fractions."""

    P: NDArray[np.object_]
    q: NDArray[np.object_]
    G: NDArray[np.object_]
    h: NDArray[np.object_]
    A: NDArray[np.object_]
    b: NDArray[np.object_]
    offset: Fraction


class Contribution(NamedTuple):
    """What one term of the statement's objective adds to an entry of P or q."""

    span: Span | None
    value: float


@dataclass(frozen=True, eq=False, repr=False)
class StandardForm:
    """The statement's objective is sign · (½x'Px + q'x) + offset. P is symmetric and whole.

    The last rows of G and h are the second-order cones, as `coneqp` takes them. What few callers
    need is behind a function, and costs nothing until it is called.
    """

    P: Matrix
    q: Vector
    G: Matrix
    h: Vector
    A: Matrix
    b: Vector
    lay_out: Callable[[], Layout]
    sign: int = 1
    offset: float = 0.0
    cones: tuple[int, ...] = ()
    single: bool = False
    """Whether any data came in single precision."""
    source: Source | None = None
    exact: Callable[[], ExactForm | None] = lambda: None
    """The same form without rounding, for a small problem in typed numbers."""
    contributions: Callable[[int, int | None], tuple[Contribution, ...]] = lambda i, j: ()
    """The terms behind P[i, j], or behind q[i] if j is None."""

    @cached_property
    def layout(self) -> Layout:
        return self.lay_out()

    @cached_property
    def variables(self) -> list[str]:
        """A label for each column."""
        return [c.label(k) for c in self.layout.columns for k in range(c.start, c.stop)]

    @property
    def dims(self) -> dict[str, Any]:
        return {"l": len(self.h) - sum(self.cones), "q": list(self.cones)}


def is_sparse(value: object) -> bool:
    """As SciPy's `issparse`, without the time that its import takes."""
    return hasattr(value, "nnz")


def dense(value: Any) -> NDArray[Any]:
    return value.toarray() if is_sparse(value) else np.asarray(value)


def stored(block: Matrix) -> NDArray[Any]:
    """The entries of a dense block, or those that a sparse one keeps."""
    return block.data if is_sparse(block) else block


def largest(values: Any) -> float:
    """The ∞-norm, which is 0 for nothing at all. It makes no copy of a large array."""
    array = values if is_sparse(values) else np.asarray(values)
    return float(max(array.max(), -array.min())) + 0.0 if array.size else 0.0
