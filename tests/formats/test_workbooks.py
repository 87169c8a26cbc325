import datetime

import numpy as np
import openpyxl
import pytest

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.data_files import read_all, read_table, read_value, read_values

SHEETS = {
    "Notes": [["Made up"]],
    "Returns": [
        [],
        [None, "Yearly"],
        [],
        [None, "asset", "mu", "cap"],
        [None, "Gold", "8%", 1],
        [None, "Bonds", 0.03, None],
    ],
    "Cov": [[None, "Bonds", "Gold"], ["Bonds", 1, 2], ["Gold", 2, 5]],
    "Daily prices": [
        ["day", "Gold"],
        [datetime.date(2024, 1, 2), 7],
        [datetime.date(2024, 1, 3), "#N/A"],
    ],
    "Blank": [],
}


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in SHEETS.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("book.XLSX")


def test_sheets_and_columns_are_chosen_by_name_and_keep_their_labels():
    data = read_values({"Sigma": "book.XLSX:cov", "mu": "book.XLSX:returns:MU"})
    assert data["Sigma"].values.tolist() == [[1, 2], [2, 5]]
    assert data["Sigma"].labels == (("Bonds", "Gold"),) * 2
    assert data["mu"].values.tolist() == [0.08, 0.03]
    assert data["mu"].labels == (("Gold", "Bonds"),)


def test_an_empty_cell_is_named_as_the_sheet_names_it():
    assert (
        read_value("book.XLSX:cap").cell((1,)) == "cell D6 of sheet Returns of book.XLSX is empty"
    )


def test_dates_are_labels_and_errors_are_not_numbers():
    prices = read_value("book.XLSX:daily_prices")
    assert prices.labels == (("2024-01-02", "2024-01-03"),)
    assert "cell B3 of sheet Daily prices of book.XLSX holds '#N/A'" in prices.cell((1,))


def test_a_workbook_gives_its_sheets_and_columns_but_no_name_that_it_has_twice():
    data = read_all("book.XLSX")
    assert data["Cov"].values.shape == (2, 2)
    assert data["mu"].values.tolist() == [0.08, 0.03]
    assert np.isnan(data["Gold"].values)
    assert data["Gold"].cell(()) == "book.XLSX gives Gold more than once"


def test_a_sheet_is_a_table():
    assert read_table("book.XLSX:Returns").names == ("asset", "mu", "cap")


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("", "more than one sheet of book.XLSX has data"),
        (":Gold", "more than one sheet of book.XLSX has Gold"),
        (":Risk", "no sheet or column Risk\n.* its sheets are Notes, Returns, Cov"),
        (":Blank", "sheet Blank of book.XLSX is empty"),
    ],
)
def test_an_unclear_choice_is_refused(part, message):
    with pytest.raises(QpdslError, match=message):
        read_value("book.XLSX" + part)


def test_a_damaged_workbook_is_refused(tmp_path):
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "book.XLSX").read_bytes()[:900])
    with pytest.raises(QpdslError, match="damaged"):
        read_value("cut.xlsx")
