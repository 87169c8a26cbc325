import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.svm
from click.testing import CliRunner
from sklearn.datasets import dump_svmlight_file
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qpdsl import svm
from qpdsl.cli import main

RANDOM = np.random.default_rng(0)
X = (RANDOM.normal(size=(48, 3)) * [1, 10, 0.1] + [0, 50, 0]).round(4)
LEVEL = (np.sin(2 * X[:, 0]) + X[:, 1] / 10 + 0.3 * RANDOM.normal(size=48)).round(4)
STATE = np.where(np.median(LEVEL) < LEVEL, "worn", "=new")
WEIGHT = RANDOM.uniform(0.5, 3, 48).round(4)
TABLE = pd.DataFrame(X, columns=["a", "b", "c"]).assign(state=STATE)
PRIMAL = """min_{w, b, xi} 1/2 ||w||^2 + C sum_i xi_i
s.t. y_i (w'phi(x_i) + b) >= 1 - xi_i, xi_i >= 0
where K(u, v) = exp(-gamma ||u - v||^2), f(z) = w'phi(z) + b"""
RIDGE = "min ||w||^2 + sum_i (y_i - w'x_i - b)^2 \n where f(z) = w'z + b"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("qpdsl.cli.progress.QUIET_SECONDS", 600)
    TABLE.to_csv("parts.csv", index=False)
    Path("primal.qp").write_text(PRIMAL)


def run(words, *more, status=0):
    result = CliRunner().invoke(main, [*words.split(), *more], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def answer(words, *more):
    return json.loads(run(words, *more, "--json").stdout)


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


def reference(**params):
    return scaled(sklearn.svm.SVC(tol=1e-8, **params)).fit(X, STATE)


def close(expected):
    return pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize(
    "problem",
    [["svc"], ["svc-primal"], ["primal.qp"], ["svc", "K(u,v)=exp(-gamma ||u-v||^2)"]],
    ids=" ".join,
)
def test_a_saved_model_scales_and_finds_its_columns_by_name(problem):
    run(f"fit {problem[0]} parts.csv C=3 γ=0.5 --scale -o m", *problem[1:])
    shuffled = TABLE.assign(noise=1.5)[["noise", "c", "a", "b"]].rename(columns=str.upper)
    shuffled.to_excel("new.xlsx", index=False)
    found, theirs = answer("predict m new.xlsx"), reference(C=3, gamma=0.5)
    assert found["decisions"] == close(theirs.decision_function(X))
    assert found["predictions"] == list(theirs.predict(X))


def test_a_model_with_probabilities_gives_that_of_each_prediction():
    run("fit svc parts.csv probability=true random_state=0 --positive =new --scale -o m")
    found, model = answer("predict m parts.csv"), svm.load("m")
    new, worn = model.predict_proba(X).T[::-1]
    assert found["confidences"] == close(np.where(model.predict(X) == "worn", worn, new))
    assert np.median(found["confidences"]) > 0.6


@pytest.mark.parametrize("more", ["", "--positive FALSE"])
def test_true_and_false_are_predicted_as_such_and_scored_against_one_and_zero(more):
    TABLE.assign(state=STATE == "worn").to_excel("truths.xlsx", index=False)
    TABLE.assign(state=1 * (STATE == "worn")).to_csv("ones.csv", index=False)
    run(f"fit svc truths.xlsx --label state --scale {more} -o m")
    rows = csv.DictReader(io.StringIO(run("predict m truths.xlsx").stdout))
    assert [row["prediction"] for row in rows] == [str(y == "worn") for y in reference().predict(X)]
    for name in ("truths.xlsx", "ones.csv"):
        assert answer(f"predict m {name}")["scores"]["accuracy"] == reference().score(X, STATE)


def test_cross_validation_scales_each_fold_by_its_own_training_samples():
    folds = StratifiedKFold(4, shuffle=True, random_state=0)
    predicted = cross_val_predict(scaled(sklearn.svm.SVC()), X, STATE, cv=folds)
    found = answer("fit svc parts.csv --scale --cv 4")["cross_validation"]
    assert found["accuracy"] == np.mean(predicted == STATE)
    assert len(found["folds"]) == 4


def test_labels_stay_text_in_a_spreadsheet_and_rows_keep_their_names():
    run("fit svc parts.csv --scale -o m")
    TABLE.set_index(pd.Index([f"@p{k}" for k in range(48)], name="part")).to_csv("named.csv")
    result = run("predict m named.csv -o out.csv")
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    assert {row["prediction"] for row in rows} == {"'=new", "worn"}
    assert rows[3]["row"] == "'@p3"
    assert result.stderr == f"accuracy {reference().score(X, STATE):.1%} (48 samples)\n"


def test_only_samples_with_a_label_are_scored_and_strange_labels_are_pointed_out():
    run("fit svc parts.csv --scale -o m")
    TABLE.assign(state=["", "?", "lost", *STATE[3:]]).to_csv("some.csv", index=False)
    result = run("predict m some.csv --json")
    assert json.loads(result.stdout)["scored"] == 46
    assert "no class lost" in result.stderr


def test_headerless_files_go_by_position_with_or_without_the_label():
    np.savetxt("bare.csv", np.c_[LEVEL, X], "%.4f", ",")
    np.savetxt("features.csv", X[:1], "%.4f", ",")
    run("fit svr bare.csv --label 1 --scale epsilon=0.2 -o m")
    expected = scaled(sklearn.svm.SVR(epsilon=0.2, tol=1e-8)).fit(X, LEVEL).predict(X)
    found = answer("predict m bare.csv")
    assert found["predictions"] == close(expected)
    assert found["scores"]["rmse"] == close(np.sqrt(np.mean((expected - LEVEL) ** 2)))
    assert answer("predict m features.csv")["predictions"] == close(expected[:1])


@pytest.mark.parametrize("trained", [2, 3])
@pytest.mark.parametrize("given", [1, 2, 3])
def test_libsvm_files_of_other_widths_have_zeros_there(trained, given):
    x, y = X / [1, 50, 0.1], np.where(STATE == "worn", 1, -1)
    for name, width in [("train", trained), ("test", given)]:
        dump_svmlight_file(x[:, :width], y, name, zero_based=False)
    run("fit svc train gamma=0.5 -o m")
    theirs = sklearn.svm.SVC(gamma=0.5, tol=1e-8).fit(x * (np.arange(3) < trained), y)
    found, padded = answer("predict m test"), x * (np.arange(3) < given)
    assert found["decisions"] == close(theirs.decision_function(padded))
    assert found["scores"] == {"accuracy": theirs.score(padded, y)}


def test_very_sparse_samples_are_scaled_without_being_centred():
    x = RANDOM.normal(size=(48, 60)) * (RANDOM.random((48, 60)) < 0.05)
    x[:, -1] = X[:, 0] * (np.arange(48) < 9)
    dump_svmlight_file(x, STATE == "worn", "train", zero_based=False)
    run("fit svc train gamma=0.01 --scale -o m")
    theirs = scaled(sklearn.svm.SVC(gamma=0.01, tol=1e-8)).fit(x, STATE)
    assert answer("predict m train")["decisions"] == close(theirs.decision_function(x))


def test_a_detector_leaves_the_label_out_and_says_which_samples_are_inside():
    report = answer("fit svdd parts.csv --label state nu=0.2 --scale -o m")
    assert (report["features"], report["left_out"]) == (["a", "b", "c"], ["state"])
    theirs = scaled(svm.SVDD(nu=0.2)).fit(X)
    assert answer("predict m parts.csv")["predictions"] == list(theirs.predict(X))


@pytest.mark.parametrize(
    ("problem", "name"), [("svc", "sample_weight"), (PRIMAL.replace("C sum_i", "C sum_i s_i"), "s")]
)
def test_a_column_given_by_name_follows_its_samples_and_is_no_feature(problem, name):
    TABLE.assign(weight=WEIGHT).to_csv("weighted.csv", index=False)
    words = f"weighted.csv {name}=./weighted.csv:weight C=1 gamma=0.01 --cv 2 -o m"
    assert answer("fit", problem, *words.split())["features"] == ["a", "b", "c"]
    theirs = sklearn.svm.SVC(gamma=0.01, tol=1e-8).fit(X, STATE, WEIGHT)
    assert answer("predict m parts.csv")["decisions"] == close(theirs.decision_function(X))


def test_the_positive_class_is_the_one_inside_the_ball():
    report = answer("fit two-class-svdd parts.csv --positive =new C1=0.2 C2=0.1 --scale -o m")
    theirs = scaled(svm.TwoClassSVDD(C1=0.2, C2=0.1)).fit(X, STATE == "=new")
    found = answer("predict m parts.csv")
    assert found["decisions"] == close(theirs.decision_function(X))
    assert found["predictions"] == list(np.where(theirs.predict(X), "=new", "worn"))
    assert found["scores"] == report["training"] == {"accuracy": theirs.score(X, STATE == "=new")}


def test_the_statement_and_the_labels_settle_whether_a_primal_classifies():
    TABLE.assign(state=np.arange(48) % 3).to_csv("counts.csv", index=False)

    def kind(problem, words):
        return answer("fit", problem, *words.split(), "-o", "m")["machine"]

    assert kind("primal.qp", "counts.csv --label state C=1 gamma=1") == "MachineClassifier"
    assert kind(RIDGE, "counts.csv --label state") == "MachineRegressor"
    assert kind(RIDGE, "counts.csv --label state --task classify") == "MachineClassifier"
    assert kind(RIDGE, "parts.csv") == "MachineClassifier"


def test_a_model_saved_from_python_keeps_its_data_frames_columns():
    model = scaled(svm.NuSVC()).fit(TABLE[["c", "a"]], STATE)
    svm.save(model, "m")
    result = run("predict m parts.csv --json")
    assert json.loads(result.stdout)["decisions"] == close(
        model.decision_function(TABLE[["c", "a"]])
    )
    assert not result.stderr


def test_the_report_tells_what_was_taken_from_the_file(snapshot):
    TABLE.to_csv("indexed.csv")
    words = "fit svc indexed.csv --drop c --scale --cv 3 class_weight=balanced -o m"
    assert run(words).stdout == snapshot


def test_a_long_run_tells_its_progress(monkeypatch):
    monkeypatch.setattr("qpdsl.cli.progress.QUIET_SECONDS", 0)
    assert "s: fold 3 of 3" in run("fit svc parts.csv --cv 3").stderr


SPOILT = {
    "gap.csv": TABLE.assign(b=TABLE.b.mask(TABLE.index == 4)),
    "unlabelled.csv": TABLE.assign(state=["worn", "", *STATE[2:]]),
    "spelt.csv": TABLE.assign(state=[*STATE[:-1], "Worn."]),
    "notes.csv": TABLE.assign(notes="fine"),
    "numbers.csv": TABLE.assign(state=LEVEL),
    "same.csv": TABLE.assign(state="worn"),
    "twice.csv": TABLE.set_axis(["a", "a", "c", "state"], axis=1),
    "narrow.csv": TABLE[["a", "c"]],
}
REFUSED = [
    *(f"fit svc {name} --label state -o new" for name in list(SPOILT)[:-1]),
    "fit svc notes.csv -o new",
    "fit svr parts.csv -o new",
    "fit svc parts.csv",
    "fit svc parts.csv -o parts.csv",
    "fit svc parts.csv -o nowhere/new",
    "fit svc parts.csv --label stat -o new",
    "fit svc parts.csv --drop a..c -o new",
    "fit svc parts.csv --cv 30",
    "fit svc parts.csv c=1 -o new",
    "fit svc parts.csv C=-1 -o new",
    "fit svc parts.csv class_weight={worn:2} -o new",
    "fit svc parts.csv degree=2 -o new",
    "fit svc parts.csv kernel=gaussian -o new",
    "fit svc parts.csv K(u,v)=u'v gamma=2 -o new",
    "fit svc parts.csv y=parts.csv:a -o new",
    "fit svc parts.csv --task regress -o new",
    "fit svc parts.csv --positive good -o new",
    "fit svcc parts.csv -o new",
    "fit primal.qp parts.csv C=1 -o new",
    "predict m narrow.csv -o new.csv",
    "predict m gap.csv -o new.csv",
    "predict m parts.csv -o new.xlsx",
    "predict parts.csv parts.csv",
    "plot m -o new.png",
]


@pytest.mark.parametrize("words", REFUSED)
def test_input_that_cannot_be_used_is_named_and_nothing_is_written(words, snapshot):
    for name in SPOILT.keys() & words.split():
        SPOILT[name].to_csv(name, index=False)
    if " m " in words:
        run("fit svc parts.csv -o m")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(words, status=2).stderr == snapshot
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_primal_without_y_gives_its_f_and_has_no_score():
    Path("mean.qp").write_text("min sum_i ||x_i - a||^2 \n where f(z) = ||z - a||")
    run("fit mean.qp parts.csv --drop state -o m")
    assert answer("predict m parts.csv")["predictions"] == close(
        np.linalg.norm(X - X.mean(0), axis=1)
    )
    assert "no score" in run("fit mean.qp parts.csv --drop state --cv 3", status=2).stderr


@pytest.mark.parametrize("words", ["fit svc parts.csv -o m", "predict m parts.csv"])
def test_without_the_extra_a_command_says_how_to_install_it(words):
    script = "import sys; sys.modules['sklearn'] = None; from qpdsl.cli import main; main()"
    command = [sys.executable, "-c", script, *words.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert 'pip install ".[svm]"' in done.stderr


def test_a_model_is_drawn_with_the_names_of_its_columns_as_text():
    TABLE.rename(columns={"a": r"$\cost$"}).to_csv("priced.csv", index=False)
    run("fit svc priced.csv --drop c --scale -o m")
    run("plot m priced.csv -o with.svg")
    run("plot m -o without.svg")
    assert r"$\cost$" in Path("without.svg").read_text()
    assert Path("with.svg").read_text().count("<use") > Path("without.svg").read_text().count(
        "<use"
    )
