"""A statement in some of its variables, where its equalities determine the rest, as in MPC."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from heapq import nsmallest
from itertools import chain, combinations, islice, product
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from qpdsl.ir.standard_form import Columns, Indices, Matrix, StandardForm, Vector, dense
from qpdsl.verification.columns import family
from qpdsl.verification.comparison import Stated
from qpdsl.verification.findings import Undecided
from qpdsl.verification.halfspaces import Halfspaces
from qpdsl.verification.invariants import Invariants
from qpdsl.verification.likeness import unlikeness
from qpdsl.verification.orders import Search
from qpdsl.verification.regions import Region
from qpdsl.verification.remarks import MAX_NAMED
from qpdsl.verification.tolerance import DOUBLE
from qpdsl.wording import listed

MAX_CONDENSED = 20_000_000
"""The entries of P, G and A up to which a form is made dense, to eliminate variables from it."""
MAX_CHOICES, CHOICES_BUDGET = 200, 3000
"""The sets of variables that are tried. Of the budget, each costs the statement's variables."""
SHORTLIST = 3
MAX_PATTERNS = 5000
"""The combinations of arrays, and of their ends, that are looked through for such sets."""

TOO_MANY_CHOICES = (
    "the equalities let variables be eliminated in more ways than can be tried; state which"
    " variables your columns are, with --variables or variables=[…]"
)


class Condensed(NamedTuple):
    form: StandardForm
    eliminated: list[str]

    @property
    def note(self) -> str:
        gone = listed(self.eliminated, MAX_NAMED)
        return f"Your columns were read as what is left once the equalities have eliminated {gone}."


def worth_comparing(statement: StandardForm, hand: StandardForm) -> Iterator[Condensed]:
    """Each condensed form that the invariants do not rule out, and then the most alike of the rest.

    Raises `Undecided` after those, if there are forms that were not looked at.
    """
    stated = Stated(statement, hand.single)
    written = Region(Halfspaces.of(hand), stated.precision)
    if written.flat.dimension < stated.region.hull.dimension:
        return
    theirs, choices = Invariants(hand, written), choices_to_keep(statement, len(hand.q))
    ruled_out: list[tuple[float, Condensed]] = []
    for kept in islice(choices, min(MAX_CHOICES, CHOICES_BUDGET // len(statement.q) + 1)):
        if smaller := condensed(statement, kept):
            region = Stated(smaller.form, hand.single).region
            if Search(Invariants(smaller.form, region), theirs).allows_an_order():
                yield smaller
            else:
                distance = unlikeness((smaller.form, region.spaces), (hand, written.spaces))
                ruled_out = nsmallest(SHORTLIST, [*ruled_out, (distance, smaller)], itemgetter(0))
    yield from (smaller for _, smaller in ruled_out)
    if next(choices, None) is not None:
        raise Undecided(TOO_MANY_CHOICES)


def choices_to_keep(form: StandardForm, width: int) -> Iterator[Indices]:
    """Each set of so many columns that leaves out only what is in an equality, likeliest first."""
    n, tied = len(form.q), np.unique(form.A.nonzero()[1]).tolist()
    patterns = islice(product(*likely_parts(form, set(tied))), MAX_PATTERNS)
    likely = (chain(*parts) for parts in patterns if sum(map(len, parts)) == n - width)
    seen: set[frozenset[int]] = set()
    for gone in map(frozenset, chain(likely, combinations(tied[::-1], n - width))):
        if gone not in seen:
            seen.add(gone)
            yield np.delete(np.arange(n), list(gone))


def likely_parts(form: StandardForm, tied: set[int]) -> Iterator[list[list[int]]]:
    """What people eliminate of each array: none, all, an end, or all but its start."""
    families = defaultdict(list)
    for columns in form.layout.columns:
        families[family(columns)].append(columns)
    for members in families.values():
        places = np.concatenate([np.arange(each.start, each.stop) for each in members])
        grid = places.reshape((len(members) == 1 and members[0].shape) or -1)
        ends = (np.s_[-1:], np.s_[:1], np.s_[1:])
        parts = [grid, *(grid.swapaxes(0, k)[end] for k in range(grid.ndim) for end in ends)]
        distinct = dict.fromkeys(tuple(part.ravel().tolist()) for part in parts if part.size)
        yield [[], *(list(part) for part in distinct if tied.issuperset(part))]


def condensed(form: StandardForm, kept: Indices) -> Condensed | None:
    """The form in the columns kept, or None if the equalities do not determine the others."""
    n = len(form.q)
    if n * (n + len(form.h) + len(form.b)) > MAX_CONDENSED:
        raise Undecided(f"eliminating some of {n:,} variables through the equalities is too slow")
    gone = np.delete(np.arange(n), kept)
    rows = np.column_stack([dense(form.A), form.b])
    if (pivots := solve_for(gone, rows)) is None:
        return None

    # x = origin + Tz. The rows that were solved say 0 = 0 now, and keep their places.
    T, origin = np.eye(n)[:, kept], np.zeros(n)
    T[gone], origin[gone] = -rows[np.ix_(pivots, kept)], rows[pivots, -1]
    rows[pivots] = 0
    P, layout = times(T.T, times(form.P, T)), form.layout._replace(columns=columns_of(form, kept))
    smaller = StandardForm(
        P=(P + P.T) / 2,
        q=times(T.T, form.P @ origin + form.q),
        G=times(form.G, T),
        h=settled(form.h - form.G @ origin, abs(form.G) @ np.abs(origin)),
        A=rows[:, kept],
        b=rows[:, -1],
        lay_out=lambda: layout,
        sign=form.sign,
        offset=form.offset + form.sign * float(origin @ (form.P @ origin / 2 + form.q)),
        cones=form.cones,
        single=form.single,
        source=form.source,
    )
    return Condensed(smaller, [columns.name for columns in columns_of(form, gone)])


def solve_for(gone: Indices, rows: Matrix) -> Indices | None:
    """Gauss–Jordan elimination of [A b], in place. Gives the row that defines each variable.

    The row with the fewest unknowns goes first, so dynamics are stepped forward in time. A
    factorisation would lose their exact zeros, and their digits too where they are unstable.
    """
    pivots, unknowns = np.full(len(gone), -1), np.count_nonzero(rows[:, gone], axis=1)
    for _ in gone:
        unknowns[pivots[pivots >= 0]] = 0
        if not unknowns.any():
            return None
        row = np.argmin(np.where(unknowns, unknowns, np.inf))
        k = np.argmax(np.abs(rows[row, gone]))
        pivots[k] = row
        rows[row] /= rows[row, gone[k]]
        others = np.setdiff1d(np.flatnonzero(rows[:, gone[k]]), [row])
        multiples = np.outer(rows[others, gone[k]], rows[row])
        rows[others] = settled(rows[others] - multiples, np.abs(multiples))
        unknowns[others] = np.count_nonzero(rows[np.ix_(others, gone)], axis=1)
    return pivots


def times(left: Matrix, right: Matrix) -> Matrix:
    return settled(left @ right, abs(left) @ abs(right))


def settled(sums: Vector, terms: Vector) -> Vector:
    """0 where the terms cancel. A row of mere rounding would pass for a constraint."""
    return np.where(np.abs(sums) > DOUBLE.noise * terms, sums, 0.0)


def columns_of(form: StandardForm, kept: Indices) -> tuple[Columns, ...]:
    """An array that is kept whole stays one. Of any other, each entry goes by its label."""
    found: list[Columns] = []
    for columns in form.layout.columns:
        start, stop = np.searchsorted(kept, [columns.start, columns.stop]).tolist()
        if stop - start == columns.stop - columns.start:
            found.append(columns._replace(start=start))
        else:
            found += (Columns(form.variables[kept[k]], k) for k in range(start, stop))
    return tuple(found)
