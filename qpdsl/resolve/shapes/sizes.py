"""The length of every axis: sizes that follow from the data, and the ranges of variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine, length
from qpdsl.ir.model import Extent
from qpdsl.resolve.shapes.axes import Dim
from qpdsl.resolve.shapes.reach import Ends, Reach
from qpdsl.resolve.shapes.shaping import Shaper

ONE = Affine({}, Fraction(1))
SIZE_LETTERS = "nmdplqrNML"
"""Plain letters, since a printed n_A would read back as an entry of n."""


class Hull(NamedTuple):
    low: Affine
    high: Affine
    ranged: bool
    """Whether a range reaches it, and not only subscripts such as 1 and 2."""


class Claim(NamedTuple):
    """An axis is at least `length` long, where that is a multiple of one size and a constant."""

    size: str
    length: Affine
    span: Span | None

    @property
    def stride(self) -> Fraction:
        return next(iter(self.length.weights.values()))


class Sizes:
    def __init__(self, shaper: Shaper, reach: Reach, taken: Collection[str]) -> None:
        self.shaper, self.reach, self.taken = shaper, reach, set(taken)
        self.extents: dict[str, Extent | None] = {}
        self.counts: dict[str, e.Expr] = {}
        """The sizes that follow from a list in the statement."""
        self.unfixed: list[tuple[str, Span | None]] = []
        self.linked: dict[Dim, list[Dim]] = defaultdict(list)
        """For an axis of data, the variables' axes that share an index without limits with it."""
        self.lengths: dict[int, Affine] = {}

    def groups(self) -> Iterator[list[Dim]]:
        return iter({id(dim.group): dim.group for dim in self.shaper.dims}.values())

    def claims(self, group: list[Dim]) -> dict[str, Claim]:
        """For each size, the greatest length that the statement asks of a group in terms of it."""
        found: dict[str, Claim] = {}
        linked = [other for dim in group for other in self.linked[dim]]
        linked += [each for dim in linked for each in dim.group if each.fixed]
        for dim in (*group, *linked):
            ends = [(each, use.span) for use in dim.uses if (each := self.reach.ends(use))]
            lows = [low.constant for (low, _), _ in ends if not low.weights]
            below = min([ONE.constant, *lows]) - 1 if dim.kind == "variable" and dim in group else 0
            asked = [(high + Affine({}, -Fraction(below)), span) for (_, high), span in ends]
            for value, span in [(Affine.of(length(dim.fixed)), dim.span)] if dim.fixed else asked:
                match list(value.weights.items()):
                    case [(e.Parameter(size), stride)] if stride > 0 and stride.denominator == 1:
                        old = found.get(size)
                        if not old or (stride, value.constant) > (old.stride, old.length.constant):
                            found[size] = Claim(size, value, span)
        return found

    def infer_named(self) -> None:
        """n follows from the axis whose greatest subscript it gives."""
        candidates: list[tuple[Claim, Dim]] = []
        for group in self.groups():
            source = source_of(group)
            claims = self.claims(group) if source else {}
            for claim in claims.values():
                others = [self.reach.number(c.length) for c in claims.values() if c is not claim]
                if source and all(n is not None and n != source.count for n in others):
                    candidates.append((claim, source))
        candidates.sort(key=lambda c: (c[1].count is None, c[0].stride, abs(c[0].length.constant)))
        for claim, source in candidates:
            size, offset = claim.size, claim.length.constant
            if size in self.extents or size in self.counts or size in self.shaper.definitions:
                continue
            if "#" in size or offset.denominator > 1:
                continue
            if source.count is not None:
                value = (source.count - offset) / claim.stride
                if value.denominator > 1 or self.reach.values.setdefault(size, value) != value:
                    continue
            elif size in self.reach.values:
                continue
            self.derive(size, source, int(offset), int(claim.stride))

    def derive(self, size: str, source: Dim, offset: int = 0, stride: int = 1) -> None:
        """Records that a size follows from the length of data, or of a list in the statement."""
        if source.kind == "data":
            self.extents[size] = Extent(source.owner, source.position, offset, stride)
        else:
            self.counts[size] = e.Number(self.reach.values[size])

    def name(self, dim: Dim, size: str) -> None:
        """Makes a size the length of an axis of data, unless that has a name."""
        source = source_of(dim.group)
        if source is None or self.claims(dim.group):
            return
        self.lengths[id(dim.group)] = Affine.of(e.Parameter(size))
        if source.count is not None:
            self.reach.values[size] = Fraction(source.count)
        self.derive(size, source)

    def sourced_length(self, dim: Dim) -> Affine | None:
        """The length of an axis that is data, is joined to data, or is declared."""
        group = dim.group
        if id(group) not in self.lengths:
            source = source_of(group)
            fixed = [Affine.of(length(each.fixed)) for each in group if each.fixed]
            if not source and not fixed:
                return None
            self.lengths[id(group)] = self.length_from(group, source) if source else fixed[0]
        return self.lengths[id(group)]

    def length_from(self, group: list[Dim], source: Dim) -> Affine:
        claims = self.claims(group).values()
        named = [Affine.of(e.Parameter(claim.size)) for claim in claims]
        if source.count is None:
            return next((c.length for c in claims), None) or self.new_size(source)
        for each in (*named, *(claim.length for claim in claims)):
            if self.reach.number(each) == source.count:
                return each
        if source.kind != "data":
            return Affine({}, Fraction(source.count))
        return self.new_size(source)

    def new_size(self, dim: Dim | None, name: str = "", span: Span | None = None) -> Affine:
        """A name for a size that the statement leaves without one."""
        spare = (f"size_{k}" for k in range(len(self.taken) + 1))
        size = next(each for each in (*SIZE_LETTERS, *spare) if each not in self.taken)
        self.taken.add(size)
        sourced = dim is not None and dim.kind == "data"
        self.extents[size] = Extent(dim.owner, dim.position) if dim and sourced else None
        if dim and dim.count is not None:
            self.reach.values[size] = Fraction(dim.count)
        if not sourced:
            self.unfixed.append((name, span))
        return Affine.of(e.Parameter(size))

    def hull(self, dim: Dim) -> Hull | None:
        """The subscripts that are put on an axis under ranges that are known."""
        reach, found = self.reach, list[Ends]()
        ranged = False
        for use in dim.uses:
            if ends := reach.ends(use) or reach.measured(use):
                found.append(ends)
                ranged = ranged or not isinstance(use.subscript, e.Number)
        if not found:
            return None
        lows, highs = zip(*found, strict=True)
        low = reduce(lambda a, b: reach.greater(a, b, -1), lows)
        return Hull(low, reduce(reach.greater, highs), ranged)

    def axis(self, dim: Dim, *, surely: bool = False) -> Ends | None:
        """The range of an axis by what is known so far. `surely` wants more than x_1 to go on."""
        if dim.fixed and dim.kind == "variable":
            return Affine.of(dim.fixed.first), Affine.of(dim.fixed.last)
        size = self.sourced_length(dim)
        hull = self.hull(dim) if dim.kind == "variable" else None
        first = hull.low if hull else ONE
        if size or (dim.whole and len(dim.group) > 1):
            first = self.reach.greater(first, ONE, -1)
        if not size:
            hulls = [hull if each is dim else self.hull(each) for each in dim.group]
            usable = [each for each in hulls if each and (each.ranged or not surely)]
            if not usable:
                return None
            spans = [
                each.high - (first if each is hull else self.reach.greater(each.low, ONE, -1)) + 1
                for each in usable
            ]
            size = reduce(self.reach.greater, spans)
        return first, first + size - 1

    def settled(self, dim: Dim) -> e.Axis:
        ends = self.axis(dim)
        if ends is None:
            named = next((each for each in dim.group if each.kind == "variable"), dim)
            self.lengths[id(dim.group)] = self.new_size(
                None, f"the size of {named.owner}", named.span
            )
            return self.settled(dim)
        return e.Axis(ends[0].expr(), ends[1].expr())

    def refuse_disagreement(self) -> None:
        for group in self.groups():
            if counted := group[0].counted:
                self.refuse_other_length(group, counted)
                self.refuse_other_size(group, counted)
            fixed = [(Affine.of(length(dim.fixed)), dim.span) for dim in group if dim.fixed]
            for (one, _), (other, span) in pairwise(fixed):
                if gap := self.reach.number(one - other):
                    raise QpdslError(f"sizes disagree: two lengths differ by {abs(gap)}", span)

    def refuse_other_length(self, group: list[Dim], counted: Dim) -> None:
        for dim in group:
            size = self.reach.number(Affine.of(length(dim.fixed))) if dim.fixed else None
            if size is not None and size != counted.count:
                message = f"sizes disagree: this has {size} entries, and {counted}"
                raise QpdslError(message, dim.span)

    def refuse_other_size(self, group: list[Dim], counted: Dim) -> None:
        """A size must be that of the data that it runs over, unless all of that is used anyway."""
        number, claims = self.reach.number, self.claims(group).values()
        sizes = [number(Affine.of(e.Parameter(claim.size))) for claim in claims]
        if counted.count in (*sizes, *(number(claim.length) for claim in claims)):
            return
        ends = [self.reach.ends(use) for dim in group for use in dim.uses]
        all_used = any(dim.whole for dim in group) or None in ends
        all_used = all_used or any(each and number(each[1]) == counted.count for each in ends)
        linked = any(self.linked[dim] for dim in group)
        for claim, size in zip(claims, sizes, strict=True):
            extent = self.extents.get(claim.size)
            if size is not None and (not all_used or (linked and extent)):
                origin = f", by the size of {extent.parameter}" if extent else ""
                message = f"sizes disagree: {claim.size} is {size}{origin}, and {counted}"
                raise QpdslError(message, claim.span)


def source_of(group: list[Dim]) -> Dim | None:
    """The axis from which a group takes its length: the caller's data before a literal."""
    sources = [dim for dim in group if dim.kind == "data" or dim.count is not None]
    return min(sources, key=lambda dim: (dim.count is None, dim.kind != "data"), default=None)
