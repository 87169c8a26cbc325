"""Primes that make a second name and transpose nothing: `x_{t'}`, and `K(x, x')`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from qpdsl.syntax.tokens import BREAKS, Token, at, back

_INDICES = frozenset("ijklmnst")


def without_primed_names(tokens: Sequence[Token]) -> list[Token]:
    """t' becomes t2 throughout, and the x' of `(x, x')` becomes x2 for the rest of its line."""
    return _renamed(tokens, set(_primed_indices(tokens)), ())


def _primed_indices(tokens: Sequence[Token]) -> Iterator[str]:
    for index, token in enumerate(tokens):
        if at(tokens, index - 1).type == "UNDERSCORE":
            primed = (each.text for n, each in enumerate(token.inner) if _is_primed(token.inner, n))
            yield from _INDICES.intersection(primed)
        elif token.inner:
            yield from _primed_indices(token.inner)


def _renamed(tokens: Sequence[Token], indices: set[str], twins: tuple[str, ...]) -> list[Token]:
    """`twins` are the arguments with a primed twin. One may end a glued name, as in `x^Tx'`."""
    out: list[Token] = []
    for index, token in enumerate(tokens):
        if token.type in BREAKS:
            twins = ()
        elif token.inner:
            if _is_twin_pair(token) and at(tokens, index + 1).means("RELATION", "="):
                twins += (token.inner[0].text,)
            token.inner = _renamed(token.inner, indices, twins)
        name = back(out).text
        if (name in indices or name.endswith(twins)) and _is_primed(tokens, index - 1):
            out[-1].text, out[-1].end = name + "2", token.end
        else:
            out.append(token)
    return out


def _is_primed(tokens: Sequence[Token], index: int) -> bool:
    """The i of `x_i'` carries no prime of its own."""
    is_symbol = tokens[index].type == "NAME" and at(tokens, index - 1).type != "UNDERSCORE"
    return is_symbol and at(tokens, index + 1).type == "TRANSPOSE"


def _is_twin_pair(group: Token) -> bool:
    kinds = [token.type for token in group.inner[:5]]
    is_pair = kinds == ["NAME", "_COMMA", "NAME", "TRANSPOSE"]
    return is_pair and group.inner[0].text == group.inner[2].text
