"""Spellings that have two readings only because of something elsewhere in the statement."""

from __future__ import annotations

import re

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.resolve.drafts import Draft
from qpdsl.resolve.forms import nodes, unlabelled
from qpdsl.resolve.names.outline import Outline
from qpdsl.resolve.reading.sets import not_continuous

SCIENTIFIC = re.compile(r"(.*)([eE])([-+]?)(\d+)")


def refuse_exponent_or_symbol(outline: Outline) -> None:
    """2e1 is twenty or twice e1, and 2e-1 a fifth or twice e less one."""
    words = outline.words
    numbered = words.numbered & {"e", "E"}
    alone = (words.survey.names - words.survey.subscripts.keys()) & {"e", "E"}
    for node in nodes(*outline.items) if numbered or alone else ():
        if isinstance(node, t.Number) and (found := SCIENTIFIC.fullmatch(node.text)):
            number, letter, sign, digits = found.groups()
            if (letter in alone and number != "1") if sign else letter in numbered:
                power = f"{number}*10^{{{sign}{digits}}}"
                product = f"{number}*{letter}{f' {sign} ' if sign else ''}{digits}"
                hint = f"write {power} for the number, or {product} for the symbol"
                raise QpdslError(f"{node.text} has two readings", node.span, hint)


def refuse_counted_variables(draft: Draft, outline: Outline) -> None:
    """`x = 0, 1, 2, …` looks like the range of an index."""
    words = outline.words
    for item in outline.items if words.survey.bound else ():
        match unlabelled(item):
            case t.Relation((t.Name(name), _), ("=",)):
                counted = name in words.survey.bound and name not in words.in_subscripts
                if counted and isinstance(draft.symbols.get(name), e.Variable):
                    raise not_continuous(item.span)
