"""The standard form in symbols, for people: P = 2K, q = −diag(K), G = [−I; I]."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import UNIT
from qpdsl.ir.building import product, summed, weighted_sum
from qpdsl.ir.shapes import shape_of
from qpdsl.render.constraints import chain_of, relation
from qpdsl.render.expressions import Printer
from qpdsl.render.matrices import goal, stated_objective
from qpdsl.render.notation import LATEX, TEXT, Notation
from qpdsl.render.statement import declaration, definitions, printer_for
from qpdsl.render.tables import aligned, bracketed, paragraphs, table
from qpdsl.symbolic.form import Band, Block, SymbolicForm
from qpdsl.symbolic.matrix_notation import in_matrix_notation
from qpdsl.symbolic.parts import Part, Side

ONE_LINE = 60
"""The longest matrix that is printed on one line."""


class Equation(NamedTuple):
    name: str
    rows: list[list[str]]


def symbols_text(form: SymbolicForm) -> str:
    writer = SymbolWriter(form, printer_for(form.model, TEXT))
    matrices = [line for each in writer.equations() for line in equation_text(each, writer.show)]
    notes = ([title, *(f"  {line}" for line in lines)] for title, lines in writer.notes() if lines)
    return paragraphs([writer.heading(), matrices, *notes])


def equation_text(equation: Equation, show: Printer) -> list[str]:
    name, rows = equation
    if len(text := matrix(rows, show)) <= ONE_LINE or len(rows) == 1:
        return [f"{name} = {text}"]
    return bracketed(name, table(rows, gap="    "))


def symbols_latex(form: SymbolicForm) -> str:
    """An `aligned` environment, for maths mode."""
    writer = SymbolWriter(form, printer_for(form.model, LATEX))
    lines = [f"& {line}" for line in writer.heading()]
    lines += [f"{name} &= {matrix(rows, writer.show)}" for name, rows in writer.equations()]
    for title, items in writer.notes():
        lines += [f"& {title}", *(rf"& \quad {item}" for item in items)] * bool(items)
    return aligned(lines)


def matrix(rows: Sequence[Sequence[str]], show: Printer) -> str:
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else show.matrix(rows)


@dataclass(frozen=True)
class SymbolWriter:
    form: SymbolicForm
    show: Printer

    @property
    def notation(self) -> Notation:
        return self.show.notation

    @property
    def unknown(self) -> str:
        """The letter for all the variables together."""
        if [each.name for each in self.form.model.variables] == ["x"]:
            return "x"
        return next((letter for letter in "xzuvw" if letter not in self.show.names), "X")

    def heading(self) -> list[str]:
        form, notation = self.form, self.notation
        offset = self.block(form.offset) if form.offset else ""
        if offset:
            minus = notation.sign("minus")
            offset = f"{minus} {offset[1:]}" if offset.startswith(minus) else f"+ {offset}"
        return [
            goal(bool(form.inequalities), bool(form.equalities), notation, unknown=self.unknown),
            *stated_objective(form.model.sign, offset, notation, self.unknown),
        ]

    def equations(self) -> Iterator[Equation]:
        form = self.form
        columns = [[self.show(each)] for each in form.model.variables]
        if columns != [[self.unknown]]:
            yield Equation(self.unknown, columns)
        yield from self.pair("P", "q", form.objective)
        yield from self.pair("G", "h", [band for _, band in form.inequalities])
        yield from self.pair("A", "b", [band for _, band in form.equalities])

    def pair(self, name: str, side: str, bands: Sequence[Band]) -> Iterator[Equation]:
        if bands:
            yield Equation(name, [list(map(self.block, band.blocks)) for band in bands])
            yield Equation(side, [[self.block(band.side)] for band in bands])

    def notes(self) -> Iterator[tuple[str, list[str]]]:
        form, show, words = self.form, self.show, self.notation.words
        for name, rows in ("G", form.inequalities), ("A", form.equalities):
            lines = [relation(chain_of(family.constraint), show) for family, _ in rows]
            yield words(f"the rows of {name} come from"), lines
        model = form.model
        lines = [declaration(each, show) for each in model.variables if each.shape]
        lines += definitions(model.definitions, model.functions, show)
        lines += (f"{show(each)} {self.notation.sign('>=')} 0" for each in form.assumptions)
        lines += self.remarks()
        yield words("where"), lines

    def remarks(self) -> Iterator[str]:
        form, words, space = self.form, self.notation.words, self.notation.sign("space")
        for name in (each.name for each in form.model.variables if each.name in form.added):
            yield space.join(self.show.meaning(name, form.added[name]))
        for name, feature in form.model.features.items():
            if not feature.linear:
                row = e.Feature(name, e.Entry(e.Parameter(feature.samples), (e.Index("i"),)), ())
                capital = self.notation.symbol(name[0].upper() + name[1:])
                yield space.join([capital, words("has the rows"), self.show(row)])
        bands = (*form.objective, *(band for _, band in (*form.inequalities, *form.equalities)))
        parts = (part for band in bands for block in (*band.blocks, band.side) for part in block)
        if any(in_matrix_notation(part, form.model) is None for part in parts):
            unit = self.show(self.unit(Side((e.Index("i"),), None)))
            yield space.join([unit, words("is the unit vector for subscript"), "i"])
        if own := [name for name in "PqGhAb" if name in self.show.names]:
            yield space.join([", ".join(own), words("after an = sign: the statement's own")])

    def block(self, block: Block) -> str:
        """What matrices can say, and then the rest by unit vectors, a domain at a time."""
        raised = [(part, in_matrix_notation(part, self.form.model)) for part in block]
        terms = [(oriented(expr, part), part.coefficient) for part, expr in raised if expr]
        rest = [part for part, expr in raised if not expr]
        sums = [
            (summed(inner, weighted_sum((self.unit_entry(x), x.coefficient) for x in group)), UNIT)
            for inner, group in groupby(rest, key=lambda part: part.inner)
        ]
        if not rest or not any(rows := rest[0].outer):
            return self.show(weighted_sum(terms + sums))
        each_row = (
            self.show(weighted_sum(sums)) + self.notation.sign("for") + self.show.domain(rows)
        )
        stacked = self.notation.sign("stack", each_row)
        return f"{self.show(weighted_sum(terms))} + {stacked}" if terms else stacked

    def unit_entry(self, part: Part) -> e.Expr:
        """value · e_row e_column'. A constraint's rows are listed, and need no unit vector."""
        row = [self.unit(part.row)] if part.row.subscripts and not any(part.outer) else []
        column = [e.MatrixOp("transpose", self.unit(part.column))] * bool(part.column.subscripts)
        return product([part.value, *row, *column])

    def unit(self, side: Side) -> e.Expr:
        letter = next((letter for letter in "eu" if letter not in self.show.names), "unit")
        return e.Entry(e.Parameter(letter), side.subscripts)


def oriented(expr: e.Expr, part: Part) -> e.Expr:
    """A block of one row is its vector transposed."""
    if part.row.subscripts or not part.column.subscripts:
        return expr
    *scalars, vector = expr.factors if isinstance(expr, e.Multiply) else (expr,)
    if any(map(shape_of, scalars)):
        scalars, vector = [], expr
    return product([*scalars, e.MatrixOp("transpose", vector)])
