"""A kernel machine of one or two features: its boundary or its curve, and its support vectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from qpdsl.formats.data import label_text
from qpdsl.render.numbers import number_text
from qpdsl.render.pictures import canvas
from qpdsl.render.pictures.canvas import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY

COLOURS = (ORANGE, BLUE, GREEN, PURPLE, RED, SKY, GREY)
MARKERS = "o^sDvP"
SHADE = 0.16
GRID_POINTS = 300
PADDING = 0.15
WIDENINGS = 5
"""How often the view may grow to take in the whole of a ball."""
CROWD = 400
"""Beyond this many points, markers shrink."""


class Points(NamedTuple):
    x: Any
    y: Any = None
    """Classes or targets, if they are known."""


class Portrait(NamedTuple):
    """What there is to draw, in the units of the data."""

    kind: Literal["margin", "region", "vote", "regression"]
    title: str
    names: Sequence[str]
    """Of the features, and then of the target."""
    function: Callable[[Any], Any]
    """The decision or the prediction. For a vote, the position of the winning class."""
    support: Points
    samples: Points | None = None
    classes: Sequence[Any] = ()
    tube: float | None = None


def machine_picture(portrait: Portrait, axes: Axes | None = None) -> Figure:
    """Draws on a new figure, or on the axes."""
    own = axes is None
    axes = axes or canvas.new_figure(7.4, 5.2).add_subplot()
    shown = portrait.samples or portrait.support
    everything = np.vstack([shown.x, portrait.support.x])
    low, high = everything.min(axis=0), everything.max(axis=0)
    spans = np.where(high > low, high - low, 1.0)
    size = 26 * min(1.0, CROWD / len(shown.x)) ** 0.7
    if len(low) == 1:
        _curve(axes, portrait, np.linspace(low - spans / 25, high + spans / 25, 2 * GRID_POINTS))
        _samples_on_curve(axes, portrait, shown, size)
    else:
        grid = _view(portrait, low, high, spans)
        if portrait.kind == "regression":
            _surface(axes, portrait, grid, shown, size)
        else:
            _regions(axes, portrait, grid)
            _samples_by_class(axes, portrait, shown, size)
        _rings(axes, portrait.support.x, size)
    names = list(map(canvas.short, portrait.names))
    axes.set(xlabel=names[0], ylabel=names[1], title=portrait.title)
    handles = [*axes.get_legend_handles_labels()[0]]
    figure = axes.get_figure(root=True)
    assert figure is not None
    if own:
        figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    else:
        axes.legend(handles=handles, fontsize="x-small", framealpha=0.8)
    return canvas.as_text(figure)


def _view(portrait: Portrait, low: Any, high: Any, spans: Any) -> tuple[Any, Any, Any]:
    """A grid over the points and the function on it, wide enough to close a closed boundary."""
    grids = []
    for step in range(WIDENINGS):
        padding = 2**step * PADDING * spans
        u, v = np.meshgrid(*np.linspace(low - padding, high + padding, GRID_POINTS).T)
        values = portrait.function(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)
        grids.append((u, v, values))
        if portrait.kind != "region" or max(values[[0, -1]].max(), values[:, [0, -1]].max()) < 0:
            return grids[-1]
    return grids[0]


def _regions(axes: Axes, portrait: Portrait, grid: tuple[Any, Any, Any]) -> None:
    u, v, values = grid
    if portrait.kind == "vote":
        colours = [colour for colour, _ in zip(cycle(COLOURS), portrait.classes, strict=False)]
        shades = ListedColormap(colours)
        extent = u.min(), u.max(), v.min(), v.max()
        style: dict[str, Any] = {"aspect": "auto", "origin": "lower", "interpolation": "nearest"}
        axes.imshow(
            values, shades, vmin=0, vmax=len(colours) - 1, alpha=SHADE, extent=extent, **style
        )
        for k in np.unique(values):
            _level(axes, (u, v, (values == k) - 0.5), [0], None, "solid")
        axes.plot([], [], color=INK, label="boundary")
        return
    reach = np.abs(values).max() + 1
    outside = ORANGE if len(portrait.classes) else "white"
    axes.contourf(u, v, values, [-reach, 0, reach], colors=[outside, BLUE], alpha=SHADE)
    _level(axes, grid, [0], "boundary", "solid")
    if portrait.kind == "margin":
        _level(axes, grid, [-1, 1], "margins, at ±1", "dashed")


def _level(axes: Axes, grid: Any, levels: list[int], label: str | None, style: Any) -> None:
    if crossed := [level for level in levels if grid[2].min() < level < grid[2].max()]:
        width = 1.5 if style == "solid" else 0.9
        axes.contour(*grid, crossed, colors=INK, linestyles=style, linewidths=width)
        axes.plot([], [], color=INK, linestyle=style, linewidth=width, label=label)


def _samples_by_class(axes: Axes, portrait: Portrait, shown: Points, size: float) -> None:
    if shown.y is None:
        _dots(axes, shown.x, size, BLUE if portrait.samples else GREY)
        return
    labels = np.array(list(map(label_text, shown.y.tolist())))
    names = dict.fromkeys([*map(label_text, portrait.classes), *np.unique(labels).tolist()])
    for name, colour, marker in zip(names, cycle(COLOURS), cycle(MARKERS), strict=False):
        # A legend leaves out a label that starts with an underscore.
        label = f" {canvas.short(name)}"
        _dots(axes, shown.x[labels == name], size, colour, marker=marker, label=label)


def _surface(axes: Axes, portrait: Portrait, grid: Any, shown: Points, size: float) -> None:
    every = np.r_[grid[2].ravel(), () if shown.y is None else shown.y]
    levels = MaxNLocator(16).tick_values(every.min(), every.max())
    filled = axes.contourf(*grid, levels, cmap="viridis")
    axes.figure.colorbar(filled, ax=axes, label=canvas.short(portrait.names[2]))
    if shown.y is not None:
        style = {"edgecolors": "white", "linewidths": 0.6, "label": "samples, by their target"}
        _dots(axes, shown.x, size, shown.y, cmap=filled.cmap, norm=filled.norm, **style)


def _curve(axes: Axes, portrait: Portrait, grid: Any) -> None:
    values = portrait.function(grid)
    axes.plot(grid, values, color=INK, label="prediction")
    if tube := portrait.tube:
        label = f"tube, at ±{number_text(tube, 3)}"
        walls = values - tube, values + tube
        axes.fill_between(grid.ravel(), *walls, color=BLUE, alpha=SHADE, linewidth=0, label=label)


def _samples_on_curve(axes: Axes, portrait: Portrait, shown: Points, size: float) -> None:
    if shown.y is not None:
        _dots(axes, np.column_stack(shown), size, BLUE)
    support = portrait.support
    if support.y is not None:
        _rings(axes, np.column_stack(support), size)
    elif len(support.x):
        heights, frame = np.full(len(support.x), 0.02), axes.get_xaxis_transform()
        axes.plot(support.x, heights, "|", color=INK, transform=frame, label="support vectors")


def _rings(axes: Axes, points: Any, size: float) -> None:
    if len(points):
        label = f"support vectors ({len(points):,})"
        _dots(axes, points, 3.4 * size, "none", edgecolors=INK, linewidths=0.7, label=label)


def _dots(axes: Axes, points: Any, size: float, colour: Any, **style: Any) -> None:
    axes.scatter(points[:, 0], points[:, 1], size, colour, **{"linewidths": 0, **style})
