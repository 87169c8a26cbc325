"""How far the terms of a normal form reach along the axes of its variables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from qpdsl.algebra.polynomials import subscripts_of, variable_of
from qpdsl.ir import expressions as e
from qpdsl.ir.domains import counted, is_box, joined
from qpdsl.ir.normal_form import NormalForm, Term
from qpdsl.ir.walk import free_indices, substituted
from qpdsl.rewrites.names import Names


def placed_terms(form: NormalForm) -> Iterator[tuple[Term, e.Domain]]:
    """Every term, with the domain of all its indices."""
    yield from ((term, term.domain) for term in form.objective)
    for polynomial, _, outer, _ in form.families:
        yield from ((term, joined(outer, term.domain)) for term in polynomial)


class Lookup(NamedTuple):
    """A column of data whose every entry is a subscript on an axis: the g of v_{g_i}."""

    data: e.Expr
    column: tuple[e.Expr, ...]
    axis: e.Axis

    @classmethod
    def of(cls, entry: e.Entry, axis: e.Axis) -> Lookup:
        return cls(entry.base, entry.subscripts[1:], axis)


def lookups(form: NormalForm) -> Iterator[Lookup]:
    names = Names(form.model)
    for term, domain in placed_terms(form):
        if domain.conditions or not domain.ranges:
            continue
        box, members = counted(domain, names.new_index)
        for unknown in term.unknowns:
            for at, axis in zip(subscripts_of(unknown), variable_of(unknown).shape, strict=True):
                match substituted(at, members):
                    case e.Entry(e.Parameter(_, shape), (e.Index(row), *column)) as entry:
                        every_row = e.Interval(row, *shape[0]) in box.ranges and is_box(box)
                        if every_row and not any(map(free_indices, column)):
                            yield Lookup.of(entry, axis)
