"""Subscripts, superscripts, stars and roots: how far each reaches, and which are marks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.spellings import COUNTERS, GREEK
from qpdsl.syntax.stars import is_mark
from qpdsl.syntax.tokens import (
    MAX_NESTING,
    OPERAND_ENDS,
    OPERAND_STARTS,
    POSTFIXES,
    SCRIPT_SIGNS,
    TOUCHING,
    Token,
    at,
    back,
    base_of,
    holds,
    pair,
    too_deep,
)

_MARKS = {"+": "plus", "-": "minus", "*": "star", "star": "star"}
_ORTHANTS: dict[tuple[str, ...], str] = {
    ("+", "+"): "plus",
    (">=", "0"): "plus",
    ("<=", "0"): "minus",
}
_INDICES_THEN_SYMBOL = re.compile(r"([ijkt]{1,2}|[a-z])([A-Z]*[A-Za-z])")
_INDEX_THEN_SYMBOL = re.compile("[ijk][A-Zfgu-z]")
_KIND_THEN_INDEX = re.compile("[A-Z][ijkt]")
"""P_{Gi} is entry i of P_G."""
_SHORT_WORDS = frozenset({"lb", "ub", "in", "eq", "up", "lo", "ij", "ik", "jk", "it", "ijk"})
_FLATTENED = COUNTERS | {"ij"}
_FLATTENED_ENTRY = re.compile("(ij|i|j)((?:[^ij][ij])*)")
_WATCHED = frozenset({"UNDERSCORE", "CARET", "JOINT", "STOP", "ROOT", "TRANSPOSE", "MARK", "FENCE"})


def with_scripts(tokens: Sequence[Token], *, is_latex: bool) -> list[Token]:
    """Every script becomes one postfix token."""
    stack, out = list(reversed(tokens)), list[Token]()
    while stack:
        token = stack.pop()
        if token.inner:
            token.inner = with_scripts(token.inner, is_latex=is_latex)
        if token.whole and (token.text in GREEK or token.text == "sum"):
            out.append(_with_what_touches(token, stack, back(out)))
            continue
        if token.type not in _WATCHED:
            out.append(token)
            continue
        if token.type in SCRIPT_SIGNS:
            script = _script(token, stack, out, is_latex=is_latex)
            script.inner = with_scripts(script.inner, is_latex=is_latex)
            if token.type == "UNDERSCORE":
                out += script.inner if back(out).type == "KEYWORD" else _lower(script)  # ∀_i
            else:
                _raise(script, out)
        else:
            out += _postfix(token, stack, back(out))
        if len(out) > MAX_NESTING and all(t.type in POSTFIXES for t in out[:-MAX_NESTING:-1]):
            raise too_deep(token)
    return _with_roots(out) if holds(out, "ROOT") else out


def _with_what_touches(sign: Token, stack: list[Token], before: Token) -> Token:
    """`Δu` is one name, and a paste has flattened the subscripts of `Σj` and `αi`."""
    name, beyond = back(stack), back(stack, 2)
    if name.type != "NAME" or sign.type != "NAME":
        return sign
    if sign.text == "Delta":
        is_spaced = name.space > (sign.end - sign.start > 1)  # \Delta needs one space
        is_letter = name.text in GREEK or len(name.text.rstrip("0123456789")) == 1
        if is_letter and not is_spaced and before.type != "TRANSPOSE":
            return Token("NAME", sign.text + name.text, sign.start, stack.pop().end, sign.space)
    elif name.space or sign.text == "pi" or beyond.type in SCRIPT_SIGNS:
        pass
    elif sign.text in ("sum", "Sigma"):
        if name.text in _FLATTENED and beyond.type in OPERAND_STARTS:
            stack.append(name.implying("UNDERSCORE", "_"))
    elif found := _FLATTENED_ENTRY.fullmatch(name.text):
        index = replace(stack.pop(), text=found[1], end=name.start + len(found[1]))
        rest = [Token("NAME", found[2], index.end, name.end)] if found[2] else []
        stack += [*rest, index, name.implying("UNDERSCORE", "_")]
    return sign


def _script(sign: Token, stack: list[Token], before: list[Token], *, is_latex: bool) -> Token:
    """Takes what a `_` or `^` applies to off the stack."""
    first, second = back(stack), back(stack, 2)
    is_lower = sign.type == "UNDERSCORE"
    if first.type not in (*OPERAND_STARTS, "SIGN", "TRANSPOSE", "MARK") and first.text != "*":
        what = "subscript" if is_lower else "exponent"
        raise QpdslError(f"the {what} is missing", sign.span)
    inner: Sequence[Token] = [stack.pop()]
    if first.type == "ARGUMENT" and second.type == "MARK" and second.start == first.start:
        inner = [first, stack.pop()]
    elif first.type == "ARGUMENT" or (first.type == "GROUP" and is_lower):
        inner = first.inner
    elif first.type == "SIGN" and not second.space and not is_lower:
        if second.type == "NUMBER" or (second.type in OPERAND_STARTS and not is_latex):
            inner = [first, stack.pop()]
    elif is_lower and _is_lower_limit(stack, base_of(before)):
        inner = [first, stack.pop(), stack.pop()]
    elif first.type == "NAME" and not first.whole:
        if is_lower:
            length = _subscript_length(first.text, base_of(before), stack, is_latex=is_latex)
        else:
            length = _exponent_length(first.text, second, is_latex=is_latex)
        if rest := first.text[length:]:
            kind = "NUMBER" if rest.isdigit() else "NAME"
            first = replace(first, text=first.text[:length], end=first.start + length)
            stack.append(Token(kind, rest, first.end, inner[0].end))
            inner = [first]
    last = first if first.inner or not inner else inner[-1]
    return pair("SUB" if is_lower else "POWER", "", sign, inner, last)


def _is_lower_limit(stack: list[Token], base: Token) -> bool:
    """Whether `=1^` comes next, as in `sum_i=1^n`."""
    kinds = [token.type for token in stack[:-4:-1]]
    return base.means("NAME", "sum", "Sigma") and kinds == ["RELATION", "NUMBER", "CARET"]


def _subscript_length(run: str, base: Token, stack: list[Token], *, is_latex: bool) -> int:
    """`a_ix_i` is two symbols, and `u_min_k` and `cost_at_home` are one each."""
    if run in _SHORT_WORDS or run in GREEK:
        return len(run)
    if back(stack).type != "UNDERSCORE":
        is_kernel = run[1:] in ("K", "k") and holds(back(stack).inner, "_COMMA")
        return 1 if is_kernel or (is_latex and _INDEX_THEN_SYMBOL.fullmatch(run)) else len(run)
    following = back(stack, 2).text
    is_symbol = len(base.text) <= 3 or base.whole or base.text in GREEK
    is_index = len(following) <= 2 or _INDICES_THEN_SYMBOL.fullmatch(following)
    parts = _INDICES_THEN_SYMBOL.fullmatch(run)
    return len(parts[1] if parts and is_symbol and is_index else run)


def _exponent_length(run: str, after: Token, *, is_latex: bool) -> int:
    """One letter in `x^THx` and `sum_i^nx_i`, and the whole word in `x^alpha` and `sum_i^n1`."""
    is_word = run in GREEK or run in ("top", "star", "max", "min")
    if is_word or not re.fullmatch(r".\D\w*|.\d+", run):
        return len(run)
    is_glued = is_latex or run[0] in "Tt" or (after.type == "UNDERSCORE" and run[1].isalpha())
    return 1 if is_glued else len(run)


def _lower(script: Token) -> list[Token]:
    texts = tuple(token.text for token in script.inner)
    mark = _ORTHANTS.get(texts) or (_MARKS.get(texts[0]) if len(texts) == 1 else None)
    if mark and script.inner[0].type not in ("NAME", "TEXT"):
        return [script.recast("MARK", mark)]
    is_word = len(texts) == 1 and script.inner[0].type == "NAME"
    is_greek = is_word and script.inner[0].whole and texts[0] in GREEK
    if is_word and not is_greek and _KIND_THEN_INDEX.fullmatch(texts[0]):
        return [replace(script, inner=[replace(script.inner[0], text=each)]) for each in texts[0]]
    if len(texts) - texts.count(",") == 2 and "·" in texts:
        script.inner = _with_colon(script.inner)
    return [script] if script.inner else []


def _with_colon(subscripts: Sequence[Token]) -> list[Token]:
    """The row `A_{i·}` as `A_{i,:}`, and likewise a column."""
    first, last = (
        each.recast("COLON", ":") if each.text == "·" else each
        for each in (subscripts[0], subscripts[-1])
    )
    return [first, last.implying("_COMMA", ","), last]


def _raise(script: Token, out: list[Token]) -> None:
    """The sample comes before the feature in both `x^{(i)}_j` and `x_j^{(i)}`."""
    for part in _upper(script, base_of(out)):
        is_late = part.type == "SUB" and back(out).type == "SUB"
        out.insert(len(out) - is_late, part)


def _upper(script: Token, base: Token) -> list[Token]:
    """A superscript may hold several things, as `^{*T}` and `^{(i)\\top}` do."""
    inner, out = list(script.inner), []
    is_limit = base.means("NAME", "sum", "Sigma", "prod")
    while inner:
        first = inner[0]
        if first.type == "TRANSPOSE" or first.means("NAME", "top"):
            out.append(script.recast("TRANSPOSE", "'"))
        elif first.means("NAME", "T") and len(inner) == 1:
            out.append(script.recast("TRANSPOSE", "T"))
        elif first.text in _MARKS and (first.type != "SIGN" or len(inner) == 1):
            out.append(script.recast("MARK", _MARKS[first.text]))
        elif not is_limit and _is_sample_index(script, inner, base):
            out.append(pair("SUB", "", script, first.inner, script))
        elif first.means("SIGN", "-") and len(inner) == 2 and inner[1].text in ("T", "'"):
            out.append(replace(script, inner=[first, first.recast("NUMBER", "1")]))
        else:
            return [*out, replace(script, inner=inner)]
        del inner[0]
    return out


def _is_sample_index(script: Token, inner: list[Token], base: Token) -> bool:
    """`x^{(i)}`, but not `x^(i)`, `e^{(t)}` or `x^{(1/2)}`."""
    is_braced = inner[0].end < script.end or inner[0].start == script.start
    return (
        inner[0].means("GROUP", "(")
        and is_braced
        and all(token.text in ("T", "'", "*", "2") for token in inner[1:2])
        and len(inner) <= 2
        and base.type in ("NAME", "ARGUMENT")
        and base.text not in ("e", "R")
        and not any(token.text in ("/", "frac") or "." in token.text for token in inner[0].inner)
        and at(inner[0].inner, 0).type != "SIGN"
    )


def _postfix(token: Token, stack: list[Token], before: Token) -> list[Token]:
    """`.T`, the star of `ξ*`, and the ∞ of `‖x‖∞`."""
    after, beyond = back(stack), back(stack, 2)
    if token.type == "FENCE":
        if token.text == "norm" and after.means("NUMBER", "∞") and not after.space:
            return [token, pair("SUB", "", after, [stack.pop()], after)]
    elif token.space == TOUCHING and before.type in OPERAND_ENDS:
        if token.type == "STOP" and after.means("NAME", "T") and not after.space:
            return [Token("TRANSPOSE", "'", token.start, stack.pop().end)]
        is_star = token.means("JOINT", "*") and before.type in ("NAME", "SUB", "MARK")
        if is_star and is_mark(before, after, beyond):
            return [token.recast("MARK", "star")]
    return [token]


def _with_roots(tokens: list[Token]) -> list[Token]:
    """`√` covers the next operand with its subscripts."""
    stack, out = tokens[::-1], []
    while stack:
        token = stack.pop()
        if token.type == "ROOT":
            if back(stack).type not in OPERAND_STARTS:
                raise QpdslError("the root has nothing under it", token.span, "write √(…)")
            inner = [stack.pop()]
            while back(stack).type in ("SUB", "MARK"):
                inner.append(stack.pop())
            if inner[0].type == "NAME" and back(stack).type in POSTFIXES:
                raise QpdslError(
                    "it is not clear how far this root reaches",
                    (token.start, stack[-1].end),
                    "put what is under it in brackets: √(…)",
                )
            token = pair("FENCE", "sqrt", token, inner, inner[-1])
        out.append(token)
    return out
