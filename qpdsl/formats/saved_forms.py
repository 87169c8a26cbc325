"""A standard form as a file. `array_files.read_arrays` reads .npz, .mat and .json back."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from qpdsl.formats.array_files import SPARSE_PARTS, VERSION, VERSION_KEY
from qpdsl.formats.files import MODEL_SUFFIXES, FilePath, output_suffix, writing
from qpdsl.ir.standard_form import BLOCKS, StandardForm


def save(form: StandardForm, path: FilePath) -> None:
    """Writes the form whole or not at all, in the format that the suffix names."""
    suffix = output_suffix(path, [*WRITERS, *MODEL_SUFFIXES])
    if suffix in MODEL_SUFFIXES:
        from qpdsl.formats.highs_writer import write_lp

        write_lp(form, path)
    else:
        with writing(path) as temporary:
            WRITERS[suffix](form, temporary)


def json_text(form: StandardForm) -> str:
    """The text of the .json file, with a line for each name."""
    lines = []
    for name, value in _contents(form).items():
        text = json.dumps(_packed(value), default=lambda array: array.tolist())
        # JSON has no word for an infinite bound, and its readers round 1e999 to one.
        lines.append(f'  "{name}": {text.replace("Infinity", "1e999") if name in BLOCKS else text}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _contents(form: StandardForm) -> dict[str, Any]:
    return {
        VERSION_KEY: VERSION,
        **{name: getattr(form, name) for name in BLOCKS},
        "variables": form.variables,
        "sign": form.sign,
        "offset": float(form.offset),
        "dims": form.dims,
    }


def _packed(value: Any) -> Any:
    if not hasattr(value, "tocoo"):
        return value
    entries = value.tocoo()
    return dict(zip(SPARSE_PARTS, (entries.shape, *entries.coords, entries.data), strict=True))


def _write_json(form: StandardForm, path: Path) -> None:
    path.write_text(json_text(form), "utf-8")


def _write_npz(form: StandardForm, path: Path) -> None:
    arrays: dict[str, Any] = {}
    for name, value in _contents(form).items():
        if isinstance(packed := _packed(value), dict):
            arrays |= {f"{name}/{part}": array for part, array in packed.items()}
        else:
            arrays[name] = value
    with path.open("wb") as stream:
        np.savez(stream, **arrays)


def _write_mat(form: StandardForm, path: Path) -> None:
    from scipy.io import savemat

    # In MATLAB, an integer rounds whatever it multiplies, and an empty h must still be a column.
    in_matlab = {
        **{name: getattr(form, name).reshape(-1, 1) for name in "qhb"},
        "variables": np.array(form.variables, dtype=object),
        "sign": float(form.sign),
        "dims": {name: np.array(sizes, dtype=float) for name, sizes in form.dims.items()},
    }
    with path.open("wb") as stream:
        savemat(stream, _contents(form) | in_matlab, oned_as="column")


WRITERS: dict[str, Callable[[StandardForm, Path], None]] = {
    ".npz": _write_npz,
    ".mat": _write_mat,
    ".json": _write_json,
}
