"""Definitions of constants alone, such as hand-made matrices, worked out as MATLAB would.

Unlike in a statement, a row is not a column here, and a literal may be made of blocks.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import peeled, unlabelled, wrapped
from qpdsl.syntax.parser import parse_definitions

MAX_ENTRIES = 50_000_000


def read_constants(source: Source) -> dict[str, Any]:
    """Each name's value: a Fraction, a float, or an array of doubles (or of quoted labels)."""
    values: dict[str, Any] = {}
    with source.placing_errors():
        for item in (unlabelled(item) for line in parse_definitions(source) for item in line):
            if not isinstance(item, t.Relation) or set(item.operators) != {"="}:
                raise QpdslError("this is not a definition", item.span, "write P = [2 0; 0 2]")
            value = value_of(item.operands[-1], values)
            values.update({name_of(side): value for side in item.operands[:-1]})
    return values


def name_of(expr: t.Expr) -> str:
    match expr:
        case t.Name(text):
            return text
        case t.Subscript(base, (t.Name(text) | t.Number(text=text),)):
            return name_of(base) + ("" if text.isdecimal() else "_") + text
        case t.Marked(base, mark):
            return f"{name_of(base)}_{mark}"
    raise QpdslError("only a name can be given a value", expr.span, "write P = [2 0; 0 2]")


def value_of(expr: t.Item, values: dict[str, Any]) -> Any:
    if type(expr) is t.Number:
        return expr.value
    try:
        with np.errstate(all="raise", under="ignore"):
            return worked_out(expr, values)
    except ZeroDivisionError:
        raise QpdslError("this divides by zero", expr.span) from None
    except (ArithmeticError, np.linalg.LinAlgError):
        raise QpdslError("this has no finite value", expr.span) from None
    except (ValueError, TypeError):
        raise QpdslError("the shapes of these parts do not fit together", expr.span) from None


def worked_out(expr: t.Item, values: dict[str, Any]) -> Any:
    def of(part: t.Item) -> Any:
        return value_of(part, values)

    match expr:
        case t.Text(text):
            return np.array(text)
        case t.Name("pi") if "pi" not in values:
            return math.pi
        case t.Name() | t.Subscript() | t.Marked():
            if (name := name_of(expr)) not in values:
                raise QpdslError(f"{name} has no value", expr.span, "write it out in numbers")
            return values[name]
        case t.Sum(terms, signs):
            parts = [sign * of(term) for term, sign in zip(terms, signs, strict=True)]
            return (
                sum(map(doubles, parts[1:]), doubles(parts[0]))
                if any(map(np.ndim, parts))
                else sum(parts)
            )
        case t.Product():
            return product(expr, of)
        case t.Transpose(base):
            return np.atleast_2d(value).T if np.ndim(value := of(base)) else value
        case t.Power(base, exponent):
            return power(of(base), of(exponent))
        case t.Construct("frac", (above, below)):
            return times(of(above), 1 / of(below), "∘")
        case t.Construct("sqrt" | "abs" as name, (argument,)):
            return FUNCTIONS[name](of(argument))
        case t.Group("(" | "{", (item,)) if not isinstance(item, t.Range):
            return of(item)
        case t.Group(_, items):
            return listed(items, of)
        case t.Matrix(rows):
            return blocks([[of(entry) for entry in row] for row in rows])
        case t.Range(first, last, step):
            start, stride = of(first), of(step) if step else 1
            count = (of(last) - start) // stride + 1
            return float(start) + float(stride) * np.arange(room(count)[0])
    raise QpdslError("this is not a number or a matrix", expr.span)


def doubles(value: Any) -> Any:
    return value if isinstance(value, np.ndarray) else float(value)


def room(*lengths: Any) -> tuple[int, ...]:
    if math.prod(lengths) > MAX_ENTRIES:
        raise OverflowError
    return tuple(max(0, int(length)) for length in lengths)


def shape_given(lengths: Sequence[Any]) -> Any:
    """In MATLAB one length makes a square."""
    return room(*(lengths if len(lengths) > 1 else (*lengths, *lengths)))


def entrywise(function: np.ufunc, value: Any) -> Any:
    return function(doubles(value))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: partial(entrywise, getattr(np, name)) for name in ("sqrt", "abs", "exp", "log")},
    "eye": lambda *lengths: np.eye(*shape_given(lengths)),
    "ones": lambda *lengths: np.ones(shape_given(lengths)),
    "zeros": lambda *lengths: np.zeros(shape_given(lengths)),
    "diag": lambda *x: np.diag(np.squeeze(np.array([doubles(each) for each in x]))),
    "inv": np.linalg.inv,
}


def product(expr: t.Product, of: Callable[[t.Item], Any]) -> Any:
    total: Any = Fraction(1)
    factors = iter(zip(("*", *expr.joints), expr.factors, strict=True))
    for joint, factor in factors:
        if (
            isinstance(factor, t.Name)
            and factor.text in FUNCTIONS
            and factor is not expr.factors[-1]
        ):
            group, postfixes = peeled(next(factors)[1])
            arguments = group.items if isinstance(group, t.Group) else (group,)
            result = FUNCTIONS[factor.text](*map(of, arguments))
            value = value_of(wrapped(t.Name("", group.span), postfixes), {"": result})
        elif joint == " " and isinstance(factor, t.Number):
            raise QpdslError("nothing joins this number to what is before it", factor.span)
        else:
            value = of(factor)
        total = times(total, 1 / value, "∘") if joint == "/" else times(total, value, joint)
    return total


def times(a: Any, b: Any, joint: str) -> Any:
    if np.ndim(a) and np.ndim(b) and joint != "∘":
        return a @ b
    return doubles(a) * doubles(b) if np.ndim(a) or np.ndim(b) else a * b


def power(base: Any, exponent: Any) -> Any:
    if np.ndim(base):
        return np.linalg.matrix_power(
            base, int(exponent) if exponent == int(exponent) else exponent
        )
    small = exponent == int(exponent) and abs(exponent) <= 64 and abs(float(base)) < 1e18
    return base ** int(exponent) if small else math.pow(base, exponent)


def listed(items: Sequence[t.Item], of: Callable[[t.Item], Any]) -> Any:
    """Python's nested lists, or MATLAB's blocks side by side."""
    parts = [of(item) for item in items]
    if any(
        np.ndim(part) and not isinstance(item, t.Group)
        for item, part in zip(items, parts, strict=True)
    ):
        return blocks([parts])
    return np.array([doubles(part) for part in parts])


def blocks(rows: list[list[Any]]) -> Any:
    if not any(isinstance(entry, np.ndarray) for row in rows for entry in row):
        return np.array(rows, dtype=float)
    kept = [[np.atleast_2d(doubles(each)) for each in row if np.size(each)] for row in rows]
    return np.block([row for row in kept if row])
