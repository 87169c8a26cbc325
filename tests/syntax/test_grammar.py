"""The files in grammars/, and the tables that lark builds from them."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from qpdsl.syntax.grammar import build_parser
from qpdsl.syntax.spellings import PHRASES, grammar_text
from tests.syntax.sketch import statement

PARSE = """
from qpdsl.diagnostics import Source
from qpdsl.syntax.parser import parse_statement
print(parse_statement(Source("max x")).objective.sense)
"""
FRAMES = {
    "SENSE": ("{} x", "{} x"),
    "_CONSTRAINTS": ("min x\n{} x >= 1", "min x | x >= 1"),
    "_DEFINITIONS": ("min x\n{} a = 1", "min x | where a = 1"),
    "QUALITY": ("min x\nx {}", "min x | x is {}"),
    "_COMMA": ("min x\nx >= 1 {} y >= 1", "min x | x >= 1, y >= 1"),
}


def test_the_grammar_has_no_conflicts():
    assert build_parser(strict=True).rules


@pytest.mark.parametrize(("table", "separator"), [("signs.tsv", " "), ("words.tsv", ", ")])
def test_no_spelling_has_two_meanings(table, separator):
    rows = [line.split("\t") for line in grammar_text(table).splitlines() if "\t" in line]
    counts = Counter(spelling for *_, spellings in rows for spelling in spellings.split(separator))
    assert [spelling for spelling, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("kind", FRAMES)
def test_every_phrase_is_read(kind):
    frame, expected = FRAMES[kind]
    for words, (own, meaning) in PHRASES.items():
        phrase = " ".join(words).replace(" . ", ".").replace(" .", ".")
        if own == kind:
            assert statement(frame.format(phrase)) == expected.format(meaning), phrase


def parse_with_cache(folder):
    environment = os.environ | {"XDG_CACHE_HOME": str(folder)}
    done = subprocess.run(
        [sys.executable, "-c", PARSE], env=environment, capture_output=True, text=True, check=False
    )
    assert (done.stdout, done.stderr) == ("max\n", "")


def test_damaged_tables_are_rebuilt(tmp_path):
    parse_with_cache(tmp_path)
    (tables,) = (tmp_path / "qpdsl").iterdir()
    size = tables.stat().st_size
    tables.write_bytes(tables.read_bytes()[: size // 2])
    parse_with_cache(tmp_path)
    assert tables.stat().st_size > size // 2


def test_a_cache_that_cannot_be_made_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    parse_with_cache(tmp_path / "file")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_folder_that_others_can_write_to_is_not_used(tmp_path):
    (tmp_path / "qpdsl").mkdir()
    (tmp_path / "qpdsl").chmod(0o777)
    parse_with_cache(tmp_path)
    assert list((tmp_path / "qpdsl").iterdir()) == []
