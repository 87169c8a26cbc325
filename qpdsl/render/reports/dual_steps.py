"""The steps that lead to a dual, in text or LaTeX."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from qpdsl.duality.derivation import Derivation
from qpdsl.duality.steps import Leaving, Pair, Slope, Solving, Steps, added_variables, steps_of
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.render import statement
from qpdsl.render.constraints import chain_of, ranged, relation
from qpdsl.render.notation import LATEX, TEXT
from qpdsl.render.reports.dual import Writer
from qpdsl.render.statement import Section
from qpdsl.render.tables import aligned, paragraphs


def steps_text(derivation: Derivation) -> str:
    parts = StepWriter(derivation, TEXT).sections()
    return paragraphs([[head, *(f"  {line}" for line in lines)] for head, lines in parts])


def steps_latex(derivation: Derivation) -> str:
    """Paragraphs for the body of a document that uses amsmath and amssymb."""
    return "\n\n".join(
        "\n".join([rf"\paragraph{{{head}}}", r"\begin{align*}", rows(lines), r"\end{align*}"])
        for head, lines in StepWriter(derivation, LATEX).sections()
    )


def steps_display(derivation: Derivation) -> str:
    """One formula, for a notebook."""
    return aligned(
        f"& {row}"
        for head, lines in StepWriter(derivation, LATEX).sections()
        for row in (rf"\textbf{{{head}}}", *(rf"\quad {line}" for line in lines))
    )


def rows(lines: list[str]) -> str:
    return " \\\\\n".join(f"& {line}" for line in lines)


class StepWriter(Writer):
    @property
    def indent(self) -> str:
        return r"\qquad " if self.notation.latex else "    "

    def sections(self) -> Iterator[Section]:
        steps, negated = steps_of(self.derivation), self.derivation.primal.sense == "max"
        solved = [step for step in steps.stationarity if isinstance(step, Solving)]
        parts: dict[str, Iterable[str]] = {
            "The primal": self.problem(self.derivation.primal),
            "With linear constraints and a quadratic objective": self.restated(),
            "A multiplier for each constraint": map(self.pair, steps.pairs),
            "The Lagrangian" + " of the negated objective" * negated: self.equation(
                "L =", steps.lagrangian
            ),
            "Each derivative set to zero": chain(*map(self.step, steps.stationarity)),
            "Substituted in L": chain(*map(self.substituted, solved)),
            "The dual" + ", negated back" * negated: self.dual(),
            "The KKT conditions": self.conditions(steps),
        }
        return (Section(head, lines) for head, each in parts.items() if (lines := [*each]))

    def relation(self, constraint: Constraint) -> str:
        return relation(chain_of(constraint), self.show)

    def equation(
        self, left: str, value: e.Expr, domain: e.Domain = EVERYWHERE, end: str = ""
    ) -> list[str]:
        """`left = value`, broken into lines as an objective is."""
        first, *others = statement.objective(replace(self.model, objective=value), self.show)
        *lines, last = f"{left} {first}", *(self.indent + line for line in others)
        return [*lines, ranged(last + end, domain, self.show)]

    def restated(self) -> Iterator[str]:
        derivation, model = self.derivation, self.derivation.form.model
        if model is not derivation.primal:
            yield from self.problem(replace(model, definitions={}, functions={}, outputs={}))
            for each in added_variables(derivation):
                yield self.sentence("with $", self.relation(each))

    def pair(self, pair: Pair) -> str:
        multiplier, constraint = self.show(pair.multiplier), self.relation(pair.constraint)
        if pair.sign:
            return self.sentence(
                "$ for $", f"{multiplier} {self.notation.sign('>=')} 0", constraint
            )
        return self.sentence("$ of either sign for $", multiplier, constraint)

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
        return self.equation(self.sentence("the terms in $ come to", targets), step.terms)

    def conditions(self, steps: Steps) -> Iterator[str]:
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
        for name, group in conditions.items():
            if found := [self.indent + self.relation(each) for each in group if each]:
                yield from (self.sentence(name), *found)
