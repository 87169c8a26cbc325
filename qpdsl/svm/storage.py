"""Estimators in a file of arrays and text, which can be read without running anything in it.

The file is a NumPy `.npz` archive. Its entry `model` is JSON in UTF-8, which describes the
estimator's class and attributes and refers to the other entries, the arrays, by name.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Mapping
from fractions import Fraction
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from qpdsl.formats.files import FilePath, reading, refuse_large_archive, writing
from qpdsl.svm.errors import EstimatorError

FORMAT, VERSION = "qpdsl model", 1
COMPANIONS = {
    "Pipeline": "sklearn.pipeline",
    **dict.fromkeys(
        ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "Normalizer"),
        "sklearn.preprocessing",
    ),
}
"""The classes that a file may name besides the estimators of `qpdsl.svm`, and their modules."""


def save(estimator: Any, path: FilePath, notes: Mapping[str, Any] | None = None) -> None:
    """Writes an estimator of this package, or a Pipeline of scalers that ends in one.

    `notes` are kept beside it, for `load_with_notes`: the names of the columns, for example.
    """
    arrays: dict[str, Any] = {}
    content = {
        "estimator": _encoded(estimator, arrays),
        "notes": _encoded(dict(notes or {}), arrays),
    }
    text = json.dumps({"format": FORMAT, "version": VERSION, **content})
    with writing(path) as temporary, temporary.open("wb") as stream:
        np.savez(stream, model=np.frombuffer(text.encode(), np.uint8), **arrays)


def load(path: FilePath) -> Any:
    """The estimator that `save` wrote."""
    return load_with_notes(path)[0]


def load_with_notes(path: FilePath) -> tuple[Any, dict[str, Any]]:
    with reading(path) as stream:
        try:
            with np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
                return _read(arrays, path)
        except EstimatorError:
            raise
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, MemoryError, RuntimeError),
            *(LookupError, ValueError, TypeError, AttributeError, ArithmeticError),
        ):
            raise EstimatorError(
                f"{path} is not a model file, or is damaged",
                hint="qpdsl fit and qpdsl.svm.save write model files",
            ) from None


def _read(arrays: Any, path: FilePath) -> tuple[Any, dict[str, Any]]:
    refuse_large_archive(arrays.zip, path)
    content = json.loads(arrays["model"].tobytes())
    if content["format"] != FORMAT:
        raise ValueError(content["format"])
    if content["version"] != VERSION:
        raise EstimatorError(
            f"{path} is a model file of version {content['version']}, "
            f"and this qpdsl reads version {VERSION}",
            hint="upgrade qpdsl",
        )
    estimator = _decoded(content["estimator"], arrays)
    if not isinstance(estimator, BaseEstimator):
        raise TypeError(estimator)
    return estimator, _decoded(content["notes"], arrays)


def _class_named(name: str) -> Any:
    found = getattr(import_module(COMPANIONS.get(name, "qpdsl.svm")), name, None)
    return found if isinstance(found, type) and issubclass(found, BaseEstimator) else None


def _encoded(value: Any, arrays: dict[str, Any]) -> Any:
    """The value for JSON: itself, or {kind: content}. Its arrays are added to `arrays`."""

    def each(items: Any) -> list[Any]:
        return [_encoded(item, arrays) for item in items]

    match value:
        case np.generic():
            return {"scalar": _encoded(np.asarray(value), arrays)}
        case None | bool() | int() | float() | str():
            return value
        case Fraction():
            return {"fraction": [value.numerator, value.denominator]}
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case dict():
            return {"dict": [each(item) for item in value.items()]}
        case np.ndarray() if value.dtype.kind in "OT":
            return {"objects": [list(value.shape), each(value.ravel())]}
        case np.ndarray():
            arrays[name := f"array{len(arrays)}"] = value
            return {"array": name}
        case _ if sparse.issparse(value):
            rows = value.tocsr()
            kind = "sparse matrix" if sparse.isspmatrix(rows) else "sparse array"
            return {kind: each([(rows.data, rows.indices, rows.indptr), rows.shape])}
        case _ if _class_named(type(value).__name__) is type(value):
            return {"estimator": [type(value).__name__, _encoded(value.__getstate__(), arrays)]}
    raise EstimatorError(
        f"a model file holds only arrays and text, and cannot hold a {type(value).__name__}",
        hint="it takes the estimators of qpdsl.svm whose kernel is no Python function, and "
        + ", ".join(COMPANIONS),
    )


def _decoded(value: Any, arrays: Any) -> Any:
    match value:
        case list():
            return [_decoded(item, arrays) for item in value]
        case {"scalar": array}:
            return _decoded(array, arrays)[()]
        case {"fraction": [int(numerator), int(denominator)]}:
            return Fraction(numerator, denominator)
        case {"tuple": items}:
            return tuple(_decoded(items, arrays))
        case {"dict": items}:
            return dict(_decoded(items, arrays))
        case {"objects": [shape, items]}:
            return np.fromiter(_decoded(items, arrays), object).reshape(shape)
        case {"array": name}:
            return arrays[name]
        case {"sparse matrix": parts} | {"sparse array": parts}:
            kind = sparse.csr_matrix if "sparse matrix" in value else sparse.csr_array
            matrix = kind(*_decoded(parts, arrays))
            matrix.check_format(full_check=True)
            return matrix
        case {"estimator": [name, state]}:
            estimator = object.__new__(_class_named(name))
            estimator.__setstate__(_decoded(state, arrays))
            return estimator
        case dict():
            raise ValueError(value)
    return value
