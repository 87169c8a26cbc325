"""Random data on which to judge a dual: for what has no value, and in place of what has one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.data import Datum, Given
from qpdsl.ir.model import Model
from qpdsl.ir.walk import expressions_of, has_variables, walk
from qpdsl.verification.trials import like, shuffled, structural_names

SIZES = (9, 4, 6, 5, 7)
"""All different, so that a transposed matrix or a wrong limit shows."""


def invented(model: Model, random: np.random.Generator, attempt: int) -> dict[str, Any]:
    """Values for what has none. Attempts differ in sizes and signs, since some will not fit."""
    missing = [each for each in model.parameters if each.name not in model.values]
    counts, tested = structural_names(model)
    for each in missing:
        if each.shape and each.name in counts:
            hint = f"give {each.name}; the rest can still be left to chance"
            raise QpdslError(f"{each.name} holds subscripts, and cannot be made up", hint=hint)
    names = [*model.sizes, *(each.name for each in missing if each.name in counts)]
    unsized = [name for name in dict.fromkeys(names) if name not in model.values]
    order = random.permutation(SIZES).tolist() if attempt % 3 else SIZES
    sizes = {name: Fraction(size) for name, size in zip(unsized, cycle(order), strict=False)}
    scope = Scope(replace(model, values={**model.values, **sizes}))
    labels = tested | ({"y"} & set(multiplying(model)))
    data: dict[str, Any] = {name: size for name, size in sizes.items() if not model.sizes.get(name)}
    for each in missing:
        if each.name not in sizes:
            lengths = scope.lengths(each.shape)
            data[each.name] = drawn(each, lengths, each.name in labels, attempt, random)
    for degree, name in enumerate(undefined_kernels(model), 2):
        data[name] = f"{name}(u, v) = (u'v/2 + 1)^{degree}"
    return data


def varied(
    model: Model, data: Mapping[str, Given], random: np.random.Generator
) -> dict[str, Datum]:
    """Data like the given. Half of the scalars move far, since a bound may be far from reached."""
    counts, tested = structural_names(model)

    def other(name: str, values: Any) -> Any:
        if name in tested:
            return shuffled(values, random)
        if np.ndim(values):
            return like(values, random)
        return values * Fraction(2) ** int(random.integers(2) * random.integers(-10, 4))

    return {
        name: datum._replace(values=other(name, datum.values))
        for name, datum in data.items()
        if isinstance(datum, Datum) and name not in counts
    }


def drawn(
    symbol: e.Parameter,
    lengths: tuple[int, ...],
    is_label: bool,
    attempt: int,
    random: np.random.Generator,
) -> Any:
    if not lengths:
        return round(random.uniform(0.3, 0.8), 3)
    if len(lengths) == 1 and is_label:
        return random.permutation(np.resize([1.0, -1.0], lengths))
    if len(lengths) == 2 and symbol.shape[0] == symbol.shape[1]:
        factor = random.standard_normal((lengths[0], lengths[0] + 2))
        return factor @ factor.T / lengths[0]
    if len(lengths) == 1 and attempt % 2 == 0:
        positive = random.uniform(0.3, 1.3, lengths)
        # Supplies and demands must have one total.
        return positive / positive.sum() if attempt % 4 else positive
    return random.standard_normal(lengths)


def multiplying(model: Model) -> Iterator[str]:
    """The parameters that stand as factors of variables, as the labels of a classifier do."""
    for node in walk(*expressions_of(model)):
        if isinstance(node, e.Multiply | e.Dot) and has_variables(node):
            for factor in node.factors if isinstance(node, e.Multiply) else (node.left,):
                match factor:
                    case e.Entry(e.Parameter(name)) | e.MatrixOp("diag", e.Parameter(name)):
                        yield name


def undefined_kernels(model: Model) -> list[str]:
    applied = (x.function for x in walk(*expressions_of(model)) if isinstance(x, e.Apply))
    names = dict.fromkeys([*applied, *(each.kernel for each in model.features.values())])
    known = {*model.functions, *model.values, *(each.name for each in model.parameters)}
    return [name for name in names if name not in known]
