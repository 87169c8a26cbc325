"""Estimators that describe one class, by a plane or by a ball."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, OutlierMixin
from sklearn.utils.extmath import row_norms

from qpdsl.diagnostics import QpdslError
from qpdsl.svm.base import PENALTY, KernelMachine, Progress, with_parameters
from qpdsl.svm.box import Settings
from qpdsl.svm.cores import Cores
from qpdsl.svm.duals import Solution
from qpdsl.svm.errors import EstimatorError, InfeasibleError
from qpdsl.svm.kernels import Floats, Precomputed, Samples, Vectors
from qpdsl.svm.one_vs_one import encoded
from qpdsl.svm.rows import weighted_sum
from qpdsl.templates.requirements import INSIDE_PENALTIES, ROUNDING, check_ball


class _Detector(OutlierMixin, KernelMachine):
    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, progress: Progress | None = None
    ) -> Self:
        """Trains on the samples, and ignores y."""
        return super().fit(X, None, sample_weight, progress=progress)

    def score_samples(self, X: Any) -> Floats:
        """The decision before its threshold `offset_` is taken off: the lower, the stranger."""
        return self.decision_function(X) + self.offset_


@with_parameters
class OneClassSVM(_Detector):
    """The one-class machine, from the template `one-class`. As `sklearn.svm.OneClassSVM`."""

    nu: float = 0.5

    _template = "one-class"

    def _magnification(self, total: float) -> float:
        return self.nu * total

    def _rule(self, solution: Solution, total: float) -> tuple[float, float]:
        factor = self._magnification(total)  # LIBSVM's scale, with every α at most 1.
        self.offset_ = np.array([-factor * solution.multipliers["bias"]])
        return factor, -self.offset_[0]

    def decision_function(self, X: Any) -> Floats:
        return self._decisions(X)

    def predict(self, X: Any) -> Any:
        """1 for an inlier and −1 for an outlier."""
        return np.where(self.decision_function(X) > 0, 1, -1)


class _Ball(KernelMachine):
    """The decision is R² − ‖φ(z) − a‖² = 2 Σ c_i K(x_i, z) + t − K(z, z), where t = R² − ‖a‖².

    `dual_coef_` is c, so that a = Σ c_i φ(x_i), and `intercept_` is t.
    """

    _needs_definite_kernel = True

    def _solve(
        self, samples: Samples, y: Any, weights: Floats | None, settings: Settings, cores: Cores
    ) -> Solution:
        if isinstance(samples, Precomputed):
            self._diagonal = _constant(samples.diagonal())
        each = np.ones(len(samples)) if weights is None else weights
        belongs = np.full(len(samples), True) if y is None else y > 0
        inside = float(each[belongs].sum())
        name = INSIDE_PENALTIES[self._template]
        penalty = self._values(float(each.sum()))[name]
        try:
            check_ball(name, penalty, inside)
        except QpdslError as error:
            raise InfeasibleError(error.message, hint=error.hint) from None
        points = _plain_points(samples)
        if points is not None:
            # A ball moves with its samples, and far from the origin u'v loses their differences.
            samples = Vectors.of(self._kernel(), points - points.mean(axis=0))
        diagonal = samples.diagonal()
        settings = settings._replace(tolerance=self.tol * min(1.0, _spread(samples, diagonal)))
        solution = super()._solve(samples, y, weights, settings, cores)
        centre = float(solution.coefficients @ solution.values)
        squared = max(0.0, solution.multipliers["bias"] + centre)
        if penalty * inside <= 1 + ROUNDING:
            # Every radius up to the nearest sample costs the same.
            squared = 0.0
        else:
            # The samples on the surface are there only to within tol. None is left outside.
            held = belongs & (solution.coefficients < penalty * each * (1 - ROUNDING))
            distances = centre - 2 * solution.values + diagonal * (1 + ROUNDING)
            squared = distances[held].max(initial=squared)
        self.radius_ = math.sqrt(squared)
        if points is not None:
            centre = float(np.sum((solution.coefficients @ points) ** 2))
        return solution._replace(multipliers={"bias": squared - centre})

    def _magnification(self, total: float) -> float:
        # As for the one-class machine, whose dual this is when K(z, z) is constant.
        return 1 / min(1.0, self._values(total)[INSIDE_PENALTIES[self._template]])

    def decision_function(self, X: Any) -> Floats:
        """R² − ‖φ(z) − a‖², which is positive inside the ball."""
        with self._predicting(X) as (support, new, cores):
            if (points := _plain_points(new)) is not None:
                centre = self._coefficients()[0] @ self.support_vectors_
                return self.radius_**2 - row_norms(points - centre, squared=True)
            sums = weighted_sum(support, self._coefficients()[0], new, cores)
        own = self._diagonal if isinstance(new, Precomputed) else new.diagonal()
        return 2 * sums + self.intercept_[0] - own


@with_parameters
class SVDD(_Detector, _Ball):
    """Support vector data description, from the template `svdd`: a ball of radius `radius_`.

    C defaults to 1/(νn), which leaves at most a share ν of the samples outside.
    """

    C: float | None = None
    nu: float = 0.1

    _template = "svdd"
    _parameter_constraints = KernelMachine._parameter_constraints | {"C": [PENALTY, None]}

    def _values(self, total: float) -> dict[str, Any]:
        return {"C": 1 / (self.nu * total) if self.C is None else self.C}

    @property
    def offset_(self) -> float:
        return -(self.radius_**2)

    def predict(self, X: Any) -> Any:
        """1 inside the ball and −1 outside."""
        return np.where(self.decision_function(X) >= 0, 1, -1)


@with_parameters
class TwoClassSVDD(ClassifierMixin, _Ball):
    """Data description with negative examples, from the template `two-class-svdd`.

    `classes_[1]` belongs inside the ball, at the penalty C1, and `classes_[0]` outside, at C2.
    """

    C1: float = 1.0
    C2: float = 1.0

    _template = "two-class-svdd"

    def _train(
        self, samples: Samples, y: Any, weights: Floats | None, settings: Settings, cores: Cores
    ) -> Sequence[Solution]:
        self.classes_, codes = encoded(y, weights)
        if len(self.classes_) > 2:
            raise EstimatorError(
                "Only binary classification is supported. A ball has an inside and an outside, "
                f"and there are {len(self.classes_)} classes",
                hint="wrap the estimator in sklearn.multiclass.OneVsRestClassifier",
            )
        return super()._train(samples, np.where(codes == 1, 1.0, -1.0), weights, settings, cores)

    def predict(self, X: Any) -> Any:
        inside = self.decision_function(X) >= 0
        return self.classes_[inside.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _plain_points(samples: Samples) -> Floats | None:
    """The samples as a dense array, if their kernel is linear."""
    if isinstance(samples, Vectors) and samples.linear and isinstance(samples.points, np.ndarray):
        return samples.points
    return None


def _spread(samples: Samples, diagonal: Floats) -> float:
    """A typical squared distance in feature space. A ball's gradient is on that scale."""
    distances = diagonal[0] - 2 * samples[:1].against(samples)[0] + diagonal
    apart = distances[distances > ROUNDING * diagonal]
    return float(np.median(apart)) if len(apart) else 1.0


def _constant(diagonal: Floats) -> float:
    if np.ptp(diagonal) > 1e-6 * np.abs(diagonal).max():
        raise EstimatorError(
            "the distance from the ball's centre needs K(z, z), which a precomputed kernel gives "
            "for new samples only if its diagonal is constant",
            hint="pass the kernel as a function, or normalise it to a unit diagonal",
        )
    return float(diagonal.mean())
