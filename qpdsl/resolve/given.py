"""What the caller gives: values under their ASCII names, and definitions as text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.ir import tree as t
from qpdsl.ir.data import Datum, Given
from qpdsl.syntax.parser import parse_definitions
from qpdsl.syntax.spellings import GREEK_NAMES

ASCII = GREEK_NAMES | {ord("*"): "_star"}


class Supplied(NamedTuple):
    data: dict[str, Datum]
    definitions: dict[str, tuple[t.Line, ...]]
    unusable: dict[str, QpdslError]
    """What to raise if the statement uses one of these names."""
    source: Source
    """The statement and then the definitions, so that an error in either has a place."""


def data_key(name: str) -> str:
    """One spelling for `λ`, `lambda_` and `lambda`, and for `b_0` and `b0`."""
    plain = unicodedata.normalize("NFKC", name).translate(ASCII).removesuffix("_")
    return re.sub(r"(?<=[^\W\d_])_(?=\d)", "", plain)


def supplied(given: Mapping[str, Given], source: Source) -> Supplied:
    data, definitions, unusable, text = {}, {}, {}, source.text
    for name, value in given.items():
        if isinstance(value, Datum):
            data[name] = value
        elif isinstance(value, QpdslError):
            unusable[name] = value
        elif value.lower().endswith((".csv", ".tsv", ".txt", ".xlsx", ".json", ".npy", ".mat")):
            hint = "files are read only on the command line: pass an array or a DataFrame"
            unusable[name] = QpdslError(f"the value of {name} is the name of a file", hint=hint)
        else:
            written = value if "=" in value else f"{name} = {value}"
            try:
                definitions[name] = parse_definitions(Source(" " * len(text) + "\n" + written))
                text += "\n" + written
            except QpdslError as error:
                unusable[name] = QpdslError(
                    f"in the value of {name}, {error.message}", hint=error.hint
                )
    return Supplied(data, definitions, unusable, Source(text, source.name))


def near_miss(name: str, keys: Iterable[str]) -> str | None:
    """A key that differs from a name only in case or underscores."""
    folded = name.replace("_", "").casefold()
    return next((key for key in keys if key.replace("_", "").casefold() == folded), None)
