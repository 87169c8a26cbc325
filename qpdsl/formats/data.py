"""Python's values as data. pandas, SciPy and cvxopt are looked for only if they are loaded."""

from __future__ import annotations

import datetime
import math
import sys
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.data import Datum, Labels

NUMBERS = (Real, Decimal, np.bool_)
SINGLE = (np.float32, np.float16)
MAX_ENTRIES = 250_000_000
"""For what takes more room as an array than as it was given: a range, a dict, a packed file."""


def as_datum(name: str, value: object) -> Datum:
    """The value as a number or an array, with its labels. Doubles are not copied."""
    if isinstance(value, Datum):
        return value
    if isinstance(value, NUMBERS):
        return Datum(_number(name, value), single=isinstance(value, SINGLE))
    if isinstance(value, Mapping):
        return _from_mapping(name, value)
    if _is(value, "pandas", "Series", "DataFrame"):
        return _from_pandas(name, value)
    if _is(value, "scipy.sparse", "sparray", "spmatrix"):
        return _from_sparse(name, value)
    if _is(value, "cvxopt", "spmatrix"):
        return _from_sparse(name, _cvxopt_to_scipy(value))
    if _is(value, "cvxopt", "matrix"):
        return as_datum(name, np.array(value).squeeze())
    return _from_array(name, _array(name, value))


def label_text(key: object) -> str:
    """A key or a cell as a label, so that 2024, 2024.0 and "2024" are one label."""
    if isinstance(key, tuple):
        return ",".join(map(label_text, key))
    if isinstance(key, float) and key.is_integer():
        return str(int(key))
    if isinstance(key, datetime.datetime):
        return str(key).removesuffix(" 00:00:00")
    return str(key).strip()


def axis_labels(labels: tuple[str, ...]) -> tuple[str, ...] | None:
    """0, 1, 2, … is only a count, which pandas gives to everything, and labels nothing."""
    return None if all(label == str(k) for k, label in enumerate(labels)) else labels


def labelled(*axes: tuple[str, ...] | None) -> Labels:
    return axes if any(axes) else ()


def without_duplicates(matrix: Any) -> Any:
    """A sparse matrix may hold an entry in several parts, which would spoil any sum of squares."""
    if not getattr(matrix, "has_canonical_format", True):
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def check_size(name: str, entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise QpdslError(f"{name} has {entries:,} entries, and the limit is {MAX_ENTRIES:,}")


def _is(value: object, module: str, *classes: str) -> bool:
    return isinstance(value, tuple(getattr(sys.modules.get(module), c, ()) for c in classes))


def _number(name: str, value: Any) -> Fraction | float:
    try:
        if not math.isfinite(value):
            return float(value)
    except OverflowError:
        raise _too_large(name) from None
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    # 0.1 stands for 1/10, the shortest decimal that rounds to it.
    return Fraction(int(value) if isinstance(value, np.bool_) else str(value))


def _array(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "biuf":
        return np.where(np.ma.getmaskarray(value), np.nan, np.asarray(value))
    if isinstance(value, range):
        check_size(name, (value.stop - value.start) // value.step)
        return np.arange(value.start, value.stop, value.step)
    if hasattr(value, "__array__"):
        return np.asarray(value)
    if isinstance(value, str | bytes) or not isinstance(value, Collection):
        raise QpdslError(
            f"{name} is {_described(value)}, which cannot be data",
            hint="give a number, a list, an array, a dict or a pandas object",
        )
    try:
        items = sorted(value) if isinstance(value, set | frozenset) else list(value)
    except TypeError:
        raise QpdslError(f"{name} mixes numbers and labels") from None
    if items and all(_is(item, "pandas", "Series") for item in items):
        raise QpdslError(
            f"{name} is a list of Series, whose labels would be lost",
            hint="join them in a DataFrame",
        )
    try:
        array = np.array(items)
    except ValueError:
        raise QpdslError(f"the rows of {name} differ in length") from None
    # NumPy turns numbers into text when there is text beside them.
    return np.array(items, dtype=object) if array.dtype.kind == "U" else array


def _from_array(name: str, array: NDArray[Any]) -> Datum:
    if array.ndim == 0 and isinstance(array[()], NUMBERS) and array.dtype.kind != "m":
        return as_datum(name, array[()])
    if array.dtype.kind in "biuf":
        return Datum(np.asarray(array, dtype=float), single=array.dtype in SINGLE)
    if array.dtype.kind not in "OUT" or array.ndim == 0:
        kind = "complex numbers" if array.dtype.kind == "c" else f"values of type {array.dtype}"
        raise QpdslError(f"{name} holds {kind}, and data must be real numbers")
    if all(isinstance(item, str) for item in array.flat):
        return Datum(np.array([item.strip() for item in array.flat], str).reshape(array.shape))
    for position, item in np.ndenumerate(array):
        if item is not None and not isinstance(item, NUMBERS):
            place = ",".join(str(k + 1) for k in position)
            raise QpdslError(f"{name}[{place}] is {_described(item)}, not a number")
    try:
        return Datum(array.astype(float))
    except OverflowError:
        raise _too_large(name) from None


def _from_mapping(name: str, mapping: Mapping[Any, Any]) -> Datum:
    """The keys label the first axis; keys of inner dicts, or of pairs, label the next."""
    entries = _flattened(mapping)
    if len({len(keys) for keys in entries}) > 1:
        raise QpdslError(f"the keys of {name} differ in depth")
    axes = [_in_order(dict.fromkeys(keys)) for keys in zip(*entries, strict=True)]
    for keys, entry in entries.items():
        if isinstance(entry, str):
            raise QpdslError(f"{name} has {_described(entry)} for {', '.join(keys)}, not a number")
    given = as_datum(name, list(entries.values()))
    if not entries:
        return given
    if given.values.dtype.kind == "U":
        raise QpdslError(f"the values of {name} are text, not numbers")
    shape = (*map(len, axes), *given.values.shape[1:])
    check_size(name, math.prod(shape))
    values = np.full(shape, np.nan)
    positions = [{label: k for k, label in enumerate(axis)} for axis in axes]
    where = tuple([at[keys[axis]] for keys in entries] for axis, at in enumerate(positions))
    values[where] = given.values

    def cell(position: tuple[int, ...]) -> str:
        keys = ", ".join(axis[k] for axis, k in zip(axes, position, strict=False))
        return f"{name} has no number for {keys}"

    unlabelled = (None,) * (values.ndim - len(axes))
    return Datum(values, labelled(*map(axis_labels, axes), *unlabelled), cell, given.single)


def _flattened(mapping: Any) -> dict[tuple[str, ...], Any]:
    entries: dict[tuple[str, ...], Any] = {}
    for key, value in mapping.items():
        keys = tuple(map(label_text, key if isinstance(key, tuple) else (key,)))
        nested = isinstance(value, Mapping) or _is(value, "pandas", "Series")
        for inner, entry in (_flattened(value) if nested else {(): value}).items():
            if keys + inner in entries:
                raise QpdslError(f"the label {', '.join(keys + inner)} is given twice")
            entries[keys + inner] = entry
    return entries


def _in_order(labels: Collection[str]) -> tuple[str, ...]:
    """Whole numbers are sorted, so that c_1 of {2: …, 1: …} is the entry with the key 1."""
    numbered = all(label.removeprefix("-").isdecimal() for label in labels)
    return tuple(sorted(labels, key=int) if numbered else labels)


def _from_pandas(name: str, table: Any) -> Datum:
    columns = table.items() if table.ndim == 2 else [(None, table)]
    kinds: list[Any] = [
        getattr(dtype, "numpy_dtype", dtype) for dtype in np.atleast_1d(table.dtypes)
    ]
    if all(kind.kind in "biuf" for kind in kinds):
        values = table.to_numpy(dtype=float)
    else:
        values = table.to_numpy(dtype=object, na_value=None)
        is_text = [(key, any(isinstance(item, str) for item in each)) for key, each in columns]
        if len({text for _, text in is_text}) > 1:
            key = next(key for key, text in is_text if text)
            raise QpdslError(
                f"column {key} of {name} holds text",
                hint=f"leave it out, or make it the labels with .set_index({key!r})",
            )
        values = _from_array(name, values).values
    labels = labelled(*map(_index_labels, table.axes))
    axes = table.axes

    def cell(position: tuple[int, ...]) -> str:
        keys = ", ".join(label_text(axis[k]) for axis, k in zip(axes, position, strict=True))
        return f"{name} has no number at the index {keys}"

    return Datum(values, labels, cell, any(kind in SINGLE for kind in kinds))


def _index_labels(index: Any) -> tuple[str, ...] | None:
    """Row numbers that survive a filter or a sort still say which rows belong together.

    Those that repeat, as after `concat`, say nothing.
    """
    counts = index.dtype.kind in "iu"
    if counts and (not index.is_unique or np.array_equal(index, np.arange(len(index)))):
        return None
    return axis_labels(tuple(map(label_text, index)))


def _from_sparse(name: str, matrix: Any) -> Datum:
    from scipy.sparse import csr_array

    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        return _from_array(name, matrix.toarray() if matrix.ndim != 2 else matrix.tocoo().data)
    return Datum(without_duplicates(csr_array(matrix, dtype=float)), single=matrix.dtype in SINGLE)


def _cvxopt_to_scipy(matrix: Any) -> Any:
    from scipy.sparse import csc_array

    starts, rows, entries = (np.array(part).ravel() for part in matrix.CCS)
    return csc_array((entries, rows, starts), shape=matrix.size)


def _described(value: object) -> str:
    if isinstance(value, str):
        return f"the text {str(value)[:40]!r}"
    return "None" if value is None else f"of type {type(value).__name__}"


def _too_large(name: str) -> QpdslError:
    return QpdslError(f"{name} holds a number too large for double precision")
