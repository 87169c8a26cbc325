"""The core install, made by hiding the extras' modules from a new interpreter."""

import subprocess
import sys

import pytest

HIDDEN = ("sklearn", "numba", "threadpoolctl", "matplotlib", "contourpy", "IPython")


def without_extras(code, *words):
    hiding = f"import sys; sys.modules.update(dict.fromkeys({HIDDEN}))\n"
    command = [sys.executable, "-c", hiding + code, *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def run(*words):
    return without_extras("from qpdsl.cli import main; main()", *words)


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("plot tutorial/problem.qp -o made.png", "plot"),
        ("fit svdd lasso/samples.csv -o made.model", "svm"),
        ("predict any.model lasso/samples.csv -o made.csv", "svm"),
    ],
)
def test_a_command_says_how_to_install_its_extra(line, extra, examples):
    done = run(*line.split())
    assert done.returncode == 2 and done.stderr.startswith("error: ")
    assert f'pip install ".[{extra}]"' in done.stderr
    assert not list(examples.glob("made*"))


@pytest.mark.parametrize(
    ("use", "extra"),
    [("import qpdsl.svm", "svm"), ("qpdsl.plot(qpdsl.parse('min x^2 + y^2'))", "plot")],
)
def test_python_gets_an_import_error_that_says_so(use, extra):
    done = without_extras(f"import qpdsl\ntry: {use}\nexcept ImportError as error: print(error)")
    assert f'pip install ".[{extra}]"' in done.stdout


@pytest.mark.parametrize("words", [["--help"], ["solve", "min x^2 - x"]])
def test_the_core_needs_no_extra(words):
    done = run(*words)
    assert done.returncode == 0, done.stderr
