"""The estimator for a template's name or for a primal, with parameters from a command line."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from qpdsl.diagnostics import Source
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.walk import domain_bound_by, expressions_of, has_variables, walk
from qpdsl.svm.classifiers import SVC, L2NuSVC, NuSVC
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.machines import MachineClassifier, MachineRegressor
from qpdsl.svm.novelty import SVDD, OneClassSVM, TwoClassSVDD
from qpdsl.svm.regressors import SVR, NuSVR
from qpdsl.svm.written_kernels import WrittenKernel
from qpdsl.templates.catalogue import KERNELS
from qpdsl.wording import listed

ESTIMATORS = {
    kind._template: kind
    for kind in (SVC, NuSVC, L2NuSVC, SVR, NuSVR, OneClassSVM, SVDD, TwoClassSVDD)
}
KERNEL_PARAMETERS = {"gamma": "γ", "degree": "degree", "coef0": "coef0"}
"""And how the catalogue's kernels spell them."""
WORDS = {"true": True, "false": False, "none": None}
"""Python's values among the words."""
WORDED = ("gamma", "class_weight", "solver", "shrinking", "break_ties", "probability")
"""The parameters whose value may be a word, which is then not a file's name."""
NOT_OFFERED = ("verbose", "decision_function_shape")


def shipped_estimator(name: str, values: Mapping[str, Any]) -> Any:
    """The estimator of a template. A kernel written out takes the values that it alone can use."""
    estimator = ESTIMATORS[name.removesuffix("-primal")]()
    offered = [key for key in estimator.get_params() if key not in NOT_OFFERED]
    params = {key: plain(value) for key, value in values.items()}
    if "K" in params and "kernel" in params:
        raise EstimatorError("both kernel and K are given", hint="leave out one of them")
    kernel = params.pop("K", None) if "K" in params else params.pop("kernel", estimator.kernel)
    if isinstance(kernel, str) and "=" in kernel:
        own = [key for key in params if key in KERNEL_PARAMETERS or key not in offered]
        kernel = WrittenKernel(kernel, {key: params.pop(key) for key in own})
    elif not isinstance(kernel, str) or kernel not in KERNELS:
        raise EstimatorError(
            f"the kernel must be one of {listed(KERNELS)}, or be written out",
            hint='write kernel=poly, or "K(u, v)=(u\'v + 1)^2"',
        )
    for key in params:
        if key not in offered:
            raise EstimatorError(
                f"{name} has no parameter {key}", hint=f"it takes {', '.join(offered)}"
            )
        if key in KERNEL_PARAMETERS and KERNEL_PARAMETERS[key] not in KERNELS[kernel]:
            raise EstimatorError(
                f"the {kernel} kernel has no {key}", hint="leave it out, or add kernel=poly"
            )
    return estimator.set_params(kernel=kernel, **params)


def own_estimator(source: Source, values: Mapping[str, Any], classifies: bool) -> Any:
    """A name that both take, such as `tol`, is the estimator's."""
    kind = MachineClassifier if classifies else MachineRegressor
    return kind(source).set_params(**{name: plain(value) for name, value in values.items()})


def role_of_labels(model: Model) -> str | None:
    """`sign` if y multiplies variables or picks samples, and `target` if it is otherwise used."""
    roots = [*expressions_of(model), *model.definitions.values()]

    def holds_y(*parts: e.Expr) -> bool:
        return any(isinstance(node, e.Parameter) and node.name == "y" for node in walk(*parts))

    nodes = list(walk(*roots))
    products = (x for x in nodes if isinstance(x, e.Multiply) and has_variables(x))
    weights = (factor for x in products for factor in x.factors if not has_variables(factor))
    domains = [*(each.domain for each in model.constraints), *map(domain_bound_by, nodes)]
    tested = (test.left for each in domains for test in each.conditions if test.operator == "=")
    if holds_y(*weights, *tested):
        return "sign"
    return "target" if holds_y(*roots) else None


def plain(value: Any) -> Any:
    """A value as scikit-learn takes it."""
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 and abs(value) < 2**53 else float(value)
    return WORDS.get(value.lower(), value) if isinstance(value, str) else value


def settings_of(estimator: Any) -> dict[str, Any]:
    """The parameters that decide what a fitted estimator predicts, for a report."""
    params = estimator.get_params(deep=False)
    if "statement" in params:
        return {key: _shown(value) for key, value in (params["params"] or {}).items()}
    kernel = params["kernel"]
    if isinstance(kernel, WrittenKernel):
        shown = {"kernel": kernel.definition, **(kernel.params or {})}
    else:
        params["gamma"] = estimator._gamma
        used = [key for key, letter in KERNEL_PARAMETERS.items() if letter in KERNELS[kernel]]
        shown = {"kernel": kernel} | {key: params[key] for key in used}
    keys = ("C", "C1", "C2", "nu", "epsilon", "class_weight")
    shown |= {key: params[key] for key in keys if params.get(key) is not None}
    return {key: _shown(value) for key, value in shown.items()}


def _shown(value: Any) -> Any:
    """JSON has no infinity, and a report has no room for an array."""
    if shape := np.shape(value):
        return f"{' × '.join(map(str, shape))} numbers"
    return "inf" if value == np.inf else value
