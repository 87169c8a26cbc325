"""A symbolic form as a Python module that needs only NumPy, SciPy and cvxopt."""

from __future__ import annotations

import keyword
from collections.abc import Sequence
from textwrap import indent

from qpdsl.render.code.dialect import Code, Dialect, Level, Run
from qpdsl.render.code.preface import preface
from qpdsl.render.code.program import program
from qpdsl.render.code.python_helpers import HELPERS
from qpdsl.render.tables import paragraphs
from qpdsl.symbolic.form import SymbolicForm

WIDTH = 72

SPELLINGS = {
    **{test: f"{{}} {test} {{}}" for test in ("<=", ">=", "<", ">", "!=")},
    **{f"{name} along": f"np.{name}({{}}, axis={{}})" for name in ("sum", "max", "min")},
    "=": "{} == {}",
    "times": "{} * {}",
    "scaled": "{} * {}",
    "over": "{} / {}",
    "square": "{} ** {}",
    "matrix product": "{} @ {}",
    "inner product": "{} @ {}",
    "call": "np.{}({})",
    "power": "np.float_power({}, {})",
    "max": "np.maximum({}, {})",
    "min": "np.minimum({}, {})",
    "delta": "(1.0 * np.equal({}, {}))",
    "pi": "np.pi",
    "no sum": "0",
    "no max": "-np.inf",
    "no min": "np.inf",
    "inverse": "np.linalg.inv({})",
    "diagonal of": "np.diag({})",
    "squared distances": 'cdist({}, {}, "sqeuclidean")',
    "ones": "np.ones({})",
    "all ones": "np.ones(({}, {}))",
    "identity": "sp.eye_array({})",
    "diagonal": "sp.diags_array({}, dtype=float)",
    "no rows": "np.zeros((0, {}))",
    "no entries": "np.zeros(0)",
    "range": "np.arange({}, {})",
    "stepped range": "np.arange({}, {}, {})",
    "positions": "np.arange({})",
    "length": "len({})",
    "size": "{}.shape[{}]",
    "scalar": "float(np.squeeze({}))",
    "comment": "# {}",
    "whole": "whole({})",
    "position": "position({}, {})",
    "as array": 'as_array("{0}", {0}, ndim={1})',
    "as rows": 'as_rows("{0}", {0}, sides=[{2}])',
    "of shape": 'of_shape("{0}", {0}, {1})',
    "require": "require_nonnegative({}, {})",
    "extend": "extend([{}], {}, {}, step={})",
    "keep": "keep([{}], {})",
    "place": "place(({}, {}), {}, {}, {})",
    "accumulate": "accumulate({}, {}, {})",
    "stack": "stack([{}], [{}])",
}


class Python(Dialect):
    origin = 0
    spellings = SPELLINGS
    helpers = HELPERS
    keywords = frozenset(
        {*keyword.kwlist, "np", "sp", "cdist", "cvxopt", "standard_form", "float", "len"}
    )

    def aligned(self, code: Code, indices: tuple[str, ...]) -> Code:
        order = tuple(name for name in indices if name in code.indices)
        if order != code.indices:
            axes = tuple(map(code.indices.index, order))
            turn = ".T" if len(order) == 2 else f".transpose{axes}"
            code = Code(code.held(Level.ATOM) + turn, order)
        key = [":" if name in order else "None" for name in indices]
        # Broadcasting supplies the leading axes.
        key = key[key.index(":") :] if order else []
        return (
            Code(f"{code.held(Level.ATOM)}[{', '.join(key)}]", indices) if "None" in key else code
        )

    def sliced(self, array: Code, key: Sequence[Run | str | None]) -> str:
        parts = (":".join(each) if isinstance(each, Run) else each or ":" for each in key)
        return f"{array.text}[{', '.join(parts)}]"

    def gathered(self, array: Code, positions: Sequence[Code]) -> str:
        return self.sliced(array, [each.text for each in positions])

    def flattened(self, code: Code, indices: tuple[str, ...]) -> str:
        return self.aligned(code, indices).held(Level.ATOM) + ".ravel()"

    def literal(self, rows: Sequence[Sequence[str]], is_vector: bool = False) -> str:
        entries = f"[{', '.join(rows[0])}]" if is_vector else nested(rows)
        return f"np.array({entries}, dtype=float)"

    def block_matrix(self, heights: str, widths: str, rows: Sequence[Sequence[str]]) -> str:
        return f"blocks([{heights}], [{widths}], {nested(rows)})"

    def quoted(self, text: str) -> str:
        return repr(text)

    def assignment(self, targets: Sequence[str], value: str) -> str:
        unpacked = len(targets) == 1 and value.startswith("keep([")
        return f"{f'[{targets[0]}]' if unpacked else ', '.join(targets)} = {value}"


def nested(rows: Sequence[Sequence[str]]) -> str:
    lists = [f"[{', '.join(row)}]" for row in rows]
    if len(one_line := ", ".join(lists)) <= WIDTH // 2:
        return f"[{one_line}]"
    return "[\n" + "".join(f"    {row},\n" for row in lists) + "]"


def python_module(form: SymbolicForm) -> str:
    dialect = Python()
    required, optional, body, results = program(form, dialect)
    signature = ", ".join([*required, *(f"{name}={value}" for name, value in optional.items())])
    statements = paragraphs([*body, [f"return {', '.join(results)}"]])
    functions = [
        f"def standard_form({signature}):\n"
        '    """Return P, q, G, h, A and b. A matrix with many zeros is a sparse array."""\n'
        + indent(statements, "    "),
        f"def solve({signature}):\n"
        '    """Return what cvxopt.solvers.qp does. Its "x" holds all the variables."""\n'
        f"    return solve_qp(*standard_form({', '.join([*required, *optional])}))",
    ]
    functions += dialect.helpers_for("\n".join(functions))
    imports = ["import cvxopt", "import numpy as np", "import scipy.sparse as sp"]
    imports += ["from scipy.spatial.distance import cdist"] * ("cdist(" in statements)
    title = '"""A quadratic problem as the matrices that cvxopt takes."""'
    head = paragraphs([[title], [f"# {line}" for line in preface(form)], imports])
    return "\n\n\n".join([head, *(each.strip() for each in functions)]) + "\n"
