"""Random QPs as different people would type them. It shares nothing with the printer."""

from fractions import Fraction

import numpy as np

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

HABITS = {
    "plain": {
        "variable": ["x{}", "x_{}", "x[{}]", "x({})", "x_{{{}}}"],
        "square": ["{}^2", "{}**2", "{0}*{0}"],
        "fraction": ["{}/{}", "({}/{})"],
        "times": [" ", "*", " * "],
        "minus": ["-"],
        "<=": ["<="],
        ">=": [">="],
        "=": ["=", "=="],
        "min": ["min", "minimize", "Minimise", "MIN"],
        "max": ["max", "maximize", "Maximise"],
        "s.t.": ["\ns.t. ", " subject to ", "\nsubject to:\n", " such that "],
        "next": [", ", "; ", "\n", " and "],
    },
    "unicode": {
        "variable": ["x{}", "x{lowered}", "𝑥{lowered}", "x_{}"],
        "square": ["{}²", "{}^2"],
        "fraction": ["{}/{}", "({}/{})"],
        "times": [" ", "·", " × "],
        "minus": ["−", "–", "-"],
        "<=": ["≤", "⩽", "≦"],
        ">=": ["≥", "⩾", "≧"],
        "=": ["=", "＝"],
        "min": ["min", "minimise"],
        "max": ["max", "maximise"],
        "s.t.": ["\ns.t. ", "\nsubject to\n"],
        "next": [", ", "\n", "；"],
    },
    "latex": {
        "variable": ["x_{}", "x_{{{}}}", "{{x}}_{{{}}}", r"\mathit{{x}}_{}"],
        "square": ["{}^2", "{}^{{2}}", r"\left({}\right)^2"],
        "fraction": [r"\frac{{{}}}{{{}}}", r"\tfrac{{{}}}{{{}}}", r"\dfrac{{{}}}{{{}}}"],
        "times": [" ", r" \cdot ", r"\,", r" \times "],
        "minus": ["-"],
        "<=": [r"\le ", r"\leq ", r"&\leqslant "],
        ">=": [r"\ge ", r"\geq ", r"&\geqslant "],
        "=": ["=", "&="],
        "min": [r"\min", r"\text{minimize}\quad", r"\operatorname{minimize}"],
        "max": [r"\max", r"\mbox{maximize}\;"],
        "s.t.": [r" \\ \text{s.t.} \quad ", "\\\\\n\\text{subject to } & "],
        "next": [r" \\ ", "\\\\\n& ", r", \quad "],
    },
}
MIRRORED = {"<=": ">=", ">=": "<=", "=": "="}


class Typist:
    def __init__(self, notation, rng):
        self.habits, self.rng = HABITS[notation], rng

    def pick(self, habit):
        return self.rng.choice(self.habits[habit])

    def space(self):
        return self.rng.choice(["", " ", " ", "  "])

    def number(self, value):
        if value.denominator == 1:
            return str(value)
        if 100 % value.denominator == 0 and self.rng.random() < 0.5:
            return str(float(value))
        return self.pick("fraction").format(value.numerator, value.denominator)

    def variable(self, k):
        return self.pick("variable").format(k + 1, lowered=str(k + 1).translate(SUBSCRIPTS))

    def term(self, size, columns):
        factors = [self.variable(k) for k in self.rng.sample(columns, len(columns))]
        if len(columns) == 2 and columns[0] == columns[1]:
            factors = [self.pick("square").format(factors[0])]
        if size != 1 or not factors:
            factors.insert(0, self.number(size))
        return self.pick("times").join(factors)

    def total(self, terms):
        """A sum of (coefficient, columns) pairs, in any order."""
        text = ""
        for value, columns in self.rng.sample(terms, len(terms)):
            sign = self.pick("minus") if value < 0 else "+" * bool(text)
            space = self.space() * bool(text)
            text += space + sign + space + self.term(abs(value), columns)
        return text or "0"

    def relation(self, row, operator, bound):
        """Terms change sides at random, and the sides change places."""
        terms = [(value, [k]) for k, value in enumerate(row) if value] + [(-bound, [])] * bool(
            bound
        )
        moved = [self.rng.random() < (0.25 if columns else 0.9) for _, columns in terms]
        left = self.total([term for term, m in zip(terms, moved, strict=True) if not m])
        right = self.total([(-v, c) for (v, c), m in zip(terms, moved, strict=True) if m])
        if operator != "=" and self.rng.random() < 0.5:
            left, operator, right = right, MIRRORED[operator], left
        return left + self.space() + self.pick(operator) + self.space() + right


def random_problem(notation, rng):
    """A statement, and its P, q, G, h, A, b, sign and offset."""
    n, typist = rng.randint(2, 5), Typist(notation, rng)

    def number(zeros=0.0):
        value = Fraction(
            rng.choice([-1, 1]) * rng.randint(1, 12), rng.choice([1, 1, 1, 2, 3, 4, 5])
        )
        return value * (rng.random() >= zeros)

    def rows(count):
        # The first two columns are never zero, so that no row is empty.
        found = [[number(0.3 * (k > 1)) for k in range(n)] for _ in range(count)]
        return np.array(found, dtype=object).reshape(count, n), [number(0.2) for _ in range(count)]

    P = np.zeros((n, n), dtype=object)
    for i in range(n):
        for j in range(i + 1):
            P[i, j] = P[j, i] = number(0.4 * (i != j))
    q, offset, sign = [number(0.2) for _ in range(n)], number(0.5), rng.choice([1, -1])
    (G, h), (A, b) = rows(rng.randint(1, 4)), rows(rng.randint(0, 2))

    terms = [(P[i, j] / (2 if i == j else 1), [i, j]) for i in range(n) for j in range(i + 1)]
    terms += [(value, [k]) for k, value in enumerate(q)]
    terms = [(sign * value, columns) for value, columns in terms] + [(offset, [])]
    kinds = rng.sample(["<="] * len(h) + ["="] * len(b), len(h) + len(b))
    pending = {"<=": zip(G, h, strict=True), "=": zip(A, b, strict=True)}
    lines = [
        typist.relation(row, kind, bound) for kind in kinds for row, bound in [next(pending[kind])]
    ]
    text = (
        typist.pick("min" if sign > 0 else "max") + " " + typist.total([t for t in terms if t[0]])
    )
    text += typist.pick("s.t.") + typist.pick("next").join(lines)
    return text, [np.array(block, dtype=float) for block in (P, q, G, h, A, b)], sign, float(offset)
