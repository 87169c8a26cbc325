"""How large and how deep a model is with its definitions put in. Later stages recurse over it."""

from __future__ import annotations

from typing import NamedTuple

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.walk import PARTS, children, expressions_of, span_of
from qpdsl.resolve.drafts import is_written_out

MAX_LEVELS = 120
"""Operations within one another. A pass may take seven of Python's 1,000 frames for each."""
MAX_APPLIED = 100_000
"""The symbols and operations that one use of a function comes to, with those that it uses."""


class Bulk(NamedTuple):
    levels: int
    parts: int


def refuse_bulk(model: Model) -> None:
    known: dict[str, Bulk] = {}

    def measured(expr: e.Expr, level: int, span: Span | None) -> Bulk:
        if level > MAX_LEVELS:
            raise too_deep(span)
        span = span_of(expr) or span
        if is_written_out(expr):
            return Bulk(1, 1)
        inner = [each for each in children(expr) if type(each) in PARTS or is_defined(each)]
        bulks = [measured(each, level + 1, span) for each in inner]
        if isinstance(expr, e.Apply) and expr.function in model.functions:
            bulks.append(named(expr.function, model.functions[expr.function].body, level, span))
            if bulks[-1].parts > MAX_APPLIED:
                message = f"written out, {expr.function} has more than {MAX_APPLIED:,} parts"
                raise QpdslError(message, span, "work out its values, and give them as data")
        elif isinstance(expr, e.Parameter) and is_defined(expr):
            # A constant is worked out once, however often it is used.
            bulks.append(
                Bulk(named(expr.name, model.definitions[expr.name], level, span).levels, 0)
            )
        levels = 1 + max((each.levels for each in bulks), default=0)
        if level + levels > MAX_LEVELS:
            raise too_deep(span)
        return Bulk(levels, 1 + sum(each.parts for each in bulks))

    def is_defined(expr: e.Expr) -> bool:
        return type(expr) is e.Parameter and expr.name in model.definitions

    def named(name: str, body: e.Expr, level: int, span: Span | None) -> Bulk:
        if name not in known:
            known[name] = measured(body, level + 1, span)
        return known[name]

    kernels = [e.Apply(each.kernel, ()) for each in model.features.values()]
    for expr in (*expressions_of(model), *kernels, *(each.body for each in model.outputs.values())):
        if type(expr) in PARTS or is_defined(expr):
            measured(expr, 0, model.span)


def too_deep(span: Span | None) -> QpdslError:
    message = f"with any definitions put in, operations are nested more than {MAX_LEVELS} deep"
    return QpdslError(message, span, "work out the inner parts, and give them as data")
