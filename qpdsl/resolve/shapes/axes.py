"""The axes of symbols, which of them must be equally long, and the subscripts put on them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import running_index
from qpdsl.ir.data import Labels
from qpdsl.ir.model import Extent

Kind = Literal["data", "literal", "variable", "free"]
"""A variable's range follows from its use. A `free` axis only takes another's length."""

Measure = Callable[[e.Expr], Fraction | None]
"""The value of a size or an exponent, if it has one."""


class Use(NamedTuple):
    """A subscript, inside all the ranges and conditions around it."""

    subscript: e.Expr
    domain: e.Domain
    span: Span | None

    @property
    def running(self) -> str | None:
        """The index, if the subscript is one plus a number."""
        return running_index(self.subscript, known_shift=True)


@dataclass(eq=False)
class Dim:
    """One axis of a symbol or of a literal."""

    key: str
    """The name of the parameter that stands for its length until that is known."""
    owner: str
    kind: Kind
    position: int = 0
    rank: int = 1
    count: int | None = None
    fixed: e.Axis | None = None
    """Its range, if the statement gives one outright."""
    span: Span | None = None
    whole: bool = False
    """Whether it is ever left without a subscript."""
    uses: list[Use] = field(default_factory=list)
    group: list[Dim] = field(default_factory=list)
    """The axes that have its length, itself among them."""

    def __post_init__(self) -> None:
        self.group = [self]

    @property
    def is_data(self) -> bool:
        """Whether the caller or the statement gives its entries, which then count from 1."""
        return self.kind in ("data", "literal")

    @property
    def placeholder(self) -> e.Axis:
        first = e.ONE if self.is_data else e.Parameter(self.key + "first")
        return e.Axis(first, e.Parameter(self.key))

    @property
    def counted(self) -> Dim | None:
        """An axis of its group whose length is known as a number."""
        return next((dim for dim in self.group if dim.count is not None), None)

    def __str__(self) -> str:
        one, many = ("entry", "entries")
        if self.rank == 2:
            one, many = ("column", "columns") if self.position else ("row", "rows")
        along = f" along axis {self.position + 1}" if self.rank > 2 else ""
        return f"{self.owner} has {self.count} {one if self.count == 1 else many}{along}"


class Measures(NamedTuple):
    """What the data, and the subscripts put on each axis, show."""

    values: Mapping[str, Any]
    """The data, aligned, and the sizes."""
    number: Measure
    stand_ins: Mapping[str, e.Expr] = {}
    """What the placeholders for the ends of axes, and for labels, stand for."""
    extents: Mapping[str, Extent | None] = {}
    counts: Mapping[str, e.Expr] = {}
    """The sizes that follow from a list in the statement."""
    labels: Mapping[str, Labels] = {}
    unfixed: Sequence[tuple[str, Span | None]] = ()
    """The sizes and ranges that nothing fixes, in words."""


class SubsetError(Exception):
    """Some sets without values were read as whole axes, and may be only parts of them."""

    def __init__(self, names: set[str]) -> None:
        self.names = names


def join(a: Dim, b: Dim, span: Span | None) -> None:
    if a.group is b.group:
        return
    one, other = a.counted, b.counted
    if one and other and one.count != other.count:
        raise QpdslError(f"sizes disagree: {one}, and {other}", span)
    a.group += b.group
    for dim in b.group:
        dim.group = a.group
