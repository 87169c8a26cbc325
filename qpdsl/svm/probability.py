"""Class probabilities as LIBSVM has them: a sigmoid for each pair, and the pairs coupled."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
import sklearn.svm
from scipy.special import expit
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from qpdsl.svm.base import with_parameters
from qpdsl.svm.box import Settings
from qpdsl.svm.cores import Cores
from qpdsl.svm.errors import InfeasibleError
from qpdsl.svm.kernels import Floats, Positions
from qpdsl.svm.one_vs_one import Contest, OneVsOne, Outcome
from qpdsl.svm.rows import weighted_sum

FOLDS = 5
LEAST_PROBABILITY = 1e-7
NO_PROBABILITY = getattr(sklearn.svm.SVC(), "probability", False)
"""The namesakes' default, which depends on scikit-learn's version."""


def _asked_for(estimator: Any) -> bool:
    return estimator.probability != "deprecated" and bool(estimator.probability)


@with_parameters
class Calibrated(OneVsOne):
    """With `probability=True`, fits Platt's sigmoid to each pair's cross-validated decisions."""

    probability: bool | str = NO_PROBABILITY
    random_state: Any = None

    def _weighted(self, y: Any, codes: Positions, weights: Floats | None) -> Floats | None:
        # Drawn before the pairs go to their threads, so that their order does not matter.
        if _asked_for(self):
            self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        return super()._weighted(y, codes, weights)

    def _outcome(self, contest: Contest, settings: Settings, cores: Cores) -> Outcome:
        outcome = super()._outcome(contest, settings, cores)
        if not _asked_for(self):
            return outcome
        from sklearn.calibration import _sigmoid_calibration

        order = np.random.default_rng(self._seed).permutation(len(contest.y))
        order = order[np.argsort(contest.y[order], kind="stable")]
        decisions = np.empty(len(order))
        for fold in range(min(FOLDS, len(order))):
            held_out, rest = order[fold::FOLDS], np.delete(order, np.s_[fold::FOLDS])
            training, trained = contest, outcome
            # Too few samples may be left to train on, and then the full machine decides.
            if len(set(contest.y[rest])) == 2:
                with suppress(InfeasibleError):
                    part = contest.part(rest)
                    trained = super()._outcome(part, settings._replace(watch=None), cores)
                    training = part
            support = np.flatnonzero(trained.coefficients)
            rows, columns = training.samples[support], contest.samples[held_out]
            sums = weighted_sum(rows, trained.coefficients[support], columns, cores)
            decisions[held_out] = sums + trained.intercept
        return outcome._replace(sigmoid=_sigmoid_calibration(decisions, contest.y))

    def _gather(self, codes: Positions, outcomes: list[Outcome]) -> None:
        super()._gather(codes, outcomes)
        sigmoids = np.array([each.sigmoid for each in outcomes if each.sigmoid]).reshape(-1, 2)
        # LIBSVM's sigmoid is for a pair's first class, which of just two is the negative one.
        self.probA_, self.probB_ = sigmoids[:, 0], sigmoids[:, 1] * (-1) ** (len(outcomes) == 1)

    @available_if(_asked_for)
    def predict_proba(self, X: Any) -> Floats:
        """A column for each class, by the second method of Wu, Lin and Weng (2004)."""
        decisions = self._pair_decisions(X)
        if not len(self.probA_):
            raise NotFittedError("predict_proba needs a fit with probability=True")
        count = len(self.classes_)
        wins = expit(-(self.probA_ * (-decisions if count == 2 else decisions) + self.probB_))
        wins = wins.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        # Minimise Σ (r_ji p_i − r_ij p_j)² with Σp = 1, where r_ij is the chance that i beats j.
        r = np.zeros((len(wins), count, count))
        first, second = np.triu_indices(count, 1)
        r[:, first, second], r[:, second, first] = wins, 1 - wins
        Q = -r * r.transpose(0, 2, 1)
        Q[:, range(count), range(count)] = (r**2).sum(axis=1)
        # Adding 11' changes nothing where Σp = 1, and makes Q definite.
        p = np.linalg.solve(Q + 1, np.ones(count)).clip(np.finfo(float).tiny)
        return p / p.sum(axis=1, keepdims=True)

    @available_if(_asked_for)
    def predict_log_proba(self, X: Any) -> Floats:
        return np.log(self.predict_proba(X))
