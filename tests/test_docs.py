"""Every example in the manual runs, and prints what the manual says that it prints."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from qpdsl.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(pycon|python|console)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def output_of(command):
    program, *arguments = shlex.split(command.replace("\\\n", ""), comments=True)
    if program == "qpdsl" and not {"|", ">"} & set(arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, prog_name="qpdsl")
        return result.stdout + result.stderr
    python = shlex.quote(sys.executable)
    programs = f'qpdsl() {{ {python} -m qpdsl "$@"; }}; python() {{ {python} "$@"; }}; '
    done = subprocess.run(["bash", "-c", programs + command], capture_output=True, text=True)
    return done.stdout + done.stderr


def run_console(block):
    for command, expected in COMMAND.findall(block):
        found = output_of(command)
        assert "Traceback" not in found, found
        assert doctest.OutputChecker().check_output(expected, found, FLAGS), f"$ {command}\n{found}"


def run_pycon(block, names, page):
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    report = []
    runner = doctest.DocTestRunner(optionflags=FLAGS)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_print_what_the_page_shows(page, examples):
    names = {"__name__": "__manual__"}
    for language, block in FENCE.findall(page.read_text("utf-8")):
        if language == "console":
            run_console(block)
        elif language == "pycon":
            run_pycon(block, names, page)
        else:
            exec(compile(block, str(page), "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
