"""Shading the points of a window that meet every constraint, however thin they lie."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from qpdsl.render.pictures.plane import Array, Curve, Plane
from qpdsl.render.pictures.polygons import Window, polygon, thinness

SIDE = 240
"""Contours and curved edges are found on a mesh with this many points along a side."""
THIN = 2e-3
"""A region narrower than this share of the window is drawn as a line."""


class Style(NamedTuple):
    area: dict[str, Any]
    line: dict[str, Any]


class Sampled(NamedTuple):
    """A plane in a window, with each curve's excess on the mesh."""

    plane: Plane
    window: Window
    mesh: Array
    excesses: list[Array]

    @classmethod
    def of(cls, plane: Plane, window: Window) -> Sampled:
        mesh = window.mesh(SIDE)
        return cls(plane, window, mesh, [each.excess(mesh) for each in plane.curves])

    def contours(self, values: Array) -> Any:
        x, y = np.moveaxis(self.mesh, -1, 0)
        # A bound of ∞ gives an excess of −∞, which would count as a hole in the mesh.
        finite = np.nan_to_num(values, posinf=1e300, neginf=-1e300)
        return contour_generator(x, y, finite, line_type="Separate", fill_type="OuterCode")

    def edges(self, values: Array) -> list[Array]:
        """The lines on which the values are 0, each with the negative side on its left."""
        return [line[::-1] for line in self.contours(values).lines(0.0)]


def shade(axes: Axes, sampled: Sampled, style: Style, name: str) -> Artist | None:
    """Draws the region under a name, and gives its sample for a legend if any of it is seen."""
    plane, window = sampled.plane, sampled.window
    corners = polygon(plane.half_planes, window).corners
    if not len(corners):
        return None
    equalities = [k for k, each in enumerate(plane.curves) if each.constraint.relation == "="]
    if thinness(corners, window) < THIN:
        ends = corners[np.argsort(corners[:, np.argmax(np.ptp(corners, axis=0) / window.size)])]
        tracks = [kept(np.linspace(ends[0], ends[-1], 4 * SIDE), plane.curves)]
    elif equalities:
        first, inside = equalities[0], outline(corners).contains_points
        others = plane.curves[:first] + plane.curves[first + 1 :]
        lines = sampled.edges(sampled.excesses[first])
        tracks = [np.where(inside(line)[:, None], kept(line, others), np.nan) for line in lines]
    else:
        return fill(axes, sampled, corners, style, name)
    seen = [track for track in tracks if np.isfinite(track).any()]
    for track in seen:
        axes.plot(*track.T, gid=name, solid_capstyle="round", **style.line)
        # A line of no length leaves no mark.
        points = track[np.isfinite(track[:, 0])]
        if np.ptp(points, axis=0).max() < THIN * window.size.min():
            axes.plot(*points[0], "o", markersize=9, **style.line)
    return Line2D([], [], **style.line) if seen else None


def inner_point(sampled: Sampled) -> Array | None:
    """A feasible point near the middle of what is seen of a convex region."""
    plane = sampled.plane
    corners = polygon(plane.half_planes, sampled.window).corners
    if not len(corners):
        return None
    mesh = sampled.mesh[::4, ::4].reshape(-1, 2)
    inside = np.vstack([corners.mean(axis=0), mesh[outline(corners).contains_points(mesh)]])
    points = kept(inside, plane.curves)
    return np.nanmean(points, axis=0) if np.isfinite(points).any() else None


def outline(corners: Array) -> Path:
    return Path(np.vstack([corners, corners[:1]]), closed=True)


def fill(axes: Axes, sampled: Sampled, corners: Array, style: Style, name: str) -> Artist | None:
    """Straight edges are exact. Curved ones cut the polygon as a clipping path."""
    patch = PathPatch(outline(corners), gid=name, linewidth=0, **style.area)
    axes.add_artist(patch)
    if sampled.excesses:
        worst = np.max(sampled.excesses, axis=0)
        if not outline(corners).contains_points(sampled.mesh[worst <= 0]).any():
            patch.remove()
            return None
        parts = map(Path, *sampled.contours(worst).filled(-np.inf, 0.0))
        patch.set_clip_path(Path.make_compound_path(*parts), axes.transData)
    return Patch(linewidth=0, **style.area)


def kept(track: Array, curves: Sequence[Curve]) -> Array:
    """A line's points, as NaN where a curve's constraint does not hold."""
    holds = np.ones(len(track), bool)
    for constraint, excess in curves:
        inside = excess(track) <= 0
        if constraint.relation == "=":
            # It holds between two points at which its excess has different signs.
            crossed = np.diff(inside)
            inside = np.append(crossed, False) | np.append(False, crossed)
        holds &= inside
    return np.where(holds[:, None], track, np.nan)
