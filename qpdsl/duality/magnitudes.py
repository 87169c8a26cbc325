"""Absolute values, restated so that their multipliers are those that a textbook has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import MINUS, UNIT
from qpdsl.ir.building import difference, scaled, total
from qpdsl.ir.domains import is_box
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.walk import free_indices, has_variables, mapped, replaced, walk
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.signs import Signs
from qpdsl.rewrites.structure import is_nonlinear, parts

POSITIVE_PART, NEGATIVE_PART = "_plus", "_minus"


def with_two_hinges(model: Model) -> Rewritten:
    """max(0, |r| − ε) as max(0, r − ε) + max(0, −r − ε). With ε ≥ 0, one of these is 0."""
    signs = Signs(model)

    def hinges(node: e.Expr) -> list[e.Expr]:
        match node:
            case e.Call("max", (e.ZERO, excess) | (excess, e.ZERO)) if found := dead_zone(excess):
                r, width = found
                if signs.of(width, EVERYWHERE) in (0, 1):
                    sides = (difference(scaled(r, way), width) for way in (1, -1))
                    return [replace(node, arguments=(e.ZERO, side)) for side in sides]
        return []

    def restated(node: e.Expr) -> e.Expr | None:
        if isinstance(node, e.Power) and node.exponent == e.TWO and (both := hinges(node.base)):
            return total(replace(node, base=each) for each in both)
        return total(both) if (both := hinges(node)) else None

    objective = replaced(model.objective, restated)
    if objective is not model.objective:
        model = replace(model, objective=objective)
    return Rewritten(model, {}, assumptions=tuple(signs.assumptions))


def dead_zone(excess: e.Expr) -> tuple[e.Expr, e.Expr] | None:
    """The r and ε of |r| − ε, where r is affine and ε is the same at every point."""
    match excess:
        case e.Add((e.Call("abs", (r,)), constant), (1, weight)):
            fixed = not has_variables(constant) and not free_indices(constant)
            if fixed and has_variables(r) and not is_nonlinear(r):
                return r, scaled(constant, -weight)
    return None


class Split(NamedTuple):
    """g = t⁺ − t⁻ and t = t⁺ + t⁻, with both parts at least 0, in the place of ±g ≤ t."""

    bounds: tuple[Constraint, Constraint]
    size: e.Variable
    plus: e.Variable
    minus: e.Variable

    @property
    def whole(self) -> e.Variable | None:
        """The variable that g is, if it is all of one, entry for entry."""
        g, _, t, *_ = self.bounds[0]
        if isinstance(w := base_of(g), e.Variable) and w.shape == self.size.shape:
            return w if g == like(t, w) else None
        return None

    def constraints(self, substituted: bool) -> Iterator[Constraint]:
        first = self.bounds[0]
        plus, minus = (like(first.right, part) for part in (self.plus, self.minus))
        if not substituted:
            yield first._replace(left=difference(plus, minus), relation="=", right=first.left)
        yield from (first._replace(left=x, relation=">=", right=e.ZERO) for x in (plus, minus))

    def meanings(self, size: e.Expr) -> Iterator[tuple[str, e.Expr]]:
        """max(g, 0) and max(−g, 0), given |g|."""
        body = size.body if isinstance(size, e.Table) else size
        assert isinstance(body, e.Call)
        for part, way in ((self.plus, 1), (self.minus, -1)):
            value = e.Call("max", (scaled(body.arguments[0], way), e.ZERO))
            yield part.name, replace(size, body=value) if isinstance(size, e.Table) else value


def with_splits(start: Rewritten) -> Rewritten:
    """λ|g| then has one multiplier, in [−λ, λ], and not two that add up to λ."""
    model = start.model
    curved = (part.core for part in parts(model.objective) if is_nonlinear(part.core))
    squared = {node for node in walk(*curved) if isinstance(node, e.Variable)}
    splits = [each for each in splits_in(start) if each.size not in squared]
    if not splits:
        return start
    # A variable that is not squared needs no equation: it is t⁺ − t⁻ wherever it stands.
    kept = squared | {each for each in model.variables if each.name in start.added}
    wholes = {w: each for each in splits if (w := each.whole) and w not in kept}
    weights = {each.size: (each, UNIT) for each in splits}
    weights |= {w: (each, MINUS) for w, each in wholes.items()}

    def restated(node: e.Expr) -> e.Expr | None:
        if not isinstance(base := base_of(node), e.Variable) or base not in weights:
            return None
        split, sign = weights[base]
        return e.Add((like(node, split.plus), like(node, split.minus)), (UNIT, sign))

    gone = {id(bound) for each in splits for bound in each.bounds}
    constraints = [each for each in model.constraints if id(each) not in gone]
    substituted = {each.size for each in wholes.values()}
    constraints += (c for x in splits for c in x.constraints(x.size in substituted))
    variables = [each for each in model.variables if each not in weights]
    variables += (part for each in splits for part in (each.plus, each.minus))
    model = replace(
        model,
        objective=replaced(model.objective, restated),
        constraints=tuple(mapped(c, lambda x: replaced(x, restated)) for c in constraints),
        variables=tuple(variables),
    )
    meanings = dict(pair for x in splits for pair in x.meanings(start.added[x.size.name]))
    back = ((w.name, difference(x.plus, x.minus)) for w, x in wholes.items())
    return start._replace(
        model=model, added={**start.added, **meanings}, ways_back=(*back, *start.ways_back)
    )


def splits_in(start: Rewritten) -> Iterator[Split]:
    """One for each variable that was added for an absolute value, at every point of a box."""
    below: Mapping[e.Expr, list[Constraint]] = defaultdict(list)
    for each in start.model.constraints:
        if each.relation == "<=" and is_box(each.domain):
            below[base_of(each.right)].append(each)
    taken = start.model.names
    for t in start.model.variables:
        value, names = start.added.get(t.name), (t.name + POSITIVE_PART, t.name + NEGATIVE_PART)
        match value.body if isinstance(value, e.Table) else value, below[t]:
            case e.Call("abs"), [upper, lower] if lower.left == scaled(upper.left, -1):
                if taken.isdisjoint(names):
                    yield Split((upper, lower), t, *(e.Variable(name, t.shape) for name in names))


def base_of(expr: e.Expr) -> e.Expr:
    return expr.base if isinstance(expr, e.Entry) else expr


def like(node: e.Expr, variable: e.Variable) -> e.Expr:
    """The variable, with the node's subscripts if it has any."""
    return e.Entry(variable, node.subscripts) if isinstance(node, e.Entry) else variable
