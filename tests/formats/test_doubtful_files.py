"""Files that have a second reading: each gives the right one, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import qpdsl
from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data_files import read_value

EASTERN = {
    "cp1251": "минимизировать x^2 при ограничениях x >= 1",
    "gbk": "最小化 x1+x2\n约束条件 x1≥1",
    "shift_jis": "最小化 x\n制約条件 x≧1",
}
WESTERN = (
    *("Größe", "Öl €/m²", "Ação", "créée à l’été", "“Été”", "«à»", "Škoda œuf", "þýðing"),
    *("x²", "½", "a×b", "½·x²–y–z ± ¼×µ² °C", "Ø 5 (‰)"),
)


def value(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    return read_value(str(tmp_path / "t.csv"))


@pytest.mark.parametrize("encoding", EASTERN)
def test_a_statement_in_another_code_page_is_refused_for_that(encoding, tmp_path):
    (tmp_path / "p.qp").write_bytes(EASTERN[encoding].encode(encoding))
    with pytest.raises(QpdslError, match="UTF-8"):
        qpdsl.load(tmp_path / "p.qp")


def test_a_statement_may_have_comments_in_another_code_page(tmp_path):
    (tmp_path / "p.qp").write_bytes("min (x - 3)^2  # расстояние".encode("cp1251"))
    assert qpdsl.load(tmp_path / "p.qp").solve()["x"] == pytest.approx(3)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *(("cp1251", word) for word in ("да", "Цена", "x_доход")),
        *(("gbk", word) for word in ("男", "价格", "方案")),
        *(("shift_jis", word) for word in ("金", "価格", "リスク", "はい")),
    ],
)
@pytest.mark.parametrize(
    ("name", "text"), [("t.csv", "k,v\na,1\n{},2\n"), ("t.json", '{{\n"a": 1,\n"{}": 2}}')]
)
def test_data_in_another_code_page_is_refused_at_its_word(tmp_path, encoding, word, name, text):
    (path := tmp_path / name).write_bytes(text.format(word).encode(encoding))
    with pytest.raises(QpdslError, match="UTF-8") as raised:
        read_value(str(path))
    assert raised.value.line == 3
    path.write_bytes(text.format(word).encode("utf-8"))
    assert read_value(str(path)).labels == (("a", word),)


def test_an_lp_file_with_garbled_names_is_refused(tmp_path):
    (tmp_path / "p.lp").write_bytes("max\n x\nst\n сырьё: x <= 1\nend".encode("cp1251"))
    with pytest.raises(QpdslError, match="UTF-8"):
        qpdsl.load(tmp_path / "p.lp")


@pytest.mark.parametrize("word", WESTERN)
def test_western_letters_and_signs_are_read(tmp_path, word):
    (tmp_path / "t.csv").write_bytes(f"k,v\na,1\n{word},2\n".encode("cp1252"))
    assert read_value(str(tmp_path / "t.csv")).labels == (("a", word),)


@pytest.mark.parametrize("name", ["y", None])
@pytest.mark.parametrize("index", [True, False])
def test_a_series_comes_back_without_its_index_and_name(tmp_path, name, index):
    text = pd.Series([1, 2.5, 2.9], name=name).to_csv(index=index)
    assert value(tmp_path, text).values.tolist() == [1, 2.5, 2.9]


@pytest.mark.parametrize("text", ["0\n0.5\n2.9\n", "0,1,2\n5,2,3\n4,5,6\n7,7,1\n"])
def test_a_first_row_that_counts_may_be_names(tmp_path, text):
    with pytest.raises(QpdslError, match="may be column names or data"):
        value(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "at", "fault"),
    [
        ("y\nmissing\n1\n3\n", (0,), "line 2, column 1"),
        ("a,b\nbroken,offline\n1,2\n3,4\n", (0, 1), "holds 'offline'"),
        ("1,,2\n3,,4\n", (0, 1), "line 1, column 2"),
    ],
)
def test_spoilt_rows_and_columns_keep_their_place(tmp_path, text, at, fault):
    datum = value(tmp_path, text)
    assert np.isnan(datum.values[at])
    assert fault in datum.cell(at)


def test_units_and_spacers_are_no_data(tmp_path):
    assert value(tmp_path, "a,,b\nkg,,m/s\n1,,2\n3,,4\n").values.tolist() == [[1, 2], [3, 4]]


def test_json_in_records_and_split_keeps_its_labels(tmp_path):
    table = pd.DataFrame({"mu": [1, 2], "cap": [3, 4]}, ["Gold", "Oil"])
    table.reset_index().to_json(tmp_path / "records.json", orient="records")
    table.to_json(tmp_path / "split.json", orient="split")
    column, whole = (read_value(f"{tmp_path}/{end}") for end in ("records.json:cap", "split.json"))
    assert (column.values.tolist(), column.labels) == ([3, 4], (("Gold", "Oil"),))
    assert (whole.values.tolist(), whole.labels[1]) == ([[1, 3], [2, 4]], ("mu", "cap"))
