"""Text to tree, pass by pass."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from qpdsl.diagnostics import Source
from qpdsl.ir import tree
from qpdsl.syntax.braces import without_braces
from qpdsl.syntax.brackets import paired
from qpdsl.syntax.characters import fold
from qpdsl.syntax.foreign import refuse_garbled_words, refuse_solver_formats
from qpdsl.syntax.grammar import run_grammar
from qpdsl.syntax.latex import expand
from qpdsl.syntax.layout import definitions_of, statement_of
from qpdsl.syntax.markup import take_macros, without_markup
from qpdsl.syntax.matrices import with_matlab_brackets
from qpdsl.syntax.primes import without_primed_names
from qpdsl.syntax.prose import without_prose
from qpdsl.syntax.rows import without_delimiters
from qpdsl.syntax.scanner import scan
from qpdsl.syntax.scripts import with_scripts
from qpdsl.syntax.spellings import MACROS
from qpdsl.syntax.stars import mark_known_stars
from qpdsl.syntax.tokens import Token
from qpdsl.syntax.words import mark_conjunctions, with_keywords

LATEX = re.compile(r"\\[A-Za-z\\(\[]|\$")


def parse_statement(source: Source) -> tree.Statement:
    """The tree of a problem written in plain text, Unicode or LaTeX."""
    return _parse(source, statement_of, "statement")


def parse_definitions(source: Source) -> tuple[tree.Line, ...]:
    """The lines of a text that has no objective, such as `P = [1 2; 3 4]`."""
    return _parse(source, definitions_of, "lines")


def parse_matrix_text(source: Source) -> tuple[tree.Line, ...]:
    """Likewise, but square brackets are MATLAB's, unless the text is LaTeX."""

    def arrange(tokens: list[Token], text: str) -> list[Token]:
        return definitions_of(tokens if LATEX.search(text) else with_matlab_brackets(tokens), text)

    return _parse(source, arrange, "lines")


def _parse(source: Source, arrange: Callable[[list[Token], str], list[Token]], rule: str) -> Any:
    with source.placing_errors():
        # Passes over the text keep its length, so that offsets stay those of the source.
        text, macros = take_macros(fold(source.text))
        text = without_prose(without_markup(text))
        refuse_solver_formats(text)
        is_latex = bool(LATEX.search(text))

        tokens = scan(text)
        if not text.isascii():
            refuse_garbled_words(tokens)
        if is_latex or "`" in text:
            tokens = expand(without_delimiters(tokens), text, MACROS | macros)
        tokens = paired(tokens, source.text)
        if "{" in text or "\\" in text or not text.isascii():
            tokens = without_braces(tokens, is_latex=is_latex)
        tokens = with_keywords(tokens)
        mark_conjunctions(tokens, text)
        if "'" in text:
            tokens = without_primed_names(tokens)
        tokens = with_scripts(tokens, is_latex=is_latex)
        if "* " in text:
            mark_known_stars(tokens)
        return run_grammar(arrange(tokens, source.text), rule, source.text)
