"""The limits that a statement leaves out: an index runs wherever its subscripts have entries."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine, running_index
from qpdsl.ir.walk import free_indices, walk
from qpdsl.resolve.drafts import OPEN
from qpdsl.resolve.shapes.axes import Dim, SubsetError, join
from qpdsl.resolve.shapes.labels import meeting
from qpdsl.resolve.shapes.reach import Ends
from qpdsl.resolve.shapes.shaping import Shaper
from qpdsl.resolve.shapes.sizes import ONE, Sizes, source_of

Shifts = dict[Dim, set[Fraction]]
"""The axes along which an index runs, and what is added to it on each."""


class Limits:
    def __init__(self, sizes: Sizes) -> None:
        self.sizes, self.reach, self.shaper = sizes, sizes.reach, sizes.shaper
        self.open: dict[str, Shifts] = {
            name: defaultdict(set) for name in self.shaper.ranges if self.reach.is_open(name)
        }
        for dim in self.shaper.dims:
            for use in dim.uses:
                if (name := use.running) in self.open:
                    self.open[name][dim].add(Affine.of(use.subscript).constant)
        self.endless = [name for name in self.open if self.interval(name).last == OPEN]

    def join_data(self) -> None:
        """The data that one index runs along have one length, and so have all on one variable."""
        anchors: dict[object, Dim] = {}
        for name in self.endless:
            shifts = self.open[name]
            data = [dim for dim in shifts if dim.is_data]
            variables = [dim for dim in shifts if shifts[dim] == {0} and not dim.is_data]
            whole = self.shaper.draft.sets.get(name)
            for dim in data:
                shift = max(shifts[dim])
                keys = [(name, shift), *((*variables, whole) if shift == 0 else ())]
                span = next((u.span for u in dim.uses if u.running == name), None)
                for key in filter(None, keys):
                    join(anchors.setdefault(key, dim), dim, span)
                self.sizes.linked[dim] += variables if shift == 0 else ()

    def name_the_count(self) -> None:
        """The n of `1/n Σ_i` counts the terms, if all sums without limits run along one axis."""
        sizes, draft = self.sizes, self.shaper.draft
        unknown = draft.divisors - sizes.extents.keys() - sizes.counts.keys()
        dims = [dim for name in self.endless for dim in self.open[name] if source_of(dim.group)]
        if len(unknown) == 1 and dims and all(dim.group is dims[0].group for dim in dims):
            sizes.name(dims[0], unknown.pop())

    def interval(self, name: str) -> e.Interval:
        part = self.shaper.ranges[name]
        assert isinstance(part, e.Interval)
        return part

    def close(self) -> None:
        """Data decides first, then the known ranges of variables, then the letter elsewhere."""
        waiting = sorted(self.open, key=lambda name: -len(self.open[name]))
        rules = (self.by_data, self.by_ranges, self.by_entries, self.by_letter, self.unfixed)
        while waiting:
            found = ((name, ends) for rule in rules for name in waiting if (ends := rule(name)))
            name, (first, last) = next(found)
            part = self.interval(name)
            self.shaper.ranges[name] = part._replace(
                first=first.expr() if part.first == OPEN else part.first,
                last=last.expr() if part.last == OPEN else part.last,
            )
            waiting.remove(name)
        for name, dim in self.shaper.tables.items():
            if name in self.open and (ends := self.sizes.axis(dim)):
                self.shaper.ranges[name] = e.Interval(name, ends[0].expr(), ends[1].expr())

    def by_data(self, name: str) -> Ends | None:
        shifts = {dim: each for dim, each in self.open[name].items() if dim.is_data}
        if not shifts:
            return None
        dim = max(shifts, key=lambda each: max(shifts[each]))
        size = self.sizes.sourced_length(dim)
        assert size
        return ONE + -int(min(map(min, shifts.values()))), size + -int(max(shifts[dim]))

    def by_ranges(self, name: str, *, surely: bool = True) -> Ends | None:
        found = {}
        for dim, shifts in self.open[name].items():
            if ends := self.sizes.axis(dim, surely=surely):
                first = self.past_start(dim, ends[0]) if shifts == {0} else ends[0]
                found[dim] = first + -int(min(shifts)), ends[1] + -int(max(shifts))
        # A variable whose subscript is shifted may reach beyond the range that it has elsewhere.
        plain = {dim: ends for dim, ends in found.items() if len(self.open[name][dim]) == 1}
        candidates = list((plain or found).items())
        part = self.interval(name)
        for dim, ends in candidates[1:]:
            other, own = candidates[0]
            missing = [k for k, end in enumerate((part.first, part.last)) if end == OPEN]
            if any(self.reach.number(ends[k] - own[k]) for k in missing):
                letter = e.written(name)
                message = f"{other.owner} and {dim.owner} have different ranges"
                hint = f"say which values {letter} takes, as in {letter} = 1..n"
                raise QpdslError(message, self.shaper.draft.places[name], hint)
        return candidates[0][1] if candidates else None

    def past_start(self, dim: Dim, first: Affine) -> Affine:
        """An entry 0 that no plain index reaches (β_0, or the s_0 of s_{t−1}) is left out."""
        plain = (use for use in dim.uses if isinstance(use.subscript, e.Index))
        lows = [self.reach.number(ends[0]) for use in plain if (ends := self.reach.ends(use))]
        is_unreached = bool(lows) and all(low and low >= 1 for low in lows)
        return self.reach.greater(first, ONE) if is_unreached else first

    def by_entries(self, name: str) -> Ends | None:
        """x_i beside x_1, x_2 and x_3 runs over those."""
        for dim in self.open[name]:
            numbers = {use.subscript for each in dim.group for use in each.uses}
            if sum(isinstance(each, e.Number) for each in numbers) > 1:
                return self.by_ranges(name, surely=False)
        return None

    def by_letter(self, name: str) -> Ends | None:
        others = [
            part
            for other, part in self.shaper.ranges.items()
            if e.written(other) == e.written(name) and not self.reach.is_open(other)
        ]
        ends = {(part.first, part.last) for part in others if isinstance(part, e.Interval)}
        if len(ends) != 1:
            return None
        first, last = map(Affine.of, ends.pop())
        nodes = walk(*first.weights, *last.weights)
        dependent = any(isinstance(node, e.Index | e.Reduce) for node in nodes)
        return None if dependent else (first, last)

    def unfixed(self, name: str) -> Ends:
        if self.interval(name).last != OPEN:
            return ONE, ONE
        place = self.shaper.draft.places[name]
        return ONE, self.sizes.new_size(None, f"the range of {e.written(name)}", place)

    def refuse_part_covered(self, axes: dict[Dim, e.Axis]) -> None:
        """An index without limits must run over the whole of a variable, as "for all" says."""
        for name in self.endless:
            shifts = self.open[name]
            data = next((dim for dim in shifts if dim.is_data), None)
            if not data or data.count is None or any(each != {0} for each in shifts.values()):
                continue
            for dim in shifts:
                last = self.reach.number(Affine.of(axes[dim].last))
                if last is not None and last > data.count and not runs_ahead(dim):
                    message = f"sizes disagree: {dim.owner} runs to {last}, and {data}"
                    raise QpdslError(message, self.shaper.draft.places[name])


def refuse_subsets(shaper: Shaper) -> None:
    """A set without a value is a whole axis only if nothing else may be that whole axis."""
    sets = shaper.draft.sets
    for dims in meeting(shaper) if sets else ():
        indices = {index for dim in dims for use in dim.uses if (index := use.running)}
        named = {sets[index] for index in indices if index in sets}
        rivals = (may_be_whole(shaper.ranges[index], shaper) for index in indices - sets.keys())
        costs = any(is_all_in_objective(dim, shaper) for dim in dims if dim.kind == "variable")
        if named and len(named) + (costs or any(rivals)) > 1:
            raise SubsetError(named)


def is_all_in_objective(dim: Dim, shaper: Shaper) -> bool:
    """Whether the objective has a variable whole, as in x'x, or runs along its axis by Σ_i."""
    nodes, variable = list(walk(shaper.draft.objective)), e.Variable(dim.owner)
    entries = [node for node in nodes if isinstance(node, e.Entry) and node.base == variable]
    if nodes.count(variable) > len(entries):
        return True
    under = (each for node in entries for each in node.subscripts[dim.position : dim.position + 1])
    indices = (running_index(each, known_shift=True) for each in under)
    ranges = (shaper.ranges[i] for i in indices if i and i not in shaper.draft.sets)
    return any(isinstance(part, e.Interval) and part.last == OPEN for part in ranges)


def may_be_whole(part: e.Interval | e.Member, shaper: Shaper) -> bool:
    """Whether a range counts from the start to a fixed end, or is another set without a value."""
    match part:
        case e.Interval(_, e.Number(first), last):
            return first <= 1 and last != OPEN and not free_indices(last)
        case e.Member((_,), e.Parameter(name)):
            return name not in shaper.values and name not in shaper.definitions
    return False


def runs_ahead(dim: Dim) -> bool:
    """Whether a subscript such as t + 1 takes an axis beyond the range of its index."""
    shifted = (use.subscript for use in dim.uses if use.running)
    return any(Affine.of(subscript).constant > 0 for subscript in shifted)
