"""The report of `check`: a line for each route."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from qpdsl.diagnostics import Span
from qpdsl.render.notation import LATEX
from qpdsl.render.numbers import number_text
from qpdsl.render.tables import aligned, flush_left, paragraphs, table
from qpdsl.solving.outcome import Outcome
from qpdsl.verification.own_check import Routes
from qpdsl.verification.own_matrices import SIZES, Mismatch
from qpdsl.verification.own_optimum import Optimum, SecondOpinion

DIGITS = 9
MARKS = {True: "ok", False: "WRONG", None: "unknown"}
VERDICTS = {
    True: "Every route agrees.",
    False: "The routes disagree, so do not rely on the matrices or the answer.",
    None: "Nothing disagrees, but the answer could not be confirmed.",
}
MISMATCHES = {
    "objective": "at a random point the statement gives {stated}, and P and q give {found}",
    "symmetry": "P differs from its transpose by {found}",
    "columns": "the statement has {stated} unknowns, and the matrices have {found} columns",
    "row count": "the statement makes {stated} rows of {block}, and there are {found}",
    "cone count": "the statement makes {stated} cones, and there are {found}",
    "row": "at a random point the statement gives {stated}, and row {row} of {block} gives {found}",
}
FINDINGS = {
    "failed": "no answer",
    "too large": "the problem too large",
    "optimal_inaccurate": "a rough optimum",
}


class Line(NamedTuple):
    route: str
    agrees: bool | None
    detail: str
    span: Span | None = None


def lines(routes: Routes) -> Iterator[Line]:
    if matrices := routes.matrices:
        there = f"at {len(SIZES)} random points"
        yield compared("objective", matrices.objective, f"P and q give its value {there}")
        if matrices.rows or matrices.constraints:
            rows = f"each of the {matrices.rows:,} rows" if matrices.rows > 1 else "the one row"
            yield compared("constraints", matrices.constraints, f"{rows} gives its value {there}")
    if routes.optimum:
        yield Line("optimum", routes.optimum.agrees, at_optimum(routes.optimum))
    yield Line("cvxpy", routes.cvxpy.agrees, findings(routes.outcome, routes.cvxpy))


def compared(route: str, mismatch: Mismatch | None, agreement: str) -> Line:
    if mismatch is None:
        return Line(route, True, agreement)
    detail = MISMATCHES[mismatch.what].format(
        stated=number_text(float(mismatch.stated), DIGITS),
        found=number_text(float(mismatch.found), DIGITS),
        block=mismatch.block,
        row=(mismatch.row or 0) + 1,
    )
    return Line(route, False, detail, mismatch.span)


def at_optimum(optimum: Optimum) -> str:
    value = number_text(optimum.value, DIGITS)
    if optimum.agrees:
        return f"the statement as written holds there, with the value {value}"
    share = number_text(optimum.violation, 2)
    return f"the statement as written has the value {value} there, and is violated by {share}"


def findings(outcome: Outcome, cvxpy: SecondOpinion) -> str:
    ours, theirs = finding(outcome.status, outcome.objective), finding(cvxpy.status, cvxpy.value)
    if ours == theirs:
        return f"qpdsl and cvxpy both find {ours}"
    if (outcome.status, cvxpy.status) == ("infeasible", "optimal"):
        theirs = "it feasible"  # It was given no objective.
    doubt = ", which the statement as written does not bear out" if cvxpy.unfounded else ""
    return f"qpdsl finds {ours}, and cvxpy finds {theirs}{doubt}"


def finding(status: str, value: float | None) -> str:
    if status == "optimal" and value is not None:
        return f"the optimum {number_text(value, DIGITS - 2)}"
    return FINDINGS.get(status, f"it {status.replace('_inaccurate', ', roughly')}")


def check_text(routes: Routes) -> str:
    found, source = list(lines(routes)), routes.model.source
    rows = table([(line.route, MARKS[line.agrees], line.detail) for line in found])
    excerpts = [source.excerpt(line.span) for line in found if line.span and source]
    return paragraphs([rows, excerpts, [VERDICTS[routes.agree]]])


def check_latex(routes: Routes) -> str:
    rows = [
        " & ".join(map(LATEX.words, (line.route, MARKS[line.agrees], line.detail)))
        for line in lines(routes)
    ]
    return aligned([f"& {flush_left(rows, 3)}", f"& {LATEX.words(VERDICTS[routes.agree])}"])


def check_data(routes: Routes) -> dict[str, Any]:
    source = routes.model.source
    return {
        "ok": routes.agree,
        "status": routes.outcome.status,
        "objective": routes.outcome.objective,
        "cvxpy": {"status": routes.cvxpy.status, "objective": routes.cvxpy.value},
        "routes": [
            {
                "route": line.route,
                "ok": line.agrees,
                "detail": line.detail,
                "line": source.position(line.span[0])[0] if source and line.span else None,
            }
            for line in lines(routes)
        ],
    }
