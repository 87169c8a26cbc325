"""Octave and TeX, where they are installed."""

import shutil
import subprocess

import pytest


def run(command, folder):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def octave(script, folder):
    (folder / "driver.m").write_text(script, "utf-8")
    return run(["octave-cli", "--quiet", "--norc", "--no-history", "driver.m"], folder)


def compile_latex(formulas, folder):
    body = "\n".join(f"\\[\n{formula}\n\\]" for formula in formulas)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}"
    (folder / "page.tex").write_text(
        f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}", "utf-8"
    )
    run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "page.tex"], folder
    )
