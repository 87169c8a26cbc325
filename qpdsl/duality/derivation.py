"""The Lagrange dual of a model, by the steps of a textbook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from qpdsl.algebra.expansion import normal_form
from qpdsl.algebra.indices import parts_of
from qpdsl.diagnostics import NonconvexError, QpdslError
from qpdsl.duality.assumptions import Assumption, Assumptions, strongest
from qpdsl.duality.choices import TEXTBOOK, Choices
from qpdsl.duality.constraints import (
    Vanishing,
    arranged,
    droppable,
    is_for_other_labels,
    vanishing,
    without_idle,
)
from qpdsl.duality.elimination import Minimum, minimum
from qpdsl.duality.lagrangian import Multiplier, multipliers_of
from qpdsl.duality.objective import objective_of
from qpdsl.duality.preparation import prepared
from qpdsl.duality.requirements import (
    require_convex,
    require_finite,
    require_rewrites,
    require_values,
    starts_at_one,
)
from qpdsl.duality.simplification import Simplifier
from qpdsl.ir import expressions as e
from qpdsl.ir.data import Labels
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.normal_form import NormalForm
from qpdsl.ir.walk import children, walk
from qpdsl.rewrites.rewritten import Rewritten


@dataclass(frozen=True, eq=False)
class Derivation:
    primal: Model
    rewritten: Rewritten
    form: NormalForm
    """Of the rewritten primal."""
    choices: Choices
    multipliers: tuple[Multiplier, ...]
    least: Minimum
    conditions: tuple[Vanishing, ...]
    """What became of the derivatives of `least.vanishing`."""

    assumptions: tuple[Assumption, ...]
    model: Model
    """The dual."""

    def simplifier(self) -> Simplifier:
        """A new one, so that later work adds nothing to what the dual assumes."""
        return Simplifier(self.form, self.multipliers, self.choices.definite)


def derive(primal: Model, choices: Choices = TEXTBOOK) -> Derivation:
    try:
        return by_steps(primal, choices)
    except NonconvexError:
        if choices.residuals is not None:
            raise
    # ‖Xw − y‖² − ‖w‖² may be convex in w, though it is not in r and w.
    return by_steps(primal, choices._replace(residuals=False))


def by_steps(primal: Model, choices: Choices) -> Derivation:
    at_first = Assumptions(primal)
    rewritten = prepared(primal, choices, at_first)
    form = normal_form(rewritten.model)
    require_values(form)
    multipliers = multipliers_of(form)
    simplify = Simplifier(form, multipliers, choices.definite)
    require_rewrites(rewritten, simplify)

    lagrangian = simplify([*form.objective, *(term for each in multipliers for term in each.terms)])
    least = minimum(lagrangian, simplify, choices.solving)
    require_convex(least, simplify)

    spare = droppable(multipliers, least) if choices.dropping else set()
    signed = {each.variable.name for each in multipliers if each.signed}
    least = least._replace(solved=tuple(without_idle(x, spare, signed) for x in least.solved))
    cases = (case for case in least.vanishing if not is_for_other_labels(case, simplify))
    conditions = tuple(vanishing(case, spare, simplify) for case in cases)
    objective = objective_of(least, simplify)

    if not (dual := assembled(objective, conditions, multipliers, simplify)):
        if choices.solving or choices.dropping:
            # Everything has been worked out, and a problem needs a variable.
            return by_steps(primal, choices._replace(solving=False, dropping=False))
        raise QpdslError("the dual has no variables", hint="a linear problem needs a constraint")
    require_finite(dual)
    made = at_first.made | simplify.assumptions.made
    assumptions = (*strongest(made), *starts_at_one(primal, dual))
    steps = choices, multipliers, least, conditions, assumptions
    return Derivation(primal, rewritten, form, *steps, dual)


def assembled(
    objective: e.Expr,
    conditions: Sequence[Vanishing],
    multipliers: Sequence[Multiplier],
    simplify: Simplifier,
) -> Model | None:
    """The dual in the variables that it still uses, or None if it uses none."""
    primal = simplify.model
    sides = (side for each in conditions if each.constraint for side in children(each.constraint))
    used = {node for node in walk(objective, *sides) if isinstance(node, e.Variable)}
    if not used:
        return None
    kept = sorted((x for x in multipliers if x.variable in used), key=lambda x: x.position)
    constraints = arranged(conditions, [x for x in kept if x.signed], simplify)
    staying = (each for each in primal.variables if each in used)
    variables = [*staying, *dict.fromkeys(each.variable for each in kept)]
    dual = dual_model(primal, objective, tuple(constraints), variables)
    return replace(dual, labels={**dual.labels, **dict(labels_of(kept, primal))})


def dual_model(
    primal: Model,
    objective: e.Expr,
    constraints: tuple[Constraint, ...],
    variables: Sequence[e.Variable],
) -> Model:
    """The primal's data and definitions, as far as the dual uses them."""
    waiting = [objective, *(part for each in constraints for part in children(each))]
    used: set[str] = set()

    def use(name: str) -> None:
        if name not in used:
            used.add(name)
            if name in primal.definitions:
                waiting.append(primal.definitions[name])
            if name in primal.functions:
                waiting.append(primal.functions[name].body)
            if extent := primal.sizes.get(name):
                use(extent.parameter)
            for each in primal.features.get(name, ())[:2]:
                use(str(each))

    while waiting:
        for node in walk(waiting.pop()):
            if isinstance(node, e.Variable | e.Parameter | e.Feature):
                waiting += (end for axis in node.shape for end in axis)
                use(node.name)
            elif isinstance(node, e.Apply):
                use(node.function)
    return replace(
        primal,
        sense="max" if primal.sense == "min" else "min",
        objective=objective,
        constraints=constraints,
        variables=tuple(variables),
        parameters=tuple(each for each in primal.parameters if each.name in used),
        sizes={name: extent for name, extent in primal.sizes.items() if name in used},
        definitions={name: body for name, body in primal.definitions.items() if name in used},
        functions={name: body for name, body in primal.functions.items() if name in used},
        features={name: each for name, each in primal.features.items() if name in used},
        outputs={},
        label=None,
        span=None,
    )


def labels_of(multipliers: Iterable[Multiplier], model: Model) -> Iterator[tuple[str, Labels]]:
    """An axis of a multiplier has the labels of what its constraint takes along that index."""
    for each in multipliers if model.labels else ():
        found = {
            (subscript, axis): labels
            for term in each.polynomial
            for entry in parts_of(term)
            if isinstance(entry, e.Entry) and isinstance(entry.base, e.Variable | e.Parameter)
            for subscript, axis, labels in zip(
                entry.subscripts,
                entry.base.shape,
                model.labels.get(entry.base.name, ()),
                strict=False,
            )
            if labels
        }
        places = zip(map(e.Index, each.domain.indices), each.variable.shape, strict=True)
        if any(labels := tuple(map(found.get, places))):
            yield each.variable.name, labels
