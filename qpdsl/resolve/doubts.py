"""Spellings that have two readings only because of something elsewhere in the statement."""

from __future__ import annotations

import re
from collections.abc import Mapping

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.resolve.drafts import Draft
from qpdsl.resolve.forms import factors_of, names_in, nodes, terms_of, unlabelled
from qpdsl.resolve.names.outline import Outline
from qpdsl.syntax.foreign import not_continuous
from qpdsl.syntax.labels import label_or_factor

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
            raise QpdslError(
                f"{name} may be {base}^2, flattened by a paste", draft.places[name], hint
            )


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
            bracketed = rf" *(\({re.escape(label)}(?:\\right)?\)) *"
            for found in re.finditer(bracketed, text):
                if found.end() == item.span[0] or found.start() == item.span[1]:
                    raise label_or_factor(label, found.span(1))


def refuse_unbraced_shifts(outline: Outline) -> None:
    """Beside another x_k, the `x_k+1` of a forum is more likely x_{k+1} than x_k + 1."""
    text = outline.source.text
    if not outline.words.survey.subscripts or not re.search(r"_[a-z][-+]1\b", text):
        return
    for node in nodes(*outline.items):
        sides = node.operands if isinstance(node, t.Relation) else ()
        sides = (node,) if isinstance(node, t.Sum) else sides
        ends = [factors_of(term)[-1] for side in sides for term in terms_of(side)]
        entries = [text[slice(*end.span)][-3:] for end in ends]
        for end, entry in zip(ends, entries, strict=True):
            shift = re.compile(r"(?<=_[a-z])[-+]1(?![\w.])").match(text, end.span[1])
            if shift and entries.count(entry) > 1:
                stem, index = entry[0], entry[-1]
                hint = f"write {stem}_{{{index}{shift[0]}}}, or put spaces around the sign"
                span = end.span[0], shift.end()
                raise QpdslError(f"{entry}{shift[0]} has two readings", span, hint)
