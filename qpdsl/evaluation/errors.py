"""The ways in which an expression can fail to have a value."""

from __future__ import annotations

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.expressions import Expr
from qpdsl.ir.walk import span_of


class MissingValueError(QpdslError):
    """A symbol that has no value was needed."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has no value")
        self.name = name


class InexactError(Exception):
    """Exact values were asked for, and one is not a fraction of moderate length."""


class UndefinedError(ArithmeticError):
    """An operation without a value. The evaluator adds the place."""


def placed(error: ArithmeticError, expr: Expr) -> QpdslError:
    if isinstance(error, UndefinedError):
        message = str(error)
    elif isinstance(error, ZeroDivisionError):
        message = "this divides by zero"
    elif isinstance(error, OverflowError) or "overflow" in str(error):
        message = "this is too large for a double, whose limit is 1.8e308"
    else:
        message = "this has no finite value"
    return QpdslError(message, span_of(expr))
