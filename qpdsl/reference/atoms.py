"""Rows of coefficients as cvxpy's expressions, in forms that its rules of convexity accept."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from qpdsl.diagnostics import NonconvexError
from qpdsl.reference.columns import Columns, Expression, flat, total
from qpdsl.reference.fields import (
    PRODUCTS,
    Numbers,
    Rows,
    entries,
    filtered,
    padded,
    rows_of,
    stacked,
    weighted,
)
from qpdsl.reference.quadratics import IndefiniteError, Quadratic, Region, multiplied_out, norm_rows


class Atoms(NamedTuple):
    columns: Columns
    region: Region

    def convex(self, rows: Rows) -> Expression:
        """The rows as a vector, with their quadratic parts in convex forms."""
        row, column, _ = entries(rows)
        products = column >= PRODUCTS
        if not products.any():
            return self.columns.combination(rows)
        hard = np.unique(row[products & ~self.are_squares(rows)])
        as_written = ~np.isin(row, hard)
        splits = [self.split(rows[[k]]) for k in hard]
        terms = []
        linear = filtered(rows, as_written & ~products)
        squares = filtered(rows, as_written & products)
        if splits:
            linear += moved(stacked([each.linear for each, _ in splits]), hard, rows.shape[0])
            squares += moved(stacked([each for _, each in splits]), hard, rows.shape[0])
            forms = {
                k: self.form(x) for k, (x, _) in zip(hard, splits, strict=True) if x.matrix.nnz
            }
            terms += [scattered(forms, rows.shape[0])] if forms else []
        if squares.nnz:
            terms.append(self.sums_of_squares(squares))
        return total([*terms, self.columns.combination(linear)])

    def concave(self, rows: Rows) -> Expression:
        return -self.convex(-rows) if has_products(rows) else self.columns.combination(rows)

    def are_squares(self, rows: Rows) -> Numbers:
        """For each entry, whether it is a square with a positive weight."""
        left, right = np.divmod(rows.indices, PRODUCTS)
        return (left == right) & (left > 0) & (rows.data > 0)

    def split(self, row: Rows) -> tuple[Quadratic, Rows]:
        """One row as a convex quadratic, and the squares that can stay as they were written."""
        factors, (left, right) = self.columns.factors, np.divmod(row.indices, PRODUCTS)
        used = np.unique(np.append(left, right[left > 0]))
        at, column, _ = entries(factors[used])
        curved = used[at[column >= self.columns.first_atom]]
        opaque = (left > 0) & (np.isin(left, curved) | np.isin(right, curved))
        squares = self.are_squares(row)
        if (opaque & ~squares).any():
            raise NonconvexError("this product is not convex, so cvxpy cannot take the problem")
        written = squares & (left >= self.columns.first_atom)
        # A difference of squares may cancel, so only cross terms are first tried on their own.
        if (written & ~opaque).any() and not ((left == right) & (left > 0) & ~squares).any():
            with suppress(IndefiniteError):
                rest = self.region.convex(multiplied_out(filtered(row, ~written), factors))
                return rest, filtered(row, written)
        rest = self.region.convex(multiplied_out(filtered(row, ~opaque), factors))
        return rest, filtered(row, opaque)

    def form(self, quadratic: Quadratic) -> Expression:
        matrix = quadratic.matrix
        matrix = matrix.toarray() if 4 * matrix.nnz > matrix.shape[0] ** 2 else matrix
        return cp.quad_form(self.columns.vector(quadratic.columns), cp.psd_wrap(matrix))

    def roots(self, squares: Rows) -> tuple[Expression, int]:
        """For sums of squares, the weighted terms that are squared, and how many each row has."""
        row, column, value = entries(squares)
        table, real = padded(row, squares.shape[0])
        terms = self.columns.factors[(column // PRODUCTS)[table].ravel()]
        return self.magnitudes(weighted(terms, (np.sqrt(value)[table] * real).ravel())), len(real.T)

    def sums_of_squares(self, squares: Rows) -> Expression:
        terms, width = self.roots(squares)
        if squares.shape[0] == 1:
            return flat(cp.sum_squares(terms))
        return cp.square(terms if width == 1 else row_norms(terms, width))

    def magnitudes(self, rows: Rows) -> Expression:
        """A vector of the rows' sizes in some signs, that cvxpy will square or take the norm of."""
        row, column, value = entries(rows)
        curved = column >= self.columns.first_atom
        if not curved.any():
            return self.columns.combination(rows)
        atoms = curved & (column < PRODUCTS)
        bends = np.sign(value) * curved
        bends[atoms] *= self.columns.curvatures(column[atoms])
        signs = np.sign(np.bincount(row, bends, rows.shape[0]))
        result = self.convex(weighted(rows, signs))
        return result if signs.all() else result + cp.abs(self.convex(weighted(rows, signs == 0)))

    def absolute(self, rows: Rows) -> Expression:
        return cp.abs(self.magnitudes(rows))

    def entrywise(self, kind: str, pieces: list[Rows]) -> Expression:
        """The greatest or least of several vectors."""
        vectors = list(map(self.convex if kind == "max" else self.concave, pieces))
        if len(vectors) == 1:  # cvxpy's functions take two or more.
            vectors *= 2
        return (cp.maximum if kind == "max" else cp.minimum)(*vectors)

    def extremes(self, kind: str, rows: Rows, width: int) -> Expression:
        """The greatest or least of each run of `width` rows."""
        table = cp.reshape((self.convex if kind == "max" else self.concave)(rows), (-1, width), "C")
        return getattr(cp, kind)(table, axis=1)

    def square_roots(self, rows: Rows) -> Expression:
        """Norms, where the rows are convex quadratics that are never negative."""
        if not has_products(rows):
            return cp.sqrt(self.concave(rows))
        constants = (rows.indices == 0) & (rows.data > 0)
        if (self.are_squares(rows) | constants).all():
            # The first factor is the constant 1, so a constant's column also stands for its square.
            return row_norms(*self.roots(rows))
        found = [self.norm_of(rows[[k]]) for k in range(rows.shape[0])]
        if any(norm is None for norm in found):
            return cp.sqrt(self.concave(rows))
        return cp.hstack(found)

    def norm_of(self, row: Rows) -> Expression | None:
        try:
            quadratic, squares = self.split(row)
            terms = norm_rows(quadratic, self.region.rounding)
            if terms is None and not self.has_atoms(squares):
                terms = norm_rows(multiplied_out(row, self.columns.factors), self.region.rounding)
                squares = rows_of(0, 0, 0.0, 1)
        except NonconvexError:
            return None
        if terms is None:
            return None
        norm = cp.norm(self.columns.combination(terms))
        return cp.norm(cp.hstack([norm, row_norms(*self.roots(squares))])) if squares.nnz else norm

    def has_atoms(self, squares: Rows) -> bool:
        factors = self.columns.factors[squares.indices // PRODUCTS]
        return bool((factors.indices >= self.columns.first_atom).any())


def has_products(rows: Rows) -> bool:
    return bool((rows.indices >= PRODUCTS).any())


def row_norms(terms: Expression, width: int) -> Expression:
    if terms.size == width:
        return flat(cp.norm(terms))
    return cp.norm(cp.reshape(terms, (-1, width), "C"), 2, axis=1)


def moved(rows: Rows, places: Numbers, count: int) -> Rows:
    row, column, value = entries(rows)
    return rows_of(places[row], column, value, count)


def scattered(scalars: dict[int, Expression], count: int) -> Expression:
    """A vector with these entries, and zeros elsewhere."""
    vector = cp.hstack(list(scalars.values()))
    if len(scalars) == count:
        return vector
    return sp.eye_array(count, format="csc")[:, list(scalars)] @ vector
