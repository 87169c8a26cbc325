"""What half-planes leave of a rectangle."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.render.pictures.plane import Array

SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
MAX_CUTS = 400
"""The deepest cuts are made first, and later ones take off less than the eye can see."""
MARGIN = 1e-13
"""Each half-plane gets this share of the rectangle more, so that two opposite ones leave a line."""


class Window(NamedTuple):
    low: Array
    high: Array

    @property
    def size(self) -> Array:
        return self.high - self.low

    def at(self, shares: Array) -> Array:
        """The points that stand in the window as these do in the unit square."""
        return self.low + shares * self.size

    def mesh(self, side: int) -> Array:
        steps = np.linspace(0, 1, side)
        return self.at(np.stack(np.meshgrid(steps, steps), axis=-1))


class Polygon(NamedTuple):
    corners: Array
    """Anticlockwise. There are none if nothing is left."""
    cuts: list[int]
    """The rows that shaped it. If it is empty, they alone make it so."""


def polygon(rows: Array, window: Window) -> Polygon:
    """The points of the window at which a x + b y + c ≤ 0 for each row (a, b, c)."""
    normals, constants = rows[:, :2] * window.size, rows[:, :2] @ window.low + rows[:, 2]
    lengths = np.hypot(*normals.T)
    lengths[lengths == 0] = 1
    normals, constants = normals / lengths[:, None], constants / lengths - MARGIN
    corners, cuts, left = SQUARE, list[int](), np.arange(len(rows))
    while len(corners) and len(cuts) < MAX_CUTS:
        depths = (normals[left] @ corners.T).max(axis=1) + constants[left]
        if not (cutting := depths > MARGIN).any():
            break
        cuts.append(row := int(left[depths.argmax()]))
        corners, left = clipped(corners, corners @ normals[row] + constants[row]), left[cutting]
    return Polygon(window.at(corners), cuts)


def clipped(corners: Array, excess: Array) -> Array:
    """Sutherland and Hodgman's step: keep the corners inside, and add where an edge crosses."""
    following, next_excess = np.roll(corners, -1, axis=0), np.roll(excess, -1)
    inside, crossing = excess <= 0, (excess <= 0) != (next_excess <= 0)
    shares = np.divide(excess, excess - next_excess, out=np.zeros_like(excess), where=crossing)
    crossings = corners + shares[:, None] * (following - corners)
    return np.stack([corners, crossings], axis=1)[np.column_stack([inside, crossing])]


def thinness(corners: Array, window: Window) -> float:
    """About the width of a polygon at its narrowest, as a share of the window."""
    shares = (corners - corners.mean(axis=0)) / window.size
    return float(np.ptp(shares @ np.linalg.svd(shares)[2][-1]))


def chord(row: Array, window: Window) -> Array:
    """Two points of a row's line, beyond the window, with the allowed side on their left."""
    normal, centre = row[:2] * window.size, window.at(np.full(2, 0.5))
    foot = 0.5 - normal * (row[:2] @ centre + row[2]) / (normal @ normal)
    along = np.array([-normal[1], normal[0]]) / np.hypot(*normal)
    return window.at(np.array([foot - 0.75 * along, foot + 0.75 * along]))


def crosses(rows: Array, window: Window) -> NDArray[np.bool_]:
    """Whether each row's line passes through the window."""
    excess = rows[:, :2] @ window.at(SQUARE).T + rows[:, 2:]
    return (excess.min(axis=1) < 0) & (excess.max(axis=1) > 0)
