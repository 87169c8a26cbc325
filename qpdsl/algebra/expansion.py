"""A model whose expressions are polynomials, expanded into its normal form."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from qpdsl.algebra.deltas import without_deltas
from qpdsl.algebra.entries import axis_indices, terms_of
from qpdsl.algebra.indices import apart, names_in
from qpdsl.algebra.polynomials import collected, negated
from qpdsl.algebra.positions import Positions
from qpdsl.ir import expressions as e
from qpdsl.ir.domains import joined
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.normal_form import Family, NormalForm, Polynomial, Term
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children


def normal_form(model: Model) -> NormalForm:
    symbols = model.names
    families = tuple(family_of(constraint, symbols) for constraint in model.constraints)
    return NormalForm(objective_of(model, symbols), families, model)


def objective_of(model: Model, symbols: Collection[str]) -> Polynomial:
    return simplified(objective_terms(model), EVERYWHERE, symbols)


def objective_terms(model: Model) -> list[Term]:
    """What is minimised, before like terms are collected."""
    terms = terms_of(model.objective)
    return terms if model.sign > 0 else negated(terms)


def family_of(constraint: Constraint, symbols: set[str]) -> Family:
    domain, at = domain_of(constraint, symbols)
    lesser, greater = constraint.left, constraint.right
    if constraint.relation == ">=":
        lesser, greater = greater, lesser
    terms = terms_of(lesser, at) + negated(terms_of(greater, at))
    polynomial = simplified(terms, domain, symbols)
    return Family(polynomial, "=" if constraint.relation == "=" else "<=", domain, constraint)


def domain_of(constraint: Constraint, symbols: set[str]) -> tuple[e.Domain, Positions]:
    """The constraint's indices and then one for each of its axes, with the positions on those."""
    shape = shape_of(constraint.left) or shape_of(constraint.right)
    if not shape:
        return constraint.domain, ()
    taken = symbols.union(constraint.domain.indices, names_in(*children(constraint)))
    axes, at = axis_indices(shape, taken)
    return joined(constraint.domain, axes), at


def entries_of(array: e.Expr, outer: e.Domain) -> tuple[e.Domain, Polynomial]:
    """An index for each axis of an array that stands in a domain, and its entry at those."""
    axes, at = axis_indices(shape_of(array), names_in(array).union(outer.indices))
    return axes, simplified(terms_of(array, at), joined(outer, axes))


def simplified(
    terms: Iterable[Term], outer: e.Domain = EVERYWHERE, symbols: Collection[str] = ()
) -> Polynomial:
    """The terms with δs worked out and like terms collected. `outer` binds their free indices."""
    return collected(
        term
        if term.domain is EVERYWHERE and not term.factors
        else without_deltas(apart(term, outer.indices, symbols), outer)
        for term in terms
    )
