"""One spelling for expressions that differ only in an order or a sign that does not matter."""

from __future__ import annotations

from collections.abc import Set

from qpdsl.algebra.indices import expr_at
from qpdsl.ir import expressions as e
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import PARTS, mapped


def spelling(expr: e.Expr, symmetric: Set[str] = frozenset()) -> str:
    """Equal spellings mean equal values. `symmetric` names matrices that equal their transposes."""

    def spelled(part: e.Expr) -> str:
        return spelling(part, symmetric)

    def unsigned(part: e.Expr) -> str:
        if not isinstance(part, e.Add):
            return spelled(part)
        opposite = e.Add(part.terms, tuple(-weight for weight in part.weights))
        return min(spelled(part), spelled(opposite))

    match expr:
        case e.Add(terms, weights):
            pairs = map("{!r}*{}".format, map(e.Number, weights), map(spelled, terms))
            return f"sum({' '.join(sorted(pairs))})"
        case e.Multiply(parts) | e.Call("max" | "min" | "delta", parts):
            name = expr.function if isinstance(expr, e.Call) else "product"
            return f"{name}({' '.join(sorted(map(spelled, parts)))})"
        case e.Dot(left, right) if len(shape_of(left)) == len(shape_of(right)) == 1:
            return f"inner({' '.join(sorted(map(spelled, (left, right))))})"
        case e.Entry(e.Parameter(name), subscripts) if name in symmetric:
            return f"{name}[{' '.join(sorted(map(spelled, subscripts)))}]"
        case e.Norm(argument, order):
            return f"norm{order}({unsigned(argument)})"
        case e.Call("abs", (argument,)):
            return f"abs({unsigned(argument)})"
        case e.Power(base, e.TWO):
            return f"square({unsigned(base)})"
        case e.Reduce(_, domain, _):
            depth = repr(expr).count("Reduce(")
            numbers = {name: e.Index(f"#{depth}.{k}") for k, name in enumerate(domain.indices)}
            expr = expr_at(expr, numbers)
    if type(expr) in PARTS:
        expr = mapped(expr, lambda child: e.Index(spelled(child)))
    return repr(expr).replace("\\", "").replace('"', "'")
