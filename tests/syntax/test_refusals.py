"""Each message of this stage, as a user sees it."""

import pytest

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.characters import MAX_CHARACTERS
from tests.syntax.sketch import statement

REFUSED = {
    "empty": "  # nothing\n",
    "no direction": "z = 2x + y\nx <= 1",
    "both directions": "z = 2x + y -> max (min)",
    "two objectives": "min x\nmax y",
    "no objective": "minimize\ns.t. x >= 1",
    "before the direction": "x + 1 minimize y",
    "decimal comma": "max 2,5x",
    "thousands comma": "min x s.t. x >= 1,000",
    "LaTeX comma": r"\min 1{,}500 x",
    "percentage": "min x s.t. x >= 5%",
    "plus or minus": "min x ± 1",
    "stray sign": "min x ? 1",
    "unprintable sign": "min x \ue000",
    "stray point": "min 1.2.3 x",
    "dash": "min x -- a remark",
    "huge number": "min 1e999999 x",
    "LP format": "Minimize\n obj: x\nSubject To\n c1: x >= 1\nEnd",
    "MPS format": "NAME a\nROWS\n N obj\nENDATA",
    "unclosed bracket": "min (x + 1\ns.t. x >= 0",
    "unopened bracket": "min x + 1)",
    "open interval": "min x s.t. x ∈ [0, 1)",
    "unclosed bar": "min |x s.t. x >= 0",
    "bars with two pairings": "min |2|x| - 1|",
    "empty brackets": "min f()",
    "invisible braces": r"\min 2{x + y}",
    "unclosed argument": r"\min \frac{1}{2",
    "missing argument": r"\min \frac{1}",
    "nested argument": r"\min \hat\bar\hat x",
    "decimal argument": r"\min \sqrt 2.5 x",
    "empty fraction": r"\min \frac{1}{}",
    "cube root": r"\min \sqrt[3]{2} x",
    "reach of a root": "min √x²",
    "empty root": "min x + √",
    "unknown command": r"\min \risk(x)",
    "endless macro": "\\def\\a{\\a\\a}\n\\min \\a",
    "broken macro": "\\newcommand{\\a}[1]{#2}\n\\min \\a x",
    "unended environment": r"\begin{align} \min x",
    "unbegun environment": r"\min x \end{align}",
    "crossed environments": r"\begin{align} \min x \end{array}",
    "cases": r"\min f \\ f = \begin{cases} 1 & x \ge 0 \end{cases}",
    "empty entry": r"\min \begin{bmatrix} 1 & \\ 2 & 3 \end{bmatrix} x",
    "inner product of one": "min ⟨x⟩",
    "relation in a norm": "min ‖x <= 1‖",
    "relation in a floor": "min ⌊x <= 1⌋",
    "missing exponent": "min x^",
    "missing right side": "min x s.t. x >=",
    "missing left side": "min x s.t. <= 1",
    "missing range": "min x s.t. x_i >= 0 for all",
    "open slice": "min x[2:]",
    "dashes or minuses": "min x\n- x + y <= 1\n- x - y <= 2",
    "label or factor": "max chairs s.t. tables <= 4 (chairs)",
    "sentence": "min x s.t. x >= 0 unless y = 1",
    "string that is not raw": "min \frac12 x",
    "binary": "PK\x03\x04\x00",
    "deep brackets": "min " + "(" * 60 + "x" + ")" * 60,
}


@pytest.mark.parametrize("case", REFUSED)
def test_message(case, snapshot):
    with pytest.raises(QpdslError) as refusal:
        statement(REFUSED[case])
    assert str(refusal.value) == snapshot


def test_text_past_the_limit_is_refused():
    with pytest.raises(QpdslError, match="the limit is 20,000,000"):
        statement(" " * (MAX_CHARACTERS + 1))


@pytest.mark.parametrize(
    "body",
    [
        "x" + "'" * 2000,
        "x" + "_1" * 2000,
        "x^{" * 2000 + "2" + "}" * 2000,
        "\\mathbf{" * 200 + "x" + "}" * 200,
        "(" * 30 + "x" + ")''" * 30,
    ],
    ids=["primes", "subscripts", "exponents", "commands", "brackets and primes"],
)
def test_every_kind_of_nesting_is_limited(body):
    with pytest.raises(QpdslError, match="nested more than 50 deep"):
        statement("min " + body)
