"""The Lagrange dual as a problem of its own, and the way back from its optimum."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qpdsl.api.problem import Problem
from qpdsl.api.unnamed import names_its_variables, refuse_guessed_split
from qpdsl.diagnostics import QpdslError
from qpdsl.duality.choices import Choices
from qpdsl.duality.derivation import Derivation, derive
from qpdsl.ir.data import Given
from qpdsl.ir.model import Model
from qpdsl.render.display import displayed
from qpdsl.render.reports import dual as report
from qpdsl.render.reports import dual_steps

if TYPE_CHECKING:
    from qpdsl.api.dual_result import DualResult


class Steps(str):
    """Text that a prompt shows without quotes, and a notebook as mathematics."""

    derivation: Derivation

    def __repr__(self) -> str:
        return str(self)

    def _repr_latex_(self) -> str:
        return displayed(dual_steps.steps_display(self.derivation))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dual(Problem):
    """A problem with the optimal value of its primal. Get one from `Problem.dual`.

    New data goes to the primal, and the dual is derived again. So it never rests on an assumption
    that its data denies.
    """

    derived: Callable[[Mapping[str, Given]], Derivation]

    @classmethod
    def of(cls, primal: Problem, choices: Choices) -> Dual:
        own = primal.data

        def derived(data: Mapping[str, Given]) -> Derivation:
            model = primal.model if data is own else primal.modelled(data)
            with model.source.placing_errors() if model.source else nullcontext():
                refuse_guessed_split(model, primal.source, data)
                return derive(model, choices)

        dual = cls(lambda data: derived(data).model, own, primal.source, derived=derived)
        _ = dual.derivation  # A refusal shows at once.
        return dual

    @cached_property
    def derivation(self) -> Derivation:
        """Every step, as data."""
        return self.derived(self.data)

    @cached_property
    def model(self) -> Model:
        return self.derivation.model

    @cached_property
    def _guessed(self) -> bool:
        """Whether the primal's variables are only what has no value. The text then names them."""
        return not names_its_variables(self.derivation.primal, self.source, self.data)

    @property
    def assumptions(self) -> list[str]:
        """What the data must satisfy for this to be the dual: `C > 0`."""
        return report.assumptions_text(self.derivation)

    def steps(self, notation: str = "text") -> str:
        """The Lagrangian, each derivative and substitution, and the KKT conditions."""
        if notation not in ("text", "latex"):
            raise QpdslError(f'the steps are shown as "text" or "latex", not as {notation!r}')
        if notation == "latex":
            return dual_steps.steps_latex(self.derivation)
        steps = Steps(dual_steps.steps_text(self.derivation))
        steps.derivation = self.derivation
        return steps

    def solve(self, solver: str | None = None, **options: Any) -> DualResult:
        """As for any problem, and the result's `.primal` holds the primal's variables."""
        from qpdsl.api.dual_result import DualResult

        return DualResult(self, super().solve(solver, **options).finding, self.derivation)

    def to_latex(self) -> str:
        return report.dual_latex(self.derivation, self._guessed)

    def __str__(self) -> str:
        return report.dual_text(self.derivation, self._guessed)

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return displayed(report.dual_display(self.derivation, self._guessed))
