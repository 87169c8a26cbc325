"""The differences between two feasible sets, as the fewest mistakes.

The sets are equal when the hand-made one has every row that the statement needs, and no row that
cuts the statement's set. Both questions are about the statement's set alone, so they can be
answered even where the hand-made one is empty.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from qpdsl.ir.standard_form import Indices, Layout, Mask, Vector
from qpdsl.verification.findings import Cells, Finding, Place, Slip, blocks_of
from qpdsl.verification.halfspaces import Halfspaces, nearest, twins
from qpdsl.verification.regions import Region
from qpdsl.verification.row_pairs import COSTS, Change, paired
from qpdsl.verification.row_slips import Edit, by_cause

Item = TypeVar("Item")

FEW_ROWS = 20
"""Up to so many rows that share a slip are each tested. Of more, one that matters is enough."""

UNPAIRED_COST = 1.25
EVERY_BLOCK = ("G", "h", "A", "b")


def constraint_findings(
    region: Region, layout: Layout, written: Halfspaces, order: Indices
) -> list[Finding]:
    """`written` is in the statement's order, and its column k was column `order[k]`."""
    stated, precision = region.spaces, region.precision
    absent, foreign = ~twins(stated, written, precision), ~twins(written, stated, precision)
    if not absent.any() and not foreign.any():
        return []
    if region.interior is None and Region(written, precision).interior is None:
        return []
    return list(Mismatch(region, layout, written, order, absent, foreign).findings())


class Mismatch:
    """The rows of each form that the other lacks. Each leaves its mask once it is explained."""

    def __init__(
        self,
        region: Region,
        layout: Layout,
        written: Halfspaces,
        order: Indices,
        absent: Mask,
        foreign: Mask,
    ) -> None:
        self.region, self.stated, self.written = region, region.spaces, written
        self.layout, self.columns = layout, np.append(order, -1)
        self.absent, self.foreign = absent, foreign
        self.tight = np.zeros(len(self.stated), dtype=bool)
        self.imposed = written[:0]
        if region.interior:
            _, self.tight, hull = region.interior
            precision = region.precision
            on_hull = np.abs(hull.slacks(written)) <= region.margin(written, hull.origin)
            on_hull &= hull.level(written, precision)
            self.imposed = written[on_hull]
            # A multiple of an equality may be added to an inequality.
            in_G = written.sides == 0
            absent[absent] = ~hull.twins(self.stated[absent], written[in_G], precision)
            foreign[foreign & in_G] = ~hull.twins(written[foreign & in_G], self.stated, precision)
            foreign &= ~on_hull
            # Equalities may be recombined: those that the hand-made ones imply are not absent.
            imposed = Region(self.imposed, precision)
            for k in np.flatnonzero(absent & self.tight).tolist():
                absent[k] = imposed.beyond(self.stated, k) is not None

    def findings(self) -> Iterator[Finding]:
        yield from self.altered(equalities=True)
        yield from self.altered(equalities=False)
        yield from self.missing()
        yield from self.extra()

    def needed(self, k: int) -> bool:
        return self.region.interior is None or self.tight[k] or self.region.is_facet(k)

    def cuts(self, k: int) -> bool:
        return self.region.beyond(self.written, k) is not None

    def altered(self, equalities: bool) -> Iterator[Finding]:
        """Rows that are there, but with a slip in them."""
        if equalities:
            ours = unexplained(self.stated, self.absent, equalities)
            theirs = unexplained(self.written, self.foreign, equalities)
        else:  # A row of G may also be one side of an equality.
            ours = np.flatnonzero(self.absent)
            theirs = np.flatnonzero(self.foreign & (self.written.sides == 0))
        edits: list[Edit] = []
        pairs = paired(self.stated[ours], self.written[theirs], equalities, self.region.precision)
        for pair in pairs:
            s, w = int(ours[pair.stated]), int(theirs[pair.written])
            sides = [s, self.stated.opposite[s]] if equalities else [s]
            self.absent[sides] = self.foreign[[w, self.written.opposite[w]]] = False
            if self.tight[s]:
                self.imposed += self.stated[sides]
            edits += (Edit(w, s, change) for change in pair.changes)
        edits.sort(key=lambda edit: edit.written)
        self.excuse_copies([edit for edit in edits if edit.change.slip is Slip.ROUNDED])
        for slip, group in by_cause(edits, self.origin, len(self.columns) - 1):
            if kept := those_that(self.matters, group):
                stated = tuple(self.stated.place(edit.stated) for edit in kept)
                written = tuple(self.written.place(edit.written) for edit in kept)
                cells = self.cells([(at, e.change) for at, e in zip(written, kept, strict=True)])
                count = sum(len(edit.change.columns) for edit in kept)
                cost = COSTS[slip] * spread(count, 0.5 if slip is Slip.WRONG else 0.05)
                yield Finding(slip, blocks_of(cells), cost, cells, stated, written)

    def excuse_copies(self, roundings: Sequence[Edit]) -> None:
        """A row that is rounded may be repeated, in either form."""
        if roundings:
            stated, written, precision = self.stated, self.written, self.region.precision
            self.absent &= ~twins(stated, stated[[e.stated for e in roundings]], precision)
            self.foreign &= ~twins(written, written[[e.written for e in roundings]], precision)

    def matters(self, edit: Edit) -> bool:
        noted = edit.change.slip is Slip.ROUNDED
        return noted or self.needed(edit.stated) or self.cuts(edit.written)

    def missing(self) -> Iterator[Finding]:
        stated = self.stated
        whole = unexplained(stated, self.absent, equalities=True)
        single = unexplained(stated, self.absent, equalities=False)
        for group in self.families(single[stated.sides[single] != 0]):
            if lost := self.still_needed(group):
                imposed = twins(self.written, stated[stated.opposite[lost]], self.region.precision)
                rows = tuple(map(self.written.place, np.flatnonzero(imposed).tolist()))
                cells, places = self.added(lost), tuple(map(stated.place, lost))
                yield Finding(Slip.ONE_SIDE, EVERY_BLOCK, spread(len(lost)), cells, places, rows)
        for candidates in (whole, single[stated.sides[single] == 0]):
            for group in self.families(candidates):
                if lost := self.still_needed(group):
                    cells, cost = self.added(lost), UNPAIRED_COST * spread(len(lost))
                    places = tuple(map(stated.place, lost))
                    yield Finding(Slip.MISSING, blocks_of(cells), cost, cells, places)

    def families(self, rows: Indices) -> Iterable[list[int]]:
        """Rows that are forgotten together: those of one constraint, or all the x ≥ 0."""
        stated, groups = self.stated, defaultdict(list)
        signs = (np.diff(stated.normals.indptr) == 1) & (stated.bounds == 0) & (stated.sides == 0)
        for k in rows.tolist():
            groups[None if signs[k] else self.origin(k)].append(k)
        return groups.values()

    def still_needed(self, group: Collection[int]) -> list[int]:
        """Those of the statement's rows that must be put back, given those put back before."""

        def restores(k: int) -> bool:
            if not self.tight[k]:
                return self.needed(k)
            sides = np.unique([k, self.stated.opposite[k]])
            imposed = Region(self.imposed, self.region.precision)
            self.imposed += self.stated[sides]
            return any(imposed.beyond(self.stated, side) is not None for side in sides)

        return those_that(restores, group)

    def extra(self) -> Iterator[Finding]:
        written = self.written
        whole = unexplained(written, self.foreign, equalities=True)
        single = unexplained(written, self.foreign, equalities=False)
        if rows := those_that(self.cuts, single[written.sides[single] != 0]):
            _, meant = nearest(written.keys[written.opposite[rows]], self.stated.keys)
            places = tuple(map(self.stated.place, meant)), tuple(map(written.place, rows))
            cells, cost = self.removed(rows), spread(len(rows))
            yield Finding(Slip.BOTH_SIDES, EVERY_BLOCK, cost, cells, *places)
        for rows in (
            those_that(lambda k: self.cuts(k) or self.cuts(written.opposite[k]), whole),
            those_that(self.cuts, single[written.sides[single] == 0]),
        ):
            if rows:
                cells, cost = self.removed(rows), UNPAIRED_COST * spread(len(rows))
                yield Finding(
                    Slip.EXTRA, blocks_of(cells), cost, cells, (), tuple(map(written.place, rows))
                )

    def origin(self, k: int) -> tuple[str, int]:
        """Tells apart the constraints that made the statement's rows."""
        block, row = self.stated.place(k)
        return block, self.layout.rows_at(block, row).start

    def added(self, rows: Sequence[int]) -> tuple[Cells, ...]:
        """The statement's rows, as new last rows of their block."""
        block = self.stated.place(rows[0])[0]
        end = self.written.rows[(self.written.sides != 0) == (block == "A")].max(initial=-1) + 1
        wholes = (whole_row(self.stated, k) for k in rows)
        return self.cells(
            [
                ((block, end + k), Change(Slip.MISSING, columns, values, values * np.nan))
                for k, (columns, values) in enumerate(wholes)
            ]
        )

    def removed(self, rows: Sequence[int]) -> tuple[Cells, ...]:
        wholes = ((self.written.place(k), *whole_row(self.written, k)) for k in rows)
        return self.cells([(at, Change(Slip.EXTRA, j, v * np.nan, v)) for at, j, v in wholes])

    def cells(self, changes: Sequence[tuple[Place, Change]]) -> tuple[Cells, ...]:
        matrix = changes[0][0][0]
        rows = np.repeat([row for (_, row), _ in changes], [len(c.columns) for _, c in changes])
        columns = self.columns[np.concatenate([change.columns for _, change in changes])]
        expected = np.concatenate([change.expected for _, change in changes])
        found = np.concatenate([change.found for _, change in changes])
        by_place = np.lexsort((columns, rows))
        inner, last = by_place[columns[by_place] >= 0], by_place[columns[by_place] < 0]
        both = (
            Cells(matrix, np.column_stack([rows, columns])[inner], expected[inner], found[inner]),
            Cells("h" if matrix == "G" else "b", rows[last, None], expected[last], found[last]),
        )
        return tuple(cells for cells in both if len(cells.found))


def unexplained(spaces: Halfspaces, left: Mask, equalities: bool) -> Indices:
    """Whole equalities, by their first side; or else inequalities and lone sides of equalities."""
    whole = left & left[spaces.opposite] & (spaces.sides != 0)
    return np.flatnonzero(whole & (spaces.sides > 0) if equalities else left & ~whole)


def whole_row(spaces: Halfspaces, k: int) -> tuple[Indices, Vector]:
    """The columns and values of a row as it was written, with its bound even if that is 0."""
    normal = spaces.normal(k)
    columns = np.append(np.flatnonzero(normal), len(normal))
    return columns, np.append(normal, spaces.bounds[k])[columns] * (spaces.sides[k] or 1)


def those_that(matters: Callable[[Item], bool], group: Collection[Item]) -> list[Item]:
    if len(group) <= FEW_ROWS:
        return list(filter(matters, group))
    return list(group) if any(map(matters, group)) else []


def spread(count: int, rate: float = 0.5) -> float:
    """Many alike are dearer than one, but are likely to have a common cause."""
    return 1 + rate * float(np.log2(count))
