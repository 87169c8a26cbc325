"""The tables of spellings in `grammars/`, as dictionaries."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class Macro(NamedTuple):
    """A LaTeX command that stands for `body`, in which #1, #2… are its arguments."""

    arity: int
    body: str


def grammar_text(name: str) -> str:
    """A file of `grammars/`, which is inside an installed package and beside a checkout's."""
    spec = find_spec("qpdsl.grammars")
    folders = [*((spec and spec.submodule_search_locations) or ())]
    folder = Path(folders[0]) if folders else Path(__file__).parents[2] / "grammars"
    return (folder / name).read_text(encoding="utf-8")


def _rows(name: str) -> list[list[str]]:
    lines = grammar_text(name).splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ",
    "eta": "η", "theta": "θ", "iota": "ι", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν",
    "xi": "ξ", "omicron": "ο", "pi": "π", "rho": "ρ", "sigma": "σ", "tau": "τ", "upsilon": "υ",
    "phi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω", "Gamma": "Γ", "Delta": "Δ", "Theta": "Θ",
    "Lambda": "Λ", "Xi": "Ξ", "Pi": "Π", "Sigma": "Σ", "Upsilon": "Υ", "Phi": "Φ", "Psi": "Ψ",
    "Omega": "Ω",
}  # fmt: skip
"""The letter of each Greek name."""
GREEK_NAMES = {ord(letter): name for name, letter in GREEK.items()}
"""The other way round, for `str.translate`."""

_SIGN_ROWS = _rows("signs.tsv")

SIGNS: dict[str, tuple[str, str]] = {
    **{sign: ("NAME", name) for name, letter in GREEK.items() for sign in (letter, "\\" + name)},
    **{sign: (kind, text) for kind, text, signs in _SIGN_ROWS for sign in signs.split()},
}
"""The kind and meaning of each sign and LaTeX command."""

CURLY = frozenset(
    sign
    for _, _, signs in _SIGN_ROWS
    if "\\succeq" in signs or "\\preceq" in signs
    for sign in signs.split()
)
"""The inequalities that, between matrices, speak of eigenvalues and not of entries."""

PHRASES: dict[tuple[str, ...], tuple[str, str]] = {
    tuple(phrase.split()): (kind, text)
    for kind, text, phrases in _rows("words.tsv")
    for phrase in phrases.split(",")
}
"""The kind and meaning of each phrase, by its tokens in lower case."""

CONJUNCTIONS = {letter: words.split(", ") for letter, words in _rows("conjunctions.tsv")}
"""For a letter that may mean "and", the words that show its language."""

MACROS = {
    name: Macro(int(arity), body)
    for arity, body, names in _rows("macros.tsv")
    for name in names.split()
}

LOOKALIKES = {other: char for char, others in _rows("lookalikes.tsv") for other in others.split()}

CYRILLIC = str.maketrans("аеорсухіјАВЕКМНОРСТХУ", "aeopcyxijABEKMHOPCTXY")
"""Folded only in names that hold nothing else, since Russian words are made of them too."""

FUNCTIONS = frozenset(
    {"sum", "Sigma", "prod", "min", "max", "abs", "norm", "sqrt", "exp", "log", "ln", "diag", "mod"}
    | {"sin", "cos", "tan", "tanh", "floor", "ceil", "phi", "Phi"}
)
"""Names after which a bracket is an argument, and never a label."""

USUAL_INDICES = frozenset("ijk")
"""The letters that are indices even if no range says so."""

COUNTERS = USUAL_INDICES | {"t"}
"""Those with which `… = 1` more likely starts a range than a constraint."""

POSSIBLE_INDICES = frozenset("ijklmnpqrst")
