"""What holds for any text."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction
from math import prod

import pytest

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.ir import tree
from qpdsl.syntax.parser import parse_statement
from qpdsl.syntax.spellings import MACROS, PHRASES, SIGNS
from tests.syntax.sketch import statement
from tests.syntax.test_documents import ENCYCLOPEDIA, NOTES, PAPER
from tests.syntax.test_refusals import REFUSED

POINT = {1: Fraction(3, 7), 2: Fraction(-5, 2), 3: Fraction(11, 3)}
FORMS = [
    (lambda a, b: a + b, ["({} + {})", "({}+{})", r"\left({} + {}\right)", "（{}＋{}）"]),
    (lambda a, b: a - b, ["({} - {})", "({} − {})", r"\bigl[{} - {}\bigr]"]),
    (lambda a, b: a * b, ["({}*{})", "({} · {})", r"({} \times {})", r"(({})\,({}))"]),
    (lambda a, b: -(a**2) + b, ["(-({})^2 + {})", "(−({})² + {})", "(-({})**2+{})"]),
    (lambda a, b: a / 4 - b, [r"(\frac{{{}}}{{4}} - {})", "({}/4 - {})", "(¼({}) - {})"]),
    (lambda a, b: abs(a) + b, ["(|({})| + {})", r"(\left|({})\right| + {})"]),
]


def random_expression(rng, depth):
    """A text in mixed notations, and its value at POINT."""
    if not depth:
        j, whole, tenths = rng.randint(1, 3), rng.randint(0, 30), rng.randint(1, 9)
        variable = rng.choice([f"x_{j}", f"x_{{{j}}}", f"𝑥{'₁₂₃'[j - 1]}", rf"\mathbf{{x}}_{j}"])
        number = f"{whole}{rng.choice(['.', '{,}'])}{tenths}"
        return rng.choice([(variable, POINT[j]), (number, whole + Fraction(tenths, 10))])
    operation, spellings = rng.choice(FORMS)
    (left, a), (right, b) = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(spellings).format(left, right), operation(a, b)


def value(node):
    match node:
        case tree.Number():
            return node.value
        case tree.Subscript(tree.Name("x"), (index,)):
            return POINT[index.value]
        case tree.Group(_, (item,)):
            return value(item)
        case tree.Power():
            return value(node.base) ** value(node.exponent)
        case tree.Construct("frac", (above, below)):
            return value(above) / value(below)
        case tree.Construct("abs", (item,)):
            return abs(value(item))
        case tree.Product():
            factors = zip(("", *node.joints), map(value, node.factors), strict=True)
            return prod(1 / factor if joint == "/" else factor for joint, factor in factors)
    return sum(sign * value(term) for sign, term in zip(node.signs, node.terms, strict=True))


def test_a_random_expression_keeps_its_value():
    rng = random.Random(0)
    for _ in range(400):
        text, expected = random_expression(rng, 4)
        assert value(parse_statement(Source(f"min {text}")).objective.body) == expected, text


def test_a_damaged_statement_is_read_or_refused_at_a_place_in_it():
    rng = random.Random(0)
    seeds = [
        PAPER,
        NOTES,
        ENCYCLOPEDIA,
        *(text for text in REFUSED.values() if "\\a\\a" not in text),
    ]
    pieces = [*SIGNS, *MACROS, *map(" ".join, PHRASES), *"{}()[]|,:.\n _^*$-" * 20]
    for _ in range(2500):
        parts = re.findall(r"(?s)\\?[a-zA-Z]+|.", rng.choice(seeds))
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(parts))
            parts[start : start + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 2))
        text, span = "".join(parts), None
        try:
            parse_statement(Source(text))
        except QpdslError as error:
            span = error.span
        assert span is None or 0 <= span[0] <= span[1] <= len(text), text


@pytest.mark.parametrize("separator", [" + ", "\n + "])
def test_a_long_sum_is_flat(separator):
    text = "min " + separator.join(f"2 x{j}" for j in range(5000))
    assert len(parse_statement(Source(text)).objective.body.terms) == 5000


def test_threads_do_not_disturb_one_another():
    def read(n):
        with suppress(QpdslError):
            statement(f"min ({n}")
        return statement(rf"\min \frac{{x}}{{{n}}} \\ x \ge {n}")

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(read, range(200)))
    assert results == [f"min frac<x, {n}> | x >= {n}" for n in range(200)]
