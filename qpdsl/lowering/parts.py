"""Polynomials as pieces, sorted by degree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from qpdsl.algebra.polynomials import variable_of
from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.grid import POINT
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Polynomial, Term
from qpdsl.lowering.columns import Numbering
from qpdsl.lowering.pieces import AnyPiece, listed_piece
from qpdsl.lowering.terms import TOO_LARGE, Region, piece_of, region_of


class Parts(NamedTuple):
    """The addresses of a piece are a row, and then as many columns as its degree."""

    constant: list[AnyPiece]
    linear: list[AnyPiece]
    quadratic: list[AnyPiece]


def parts_at(polynomial: Polynomial, region: Region, scope: Scope, columns: Numbering) -> Parts:
    """One polynomial, at every point of a region."""
    parts = Parts([], [], [])
    for term in polynomial:
        if piece := piece_of(term, region, scope, columns):
            parts[len(term.unknowns)].append(piece)
    return parts


def parts_by_row(polynomials: Iterable[Polynomial], scope: Scope, columns: Numbering) -> Parts:
    """Polynomials without free indices, a row each.

    A term without indices is a single entry, so all those of one degree make a single piece.
    """
    parts = Parts([], [], [])
    values: tuple[list[Any], ...] = ([], [], [])
    places: tuple[list[int], ...] = ([], [], [])
    starts = columns.starts
    for row, polynomial in enumerate(polynomials):
        for term in polynomial:
            found = [row]
            for unknown in term.unknowns:
                found.append(  # noqa: PERF401
                    starts[unknown.name] if type(unknown) is e.Variable else fixed(unknown, columns)
                )
            degree = len(found) - 1
            if term.domain is EVERYWHERE and -1 not in found:
                values[degree].append(number_of(term, scope))
                places[degree].extend(found)
            elif piece := piece_of(term, region_of(POINT, row), scope, columns):
                parts[degree].append(piece)
    for degree, pieces in enumerate(parts):
        if values[degree]:
            numbers = np.array(values[degree], object if scope.exact else float)
            pieces.append(
                listed_piece(numbers, *np.array(places[degree]).reshape(-1, degree + 1).T)
            )
    return parts


def fixed(unknown: Any, columns: Numbering) -> int:
    """The column of an entry whose subscripts are plain numbers in range, and otherwise −1."""
    name, place = variable_of(unknown).name, 0
    for subscript, axis in zip(unknown.subscripts, columns.subscripts[name], strict=True):
        value, divisor = (
            subscript.value.as_integer_ratio() if type(subscript) is e.Number else (0, 0)
        )
        if divisor != 1 or value not in axis:
            return -1
        place = place * len(axis) + value - axis.start
    return columns.starts[name] + place


def number_of(term: Term, scope: Scope) -> Any:
    """The coefficient times the factors, rounded once if they are all fractions."""
    value: Any = term.coefficient
    try:
        for factor in term.factors:
            value *= scope.tensor(factor).data
        return value if scope.exact else float(value)
    except OverflowError:
        raise QpdslError(TOO_LARGE, term.span) from None
    except QpdslError as error:
        error.span = error.span or term.span
        raise
