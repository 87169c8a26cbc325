"""Adding a relation to the draft, as a constraint or as an assumption on the data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.ir.walk import free_indices, has_variables
from qpdsl.resolve.drafts import Assumption, Chain
from qpdsl.resolve.names.clauses import Clause
from qpdsl.resolve.reading.frames import Frame
from qpdsl.syntax.spellings import CURLY

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


DIRECTIONS = {"<=": 1, "<": 1, ">=": -1, ">": -1}


class Emitter:
    """Adds the constraints of one relation to the draft, each over the indices that it uses."""

    def __init__(
        self, reader: Reader, clause: Clause, frame: Frame, span: Span, run: e.Interval | None
    ) -> None:
        self.reader, self.clause, self.frame, self.span, self.run = reader, clause, frame, span, run
        self.whole: e.Domain | None = None

    def domain(self, *sides: e.Expr, run: e.Interval | None = None) -> e.Domain:
        if not (self.frame.ranges or self.run or run):
            return EVERYWHERE
        runs = tuple(filter(None, (self.run, run)))
        self.whole = self.whole or self.frame.domain()
        if not any(map(free_indices, sides)):
            return EVERYWHERE
        return self.whole._replace(ranges=self.whole.ranges + runs)

    def __call__(
        self,
        left: e.Expr,
        operator: t.Operator,
        right: e.Expr,
        place: Span,
        run: e.Interval | None = None,
    ) -> None:
        draft, domain = self.reader.draft, self.domain(left, right, run=run)
        is_plain = operator in ("<=", ">=", "=") and not self.clause.remark
        if not (is_plain or has_variables(left) or has_variables(right)):
            condition = e.Condition(left, operator, right)
            draft.assumptions.append(Assumption(condition, domain, self.span))
            return
        if operator not in ("<=", ">=", "="):
            raise not_closed(operator, place)
        if type(left) is e.Variable and left == right:
            hint = f"they are spellings of one symbol; give {left.name} a value, or rename one"
            raise QpdslError("both sides are the same variable", self.span, hint)
        if self.reader.written(place) in CURLY:
            draft.vector_relations.add(self.span)
        refuse_sum_or_matrix(left, right)
        # x_0 = x0 says that an entry is its own value.
        if type(left) is not e.Parameter or left != right:
            constraint = Constraint(left, operator, right, domain, self.clause.label, self.span)
            draft.constraints.append(constraint)


def refuse_sum_or_matrix(left: e.Expr, right: e.Expr) -> None:
    match left:
        case Chain((e.Parameter("Sigma"), e.Variable(name)), (_, "" | " ")) if right == e.ONE:
            hint = f"write sum({name}) for the sum, or Σ*{name} for the product"
            raise QpdslError("this Σ may be a sum or the matrix", left.span, hint)


def not_closed(operator: str, place: Span) -> QpdslError:
    if operator in DIRECTIONS:
        hint = f"write {operator}=, with a small margin if the bound itself is not allowed"
        return QpdslError("a strict inequality leaves no optimum on its boundary", place, hint)
    hint = "solve once with <= and once with >="
    return QpdslError("≠ between variables is not a convex constraint", place, hint)
