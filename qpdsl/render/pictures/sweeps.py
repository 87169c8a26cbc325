"""The curves of a sweep: the objective and the optimum against a parameter."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import Columns
from qpdsl.render.notation import TEXT
from qpdsl.render.pictures import canvas
from qpdsl.render.reports.result_data import Settings, named_values
from qpdsl.resolve.given import data_key
from qpdsl.solving.solution import Finding, Quantity, Solution

MOST_PANELS, MOST_NAMED, MOST_CURVES, MOST_DOTS = 4, 10, 300, 40


class Run(NamedTuple):
    setting: Mapping[str, Any]
    status: str
    values: dict[str, Quantity]
    """The parameters and, where there is an optimum, all that it gives."""


def sweep_picture(
    settings: Settings, findings: Sequence[Finding], against: str | None, show: Sequence[str]
) -> Figure:
    """The first parameter runs along each curve, and any others tell the curves apart."""
    runs = list(map(run_of, settings, findings))
    swept, *others = settings[0]
    runs.sort(key=lambda run: run.setting[swept])
    known = {name: each for run in runs for name, each in run.values.items()}
    solved = any(run.status == "optimal" for run in runs)
    across = found(against, known) if against and solved else swept
    if known[across].axes:
        raise QpdslError(f"{against} is an array, and the horizontal axis needs one number")
    panels = [[found(name, known)] for name in show if solved] or usual_panels(known, settings[0])
    families: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        label = (f"{TEXT.symbol(name)} = {canvas.number(run.setting[name])}" for name in others)
        families[", ".join(label)].append(run)

    figure = canvas.new_figure(6.8, 1.9 * len(panels) + 1.3)
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, names in zip(column, panels, strict=True):
        curves(axes, families, across, names)
        if across in settings[0]:
            failures(axes, runs, across)
        axes.set_ylabel(canvas.short(", ".join(map(TEXT.symbol, names))))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8", linewidth=0.6)
        if samples := [line for line in axes.lines if line.get_gid() == "named"]:
            labels = [canvas.short(str(line.get_label())) for line in samples]
            place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
            axes.legend(samples, labels, frameon=False, fontsize=9, **place)
    if is_geometric([float(each[across]) for each in settings if across in each]):
        column[-1].set_xscale("log")
    column[-1].set_xlabel(TEXT.symbol(across))
    figure.align_ylabels()
    return canvas.as_text(figure)


def run_of(setting: Mapping[str, Any], finding: Finding) -> Run:
    if any(np.ndim(value) or isinstance(value, str) for value in setting.values()):
        raise QpdslError("only a sweep over numbers can be drawn")
    values = {name: Quantity(float(value)) for name, value in setting.items()}
    if not isinstance(finding, Solution):
        return Run(setting, "nonconvex", values)
    if finding.outcome.status == "optimal":
        values |= {"objective": Quantity(finding.objective)} | named_values(finding)
    return Run(setting, finding.outcome.status, values)


def found(name: str, known: Mapping[str, Quantity]) -> str:
    for each in known:
        if data_key(each) == data_key(name):
            return each
    raise QpdslError(f"the sweep has no {name} to draw", hint=f"it has {', '.join(known)}")


def usual_panels(known: Mapping[str, Quantity], swept: Mapping[str, Any]) -> list[list[str]]:
    """The objective, the numbers together, and each array by itself."""
    names = [name for name in known if name not in swept and name != "objective"]
    numbers = [name for name in names if not known[name].axes]
    arrays = [[name] for name in names if known[name].axes]
    return [panel for panel in (["objective"], *arrays, numbers) if panel][:MOST_PANELS]


def curves(axes: Axes, families: Mapping[str, list[Run]], across: str, names: list[str]) -> None:
    lines: dict[str, np.ndarray[Any, Any]] = {}
    for family, runs in families.items():
        for k, run in enumerate(runs):
            for name in (name for name in names if name in run.values and across in run.values):
                values, labels = run.values[name]
                entries = Columns(TEXT.symbol(name), 0, labels)
                for entry, value in enumerate(np.ravel(values)[:MOST_CURVES]):
                    own = canvas.lowered(entries.label(entry)) if labels or len(names) > 1 else ""
                    label = ", ".join(filter(None, (own, family)))
                    # A run without an optimum stays NaN, and leaves a gap in the curve.
                    if label not in lines:
                        lines[label] = np.full((len(runs), 2), np.nan)
                    lines[label][k] = run.values[across].values, value
    axes.set_prop_cycle(color=[*canvas.COLOURS, canvas.RED, canvas.INK, canvas.GREY, "#8c6d31"])
    for label, points in list(lines.items())[:MOST_CURVES]:
        look: dict[str, Any] = {"marker": "o" if len(points) <= MOST_DOTS else "", "markersize": 3}
        if len(lines) > MOST_NAMED:
            look = {"color": canvas.BLUE, "linewidth": 0.6, "alpha": 0.6}
        named = label and len(lines) <= MOST_NAMED
        axes.plot(*points.T, label=label, gid="named" if named else None, **look)
    if len(lines) >= MOST_CURVES:
        axes.set_title(f"the first {MOST_CURVES} curves", fontsize=9, loc="right")


def failures(axes: Axes, runs: Sequence[Run], across: str) -> None:
    """Marks along the foot of a panel, where there is no optimum."""
    statuses = sorted({run.status for run in runs} - {"optimal"})
    for status, marker in zip(statuses, "x+12", strict=False):
        places = [run.values[across].values for run in runs if run.status == status]
        look: dict[str, Any] = {
            "color": canvas.RED,
            "transform": axes.get_xaxis_transform(),
            "gid": "named",
        }
        axes.plot(places, [0.04] * len(places), marker, label=status, **look)


def is_geometric(values: Sequence[float]) -> bool:
    """Whether values are more evenly spread on a logarithmic axis, as 0.1, 1, 10 and 100 are."""
    steps = np.unique([value for value in values if math.isfinite(value)])
    if len(steps) < 3 or steps[0] <= 0 or steps[-1] < 30 * steps[0]:
        return False
    return bool(unevenness(np.log(steps)) < unevenness(steps))


def unevenness(places: np.ndarray[Any, Any]) -> float:
    return float(np.diff(places).max() / np.ptp(places))
