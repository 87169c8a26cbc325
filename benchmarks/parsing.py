"""Text to tree, beside a lark grammar that knows only sums and products."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import partial

from lark import Lark

from benchmarks.timing import Comparison, python
from qpdsl.diagnostics import Source
from qpdsl.syntax.parser import parse_statement

ARITHMETIC = r"""
start: (term ("+" term)* "<=" NUMBER "\n")+
term: NUMBER CNAME
%import common (NUMBER, CNAME)
%ignore " "
"""
TERMS_IN_A_ROW = 10
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
NOTATIONS = {
    "plain text": (lambda j: f"x{j}", " <= 1\n"),
    "Unicode": (lambda j: "x" + str(j).translate(SUBSCRIPTS), " ≤ 1\n"),
    "LaTeX": (lambda j: f"x_{{{j}}}", " \\leq 1 \\\\\n"),
}


def constraints(terms: int, notation: str) -> str:
    """The same random rows in any notation."""
    variable, bound = NOTATIONS[notation]
    rng = random.Random(terms)
    return "".join(
        " + ".join(
            f"{rng.uniform(0.1, 9):.3f} {variable(rng.randint(1, terms // 20))}"
            for _ in range(TERMS_IN_A_ROW)
        )
        + bound
        for _ in range(terms // TERMS_IN_A_ROW)
    )


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    bare = Lark(ARITHMETIC, parser="lalr")
    for terms in (100 * scale, 50_000 * scale):
        peers = {"lark, plain text": partial(bare.parse, constraints(terms, "plain text"))}
        for notation in NOTATIONS:
            source = Source("min x1\n" + constraints(terms, notation))
            yield Comparison(
                f"parse {terms} terms, {notation}", partial(parse_statement, source), peers
            )
    yield Comparison(
        "start Python and parse one line",
        python(
            "-c",
            "from qpdsl.diagnostics import Source\n"
            "from qpdsl.syntax.parser import parse_statement\n"
            "parse_statement(Source('min x1 s.t. 2 x1 <= 1'))",
        ),
        {
            "lark": python(
                "-c", f"import lark\nlark.Lark({ARITHMETIC!r}, parser='lalr').parse('2 x1 <= 1\\n')"
            )
        },
    )
