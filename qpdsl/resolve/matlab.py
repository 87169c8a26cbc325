"""MATLAB's arithmetic, on exact numbers and on arrays of doubles. A flat array is a row."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from qpdsl.evaluation.errors import UndefinedError
from qpdsl.evaluation.functions import MAX_EXACT_BITS, bits, exact_power
from qpdsl.evaluation.matrices import inverse
from qpdsl.evaluation.tensors import Tensor

MAX_ENTRIES = 100_000_000
"""Of all the arrays that one text makes, those on the way to its results included."""

ENTRYWISE = ("sqrt", "abs", "exp", "log")
FUNCTIONS = (
    *ENTRYWISE,
    *("eye", "ones", "zeros", "diag", "inv", "blkdiag", "kron", "repmat"),
    *("length", "numel", "size"),
)


class Arithmetic:
    """Every array is counted before it is made."""

    def __init__(self) -> None:
        self.entries = 0

    def count(self, *lengths: int) -> tuple[int, ...]:
        self.entries += math.prod(max(1, length) for length in lengths)
        if self.entries > MAX_ENTRIES:
            raise UndefinedError(f"the matrices come to more than {MAX_ENTRIES:,} entries here")
        return lengths

    def entrywise(self, operation: Callable[..., Any], *values: Any) -> Any:
        if all(isinstance(each, Fraction) for each in values):
            result = operation(*values)
            return result if bits(result) <= MAX_EXACT_BITS else doubles(result)
        return self.rounded(operation, *values)

    def rounded(self, operation: Callable[..., Any], *values: Any) -> Any:
        if any(map(np.ndim, values)):
            self.count(*np.broadcast_shapes(*map(np.shape, values)))
        return operation(*map(doubles, values))

    def times(self, a: Any, b: Any) -> Any:
        if is_number(a) or is_number(b):
            return self.entrywise(lambda u, v: u * v, a, b)
        a, b = matrix(a), matrix(b)
        self.count(len(a), b.shape[1])
        return a @ b

    def over(self, a: Any, b: Any) -> Any:
        if not is_number(b):
            raise UndefinedError("this divides by a matrix: write A*inv(B), or A ./ B for entries")
        return self.entrywise(lambda u, v: u / v, a, b)

    def power(self, base: Any, exponent: Any) -> Any:
        if isinstance(base, Fraction) and isinstance(exponent, Fraction):
            exact = exact_power(base, exponent)
            return self.rounded(np.power, base, exponent) if exact is None else exact
        if is_number(base) and is_number(exponent):
            return self.rounded(np.power, base, exponent)
        times = whole(exponent)
        base = self.called("inv", [base]) if times < 0 else matrix(base)
        self.count(*base.shape, times.bit_length())
        return np.linalg.matrix_power(base, abs(times))

    def range(self, first: Any, step: Any, last: Any) -> Any:
        first, step, last = map(number, (first, step, last))
        # With steps that are doubles, the last entry may fall short of the end by a rounding.
        length = math.floor((last - first) / step + 1e-10) + 1 if step else 0
        return float(first) + float(step) * np.arange(*self.count(max(0, length)))

    def called(self, name: str, arguments: Sequence[Any]) -> Any:
        match name, arguments:
            case _, [value] if name in ENTRYWISE:
                return self.rounded(getattr(np, name), value)
            case "eye" | "ones" | "zeros", [rows] | [rows, _]:
                shape = self.count(max(0, whole(rows)), max(0, whole(arguments[-1])))
                return np.eye(shape[0], shape[1]) if name == "eye" else getattr(np, name)(shape)
            case "inv", [value]:
                self.count(*matrix(value).shape)
                return inverse(Tensor(matrix(value))).data
            case "diag", [value] if 1 not in matrix(value).shape:
                return matrix(value).diagonal()[:, None]
            case "diag", [value]:
                self.count(np.size(value), np.size(value))
                return np.diagflat(doubles(value))
            case "diag", _ if all(map(is_number, arguments)):
                return self.called(name, [self.blocks([arguments])])
            case "blkdiag", [_, *_]:
                from scipy.linalg import block_diag

                self.count(*np.sum([matrix(each).shape for each in arguments], axis=0).tolist())
                return block_diag(*map(matrix, arguments))
            case "kron", [a, b]:
                self.count(np.size(a), np.size(b))
                return np.kron(matrix(a), matrix(b))
            case "repmat", [value, *counts] if len(counts) in (1, 2):
                return self.called("kron", [self.called("ones", counts), value])
            case "length", [value]:
                return Fraction(max(matrix(value).shape) if np.size(value) else 0)
            case "numel", [value]:
                return Fraction(np.size(value))
            case "size", [value, axis] if whole(axis) in (1, 2):
                return Fraction(matrix(value).shape[whole(axis) - 1])
        raise UndefinedError(f"{name} does not take these {len(arguments)} arguments")

    def blocks(self, rows: Sequence[Sequence[Any]]) -> Any:
        if not any(isinstance(entry, np.ndarray) for row in rows for entry in row):
            return np.array(rows, dtype=float)
        self.count(sum(np.size(each) for row in rows for each in row))
        kept = [[matrix(each) for each in row if np.size(each)] for row in rows]
        return np.block([row for row in kept if row]) if any(kept) else np.zeros((0, 0))

    def stacked(self, parts: Sequence[Any]) -> Any:
        self.count(sum(getattr(part, "size", 1) for part in parts))
        return np.array([part if isinstance(part, np.ndarray) else float(part) for part in parts])


def doubles(value: Any) -> Any:
    """NumPy's own numbers, since Python's overflow in silence."""
    return value if isinstance(value, np.ndarray) else np.float64(value)


def matrix(value: Any) -> Any:
    if np.ndim(value) > 2:
        raise UndefinedError("this has more than two axes")
    return np.atleast_2d(doubles(value))


def is_number(value: Any) -> bool:
    return getattr(value, "size", 1) == 1


def number(value: Any) -> Any:
    if not is_number(value):
        raise UndefinedError("a number is needed here, and not a matrix")
    return value.item() if isinstance(value, np.ndarray) else value


def whole(value: Any) -> int:
    if (found := number(value)) != int(found):
        raise UndefinedError(f"a whole number is needed here, and not {float(found):g}")
    return int(found)
