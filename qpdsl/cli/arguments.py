"""The arguments that commands share: PROBLEM, NAME=VALUE, --data and --json.

Most commands need only `takes_problem`. One with arguments of its own among the NAME=VALUE words
sorts them by `is_assignment`, and calls `stated_problem`.
"""

from __future__ import annotations

import functools
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qpdsl.diagnostics import QpdslError, Source, UndeclaredError
from qpdsl.ir.data import Datum
from qpdsl.resolve.given import ASCII

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem
    from qpdsl.ir.model import Model

ASSIGNMENT = re.compile(
    r"\s*\\?(?P<name>[^\W\d]\w*\*?)(?P<arguments>\([^()=]*\))?\s*=(?P<value>.*)", re.S
)
NUMBER = re.compile(
    r"[-+]?(\d{1,400}/0*[1-9]\d{0,400}|(\d{1,400}\.?|\.\d)\d{0,400}(e[-+]?\d{1,3})?)", re.I
)
INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.I)
DATA_FILE = re.compile(r"(?![-\d]|\.\d)[\w./~:-]+|.*\.[a-z]\w{1,5}(:.*)?", re.I)
STATEMENT_FILE = re.compile(r"[^\s=<>≤≥→^{]*|.*\.(qp|tex|txt|md|lp|mps|qps)", re.I)
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".npy", ".npz", ".mat")
ALIKE = 0.85
"""The share of letters in common at which an unused name is taken for a slip of the hand."""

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
        if output := options.get("output"):
            from qpdsl.cli.outputs import check_not_input

            check_not_input(output, problem, *assignments, *data_files)
        command(stated_problem(problem, assignments, data_files), **options)

    return with_problem


def stated_problem(
    word: str, assignments: Iterable[str], files: Iterable[str], /, **more: Any
) -> Problem:
    """The problem with its data, unless a NAME=VALUE may have been meant otherwise."""
    assignments = list(assignments)
    data = read_data(assignments, files) | more
    problem = read_problem(word, data)
    if problem.matrices is None:
        with suppress(UndeclaredError):
            for name, text in map(split_assignment, assignments):
                check_spelling(name, problem.model, data)
                if isinstance(data[name], Datum):
                    check_commas(problem, name, text, data[name])
    return problem


def check_spelling(name: str, model: Model, given: Collection[str]) -> None:
    """Unused data is ignored, so `gama=2` would leave a `where gamma = 1` in force."""
    symbols = {*model.definitions, *(each.name for each in model.variables)}
    symbols |= {each.name for each in model.parameters}
    if len(name) > 3 and name not in symbols and name not in model.values:
        from difflib import get_close_matches

        unset = [each for each in symbols if each not in given and each != name.replace("_", "")]
        for close in get_close_matches(name, unset, n=1, cutoff=ALIKE):
            raise QpdslError(f"the problem has no {name}", hint=f"did you mean {close}?")


def check_commas(problem: Problem, name: str, spec: str, datum: Datum) -> None:
    """Lines such as 1,5 are two columns if the statement can take nothing else."""
    from qpdsl.formats.data_files import as_one_column

    if (column := as_one_column(spec, datum)) is None:
        return
    try:
        problem.with_data(**{name: column}).require_numbers()
    except QpdslError:
        return
    raise QpdslError(
        f"the commas in {spec} may be decimal marks, or may separate two columns",
        hint=f"for one column, put a name in the first line; for two, write {name}={spec}:1,2",
    )


def read_problem(word: str, data: Mapping[str, Any]) -> Problem:
    """The problem in a file, on standard input, in a template, or in the word itself."""
    from qpdsl.api.reading import load, parse

    if word == "-":
        from qpdsl.formats.files import decoded

        return parse(decoded(sys.stdin.buffer.read(), "standard input"), **data)
    if is_file(word):
        if Path(word).suffix.lower() in DATA_SUFFIXES:
            hint = f"give the statement first, and then NAME={word} or --data {word}"
            raise QpdslError(f"{word} holds data, and not a problem", hint=hint)
        return load(word, **data)
    if not STATEMENT_FILE.fullmatch(word):
        return parse(as_typed(word), **data)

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


def as_typed(word: str) -> str:
    """In an ASCII locale, Python leaves the bytes of a UTF-8 argument undecoded."""
    return word.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def is_file(word: str) -> bool:
    # Unlike pathlib, os.path takes a statement that is too long to be a file's name.
    return os.path.exists(word) and not os.path.isdir(word)  # noqa: PTH110, PTH112


def is_assignment(word: str) -> bool:
    return bool(ASSIGNMENT.fullmatch(as_typed(word)))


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
    found = ASSIGNMENT.fullmatch(as_typed(word))
    if not found or not found["value"].strip():
        hint = "write it without spaces, as C=10 or x=points.csv, and put a statement in quotes"
        raise QpdslError(f"expected NAME=VALUE, and found {word}", hint=hint)
    name = unicodedata.normalize("NFKC", found["name"]).translate(ASCII)
    value = word.partition("=")[2].strip()
    if found["arguments"] or not is_file(value.partition(":")[0]):
        value = found[0 if found["arguments"] else "value"].strip()
    return name, value


def typed_number(text: str) -> Fraction | float | None:
    number = text.replace("−", "-")
    if NUMBER.fullmatch(digits := number.removesuffix("%")):
        return Fraction(digits) / (1 if digits == number else 100)
    return float(number.replace("∞", "inf")) if INFINITY.fullmatch(number) else None


def typed_value(name: str, text: str) -> Any:
    """A Fraction, an infinity, an array, a kernel's name or a definition. None for a file."""
    if (number := typed_number(text)) is not None:
        return number
    if not is_file(text.partition(":")[0]):
        if name == "kernel" or is_assignment(text) or (name == "gamma" and _is_gamma_rule(text)):
            return text
        if text.startswith(("[", "(", "{", "\\begin")):
            from qpdsl.resolve.constants import read_constants

            return next(iter(read_constants(Source(f"{name} = {text}", "<argument>")).values()))
        if not DATA_FILE.fullmatch(text):
            return f"{name} = {text}"
    return None


def _is_gamma_rule(text: str) -> bool:
    from qpdsl.templates.catalogue import GAMMA_RULES

    return text in GAMMA_RULES
