"""Files of arrays, and the standard forms saved in them."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.array_files import read_arrays
from qpdsl.formats.data_files import read_all, read_value, read_values
from qpdsl.formats.saved_forms import save
from qpdsl.ir.standard_form import BLOCKS, Columns, Layout, StandardForm, dense

SAMPLES = Path(__file__).parent / "samples"
SUFFIXES = [".json", ".npz", ".mat"]
FORM = StandardForm(
    P=np.array([[2, 0.1], [0.1, 1 / 3]]),
    q=np.array([-1.0, 4]),
    G=scipy.sparse.csr_array([[1.0, 0], [0, 0], [0, -1]]),
    h=np.array([np.inf, 2, 0]),
    A=np.zeros((0, 2)),
    b=np.zeros(0),
    lay_out=lambda: Layout((Columns("w", 0, (("Gold", "Öl"),)),), (), ()),
    sign=-1,
    offset=0.5,
    cones=(2,),
)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_is_the_form(arrays):
    assert scipy.sparse.issparse(arrays["G"])
    for name in BLOCKS:
        found = arrays[name].toarray() if name == "G" else arrays[name]
        assert np.ravel(found).tolist() == dense(getattr(FORM, name)).ravel().tolist()
    assert arrays["variables"] == ["w[Gold]", "w[Öl]"]
    scalars = [arrays["sign"], arrays["offset"], arrays["dims"]["l"], arrays["dims"]["q"]]
    assert [np.ravel(scalar).tolist() for scalar in scalars] == [[-1], [0.5], [1], [2]]


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".NPZ", ".MAT"])
def test_a_saved_form_comes_back_exactly(suffix):
    save(FORM, "form" + suffix)
    assert_is_the_form(read_arrays("form" + suffix))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_first_version_of_each_format_is_still_read(suffix):
    assert_is_the_form(read_arrays(SAMPLES / f"form-1{suffix}"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_sparse_block_may_have_no_rows(suffix):
    save(replace(FORM, A=scipy.sparse.csr_array((0, 2)), cones=()), "form" + suffix)
    assert read_arrays("form" + suffix)["A"].shape == (0, 2)


def test_saved_json_is_standard_json():
    save(FORM, "form.json")
    assert json.loads(Path("form.json").read_text(), parse_constant=pytest.fail)["h"][0] == np.inf


def test_an_unknown_suffix_writes_nothing():
    with pytest.raises(QpdslError, match="which format"):
        save(FORM, "form.txt")
    assert not list(Path().iterdir())


def test_arrays_are_chosen_by_name():
    np.savez("a.npz", X=np.eye(2), y=[1, np.nan])
    data = read_values({"X": "a.npz", "labels": "a.npz:Y"})
    assert data["X"].values.tolist() == [[1, 0], [0, 1]]
    assert data["labels"].cell((1,)) == "y[2] in a.npz is not a number"
    with pytest.raises(QpdslError, match="one of X, y"):
        read_value("a.npz")


def test_a_file_of_one_array_needs_no_name():
    np.save("v.npy", np.float32([1, 2]))
    scipy.sparse.save_npz("s.npz", scipy.sparse.eye_array(2))
    assert read_value("v.npy").single
    assert read_value("s.npz").values.toarray().tolist() == [[1, 0], [0, 1]]


def test_matlab_scalars_and_vectors_lose_their_spare_axes():
    scipy.io.savemat("m.mat", {"C": 0.1, "v": [[1], [2]], "note": "made up"})
    data = read_all("m.mat")
    assert (data["C"].values, data["v"].values.tolist()) == (Fraction(1, 10), [1, 2])


def test_a_json_object_of_numbers_is_a_labelled_vector():
    Path("mu.json").write_text('{"Gold": 0.04, "Bonds": 0.03}')
    assert read_value("mu.json").labels == (("Gold", "Bonds"),)


def test_pickles_are_not_opened():
    np.save("o.npy", np.array([{}], dtype=object))
    with pytest.raises(QpdslError, match="pickled"):
        read_arrays("o.npy")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"P": 1,\n"P": 2}', "gives P twice"),
        ("a.json", '{"P": [1,\n2 3]}', "not valid JSON.*\n.*a.json:2:3"),
        ("a.json", '{"qpdsl_format": 2}', "upgrade qpdsl"),
        (
            "a.json",
            '{"P": {"shape": [1,1], "rows": [3], "columns": [0], "values": [1]}}',
            "damaged",
        ),
        ("a.npz", "PK\x03\x04", "damaged"),
        ("a.npy", "", "damaged"),
        ("a.mat", "nothing", "damaged"),
        ("a.mat", "MATLAB 7.3 MAT-file", "-v7"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(QpdslError, match=message):
        read_arrays(name)
