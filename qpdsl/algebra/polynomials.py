"""Arithmetic on sums of terms: scale, multiply, sum over indices, and collect like terms."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction

from qpdsl.algebra.indices import apart, names_in, names_of, reindexed
from qpdsl.diagnostics import QpdslError, Span, require_within
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import times
from qpdsl.ir.domains import joined
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Polynomial, Term
from qpdsl.ir.walk import children

MAX_TERMS = 1_000_000
"""The most terms that an expression may have once its products are multiplied out."""


def scaled(terms: Iterable[Term], weight: Fraction) -> list[Term]:
    return [Term(times(term.coefficient, weight), *term[1:]) for term in terms]


def negated(terms: Iterable[Term]) -> list[Term]:
    return [Term(-term.coefficient, *term[1:]) for term in terms]


def summed(domain: e.Domain, terms: Iterable[Term]) -> list[Term]:
    """Σ over the domain of the terms, in which its indices are free."""
    if domain == EVERYWHERE:
        return list(terms)
    taken = names_in(*children(domain)).union(domain.indices)
    inner = (apart(term, taken) for term in terms)
    return [term._replace(domain=joined(domain, term.domain)) for term in inner]


def product(left: Sequence[Term], right: Sequence[Term], span: Span | None = None) -> list[Term]:
    if len(left) > 1 and len(right) > 1:
        left, right = collected(left), collected(right)
        refuse_too_many(len(left) * len(right), span)
    return [term_product(a, b, span) for a in left for b in right]


def square(terms: Sequence[Term], span: Span | None = None) -> list[Term]:
    """(Σ t)² = Σ t² + 2 Σ t·u over the pairs, so that each pair is lowered once."""
    refuse_too_many(len(terms) * (len(terms) + 1) // 2, span)
    found = []
    for k, (term, twice) in enumerate(zip(terms, scaled(terms, Fraction(2)), strict=True)):
        found.append(term_product(term, term, span))
        found += (term_product(twice, other, span) for other in terms[k + 1 :])
    return found


def term_product(a: Term, b: Term, span: Span | None = None) -> Term:
    span = span or a.span or b.span
    if a.domain.ranges or b.domain.ranges:
        b = apart(b, names_of(a))
        a = apart(a, names_of(b))
    unknowns = a.unknowns + b.unknowns
    if len(unknowns) > 2:
        raise QpdslError("this has a degree above 2", span, "multiply at most two variables")
    coefficient = times(a.coefficient, b.coefficient)
    return Term(coefficient, joined(a.domain, b.domain), a.factors + b.factors, unknowns, span)


def refuse_too_many(count: int, span: Span | None) -> None:
    hint = "write it with indices or matrices, which are never multiplied out"
    require_within(MAX_TERMS, count, "multiplied out, this has {} terms", span, hint)


def collected(terms: Iterable[Term]) -> Polynomial:
    """Like terms added, in the order and with the place of the first. Zeros are dropped."""
    found: dict[Hashable, Term] = {}
    for term in terms:
        key = likeness(term)
        if (first := found.get(key)) is not None:
            term = Term(first.coefficient + term.coefficient, *first[1:])
        found[key] = term
    return tuple([term for term in found.values() if term.coefficient])


def likeness(term: Term) -> Hashable:
    """What terms share if they differ only in coefficient, order and the names of their indices."""
    _, domain, factors, unknowns, _ = term
    if domain is EVERYWHERE or domain == EVERYWHERE:
        if not factors and len(unknowns) == 1:
            return identity(unknowns[0])
        return frozenset(map(identity, unknowns)), len(unknowns), *sorted(map(repr, factors))
    orders = (unknowns, unknowns[::-1]) if len(unknowns) == 2 else (unknowns,)
    return min(spelling(term._replace(unknowns=order)) for order in orders)


def is_symmetric(term: Term) -> bool:
    """Whether swapping the two unknowns only renames indices, as in Σ M_ij M_ik x_j x_k."""
    swapped = term._replace(unknowns=term.unknowns[::-1])
    return len(term.unknowns) == 2 and spelling(term) == spelling(swapped)


def identity(unknown: e.Variable | e.Entry) -> Hashable:
    """The name and subscripts, which are much quicker to hash than the node."""
    if isinstance(unknown, e.Variable):
        return unknown.name
    return variable_of(unknown).name, unknown.subscripts


def variable_of(unknown: e.Variable | e.Entry) -> e.Variable:
    variable = unknown.base if isinstance(unknown, e.Entry) else unknown
    assert isinstance(variable, e.Variable)
    return variable


def subscripts_of(unknown: e.Variable | e.Entry) -> tuple[e.Expr, ...]:
    return unknown.subscripts if isinstance(unknown, e.Entry) else ()


def spelling(term: Term) -> str:
    """The term as text, with its indices numbered in the order that its unknowns use them."""
    bound = term.domain.indices
    subscripts = (each for unknown in term.unknowns for each in subscripts_of(unknown))
    used = [each.name for each in subscripts if isinstance(each, e.Index) and each.name in bound]
    numbered = {name: e.Index(f"#{k}") for k, name in enumerate(dict.fromkeys([*used, *bound]))}
    _, domain, factors, unknowns, _ = reindexed(term, numbered)
    unordered = sorted(map(repr, (*domain.ranges, *domain.conditions, *factors)))
    return repr((list(map(identity, unknowns)), unordered))
