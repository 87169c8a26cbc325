"""Which part of the plane to show: the corners, the curves and the optimum, and some room."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from qpdsl.render.pictures.plane import Array, Field, Plane
from qpdsl.render.pictures.polygons import Window, polygon

ROOM = 0.22
"""On each side, as a share of what must be shown."""
GAP = 300
"""What lies this many times as far out as all the rest, like a bound of 1e9, is left out."""
SQUARISH = 3
"""Axes whose ranges differ by less than this get one scale, so that a circle looks like one."""
CORNER_LINES = 40

TURNS = np.exp(2j * np.pi * np.arange(48) / 48)
RADII = 2.0 ** np.arange(-16, 30, 0.25)
STAR = np.stack([np.outer(TURNS.real, RADII), np.outer(TURNS.imag, RADII)], axis=-1)
"""Points along rays from the origin, at every scale."""


def window_of(planes: Sequence[Plane], marks: Sequence[Array]) -> Window:
    """`marks` are points that must be seen. The first of them is the centre of interest."""
    centre = marks[0] if marks else np.zeros(2)
    corners = [corner for plane in planes for corner in corners_of(plane.half_planes, centre)]
    edges = [p for plane in planes for each in plane.curves for p in edge_of(each.excess, centre)]
    found = np.array([*marks, *corners, *edges] or [centre])
    found = found[near(found[:, 0] - found[0, 0]) & near(found[:, 1] - found[0, 1])]
    found = np.vstack([found, *marks])
    bottom = bottom_of(planes[0].objective, found[0])
    reach = np.ptp(found, axis=0).max() or np.inf
    if bottom is not None and abs(bottom - found[0]).max() <= 1.5 * reach:
        found = np.vstack([found, bottom])
    middle, size = (found.min(axis=0) + found.max(axis=0)) / 2, np.ptp(found, axis=0)
    # Along an axis on which all agree, nothing gives a scale but the other axis or their place.
    spread = size > 1e-7 * np.maximum(abs(middle), 1e-5 * size.max())
    size = np.where(spread, size, size[spread].max(initial=0) or np.maximum(abs(middle), 1) * 2)
    if size.max() < SQUARISH * size.min():
        size = np.full(2, size.max())
    return Window(middle - size * (0.5 + ROOM), middle + size * (0.5 + ROOM))


def near(offsets: Array) -> NDArray[np.bool_]:
    """Whether each comes before the first wide gap in the distances."""
    distances = np.unique(abs(offsets[abs(offsets) > 1e-7]))
    gaps = distances[1:] > GAP * np.maximum(distances[:-1], 1)
    return abs(offsets) < distances[1:][gaps].min(initial=np.inf)


def corners_of(rows: Array, centre: Array) -> list[Array]:
    """The region's corners. If it has none, where its lines meet, or else come nearest."""
    rows = rows[rows[:, :2].any(axis=1)]
    if len(rows) > CORNER_LINES:
        reach = 1e3 * (np.quantile(abs(rows[:, 2]) / np.hypot(*rows[:, :2].T), 0.9) or 1)
        rows = rows[polygon(rows, Window(centre - reach, centre + reach)).cuts[-CORNER_LINES:]]
    normals, constants = rows[:, :2], rows[:, 2]
    meetings = [
        np.linalg.solve(normals[pair], -constants[pair]).astype(np.float64)
        for pair in map(list, combinations(range(len(rows)), 2))
        if abs(np.linalg.det(N := normals[pair])) > 1e-9 * abs(N[0] * N[1, ::-1]).sum()
    ]
    corners = [
        point
        for point in meetings
        if (normals @ point + constants <= 1e-9 * (abs(normals) @ abs(point) + 1e-3)).all()
    ]
    if len(np.unique(np.round(corners, 9), axis=0)) > 1:
        return corners
    distances = (normals @ centre + constants) / (normals**2).sum(axis=1)
    return corners + meetings or list(centre - normals * distances[:, None])


def edge_of(excess: Field, centre: Array) -> Array:
    """Points on a constraint's edge, where rays from the centre last cross it."""
    for _ in range(6):
        values = excess(star := centre + STAR)
        crossing = np.diff(values > 0, axis=1)
        rays = np.flatnonzero(crossing.any(axis=1))
        if len(rays) > len(STAR) // 3:
            break
        # Seen from afar a small set falls between the rays, so look again from nearer to it.
        centre = star.reshape(-1, 2)[values.argmin() if values.min() > 0 else abs(values).argmin()]
    if not len(rays):
        return np.empty((0, 2))
    last = crossing.shape[1] - 1 - crossing[rays, ::-1].argmax(axis=1)
    inner, outer = star[rays, last], star[rays, last + 1]
    for _ in range(5):
        middle = (inner + outer) / 2
        same = ((excess(middle) > 0) == (values[rays, last] > 0))[:, None]
        inner, outer = np.where(same, middle, inner), np.where(same, outer, middle)
    # A parabola's arms go on for ever.
    return inner[RADII[last] <= 3 * np.quantile(RADII[last], 0.75)]


def bottom_of(objective: Field, point: Array) -> Array | None:
    """The centre of the contours, if the objective is a quadratic that has one."""
    step = np.maximum(abs(point), 1)
    f = objective(point + step * np.moveaxis(np.mgrid[-1:2, -1:2], 0, -1))
    slope = np.array([f[2, 1] - f[0, 1], f[1, 2] - f[1, 0]]) / 2
    cross = (f[2, 2] - f[2, 0] - f[0, 2] + f[0, 0]) / 4
    hessian = np.array([[np.diff(f[:, 1], 2)[0], cross], [cross, np.diff(f[1], 2)[0]]])
    if abs(np.linalg.eigvalsh(hessian)).min() <= 1e-9 * abs(f).max():
        return None
    return point - step * np.linalg.solve(hessian, slope)
