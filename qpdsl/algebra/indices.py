"""The indices of terms: new names for them, and substitution that captures none."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count
from typing import Any

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.normal_form import Term
from qpdsl.ir.walk import PARTS, binders_in, children, free_indices, mapped, walk

LETTERS = "ijklrst"


def fresh_names(taken: Collection[str]) -> Iterator[str]:
    """i, j, k… and then i1, j1…, without those that are taken."""
    numbered = (f"{letter}{number}" for number in count(1) for letter in LETTERS)
    return (name for name in chain(LETTERS, numbered) if name not in taken)


def parts_of(term: Term) -> list[e.Expr]:
    return [*term.unknowns, *term.factors, *children(term.domain)]


def names_in(*roots: e.Expr) -> set[str]:
    """Every index and symbol in some expressions, bound or free."""
    named = (e.Index, e.Variable, e.Parameter)
    return {node.name for node in walk(*roots) if isinstance(node, named)} | binders_in(*roots)


def names_of(term: Term) -> set[str]:
    return names_in(*parts_of(term)).union(term.domain.indices)


def apart(term: Term, *taken: Collection[str]) -> Term:
    """The same term, binding none of the names that are taken."""
    if not term.domain.ranges and not term.factors:
        return term
    bound = (*term.domain.indices, *sorted(binders_in(*parts_of(term))))
    clashes = [name for name in bound if any(name in names for names in taken)]
    if not clashes:
        return term
    fresh = fresh_names(names_of(term).union(*taken))
    return reindexed(term, {name: e.Index(next(fresh)) for name in clashes})


def reindexed(term: Term, indices: Mapping[str, e.Expr]) -> Term:
    """The term with indices replaced, all at once. One that it binds must become an index."""
    return term._replace(
        domain=domain_at(term.domain, indices),
        factors=tuple(expr_at(factor, indices) for factor in term.factors),
        unknowns=tuple(expr_at(unknown, indices) for unknown in term.unknowns),
    )


def without_skew(term: Term) -> Term:
    """Σ_{j=i−1}^{i+1} f(j) as Σ_{j=0}^{2} f(i − 1 + j): a moving window made to stand still."""
    for k in range(len(term.domain.ranges)):
        window = term.domain.ranges[k]
        if isinstance(window, e.Interval) and free_indices(window.first):
            first, index = Affine.of(window.first), e.Index(window.name)
            width = (Affine.of(window.last) - first).expr()
            if not free_indices(width):
                term = reindexed(term, {window.name: (first + Affine.of(index)).expr()})
                ranges = list(term.domain.ranges)
                ranges[k] = window._replace(first=e.ZERO, last=width)
                term = term._replace(domain=term.domain._replace(ranges=tuple(ranges)))
    return term


def expr_at(expr: e.Expr, indices: Mapping[str, e.Expr]) -> Any:
    """The expression with indices replaced, and its subscripts in their simplest form."""
    match expr:
        case e.Index(name):
            return indices.get(name, expr)
        case e.Entry(base, subscripts):
            moved = tuple(simplest(expr_at(each, indices)) for each in subscripts)
            return e.Entry(expr_at(base, indices), moved, span=expr.span)
        case e.Reduce(_, domain, body):
            return replace(expr, domain=domain_at(domain, indices), body=expr_at(body, indices))
        case e.Table(ranges, body):
            moved_ranges: Any = domain_at(e.Domain(ranges), indices).ranges
            return replace(expr, ranges=moved_ranges, body=expr_at(body, indices))
    return mapped(expr, lambda child: expr_at(child, indices)) if type(expr) in PARTS else expr


def domain_at(domain: e.Domain, indices: Mapping[str, e.Expr]) -> e.Domain:
    def binder(name: str) -> str:
        index = indices.get(name)
        return index.name if isinstance(index, e.Index) else name

    domain = mapped(domain, lambda child: expr_at(child, indices))
    ranges = (
        part._replace(name=binder(part.name))
        if isinstance(part, e.Interval)
        else part._replace(names=tuple(map(binder, part.names)))
        for part in domain.ranges
    )
    return domain._replace(ranges=tuple(ranges))


def simplest(subscript: e.Expr) -> e.Expr:
    return Affine.of(subscript).expr() if type(subscript) is e.Add else subscript
