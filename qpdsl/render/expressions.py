"""An expression in either notation, with only the brackets that reading it back needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.building import transposed
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, substituted
from qpdsl.render.notation import MARKS, NUMBERED, Notation, is_letter
from qpdsl.syntax.spellings import GREEK


class Level(IntEnum):
    """How tightly a printed piece holds together."""

    SUM = 0
    OPEN = 1
    """It ends in a Σ, which would take in a factor after it."""
    QUOTIENT = 2
    PRODUCT = 3
    POWER = 4
    ATOM = 5


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM


STARTS_WITH_NUMBER = re.compile(r"[\d½⅓⅔¼¾]|\\frac|\\mathbf")
# An e would make an exponent of the number before it, and a word is easier to read apart.
JOINS_A_NUMBER = re.compile(r"[(‖|√]|[^\W\deEΣ](?![A-Za-z])")
GLUED_INDICES = re.compile(r"[ijkl](,[ijkl])+")


@dataclass(frozen=True, eq=False, repr=False)
class Printer:
    notation: Notation
    names: Set[str] = frozenset()
    """The symbols in use, which no spelling of something else may look like."""
    in_subscript: bool = False
    """There a space would part two subscripts, so a product shows its dot."""

    def __call__(self, expr: e.Expr) -> str:
        return self.piece(expr).text

    def operand(self, expr: e.Expr, least: Level) -> str:
        return self.held(self.piece(expr), least)

    def held(self, piece: Piece, least: Level) -> str:
        return piece.text if piece.level >= least else self.notation.bracketed(piece.text)

    def listed(self, exprs: Iterable[e.Expr]) -> str:
        return ", ".join(map(self, exprs))

    def piece(self, expr: e.Expr) -> Piece:
        sign = self.notation.sign
        match expr:
            case e.Variable(name) | e.Parameter(name) | e.Index(name):
                text = self.notation.symbol(name)
                return Piece(text, Level.POWER if "^" in text else Level.ATOM)
            case e.Number(value):
                return self.number(value)
            case e.Add():
                terms = self.terms(expr)
                return terms[0] if len(terms) == 1 else joined(terms)
            case e.Multiply(factors):
                return self.product(factors)
            case e.Entry(base, subscripts):
                return self.entry(base, subscripts)
            case e.Label(text, position):
                quotable = text.isprintable() and not re.search(r"""["'\\#%$&^~{}<>|]|  """, text)
                return Piece(self.notation.words(f'"{text}"') if quotable else str(position))
            case e.Divide(top, bottom) if self.notation.latex:
                return Piece(sign("quotient", self(top), self(bottom)), Level.PRODUCT)
            case e.Divide(top, bottom):
                parts = self.operand(top, Level.PRODUCT), self.operand(bottom, Level.POWER)
                return Piece(sign("quotient", *parts), Level.QUOTIENT)
            case e.Power(base, e.TWO) if len(shape_of(base)) > 1:
                # M² would be the matrix product.
                return self.product((base, base))
            case e.Power(base, exponent):
                return Piece(self.power(self.operand(base, Level.ATOM), exponent), Level.POWER)
            case e.Dot(left, right):
                return Piece(self.dot(left, right), Level.PRODUCT)
            case e.Outer(left, right):
                return Piece(f"{self.operand(left, Level.POWER)} {self.row(right)}", Level.PRODUCT)
            case e.MatrixOp("diag", argument):
                return self.call("diag", (argument,))
            case e.MatrixOp(kind, argument):
                return Piece(sign(kind, self.operand(argument, Level.ATOM)), Level.POWER)
            case e.Reduce(reduction, domain, body):
                return self.reduce(reduction, domain, self.piece(body))
        return self.construct(expr)

    def construct(self, expr: e.Expr) -> Piece:
        """The nodes that bring their own brackets."""
        sign = self.notation.sign
        match expr:
            case e.Filled("ones"):
                return Piece(sign("ones"))
            case e.Filled(_, shape):
                taken = "I" in self.names
                return self.call("diag", (e.Filled("ones", shape[:1]),)) if taken else Piece("I")
            case e.Array(entries, sizes):
                width = sizes[1] if len(sizes) > 1 else 1
                rows = (entries[k : k + width] for k in range(0, len(entries), width))
                return Piece(self.matrix(map(self.cell, row) for row in rows))
            case e.Norm(argument, order):
                frobenius = order == "2" and len(shape_of(argument)) > 1
                if "‖" in (inner := self(argument)):
                    return Piece(f"norm({inner}, {'fro' if frobenius else order})")
                return Piece(sign("normF" if frobenius else f"norm{order}", inner))
            case e.Total("sum", argument) if free_indices(argument):
                # sum(x_i) would be read as a sum over i.
                for axis in shape_of(argument):
                    argument = e.Dot(e.Filled("ones", (axis,)), argument)
                return self.piece(argument)
            case e.Total(reduction, argument):
                return self.call(reduction, (argument,))
            case e.Call(function, arguments):
                return self.call(function, arguments)
            case e.Apply(name, arguments):
                return Piece(f"{self.notation.symbol(name)}({self.listed(arguments)})")
            case e.Feature(name, argument):
                return Piece(f"{self.notation.symbol(name)}({self(argument)})")
            case e.Table(ranges, body):
                return Piece(f"[{self(body)}{sign('for')}{self.domain(e.Domain(ranges))}]")
        raise AssertionError(expr)

    def number(self, value: Fraction) -> Piece:
        text = self.notation.number(value)
        if value < 0:
            return Piece(text, Level.SUM)
        plain = text.replace(".", "").isdecimal()
        return Piece(
            text, Level.ATOM if plain else Level.QUOTIENT if "/" in text else Level.PRODUCT
        )

    def terms(self, total: e.Add) -> list[Piece]:
        """The terms of a sum, each but a positive first one with its sign."""
        minus, pieces = self.notation.sign("minus"), list[Piece]()
        for term, weight in zip(total.terms, total.weights, strict=True):
            if isinstance(term, e.Number):
                weight *= term.value
                piece = self.number(abs(weight))
            elif abs(weight) == 1:
                piece = self.piece(term)
            else:
                piece = self.juxtaposed([self.number(abs(weight)), self.piece(term)])
            if pieces or weight < 0:
                mark = (minus if weight < 0 else "+") + " " * bool(pieces)
                piece = Piece(mark + self.held(piece, Level.OPEN), Level.SUM)
            pieces.append(piece)
        return pieces

    def product(self, factors: Sequence[e.Expr]) -> Piece:
        arrays = [factor for factor in factors if shape_of(factor)]
        if len(arrays) > 1:
            texts = [self.operand(factor, Level.POWER) for factor in factors]
            return Piece(self.notation.sign("entrywise").join(texts), Level.QUOTIENT)

        def shown(factor: e.Expr) -> Piece:
            """Beside a vector, u'v needs brackets to be seen as a number. So does u'𝟏 before t."""
            match factor:
                case e.Dot(_, right) if not shape_of(factor):
                    if arrays or (isinstance(right, e.Filled) and factor is not factors[-1]):
                        return Piece(self.operand(factor, Level.POWER))
            return self.piece(factor)

        return self.juxtaposed(list(map(shown, factors)))

    def juxtaposed(self, factors: Sequence[Piece]) -> Piece:
        """Factors side by side. Only the last may be an open sum."""
        is_open = factors[-1].level == Level.OPEN
        texts = [self.held(factor, Level.PRODUCT) for factor in factors[:-1]]
        texts.append(self.held(factors[-1], Level.OPEN if is_open else Level.PRODUCT))
        (text, *rest), dot = texts, self.notation.sign("times")
        for after in rest:
            if STARTS_WITH_NUMBER.match(after):
                joint = dot
            elif text[-1] == ")" and after[0] == "(" and not self.notation.latex:
                joint = ""
            else:
                is_number = text.replace(".", "").isnumeric() and text != "𝟏"
                joint = "" if is_number and JOINS_A_NUMBER.match(after) else " "
            text += (dot if self.in_subscript and joint == " " else joint) + after
        return Piece(text, Level.OPEN if is_open else Level.PRODUCT)

    def power(self, base: str, exponent: e.Expr) -> str:
        if exponent == e.TWO:
            return self.notation.sign("square", base)
        text = self.compact(exponent)
        return base + self.notation.script("^", "+T" if text == "T" else text)

    def dot(self, left: e.Expr, right: e.Expr) -> str:
        """A vector has no orientation, so it is printed as a column, and transposed on the left."""
        if len(shape_of(left)) == 1 and len(shape_of(right)) == 1:
            return self.then(self.row(left), right)
        if len(shape_of(left)) == 1:
            return self.dot(transposed(right), left)
        return self.then(self.chained(left), right)

    def row(self, vector: e.Expr) -> str:
        if isinstance(vector, e.Dot) and len(shape_of(vector.left)) == 1:
            return self.then(self.row(vector.left), vector.right)
        return self.notation.sign("transpose", self.operand(vector, Level.ATOM))

    def chained(self, factor: e.Expr) -> str:
        """A factor of a matrix product, which is associative."""
        return self.operand(factor, Level.PRODUCT if isinstance(factor, e.Dot) else Level.POWER)

    def then(self, before: str, factor: e.Expr) -> str:
        """`Ax` and `x'y` are written close, and what could be read as one name is not."""
        matrix = re.search(r"(?:^|[' ])([A-ZΣ])$", before)
        name = factor.name if isinstance(factor, e.Variable) else None
        is_usual_vector = name in ("w", "x", "z") or name in GREEK
        close = matrix and is_usual_vector and f"{matrix[1]}{name}" not in self.names
        after = self.chained(factor)
        if re.match(r"\(\w+\)", after):  # After a space, (2c) would be the number of an equation.
            is_transposed = before[-1] in "' "
            return before.rstrip() + ("" if is_transposed else self.notation.sign("times")) + after
        return before + " " * (not close and before[-1] not in "' ") + after

    def entry(self, base: e.Expr, subscripts: Sequence[e.Expr]) -> Piece:
        if isinstance(base, e.Entry):
            return self.entry(base.base, (*base.subscripts, *subscripts))
        if isinstance(base, e.Table) and len(subscripts) == len(base.ranges):
            at = {e.Index(r.name): s for r, s in zip(base.ranges, subscripts, strict=True)}
            return self.piece(substituted(base.body, at))
        name = base.name if isinstance(base, e.Variable | e.Parameter) else None
        head = self.piece(base) if name else Piece(self.operand(base, Level.ATOM))
        inner = ",".join(map(replace(self, in_subscript=True).compact, subscripts))
        if name and self.notation.latex and NUMBERED.fullmatch(name):
            # w_1[j] would be entry (1, j) of w.
            name, head = None, Piece(self.notation.bracketed(head.text))
        if '"' in inner or (name and not takes_subscripts(name)):
            return Piece(f"{head.text}[{inner}]", head.level)
        if GLUED_INDICES.fullmatch(inner):
            glued = inner.replace(",", "")
            return Piece(
                head.text + (f"_{{{glued}}}" if self.notation.latex else f"_{glued}"), head.level
            )
        return Piece(head.text + self.notation.script("_", inner), head.level)

    def compact(self, expr: e.Expr) -> str:
        """A subscript or a limit: `i+1`."""
        text = self(expr)
        return text if '"' in text else re.sub(r" ([-+−]) ", r"\1", text)

    def call(self, function: str, arguments: Sequence[e.Expr]) -> Piece:
        inner = self.listed(arguments)
        if function == "pi":
            return Piece(self.notation.symbol("pi"))
        if function == "delta" and "delta" not in self.names:
            if all(isinstance(each, e.Number) for each in arguments):
                return Piece(str(int(arguments[0] == arguments[1])))
            return self.entry(e.Parameter("delta"), arguments)
        if function == "sqrt":
            short = inner.isdecimal() and not self.notation.latex
            return Piece(f"√{inner}" if short else self.notation.sign("sqrt", inner), Level.POWER)
        if function in ("abs", "floor", "ceil") and not re.search(r"\||\\lvert", inner):
            return Piece(self.notation.sign(function, inner))
        return Piece(self.notation.function(function) + self.notation.bracketed(inner))

    def cell(self, expr: e.Expr) -> str:
        """An entry of a literal. In text, a space between two factors would start another."""
        text = self(expr)
        is_spaced = not self.notation.latex and re.search(r"[^+−,] [^+−]", text)
        return f"({text})" if is_spaced else text

    def meaning(self, name: str, value: e.Expr) -> list[str]:
        """What an added variable stands for, in three parts. Of an array, an entry is shown."""
        subject: e.Expr = e.Variable(name)
        if isinstance(value, e.Table):
            subject, value = e.Entry(subject, e.Domain(value.ranges).subscripts), value.body
        return [self(subject), self.notation.words("stands for"), self(value)]

    def matrix(self, rows: Iterable[Iterable[str]]) -> str:
        sign = self.notation.sign
        return sign("matrix", sign("next row").join(map(sign("next column").join, rows)))

    def reduce(self, reduction: str, domain: e.Domain, body: Piece) -> Piece:
        """An operator for each range. A condition goes with the first that sees all its indices."""
        sign, script = self.notation.sign(reduction), self.notation.script
        operators = []
        for part in by_range(domain):
            match part:
                case e.Domain((e.Interval(name, first, last, 1),), ()) if reduction == "sum":
                    start = f"{self.notation.symbol(name)}={self.compact(first)}"
                    operators.append(sign + script("_", start) + script("^", self.compact(last)))
                case _:
                    operators.append(sign + script("_", self.domain(part, " : ", ", ")))
        level = Level.QUOTIENT if body.level == Level.QUOTIENT else Level.OPEN
        return Piece(" ".join([*operators, self.held(body, level)]), Level.OPEN)

    def domain(self, domain: e.Domain, such_that: str = "", gap: str = "") -> str:
        """`i = 1, …, n with y_i = 1`."""
        sign = self.notation.sign
        ranges = (gap or sign("gap")).join(map(self.range, domain.ranges))
        conditions = ", ".join(map(self.condition, domain.conditions))
        return (such_that or sign("with")).join(filter(None, (ranges, conditions)))

    def condition(self, test: e.Condition) -> str:
        right = self.among(test.right) if test.is_membership else self(test.right)
        return f"{self(test.left)} {self.notation.sign(test.operator)} {right}"

    def range(self, part: e.Range) -> str:
        sign, symbol = self.notation.sign, self.notation.symbol
        if isinstance(part, e.Member):
            names = ", ".join(map(symbol, part.names))
            if len(part.names) > 1:
                return f"({names}) {sign('in')} {self(part.among)}"
            return f"{names} {sign('in')} {self.among(part.among)}"
        second = [(Affine.of(part.first) + part.step).expr()] * (part.step != 1)
        start = self.listed([part.first, *second])
        return f"{symbol(part.name)} = {start}, {sign('dots')}, {self(part.last)}"

    def among(self, members: e.Expr) -> str:
        if isinstance(members, e.Array):
            return self.notation.sign("set", self.listed(members.entries))
        return self(members)


def by_range(domain: e.Domain) -> list[e.Domain]:
    parts, waiting = [], domain.conditions
    for k, part in enumerate(domain.ranges):
        later = set(e.Domain(domain.ranges[k + 1 :]).indices)
        ready = tuple(test for test in waiting if later.isdisjoint(free_indices(test)))
        parts.append(e.Domain((part,), ready))
        waiting = tuple(test for test in waiting if test not in ready)
    return parts or [domain]


def joined(terms: Iterable[Piece]) -> Piece:
    return Piece(" ".join(term.text for term in terms), Level.SUM)


def takes_subscripts(name: str) -> bool:
    """Whether a name has no subscript of its own. `x_ref` takes brackets instead."""
    stem, _, suffix = name.rpartition("_")
    return name.isalpha() or (suffix in MARKS and is_letter(stem))
