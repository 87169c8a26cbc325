"""Powers and built-in functions: exact where the value is rational, and otherwise NumPy's."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from qpdsl.evaluation.errors import InexactError, UndefinedError
from qpdsl.evaluation.tensors import Tensor, combined, is_exact, joint_sizes
from qpdsl.ir.rounding import ROUNDING

MAX_EXACT_BITS = 20_000
"""A fraction that needs more bits than this is rounded to a double."""


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def exact_root(value: Fraction) -> Fraction | None:
    if value < 0:
        return None
    root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
    return root if root * root == value else None


def exact_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    root = exact_root(base) if exponent.denominator == 2 else base
    if root is None or exponent.denominator > 2:
        return None
    too_long = (bits(root) - 1) * abs(exponent.numerator) > MAX_EXACT_BITS
    return None if too_long else root**exponent.numerator


EXACT: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "sqrt": exact_root,
    "power": exact_power,
    "exp": lambda x: None if x else 1,
    "log": lambda x: 0 if x == 1 else None,
    "sign": lambda x: (x > 0) - (x < 0),
    "floor": math.floor,
    "ceil": math.ceil,
    "mod": operator.mod,
    "delta": operator.eq,
    "max": max,
    "min": min,
}
"""What each function gives for fractions, or None where that is not a fraction."""

UFUNCS = {"max": "maximum", "min": "minimum", "delta": "equal"}
STEPS = {"floor", "ceil", "mod", "delta"}
ZERO_AT_ZERO = {"abs", "sqrt", "sign", "sin", "tan", "sinh", "tanh", "arcsin", "arctan"}


def called(name: str, arguments: Sequence[Tensor], exact: bool) -> Tensor:
    if name in ("max", "min") and len(arguments) != 2:
        return reduce(lambda left, right: called(name, (left, right), exact), arguments)
    if name in EXACT and all(is_exact(each.data) for each in arguments):
        try:
            return exactly(EXACT[name], arguments)
        except InexactError:
            pass
    if exact:
        raise InexactError
    if name == "pi":
        return Tensor(math.pi)
    arguments = [each if each.shape else Tensor(float(each.data)) for each in arguments]
    try:
        return rounded(name, arguments)
    except FloatingPointError as error:
        if "overflow" in str(error):
            raise
        what = "this power" if name == "power" else name
        raise UndefinedError(f"{what} has no finite real value here") from None


def exactly(function: Callable[..., Any], arguments: Sequence[Tensor]) -> Tensor:
    def at(*values: Fraction) -> Fraction:
        result = function(*values) if all(map(is_exact, values)) else None
        if result is None:
            raise InexactError
        return Fraction(result)

    if joint_sizes(arguments):
        return combined(np.frompyfunc(at, len(arguments), 1), *arguments)
    return Tensor(at(*(each.data for each in arguments)))


def rounded(name: str, arguments: Sequence[Tensor]) -> Tensor:
    first, last = arguments[0], arguments[-1]
    if name == "power" and not last.shape:
        if first.sparse and last.data > 0:
            return Tensor(first.data.power(last.data), first.over)
        if last.data == 2:
            return combined(np.square, first)
    function = getattr(np, UFUNCS.get(name, name))
    if first.sparse and name in ZERO_AT_ZERO:
        result = first.data.copy()
        result.data = function(result.data)
        return Tensor(result, first.over)
    if name in STEPS:
        arguments = [Tensor(snapped(each.dense().data), each.over) for each in arguments]
    result = combined(function, *arguments)
    return result._replace(data=result.data * 1.0) if name == "delta" else result


def snapped(values: Any) -> Any:
    """Doubles within rounding of a whole number, made whole: 49 · (1/49) is 1."""
    nearest = np.rint(values)
    with np.errstate(invalid="ignore"):
        return np.where(abs(values - nearest) <= ROUNDING * abs(nearest), nearest, values)[()]
