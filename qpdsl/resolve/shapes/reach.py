"""How far a subscript reaches: in symbols where it can be told, and else by the data."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import MissingValueError, UndefinedError, blamed
from qpdsl.evaluation.grid import Grid, integers
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.values import evaluate
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine, times
from qpdsl.ir.domains import relevant
from qpdsl.ir.model import Model
from qpdsl.ir.walk import free_indices, mapped
from qpdsl.resolve.drafts import OPEN
from qpdsl.resolve.shapes.axes import Use
from qpdsl.resolve.shapes.shaping import Shaper

Ends = tuple[Affine, Affine]


class Reach:
    def __init__(self, shaper: Shaper, values: Mapping[str, Any]) -> None:
        self.ranges, self.places = shaper.ranges, shaper.draft.places
        self.values = dict(values)
        """The data, and each size once it is known."""
        self.values |= {
            dim.key: Fraction(dim.count) for dim in shaper.dims if dim.count is not None
        }
        functions = {name: function for name, (function, _) in shaper.functions.items()}
        model = Model(
            "min",
            e.ZERO,
            (),
            (),
            definitions=shaper.definitions,
            functions=functions,
            values=self.values,
        )
        self.scope = Scope(model)
        self.known: dict[Hashable, Ends | None] = {}

    def number(self, value: Affine) -> Fraction | None:
        total = value.constant
        for atom, weight in value.weights.items():
            if type(atom) is e.Parameter and type(size := self.values.get(atom.name)) is Fraction:
                total += times(weight, size)
                continue
            try:
                found = None if free_indices(atom) else evaluate(self.closed(atom), self.scope)
            except MissingValueError:
                return None
            if found is None or np.ndim(found) or not np.isfinite(float(found)):
                return None
            total += weight * Fraction(found)
        return total

    def closed(self, expr: e.Expr) -> e.Expr:
        """An expression with the limits that have been found so far."""
        if isinstance(expr, e.Reduce):
            return e.Reduce(expr.reduction, self.domain(expr.domain), self.closed(expr.body))
        return mapped(expr, self.closed)

    def domain(self, domain: e.Domain) -> e.Domain:
        ranges = (self.ranges[part.names[0]] for part in domain.ranges)
        return domain._replace(ranges=tuple(ranges))

    def is_open(self, name: str) -> bool:
        part = self.ranges[name]
        return isinstance(part, e.Interval) and OPEN in (part.first, part.last)

    def ends(self, use: Use) -> Ends | None:
        """The least and greatest value of a subscript, in sizes, if its ranges alone tell them."""
        key = use.subscript, use.domain.conditions, *map(self.ranges.get, use.domain.indices)
        if key not in self.known:
            self.known[key] = self.ends_anew(use)
        return self.known[key]

    def ends_anew(self, use: Use) -> Ends | None:
        value = Affine.of(use.subscript)
        own = free_indices(use.subscript).keys()
        tested = (name for each in use.domain.conditions for name in free_indices(each))
        if not isinstance(use.subscript, e.Index) and not own.isdisjoint(tested):
            return None
        closed = [self.ranges[name] for name in use.domain.indices if not self.is_open(name)]
        low, high = value.extreme(-1, closed), value.extreme(1, closed)
        return None if any(map(free_indices, (*low.weights, *high.weights))) else (low, high)

    def grid(self, domain: e.Domain) -> Grid | None:
        """The points of a domain, or None if they depend on something without a value."""
        try:
            return Grid.of(self.domain(domain), self.scope)
        except MissingValueError:
            return None
        except QpdslError as error:
            raise blamed(error, self.places.get(domain.indices[-1])) from None

    def taken(self, subscript: e.Expr, grid: Grid, use: Use) -> Any:
        """The values of a subscript at the points of a grid, or None."""
        try:
            return integers(evaluate(subscript, self.scope, grid))
        except MissingValueError:
            return None
        except UndefinedError as error:
            raise QpdslError(f"in this subscript, {error}", use.span) from None

    def measured(self, use: Use) -> Ends | None:
        """The least and greatest value of a subscript by the data. None if it takes none."""
        grid = self.grid(relevant(use.domain, use.subscript))
        values = self.taken(use.subscript, grid, use) if grid and grid.size else None
        if values is None:
            return None
        return Affine({}, Fraction(int(values.min()))), Affine({}, Fraction(int(values.max())))

    def greater(self, a: Affine, b: Affine, sign: int = 1) -> Affine:
        """The greater of two limits (the lesser, for -1). A size is taken to exceed any number."""
        gap = (b - a) * sign
        known = self.number(gap)
        if known is not None:
            return b if known > 0 or (known == 0 and len(b.weights) > len(a.weights)) else a
        signs = {weight > 0 for weight in gap.weights.values()}
        if len(signs) == 1:
            return b if signs.pop() else a
        return Affine.of(e.Call("max" if sign > 0 else "min", (a.expr(), b.expr())))
