"""One attempt to write a model for cvxpy, in its own variables or after a change of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import cvxpy as cp
import numpy as np

from qpdsl.diagnostics import NonconvexError, QpdslError, Span
from qpdsl.evaluation.errors import UndefinedError, blamed
from qpdsl.evaluation.grid import POINT, Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import Tensor
from qpdsl.ir.model import Constraint
from qpdsl.ir.rounding import curvature_rounding
from qpdsl.reference.atoms import Atoms
from qpdsl.reference.columns import Columns
from qpdsl.reference.fields import PRODUCTS, Field, Numbers, Rows, added, entries, rows_of, stacked
from qpdsl.reference.quadratics import Quadratic, Region
from qpdsl.reference.translation import Place, Translation

MAX_SEPARATE = 300
"""With more affine constraints than this, they are joined: cvxpy's time grows with their number."""


class Built(NamedTuple):
    problem: cp.Problem
    columns: Columns
    scale: float
    """The size of the objective's greatest coefficient."""
    scope: Scope
    shifts: Mapping[str, Quadratic]

    def point(self) -> Scope:
        """The model at the values that a solver has left in cvxpy's variables."""
        values = {
            name: np.zeros(variable.shape) if variable.value is None else variable.value
            for name, variable in self.columns.variables.items()
        }
        x = np.concatenate([[1.0], *map(np.ravel, values.values())])
        for name, (places, matrix, _) in self.shifts.items():
            values[name] = values[name] + x[places] @ (matrix @ x[places])
        return self.scope.at(values)


def built(
    scope: Scope,
    lenient: bool = True,
    shifts: Mapping[str, Quadratic] | None = None,
    convex_rows_only: bool = False,
) -> Built:
    """`shifts` has scalars s that are to stand for t + x'Mx, where t takes the column of s.

    `convex_rows_only` relaxes the problem, by leaving out each row that has a negative square.
    """
    model, shifts = scope.model, shifts or {}
    variables = {
        each.name: cp.Variable(
            scope.lengths(each.shape), name=each.name + " - x'Mx" * (each.name in shifts)
        )
        for each in model.variables
    }
    columns = Columns(variables)
    translation = Translation(scope, columns)
    for name, (places, matrix, _) in shifts.items():
        form = matrix.tocoo()
        products = places[form.row] * PRODUCTS + places[form.col]
        row = rows_of(0, np.append(products, columns.start_of[name]), np.append(form.data, 1), 1)
        translation.stand_ins[name] = Field(row, Tensor(0))

    with errors_at(model.span):
        objective = translation.field(model.objective, Place(POINT, ())).listed({})
    excesses = [(each, excess(each, translation)) for each in model.constraints]
    affine = [(c, rows) for c, rows in excesses if (rows.indices < columns.first_atom).all()]
    no_rows = rows_of([], [], [], 0)
    equalities = stacked([no_rows, *(rows for c, rows in affine if c.relation == "=")])
    inequalities = stacked([no_rows, *(rows for c, rows in affine if c.relation != "=")])
    region = Region(equalities, inequalities, curvature_rounding(model.single), lenient)
    atoms = translation.atoms = Atoms(columns, region)

    if len(affine) > MAX_SEPARATE:
        joined = {id(rows) for _, rows in affine}
        excesses = [(each, rows) for each, rows in excesses if id(rows) not in joined]
        excesses += [(affine[0][0]._replace(relation="="), equalities)]
        excesses += [(affine[0][0]._replace(relation="<="), inequalities)]
    constraints = []
    for constraint, rows in excesses:
        if convex_rows_only:
            row, column, value = entries(rows)
            rows = without(rows, row[(column >= PRODUCTS) & (value < 0)])
        if rows.shape[0]:
            with errors_at(constraint.span):
                vector = atoms.convex(rows)
                held = vector == 0 if constraint.relation == "=" else vector <= 0
                constraints.append(accepted(held))
    with errors_at(model.span):
        if model.sense == "min":
            goal = accepted(cp.Minimize(cp.sum(atoms.convex(objective))))
        else:
            goal = accepted(cp.Maximize(cp.sum(atoms.concave(objective))))
    scale = abs(objective.data[objective.indices > 0]).max(initial=0) or 1.0
    return Built(cp.Problem(goal, constraints), columns, float(scale), scope, shifts)


def excess(constraint: Constraint, translation: Translation) -> Rows:
    """The rows that are to be zero, or at most zero. Those with an infinite bound are left out."""
    with errors_at(constraint.span):
        grid = Grid.of(constraint.domain, translation.scope)
        place = Place(grid, (constraint.domain,))
        sign = -1.0 if constraint.relation == ">=" else 1.0
        sides = [translation.field(side, place) for side in (constraint.left, constraint.right)]
        field = added(sides, (sign, -sign))
        rows = field.listed(grid.sizes_with(field.numbers))
    row, _, value = entries(rows)
    if np.isfinite(value).all():
        return rows
    never = (value == np.inf) | (np.isinf(value) & (constraint.relation == "="))
    finite = without(rows, row[np.isinf(value)])
    return stacked([finite, rows_of(0, 0, 1.0, 1)]) if never.any() else finite


def without(rows: Rows, numbers: Numbers) -> Rows:
    return rows[np.setdiff1d(np.arange(rows.shape[0]), numbers)]


def accepted(part: cp.Expression) -> cp.Expression:
    if not part.is_dcp():
        raise NonconvexError("this is not convex, so cvxpy cannot take the problem")
    return part


@contextmanager
def errors_at(span: Span | None) -> Iterator[None]:
    try:
        yield
    except UndefinedError as error:
        raise QpdslError(f"for cvxpy, {error}", span) from None
    except QpdslError as error:
        raise blamed(error, span) from None
