"""The arguments that commands share: PROBLEM, NAME=VALUE, --data and --json.

Most commands need only `takes_problem`. One with arguments of its own among the NAME=VALUE words
puts `is_assignment`, `read_data` and `read_problem` together itself.
"""

from __future__ import annotations

import functools
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qpdsl.diagnostics import QpdslError, Source
from qpdsl.syntax.spellings import GREEK

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem

ASSIGNMENT = re.compile(
    r"\s*\\?(?P<name>[^\W\d]\w*\*?)(?P<arguments>\([^()=]*\))?\s*=(?P<value>.*)", re.S
)
NUMBER = re.compile(
    r"[-+]?(\d{1,400}/0*[1-9]\d{0,400}|(\d{1,400}\.?|\.\d)\d{0,400}(e[-+]?\d{1,3})?)", re.I
)
INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.I)
DATA_FILE = re.compile(r"(?![-\d]|\.\d)[\w./~:-]+|.*\.[a-z]\w{1,5}(:.*)?", re.I)
STATEMENT_FILE = re.compile(r"[^\s=<>≤≥→^{]*|.*\.(qp|tex|txt|md|lp|mps|qps)", re.I)

data_option = click.option(
    "--data",
    "data_files",
    metavar="FILE",
    multiple=True,
    help="A file that gives several names at once. NAME=VALUE overrides it.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def takes_problem(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command PROBLEM, NAME=VALUE and --data, and calls it with their `Problem` first."""

    @click.argument("problem")
    @click.argument("assignments", nargs=-1, metavar="[NAME=VALUE]...")
    @data_option
    @functools.wraps(command)
    def with_problem(
        problem: str, assignments: tuple[str, ...], data_files: tuple[str, ...], **options: Any
    ) -> None:
        command(read_problem(problem, read_data(assignments, data_files)), **options)

    return with_problem


def read_problem(word: str, data: Mapping[str, Any]) -> Problem:
    """The problem in a file, on standard input, in a template, or in the word itself."""
    from qpdsl.api.reading import load, parse

    if word == "-":
        return parse(sys.stdin.buffer.read().decode("utf-8-sig", "replace"), **data)
    if is_file(word):
        return load(word, **data)
    if not STATEMENT_FILE.fullmatch(word):
        return parse(word, **data)

    from qpdsl.api.templates import template
    from qpdsl.templates.catalogue import NAMES

    if word not in NAMES:
        raise no_such_problem(word, NAMES)
    return template(word, **data)


def no_such_problem(word: str, templates: Iterable[str]) -> QpdslError:
    from difflib import get_close_matches

    neighbours = map(str, Path(word).parent.glob("*.*"))
    close = get_close_matches(word, [*templates, *neighbours], n=1)
    hint = f"did you mean {close[0]}?" if close else "a statement goes in quotes: 'min x^2 - x'"
    return QpdslError(f"there is no file or template called {word}", hint=hint)


def is_file(word: str) -> bool:
    # Unlike pathlib, os.path takes a statement that is too long to be a file's name.
    return os.path.exists(word) and not os.path.isdir(word)  # noqa: PTH110, PTH112


def is_assignment(word: str) -> bool:
    return bool(ASSIGNMENT.fullmatch(word))


def read_data(assignments: Iterable[str], files: Iterable[str] = ()) -> dict[str, Any]:
    """The values of NAME=VALUE words, over those of --data files."""
    data: dict[str, Any] = {}
    for file in files:
        from qpdsl.formats.data_files import read_all

        data |= read_all(file)
    texts: dict[str, str] = {}
    for name, text in map(split_assignment, assignments):
        if name in texts:
            raise QpdslError(f"{name} is given twice", hint="leave out one of its values")
        texts[name] = text
    values = {name: typed_value(name, text) for name, text in texts.items()}
    if specs := {name: texts[name] for name, value in values.items() if value is None}:
        from qpdsl.formats.data_files import read_values

        # Together, so that a column taken as y=points.csv:label is not also in x=points.csv.
        values |= read_values(specs)
    return data | values


def split_assignment(word: str) -> tuple[str, str]:
    """The ASCII name and the value's text. The value of `K(u, v)=…` is that whole definition."""
    found = ASSIGNMENT.fullmatch(word)
    if not found or not found["value"].strip():
        hint = "write it without spaces, as C=10 or x=points.csv, and put a statement in quotes"
        raise QpdslError(f"expected NAME=VALUE, and found {word}", hint=hint)
    letters = {ord(letter): name for name, letter in GREEK.items()} | {ord("*"): "_star"}
    name = unicodedata.normalize("NFKC", found["name"]).translate(letters)
    return name, (word if found["arguments"] else found["value"]).strip()


def typed_value(name: str, text: str) -> Any:
    """A Fraction, an infinity, an array, a kernel's name or a definition. None for a file."""
    number = text.replace("−", "-")
    if NUMBER.fullmatch(number):
        return Fraction(number)
    if INFINITY.fullmatch(number):
        return float(number.replace("∞", "inf"))
    if not is_file(text.partition(":")[0]):
        if name == "kernel" or is_assignment(text):
            return text
        if text.startswith(("[", "(", "{", "\\begin")):
            from qpdsl.resolve.constants import read_constants

            return next(iter(read_constants(Source(f"{name} = {text}", "<argument>")).values()))
        if not DATA_FILE.fullmatch(text):
            return f"{name} = {text}"
    return None
