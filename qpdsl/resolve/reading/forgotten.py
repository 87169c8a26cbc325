"""Parameters whose values were forgotten, and that would otherwise pass for variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint
from qpdsl.ir.walk import children, free_indices, has_variables, walk
from qpdsl.resolve.drafts import is_written_out
from qpdsl.resolve.names.survey import ATOM
from qpdsl.resolve.names.vocabulary import Vocabulary
from qpdsl.syntax.spellings import GREEK

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader


def forgotten(reader: Reader) -> set[str]:
    """The symbols that cost nothing, and could always be chosen to satisfy their constraints."""
    draft = reader.draft
    if declared := reader.words.declared:
        return {name for name in draft.members.keys() - declared if is_centre(reader, name)}
    variables = [name for name, each in draft.symbols.items() if isinstance(each, e.Variable)]
    suspects = only_bounds(reader) | {name for name in variables if reader.uses[name] == 1}
    if not suspects:
        return set()
    priced = {node.name for node in walk(draft.objective) if isinstance(node, e.Variable)}
    # x3 is a variable if x1 is one.
    sure = [name for name in variables if name in priced or name not in suspects]
    families = set(map(draft.stem, sure))
    kin = {name for name in suspects if draft.stem(name) in families}
    suspects -= {name for name in kin if name in priced or not is_centre(reader, name)}
    once = {name for name in suspects if reader.uses[name] == 1}
    neighbours: dict[str, list[bool]] = defaultdict(list)
    for constraint in draft.constraints if once else ():
        for name, other in satisfying(constraint, reader.words):
            neighbours[name].append(has_variables(other))
    # Between two variables, as in x ≤ t ≤ y, a symbol cannot always be chosen.
    free = {name for name, varying in neighbours.items() if sum(varying) < 2}
    return (suspects - once) | (once & free)


def is_centre(reader: Reader, name: str) -> bool:
    """The x0 of ‖x − x0‖ is no entry of x."""
    draft = reader.draft
    stem, numbers = draft.members.get(name, (name, ()))
    if numbers != (0,):
        return False
    pair = {e.Variable(name), e.Variable(stem)}
    sums = (node for node in walk(*draft.expressions()) if isinstance(node, e.Add))
    return any(pair <= set(each.terms) for each in sums)


def only_bounds(reader: Reader) -> set[str]:
    """The C of `a ≤ C, b ≤ C`, which is only ever a bound on one side, and the kg of `≤ 4 kg`."""
    directions: dict[str, list[bool | None]] = defaultdict(list)
    for left, relation, right, *_ in reader.draft.constraints:
        bound = right.terms[0] if isinstance(right, e.Add) and len(right.terms) == 1 else right
        if isinstance(bound, e.Variable) and (is_written_out(left) or has_variables(left)):
            is_unit = bound is not right and is_word(bound.name)
            weight = right.weights[0] if isinstance(right, e.Add) else 1
            if is_unit or relation != "=":
                is_upper = (relation == "<=") == (weight > 0)
                directions[bound.name].append(None if is_unit else is_upper)
    return {
        name
        for name, found in directions.items()
        if len(set(found)) == 1 and len(found) >= reader.uses[name]
    }


def is_word(name: str) -> bool:
    return name.isalpha() and not ATOM.fullmatch(name) and name not in GREEK


def satisfying(constraint: Constraint, words: Vocabulary) -> Iterator[tuple[str, e.Expr]]:
    """The variables that could satisfy a constraint by themselves, each with the other side."""
    left, relation, right, domain, *_ = constraint
    for side, other, is_lesser in (
        (left, right, relation == "<="),
        (right, left, relation == ">="),
    ):
        gap = difference_in(side) if is_lesser and not has_variables(other) else None
        for name, indices in loose(gap or side, words):
            # One c cannot satisfy x_i = c for every i.
            if (relation != "=" and not gap) or indices >= set(domain.indices):
                yield name, other


def difference_in(distance: e.Expr) -> e.Expr | None:
    """The x − c of ‖x − c‖ or of its square."""
    match distance:
        case e.Power(base, e.TWO):
            return difference_in(base)
        case e.Norm(e.Add() as difference) | e.Call("abs", (e.Add() as difference,)):
            return difference
    return None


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
            whole = (f.argument if isinstance(f, e.MatrixOp) else f for f in factors)
            arrays = (f for f in whole if isinstance(f, e.Parameter) and words.is_array(f.name))
            for factor in () if any(arrays) else factors:
                others = {
                    i for other in factors if other is not factor for i in free_indices(other)
                }
                yield from (each for each in loose(factor, words) if others <= each[1])
