"""Constraints as lines: joined into chains as a person would, with their ranges and labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.walk import has_variables
from qpdsl.render.expressions import Printer
from qpdsl.render.notation import TEXT, Notation, one_line
from qpdsl.syntax.spellings import PHRASES

NUMBERING = re.compile(r"[1-9]\d*(\.\d+)*")
MIRRORED = {"<=": ">=", ">=": "<=", "=": "="}


class Chain(NamedTuple):
    """What goes on one line: `0 ≤ α_i ≤ C` is three operands, and `x1, x2 ≥ 0` is two."""

    operands: tuple[tuple[e.Expr, ...], ...]
    relation: str
    domain: e.Domain
    label: str | None


def constraint_text(constraint: Constraint) -> str:
    """The relation and its ranges, without its label."""
    return relation(chain_of(constraint), Printer(TEXT))


def chain_of(constraint: Constraint) -> Chain:
    left, operator, right, domain, label, _ = constraint
    return Chain(((left,), (right,)), operator, domain, label)


def chains(model: Model) -> Iterator[Chain]:
    """The constraints in their order, with neighbours joined where a person would join them."""
    for bound, group in groupby(boxes(model.constraints), key=plain_bound):
        if bound is None:
            yield from group
        else:
            run = list(group)
            variables = tuple(chain.operands[0][0] for chain in run)
            yield run[0]._replace(operands=(variables, run[0].operands[1]))


def plain_bound(chain: Chain) -> tuple[object, ...] | None:
    """What `x1 ≥ 0` and `x2 ≥ 0` have in common."""
    match chain:
        case Chain(((e.Variable(_, ()),), (e.Number() as bound,)), "<=" | ">=", ((), ()), label):
            return chain.relation, bound, label
    return None


def boxes(constraints: Sequence[Constraint]) -> Iterator[Chain]:
    position = 0
    while position < len(constraints):
        pair = constraints[position : position + 2]
        joined = box(*pair) if len(pair) == 2 else None
        yield joined or chain_of(pair[0])
        position += 2 if joined else 1


def box(first: Constraint, second: Constraint) -> Chain | None:
    """Two bounds on one expression, as `0 ≤ α_i ≤ C`. Turning a side round changes no row."""
    if "=" in (first.relation, second.relation) or first.label != second.label:
        return None
    bounds = not has_variables(first.right) and not has_variables(second.right)
    if bounds and first.left == second.left and first.relation == MIRRORED[second.relation]:
        first = first._replace(left=first.right, relation=second.relation, right=first.left)
    if (first.right, first.relation, first.domain) != (second.left, second.relation, second.domain):
        return None
    if not has_variables(first.right):
        return None
    operands = (first.left,), (first.right,), (second.right,)
    return Chain(operands, first.relation, first.domain, first.label)


def relation(chain: Chain, show: Printer) -> str:
    text = f" {show.notation.sign(chain.relation)} ".join(map(show.listed, chain.operands))
    return ranged(text, chain.domain, show)


def ranged(text: str, domain: e.Domain, show: Printer) -> str:
    joint = show.notation.sign("gap" if domain.ranges else "with")
    return text + joint + show.domain(domain) if any(domain) else text


def labelled(text: str, label: str | None, notation: Notation) -> str:
    """`budget: …`, or `…  (3)`. What would read as mathematics is left out of the label."""
    name = one_line(re.sub(r"[^\w.\-]", " ", label or ""))
    if not name:
        return text
    if NUMBERING.fullmatch(name):
        return text + notation.sign("margin") + notation.words(f"({name})")
    head = f"{name}:" if is_plain(name) else f"({name}):"
    return notation.words(head) + notation.sign("space") + text


def is_plain(label: str) -> bool:
    """Whether a label can stand without brackets: a few words, of which none is a keyword."""
    words = re.split(r"[ -]", label.lower())
    keywords = any((word,) in PHRASES for word in words) or tuple(words) in PHRASES
    return len(words) <= 3 and all(map(str.isidentifier, words)) and not keywords
