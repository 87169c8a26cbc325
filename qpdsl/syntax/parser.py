"""Text to tree, pass by pass."""

from __future__ import annotations

import re
from typing import Any

from qpdsl.diagnostics import Source
from qpdsl.ir import tree
from qpdsl.syntax.braces import without_braces
from qpdsl.syntax.brackets import paired
from qpdsl.syntax.characters import fold
from qpdsl.syntax.foreign import refuse_solver_formats
from qpdsl.syntax.grammar import run_grammar
from qpdsl.syntax.latex import expand
from qpdsl.syntax.layout import definitions_of, statement_of
from qpdsl.syntax.rows import without_delimiters
from qpdsl.syntax.scanner import scan
from qpdsl.syntax.scripts import with_scripts
from qpdsl.syntax.spellings import MACROS
from qpdsl.syntax.words import with_keywords


def parse_statement(source: Source) -> tree.Statement:
    """The tree of a problem written in plain text, Unicode or LaTeX."""
    return _parse(source, "statement")


def parse_definitions(source: Source) -> tuple[tree.Line, ...]:
    """The lines of a text that has no objective, such as `P = [1 2; 3 4]`."""
    return _parse(source, "lines")


def _parse(source: Source, start: str) -> Any:
    with source.placing_errors():
        text = fold(source.text)
        refuse_solver_formats(text)
        is_latex = bool(re.search(r"\\[A-Za-z\\]|\$", text))
        tokens = scan(text)
        if is_latex or "`" in text or "\\" in text:
            tokens = expand(without_delimiters(tokens), text, MACROS)
        tokens = paired(tokens, source.text)
        tokens = without_braces(tokens, is_latex=is_latex)
        tokens = with_keywords(tokens)
        tokens = with_scripts(tokens, is_latex=is_latex)
        arrange = statement_of if start == "statement" else definitions_of
        return run_grammar(arrange(tokens, source.text, is_latex=is_latex), start, source.text)
