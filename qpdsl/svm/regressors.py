"""Regressors that fit a tube around the targets."""

from __future__ import annotations

from typing import Any

from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from qpdsl.svm.base import POSITIVE, KernelMachine, with_parameters
from qpdsl.svm.duals import Solution
from qpdsl.svm.kernels import Floats


class _Regressor(RegressorMixin, KernelMachine):
    def _checked_input(self, X: Any, y: Any) -> tuple[Any, Any]:
        X, y = super()._checked_input(X, y)
        return X, check_array(y, dtype=float, ensure_2d=False, input_name="y")

    def predict(self, X: Any) -> Floats:
        return self._decisions(X)


@with_parameters
class SVR(_Regressor):
    """Support vector regression, from the template `svr`. As `sklearn.svm.SVR`."""

    C: float = 1.0
    epsilon: float = 0.1

    _template = "svr"


@with_parameters
class NuSVR(_Regressor):
    """ν-regression, from the template `nu-svr`. As `sklearn.svm.NuSVR`, and also `epsilon_`."""

    nu: float = 0.5
    C: float = 1.0

    _template = "nu-svr"
    _parameter_constraints = KernelMachine._parameter_constraints | {"C": [POSITIVE]}

    def _rule(self, solution: Solution, total: float) -> tuple[float, float]:
        self.epsilon_ = max(0.0, solution.multipliers["tube"])
        return super()._rule(solution, total)
