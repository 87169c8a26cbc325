"""Parameters whose values were forgotten, and that would otherwise pass for variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from qpdsl.ir import expressions as e
from qpdsl.ir.walk import children, free_indices, has_variables, walk
from qpdsl.resolve.names.vocabulary import Vocabulary

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


def forgotten(reader: Reader) -> set[str]:
    """The symbols that appear once, and could always be chosen to satisfy their constraint."""
    draft, words = reader.draft, reader.words
    if words.declared:
        return set()
    variables = [name for name, each in draft.symbols.items() if isinstance(each, e.Variable)]
    once = {name for name in variables if reader.uses[name] == 1}
    if not once:
        return set()
    # x3 is a variable if x1 is one.
    costs = {node.name for node in walk(draft.objective) if isinstance(node, e.Variable)}
    sure = {draft.stem(name) for name in variables if name in costs or name not in once}
    once = {name for name in once if draft.stem(name) not in sure}
    neighbours: dict[str, list[bool]] = defaultdict(list)
    for left, relation, right, domain, _, _ in draft.constraints if once else ():
        for side, other in ((left, right), (right, left)):
            for name, indices in loose(side, words):
                # One c cannot satisfy x_i = c for every i.
                if name in once and (relation != "=" or indices >= set(domain.indices)):
                    neighbours[name].append(has_variables(other))
    # Between two variables, as in x ≤ t ≤ y, a symbol cannot always be chosen.
    return {name for name, varying in neighbours.items() if sum(varying) < 2}


def loose(expr: e.Expr, words: Vocabulary) -> Iterator[tuple[str, set[str]]]:
    """The variables that can move an expression either way at every point, and their indices."""
    match expr:
        case e.Variable(name) | e.Entry(e.Variable(name)):
            yield name, set(free_indices(expr))
        case e.Add() | e.MatrixOp() | e.Reduce("sum"):
            for child in children(expr):
                yield from loose(child, words)
        case e.Multiply(factors):
            # In y_i (w'x_i + b) the sign of b differs from one i to the next.
            arrays = (f for f in factors if isinstance(f, e.Parameter) and words.is_array(f.name))
            for factor in () if any(arrays) else factors:
                others = {
                    i for other in factors if other is not factor for i in free_indices(other)
                }
                yield from (each for each in loose(factor, words) if others <= each[1])
