"""Classifiers that separate classes by a margin."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from qpdsl.svm.base import POSITIVE, with_parameters
from qpdsl.svm.box import Settings
from qpdsl.svm.cores import Cores
from qpdsl.svm.duals import Solution
from qpdsl.svm.errors import EstimatorError, InfeasibleError
from qpdsl.svm.kernels import Floats, Positions
from qpdsl.svm.one_vs_one import Contest, OneVsOne, Outcome
from qpdsl.svm.probability import Calibrated


@with_parameters
class SVC(Calibrated):
    """Support vector classification, from the template `svc`. As `sklearn.svm.SVC`."""

    C: float = 1.0

    _template = "svc"


@with_parameters
class NuSVC(Calibrated):
    """ν-classification, from the template `nu-svc`. As `sklearn.svm.NuSVC`."""

    nu: float = 0.5

    _template = "nu-svc"

    def _weighted(self, y: Any, codes: Positions, weights: Floats | None) -> Floats | None:
        super()._weighted(y, codes, weights)
        if np.ptp(self.class_weight_):
            warnings.warn(
                "class_weight scales C, which NuSVC lacks, so as in scikit-learn it has no effect: "
                "weigh the classes through sample_weight",
                stacklevel=4,
            )
        return weights

    def _outcome(self, contest: Contest, settings: Settings, cores: Cores) -> Outcome:
        try:
            return super()._outcome(contest, settings, cores)
        except InfeasibleError:
            share = np.average(contest.y > 0, weights=contest.weights)
            raise InfeasibleError(
                f"specified nu is infeasible: {self.nu:g} is more than twice the smaller class's "
                "share of the samples",
                hint=f"nu may be at most {2 * min(share, 1 - share):.6g} for these two classes",
            ) from None

    def _magnification(self, total: float) -> float:
        return total

    def _rule(self, solution: Solution, total: float) -> tuple[float, float]:
        if solution.converged and abs(solution.multipliers["margin"]) * total < self.tol:
            warnings.warn(
                f"at nu={self.nu:g} the margin is within tol of zero, so the classifier is "
                "little more than noise: raise nu, or lower tol",
                stacklevel=2,
            )
        return _in_margins(solution)


@with_parameters
class L2NuSVC(OneVsOne):
    """ν-classification with squared slacks, from the template `l2-nu-svc`.

    The decision is (w'φ(z) + b) / ρ. It depends on C, and not on ν.
    """

    C: float = 1.0
    nu: float = 0.5

    _template = "l2-nu-svc"
    _needs_definite_kernel = True
    _parameter_constraints = OneVsOne._parameter_constraints | {"C": [POSITIVE], "nu": [POSITIVE]}

    def _magnification(self, total: float) -> float:
        # With Σα = nC the slacks average 1, and ρ no longer shrinks as n and C grow.
        return total * self.C / self.nu

    def _rule(self, solution: Solution, total: float) -> tuple[float, float]:
        return _in_margins(solution)


def _in_margins(solution: Solution) -> tuple[float, float]:
    """The rule (w'φ(z) + b) / ρ, which is ±1 on the margins."""
    margin = solution.multipliers["margin"]
    if not margin:
        raise EstimatorError(
            "no margin separates the classes", hint="raise nu, or change the kernel"
        )
    return 1 / margin, solution.multipliers["bias"] / margin
