"""Each kink becomes a variable that bounds it: min |x| is min t, with x ≤ t and −x ≤ t.

That keeps the optimum exactly where the problem gains by pressing the variable against the kink.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import NamedTuple

from qpdsl.diagnostics import NonconvexError
from qpdsl.ir import expressions as e
from qpdsl.ir.building import product
from qpdsl.ir.domains import counted, joined, relevant
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, has_variables, mapped, span_of, substituted
from qpdsl.rewrites.auxiliaries import auxiliary
from qpdsl.rewrites.kinks import bends, collected, is_size, misplaced, pieces
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.signs import Sign, Signs, multiplied
from qpdsl.rewrites.structure import (
    DIRECTIONS,
    contains,
    is_cone,
    is_kink,
    is_kinked,
    is_nonlinear,
    is_product,
)


class Place(NamedTuple):
    """Where an expression stands: in a domain, times some constants, and pressed one way."""

    domain: e.Domain
    direction: Sign
    """1 if the problem gains when it is smaller, and −1 if when larger, the factors aside."""
    factors: tuple[e.Expr, ...] = ()
    equality: bool = False

    def times(self, *factors: e.Expr) -> Place:
        return self._replace(factors=self.factors + factors)


def with_epigraphs(start: Rewritten) -> Rewritten:
    model = start.model
    state = Epigraphs(model)
    objective = state.side(model.objective, Place(EVERYWHERE, model.sign))
    own = [each for constraint in model.constraints for each in state.constraints(constraint)]
    constraints, variables = (*own, *state.bounds), (*model.variables, *state.added)
    return Rewritten(
        replace(model, objective=objective, constraints=constraints, variables=variables),
        {variable.name: value for variable, value in state.added.items()},
        assumptions=tuple(state.signs.assumptions),
    )


class Epigraphs:
    """The variables and constraints that have been added so far."""

    def __init__(self, model: Model) -> None:
        self.signs, self.names = Signs(model), Names(model)
        self.added: dict[e.Variable, e.Expr] = {}
        self.bounds: list[Constraint] = []
        self.known: dict[tuple[e.Expr, e.Domain, int], e.Expr] = {}
        self.stem, self.numbers = "", count(1)

    def constraints(self, constraint: Constraint) -> list[Constraint]:
        left, relation, right, domain, label, _ = constraint
        if not is_kinked(left) and not is_kinked(right):
            return [constraint]
        direction = DIRECTIONS[relation]
        # `|x| ≤ 4` needs no variable. But a labelled constraint stays one, with one multiplier.
        if label is None and can_unfold(left, direction, right):
            return self.unfolded(left, direction, right, constraint)
        if label is None and can_unfold(right, -direction, left):
            if not is_cone(right):
                found, points = pieces(right)
                like = constraint._replace(domain=joined(domain, points))
                return [each for x in found for each in self.constraints(like._replace(right=x))]
            if not has_variables(left):  # Otherwise turning it round would change its bound.
                return self.unfolded(right, -direction, left, constraint)
        domain, indices = counted(domain, self.names.new_index)
        left, right = (
            self.side(substituted(side, indices), Place(domain, way, equality=not way))
            for side, way in ((left, direction), (right, -direction))
        )
        return [constraint._replace(left=left, right=right, domain=domain)]

    def unfolded(self, kink: e.Expr, way: int, other: e.Expr, like: Constraint) -> list[Constraint]:
        """Polynomial and cone constraints that say kink ≤ other, or kink ≥ other if `way` is −1."""
        place = Place(like.domain, 1)
        if is_size(kink) and not self.has_two_quadratic_sides(kink, like.domain):
            kink = mapped(kink, lambda argument: self.magnitude(argument, place))
        if not is_cone(kink):
            found, points = pieces(kink)
            like = like._replace(relation="<=" if way > 0 else ">=", right=other)
            like = like._replace(domain=joined(like.domain, points))
            return [each for x in found for each in self.constraints(like._replace(left=x))]
        if way < 0:
            square, (argument,) = e.Power(other, e.TWO, span=like.span), children(kink)
            return self.constraints(like._replace(left=square, relation="<=", right=argument))
        left = mapped(kink, lambda argument: self.side(argument, place))
        return [like._replace(left=left, relation="<=", right=other)]

    def has_two_quadratic_sides(self, kink: e.Expr, domain: e.Domain) -> bool:
        """Whether it is like |R² − 4|, whose two sides a change of variable may yet make convex."""
        (argument,) = children(kink)
        quadratic = isinstance(argument, e.Add) and is_nonlinear(argument)
        return quadratic and not is_cone(kink) and self.signs.of(argument, domain) is None

    def side(self, expr: e.Expr, place: Place) -> e.Expr:
        return self.relaxed(collected(expr), place) if is_kinked(expr) else expr

    def relaxed(self, expr: e.Expr, place: Place) -> e.Expr:
        """A polynomial that the problem will press to the expression's value."""
        if not is_kinked(expr):
            return expr
        match expr:
            case e.Norm(argument, "1"):
                sizes = self.relaxed(e.Call("abs", (argument,), span=expr.span), place)
                return e.Total("sum", sizes, span=expr.span) if shape_of(argument) else sizes
            case _ if is_kink(expr):
                return self.variable(expr, self.pressed(expr, bends(expr), place), place.domain)
            case e.Add(terms, weights):
                places = (place.times(e.Number(weight)) for weight in weights)
                return replace(expr, terms=tuple(map(self.relaxed, terms, places)))
            case e.Power(e.Norm(argument, "2") as norm):
                return replace(expr, base=replace(norm, argument=self.root(expr, argument, place)))
            case e.Power(base):
                return replace(expr, base=self.root(expr, base, place))
            case e.Multiply() | e.Divide() | e.Dot() | e.Outer():
                return self.relaxed_product(expr, place)
            case e.Reduce(_, domain, body):
                domain, indices = counted(domain, self.names.new_index)
                inside = place._replace(domain=joined(place.domain, domain))
                body = self.relaxed(substituted(body, indices), inside)
                return replace(expr, domain=domain, body=body)
            case e.Table(ranges):
                place = place._replace(domain=joined(place.domain, e.Domain(ranges)))
        return mapped(expr, lambda child: self.relaxed(child, place))

    def relaxed_product(
        self, expr: e.Multiply | e.Divide | e.Dot | e.Outer, place: Place
    ) -> e.Expr:
        constants = [factor for factor in children(expr) if not has_variables(factor)]
        first, *others = filter(has_variables, children(expr))
        for constant in constants:
            if shape_of(constant):
                sign = self.signs.of(constant, place.domain)
                place = place._replace(direction=multiplied((place.direction, sign)))
            else:
                place = place.times(constant)
        if not others:
            changed = self.relaxed(first, place)
        elif others != [first] or (not isinstance(expr, e.Multiply) and shape_of(expr)):
            raise NonconvexError("this product of variables is not convex", expr.span)
        elif isinstance(first, e.Norm) and first.order == "2":
            return product((*constants, self.relaxed(e.Power(first, e.TWO, span=expr.span), place)))
        else:
            changed = self.root(e.Power(first, e.TWO, span=expr.span), first, place)
        return mapped(expr, lambda factor: changed if factor == first else factor)

    def root(self, square: e.Expr, base: e.Expr, place: Place) -> e.Expr:
        """An affine expression to square in the place of `base`."""
        base = unsigned(base)
        if is_nonlinear(base):
            self.pressed(square, (1,), place)
        return self.magnitude(base, Place(place.domain, 1))

    def magnitude(self, expr: e.Expr, place: Place) -> e.Expr:
        """An affine expression whose size the problem will press down to that of `expr`."""
        expr = unsigned(expr)
        if not is_nonlinear(expr):
            return expr
        if isinstance(expr, e.Array) or is_scaling(expr):
            return mapped(expr, lambda part: self.magnitude(part, place))
        sign = self.signs.of(expr, place.domain)
        if sign is None:
            message = "this can take either sign, so its square or norm is not convex"
            raise NonconvexError(message, span_of(expr))
        if contains(expr, is_product) and not is_kink(expr):
            return self.variable(expr, sign or 1, place.domain)
        return self.side(expr, place._replace(direction=sign))

    def pressed(self, node: e.Expr, allowed: tuple[int, ...], place: Place) -> int:
        """Which way the problem presses a node, which must be one of those allowed."""
        sign = self.signs.of(product(place.factors), place.domain)
        direction = multiplied((place.direction, sign))
        if sign == 0 or (direction == 0 and not place.equality):
            return allowed[0]
        if direction is None or direction not in allowed:
            raise misplaced(node, direction, place.equality)
        return direction

    def variable(self, expr: e.Expr, way: int, domain: e.Domain) -> e.Expr:
        """A variable that lies above the expression at each point, or below it if `way` is −1."""
        domain = relevant(domain, expr)
        if (expr, domain, way) in self.known:
            return self.known[expr, domain, way]
        name = self.names.new() if domain.ranges or shape_of(expr) else self.scalar_name()
        whole, entry, value, box = auxiliary(name, expr, domain)
        self.known[expr, domain, way], self.added[whole] = entry, value
        span = span_of(expr)
        bounds = self.unfolded(expr, way, entry, Constraint(expr, "<=", entry, domain, span=span))
        self.bounds += bounds
        self.bounds += (Constraint(entry, "=", e.ZERO, rest, span=span) for rest in box.outside())
        return entry

    def scalar_name(self) -> str:
        """Scalars share a letter, and are numbered."""
        self.stem = self.stem or self.names.new()
        return f"{self.stem}{next(self.numbers)}"


def can_unfold(kink: e.Expr, way: int, other: e.Expr) -> bool:
    """Whether `kink ≤ other`, or `≥` if `way` is −1, says just what `unfolded` makes of it."""
    is_sum_of_sizes = isinstance(kink, e.Norm) and kink.order == "1"
    if not is_kink(kink) or way not in bends(kink) or is_sum_of_sizes:
        return False
    if is_cone(kink) and (way < 0 or is_kinked(children(kink)[0])):
        return False
    if is_size(kink) and is_nonlinear(children(kink)[0]):
        return False
    binds = contains(other, lambda node: isinstance(node, e.Reduce | e.Table))
    return not binds and not is_nonlinear(other) and bool(shape_of(kink) or not shape_of(other))


def is_scaling(expr: e.Expr) -> bool:
    """Whether each entry is a constant times one entry of one operand."""
    if isinstance(expr, e.Add):
        return len(expr.terms) == 1
    return isinstance(expr, e.Multiply | e.Divide | e.Entry) and not is_product(expr)


def unsigned(expr: e.Expr) -> e.Expr:
    """An expression of the same size in each entry, without needless absolute values."""
    match expr:
        case e.Call("abs", (argument,)):
            return unsigned(argument)
    scales = isinstance(expr, e.Array) or is_scaling(expr)
    return mapped(expr, lambda x: unsigned(x) if is_kinked(x) else x) if scales else expr
