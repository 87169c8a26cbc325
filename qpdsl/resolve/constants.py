"""Definitions of constants alone, such as hand-made matrices, worked out as MATLAB would.

Unlike in a statement, a row is not a column here, and a literal may be made of blocks.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.evaluation.errors import blamed
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import covering, infinity, is_list, peeled, unlabelled
from qpdsl.resolve.matlab import FUNCTIONS, Arithmetic, is_number
from qpdsl.syntax.parser import parse_matrix_text

EXAMPLE = "P = [2 0; 0 2]"
SIGNED = {1: operator.add, -1: operator.sub}


def read_constants(source: Source, known: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Each name's value: a Fraction, a float, or an array of doubles (or of quoted labels)."""
    calculator = Calculator(source.text)
    calculator.values.update(known or {})
    with source.placing_errors(), np.errstate(all="raise", under="ignore"):
        for item in (unlabelled(item) for line in parse_matrix_text(source) for item in line):
            if not isinstance(item, t.Relation) or set(item.operators) != {"="}:
                raise QpdslError("this is not a definition", item.span, f"write {EXAMPLE}")
            value = calculator.value(item.operands[-1])
            for side in item.operands[:-1]:
                if isinstance(side, t.Transpose):
                    calculator.values[name_of(side.base)] = calculator.postfixed(value, side)
                else:
                    calculator.values[name_of(side)] = value
    return calculator.values


def name_of(expr: t.Expr) -> str:
    match expr:
        case t.Name(text):
            return text
        case t.Subscript(base, (t.Name(text) | t.Number(text=text),)):
            return name_of(base) + ("" if text.isdecimal() else "_") + text
        case t.Marked(base, mark):
            return f"{name_of(base)}_{mark}"
    raise QpdslError("only a name can be given a value", expr.span, f"write it whole, as {EXAMPLE}")


class Calculator:
    """It needs the text, since the tree does not tell `^` from `.^` or `/` from `./`."""

    def __init__(self, text: str) -> None:
        self.text, self.arithmetic = text, Arithmetic()
        self.values: dict[str, Any] = {}

    def value(self, expr: t.Item) -> Any:
        if type(expr) is t.Number:
            return expr.value
        try:
            return within_range(self.worked_out(expr))
        except ArithmeticError as error:
            raise blamed(error, expr.span) from None
        except (ValueError, TypeError):
            raise QpdslError("the shapes of these parts do not fit together", expr.span) from None

    def worked_out(self, expr: t.Item) -> Any:
        arithmetic = self.arithmetic
        match expr:
            case t.Sum((t.Number(value),), (-1,)):
                return -value
            case t.Text(text):
                return np.array(text)
            case t.Name("pi") if "pi" not in self.values:
                return math.pi
            case t.Name("None"):
                return np.zeros((0, 0))
            case t.Name() | t.Subscript() | t.Marked():
                if (name := name_of(expr)) in self.values:
                    return self.values[name]
                if name[0] == "I" and name[1:].isdecimal() and len(name) < 10:
                    return arithmetic.called("eye", [Fraction(name[1:])])
                hint = "give its size, as I_3" if name == "I" else "write it out in numbers"
                raise QpdslError(f"{name} has no value", expr.span, hint)
            case t.Sum(terms, signs):
                total = Fraction(0)
                for term, sign in zip(terms, signs, strict=True):
                    total = arithmetic.entrywise(SIGNED[sign], total, self.value(term))
                return total
            case t.Product():
                return self.product(expr)
            case t.Transpose(base) | t.Power(base):
                return self.postfixed(self.value(base), expr)
            case t.Construct("frac", (above, below)):
                return arithmetic.over(self.value(above), self.value(below))
            case t.Construct("sqrt" | "abs" as name, (argument,)):
                return arithmetic.called(name, [self.value(argument)])
            case t.Group("(" | "{", (item,)):
                return self.value(item)
            case t.Group("[", (t.Product(joints=joints),)) if " " in joints:
                hint = "put a comma between blocks, or * between factors"
                raise QpdslError("this could be blocks side by side or a product", expr.span, hint)
            case t.Group(_, items):
                return self.listed(items)
            case t.Matrix(rows):
                return arithmetic.blocks([[self.value(entry) for entry in row] for row in rows])
            case t.Range(first, last, step):
                stride = self.value(step) if step else Fraction(1)
                return arithmetic.range(self.value(first), stride, self.value(last))
        raise QpdslError("this is not a number or a matrix", expr.span)

    def between(self, first: t.Expr, second: t.Expr) -> str:
        return self.text[first.span[1] : second.span[0]].strip()

    def postfixed(self, value: Any, postfix: t.Expr) -> Any:
        if isinstance(postfix, t.Transpose):
            return np.atleast_2d(value).T if np.ndim(value) else value
        if not isinstance(postfix, t.Power):
            raise QpdslError("this is not a number or a matrix", postfix.span)
        sign, exponent = self.between(postfix.base, postfix.exponent), postfix.exponent
        if sign.startswith("**") and isinstance(postfix.base, t.Power):
            hint = "write (a^b)^c, as MATLAB takes it, or a^(b^c), as Python does"
            raise QpdslError("a power of a power has two readings", postfix.span, hint)
        if sign.startswith(".^"):
            return self.arithmetic.rounded(np.power, value, self.value(exponent))
        if sign.startswith("**") and not is_number(value):
            hint = "write M^2 for the product of matrices, or M.^2 for the entries' squares"
            raise QpdslError("** on a matrix has two readings", postfix.span, hint)
        return self.arithmetic.power(value, self.value(exponent))

    def product(self, expr: t.Product) -> Any:
        factors = self.factors(expr)
        _, total = next(factors)
        for joint, value in factors:
            if joint in ("∘", "./"):
                operation = operator.mul if joint == "∘" else operator.truediv
                total = self.arithmetic.entrywise(operation, total, value)
            else:
                combine = self.arithmetic.over if joint == "/" else self.arithmetic.times
                total = combine(total, value)
        return total

    def factors(self, expr: t.Product) -> Iterator[tuple[str, Any]]:
        """Each factor's value and the joint before it. A function and its bracket are one."""
        joints: tuple[str, ...] = ("*", *expr.joints)
        before, value = expr.factors[0], None
        pending = enumerate(expr.factors)
        for k, factor in pending:
            joint, (core, _) = joints[k], peeled(factor)
            if joint == " " and isinstance(core, t.Number):
                raise QpdslError("nothing joins this number to what is before it", factor.span)
            if not joint and isinstance(core, t.Group) and self.is_indexed(before, value):
                hint = "write the entries out in numbers, or a product with *"
                raise QpdslError("entries cannot be picked out here", covering(before, core), hint)
            if joint == "/" and self.between(before, factor).startswith("./"):
                joint = "./"
            if self.is_function(factor) and joints[k + 1 : k + 2] in (("",), (" ",)):
                before = next(pending)[1]
                value = self.call(factor, before)
            elif infinity(factor) and joints[k + 1 : k + 2] == ("",):  # inf(n, 1)
                before = next(pending)[1]
                value = math.inf * self.call(t.Name("ones", factor.span), before)
            elif self.is_unknown(factor) and joints[k + 1 : k + 2] == ("",):
                raise QpdslError(
                    f"{name_of(factor)} is not known here, as a value or as a function",
                    factor.span,
                    f"the functions are {', '.join(FUNCTIONS)}",
                )
            else:
                before, value = factor, self.value(factor)
            if joint in ("", " ") and joints[k - 1] == "/" and is_number(value):
                hint = "write (a/b)*c or a/(b*c)"
                raise QpdslError("this fraction has two readings", expr.span, hint)
            yield joint, value

    def is_indexed(self, expr: t.Expr, value: Any) -> bool:
        return isinstance(expr, t.Name | t.Group) and not is_number(value)

    def is_function(self, expr: t.Expr) -> bool:
        return isinstance(expr, t.Name) and expr.text in FUNCTIONS and expr.text not in self.values

    def is_unknown(self, expr: t.Expr) -> bool:
        """A word, and so neither pi nor I3, that has no value."""
        is_word = isinstance(expr, t.Name) and len(expr.text) > 2 and expr.text.isalpha()
        return is_word and name_of(expr) not in self.values

    def call(self, function: t.Expr, bracket: t.Expr) -> Any:
        name, (group, postfixes) = name_of(function), peeled(bracket)
        arguments = group.items if isinstance(group, t.Group) and group.bracket != "[" else (group,)
        values = [self.value(each) for each in arguments]
        if name in ("ones", "zeros") and self.text.endswith(".", 0, function.span[0]):
            hint = f"write {name}(rows, columns)"
            raise QpdslError(f"NumPy's {name} is not MATLAB's", covering(function, group), hint)
        value = self.arithmetic.called(name, values)
        for postfix in postfixes:
            value = self.postfixed(value, postfix)
        return value

    def listed(self, items: Sequence[t.Item]) -> Any:
        """Python's nested lists, or MATLAB's blocks side by side."""
        parts = [self.value(item) for item in items]
        arrays = [item for item, part in zip(items, parts, strict=True) if np.ndim(part)]
        if not arrays or (len(arrays) == len(items) and all(map(is_list, arrays))):
            return self.arithmetic.stacked(parts)
        return self.arithmetic.blocks([parts])


def within_range(value: Any) -> Any:
    if isinstance(value, Fraction):
        float(value)  # Raises where no double holds it.
    return value
