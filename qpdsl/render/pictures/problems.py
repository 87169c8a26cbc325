"""A problem in two variables: its constraints, its region, its contours and its optimum."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from qpdsl.evaluation.scope import Scope
from qpdsl.ir.model import Model
from qpdsl.ir.standard_form import Columns
from qpdsl.render.notation import TEXT
from qpdsl.render.pictures import canvas
from qpdsl.render.pictures.contours import contours
from qpdsl.render.pictures.edges import Legend, constraints
from qpdsl.render.pictures.framing import window_of
from qpdsl.render.pictures.plane import Array, Plane, plane_of
from qpdsl.render.pictures.polygons import Window
from qpdsl.render.pictures.regions import Sampled, Style, inner_point, shade
from qpdsl.solving.solution import Finding, Quantity, Solution

Limits = tuple[float, float] | None

LETTER_INCHES = 0.075
STATED = Style(
    {"facecolor": "#cfe4f3", "zorder": 0.5},
    {"color": "#8fc0e3", "linewidth": 7, "zorder": 0.5},
)
BY_HAND = Style(
    {"facecolor": "none", "edgecolor": (canvas.RED, 0.55), "hatch": "///", "zorder": 0.7},
    {"color": canvas.RED, "linewidth": 2.5, "linestyle": ":", "zorder": 2.5},
)
TITLES = {
    "infeasible": "Infeasible: no point meets all the constraints",
    "unbounded": "Unbounded: the objective improves for ever",
    "nonconvex": "Nonconvex: no optimum is claimed",
    "failed": "No solver found an optimum",
}


class Overlay(NamedTuple):
    """Hand-made matrices as a model, with its variables in the statement's order."""

    model: Model
    optimum: Array | None
    name: str


def problem_picture(
    model: Model, finding: Finding, overlay: Overlay | None, limits: tuple[Limits, Limits]
) -> Figure:
    solution = finding if isinstance(finding, Solution) else None
    status = solution.outcome.status if solution else "nonconvex"
    point = flat(solution.variables) if solution and status == "optimal" else None
    planes = [plane_of(each) for each in (model, overlay and overlay.model) if each]
    marks = [each for each in (point, overlay and overlay.optimum) if each is not None]
    window = framed(planes, marks, limits)

    figure = canvas.new_figure(7.4, 4.7)
    axes, sampled = figure.add_subplot(), Sampled.of(planes[0], window)
    axes.set(xlim=(window.low[0], window.high[0]), ylim=(window.low[1], window.high[1]))
    axes.set_box_aspect(1)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    legend: Legend = [(shade(axes, sampled, STATED, "feasible"), "feasible")]
    legend += constraints(axes, sampled)
    best = solution.objective if solution else None
    legend.append((contours(axes, sampled, best), "contours of the objective"))
    if point is not None:
        legend.append(optimum(axes, point))
    elif solution and status == "unbounded":
        legend.append(way_out(axes, solution, sampled))
    if overlay:
        legend += overlaid(axes, overlay, Sampled.of(planes[1], window))

    names = variable_names(model)
    axes.set(xlabel=names[0], ylabel=names[1])
    axes.set_title(TITLES.get(status) or optimum_title(model, solution), fontsize=11)
    shown = [(sample, text) for sample, text in legend if sample]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
    axes.legend([s for s, _ in shown], [t for _, t in shown], frameon=False, fontsize=9, **place)
    figure.set_figwidth(5.6 + LETTER_INCHES * max((len(text) for _, text in shown), default=0))
    return canvas.as_text(figure)


def flat(quantities: dict[str, Quantity]) -> Array:
    return np.concatenate([np.ravel(each.values) for each in quantities.values()]).astype(float)


def framed(planes: Sequence[Plane], marks: list[Array], limits: Sequence[Limits]) -> Window:
    chosen = zip(limits, np.transpose(window_of(planes, marks)), strict=True)
    return Window(*np.array([given or found for given, found in chosen], float).T)


def variable_names(model: Model) -> list[str]:
    scope, names = Scope(model), list[str]()
    for variable in model.variables:
        labels = model.labels.get(variable.name) or [None] * len(variable.shape)
        axes = tuple(
            given or range(scope.whole(first), scope.whole(last) + 1)
            for given, (first, last) in zip(labels, variable.shape, strict=True)
        )
        columns = Columns(TEXT.symbol(variable.name), 0, axes)
        names += (canvas.short(canvas.lowered(columns.label(k))) for k in range(columns.stop))
    return names


def optimum_title(model: Model, solution: Solution | None) -> str:
    assert solution and solution.objective is not None
    exact = solution.exact
    values = solution.by_variable(exact.x) if exact else solution.variables
    place = [value for each in values.values() for value in np.ravel(each.values)]
    value, x, y = (
        canvas.number(each) for each in (exact.objective if exact else solution.objective, *place)
    )
    return f"{model.sense.title()}imum {value} at ({x}, {y})"


def optimum(axes: Axes, point: Array) -> tuple[Artist, str]:
    (mark,) = axes.plot(*point, "o", color=canvas.INK, mec="white", ms=8, zorder=5, gid="optimum")
    return mark, "optimum"


def way_out(axes: Axes, solution: Solution, sampled: Sampled) -> tuple[Artist | None, str]:
    """An arrow from a feasible point. Where the way out is a curve, no arrow would follow it."""
    direction, start = flat(solution.direction), inner_point(sampled)
    if solution.outcome.curved or not direction.any() or start is None:
        return None, ""
    end = start + 0.18 * direction / np.hypot(*(direction / sampled.window.size))
    arrow = {"arrowstyle": "-|>", "color": canvas.INK, "linewidth": 1.6, "shrinkA": 0}
    axes.annotate("", tuple(end), tuple(start), arrowprops=arrow, annotation_clip=False, zorder=5)
    return Line2D([], [], color=canvas.INK, marker=">", linestyle=""), "a way to improve for ever"


def overlaid(axes: Axes, overlay: Overlay, sampled: Sampled) -> Legend:
    sample, name = shade(axes, sampled, BY_HAND, "by hand"), overlay.name
    nothing = (Line2D([], [], linestyle=""), f"nothing here is feasible {name}")
    legend: Legend = [(sample, f"feasible {name}") if sample else nothing]
    if overlay.optimum is not None:
        look: dict[str, Any] = {"mfc": "none", "mec": canvas.RED, "mew": 1.6, "ms": 12, "zorder": 5}
        (mark,) = axes.plot(*overlay.optimum, "o", gid="optimum by hand", **look)
        legend.append((mark, f"optimum {name}"))
    return legend
