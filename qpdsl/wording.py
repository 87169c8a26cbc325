"""Counts and long lists, as messages and reports put them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def abridged(lines: Iterable[str], total: int, most: int) -> list[str]:
    """The first lines, which alone are worked out, and a count of the rest."""
    return [*islice(lines, most), *left_out(total, most)]


def left_out(total: int, most: int) -> list[str]:
    """A line that counts those beyond the most that are shown, if there are any."""
    return [f"… and {total - most:,} more"] * (total > most)


def listed(names: Iterable[str], most: int = 12, last: str = ", ") -> str:
    """The first names that are not blank, and dots for any others. `last` joins the last two."""
    shown = list(islice(filter(None, names), most + 1))
    if len(shown) > most:
        return ", ".join([*shown[:most], "…"])
    return last.join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
