"""A standard form with its numbers written out, as a script for cvxopt or for quadprog."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import Matrix, StandardForm
from qpdsl.render.captions import row_captions
from qpdsl.render.matrices import shown
from qpdsl.render.notation import one_line
from qpdsl.render.numbers import magnitude, number_code
from qpdsl.render.tables import paragraphs, table

MAX_NUMBERS = 2_000_000
"""The most that a script holds."""
MAX_EXAMINED = 500
"""The most variables for which P's curvature and the constraints' rank are examined."""
WIDTH = 96

REGULARISED = ', kktsolver="ldl", options={"kktreg": 1e-9}'


def python_script(form: StandardForm) -> str:
    blocks = written_blocks(form)
    # cvxopt raises on an infinite bound, which bounds nothing.
    kept = np.flatnonzero(form.h != math.inf)
    captions = list(row_captions(form.layout.inequalities))
    definitions = [
        python_matrix("P", blocks.P, form.variables),
        python_vector("q", blocks.q),
        python_matrix("G", blocks.G[kept], [captions[row] for row in kept]),
        python_vector("h", blocks.h[kept]),
        python_matrix("A", blocks.A, list(row_captions(form.layout.equalities))),
        python_vector("b", blocks.b),
    ]
    arguments = ["P, q", *["G, h"] * bool(len(kept))]
    if form.cones:
        arguments.append(
            f'dims={{"l": {len(kept) - sum(form.cones)}, "q": {[*form.cones]}, "s": []}}'
        )
    arguments += ["A=A, b=b"] * bool(len(form.b))
    remarks, options = solver_settings(form)
    solver = "coneqp" if form.cones else "qp"
    value = stated(form.sign, 'solution["primal objective"]', blocks.offset)
    sparse = any(not isinstance(block, np.ndarray) for block in (form.P, form.G, form.A))
    return paragraphs(
        [
            ['"""Minimise ½x\'Px + q\'x subject to Gx ≤ h and Ax = b, with cvxopt."""'],
            ["import numpy as np", "from cvxopt import matrix, solvers" + ", spmatrix" * sparse],
            wrapped("variables = [", map(repr, form.variables), "]"),
            *definitions,
            [
                *(f"# {remark}" for remark in remarks),
                f"solution = solvers.{solver}({', '.join(arguments)}{options})",
                'print("status:", solution["status"])',
                f'print("objective:", {value})',
                'for name, value in zip(variables, solution["x"]):',
                '    print(name, "=", value)',
            ],
        ]
    )


def solver_settings(form: StandardForm) -> tuple[list[str], str]:
    """cvxopt's default factorisation needs P ⪰ 0, and [P; G; A] and A of full rank."""
    P, G, A = blocks = form.P, form.G, form.A
    if len(form.q) > MAX_EXAMINED or not all(isinstance(block, np.ndarray) for block in blocks):
        return [], ""
    eigenvalues = np.linalg.eigvalsh(P)
    if eigenvalues[0] < -1e-6 * abs(eigenvalues).max():
        remark = "P is indefinite. Unless the equalities make up for it, this is no minimum."
        return [remark], REGULARISED
    rank = np.linalg.matrix_rank
    bounding = G[form.h != math.inf]
    if rank(np.vstack([P, bounding])) < len(P) or (len(A) and rank(A) < len(A)):
        return ["The equations that cvxopt solves are singular unless regularised."], REGULARISED
    return [], ""


def python_matrix(name: str, matrix: Matrix, captions: Sequence[str]) -> list[str]:
    height, width = matrix.shape
    if not height:
        return []
    if isinstance(matrix, np.ndarray):
        rows = table([[f"{number_code(value)}," for value in row] for row in matrix], True, " ")
        lines = commented((f"[{row[:-1]}]," for row in rows), captions, "#")
        return [f"{name} = matrix(np.array([", *lines, "], dtype=float))"]
    values, down, across = triplets(matrix, 0)
    lists = [line for part in (values, down, across) for line in wrapped("[", part, "],")]
    return [f"{name} = spmatrix(", *indented([*lists, f'({height}, {width}), "d",']), ")"]


def python_vector(name: str, vector: Any) -> list[str]:
    values = (number_code(value).replace("inf", "np.inf") for value in vector)
    return wrapped(f"{name} = matrix([", values, '], tc="d")') if len(vector) else []


def matlab_script(form: StandardForm) -> str:
    if form.cones:
        hint = "use --as python, or save the matrices with -o FILE.mat"
        raise QpdslError(
            "this problem has second-order cones, which quadprog cannot take", hint=hint
        )
    blocks, layout = written_blocks(form), form.layout
    names = ("'" + one_line(name).replace("'", "''") + "'" for name in form.variables)
    return paragraphs(
        [
            ["% Minimise 1/2 x'Px + q'x subject to Gx <= h and Ax = b, with quadprog."],
            wrapped("variables = {", names, "};", "; "),
            matlab_matrix("P", blocks.P, form.variables),
            matlab_vector("q", blocks.q),
            matlab_matrix("G", blocks.G, list(row_captions(layout.inequalities))),
            matlab_vector("h", blocks.h),
            matlab_matrix("A", blocks.A, list(row_captions(layout.equalities))),
            matlab_vector("b", blocks.b),
            [
                "[x, value, exitflag] = quadprog(P, q, G, h, A, b)",
                f"objective = {stated(form.sign, 'value', blocks.offset)}",
            ],
        ]
    )


def matlab_matrix(name: str, matrix: Matrix, captions: Sequence[str]) -> list[str]:
    height, width = matrix.shape
    if not height:
        return [f"{name} = [];"]
    if isinstance(matrix, np.ndarray):
        rows = table([list(map(number_code, row)) for row in matrix], right=True)
        return [f"{name} = [", *commented(rows, captions, "%"), "];"]
    values, down, across = triplets(matrix, 1)
    lists = [line for part in (down, across, values) for line in wrapped("[", part, "], ...", "; ")]
    return [f"{name} = sparse( ...", *indented([*lists, f"{height}, {width});"])]


def matlab_vector(name: str, vector: Any) -> list[str]:
    return wrapped(f"{name} = [", map(number_code, vector), "];", "; ")


def written_blocks(form: StandardForm) -> Any:
    count = sum(block.size for block in (form.P, form.q, form.G, form.h, form.A, form.b))
    if count > MAX_NUMBERS:
        raise QpdslError(
            f"the matrices hold {count:,} numbers, and a script holds at most {MAX_NUMBERS:,}",
            hint="save them with -o FILE.npz, or leave out the data for code that builds them",
        )
    return shown(form)


def stated(sign: int, minimum: str, offset: Fraction | float) -> str:
    """The statement's objective, from the solver's."""
    shift = f" {'-' if offset < 0 else '+'} {number_code(magnitude(offset))}" if offset else ""
    return "-" * (sign < 0) + minimum + shift


def triplets(matrix: Matrix, origin: int) -> list[Iterator[str]]:
    found = matrix.tocoo()
    places = (map(str, (axis + origin).tolist()) for axis in found.coords)
    return [map(number_code, found.data.tolist()), *places]


def commented(rows: Iterable[str], captions: Sequence[str], mark: str) -> list[str]:
    notes = (f"  {mark} {one_line(caption)}" if caption else "" for caption in captions)
    return indented(map(str.__add__, rows, notes))


def indented(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]


def wrapped(opening: str, items: Iterable[str], closing: str, separator: str = ", ") -> list[str]:
    """A list on one line if it fits, and otherwise broken between its items."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > WIDTH:
            lines.append("")
        lines[-1] += item + separator
    if len(lines) == 1 and len(opening + lines[0] + closing) <= WIDTH:
        return [opening + lines[0].removesuffix(separator) + closing]
    return [opening, *indented(lines), closing]
