"""A problem in two variables: its constraints, its region, its contours and its optimum."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withTickedStroke
from matplotlib.ticker import MaxNLocator

from qpdsl.evaluation.scope import Scope
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.standard_form import Columns, Rows
from qpdsl.render.captions import origin
from qpdsl.render.notation import TEXT
from qpdsl.render.pictures import canvas
from qpdsl.render.pictures.framing import window_of
from qpdsl.render.pictures.plane import Array, Plane, plane_of
from qpdsl.render.pictures.polygons import Window, chord, crosses, polygon
from qpdsl.render.pictures.regions import Sampled, Style, shade
from qpdsl.solving.solution import Finding, Quantity, Solution

Limits = tuple[float, float] | None
Legend = list[tuple[Artist | None, str]]

MOST_NAMED = 10
"""Of more constraints than this, or rows of one, only those that shape the region are drawn."""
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
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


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
    point = flat(solution.variables) if solution and status in ("optimal", "unbounded") else None
    planes = [plane_of(each) for each in (model, overlay and overlay.model) if each]
    marks = [each for each in (point, overlay and overlay.optimum) if each is not None]
    window = framed(planes, marks, limits)

    figure = canvas.new_figure(7.4, 4.6)
    axes, sampled = figure.add_subplot(), Sampled.of(planes[0], window)
    axes.set(xlim=(window.low[0], window.high[0]), ylim=(window.low[1], window.high[1]))
    axes.set_box_aspect(1)
    legend: Legend = [(shade(axes, sampled, STATED, "feasible"), "feasible")]
    legend += constraints(axes, sampled)
    best = solution.objective if solution and status == "optimal" else None
    legend.append((contours(axes, sampled, best), "contours of the objective"))
    if solution and point is not None:
        legend.append(optimum(axes, point) if best is not None else way_out(axes, solution, window))
    if overlay:
        legend += overlaid(axes, overlay, Sampled.of(planes[1], window))

    names = variable_names(model)
    axes.set(xlabel=names[0], ylabel=names[1])
    axes.set_title(TITLES.get(status) or optimum_title(model, solution), fontsize=11)
    shown = zip(*((sample, text) for sample, text in legend if sample), strict=True)
    axes.legend(*shown, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, fontsize=9)
    return canvas.as_text(figure)


def flat(quantities: dict[str, Quantity]) -> Array:
    return np.concatenate([np.ravel(each.values) for each in quantities.values()]).astype(float)


def framed(planes: Sequence[Plane], marks: list[Array], limits: Sequence[Limits]) -> Window:
    chosen = zip(limits, np.transpose(window_of(planes, marks)), strict=True)
    return Window(*np.array([given or found for given, found in chosen], float).T)


def typeset(text: str) -> str:
    """x₁ for x1. Unicode does this without matplotlib's TeX, which users' words must not reach."""
    return re.sub(
        r"(?<=[^\W\d_])(?<![^\W\d_]{2})(?<!\de)\d+", lambda m: m[0].translate(LOWERED), text
    )


def variable_names(model: Model) -> list[str]:
    scope, names = Scope(model), list[str]()
    for variable in model.variables:
        labels = model.labels.get(variable.name) or [None] * len(variable.shape)
        axes = tuple(
            given or range(scope.whole(first), scope.whole(last) + 1)
            for given, (first, last) in zip(labels, variable.shape, strict=True)
        )
        columns = Columns(typeset(TEXT.symbol(variable.name)), 0, axes)
        names += (canvas.short(columns.label(k)) for k in range(columns.stop))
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


def constraints(axes: Axes, sampled: Sampled) -> Legend:
    """Each constraint's edge, with ticks on the side that it rules out."""
    plane, window = sampled.plane, sampled.window
    crowded = len(plane.lines) + len(plane.curves) > MOST_NAMED
    rows = plane.half_planes
    shaping = {tuple(sign * row) for row in rows[polygon(rows, window).cuts] for sign in (1, -1)}
    edges: dict[int, list[Array]] = defaultdict(list)
    for constraint, own in plane.lines:
        if crowded or len(own) > MOST_NAMED:
            own = own[[tuple(row) in shaping for row in own]]
        edges[id(constraint)] += (chord(row, window) for row in own[crosses(own, window)])
    for (constraint, _), excess in zip(plane.curves, sampled.excesses, strict=True):
        edges[id(constraint)] += sampled.edges(excess)
    every = {id(each.constraint): each.constraint for each in (*plane.lines, *plane.curves)}
    seen = sorted((every[k] for k in edges if edges[k]), key=lambda each: each.span or (0, 0))
    if len(seen) > MOST_NAMED:
        samples = [edge(axes, each, edges[id(each)], canvas.BLUE, "-") for each in seen]
        return [(samples[0], "constraints")]
    looks = ((colour, dashes) for dashes in cycle(("-", "-.")) for colour in canvas.COLOURS)
    return [(edge(axes, each, edges[id(each)], *next(looks)), caption(each)) for each in seen]


def caption(constraint: Constraint) -> str:
    text = typeset(origin(Rows(0, 0, None, constraint)))
    return canvas.short(f"{constraint.label}: {text}" if constraint.label else text)


def edge(
    axes: Axes, constraint: Constraint, lines: Iterable[Array], colour: str, dashes: str
) -> Artist:
    ticks = [withTickedStroke(angle=-60, spacing=7, length=0.55, linewidth=0.7)]
    for line in lines:
        effects = ticks if constraint.relation != "=" else []
        axes.plot(*line.T, dashes, color=colour, linewidth=1.4, path_effects=effects, gid="edge")
    return Line2D([], [], color=colour, linestyle=dashes, linewidth=1.4)


def contours(axes: Axes, sampled: Sampled, best: float | None) -> Artist | None:
    values = sampled.plane.objective(sampled.mesh)
    low, high = np.quantile(values, [0, 1])
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        return None
    x, y = np.moveaxis(sampled.mesh, -1, 0)
    # Levels at equal steps would all crowd into the steepest corner.
    bands = np.quantile(values, [0.02, 0.08, 0.18, 0.32, 0.48, 0.64, 0.8, 0.93, 0.99])
    if best is not None and high - best < best - low:
        bands = np.quantile(values, [0.01, 0.07, 0.2, 0.36, 0.52, 0.68, 0.82, 0.92, 0.98])
    levels = np.unique([round_between(*pair) for pair in pairwise(bands)])
    look = {"colors": canvas.GREY, "linestyles": "solid", "linewidths": 0.6, "zorder": 1}
    axes.contour(x, y, values, levels, **look).clabel(fontsize=7, fmt=canvas.number)
    if best is not None and low < best < high:
        axes.contour(x, y, values, [best], colors=canvas.INK, linestyles="dashed", linewidths=1)
    return Line2D([], [], color=canvas.GREY, linewidth=0.6)


def round_between(low: float, high: float) -> float:
    """A number of few digits, near the middle."""
    ticks = np.asarray(MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(low, high))
    return float(ticks[abs(ticks - (low + high) / 2).argmin()])


def optimum(axes: Axes, point: Array) -> tuple[Artist, str]:
    (mark,) = axes.plot(*point, "o", color=canvas.INK, mec="white", ms=8, zorder=5, gid="optimum")
    return mark, "optimum"


def way_out(axes: Axes, solution: Solution, window: Window) -> tuple[Artist | None, str]:
    """An arrow from a feasible point. Where the way out is a curve, no arrow would follow it."""
    direction, start = flat(solution.direction), flat(solution.variables)
    if solution.outcome.curved or not direction.any():
        return None, ""
    end = start + 0.2 * direction / np.hypot(*(direction / window.size))
    arrow = {"arrowstyle": "-|>", "color": canvas.INK, "linewidth": 1.6, "shrinkA": 0}
    axes.annotate("", tuple(end), tuple(start), arrowprops=arrow, annotation_clip=False, zorder=5)
    return Line2D([], [], color=canvas.INK, marker=">", linestyle=""), "a way to improve for ever"


def overlaid(axes: Axes, overlay: Overlay, sampled: Sampled) -> Legend:
    sample, name = shade(axes, sampled, BY_HAND, "by hand"), overlay.name
    nothing = (Line2D([], [], linestyle=""), f"nothing here is feasible {name}")
    legend: Legend = [(sample, f"feasible {name}") if sample else nothing]
    if overlay.optimum is not None:
        look = {"mfc": "none", "mec": canvas.RED, "mew": 1.6, "ms": 12, "zorder": 5}
        (mark,) = axes.plot(*overlay.optimum, "o", gid="optimum by hand", **look)
        legend.append((mark, f"optimum {name}"))
    return legend
