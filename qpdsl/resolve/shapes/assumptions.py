"""What a statement says of its data, as in `where C > 0`, held against the data."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.errors import MissingValueError, UndefinedError, blamed
from qpdsl.evaluation.grid import holds
from qpdsl.ir import expressions as e
from qpdsl.resolve.drafts import Assumption
from qpdsl.resolve.shapes.reach import Reach
from qpdsl.resolve.shapes.shaping import Shaper


def shaped(said: Assumption, shaper: Shaper) -> Assumption | None:
    shaper.domain = domain = shaper.entered(said.domain)
    left, right = shaper.shaped(said.condition.left), shaper.shaped(said.condition.right)
    shaper.domain = e.Domain()
    # P ≥ 0 of a matrix may well mean that it is semidefinite, which solving will judge.
    if len(left.dims) > 1:
        return None
    return Assumption(said.condition._replace(left=left.expr, right=right.expr), domain, said.span)


def refuse_false(said: Assumption, reach: Reach) -> None:
    grid, (left, operator, right) = reach.grid(said.domain), said.condition
    if grid is None:
        return
    with suppress(MissingValueError):
        condition = e.Condition(reach.closed(left), operator, reach.closed(right))
        try:
            found = holds(condition, reach.scope, grid)
        except UndefinedError as error:
            raise blamed(error, said.span) from None
        if not np.all(found.data):
            raise QpdslError("the data does not meet this condition", said.span)
