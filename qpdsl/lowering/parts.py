"""Polynomials as pieces, sorted by degree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from qpdsl.algebra.polynomials import variable_of
from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import blamed
from qpdsl.evaluation.grid import POINT
from qpdsl.evaluation.rehearsal import HugeError, unless_huge
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Polynomial, Term
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.pieces import AnyPiece, listed_piece
from qpdsl.lowering.places import Region, region_of


class Parts(NamedTuple):
    """The addresses of a piece are a row, and then as many columns as its degree."""

    constant: list[AnyPiece]
    linear: list[AnyPiece]
    quadratic: list[AnyPiece]

    def extend(self, other: Parts) -> None:
        for pieces, more in zip(self, other, strict=True):
            pieces += more


def parts_at(polynomial: Iterable[Term], region: Region, scope: Scope, columns: Numbering) -> Parts:
    """One polynomial, at every point of a region."""
    # A written-out problem is spared the import of all that lowers indexed terms.
    from qpdsl.lowering.terms import TermLowerer

    parts, lowerer = Parts([], [], []), TermLowerer(region, scope, columns)
    for piece in filter(None, unless_huge(lowerer.piece, polynomial)):
        parts[len(piece.addresses) - 1].append(piece)
    return parts


def parts_by_row(polynomials: Iterable[Polynomial], scope: Scope, columns: Numbering) -> Parts:
    """Polynomials without free indices, a row each.

    A term without indices is a single entry, so all those of one degree make a single piece.
    """
    parts = Parts([], [], [])
    values: tuple[list[Any], ...] = ([], [], [])
    places: tuple[list[int], ...] = ([], [], [])
    for row, polynomial in enumerate(polynomials):
        indexed = []
        for term in polynomial:
            found = fixed_columns(term, columns)
            if found is None:
                indexed.append(term)
            else:
                values[len(found)].append(number_of(term, scope))
                places[len(found)].extend((row, *found))
        if indexed:
            parts.extend(parts_at(indexed, region_of(POINT, row), scope, columns))
    for degree, pieces in enumerate(parts):
        if values[degree]:
            numbers = np.array(values[degree], object if scope.exact else float)
            pieces.append(
                listed_piece(numbers, *np.array(places[degree]).reshape(-1, degree + 1).T)
            )
    return parts


def fixed_columns(term: Term, columns: Numbering) -> list[int] | None:
    """The columns of a term without indices, if its subscripts are plain numbers in range."""
    if term.domain is not EVERYWHERE:
        return None
    found = []
    for unknown in term.unknowns:
        if isinstance(unknown, e.Variable):
            found.append(columns.starts[unknown.name])
            continue
        name, place = variable_of(unknown).name, 0
        for subscript, axis in zip(unknown.subscripts, columns.subscripts[name], strict=True):
            if not isinstance(subscript, e.Number):
                return None
            value, divisor = subscript.value.as_integer_ratio()
            if divisor != 1 or value not in axis:
                return None
            place = place * len(axis) + value - axis.start
        found.append(columns.starts[name] + place)
    return found


def number_of(term: Term, scope: Scope) -> Any:
    """The coefficient times the factors, rounded once if they are all fractions."""
    value: Any = term.coefficient
    try:
        for factor in term.factors:
            value *= scope.tensor(factor).data
        return value if scope.exact else float(value)
    except HugeError:
        return 0
    except (QpdslError, ArithmeticError) as error:
        raise blamed(error, term.span) from None
