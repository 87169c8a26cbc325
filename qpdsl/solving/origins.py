"""Which of the statement's constraints stands behind each row of a form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.ir.expressions import Variable
from qpdsl.ir.model import Constraint
from qpdsl.ir.standard_form import Indices, Layout, Rows
from qpdsl.ir.walk import walk
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.solving.program import Program


class Origin(NamedTuple):
    """One of the statement's constraints, or a row of a file."""

    rows: Rows
    """As in the layout, but with the constraint as the statement has it."""
    constraints: Indices
    """For each of its points, the program's constraint: a row, or a whole cone."""
    firsts: Indices | slice = slice(None)
    """Among its rows, the first of each point."""
    quadratic: bool = False
    """Whether these are the cones of a quadratic constraint, and not of a norm."""

    def points(self) -> tuple[NDArray[Any], ...]:
        """For each index, its value or label at each point."""
        return tuple(np.asarray(values)[self.firsts] for values in self.rows.points())


def origins(
    layout: Layout, program: Program, stated: Sequence[Constraint], rewritten: Rewritten | None
) -> list[Origin]:
    """In the order of the text. Rows that only define an added variable have no origin."""
    norms = [rewritten.model.constraints[k] for k in rewritten.cones] if rewritten else []
    order, at_place = {id(each): k for k, each in enumerate(stated)}, defaultdict(list)
    for constraint in stated:
        at_place[constraint.span, constraint.label].append(constraint)

    def found(groups: Sequence[Rows], first: int) -> Iterator[tuple[int, Origin]]:
        for rows in groups:
            owners = program.owners[first + rows.start : first + rows.stop]
            lowered = own = rows.constraint
            if rewritten and lowered and id(lowered) not in order:
                if not (candidates := at_place.get((lowered.span, lowered.label))):
                    continue
                own = max(candidates, key=partial(_shared_sides, lowered))
                if _stands_for(lowered, own, rewritten):
                    rows = rows._replace(constraint=own)
            origin = Origin(rows, owners)
            if len(owners) and owners[0] >= program.linear:
                origin = Origin(rows, *np.unique(owners, return_index=True), lowered not in norms)
            yield order.get(id(own), 0), origin

    every = [*found(layout.equalities, 0), *found(layout.inequalities, program.equalities)]
    return [origin for _, origin in sorted(every, key=itemgetter(0))]


def _shared_sides(lowered: Constraint, own: Constraint) -> int:
    """The links of a chain or a list have one place, and are told apart by this."""
    return sum(side in (own.left, own.right) for side in (lowered.left, lowered.right))


def _stands_for(lowered: Constraint, own: Constraint, rewritten: Rewritten) -> bool:
    """`y ≤ √x` is lowered as `y² ≤ x`, which has other multipliers and goes by its own text."""
    names = {node.name for node in walk(lowered.left, lowered.right) if isinstance(node, Variable)}
    alike = lowered.domain == own.domain and _shared_sides(lowered, own)
    return bool(own.label or alike or not names.isdisjoint(rewritten.added))
