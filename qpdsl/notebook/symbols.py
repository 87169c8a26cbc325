"""The symbols of a statement that could be given a value, found before it has any."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from qpdsl.diagnostics import Source
from qpdsl.ir import tree as t
from qpdsl.ir.data import Given
from qpdsl.resolve.given import supplied
from qpdsl.resolve.names.outline import outline_of
from qpdsl.resolve.statement import read

CUSTOMARY = frozenset("eI")
"""Without a value, these are all ones and the identity."""


class Symbols(NamedTuple):
    open: dict[str, str]
    """Each symbol that the statement leaves open, and its stem: c for c1."""
    declared: frozenset[str]
    defined: frozenset[str]
    sizes: frozenset[str]
    customary: frozenset[str]


def symbols_of(statement: t.Statement, source: Source, data: Mapping[str, Given]) -> Symbols:
    """Indices, built-in functions and the arguments of definitions are no symbols."""
    given = supplied(data, source)
    with given.source.placing_errors():
        outline = outline_of(statement, given)
        draft, words = read(outline)[0].draft, outline.words
    names = (*draft.symbols, *draft.kernels.values(), *draft.absent, *draft.sets.values())
    defined = frozenset(outline.definitions)
    return Symbols(
        {name: draft.stem(name) for name in names if name not in defined and name not in data},
        frozenset(words.declared),
        defined,
        frozenset(words.survey.limits),
        CUSTOMARY.intersection(words.survey.names) - words.declared.keys() - defined - set(names),
    )
