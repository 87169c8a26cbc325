import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import qpdsl
from qpdsl.cli import main
from qpdsl.lowering import assembly
from qpdsl.rewrites import epigraphs, kinks
from qpdsl.solving import statements
from qpdsl.solving.outcome import Outcome
from qpdsl.verification import own_optimum

TUTORIAL = """min 1/2 x1^2 + x2^2 - x1 x2 - 2x1 - 6x2
s.t. x1 + x2 <= 2, -x1 + 2x2 <= 2, 2x1 + x2 <= 3, x1, x2 >= 0"""
MIXED = """max 1000 - (x - 1)^2 - y^2 - x y - |z|
s.t. x + y <= 9
     x - z = 0.5
     x^2 + y^2 <= 50
     sqrt(x^2 + z^2) <= 20"""


def changed(block, where, by):
    def fault(form):
        array = getattr(form, block).copy()
        array[where] += by
        return replace(form, **{block: array})

    return fault


FAULTS = {
    "P halved": ("objective", lambda form: replace(form, P=form.P / 2)),
    "P asymmetric": ("objective", lambda f: replace(f, P=2 * np.triu(f.P) - np.diag(np.diag(f.P)))),
    "q slightly off": ("objective", changed("q", 1, 1e-4)),
    "no offset": ("objective", lambda form: replace(form, offset=0.0)),
    "no sign": ("objective", lambda form: replace(form, sign=1)),
    "slack row": ("constraints", changed("G", (0, 1), 1e-5)),
    "slack bound": ("constraints", changed("h", 0, 1)),
    "row lost": ("constraints", lambda form: replace(form, G=form.G[1:], h=form.h[1:])),
    "equality": ("constraints", changed("b", 0, 1e-6)),
    "quadratic's cone": ("constraints", changed("h", 3, 0.1)),
    "root's cone": ("constraints", changed("G", (-1, 0), 0.1)),
}


def plant(monkeypatch, fault):
    lower = assembly.standard_form
    monkeypatch.setattr(assembly, "standard_form", lambda rewritten: fault(lower(rewritten)))


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_the_lowering_is_found_even_where_the_optimum_stays(name, monkeypatch):
    assert qpdsl.parse(MIXED).check().ok
    route, fault = FAULTS[name]
    plant(monkeypatch, fault)
    report = qpdsl.parse(MIXED).check()
    assert not report.ok
    assert {each["route"]: each["ok"] for each in report.to_dict()["routes"]}[route] is False


def test_a_fault_in_a_rewrite_is_found(monkeypatch):
    monkeypatch.setattr(
        epigraphs, "pieces", lambda kink: (kinks.pieces(kink)[0][:1], kinks.EVERYWHERE)
    )
    report = qpdsl.parse("min (x + 3)^2 + |x|").check()
    assert [each["ok"] for each in report.to_dict()["routes"]] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (TUTORIAL, "optimal"),
        ("min 1e-9 (x - 3)^2 + 1e-9 x", "optimal"),
        ("min (x - 1e6)^2", "optimal"),
        ("min x s.t. 3(x/3) - x <= 0, x >= 0", "optimal"),
        ("max x s.t. x y <= 2, y = x", "optimal"),
        ("min x s.t. x >= 2, x <= 1", "infeasible"),
        ("min x s.t. y >= 2, y <= 1", "infeasible"),
        ("min x + y^2", "unbounded"),
        ("min x y s.t. 0 <= x, y <= 1", "nonconvex"),
        ("max |x| s.t. 0 <= x <= 1", "nonconvex"),
    ],
)
def test_the_routes_agree_on_every_status(text, status):
    report = qpdsl.parse(text).check().to_dict()
    assert (report["ok"], report["status"], report["cvxpy"]["status"]) == (True, status, status)


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_a_problem_from_a_file_of_matrices_is_checked(suffix, tmp_path):
    path = tmp_path / f"problem.{suffix}"
    qpdsl.parse(TUTORIAL).standard_form().save(path)
    report = qpdsl.load(path).check()
    assert report.ok
    assert report.to_dict()["cvxpy"]["objective"] == pytest.approx(-74 / 9)


def test_the_command_prints_the_problem_and_then_the_routes(snapshot):
    result = CliRunner().invoke(main, ["check", TUTORIAL])
    assert (result.exit_code, result.output) == (0, snapshot)


def test_a_disagreement_shows_its_place_and_exits_with_1(monkeypatch, snapshot):
    plant(monkeypatch, changed("h", 2, 1))
    result = CliRunner().invoke(main, ["check", TUTORIAL])
    assert (result.exit_code, result.output) == (1, snapshot)
    assert "WRONG" in qpdsl.parse(TUTORIAL).check()._repr_latex_()


def test_a_route_without_an_answer_is_not_a_pass(monkeypatch):
    monkeypatch.setattr(own_optimum, "solved", lambda *_: own_optimum.Answer("failed"))
    result = CliRunner().invoke(main, ["check", TUTORIAL, "--json"])
    assert (result.exit_code, json.loads(result.output)["ok"]) == (2, None)


@pytest.mark.parametrize(
    ("text", "status", "value"),
    [
        ("min x^2 + 1.0001^400000 x s.t. x <= 1", "optimal", -(1.0001**800000) / 4),
        ("min x^2 s.t. x >= 1e13", "optimal", 1e26),
        ("max x s.t. 1e-14 x <= 1", "optimal", 1e14),
        ("max x + y s.t. x^2 + y^2 <= 1e24", "optimal", 2**0.5 * 1e12),
        ("min y^2 - 1e-13 x s.t. x >= 0", "unbounded", None),
        ("min x s.t. x >= 1e-13, x <= 0", "infeasible", None),
    ],
)
def test_a_right_answer_is_not_accused_where_scaling_defeats_cvxpy(text, status, value):
    report = qpdsl.parse(text).check()
    found = report.to_dict()
    assert (found["status"], found["objective"]) == (status, pytest.approx(value))
    assert report.ok or (not report.decided and "does not bear out" in str(report))


BOUNDED = "min (x + 1)^2 + (y - 2)^2 + z s.t. x, z >= 0, x + y + z = 1"
WRONG_ANSWERS = {
    "not the best": (BOUNDED, Outcome("optimal", np.array([1.0, 0, 0]), objective=8.0)),
    "not feasible": (BOUNDED, Outcome("optimal", np.array([-1.0, 2, 0]), objective=0.0)),
    "not its value": (BOUNDED, Outcome("optimal", np.array([0.0, 1, 0]), objective=1.0)),
    "not infeasible": (BOUNDED, Outcome("infeasible")),
    "not unbounded": ("max x s.t. x <= 5", Outcome("unbounded", np.zeros(1), direction=np.ones(1))),
    "not bounded": ("max x - y^2 s.t. x >= 0", Outcome("optimal", np.zeros(2), objective=0.0)),
    "no point": ("min x s.t. x >= 2, x <= 1", Outcome("optimal", np.ones(1), objective=1.0)),
}


@pytest.mark.parametrize(("text", "outcome"), WRONG_ANSWERS.values(), ids=WRONG_ANSWERS)
def test_a_wrong_answer_from_right_matrices_is_found(text, outcome, monkeypatch):
    monkeypatch.setattr(statements, "solve_form", lambda *_: outcome)
    report = qpdsl.parse(text).check()
    assert (report.decided, report.ok) == (True, False)
