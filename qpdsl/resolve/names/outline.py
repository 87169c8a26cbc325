"""The parts of a statement: its variables, its objective, its definitions and its other lines."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError, Source, Span
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import called, core_name, names_in, nodes, peeled, unlabelled
from qpdsl.resolve.given import Supplied
from qpdsl.resolve.names.declarations import declare, declare_arguments, without_notation
from qpdsl.resolve.names.spelling import Spelling, spelling_of
from qpdsl.resolve.names.survey import range_letters, survey
from qpdsl.resolve.names.vocabulary import NUMBERED, Vocabulary


class Definition(NamedTuple):
    body: t.Expr
    span: Span
    arguments: tuple[str, ...] = ()
    indices: tuple[str, ...] = ()
    line: t.Line = ()
    """What else stands on its line, for the ranges of its indices."""
    optional: bool = False
    """Whether it counts only if it is used: the name of the objective or a constraint, or data."""


@dataclass(eq=False, repr=False)
class Outline:
    source: Source
    words: Vocabulary
    objective: t.Objective
    body: t.Expr
    label: str | None
    items: list[t.Item]
    """Everything that is written."""
    lines: list[t.Line] = field(default_factory=list)
    remarks: int = 0
    """How many of the lines, at the end, stand after `where`."""
    definitions: dict[str, Definition] = field(default_factory=dict)

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(name.text for name in names_in(*self.items))

    def define(self, name: str, definition: Definition) -> None:
        words = self.words
        if name in self.definitions and not self.definitions[name].optional:
            hint = "give each case its own constraint" if definition.indices else "keep one"
            raise QpdslError(f"{name} is defined twice", definition.span, hint)
        self.definitions[name] = definition
        (words.functions if definition.arguments else words.valued).add(name)
        mentioned = {each.text for each in names_in(definition.body)}
        if not (definition.arguments or definition.indices) and is_number(definition.body, words):
            words.scalars.add(name)
        elif mentioned - words.data.keys() - words.indices:
            words.formulas.add(name)


def outline_of(statement: t.Statement, given: Supplied) -> Outline:
    objective = statement.objective
    replacements = [line for lines in given.definitions.values() for line in lines]
    lines = [(objective.body,), objective.over, *statement.constraints, *statement.definitions]
    words = Vocabulary(survey(lines + replacements, given.data.keys()), given.data)
    words.valued.update(given.unusable)
    heads, body = list[t.Expr](), objective.body
    if isinstance(body, t.Relation) and body.operators == ("=",):
        *heads, body = body.operands
    if isinstance(body, t.Relation):
        hint = "put s.t. or a new line between the objective and the constraints"
        raise QpdslError("the objective holds a relation", body.places[-1], hint)
    items = [item for line in lines for item in line]
    found = Outline(given.source, words, objective, body, objective.label, items)

    over = declare(objective.over, words, given)
    for line in replacements:
        for name, definition in definitions_on(line, found)[0]:
            found.define(name, definition._replace(optional=True))
    sections = (statement.constraints, statement.definitions)
    subject_to, where = ([without_notation(line, words) for line in each] for each in sections)
    remarks = [rest for line in where if (rest := take_definitions(found, line, given))]
    for head in heads:
        name_objective(found, head)
    constraints = [take_functions(found, take_values(found, line, given)) for line in subject_to]
    found.lines, found.remarks = [*over, *filter(None, constraints), *remarks], len(remarks)
    gather_numbered(found)
    return found


def is_number(body: t.Expr, words: Vocabulary) -> bool:
    """Whether a definition is plainly of one number."""

    def keeps_to_a_number(node: t.Item) -> bool:
        match node:
            case t.Name(text):
                is_function = words.is_built_in(text) and text not in ("eye", "ones", "zeros")
                return is_function or text in words.scalars or text == "pi"
            case t.Group(bracket, items):
                return len(items) == 1 and bracket != "{"
        return not isinstance(node, t.Matrix | t.Range)

    return all(map(keeps_to_a_number, nodes(body)))


def name_objective(found: Outline, head: t.Expr) -> None:
    """`f(x, y) =` names the objective and the variables, and `Z =` only the objective."""
    words, call = found.words, called(head)
    spelling = spelling_of(call[0] if call else head, words)
    variance = isinstance(head, t.Power) and core_name(head) in ("sigma", "s", "chi")
    if spelling is None and not isinstance(head, t.Product) and not variance:
        hint = "put s.t. or a new line between the objective and the constraints"
        raise QpdslError("the objective holds an equation", found.objective.body.span, hint)
    found.label = found.label or found.source.text[slice(*(call[0] if call else head).span)]
    if call and not found.objective.over and core_name(call[0]) not in ("Var", "E"):
        declare_arguments(call[1].items, words)
    if spelling and not call and not words.is_taken(spelling.name):
        mentioned = spelling.name in {name.text for name in names_in(found.body)}
        if not mentioned:
            found.definitions[spelling.name] = Definition(found.body, head.span, optional=True)


def definition_in(head: t.Expr, body: t.Expr, words: Vocabulary) -> tuple[str, Definition] | None:
    """What `head = body` defines, unless it is a constraint."""
    call = called(head)
    spelling = spelling_of(call[0] if call else head, words)
    if spelling is None or spelling.name in words.declared:
        return None
    indexed = any(
        words.letters_in(*items) for items in words.survey.subscripts.get(spelling.stem, ())
    )
    if spelling.numbers and indexed and has_unknowns(body, words):
        return None
    listed = call[1].items if call else () if spelling.numbers else spelling.subscripts
    if call and all(isinstance(item, t.Number) for item in listed):
        entry = spelling._replace(subscripts=listed).name
        return None if spelling.stem in words.declared else (entry, Definition(body, head.span))
    spellings = [spelling_of(item, words) for item in listed]
    if call and (indices := sample_indices(spellings, words)):
        return spelling.name, Definition(body, head.span, indices=indices)
    names = tuple(each.name for each in spellings if each and (each.numbers or not each.subscripts))
    if len(set(names)) < len(listed):
        return None
    if call and not set(names) <= words.survey.bound:
        return spelling.name, Definition(body, head.span, arguments=names)
    recurs = names and any(name.text == spelling.stem for name in names_in(body))
    if recurs or not set(names) <= words.indices:
        return None
    return spelling.name, Definition(body, head.span, indices=names)


def sample_indices(arguments: Sequence[Spelling | None], words: Vocabulary) -> tuple[str, ...]:
    """K(x_i, x_j) = … defines the entry i, j of a Gram matrix."""
    match arguments:
        case [Spelling(x, (t.Name(i),)), Spelling(z, (t.Name(j),))] if x == z and i != j:
            return (i, j) if {i, j} <= words.indices else ()
    return ()


def has_unknowns(body: t.Expr, words: Vocabulary) -> bool:
    """`where x_0 = y` is a constraint unless y is data."""
    return any(
        name.text not in words.data and not words.is_built_in(name.text) for name in names_in(body)
    )


def glued_to_a_variable(head: t.Expr, words: Vocabulary) -> list[str]:
    """The factors of the Ax in `Ax = 0`, which may be a product and not a new name."""
    pieces = words.split(head.text) if isinstance(head, t.Name) and not head.whole else []
    texts = [piece.text for piece in pieces]
    return texts if len(texts) > 1 and any(map(words.is_variable, texts)) else []


def is_unused_product(head: t.Expr, outline: Outline) -> bool:
    """After `where`, Ax is a product if A is a matrix or known, and nothing would use the name."""
    if not (factors := glued_to_a_variable(head, outline.words)):
        return False
    is_plausible = factors[0].isupper() or all(map(outline.words.is_known, factors))
    return is_plausible and outline.mentions[core_name(head) or ""] == 1


def definitions_on(line: t.Line, outline: Outline) -> tuple[list[tuple[str, Definition]], t.Line]:
    """The definitions on a line, and its other items."""
    words = outline.words
    found, rest = list[tuple[str, Definition]](), list[t.Item]()
    for position, item in enumerate(line):
        relation, defined = unlabelled(item), None
        if isinstance(relation, t.Relation) and set(relation.operators) == {"="}:
            after_with = any(isinstance(i, t.Keyword) and i.word == "with" for i in rest)
            ranged = range_letters(relation, line[position + 1 :], set(words.indices))
            if not after_with and not (ranged and set(ranged) <= words.indices):
                *heads, body = relation.operands
                if not any(is_unused_product(head, outline) for head in heads):
                    defined = [definition_in(head, body, words) for head in heads]
        if defined and all(defined):
            found += filter(None, defined)
        else:
            rest.append(item)
    return [(name, each._replace(line=tuple(rest))) for name, each in found], tuple(rest)


def take_definitions(found: Outline, line: t.Line, given: Supplied) -> t.Line:
    """The caller's value wins over the statement's."""
    definitions, rest = definitions_on(line, found)
    for name, definition in definitions:
        if name not in given.data and name not in given.definitions and name not in given.unusable:
            found.define(name, definition)
    return () if any(each.indices for _, each in definitions) else rest


def take_values(found: Outline, line: t.Line, given: Supplied) -> t.Line:
    """`A = [1 2; 3 4]` and the `n = 5` of a size are definitions, even without `where`."""
    kept: list[t.Item] = []
    for item in line:
        kept += take_definitions(found, (item,), given) if is_value(item, found) else [item]
    return tuple(kept)


def is_value(item: t.Item, found: Outline) -> bool:
    words = found.words
    match item:
        case t.Relation((head, body), ("=",)) if spelling := spelling_of(head, words):
            name, literal = spelling.name, peeled(body)[0]
            if spelling.subscripts or name in words.survey.bound | words.indices or names_in(body):
                return False
            factors = glued_to_a_variable(head, words)
            if factors and (factors[0].isupper() or found.mentions[name] == 1):
                return False
            if factors and all(map(words.is_taken, factors)):
                hint = f"write {'*'.join(factors)} for the product, or define {name} after where"
                raise QpdslError(f"{name} may be a product or a name of its own", item.span, hint)
            listed = isinstance(literal, t.Matrix) or len(getattr(literal, "items", ())) > 1
            # A value that nothing would use is more likely a constraint on a misspelt variable.
            is_wanted = found.mentions[name] > 1 and name not in words.data
            return listed or name in words.survey.limits or (bool(words.declared) and is_wanted)
    return False


def take_functions(found: Outline, line: t.Line) -> t.Line:
    """`g(x) = x1 + x2 ≤ 5` names a constraint, and without the bound only defines g."""
    kept: list[t.Item] = []
    for item in line:
        relation = unlabelled(item)
        if isinstance(relation, t.Relation) and relation.operators[0] == "=":
            head, body = relation.operands[:2]
            defined = definition_in(head, body, found.words) if called(head) else None
            if defined and defined[1].arguments and is_function_name(defined, found.words):
                found.define(defined[0], defined[1]._replace(optional=True))
                if len(relation.operands) == 2:
                    continue
                sides, operators = relation.operands[1:], relation.operators[1:]
                bound = t.Relation(sides, operators, relation.places[1:], relation.span)
                item = t.Labelled(getattr(item, "label", defined[0]), bound, item.span)
        kept.append(item)
    return tuple(kept)


def is_function_name(defined: tuple[str, Definition], words: Vocabulary) -> bool:
    name, definition = defined
    counts = any(each in words.indices or words.is_size(each) for each in definition.arguments)
    return name[0] in "cfghkCFGHK" and not words.is_taken(name) and not counts


def gather_numbered(found: Outline) -> None:
    """Where c_1, c_2, … have values and the statement writes c_i, they are the entries of c."""
    words, numbers = found.words, defaultdict(list)
    for name in words.scalars:
        if member := NUMBERED.fullmatch(name):
            numbers[member[1]].append(int(member[2]))
    for stem, listed in numbers.items():
        lists = [items for items in words.survey.subscripts.get(stem, ()) if names_in(*items)]
        whole = len(listed) > 1 and sorted(listed) == list(range(1, len(listed) + 1))
        if lists and whole and not words.is_taken(stem):
            span = lists[0][0].span
            entries = tuple(t.Name(f"{stem}{number}", span) for number in sorted(listed))
            found.define(stem, Definition(t.Group("[", entries, span), span))
