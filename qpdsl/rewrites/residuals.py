"""What is squared becomes a variable: ‖Ax − b‖² is ‖r‖², with r = Ax − b.

Lowered, this keeps A itself, where the statement's own P holds only a rounded A'A.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from qpdsl.ir import expressions as e
from qpdsl.ir.domains import counted, joined, relevant
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.walk import children, has_variables, mapped, replaced, substituted
from qpdsl.rewrites.auxiliaries import auxiliary
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.structure import contains, is_product

NOWHERE = (0, 0)
"""A place that none of the statement's constraints has, so that none takes a definition's rows."""


def has_residuals(expr: e.Expr) -> bool:
    return contains(expr, lambda node: residual_of(node) is not None)


def objective_in_residuals(model: Model) -> Rewritten:
    """The objective of a model without kinks. Its only constraints define the added variables."""
    state = Residuals(model)
    objective = state.changed(model.objective, EVERYWHERE)
    return state.joined_to(Rewritten(replace(model, objective=objective, constraints=()), {}))


def constraints_in_residuals(start: Rewritten, chosen: Iterable[Constraint]) -> Rewritten:
    state = Residuals(start.model)
    changed = {id(each): state.constraint(each) for each in chosen}
    constraints = tuple(changed.get(id(each), each) for each in start.model.constraints)
    return state.joined_to(start._replace(model=replace(start.model, constraints=constraints)))


class Residuals:
    """The variables and their definitions that have been added so far."""

    def __init__(self, model: Model) -> None:
        self.names = Names(model)
        self.stem = self.names.new()
        self.added: dict[e.Variable, e.Expr] = {}
        self.definitions: list[Constraint] = []

    def joined_to(self, start: Rewritten) -> Rewritten:
        variables = (*start.model.variables, *self.added)
        constraints = (*start.model.constraints, *self.definitions)
        return start._replace(
            model=replace(start.model, variables=variables, constraints=constraints),
            added={**start.added, **{whole.name: value for whole, value in self.added.items()}},
        )

    def constraint(self, old: Constraint) -> Constraint:
        domain, indices = counted(old.domain, self.names.new_index)
        left, right = (self.changed(substituted(x, indices), domain) for x in (old.left, old.right))
        return old._replace(left=left, right=right, domain=domain)

    def changed(self, expr: e.Expr, domain: e.Domain) -> e.Expr:
        if (residual := residual_of(expr)) is not None:
            entry = self.variable(residual, relevant(domain, residual))
            return replaced(expr, lambda node: entry if node == residual else None)
        match expr:
            case e.Reduce(_, own, body) if has_residuals(body):
                own, indices = counted(own, self.names.new_index)
                body = self.changed(substituted(body, indices), joined(domain, own))
                return replace(expr, domain=own, body=body)
            case e.Table(ranges):
                domain = joined(domain, e.Domain(ranges))
        return mapped(expr, lambda child: self.changed(child, domain))

    def variable(self, expr: e.Expr, domain: e.Domain) -> e.Expr:
        whole, entry, value, _ = auxiliary(f"{self.stem}{len(self.added) + 1}", expr, domain)
        self.added[whole] = value
        self.definitions.append(Constraint(entry, "=", expr, domain, span=NOWHERE))
        return entry


def residual_of(node: e.Expr) -> e.Expr | None:
    """The u of u², ‖u‖², u'u or u'Wu, unless it is only a variable."""
    if not is_product(node):
        return None
    if isinstance(node, e.Power):
        found = node.base.argument if isinstance(node.base, e.Norm) else node.base
    else:
        left, right = map(layers, filter(has_variables, children(node)))
        found = next((layer for layer in left if layer in right), e.ZERO)
    whole = found.base if isinstance(found, e.Entry) else found
    return None if isinstance(whole, e.Variable | e.Number) else found


def layers(factor: e.Expr) -> list[e.Expr]:
    """The factor, and what is left as each constant that multiplies it is taken off."""
    if isinstance(factor, e.Dot | e.Multiply | e.Divide | e.MatrixOp):
        return [factor, *layers(next(filter(has_variables, children(factor))))]
    return [factor]
