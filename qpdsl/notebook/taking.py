"""Which of a notebook's variables are a statement's data.

A notebook is full of leftovers: the last solution `x`, a loop's `i`, an old `n`. So the statement
is read first, and only what it then asks for is looked up.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from qpdsl.api.problem import Problem
from qpdsl.diagnostics import QpdslError, Source
from qpdsl.formats.data import as_datum
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.data import Datum, Given
from qpdsl.ir.model import Model
from qpdsl.ir.walk import has_variables
from qpdsl.notebook.symbols import Symbols, symbols_of
from qpdsl.resolve.given import data_key
from qpdsl.resolve.statement import resolve
from qpdsl.syntax.parser import parse_statement
from qpdsl.syntax.spellings import GREEK
from qpdsl.wording import listed

UNKNOWNS = frozenset("xyz")
"""Where no variables are named, these are variables if they are numbers, as are x1, x2, …"""
VARIABLE = "it is a variable"


class Taken(NamedTuple):
    problem: Problem
    names: dict[str, str]
    """For each parameter that was taken, its name in the notebook."""
    left: dict[str, str]
    """The notebook's names that the statement has too and that were not taken, and why not."""
    declared: bool


def take(source: Source, notebook: Mapping[str, Any], chosen: Mapping[str, str]) -> Taken:
    """`chosen` gives the notebook's name for some parameters, which settles those."""
    with source.placing_errors():
        statement = parse_statement(source)
    unread = Problem(lambda data: resolve(statement, data, source), source=source)
    names = {data_key(name): own for name, own in chosen.items()}
    settled = {name: given(name, notebook[own]) for name, own in names.items()}
    symbols = symbols_of(statement, source, settled)
    cell = Cell(unread, statement, symbols, notebook, settled)
    cell.look_up()
    cell.leave_sizes()
    if not symbols.declared:
        cell.leave_variables()
    problem = unread.with_data(**settled, **cell.data)
    names |= {name: cell.spellings[name] for name in cell.data}
    return Taken(problem, names, cell.left, bool(symbols.declared))


class Cell:
    """A statement beside a notebook, and what has been taken from it so far."""

    def __init__(
        self,
        unread: Problem,
        statement: t.Statement,
        symbols: Symbols,
        notebook: Mapping[str, Any],
        settled: Mapping[str, Any],
    ) -> None:
        self.unread, self.statement, self.symbols = unread, statement, symbols
        self.notebook, self.settled = notebook, settled
        self.spellings = spellings(notebook)
        self.data: dict[str, Datum] = {}
        self.left: dict[str, str] = {}

    def leave(self, name: str, reason: str) -> None:
        self.data.pop(name, None)
        if name in self.spellings and name not in self.settled:
            self.left[self.spellings[name]] = reason

    def offer(self, name: str, only_arrays: bool = False) -> bool:
        """Takes a name if the notebook has data by it."""
        if name not in self.spellings or name in self.settled:
            return False
        try:
            datum = as_datum(self.spellings[name], self.notebook[self.spellings[name]])
        except QpdslError as error:
            self.leave(name, error.message)
            return False
        if only_arrays and not hasattr(datum.values, "shape"):
            return False
        self.data[name] = datum
        return True

    def look_up(self) -> None:
        symbols = self.symbols
        for name in symbols.defined:
            self.leave(name, "the statement defines it")
        for name in symbols.customary:
            self.offer(name, only_arrays=True)
        for name, stem in symbols.open.items():
            unknown = not symbols.declared and stem in UNKNOWNS
            if {name, stem} & symbols.declared or (unknown and name != stem):
                self.leave(name, VARIABLE)
                self.leave(stem, VARIABLE)
            elif not self.offer(name, only_arrays=unknown):
                if unknown:
                    self.leave(name, VARIABLE)
                elif name != stem:
                    self.offer(stem, only_arrays=True)
                elif is_glued(name):
                    self.offer_letters(name)

    def offer_letters(self, word: str) -> None:
        """`Ax` is A times x if A is a matrix, though nothing else in the statement shows it."""
        if word[0] in self.symbols.declared or not self.offer(word[0], only_arrays=True):
            return
        for letter in set(word[1:-1]) - self.symbols.declared:
            self.offer(letter, only_arrays=True)

    def model(self, without: Iterable[str] = ()) -> Model | None:
        data = {name: each for name, each in self.data.items() if name not in without}
        with suppress(QpdslError):
            return self.unread.modelled({**self.settled, **data})
        return None

    def leave_sizes(self) -> None:
        """A size that follows from the data is not looked up."""
        sizes = sorted(self.symbols.sizes & self.data.keys())
        for some in (sizes, *([name] for name in sizes)):
            model = self.model(without=some) if some else None
            if model and all(name in model.sizes and name in model.values for name in some):
                for name in some:
                    self.leave(name, "it follows from the data")

    def leave_variables(self) -> None:
        """Where no variables are named, a name that has a value may yet be an old solution."""
        freed = self.freed()
        if self.model() is None and freed and not self.has_open_symbol():
            best = max(map(self.involvement, freed.values()))
            likely = [name for name, model in freed.items() if self.involvement(model) == best]
            if len(likely) > 1:
                raise undecided(f"every symbol has a value in the notebook, so {either(likely)}")
            self.leave(likely[0], VARIABLE)
            self.leave_sizes()
            freed = self.freed()
        if model := self.model():
            count = self.involvement(model)[0]
            if doubtful := [k for k, other in freed.items() if self.involvement(other)[0] > count]:
                cause = "with the notebook's values a constraint has no variable"
                raise undecided(f"{cause}, so {either(doubtful)}")

    def has_open_symbol(self) -> bool:
        source = self.unread.source
        assert source
        with suppress(QpdslError):
            found = symbols_of(self.statement, source, {**self.settled, **self.data})
            return bool(found.open.keys() - found.sizes)
        return True

    def freed(self) -> dict[str, Model]:
        """The model that results if a name is a variable after all, for each name that can be."""
        sizes = self.symbols.sizes
        models = (
            (name, self.model(without=[name]) or self.model(without=[name, *sizes]))
            for name in self.data.keys() - sizes
        )
        return {name: model for name, model in models if model and not model.lacking}

    def involvement(self, model: Model) -> tuple[int, int]:
        """How many constraints, and how many terms of the objective, hold a variable."""
        remarks = [line[0].span[0] for line in self.statement.definitions if line]
        stated = [
            c for c in model.constraints if not remarks or (c.span and c.span[0] < remarks[0])
        ]
        terms = model.objective.terms if isinstance(model.objective, e.Add) else [model.objective]
        constraints = sum(has_variables(c.left) or has_variables(c.right) for c in stated)
        return constraints, sum(map(has_variables, terms))


def spellings(notebook: Iterable[str]) -> dict[str, str]:
    """The notebook's name for each key of data: `λ` and `lambda_` for lambda, `u_min` for umin."""

    def keys() -> Iterator[tuple[str, str]]:
        # A later key wins, so the more exact spelling comes last.
        names = [name for name in notebook if not name.startswith("_")]
        yield from ((data_key(name).replace("_", ""), name) for name in names)
        yield from ((data_key(name), name) for name in names)
        yield from ((name, name) for name in names)

    return dict(keys())


def is_glued(word: str) -> bool:
    return word.isalpha() and 2 <= len(word) <= 3 and word not in GREEK


def either(names: list[str]) -> str:
    return (
        f"one of {listed(sorted(names), last=' and ')} may be a variable"
        if names[1:]
        else f"{names[0]} may be one"
    )


def undecided(message: str) -> QpdslError:
    hint = "name the variables, as in min_x or min_{w, b}: those are never taken from the notebook"
    return QpdslError(message, hint=hint)


def given(name: str, value: object) -> Given:
    """Text is a definition, but only where the user has asked for it by name."""
    return value if isinstance(value, str) else as_datum(name, value)
