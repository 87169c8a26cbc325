"""Of the ways to read hand-made blocks, the one that leaves the fewest mistakes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qpdsl.verification.comparison import Comparer, Diagnosis
from qpdsl.verification.findings import Finding, cost_of, mistakes_in
from qpdsl.verification.hand import Hand
from qpdsl.verification.readings import Reading, assembled, without_made_up


class Attempt(NamedTuple):
    """A choice of readings, and what is wrong with the numbers if they are read so."""

    choice: list[Reading]
    diagnosis: Diagnosis | None

    @property
    def findings(self) -> list[Finding]:
        layout = [finding for reading in self.choice for finding in reading.findings]
        return layout + without_made_up(
            self.diagnosis.findings if self.diagnosis else [], self.choice
        )

    @property
    def cost(self) -> float:
        if self.diagnosis is None:
            return np.inf
        return self.diagnosis._replace(findings=self.findings).cost


def likeliest(best: Attempt, options: list[list[Reading]], first: Comparer, hand: Hand) -> Attempt:
    """Each part is read in its other ways in turn, and the way with the fewest mistakes stays."""
    for k, part in enumerate(options):
        for reading in part[1:]:
            if mistakes_in(best.findings) and best.cost > cost_of(reading.findings):
                choice = [*best.choice[:k], reading, *best.choice[k + 1 :]]
                other = first.with_other(assembled(hand, choice))
                best = min(best, Attempt(choice, other.closest()), key=lambda it: it.cost)
    return best
