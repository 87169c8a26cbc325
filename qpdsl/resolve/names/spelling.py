"""From what is written around a name to the symbol that it spells, and its subscripts."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from qpdsl.diagnostics import Span
from qpdsl.ir import tree as t
from qpdsl.resolve.forms import Postfix, names_in, peeled, unbracketed
from qpdsl.resolve.names.vocabulary import NUMBERED, Vocabulary
from qpdsl.syntax.spellings import GREEK, USUAL_INDICES


class Spelling(NamedTuple):
    stem: str
    """With its marks and words: `xi_star`, `umin`."""
    subscripts: tuple[t.Item, ...]
    rest: tuple[Postfix, ...]
    """The powers and transposes."""
    span: Span

    @property
    def numbers(self) -> tuple[int, ...] | None:
        """The subscripts, if there are some and all are written as whole numbers."""
        numbers = []
        for item in self.subscripts:
            if type(item) is not t.Number or type(item.value) is not Fraction:
                return None
            number, divisor = item.value.as_integer_ratio()
            if divisor != 1:
                return None
            numbers.append(number)
        return tuple(numbers) or None

    @property
    def name(self) -> str:
        """The stem, with the subscripts if they are numbers: `x1`, `x1_2`."""
        if not self.subscripts or not (numbers := self.numbers):
            return self.stem
        return self.stem + "_" * self.stem[-1].isdigit() + "_".join(map(str, numbers))


def spelling_of(expr: t.Item, words: Vocabulary) -> Spelling | None:
    """The spelling of an expression that is one symbol and no more."""
    core, postfixes = peeled(expr) if isinstance(expr, t.Expr) else (None, [])
    if not isinstance(core, t.Name):
        return None
    found = spelled(core, postfixes, words)
    return None if found.rest else found


def spelled(name: t.Name, postfixes: Sequence[Postfix], words: Vocabulary) -> Spelling:
    stem, marks, end = name.text, "", name.span[1]
    subscripts: list[t.Item] = []
    rest: list[Postfix] = []
    for postfix in postfixes:
        if isinstance(postfix, t.Marked):
            marks += f"_{postfix.mark}"
        elif letter := sample_index(postfix, stem, words):
            subscripts.insert(0, letter)
        elif isinstance(postfix, t.Power) and is_upper_index(postfix, stem, subscripts, words):
            subscripts.append(postfix.exponent)
        elif isinstance(postfix, t.Power) and (word := as_word(postfix.exponent, stem, words)):
            stem = words.joined(stem, word)
        elif not isinstance(postfix, t.Subscript):
            rest.append(postfix)
            continue
        elif (items := subscripts_of(postfix.items, stem, words)) is None:
            stem = words.joined(stem, word_of(postfix.items))
        elif len(items) == 2 and rest and is_of_a_matrix(rest[-1]):
            rest.append(t.Subscript(name, tuple(items), postfix.span))
        elif len(items) > 1 and (word := as_word(items[-1], stem, words)):
            stem, subscripts = words.joined(stem, word), subscripts + items[:-1]
        elif len(items) > 1 and (word := as_word(items[0], stem, words)):
            stem, subscripts = words.joined(stem, word), subscripts + items[1:]
        else:
            subscripts += items
        end = max(end, postfix.span[1])
    span = min([name.span[0], *(postfix.span[0] for postfix in postfixes)]), end
    return with_numbers(Spelling(stem, tuple(subscripts), tuple(rest), span), marks, name, words)


def with_numbers(plain: Spelling, marks: str, name: t.Name, words: Vocabulary) -> Spelling:
    """A spelling with its marks put on, and the 1 of x1 as a subscript."""
    stem, subscripts, rest, span = plain
    is_own_name = words.is_taken(stem + marks) or stem in words.survey.bound
    if not subscripts and not is_own_name and (found := NUMBERED.fullmatch(stem)):
        stem, subscripts = found[1], tuple(digits_of(found[2], found[1], name.span, words))
    # C_1^* may be given as C1_star.
    unmarked = Spelling(stem, subscripts, rest, span)
    if marks and unmarked.numbers and words.is_taken(unmarked.name + marks):
        return Spelling(unmarked.name + marks, (), rest, span)
    return unmarked._replace(stem=stem + marks) if marks else unmarked


def sample_index(postfix: Postfix, stem: str, words: Vocabulary) -> t.Name | None:
    """The i of a plain `x^(i)`. On a number it is an exponent."""
    match postfix:
        case t.Power(_, t.Group("(", (t.Name(text) as letter,))) if text in words.indices:
            return None if stem in words.scalars else letter
    return None


def is_upper_index(power: t.Power, stem: str, under: Sequence[t.Item], words: Vocabulary) -> bool:
    """The k of x_ij^k or x^{k−1}, and the 0 of x^0 beside those, where no power could be meant."""
    indices = words.survey.raised.get(stem, set()) & words.survey.bound
    if not indices or stem in words.survey.bound or stem == "e":
        return False
    if stem in words.valued:
        has_entries = stem in words.data and words.arity_of_data(stem) > len(under)
    else:
        has_entries = stem in words.declared or not words.declared
    if isinstance(power.exponent, t.Number):
        return has_entries and power.exponent.value in (0, 1)
    counts = all(name.text in indices for name in names_in(power.exponent))
    return has_entries and counts and bool(names_in(power.exponent))


def as_word(item: t.Item, stem: str, words: Vocabulary) -> str | None:
    """The `max` of u^{max} and of P_{i,max}."""
    if not isinstance(item, t.Name) or item.text in words.indices or words.is_taken(item.text):
        return None
    text = item.text
    if len(text) == 2:
        word = text.isalpha() and not any(map(words.is_size, text)) and not words.letters_in(item)
    else:
        word = len(text) > 2 and len(words.pieces(item)) == 1
    known = words.is_taken(words.joined(stem, text))
    return text if known or (word and text not in words.survey.limits | GREEK.keys()) else None


def is_of_a_matrix(postfix: Postfix) -> bool:
    """Whether a postfix is a transpose or an inverse, of which `A^T_ij` takes an entry."""
    return not isinstance(postfix, t.Power) or isinstance(unbracketed(postfix.exponent), t.Sum)


def word_of(items: Sequence[t.Item]) -> str:
    names = items[0].factors if isinstance(items[0], t.Product) else items
    return "_".join(name.text for name in names if isinstance(name, t.Name))


def subscripts_of(items: Sequence[t.Item], stem: str, words: Vocabulary) -> list[t.Item] | None:
    """The list under a name, with `ij`, `i j`, `12` and `1j` taken apart. None if it is a word."""
    match items:
        case [t.Name(text, span)]:
            if text not in words.survey.bound | USUAL_INDICES and is_label(text, stem, words):
                return [t.Text(text, span)]
            parts = words.subscript_parts(stem, text)
            return None if parts is None else [part_of(part, span) for part in parts]
        case [t.Number(Fraction(), text, span)] if text.isdecimal():
            return digits_of(text, stem, span, words)
        case [t.Product(factors, joints)] if set(joints) <= {"", " "}:
            letters = [f.text in words.indices for f in factors if isinstance(f, t.Name)]
            apart = len(letters) == len(factors) and all(letters)
            if apart or words.arity(stem) == len(factors):
                return list(factors)
    return list(items)


def is_label(text: str, stem: str, words: Vocabulary) -> bool:
    """Whether a word is a label of the data, as in w_Gold beside w_i or w."""
    labels = (axis for datum in words.data.values() for axis in datum.labels if axis)
    return not words.is_taken(words.joined(stem, text)) and any(text in axis for axis in labels)


def digits_of(digits: str, stem: str, span: Span, words: Vocabulary) -> list[t.Item]:
    """12 is two subscripts on what has two elsewhere."""
    several = len(digits) > 1 and words.arity(stem) == len(digits)
    return [part_of(part, span) for part in (digits if several else [digits])]


def part_of(text: str, span: Span) -> t.Expr:
    return (
        t.Number(Fraction(int(text)), text, span) if text.isdecimal() else t.Name(text, span, True)
    )
