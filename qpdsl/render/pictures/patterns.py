"""Where P, G and A have their non-zeros, by variable and by constraint."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from qpdsl.ir.standard_form import Matrix, Rows, StandardForm
from qpdsl.render.captions import origin
from qpdsl.render.notation import TEXT
from qpdsl.render.pictures import canvas
from qpdsl.wording import counted

WIDTH, LEAST_HEIGHT, MOST_HEIGHT = 4.2, 0.35, 4.2
"""Of a block, in inches."""
CELLS_PER_INCH = 60
"""Fewer than a screen has pixels, so that no cell is lost in drawing."""
LABEL_INCHES = 0.16
SIGNS = {"positive": canvas.BLUE, "negative": canvas.ORANGE, "both": canvas.VIOLET}


class Band(NamedTuple):
    start: int
    stop: int
    name: str


def pattern_picture(form: StandardForm) -> Figure:
    n, layout = len(form.q), form.layout
    columns = [Band(c.start, c.stop, TEXT.symbol(c.name)) for c in layout.columns]
    blocks = [
        (name, matrix, groups)
        for name, matrix, groups in (
            ("P", form.P, columns),
            ("G", form.G, layout.inequalities),
            ("A", form.A, layout.equalities),
        )
        if matrix.shape[0]
    ]
    heights = np.clip([WIDTH * m.shape[0] / n for _, m, _ in blocks], LEAST_HEIGHT, MOST_HEIGHT)
    heights = np.maximum(heights * min(1, 1.6 * MOST_HEIGHT / heights.sum()), LEAST_HEIGHT)
    figure = canvas.new_figure(WIDTH + 3.4, heights.sum() + 1.2 + 0.15 * len(blocks))
    panels = figure.subplots(len(blocks), squeeze=False, height_ratios=heights)[:, 0]
    found = set[int]()
    for axes, height, (name, matrix, groups) in zip(panels, heights, blocks, strict=True):
        cells, count = signs(matrix, int(height * CELLS_PER_INCH), int(WIDTH * CELLS_PER_INCH))
        found |= set(np.unique(cells).tolist())
        rows = matrix.shape[0]
        colours = ListedColormap(["white", *SIGNS.values()])
        look = {"vmin": 0, "vmax": 3, "aspect": "auto", "interpolation": "nearest"}
        axes.imshow(cells, colours, extent=(0, n, rows, 0), **look)
        size = f"{name}:  {rows:,} × {n:,}\n{counted(count, 'non-zero')}"
        axes.set_ylabel(size, rotation=0, ha="right", va="center", fontsize=9, labelpad=8)
        mark_bands(axes, "x", columns, n / WIDTH * 2 * LABEL_INCHES)
        mark_bands(axes, "y", groups, rows / height * LABEL_INCHES)
        axes.tick_params(length=0, labelsize=9, labelleft=False, labelright=True)
        axes.tick_params(labelbottom=False, labeltop=axes is panels[0])
    samples = [Patch(color=c, label=s) for k, (s, c) in enumerate(SIGNS.items(), 1) if k in found]
    figure.legend(handles=samples, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return canvas.as_text(figure)


def signs(matrix: Matrix, most_rows: int, most_columns: int) -> tuple[NDArray[Any], int]:
    """A cell for each patch of entries, with bit 0 if any is positive and bit 1 if any is negative.

    Also counts the non-zeros. A sparse matrix costs one pass over those, and is never made dense.
    """
    m, n = matrix.shape
    height, width = min(m, most_rows), min(n, most_columns)
    tops = np.arange(height + 1) * m // height
    cell_of = np.repeat(np.arange(width), np.diff(np.arange(width + 1) * n // width))
    cells, count = np.zeros((height, width), np.uint8), 0
    for row, top, bottom in zip(cells, tops[:-1], tops[1:], strict=True):
        for bit, has_sign in ((1, np.greater), (2, np.less)):
            if isinstance(matrix, np.ndarray):
                chosen = has_sign(matrix[top:bottom], 0)
                row[cell_of[chosen.any(axis=0)]] |= bit
            else:
                own = slice(matrix.indptr[top], matrix.indptr[bottom])
                chosen = has_sign(matrix.data[own], 0)
                row[cell_of[matrix.indices[own][chosen]]] |= bit
            count += int(np.count_nonzero(chosen))
    return cells, count


def mark_bands(axes: Axes, side: str, groups: Sequence[Band | Rows], room: float) -> None:
    """Names and rules off as many bands as there is room for, the widest first."""
    named: list[Band | Rows] = []
    for group in sorted(groups, key=lambda each: each.start - each.stop):
        middle = (group.start + group.stop) / 2
        apart = all(abs(middle - (each.start + each.stop) / 2) >= room for each in named)
        if apart and group.stop > group.start:
            named.append(group)
    names = [each.name if isinstance(each, Band) else origin(each) for each in named]
    axis, rule = (axes.xaxis, axes.axvline) if side == "x" else (axes.yaxis, axes.axhline)
    middles = [(each.start + each.stop) / 2 for each in named]
    axis.set_ticks(middles, [canvas.short(name) for name in names], parse_math=False)
    # Among more bands than can be named, rules would suggest blocks that are not there.
    for end in {end for each in named for end in each[:2]} if len(groups) < 2 * len(named) else ():
        rule(end, color=canvas.GREY, linewidth=0.5)
