"""Classification by a machine for each pair of classes, laid out as LIBSVM lays it out."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils import compute_class_weight
from sklearn.utils.multiclass import _ovr_decision_function, check_classification_targets

from qpdsl.svm.base import KernelMachine, Progress, total_weight, with_parameters
from qpdsl.svm.box import Settings
from qpdsl.svm.cores import ONE_CORE, Cores
from qpdsl.svm.duals import Solution
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import Floats, Positions, Samples
from qpdsl.svm.rows import weighted_sum


class Contest(NamedTuple):
    """The samples of two classes, labelled ±1, and where they stand among all the samples."""

    positions: Positions
    samples: Samples
    y: Floats
    weights: Floats | None

    def part(self, which: Positions) -> Contest:
        weights = None if self.weights is None else self.weights[which]
        return Contest(self.positions[which], self.samples[which], self.y[which], weights)


class Outcome(NamedTuple):
    positions: Positions
    coefficients: Floats
    intercept: float
    solution: Solution
    sigmoid: tuple[float, float] | None = None


def encoded(y: Any, weights: Floats | None) -> tuple[Any, Positions]:
    """The classes that have any weight, and each sample's class: −1 if it has no weight."""
    check_classification_targets(y)
    counted = slice(None) if weights is None else weights > 0
    codes = np.full(len(y), -1)
    classes, codes[counted] = np.unique(y[counted], return_inverse=True)
    if len(classes) < 2:
        raise EstimatorError(
            "a classifier needs samples of two classes or more, with positive weights, "
            "and there is only 1 class"
        )
    return classes, codes


@with_parameters
class OneVsOne(ClassifierMixin, KernelMachine):
    class_weight: Any = None
    decision_function_shape: str = "ovr"
    break_ties: bool = False

    def _train(
        self, samples: Samples, y: Any, weights: Floats | None, settings: Settings, cores: Cores
    ) -> Sequence[Solution]:
        self.classes_, codes = encoded(y, weights)
        weights = self._weighted(y, codes, weights)
        pairs = self._pairs()
        outcomes: dict[int, Outcome] = {}
        watching = watchers(settings.watch, len(pairs))
        # With enough pairs each thread takes its own, and so shares even the steps of SMO.
        across, within = (cores, cores.alone()) if len(pairs) > cores.threads else (ONE_CORE, cores)
        settings = settings._replace(cache_bytes=settings.cache_bytes // across.threads)

        def hold(k: int) -> None:
            positive, negative = pairs[k]
            where = np.flatnonzero((codes == positive) | (codes == negative))
            contest = Contest(
                where,
                samples if len(where) == len(samples) else samples[where],
                np.where(codes[where] == positive, 1.0, -1.0),
                None if weights is None else weights[where],
            )
            outcomes[k] = self._outcome(contest, settings._replace(watch=watching[k]), within)

        across.share(hold, range(len(pairs)), np.inf)
        self._gather(codes, [outcomes[k] for k in range(len(pairs))])
        return [outcome.solution for outcome in outcomes.values()]

    def _weighted(self, y: Any, codes: Positions, weights: Floats | None) -> Floats | None:
        """The samples' weights times their classes'."""
        if self.class_weight is None:
            self.class_weight_ = np.ones(len(self.classes_))
            return weights
        present = y[np.isin(y, self.classes_)]
        self.class_weight_ = compute_class_weight(
            self.class_weight, classes=self.classes_, y=present
        )
        if not (np.isfinite(self.class_weight_) & (self.class_weight_ > 0)).all():
            raise EstimatorError("class weights must be positive and finite")
        return self.class_weight_[codes] * (1.0 if weights is None else weights)

    def _pairs(self) -> list[tuple[int, int]]:
        """(positive, negative). Of just two classes, scikit-learn makes the second positive."""
        count = len(self.classes_)
        return [(1, 0)] if count == 2 else list(combinations(range(count), 2))

    def _outcome(self, contest: Contest, settings: Settings, cores: Cores) -> Outcome:
        _, samples, y, weights = contest
        solution = self._solve(samples, y, weights, settings, cores)
        factor, intercept = self._rule(solution, total_weight(samples, weights))
        return Outcome(contest.positions, factor * solution.coefficients, intercept, solution)

    def _gather(self, codes: Positions, outcomes: list[Outcome]) -> None:
        """A support vector has a coefficient against each class but its own, in their order."""
        table = np.zeros((len(self.classes_) - 1, len(codes)))
        for pair, outcome in zip(self._pairs(), outcomes, strict=True):
            own = codes[outcome.positions]
            other = sum(pair) - own
            table[other - (other > own), outcome.positions] = outcome.coefficients
        support = np.flatnonzero(table.any(axis=0))
        self.support_ = support[np.argsort(codes[support], kind="stable")].astype(np.int32)
        self.n_support_ = np.bincount(codes[support], minlength=len(table) + 1).astype(np.int32)
        self.dual_coef_ = np.ascontiguousarray(table[:, self.support_])
        self.intercept_ = np.array([outcome.intercept for outcome in outcomes])
        self.n_iter_ = np.array([outcome.solution.steps for outcome in outcomes])

    def _of_each_class(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise([0, *np.cumsum(self.n_support_).tolist()])]

    def _pair_decisions(self, X: Any) -> Floats:
        """A column for each pair."""
        with self._predicting(X) as (support, new, cores):
            table = self._coefficients()
            if len(table) == 1:
                return weighted_sum(support, table[0], new, cores)[:, None] + self.intercept_
            sums = [
                weighted_sum(support[s], table[:, s], new, cores) for s in self._of_each_class()
            ]
        return np.array([sums[i][j - 1] + sums[j][i] for i, j in self._pairs()]).T + self.intercept_

    def _coefficient_rows(self) -> Any:
        table, spans = self._coefficients(), self._of_each_class()
        rows = np.zeros((len(self.intercept_), table.shape[1]))
        for row, (i, j) in zip(rows, map(sorted, self._pairs()), strict=True):
            row[spans[i]], row[spans[j]] = table[j - 1, spans[i]], table[i, spans[j]]
        return type(self.dual_coef_)(rows) if sparse.issparse(self.dual_coef_) else rows

    def decision_function(self, X: Any) -> Floats:
        """A value a sample for two classes. For more, one for each class, or for each pair."""
        decisions = self._pair_decisions(X)
        if len(self.classes_) == 2:
            return decisions.ravel()
        if self.decision_function_shape == "ovo":
            return decisions
        return _ovr_decision_function(decisions < 0, -decisions, len(self.classes_))

    def predict(self, X: Any) -> Any:
        """The class with most votes. A tie goes to the first, unless `break_ties` is set."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise EstimatorError("break_ties must be False when decision_function_shape is 'ovo'")
        decisions = self._pair_decisions(X)
        if len(self.classes_) == 2:
            return self.classes_[(decisions.ravel() >= 0).astype(int)]
        scores = _ovr_decision_function(
            decisions <= 0, -decisions * self.break_ties, len(self.classes_)
        )
        return self.classes_[scores.argmax(axis=1)]


def watchers(progress: Progress | None, count: int) -> list[Progress | None]:
    """A watcher for each pair. Together they report the mean, one call at a time."""
    if progress is None:
        return [None] * count
    shares, lock = np.zeros(count), threading.Lock()

    def watcher(k: int) -> Progress:
        def watch(share: float) -> None:
            with lock:
                shares[k] = share
                progress(float(shares.mean()))

        return watch

    return [watcher(k) for k in range(count)]
