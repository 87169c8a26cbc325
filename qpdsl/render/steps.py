"""How a standard form arises: the expanded objective, each term's entry, and each row."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from qpdsl.ir.standard_form import Matrix, Rows, StandardForm, dense
from qpdsl.render.captions import column_symbols, row_captions
from qpdsl.render.expressions import Level, Piece, Printer
from qpdsl.render.matrices import matrices_latex, matrices_text, shown, signed
from qpdsl.render.notation import LATEX, TEXT, Notation
from qpdsl.render.numbers import magnitude
from qpdsl.render.tables import aligned, paragraphs, table, typeset

MAX_LINES = 40
"""The terms, and the rows of a block, that are explained before the rest are left out."""
MAX_TERMS = 12
MAX_EXCERPT = 40

Number = Fraction | float


class Step(NamedTuple):
    title: str
    rows: list[list[str]]


class Monomial(NamedTuple):
    """coefficient · x_i x_j, or coefficient · x_i if j is None."""

    coefficient: Number
    i: int
    j: int | None = None


def steps_text(form: StandardForm) -> str:
    """The steps, and then the matrices that they arrive at."""
    parts = [
        [f"{number}. {title}", *("   " + line for line in table(rows, gap="    "))]
        for number, (title, rows) in enumerate(Explanation(form, TEXT).steps(), 1)
    ]
    return paragraphs([*parts, [matrices_text(form)]])


def steps_latex(form: StandardForm) -> str:
    lines = []
    for number, (title, rows) in enumerate(Explanation(form, LATEX).steps(), 1):
        lines.append("& " + LATEX.words(f"{number}. {title}"))
        if rows:
            lines.append(rf"& \quad {typeset(rows, 'l', '{}')}")
    return aligned([*lines, f"& {matrices_latex(form)}"])


class Explanation:
    def __init__(self, form: StandardForm, notation: Notation) -> None:
        self.form, self.notation = form, notation
        self.blocks: Any = shown(form)
        self.names = column_symbols(form, notation)
        self.dots = notation.sign("dots")

    def steps(self) -> Iterator[Step]:
        form, blocks = self.form, self.blocks
        names = ", ".join(self.cut(self.names[: MAX_LINES + 1], MAX_LINES))
        yield Step("The variables, in the order of the columns.", [[f"x = ({names})"]])
        added = {each.name: each.stands_for for each in form.layout.columns if each.stands_for}
        if added:
            show = Printer(self.notation)
            meanings = [show.meaning(*each) for each in islice(added.items(), MAX_LINES + 1)]
            yield Step(
                "These are added, for the parts that are not linear.", self.cut_rows(meanings)
            )

        terms = list(islice(self.monomials(), MAX_LINES + 1))
        title = "The objective, expanded" + ", and negated to make it a minimum" * (form.sign < 0)
        title += ". Its constant moves no optimum, and is kept aside." if blocks.offset else "."
        yield Step(title, [[self.polynomial(terms, form.sign * blocks.offset, MAX_LINES)]])
        if terms:
            title = "Each term gives an entry. Only a square's coefficient is doubled."
            yield Step(title, self.cut_rows([self.entry(term) for term in terms]))
        if len(form.h):
            title = "Each inequality is a row of G and h, with its variables on the smaller side."
            yield Step(title, self.rows(blocks.G, blocks.h, form.layout.inequalities, "<="))
        if len(form.b):
            title = "Each equality is a row of A and b."
            yield Step(title, self.rows(blocks.A, blocks.b, form.layout.equalities, "="))

    def cut(self, items: list[str], most: int) -> list[str]:
        return items[:most] + [self.dots] * (len(items) > most)

    def cut_rows(self, rows: list[list[str]]) -> list[list[str]]:
        return rows[:MAX_LINES] + [[self.dots]] * (len(rows) > MAX_LINES)

    def monomials(self) -> Iterator[Monomial]:
        P = self.blocks.P
        for i in (P != 0).sum(axis=1).nonzero()[0].tolist():
            for value, j, _ in linear(row_of(P, i)):
                if j >= i:
                    yield Monomial(value / 2 if i == j else value, i, j)
        yield from linear(self.blocks.q)

    def term(self, monomial: Monomial) -> str:
        """The monomial without its sign."""
        coefficient, i, j = monomial
        product = self.names[i] if j is None else f"{self.names[i]} {self.names[j]}"
        if i == j:
            base = self.names[i]
            product = self.notation.sign("square", f"({base})" if "^" in base else base)
        number = self.notation.number(magnitude(coefficient))
        factors = [Piece(number, Level.QUOTIENT if "/" in number else Level.ATOM), Piece(product)]
        return product if number == "1" else Printer(self.notation).juxtaposed(factors).text

    def total(self, terms: Sequence[Monomial], most: int = MAX_TERMS) -> str:
        minus, text = self.notation.sign("minus"), ""
        for term in terms[:most]:
            mark = minus if term.coefficient < 0 else "+" * bool(text)
            text += (f" {mark} " if text else mark) + self.term(term)
        return (text or "0") + f" + {self.dots}" * (len(terms) > most)

    def polynomial(self, terms: Sequence[Monomial], constant: Number, most: int = MAX_TERMS) -> str:
        if not terms:
            return self.notation.number(constant)
        return f"{self.total(terms, most)} {signed(constant, self.notation)}"

    def entry(self, term: Monomial) -> list[str]:
        (coefficient, i, j), number = term, self.notation.number
        if j is None:
            entry = f"q[{i + 1}] = {number(coefficient)}"
        elif i == j:
            entry = f"P[{i + 1},{i + 1}] = {number(2 * coefficient)}"
        else:
            entry = f"P[{i + 1},{j + 1}] = P[{j + 1},{i + 1}] = {number(coefficient)}"
        return [self.total([term]), entry, self.sources(i, j)]

    def sources(self, i: int, j: int | None) -> str:
        """The user's own terms behind an entry. They are source text, so LaTeX omits them."""
        source = self.form.source
        if source is None or self.notation.latex:
            return ""
        spans = dict.fromkeys(part.span for part in self.form.contributions(i, j) if part.span)
        texts = [TEXT.words(source.text[slice(*span)]) for span in spans]
        short = [text if len(text) <= MAX_EXCERPT else text[:MAX_EXCERPT] + "…" for text in texts]
        return "from " + "  and  ".join(self.cut(short, 3)) if short else ""

    def rows(self, matrix: Matrix, side: Any, groups: Sequence[Rows], test: str) -> list[list[str]]:
        notation, lines = self.notation, []
        turned = (rows.negated for rows in groups for _ in range(rows.start, rows.stop))
        captions = zip(row_captions(groups, notation), turned, strict=True)
        for k, (caption, negated) in enumerate(islice(captions, MAX_LINES + 1)):
            row, note = row_of(matrix, k), f"row {k + 1}" + ", negated" * negated
            if test == "<=" and k >= self.form.dims["l"]:
                text = self.polynomial(list(linear(-row)), side[k])
                note = f"row {k + 1}, an entry of a cone"
            else:
                bound = f"{notation.sign(test)} {notation.number(side[k])}"
                text = f"{self.total(list(linear(row)))} {bound}"
            lines.append([caption, text, notation.words(note)])
        return self.cut_rows(lines)


def row_of(matrix: Matrix, row: int) -> Any:
    return dense(matrix[row : row + 1])[0]


def linear(row: Any) -> Iterator[Monomial]:
    return (Monomial(row[k], k) for k in row.nonzero()[0].tolist())
