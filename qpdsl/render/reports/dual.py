"""A dual with what it assumes, and the steps that lead to it, in text or LaTeX."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from qpdsl.duality.assumptions import Assumption
from qpdsl.duality.derivation import Derivation
from qpdsl.duality.open_shapes import for_either_shape, measured_by, to_declare, to_define
from qpdsl.duality.steps import Leaving, Slope, Solving, added_variables, steps_of
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Model
from qpdsl.render import statement
from qpdsl.render.constraints import chain_of, ranged, relation
from qpdsl.render.expressions import Printer
from qpdsl.render.notation import LATEX, TEXT, Notation
from qpdsl.render.statement import Section
from qpdsl.render.tables import aligned, paragraphs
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


def steps_text(derivation: Derivation) -> str:
    parts = Writer(derivation, TEXT).sections()
    return paragraphs([[head, *(f"  {line}" for line in lines)] for head, lines in parts])


def steps_latex(derivation: Derivation) -> str:
    """Paragraphs for the body of a document that uses amsmath and amssymb."""
    return "\n\n".join(
        "\n".join([rf"\paragraph{{{head}}}", r"\begin{align*}", rows(lines), r"\end{align*}"])
        for head, lines in Writer(derivation, LATEX).sections()
    )


def steps_display(derivation: Derivation) -> str:
    """One formula, for a notebook."""
    return aligned(
        f"& {row}"
        for head, lines in Writer(derivation, LATEX).sections()
        for row in (rf"\textbf{{{head}}}", *(rf"\quad {line}" for line in lines))
    )


def rows(lines: list[str]) -> str:
    return " \\\\\n".join(f"& {line}" for line in lines)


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
        self.indent = r"\qquad " if notation.latex else "    "

    def sentence(self, text: str, *operands: str) -> str:
        """Words, with mathematics in the place of each `$`."""
        words = (self.notation.words(part) if part.strip() else "" for part in text.split("$"))
        parts = (part for pair in zip(words, [*operands, ""], strict=True) for part in pair)
        return self.notation.sign("space").join(filter(None, parts))

    def relation(self, constraint: Constraint) -> str:
        return relation(chain_of(constraint), self.show)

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

    def equation(self, left: str, value: e.Expr, domain: e.Domain, end: str = "") -> list[str]:
        """`left = value`, broken into lines as an objective is."""
        first, *others = statement.objective(replace(self.model, objective=value), self.show)
        *lines, last = f"{left} {first}", *(self.indent + line for line in others)
        return [*lines, ranged(last + end, domain, self.show)]

    def sections(self) -> Iterator[Section]:
        derivation, steps = self.derivation, steps_of(self.derivation)
        primal, model, nowhere = derivation.primal, derivation.form.model, e.Domain()
        yield Section("The primal", self.problem(primal))
        if model is not primal:
            added = [self.sentence("with $", self.relation(x)) for x in added_variables(derivation)]
            bare = replace(model, definitions={}, functions={}, outputs={})
            yield Section(
                "With linear constraints and a quadratic objective", self.problem(bare) + added
            )
        pairs = [
            self.sentence(
                "$ for $" if pair.sign else "$ of either sign for $",
                self.show(pair.multiplier) + f" {self.notation.sign('>=')} 0" * bool(pair.sign),
                self.relation(pair.constraint),
            )
            for pair in steps.pairs
        ]
        if pairs:
            yield Section("A multiplier for each constraint", pairs)
        head = "The Lagrangian" + " of the negated objective" * (primal.sense == "max")
        yield Section(head, self.equation("L =", steps.lagrangian, nowhere))
        lines = [line for step in steps.stationarity for line in self.step(step)]
        yield Section("Each derivative set to zero", lines)
        solved = [step for step in steps.stationarity if isinstance(step, Solving)]
        if solved:
            yield Section(
                "Substituted in L", [x for step in solved for x in self.substituted(step)]
            )
        head = "The dual" + ", negated back" * (primal.sense == "max")
        yield Section(head, self.dual())

        zeros = [
            Constraint(slope.value, "=", e.ZERO, slope.domain)
            for step in steps.stationarity
            for slope in (step.slopes if isinstance(step, Solving) else [step.slope])
        ]
        conditions: dict[str, Sequence[Constraint | None]] = {
            "stationarity": zeros,
            "primal feasibility": [pair.constraint for pair in steps.pairs],
            "dual feasibility": [pair.sign for pair in steps.pairs],
            "complementary slackness": [pair.complementarity for pair in steps.pairs],
        }
        lines = []
        for name, group in conditions.items():
            if found := [self.indent + self.relation(each) for each in group if each]:
                lines += [self.sentence(name), *found]
        yield Section("The KKT conditions", lines)

    def slope(self, slope: Slope) -> list[str]:
        target = self.show(slope.target)
        left = (
            rf"\frac{{\partial L}}{{\partial {target}}}" if self.notation.latex else f"∂L/∂{target}"
        )
        return self.equation(f"{left} =", slope.value, slope.domain, " = 0")

    def step(self, step: Solving | Leaving) -> Iterator[str]:
        symbol = self.notation.symbol
        if isinstance(step, Solving):
            yield from (line for slope in step.slopes for line in self.slope(slope))
            results = [self.sentence("$ can only do harm, and is 0", symbol(x)) for x in step.idle]
            results += (self.sentence("so $", self.relation(each)) for each in step.formulas)
        else:
            yield from self.slope(step.slope)
            sign = f"{symbol(step.slack or '')} {self.notation.sign('>=')} 0"
            if step.constraint is None:
                results = [self.sentence("which leaves no constraint")]
            elif step.slack:
                results = [
                    self.sentence("and as $ this leaves $", sign, self.relation(step.constraint))
                ]
            else:
                results = [self.sentence("which leaves $", self.relation(step.constraint))]
            if step.stays:
                stays = "$ is not solved for, and stays in the dual"
                results.append(self.sentence(stays, self.show(step.slope.target)))
        yield from (self.indent + line for line in results)

    def substituted(self, step: Solving) -> list[str]:
        targets = self.show.listed(dict.fromkeys(each.left for each in step.formulas))
        return self.equation(
            self.sentence("the terms in $ come to", targets), step.terms, e.Domain()
        )
