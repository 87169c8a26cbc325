"""Only what is at most quadratic, or a norm, a root or a maximum of such, is let through."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir.walk import PARTS, children, has_variables, span_of, walk

PIECEWISE = ("abs", "max", "min")


class NotQuadraticError(QpdslError):
    def __init__(self, message: str, node: e.Expr, hint: str | None = None) -> None:
        super().__init__(message, span_of(node), hint)
        self.variables = list(
            dict.fromkeys(n.name for n in walk(node) if isinstance(n, e.Variable))
        )
        self.is_power = isinstance(node, e.Power)


def degree(expr: e.Expr) -> int:
    kind = type(expr)
    if kind not in PARTS:
        return int(kind is e.Variable)
    if isinstance(expr, e.Add):
        return max(1 if type(term) is e.Variable else degree(term) for term in expr.terms)
    degrees = [degree(child) for child in children(expr)]
    found = max(degrees, default=0)
    match expr:
        case _ if not found:
            return 0
        case e.Multiply() | e.Dot() | e.Outer():
            found = sum(degrees)
        case e.Divide() | e.MatrixOp("inverse") if degrees[-1]:
            hint = "multiply through by it, if its sign is known"
            raise NotQuadraticError("this divides by a variable", expr, hint)
        case e.Power(_, exponent):
            if exponent != e.TWO:
                raise beyond_square(expr, exponent)
            found *= 2
        case e.Call("sqrt"):
            found = 1
        case e.Call(function) if function not in PIECEWISE:
            message = f"{function} of a variable is neither linear nor quadratic"
            raise NotQuadraticError(message, expr)
    if found > 2:
        raise NotQuadraticError(f"this has degree {found}, and the most allowed is 2", expr)
    return found


def beyond_square(power: e.Power, exponent: e.Expr) -> NotQuadraticError:
    if has_variables(exponent):
        return NotQuadraticError("an exponent cannot hold a variable", power)
    if not isinstance(exponent, e.Number):
        return NotQuadraticError("the exponent of a variable must be a fixed number", power)
    if exponent.value < 0:
        return NotQuadraticError("this divides by a variable", power)
    found = exponent.value * degree(power.base)
    message = f"this has degree {found}, and the most allowed is 2"
    if found <= 2:
        message = f"the power {exponent.value} of a variable is neither linear nor quadratic"
    return NotQuadraticError(message, power)


def plain_power(power: e.Power, number: Callable[[e.Expr], Fraction | None]) -> e.Expr:
    """A power of variables with its exponent worked out: x^1 is x, and x^(1/2) is √x."""
    if power.exponent == e.TWO or not has_variables(power.base) or has_variables(power.exponent):
        return power
    value = number(power.exponent)
    if value == Fraction(1, 2):
        return e.Call("sqrt", (power.base,), span=power.span)
    if value == 1:
        return power.base
    return power if value is None else e.Power(power.base, e.Number(value), span=power.span)
