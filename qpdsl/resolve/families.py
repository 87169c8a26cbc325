"""Whether x1 and x2 are symbols of their own, or entries of an x that is also written."""

from __future__ import annotations

from fractions import Fraction

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir.walk import substituted, walk
from qpdsl.resolve.drafts import Chain, Draft
from qpdsl.resolve.names.vocabulary import NUMBERED, Vocabulary
from qpdsl.resolve.shapes.pins import Pin


def join_families(draft: Draft, words: Vocabulary) -> list[Pin]:
    refuse_listed_subscripts(draft)
    families = numbered_symbols(draft, words)
    if not families:
        return []
    nodes = list(walk(*draft.expressions()))
    indexed = {node.base for node in nodes if isinstance(node, e.Entry)}
    entries: dict[e.Expr, e.Entry] = {}
    pins, symbols = [], dict(draft.symbols)
    for stem, name in families:
        whole, numbers = symbols[stem], draft.members[name][1]
        member, span = draft.symbols.get(name, e.Parameter(name)), draft.places.get(name)
        if name in words.valued:
            if whole in indexed and isinstance(whole, e.Variable):
                pins.append(Pin(stem, numbers, draft.symbols.setdefault(name, member), span))
        elif type(member) is not type(whole) or stem in words.scalars:
            continue
        elif whole in indexed or not stands_apart(member, whole, draft, words, nodes):
            subscripts = tuple(e.Number(Fraction(number)) for number in numbers)
            entries[member] = e.Entry(whole, subscripts, span=span)
            del draft.symbols[name]
    for nested in (each for each in entries.values() if each.base in entries):
        hint = "write both subscripts together, as in x_{1,2}"
        raise QpdslError("this is an entry of what is itself an entry", nested.span, hint)
    if entries:
        draft.change(lambda expr: substituted(expr, entries))
    return pins


def refuse_listed_subscripts(draft: Draft) -> None:
    """Beside x1 and x2, x_{1,2} may mean both of them."""
    for name, (stem, numbers) in draft.members.items():
        each = [f"{stem}{number}" for number in numbers] if len(numbers) > 1 else []
        if len(set(each)) > 1 and all(own in draft.symbols for own in (name, *each)):
            hint = f"write {', '.join(each)} for each of them, or give a new symbol another letter"
            raise QpdslError("these subscripts have two readings", draft.places[name], hint)


def numbered_symbols(draft: Draft, words: Vocabulary) -> list[tuple[str, str]]:
    """The pairs such as x and x1 that are both symbols. One with a value need not be written."""
    valued = sorted(words.data.keys() | draft.definitions.keys())
    for found in filter(None, map(NUMBERED.fullmatch, valued)):
        draft.members.setdefault(found[0], (found[1], (int(found[2]),)))
    return [
        (stem, name)
        for name, (stem, _) in draft.members.items()
        if stem in draft.symbols and (name in draft.symbols or name in valued)
    ]


def stands_apart(
    member: e.Variable | e.Parameter,
    whole: e.Variable | e.Parameter,
    draft: Draft,
    words: Vocabulary,
    nodes: list[e.Expr],
) -> bool:
    """The intercept in β_0 + β'x and the x0 of x − x0 are no entries, nor is t1 of a cost t."""
    if {member.name, whole.name} <= words.declared.keys():
        return True
    costs = draft.objective.terms if isinstance(draft.objective, e.Add) else (draft.objective,)
    is_cost = whole in (cost.base if isinstance(cost, e.Power) else cost for cost in costs)
    kin = [numbers for stem, numbers in draft.members.values() if stem == whole.name]
    is_matrix = whole.name.isupper() and kin == [(1,)] and member.name in words.survey.names
    if (is_cost or is_matrix) and draft.members[member.name][1] == (1,) and words.has_arrays:
        name = whole.name
        other = f"give {member.name} another letter" if is_cost else f"{name}_1 for its first row"
        hint = f"write {name}*1 for {name} times all ones, or {other}"
        raise QpdslError(f"{member.name} has two readings", draft.places[member.name], hint)
    if is_cost:
        return True
    sums = [node.terms for node in nodes if isinstance(node, e.Add)]
    sums += [(each.left, each.right) for each in draft.constraints]
    return draft.members[member.name][1] == (0,) and any(
        member in terms and any(has_factor(term, whole) for term in terms) for terms in sums
    )


def has_factor(term: e.Expr, symbol: e.Expr) -> bool:
    return term == symbol or (isinstance(term, Chain) and symbol in walk(term))
