"""The primal as the method needs it: a quadratic objective under linear constraints."""

from __future__ import annotations

from dataclasses import replace

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import has_variables, mapped, walk
from qpdsl.rewrites.boxes import box_around
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.pipeline import Rewritten, rewritten
from qpdsl.rewrites.structure import joined

ONLY_LINEAR = (
    "the dual is derived for linear constraints, and for balls as in ‖x_i − a‖² ≤ R² + ξ_i"
)


def prepared(model: Model) -> Rewritten:
    """Epigraphs, the ball lift, and a variable for each squared residual with a feature map."""
    found = rewritten(model)
    if any(value == e.ZERO for _, value in found.ways_back):
        # The data has shrunk a ball to a point. Its dual is that of the lift, if there is one.
        blind = rewritten(replace(model, values={}, definitions={}))
        known = replace(blind.model, values=model.values, definitions=model.definitions)
        found = blind._replace(model=known)
    for position in sorted(found.cones):
        span = found.model.constraints[position].span
        message = "this needs a second-order cone, so the dual is not a quadratic problem"
        raise QpdslError(message, span, ONLY_LINEAR)
    return with_residuals(found) if model.features else found


def with_residuals(start: Rewritten) -> Rewritten:
    """(y_i − w'φ(x_i))² as r_i², with r_i = y_i − w'φ(x_i), so that w can be solved for."""
    names, added = Names(start.model), dict(start.added)
    variables, equations = list(start.model.variables), list[Constraint]()

    def renamed(expr: e.Expr, domain: e.Domain) -> e.Expr:
        match expr:
            case e.Reduce("sum", points, body):
                return replace(expr, body=renamed(body, joined(domain, points)))
            case e.Power(base, e.TWO) if is_residual(base) and all(
                isinstance(part, e.Interval) for part in domain.ranges
            ):
                ranges = box_around(domain).ranges
                axes = tuple(e.Axis(part.first, part.last) for part in ranges)
                variables.append(whole := e.Variable(names.new("ruvz"), axes))
                added[whole.name] = e.Table(ranges, base) if ranges else base
                entry = e.Entry(whole, tuple(map(e.Index, domain.indices))) if axes else whole
                equations.append(Constraint(entry, "=", base, domain, span=expr.span))
                return replace(expr, base=entry)
            case e.Add() | e.Multiply() | e.Divide():
                return mapped(expr, lambda part: renamed(part, domain))
        return expr

    objective = renamed(start.model.objective, EVERYWHERE)
    if not equations:
        return start
    constraints = (*start.model.constraints, *equations)
    model = replace(
        start.model, objective=objective, constraints=constraints, variables=(*variables,)
    )
    return start._replace(model=model, added=added)


def is_residual(base: e.Expr) -> bool:
    is_scalar = not shape_of(base) and not isinstance(base, e.Norm)
    return is_scalar and has_variables(base) and any(type(x) is e.Feature for x in walk(base))
