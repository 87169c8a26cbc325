"""What the columns of a field stand for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import cache
from itertools import accumulate
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from qpdsl.reference.fields import Numbers, Rows, entries, rows_of, stacked

Expression = Any


def flat(expression: Expression) -> Expression:
    return expression if expression.ndim == 1 else cp.vec(expression, order="C")


class Columns:
    def __init__(self, variables: Mapping[str, cp.Variable]) -> None:
        self.variables = variables
        self.starts = list(accumulate((each.size for each in variables.values()), initial=1))
        self.start_of = dict(zip(variables, self.starts, strict=False))
        self.first_atom = self.starts[-1]
        self._atoms: list[Callable[[], Expression]] = []
        each = np.arange(self.first_atom)
        self._factors = [rows_of(each, each, 1.0, len(each))]
        self._factor_count = self.first_atom
        self._variables = list(variables.values())

    def add_atom(self, size: int, build: Callable[[], Expression]) -> int:
        """The first column of an atom. It is built when needed, once all constraints are known."""
        self._atoms.append(cache(build))
        self.starts.append(self.starts[-1] + size)
        return self.starts[-2]

    def add_factors(self, rows: Rows) -> int:
        """The place of these rows in the list of factors, which starts with the variables."""
        self._factors.append(rows)
        self._factor_count += rows.shape[0]
        return self._factor_count - rows.shape[0]

    @property
    def factors(self) -> Rows:
        self._factors = [stacked(self._factors)]
        return self._factors[0]

    def owners(self, columns: Numbers) -> list[int]:
        """The variables and atoms, by number, to which some columns belong."""
        found, rest = [], np.unique(columns)
        at = 0
        while at < len(rest):
            found.append(bisect_right(self.starts, rest[at]) - 1)
            at = int(rest.searchsorted(self.starts[found[-1] + 1]))
        return found

    def block(self, number: int) -> Expression:
        count = len(self._variables)
        return self._variables[number] if number < count else self._atoms[number - count]()

    def gathered(self, columns: Numbers, owners: list[int]) -> tuple[Expression, Numbers]:
        """The owners as one vector, and the place of each column in it."""
        blocks = [self.block(number) for number in owners]
        vector = (
            flat(blocks[0])
            if len(blocks) == 1
            else cp.hstack([x if x.ndim < 2 else flat(x) for x in blocks])
        )
        starts = np.array([self.starts[number] for number in owners])
        offsets = np.cumsum([0, *(block.size for block in blocks)])
        which = starts.searchsorted(columns, side="right") - 1
        return vector, columns - starts[which] + offsets[which]

    def vector(self, columns: Numbers) -> Expression:
        """The entries of variables that have these columns, which are ascending."""
        vector, places = self.gathered(columns, self.owners(columns))
        return vector if len(places) == vector.size else vector[places]

    def curvatures(self, columns: Numbers) -> Numbers:
        """1 for a column of a convex atom, −1 for that of a concave one."""
        owners = self.owners(columns)
        signs = np.array([1 if self.block(number).is_convex() else -1 for number in owners])
        starts = np.array([self.starts[number] for number in owners])
        return signs[starts.searchsorted(columns, side="right") - 1]

    def combination(self, rows: Rows) -> Expression:
        """Rows without products, as a vector. Each atom stands apart, to keep its curvature."""
        row, column, value = entries(rows)
        count = rows.shape[0]
        owners = self.owners(column[column > 0])
        variables = [number for number in owners if number < len(self._variables)]
        groups = [variables] * bool(variables) + [[number] for number in owners[len(variables) :]]
        terms = []
        for group in groups:
            inside = (column >= self.starts[group[0]]) & (column < self.starts[group[-1] + 1])
            vector, places = self.gathered(column[inside], group)
            matrix = sp.csr_array((value[inside], (row[inside], places)), (count, vector.size))
            is_identity = matrix.nnz == count == vector.size and (matrix.diagonal() == 1).all()
            terms.append(vector if is_identity else matrix @ vector)
        constant = np.bincount(row[column == 0], value[column == 0], count)
        if constant.any() or not terms:
            terms.append(cp.Constant(constant))
        return total(terms)


def total(terms: list[Expression]) -> Expression:
    # Adding halves keeps cvxpy from copying a long list of terms once for each of them.
    half = len(terms) // 2
    return total(terms[:half]) + total(terms[half:]) if half else terms[0]
