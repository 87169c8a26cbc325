"""An outcome in the statement's own terms. Each part is worked out when it is first asked for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import NonconvexError, QpdslError, Span
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.standard_form import Columns, StandardForm, Vector, dense, largest
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.solving import blocks
from qpdsl.solving.absent_rows import with_absent_rows
from qpdsl.solving.conflict import irreducible_conflict
from qpdsl.solving.exact import ExactOptimum, exact_optimum
from qpdsl.solving.least_squares import CANCELLED
from qpdsl.solving.origins import Origin, origins
from qpdsl.solving.outcome import Outcome
from qpdsl.solving.program import Point, Program
from qpdsl.solving.readings import Reading, multipliers_and_slacks, readings

FAULTY_ENTRIES = 20
"""How many of P's entries are traced to their terms, when it is not convex."""

Axes = tuple[Sequence[int] | Sequence[str], ...]


class Quantity(NamedTuple):
    """A number or an array, with the subscripts or labels of each axis."""

    values: Any
    axes: Axes = ()


class Member(NamedTuple):
    """A constraint in a conflict, and the positions among its points that take part."""

    origin: Origin
    positions: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Solution:
    form: StandardForm
    outcome: Outcome
    model: Model | None = None
    """Absent, like `rewritten`, where the problem began as matrices."""
    rewritten: Rewritten | None = None

    @cached_property
    def program(self) -> Program:
        return Program.of(self.form)

    def by_variable(self, x: NDArray[Any]) -> dict[str, Quantity]:
        """A vector with an entry for each column, less the variables that rewrites added."""
        columns = self.form.layout.columns
        return {c.name: Quantity(_entries(c, x), c.axes) for c in columns if not c.auxiliary}

    @cached_property
    def variables(self) -> dict[str, Quantity]:
        assert self.outcome.x is not None
        if not (self.model and self.rewritten and self.rewritten.ways_back):
            return self.by_variable(self.outcome.x)
        columns = self.form.layout.columns
        values = self.rewritten.restored({c.name: _entries(c, self.outcome.x) for c in columns})
        return {
            v.name: Quantity(values[v.name], self._axes(v.name, v)) for v in self.model.variables
        }

    @cached_property
    def scope(self) -> Scope:
        assert self.model
        return Scope(self.model, {name: each.values for name, each in self.variables.items()})

    @cached_property
    def objective(self) -> float | None:
        """Multiplied out, ‖Ax − b‖² loses its digits to b'b. It is then evaluated as written."""
        value = self.outcome.objective
        if value is None or not self.model or self.outcome.as_written:
            return value
        if abs(value) >= CANCELLED * abs(self.form.offset):
            return value
        return float(evaluate(self.model.objective, self.scope)) + 0.0

    @property
    def output_names(self) -> list[str]:
        """What `where` names that holds variables and takes no arguments."""
        outputs = self.model.outputs if self.model else {}
        return [name for name, function in outputs.items() if not function.arguments]

    def output(self, name: str) -> Quantity:
        assert self.model
        body = self.model.outputs[name].body
        value, axes = evaluate(body, self.scope), self._axes(name, body)
        return Quantity(np.array(dense(value), float) if axes else float(value), axes)

    @cached_property
    def outputs(self) -> dict[str, Quantity]:
        """Every one of them, as NaN if it has no value here: a ratio may divide by 0."""
        found = {}
        for name in self.output_names:
            try:
                found[name] = self.output(name)
            except QpdslError:
                found[name] = Quantity(np.nan)
        return found

    def _axes(self, name: str, expr: Any) -> Axes:
        assert self.model
        scope, shape = Scope(self.model), shape_of(expr)
        labels = self.model.labels.get(name) or (None,) * len(shape)
        return tuple(
            names or range(scope.whole(first), scope.whole(last) + 1)
            for names, (first, last) in zip(labels, shape, strict=True)
        )

    @cached_property
    def origins(self) -> list[Origin]:
        stated = self.model.constraints if self.model else ()
        return origins(self.form.layout, self.program, stated, self.rewritten)

    @cached_property
    def readings(self) -> list[Reading]:
        point = Point(self._tightened(), self.outcome.point.w)
        return self._read(*multipliers_and_slacks(self.program, point, self.origins))

    def _read(self, multipliers: NDArray[Any], slacks: NDArray[Any]) -> list[Reading]:
        found = readings(self.origins, multipliers, slacks, self.form.sign)
        return [with_absent_rows(each, self.scope) for each in found] if self.model else found

    def _tightened(self) -> Vector:
        """A variable added for |x| may lie above |x|, and would then hide a constraint's slack."""
        x = np.array(self.outcome.x)
        added = self.rewritten.added if self.rewritten else {}
        known = {name: each.values for name, each in self.variables.items()}
        for columns in self.form.layout.columns:
            if columns.name in added:
                # A residual is defined by the columns before it.
                value = np.asarray(evaluate(added[columns.name], self.scope.at(known)), float)
                x[columns.start : columns.stop] = np.broadcast_to(value, columns.shape).ravel()
            known.setdefault(columns.name, _entries(columns, x))
        return x

    @cached_property
    def exact(self) -> ExactOptimum | None:
        """A change of variables may take a root on its way back, so there is none after one."""
        if self.rewritten and self.rewritten.ways_back:
            return None
        return exact_optimum(self.form, self.outcome)

    @cached_property
    def best_readings(self) -> list[Reading]:
        """In fractions, where they are proved."""
        if not self.exact or (self.rewritten and self.rewritten.added):
            return self.readings
        y, z, slack = self.exact.y, self.exact.z, self.exact.slack
        return self._read(np.append(y, z), np.append(0 * y, slack))

    @cached_property
    def conflict(self) -> tuple[list[Member], bool]:
        """Constraints that cannot hold together, and whether each is proved to be needed."""
        assert self.outcome.w is not None
        helpers = np.ones(self.program.linear + len(self.program.cones), bool)
        for origin in self.origins:
            helpers[origin.constraints] = False
        members, irreducible = irreducible_conflict(self.program, self.outcome.w, helpers)
        found = (Member(each, np.flatnonzero(members[each.constraints])) for each in self.origins)
        return [member for member in found if len(member.positions)], irreducible

    @cached_property
    def direction(self) -> dict[str, Quantity]:
        """Scaled so that its largest entry is ±1."""
        assert self.outcome.direction is not None
        found = self.by_variable(self.outcome.direction)
        top = max(largest(each.values) for each in found.values()) or 1.0
        return {
            name: Quantity(values / top * (abs(values) > 1e-12 * top) + 0.0, axes)
            for name, (values, axes) in found.items()
        }

    @cached_property
    def terms_at_fault(self) -> list[Span]:
        """The objective's terms that bend it the wrong way along the direction, the worst first."""
        v, bends = self.outcome.direction, defaultdict[Span, float](float)
        assert v is not None
        values, rows, columns = blocks.entries(self.program.P)
        effects = np.where(rows <= columns, values * v[rows] * v[columns], 0)
        for k in np.argsort(effects)[: min(FAULTY_ENTRIES, np.count_nonzero(effects < 0))]:
            i, j = int(rows[k]), int(columns[k])
            for span, value in self.form.contributions(i, j):
                if span:
                    bends[span] += value * v[i] * v[j] * (1 if i == j else 2)
        return sorted((span for span in bends if bends[span] < 0), key=bends.__getitem__)


Finding = Solution | NonconvexError
"""A nonconvex use of a norm, or a nonconvex constraint, is found before there are matrices."""


def _entries(columns: Columns, x: NDArray[Any]) -> Any:
    if columns.axes:
        return x[columns.start : columns.stop].reshape(columns.shape).copy()
    return x.item(columns.start)
