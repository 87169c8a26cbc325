"""From a draft and its data to a model: ranks, shapes, labels, sizes and limits, in that order."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.model import Constraint, FeatureMap, Function, Model
from qpdsl.ir.walk import walk
from qpdsl.resolve.drafts import Draft, is_written_out
from qpdsl.resolve.names.outline import Outline
from qpdsl.resolve.shapes.axes import Dim, Measures
from qpdsl.resolve.shapes.finishing import Finisher
from qpdsl.resolve.shapes.linear_algebra import refuse_primed_scalars
from qpdsl.resolve.shapes.pins import Pin, pinned
from qpdsl.resolve.shapes.shaping import Shaper
from qpdsl.resolve.shapes.values import fitted, values_of

SCALAR_NODES = (e.Variable, e.Parameter, e.Number, e.Add, e.Multiply, e.Power, e.Call)


class Assembly:
    def __init__(self, draft: Draft, outline: Outline, pins: list[Pin]) -> None:
        self.draft, self.outline, self.pins = draft, outline, pins
        given, self.ranks = outline.words.data, {}
        if has_arrays(draft, outline):
            from qpdsl.resolve.shapes.ranks import ranks_of

            self.ranks = ranks_of(draft, given)
        self.data = {
            name: fitted(name, given[name], self.ranks.get(name, 0), draft.places.get(name))
            for name in draft.symbols
            if name in given
        }
        self.shaper = Shaper(draft, self.ranks, values_of(self.data))
        self.measures = Measures({}, typed_number)

    def model(self) -> Model:
        draft, shaper, outline = self.draft, self.shaper, self.outline
        hint = "sum it, or write an inner product such as c'x"
        objective = shaper.scalar(draft.objective, "the objective", outline.body.span, hint)
        constraints = [shaper.constraint(each) for each in draft.constraints]
        shaper.declare()
        outputs = {name: shaper.function(each) for name, each in draft.outputs.items()}
        variables = (each for each in draft.symbols.values() if isinstance(each, e.Variable))
        for symbol in (*variables, *(pin.value for pin in self.pins)):
            shaper.symbol(symbol)
        if self.ranks:
            refuse_primed_scalars(draft.expressions(), shaper)
        self.measure({name: dims for name, (_, dims) in outputs.items()})

        return self.finished(objective, constraints, {n: each for n, (each, _) in outputs.items()})

    def finished(
        self, objective: e.Expr, constraints: list[Constraint], outputs: dict[str, Function]
    ) -> Model:
        draft, shaper, outline, measures = self.draft, self.shaper, self.outline, self.measures
        taken = {*shaper.symbols, *measures.extents}
        finish = Finisher(measures.stand_ins, shaper.ranges, taken, measures.number)
        symbols: dict[str, Any] = {
            name: finish(each.expr) for name, each in shaper.symbols.items() if "#" not in name
        }
        held = pinned(self.pins, symbols, measures.number)
        derived = {*shaper.definitions, *measures.extents, *measures.counts, *self.needless()}
        definitions = {name: finish(body) for name, body in shaper.definitions.items()}
        return Model(
            draft.sense,
            finish(objective),
            (*map(finish.constraint, constraints), *held),
            self.in_column_order([s for s in symbols.values() if isinstance(s, e.Variable)]),
            tuple(s for n, s in symbols.items() if isinstance(s, e.Parameter) and n not in derived),
            measures.extents,
            {**measures.counts, **definitions},
            {name: finish.function(each) for name, (each, _) in shaper.functions.items()},
            {name: self.feature_map(name) for name in shaper.samples},
            {name: finish.function(each) for name, each in outputs.items()},
            measures.values,
            measures.labels,
            any(datum.single for datum in self.data.values()),
            label=outline.label,
            span=outline.objective.span,
            source=outline.source,
        )

    def measure(self, outputs: dict[str, tuple[Dim, ...]]) -> None:
        """A statement in typed numbers has nothing to measure, and is spared the imports."""
        shaper, words = self.shaper, self.outline.words
        if self.ranks or words.valued or shaper.ranges or self.draft.assumptions or shaper.dims:
            from qpdsl.resolve.shapes.measuring import measure

            dims = {name: each.dims for name, each in shaper.symbols.items() if "#" not in name}
            letters = words.survey.bound | words.survey.limits | words.in_subscripts
            taken = words.survey.names | words.valued | letters | self.draft.symbols.keys()
            self.measures = measure(shaper, self.data, dims | outputs, taken)

    def feature_map(self, name: str) -> FeatureMap:
        kernel = self.draft.kernels[name]
        return FeatureMap(kernel, self.shaper.samples[name][0], self.shaper.is_linear(kernel))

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


def typed_number(expr: e.Expr) -> Fraction | None:
    value = Affine.of(expr)
    return None if value.weights else value.constant
