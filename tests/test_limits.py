"""Input past a limit is refused cheaply by every command, and input within the limits works."""

import cProfile
import re
import tracemalloc
from pathlib import Path
from pkgutil import resolve_name

import pytest
from click.testing import CliRunner
from scipy.linalg import hilbert

import qpdsl
from qpdsl.cli import main
from qpdsl.resolve.bulk import MAX_LEVELS
from qpdsl.resolve.reading.definitions import MAX_DEPTH
from qpdsl.resolve.reading.products import MAX_FACTORS
from qpdsl.syntax.builder import MAX_DIGITS
from qpdsl.syntax.characters import MAX_CHARACTERS
from qpdsl.syntax.excess import MAX_TERM
from qpdsl.syntax.tokens import MAX_NESTING
from tests.conftest import ROOT
from tests.fuzz.campaign import cpu_limit

DOCUMENTED = {
    "Characters": "syntax.characters.MAX_CHARACTERS",
    "Brackets, scripts": "syntax.tokens.MAX_NESTING",
    "Symbols and signs of one term": "syntax.excess.MAX_TERM",
    "Factors": "resolve.reading.products.MAX_FACTORS",
    "Characters of a typed number": "syntax.builder.MAX_DIGITS",
    "Bits": "resolve.reading.products.MAX_BITS",
    "Power of ten": "syntax.builder.MAX_EXPONENT",
    "Power of a matrix": "resolve.shapes.linear_algebra.MAX_MATRIX_POWER",
    "Tokens": "syntax.latex.MAX_EXPANSION",
    "Entries that [matrix text]": "resolve.matlab.MAX_ENTRIES",
    "Length of a chain": "resolve.reading.definitions.MAX_DEPTH",
    "Operations within": "resolve.bulk.MAX_LEVELS",
    "Symbols and operations of all": "resolve.reading.definitions.MAX_NODES",
    "Symbols and operations of one": "resolve.bulk.MAX_APPLIED",
    "Variables, rows": "evaluation.tensors.MAX_POINTS",
    "Entries of a dense": "evaluation.tensors.MAX_ENTRIES",
    "Non-zeros": "lowering.matrices.MAX_NONZEROS",
    "Written-out terms": "algebra.polynomials.MAX_TERMS",
    "Variables that the terms": "lowering.factoring.MAX_BLOCK",
    "Equalities": "lowering.subspaces.MAX_TIED",
    "Variables of a quadratic": "reference.quadratics.MAX_PROJECTED",
    "Bytes of a text": "formats.files.MAX_TEXT_BYTES",
    "Bytes of any other": "formats.files.MAX_FILE_BYTES",
    "Cells": "formats.cells.MAX_CELLS",
    "Entries of an array": "formats.data.MAX_ENTRIES",
    "LIBSVM": "formats.libsvm.MAX_FEATURES",
    "Numbers in a script": "render.code.scripts.MAX_NUMBERS",
    "Blocks": "symbolic.form.MAX_BLOCKS",
    "Variables, rows and non-zeros that `explain`": "api.verdict.MAX_EXPLAINED",
    "Runs": "api.sweep.MAX_RUNS",
    "Cases": "duality.stationarity.MAX_CASES",
    "Variables of a dual": "svm.explicit.MAX_VARIABLES",
    "Classes": "cli.fit.MAX_CLASSES",
}
"""How each row of the manual's table starts, in their order, and the constant that it states."""


def test_the_manual_states_the_limits_that_hold():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\|.*\| (.+) \| ([\d,]+) \|$", page)
    for (what, stated), (start, constant) in zip(rows, DOCUMENTED.items(), strict=True):
        assert what.startswith(start)
        assert stated == f"{resolve_name(f'qpdsl.{constant}'):,}", what


def nested(frame, depth, core):
    for _ in range(depth):
        core = frame.replace("?", core)
    return core


def chain(first, step, length):
    """Definitions in which @ is the number of the one before."""
    steps = (step.replace("#", str(k + 1)).replace("@", str(k)) for k in range(length))
    return "\nwhere " + "\n".join([first, *steps])


BINARY = bytes(range(256)) * 40
MAXIMA, MOST_MAXIMA = "max(0, 1 + a ?)", MAX_LEVELS // 3 - 2
"""Three operations to a pair of brackets."""

UNREADABLE = {
    "long number": ("min x^2 + " + "9" * 100_000 + "x", "beyond the range"),
    "large exponent": ("min x^2 + 1e999999999 x", "beyond the range"),
    "overflow": ("min x^2 + 1e308 * 1e308 x", "too large"),
    "long fraction": ("min x^2 + " + f"0.{'7' * 900} * " * 400 + "x", "too fine"),
    "tower": ("min x^2 + 10^10^10 x", "two readings"),
    "high degree": ("min (u + v)^1000000000", "degree"),
    "many brackets": ("min " + "(u + v + 1)" * 100, "degree"),
    "many factors": ("min x" + " * 2" * MAX_FACTORS, "factors"),
    "deep brackets": ("min " + nested("(?)", MAX_NESTING + 1, "x"), "nested"),
    "very deep brackets": ("min " + "(" * 3000 + "x" + ")" * 3000, "nested"),
    "deep operations": ("min_u u^2 + u " + nested(MAXIMA, MOST_MAXIMA + 2, "a"), "nested"),
    "deep scripts": ("min x_" + nested("{p_?}", 1000, "1"), "nested"),
    "many primes": ("min x" + "'" * 3000, "nested"),
    "circle": ("min a x^2 where a = b, b = a", "a → b → a"),
    "recursion": ("min f(x) where f(z) = f(z - 1) + 1", "f → f"),
    "long chain": ("min a200 x^2" + chain("a0 = 1", "a# = a@ + 1", 200), "deep"),
    "doubling functions": (
        "min u^2 + f28(1) u" + chain("f0(z) = z", "f#(z) = f@(z) + f@(z + 1)", 28),
        "parts",
    ),
    "zero divisor": ("min x^2 + x/0", "zero"),
    "infinite coefficient": ("min x^2 + inf x", "bound"),
    "binary": (BINARY, "not text"),
}
COUNTED_OUT = {
    "long text": ("min x" + " " * MAX_CHARACTERS, "characters"),
    "recursive macro": ("\\newcommand{\\a}{\\a + x}\nmin \\a x", "without end"),
    "doubling variables": ("min_x a28" + chain("a0 = x^2", "a# = a@ + 2a@", 28), "parts"),
}
"""Each takes a moment to reach its limit, and every command reads text alike, so one is tried."""
WITHOUT_VALUE = {
    "bracketed tower": ("min x^2 + 10^(10^10) x", "too large"),
    "repeated squaring": ("min x^2 + a28 x" + chain("a0 = 3", "a# = a@ * a@", 28), "too large"),
    "defined zero divisor": ("min x^2 + x/(a - 1) where a = 1", "zero"),
    "zero divisor in a sum": ("min sum_{i=1}^3 x_i^2/(i - 2)", "zero"),
    "logarithm of zero": ("min x^2 + log(0) x", "finite"),
    "negative root": ("min x^2 + sqrt(-1) x", "finite"),
}
TOO_LARGE = {
    "long range": ("min x^2 s.t. x >= i, i = 1..10^12", "limit"),
    "long constant sum": ("min x^2 + x sum_{i=1}^{10^12} i", "limit"),
    "long vector": ("min x'x s.t. x ∈ R^{10^9}", "limit"),
    "uncountable vector": ("min x'x s.t. x ∈ R^{10^30}", "too large"),
    "far subscript": ("min x_1^2 + x_{999999999}^2 s.t. x >= 0", "limit"),
    "long dots": ("min x_1 + … + x_{999999999999} s.t. x >= 0", "limit"),
    "many rows": ("min x^2 s.t. x >= i + j, i = 1..10^6, j = 1..10^6", "limit"),
    "dense square": ("min (sum_{i=1}^{10^6} x_i)^2", "limit"),
    "dense coefficients": ("min sum_{i=1}^{10^5} sum_{j=1}^{10^5} x_i x_j/(i + j)", "limit"),
    "many added variables": ("min sum_{i=1}^{10^9} |x - i|", "limit"),
    "written-out square": ("min (" + "+".join(f"x{k}" for k in range(1, 1500)) + ")^2", "limit"),
}

WITH_NUMBERS = ["solve ?", "matrices ?", "check ?", "verify ? hand.m", "plot ? -o out.png"]
WITH_SYMBOLS = [*WITH_NUMBERS, "dual ?"]
WITH_TEXT = [*WITH_SYMBOLS, "fit ? samples.csv --cv 2", "verify svdd ? --dual"]


def cases(*tables_and_commands):
    return [
        pytest.param(text, cause, commands, id=name)
        for table, commands in tables_and_commands
        for name, (text, cause) in table.items()
    ]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hand.m").write_text("P = [2]; q = [1]")
    Path("samples.csv").write_text("a,b,y\n1,2,1\n4,3,-1\n2,2,1\n5,5,-1\n")


def run(command, name, content):
    """The command's result, with ? standing for a file of this name and content."""
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with cpu_limit(20):  # A guard against a hang, and no measure of speed.
        return CliRunner().invoke(main, command.replace("?", name).split(), catch_exceptions=False)


def assert_refused(command, name, content, cause):
    result = run(command, name, content)
    assert result.exit_code == 2, command
    assert cause in result.stderr, command
    assert not Path("out.png").exists()


@pytest.mark.parametrize(
    ("text", "cause", "commands"),
    cases(
        (UNREADABLE, WITH_TEXT),
        (COUNTED_OUT, ["matrices ?"]),
        (WITHOUT_VALUE, WITH_SYMBOLS),
        (TOO_LARGE, WITH_NUMBERS),
    ),
)
def test_every_command_refuses_a_statement_past_a_limit(text, cause, commands):
    for command in commands:
        assert_refused(command, "problem.qp", text, cause)


@pytest.mark.parametrize("name", TOO_LARGE)
def test_what_is_too_large_is_refused_before_it_is_made(name):
    tracemalloc.start()
    try:
        with pytest.raises(qpdsl.QpdslError):
            qpdsl.parse(TOO_LARGE[name][0]).standard_form()
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


FAR_PAST = {
    "brackets": ("(", "nested"),
    "brackets between sums": ("(1+", "nested"),
    "brackets and invisible characters": ("(\u200b", "nested"),
    "fractions": ("\\frac{", "nested"),
    "factors": ("x*", "limit"),
    "scripts": ("x_", "limit"),
    "bars": ("|", "limit"),
}


@pytest.mark.parametrize(("piece", "cause"), FAR_PAST.values(), ids=FAR_PAST)
def test_a_text_far_past_a_limit_is_not_read_to_its_end(piece, cause):
    with pytest.raises(qpdsl.QpdslError, match=cause) as refusal:
        qpdsl.parse("min (" + piece * 3 * MAX_TERM + "x)")
    assert refusal.value.span[1] <= len("min (" + piece * MAX_TERM)


def test_a_row_of_a_matrix_is_no_term(monkeypatch):
    monkeypatch.setattr("qpdsl.syntax.excess.MAX_TERM", 20)
    problem = qpdsl.parse("min c'x where c = [" + "2 " * 100 + "]")
    assert problem.standard_form().q.tolist() == [2] * 100


HUGE_FAULTS = {
    "division": ("min sum_{i=1}^n sum_{j=1}^n x_i x_j/(i - j - n + 1)", "zero"),
    "logarithm": ("min sum_{i=1}^n sum_{j=1}^n log(|i - j|) x_i x_j", "finite"),
    "definition": ("min x'Dx where D_ij = 1/(i - j), i = 1..n, j = 1..n", "zero"),
    "function": ("min sum_{i=1}^n sum_{j=1}^n f(i, j) x_i x_j where f(u, v) = 1/(u - v)", "zero"),
    "constraint": ("min (sum_{i=1}^n x_i)^2 s.t. x_i >= 1/(i - 3)", "zero"),
}


@pytest.mark.parametrize(("text", "cause"), HUGE_FAULTS.values(), ids=HUGE_FAULTS)
def test_a_fault_in_a_huge_matrix_is_found_before_that_is_made(text, cause):
    tracemalloc.start()
    try:
        with pytest.raises(qpdsl.QpdslError, match=cause):
            qpdsl.parse(text, n=11_000).standard_form()
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_huge_matrix_without_a_fault_is_the_same_for_being_tried_first(monkeypatch):
    monkeypatch.setattr("qpdsl.evaluation.rehearsal.HUGE", 100)
    monkeypatch.setattr("qpdsl.evaluation.rehearsal.SLAB", 30)
    form = qpdsl.parse("min sum_{i=1}^20 sum_{j=1}^20 x_i x_j/(i + j - 1)").standard_form()
    assert abs(form.P - 2 * hilbert(20)).max() < 1e-15


MATRIX_TEXTS = {
    "tower": ("q = 10^10^10^10", "too large"),
    "long number": ("q = " + "9" * 100_000, "beyond the range"),
    "identity": ("P = eye(10^9)", "entries"),
    "range": ("q = 1:10^12", "entries"),
    "outer product": ("P = (1:10^6)' * (1:10^6)", "entries"),
    "repeated squaring": ("q = 3;" + "q = q*q;" * 60, "too large"),
    "deep brackets": ("q = " + nested("[?]", 1000, "1"), "nested"),
    "recursion": ("q = q + 1", "no value"),
    "zero divisor": ("q = [1 2] ./ [0 1]", "finite"),
    "infinite entry": ("q = [inf]", "inf"),
    "binary": (BINARY, "not text"),
}


@pytest.mark.parametrize(
    ("text", "cause", "commands"), cases((MATRIX_TEXTS, ["explain ?", "verify problem.qp ?"]))
)
def test_every_command_refuses_matrix_text_past_a_limit(text, cause, commands):
    Path("problem.qp").write_text("min x^2 + x")
    for command in commands:
        assert_refused(command, "by_hand.m", text, cause)


def test_explain_refuses_matrices_that_no_one_could_read():
    assert_refused("explain ?", "by_hand.m", "q = ones(10^7, 1)", "limit")


def test_running_out_of_memory_gives_a_message(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(qpdsl.Problem, "standard_form", exhausted)
    assert_refused("matrices ?", "problem.qp", "min x^2", "more memory")


BAD_DATA = {
    **{f"binary.{kind}": BINARY for kind in ("csv", "json", "npy", "npz", "mat", "xlsx", "svm")},
    "nan.csv": "1,2\nnan,3\n",
    "infinite.csv": "1,2\n1e999,3\n",
    "deep.json": "[" * 100_000 + "]" * 100_000,
    "long.json": f"[[{'9' * 5000}, 1]]",
    "wide.svm": "1 999999999999:1\n-1 1:1\n",
}


@pytest.mark.parametrize("name", BAD_DATA)
def test_every_command_refuses_data_past_a_limit(name):
    Path("problem.qp").write_text("min_x x'x + sum(A x)")
    assert run("fit ? samples.csv -o model.npz", "machine.qp", MACHINE).exit_code == 0
    commands = [each.replace("?", "problem.qp") + " A=?" for each in WITH_SYMBOLS]
    for command in (*commands, "fit svdd ? -o other.npz", "predict model.npz ?"):
        assert_refused(command, name, BAD_DATA[name], "error: ")


MACHINE = "min_{w,b} w'w + sum_i (w'x_i + b - y_i)^2 where f(z) = w'z + b"

DEEPEST = {
    "brackets": ("min " + nested("(? + 1)", MAX_NESTING, "x") + " s.t. x >= 1", 1 + MAX_NESTING),
    "maxima": ("min " + nested("max(? + 1, 0)", MAX_NESTING, "x") + " s.t. x >= 0", MAX_NESTING),
    "fractions": (
        "min x^2 - 2x " + nested(r"\frac{2}{1 + ?}", MAX_NESTING - 1, "a") + " where a = 1",
        -1,
    ),
    "operations": ("min x^2 - x " + nested(MAXIMA, MOST_MAXIMA, "a") + " where a = 0.5", -1),
    "subscripts": (
        "min x^2 - 2x " + nested("p_{?}", MAX_NESTING, "1") + " where p = [2; 1]",
        -1,
    ),
    "constants": (
        f"min x^2 - 2x a{MAX_DEPTH - 1}" + chain("a0 = 1", "a# = 2a@ - a@ + 1", MAX_DEPTH - 1),
        -(MAX_DEPTH**2),
    ),
    "functions": (
        f"min f{MAX_DEPTH - 1}(x)" + chain("f0(z) = z^2", "f#(z) = f@(z - 1) + 1", MAX_DEPTH - 1),
        MAX_DEPTH - 1,
    ),
    "factors": ("min x^2 - 2x" + " a" * (MAX_FACTORS - 2) + " where a = -1", -1),
    "digits": ("min x^2 - 2x + 0." + "3" * (MAX_DIGITS - 2), -2 / 3),
    "one far subscript": ("min (x_{999999999} + 1)^2 s.t. x >= 0", 1),
}


@pytest.mark.parametrize(("text", "optimum"), DEEPEST.values(), ids=DEEPEST)
def test_a_statement_at_a_limit_is_solved_printed_checked_and_dualised(text, optimum):
    problem = qpdsl.parse(text)
    for each in (problem, *map(qpdsl.parse, (str(problem), problem.to_latex())), problem.dual()):
        assert each.solve().objective == pytest.approx(optimum, abs=1e-6)
    for command in ("check ?", "matrices ? --steps", "matrices ? --as python", "dual ? --steps"):
        assert run(command, "problem.qp", text).exit_code == 0, command


@pytest.mark.parametrize("form", ["text", "latex", "python", "matlab"])
def test_the_deepest_coefficient_is_exported_in_symbols(form):
    text = "min_x x^2 + x " + nested(MAXIMA, MOST_MAXIMA, "a")
    result = run(f"matrices ? --as {form}", "problem.qp", text)
    assert result.exit_code == 0
    assert result.stdout.count("max") >= MOST_MAXIMA


LISTS = {
    "constraints on a line": ("min x1^2 s.t. ?", "x# + y >= #", ", "),
    "constraints on lines": ("min x1^2 s.t. ?", "x# + y >= #", "\n"),
    "labelled constraints": ("min x^2 s.t. ?", "c#: x >= #", "; "),
    "constraints under a range": ("min x'x s.t. ?, i = 1..2", "x_i >= #", ", "),
    "subscripted bounds": ("min x_1^2 s.t. ?", "x_{#} >= #", ", "),
    "variables with one bound": ("min x1^2 s.t. ? >= 0", "x#", ", "),
    "chained variables": ("min x1^2 s.t. ?", "x#", " <= "),
    "declared variables": ("min_{?} x1^2", "x#", ", "),
    "absolute values": ("min ?", "|x - #|", " + "),
    "pieces of a maximum": ("min max(?)", "# x - #", ", "),
    "definitions": ("min a1 x^2 where ?", "a# = #", ", "),
    "entries of a literal": ("min x'x + c'x where c = [?]", "#", "; "),
    "entries of a norm": ("min norm([?])", "x# - 1", "; "),
}


@pytest.mark.parametrize(("frame", "item", "joint"), LISTS.values(), ids=LISTS)
def test_work_grows_no_faster_than_a_written_out_list(frame, item, joint):
    def calls(length):
        items = (item.replace("#", str(k)) for k in range(1, 1 + length))
        text = frame.replace("?", joint.join(items))
        with cProfile.Profile() as profile:
            str(qpdsl.parse(text).standard_form())
        return sum(entry.callcount for entry in profile.getstats())

    calls(100)  # Imports and caches are paid for once.
    assert calls(400) < 4.5 * calls(100)
