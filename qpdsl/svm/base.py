"""What the estimators share: their parameters, kernels, training and kernel expansions."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import (
    _check_sample_weight,
    _num_samples,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from qpdsl.formats.data import without_duplicates
from qpdsl.ir.standard_form import dense
from qpdsl.svm.box import Settings, patience
from qpdsl.svm.cores import Cores, all_cores
from qpdsl.svm.definiteness import definite_across_blocks, definite_in_blocks
from qpdsl.svm.duals import SOLVERS, Solution, solve_dual
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import Called, Floats, Kernel, Precomputed, Samples, Vectors
from qpdsl.svm.rows import weighted_sum
from qpdsl.svm.shapes import template_shape
from qpdsl.svm.support import Support
from qpdsl.templates import catalogue

Progress = Callable[[float], None]
Estimator = TypeVar("Estimator")

PENALTY = Interval(Real, 0, None, closed="right")
POSITIVE = Interval(Real, 0, None, closed="neither")
NON_NEGATIVE = Interval(Real, 0, None, closed="left")
SHARE = Interval(Real, 0, 1, closed="right")
ARRAYS = {"accept_sparse": "csr", "dtype": np.float64, "order": "C"}
HARD_PATIENCE, SOFT_PATIENCE = 5, 100
"""A finite penalty has an optimum, however slow to reach. An infinite one may have none."""


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_parameters(kind: type[Estimator]) -> type[Estimator]:
    """Gives an estimator the constructor that scikit-learn requires, which only stores keywords."""
    return dataclass(kw_only=True, repr=False, eq=False)(kind)


@with_parameters
class KernelMachine(BaseEstimator):
    """An estimator that solves a template's dual, and predicts by a sum over support vectors."""

    kernel: Any = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    shrinking: bool = True
    tol: float = 1e-3
    cache_size: float = 200
    verbose: bool = False
    max_iter: int = -1
    solver: str = "smo"

    _template: ClassVar[str]
    _needs_definite_kernel: ClassVar[bool] = False
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "kernel": [StrOptions({*catalogue.KERNELS, "precomputed"}), callable],
        "degree": [Interval(Integral, 0, None, closed="left")],
        "gamma": [StrOptions(set(catalogue.GAMMA_RULES)), NON_NEGATIVE],
        "coef0": [Interval(Real, None, None, closed="neither")],
        "tol": [POSITIVE],
        "shrinking": ["boolean"],
        "cache_size": [POSITIVE],
        "verbose": ["verbose"],
        "max_iter": [Interval(Integral, -1, None, closed="left")],
        "solver": [StrOptions(set(SOLVERS))],
        **{name: [PENALTY] for name in ("C", "C1", "C2")},
        "nu": [SHARE],
        "epsilon": [NON_NEGATIVE],
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "decision_function_shape": [StrOptions({"ovr", "ovo"})],
        "break_ties": ["boolean"],
        "probability": ["boolean", StrOptions({"deprecated"})],
        "random_state": ["random_state"],
    }

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, progress: Progress | None = None
    ) -> Self:
        """Trains on the samples. `progress` is told now and then what share of the work is done."""
        self._validate_params()
        X, y = self._checked_input(X, y)
        samples = self._training_samples(X)
        if not (definite := definite_in_blocks(samples)):
            self._report_indefinite()
        cache = int(self.cache_size * 2**20)
        settings = Settings(self.tol, cache, self.shrinking, solver=self.solver, watch=progress)
        with all_cores(samples.work(samples)) as cores:
            solutions = self._train(samples, y, _weights(sample_weight, X), settings, cores)
        if definite and not definite_across_blocks(samples, self.support_, self.dual_coef_):
            self._report_indefinite()
        self._keep_support(X, solutions)
        if progress:
            progress(1.0)
        return self

    def _train(
        self, samples: Samples, y: Any, weights: Floats | None, settings: Settings, cores: Cores
    ) -> Sequence[Solution]:
        """Solves one dual on all the samples, and sets the attributes that follow from it."""
        used = np.arange(len(samples)) if weights is None else np.flatnonzero(weights)
        if weights is not None:
            samples, y, weights = samples[used], None if y is None else y[used], weights[used]
        solution = self._solve(samples, y, weights, settings, cores)
        factor, intercept = self._rule(solution, total_weight(samples, weights))
        support = np.flatnonzero(solution.coefficients)
        self.support_ = used[support].astype(np.int32)
        self.n_support_ = np.array([len(support)], np.int32)
        self.dual_coef_: Any = factor * solution.coefficients[None, support]
        self.intercept_ = np.array([intercept])
        self.n_iter_: Any = solution.steps
        return [solution]

    def _solve(
        self, samples: Samples, y: Any, weights: Floats | None, settings: Settings, cores: Cores
    ) -> Solution:
        shape, total = template_shape(self._template), total_weight(samples, weights)
        values = {name: float(value) for name, value in self._values(total).items()}
        hard, limited = np.inf in values.values(), self.max_iter >= 0
        usual = patience(len(samples)) * (HARD_PATIENCE if hard else SOFT_PATIENCE)
        settings = settings._replace(
            tolerance=settings.tolerance / self._magnification(total),
            max_steps=self.max_iter if limited else usual,
        )
        solution = solve_dual(shape, values | {"y": y}, samples, settings, cores, weights)
        assert solution is not None
        if hard and not (limited or solution.converged):
            raise EstimatorError(
                f"in {solution.steps:,} steps no machine was found that meets every constraint "
                "exactly, and there may be none",
                hint="give the penalty a finite value, or allow more steps with max_iter",
            )
        return solution

    def _values(self, total: float) -> dict[str, Any]:
        """The template's parameters, for samples of this total weight."""
        names = (parameter.name for parameter in template_shape(self._template).model.parameters)
        return {name: getattr(self, name) for name in names if name not in ("x", "y")}

    def _magnification(self, total: float) -> float:
        """`tol` applies to the dual with its variables this many times as large."""
        return 1.0

    def _rule(self, solution: Solution, total: float) -> tuple[float, float]:
        """(factor, intercept): the decision at z is factor · Σ c_i K(x_i, z) + intercept."""
        return 1.0, solution.multipliers["bias"]

    def _checked_input(self, X: Any, y: Any) -> tuple[Any, Any]:
        supervised = self.__sklearn_tags__().target_tags.required
        if callable(self.kernel):
            check_consistent_length(X, y)
            return X, column_or_1d(y, warn=True) if supervised else None
        if self.kernel == "precomputed" and sparse.issparse(X):
            raise TypeError("Sparse precomputed kernels are not supported.")
        if supervised:
            return validate_data(self, X, y, **ARRAYS)
        return validate_data(self, X, **ARRAYS), None

    def _training_samples(self, X: Any) -> Samples:
        self.shape_fit_ = getattr(X, "shape", (_num_samples(X),))
        if callable(self.kernel):
            return Called.of(self.kernel, X)
        if self.kernel == "precomputed":
            if X.shape[0] != X.shape[1]:
                raise EstimatorError(
                    f"a precomputed kernel must be a square matrix, not {X.shape[0]}×{X.shape[1]}"
                )
            return Precomputed.of(X)
        X = without_duplicates(X)
        gamma = self.gamma
        self._gamma = catalogue.gamma_of(gamma, X) if isinstance(gamma, str) else float(gamma)
        return Vectors.of(self._kernel(), X)

    def _kernel(self) -> Kernel:
        return Kernel(self.kernel, self._gamma, float(self.coef0), int(self.degree))

    def _report_indefinite(self) -> None:
        finding = "the kernel is not positive semidefinite on these samples"
        if self._needs_definite_kernel:
            raise EstimatorError(
                f"{finding}, so {type(self).__name__} has no meaning for it",
                hint="use rbf, linear, or poly with coef0 ≥ 0",
            )
        warnings.warn(f"{finding}: the result is only a stationary point", stacklevel=3)

    def _keep_support(self, X: Any, solutions: Sequence[Solution]) -> None:
        if not (np.isfinite(self.dual_coef_).all() and np.isfinite(self.intercept_).all()):
            raise EstimatorError("the coefficients are not finite", hint="scale the data")
        self.fit_status_ = int(not all(solution.converged for solution in solutions))
        steps = sum(solution.steps for solution in solutions)
        if self.fit_status_:
            warnings.warn(
                f"the solver stopped after {steps} steps, short of tol={self.tol:g}: "
                "scale the data, or raise max_iter or tol",
                ConvergenceWarning,
                stacklevel=3,
            )
        if self.verbose:
            print(f"{type(self).__name__}: {steps} steps, {len(self.support_)} support vectors")
        self._single = all(solution.single for solution in solutions)
        named = self.kernel in tuple(catalogue.KERNELS)
        self.support_vectors_ = without_duplicates(X[self.support_]) if named else np.empty((0, 0))
        if callable(self.kernel):
            self._support_items = Called(self.kernel, X, self.support_).chosen()
        if sparse.issparse(self.support_vectors_):
            self.dual_coef_ = type(self.support_vectors_)(self.dual_coef_)
        self._prepare()

    def _prepare(self) -> None:
        if callable(self.kernel):
            exact: Samples = Called.of(self.kernel, self._support_items)
        elif self.kernel == "precomputed":
            exact = Precomputed(np.empty((0, 0)), self.support_)
        else:
            exact = Vectors.of(self._kernel(), self.support_vectors_)
        self._prepared = Support(exact, self._single)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_prepared"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "support_vectors_" in state:
            self._prepare()
            # The compiled loops check no bounds, so a damaged file must not reach them.
            count, features = len(self.support_), state.get("n_features_in_")
            exact = self._prepared.exact
            fits = len(exact) == count and (
                not isinstance(exact, Vectors) or exact.points.shape[1] == features
            )
            if not (fits and self.dual_coef_.shape[1] == self.n_support_.sum() == count):
                raise ValueError("the support vectors and their coefficients do not match")

    @contextmanager
    def _predicting(self, X: Any) -> Iterator[tuple[Samples, Samples, Cores]]:
        check_is_fitted(self, "support_vectors_")
        if not callable(self.kernel):
            X = without_duplicates(validate_data(self, X, reset=False, **ARRAYS))
        support, new = self._prepared.meeting(X)
        with all_cores(0 if support.linear else support.work(new)) as cores:
            yield support, new, cores

    def _decisions(self, X: Any) -> Floats:
        with self._predicting(X) as (support, new, cores):
            return weighted_sum(support, self._coefficients()[0], new, cores) + self.intercept_[0]

    def _coefficients(self) -> Floats:
        return dense(self.dual_coef_)

    @property
    def coef_(self) -> Any:
        """w, for the linear kernel."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._coefficient_rows() @ self.support_vectors_

    def _coefficient_rows(self) -> Any:
        return self.dual_coef_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags


def total_weight(samples: Samples, weights: Floats | None) -> float:
    return len(samples) if weights is None else float(weights.sum())


def _weights(sample_weight: Any, X: Any) -> Floats | None:
    """As in LIBSVM, a sample whose weight is not positive is left out."""
    if sample_weight is None:
        return None
    weights = np.maximum(_check_sample_weight(sample_weight, X, dtype=np.float64), 0)
    if not weights.any():
        raise EstimatorError("all samples have zero or negative weights")
    return weights
