"""Three ways to the optimum of a user's primal, the quickest that fits being taken.

Its dual goes to the kernel solver if it has that shape, and otherwise to the general solver. The
primal itself is solved where it needs no kernel, or where its dual is not a quadratic problem.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from qpdsl.algebra.expansion import normal_form
from qpdsl.api.dual import Dual
from qpdsl.api.problem import Problem
from qpdsl.api.result import Result
from qpdsl.diagnostics import QpdslError
from qpdsl.duality.recovery import Recovery
from qpdsl.evaluation.grid import Grid
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE, Constraint, Function, Model
from qpdsl.ir.walk import expressions_of, mapped, walk
from qpdsl.svm.box import Settings, patience
from qpdsl.svm.coefficients import Coefficients
from qpdsl.svm.cores import all_cores
from qpdsl.svm.definiteness import definite_across_blocks, definite_in_blocks
from qpdsl.svm.duals import Solution, solve_dual
from qpdsl.svm.errors import EstimatorError, InfeasibleError
from qpdsl.svm.explicit import MAX_VARIABLES
from qpdsl.svm.feature_space import is_implicit, summands
from qpdsl.svm.kernels import Floats, Samples
from qpdsl.svm.rules import Formula
from qpdsl.svm.shapes import DualShape, read_shape
from qpdsl.svm.written_kernels import samples_under

KERNEL_SOLVER, DUAL, PRIMAL = (
    "kernel solver",
    "general solver, on the dual",
    "general solver, on the primal",
)
REFINEMENTS, SLACK = 5, 4
"""How often the tolerance may be tightened, and by what factor it may be too loose."""
DUST = 1e-10
"""The share of the largest coefficient below which one from the general solver is 0."""
INNER = "#inner"


class Trained(NamedTuple):
    """As much of an optimum as a formula needs."""

    route: str
    values: dict[str, Any]
    coefficients: dict[str, Floats]
    """Of each variable in feature space, as Σ c_i φ(x_i)."""
    support: Any
    """Whether each sample takes part in it."""
    single: bool = False
    """Whether single precision proved enough for the kernel."""


def optimum_of(
    problem: Problem, formula: Formula, settings: Settings, solver: str | None
) -> Trained:
    """`solver` names a general solver, and then the kernel solver is not tried."""
    dual = None
    # What has no dual may still be solved, and solving names the cause if it cannot.
    with suppress(QpdslError):
        dual = problem.dual()
    if dual and not solver and (found := _by_kernel_solver(dual, formula, settings)):
        return found
    count = problem.model.values["x"].shape[0]
    if count > MAX_VARIABLES and _needs_gram(problem.model):
        raise EstimatorError(
            f"this machine needs its whole kernel matrix, and the limit for that is "
            f"{MAX_VARIABLES:,} samples, not {count:,}",
            hint="the kernel solver has no limit, and takes a dual with one kernel, bounds, and "
            "one or two constraints on sums, such as a bias b gives",
        )
    if dual and formula.spaces:
        result = dual.solve(solver)
        # Without an optimum, the primal tells the reason in the user's own names.
        if result.status == "optimal" and (found := _recovered(DUAL, result.recovery, formula)):
            return found
    return _by_primal(problem.solve(solver), formula, count)


def _needs_gram(model: Model) -> bool:
    """Whether the objective or a constraint has a kernel other than the linear one."""
    nodes = walk(*expressions_of(model))
    return any(
        is_implicit(x, model) or (type(x) is e.Apply and len(x.arguments) > 1) for x in nodes
    )


def _by_kernel_solver(dual: Dual, formula: Formula, settings: Settings) -> Trained | None:
    model = _with_inner_products(dual.model)
    if not (shape := read_shape(normal_form(model))):
        return None
    owners = {INNER: "x"} | {each.kernel: each.samples for each in formula.model.features.values()}
    if shape.kernel not in model.functions or owners.get(shape.kernel) != "x":
        return None
    samples = samples_under(shape.kernel, Scope(model), model.values["x"])
    if len(samples) != Scope(model).whole(shape.size):
        return None
    if not definite_in_blocks(samples):
        raise _indefinite(shape.kernel)
    small = len(samples) <= MAX_VARIABLES
    try:
        solution = _refined(shape, samples, settings)
    except InfeasibleError:
        raise InfeasibleError(
            "no point is feasible in the dual, so on this data the primal has no optimum",
            hint="some variable improves the objective for ever: check ν and the penalties",
        ) from None
    if not solution or (small and not solution.converged):
        return None
    used = solution.coefficients != 0
    if not definite_across_blocks(samples, np.flatnonzero(used), solution.coefficients[None, used]):
        raise _indefinite(shape.kernel)
    if not solution.converged:
        message = f"the solver stopped after {solution.steps:,} steps, short of its tolerance"
        warnings.warn(f"{message}: scale the data, or lower the penalty", ConvergenceWarning, 2)

    def multiplier(constraint: Constraint) -> float:
        position = next(k for k, x in enumerate(dual.model.constraints) if x is constraint)
        return solution.multipliers[constraint.label or position]

    try:
        recovery = Recovery(dual.derivation, solution.variables, multiplier)
        found = _recovered(KERNEL_SOLVER, recovery, formula)
    except KeyError:
        # f uses a slack, which is the multiplier of a bound. The kernel solver gives none of those.
        return None
    return found and found._replace(support=found.support | used, single=solution.single)


def _indefinite(kernel: str) -> EstimatorError:
    return EstimatorError(
        f"the kernel {kernel} is indefinite on these samples, so it has no feature map"
    )


def _with_inner_products(model: Model) -> Model:
    """x_i'x_j as a kernel, for a primal that is written in w'x_i."""
    arguments: list[e.Parameter] = []

    def changed(expr: e.Expr) -> e.Expr:
        match expr:
            case e.Dot(e.Entry(e.Parameter("x", (_, axis))) as u, e.Entry(e.Parameter("x")) as v):
                arguments[:] = e.Parameter("#u", (axis,)), e.Parameter("#v", (axis,))
                return e.Apply(INNER, (u, v))
            case e.Power(e.Norm(e.Entry(e.Parameter("x")) as u, "2"), e.TWO):
                return changed(e.Dot(u, u))
        return mapped(expr, changed)

    objective = changed(model.objective)
    if not arguments:
        return model
    functions = {**model.functions, INNER: Function(tuple(arguments), e.Dot(*arguments))}
    return replace(model, objective=objective, functions=functions)


def _refined(shape: DualShape, samples: Samples, settings: Settings) -> Solution | None:
    """The tolerance holds on the scale of w'φ(x_i), if that varies by less than 1.

    A ν-machine's margin shrinks as 1/n, and nothing but its optimum tells by how much.
    """
    scale = Coefficients(shape, {}, samples, None).number((shape.scale,))
    asked = settings.tolerance
    settings = settings._replace(max_steps=patience(len(samples)))
    with all_cores(samples.work(samples)) as cores:
        for _ in range(REFINEMENTS):
            solution = solve_dual(shape, {}, samples, settings, cores)
            if not (solution and solution.converged):
                break
            needed = asked * scale * np.ptp(solution.values)
            if settings.tolerance <= SLACK * needed:
                break
            settings = settings._replace(tolerance=needed or settings.tolerance * asked)
    return solution


def _recovered(route: str, recovery: Recovery, formula: Formula) -> Trained | None:
    """None if the dual gives some variable of feature space otherwise than as a sum of φ(x_i)."""
    count = formula.model.values["x"].shape[0]
    coefficients = {}
    for name in formula.expanded:
        match recovery.way.formulas.get(name):
            case [Constraint(e.Variable(_, (_,)), _, value, domain)] if domain == EVERYWHERE:
                if (found := _expansion(value, recovery, count)) is not None:
                    coefficients[name] = found
    if len(coefficients) < len(formula.expanded):
        return None
    return _trained(route, recovery.__getitem__, coefficients, formula, count)


def _expansion(vector: e.Expr, recovery: Recovery, count: int) -> Floats | None:
    total = np.zeros(count)
    for part, factors, domain in summands(vector):
        match part:
            case e.Feature(_, e.Entry(e.Parameter("x"), (subscript,))):
                points = Grid.of(domain, recovery.scope).shape
                samples, weights = (
                    np.broadcast_to(recovery.value_of(each, domain), points).ravel()
                    for each in (subscript, e.Multiply((e.ONE, *factors)))
                )
                total += np.bincount(samples.astype(int) - 1, weights, count)
            case _:
                return None
    return total


def _by_primal(result: Result, formula: Formula, count: int) -> Trained:
    """There φ(x_i) is row i of F, whose columns are orthogonal. So w = F'c for c = F (F'F)⁻¹ w."""
    if result.status != "optimal":
        raise EstimatorError(f"the machine cannot be trained on this data. {result.reason}")
    scope, coefficients = result.optimum.scope, {}
    for name in formula.expanded:
        factor = scope.factor(formula.spaces[name])
        squares = np.einsum("ij,ij->j", factor, factor)
        coefficients[name] = scope.value(name) / np.where(squares, squares, 1) @ factor.T
    return _trained(PRIMAL, scope.value, coefficients, formula, count)


def _trained(
    route: str,
    value: Callable[[str], Any],
    coefficients: Mapping[str, Floats],
    formula: Formula,
    count: int,
) -> Trained:
    support = np.zeros(count, bool)
    for each in coefficients.values():
        sizes = np.abs(each).reshape(-1, count).max(axis=0)
        support |= sizes > DUST * sizes.max()
    values = {name: value(name) for name in formula.variables}
    return Trained(route, values, dict(coefficients), support)
