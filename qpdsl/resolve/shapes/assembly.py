"""From a draft and its data to a model: ranks, shapes, labels, sizes and limits, in that order."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from qpdsl.diagnostics import Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.data import Labels
from qpdsl.ir.model import FeatureMap, Model
from qpdsl.ir.walk import walk
from qpdsl.resolve.drafts import Draft, is_written_out
from qpdsl.resolve.names.outline import Outline
from qpdsl.resolve.shapes import coverage, labels
from qpdsl.resolve.shapes.assumptions import refuse_false, shaped
from qpdsl.resolve.shapes.axes import Dim
from qpdsl.resolve.shapes.finishing import Finisher
from qpdsl.resolve.shapes.limits import Limits
from qpdsl.resolve.shapes.linear_algebra import refuse_primed_scalars
from qpdsl.resolve.shapes.pins import Pin, pinned
from qpdsl.resolve.shapes.ranks import ranks_of
from qpdsl.resolve.shapes.reach import Reach
from qpdsl.resolve.shapes.shaping import Shaper
from qpdsl.resolve.shapes.sizes import Sizes
from qpdsl.resolve.shapes.values import fitted, values_of

SCALAR_NODES = (e.Variable, e.Parameter, e.Number, e.Add, e.Multiply, e.Power, e.Call)


class Assembly:
    def __init__(self, draft: Draft, outline: Outline, pins: list[Pin]) -> None:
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
        assumptions = [shaped(each, shaper) for each in draft.assumptions]
        outputs = {name: shaper.function(each) for name, each in draft.outputs.items()}
        for pin in self.pins:
            shaper.shaped(pin.value)
        if self.ranks:
            refuse_primed_scalars(draft.expressions(), shaper)

        names, positions = labels.align(shaper, self.data)
        reach = Reach(shaper, values_of(self.data) | {k: Fraction(v) for k, v in positions.items()})
        sizes, axes = self.measured(reach)
        coverage.refuse_out_of_range(axes, reach)
        coverage.refuse_missing_numbers(shaper.readings, self.data, reach, draft.places)
        for assumption in filter(None, assumptions):
            refuse_false(assumption, reach)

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
        constraints = [*map(finish.constraint, constraints), *pinned(self.pins, symbols, reach)]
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
        limits.name_the_count()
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
