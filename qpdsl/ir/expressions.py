"""The expressions of a model: every symbol, index and shape in them has one meaning.

Matrix notation is kept as written. A vector has no orientation, and has one axis. A node may use
indices that an enclosing `Reduce`, `Table` or constraint binds; no binder shadows another. Spans
take no part in equality, so two nodes are equal when they mean the same.
"""

from __future__ import annotations

import re
from dataclasses import field
from fractions import Fraction
from typing import Literal, NamedTuple

from qpdsl.diagnostics import Span
from qpdsl.ir.nodes import node

Reduction = Literal["sum", "max", "min"]


class Axis(NamedTuple):
    """The subscripts of one axis, both ends included. Data starts at 1; a variable need not.

    The ends are whole-number expressions in sizes, which are scalar parameters. Axes that meet in
    a sum or a product have the same length, and are matched first entry to first entry.
    """

    first: Expr
    last: Expr


Shape = tuple[Axis, ...]


class Interval(NamedTuple):
    """`i = first..last`. The ends may use indices that are bound before this one."""

    name: str
    first: Expr
    last: Expr
    step: int = 1

    @property
    def names(self) -> tuple[str, ...]:
        """The indices that it binds, as a `Member` has them."""
        return (self.name,)

    @property
    def axis(self) -> Axis:
        return Axis(self.first, self.last)


class Member(NamedTuple):
    """`i ∈ I` for a constant vector I, or `(i, j) ∈ E` for the rows of a constant matrix."""

    names: tuple[str, ...]
    among: Expr


Range = Interval | Member


class Condition(NamedTuple):
    """A test on indices and data. For `in` and `not in` the right side is a vector."""

    left: Expr
    operator: Literal["<=", ">=", "=", "<", ">", "!=", "in", "not in"]
    right: Expr

    @property
    def is_membership(self) -> bool:
        return self.operator in ("in", "not in")


class Domain(NamedTuple):
    """The points of some ranges, the last running fastest, at which all conditions hold."""

    ranges: tuple[Range, ...] = ()
    conditions: tuple[Condition, ...] = ()

    @property
    def indices(self) -> tuple[str, ...]:
        return tuple([name for part in self.ranges for name in part.names])

    @property
    def subscripts(self) -> tuple[Index, ...]:
        """Its indices, as expressions."""
        return tuple(map(Index, self.indices))


@node
class Number:
    value: Fraction


@node
class Variable:
    """A whole variable. Where only `x1` and `x2` are written, they are two variables."""

    name: str
    shape: Shape = ()


@node
class Parameter:
    """Data, a size, a constant from `where`, or an argument inside a function's body."""

    name: str
    shape: Shape = ()


@node
class Index:
    name: str


@node
class Label:
    """A subscript written as a label of the data, and the position that it stands for."""

    text: str
    position: int


@node
class Filled:
    """The vector of all ones, or the identity matrix."""

    kind: Literal["ones", "identity"]
    shape: Shape


@node
class Placed:
    """A node made of others, with its place in the text if it has one."""

    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@node
class Array(Placed):
    """A literal vector or matrix of scalars, row by row. They may hold variables."""

    entries: tuple[Expr, ...]
    sizes: tuple[int, ...]


@node
class Entry(Placed):
    """Subscripts on the leading axes: `x_i` of a matrix is its row."""

    base: Expr
    subscripts: tuple[Expr, ...]


@node
class Add(Placed):
    """Σ weight · term; a scalar is added to every entry. `-x` and `½x` have one term.

    `places` is empty or has a span for each term, sign included.
    """

    terms: tuple[Expr, ...]
    weights: tuple[Fraction, ...]
    places: tuple[Span, ...] = field(default=(), compare=False, repr=False)


@node
class Multiply(Placed):
    """The product entry by entry, of scalars and of arrays of one shape."""

    factors: tuple[Expr, ...]


@node
class Divide(Placed):
    """The quotient entry by entry. The denominator holds no variable."""

    numerator: Expr
    denominator: Expr


@node
class Power(Placed):
    """The power entry by entry. Of anything with a variable, the exponent is 2."""

    base: Expr
    exponent: Expr


@node
class Dot(Placed):
    """The last axis of `left` against the first of `right`: u'v, Mv, v'M and MN."""

    left: Expr
    right: Expr


@node
class Outer(Placed):
    """uv' of two vectors."""

    left: Expr
    right: Expr


@node
class MatrixOp(Placed):
    """`diag` takes a vector to a matrix and back. Only a constant matrix has an `inverse`."""

    kind: Literal["transpose", "inverse", "diag"]
    argument: Expr


@node
class Call(Placed):
    """A built-in function, entry by entry. Only abs, sqrt, max and min may hold variables."""

    function: str
    arguments: tuple[Expr, ...]


@node
class Norm(Placed):
    """The norm of all the entries together, so that of a matrix the 2-norm is Frobenius's."""

    argument: Expr
    order: Literal["1", "2", "inf"]


@node
class Total(Placed):
    """The sum, greatest or least of all the entries: `sum(w)`."""

    reduction: Reduction
    argument: Expr


@node
class Reduce(Placed):
    """The sum, greatest or least over indices, entry by entry: `Σ_i`, `max_i`."""

    reduction: Reduction
    domain: Domain
    body: Expr


@node
class Table(Placed):
    """The array with an axis for each range, and then the body's: `where Q_ij = y_i y_j K_ij`."""

    ranges: tuple[Interval, ...]
    body: Expr


@node
class Apply(Placed):
    """One of the model's functions, at constants: `K(x_i, x_j)`. `shape` is the result's."""

    function: str
    arguments: tuple[Expr, ...]
    shape: Shape = ()


@node
class Feature(Placed):
    """One of the model's feature maps, at a sample or at a function's argument: `φ(x_i)`."""

    name: str
    argument: Expr
    shape: Shape


Expr = (
    Number
    | Variable
    | Parameter
    | Index
    | Label
    | Filled
    | Array
    | Entry
    | Add
    | Multiply
    | Divide
    | Power
    | Dot
    | Outer
    | MatrixOp
    | Call
    | Norm
    | Total
    | Reduce
    | Table
    | Apply
    | Feature
)

FUNCTIONS: dict[str, int | None] = {
    **dict.fromkeys(("abs", "sqrt", "exp", "log", "log2", "log10", "sign", "floor", "ceil"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan"), 1),
    **dict.fromkeys(("mod", "delta"), 2),
    **dict.fromkeys(("max", "min"), None),
    "pi": 0,
}
"""The functions of `Call`, and how many arguments each takes. `delta` is Kronecker's."""

ZERO, ONE, TWO = (Number(Fraction(value)) for value in (0, 1, 2))


def written(name: str) -> str:
    """An index's or an argument's name as the user wrote it, without what makes it unique."""
    return name.partition("#")[0]


def unnumbered(name: str) -> str:
    """The x of x1 and of x1_2."""
    return re.sub(r"\d[\d_]*$", "", name)
