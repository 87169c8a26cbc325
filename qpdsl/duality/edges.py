"""The x_ij of `(i, j) ∈ E` as one entry for each member of E, and none for the other pairs."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from qpdsl.duality.assumptions import Assumption, Assumptions
from qpdsl.ir import expressions as e
from qpdsl.ir.domains import counted, members_at
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import domain_bound_by, expressions_of, mapped, replaced, substituted, walk
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.rewritten import Rewritten


def with_edge_variables(start: Rewritten, assumptions: Assumptions) -> Rewritten:
    """For each variable that is used along the members of one set, and in no other way."""
    model = start.model
    matrices = [each for each in model.variables if len(each.shape) > 1]
    for variable, edges in product(matrices, sets_in(model) if matrices else ()):
        found = along(start, variable, edges)
        before, after = (variable in walk(*expressions_of(x.model)) for x in (start, found))
        if before and not after and assumptions.grant(Assumption(edges, "distinct")):
            start = found
    return start


def sets_in(model: Model) -> dict[e.Parameter, None]:
    domains = [*map(domain_bound_by, walk(*expressions_of(model)))]
    domains += (each.domain for each in model.constraints)
    members = (part for each in domains for part in each.ranges if isinstance(part, e.Member))
    return {part.among: None for part in members if isinstance(part.among, e.Parameter)}


def along(start: Rewritten, variable: e.Variable, edges: e.Parameter) -> Rewritten:
    """With the members of sets counted, and a new variable for x_{E_k1, E_k2}."""
    model, names = start.model, Names(start.model)
    flows = e.Variable(names.new("fuvz"), shape_of(edges)[:1])
    places = tuple(names.new_index() for _ in variable.shape)

    def subscripts(row: str) -> tuple[e.Expr, ...]:
        return tuple(members_at(e.Member(places, edges), row).values())

    def restated(node: e.Expr) -> e.Expr | None:
        match node:
            case e.Reduce(_, points, body):
                domain, indices = counted(points, names.new_index)
                body = replaced(substituted(body, indices), restated)
                return replace(node, domain=domain, body=body)
            case e.Entry(base, (e.Entry(_, (e.Index(row), _)), *_)) if base == variable:
                if node.subscripts == subscripts(row):
                    return e.Entry(flows, (e.Index(row),))
        return None

    def constraint(own: Constraint) -> Constraint:
        domain, indices = counted(own.domain, names.new_index)
        own = substituted(own, indices)._replace(domain=domain)
        return mapped(own, lambda side: replaced(side, restated))

    model = replace(
        model,
        objective=replaced(model.objective, restated),
        constraints=tuple(map(constraint, model.constraints)),
        variables=tuple(flows if each == variable else each for each in model.variables),
    )
    rows = e.Interval(names.new_index(), *flows.shape[0])
    ends = subscripts(rows.name)
    here = (e.Condition(end, "=", e.Index(place)) for end, place in zip(ends, places, strict=True))
    entry = e.Reduce("sum", e.Domain((rows,), (*here,)), e.Entry(flows, (e.Index(rows.name),)))
    grid = (e.Interval(place, *axis) for place, axis in zip(places, variable.shape, strict=True))
    return start._replace(
        model=model,
        added={**start.added, flows.name: e.Table((rows,), e.Entry(variable, ends))},
        ways_back=((variable.name, e.Table(tuple(grid), entry)), *start.ways_back),
    )
