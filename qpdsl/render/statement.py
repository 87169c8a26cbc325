"""A model as a statement, in text or LaTeX, that `parse` reads back as the same problem."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from qpdsl.diagnostics import display_width
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import length
from qpdsl.ir.model import Constraint, Function, Model
from qpdsl.ir.walk import has_variables
from qpdsl.render.declarations import declared
from qpdsl.render.expressions import Printer
from qpdsl.render.lettering import with_lettered_indices
from qpdsl.render.notation import LATEX, TEXT, Notation, one_line
from qpdsl.render.tables import aligned
from qpdsl.syntax.spellings import PHRASES

TEXT_WIDTH, LATEX_WIDTH = 88, 160
"""The characters of an objective that go on one line."""
HEAD_WIDTH = 24
"""The furthest that lines are indented to stand under the objective."""

NUMBERING = re.compile(r"[1-9]\d*(\.\d+)*")
MIRRORED = {"<=": ">=", ">=": "<=", "=": "="}


class Section(NamedTuple):
    """Lines under one keyword: `min`, `s.t.` or `where`."""

    head: str
    lines: list[str]


class Chain(NamedTuple):
    """What goes on one line: `0 ≤ α_i ≤ C` is three operands, and `x1, x2 ≥ 0` is two."""

    operands: tuple[tuple[e.Expr, ...], ...]
    relation: str
    domain: e.Domain
    label: str | None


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


def constraint_text(constraint: Constraint) -> str:
    """The relation and its ranges, without its label."""
    return relation(chain_of(constraint), Printer(TEXT))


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


def chain_of(constraint: Constraint) -> Chain:
    left, operator, right, domain, label, _ = constraint
    return Chain(((left,), (right,)), operator, domain, label)


def chains(model: Model) -> Iterator[Chain]:
    """The constraints in their order, with neighbours joined where a person would join them."""
    for bound, group in groupby(boxes(model.constraints), key=plain_bound):
        if bound is None:
            yield from group
        else:
            run = list(group)
            variables = tuple(chain.operands[0][0] for chain in run)
            yield run[0]._replace(operands=(variables, run[0].operands[1]))


def plain_bound(chain: Chain) -> tuple[object, ...] | None:
    """What `x1 ≥ 0` and `x2 ≥ 0` have in common."""
    match chain:
        case Chain(((e.Variable(_, ()),), (e.Number() as bound,)), "<=" | ">=", ((), ()), label):
            return chain.relation, bound, label
    return None


def boxes(constraints: Sequence[Constraint]) -> Iterator[Chain]:
    position = 0
    while position < len(constraints):
        pair = constraints[position : position + 2]
        joined = box(*pair) if len(pair) == 2 else None
        yield joined or chain_of(pair[0])
        position += 2 if joined else 1


def box(first: Constraint, second: Constraint) -> Chain | None:
    """Two bounds on one expression, as `0 ≤ α_i ≤ C`. Turning a side round changes no row."""
    if "=" in (first.relation, second.relation) or first.label != second.label:
        return None
    bounds = not has_variables(first.right) and not has_variables(second.right)
    if bounds and first.left == second.left and first.relation == MIRRORED[second.relation]:
        first = first._replace(left=first.right, relation=second.relation, right=first.left)
    if (first.right, first.relation, first.domain) != (second.left, second.relation, second.domain):
        return None
    if not has_variables(first.right):
        return None
    operands = (first.left,), (first.right,), (second.right,)
    return Chain(operands, first.relation, first.domain, first.label)


def relation(chain: Chain, show: Printer) -> str:
    text = f" {show.notation.sign(chain.relation)} ".join(map(show.listed, chain.operands))
    return ranged(text, chain.domain, show)


def ranged(text: str, domain: e.Domain, show: Printer) -> str:
    joint = show.notation.sign("gap" if domain.ranges else "with")
    return text + joint + show.domain(domain) if any(domain) else text


def labelled(text: str, label: str | None, notation: Notation) -> str:
    """`budget: …`, or `…  (3)`. What would read as mathematics is left out of the label."""
    name = one_line(re.sub(r"[^\w.\-]", " ", label or ""))
    if not name:
        return text
    if NUMBERING.fullmatch(name):
        return text + notation.sign("margin") + notation.words(f"({name})")
    head = f"{name}:" if is_plain(name) else f"({name}):"
    return notation.words(head) + notation.sign("space") + text


def is_plain(label: str) -> bool:
    """Whether a label can stand without brackets: a few words, of which none is a keyword."""
    words = re.split(r"[ -]", label.lower())
    keywords = any((word,) in PHRASES for word in words) or tuple(words) in PHRASES
    return len(words) <= 3 and all(map(str.isidentifier, words)) and not keywords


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
