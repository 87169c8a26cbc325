"""The two notations that are printed, and how each spells signs, names and the user's words."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from qpdsl.render.numbers import magnitude, number_latex, number_text
from qpdsl.syntax.spellings import GREEK

SIGNS = {
    "<=": ("≤", r"\le"),
    ">=": ("≥", r"\ge"),
    "cone order": ("⪯", r"\preceq"),
    "=": ("=", "="),
    "<": ("<", "<"),
    ">": (">", ">"),
    "!=": ("≠", r"\ne"),
    "in": ("∈", r"\in"),
    "not in": ("∉", r"\notin"),
    "minus": ("−", "-"),
    "times": ("·", r" \cdot "),
    "entrywise": (" ∘ ", r" \circ "),
    "dots": ("…", r"\dots"),
    "cross": ("×", r" \times "),
    "gap": (",  ", r", \quad "),
    "colon": (": ", r"\colon "),
    "margin": ("    ", r" \qquad "),
    "space": (" ", r"\ "),
    "with": (" with ", r" \text{ with } "),
    "for": (" for ", r" \text{ for } "),
    "sum": ("Σ", r"\sum"),
    "max": ("max", r"\max"),
    "min": ("min", r"\min"),
    "reals": ("ℝ", r"\mathbb{R}"),
    "ones": ("𝟏", r"\mathbf{1}"),
    "transpose": ("$'", r"$^\top "),
    "square": ("$²", "$^2"),
    "inverse": ("$⁻¹", "$^{-1}"),
    "quotient": ("$/$", r"\frac{$}{$}"),
    "stack": ("[$]", r"\left[$\right]"),
    "set": ("{$}", r"\{$\}"),
    "abs": ("|$|", r"\lvert $ \rvert"),
    "sqrt": ("√($)", r"\sqrt{$}"),
    "floor": ("⌊$⌋", r"\lfloor $ \rfloor"),
    "ceil": ("⌈$⌉", r"\lceil $ \rceil"),
    "norm2": ("‖$‖", r"\lVert $ \rVert"),
    "norm1": ("‖$‖₁", r"\lVert $ \rVert_1"),
    "norminf": ("‖$‖_∞", r"\lVert $ \rVert_\infty"),
    "normF": ("‖$‖_F", r"\lVert $ \rVert_F"),
    "matrix": ("[$]", r"\begin{bmatrix} $ \end{bmatrix}"),
    "next column": (", ", " & "),
    "next row": ("; ", r" \\ "),
    "word": ("$", r"\mathrm{$}"),
    "star": ("$^*", "$^*"),
    "plus": ("$^+", "$^+"),
    "minus mark": ("$^−", "$^-"),
    "hat": ("$\N{COMBINING CIRCUMFLEX ACCENT}", r"\hat{$}"),
    "bar": ("$\N{COMBINING MACRON}", r"\bar{$}"),
    "tilde": ("$\N{COMBINING TILDE}", r"\tilde{$}"),
}
"""Each sign in text and in LaTeX. A `$` stands for an operand."""

MARKS = {name: name for name in ("star", "plus", "hat", "bar", "tilde")} | {"minus": "minus mark"}
VULGAR = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾"}
LATEX_FUNCTIONS = {
    *("exp", "log", "max", "min", "sin", "cos", "tan"),
    *("sinh", "cosh", "tanh", "arcsin", "arccos", "arctan"),
}
LATEX_LETTERS = {name: f"\\{name}" for name in GREEK} | {"epsilon": r"\varepsilon", "omicron": "o"}
LATEX_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {letter: rf"\ensuremath{{{LATEX_LETTERS[name]}}}" for name, letter in GREEK.items()}
)
NUMBERED = re.compile(r"([^\W\d_]+)((?:0|[1-9]\d*)(?:_\d+)*)")
TALL = re.compile(r"\\(sum|frac|begin)")


@dataclass(frozen=True, eq=False, repr=False)
class Notation:
    latex: bool

    def sign(self, name: str, *operands: str) -> str:
        """A row of SIGNS, around its operands."""
        first, *rest = SIGNS[name][self.latex].split("$")
        return first + "".join(map(str.__add__, operands, rest))

    def number(self, value: Fraction | float) -> str:
        if self.latex:
            return number_latex(value)
        text = number_text(magnitude(value))
        return "−" * bool(value < 0) + VULGAR.get(text, text)

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)" if self.latex and TALL.search(text) else f"({text})"

    def script(self, mark: str, text: str) -> str:
        """A subscript or superscript, in braces unless it is one character."""
        return mark + (text if len(text) == 1 else f"{{{text}}}")

    def function(self, name: str) -> str:
        built_in = self.latex and name in LATEX_FUNCTIONS
        return f"\\{name}" if built_in else self.sign("word", name)

    def words(self, text: str) -> str:
        """The user's own words, on one line, with nothing in them that LaTeX would obey."""
        line = one_line(text)
        return rf"\text{{{line.translate(LATEX_ESCAPES)}}}" if self.latex else line

    def symbol(self, name: str) -> str:
        """A name as it stands on paper: `ξ^*` for `xi_star`, and in LaTeX `x_1` for `x1`."""
        stem, _, suffix = name.rpartition("_")
        if stem and suffix in MARKS and is_letter(stem):
            return self.sign(MARKS[suffix], self.symbol(stem))
        if name in GREEK:
            return (LATEX_LETTERS if self.latex else GREEK)[name]
        if (numbered := NUMBERED.fullmatch(name)) and is_letter(numbered[1]):
            digits = numbered[2].replace("_", ",")
            lowered = self.latex or "," in digits
            return self.symbol(numbered[1]) + (self.script("_", digits) if lowered else digits)
        if is_letter(stem) and suffix.isalpha():
            word = self.symbol(suffix) if suffix in GREEK else self.sign("word", suffix)
            return self.symbol(stem) + (f"_{{{word}}}" if self.latex else f"_{word}")
        if len(name) == 1 and name.isalpha():
            return name
        return self.sign("word", one_line(name).translate(LATEX_ESCAPES) if self.latex else name)


TEXT, LATEX = Notation(latex=False), Notation(latex=True)


def is_letter(name: str) -> bool:
    return name in GREEK or (len(name) == 1 and name.isalpha())


def one_line(text: str) -> str:
    """The text with each run of spaces, line ends and control characters made one space."""
    visible = (" " if unicodedata.category(char) == "Cc" else char for char in text)
    return " ".join("".join(visible).split())
