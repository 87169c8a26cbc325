"""A symbolic form as a MATLAB function, whose results are the arguments of quadprog."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import indent

from qpdsl.ir.expressions import FUNCTIONS
from qpdsl.render.code.dialect import Code, Dialect, Level, Run
from qpdsl.render.code.matlab_helpers import HELPERS
from qpdsl.render.code.preface import preface
from qpdsl.render.code.program import program
from qpdsl.render.tables import paragraphs
from qpdsl.symbolic.form import SymbolicForm

WIDTH = 72

SPELLINGS = {
    **{test: f"{{}} {test} {{}}" for test in ("<=", ">=", "<", ">")},
    **{f"arc{name}": f"a{name}({{}})" for name in ("sin", "cos", "tan")},
    "=": "{} == {}",
    "!=": "{} ~= {}",
    "times": "{} .* {}",
    "scaled": "{} * {}",
    "over": "{} ./ {}",
    "square": "{} .^ {}",
    "matrix product": "{} * {}",
    "inner product": "{}' * {}",
    "call": "{}({})",
    "delta": "double(eq({}, {}))",
    "pi": "pi",
    "sum along": "sum({}, {})",
    "max along": "max({}, [], {})",
    "min along": "min({}, [], {})",
    "no sum": "0",
    "no max": "-Inf",
    "no min": "Inf",
    "inverse": "inv({})",
    "diagonal of": "diag({})",
    "squared distances": "squared_distances({}, {})",
    "ones": "ones({}, 1)",
    "all ones": "ones({}, {})",
    "identity": "speye({})",
    "diagonal": "spdiags({0}, 0, {1}, {1})",
    "no rows": "zeros(0, {})",
    "no entries": "zeros(0, 1)",
    "range": "({}:{})'",
    "stepped range": "({0}:{2}:{1})'",
    "positions": "(1:{})'",
    "length": "numel({})",
    "size": "size({}, {})",
    "scalar": "as_scalar({})",
    "comment": "% {}",
    "whole": "whole({})",
    **dict.fromkeys(("as array", "as rows"), "as_array('{0}', {0}, {1})"),
    "of shape": "of_shape('{0}', {0}, [{1}])",
    "require": "require_nonnegative({}, {});",
    "extend": "extend({{{}}}, {}, {}, {})",
    "keep": "keep({{{}}}, {})",
    "place": "place([{}, {}], {}, {}, {})",
    "accumulate": "accumulate({}, {}, {})",
    "stack": "stacked([{}], {{{}}})",
}
KEYWORDS = """break case catch classdef continue do else elseif end endif endfor endwhile for
function global if otherwise parfor persistent return spmd switch try until while
Inf nargin permute pi power reshape standard_form"""


class Matlab(Dialect):
    origin = 1
    spellings = SPELLINGS
    helpers = HELPERS
    # A variable hides the function of its name.
    keywords = frozenset(
        {*KEYWORDS.split(), *FUNCTIONS, *re.findall(r"(\w+)\(", " ".join(SPELLINGS.values()))}
    ) - {"delta"}

    def aligned(self, code: Code, indices: tuple[str, ...]) -> Code:
        """Expansion supplies the trailing axes, and a vector is a column."""
        if code.indices == indices[: len(code.indices)]:
            return code
        if len(indices) == 2:
            return Code(code.held(Level.ATOM) + "'", indices)
        spare = iter(range(len(code.indices), len(indices)))
        axes = (code.indices.index(n) if n in code.indices else next(spare) for n in indices)
        return Code(f"permute({code.text}, [{', '.join(str(k + 1) for k in axes)}])", indices)

    def sliced(self, array: Code, key: Sequence[Run | str | None]) -> str | None:
        fixed = [type(each) is str for each in key]
        # Only a name takes subscripts, and a fixed subscript drops no axis but a last one.
        if not array.text.isidentifier() or fixed != sorted(fixed):
            return None
        parts = (":".join(each) if isinstance(each, Run) else each or ":" for each in key)
        return f"{array.text}({', '.join(parts)})"

    def gathered(self, array: Code, positions: Sequence[Code]) -> str:
        texts = ", ".join(each.text for each in positions)
        if array.text.isidentifier() and len(positions) == 1 and len(positions[0].indices) <= 1:
            return f"{array.text}({texts})"
        return f"at({array.text}, {texts})"

    def flattened(self, code: Code, indices: tuple[str, ...]) -> str:
        return f"reshape({self.aligned(code, indices[::-1]).text}, [], 1)"

    def literal(self, rows: Sequence[Sequence[str]], is_vector: bool = False) -> str:
        return f"[{'; '.join(rows[0]) if is_vector else by_rows(rows)}]"

    def block_matrix(self, heights: str, widths: str, rows: Sequence[Sequence[str]]) -> str:
        return f"blocks([{heights}], [{widths}], {{{by_rows(rows)}}})"

    def quoted(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def assignment(self, targets: Sequence[str], value: str) -> str:
        names = ", ".join(targets)
        return f"{names if len(targets) == 1 else f'[{names}]'} = {value};"


def by_rows(rows: Sequence[Sequence[str]]) -> str:
    lines = [", ".join(row) for row in rows]
    if len(one_line := "; ".join(lines)) <= WIDTH // 2:
        return one_line
    return "\n" + "".join(f"    {line}\n" for line in lines)


def matlab_function(form: SymbolicForm) -> str:
    dialect = Matlab()
    required, optional, body, results = program(form, dialect)
    defaults = [
        f"if nargin < {k}, {name} = {value}; end"
        for k, (name, value) in enumerate(optional.items(), len(required) + 1)
    ]
    call = f"[{', '.join(results)}] = standard_form({', '.join([*required, *optional])})"
    usage = [
        "Solve it with",
        f"    {call};",
        f"    quadprog({', '.join(results)})",
        "Look at its exit flag: Octave's quadprog gives up unless P is positive definite.",
    ]
    comment = [f"% {line}" for line in (*preface(form), "", *usage)]
    statements = paragraphs([comment, defaults, *body])
    functions = [f"function {call}\n{indent(statements, '    ')}\nend"]
    functions += dialect.helpers_for(statements)
    return "\n\n".join(each.strip() for each in functions) + "\n"
