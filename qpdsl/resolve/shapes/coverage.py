"""Every entry that the statement reads must exist and hold a number."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.data import Datum
from qpdsl.ir.standard_form import stored
from qpdsl.resolve.shapes.axes import Dim, Use
from qpdsl.resolve.shapes.reach import Ends, Reach
from qpdsl.resolve.shapes.shaping import Reading
from qpdsl.resolve.shapes.values import missing_number


def refuse_out_of_range(axes: Mapping[Dim, e.Axis], reach: Reach) -> None:
    for dim, axis in axes.items():
        first, last = (reach.number(Affine.of(end)) for end in axis)
        refuse_misfits(dim, first, last)
        if first is None or last is None:
            continue
        for use in dim.uses:
            ends = reach.ends(use)
            # Limits alone may raise a false alarm, as they do where an inner range is empty.
            if ends and not beyond(ends, first, last, reach):
                continue
            for subscript in beyond(reach.measured(use), first, last, reach):
                if dim.kind == "data" and dim.count is None:
                    hint = "list it among the variables, or count its data from 1"
                    raise QpdslError(
                        f"{dim.owner} has no value, and no entry {subscript}", use.span, hint
                    )
                counted = dim if dim.count is not None else dim.counted
                extent = counted or f"it runs from {first} to {last}"
                message = f"the subscript {subscript} is out of range for {dim.owner}: {extent}"
                raise QpdslError(message, use.span, None if subscript else "data counts from 1")


def refuse_misfits(dim: Dim, first: Fraction | None, last: Fraction | None) -> None:
    """What is wrong with an axis whatever the data."""
    count = None if first is None or last is None else last - first + 1
    if dim.fixed and dim.kind == "free" and count and (count < 0 or count.denominator > 1):
        raise QpdslError(f"there cannot be {count} entries", dim.span)
    if use := next(filter(is_fraction, dim.uses), None):
        raise QpdslError("this subscript is never a whole number", use.span)
    # A range may make R^n count from 0. One stray x_0 is more likely a value that was forgotten.
    declared = any(each.fixed and each.kind == "free" for each in dim.group)
    if declared and dim.uses and first is not None and first < 1:
        numbers = [use for use in dim.uses if isinstance(use.subscript, e.Number)]
        if len(numbers) == len(dim.uses) and len({use.subscript for use in numbers}) == 1:
            message = f"the subscript {first} is out of range for {dim.owner}"
            raise QpdslError(message, numbers[0].span, "a declared shape counts from 1")


def is_fraction(use: Use) -> bool:
    """i + ½ is whole for no i."""
    value = Affine.of(use.subscript)
    whole = (isinstance(k, e.Index) and w.denominator == 1 for k, w in value.weights.items())
    return bool(value.weights) and value.constant.denominator > 1 and all(whole)


def beyond(ends: Ends | None, first: Fraction, last: Fraction, reach: Reach) -> list[Fraction]:
    numbers = (n for end in ends or () if (n := reach.number(end)) is not None)
    return [n for n in numbers if n.denominator > 1 or not first <= n <= last]


def refuse_missing_numbers(
    readings: list[Reading],
    data: Mapping[str, Datum],
    reach: Reach,
    places: Mapping[str, Span],
) -> None:
    holes = {name: found for name, datum in data.items() if (found := gaps(datum)) is not None}
    for expr, domain in readings if holes else ():
        symbol = expr.base if isinstance(expr, e.Entry) else expr
        assert isinstance(symbol, e.Parameter)
        if symbol.name not in holes:
            continue
        missing, span = holes[symbol.name], places.get(symbol.name)
        if isinstance(expr, e.Entry):
            grid, span = reach.grid(domain), expr.span
            if not grid or not grid.size:
                continue
            taken = [reach.taken(each, grid, Use(each, domain, span)) for each in expr.subscripts]
            if any(each is None for each in taken):
                continue
            shape = data[symbol.name].values.shape[: len(taken)]
            used = np.ravel_multi_index([each - 1 for each in taken], shape)
            missing = missing[np.isin(np.ravel_multi_index(missing.T[: len(taken)], shape), used)]
        if len(missing):
            raise missing_number(symbol.name, data[symbol.name], tuple(map(int, missing[0])), span)


def gaps(datum: Datum) -> np.ndarray | None:
    """The positions of the NaNs, if there are any."""
    values, kept = datum.values, stored(datum.values)
    # The least entry is NaN if any is, and finding it takes no memory.
    if not isinstance(kept, np.ndarray) or not kept.size or not np.isnan(kept.min()):
        return None
    if kept is values:
        return np.argwhere(np.isnan(values))
    return np.column_stack(values.tocoo().coords)[np.isnan(kept)]
