"""The normal form: sums of indexed monomials. A sum is never unrolled."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal, NamedTuple

from qpdsl.diagnostics import Span
from qpdsl.ir.expressions import Domain, Entry, Expr, Variable
from qpdsl.ir.model import Constraint, Model


class Term(NamedTuple):
    """coefficient · Σ over the domain of Π factors · Π unknowns.

    Factors are scalar expressions without variables. Unknowns are at most two scalar variables
    or full entries of variables. `x1 x2` is the case with no domain and no factors.
    """

    coefficient: Fraction
    domain: Domain
    factors: tuple[Expr, ...]
    unknowns: tuple[Variable | Entry, ...]
    span: Span | None


Polynomial = tuple[Term, ...]


class Family(NamedTuple):
    """polynomial ≤ 0 or = 0, at each point of the domain: a constraint's indices, then its axes."""

    polynomial: Polynomial
    relation: Literal["<=", "="]
    domain: Domain
    constraint: Constraint

    @property
    def is_quadratic(self) -> bool:
        return 2 in [len(term.unknowns) for term in self.polynomial]


class NormalForm(NamedTuple):
    """Minimise the objective, which is the model's own, negated if that is a maximum."""

    objective: Polynomial
    families: tuple[Family, ...]
    model: Model
