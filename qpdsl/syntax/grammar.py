"""Running the grammar over tokens, and saying what is wrong where it stops."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark import Lark, UnexpectedToken
from lark.lexer import Lexer

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.builder import Builder
from qpdsl.syntax.spellings import grammar_text
from qpdsl.syntax.tokens import (
    EDGE,
    INFIXES,
    MAX_NESTING,
    OPERAND_ENDS,
    OPERAND_STARTS,
    PAIRS,
    POSTFIXES,
    Token,
    too_deep,
)

_JOINTS = [Token("JOINT", joint, 0, 0) for joint in ("", " ", " ", " ")]
"""What two operands side by side imply, by the space between them."""

_OPERATORS = frozenset({*INFIXES, "_TO"})
_WORDS = frozenset({"PROSE", "FILLER", "COPULA", "OVER", "HEADING"})
_STRAYS = {
    "%": "write a percentage as a fraction, such as 0.05; a comment needs a space before its %",
    **dict.fromkeys(("±", "∓", "\\pm", "\\mp"), "write the two cases as two constraints"),
    **dict.fromkeys(("≈", "\\approx"), "write = or an inequality"),
    **dict.fromkeys(("⊗", "\\otimes"), "give the Kronecker product as data"),
    **dict.fromkeys(("∫", "\\int"), "write a sum over a grid of points"),
    **dict.fromkeys(("\\setminus", "∖"), "write a condition, as in: i in I with i != j"),
    "\\underline": "give the symbol a name of its own, such as x_min",
    '"': "close the quotation on the same line",
    "\ufffd": "a character was lost when the text was copied; type it again",
}


class _NoLexer(Lexer):
    """The tokens are fed to the parser, so lark need not build a lexer."""

    def __init__(self, terminals: Any) -> None:
        pass

    def lex(self, *state: Any) -> Iterator[Any]:
        return iter(())


def build_parser(**options: Any) -> Lark:
    return Lark(
        grammar_text("statement.lark"),
        parser="lalr",
        lexer=_NoLexer,
        start=["statement", "lines"],
        transformer=Builder(),
        **options,
    )


@cache
def _parser() -> Lark:
    return build_parser(cache=_tables_file() or False)


def _tables_file() -> str | None:
    """Where lark may keep its tables, which take longer to build than a small command to run.

    Lark's own default is the shared temporary folder, where another user could plant the file.
    It rebuilds tables that are stale or damaged, and carries on if it cannot write them.
    """
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "qpdsl")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError):
        return None
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        return None
    return str(folder / f"grammar-lark-{lark.__version__}-{sys.implementation.cache_tag}")


def run_grammar(tokens: Sequence[Token], start: str, text: str) -> Any:
    """What the builder makes of the rule `start`."""
    terminals: list[Any] = []
    _flatten(tokens, terminals)
    parser = _parser().parse_interactive(start=start)
    feed, index = parser.parser_state.feed_token, 0
    try:
        for index, terminal in enumerate(terminals):  # noqa: B007
            feed(terminal)
    except UnexpectedToken:
        before = next((t for t in reversed(terminals[:index]) if t.end > t.start), EDGE)
        raise _misplaced(terminals[index], before, text) from None
    return parser.feed_eof()


def _flatten(tokens: Sequence[Token], out: list[Token]) -> int:
    """Opens the pairs and writes the joints out. Returns how deeply the tokens nest."""
    deepest = depth = 0
    last = EDGE
    for token in tokens:
        kind = token.type
        if kind in OPERAND_STARTS:
            depth = 0
            if last.type in OPERAND_ENDS:
                out.append(_JOINTS[token.space])
        elif kind == "SIGN" and last.type == "SIGN" and _are_two_signs(last, token):
            out[-1] = last = last.recast("SIGN", "+" if last.text == token.text else "-")
            continue
        out.append(token)
        last = token
        if kind in PAIRS:
            depth = max(depth, _flatten(token.inner, out)) + 1
            out.append(Token("CLOSE", "", token.end - 1, token.end))
        elif kind in POSTFIXES:
            depth += 1
        if depth > deepest:
            deepest = depth
            if depth > MAX_NESTING:
                raise too_deep(token)
    return deepest


def _are_two_signs(first: Token, second: Token) -> bool:
    """`x + -2y` and `x - -2y`, but not the dash `--`."""
    return first.text != second.text or second.space > 0


def _misplaced(token: Token, before: Token, text: str) -> QpdslError:
    def quoted(token: Token) -> str:
        written = text[token.start : token.end].partition("\n")[0][:40]
        return f'"{written}"' if "'" in written else f"'{written}'"

    if token.type == "STRAY":
        if token.text[0] == "\\" and token.text[1:].isalpha():
            hint = _STRAYS.get(token.text, "write it out, or define it with \\newcommand")
            return QpdslError(f"the command {token.text} is not known", token.span, hint)
        shown = quoted(token) if token.text.isprintable() else f"U+{ord(token.text[-1]):04X}"
        return QpdslError(f"{shown} has no meaning here", token.span, _STRAYS.get(token.text))
    if token.type in _WORDS:
        return QpdslError(
            f"{quoted(token)} reads as part of a sentence",
            token.span,
            "say it as a formula, or put # before a remark",
        )
    if before.type in _OPERATORS:
        return QpdslError(f"something is missing after {quoted(before)}", before.span)
    if before.type not in (*OPERAND_ENDS, "CLOSE") and token.type in _OPERATORS | POSTFIXES:
        return QpdslError(f"something is missing before {quoted(token)}", token.span)
    place = token if token.end > token.start else before
    return QpdslError(f"{quoted(place)} cannot stand here", place.span)
