"""Random texts whose values are worked out as they are written, by none of the package's code."""

import operator
import re
from typing import NamedTuple

import numpy as np

from tests.fuzz.inputs import Input

SUM, PRODUCT, POWER, ATOM = range(4)
"""How tightly a formula holds together."""


class Formula(NamedTuple):
    text: str
    binding: int
    at: object
    """From the values of the indices to its own."""


class Form(NamedTuple):
    """A way to make a formula from others. A part is its kind, and how tightly it must bind."""

    spellings: list
    binding: int
    operation: object
    parts: str


def constant(text, value, binding=ATOM):
    return Formula(text, binding, lambda _: value)


def bracketed(formula, binding):
    return formula.text if formula.binding >= binding else f"({formula.text})"


def applied(rng, form, part_of_kind):
    kinds = [(part[:-1], "spwa".index(part[-1])) for part in form.parts.split()]
    parts = [part_of_kind(kind) for kind, _ in kinds]
    texts = [bracketed(part, binding) for part, (_, binding) in zip(parts, kinds, strict=True)]
    text = rng.choice(form.spellings).format(*texts)
    return Formula(text, form.binding, lambda at: form.operation(*(part.at(at) for part in parts)))


def linear(kind):
    """The forms that every kind has. The last letter of a part is s, p, w or a, for its binding."""
    return [
        Form(["{} + {}", "{}+{}"], SUM, operator.add, f"{kind}s {kind}p"),
        Form(["{} - {}", "{} − {}", "{}-{}"], SUM, operator.sub, f"{kind}s {kind}p"),
        Form(["-{}"], SUM, operator.neg, f"{kind}p"),
        Form(["{}*{}", "{} * {}", r"{} \cdot {}"], PRODUCT, operator.mul, f"Cp {kind}w"),
        Form(["2{}", "2 {}"], PRODUCT, lambda a: 2 * a, f"{kind}a"),
        Form(["{}/4", r"\frac{{{}}}{{4}}", "¼({})"], PRODUCT, lambda a: a / 4, f"{kind}p"),
        Form(["({})", r"\left({}\right)"], ATOM, lambda a: a, f"{kind}s"),
    ]


def product(parts):
    return Form(["{}*{}", "{} {}"], PRODUCT, np.dot, parts)


def inner(left, right):
    spellings = ["{}'{}", "{}^T {}", r"{}^\top {}", "⟨{}, {}⟩", "dot({}, {})", "{}ᵀ{}"]
    return Form(spellings, PRODUCT, np.dot, f"{left}a {right}a")


def total(kind):
    return Form(["sum({})", "1'({})"], PRODUCT, np.sum, f"{kind}s")


def absolute(kind):
    return Form(["|({})|", "abs({})", r"\left|{}\right|"], ATOM, abs, f"{kind}s")


def square(kind):
    return Form(["{}^2", "{}²", "{}**2", "{}^{{2}}"], POWER, np.square, f"{kind}a")


def norm(script, order, power=1):
    spellings = ["‖{}‖" + script, r"\|{}\|" + script, "||({})||" + script]
    return Form(spellings, POWER, lambda v: np.linalg.norm(v, order) ** power, "As")


def greater(kind):
    return Form(["max({}, {})", r"\max\{{{}, {}\}}"], ATOM, max, f"{kind}s {kind}s")


# Scalars are Constant, Linear, Quadratic or Kinked; Vectors are constant or Affine; Matrices.
FORMS = {
    "C": [*linear("C"), inner("V", "V"), total("V"), absolute("C"), square("C"), greater("C")],
    "L": [*linear("L"), inner("V", "A"), inner("A", "V"), total("A"), product("Cp La")],
    "Q": [*linear("Q"), square("L"), product("Lp La"), inner("A", "A"), norm("^2", 2, 2)],
    "K": [
        *(absolute("L"), greater("L"), greater("K"), square("L")),
        *(norm("_1", 1), norm("", 2), norm("_∞", np.inf), norm("_2^2", 2, 2)),
        Form(["{} + {}"], SUM, operator.add, "Ks Kp"),
        Form(["{} - {}"], SUM, operator.sub, "Ks Lp"),
        Form(["({})_+", "pos({})"], POWER, lambda a: max(a, 0), "Ls"),
    ],
    "V": [*linear("V"), product("Mp Va"), Form(["diag({})"], ATOM, np.diag, "Ms")],
    "A": [
        *(*linear("A"), product("Mp Aa"), Form(["{} + {}"], SUM, operator.add, "As Vp")),
        Form(["{} ∘ {}", "{} .* {}", "diag({}) {}"], PRODUCT, operator.mul, "Va Aa"),
    ],
    "M": [
        *(*linear("M"), product("Mp Ma"), Form(["diag({})"], ATOM, np.diag, "Vs")),
        Form(["{}'", "{}^T", "{}.T"], POWER, np.transpose, "Ma"),
        Form(["{} {}'"], PRODUCT, np.outer, "Va Va"),
        Form(["{}^2"], POWER, lambda m: m @ m, "Ma"),
    ],
}

DATA = {
    "p": 1.5,
    "c": np.array([2.0, -1, 3]),
    "d": np.array([0.5, 4, -2]),
    "B": np.array([[1.0, 2, 0], [-1, 3, 4], [2, 0, -5]]),
}
POINT = {"s": 0.7, "t": -1.3, "x": np.array([0.3, -0.9, 1.7]), "z": np.array([-1.1, 0.4, 2.3])}
VALUES = DATA | POINT
NAMES = {"C": "p", "L": "st", "Q": "st", "K": "st", "V": "cd", "A": "xz", "M": "B"}
ARRAYS = {"C": "cdB", "L": "xz", "Q": "xz", "K": "xz", "V": "B"}
GLUED = {"L": ["ps", "pt"], "A": ["Bx", "Bz", "px"]}
"""Products that are written as one word."""
NUMBERS = {"1": 1, "2": 2, "3": 3, "0.5": 0.5, "12": 12, "1e-1": 0.1, "0": 0, "½": 0.5}

RANGES = {
    "_{{{i}=1}}^3": lambda at: [1, 2, 3],
    "_{{{i}=2}}^{{3}}": lambda at: [2, 3],
    "_{{{i} ∈ {{1, 3}}}}": lambda at: [1, 3],
    "_{{1 ≤ {i} < 3}}": lambda at: [1, 2],
    "_{{{i}=1..3: c_{i} > 0}}": lambda at: [1, 3],
}
INNER_RANGES = {
    "_{{{i}=1}}^{{{j}}}": lambda j: range(1, j + 1),
    "_{{{i}={j}+1}}^3": lambda j: range(j + 1, 4),
    "_{{{i}=1, {i} ≠ {j}}}^3": lambda j: {1, 2, 3} - {j},
}


def formula(rng, kind, depth, indices=""):
    if depth <= 0 or rng.random() < 0.15:
        return leaf(rng, kind, indices)
    if len(indices) < 3 and kind in "CLQKA" and rng.random() < 0.25:
        return summed(rng, kind, depth, indices)
    return applied(rng, rng.choice(FORMS[kind]), lambda k: formula(rng, k, depth - 1, indices))


def leaf(rng, kind, indices):
    if kind == "C" and rng.random() < 0.4:
        return constant(*rng.choice(list(NUMBERS.items())), POWER)
    if kind in GLUED and rng.random() < 0.25:
        left, right = rng.choice(GLUED[kind])
        return constant(left + right, np.dot(VALUES[left], VALUES[right]), PRODUCT)
    if kind not in ARRAYS or rng.random() < (0.2 if indices and kind != "V" else 0.6):
        return constant(name := rng.choice(NAMES[kind]), VALUES[name])
    array = VALUES[name := rng.choice(ARRAYS[kind])]
    places = [subscript(rng, indices) for _ in range(array.ndim - (kind == "V"))]
    spelling = rng.choice(["{}_{{{}}}", "{}_{{{}}}", "{}[{}]"])
    text = spelling.format(name, ",".join(place.text for place in places))
    return Formula(text, ATOM, lambda at: array[tuple(place.at(at) - 1 for place in places)])


def subscript(rng, indices):
    if not indices or rng.random() < 0.15:
        return constant(str(k := rng.randint(1, 3)), k)
    i = rng.choice(indices)
    if rng.random() < 0.2:
        return Formula(f"4-{i}", SUM, lambda at: 4 - at[i])
    return Formula(i, ATOM, lambda at: at[i])


def summed(rng, kind, depth, indices):
    i, j = "ijk"[len(indices)], indices[-1:]
    limits, points = rng.choice(list((RANGES | INNER_RANGES if j else RANGES).items()))
    body = formula(rng, kind, depth - 1, indices + i)
    sign = rng.choice(["sum", "Σ", "∑", r"\sum"]) + limits.format(i=i, j=j)

    def value(at):
        zero = 0 * body.at(at | {i: 1})
        return sum((body.at(at | {i: k}) for k in points(at.get(j))), zero)

    return Formula(f"{sign} {bracketed(body, PRODUCT)}", SUM, value)


EQUATION_NUMBER = re.compile(r"(?:^|(?<= )(?=\S+$))(?:\\left)?\(([\d.]+)(?:\\right)?\)")
"""At either end of a line, a number in brackets is rightly taken for the line's own."""


class Meaning(NamedTuple):
    """At `point`: the objective, and each constraint's lesser side minus its greater."""

    point: dict
    objective: float
    excesses: np.ndarray


def meant_statement(rng):
    objective = formula(rng, rng.choice("QQKL"), rng.randint(1, 4))
    lines, excesses = ["x ∈ R^3, z ∈ R^3"], [[]]
    for _ in range(rng.randint(0, 3)):
        kinds, i = rng.choice(["LC", "LL", "AV", "AC", "KL"]), rng.choice(["", "i"])
        low, high = (formula(rng, kind, rng.randint(0, 3), i) for kind in kinds)
        relation = rng.choice(["{0} <= {1}", "{1} ≥ {0}", "{0} = {1}"][: 2 + (kinds != "KL")])
        domain = rng.choice([", i = 1..3", " for i = 1, …, 3", " ∀ i ∈ {1, 2, 3}"]) if i else ""
        # An index that nothing uses is dropped, so each line uses its own.
        line = relation.format(low.text, high.text + " + 0 c_i" * bool(i)) + domain
        lines.append(EQUATION_NUMBER.sub(r"(\1 + 0)", line))
        excesses += [np.ravel(low.at({i: k}) - high.at({i: k})) for k in (1, 2, 3)[: 3 if i else 1]]
    text = f"min_{{s,t,x,z}} {objective.text}\ns.t. " + "\n".join(lines)
    return Input(text, DATA, Meaning(POINT, objective.at({}), np.concatenate(excesses)))
