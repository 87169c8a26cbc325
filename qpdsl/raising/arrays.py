"""Products of entries as products of arrays: Σ_j A_ji α_j becomes A'α.

An index is hidden where it runs along whole axes on which the statement itself writes none.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import children, expressions_of, free_indices, has_variables, walk

Written = Mapping[str, int]
"""For each symbol, how many subscripts it is written with: 1 for the x of `w'x_i`, 0 for the w."""


class NeedsIndicesError(Exception):
    """Matrix notation has no way to say it."""


class Array(NamedTuple):
    """A scalar, vector or matrix, and the hidden index that runs along each of its axes."""

    expr: e.Expr
    indices: tuple[str, ...]


def written_in(model: Model) -> dict[str, int]:
    found: dict[str, int] = {}
    for node in walk(*expressions_of(model)):
        if isinstance(node, e.Entry) and isinstance(node.base, e.Variable | e.Parameter):
            found[node.base.name] = max(found.get(node.base.name, 0), len(node.subscripts))
    return found


def hideable(
    candidates: Sequence[e.Interval | e.Member],
    domain: e.Domain,
    factors: Sequence[e.Expr],
    written: Written,
) -> dict[str, e.Interval]:
    """Those of the ranges whose indices the factors can do without, and the domain does not use."""
    tied = {name for part in children(domain) for name in free_indices(part)}
    used = {name for factor in factors for name in free_indices(factor)} - tied
    hidden = {
        part.name: part
        for part in candidates
        if isinstance(part, e.Interval) and part.step == 1 and part.name in used
    }
    while shown := hidden.keys() & {
        name for each in factors for name in free_indices(as_array(each, hidden, written).expr)
    }:
        hidden = {name: part for name, part in hidden.items() if name not in shown}
    return hidden


def as_array(factor: e.Expr, hidden: Mapping[str, e.Interval], written: Written) -> Array:
    """The factor without the hidden indices among its last two subscripts."""
    if not isinstance(factor, e.Entry):
        return Array(factor, ())
    base, kept, names = factor.base, list(factor.subscripts), list[str]()
    least = written.get(base.name, 0) if isinstance(base, e.Variable | e.Parameter) else 0
    while len(kept) > least and len(names) < 2 and isinstance(last := kept[-1], e.Index):
        part = hidden.get(last.name)
        if part is None or (part.first, part.last) != shape_of(base)[len(kept) - 1]:
            break
        names.insert(0, last.name)
        kept.pop()
    expr = e.Entry(base, tuple(kept)) if kept else base
    if len(set(names)) < len(names):
        return Array(e.MatrixOp("diag", expr), (names[0],))
    return Array(expr, tuple(names))


class Network:
    """Arrays that share indices. Each is used up as a product takes it in."""

    def __init__(self, arrays: Sequence[Array], hidden: Mapping[str, e.Interval]) -> None:
        self.arrays = [each for each in arrays if each.indices]
        self.unvisited = dict(hidden)

    def scalars(self) -> list[e.Expr]:
        """What is left, summed over all its indices."""
        found: list[e.Expr] = []
        while self.arrays:
            index = min(self.arrays, key=lambda each: len(each.indices)).indices[0]
            ones = self.ones(index)
            match self.along(index):
                case [only]:
                    found.append(e.Dot(ones, only))
                case [left, right] if left == right:
                    found.append(e.Power(e.Norm(left, "2"), e.TWO))
                case [left, *others]:
                    found.append(e.Dot(left, entrywise(others)))
        return found

    def vector(self, index: str) -> e.Expr:
        """The product of all that is tied to an index, summed over the other indices."""
        ones = self.ones(index)
        return entrywise(self.along(index) or [ones])

    def ones(self, index: str) -> e.Expr:
        if index not in self.unvisited:  # A cycle, as in a trace.
            raise NeedsIndicesError
        _, first, last, _ = self.unvisited[index]
        return e.Filled("ones", (e.Axis(first, last),))

    def along(self, index: str) -> list[e.Expr]:
        del self.unvisited[index]
        using = [each for each in self.arrays if index in each.indices]
        self.arrays = [each for each in self.arrays if index not in each.indices]
        vectors = []
        for expr, indices in sorted(using, key=lambda each: len(each.indices)):
            if indices == (index,):
                vectors.append(expr)
            elif indices[0] == index:
                vectors.append(e.Dot(expr, self.vector(indices[1])))
            else:
                vectors.append(e.Dot(e.MatrixOp("transpose", expr), self.vector(indices[0])))
        return vectors


def entrywise(vectors: Sequence[e.Expr]) -> e.Expr:
    """diag(u) v, with the variables on the right."""
    *others, last = sorted(vectors, key=has_variables)
    return reduce(lambda right, left: e.Dot(e.MatrixOp("diag", left), right), others, last)
