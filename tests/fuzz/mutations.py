"""Small changes to a text, of the kinds that typing and pasting make."""

import re

from qpdsl.syntax.spellings import MACROS, PHRASES, SIGNS
from tests.fuzz.inputs import Input

PIECE = re.compile(r"(?s)\\?[a-zA-Z]+|\d+\.?\d*|[<>=]=|\.\.+|.")
BRACKETED = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
TERM = re.compile(r"[^-+−=≤≥<>,;\n ][^-+−=≤≥<>,;\n]*")

SPELLINGS = [*SIGNS, *MACROS, *map(" ".join, PHRASES), *"\0\t\r\ufeff\u200b\u0301\ud800é名²₁½٣"]
NUMBERS = ["0", "0", "1", "1", "2", "3", "7", "0.5", "-1", "1/3", "1e-9", "1e9", "1e308", "1e-320"]
NUMBERS += ["inf", "nan", "999999999999", "10^10^10", "(1-1)", "00", "1.5"]
FAMILIES = [
    ["+", "-", "−", "*", "/", "·", "∘", "^", " ", "_"],
    ["<=", ">=", "=", "≤", "≥", "<", "∈", "≠"],
    [",", ";", "\n", " and ", " for ", " where ", ":", " "],
    ["i", "j", "k", "n", "1", "(i+1)", "{i-1}", "{ij}", "{j,i}"],
    ["min", "max", "sum", "Σ", "abs", "norm", "sqrt", "diag", "exp", "inv", "eye", "ones", "trace"],
]
COMMON = [each for family in FAMILIES for each in family] + [*"()[]{}|‖'…", "..", "^2", "^T"]
WRAPPINGS = ["({})", "|{}|", "‖{}‖", "‖{}‖²", "‖{}‖_1", "-{}", "({})'", "({})^2", "({})^-1", "[{}]"]
WRAPPINGS += ["sum({})", "max({}, 0)", "min({})", "Σ_i {}", "Σ_{{k=1}}^2 {}", "√({})", "({})_1"]
WRAPPINGS += ["diag({})", "[{0}; {0}]", "[{0} {0}]", "0 {}", "1/({})", "2^({})", "{0} + … + {0}"]


def mutant(rng, seeds):
    text, data, _ = rng.choice(seeds)
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 5])):
        text = rng.choice(CHANGES)(rng, text, rng.choice(seeds).text)
    if data and rng.random() < 0.1:
        forgotten = rng.choice(list(data))
        data = {name: value for name, value in data.items() if name != forgotten}
    return Input(text, data)


def replaced(rng, text, pattern, change):
    """The text with one match of the pattern, chosen at random, changed."""
    if not (matches := list(re.finditer(pattern, text))):
        return text
    found = rng.choice(matches)
    return text[: found.start()] + change(found[0]) + text[found.end() :]


def one_of(rng, pattern, text):
    return rng.choice(re.findall(pattern, text) or [""])


def dropped(rng, text, _):
    return replaced(rng, text, rng.choice([PIECE, PIECE, BRACKETED, TERM]), lambda _: "")


def doubled(rng, text, _):
    return replaced(rng, text, rng.choice([PIECE, BRACKETED, TERM, ".+\n"]), lambda old: old * 2)


def inserted(rng, text, _):
    new = rng.choice(rng.choice([SPELLINGS, COMMON, COMMON, NUMBERS]))
    return replaced(rng, text, PIECE, lambda old: old + rng.choice(["", " "]) + new)


def renumbered(rng, text, _):
    return replaced(rng, text, r"\d+\.?\d*", lambda _: rng.choice(NUMBERS))


def renamed(rng, text, _):
    letter = r"(?<![^\W\d_])[^\W\d_](?![^\W\d_])"
    return replaced(rng, text, letter, lambda _: one_of(rng, letter, text))


def exchanged(rng, text, _):
    family = rng.choice(FAMILIES)
    pattern = "|".join(re.escape(each) for each in family if each != " ")
    return replaced(rng, text, pattern, lambda _: rng.choice(family))


def wrapped(rng, text, _):
    return replaced(rng, text, rng.choice([TERM, BRACKETED, PIECE]), rng.choice(WRAPPINGS).format)


def spliced(rng, text, other):
    pattern = rng.choice([TERM, BRACKETED, ".+"])
    return replaced(rng, text, pattern, lambda _: one_of(rng, pattern, rng.choice([text, other])))


CHANGES = [dropped, doubled, inserted, renumbered, renamed, exchanged, wrapped, spliced]
