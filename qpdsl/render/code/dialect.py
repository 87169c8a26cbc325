"""What a language has to supply: its spellings, its rules for array axes, and its names."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from enum import IntEnum
from typing import ClassVar, NamedTuple


class Level(IntEnum):
    """How tightly a piece of code binds."""

    TEST = 0
    SUM = 1
    MATRIX_PRODUCT = 2
    PRODUCT = 3
    POWER = 4
    ATOM = 5


class Code(NamedTuple):
    """An expression whose value is an array, and the index that runs along each of its axes."""

    text: str
    indices: tuple[str, ...] = ()
    level: Level = Level.ATOM

    def held(self, least: Level) -> str:
        return self.text if self.level >= least else f"({self.text})"


class Run(NamedTuple):
    """Neighbouring positions along an axis, in the language's counting."""

    start: str
    stop: str


class Dialect(ABC):
    origin: ClassVar[int]
    """The position of an array's first entry."""
    spellings: ClassVar[Mapping[str, str]]
    """Format strings, by operation. A built-in function not among them is spelled as `call`."""
    helpers: ClassVar[Mapping[str, str]]
    """The source of each function that the code may call."""
    keywords: ClassVar[Set[str]]

    def spell(self, operation: str, *operands: object) -> str:
        return self.spellings[operation].format(*operands)

    def helpers_for(self, body: str) -> list[str]:
        """Those that it calls, itself or through a later one."""
        found: list[str] = []
        for name, source in reversed([*self.helpers.items()]):
            if re.search(rf"\b{name}\(", "".join([body, *found])):
                found.insert(0, source)
        return found

    @abstractmethod
    def aligned(self, code: Code, indices: tuple[str, ...]) -> Code:
        """The value with its axes so placed that it broadcasts against one with these indices."""

    @abstractmethod
    def sliced(self, array: Code, key: Sequence[Run | str | None]) -> str | None:
        """A run, a position or all (None) of each axis; or None if the language cannot say it."""

    @abstractmethod
    def gathered(self, array: Code, positions: Sequence[Code]) -> str:
        """The entries at some arrays of positions, which broadcast against each other."""

    @abstractmethod
    def flattened(self, code: Code, indices: tuple[str, ...]) -> str:
        """A vector, with the last index running fastest."""

    @abstractmethod
    def literal(self, rows: Sequence[Sequence[str]], is_vector: bool = False) -> str: ...

    @abstractmethod
    def quoted(self, text: str) -> str: ...

    @abstractmethod
    def block_matrix(self, heights: str, widths: str, rows: Sequence[Sequence[str]]) -> str: ...

    @abstractmethod
    def assignment(self, targets: Sequence[str], value: str) -> str: ...


class Names:
    """A distinct, legal identifier for each symbol: `lambda` becomes `lambda_`."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self.taken, self.given = set(reserved), dict[Hashable, str]()

    def __call__(self, name: str, kind: str = "symbol") -> str:
        """The same identifier each time for one name of one kind."""
        if (name, kind) not in self.given:
            self.given[name, kind] = self.fresh(name)
        return self.given[name, kind]

    def fresh(self, name: str) -> str:
        identifier = re.sub(r"^(?![A-Za-z])", "v", re.sub(r"[^A-Za-z0-9]", "_", name))
        while identifier in self.taken:
            identifier += "_"
        self.taken.add(identifier)
        return identifier
