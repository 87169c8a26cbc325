"""Numbers as people write them. A Fraction is printed exactly, and a float is rounded."""

from __future__ import annotations

import math
from decimal import Context, Decimal
from fractions import Fraction

DIGITS = 6
SHORT_LITERAL = 15
LONGEST_BITS, DOUBLE_DIGITS = 1100, 17
"""A longer fraction could not be read back, and is printed as finely as a double."""
PLAIN_EXPONENTS = range(-6, 12)
"""The powers of ten at which a number is written without an exponent."""


def number_text(value: Fraction | float, digits: int = DIGITS) -> str:
    """`3`, `-1/2`, `2/3`, `0.35`, `1.5e-9` or `inf`, in ASCII. `digits` applies to a float."""
    if not isinstance(value, Fraction | int):
        if not math.isfinite(value):
            return str(float(value))
        whole = abs(value) < 10**PLAIN_EXPONENTS.stop and value == round(value)
        return str(round(value)) if whole else decimal_text(Decimal(f"{value:.{digits}g}"))
    top, bottom = value.numerator, value.denominator
    if max(top.bit_length(), bottom.bit_length()) > LONGEST_BITS:
        return decimal_text(Context(prec=DOUBLE_DIGITS).divide(top, bottom))
    if bottom == 1 and top % 10:
        return str(top)
    places = bottom.bit_length()
    if 10**places % bottom or (bottom in (2, 4, 8) and abs(top) < 10):
        return f"{top}/{bottom}"
    return decimal_text(Decimal(f"{top * 10**places // bottom}e-{places}"))


def magnitude(value: Fraction | float) -> Fraction | float:
    """`abs`, with a type that a checker can follow."""
    return -value if value < 0 else value


def decimal_text(value: Decimal) -> str:
    if value.adjusted() in PLAIN_EXPONENTS or not value:
        mantissa, exponent = f"{value:f}", ""
    else:
        mantissa, exponent = f"{value:e}".partition("e")[0], f"e{value.adjusted()}"
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + exponent


def number_latex(value: Fraction | float, digits: int = DIGITS) -> str:
    r"""The same number for maths mode: `-\frac{1}{2}`, `1.5 \times 10^{-9}`, `\infty`."""
    text = number_text(value, digits)
    sign, text = "-" * text.startswith("-"), text.removeprefix("-")
    if "/" in text:
        text = r"\frac{{{}}}{{{}}}".format(*text.split("/"))
    elif "e" in text:
        text = r"{} \times 10^{{{}}}".format(*text.split("e")).removeprefix(r"1 \times ")
    return sign + {"inf": r"\infty", "nan": r"\mathrm{NaN}"}.get(text, text)


def number_code(value: Fraction | float) -> str:
    """A literal that Python and MATLAB both read as the same double: `2/3`, `0.1`, `1e-09`."""
    if isinstance(value, Fraction) and len(text := number_text(value)) <= SHORT_LITERAL:
        return text
    return repr(float(value) + 0.0).removesuffix(".0")
