"""The tree: a statement's structure with its notation gone and no symbol's meaning decided.

Whether `x(1)` is an entry or a product, `xy` one name or two, and how far a sum reaches, all
depend on the data, so the tree only records what stands next to what.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from qpdsl.diagnostics import Span
from qpdsl.ir.nodes import node

Joint = Literal["", " ", "*", "·", "∘", "/"]
"""What stands between two factors: nothing, space, `*` or `@` or `×`, a dot, `∘` or `.*`, `/`."""

Operator = Literal["<=", ">=", "=", "<", ">", "!=", "in", "not in"]
Mark = Literal["star", "hat", "bar", "tilde", "plus", "minus"]
Quality = Literal["nonnegative", "nonpositive", "positive", "negative", "free", "integer", "binary"]


@node
class Number:
    """An unsigned number. Only ∞ is a float. `text` tells `2e1` from `20` and `½` from `0.5`."""

    value: Fraction | float
    text: str
    span: Span


@node
class Name:
    """A run of letters and digits: `x1x2`, `Ax`, `chairs`, `sum`, `max`, `exp`.

    A Greek letter is a name of its own, spelled in ASCII, with any digits glued to it (`xi1`).
    `∑` and `\\sum` are `sum`; `Σ` and `\\Sigma` are `Sigma`; `ℝ` is `R`. A `whole` name was
    written so that it cannot be several symbols (`\\alpha`, `α`, `\\text{cost}`).
    """

    text: str
    span: Span
    whole: bool = False


@node
class Text:
    """A quoted label, as in `w["Gold"]`."""

    text: str
    span: Span


@node
class Dots:
    """An ellipsis, as a term, an operand of a relation or an item of a list."""

    span: Span


@node
class Subscript:
    """`x_i`, `x_{i,j}`, `x_ij` (one item, the name `ij`), `sum_{i=1}`, `x^{(i)}`, `u_min`."""

    base: Expr
    items: tuple[Item, ...]
    span: Span


@node
class Power:
    """A superscript: an exponent, or the upper limit of a sum."""

    base: Expr
    exponent: Expr
    span: Span


@node
class Transpose:
    """A transpose. `letter` marks a plain `^T`, which on a sum is its upper limit."""

    base: Expr
    span: Span
    letter: bool = False


@node
class Marked:
    """`ξ^*`, `\\hat y`, `x^+`, `R_+`. The base may carry subscripts, as in `ξ_i^*`."""

    base: Expr
    mark: Mark
    span: Span


@node
class Group:
    """Brackets that a reader sees, and the list in them. LaTeX's silent braces leave no node."""

    bracket: Literal["(", "[", "{"]
    items: tuple[Item, ...]
    span: Span


@node
class Matrix:
    """A MATLAB or LaTeX literal. A Python list is a `Group`, as it may be a subscript."""

    rows: tuple[tuple[Expr, ...], ...]
    span: Span


@node
class Construct:
    """Notation with one meaning: `\\frac`, `√`, `|x|`, `‖x‖`, `⟨u, v⟩`, `⌊x⌋`, `⌈x⌉`."""

    kind: Literal["frac", "sqrt", "abs", "norm", "inner", "floor", "ceil"]
    arguments: tuple[Expr, ...]
    span: Span


@node
class Product:
    """Two or more factors, flat, with a joint between each pair. `f(x)^2` is `f` and `(x)^2`."""

    factors: tuple[Expr, ...]
    joints: tuple[Joint, ...]
    span: Span


@node
class Sum:
    """Terms, flat, each with its sign, 1 or -1. `-x` is a sum of one term."""

    terms: tuple[Expr, ...]
    signs: tuple[int, ...]
    span: Span


@node
class Range:
    """`1..n`, `1:2:n`, `\\overline{1,n}`. With commas, `1, …, n` is three items of a list."""

    first: Expr
    last: Expr
    step: Expr | None
    span: Span


@node
class Relation:
    """A chain of relations; `places` are the operators' spans."""

    operands: tuple[Expr, ...]
    operators: tuple[Operator, ...]
    places: tuple[Span, ...]
    span: Span


@node
class Property:
    """`x non-negative`. In `x ≥ 0 and integer` it has no subject."""

    subject: Expr | None
    quality: Quality
    span: Span


@node
class Keyword:
    """A word between items. `for` is also `for all` and `∀`; `with` is also `if` and `:`."""

    word: Literal["for", "with", "or"]
    span: Span


@node
class Labelled:
    """An item with its name: `cap: …`, `\\tag{cap}`, or a trailing `(3)`."""

    label: str
    item: Item
    span: Span


Expr = (
    Number
    | Name
    | Text
    | Dots
    | Subscript
    | Power
    | Transpose
    | Marked
    | Group
    | Matrix
    | Construct
    | Product
    | Sum
    | Range
)
Item = Expr | Relation | Property | Keyword | Labelled

Line = tuple[Item, ...]
"""What commas, semicolons and `and` separate on one line. A range covers its own line."""


@node
class Objective:
    """`over` is the list under `min`. In `min f(x) = …` the body is a relation."""

    sense: Literal["min", "max"]
    over: tuple[Item, ...]
    body: Expr | Relation
    label: str | None
    span: Span


@node
class Statement:
    objective: Objective
    constraints: tuple[Line, ...]
    definitions: tuple[Line, ...]
