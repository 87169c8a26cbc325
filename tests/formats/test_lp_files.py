import highspy
import numpy as np
import pytest
import scipy.sparse as sp

import qpdsl
from qpdsl.formats.highs_writer import write_lp
from qpdsl.formats.lp_files import read_lp
from qpdsl.ir.standard_form import BLOCKS, Columns, Layout, Rows, dense
from tests.solving.forms import form_of, planted

LP = """\\ A comment, with a café in it
Maximize
 profit: 2 x + 6 y + 5 + [ - x^2 + 2 x * y - 2 y^2 ] / 2
Subject To
 cap: x + y <= 2
 need: x - 2 y >= -2
 x + z = 1
Bounds
 -1 <= x <= 3
 z free
End
"""
FREE_MPS = """NAME example
OBJSENSE
 MAX
ROWS
 N profit
 L cap
 G need
 E third
COLUMNS
 x profit 2 cap 1
 x need 1 third 1
 y profit 6 cap 1
 y need -2
 z third 1
RHS
 rhs profit -5 cap 2
 rhs need -2 third 1
BOUNDS
 LO b x -1
 UP b x 3
 FR b z
QUADOBJ
 x x -1
 x y 1
 y y -2
ENDATA
"""
EXPECTED = {
    "P": [[1, -1, 0], [-1, 2, 0], [0, 0, 0]],
    "q": [-2, -6, 0],
    "G": [[1, 1, 0], [-1, 2, 0], [-1, 0, 0], [1, 0, 0], [0, -1, 0]],
    "h": [2, 2, 1, 3, 0],
    "A": [[1, 0, 1]],
    "b": [1],
}


def fixed_mps(row="r", column="c", right="rhs", bounds="bnd", value="4.", coefficient="2."):
    def line(kind, first, second="", number=""):
        return f" {kind:2} {first:8}  {second:8}  {number:>12}".rstrip()

    return "\n".join(
        [
            *("NAME          FIXED", "ROWS", line("N", "cost"), line("G", row), "COLUMNS"),
            *(line("", column, "cost", "1."), line("", column, row, coefficient)),
            line("", "2", "cost", "1."),
            *("RHS", line("", right, row, value)),
            *("BOUNDS", line("UP", bounds, "2", "9."), "ENDATA\n"),
        ]
    )


@pytest.fixture
def saved(tmp_path):
    def save(text, name="model.lp", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def blocks(form):
    return {name: dense(getattr(form, name)).tolist() for name in BLOCKS}


def by_highs(path):
    highs = highspy.Highs()
    highs.silent()
    return highs.readModel(str(path)), highs.getLp()


@pytest.mark.parametrize("name", ["a.lp", "a.LP", "a.mps", "a.MPS", "a.qps", "a.Qps"])
def test_each_format_gives_the_matrices_worked_by_hand(saved, name):
    form = qpdsl.load(saved(LP if "lp" in name.lower() else FREE_MPS, name)).standard_form()
    assert blocks(form) == EXPECTED
    assert (form.sign, form.offset, form.variables) == (-1, 5, ["x", "y", "z"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(saved, encoding, newline):
    assert blocks(read_lp(saved(LP.replace("\n", newline), encoding=encoding))) == EXPECTED


@pytest.mark.parametrize("sense", ["OBJSENSE MAXIMIZE", "OBJSENS\n MAX", "*SENSE:Maximize"])
def test_a_maximum_that_highs_takes_for_a_minimum_is_kept(saved, sense):
    path = saved(FREE_MPS.replace("OBJSENSE\n MAX", sense), "a.mps")
    assert by_highs(path)[1].sense_ == highspy.ObjSense.kMinimize
    assert blocks(read_lp(path)) == EXPECTED


def test_a_range_is_one_constraint_with_the_price_of_the_side_that_binds(saved):
    text = FREE_MPS.replace("BOUNDS", "RANGES\n r cap 1\nBOUNDS")
    result = qpdsl.load(saved(text, "a.mps")).solve()
    assert result.shadow_prices["cap"] == pytest.approx(28 / 9)
    assert result.shadow_prices["need"] == pytest.approx(-4 / 9)
    assert result.slack["x <= 3"] == pytest.approx(7 / 3)


@pytest.mark.parametrize(
    "names",
    [{"row": "1", "right": "1"}, {"column": "1", "bounds": "1"}, {"row": "a b", "column": "c d"}],
)
def test_fixed_format_names_that_mislead_the_free_reader_are_read_rightly(saved, names):
    form = read_lp(saved(fixed_mps(**names), "a.mps"))
    assert form.G.tolist() == [[-2, 0], [-1, 0], [0, -1], [0, 1]]
    assert form.h.tolist() == [-4, 0, 0, 9]


def test_highs_alone_misreads_a_set_that_is_named_like_a_row(saved):
    status, lp = by_highs(saved(fixed_mps(row="1", right="1"), "a.mps"))
    assert status == highspy.HighsStatus.kOk
    assert lp.row_lower_ != [4]


def test_a_split_column_is_refused_in_fixed_format_too(saved):
    again = "    c         r                   3.\nRHS"
    with pytest.raises(qpdsl.QpdslError, match="c is declared twice"):
        read_lp(saved(fixed_mps().replace("RHS", again), "a.mps"))


def test_a_decimal_comma_in_fixed_format_is_not_read_as_a_whole_number(saved):
    with pytest.raises(qpdsl.QpdslError):
        read_lp(saved(fixed_mps(row="a b", coefficient="1,5"), "a.mps"))


@pytest.mark.parametrize("tiny", ["1e-9", "1e-12", "2.5E-13", "0.0000000000000007", "3e-300"])
def test_a_tiny_coefficient_that_highs_drops_is_kept(saved, tiny):
    path = saved(f"min\n x + [ {tiny} x^2 + y^2 ]/2\nst\n c1e: x - {tiny} y >= {tiny}\nend\n")
    assert by_highs(path)[1].a_matrix_.value_ == [1]
    form, value = read_lp(path), float(tiny)
    assert (form.P[0, 0], *form.G[0], form.h[0]) == (value, -1, value, -value)


def test_a_huge_coefficient_is_kept_and_a_huge_bound_is_none(saved):
    form = read_lp(saved("min\n 1e25 x\nst\n c: 1e18 x >= 1\nbounds\n x <= 1e30\nend\n"))
    assert (form.q.tolist(), form.G.tolist()) == ([1e25], [[-1e18], [-1]])


REFUSED = {
    "constant.lp": "min\n x\nst\n c: x + 3 >= 5\nend\n",
    "integer.lp": "min\n x + y\nst\n c: x + y >= 5\ngeneral\n y\nend\n",
    "binary.lp": "min\n x\nst\n c: x >= 0\nbinary\n x\nend\n",
    "quadratic.lp": "min\n x\nst\n c: x + [ y^2 ] <= 5\nend\n",
    "unfinished.lp": "min\n x\nst\n c: x >= 5\n",
    "brackets.lp": "min\n x + y\nst\n c: 2(x + y) >= 5\nend\n",
    "comma.lp": "min\n x + y\nst\n c: x + 1,5y >= 5\nend\n",
    "division.lp": "min\n x + y\nst\n c: x + y/2 >= 5\nend\n",
    "square.lp": "min\n x² + y\nst\n c: x + y >= 5\nend\n",
    "range.lp": "min\n x + y\nst\n c: 1 <= x + y <= 5\nend\n",
    "lp_solve.lp": "/* plan */\nmax: 3 x;\nx <= 4;\n",
    "empty.lp": "",
    "unknown-row.mps": FREE_MPS.replace("z third", "z fourth"),
    "split-column.mps": FREE_MPS.replace(" z third 1", " z third 1\n y third 1"),
    "same-row.mps": FREE_MPS.replace(" E third", " E third\n E cap"),
    "direction.mps": FREE_MPS.replace(" MAX", " -1"),
    "objective.mps": FREE_MPS.replace("ROWS", "OBJNAME\n loss\nROWS").replace(
        " L", " N loss\n L", 1
    ),
    "cut-short.mps": FREE_MPS[:150],
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_whole_is_refused(saved, name, tmp_path, monkeypatch, snapshot):
    saved(REFUSED[name], name)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(qpdsl.QpdslError) as caught:
        qpdsl.load(name)
    assert str(caught.value) == snapshot


def test_names_may_hold_brackets_commas_and_slashes(saved):
    names = ["x(1,2)", "km/h", "lot/2", "café"]
    assert read_lp(saved(f"min\n {' + '.join(names)}\nend\n")).variables == names


def test_a_large_file_gives_sparse_blocks(saved):
    rows = "\n".join(f"x{k} + 2 x{k + 1} >= {k}" for k in range(200))
    form = read_lp(saved(f"min\n x0\nst\n{rows}\nend\n"))
    assert sp.issparse(form.G)
    assert np.array_equal(form.G.toarray()[:200], -np.eye(200, 201) - 2 * np.eye(200, 201, 1))


@pytest.mark.parametrize("name", ["out.lp", "out.MPS", "out.qps"])
@pytest.mark.parametrize("seed", range(6))
def test_what_is_written_reads_back(tmp_path, name, seed):
    made = planted(seed, ("regular", "linear")[seed % 2], spread=5).form
    P, q, G, h, A, b = (getattr(made, block) / 3 for block in BLOCKS)
    form = form_of(P, q, G, h, A, b, sign=(-1) ** (seed // 2), offset=seed / 7)
    write_lp(form, tmp_path / name)
    again = read_lp(tmp_path / name)
    assert again.variables == [f"x_{k + 1}" for k in range(len(q))]
    assert (again.sign, again.offset) == (form.sign, pytest.approx(form.offset, rel=1e-14))
    for block in BLOCKS:
        np.testing.assert_allclose(dense(getattr(again, block)), getattr(form, block), rtol=1e-14)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["out.lp", "out.mps"])
def test_any_labels_become_distinct_names(tmp_path, name):
    labels = ("a b", "a-b", "a_b_1", "金", "1e3")
    columns = (Columns("w", 0, (labels,)), Columns("free", 5), Columns("e1", 6))
    layout = Layout(columns, (Rows(0, 6, "end"), Rows(6, 7, "2 cap", negated=True)), ())
    made = form_of(None, range(1, 8), np.eye(7), range(7))
    write_lp(type(made)(*(getattr(made, b) for b in BLOCKS), lambda: layout), tmp_path / name)
    again = read_lp(tmp_path / name)
    assert len(set(again.variables)) == 7
    assert blocks(again) == blocks(made)


def test_cones_are_refused_and_nothing_is_written(tmp_path):
    disc = form_of(None, [3, 4], [[0, 0], [-1, 0], [0, -1]], [1, 0, 0], cones=(3,))
    with pytest.raises(qpdsl.QpdslError, match="cannot hold"):
        write_lp(disc, tmp_path / "out.lp")
    assert not list(tmp_path.iterdir())
