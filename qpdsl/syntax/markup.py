"""What Markdown, HTML and a LaTeX preamble wrap around a statement, removed in place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from qpdsl.diagnostics import Span
from qpdsl.syntax.characters import INVISIBLE, blanked
from qpdsl.syntax.spellings import Macro

_TAGS = {
    **{"sub": "_{", "/sub": "}", "sup": "^{", "/sup": "}", "math": "$", "/math": "$"},
    **dict.fromkeys(("br", "br/", "br /", "p", "/p", "pre", "/pre", "li", "/li"), "\n"),
}
_BOLD = r"(?<![^\s])(\*\*)[^\W\d][\w .:-]{1,60}?(\*\*)(?!\w)"
_DEFINITION = (
    r"(?m)^[ \t]*\$*\\(?:(?:re)?newcommand|providecommand|def|(?P<operator>DeclareMathOperator))"
    r"\*?\s*\{?(?P<name>\\[A-Za-z]+)\}?(?:\[(?P<count>[0-9])\]|(?P<parameters>(?:#[0-9])*))\s*(?=\{)"
)
_ECHO_REACH = 5000
"""How far before a Wikipedia formula its flattened copy may start, in characters."""


def without_markup(text: str) -> str:
    """A text of the same length, without tags, rules, emphasis and a document's preamble."""
    if "</" in text or "<br" in text:
        text = re.sub(f"<({'|'.join(_TAGS)})>", lambda tag: _padded(_TAGS[tag[1]], tag), text)
    spans = [*_matches(text, "<!--", r"(?s)<!--.*?(?:-->|\Z)")]
    spans += _matches(text, "\\begin{document}", r"(?s)\A.*?\\begin\{document\}")
    spans += _matches(text, "\\end{document}", r"(?s)\\end\{document\}.*")
    spans += _matches(text, "---", r"\A---\n(?:\w+:.*\n)+---|(?m:^[ \t]*-{3,}[ \t]*$)")
    spans += _matches(text, "===", r"(?m)^[ \t]*={3,}[ \t]*$")
    if all(line.startswith(">") for line in text.splitlines() if line.strip()):
        spans += _matches(text, ">", r"(?m)^>")
    if "**" in text:
        for bold in re.finditer(_BOLD, text):
            spans += [bold.span(1), bold.span(2)]
    return blanked(text, [*spans, *_echoes(text)])


def take_macros(text: str) -> tuple[str, dict[str, Macro]]:
    """The text without its `\\newcommand`s, and what they define."""
    macros: dict[str, Macro] = {}
    spans: list[Span] = []
    if "command" in text or "\\def" in text or "\\Declare" in text:
        for head in re.finditer(_DEFINITION, text):
            if spans and head.start() < spans[-1][1]:
                continue
            end = _closing_brace(text, head.end())
            if end is None:
                break
            body = text[head.end() + 1 : end]
            arity = int(head["count"] or len(head["parameters"] or "") // 2)
            macros[head["name"]] = Macro(arity, f"\\text{{{body}}}" if head["operator"] else body)
            spans.append((text.index("\\", head.start()), end + 1))
    return blanked(text, spans), macros


def _matches(text: str, sign: str, pattern: str) -> Iterator[Span]:
    """`sign` is in every match. Most texts lack it, and the pattern is then never compiled."""
    if sign in text:
        yield from (match.span() for match in re.finditer(pattern, text))


def _padded(replacement: str, tag: re.Match[str]) -> str:
    return replacement.ljust(len(tag[0]), INVISIBLE)


def _closing_brace(text: str, start: int) -> int | None:
    depth = 0
    for brace in re.compile(r"\\.|[{}]").finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.start()
    return None


def _echoes(text: str) -> Iterator[Span]:
    """A formula copied from Wikipedia comes twice: flattened, and then as `{\\displaystyle …}`."""
    previous = 0
    for start, _ in _matches(text, "{\\displaystyle", r"(?<=\s)\{\\displaystyle "):
        if start < previous:
            continue
        end = _closing_brace(text, start)
        if end is None:
            return
        commands = r"\\(?:begin|end)\{\w+\}(?:\{[lcr]+\})?|\\(?!min|max|arg|exp|log)[A-Za-z]+"
        printed = re.findall("[A-Za-z0-9]", re.sub(commands, "", text[start:end]))
        reach = max(previous, start - _ECHO_REACH)
        flattened = [*re.compile("[A-Za-z0-9]").finditer(text, reach, start)][-len(printed) :]
        if len(printed) > 1 and sorted(char[0] for char in flattened) == sorted(printed):
            first = flattened[0].start()
            while first > reach and not re.match("[A-Za-z0-9.,:\n]", text[first - 1]):
                first -= 1
            yield first, start
        previous = end + 1
