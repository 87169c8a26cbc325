"""Files of named arrays: .json, .npy, .npz and .mat. Nothing in them is unpickled or run."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.formats.data import check_size
from qpdsl.formats.files import FilePath, read_text, reading, refuse_large_archive

VERSION_KEY = "qpdsl_format"
VERSION = 1
SPARSE_PARTS = ("shape", "rows", "columns", "values")
"""A sparse matrix in JSON or .npz: its shape, and its entries with their places from 0."""


def holds_arrays(path: FilePath) -> bool:
    return Path(path).suffix.lower() in READERS


def read_arrays(path: FilePath) -> dict[str, Any]:
    """The file's values by name. A file of one unnamed value gives it the name of the file.

    Arrays keep their type and shape, so a vector from MATLAB has two axes. JSON gives lists.
    Sparse matrices are CSR arrays, text is `str` or a list of it, and a record is a dict.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in READERS:
        raise QpdslError(f"{path} is not a file of arrays", hint=f"use {', '.join(READERS)}")
    try:
        content = READERS[suffix](path)
        named = content if isinstance(content, dict) else {Path(path).stem: content}
        arrays = {name: _unpacked(value) for name, value in named.items()}
    except QpdslError:
        raise
    except Exception as error:
        # On a damaged file, NumPy and SciPy let through whatever their parsers happen to raise.
        if "allow_pickle" in str(error) and "Object arrays" in str(error):
            hint = "save arrays of numbers, such as np.array(rows, dtype=float)"
            raise QpdslError(f"{path} holds pickled Python objects", hint=hint) from None
        raise QpdslError(f"{path} is damaged, or is not a {suffix} file") from error
    version = np.ravel(arrays.pop(VERSION_KEY, VERSION)).tolist()
    if version != [VERSION]:
        message = f"{path} is not in format {VERSION}, which this version of qpdsl reads"
        raise QpdslError(message, hint="upgrade qpdsl")
    return arrays


def _json(path: FilePath) -> Any:
    def record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(entries := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise QpdslError(f"{path} gives {key} twice")
        return entries

    text = read_text(path, is_data=True)
    try:
        return _by_name(json.loads(text, object_pairs_hook=record), Path(path).stem)
    except json.JSONDecodeError as error:
        message = f"{path} is not valid JSON: {error.msg[0].lower()}{error.msg[1:]}"
        span = (error.pos, error.pos + 1)
        raise QpdslError(message, span, source=Source(text, str(path))) from None


def _by_name(content: Any, stem: str) -> Any:
    """A list of records gives its fields, and pandas' `split` layout its one table."""
    match content:
        case {"columns": list(names), "index": list(labels), "data": list(rows)}:
            if len(set(labels)) == len(labels) and len(set(names)) == len(names):
                rows = [dict(zip(names, row, strict=True)) for row in rows]
                return {stem: dict(zip(labels, rows, strict=True))}
        case [dict(first), *rest] if all(isinstance(each, dict) for each in rest):
            keys = dict.fromkeys(key for each in content for key in each)
            fields = {key: [each.get(key) for each in content] for key in keys}
            for key, labels in fields.items():
                if isinstance(first.get(key), str) and len(set(labels)) == len(labels):
                    del fields[key]
                    return {k: dict(zip(labels, v, strict=True)) for k, v in fields.items()}
            return fields
    return content


def _numpy(path: FilePath) -> Any:
    with reading(path) as stream:
        archive = np.load(stream, allow_pickle=False)
        if isinstance(archive, np.ndarray):
            return archive
        refuse_large_archive(archive.zip, path)
        if {"format", "shape", "data"} <= set(archive):
            from scipy.sparse import load_npz

            return load_npz(path)
        arrays: dict[str, Any] = {}
        for key, array in archive.items():
            name, _, part = key.partition("/")
            record = arrays.setdefault(name, {}) if part else arrays
            record[part or name] = array.tolist() if array.dtype.kind == "U" else array
        return arrays


def _matlab(path: FilePath) -> Any:
    from scipy.io import loadmat, whosmat

    with reading(path) as stream:
        if stream.read(20).startswith((b"MATLAB 7.3", b"# Created by Octave")):
            hint = "save it again with save('-v7', …)"
            raise QpdslError(f"{path} is in a .mat format that cannot be read", hint=hint)
        stream.seek(0)
        for name, shape, kind in whosmat(stream):
            check_size(f"{name} in {path}", max(shape) if kind == "sparse" else math.prod(shape))
        stream.seek(0)
        variables = loadmat(stream, spmatrix=False)
    return {name: _from_matlab(v) for name, v in variables.items() if not name.startswith("__")}


def _from_matlab(value: Any) -> Any:
    if value.dtype.names and value.size == 1:
        return {name: _from_matlab(value[name].item()) for name in value.dtype.names}
    if value.dtype.kind == "U":
        lines = [line.rstrip() for line in value.ravel().tolist()]
        return lines[0] if len(lines) == 1 else lines
    return list(map(_from_matlab, value.flat)) if value.dtype.kind == "O" else value


def _unpacked(value: Any) -> Any:
    packed = isinstance(value, dict) and set(value) == set(SPARSE_PARTS)
    if not packed and not hasattr(value, "tocsr"):
        return value
    from scipy.sparse import coo_array, csr_array

    if packed:
        shape, rows, columns, entries = (value[part] for part in SPARSE_PARTS)
        places = np.asarray(rows, dtype=int), np.asarray(columns, dtype=int)
        value = coo_array((np.asarray(entries, dtype=float), places), shape=tuple(shape))
    elif hasattr(value, "check_format"):
        value.check_format()
    check_size("a side of a sparse matrix", max(value.shape))
    return csr_array(value)


READERS: dict[str, Callable[[FilePath], Any]] = {
    ".json": _json,
    ".npy": _numpy,
    ".npz": _numpy,
    ".mat": _matlab,
}
