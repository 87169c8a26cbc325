"""Which sums over an index are products of matrices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar


class Indexed(Protocol):
    @property
    def indices(self) -> tuple[str, ...]:
        """The index that runs along each axis."""


Factor = TypeVar("Factor", bound=Indexed)


class Pairing(NamedTuple):
    """Σ_k left[row, k] · right[k, column]. A side without its own index is a vector."""

    row: tuple[str, ...]
    column: tuple[str, ...]
    left: list[int]
    right: list[int]
    """Positions among the factors."""


def indices_of(factors: Iterable[Indexed]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for factor in factors for name in factor.indices))


def summed_out(
    names: Iterable[str], factors: list[Factor], contracted: Callable[[list[Factor], str], Factor]
) -> list[Factor]:
    """A product summed over some indices, each sum applied only to the factors that have its index.

    That index goes first which leaves an array with the fewest axes.
    """
    left = list(names)
    while left:
        index = min(left, key=lambda k: len(indices_of(f for f in factors if k in f.indices)))
        using = [each for each in factors if index in each.indices]
        factors = [*(x for x in factors if index not in x.indices), contracted(using, index)]
        left.remove(index)
    return factors


def pairing(factors: Sequence[Indexed], index: str) -> Pairing | None:
    """The factors, which all have the index, as two sides of a product, if they can be."""
    others = [name for name in indices_of(factors) if name != index]
    row, column = tuple(others[:1]), tuple(others[1:])
    left = [k for k, factor in enumerate(factors) if set(row) & set(factor.indices)] or [0]
    right = [k for k in range(len(factors)) if k not in left]
    if len(column) > 1 or not right or set(column) & set(indices_of(factors[k] for k in left)):
        return None
    return Pairing(row, column, left, right)
