"""The `*` that marks a symbol, as in `ξ*`, told from the `*` that multiplies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from qpdsl.syntax.tokens import OPERAND_STARTS, Token, at, base_of, holds


def is_mark(symbol: Token, after: Token, beyond: Token) -> bool:
    """A star that touches a symbol multiplies only if a factor follows. `K*(u, v)` is a kernel."""
    if after.means("GROUP", "(") and not after.space:
        if symbol.text in ("K", "k"):
            return sum(token.type == "_COMMA" for token in after.inner) == 1
        return symbol.text in ("phi", "Phi") and not holds(after.inner, "SIGN", "NUMBER")
    if after.type == "SIGN":
        return after.text == "+" or beyond.space > 0
    return after.type not in (*OPERAND_STARTS, "ROOT", "DOTS")


def mark_known_stars(tokens: Sequence[Token]) -> None:
    """`α_i* y_i` has a starred α if some other place surely has one."""
    stars = [*_stars(tokens)]
    known = {symbol for symbol, star, _ in stars if star.type == "MARK"}
    for symbol, star, after in stars:
        if symbol in known and after.space:
            star.type, star.text = "MARK", "star"


def _stars(tokens: Sequence[Token]) -> Iterator[tuple[str, Token, Token]]:
    for index, token in enumerate(tokens):
        yield from _stars(token.inner)
        if token.means("MARK", "star") or (token.means("JOINT", "*") and not token.space):
            base = base_of(tokens[max(0, index - 2) : index])
            if base.type == "NAME":
                yield base.text, token, at(tokens, index + 1)
