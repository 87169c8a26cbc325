"""The frozen dataclass of which trees and expressions are made."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from fractions import Fraction
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Node = TypeVar("Node")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: type[Node]) -> type[Node]:
    """As `dataclass(frozen=True, slots=True)`, but it is the type checker that keeps it frozen.

    That decorator compiles six methods for each class, which for all our nodes is a tenth of a
    small command's time, and its guard makes a node three times as slow to create.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__
    made: Any = dataclass(slots=True, eq=False, repr=False)(cls)
    key = attrgetter("__class__", *(each.name for each in fields(made) if each.compare))
    shown = [each.name for each in fields(made) if each.repr]

    def equal(self: Any, other: Any) -> bool:
        return self is other or (type(other) is type(self) and key(self) == key(other))

    def described(self: Any) -> str:
        return f"{cls.__name__}({', '.join(spelled(getattr(self, name)) for name in shown)})"

    made.__eq__, made.__hash__, made.__repr__ = equal, lambda self: hash(key(self)), described
    return made


def spelled(part: Any) -> str:
    """`repr`, by which like terms are found, also for a number too long for Python's decimals."""
    try:
        return repr(part)
    except ValueError:
        if isinstance(part, Fraction):
            return f"Fraction({part.numerator:#x}, {part.denominator:#x})"
        return f"({', '.join(map(spelled, part))})"
