"""The start of the function: its arguments as arrays, then its sizes, checks and definitions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import length
from qpdsl.ir.model import Extent
from qpdsl.ir.rounding import DOUBLE_ROUNDING, decimal
from qpdsl.ir.walk import walk
from qpdsl.render.code.arrays import Arrays
from qpdsl.render.statement import expression_text
from qpdsl.symbolic.inputs import Inputs


def preamble(inputs: Inputs, assumptions: tuple[e.Expr, ...], arrays: Arrays) -> Iterator[str]:
    dialect, names = arrays.dialect, arrays.names

    def assign(name: str, value: str) -> str:
        return dialect.assignment([names(name)], value)

    def converted(name: str, value: str) -> str:
        return assign(name, dialect.spell("whole" if name in inputs.counts else "scalar", value))

    for each in inputs.required:
        name = names(each.name)
        if each.name in inputs.sides:
            sides = ", ".join(map(names, inputs.sides[each.name]))
            yield assign(each.name, dialect.spell("as rows", name, 2, sides))
        elif each.shape:
            yield assign(each.name, dialect.spell("as array", name, len(each.shape)))
        else:
            yield converted(each.name, name)
    yield from (converted(name, names(name)) for name in inputs.optional)

    unchecked = [each for each in inputs.required if needs_check(each, inputs)]
    known = {each.name for each in inputs.required} | inputs.optional.keys()

    def checks() -> Iterator[str]:
        """Each shape is checked as soon as its sizes are known, and so before the array is used."""
        for each in list(unchecked):
            sizes = [length(axis) for axis in each.shape]
            if all(node.name in known for node in walk(*sizes) if isinstance(node, e.Parameter)):
                unchecked.remove(each)
                wanted = ", ".join(arrays.integer(size).text for size in sizes)
                yield assign(each.name, dialect.spell("of shape", names(each.name), wanted))

    for name, source in inputs.derived.items():
        if isinstance(source, Extent):
            yield assign(name, measured(source, arrays))
        else:
            yield from checks()
            value = arrays.whole_array(source).text
            yield converted(name, value) if name in inputs.counts else assign(name, value)
        known.add(name)
    yield from checks()
    for constant in assumptions:
        message = (
            f"{expression_text(constant)} is negative, and these matrices hold only if it is not"
        )
        value = arrays.whole_array(with_allowance(constant)).text
        yield dialect.spell("require", value, dialect.quoted(message))


def with_allowance(constant: e.Expr) -> e.Expr:
    """Cn − 1 with a little less taken away, since rounding leaves n · (1/n) below 1."""
    if not isinstance(constant, e.Add) or max(constant.weights) < 0:
        return constant
    share = 1 - decimal(DOUBLE_ROUNDING)
    return replace(constant, weights=tuple(w if w > 0 else w * share for w in constant.weights))


def needs_check(array: e.Parameter, inputs: Inputs) -> bool:
    """Whether it has an axis whose size is not simply read from it."""
    sizes = (length(axis) for axis in array.shape)
    return any(
        not isinstance(size, e.Parameter) or inputs.derived.get(size.name) != Extent(array.name, k)
        for k, size in enumerate(sizes)
    )


def measured(extent: Extent, arrays: Arrays) -> str:
    dialect = arrays.dialect
    size = dialect.spell("size", arrays.names(extent.parameter), extent.axis + dialect.origin)
    if extent.offset:
        size += f" {'-' if extent.offset > 0 else '+'} {abs(extent.offset)}"
    return size if extent.stride == 1 else dialect.spell("whole", f"({size}) / {extent.stride}")
