"""The data in the shapes that the statement needs, and what can be worked out from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir.data import Datum
from qpdsl.ir.rounding import decimal


def fitted(name: str, datum: Datum, rank: int, span: Span | None) -> Datum:
    """A value with as many axes as its place needs: those of length 1 come and go."""
    shape = getattr(datum.values, "shape", ())
    if 0 in shape and rank != 1:
        raise QpdslError(f"{name} is empty", span)
    if not shape and datum.values != datum.values:
        raise missing_number(name, datum, (), span)
    if len(shape) == rank or not shape:
        return datum
    kept = [axis for axis, length in enumerate(shape) if length != 1]
    kept = sorted(
        kept + [axis for axis in range(len(shape)) if axis not in kept][: rank - len(kept)]
    )
    added = rank - len(kept)
    dense = datum.values if isinstance(datum.values, np.ndarray) else datum.values.toarray()
    values = dense.reshape([shape[axis] for axis in kept] + [1] * added)
    labels = (*(datum.labels[axis] for axis in kept), *[None] * added) if datum.labels else ()

    def cell(position: tuple[int, ...]) -> str:
        assert datum.cell
        at = dict(zip(kept, position, strict=False))
        return datum.cell(tuple(at.get(axis, 0) for axis in range(len(shape))))

    found = Datum(values, labels, cell if datum.cell else None, datum.single)
    if rank or values.dtype.kind == "U":
        return found
    if np.isnan(values):
        raise missing_number(name, found, (), span)
    return found._replace(values=decimal(float(values)) if np.isfinite(values) else float(values))


def is_text(value: Any) -> bool:
    return getattr(value, "dtype", np.dtype(float)).kind == "U"


def missing_number(
    name: str, datum: Datum, position: tuple[int, ...], span: Span | None
) -> QpdslError:
    where = f"{name}[{','.join(str(k + 1) for k in position)}]" if position else name
    message = datum.cell(position) if datum.cell else f"{where} is not a number (NaN)"
    return QpdslError(message, span, f"the problem uses it, as {where}" if datum.cell else None)


def values_of(data: Mapping[str, Datum]) -> dict[str, Any]:
    return {name: datum.values for name, datum in data.items()}
