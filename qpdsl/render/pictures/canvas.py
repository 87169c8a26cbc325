"""What all pictures share: a figure, colours, and the way to a file."""

from __future__ import annotations

import re
from fractions import Fraction
from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.text import Text

from qpdsl.formats.files import FilePath, output_suffix, writing
from qpdsl.render.numbers import number_text

SUFFIXES = (".png", ".svg", ".pdf")
DPI = 150
DIGITS = 5
LONGEST_LABEL = 48
SUBSCRIPT = re.compile(r"(?<=[^\W\d_])(?<![^\W\d_]{2})(?<!\de)(\d+|\[\d+\])")
"""The number after a lone letter, but for the exponent of 1e9."""
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY = "#cc79a7", "#56b4e9"
VIOLET, INK, GREY = "#6b4c9a", "#222222", "#8a8a8a"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, VIOLET)


class Picture(Figure):
    """A figure that pyplot does not hold: it needs no display, and no closing."""

    def _repr_png_(self) -> bytes:
        self.savefig(stream := BytesIO(), format="png")
        return stream.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """The size is in inches."""
    return Picture(figsize=(width, height), layout="constrained")


def as_text(figure: Figure) -> Figure:
    """Keeps matplotlib from reading `$…$` in the labels that the figure has so far as TeX."""
    for text in figure.findobj(Text):
        if "$" in text.get_text():
            text.set(parse_math=False, usetex=False)
    return figure


def short(label: str) -> str:
    """One line that leaves room for the picture."""
    line = " ".join(label.split())
    return line if len(line) <= LONGEST_LABEL else line[: LONGEST_LABEL - 1] + "…"


def lowered(text: str) -> str:
    """x₁ for x1 and x[1], in Unicode: users' words must not reach matplotlib's TeX."""
    return SUBSCRIPT.sub(lambda found: found[0].strip("[]").translate(LOWERED), text)


def number(value: Fraction | float, digits: int = DIGITS) -> str:
    """A short fraction as it is, and anything else to a few digits."""
    text = number_text(value, digits)
    return (text if len(text) < 9 else number_text(float(value), digits)).replace("-", "−")


def check_suffix(path: FilePath) -> None:
    output_suffix(path, SUFFIXES)


def save(figure: Figure, path: FilePath) -> None:
    check_suffix(path)
    with writing(path) as temporary:
        figure.savefig(temporary, dpi=DPI)
