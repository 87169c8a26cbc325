"""A standard form for people: every entry of a small one, and the blocks of a large one."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from typing import Any

from qpdsl.ir.standard_form import BLOCKS, ExactForm, StandardForm, dense
from qpdsl.render.captions import column_symbols, row_captions
from qpdsl.render.notation import LATEX, TEXT, Notation
from qpdsl.render.numbers import magnitude, number_latex, number_text
from qpdsl.render.summary import summary
from qpdsl.render.tables import aligned, bracketed, paragraphs, table, typeset
from qpdsl.wording import counted

MAX_COLUMNS, MAX_ROWS = 20, 80
"""The largest form whose entries are all shown."""


def is_small(form: StandardForm) -> bool:
    return len(form.q) <= MAX_COLUMNS and len(form.h) + len(form.b) <= MAX_ROWS


def entries(form: StandardForm) -> ExactForm:
    """The dense blocks: fractions where the statement's numbers are exact, else doubles."""
    doubles: list[Any] = [*(dense(getattr(form, name)) for name in BLOCKS), form.offset]
    return form.exact() or ExactForm(*doubles)


def shown(form: StandardForm) -> Any:
    """The blocks and the offset to print: a large form's as they are stored."""
    return entries(form) if is_small(form) else form


def matrices_size(form: StandardForm) -> str:
    sizes = [
        counted(len(form.q), "variable"),
        counted(form.dims["l"], "inequality", "inequalities"),
        counted(len(form.b), "equality", "equalities"),
    ]
    return ", ".join(sizes + [counted(len(form.cones), "cone")] * bool(form.cones))


def goal(
    inequalities: bool, equalities: bool, notation: Notation, unknown: str = "x", order: str = "<="
) -> str:
    """`minimise ½x'Px + q'x subject to Gx ≤ h, Ax = b`, without the blocks that are absent."""
    rows = [f"G{unknown} {notation.sign(order)} h"] * inequalities
    rows += [f"A{unknown} = b"] * equalities
    words = [notation.words("minimise"), quadratic(notation, unknown)]
    words += [notation.words("subject to"), ", ".join(rows)] * bool(rows)
    return notation.sign("space").join(words)


def quadratic(notation: Notation, unknown: str) -> str:
    x, q = (notation.sign("transpose", letter) for letter in (unknown, "q"))
    return f"{notation.number(Fraction(1, 2))}{x}P{unknown} + {q}{unknown}"


def stated_objective(sign: int, offset: str, notation: Notation, unknown: str = "x") -> list[str]:
    """How to get the statement's value back, where it differs. The offset has its sign."""
    if sign > 0 and not offset:
        return []
    value = quadratic(notation, unknown)
    value = value if sign > 0 else f"{notation.sign('minus')}({value})"
    words = notation.words("the statement's objective is")
    return [f"{words}{notation.sign('space')}{value} {offset}".rstrip()]


def signed(value: Fraction | float, notation: Notation) -> str:
    mark = notation.sign("minus") if value < 0 else "+"
    return f"{mark} {notation.number(magnitude(value))}" if value else ""


def heading(form: StandardForm, offset: Fraction | float, notation: Notation) -> list[str]:
    order = "cone order" if form.cones else "<="
    lines = [goal(bool(len(form.h)), bool(len(form.b)), notation, order=order)]
    if form.cones:
        sizes = ", ".join(map(str, form.cones[:MAX_COLUMNS]))
        sizes += ", ..." if len(form.cones) > MAX_COLUMNS else ""
        linear = counted(form.dims["l"], "linear row")
        lines.append(
            notation.words(f"h - Gx has {linear}, then second-order cones of size {sizes}")
        )
    return lines + stated_objective(form.sign, signed(offset, notation), notation)


def matrices_text(form: StandardForm) -> str:
    if not is_small(form):
        return paragraphs(
            [[*heading(form, form.offset, TEXT), matrices_size(form)], *summary(form)]
        )
    P, q, G, h, A, b, offset = entries(form)
    names, layout = column_symbols(form, TEXT), form.layout
    # One table for all the blocks, so that a variable's column runs down the page.
    header, *rows = table([names, *map(numbers, (*P, q, *G, *A))], right=True)
    lines = iter(rows)

    def block(name: str, height: int, *beside: Iterable[str]) -> list[str]:
        matrix = bracketed(name, list(islice(lines, height)))
        body = table(list(zip(matrix, *beside, strict=True)), gap="   ")
        return [" " * 6 + header, *body] if body else []

    def column(name: str, values: Any) -> list[str]:
        return bracketed(name, table([[text] for text in numbers(values)], right=True))

    return paragraphs(
        [
            heading(form, offset, TEXT),
            block("P", len(P), names),
            bracketed("q", [next(lines)]),
            block("G", len(h), column("h", h), row_captions(layout.inequalities)),
            block("A", len(b), column("b", b), row_captions(layout.equalities)),
        ]
    )


def numbers(row: Iterable[Any]) -> list[str]:
    return list(map(number_text, row))


def matrices_latex(form: StandardForm) -> str:
    """An `aligned` environment, for maths mode."""
    if not is_small(form):
        sizes = (
            rf"{name} &\in \mathbb{{R}}^{{{LATEX.sign('cross').join(map(str, shape))}}}"
            for name in BLOCKS
            if (shape := getattr(form, name).shape)[0]
        )
        return aligned([*(f"& {line}" for line in heading(form, form.offset, LATEX)), *sizes])
    P, q, G, h, A, b, offset = entries(form)
    x = typeset([name] for name in column_symbols(form, LATEX))
    lines = [f"& {line}" for line in heading(form, offset, LATEX)]
    lines.append(
        rf"x &= {x}, \quad P = {typeset_numbers(P)}, \quad q = {typeset_numbers(q[:, None])}"
    )
    sides = ("G", G, "h", h, form.layout.inequalities), ("A", A, "b", b, form.layout.equalities)
    for name, matrix, side, values, groups in sides:
        if len(values):
            captions = typeset(([text] for text in row_captions(groups, LATEX)), "l", "{}")
            pair = rf"{typeset_numbers(matrix)}, \quad {side} = {typeset_numbers(values[:, None])}"
            lines.append(rf"{name} &= {pair} \quad {captions}")
    return aligned(lines)


def typeset_numbers(matrix: Any) -> str:
    return typeset((map(number_latex, row) for row in matrix), "r")
