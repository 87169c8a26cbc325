"""The model: a statement with every name, range and shape settled, and its data if it has any."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from qpdsl.diagnostics import QpdslError, Source, Span
from qpdsl.ir.data import Labels
from qpdsl.ir.expressions import Domain, Expr, Parameter, Variable

EVERYWHERE = Domain()


class Constraint(NamedTuple):
    """One relation, at each point of a domain and in each entry. A chain is several of these."""

    left: Expr
    relation: Literal["<=", ">=", "="]
    right: Expr
    domain: Domain = EVERYWHERE
    label: str | None = None
    span: Span | None = None


class Function(NamedTuple):
    """A function from `where`. In its body, the arguments hide parameters of the same names."""

    arguments: tuple[Parameter, ...]
    body: Expr


class FeatureMap(NamedTuple):
    """φ, with φ(u)'φ(v) = K(u, v), at the rows of the parameter `samples`.

    `kernel` names a function, or a parameter that is the Gram matrix. If the kernel is `linear`,
    φ(u) is u. Otherwise φ(x_i) is row i of a square factor of the Gram matrix.
    """

    kernel: str
    samples: str
    linear: bool


class Extent(NamedTuple):
    """How a size follows from the data: (the length of a parameter's axis − offset) / stride."""

    parameter: str
    axis: int
    offset: int = 0
    stride: int = 1


@dataclass(frozen=True)
class Model:
    sense: Literal["min", "max"]
    objective: Expr
    constraints: tuple[Constraint, ...]
    variables: tuple[Variable, ...]
    """In the order of the columns."""

    parameters: tuple[Parameter, ...] = ()
    """What the caller gives, or has yet to give. Sizes that follow from data are not among them."""
    sizes: Mapping[str, Extent | None] = field(default_factory=dict)
    """The sizes that need not be given, named by the statement or for it. None: left open."""
    definitions: Mapping[str, Expr] = field(default_factory=dict)
    """The constants of `where` that the caller has not replaced, each after those that it uses."""
    functions: Mapping[str, Function] = field(default_factory=dict)
    """The functions of `where` that hold no variable. A kernel may be applied and yet be absent."""
    features: Mapping[str, FeatureMap] = field(default_factory=dict)
    outputs: Mapping[str, Function] = field(default_factory=dict)
    """What `where` names that holds variables (`risk = w'Σw`). Uses of them are written out."""

    values: Mapping[str, Any] = field(default_factory=dict)
    """Parameters and sizes, as `Datum.values`, with labelled axes already aligned."""
    labels: Mapping[str, Labels] = field(default_factory=dict)
    """The labels of the variables, parameters and outputs that have any."""
    single: bool = False
    """Whether any value came in single precision."""
    lacking: QpdslError | None = None
    """What to raise when numbers are asked for, if a value or a size is missing."""

    label: str | None = None
    span: Span | None = None
    """The objective's name and place."""
    source: Source | None = None

    @property
    def sign(self) -> int:
        """The objective times this is to be minimised."""
        return 1 if self.sense == "min" else -1

    @property
    def names(self) -> set[str]:
        """Those of every symbol and function, which nothing new may take."""
        symbols: tuple[Variable | Parameter, ...] = (*self.variables, *self.parameters)
        tables = (self.sizes, self.definitions, self.functions, self.outputs)
        return {symbol.name for symbol in symbols}.union(*tables)
