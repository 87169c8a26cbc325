"""Values as a result hands them out: with the data's labels, under names in any usual spelling."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.solving.solution import Quantity
from qpdsl.syntax.spellings import GREEK_NAMES
from qpdsl.wording import listed

SPELLINGS = GREEK_NAMES | str.maketrans(
    {"≤": "<=", "≥": ">=", "−": "-", "*": "star"} | dict.fromkeys("_{}\\^ ")
)
NUMBERED = re.compile(r"(.+?)([0-9]{1,18}(?:_[0-9]{1,18})*)")
SUBSCRIPTED = re.compile(r"(.+?)\[(.*)\]", re.S)


class UnknownNameError(QpdslError, KeyError):
    """A name that a result does not have."""


def folded(name: str) -> str:
    """One spelling for `ξ*`, `xi_star` and `xistar`, and for `x_1`, `x₁` and `x1`."""
    return unicodedata.normalize("NFKC", name).translate(SPELLINGS)


def spelled(name: str, among: Iterable[str]) -> str | None:
    """The one name that this is another spelling of."""
    wanted = folded(name)
    found = [each for each in among if folded(each) == wanted]
    return found[0] if len(found) == 1 else None


def unknown(name: object, what: str, among: Iterable[str]) -> UnknownNameError:
    names = list(among)
    close = get_close_matches(str(name), names, n=1)
    hint = f"did you mean {close[0]}?" if close else f"there are {listed(names, 8) or 'none'}"
    return UnknownNameError(f"there is no {what} called {name}", hint=hint)


class Named(Mapping[str, Any]):
    """A read-only dict whose values are made on demand."""

    def __init__(self, what: str, names: Mapping[str, Any], value: Callable[[str], Any]) -> None:
        self._what, self._names, self._value = what, names, value

    def __getitem__(self, name: str) -> Any:
        found = name if name in self._names else spelled(str(name), self._names)
        if found is None:
            raise unknown(name, self._what, self._names)
        return self._value(found)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))


def presented(quantity: Quantity) -> Any:
    """A number, an array, or a Series or DataFrame if there are labels and pandas is installed."""
    values, axes = quantity
    if not axes:
        return np.asarray(values).item()
    has_labels = any(isinstance(axis[0], str) for axis in axes if len(axis))
    if not has_labels or len(axes) > 2 or not find_spec("pandas"):
        return np.array(values)
    import pandas as pd

    return (pd.Series if len(axes) == 1 else pd.DataFrame)(np.array(values), *map(_index, axes))


def _index(axis: Any) -> list[Any]:
    """Labels that were whole numbers are so again, to align with the data that they came from."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(label)) for label in axis)
    return list(map(int, axis)) if whole else list(axis)


def gathered(name: str, quantities: Mapping[str, Quantity]) -> Quantity | None:
    """x from x1 and x2, and a matrix x from x1_1, x1_2 and so on if none of them is missing."""
    wanted, members = folded(name), {}
    for each, (value, axes) in quantities.items():
        if not axes and (found := NUMBERED.fullmatch(each)) and folded(found[1]) == wanted:
            members[tuple(map(int, found[2].split("_")))] = value
    if len({len(key) for key in members}) != 1:
        return None
    axes = tuple(sorted(set(column)) for column in zip(*members, strict=True))
    if np.prod([len(axis) for axis in axes]) != len(members):
        return None
    values = np.array([members[key] for key in sorted(members)])
    return Quantity(values.reshape([len(axis) for axis in axes]), axes)


def entry_names(name: str) -> Iterator[tuple[str, list[str]]]:
    """The ways to read `x1`, `x_2_3` or `w[Gold]` as an array and its subscripts."""
    if found := SUBSCRIPTED.fullmatch(name):
        yield found[1], [found[2]]
        yield found[1], [part.strip(" '\"") for part in found[2].split(",")]
    plain = re.sub(r"[{}]", "", unicodedata.normalize("NFKC", name))
    for cut in range(len(plain) - 1, 0, -1):
        if plain[cut].isdigit() or plain[cut] == "_":
            yield plain[:cut], re.split("[_,]", plain[cut:].removeprefix("_"))


def entry(quantity: Quantity, subscripts: list[str]) -> Quantity | None:
    """By the statement's own subscripts, or by labels. Fewer than all give a row."""
    if len(subscripts) > len(quantity.axes):
        return None
    position = []
    for subscript, axis in zip(subscripts, quantity.axes, strict=False):
        names = list(map(str, axis))
        if subscript not in names and len(axis) and isinstance(axis[0], str):
            names = [str(k + 1) for k in range(len(axis))]
        if subscript not in names:
            return None
        position.append(names.index(subscript))
    return Quantity(quantity.values[tuple(position)], quantity.axes[len(position) :])
