"""One look over the whole tree, for the facts that decide how a name is read anywhere in it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from qpdsl.ir import tree as t
from qpdsl.resolve.forms import OPERATORS, REALS, core_name, names_in, nodes, parts, unlabelled
from qpdsl.syntax.spellings import GREEK, USUAL_INDICES

ATOM = re.compile(r"[^\W\d_]\d*")
"""A letter and its digits, which cannot be several symbols."""
USUAL_SIZES = frozenset("nmNMT")
"""The letters that are sizes in a subscript even if no range says so."""


@dataclass(eq=False, repr=False)
class Survey:
    keys: Collection[str]
    """The names of the data."""
    names: set[str] = field(default_factory=set)
    """Every name, whatever it carries, but for those that are a subscript by themselves."""
    subscripts: dict[str, list[Sequence[t.Item]]] = field(default_factory=lambda: defaultdict(list))
    """For each name, the lists that stand under it."""
    bound: set[str] = field(default_factory=set)
    """The letters that a sum or a range binds."""
    limits: set[str] = field(default_factory=set)
    """The other names in ranges and limits: sizes and sets."""
    ends: set[str] = field(default_factory=set)
    """The limits that end a pattern, as n does in `x_1 + … + x_n`."""
    listed: set[str] = field(default_factory=set)
    """The names that are items of a list by themselves, as in `RS, RT ≥ 0`."""
    raised: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each name, the names in its superscripts."""
    kinds: set[type] = field(default_factory=set)
    """The kinds of node that occur, but for the commonest."""

    def is_word(self, stem: str, items: Sequence[t.Item]) -> bool:
        """Whether a subscript is a word, as in Σ_inv and max_cost, and not an index."""
        match items:
            case [t.Name(text)] if f"{stem}_{text}" in self.keys:
                return True
            case [t.Name(text) as name] if not letters_of(name):
                return text not in self.subscript_letters()
        return False

    def subscript_letters(self) -> set[str]:
        lists = (items for each in self.subscripts.values() for items in each)
        return {
            letter
            for items in lists
            for name in names_in(*items)
            for letter in (name.text, *(name.text if len(name.text) <= 3 else ()))
        }


def survey(lines: Sequence[Sequence[t.Item]], keys: Collection[str]) -> Survey:
    found = Survey(keys)
    written = [item for line in lines for item in line]
    note_listed(found, lines)
    scripted, groups = note_nodes(found, written)
    lists = [*lines, *(group.items for group in groups)]
    # Whether max_day binds an index depends on the other subscripts, so they come first.
    for node in sorted(scripted, key=lambda node: core_name(node) in OPERATORS):
        note_script(found, node)
    letters = found.subscript_letters() | USUAL_INDICES
    for items in lists:
        note_ranges(found, [unlabelled(item) for item in items], letters)
    if t.Dots in found.kinds:
        for items in (*lists, *map(parts, nodes(*written))):
            note_ends(found, items)
    note_last_entries(found)
    found.limits = (found.limits | found.ends) - set("ij")
    return found


def note_listed(found: Survey, lines: Sequence[Sequence[t.Item]]) -> None:
    for item, following in (pair for line in lines for pair in pairwise(line)):
        if isinstance(item, t.Name):
            beside = following.operands[0] if isinstance(following, t.Relation) else item
            found.listed.update(each.text for each in (item, beside) if isinstance(each, t.Name))


def note_nodes(found: Survey, written: Sequence[t.Item]) -> tuple[list[t.Item], list[t.Group]]:
    """Notes the names and the kinds of node. Gives what carries a script, and the brackets."""
    stack, scripted, groups = list(written), list[t.Item](), list[t.Group]()
    # A written-out problem is nearly all names, numbers, products and sums.
    while stack:
        node = stack.pop()
        if type(node) is t.Name:
            found.names.add(node.text)
        elif type(node) is t.Product:
            stack += node.factors
        elif type(node) is t.Sum:
            stack += node.terms
        elif type(node) is t.Subscript:
            scripted.append(node)
            stack.append(node.base)
            stack += (item for item in node.items if not isinstance(item, t.Name))
        elif type(node) is not t.Number:
            found.kinds.add(type(node))
            stack += parts(node)
            if type(node) is t.Group:
                groups.append(node)
            elif type(node) is t.Power:
                scripted.append(node)
    return scripted, groups


def note_last_entries(found: Survey) -> None:
    """Beside x_i or R^n, x_n is the last entry."""
    dimensions = {name for space in REALS for name in found.raised.get(space, ())}
    for under in found.subscripts.values():
        singles = {name.text for items in under for name in names_in(*items)}
        sizes = singles if singles & (found.bound | USUAL_INDICES) else singles & dimensions
        found.limits |= (sizes & USUAL_SIZES) - found.bound


def note_ends(found: Survey, items: Sequence[t.Item]) -> None:
    """The letters in the subscripts after an ellipsis that are not in those before it."""

    def letters(item: t.Item) -> set[str]:
        item = unlabelled(item)
        inside = list(nodes(item.operands[0] if isinstance(item, t.Relation) else item))
        under = (each for node in inside if isinstance(node, t.Subscript) for each in node.items)
        names = (node.text for node in inside if isinstance(node, t.Name) and not node.whole)
        glued = (text[1] for text in names if len(text) % 2 == 0 and len(set(text[1::2])) == 1)
        texts = (*(name.text for name in names_in(*under)), *glued)
        return {letter for text in texts if len(text) <= 2 for letter in text if letter.isalpha()}

    for before, item, after in zip(items, items[1:], items[2:], strict=False):
        if isinstance(item, t.Dots):
            found.ends |= letters(after) - letters(before)


def note_script(found: Survey, node: t.Item) -> None:
    name = core_name(node)
    if isinstance(node, t.Power):
        if OPERATORS.get(name or "") == "sum":
            found.limits.update(each.text for each in names_in(node.exponent))
        elif name and type(node.exponent) is not t.Number:
            found.raised[name].update(each.text for each in names_in(node.exponent))
    elif isinstance(node, t.Subscript) and name:
        if name not in OPERATORS:
            found.subscripts[name].append(node.items)
        elif not found.is_word(name, node.items):
            found.bound.update(binder_letters(node.items))
            note_ranges(found, node.items, found.bound)


def letters_of(item: t.Item) -> list[str]:
    """The indices of `i`, `ij`, `i j` and `(i, j)`, and none of anything else."""
    if isinstance(item, t.Name):
        if ATOM.fullmatch(item.text) or item.text in GREEK:
            return [item.text]
        several = len(item.text) == 2 or set(item.text) <= set("ijklst")
        return list(item.text) if several and item.text.isalpha() else []
    inner = item.items if isinstance(item, t.Group) else ()
    inner = item.factors if isinstance(item, t.Product) else inner
    if all(isinstance(each, t.Name) and len(letters_of(each)) == 1 for each in inner):
        return [letter for each in inner for letter in letters_of(each)]
    return []


def bound_by(item: t.Item) -> list[str]:
    """The indices of `letters_of`; before a range, a word is an index too (`day = 1..7`)."""
    return letters_of(item) or ([item.text] if isinstance(item, t.Name) else [])


def binder_letters(items: Sequence[t.Item]) -> list[str]:
    """The letters that the list under a sum may bind."""
    letters: list[str] = []
    is_condition = False
    for item in items:
        if isinstance(item, t.Keyword):
            is_condition = item.word == "with"
        elif not isinstance(item, t.Relation):
            follows_range = letters and any(isinstance(each, t.Dots) for each in items)
            letters += [] if follows_range else bound_by(item)
        elif item.operators[0] in ("=", "in", "not in"):
            letters += bound_by(item.operands[0])
        else:
            is_of_indices = all(core_name(side) in USUAL_INDICES for side in item.operands)
            sides = item.operands if is_of_indices else item.operands[1:-1] or item.operands
            named = [letter for side in sides for letter in letters_of(side)]
            first = [] if is_condition else named[:1]
            letters += [each for each in named if each in USUAL_INDICES or each in first]
    return letters


def note_ranges(found: Survey, items: Sequence[t.Item], letters: set[str]) -> None:
    """Finds `i = 1..n`, `∀ i`, `1 ≤ i ≤ m` and the like in a list. `letters` may be indices."""
    quantified = False
    for position, item in enumerate(items):
        following = items[position + 1 : position + 4]
        quantified = quantified and not isinstance(item, t.Dots)
        if isinstance(item, t.Keyword):
            quantified = item.word == "for"
        elif isinstance(item, t.Dots) and following:
            last = (
                following[0].operands[0] if isinstance(following[0], t.Relation) else following[0]
            )
            if not isinstance(last, t.Subscript) and position and is_count(items[position - 1]):
                found.limits.update(name.text for name in names_in(last))
        elif isinstance(item, t.Range):
            found.limits.update(name.text for name in names_in(item))
        elif not isinstance(item, t.Relation):
            if quantified and set(letters_of(item)) <= letters:
                found.bound.update(letters_of(item))
        elif bound := range_letters(item, following, letters):
            if bound[0] in found.subscripts and bound[0] not in letters:
                continue  # c = 1:3 beside c_i is a vector
            found.bound.update(bound)
            ends = (side for side in item.operands if not set(bound_by(side)) & set(bound))
            found.limits.update(name.text for name in names_in(*ends))


def range_letters(item: t.Relation, following: Sequence[t.Item], letters: set[str]) -> list[str]:
    """The indices to which a relation gives a range, if it does."""
    if len(item.operands) == 2 and item.operators[0] not in ("=", "in"):
        return []
    subject, right = bound_by(item.operands[0]), item.operands[1]
    known = bool(subject) and set(subject) <= letters
    if item.operators == ("=",):
        dotted = any(isinstance(each, t.Dots | t.Range) for each in (right, *following[:3]))
        listed = known and bool(following) and isinstance(following[0], t.Number)
        counted = dotted and (isinstance(right, t.Range) or is_count(item))
        lower = known or (bool(subject) and subject[0].islower())
        return subject if listed or (counted and lower and runs_on(right, following)) else []
    if item.operators == ("in",):
        return subject if known else []
    inner = [letter for side in item.operands[1:-1] for letter in letters_of(side)]
    return inner if set(inner) <= letters and all(map(is_count, item.operands)) else []


def runs_on(right: t.Expr, following: Sequence[t.Item]) -> bool:
    """Whether `i = right` is a range by itself, or with the items that follow it."""
    for item in (right, *following):
        if isinstance(item, t.Dots | t.Range):
            return True
        if not is_count(item) or isinstance(item, t.Relation):
            return False
    return False


def is_count(item: t.Item) -> bool:
    """Whether an item could be a whole number: `2`, `n − 1`, `2m`; or ends in one, as `i = 1`."""
    match item:
        case t.Relation(operands):
            return is_count(operands[-1])
        case t.Sum(terms):
            return len(terms) <= 3 and all(map(is_count, terms))
        case t.Name(text):
            return not text[-1].isdigit() or text[0] in "nmNMTt"
        case t.Product(factors):
            return all(isinstance(each, t.Number | t.Name) for each in factors)
    return isinstance(item, t.Number)
