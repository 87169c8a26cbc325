"""LaTeX's commands and environments, turned into the tokens that plain text would give."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from qpdsl.diagnostics import QpdslError
from qpdsl.syntax.scanner import scan
from qpdsl.syntax.spellings import Macro
from qpdsl.syntax.tokens import (
    APART,
    BREAKS,
    MAX_NESTING,
    SCRIPT_SIGNS,
    TOUCHING,
    Token,
    at,
    back,
    holds,
    too_deep,
)

MAX_EXPANSION = 100_000
"""Tokens that macros may add to a text. One that refers to itself would never stop."""

_MATRICES = {"bmatrix", "pmatrix", "Bmatrix", "bsmallmatrix", "psmallmatrix"}
_GRIDS = {"array", "matrix", "smallmatrix"}  # a matrix or a layout, by what they hold
_WITH_COLUMNS = {"array", "subarray", "alignat", "alignedat", "tabular", "IEEEeqnarray"}
_PROSE = {"document", "itemize", "enumerate", "center", "subequations"}
_OPTIDEF = {
    prefix + sense + suffix: sense[:3]
    for sense in ("mini", "maxi")
    for prefix in ("", "arg")
    for suffix in ("", "e")
}


def expand(tokens: list[Token], text: str, macros: Mapping[str, Macro]) -> list[Token]:
    """The tokens with no command left. Brackets are still flat."""
    return _Expansion(text, macros).of(tokens, 0)


class _Expansion:
    """TeX's mouth. The input is a stack, so that a macro can put its body back on it."""

    def __init__(self, text: str, macros: Mapping[str, Macro]) -> None:
        self.text, self.macros, self.produced = text, macros, 0

    def of(self, tokens: list[Token], depth: int) -> list[Token]:
        if depth > MAX_NESTING and tokens:
            raise too_deep(tokens[0])
        stack, out = tokens[::-1], list[Token]()
        while stack:
            token = stack.pop()
            if token.type == "COMMAND":
                is_script = back(out).type in SCRIPT_SIGNS
                parts = self._command(token, stack, depth + 1)
                parts = _within("bare", token, parts) if is_script else parts
                _inherit_space(token, parts[0] if parts else back(stack))
                out += parts
            elif token.type == "STRAY" and token.text in self.macros:
                self._substitute(token, stack)
            else:
                out.append(token)
        return out

    def _substitute(self, token: Token, stack: list[Token]) -> None:
        macro = self.macros[token.text]
        if macro.arity:
            _skip_star(stack)
        arguments = [self._argument(token, stack) for _ in range(macro.arity)]
        body: list[Token] = []
        first, *rest = macro.body.split("#")
        body += _placed(first, token)
        for piece in rest:
            if not "1" <= piece[:1] <= str(macro.arity):
                raise QpdslError(f"the definition of {token.text} cannot be read", token.span)
            body += map(replace, arguments[int(piece[0]) - 1])
            body += _placed(piece[1:], token)
        self.produced += len(body) + 1
        if self.produced > MAX_EXPANSION + len(self.text):
            raise QpdslError(f"{token.text} expands without end", token.span)
        stack += reversed(body)
        _inherit_space(token, back(stack))

    def _command(self, token: Token, stack: list[Token], depth: int) -> list[Token]:
        if formula := _FORMULAS.get(token.text):
            if token.text == "text":
                _skip_star(stack)
            if token.text == "sqrt" and _next_is(stack, "OPEN", "["):
                raise QpdslError("only square roots are known", token.span, "write a power")
            arity, build = formula
            return build(token, *(self._expanded(token, stack, depth) for _ in range(arity)))
        match token.text:
            case "size":
                return self._delimiter(token, stack)
            case "not":
                negated = {"=": "!=", "in": "not in"}.get(back(stack).text)
                return [stack.pop().recast("RELATION", negated)] if negated else [token]
            case "over":
                return [token.recast("FRACTION_BAR")]
        return self._layout(token, stack, depth)

    def _layout(self, token: Token, stack: list[Token], depth: int) -> list[Token]:
        """The commands that place or annotate formulas."""
        match token.text:
            case "gap":
                _skip_star(stack)
                self._argument(token, stack)
                token.space = APART
                return []
            case "brace":
                body = self._expanded(token, stack, depth)
                if back(stack).type in SCRIPT_SIGNS:
                    self._argument(stack.pop(), stack)
                return body
            case "label":
                _skip_star(stack)
                label = self._raw(self._argument(token, stack))
                return [token.recast("LABEL", label.removeprefix("\\text").strip("{}$() "))]
            case "constraint":
                sides = self._expanded(token, stack, depth) + self._expanded(token, stack, depth)
                has_remark = _next_is(stack, "OPEN", "bare")
                remark = self._expanded(token, stack, depth) if has_remark else []
                _inherit_space(replace(token, space=APART), at(remark, 0))
                return [token.recast("_NEWLINE"), *sides, *remark]
            case "begin":
                return self._environment(token, stack, depth)
        raise QpdslError(f"\\end{{{self._name(token, stack)}}} has no \\begin", token.span)

    def _expanded(self, command: Token, stack: list[Token], depth: int) -> list[Token]:
        return self.of(self._argument(command, stack), depth)

    def _delimiter(self, token: Token, stack: list[Token]) -> list[Token]:
        """What follows `\\left` or `\\right`, where it differs from the sign alone."""
        if _next_is(stack, "STOP", ".") or _next_is(stack, "DOTS", "..", ". ."):
            stack.pop()
        elif _next_is(stack, "RELATION", "<", ">"):
            angle = stack.pop()
            return [angle.recast("OPEN" if angle.text == "<" else "CLOSE", "inner")]
        elif _next_is(stack, "OPEN", "bare") and self._raw([token]) == "\\left":
            return [stack.pop().recast("OPEN", "{")]  # Markdown eats the backslash of \{
        elif _next_is(stack, "CLOSE", "bare") and self._raw([token]) == "\\right":
            return [stack.pop().recast("CLOSE", "{")]
        return []

    def _environment(self, begin: Token, stack: list[Token], depth: int) -> list[Token]:
        name = self._name(begin, stack)
        kind = name.rstrip("*!")
        body = _enclosed(stack, ("COMMAND", "begin"), ("COMMAND", "end"))
        if body is None:
            raise QpdslError(f"\\begin{{{name}}} has no \\end", begin.span)
        end = body.pop()
        if (closing := self._name(end, stack)) != name:
            raise QpdslError(f"\\begin{{{name}}} is ended by \\end{{{closing}}}", end.span)
        body.reverse()
        if kind in _OPTIDEF:
            head = self._optidef(begin, _OPTIDEF[kind], body)
            body += reversed(head)
        elif kind not in _MATRICES:
            _skip_position(body)
        if kind in _WITH_COLUMNS:
            self._argument(begin, body)
        inner = self.of(body[::-1], depth)
        is_grid = kind in _GRIDS and not holds(inner, "RELATION", "SENSE", "ARROW")
        if kind in _MATRICES or (is_grid and not any(t.text in ("min", "max") for t in inner)):
            cells = [token for token in inner if token.text != "\n"]
            shape = "grid" if kind in _GRIDS else "matrix"
            return [begin.recast("OPEN", shape), *cells, end.recast("CLOSE", shape)]
        if kind not in _PROSE:
            inner = [token.recast("WRAP") if token.text == "\n" else token for token in inner]
        return [begin.recast("_NEWLINE", kind), *inner, end.recast("_NEWLINE")]

    def _optidef(self, begin: Token, sense: str, body: list[Token]) -> list[Token]:
        """Takes `|size|[format]<break>{variables}{objective}{label}{result}` off the body."""
        while body and not _next_is(body, "OPEN", "bare"):
            body.pop()
        over, objective = self._argument(begin, body), self._argument(begin, body)
        for _ in ("label", "result"):
            if _next_is(body, "OPEN", "bare"):
                self._argument(begin, body)
        script = [begin.recast("UNDERSCORE", "_"), *_within("bare", begin, over)] if over else []
        return [begin.recast("SENSE", sense), *script, *objective]

    def _argument(self, command: Token, stack: list[Token]) -> list[Token]:
        """What braces hold, or else one character or command, as in `\\frac12`."""
        if _next_is(stack, "OPEN", "bare"):
            brace = stack.pop()
            inner = _enclosed(stack, ("OPEN", "bare"), ("CLOSE", "bare"))
            if inner is None:
                raise QpdslError("this '{' is never closed", brace.span)
            command.end = max(command.end, inner[-1].end)
            _inherit_space(inner[-1], back(stack))
            return [token for token in inner[:-1] if token.text != "\n"]
        if not stack or stack[-1].type in ("CLOSE", "FORMULA", *BREAKS):
            raise QpdslError(f"{self._raw([command])} lacks an argument", command.span)
        token = stack.pop()
        takes_argument = token.means("COMMAND", "font", "text", "hat", "bar", "tilde")
        is_decimal = token.type == "NUMBER" and len(token.text) > 1 and not token.text.isdigit()
        if is_decimal or (takes_argument and back(stack).type == "COMMAND"):
            raise QpdslError(f"the argument of {self._raw([command])} needs braces", token.span)
        if takes_argument:
            return [token, *_within("bare", token, self._argument(token, stack))]
        if token.type in ("NAME", "NUMBER") and not token.whole and len(token.text) > 1:
            rest = Token(token.type, token.text[1:], token.start + 1, token.end)
            stack += reversed(_placed(rest.text, rest))
            return [Token(token.type, token.text[0], token.start, token.start + 1)]
        return [replace(token, space=TOUCHING)]

    def _name(self, command: Token, stack: list[Token]) -> str:
        """The name of an environment. One that a macro supplies is not in the source."""
        return "".join(token.text for token in self._argument(command, stack))

    def _raw(self, tokens: list[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end] if tokens else ""


def _next_is(stack: list[Token], kind: str, *texts: str) -> bool:
    """Looks past the ends of source lines, and drops them if the answer is yes."""
    index = len(stack) - 1
    while at(stack, index).text == "\n":
        index -= 1
    if found := at(stack, index).means(kind, *texts):
        del stack[index + 1 :]
    return found


def _enclosed(
    stack: list[Token], opener: tuple[str, str], closer: tuple[str, str]
) -> list[Token] | None:
    """Takes everything up to and including the closer of a pair that is open."""
    inner, depth = [], 1
    while stack and depth:
        inner.append(token := stack.pop())
        depth += token.means(*opener) - token.means(*closer)
    return None if depth else inner


def _skip_position(stack: list[Token]) -> None:
    """Drops the `[t]`, `[c]` or `[b]` that aligns an environment with the line around it."""
    if [token.text for token in stack[-3:]] in (["[", position, "["] for position in "tcb"):
        del stack[-3:]


def _skip_star(stack: list[Token]) -> None:
    if _next_is(stack, "JOINT", "*"):
        stack.pop()


def _placed(latex: str, place: Token) -> list[Token]:
    """The tokens of some LaTeX that was not written where it is used."""
    return [replace(token, start=place.start, end=place.end) for token in scan(latex)]


def _within(bracket: str, command: Token, inner: list[Token]) -> list[Token]:
    end = max([command.end, *(token.end for token in inner)])
    return [command.recast("OPEN", bracket), *inner, Token("CLOSE", bracket, end, end)]


def _inherit_space(command: Token, successor: Token) -> None:
    if successor.type != "EDGE":
        successor.space = max(successor.space, command.space)


def _accented(command: Token, inner: list[Token]) -> list[Token]:
    """A marked symbol, or the range that Russian texts write as `\\overline{1, n}`."""
    dividers = ("_COMMA", "DOTS", "COLON")
    if command.text == "bar" and at(inner, 0).type == "NUMBER" and holds(inner, *dividers):
        if holds(inner, "DOTS"):
            return inner
        return [token.recast("_TO", "..") if token.type in dividers else token for token in inner]
    covered = _within("argument", command, inner)
    return [*covered, Token("MARK", command.text, command.start, covered[-1].end)]


def _text(_: Token, words: list[Token]) -> list[Token]:
    """`\\operatorname{sum}` is the function sum(…), and not the sign ∑."""
    return [replace(word, whole=word.text != "sum") for word in words]


def _fraction(command: Token, above: list[Token], below: list[Token]) -> list[Token]:
    if not above or not below:
        raise QpdslError("this fraction has an empty part", command.span)
    return _within("frac", command, [*above, command.recast("_COMMA", ","), *below])


def _stacked(command: Token, above: list[Token], below: list[Token]) -> list[Token]:
    """What stands over a relation only comments on it. Over a symbol it is a superscript."""
    if holds(below, "RELATION", "ARROW"):
        return below
    return [*below, command.recast("CARET", "^"), *_within("bare", command, above)]


_FORMULAS: dict[str, tuple[int, Callable[..., list[Token]]]] = {
    "font": (1, lambda _, inner: inner),
    "text": (1, _text),
    "frac": (2, _fraction),
    "sqrt": (1, lambda command, inner: _within("sqrt", command, inner)),
    "stack": (2, _stacked),
    **dict.fromkeys(("hat", "bar", "tilde"), (1, _accented)),
}
"""The commands that only rearrange their arguments: how many each takes, and what it makes."""
