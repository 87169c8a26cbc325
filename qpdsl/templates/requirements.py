"""What a template needs of its data, where it would otherwise solve and mean nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.wording import listed

CLASSIFIERS = ("svc", "nu-svc", "l2-nu-svc", "two-class-svdd")
INSIDE_PENALTIES = {"svdd": "C", "two-class-svdd": "C1"}
ROUNDING = 1e-12


def check_data(name: str, values: Mapping[str, Any]) -> None:
    """Refuses what can be judged from the values that are there."""
    labelled = name.removesuffix("-primal") in CLASSIFIERS
    if labelled and "y" in values:
        _check_labels(name, np.ravel(values["y"]))
    penalty = INSIDE_PENALTIES.get(name)
    if penalty and penalty in values and ("y" if labelled else "n") in values:
        inside = np.sum(values["y"] == 1) if labelled else values["n"]
        check_ball(penalty, float(values[penalty]), float(inside))


def check_ball(name: str, penalty: float, inside: float) -> None:
    """The multipliers of the samples inside a ball add up to 1 or more, each at most `penalty`."""
    if not inside:
        raise QpdslError("no sample belongs inside the ball", hint="give those the label 1")
    if penalty * inside < 1 - ROUNDING:
        raise QpdslError(
            f"{name} = {penalty:g} is too small for {inside:g} samples inside the ball: "
            "the best ball has radius 0, and the dual is infeasible",
            hint=f"the least {name} is 1/{inside:g} = {1 / inside:.6g}",
        )


def _check_labels(name: str, labels: Any) -> None:
    found = np.unique(labels)
    if not np.isin(found, (-1, 1)).all():
        shown = listed((f"{label:g}" for label in found), 5)
        raise QpdslError(
            f"the labels y of {name} must be −1 or 1, and these are {shown}",
            hint="write −1 for one class and 1 for the other; "
            "qpdsl fit and the estimators of qpdsl.svm take any labels",
        )
