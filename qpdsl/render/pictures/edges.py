"""The edge of each constraint, with ticks on the side that it rules out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withTickedStroke

from qpdsl.ir.model import Constraint
from qpdsl.ir.standard_form import Rows
from qpdsl.render.captions import origin
from qpdsl.render.pictures import canvas
from qpdsl.render.pictures.plane import Array
from qpdsl.render.pictures.polygons import chord, crosses, polygon
from qpdsl.render.pictures.regions import Sampled

Legend = list[tuple[Artist | None, str]]

MOST_NAMED = 12
"""Of more rows than this, only those that shape the region are drawn."""


def constraints(axes: Axes, sampled: Sampled) -> Legend:
    every: dict[int, Constraint] = {}
    edges: dict[int, list[Array]] = defaultdict(list)
    for constraint, line in (*straight(sampled), *curved(sampled)):
        every[id(constraint)] = constraint
        edges[id(constraint)].append(line)
    seen = sorted(every.values(), key=lambda each: each.span or (0, 0))
    if len(seen) > MOST_NAMED:
        samples = [edge(axes, each, edges[id(each)], canvas.BLUE, "-") for each in seen]
        return [(samples[0], "constraints")]
    looks = ((colour, dashes) for dashes in cycle(("-", "-.")) for colour in canvas.COLOURS)
    return [(edge(axes, each, edges[id(each)], *next(looks)), caption(each)) for each in seen]


def straight(sampled: Sampled) -> Iterator[tuple[Constraint, Array]]:
    plane, window = sampled.plane, sampled.window
    rows = plane.half_planes
    corners, cuts = polygon(rows, window)
    shaping = {tuple(sign * row) for row in rows[cuts] for sign in (1, -1)}
    crowded = sum(len(each.rows) for each in plane.lines) > MOST_NAMED
    for constraint, own in plane.lines:
        for row in own[crosses(own, window)]:
            if crowded and tuple(row) not in shaping:
                continue
            line = chord(row, window)
            if len(cuts) > MOST_NAMED and len(corners):
                # So many whole lines would hide the picture: each gets just its side of the region.
                distances = abs(corners @ row[:2] + row[2]) / np.hypot(*(row[:2] * window.size))
                line = corners[distances < 1e-9]
                line = line[np.argsort(line @ [-row[1], row[0]])]
            yield constraint, line


def curved(sampled: Sampled) -> Iterator[tuple[Constraint, Array]]:
    for (constraint, _), excess in zip(sampled.plane.curves, sampled.excesses, strict=True):
        yield from ((constraint, line) for line in sampled.edges(excess))


def caption(constraint: Constraint) -> str:
    text = canvas.lowered(origin(Rows(0, 0, None, constraint)))
    return canvas.short(f"{constraint.label}: {text}" if constraint.label else text)


def edge(
    axes: Axes, constraint: Constraint, lines: Iterable[Array], colour: str, dashes: Any
) -> Artist:
    ticks = [withTickedStroke(angle=-60, spacing=7, length=0.55, linewidth=0.7)]
    for line in lines:
        effects = ticks if constraint.relation != "=" else []
        axes.plot(*line.T, dashes, color=colour, linewidth=1.4, path_effects=effects, gid="edge")
    return Line2D([], [], color=colour, linestyle=dashes, linewidth=1.4)
