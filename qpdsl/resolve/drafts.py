"""A model before its shapes are known.

A draft's symbols have no shapes, its products are chains that may yet prove to be of matrices, and
each index has a name of its own (`i#3`), so that nothing is captured where a definition is used.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from qpdsl.diagnostics import Span
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Function
from qpdsl.ir.nodes import node
from qpdsl.ir.walk import PARTS, children, mapped

OPEN = e.Parameter("?")
"""A limit that the statement leaves out."""


@node
class Chain(e.Multiply):
    """Factors as written, each with the joint before it."""

    joints: tuple[str, ...] = ()
    inner: bool = False
    """Whether it is ⟨u, v⟩, which is one number even of two matrices."""


PARTS[Chain] = PARTS[e.Multiply]


class Declaration(NamedTuple):
    """`x ∈ R^n`: the lengths of the axes of a symbol, or of its entries."""

    subject: e.Expr
    lengths: tuple[e.Expr, ...]
    domain: e.Domain
    span: Span


class Assumption(NamedTuple):
    """A relation between constants, such as `where C > 0`, to be checked against the data."""

    condition: e.Condition
    domain: e.Domain
    span: Span


@dataclass(eq=False, repr=False)
class Draft:
    sense: Literal["min", "max"]
    objective: e.Expr = e.ZERO
    constraints: list[Constraint] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    definitions: dict[str, e.Expr] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    outputs: dict[str, Function] = field(default_factory=dict)
    kernels: dict[str, str] = field(default_factory=dict)
    """For each feature map, the name of its kernel."""
    absent: set[str] = field(default_factory=set)
    """The kernels that are applied and not defined."""
    sets: dict[str, str] = field(default_factory=dict)
    """For an index over a set that has no value, and so is the whole of an axis, the set's name."""
    vector_norms: set[Span] = field(default_factory=set)
    """Where a norm has a subscript that would mean something else on a matrix."""
    matrix_norms: set[Span] = field(default_factory=set)
    """Where a norm is Frobenius's."""
    vector_relations: set[Span] = field(default_factory=set)
    """The constraints written with ⪰, which would mean something else on a matrix."""
    divisors: set[str] = field(default_factory=set)
    """The letters n and N, if they divide and have no value. They may count a sum's terms."""

    symbols: dict[str, e.Variable | e.Parameter] = field(default_factory=dict)
    places: dict[str, Span] = field(default_factory=dict)
    """Where each symbol, index, function and feature map is first written."""
    members: dict[str, tuple[str, tuple[int, ...]]] = field(default_factory=dict)
    """For a symbol such as x12, its stem and numbers."""

    def stem(self, name: str) -> str:
        return self.members[name][0] if name in self.members else name

    def change(self, changed: Callable[[e.Expr], e.Expr]) -> None:
        """Replaces each whole expression but those of ranges, which hold only constants."""
        self.objective = changed(self.objective)
        self.constraints = [mapped(each, changed) for each in self.constraints]
        self.declarations = [
            each._replace(subject=changed(each.subject)) for each in self.declarations
        ]
        self.definitions = {name: changed(body) for name, body in self.definitions.items()}
        for table in (self.functions, self.outputs):
            table.update({name: f._replace(body=changed(f.body)) for name, f in table.items()})

    def expressions(self) -> list[e.Expr]:
        return [
            self.objective,
            *(part for each in self.constraints for part in children(each)),
            *self.definitions.values(),
            *(each.body for each in (*self.functions.values(), *self.outputs.values())),
        ]


def is_written_out(expr: e.Expr) -> bool:
    """Whether an expression is only whole variables with numbers before them, as most rows are."""
    return type(expr) is e.Add and set(map(type, expr.terms)) == {e.Variable}


def chain(factors: Sequence[e.Expr], joint: str, span: Span | None) -> Chain:
    return Chain(tuple(factors), (" ", *[joint] * (len(factors) - 1)), span=span)


def transposed(expr: e.Expr, span: Span | None) -> e.Expr:
    return e.MatrixOp("transpose", expr, span=span)
