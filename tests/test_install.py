"""The package works when it is installed, which a checkout on the path would hide."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/tutorial/problem.qp"
FILES = ("qpdsl", "grammars", "pyproject.toml", "README.md")
PIP = (sys.executable, "-m", "pip", "-q")
AS_IS = ("--no-deps", "--no-build-isolation", "--no-index")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    folder.mkdir()
    for name in FILES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


def from_wheel(checkout):
    run(*PIP, "wheel", *AS_IS, "-w", checkout.parent, checkout)
    return next(checkout.parent.glob("*.whl"))


def from_git(checkout):
    git = ("git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), ("commit", "-m", "Add everything")):
        run(*git, *command)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_installed_package_solves_the_tutorial(source, checkout, tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", *AS_IS, "--target", site, source(checkout))

    shipped = [path for path in (ROOT / "qpdsl").rglob("*") if path.suffix in (".py", ".qp")]
    assert [path for path in shipped if not (site / path.relative_to(ROOT)).exists()] == []
    # -S leaves out the hook by which an editable install finds the checkout.
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path[1:]])}
    for folder in (tmp_path, checkout):
        printed = run(sys.executable, "-S", "-m", "qpdsl", "solve", EXAMPLE, cwd=folder, env=env)
        assert "-74/9" in printed.replace("−", "-")
