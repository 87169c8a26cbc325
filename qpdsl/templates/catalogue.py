"""The templates by name, and the kernels that can stand in them."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from qpdsl.diagnostics import QpdslError, Source

MACHINES = ("svc", "nu-svc", "l2-nu-svc", "svr", "nu-svr", "one-class", "svdd", "two-class-svdd")
NAMES = tuple(name + form for name in MACHINES for form in ("", "-primal"))

KERNELS = {
    "linear": "K(u, v) = u'v",
    "poly": "K(u, v) = (γ u'v + coef0)^degree",
    "rbf": "K(u, v) = exp(−γ ‖u − v‖²)",
    "sigmoid": "K(u, v) = tanh(γ u'v + coef0)",
}
DEFAULTS = {"degree": 3, "coef0": 0}
BLOCK_ENTRIES = 8192
GAMMA_RULES = ("scale", "auto")


def source(name: str) -> Source:
    if name not in NAMES:
        raise QpdslError(
            f"there is no template named {name}",
            hint=f"choose among {', '.join(MACHINES)}; add -primal for the primal",
        )
    return Source(Path(__file__).with_name(f"{name}.qp").read_text("utf-8"), name)


def summary(name: str) -> str:
    """The template's first line, which says what it is."""
    return source(name).text.partition("\n")[0].removeprefix("# ")


def gamma_of(rule: str, samples: Any) -> float:
    """scikit-learn's γ: 1/features for "auto", and that over the data's variance for "scale"."""
    features = math.prod(samples.shape[1:])
    if rule == "auto":
        return 1 / features
    if hasattr(samples, "nnz"):
        variance = samples.multiply(samples).mean() - samples.mean() ** 2
    else:
        # Unlike var(), this makes no copy of all the data.
        mean, step = samples.mean(), BLOCK_ENTRIES // features + 1
        blocks = (samples[k : k + step].ravel() - mean for k in range(0, len(samples), step))
        variance = sum(block @ block for block in blocks) / samples.size
    return float(1 / (features * variance)) if variance > 0 else 1.0
