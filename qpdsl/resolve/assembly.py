"""From a draft and its data to a model: ranks, shapes, labels, sizes and limits, in that order."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.grid import holds
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.data import Labels
from qpdsl.ir.model import Constraint, FeatureMap, Model
from qpdsl.ir.walk import walk
from qpdsl.resolve import coverage, labels
from qpdsl.resolve.axes import Dim
from qpdsl.resolve.drafts import Draft, is_written_out
from qpdsl.resolve.families import Pins
from qpdsl.resolve.finishing import Finisher
from qpdsl.resolve.limits import Limits
from qpdsl.resolve.linear_algebra import refuse_primed_scalars
from qpdsl.resolve.outline import Outline
from qpdsl.resolve.ranks import ranks_of
from qpdsl.resolve.reach import Reach
from qpdsl.resolve.shaping import Shaper
from qpdsl.resolve.sizes import Sizes
from qpdsl.resolve.values import fitted, values_of

SCALAR_NODES = (e.Variable, e.Parameter, e.Number, e.Add, e.Multiply, e.Power, e.Call)


class Assembly:
    def __init__(self, draft: Draft, outline: Outline, pins: Pins) -> None:
        self.draft, self.outline, self.pins = draft, outline, pins
        given = outline.words.data
        self.ranks = ranks_of(draft, given) if has_arrays(draft, outline) else {}
        self.data = {
            name: fitted(name, given[name], self.ranks.get(name, 0), draft.places.get(name))
            for name in draft.symbols
            if name in given
        }
        self.shaper = Shaper(draft, self.ranks, values_of(self.data))
        self.unfixed: list[tuple[str, Span | None]] = []
        self.sets: list[str] = []
        """The sets without values that cannot be whole axes."""

    def model(self) -> Model:
        draft, shaper, outline = self.draft, self.shaper, self.outline
        hint = "sum it, or write an inner product such as c'x"
        objective = shaper.scalar(draft.objective, "the objective", outline.body.span, hint)
        constraints = [shaper.constraint(each) for each in draft.constraints]
        shaper.declare()
        for symbol in draft.symbols.values():
            if isinstance(symbol, e.Variable):
                shaper.symbol(symbol)
        assumptions = [self.assumption(*each) for each in draft.assumptions]
        outputs = {name: shaper.function(each) for name, each in draft.outputs.items()}
        for _, member in self.pins.values():
            shaper.shaped(member)
        if self.ranks:
            refuse_primed_scalars(draft.expressions(), shaper)

        names, positions = labels.align(shaper, self.data)
        reach = Reach(shaper, values_of(self.data) | {k: Fraction(v) for k, v in positions.items()})
        sizes, axes = self.measured(reach)
        coverage.refuse_out_of_range(axes, reach)
        coverage.refuse_missing_numbers(shaper.readings, self.data, reach, draft.places)
        for assumption in assumptions:
            self.refuse_false(assumption, reach)

        stand_ins: dict[str, e.Expr] = {
            k: e.Label(shaper.labels[k], v) for k, v in positions.items()
        }
        for dim, axis in axes.items():
            stand_ins |= {dim.key + "first": axis.first, dim.key: axis.last}
        taken = {*shaper.symbols, *sizes.extents}
        finish = Finisher(stand_ins, shaper.ranges, taken, lambda x: reach.number(Affine.of(x)))
        symbols: dict[str, Any] = {
            n: finish(s.expr) for n, s in shaper.symbols.items() if "#" not in n
        }
        constraints = [*map(finish.constraint, constraints), *self.pinned(symbols, reach)]
        derived = {*shaper.definitions, *sizes.extents, *sizes.counts, *self.needless()}
        dims = {name: each.dims for name, each in shaper.symbols.items() if "#" not in name}
        dims |= {name: axes_of for name, (_, axes_of) in outputs.items()}
        return Model(
            draft.sense,
            finish(objective),
            tuple(constraints),
            self.in_column_order([s for s in symbols.values() if isinstance(s, e.Variable)]),
            tuple(s for n, s in symbols.items() if isinstance(s, e.Parameter) and n not in derived),
            sizes.extents,
            sizes.counts | {name: finish(body) for name, body in shaper.definitions.items()},
            {name: finish.function(each) for name, (each, _) in shaper.functions.items()},
            {
                name: FeatureMap(
                    draft.kernels[name], samples, shaper.is_linear(draft.kernels[name])
                )
                for name, (samples, _) in shaper.samples.items()
            },
            {name: finish.function(each) for name, (each, _) in outputs.items()},
            {name: value for name, value in reach.values.items() if "#" not in name},
            dict(labelled(dims, names, axes, reach)),
            any(datum.single for datum in self.data.values()),
            label=outline.label,
            span=outline.objective.span,
            source=outline.source,
        )

    def measured(self, reach: Reach) -> tuple[Sizes, dict[Dim, e.Axis]]:
        shaper, words = self.shaper, self.outline.words
        taken = words.survey.names | words.valued | words.survey.bound | words.survey.limits
        sizes = Sizes(shaper, reach, taken | self.draft.symbols.keys() | words.in_subscripts)
        if not shaper.dims and not shaper.ranges:
            return sizes, {}
        limits = Limits(sizes)
        limits.join_data()
        sizes.infer_named()
        sizes.refuse_disagreement()
        limits.close()
        axes = {dim: sizes.settled(dim) for dim in shaper.dims}
        limits.refuse_part_covered(axes)
        self.unfixed = sizes.unfixed
        if self.draft.sets and (name := limits.shared_sets(labels.meeting(shaper))):
            self.sets.append(name)
        return sizes, axes

    def needless(self) -> Iterator[str]:
        """The samples of a feature map whose kernel is a matrix need no value."""
        for name, (samples, _) in self.shaper.samples.items():
            if self.draft.kernels[name] in self.draft.symbols and samples not in self.data:
                yield samples

    def assumption(self, condition: e.Condition, domain: e.Domain, span: Span) -> Constraint | None:
        shaper = self.shaper
        shaper.domain = inner = shaper.entered(domain)
        left, right = shaper.shaped(condition.left), shaper.shaped(condition.right)
        shaper.domain = e.Domain()
        # P ≥ 0 of a matrix may well mean that it is semidefinite, which solving will judge.
        if len(left.dims) > 1:
            return None
        return Constraint(left.expr, condition.operator, right.expr, inner, None, span)  # type: ignore[arg-type]

    def refuse_false(self, said: Constraint | None, reach: Reach) -> None:
        grid = said and reach.grid(said.domain)
        try:
            if said and grid:
                condition = e.Condition(reach.closed(said.left), said.relation, said.right)
                if said.relation == "in":  # type: ignore[comparison-overlap]
                    true = np.isin(
                        *(reach.scope.tensor(s, grid).dense().data for s in condition[::2])
                    )  # type: ignore[arg-type]
                else:
                    true = holds(condition, reach.scope, grid).data
                if not np.all(true):
                    raise QpdslError("the data does not meet this condition", said.span)
        except MissingValueError:
            return

    def pinned(self, symbols: dict[str, Any], reach: Reach) -> Iterator[Constraint]:
        """x_0 has a value, and x_k is a variable that reaches it: that entry is held to the value."""
        for name, (entry, member) in self.pins.items():
            variable = symbols.get(entry.base.name)  # type: ignore[union-attr]
            if not variable or len(variable.shape) < len(entry.subscripts):
                continue
            ends = [[reach.number(Affine.of(end)) for end in axis] for axis in variable.shape]
            numbers = [Affine.of(each).constant for each in entry.subscripts]
            if all(
                (low is None or low <= number) and (high is None or number <= high)
                for number, (low, high) in zip(numbers, ends, strict=False)
            ) and len(symbols[name].shape) in (0, len(variable.shape) - len(numbers)):
                span = self.draft.places.get(name)
                yield Constraint(e.Entry(variable, entry.subscripts), "=", symbols[name], span=span)

    def in_column_order(self, variables: list[e.Variable]) -> tuple[e.Variable, ...]:
        """As under `min`, and otherwise as a person would sort them: x2 before x10."""
        declared = {name: k for k, name in enumerate(self.outline.words.declared)}
        members = self.draft.members

        def key(variable: e.Variable) -> tuple[object, ...]:
            stem, numbers = members.get(variable.name, (variable.name, ()))
            place = declared.get(variable.name, declared.get(stem, len(declared)))
            return place, stem.casefold(), stem, numbers

        return tuple(sorted(variables, key=key))


def has_arrays(draft: Draft, outline: Outline) -> bool:
    """Whether any symbol could be more than a number."""
    if any(map(outline.words.is_array, draft.symbols)) or draft.declarations:
        return True
    others = (each for each in draft.expressions() if not is_written_out(each))
    return any(not isinstance(node, SCALAR_NODES) for node in walk(*others))


def labelled(
    dims: dict[str, tuple[Dim, ...]],
    names: dict[Dim, tuple[str, ...]],
    axes: dict[Dim, e.Axis],
    reach: Reach,
) -> Iterator[tuple[str, Labels]]:
    def of(dim: Dim) -> tuple[str, ...] | None:
        first, last = (reach.number(Affine.of(end)) for end in axes[dim])
        inside = dim in names and first and last and first >= 1 and last <= len(names[dim])
        return names[dim][int(first) - 1 : int(last)] if inside and first and last else None

    for name, own in dims.items() if names else ():
        if any(found := tuple(map(of, own))):
            yield name, found
