"""Random data like a problem's own, and the matrices that a user's function builds from data."""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import scipy.sparse as sp

from qpdsl.diagnostics import QpdslError
from qpdsl.evaluation.features import gram_matrix
from qpdsl.evaluation.scope import Scope
from qpdsl.formats.data import as_datum
from qpdsl.ir import expressions as e
from qpdsl.ir.data import Datum, Given
from qpdsl.ir.model import FeatureMap, Model
from qpdsl.ir.standard_form import Vector
from qpdsl.ir.walk import children, expressions_of, walk
from qpdsl.verification.hand import Hand, hand_from
from qpdsl.verification.interception import Call, listening


class Called(BaseException):
    """Stops a function at its call of the solver. `except Exception` does not catch it."""


def gram_matrices(function: Callable[..., Any], model: Model) -> dict[str, Any]:
    """For each kernel that the function takes by name, its values at the samples."""
    samples: dict[str, set[Any]] = defaultdict(set)
    for node in walk(*expressions_of(model)):
        if isinstance(node, e.Apply) and len(node.arguments) == 2:
            samples[node.function] |= {rows_of(argument) for argument in node.arguments}
    taken = inspect.signature(function).parameters.keys() & model.functions.keys()
    return {
        kernel: np.array(gram_matrix(FeatureMap(kernel, rows, linear=False), Scope(model)))
        for kernel in taken
        if len(samples[kernel]) == 1 and (rows := samples[kernel].pop())
    }


def rows_of(argument: e.Expr) -> str | None:
    match argument:
        case e.Entry(e.Parameter(name), (_,)):
            return name
    return None


def drawn(
    function: Callable[..., Any],
    model: Model,
    data: Mapping[str, Given],
    random: np.random.Generator,
) -> dict[str, Datum]:
    """New values for the data that reach the function. It may have any others built in."""
    reached = set(parameters_of(function, model).values())
    for name, definition in reversed(list(model.definitions.items())):
        reached |= names_in(definition) if name in reached else set()
    counts, tested = structural_names(model)
    return {
        name: datum._replace(values=(shuffled if name in tested else like)(datum.values, random))
        for name, datum in data.items()
        if name in reached - counts and isinstance(datum, Datum)
    }


def shuffled(value: Any, random: np.random.Generator) -> Any:
    return random.permutation(value) if np.ndim(value) == 1 else value


def like(value: Any, random: np.random.Generator) -> Any:
    """Other numbers with the same shape and signs, or the same labels in another order.

    What the statement does not demand is not kept. A Gram matrix stays one, for instance, but not
    one with a unit diagonal.
    """
    if sp.issparse(value):
        scales = [sp.diags_array(stretch(size, random)) for size in value.shape]
        symmetric = value.shape[0] == value.shape[1] and not (value != value.T).nnz
        return sp.csr_array(scales[0] @ value @ scales[0 if symmetric else 1])
    array = np.asarray(value, dtype=float)
    if array.ndim == 0:
        return as_datum("", float(f"{array * stretch((), random):.3g}")).values
    if not np.isfinite(array).all():
        return array * stretch(array.shape, random)
    if array.ndim == 1 and set(array.tolist()) in ({-1, 1}, {0, 1}):
        return random.permutation(array)
    if (
        array.ndim == 2
        and len(array) > 1
        and array.shape == array.T.shape
        and np.allclose(array, array.T)
    ):
        sizes, factor = stretch(len(array), random), random.standard_normal((len(array), 3))
        extra = factor @ factor.T * np.abs(array.diagonal()).mean() / 3
        return (array + array.T + extra) * np.outer(sizes, sizes) / 2
    if array.min() >= 0 or array.max() <= 0:
        return array * stretch(array.shape, random)
    return array.mean() + array.std() * random.standard_normal(array.shape)


def stretch(shape: Any, random: np.random.Generator) -> Vector:
    return 2 ** random.uniform(-1, 1, shape)


def built(function: Callable[..., Any], model: Model) -> Hand:
    """What the function returns, or else what it first hands to cvxopt."""

    def stop(call: Call) -> None:
        raise Called(call)

    scope, (counts, _) = Scope(model), structural_names(model)
    wanted = parameters_of(function, model).items()
    arguments = {name: argument(scope.value(key), key in counts) for name, key in wanted}
    try:
        with listening(stop):
            return hand_from(function(**arguments))
    except Called as called:
        return hand_from(called.args[0])


def parameters_of(function: Callable[..., Any], model: Model) -> dict[str, str]:
    """For each keyword that the function takes, the parameter, size or definition that it gets."""
    known = [*model.values, *model.definitions]
    wanted: dict[str, str] = {}
    for name, taken in inspect.signature(function).parameters.items():
        key = "lambda" if name == "lambda_" else name
        required = taken.default is taken.empty and taken.kind is not taken.VAR_POSITIONAL
        if key == "X" and required and key not in known:
            key = "x"  # scikit-learn's name for the samples
        if taken.kind is taken.VAR_KEYWORD:
            wanted |= {p.name: p.name for p in model.parameters if p.name not in wanted.values()}
        elif key in known:
            wanted[name] = key
        elif required:
            hint = f"it has {', '.join(known) or 'no parameters'}"
            raise QpdslError(f"the function takes {name}, which the statement lacks", hint=hint)
    return wanted


def structural_names(model: Model) -> tuple[set[str], set[str]]:
    """The parameters that count (sizes, ranges, subscripts, powers), and those in conditions."""
    domains = [constraint.domain for constraint in model.constraints]
    counts = [end for variable in model.variables for axis in variable.shape for end in axis]
    for node in walk(*expressions_of(model)):
        match node:
            case e.Reduce():
                domains.append(node.domain)
            case e.Table():
                domains.append(e.Domain(node.ranges))
            case e.Entry():
                counts += node.subscripts
            case e.Power(exponent=e.Parameter() as exponent):
                counts.append(exponent)
    counts += [end for domain in domains for end in children(e.Domain(domain.ranges))]
    tests = [side for domain in domains for side in children(e.Domain((), domain.conditions))]
    return names_in(*counts) | set(model.sizes), names_in(*tests)


def names_in(*expressions: e.Expr) -> set[str]:
    return {node.name for node in walk(*expressions) if isinstance(node, e.Parameter)}


def argument(value: Any, counts: bool) -> Any:
    """A copy in Python's or NumPy's own types. Whole numbers that count are integers."""
    if isinstance(value, Fraction | float):
        return int(value) if counts and value == int(value) else float(value)
    whole = counts and isinstance(value, np.ndarray) and not (value % 1).any()
    return value.astype(int if whole else value.dtype)
