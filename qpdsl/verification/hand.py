"""Hand-made matrices as they were given, before anything is assumed about their shapes."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data import as_datum
from qpdsl.ir.standard_form import BLOCKS, Matrix, StandardForm, dense, is_sparse

SYNONYMS = {"H": "P", "Q": "P", "f": "q", "c": "q", "p": "q", "Aeq": "A", "beq": "b"}
QUADPROG = {"A": "G", "b": "h"}
"""Where MATLAB's names are used and there is no G, A and b are the inequalities."""
NAMES = (*BLOCKS, *SYNONYMS, "lb", "ub", "dims", "variables")

LARGEST_ENTRY = 1e100
"""Beyond this, the products of entries overflow."""


@dataclass(frozen=True, eq=False, repr=False)
class Hand:
    blocks: Mapping[str, Matrix]
    """Those of P, q, G, h, A and b that were given, as doubles."""
    types: Mapping[str, str] = field(default_factory=dict)
    """For what is bound for cvxopt as it is: `d`, `i`, `spmatrix`, or the name of a Python type."""
    lower: Matrix | None = None
    upper: Matrix | None = None
    cones: tuple[int, ...] = ()
    variables: Sequence[str] | None = None
    single: bool = False
    notes: tuple[str, ...] = ()

    def noting(self, *notes: str) -> Hand:
        return replace(self, notes=(*self.notes, *notes))

    def __repr__(self) -> str:
        sizes = (f"{name} {size_text(block.shape)}" for name, block in self.blocks.items())
        return f"<matrices: {', '.join(sizes)}>"


def hand_of(values: Mapping[str, Any], called: bool = False) -> Hand:
    """From named values. `called` says that they are arguments of cvxopt, whatever their type."""
    given = {name: value for name, value in values.items() if value is not None}
    for name in (name for name in given if name not in NAMES):
        hint = "give P, q, G, h, A, b, or quadprog's H, f, A, b, Aeq, beq, lb, ub"
        raise QpdslError(f"{name} is not one of a standard form's matrices", hint=hint)
    dims, variables = given.pop("dims", {}), given.pop("variables", None)
    meanings = meanings_of(list(given))
    data = {name: numbers_of(name, value) for name, value in given.items()}
    arrays = {meanings[name]: array for name, (array, _) in data.items() if 0 not in array.shape}
    lower, upper = arrays.pop("lb", None), arrays.pop("ub", None)
    if not arrays:
        raise QpdslError("there are no matrices to judge", hint="give P, q, G, h, A and b")
    types = {meanings[name]: kind for name in given if (kind := type_of(given[name], called))}
    renamed = [f"{name} is {block}" for name, block in meanings.items() if name != block]
    notes = [f"In this report, {', '.join(renamed)}."] if renamed and not called else []
    if lower is not None or upper is not None:
        notes.append("The finite entries of lb, then of ub, count as the last rows of G and h.")
    single = any(single for _, single in data.values())
    return Hand(arrays, types, lower, upper, cones_of(dims), variables, single, tuple(notes))


def hand_from(given: object) -> Hand:
    """From (P, q, G, h, A, b), a dict of them, a standard form or a captured call."""
    match given:
        case Hand():
            return given
        case QpdslError():
            raise given
        case StandardForm():
            return hand_of({name: getattr(given, name) for name in (*BLOCKS, "dims")})
        case Mapping():
            return hand_of(given)
        case tuple() | list() if len(given) in (2, 4, 6):
            return hand_of(dict(zip(BLOCKS, given, strict=False)))
    hint = "give (P, q, G, h, A, b) or a dict of them, or call cvxopt.solvers.qp"
    raise QpdslError(f"there are no matrices in this {type(given).__name__}", hint=hint)


def meanings_of(names: Sequence[str]) -> dict[str, str]:
    synonyms = SYNONYMS
    if "G" not in names and {"H", "f", "Aeq"} & set(names):
        synonyms = SYNONYMS | QUADPROG
    elif "G" not in names and {"c", "A"} <= set(names):
        hint = "call inequalities G and h, and equalities Aeq and beq"
        raise QpdslError("beside c, A and b could be inequalities or equalities", hint=hint)
    meanings: dict[str, str] = {}
    for name in names:
        block = synonyms.get(name, name)
        if rivals := [other for other, meaning in meanings.items() if meaning == block]:
            raise QpdslError(f"both {rivals[0]} and {name} would be {block}", hint="rename one")
        meanings[name] = block
    return meanings


def numbers_of(name: str, value: Any) -> tuple[Matrix, bool]:
    """An array of doubles, and whether they carry the rounding of single precision."""
    datum = as_datum(name, np.array(value) if cvxopt_class(value) == "matrix" else value)
    array = datum.values if is_sparse(datum.values) else np.asarray(datum.values)
    if array.dtype.kind == "U":
        raise QpdslError(f"{name} holds text", hint="write its numbers without quotes")
    if array.ndim > 2:
        raise QpdslError(f"{name} must be a number, a list of numbers or a list of rows")
    array = array.astype(float, copy=False)
    stored = array.data if is_sparse(array) else array.ravel()
    no_limit = {"h": np.inf, "b": np.inf, "ub": np.inf, "lb": -np.inf}.get(name, 0)

    def unusable(values: Any) -> Any:
        return ~(np.abs(values) <= LARGEST_ENTRY) & (values != no_limit)

    if unusable(stored).any():
        place = tuple(np.argwhere(unusable(whole := dense(array)))[0])
        entry = f"{name}[{','.join(str(k + 1) for k in place)}]" if place else name
        value = "empty or NaN" if np.isnan(whole[place]) else f"{whole[place]:g}"
        raise QpdslError(f"{entry} is {value}, which no solver can take")
    return array, datum.single or was_single(stored)


def was_single(values: Any) -> bool:
    """Whether doubles were made from float32: they all fit it, and some need all its digits."""
    if not np.array_equal(values[:100], as_single(values[:100])):
        return False
    fractions = values[np.isfinite(values) & (values != np.round(values))]
    long = (np.frexp(fractions)[0] * 2**20 % 1 != 0) & (fractions * 2**10 % 1 != 0)
    return bool(long.any()) and np.array_equal(fractions, as_single(fractions))


def as_single(values: Any) -> Any:
    return np.clip(values, -1e38, 1e38).astype(np.float32)


def cvxopt_class(value: Any) -> str | None:
    """`matrix` or `spmatrix`. Nothing can be one unless cvxopt has been imported."""
    classes = (
        (name, getattr(sys.modules.get("cvxopt"), name, ())) for name in ("matrix", "spmatrix")
    )
    return next((name for name, kind in classes if isinstance(value, kind)), None)


def type_of(value: Any, called: bool) -> str | None:
    kind = cvxopt_class(value)
    return (
        value.typecode if kind == "matrix" else kind or (type(value).__name__ if called else None)
    )


def cones_of(dims: Any) -> tuple[int, ...]:
    try:
        sizes, semidefinite = np.ravel(dims.get("q", [])).astype(int), np.size(dims.get("s", []))
    except (AttributeError, TypeError, ValueError):
        sizes, semidefinite = np.zeros(1), 0
    if semidefinite or (sizes < 1).any():
        raise QpdslError('dims must be {"l": rows, "q": [sizes of second-order cones]}')
    return tuple(sizes.tolist())


def size_text(shape: Sequence[int]) -> str:
    return (
        "×".join(map(str, shape)) if len(shape) == 2 else f"of length {np.prod(shape, dtype=int)}"
    )
