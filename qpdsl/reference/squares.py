"""A scalar that appears only as R², as the one non-negative variable `R^2`."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.walk import children, mapped, mapped_model, walk


def held_nonnegative(constraint: Constraint) -> e.Variable | None:
    match constraint[:3]:
        case (e.Variable() as variable, ">=", e.ZERO) | (e.ZERO, "<=", e.Variable() as variable):
            return variable
    return None


def scalars(exprs: Iterable[e.Expr]) -> set[e.Variable]:
    return {node for node in walk(*exprs) if isinstance(node, e.Variable) and not node.shape}


def named(node: e.Expr, roots: Collection[e.Variable]) -> e.Expr:
    match node:
        case e.Power(e.Variable(name) as root) if root in roots:
            return e.Variable(f"{name}^2")
        case e.Multiply((e.Variable(name) as root, other)) if root in roots and other == root:
            return e.Variable(f"{name}^2")
        case e.Call("sqrt"):  # A root is convex in R, and concave in R².
            return node
    return mapped(node, lambda child: named(child, roots))


def with_squares_named(model: Model) -> Model:
    """Renames each scalar that is only squared, if a constraint or a kink holds it."""
    sides = [x for each in model.constraints if not held_nonnegative(each) for x in children(each)]
    kinks = [
        node
        for node in walk(model.objective)
        if isinstance(node, e.Call) or getattr(node, "reduction", "sum") != "sum"
    ]
    held = scalars([*sides, *kinks])
    roots = held - scalars(named(expr, held) for expr in (model.objective, *sides))
    if not roots:
        return model
    squares = {x: e.Variable(f"{x.name}^2") for x in model.variables if x in roots}
    kept = tuple(each for each in model.constraints if held_nonnegative(each) not in roots)
    model = mapped_model(replace(model, constraints=kept), lambda expr: named(expr, roots))
    signs = (Constraint(square, ">=", e.ZERO) for square in squares.values())
    return replace(
        model,
        constraints=(*model.constraints, *signs),
        variables=tuple(squares.get(variable, variable) for variable in model.variables),
    )
