"""The columns of each variable."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError, require_within
from qpdsl.evaluation.scope import Scope
from qpdsl.evaluation.tensors import MAX_POINTS
from qpdsl.ir.data import Labels
from qpdsl.ir.expressions import Expr
from qpdsl.ir.standard_form import Columns


class Numbering(NamedTuple):
    width: int
    starts: Mapping[str, int]
    subscripts: Mapping[str, tuple[range, ...]]
    """For each variable that has axes, the subscripts of each."""


def numbering(scope: Scope) -> Numbering:
    count, starts, subscripts = 0, {}, {}
    for variable in scope.model.variables:
        starts[variable.name] = count
        if not variable.shape:
            count += 1
            continue
        axes = subscripts[variable.name] = scope.subscripts(variable.shape)
        count += math.prod(map(len, axes))
        what = f"with {variable.name} there are {{}} variables"
        require_within(MAX_POINTS, count, what, scope.model.span)
    if scope.model.variables and not count:
        hint = "a range is empty where its last value is less than its first"
        raise QpdslError("the variables have no entries", scope.model.span, hint)
    return Numbering(count, starts, subscripts)


def labelled_columns(
    columns: Numbering, labels: Mapping[str, Labels], added: Mapping[str, Expr]
) -> tuple[Columns, ...]:
    found = []
    for name, start in columns.starts.items():
        axes = columns.subscripts.get(name, ())
        names = labels.get(name) or (None,) * len(axes)
        shown = tuple(each or axis for each, axis in zip(names, axes, strict=True))
        found.append(Columns(name, start, shown, name in added, added.get(name)))
    return tuple(found)
