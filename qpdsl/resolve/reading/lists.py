"""Lists beside a relation: `x1, x2 ≥ 0` and `0 ≤ x1, x2 ≤ 5`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import core_name, factors_of, nodes, operands_of
from qpdsl.resolve.names.clauses import Clause, no_relation, unknowns_in
from qpdsl.resolve.names.spelling import spelling_of
from qpdsl.resolve.reading.emitter import DIRECTIONS

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


Subjects = tuple[int, Sequence[t.Item]]
"""Which operand of a relation a list stands for, and the list."""


def refuse_lost_comma(reader: Reader, clause: Clause, following: Clause) -> None:
    """`x1 + x2 ≤ 4 x1, x2 ≥ 0` is two constraints and a list, run together."""
    match clause.relation, following.relation:
        case t.Relation((left, t.Product((t.Number(value), last), (" ",)) as right)), after:
            first = operands_of(after)[0]
            if not (first and is_bare(reader, first) and is_bare(reader, last)):
                return
            spellings = [spelling_of(node, reader.words) for node in (last, *nodes(left))]
            names = [each and each.name for each in spellings]
            if value in (0, 1) or names[0] in names[1:]:
                hint = "put a comma after the number, or * if it is a coefficient"
                raise QpdslError("a separator seems to have been lost here", right.span, hint)


def is_bare(reader: Reader, item: t.Item) -> bool:
    """Whether an item is one symbol, as `x1`, `x_i` and `x(1)` are, or is in bars."""
    if isinstance(item, t.Dots) or not isinstance(item, t.Expr):
        return isinstance(item, t.Dots)
    if isinstance(item, t.Construct) and item.kind in ("abs", "norm"):
        return True
    first, *rest = factors_of(item)
    if core_name(first) is None or isinstance(first, t.Power):
        return False
    single = not isinstance(first, t.Name) or len(reader.words.pieces(first)) == 1
    return single and all(isinstance(each, t.Group) for each in rest)


def unpacked(reader: Reader, clause: Clause) -> Clause:
    """`(x, s) ≥ 0` as `x, s ≥ 0`, so that x and s may be vectors."""
    match clause.relation:
        case t.Relation((t.Group("(", (*others, t.Name() as last)), t.Number() as bound)) as said:
            if others and not clause.before and all(is_bare(reader, item) for item in others):
                return clause._replace(
                    relation=replace(said, operands=(last, bound)), before=others
                )
    return clause


def boxed(reader: Reader, left: Clause, right: Clause) -> tuple[Clause, Subjects] | None:
    """`0 ≤ x1, x2 ≤ 5`, which bounds both on both sides."""
    match left.relation, right.relation:
        case t.Relation((_, t.Number())), _:
            return None
        case t.Relation((low, first), (a,), (here,)), t.Relation((last, high), (b,), (there,)):
            items = (first, *right.before, last)
            one_way = a in DIRECTIONS and DIRECTIONS[a] == DIRECTIONS.get(b)
            apart = left.before or right.after or left.quantifiers != right.quantifiers
            if not one_way or apart or not all(is_bare(reader, item) for item in items):
                return None
            if is_constant(reader, low) and is_constant(reader, high):
                span = left.relation.span[0], right.relation.span[1]
                chain = t.Relation((low, first, high), (a, b), (here, there), span)
                return left._replace(relation=chain, label=left.label or right.label), (1, items)
    return None


def is_constant(reader: Reader, expr: t.Expr) -> bool:
    return unknowns_in(expr, reader.words) <= set(reader.fixed)


def subjects_of(reader: Reader, clause: Clause) -> Subjects:
    """`x1, x2 ≥ 0`, or `0 ≤ x1, x2`."""
    operands = operands_of(clause.relation)
    position = 0 if clause.before else len(operands) - 1
    own = operands[position]
    items = (*clause.before, *([own] if own else []), *clause.after)
    if (clause.before and clause.after) or not all(is_bare(reader, item) for item in items):
        raise no_relation(clause.after or clause.before)
    if clause.after and not (operands[0] and is_constant(reader, operands[0])):
        raise no_relation(clause.after)
    return position, items
