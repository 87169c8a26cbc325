"""`qpdsl dual`, and `qpdsl verify --dual`."""

import json

import pytest
from click.testing import CliRunner

import qpdsl
from qpdsl.cli import main

LP = "min_x c'x s.t. A x = b, x >= 0"


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture
def hands(tmp_path):
    right, wrong = tmp_path / "right.qp", tmp_path / "wrong.qp"
    right.write_text("max_y b'y s.t. A'y <= c")
    wrong.write_text("max_y b'y s.t. A'y <= c, y <= 0")
    return right, wrong


@pytest.mark.parametrize("notation", ["text", "latex"])
def test_what_is_printed_reads_back(notation):
    printed = run("dual", "min_x C x^2 s.t. x >= 3", "--as", notation).output
    assert qpdsl.parse(printed, C=2).solve().objective == pytest.approx(18)


def test_json_holds_the_assumptions_and_the_steps():
    record = json.loads(run("dual", "l2-nu-svc-primal", "--json", "--steps").output)
    assert record["assumptions"] == ["C > 0"]
    assert "∂L/∂ξ_i = C ξ_i − α_i = 0" in record["steps"]


def test_a_problem_without_a_dual_has_status_two():
    result = run("dual", "min x s.t. x^2 + y^2 <= 1")
    assert result.exit_code == 2
    assert "this constraint is quadratic" in result.stderr


def test_the_status_says_whether_a_dual_is_right(hands):
    assert [run("verify", LP, hand, "--dual").exit_code for hand in hands] == [0, 1]


def test_several_duals_get_a_row_each(hands):
    _, right, wrong = run("verify", LP, *hands, "--dual").output.splitlines()
    assert "same" in right
    assert "The dual has no constraint y ≤ 0." in wrong


def test_a_verdict_as_json_names_the_random_data(hands):
    record = json.loads(run("verify", LP, hands[1], "--dual", "--json").output)
    assert (record["equivalent"], record["random"]) == (False, ["c", "A", "b"])
