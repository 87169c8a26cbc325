"""Spellings that have two readings only because of something elsewhere in the statement."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.resolve.drafts import Draft
from qpdsl.resolve.forms import covering, factors_of, names_in, nodes, terms_of, unlabelled
from qpdsl.resolve.names.outline import Outline
from qpdsl.syntax.foreign import not_continuous
from qpdsl.syntax.labels import label_or_factor
from qpdsl.syntax.spellings import CONJUNCTIONS

SCIENTIFIC = re.compile(r"(.*)([eE])([-+]?)(\d+)")


def refuse_doubtful_text(outline: Outline) -> None:
    """What can be told before the statement is read."""
    refuse_exponent_or_symbol(outline)
    refuse_unbraced_shifts(outline)


def refuse_doubtful_symbols(draft: Draft, outline: Outline, uses: Mapping[str, int]) -> None:
    """What shows only once it is known which symbols there are."""
    refuse_counted_variables(draft, outline)
    refuse_flattened_squares(draft, outline, uses)
    refuse_flattened_scripts(draft, outline)
    refuse_valued_labels(draft, outline)
    refuse_valued_conjunctions(draft, outline)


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


def refuse_flattened_squares(draft: Draft, outline: Outline, uses: Mapping[str, int]) -> None:
    """A lone x2 beside x, or x12 beside x1, is what a paste leaves of a square."""
    words, symbols = outline.words, draft.symbols
    for name in draft.members:
        base = name[:-1]
        is_lone = name[-1] == "2" and uses[name] == 1 and base in symbols
        if not is_lone or name not in words.survey.names or words.is_taken(name):
            continue
        has_kin = f"{base}1" in symbols or f"{base}3" in symbols
        if not (has_kin or words.shows_arrays or draft.declarations):
            stem = draft.stem(name)
            subscripted = f"{stem}_{name.removeprefix(stem)}"
            hint = f"write {base}^2 for the square, or {subscripted} for a subscript"
            message = f"{name} may be {base}^2, flattened by a paste"
            raise QpdslError(message, draft.places[name], hint)


def refuse_flattened_scripts(draft: Draft, outline: Outline) -> None:
    """The T of `μTw` is a transpose, and beside ξ the `xi` of an unused array x is x_i."""
    words = outline.words
    is_glued = "T" not in words.survey.names and not words.declared
    if is_glued and isinstance(draft.symbols.get("T"), e.Variable):
        hint = "write ^T for a transpose, or put a space after a variable T"
        raise QpdslError("this T may be a transpose, flattened by a paste", draft.places["T"], hint)
    if "xi" in draft.symbols and words.is_array("x") and "x" not in draft.places:
        spellings = {name.whole: name for name in names_in(*outline.items) if name.text == "xi"}
        if len(spellings) > 1:
            raise QpdslError("xi has two readings", spellings[False].span, "write x_i or ξ")


def refuse_valued_labels(draft: Draft, outline: Outline) -> None:
    """`≤ 2 (budget)` and `(B) x ≤ 2` look labelled, unless nothing else uses that value."""
    unused, text = outline.words.data.keys() - draft.places.keys(), outline.source.text
    for item in (outline.objective, *outline.items) if unused else ():
        label = getattr(item, "label", None) or ""
        if label.lstrip("0123456789") in unused:
            bracketed = rf" *((?:\\left)?\({re.escape(label)}(?:\\right)?\)) *"
            for found in re.finditer(bracketed, text):
                if found.end() == item.span[0] or found.start() == item.span[1]:
                    raise label_or_factor(label, found.span(1))


def refuse_valued_conjunctions(draft: Draft, outline: Outline) -> None:
    """The Portuguese e of `0 ≤ 2 e x ≤ 3` means "and", unless nothing else uses a value e."""
    unused = (outline.words.data.keys() & CONJUNCTIONS.keys()) - draft.places.keys()
    for left, right in pairwise(outline.items) if unused else ():
        gap = left.span[1], right.span[0]
        if (letter := outline.source.text[slice(*gap)].strip()) in unused:
            hint = "write a comma between constraints, or * between factors"
            raise QpdslError(f'this {letter} may mean "and" or be a factor', gap, hint)


def refuse_unbraced_shifts(outline: Outline) -> None:
    """Beside another x_k, the `x_k+1` of a forum is more likely x_{k+1} than x_k + 1."""
    words, text = outline.words, outline.source.text
    if not words.survey.subscripts or ("+1" not in text and "-1" not in text):
        return
    for node in nodes(*outline.items):
        if isinstance(node, t.Relation | t.Sum):
            sides = node.operands if isinstance(node, t.Relation) else (node,)
            refuse_shift_among([term for side in sides for term in terms_of(side)], text)


def refuse_shift_among(terms: Sequence[t.Expr], text: str) -> None:
    ends = [factors_of(term)[-1] for term in terms]
    for end, following in zip(ends, terms[1:], strict=False):
        entry = typed_entry(end, text)
        shift = text[end.span[1] : following.span[1]] if entry else ""
        if shift in ("+1", "-1") and [typed_entry(each, text) for each in ends].count(entry) > 1:
            hint = f"write {entry[0]}_{{{entry[-1]}{shift}}}, or put spaces around the sign"
            raise QpdslError(f"{entry}{shift} has two readings", covering(end, following), hint)


def typed_entry(factor: t.Expr, text: str) -> str:
    """The `x_k` with which a factor such as `Ax_k` ends, if it is typed without braces."""
    ending = text[factor.span[1] - 3 : factor.span[1]] if isinstance(factor, t.Subscript) else ""
    return ending if ending[1:2] == "_" and ending[2:].islower() else ""
