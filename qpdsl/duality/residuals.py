"""‖Xw − y‖² as ‖r‖², with r = Xw − y, so that w and r can each be solved for entry by entry."""

from __future__ import annotations

from dataclasses import replace

from qpdsl.ir import expressions as e
from qpdsl.ir.domains import joined
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import has_variables, mapped, replaced, span_of, walk
from qpdsl.rewrites.auxiliaries import auxiliary
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.structure import is_kinked, is_nonlinear, parts, squared_in


def with_residuals(start: Rewritten, primal: Model, wanted: bool | None) -> Rewritten:
    """A residual with a feature map always gets its variable, since φ has no matrix."""
    wanted = is_regularised(primal) if wanted is None else wanted
    if not wanted and not primal.features:
        return start
    names, added = Names(start.model), dict(start.added)
    variables, equations = list(start.model.variables), list[Constraint]()

    def renamed(expr: e.Expr, domain: e.Domain) -> e.Expr:
        residual = None if shape_of(expr) else squared_in(expr)
        countable = all(isinstance(part, e.Interval) for part in domain.ranges)
        if residual and countable and mixes(residual) and (wanted or has_features(residual)):
            variable, entry, value, _ = auxiliary(names.new("ruvz"), residual, domain)
            variables.append(variable)
            added[variable.name] = value
            equations.append(Constraint(entry, "=", residual, domain, span=span_of(expr)))
            return replaced(expr, lambda node: entry if node == residual else None)
        match expr:
            case e.Reduce("sum", points, body):
                return replace(expr, body=renamed(body, joined(domain, points)))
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


def is_regularised(primal: Model) -> bool:
    """Whether the objective has a penalty such as ‖w‖₁ or ‖w‖², and no form such as w'Σw."""
    curved = (part.core for part in parts(primal.objective) if is_nonlinear(part.core))
    squares = [squared_in(core) if not is_kinked(core) else e.ZERO for core in curved]
    return all(squares) and not all(mixes(each) for each in squares if each)


def mixes(residual: e.Expr) -> bool:
    """Whether it ties entries of one variable together, as w'x_i and u_{i+1} − u_i do."""
    nodes = [node for node in walk(residual) if has_variables(node)]
    entries = {node for node in nodes if isinstance(node, e.Entry)}
    shifted = len({each.base for each in entries}) < len(entries)
    return shifted or any(isinstance(node, e.Dot | e.Reduce | e.Total) for node in nodes)


def has_features(expr: e.Expr) -> bool:
    return any(isinstance(node, e.Feature) for node in walk(expr))
