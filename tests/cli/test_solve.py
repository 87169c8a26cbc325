import csv
import json
import time

import pytest
from click.testing import CliRunner

from qpdsl.cli import main, progress

SHRINK = "min (x - 4)^2 + lambda x^2 s.t. x >= least where least = 0, cost = 2x"


def run(*words):
    return CliRunner().invoke(main, ["solve", *map(str, words)])


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["min x^2 - x"], 0),
        (["min x s.t. x >= 1, x <= 0"], 1),
        (["min x"], 1),
        (["min -x^2"], 1),
        (["min x^3"], 2),
        (["min x^2 - x", "--time-limit", "1e-9"], 2),
    ],
)
def test_the_exit_status_says_yes_no_or_cannot_tell(words, status):
    assert run(*words).exit_code == status


def test_json_holds_the_whole_answer():
    found = json.loads(run("max 3x s.t. cap: 2x <= 1", "--json", "--solver", "Clarabel").stdout)
    assert (found["solver"], found["exact"]["objective"]) == ("clarabel", "3/2")
    cap = {"multiplier": 1.5, "shadow_price": 1.5, "slack": 0, "binding": True}
    assert (found["values"], found["constraints"]) == ({"x": 0.5}, {"cap": cap})


def test_a_sweep_writes_a_row_for_each_combination(tmp_path):
    path = tmp_path / "table.csv"
    assert run(SHRINK, "--sweep", "λ=1,3", "--sweep", "least=0:3:3", "-o", path).exit_code == 0
    header, *rows = table(path)
    assert header == ["lambda", "least", "status", "objective", "cost", "x"]
    found = [float(row[k]) for row in rows for k in (0, 1, 5)]
    assert found == pytest.approx([1, 0, 2, 1, 3, 3, 3, 0, 1, 3, 3, 3])


def test_a_run_without_an_optimum_costs_only_its_own_row():
    done = run(SHRINK, "--sweep", "lambda=-2,1", "--json")
    assert [each["status"] for each in json.loads(done.stdout)["runs"]] == ["nonconvex", "optimal"]
    assert done.exit_code == 1


@pytest.mark.parametrize("sweep", ["mu=1,2", "lambda=1,,2", "lambda=2:1", "lambda=0:1e-9:1"])
def test_a_sweep_that_means_nothing_is_refused(sweep, tmp_path, snapshot):
    done = run(SHRINK, "lambda=1", "--sweep", sweep, "-o", tmp_path / "table.csv")
    assert (done.exit_code, done.stderr) == (2, snapshot)
    assert not list(tmp_path.iterdir())


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path):
    (tmp_path / "a.mps").write_text(
        "NAME\nROWS\n N cost\nCOLUMNS\n =A1 cost 1\nBOUNDS\n LO b =A1 -2\nENDATA\n"
    )
    run(tmp_path / "a.mps", "-o", tmp_path / "out.csv")
    assert table(tmp_path / "out.csv")[-1] == ["'=A1", "-2.0"]


def test_the_answer_is_not_written_over_its_own_data(tmp_path):
    path = tmp_path / "c.csv"
    path.write_text("1\n2\n")
    assert run("min ||x - c||^2", f"c={path}", "-o", path).exit_code == 2
    assert path.read_text() == "1\n2\n"


def test_only_a_long_run_reports_its_progress(monkeypatch, capsys):
    with progress.progress() as report:
        report("quick")
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.05)
    with progress.progress() as report:
        report("slow")
        time.sleep(0.5)
    assert "s: slow" in capsys.readouterr().err
