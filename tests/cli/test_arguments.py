"""Words on the command line that may have been meant otherwise."""

import pytest
from click.testing import CliRunner

from qpdsl.cli import main


@pytest.fixture(autouse=True)
def with_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("2,1\n1,2\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["min ||x - y||^2", "y=t.csv"], "may be decimal marks"),
        (["min (x - gamma)^2 where gamma = 1", "gama=2"], "did you mean gamma?"),
        (["min (x - c)^2", "--sweep", "c=0:10:5"], "the step in the middle"),
        (["t.csv"], "holds data, and not a problem"),
    ],
)
def test_a_likely_slip_is_refused(words, message):
    result = CliRunner().invoke(main, ["solve", *words])
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (["min sum_ij Q_ij x_i x_j - 6 sum_i x_i", "Q=t.csv"], "x[2] = 1"),
        (["min ||x - y||^2", "y=t.csv:1,2"], "x[2,2] = 2"),
        (["min (x - c)^2", "c=300%", "unused=1"], "x = 3"),
        ([w.encode().decode("ascii", "surrogateescape") for w in ("min (x − λ)²", "λ=2")], "x = 2"),
    ],
)
def test_what_has_one_reading_is_taken(words, line):
    assert line in CliRunner().invoke(main, ["solve", *words]).output.splitlines()


@pytest.mark.parametrize("rest", [["verify", "t.csv"], ["plot", "-o", "p.png"], ["check"]])
@pytest.mark.parametrize(
    ("statement", "word", "message"),
    [
        ("min (x - gamma)^2 where gamma = 1", "gama=2", "did you mean gamma?"),
        ("min ||x - y||^2", "y=t.csv", "may be decimal marks"),
    ],
)
def test_every_command_refuses_it(rest, statement, word, message):
    result = CliRunner().invoke(main, [rest[0], statement, word, *rest[1:]])
    assert result.exit_code == 2
    assert message in result.output


def test_a_model_never_overwrites_the_weights(tmp_path):
    (tmp_path / "d.csv").write_text("a,label\n0,p\n1,q\n")
    (weights := tmp_path / "w.csv").write_text("w\n1\n2\n")
    result = CliRunner().invoke(main, "fit svc d.csv sample_weight=w.csv:w -o w.csv")
    assert "would overwrite" in result.output
    assert weights.read_text() == "w\n1\n2\n"
