"""Ctrl-C at the worst moment: the new file has its content, and is not yet in its place."""

import shlex
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from qpdsl.cli import COMMANDS, main

FIT = "fit svdd lasso/samples.csv -o"
LINES = [
    "solve tutorial/problem.qp -o out.csv",
    "solve 'min (x - r)^2' --sweep r=1,2 -o out.json",
    *(f"matrices tutorial/problem.qp -o out.{end}" for end in ("py", "npz", "mat", "lp", "mps")),
    "verify tutorial/problem.qp tutorial/by_hand.txt -o out.csv",
    "plot tutorial/problem.qp --pattern -o out.svg",
    f"{FIT} out.model",
    "predict fitted.model lasso/samples.csv -o out.csv",
]


def run(line):
    return CliRunner().invoke(main, shlex.split(line))


@pytest.mark.parametrize("line", LINES)
def test_an_interrupt_leaves_the_old_file_and_no_other(line, examples, monkeypatch):
    if line.startswith("predict"):
        assert run(f"{FIT} fitted.model").exit_code == 0
    output = examples / line.split()[-1]
    output.write_text("old")
    before, replace = set(examples.iterdir()), Path.replace

    def interrupted(draft, target):
        if Path(target).name == output.name:
            assert draft.stat().st_size
            signal.default_int_handler(signal.SIGINT, None)
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    done = run(line)
    assert done.exit_code == 130, done.output
    assert output.read_text() == "old"
    assert set(examples.iterdir()) == before


def test_every_command_that_writes_is_tried():
    commands = (main.get_command(None, name) for name in COMMANDS)
    writers = {each.name for each in commands if any("-o" in p.opts for p in each.params)}
    assert writers == {line.split()[0] for line in LINES}
