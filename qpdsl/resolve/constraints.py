"""Clauses as constraints: lists, chains, sets, and the relations that are refused."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import Affine
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.ir.walk import free_indices, has_variables
from qpdsl.resolve import ellipses
from qpdsl.resolve.clauses import Clause, no_relation, unknowns_in
from qpdsl.resolve.drafts import Assumption
from qpdsl.resolve.forms import OPERATORS, core_name, factors_of, infinity, nodes, terms_of
from qpdsl.resolve.frames import Frame
from qpdsl.resolve.sets import restrict
from qpdsl.resolve.spelling import spelling_of

if TYPE_CHECKING:
    from qpdsl.resolve.reader import Reader

DIRECTIONS = {"<=": 1, "<": 1, ">=": -1, ">": -1}


def read_line(reader: Reader, clauses: list[Clause]) -> None:
    position = 0
    while position < len(clauses):
        clause = clauses[position]
        position += 1
        if position < len(clauses):
            refuse_lost_comma(reader, clause, clauses[position])
        if subject_of(clause) == "variables" and not reader.words.is_taken("variables"):
            reader.on_all_variables.append(clause)
        elif position < len(clauses) and (box := boxed(reader, clause, clauses[position])):
            position += 1
            read_clause(reader, *box)
        elif clause.before or clause.after:
            read_clause(reader, clause, listed(reader, clause))
        else:
            read_clause(reader, clause, None)


def subject_of(clause: Clause) -> str | None:
    said = clause.relation
    subject = said.operands[0] if isinstance(said, t.Relation) else said.subject
    return subject.text if isinstance(subject, t.Name) else None


def bound_all_variables(reader: Reader) -> None:
    """`all variables ≥ 0`, once it is known which they are."""
    for clause in reader.on_all_variables:
        symbols, said = reader.draft.symbols, clause.relation
        for name, symbol in list(symbols.items()):
            stem = reader.draft.stem(name)
            if isinstance(symbol, e.Variable) and (stem == name or stem not in symbols):
                reader.uses[name] += 1
                read_value(Emitter(reader, clause, Frame(reader), said.span, None), said, 0, symbol)


def refuse_lost_comma(reader: Reader, clause: Clause, following: Clause) -> None:
    """`x1 + x2 ≤ 4 x1, x2 ≥ 0` is two constraints and a list, run together."""
    match clause.relation, following.relation:
        case t.Relation((left, t.Product((t.Number(value), last), (" ",)) as right)), after:
            first = after.operands[0] if isinstance(after, t.Relation) else after.subject
            if not (first and is_bare(reader, first) and is_bare(reader, last)):
                return
            spellings = [spelling_of(node, reader.words) for node in (last, *nodes(left))]
            names = [each and each.name for each in spellings]
            if value in (0, 1) or names[0] in names[1:]:
                hint = "put a comma after the number, or * if it is a coefficient"
                raise QpdslError("a separator seems to have been lost here", right.span, hint)


Subjects = tuple[int, Sequence[t.Item]]
"""Which operand of a relation a list stands for, and the list."""


def is_bare(reader: Reader, item: t.Item) -> bool:
    """Whether an item is one symbol without a value, as `x1`, `x_i` and `x(1)` are."""
    if isinstance(item, t.Dots) or not isinstance(item, t.Expr):
        return isinstance(item, t.Dots)
    first, *rest = factors_of(item)
    if core_name(first) is None or isinstance(first, t.Power):
        return False
    single = not isinstance(first, t.Name) or len(reader.words.pieces(first)) == 1
    return single and all(isinstance(each, t.Group) for each in rest)


def boxed(reader: Reader, left: Clause, right: Clause) -> tuple[Clause, Subjects] | None:
    """`0 ≤ x1, x2 ≤ 5`, which bounds both on both sides."""
    match left.relation, right.relation:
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


def listed(reader: Reader, clause: Clause) -> Subjects:
    """`x1, x2 ≥ 0`, or `0 ≤ x1, x2`."""
    relation = clause.relation
    operands = relation.operands if isinstance(relation, t.Relation) else (relation.subject,)
    position = 0 if clause.before else len(operands) - 1
    own = operands[position]
    items = (*clause.before, *([own] if own else []), *clause.after)
    if (clause.before and clause.after) or not all(is_bare(reader, item) for item in items):
        raise no_relation(clause.after or clause.before)
    if clause.after and not (isinstance(relation, t.Relation) and is_constant(reader, operands[0])):  # type: ignore[arg-type]
        raise no_relation(clause.after)
    return position, items


def read_clause(reader: Reader, clause: Clause, subjects: Subjects | None) -> None:
    if subjects is None:
        return read_relation(reader, clause, clause.relation, None)
    position, items = subjects
    span = (
        min(clause.relation.span[0], items[0].span[0]),
        max(clause.relation.span[1], items[-1].span[1]),
    )
    relation = replace(clause.relation, span=span)
    # The items around an ellipsis are read together, and any other by itself.
    dotted = any(isinstance(item, t.Dots) for item in items)
    for group in [items] if dotted else [[item] for item in items]:
        read_relation(reader, clause, relation, (position, group))
    return None


def read_relation(
    reader: Reader, clause: Clause, relation: t.Relation | t.Property, subjects: Subjects | None
) -> None:
    frame = Frame(reader, clause.quantifiers, for_all=True)
    operands = relation.operands if isinstance(relation, t.Relation) else (relation.subject,)
    if reader.words.survey.subscripts or reader.words.survey.bound:
        frame.outer = {each for side in operands if side for each in outside_sums(reader, side)}
    reader.frames = [frame]
    position, items = subjects or (0, operands[:1])
    for value, interval in ellipses.runs_in(reader, items) if subjects else [(None, None)]:
        emit = Emitter(reader, clause, frame, relation.span, interval)
        read_value(emit, relation, position, value)
    reader.frames = []


def read_value(
    emit: Emitter, relation: t.Relation | t.Property, position: int, value: e.Expr | None
) -> None:
    """A relation, with `value` in the place of one operand if it is given."""
    if isinstance(relation, t.Property) or relation.operators[0] in ("in", "not in"):
        restrict(emit, relation, value)
    else:
        read_chain(emit, relation, {position: value} if value else {})


def outside_sums(reader: Reader, side: t.Expr) -> list[str]:
    """The subscripts that a side has before its first sum."""
    found = []
    for factor in (factor for term in terms_of(side) for factor in factors_of(term)):
        inside = list(nodes(factor))
        if any(isinstance(node, t.Keyword) or core_name(node) in OPERATORS for node in inside):
            break
        lists = [node.items for node in inside if isinstance(node, t.Subscript)]
        found += [each for items in lists for each in reader.words.letters_in(*items)]
    return found


class Emitter:
    """Adds the constraints of one relation to the draft, each over the indices that it uses."""

    def __init__(
        self, reader: Reader, clause: Clause, frame: Frame, span: Span, run: e.Interval | None
    ) -> None:
        self.reader, self.clause, self.frame, self.span, self.run = reader, clause, frame, span, run
        self.whole: e.Domain | None = None

    def domain(self, *sides: e.Expr, run: e.Interval | None = None) -> e.Domain:
        runs = tuple(each for each in (self.run, run) if each)
        if not self.frame.ranges and not runs:
            return EVERYWHERE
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
        closed = operator in ("<=", ">=", "=")
        if (closed and not self.clause.remark) or has_variables(left) or has_variables(right):
            if operator not in ("<=", ">=", "="):
                raise not_closed(operator, place)
            # x_0 = x0 says that an entry is its own value.
            if type(left) is not e.Parameter or left != right:
                constraint = Constraint(left, operator, right, domain, self.clause.label, self.span)
                draft.constraints.append(constraint)
        else:
            draft.assumptions.append(
                Assumption(e.Condition(left, operator, right), domain, self.span)
            )


def not_closed(operator: str, place: Span) -> QpdslError:
    if operator in DIRECTIONS:
        hint = f"write {operator}=, with a small margin if the bound itself is not allowed"
        return QpdslError("a strict inequality leaves no optimum on its boundary", place, hint)
    hint = "solve once with <= and once with >="
    return QpdslError("≠ between variables is not a convex constraint", place, hint)


def read_chain(emit: Emitter, relation: t.Relation, known: dict[int, e.Expr]) -> None:
    reader, operands, operators = emit.reader, relation.operands, relation.operators
    if len(operands) == 2 and not known and not any(map(infinity, operands)):
        return emit(
            reader.read(operands[0]), operators[0], reader.read(operands[1]), relation.places[0]
        )
    skipped = [infinity(side) or isinstance(side, t.Dots) for side in operands]
    values = {
        k: known.get(k) or reader.read(side) for k, side in enumerate(operands) if not skipped[k]
    }
    refuse_lost_separator(relation, values)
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
    return None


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
        if zero or (not varies.get(k + 1) and starts_with_constant(side, values[k])):
            raise QpdslError("a separator seems to have been lost here", side.span, hint)


def is_zero_times(term: t.Expr) -> bool:
    first = factors_of(term)[0]
    return isinstance(first, t.Number) and first.value == Fraction(0)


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
