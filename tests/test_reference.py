"""The reference pages name all that is public, and nothing that is not there."""

import dataclasses
import inspect
import re
from pathlib import Path

import click
import numpy as np
import pytest
from sklearn.base import BaseEstimator

import qpdsl
from qpdsl import svm
from qpdsl.cli import main

DOCS = Path(__file__).parent.parent / "docs"
FILE_SUFFIXES = {"npz", "mat", "json", "lp", "mps"}


def section(title):
    return re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", page("api"), re.M | re.S)[1]


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def listed(title):
    return set(re.findall(r"`\.(\w+)", section(title))) - FILE_SUFFIXES


def public(thing):
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    return {name for name in [*dir(thing), *(each.name for each in fields)] if name[0] != "_"}


@pytest.fixture(scope="module")
def specimens():
    """An object of each class, and what it inherits from one that is described elsewhere."""
    problem = qpdsl.parse("min_x x^2 + c x s.t. x >= 1", c=1)
    result, verdict = problem.solve(), problem.verify(P=[[2]], q=[1])
    return {
        "Problem": (problem, object),
        "StandardForm": (problem.standard_form(), object),
        "Result": (result, object),
        "Sweep": (qpdsl.sweep(problem, {"c": [1]}), object),
        "Check": (problem.check(), object),
        "Verdict": (verdict, object),
        "Mistake": (verdict.mistakes[0], object),
        "Dual": (problem.dual(), problem),
        "DualResult": (problem.dual().solve(), result),
        "QpdslError": (qpdsl.QpdslError("wrong"), Exception),
    }


def test_each_class_is_listed_with_exactly_its_members(specimens):
    for title, (thing, base) in specimens.items():
        assert listed(title) - public(base) == public(thing) - public(base), title


@pytest.mark.parametrize("module", [qpdsl, svm], ids=lambda module: module.__name__)
def test_each_name_is_listed_with_its_parameters(module):
    text = section(module.__name__)
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", text))))
    assert set(module.__all__) <= words
    for name in re.findall(r"`(\w+)\(", text):
        assert set(inspect.signature(getattr(module, name)).parameters) <= words, name


def test_the_estimators_are_listed_with_exactly_their_members():
    X, y = np.arange(12.0)[:, None] / 12, np.repeat([-1, 1], 6)
    primal = "min_{w, b} ||w||^2 + sum_i (w'x_i + b - y_i)^2 where f(z) = w'z + b"
    members = set()
    for kind in (getattr(svm, name) for name in svm.__all__):
        if hasattr(kind, "fit"):
            parameters = inspect.signature(kind).parameters
            settings = {"statement": primal, "kernel": "linear", "probability": True}
            fitted = kind(**{k: v for k, v in settings.items() if k in parameters}).fit(X, y)
            members |= public(fitted) - public(BaseEstimator) - set(parameters)
    routing = {name for name in members if name.endswith("_request")}
    assert listed("qpdsl.svm") == members - routing


def test_each_command_is_listed_with_exactly_its_options():
    context = click.Context(main)
    for name in main.list_commands(context):
        options = main.get_command(context, name).params
        flags = {each.opts[0] for each in options if isinstance(each, click.Option)}
        row = re.search(rf"^\| `{name}\b.*", page("command-line"), re.M)[0]
        shown = set(re.findall(r"`(--?[a-z-]+)", row.split("|")[-2]))
        assert shown == flags - {"--json"}, name
