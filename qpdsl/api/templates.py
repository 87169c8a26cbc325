"""A shipped problem with the caller's kernel, and the checks that its data must pass."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from qpdsl.api.problem import Problem
from qpdsl.diagnostics import QpdslError
from qpdsl.ir.data import Datum, Given
from qpdsl.ir.model import Model
from qpdsl.templates import catalogue
from qpdsl.templates.requirements import check_data


def template(name: str, /, **data: Any) -> Problem:
    """The template `name` on the data.

    `kernel` is "linear", "poly", "rbf" or "sigmoid" (with `gamma`, `degree` and `coef0`), a Gram
    matrix, or a definition such as "K(u, v) = (u'v + 1)^2".
    """
    bare = Problem.from_source(catalogue.source(name), {})

    def modelled(given: Mapping[str, Given]) -> Model:
        model = bare.modelled(with_kernel(given))
        check_data(name, model.values)
        return model

    return replace(bare, modelled=modelled).with_data(**data)


def with_kernel(given: Mapping[str, Given]) -> dict[str, Given]:
    """The data with `kernel` turned into K. Defaults become definitions, so that they print."""
    data = dict(given)
    kernel = data.pop("kernel", None)
    if kernel is None:
        return data
    if "K" in data:
        raise QpdslError("both kernel and K are given", hint="leave out one of them")
    if not isinstance(kernel, str) or "=" in kernel:
        return data | {"K": kernel}
    if kernel not in catalogue.KERNELS:
        raise QpdslError(
            f"there is no kernel named {kernel}",
            hint=f"choose among {', '.join(catalogue.KERNELS)}, give a Gram matrix as K, "
            "or write one out: K(u, v) = (u'v + 1)^2",
        )
    definition = catalogue.KERNELS[kernel]
    defaults: dict[str, float] = {k: v for k, v in catalogue.DEFAULTS.items() if k in definition}
    rule, samples = data.get("gamma", "scale"), data.get("x")
    if "γ" in definition and isinstance(rule, str) and rule in catalogue.GAMMA_RULES:
        data.pop("gamma", None)
        if isinstance(samples, Datum) and _are_samples(samples.values):
            defaults["gamma"] = catalogue.gamma_of(rule, samples.values)
    written = {key: f"{key} = {value!r}" for key, value in defaults.items()}
    return {**written, **data, "K": definition}


def _are_samples(values: Any) -> bool:
    return bool(np.ndim(values)) and values.dtype.kind == "f" and all(values.shape)
