"""Whether x1 and x2 are symbols of their own, or entries of an x that is also written."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from qpdsl.ir import expressions as e
from qpdsl.ir.walk import substituted, walk
from qpdsl.resolve.drafts import Chain, Draft
from qpdsl.resolve.vocabulary import Vocabulary

Pins = dict[str, tuple[e.Entry, e.Expr]]
"""The entries of variables that have values of their own, as x_0 has in `where x_0 = 1`."""


def join_families(draft: Draft, words: Vocabulary) -> Pins:
    families: dict[str, list[str]] = defaultdict(list)
    for name, (stem, _) in draft.members.items():
        if stem in draft.symbols and name in draft.symbols:
            families[stem].append(name)
    numbered = (name for name in words.valued if name not in draft.symbols)
    for name in numbered:
        stem = name.rstrip("0123456789")
        if (
            stem != name
            and stem in draft.symbols
            and name in words.data.keys() | draft.definitions.keys()
        ):
            draft.members[name] = stem, (int(name[len(stem) :]),)
            families[stem].append(name)
    if not families:
        return {}

    nodes = list(walk(*draft.expressions()))
    indexed = {
        n.base.name
        for n in nodes
        if isinstance(n, e.Entry) and isinstance(n.base, e.Variable | e.Parameter)
    }
    entries: dict[e.Expr, e.Expr] = {}
    pins: Pins = {}
    for stem, names in families.items():
        whole = draft.symbols[stem]
        for name in names:
            numbers = tuple(e.Number(Fraction(number)) for number in draft.members[name][1])
            entry = e.Entry(whole, numbers, span=draft.places.get(name))
            member = draft.symbols.get(name, e.Parameter(name))
            if name in words.valued:
                if stem in indexed and isinstance(whole, e.Variable):
                    pins[name] = entry, draft.symbols.setdefault(name, member)
            elif type(member) is type(whole) and stem not in words.scalars:
                if stem in indexed or not stands_apart(member, whole, draft, words, nodes):
                    entries[member] = entry
                    del draft.symbols[name]
    if entries:
        draft.change(lambda expr: substituted(expr, entries))
    return pins


def stands_apart(
    member: e.Variable | e.Parameter,
    whole: e.Variable | e.Parameter,
    draft: Draft,
    words: Vocabulary,
    nodes: list[e.Expr],
) -> bool:
    """The intercept in β_0 + β'x is no entry of β, and t1 is none of a t that is a cost."""
    if {member.name, whole.name} <= words.declared.keys():
        return True
    costs = draft.objective.terms if isinstance(draft.objective, e.Add) else (draft.objective,)
    if whole in (cost.base if isinstance(cost, e.Power) else cost for cost in costs):
        if draft.members[member.name][1] == (1,) and words.valued - words.scalars:
            name = whole.name
            hint = f"write {name}*1 for {name} in every entry, or give {member.name} another letter"
            raise QpdslError(f"{member.name} has two readings", draft.places[member.name], hint)
        return True
    return draft.members[member.name][1] == (0,) and any(
        member in node.terms and any(multiplies(term, whole) for term in node.terms)
        for node in nodes
        if isinstance(node, e.Add)
    )


def multiplies(term: e.Expr, symbol: e.Expr) -> bool:
    return isinstance(term, Chain) and symbol in walk(term)
