"""Folded text to a flat list of tokens."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.characters import INVISIBLE, is_circled, script_of
from qpdsl.syntax.excess import MAX_TERM, within_reason
from qpdsl.syntax.spellings import GREEK, SIGNS
from qpdsl.syntax.tokens import APART, SPACED, TOUCHING, WIDE, Token

_LETTER = "A-Za-zÀ-ÖØ-öø-ÿŒœЀ-џ"
_SMALL = "²³¹ʰ-ʸˡ-ˣᴬ-ᵪᶜᶠᶻ⁰-ₜⱼ"
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde"}
_LONG_SIGNS = sorted((s for s in SIGNS if len(s) > 1 and s[0] != "\\"), key=len, reverse=True)

_TOKEN = re.compile(
    rf"""([ \t\u2009]*)(?:
      (?P<NAME>     [{_LETTER}][{_LETTER}0-9]*(?![\u0302-\u0305]) | [{_LETTER}])
    | (?P<grouped>  (?<!_)[0-9]{{1,3}}(?:(?:\\,|\u2009|\{{,\}})[0-9]{{3}})+(?![0-9])(?:\.[0-9]+)?
                  | [0-9]+\{{,\}}[0-9]+)
    | (?P<braced>   (?<=_)\{{[0-9]+\}})
    | (?P<NUMBER>   (?<=_)[0-9]+
                  | (?<=\^)[0-9]+(?:\.[0-9]+)?
                  | (?:[0-9]+(?:\.[0-9]+|\.(?=[eE][-+]?[0-9]))? | (?<![\w.)\]}}])\.[0-9]+)
                    (?:[eE][-+]?[0-9]+)?)
    | (?P<SIGN>     \+ | -(?!-?>))
    | (?P<_NEWLINE> \n | \\\\\*?(?:\[[ ]*-?[0-9.]+[ ]*[a-z]{{2}}\])?)
    | (?P<percent>  (?<=[0-9])(?:%(?!\*%)|\\%) | (?<=[0-9][ ])(?:%(?=[ \t]*(?:[-+*,;)]|$))|\\%))
    | (?P<comment>  (?:\#(?![0-9]+\))|%(?!\*%)|(?<![^\s;])//(?![ ]?[0-9])|(?<![^\n])!)[^\n]*
                  | /\*(?s:(?!/\*).)*?\*/)
    | (?P<DOTS>     \.(?:[ ]?\.)+ | (?:\\cdot[ ]*){{3}})
    | (?P<TEXT>     "[^"\n]*" | (?<=[\[{{,(])'[\w][\w .&-]*'(?=[\]}},)]))
    | (?P<greek>    (?:[Α-ω]|\\(?:{"|".join(GREEK)}))[0-9]+)
    | (?P<small>    [{_SMALL}]+(?:,[ᵢ-ᵪ₀-ₜⱼ]+)*)
    | (?P<PROSE>    [\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]+)
    | (?P<sign>     \\[A-Za-z]+ | \\[^\n] | {"|".join(map(re.escape, _LONG_SIGNS))} | .)
    | $)""",
    re.VERBOSE | re.MULTILINE,
)
_AS_WRITTEN = frozenset({"NAME", "NUMBER", "SIGN", "_NEWLINE", "DOTS", "PROSE"})
_SPACES = {"": TOUCHING, " ": SPACED, "\u2009": SPACED}
_PLAIN_SIGNS = frozenset(
    sign
    for sign, (kind, _) in SIGNS.items()
    if kind not in ("NAME", "CELL", "NOTHING", "SPACE", "GAP")
)
_WIDTHS = {"NOTHING": TOUCHING, "SPACE": SPACED, "GAP": APART}
"""Decoration leaves only its width, and widths add up: three LaTeX spaces are a gap."""


def scan(text: str) -> list[Token]:
    """The tokens of a folded text. An unknown sign is a STRAY, which may yet be in a remark."""
    tokens = _scan(text.replace(INVISIBLE, ""))
    return within_reason(_among_invisibles(tokens, text) if INVISIBLE in text else tokens)


def _among_invisibles(tokens: Iterator[Token], text: str) -> Iterator[Token]:
    """The tokens of a text's visible characters, at their places in the whole of it."""
    gaps = [found.start() - k for k, found in enumerate(re.finditer(INVISIBLE, text))]
    for token in tokens:
        token.start += bisect_right(gaps, token.start)
        token.end += bisect_right(gaps, token.end - 1)
        yield token


def _scan(text: str) -> Iterator[Token]:
    carried, has_columns = TOUCHING, "\\" in text
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup
        if kind is None:
            continue
        space = _SPACES.get(match[1], WIDE)
        if carried:
            space = max(space, carried)
        token = Token(kind, match[kind], match.end(1), match.end(), space)
        is_plain = kind in _AS_WRITTEN and (len(token.text) > 1 or token.text.isascii())
        if kind == "sign" and token.text in _PLAIN_SIGNS:
            token.type, token.text, is_plain = *SIGNS[token.text], True
        if is_plain:
            yield token
            carried = TOUCHING
            continue
        for part in _spelled(token):
            if token.text == "~" and not (has_columns or "$" in text):
                yield token.recast("STRAY", "~")
            elif part.type in _WIDTHS:
                carried = max(space, min(carried + _WIDTHS[part.type], APART))
            else:
                is_and = part.type == "CELL" and not has_columns
                yield part.recast("_COMMA", "and") if is_and else part
                carried = TOUCHING


def _spelled(token: Token) -> Iterator[Token]:
    text = token.text
    match token.type:
        case "comment":
            yield token.recast("NOTHING")
        case "percent":
            yield token.recast("STRAY", "%")
        case "TEXT":
            yield token.recast("TEXT", text[1:-1])
        case "grouped":
            yield token.recast("NUMBER", _ungrouped(token))
        case "braced":
            yield Token("NUMBER", text[1:-1], *token.span, whole=True)
        case "greek":
            letter = text.rstrip("0123456789")
            kind, name = SIGNS.get(letter, ("STRAY", letter))
            yield Token(kind, name + text[len(letter) :], *token.span, token.space, whole=True)
        case "small":
            yield from _scripts(token) if len(text) <= MAX_TERM else [token.recast("STRAY", text)]
        case _:
            yield from _sign(token)


def _sign(token: Token) -> Iterator[Token]:
    text = token.text
    letter, *accents = list(unicodedata.normalize("NFD", text))
    if text in SIGNS:
        kind, meaning = SIGNS[text]
        yield Token(kind, meaning, *token.span, token.space, whole=kind == "NAME")
    elif text in _ACCENTS:
        yield token.recast("MARK", _ACCENTS[text])
    elif len(accents) == 1 and accents[0] in _ACCENTS:
        yield token.recast("NAME", letter)
        yield token.recast("MARK", _ACCENTS[accents[0]])
    elif text in ("\\ ", "\\\t"):
        yield token.recast("SPACE")
    elif token.type != "sign":
        yield token
    elif len(text) == 1 and unicodedata.decomposition(text).startswith("<fraction>"):
        yield token.recast("NUMBER", text)
    elif len(text) == 1 and is_circled(text):
        yield token.recast("LABEL", unicodedata.normalize("NFKC", text))
    else:
        yield token.recast("STRAY", text)


def _scripts(token: Token) -> Iterator[Token]:
    """`ᵢ₌₁ⁿ` as the tokens of `_{i=1}^{n}`."""
    start = token.start
    small = [("_", ",") if char == "," else script_of(char) for char in token.text]
    for script, run in groupby(small, key=lambda pair: pair[0]):
        plain = "".join(char or "?" for _, char in run)
        place = Token("STRAY", token.text, start, start + len(plain))
        if not script:
            yield place
            return
        yield place.recast(*SIGNS[script])
        if plain.isdecimal():  # The commonest needs no braces, which every later pass pays for.
            yield Token("NUMBER", plain, *place.span, whole=True)
        else:
            yield place.recast("OPEN", "bare")
            for part in _scan(plain):
                part.start, part.end = part.start + start, part.end + start
                yield part
            yield place.recast("CLOSE", "bare")
        start = place.end


def _ungrouped(token: Token) -> str:
    """`0{,}5` and `10\\,000` as ordinary numbers."""
    text = token.text
    if re.fullmatch(r"[1-9][0-9]{0,2}\{,\}[0-9]{3}", text):
        raise QpdslError(
            f"the comma in {text} may mark decimals or thousands",
            token.span,
            f"write {text.replace('{,}', '.')} or {text.replace('{,}', '')}",
        )
    if re.fullmatch(r"[0-9]+\{,\}[0-9]+", text):
        return text.replace("{,}", ".")
    return re.sub(r"[^0-9.]", "", text)
