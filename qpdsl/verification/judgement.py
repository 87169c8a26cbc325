"""What is found of hand-made matrices, and what can be worked out from that on request."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qpdsl.ir.standard_form import Indices, StandardForm
from qpdsl.verification.comparison import Comparer
from qpdsl.verification.findings import Finding, any_refused, mistakes_in
from qpdsl.verification.optima import Optima, optima
from qpdsl.verification.witnesses import Witness, witness


@dataclass(frozen=True, eq=False)
class Judgement:
    statement: StandardForm
    equivalent: bool | None
    findings: Sequence[Finding] = ()
    """Mistakes if the answer is no, mere differences if there is none, and liberties."""
    notes: Sequence[str] = ()
    reason: str | None = None
    comparer: Comparer | None = None
    order: Indices | None = None
    """With the comparer: the numbers that were compared, and in what order."""
    trials: int = 0
    varied: Sequence[str] = ()
    """The draws of random data up to and including the one judged, and the names drawn."""

    @property
    def proven(self) -> list[Finding]:
        """The mistakes. Where there is no answer, no difference counts as one."""
        return mistakes_in(self.findings) if self.equivalent is False else []

    @property
    def variables(self) -> list[str] | None:
        """The statement's variable for each column of the hand-made form."""
        labels = self.statement.variables
        return None if self.order is None else [labels[k] for k in np.argsort(self.order)]

    @cached_property
    def witness(self) -> Witness | None:
        if self.equivalent is not False or self.comparer is None or self.order is None:
            return None
        if any_refused(self.findings):
            return None
        return witness(self.comparer, self.order)

    @cached_property
    def optima(self) -> Optima | None:
        """None where cvxopt would refuse the matrices."""
        if self.comparer is None or self.order is None or any_refused(self.findings):
            return None
        return optima(self.statement, self.comparer.other, self.order)
