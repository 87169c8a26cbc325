"""Text that looks like a statement and means something else."""

from __future__ import annotations

import re
from collections.abc import Iterable

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.syntax.tokens import Token

_LP_SECTION = re.compile(r"(?im)^[ \t]*(bounds?|end|generals?|binary|binaries)[ \t]*$")
_MPS_SECTION = re.compile(r"(?m)^[ \t]*(ENDATA)[ \t]*$")
_LOOP = re.compile(r"(?im)^[ \t]*for\b")


def refuse_solver_formats(text: str) -> None:
    """Their variables are non-negative unless bounded, and a statement's are free."""
    loops = len(_LOOP.findall(text))
    sections = [*_LP_SECTION.finditer(text)]
    ends = [section for section in sections if section[1].lower() == "end"]
    found = [section for section in sections if section[1].lower() != "end"] + ends[loops:]
    for name, matches in (("MPS", [*_MPS_SECTION.finditer(text)]), ("LP", found)):
        if matches:
            raise QpdslError(
                f"this is {name} format, whose variables are non-negative by default",
                matches[0].span(1),
                f"save it in a file whose name ends in .{name.lower()}, and give that file; "
                "or, if it is a statement, drop this line",
            )


def refuse_garbled_words(tokens: Iterable[Token]) -> None:
    """Russian or Chinese that was decoded as Western text would pass for the names of variables."""
    for token in tokens:
        if token.type == "NAME" and re.search("[À-ÿ]{3}", token.text):
            hint = "the file may be in another encoding: save it in UTF-8"
            raise QpdslError("this word is garbled", token.span, hint)


def not_continuous(span: Span) -> QpdslError:
    hint = "variables are continuous: bound them by relations, or by an interval such as [0, 1]"
    return QpdslError("integer and other discrete restrictions are not convex", span, hint)
