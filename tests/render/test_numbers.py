import random
from fractions import Fraction

import pytest

from qpdsl.render.numbers import number_code, number_latex, number_text


@pytest.mark.parametrize(
    ("value", "text", "latex"),
    [
        (Fraction(-74, 9), "-74/9", r"-\frac{74}{9}"),
        (Fraction(1, 2), "1/2", r"\frac{1}{2}"),
        (Fraction(7, 20), "0.35", "0.35"),
        (Fraction(15, 10**10), "1.5e-9", r"1.5 \times 10^{-9}"),
        (2 / 3, "0.666667", "0.666667"),
        (-0.0, "0", "0"),
        (float("-inf"), "-inf", r"-\infty"),
    ],
)
def test_numbers_look_as_people_write_them(value, text, latex):
    assert (number_text(value), number_latex(value)) == (text, latex)


def test_a_fraction_is_printed_exactly_and_a_double_in_code_loses_nothing():
    rng = random.Random(0)
    for _ in range(500):
        value = Fraction(rng.randint(-999, 999), rng.randint(1, 64)) * Fraction(10) ** rng.randint(
            -20, 20
        )
        assert Fraction(number_text(value)) == value
        assert float(Fraction(number_code(value))) == float(value)
        assert float(number_code(float(value))) == float(value)
