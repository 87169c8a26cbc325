"""Arithmetic on pieces of code, whose axes are matched by the indices that run along them."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from qpdsl.render.code.dialect import Code, Dialect, Level
from qpdsl.render.numbers import number_code
from qpdsl.symbolic.contraction import indices_of, pairing


def number(value: Fraction) -> Code:
    text = number_code(value).replace("/", " / ")
    return Code(text, (), Level.SUM if value < 0 else Level.PRODUCT if "/" in text else Level.ATOM)


class Arithmetic:
    def __init__(self, dialect: Dialect, order: Sequence[str] = ()) -> None:
        self.dialect, self.order = dialect, list(order)
        """Axes are kept in this order of their indices, which spares most transposes."""

    def together(self, operands: Sequence[Code]) -> tuple[list[Code], tuple[str, ...]]:
        indices = tuple(sorted(indices_of(operands), key=self.order.index))
        return [self.dialect.aligned(each, indices) for each in operands], indices

    def call(self, function: str, *arguments: Code) -> Code:
        """A function that works entry by entry."""
        aligned, indices = self.together(arguments)
        texts = [each.text for each in aligned]
        if function in self.dialect.spellings:
            return Code(self.dialect.spell(function, *texts), indices)
        return Code(self.dialect.spell("call", function, ", ".join(texts)), indices)

    def infix(self, operator: str, left: Code, right: Code, level: Level) -> Code:
        (a, b), indices = self.together((left, right))
        least = Level(level + 1)
        first = a.held(level if level == Level.PRODUCT else least)
        second = b.held(level if operator in ("times", "scaled") else least)
        return Code(self.dialect.spell(operator, first, second), indices, level)

    def product(self, factors: Sequence[Code]) -> Code:
        def times(left: Code, right: Code) -> Code:
            operator = "times" if left.indices and right.indices else "scaled"
            return self.infix(operator, left, right, Level.PRODUCT)

        kept = sorted((each for each in factors if each.text != "1"), key=lambda f: bool(f.indices))
        return reduce(times, kept) if kept else Code("1")

    def total(self, terms: Sequence[tuple[Code, Fraction]]) -> Code:
        scaled = [
            term if abs(weight) == 1 else self.product([number(abs(weight)), term])
            for term, weight in terms
        ]
        if len(terms) == 1 and terms[0][1] > 0:
            return scaled[0]
        aligned, indices = self.together(scaled)
        signs = (" - " if weight < 0 else " + " for _, weight in terms)
        text = "".join(map(str.__add__, signs, (t.held(Level.MATRIX_PRODUCT) for t in aligned)))
        return Code("-" * (terms[0][1] < 0) + text[3:] or "0", indices, Level.SUM)

    def reduced(self, reduction: str, code: Code, index: str) -> Code:
        others = tuple(name for name in code.indices if name != index)
        text = self.dialect.aligned(code, (*others, index)).text
        axis = len(others) + self.dialect.origin
        return Code(self.dialect.spell(f"{reduction} along", text, axis), others)

    def contracted(self, factors: Sequence[Code], index: str) -> Code:
        """The sum over an index of a product, as a product of matrices where it is one."""
        found = pairing(factors, index)
        if found is None:
            return self.reduced("sum", self.product(factors), index)
        row, column = found.row, found.column
        left = self.dialect.aligned(self.product([factors[k] for k in found.left]), (*row, index))
        right = self.product([factors[k] for k in found.right])
        right = self.dialect.aligned(right, (index, *column))
        operands = left.held(Level.POWER if row else Level.ATOM), right.held(Level.POWER)
        text = self.dialect.spell("matrix product" if row else "inner product", *operands)
        return Code(text, row + column, Level.MATRIX_PRODUCT)
