"""A model as a statement, in text or LaTeX, that `parse` reads back as the same problem."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from qpdsl.diagnostics import display_width
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import length
from qpdsl.ir.model import Function, Model
from qpdsl.render.constraints import chains, is_plain, labelled, ranged, relation
from qpdsl.render.declarations import declared
from qpdsl.render.expressions import Printer
from qpdsl.render.lettering import with_lettered_indices
from qpdsl.render.notation import LATEX, TEXT, Notation
from qpdsl.render.tables import aligned

TEXT_WIDTH, LATEX_WIDTH = 88, 160
"""The characters of an objective that go on one line."""
HEAD_WIDTH = 24
"""The furthest that lines are indented to stand under the objective."""


class Section(NamedTuple):
    """Lines under one keyword: `min`, `s.t.` or `where`."""

    head: str
    lines: list[str]


def statement_text(
    model: Model, stated: Sequence[e.Parameter] = (), conditions: Sequence[str] = ()
) -> str:
    parts = sections(model, TEXT, stated, conditions)
    widths = [display_width(head) + 2 for head, _ in parts]
    shared = max((width for width in widths if width <= HEAD_WIDTH), default=0)
    return "\n".join(
        " " * min(max(width, shared), HEAD_WIDTH) + line
        if k
        else head + " " * max(shared - width + 2, 2) + line
        for (head, lines), width in zip(parts, widths, strict=True)
        for k, line in enumerate(lines)
    )


def statement_latex(
    model: Model, stated: Sequence[e.Parameter] = (), conditions: Sequence[str] = ()
) -> str:
    """An `aligned` environment, for maths mode."""
    return aligned(
        f"& {line}" if k else rf"{head} \quad & {line}"
        for head, lines in sections(model, LATEX, stated, conditions)
        for k, line in enumerate(lines)
    )


def expression_text(expr: e.Expr) -> str:
    return Printer(TEXT)(expr)


def printer_for(model: Model, notation: Notation) -> Printer:
    return Printer(notation, model.names)


def sections(
    model: Model,
    notation: Notation,
    stated: Sequence[e.Parameter] = (),
    conditions: Sequence[str] = (),
) -> list[Section]:
    """The shapes of `stated` are declared in any case. `conditions` are more lines of `where`."""
    show = printer_for(model, notation)
    model = with_lettered_indices(model, show.names)
    over = notation.script("_", show.listed(model.variables)) if model.variables else ""
    constraints = [
        *(labelled(relation(chain, show), chain.label, notation) for chain in chains(model)),
        *(declaration(variable, show) for variable in dict.fromkeys([*declared(model), *stated])),
    ]
    defined = definitions(model.definitions, {**model.functions, **model.outputs}, show)
    parts = [
        Section(notation.sign(model.sense) + over, objective(model, show)),
        Section(notation.words("s.t."), constraints),
        Section(notation.words("where"), [*defined, *conditions]),
    ]
    return [part for part in parts if part.lines]


def objective(model: Model, show: Printer) -> list[str]:
    """The objective, broken before a sign wherever a line is full."""
    total = model.objective
    terms = [term.text for term in show.terms(total)] if isinstance(total, e.Add) else [show(total)]
    lines, width = terms[:1], LATEX_WIDTH if show.notation.latex else TEXT_WIDTH
    for term in terms[1:]:
        if len(lines[-1]) + len(term) < width:
            lines[-1] += f" {term}"
        else:
            lines.append(term)
    if model.label and is_plain(model.label):
        lines[0] = labelled(lines[0], model.label, show.notation)
    return lines


def declaration(variable: e.Variable | e.Parameter, show: Printer) -> str:
    sign = show.notation.sign
    sizes = [length(axis) for axis in variable.shape]
    size = sign("cross").join(
        f"({show.compact(each)})"
        if isinstance(each, e.Add) and len(sizes) > 1
        else show.compact(each)
        for each in sizes
    )
    space = sign("reals") + (show.notation.script("^", size) if size else "")
    return f"{show(variable)} {sign('in')} {space}"


def definitions(
    constants: Mapping[str, e.Expr], functions: Mapping[str, Function], show: Printer
) -> Iterator[str]:
    for name, body in constants.items():
        yield definition(name, (), body, show)
    for name, (arguments, body) in functions.items():
        yield definition(name, arguments, body, show)


def definition(name: str, arguments: Sequence[e.Expr], body: e.Expr, show: Printer) -> str:
    """`C = 10`, `K(u, v) = u'v`, or `Q_ij = y_i y_j K_ij` with its ranges."""
    head: e.Expr = e.Apply(name, tuple(arguments)) if arguments else e.Parameter(name)
    if isinstance(body, e.Table) and not arguments:
        head = e.Entry(head, tuple(e.Index(each.name) for each in body.ranges))
        return ranged(f"{show(head)} = {show(body.body)}", e.Domain(body.ranges), show)
    return f"{show(head)} = {show(body)}"
