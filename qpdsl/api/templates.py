"""A shipped problem with the caller's kernel, and the checks that its data must pass."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from qpdsl.api.problem import Problem
from qpdsl.api.reading import parse
from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data import as_datum
from qpdsl.templates import catalogue
from qpdsl.templates.requirements import check_data


def template(name: str, /, **data: Any) -> Problem:
    """The template `name` on the data.

    `kernel` is "linear", "poly", "rbf" or "sigmoid" (with `gamma`, `degree` and `coef0`), a Gram
    matrix, or a definition such as "K(u, v) = (u'v + 1)^2".
    """
    problem = parse(catalogue.source(name).text, **_with_kernel(data))
    check_data(name, problem.model.values)
    return problem


def _with_kernel(data: Mapping[str, Any]) -> dict[str, Any]:
    """The data with `kernel` turned into the value of K and of its parameters."""
    values = dict(data)
    kernel = values.pop("kernel", None)
    if kernel is None:
        return values
    if "K" in values:
        raise QpdslError("both kernel and K are given", hint="leave out one of them")
    if not isinstance(kernel, str) or "=" in kernel:
        return values | {"K": kernel}
    if kernel not in catalogue.KERNELS:
        raise QpdslError(
            f"there is no kernel named {kernel}",
            hint=f"choose among {', '.join(catalogue.KERNELS)}, give a Gram matrix as K, "
            "or write one out: K(u, v) = (u'v + 1)^2",
        )
    definition = catalogue.KERNELS[kernel]
    defaults = {key: value for key, value in catalogue.DEFAULTS.items() if key in definition}
    values = defaults | values | {"K": definition}
    rule = values.get("gamma", "scale")
    if "γ" in definition and isinstance(rule, str) and rule in catalogue.GAMMA_RULES:
        values.pop("gamma", None)
        samples = as_datum("x", values["x"]).values if "x" in values else 0
        if np.ndim(samples) and samples.dtype.kind == "f" and all(samples.shape):
            values["gamma"] = catalogue.gamma_of(rule, samples)
    return values
