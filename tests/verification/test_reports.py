"""What people and programs are told, from Python and on the command line."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import qpdsl
from qpdsl.cli import main
from tests.verification.tutorial import RIGHT, STATEMENT

G, h = RIGHT["G"], RIGHT["h"]
BUDGET = "max 3u + v - u^2 - v^2 - w^2\ns.t. budget: u + v + w = 1\n     u >= 1/3"
PLAN = {"P": 2 * np.eye(3), "q": [-3, -1, 0], "G": [[-3, 0, 0]], "h": [-1], "A": [1, 1, 1], "b": 1}
REPORTS = {
    "right": (STATEMENT, RIGHT),
    "cross term": (STATEMENT, RIGHT | {"P": [[1, -2], [-2, 2]]}),
    "halved": (STATEMENT, RIGHT | {"P": [[0.5, -0.5], [-0.5, 1]]}),
    "upper triangle": (STATEMENT, RIGHT | {"P": [[1, -1], [0, 2]]}),
    "scaled, with a typo": (STATEMENT, RIGHT | {"P": [[3, -3], [-3, 6]], "q": [-6, -17]}),
    "missing": (STATEMENT, RIGHT | {"G": G[1:], "h": h[1:]}),
    "extra": (STATEMENT, RIGHT | {"G": [*G, [-1, 4]], "h": [*h, 3]}),
    "flipped": (STATEMENT, RIGHT | {"G": [*G[:3], [1, 0], [0, 1]]}),
    "short": (STATEMENT, RIGHT | {"h": h[:3]}),
    "not negated": (BUDGET, PLAN | {"P": -2 * np.eye(3), "q": [3, 1, 0]}),
    "one side": (BUDGET, PLAN | {"G": [[-3, 0, 0], [1, 1, 1]], "h": [-1, 1], "A": None, "b": None}),
    "both sides": (BUDGET, PLAN | {"G": None, "h": None, "A": [[1, 1, 1], [3, 0, 0]], "b": [1, 1]}),
    "liberties": (BUDGET, PLAN | {"q": [-1, -3, 0], "G": [[0, -1, 0]], "h": [-0.333]}),
}


@pytest.mark.parametrize("name", REPORTS)
def test_the_report(name, snapshot):
    statement, blocks = REPORTS[name]
    verdict = qpdsl.parse(statement).verify(**blocks)
    assert str(verdict) == snapshot
    assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["equivalent"] is bool(verdict)
    assert verdict._repr_latex_().startswith("$$\\begin{array}")


def test_entries_are_at_their_places_in_the_hand_made_matrices():
    swapped = {"P": [[2, -1], [-1, 1]], "q": [-6, -2], "G": np.flip(G), "h": [0, 0, 3.5, 2, 2]}
    verdict = qpdsl.parse(STATEMENT).verify(**swapped)
    assert verdict.variables == ["x2", "x1"]
    assert [mistake.entries for mistake in verdict.mistakes] == [(("h", (2,), 3, 3.5),)]
    assert verdict.mistakes[0].fix.startswith("Set h[3] to 3.")


def test_labels_stay_text_in_a_notebook():
    problem = qpdsl.parse("min w'w - m'w s.t. w >= 0", m={r"\input{a}$": 1, "b_%": 2})
    latex = problem.verify(P=2 * np.eye(2), q=[-1, -2], G=[[0, -1]], h=[0])._repr_latex_()
    assert r"{{\backslash}}\text{input}{\{}\text{a}{\}}{\$}" in latex
    assert r"\input" not in latex


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("right.json").write_text(json.dumps(RIGHT))
    Path("=wrong.json").write_text(json.dumps(RIGHT | {"q": [-2, 6]}))
    Path("crash.py").write_text("raise ValueError('no\\ndata')")
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize(
    ("hand", "status"), [("right.json", 0), ("=wrong.json", 1), ("absent.json", 2)]
)
def test_the_exit_status_is_the_verdict(run, hand, status):
    assert run("verify", STATEMENT.replace("<= 3", "<= c"), hand, "c=3").exit_code == status


def test_several_files_get_a_row_each_and_a_crash_costs_only_its_own(run, snapshot):
    result = run("verify", STATEMENT, "crash.py", "=wrong.json", "right.json", "-o", "marks.csv")
    assert (result.exit_code, result.output) == (2, snapshot)
    rows = list(csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:3] for row in rows[1:]] == [
        ["crash.py", "error", ""],
        ["'=wrong.json", "different", "sign"],
        ["right.json", "same", ""],
    ]


def test_the_table_does_not_overwrite_the_data(run):
    Path("c.csv").write_text("3")
    statement = STATEMENT.replace("<= 3", "<= c")
    result = run("verify", statement, "right.json", "c=c.csv", "-o", "c.csv")
    assert (result.exit_code, Path("c.csv").read_text()) == (2, "3")


def test_explain_refuses_what_is_too_large_to_read(run):
    Path("large.m").write_text("q = ones(3 * 10^6, 1)")
    assert "the limit is 2,000,000" in run("explain", "large.m").stderr


def test_json_gives_the_entries(run):
    (mistake,) = json.loads(run("verify", STATEMENT, "=wrong.json", "--json").output)["mistakes"]
    assert mistake["entries"] == [{"block": "q", "position": [1], "expected": -6, "found": 6}]


def test_explain_gives_the_statement_that_cvxopt_would_solve(run):
    Path("upper.json").write_text(json.dumps(RIGHT | {"P": [[1, -1], [0, 2]]}))
    result = run("explain", "upper.json")
    assert qpdsl.parse(result.stdout).verify(**RIGHT | {"P": [[1, 0], [0, 2]]})
    assert "lower triangle" in result.stderr


def test_a_small_verdict_needs_only_the_sparse_arrays_of_scipy():
    blocks = RIGHT | {"P": [[1, -2], [-2, 2]]}
    script = f"import sys, qpdsl; str(qpdsl.parse({STATEMENT!r}).verify(**{blocks}))\n"
    command = [sys.executable, "-c", script + "print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy.spatial", "scipy.optimize", "scipy.linalg"}.intersection(loaded)
