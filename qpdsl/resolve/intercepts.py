"""The b of `‖Xw + b − y‖²`. By its place it is a vector, and as one it would absorb the rest."""

from __future__ import annotations

from collections.abc import Iterable

from qpdsl.diagnostics import QpdslError, UndeclaredError
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.walk import children, expressions_of, free_indices, has_variables, sides_of, walk


def intercepts(model: Model, among: Iterable[e.Variable]) -> dict[e.Variable, e.Add]:
    """The vectors that stand only as a term of one sum, beside other variables, and that sum.

    One in an equality is left out, since that is how a residual is given a name. So is the b of
    `W x_i + b − y_i`, which serves every i and cannot absorb them all.
    """
    holders: dict[e.Expr, set[e.Expr]] = {each: set() for each in among if len(each.shape) == 1}
    if not holders:
        return {}
    roots = expressions_of(model)
    for node in (*walk(*roots), e.Array(tuple(roots), ())):
        for child in children(node):
            if type(child) is e.Variable and child in holders:
                holders[child].add(node)
    equalities = sides_of(each for each in model.constraints if each.relation == "=")
    named, found = {each for each in walk(*equalities) if type(each) is e.Variable}, {}
    for variable, nodes in holders.items():
        match variable, [*nodes]:
            case e.Variable() as vector, [e.Add(terms) as total] if vector not in named:
                if sum(map(has_variables, terms)) > 1 and not free_indices(total):
                    found[vector] = total
    return found


def refuse_intercepts(model: Model, among: Iterable[e.Variable], *, is_declared: bool) -> None:
    """Unless the variables are named, one may also be data that is yet to come."""
    found = intercepts(model, among)
    for total in found.values():
        name = next(each.name for each in reversed(total.terms) if each in found)
        hint = f"write {name} ∈ R for one number in every entry, or {name} ∈ R^n for a vector"
        raise (QpdslError if is_declared else UndeclaredError)(
            f"{name} may be one number or a vector, and nothing else in the problem tells",
            total.span,
            hint if is_declared else f"if {name} is data, give it a value; else {hint}",
        )
