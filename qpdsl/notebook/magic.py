"""`%%qp`, which `%load_ext qpdsl` registers."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from qpdsl.api.problem import Problem
from qpdsl.diagnostics import QpdslError, Source, UndeclaredError
from qpdsl.notebook.taking import Taken, take

USAGE = "the first line is like %%qp lasso lambda=penalty, and the statement goes below it"


@magics_class
class Statements(Magics):
    @no_var_expand
    @cell_magic
    def qp(self, line: str, cell: str) -> Problem:
        """A problem, with its data from the notebook's variables.

        %%qp [NAME] [PARAMETER=VARIABLE ...]

        The problem is kept as NAME. The cell says which of the notebook's variables it took. It
        never takes those that the statement names as variables, as in min_x.
        """
        assert self.shell
        notebook = self.shell.user_ns
        try:
            name, chosen = read_line(line, notebook)
            # The empty line stands for %%qp, so that an error has the cell's line number.
            taken = take(Source("\n" + cell, "<cell>"), notebook, chosen)
            if name in taken.names.values():
                raise QpdslError(f"{name} is data of this problem", hint="keep it as another name")
        except QpdslError as error:
            # IPython shows these lines in place of a traceback.
            lines = f"error: {error}".splitlines()
            error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
            raise
        for remark in remarks(taken):
            print(remark)
        if name:
            notebook[name] = taken.problem
        return taken.problem


def read_line(line: str, notebook: Mapping[str, Any]) -> tuple[str | None, dict[str, str]]:
    words = re.sub(r"\s*=\s*", "=", line.partition("#")[0]).split()
    name = words.pop(0) if words and "=" not in words[0] else None
    if name is not None and (not name.isidentifier() or keyword.iskeyword(name)):
        raise QpdslError(f"{name} cannot be the name of a problem", hint=USAGE)
    chosen = {}
    for word in words:
        parameter, _, own = word.partition("=")
        if not (parameter.isidentifier() and own.isidentifier()):
            raise QpdslError(f"expected PARAMETER=VARIABLE, and found {word}", hint=USAGE)
        if own not in notebook:
            raise QpdslError(f"the notebook has no variable {own}")
        chosen[parameter] = own
    return name, chosen


def remarks(taken: Taken) -> Iterator[str]:
    if taken.names:
        yield f"Taken from the notebook: {', '.join(sorted(taken.names.values(), key=str.lower))}."
    for name, reason in sorted(taken.left.items()):
        yield f"Not taken: {name}, since {reason.replace(f'{name} is', 'it is', 1)}."
    with suppress(UndeclaredError):
        model = taken.problem.model
        if not taken.declared and (taken.names or taken.left):
            yield f"The variables are {', '.join(each.name for each in model.variables)}."
        if model.lacking:
            yield f"Not yet ready to solve: {model.lacking.message}."
