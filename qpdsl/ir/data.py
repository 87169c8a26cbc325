"""A value that the caller gives, whether it came from Python or from a file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from qpdsl.diagnostics import QpdslError

Labels = tuple[tuple[str, ...] | None, ...]
"""For each axis, the names of its entries if it has any."""


class Datum(NamedTuple):
    values: Any
    """A Fraction (a float if it is not finite), a float64 array or a SciPy CSR array.

    NaN stands for an empty or unreadable cell. A set of labels is an array of strings.
    """
    labels: Labels = ()
    """Empty, or an item for each axis."""
    cell: Callable[[tuple[int, ...]], str] | None = None
    """Says what is wrong with a NaN, by its position from 0: `cell C4 of book.xlsx is empty`."""
    single: bool = False
    """Whether the numbers came in single precision, and carry its rounding."""


Given = Datum | str | QpdslError
"""A value, a definition's text, or what to raise if the statement uses a value that is neither."""
