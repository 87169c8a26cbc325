"""Delimited text, as people save it."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from qpdsl.diagnostics import QpdslError
from qpdsl.formats import cells, delimited
from qpdsl.formats.data_files import read_all, read_table, read_value, read_values

ASSETS = "asset,mu,cap\nGold,0.04,1250.5\nReal estate,-0.08,3000\n"
VALUES = [[0.04, 1250.5], [-0.08, 3000]]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="t.csv"):
    with open(name, "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        file.write(text)
    return name


@pytest.mark.parametrize(
    "text",
    [
        ASSETS,
        "\ufeff" + ASSETS.replace("\n", "\r\n"),
        ASSETS.replace(",", "\t"),
        ASSETS.replace(",", " | "),
        ASSETS.replace("\n", ",\n"),
        ASSETS.replace("\n", "\n,,\n"),
        "sep=;\n" + ASSETS.replace(",", ";"),
        "Holdings, 2024\nVersion,2\n\n" + ASSETS,
        "# made up, of course\n" + ASSETS + "\nSource: nowhere\n",
        ASSETS + "Total,-0.04,4250.5\n",
        ASSETS.replace("cap\n", "cap\n,(per year),EUR\n"),
        ",Figures,\n" + ASSETS,
        ",asset,mu,cap\n0,Gold,0.04,1250.5\n1,Real estate,-0.08,3000\n",
        'mu cap\nGold 0.04 1250.5\n"Real estate"   -0.08  3000\n',
        "asset;mu;cap\nGold;0,04;1.250,5\nReal estate;-0,08;3.000\n",
        "asset;mu;cap\nGold;4 %;1\u202f250,5\nReal estate;−8%;3 000\n",
        'asset,mu,cap\nGold,4%,"$1,250.50"\nReal estate,(0.08),"$3,000"\n',
        'Report, 2024\n"asset","mu","cap"\n"Gold","0.04","1250.5"\n"Real\nestate","-.08","3e3"\n',
    ],
)
def test_every_way_of_saving_a_table_gives_the_same_data(text):
    datum = read_value(saved(text))
    assert datum.values.tolist() == VALUES
    assert datum.labels == (("Gold", "Real estate"), ("mu", "cap"))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
        ("0,1,2\n1,0,3\n2,3,0\n", [[0, 1, 2], [1, 0, 3], [2, 3, 0]]),
        ("1,2,3\n4.5,5.5,6.5\n", [[1, 2, 3], [4.5, 5.5, 6.5]]),
        ("A,1,2\nB,3,4\n", [[1, 2], [3, 4]]),
        ("Matrix\n 1   2\n-3   4\n", [[1, 2], [-3, 4]]),
        ("1,5 2,5\n3,5 4\n", [[1.5, 2.5], [3.5, 4]]),
        ("1,5;2,5\n3,5;4,5\n", [[1.5, 2.5], [3.5, 4.5]]),
        ("1.234,2\n3.456,4\n", [[1.234, 2], [3.456, 4]]),
        ("0\n0.5\n1\n", [0, 0.5, 1]),
        ("0,05\n0,25\n", [0.05, 0.25]),
        ("rate\n1,5\n2,25\n", [1.5, 2.25]),
        ("Rates\nrate\n(%)\n1\n2\n", [1, 2]),
        ("k,a\nA,1\nB,2\nMean,1.5\n", [1, 2]),
        ("k,a\ngood,3\naverage,2\npoor,1\naverage,2\n", [3, 2, 1, 2]),
        ("k,a\n,-\nA,1\nB,2\n", [1, 2]),
        ("1,2,3\n", [1, 2, 3]),
        ("a,b\nTRUE,inf\nfalse,-Inf\n", [[1, np.inf], [0, -np.inf]]),
        ("plant,2023,2024\nA,1,2\nB,3,4\n", [[1, 2], [3, 4]]),
        (",7,9\nA,1,2\nB,3,4\n", [[1, 2], [3, 4]]),
        ("id,a,b\n17,1,2\n12,3,4\n", [[1, 2], [3, 4]]),
        ("k,a,b,Total\nA,1,2,3\nB,3,4,7\nTotal,4,6,10\n", [[1, 2], [3, 4]]),
        ("name;a;b\nKay, A.;1,5;2\nLee, B.;3;4,5\n", [[1.5, 2], [3, 4.5]]),
        ("name,a,b\nx;y,1,2\nx;z,3,4\n", [[1, 2], [3, 4]]),
        ('name,a\n5" pipe,1\n6" pipe,2\n', [1, 2]),
    ],
)
def test_names_are_told_from_data(text, values):
    assert read_value(saved(text)).values.tolist() == values


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("columns", [None, ["a", "b", "c"]])
def test_what_pandas_saves_comes_back(index, columns):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=columns)
    frame.to_csv("t.csv", index=index)
    datum = read_value("t.csv")
    assert np.array_equal(datum.values, frame)
    assert datum.labels == ((None, tuple(columns)) if columns else ())


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_what_numpy_saves_comes_back(delimiter):
    values = np.random.default_rng(0).normal(size=(60, 2))
    np.savetxt("t.txt", values, delimiter=delimiter, header=f"x1{delimiter}x2")
    assert np.array_equal(read_value("t.txt:x2,x1").values, values[:, ::-1])


@pytest.mark.parametrize("seed", range(12))
def test_long_files_read_alike_by_block_and_by_cell(seed, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CELLS", 50)
    random = np.random.default_rng(seed)
    values = random.normal(scale=9, size=(200, 4)).round(3)
    values[random.integers(200, size=3), random.integers(4, size=3)] = np.nan
    frame = pd.DataFrame(values, [f"row {k}, left" for k in range(200)], list("abcd"))
    sep, decimal = [",.", ";,", "\t.", "\t,", ";.", ",,"][seed % 6]
    frame.to_csv("t.csv", sep=sep, decimal=decimal, na_rep="NaN" if seed < 6 else "")
    datum = read_value("t.csv")
    np.testing.assert_array_equal(datum.values, values)
    assert datum.labels == (tuple(frame.index), tuple("abcd"))
    row, column = np.argwhere(np.isnan(values))[-1]
    assert datum.cell((row, column)).startswith(f"line {row + 2}, column {column + 2} of t.csv")


@pytest.mark.parametrize(
    ("text", "position", "fault"),
    [
        ("a,b\n1,2\n\n3,\n", (1, 1), "line 4, column 2 of t.csv is empty"),
        ("a\n1\n\n3\n", (1,), "line 3, column 1 of t.csv is empty"),
        (",2\n3,4\n5,6\n", (0, 0), "line 1, column 1 of t.csv is empty"),
        ("k,a\nA,oops\nB,2\nC,3\n", (0,), "line 2, column 2 of t.csv holds 'oops'"),
        ("k,a,b\nA,tbd,tbd\nB,1,2\nC,3,4\n", (0, 0), "line 2, column 2 of t.csv holds 'tbd'"),
        ("k,a\nA,1\nB,\n", (1,), "line 3, column 2 of t.csv is empty"),
        ("a,b\nn/a,n/a\n1,2\n", (0, 0), "line 2, column 1 of t.csv holds 'n/a'"),
        ("a,b\n10²,1\n1_0,2\n3,4\n5,6\n", (0, 0), "line 2, column 1 of t.csv holds '10²'"),
        ("a;b\n1.234;2\n5;6\n", (0, 0), "line 2, column 1 of t.csv holds 1.234, which may be"),
        ('a,b\n"1,234",2\n5,6\n', (0, 0), "line 2, column 1 of t.csv holds 1,234, which may be"),
    ],
)
def test_a_cell_without_a_number_is_a_nan_that_names_it(text, position, fault):
    datum = read_value(saved(text))
    assert np.isnan(datum.values[position])
    assert datum.cell(position).startswith(fault)


def test_columns_are_chosen_by_name_number_or_range():
    saved("Unit Cost,x1,x2,kind\n1,2,3,cat\n4,5,6,cat\n")
    assert read_value("t.csv:unit_cost").values.tolist() == [1, 4]
    assert read_value("t.csv:X2,1").values.tolist() == [[3, 1], [6, 4]]
    assert read_value("t.csv:x1..x2").values.tolist() == [[2, 3], [5, 6]]
    assert read_value("t.csv:kind").values.tolist() == ["cat", "cat"]


def test_letter_case_tells_columns_apart_where_it_must():
    assert read_value(saved("a,A\n1,2\n3,4\n") + ":A").values.tolist() == [2, 4]


def test_a_whole_table_lacks_the_columns_that_other_names_take():
    saved("x1,label,x2\n1,1,2\n3,-1,4\n")
    data = read_values({"x": "t.csv", "y": "./t.csv:label"})
    assert data["x"].values.tolist() == [[1, 2], [3, 4]]
    assert data["y"].values.tolist() == [1, -1]


def test_a_data_file_gives_its_columns_or_its_named_values():
    assert read_all(saved(ASSETS))["mu"].labels == (("Gold", "Real estate"),)
    data = read_all(saved("name,value\nC,10\ngamma,0.1\n"))
    assert {name: datum.values for name, datum in data.items()} == {
        "C": 10,
        "gamma": Fraction(1, 10),
    }
    assert read_value("t.csv:gamma").values == Fraction(1, 10)


def test_a_table_keeps_its_text_columns():
    table = read_table(saved("x1,x2,kind\n1,2,cat\n3,4,dog\n5,6,cat\n"))
    [label] = table.find("Kind")
    assert table.column(label).values.tolist() == ["cat", "dog", "cat"]
    assert table.matrix(table.rest([label])).values.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_libsvm_text_stays_sparse():
    saved("# two classes\n-1\n+1 3:2 1:0.5 # a remark\n\n2.5 qid:4 2:-1e-1\n", "samples")
    data = read_values({"x": "samples", "y": "samples:label"})
    assert data["x"].values.toarray().tolist() == [[0, 0, 0], [0.5, 0, 2], [0, -0.1, 0]]
    assert data["y"].values.tolist() == [-1, 1, 2.5]
    assert read_value(saved("1 0:7 1:8\n", "from0")).values.toarray().tolist() == [[7, 8]]


def test_refusals_name_the_cause(snapshot):
    def refusal(text, part=""):
        with pytest.raises(QpdslError) as caught:
            read_value(saved(text) + part)
        return str(caught.value)

    assert snapshot == {
        "empty": refusal("\n"),
        "only names": refusal("a,b\n"),
        "no such column": refusal(ASSETS, ":risk"),
        "no header": refusal("1,2\n3,4\n", ":a"),
        "two alike": refusal("a,a\n1,2\n", ":a"),
        "text column": refusal("a,kind\n1,cat\n2,cat\n"),
        "units in cells": refusal("mass,b\n1 kg,2\n3 kg,4\n"),
        "unquoted decimal comma": refusal("k,a\nA,1\nB,1,5\n"),
        "open quote": refusal('k,a\n"A,1\nB,2\n'),
        "names or data": refusal("0,1\n0.5,1.5\n2.5,3.5\n"),
        "false total": refusal("k,a\nA,1\nB,2\nTotal,9\n"),
        "second table": refusal(ASSETS + "\n" + ASSETS),
        "second narrow table": refusal("Title\nk,a\nA,1\n\nk,b\nA,2\n"),
        "bad sample": refusal("1 1:2\n1 2:x\n"),
        "feature twice": refusal("1 1:2\n1 2:1 2:3\n"),
        "too many features": refusal("1 99999999999:2\n"),
        "too many cells": refusal("1," * 20_000 + "\n1,2" * 20_000),
    }


def test_a_small_file_needs_no_heavy_library():
    saved("k;a\nA;1,5\nB;2,5\n")
    script = "import sys, qpdsl.formats.data_files as d; d.read_value('t.csv'); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"clevercsv", "scipy", "pandas", "python_calamine"} & set(run.stdout.split())


def test_a_row_and_a_column_that_cross_in_an_empty_cell_are_margins():
    saved("to,NY,LA,Supply\nA,1,2,30\nB,3,4,40\nDemand,50,20,\n")
    data = read_values({"c": "t.csv", "s": "t.csv:Supply", "d": "t.csv:Demand"})
    assert {name: (each.values.tolist(), each.labels) for name, each in data.items()} == {
        "c": ([[1, 2], [3, 4]], (("A", "B"), ("NY", "LA"))),
        "s": ([30, 40], (("A", "B"),)),
        "d": ([50, 20], (("NY", "LA"),)),
    }
    assert read_values({"c": "t.csv", "a": "t.csv:A"})["c"].values.shape == (3, 3)


def test_an_ambiguous_total_is_blamed_on_its_mark():
    with pytest.raises(QpdslError, match=r"line 4, column 2 .* may be 1\.25 or 1250"):
        read_value(saved("k;v\nA;600\nB;650\nTotal;1.250\n"))


@pytest.mark.parametrize("label", ["Müller, Nr. {}", "01.02.{}", "{}-02-01", "Инфо {}", "info{}"])
def test_a_long_column_of_labels_is_not_read_cell_by_cell(label, monkeypatch):
    read, read_cell = [], cells.read_cell
    monkeypatch.setattr(cells, "read_cell", lambda text: read.append(text) or read_cell(text))
    labels = tuple(map(label.format, range(1000, 3000)))
    datum = read_value(saved("k;v\n" + "".join(f"{t};{k},5\n" for k, t in enumerate(labels))))
    assert (datum.labels, datum.values.tolist()) == ((labels,), [k + 0.5 for k in range(2000)])
    assert len(read) <= delimited.HEAD_LINES


def test_a_column_knows_whether_it_was_written_as_true_and_false():
    table = read_table(saved("a,b\nTRUE,1\nfalse,0\n"))
    assert (table.is_truth(0), table.is_truth(1)) == (True, False)
