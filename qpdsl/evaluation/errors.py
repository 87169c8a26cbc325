"""The ways in which an expression can fail to have a value."""

from __future__ import annotations

from qpdsl.diagnostics import QpdslError, Span


class MissingValueError(QpdslError):
    """A symbol that has no value was needed."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has no value")
        self.name = name


class InexactError(Exception):
    """Exact values were asked for, and one is not a fraction of moderate length."""


class UndefinedError(ArithmeticError):
    """An operation without a value. The evaluator adds the place."""


def blamed(error: QpdslError | ArithmeticError, span: Span | None) -> QpdslError:
    """The error for the user, at this place in the text unless it has one of its own."""
    if isinstance(error, QpdslError):
        error.span = error.span or span
        return error
    if isinstance(error, UndefinedError):
        message = str(error)
    elif isinstance(error, ZeroDivisionError):
        message = "this divides by zero"
    elif isinstance(error, OverflowError) or "overflow" in str(error):
        message = "this is too large for a double, whose limit is 1.8e308"
    else:
        message = "this has no finite value"
    return QpdslError(message, span)
