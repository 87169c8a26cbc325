"""Where a command's answer goes: the file that -o names, JSON, and warnings."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Protocol

import click

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.files import output_suffix, writing
from qpdsl.render.spreadsheet import csv_text

TABLE_SUFFIXES = (".csv", ".json")


class Answer(Protocol):
    def table(self) -> Iterable[Iterable[object]]: ...

    def to_dict(self) -> Any: ...


def check_suffix(output: str | None, suffixes: Sequence[str] = TABLE_SUFFIXES) -> None:
    if output:
        output_suffix(output, suffixes)


def check_not_input(output: str | None, *words: str) -> None:
    """A word may be NAME=FILE, and may name a sheet or a column after a colon."""
    specs = {spec for word in words for spec in (word, word.partition("=")[2].strip())}
    for path in {spec.rsplit(":", parts)[0] for spec in specs for parts in range(3)}:
        with suppress(OSError, ValueError):
            if output and os.path.samefile(output, path):  # noqa: PTH121 (takes any word)
                raise QpdslError(f"-o would overwrite the input {path}", hint="name another file")


def json_text(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)


def save(answer: Answer, path: str) -> None:
    is_table = path.lower().endswith(".csv")
    write(csv_text(answer.table()) if is_table else json_text(answer.to_dict()) + "\n", path)


def write(text: str, path: str) -> None:
    # A spreadsheet takes a CSV file for UTF-8 only if it starts with the mark.
    marked = path.lower().endswith(".csv") and not text.isascii()
    with writing(path) as temporary:
        temporary.write_text(text, "utf-8-sig" if marked else "utf-8", newline="")


def warn(message: str) -> None:
    click.echo(f"warning: {message}", err=True)
