"""What each kink is called, which way it bends, and the pieces that it is the extreme of."""

from __future__ import annotations

from collections import defaultdict

from qpdsl.diagnostics import NonconvexError
from qpdsl.ir import expressions as e
from qpdsl.ir.building import product, scaled, summed, total
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.walk import span_of
from qpdsl.rewrites.signs import Sign
from qpdsl.rewrites.structure import Part, contains, is_kinked, is_product, parts

NOUNS = {"abs": "absolute value", "sqrt": "square root", "max": "maximum", "min": "minimum"}


def kind_of(kink: e.Expr) -> str:
    if isinstance(kink, e.Call):
        return kink.function
    return kink.reduction if isinstance(kink, e.Total | e.Reduce) else "norm"


def bends(kink: e.Expr) -> tuple[int, ...]:
    """1 if it can be convex, −1 if concave. The root of a quadratic may be either."""
    match kink:
        case e.Call("sqrt", (argument,)):
            return (1, -1) if contains(argument, is_product) else (-1,)
    return (-1,) if kind_of(kink) == "min" else (1,)


def is_size(kink: e.Expr) -> bool:
    """Whether the kink depends only on the sizes of its argument's entries."""
    return isinstance(kink, e.Norm) or kind_of(kink) == "abs"


def pieces(kink: e.Expr) -> tuple[list[e.Expr], e.Domain]:
    """The expressions whose greatest or least the kink is, and the indices that they run over."""
    match kink:
        case e.Call("abs", (argument,)) | e.Norm(argument, "inf"):
            return [argument, scaled(argument, -1)], EVERYWHERE
        case e.Call(_, arguments):
            return list(arguments), EVERYWHERE
        case e.Reduce("max" | "min", points, body):
            return [body], points
        case e.Total("max" | "min", argument):
            return [argument], EVERYWHERE
    return [kink], EVERYWHERE


def collected(expr: e.Expr) -> e.Expr:
    """The expression with like kinks added up, so that `2|x| − |x|` is judged as `|x|`."""
    groups: dict[tuple[e.Domain, e.Expr], list[Part]] = defaultdict(list)
    for part in parts(expr):
        groups[part.domain, part.core].append(part)
    if not any(len(group) > 1 and is_kinked(core) for (_, core), group in groups.items()):
        return expr
    return total(
        summed(domain, product((total(part.coefficient for part in group), core)))
        for (domain, core), group in groups.items()
    )


def misplaced(node: e.Expr, direction: Sign, equality: bool) -> NonconvexError:
    noun = "square" if isinstance(node, e.Power) else NOUNS.get(kind_of(node), "norm")
    if equality:
        message, hint = f"an equality with this {noun} in it is not convex", None
    elif direction is None:
        message = f"this {noun} has coefficients of both signs, so the problem is not convex"
        hint = None
    else:
        bend, goal, side = ("convex", "minimised", "above")
        if direction > 0:
            bend, goal, side = ("concave", "maximised", "below")
        message = f"this {noun} makes the problem nonconvex"
        hint = f"it is {bend}, so it can only be {goal} or bounded from {side}"
    return NonconvexError(message, span_of(node), hint)
