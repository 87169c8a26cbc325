import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from qpdsl.cli import main

TUTORIAL = """min 1/2 x1^2 + x2^2 - x1 x2 - 2x1 - 6x2
s.t. x1 + x2 <= 2, -x1 + 2x2 <= 2, 2x1 + x2 <= 3, x1, x2 >= 0
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tutorial.qp").write_text(TUTORIAL)
    (tmp_path / "points.csv").write_text("u,v,label\n1,0,1\n0,2,-1\n")
    return tmp_path


def matrices(*words, status=0, **options):
    result = CliRunner().invoke(main, ["matrices", *words], catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.output


def test_a_file_standard_input_and_a_quoted_statement_print_alike(snapshot):
    assert matrices("tutorial.qp") == snapshot
    assert matrices("-", input=TUTORIAL) == matrices(TUTORIAL) == matrices("tutorial.qp")


def test_json_holds_the_blocks():
    form = json.loads(matrices("tutorial.qp", "--json"))
    assert (form["P"], form["q"], form["variables"]) == ([[1, -1], [-1, 2]], [-2, -6], ["x1", "x2"])


@pytest.mark.parametrize(
    ("words", "q"),
    [
        (["min (x - c)^2", "c=1/3"], [-2 / 3]),
        (["min (x - λ)^2", "λ=−2e1"], [40]),
        (["min (x - c)^2", "c=sqrt(4)"], [-4]),
        (["min ||x - c||^2", "c=[1, 2]"], [-2, -4]),
        (["min ||x - c||^2", "c=points.csv:v"], [0, -4]),
        (["min ||x - v||^2", "--data", "points.csv"], [0, -4]),
        (["min ||x - v||^2", "v=[3 3]", "--data", "points.csv"], [-6, -6]),
        (["svdd", "x=points.csv", "y=points.csv:label", "C=1"], [-1, -4]),
        (["svdd", "x=points.csv:u,v", "C=1", "K(u,v)=(u'v + 1)^2"], [-4, -25]),
    ],
)
def test_values_are_numbers_literals_files_or_definitions(words, q):
    assert json.loads(matrices(*words, "--json"))["q"] == pytest.approx(q)


def test_without_data_the_matrices_are_in_symbols():
    lines = matrices("svdd").splitlines()
    assert {"P = 2K", "q = −diag(K)", "G = [−I; I]"} <= set(lines)
    assert "def standard_form(" in matrices("svdd", "--as", "python")
    assert "exp(" in matrices("svdd", "kernel=rbf")
    assert "P = 2I" in matrices("min_x sum_{i=1}^n x_i^2")


@pytest.mark.parametrize(
    ("name", "language"),
    [("a.py", "python"), ("a.m", "matlab"), ("a.TEX", "latex"), ("a.json", "json")],
)
def test_a_files_suffix_chooses_its_format(name, language, folder):
    assert matrices("tutorial.qp", "-o", name) == ""
    assert (folder / name).read_text("utf-8") == matrices("tutorial.qp", "--as", language)


def test_arrays_are_saved():
    matrices("tutorial.qp", "-o", "form.npz")
    assert np.load("form.npz")["h"].tolist() == [2, 2, 3, 0, 0]


@pytest.mark.parametrize(
    "words",
    [
        ["tutorail.qp"],
        ["tutorial.qp", "C", "=", "1"],
        ["tutorial.qp", "C=1", "C=2"],
        ["tutorial.qp", "-o", "out.csv"],
        ["tutorial.qp", "-o", "nowhere/out.py"],
        ["tutorial.qp", "-o", "out.npz", "--as", "python"],
        ["tutorial.qp", "--json", "--as", "latex"],
        ["tutorial.qp", "--json", "--steps"],
        ["svdd", "C=1"],
        ["svdd", "--json"],
        ["min x^3", "-o", "out.py"],
    ],
    ids=" ".join,
)
def test_bad_input_is_a_message_and_writes_nothing(words, folder, snapshot):
    assert matrices(*words, status=2) == snapshot
    assert sorted(path.name for path in folder.iterdir()) == ["points.csv", "tutorial.qp"]


def test_a_small_problem_imports_no_heavy_library():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "qpdsl",
        "matrices",
        "tutorial.qp",
        "--steps",
    ]
    log = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "rich", "cvxopt", "cvxpy", "pandas"}


def test_an_output_never_overwrites_the_statement_or_its_data(folder):
    (folder / "plan.txt").write_text("min ||x - c||^2")
    (folder / "c.json").write_text("[1, 2]")
    for name in ("plan.txt", "c.json"):
        before = (folder / name).read_text()
        matrices("plan.txt", "c=c.json", "-o", name, status=2)
        assert (folder / name).read_text() == before
