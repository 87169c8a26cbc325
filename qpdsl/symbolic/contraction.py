"""Which sums over an index are products of matrices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol


class Indexed(Protocol):
    @property
    def indices(self) -> tuple[str, ...]:
        """The index that runs along each axis."""


class Pairing(NamedTuple):
    """Σ_k left[row, k] · right[k, column]. A side without its own index is a vector."""

    row: tuple[str, ...]
    column: tuple[str, ...]
    left: list[int]
    right: list[int]
    """Positions among the factors."""


def indices_of(factors: Iterable[Indexed]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for factor in factors for name in factor.indices))


def cheapest(names: Iterable[str], factors: Sequence[Indexed]) -> str:
    """The index to sum over first: the one that leaves an array with the fewest axes."""
    return min(names, key=lambda k: len(indices_of(f for f in factors if k in f.indices)))


def pairing(factors: Sequence[Indexed], index: str) -> Pairing | None:
    """The factors, which all have the index, as two sides of a product, if they can be."""
    others = [name for name in indices_of(factors) if name != index]
    row, column = tuple(others[:1]), tuple(others[1:])
    left = [k for k, factor in enumerate(factors) if set(row) & set(factor.indices)] or [0]
    right = [k for k in range(len(factors)) if k not in left]
    if len(column) > 1 or not right or set(column) & set(indices_of(factors[k] for k in left)):
        return None
    return Pairing(row, column, left, right)
