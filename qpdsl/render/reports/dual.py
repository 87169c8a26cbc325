"""A dual with what it assumes, in text or LaTeX."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from qpdsl.duality.assumptions import Assumption
from qpdsl.duality.derivation import Derivation
from qpdsl.duality.open_shapes import for_either_shape, measured_by, to_declare, to_define
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.render import statement
from qpdsl.render.constraints import ranged
from qpdsl.render.expressions import Printer
from qpdsl.render.notation import LATEX, TEXT, Notation
from qpdsl.render.tables import aligned
from qpdsl.wording import listed

PROPERTIES = {
    "symmetric": "is symmetric",
    "definite": "is symmetric and positive definite",
    "distinct": "has no member twice",
    "convex": "is convex",
}


def dual_text(derivation: Derivation, with_variables: bool) -> str:
    """`with_variables` adds a remark that names the primal's."""
    model, shapes, conditions, remarks = Writer(derivation, TEXT).readable(with_variables)
    text = statement.statement_text(model, shapes, conditions)
    return "\n".join([text, *(f"# {line}" for line in remarks)])


def dual_latex(derivation: Derivation, with_variables: bool) -> str:
    model, shapes, conditions, remarks = Writer(derivation, LATEX).readable(with_variables)
    text = statement.statement_latex(model, shapes, conditions)
    return "\n".join([*(f"% {line}" for line in remarks), text])


def dual_display(derivation: Derivation, with_variables: bool) -> str:
    """For a notebook, where a comment would not show."""
    writer = Writer(derivation, LATEX)
    lines = writer.dual()
    if with_variables:
        lines.append(writer.sentence("the primal is over $", writer.primal_variables()))
    return aligned(f"& {line}" for line in lines)


def assumptions_text(derivation: Derivation) -> list[str]:
    return list(Writer(derivation, TEXT).assumptions())


class Readable(NamedTuple):
    """A dual with all that its text needs, so that reading it back gives the dual or a refusal."""

    model: Model
    shapes: list[e.Parameter]
    conditions: list[str]
    """Lines for its `where`."""
    remarks: list[str]
    """Comments, such as the assumptions that the language cannot state."""


class Writer:
    def __init__(self, derivation: Derivation, notation: Notation) -> None:
        self.derivation, self.notation = derivation, notation
        model = derivation.form.model
        multipliers = (each.variable for each in derivation.multipliers)
        self.model = replace(model, variables=(*model.variables, *multipliers), label=None)
        self.show: Printer = statement.printer_for(self.model, notation)

    def sentence(self, text: str, *operands: str) -> str:
        """Words, with mathematics in the place of each `$`."""
        words = (self.notation.words(part) if part.strip() else "" for part in text.split("$"))
        parts = (part for pair in zip(words, [*operands, ""], strict=True) for part in pair)
        return self.notation.sign("space").join(filter(None, parts))

    def assumptions(self) -> Iterator[str]:
        return map(self.assumption, self.derivation.assumptions)

    def primal_variables(self) -> str:
        return listed(map(self.show, self.derivation.primal.variables))

    def readable(self, with_variables: bool) -> Readable:
        derivation = self.derivation
        dual = for_either_shape(derivation.model, derivation.form.model)
        shapes = [*to_declare(derivation.primal, dual), *measured_by(dual)]
        sizes = statement.definitions(to_define(derivation.primal, dual), {}, self.show)
        found = Readable(dual, shapes, list(sizes), [])
        for each in derivation.assumptions:
            if each.can_be_stated_in(dual):
                found.conditions.append(self.assumption(each))
            else:
                found.remarks.append(f"assuming {self.assumption(each)}")
        if with_variables:
            found.remarks.append(f"the primal is over {self.primal_variables()}")
        return found

    def assumption(self, assumption: Assumption) -> str:
        subject, claim, bound, domain = assumption
        match claim:
            case ">" | ">=" | "=" | "in":
                test = e.Domain((), (e.Condition(subject, claim, bound),))
                return ranged(self.show.domain(test), domain, self.show)
        return self.sentence(f"$ {PROPERTIES[claim]}", self.show(subject))

    def problem(self, model: Model) -> list[str]:
        if not self.notation.latex:
            return statement.statement_text(model).splitlines()
        return [
            rf"\qquad {line}" if k else rf"{head} \quad {line}"
            for head, lines in statement.sections(model, LATEX)
            for k, line in enumerate(lines)
        ]

    def dual(self) -> list[str]:
        assumed = [self.sentence("assuming $", line) for line in self.assumptions()]
        return self.problem(self.derivation.model) + assumed
