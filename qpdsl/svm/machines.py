"""Estimators of a primal that the user writes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.multiclass import _ovr_decision_function
from sklearn.utils.validation import check_is_fitted, validate_data

from qpdsl.api.problem import Problem
from qpdsl.api.templates import with_kernel
from qpdsl.diagnostics import Source
from qpdsl.formats.data import as_datum, without_duplicates
from qpdsl.resolve.given import data_key
from qpdsl.solving.adapters import ADAPTERS
from qpdsl.svm.base import ARRAYS, POSITIVE, Progress
from qpdsl.svm.box import Settings
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import Floats, Positions
from qpdsl.svm.one_vs_one import encoded, watchers
from qpdsl.svm.rules import Formula, Rule
from qpdsl.svm.written_kernels import check_used

FEW_SAMPLES, FINE, COARSE = 1000, 1e-6, 1e-3
"""The default tolerance is fine where that costs next to nothing, and otherwise LIBSVM's."""


class Learnt(NamedTuple):
    """What a rule is made from, besides the statement: only arrays, so that it can be saved."""

    shapes: dict[str, tuple[int, ...]]
    """Of the data with a row a sample, which settle how the statement is read."""
    values: dict[str, Any]
    coefficients: dict[str, Floats]
    support: Positions
    single: bool


class _Machine(BaseEstimator):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "statement": [str, Source],
        "params": [Mapping, None],
        "tol": [POSITIVE, None],
        "cache_size": [POSITIVE],
        "solver": [StrOptions(set(ADAPTERS)), None],
    }

    def __init__(
        self,
        statement: str | Source,
        params: Mapping[str, Any] | None = None,
        *,
        tol: float | None = None,
        cache_size: float = 200,
        solver: str | None = None,
    ) -> None:
        self.statement, self.params = statement, params
        self.tol, self.cache_size, self.solver = tol, cache_size, solver

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, the statement's own parameters too."""
        own = super().get_params(deep=False)
        return {**self.params, **own} if deep and isinstance(self.params, Mapping) else own

    def set_params(self, **params: Any) -> Self:
        """A name that is not the constructor's goes into `params`, and is checked by `fit`."""
        own = {name: params.pop(name) for name in self._get_param_names() if name in params}
        super().set_params(**own)
        if params:
            keys = set(map(data_key, params))
            kept = {k: v for k, v in (self.params or {}).items() if data_key(k) not in keys}
            self.params = kept | params
        return self

    def fit(
        self, X: Any, y: Any = None, *, progress: Progress | None = None, **per_sample: Any
    ) -> Self:
        """Solves the statement with the rows of X as x_i, and further data by name."""
        self._validate_params()
        X, y = self._checked_input(X, y)
        X = without_duplicates(X)
        given = {data_key(name): value for name, value in (self.params or {}).items()}
        data = {"x": X} | {
            data_key(k): _rows(k, v, X.shape[0]) for k, v in per_sample.items() if v is not None
        }
        if twice := [*(given.keys() & {*data, "y"}), *(per_sample.keys() & {"x"})]:
            raise EstimatorError(f"{twice[0]} is given twice", hint="leave it to the call of fit")
        self._given = with_kernel(given | {"x": as_datum("x", X)})
        del self._given["x"]
        jobs = list(self._jobs(y))
        self._learnt, self._rules = list[Learnt](), list[Rule]()
        for (rows, labels), watch in zip(jobs, watchers(progress, len(jobs)), strict=True):
            part = data if rows is None else {name: each[rows] for name, each in data.items()}
            part = part if labels is None else part | {"y": labels}
            problem = self._problem(part)
            _check_reading(problem, [*self._given, *data])
            with problem.placing_errors():
                self._train(problem, part, rows, watch)
        self.support_ = np.unique(np.concatenate([each.support for each in self._learnt]))
        self.support_vectors_ = X[self.support_]
        if progress:
            progress(1.0)
        return self

    def _train(
        self,
        problem: Problem,
        data: Mapping[str, Any],
        rows: Positions | None,
        watch: Progress | None,
    ) -> None:
        from qpdsl.svm.routes import optimum_of

        formula, x = Formula(problem.model), data["x"]
        tolerance = self.tol or (FINE if x.shape[0] <= FEW_SAMPLES else COARSE)
        settings = Settings(tolerance, int(self.cache_size * 2**20), watch=watch)
        self.route_, values, coefficients, used, single = optimum_of(
            problem, formula, settings, self.solver
        )
        support = np.flatnonzero(used)
        learnt = Learnt(
            {name: each.shape for name, each in data.items()},
            formula.data() | values,
            {name: each[..., support] for name, each in coefficients.items()},
            support if rows is None else rows[support],
            single,
        )
        self._learnt.append(learnt)
        self._rules.append(Rule(formula, learnt.values, learnt.coefficients, x[support], single))

    def _checked_input(self, X: Any, y: Any) -> tuple[Any, Any]:
        return validate_data(self, X, y, **ARRAYS)

    def _jobs(self, y: Any) -> Iterator[tuple[Positions | None, Any]]:
        """For each problem to solve, its samples unless it has them all, and their y."""
        yield None, y

    def _problem(self, data: Mapping[str, Any]) -> Problem:
        source = Source(self.statement) if isinstance(self.statement, str) else self.statement
        return Problem.from_source(source, {**self._given, **data})

    def _values(self, X: Any) -> list[Floats]:
        check_is_fitted(self, "support_vectors_")
        X = without_duplicates(validate_data(self, X, reset=False, **ARRAYS))
        return [rule(X) for rule in self._rules]

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_rules"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if not isinstance(self.statement, str):
            self.statement = Source(*self.statement)
        if "support_vectors_" not in state:
            return
        if self.support_vectors_.shape != (len(self.support_), self.n_features_in_):
            raise ValueError("the support vectors and their positions do not match")
        self._rules = []
        for shapes, values, coefficients, support, single in self._learnt:
            blanks = {name: _blank(shape) for name, shape in shapes.items()}
            formula = Formula(self._problem(blanks).model)
            vectors = self.support_vectors_[np.searchsorted(self.support_, support)]
            self._rules.append(Rule(formula, values, coefficients, vectors, single))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class MachineRegressor(RegressorMixin, _Machine):
    """A regressor from a primal in x_i and y_i, whose `where f(z) = …` is the prediction.

    A primal without y_i, as for novelty detection, is fitted without y. `route_` says how the
    optimum was found.
    """

    def _checked_input(self, X: Any, y: Any) -> tuple[Any, Any]:
        if y is None:
            return validate_data(self, X, **ARRAYS), None
        X, y = super()._checked_input(X, y)
        return X, y.astype(float)

    def predict(self, X: Any) -> Floats:
        return self._values(X)[0]


class MachineClassifier(ClassifierMixin, _Machine):
    """A classifier from a primal in x_i and y_i = ±1, whose `where f(z) = …` is the decision.

    `classes_[1]` has y_i = 1. More than two classes get a machine for each pair, and a vote.
    `route_` says how the optimum was found.
    """

    def _jobs(self, y: Any) -> Iterator[tuple[Positions | None, Any]]:
        self.classes_, codes = encoded(y, None)
        for negative, positive in combinations(range(len(self.classes_)), 2):
            rows = np.flatnonzero((codes == negative) | (codes == positive))
            yield (
                None if len(rows) == len(y) else rows,
                np.where(codes[rows] == positive, 1.0, -1.0),
            )

    def decision_function(self, X: Any) -> Floats:
        """f(z) for two classes. For more, each class's votes, with ties broken by the f(z)."""
        values = self._values(X)
        if len(values) == 1:
            return values[0]
        pairs = np.transpose(values)
        return _ovr_decision_function(pairs >= 0, pairs, len(self.classes_))

    def predict(self, X: Any) -> Any:
        decisions = self.decision_function(X)
        winners = decisions.argmax(axis=1) if decisions.ndim > 1 else (decisions >= 0).astype(int)
        return self.classes_[winners]


def _check_reading(problem: Problem, given: Iterable[str]) -> None:
    model = problem.model
    if "x" not in model.values:
        raise EstimatorError(
            "the statement does not use the samples", hint="call them x_i, and their labels y_i"
        )
    if "y" in (each.name for each in model.variables):
        raise EstimatorError(
            "y has no value, and would be a variable", hint="give the labels or the targets as y"
        )
    problem.require_numbers()
    check_used(given, model, "the statement")


def _rows(name: str, value: Any, count: int) -> Any:
    """By position, as the rows of X are, whatever labels it has."""
    values = as_datum(name, value).values
    if np.shape(values)[:1] != (count,):
        raise EstimatorError(
            f"{name} must have a row for each of the {count:,} samples",
            hint="other data goes in params",
        )
    return values


def _blank(shape: Sequence[int]) -> Any:
    """Data of a shape, which takes no room however many features it has."""
    return sparse.csr_array(tuple(shape)) if len(shape) == 2 else np.ones(shape)
