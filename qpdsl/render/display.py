r"""LaTeX for a notebook, where MathJax or KaTeX sets it.

They disagree on escapes inside `\text`: MathJax shows the backslash of `\_`, and KaTeX refuses a
bare `_`. Both read these characters alike as mathematics, so there they are put.
"""

from __future__ import annotations

import re

ESCAPE = re.compile(r"(\\ensuremath\{[^{}]*\}|\\text[a-z]+\{\}|\\[#$%&_{}])")
WORDS = re.compile(rf"\\text\{{(?P<words>(?:{ESCAPE.pattern}|[^\\{{}}])*)\}}")
SIGNS = {
    r"\textbackslash{}": r"\backslash",
    r"\textasciicircum{}": r"\hat{\ }",
    r"\textasciitilde{}": r"\sim",
    # An exported notebook has the formula in its HTML as it stands, where < would open a tag.
    r"\textless{}": r"\lt",
    r"\textgreater{}": r"\gt",
    r"\textbar{}": "|",
}


def displayed(latex: str) -> str:
    """What `_repr_latex_` returns for a formula."""
    outside = WORDS.sub(lambda found: words(found["words"]), latex)
    return f"$${ESCAPE.sub(lambda found: sign(found[0]), outside)}$$"


def words(escaped: str) -> str:
    parts = ESCAPE.split(escaped)
    if len(parts) == 1:
        return rf"\text{{{escaped}}}"
    pieces = (
        f"{{{part}}}" if k % 2 else rf"\text{{{part}}}" for k, part in enumerate(parts) if part
    )
    return f"{{{''.join(pieces)}}}"


def sign(escape: str) -> str:
    return f"{{{SIGNS[escape]}}}" if escape in SIGNS else escape.removeprefix(r"\ensuremath")
