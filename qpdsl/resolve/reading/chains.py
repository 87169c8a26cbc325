"""Chains of relations: `0 ≤ x ≤ 1`, `x_1 ≤ … ≤ x_n`, and two constraints run together."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import Affine
from qpdsl.ir.walk import has_variables
from qpdsl.resolve.forms import factors_of, infinity, terms_of
from qpdsl.resolve.reading import ellipses
from qpdsl.resolve.reading.emitter import DIRECTIONS, Emitter

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


def read_chain(emit: Emitter, relation: t.Relation, known: dict[int, e.Expr]) -> None:
    reader, operands, operators = emit.reader, relation.operands, relation.operators
    if len(operands) == 2 and not (infinity(operands[0]) or infinity(operands[1])):
        sides = (known.get(k) or reader.read(operands[k]) for k in (0, 1))
        emit(next(sides), operators[0], next(sides), relation.places[0])
        return
    skipped = [infinity(side) or isinstance(side, t.Dots) for side in operands]
    values = {
        k: known.get(k) or reader.read(side) for k, side in enumerate(operands) if not skipped[k]
    }
    refuse_lost_separator(relation, values)
    refuse_implication(reader, relation)
    covered: set[int] = set()
    runs = {
        k: run_at(reader, relation, values, k, covered)
        for k, side in enumerate(operands)
        if isinstance(side, t.Dots)
    }
    for k, (left, right) in enumerate(pairwise(operands)):
        if run := runs.get(k):
            last = (Affine.of(run.interval.last) - run.interval.step).expr()
            interval = run.interval._replace(last=last)
            emit(run.body, operators[k], run.at(1), relation.places[k], interval)
        elif infinity(left) or infinity(right):
            if (infinity(right) - infinity(left)) * DIRECTIONS.get(operators[k], 0) <= 0:
                raise QpdslError("no number satisfies this bound", relation.places[k])
        elif k not in covered:
            emit(values[k], operators[k], values[k + 1], relation.places[k])


def run_at(
    reader: Reader, relation: t.Relation, values: dict[int, e.Expr], dots: int, covered: set[int]
) -> ellipses.Pattern:
    """The pattern of `x_1 ≤ x_2 ≤ … ≤ x_n`. The links that it replaces join `covered`."""
    span, operators = relation.operands[dots].span, relation.operators
    if dots + 1 not in values or not dots or operators[dots - 1] != operators[dots]:
        raise QpdslError("this chain needs the same relation on both sides of …", span)
    start = dots - 1
    while start - 1 in values and operators[start - 1] == operators[dots]:
        start -= 1
    before = [values[k] for k in range(start, dots) if k in values]
    run = ellipses.pattern(reader, before, values[dots + 1], span)
    covered.update(range(dots - run.count, dots))
    return run


def refuse_lost_separator(relation: t.Relation, values: dict[int, e.Expr]) -> None:
    """Two constraints that a paste has run together look like a chain."""
    hint = "separate two constraints by a comma or a new line, and write a true chain as two"
    directions = {DIRECTIONS[each] for each in relation.operators if each in DIRECTIONS}
    if len(directions) > 1 or {"in", "not in"} & set(relation.operators):
        span = relation.operands[1].span
        raise QpdslError("the relations of this chain point different ways", span, hint)
    varies = {k: has_variables(value) for k, value in values.items()}
    for k, side in enumerate(relation.operands[1:-1], 1):
        if not (varies.get(k - 1) and varies.get(k)):
            continue
        zero = is_zero_times(terms_of(side)[0])
        split = starts_with_constant(side, values[k]) or are_rows(relation.operands[k - 1], side)
        if zero or (split and not varies.get(k + 1)):
            raise QpdslError("a separator seems to have been lost here", side.span, hint)


def refuse_implication(reader: Reader, relation: t.Relation) -> None:
    """Among other signs, => is more likely "implies" than ≥."""
    arrows = [place for place in relation.places if reader.written(place) == "=>"]
    if 0 < len(arrows) < len(relation.places):
        hint = "write >= if it is an inequality"
        raise QpdslError("an implication between constraints is not convex", arrows[0], hint)


def is_zero_times(term: t.Expr) -> bool:
    first = factors_of(term)[0]
    return isinstance(first, t.Number) and first.value == Fraction(0)


def are_rows(left: t.Expr, middle: t.Expr) -> bool:
    """In `x + y ≤ 4x − y ≤ 5` the 4 may end one row, and x − y start the next."""
    first, *others = terms_of(middle)
    return len(terms_of(left)) > 1 and bool(others) and isinstance(factors_of(first)[0], t.Number)


def starts_with_constant(side: t.Expr, value: e.Expr) -> bool:
    """Whether a side could be the end of one constraint and the start of the next."""
    first = terms_of(side)[0]
    head = value.terms[0] if isinstance(value, e.Add) else value
    if len(terms_of(side)) > 1 and not has_variables(head):
        return True
    if not isinstance(first, t.Product) or first.joints[0] != " ":
        return False
    numeric = isinstance(first.factors[0], t.Number)
    return numeric or (isinstance(head, e.Multiply) and isinstance(head.factors[0], e.Parameter))
