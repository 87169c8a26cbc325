import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb

import qpdsl
from qpdsl.cli import main

TRIANGLE = "min (x - 3)^2 + (y - 1)^2 s.t. x + 2y <= 2, x, y >= 0"


def marked(figure, name):
    return [each for each in figure.axes[0].get_children() if each.get_gid() == name]


@pytest.mark.parametrize(
    ("text", "excess"),
    [
        (TRIANGLE, lambda x, y: np.max([x + 2 * y - 2, -x, -y], axis=0)),
        ("max x + y s.t. x - y <= 1, x >= 0", lambda x, y: np.maximum(x - y - 1, -x)),
        ("min x + y/2 s.t. |x| + |y| <= 1", lambda x, y: abs(x) + abs(y) - 1),
        ("min_x x_1 s.t. ‖x‖ <= 2, x_2 >= 1", lambda x, y: np.maximum(np.hypot(x, y) - 2, 1 - y)),
        ("min x s.t. 1 <= x^2 + y^2 <= 9", lambda x, y: abs(np.hypot(x, y) - 2) - 1),
    ],
)
def test_just_the_feasible_points_are_shaded(text, excess):
    figure = qpdsl.plot(qpdsl.parse(text))
    axes, (region,) = figure.axes[0], marked(figure, "feasible")
    for each in (*axes.lines, *axes.collections, *axes.texts):
        each.set_visible(False)
    (canvas := FigureCanvasAgg(figure)).draw()
    pixels = axes.transAxes.transform(np.random.default_rng(0).uniform(0.03, 0.97, (2000, 2)))
    colours = np.asarray(canvas.buffer_rgba())[::-1][tuple(pixels.astype(int).T[::-1])] / 255
    shaded = np.isclose(colours[:, :3], to_rgb(region.get_facecolor()), atol=0.02).all(axis=1)
    found = excess(*axes.transData.inverted().transform(pixels).T)
    clear = abs(found) > 0.03 * np.ptp(axes.get_xlim())
    assert 30 < shaded[clear].sum() < clear.sum()
    assert (shaded == (found < 0))[clear].all()


def test_an_equality_leaves_a_segment_with_the_optimum_on_it():
    figure = qpdsl.plot(qpdsl.parse("max xy s.t. x + 2y = 12, x, y >= 0"))
    ends = marked(figure, "feasible")[0].get_xydata()[[0, -1]]
    assert ends == pytest.approx(np.array([[0, 6], [12, 0]]), abs=1e-6)
    assert marked(figure, "optimum")[0].get_xydata()[0] == pytest.approx([6, 3])
    assert figure.axes[0].get_title() == "Maximum 18 at (6, 3)"


def test_an_infeasible_problem_has_edges_and_no_region():
    figure = qpdsl.plot(qpdsl.parse("min x + y s.t. x + y <= 1, x + 2y >= 4, x, y >= 0"))
    assert figure.axes[0].get_title().startswith("Infeasible")
    assert len(marked(figure, "edge")) == 4
    assert not marked(figure, "feasible") + marked(figure, "optimum")


def test_a_hand_made_region_is_drawn_in_the_statements_order():
    hand = {"P": 2 * np.eye(2), "q": [-2, -6], "G": [[2, 1], [0, -1], [-1, 0]], "h": [4, 0, 0]}
    (region,) = marked(qpdsl.plot(qpdsl.parse(TRIANGLE), hand=hand), "by hand")
    assert set(map(tuple, region.get_path().vertices.round(6))) == {(0, 0), (4, 0), (0, 2)}


@pytest.mark.parametrize("n", [5, 30_000])
def test_a_pattern_keeps_a_lone_entry_and_its_sign(n):
    problem = qpdsl.parse("min sum_{i=1}^n x_i^2 s.t. far: x_n >= 1", n=n)
    P, G = (np.asarray(axes.images[0].get_array()) for axes in qpdsl.plot(problem).axes)
    assert (P.diagonal() == 1).all() and P.max() == 1
    assert G.tolist() == [[0] * (G.size - 1) + [2]]


def test_a_sweep_leaves_a_gap_where_there_is_no_optimum():
    problem = qpdsl.parse("min x^2 s.t. r <= x <= 2", r=0)
    curve, failures = qpdsl.plot(problem, sweep={"r": [3, 1, 2]}).axes[0].lines
    assert curve.get_ydata() == pytest.approx([1, 4, np.nan], nan_ok=True)
    assert (failures.get_label(), list(failures.get_xdata())) == ("infeasible", [3])


def test_labels_are_not_read_as_tex(tmp_path):
    label = r"_$\nonsense{$"
    problem = qpdsl.parse("min ‖w - c‖² s.t. w <= r", c=pd.Series([1, 2], [label, "b"]), r=1)
    for options in ({}, {"sweep": {"r": [1, 2]}}):
        qpdsl.plot(problem, tmp_path / "p.svg", **options)
        assert label in (tmp_path / "p.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([TRIANGLE, "-o", "p.txt"], "which format"),
        ([TRIANGLE, "--xlim", "2", "1"], "the lower one first"),
        ([TRIANGLE, "--show", "x"], "curves of a sweep"),
        (["min x^2", "--xlim", "0", "1"], "in two variables"),
        (["min_x (x - r)^2", "--sweep", "r=1,2", "--show", "z"], "no z to draw"),
        (["min_{x, y} a x + y"], "a has no value"),
    ],
)
def test_a_refusal_writes_nothing(words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, ["plot", "-o", "p.png", *words])
    assert done.exit_code == 2 and message in done.stderr
    assert not list(tmp_path.iterdir())
