"""The comment that opens exported code: the statement, and how the matrices stand for it."""

from __future__ import annotations

from qpdsl.ir.affine import length
from qpdsl.render.notation import TEXT
from qpdsl.render.statement import expression_text, printer_for, statement_text
from qpdsl.render.symbols import SymbolWriter
from qpdsl.symbolic.form import SymbolicForm


def preface(form: SymbolicForm) -> list[str]:
    writer = SymbolWriter(form, printer_for(form.model, TEXT))
    columns = (
        each.name
        + f" ({' × '.join(expression_text(length(axis)) for axis in each.shape)})"
        * bool(each.shape)
        for each in form.model.variables
    )
    return [
        *statement_text(form.statement).splitlines(),
        "",
        *writer.heading(),
        f"the columns of {writer.unknown} are {', '.join(columns)}",
        "",
        "Arrays of variables are laid out row by row. Data is taken by position, not by label.",
    ]
