"""What is missing before a model can give numbers."""

from __future__ import annotations

from collections.abc import Collection

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.model import Model
from qpdsl.resolve.drafts import Draft
from qpdsl.resolve.given import Supplied, near_miss
from qpdsl.resolve.names.outline import Outline
from qpdsl.resolve.reading.forgotten import is_word
from qpdsl.resolve.shapes.assembly import Assembly
from qpdsl.wording import listed


def refuse_unusable(draft: Draft, given: Supplied) -> None:
    """A value that cannot be read matters only if the statement uses it."""
    for name, error in given.unusable.items():
        if name in draft.places:
            raise QpdslError(error.message, draft.places[name], error.hint)


def refuse_near_misses(draft: Draft, outline: Outline, given: Supplied) -> None:
    """Unused data is ignored, unless it looks meant for a symbol that has none."""
    words = outline.words
    unused = [key for key in given.data if key not in draft.places and key not in words.declared]
    for name in draft.symbols if unused else ():
        if not words.is_taken(name) and (key := near_miss(name, unused)):
            is_size = name in words.survey.limits and name.islower()
            if is_size and getattr(given.data[key].values, "ndim", 0) > 0:
                continue  # A matrix P is not meant for the p of Σ_{j=1}^p.
            hint = f"give it as {name}, or write {key} in the statement"
            raise QpdslError(f"{name} has no value, though {key} has", draft.places[name], hint)


def lacking(model: Model, assembly: Assembly, forgotten: Collection[str]) -> QpdslError | None:
    draft, outline, source = assembly.draft, assembly.outline, assembly.outline.source
    names = [each.name for each in model.parameters if each.name not in model.values]
    applied = [name for name in draft.places if is_absent_function(name, draft, outline)]
    missing = sorted(names + applied, key=lambda name: draft.places.get(name, (0, 0)))
    if missing:
        first = missing[0]
        hint = hint_for(first, draft, outline, first in forgotten)
        verb = "have no values" if len(missing) > 1 else "has no value"
        message = f"{listed(missing, last=' and ')} {verb}"
        return QpdslError(message, draft.places.get(first), hint, source)
    for what, span in assembly.measures.unfixed:
        hint = "give a range such as i = 1..n, a size such as x ∈ R^n, or data that has it"
        return QpdslError(f"nothing fixes {what}", span, hint, source)
    return None


def is_absent_function(name: str, draft: Draft, outline: Outline) -> bool:
    if name in draft.kernels:
        return not outline.words.is_taken(draft.kernels[name])
    return name in draft.absent


def hint_for(name: str, draft: Draft, outline: Outline, forgotten: bool) -> str:
    if name in draft.kernels or name in draft.absent:
        kernel = draft.kernels.get(name, name)
        return f"define the kernel, as in where {kernel}(u, v) = u'v, or give its Gram matrix"
    give = f"give it as data, or write where {name} = …"
    if forgotten and is_word(name):
        return f"leave it out if it is a unit or a remark, or {give}"
    if forgotten and not outline.words.declared:
        return f"as a variable it would make its constraint say nothing: {give}"
    if name in outline.words.survey.limits:
        return f"it gives a range, and follows from no data: {give}"
    variables = listed(outline.words.declared, last=" and ")
    return f"it is not among the variables ({variables}): {give}" if variables else give
