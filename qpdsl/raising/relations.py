"""A polynomial held at or below zero, as the constraint that a person would write."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Literal

from qpdsl.algebra.indices import names_of
from qpdsl.algebra.polynomials import negated, scaled
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint
from qpdsl.ir.normal_form import Term
from qpdsl.ir.walk import children, free_indices
from qpdsl.raising.arrays import NeedsIndicesError, Written
from qpdsl.raising.polynomials import raised


def raised_together(
    sides: Sequence[Sequence[Term]], domain: e.Domain, written: Written
) -> tuple[list[e.Expr], e.Domain]:
    """Polynomials over a domain, as vectors if all can lose its last index, and what is left."""
    along = domain.ranges[-1] if domain.ranges else None
    if isinstance(along, e.Interval) and is_own(along, domain):
        varying = [any(along.name in names_of(term) for term in side) for side in sides]
        with suppress(NeedsIndicesError):
            if any(varying):
                pairs = zip(sides, varying, strict=True)
                vectors = [raised(side, written, along if runs else None) for side, runs in pairs]
                return vectors, domain._replace(ranges=domain.ranges[:-1])
    return [raised(side, written) for side in sides], domain


def is_own(part: e.Interval, domain: e.Domain) -> bool:
    """Whether the range can leave the domain."""
    used = any(part.name in free_indices(child) for child in children(domain))
    return not used and (len(domain.ranges) > 1 or not domain.conditions)


def constraint_of(
    polynomial: Sequence[Term],
    relation: Literal["<=", "="],
    domain: e.Domain,
    written: Written,
    turning: bool = False,
) -> tuple[Constraint, Fraction]:
    """Variables on the left and constants on the right. With `turning`, mixed signs go with ≥.

    Also gives the multiple of the polynomial that the constraint's rows are, in the standard form.
    """
    left = [term for term in polynomial if term.unknowns]
    right = negated(term for term in polynomial if not term.unknowns)
    if not left:
        left, right = list(polynomial), []
    sizes = {abs(term.coefficient) for term in left}
    scale = 1 / sizes.pop() if len(sizes) == 1 else Fraction(1)
    if len(left) > 1 and any((scale * term.coefficient).denominator > 1 for term in right):
        scale = Fraction(1)
    turned = all(term.coefficient < 0 for term in left)
    if relation == "<=" and turning:
        turned = any(term.coefficient < 0 for term in left)
    elif relation == "=" and not right:
        turned = min(left, key=lambda term: repr(term.unknowns)).coefficient < 0
    elif relation == "=" and len(right) == 1:
        turned = turned or (right[0].coefficient < 0 and any(t.coefficient < 0 for t in left))
    factor = -scale if turned else scale
    sides = [positive_first(scaled(side, factor)) for side in (left, right)]
    (lesser, greater), domain = raised_together(sides, domain, written)
    if relation == "=":
        return Constraint(lesser, "=", greater, domain), factor
    return Constraint(lesser, ">=" if turned else "<=", greater, domain), scale


def positive_first(terms: Sequence[Term]) -> list[Term]:
    """The terms in their order, but for one with a plus sign in front."""
    first = next((k for k, term in enumerate(terms) if term.coefficient > 0), 0)
    return [*terms[first : first + 1], *terms[:first], *terms[first + 1 :]]
