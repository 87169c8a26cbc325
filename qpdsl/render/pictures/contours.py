"""The objective's contours, at round values and labelled where there is room."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from qpdsl.render.pictures import canvas
from qpdsl.render.pictures.plane import Array
from qpdsl.render.pictures.regions import Sampled

SHARES = np.array([0.01, 0.06, 0.16, 0.3, 0.46, 0.62, 0.78, 0.9, 0.98])
"""Of the window, below each bound of the bands in which a bowl gets one contour each."""


def contours(axes: Axes, sampled: Sampled, best: float | None) -> Artist | None:
    """The one through the optimum is dashed."""
    values = sampled.plane.objective(sampled.mesh)
    low, high = values.min(), values.max()
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        return None
    x, y = np.moveaxis(sampled.mesh, -1, 0)
    levels = [level for level in levels_of(values) if low < level < high]
    if best is not None and len(levels) > 1:
        levels = [level for level in levels if abs(level - best) > np.diff(levels).min() / 3]
    look: dict[str, Any] = {
        "colors": canvas.GREY,
        "linestyles": "solid",
        "linewidths": 0.6,
        "zorder": 1,
    }
    drawn = axes.contour(x, y, values, levels, **look)
    if places := label_places(axes, sampled, values, levels):
        # Enough digits to tell neighbours apart.
        digits = int(np.log10(max(abs(low), abs(high)) / (high - low))) + canvas.DIGITS
        drawn.clabel(
            fontsize=7.5,
            fmt=lambda level: canvas.number(level, digits),
            manual=[(a, b) for a, b in places],
        )
    if best is not None and low < best < high:
        axes.contour(x, y, values, [best], colors=canvas.INK, linestyles="dashed", linewidths=1)
    return Line2D([], [], color=canvas.GREY, linewidth=0.6)


def levels_of(values: Array) -> Array:
    """Equal steps, but for a bowl or a dome, where those would crowd into the steepest corner."""
    height = (np.median(values) - values.min()) / np.ptp(values)
    if 0.4 < height < 0.6:
        return round_values(values.min(), values.max(), 10)
    bands = np.quantile(values, SHARES if height < 0.5 else 1 - SHARES[::-1])
    choices = ((round_values(*band, 2), np.mean(band)) for band in pairwise(bands))
    return np.unique([each[abs(each - middle).argmin()] for each, middle in choices])


def round_values(low: float, high: float, steps: int) -> Array:
    return np.asarray(MaxNLocator(steps, steps=[1, 2, 5, 10]).tick_values(low, high))


def label_places(axes: Axes, sampled: Sampled, values: Array, levels: list[float]) -> list[Array]:
    """On each contour, the point that is farthest from the frame, the edges and other labels."""
    window, generator, places = sampled.window, sampled.contours(values), list[Array]()
    drawn = [np.asarray(line.get_xydata()) for line in axes.lines]
    lines = [np.linspace(line[0], line[1], 60) if len(line) == 2 else line[::8] for line in drawn]
    taken = np.vstack([window.low, *lines])
    for level in levels:
        points = np.vstack([np.empty((0, 2)), *generator.lines(level)])[::4]
        frame = np.minimum(points - window.low, window.high - points) / window.size
        gaps = np.linalg.norm((points[:, None] - taken) / window.size, axis=2)
        room = np.minimum(frame.min(axis=1), np.nanmin(gaps, axis=1))
        if room.max(initial=0) > 0.035:
            places.append(points[room.argmax()])
            taken = np.vstack([taken, places[-1]])
    return places
