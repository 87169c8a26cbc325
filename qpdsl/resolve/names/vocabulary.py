"""The names of one statement: which have values, which are indices, and how glued ones split."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.data import Datum
from qpdsl.resolve.forms import OPERATORS, names_in
from qpdsl.resolve.names.survey import ATOM, Survey
from qpdsl.syntax.spellings import GREEK, USUAL_INDICES

NUMBERED = re.compile(r"(\w*[^\W\d])(\d{1,9})")
FLATTENED = re.compile("(.)([ij]?)(T?)")
"""A letter, with the subscript and the transpose that a paste has put on its line."""
LONGEST_GLUED = 40

ARRAY_FUNCTIONS = (
    *("norm", "diag", "inv", "transpose", "trace", "tr", "dot", "eye", "ones", "zeros"),
    *("sum_squares", "quad_form", "square", "pos", "ln", "norm1", "norm2"),
)
BUILT_IN = frozenset((*e.FUNCTIONS, *ARRAY_FUNCTIONS, *OPERATORS)) - {"pi", "delta", "Sigma"}


class Piece(NamedTuple):
    """One symbol of a glued name, and the indices glued to it, as in `aij`."""

    text: str
    indices: str = ""
    transposed: bool = False


class Vocabulary:
    def __init__(self, survey: Survey, data: Mapping[str, Datum]) -> None:
        self.survey, self.data = survey, data
        self.scalars = {name for name, datum in data.items() if not rank_of(datum)}
        self.valued = set(data)
        """The names that have a value or a definition. `scalars` are those known to be numbers."""
        self.functions: set[str] = set()
        self.formulas: set[str] = set()
        """The names whose definitions may hold variables."""
        self.declared: dict[str, None] = {}
        """The variables, if the statement names them."""
        self._pieces: dict[str, list[Piece]] = {}

    def is_taken(self, name: str) -> bool:
        """Whether the statement or the caller gives a name a meaning of their own."""
        return name in self.valued or name in self.declared or name in self.functions

    def is_built_in(self, name: str) -> bool:
        return name in BUILT_IN and not self.is_taken(name)

    @cached_property
    def in_subscripts(self) -> set[str]:
        return self.survey.subscript_letters()

    @property
    def has_arrays(self) -> bool:
        return len(self.scalars) < len(self.valued)

    @property
    def shows_arrays(self) -> bool:
        """Whether the data or the notation shows that some symbol is more than a number."""
        return self.has_arrays or bool({t.Transpose, t.Matrix} & self.survey.kinds)

    def is_array(self, name: str) -> bool:
        return name in self.valued and name not in self.scalars

    @cached_property
    def numbered(self) -> set[str]:
        """The stems that are written with a number somewhere, as x is in x1 and x_1."""
        glued = {found[1] for name in self.survey.names if (found := NUMBERED.fullmatch(name))}
        pairs = filter(re.compile(r"([^\W\d]\d+){2,}").fullmatch, self.survey.names)
        glued |= {letter for name in pairs for letter in name if letter.isalpha()}
        return glued | {
            stem
            for stem, lists in self.survey.subscripts.items()
            if any(isinstance(items[0], t.Number) for items in lists)
        }

    @cached_property
    def indices(self) -> frozenset[str]:
        """The letters that are indices in a subscript. Any other is part of a name, as in x_A."""
        letters = self.survey.bound | USUAL_INDICES
        has_array_data = len(self.scalars) < len(self.data)
        has_sums = self.survey.names & OPERATORS.keys() - {"max", "min"}
        for stem, lists in self.survey.subscripts.items():
            singles = {n.text for items in lists for n in names_in(*items) if len(n.text) == 1}
            shifted = any(isinstance(item, t.Sum) for items in lists for item in items)
            if shifted or singles & letters or (stem in self.data and stem not in self.scalars):
                letters |= {s for s in singles if s.islower() and not self.is_part_of_name(stem, s)}
        if has_array_data or has_sums or self.survey.bound:
            letters |= set("lmnt")
        # A loop's leftover i among the data is no reason to read x_i as one entry.
        valued = (self.survey.limits | self.data.keys()) - self.survey.bound - set("ij")
        return frozenset(letters - valued)

    def is_part_of_name(self, stem: str, letter: str) -> bool:
        """The f of r_f beside data r_i, if r_f has a value or nothing else has that subscript."""
        if f"{stem}_{letter}" in self.data:
            return True
        is_parameter = stem in self.data or (bool(self.declared) and stem not in self.declared)
        if not is_parameter or letter in self.survey.bound | USUAL_INDICES:
            return False
        return all(
            other == stem and [type(item) for item in items] == [t.Name]
            for other, lists in self.survey.subscripts.items()
            for items in lists
            if any(name.text == letter for name in names_in(*items))
        )

    def is_size(self, name: str) -> bool:
        """Whether a letter in a subscript stands for one number, as N does in x_N."""
        return name in self.survey.limits or name in self.scalars

    def subscript_parts(self, stem: str, word: str) -> list[str] | None:
        """The indices, sizes and digits of a subscript such as `ij` or `i1`. None for a word."""

        def counts(letter: str) -> bool:
            sized = letter in self.survey.limits or (self.is_size(letter) and self.is_listed(stem))
            return letter in self.indices or sized

        if word in self.survey.bound:
            return [word]
        if word not in self.indices and self.is_taken(self.joined(stem, word)):
            return None
        if counts(word):
            return [word]
        letters = re.findall(r"\d+|\D", word)
        allowed = counts if len(letters) == 2 else self.indices.__contains__
        is_long = len(letters) > 4 and not self.survey.bound.issuperset(letters)
        if is_long or (word in ("min", "max", "init", "in") and self.arity(stem) != 2):
            return None
        return letters if all(each.isdigit() or allowed(each) for each in letters) else None

    def is_listed(self, stem: str) -> bool:
        """Whether a name has entries, by its data or by its other subscripts."""
        return stem in self.indexed or self.is_array(stem) or stem in self.numbered

    def joined(self, stem: str, word: str) -> str:
        """The name that a word in a subscript makes: `umin`, `x_ref`."""
        apart, together = f"{stem}_{word}", stem + word
        if self.is_taken(apart) or apart in BUILT_IN:
            return apart
        known = self.is_taken(together) or (together in self.survey.names and word.isupper())
        return together if known or (word in ("min", "max") and len(stem) == 1) else apart

    def arity(self, stem: str) -> int | None:
        """How many subscripts a name takes, if that is plain. It tells x_{12} from x_{1,2}."""
        if counts := self._counts.get(stem):
            return min(counts) if len(counts) == 1 else None
        return self.arity_of_data(stem) if stem in self.data else None

    @cached_property
    def _counts(self) -> dict[str, set[int]]:
        """For each name, how many subscripts it plainly has in one place or another."""
        return {
            stem: {count for items in lists if (count := self.count_of(items))}
            for stem, lists in self.survey.subscripts.items()
        }

    @cached_property
    def indexed(self) -> set[str]:
        """The names that have an index in a subscript somewhere."""
        return {
            stem
            for stem, lists in self.survey.subscripts.items()
            if any(name.text in self.indices for items in lists for name in names_in(*items))
        }

    def arity_of_data(self, stem: str) -> int:
        return sum(length > 1 for length in getattr(self.data[stem].values, "shape", ()))

    def count_of(self, items: Sequence[t.Item]) -> int | None:
        match items:
            case [t.Name(text)] if text not in self.survey.bound:
                return len(text) if set(text) <= self.indices else None
            case [t.Number(text=text)]:
                return 1 if len(text) == 1 else None
            case [t.Product(factors)]:
                return len(factors) if all(isinstance(f, t.Name) for f in factors) else None
        return len(items)

    def is_known(self, text: str) -> bool:
        """Whether the rest of the statement, or the data, shows a text to be a symbol."""
        if self.is_taken(text) or text in self.survey.bound:
            return True
        found = NUMBERED.fullmatch(text)
        if found and (len(found[1]) == 1 or self.is_known(found[1])):
            return True
        alone = text in self.survey.names or text in self.survey.limits
        return (alone and (len(text) == 1 or text in GREEK)) or text in self.numbered & GREEK.keys()

    def pieces(self, name: t.Name) -> list[Piece]:
        """The symbols that a run of letters and digits stands for."""
        if name.whole:
            return [Piece(name.text)]
        if name.text not in self._pieces:
            self._pieces[name.text] = self.split(name.text)
        return self._pieces[name.text]

    def split(self, text: str) -> list[Piece]:
        """The first rule that applies decides."""
        whole = [Piece(text)]
        is_symbol = ATOM.fullmatch(text) or self.is_taken(text) or text in self.survey.bound
        if is_symbol or text in BUILT_IN or len(text) > LONGEST_GLUED:
            return whole
        if indexed := self.with_indices(text):
            return [indexed]
        if stem_of(text) in GREEK or text in self.survey.listed:
            return whole
        if text.startswith("Delta"):
            return [Piece("Delta"), Piece(text[5:])] if self.is_known("Delta") else whole
        if symbols := self.segments(text):
            return self.attached(symbols)
        if self.has_flattened_transposes(text):
            return [Piece(name, under, bool(mark)) for name, under, mark in FLATTENED.findall(text)]
        if self.is_data_and_a_letter(text):
            return [Piece(letter) for letter in text]
        if self.is_matrices(text):
            return list(map(Piece, re.findall("[A-Z]|.+", text)))
        return [Piece(text[0]), Piece(text[1:])] if self.is_variable(text[1:]) else whole

    def is_matrices(self, text: str) -> bool:
        """`ABx` and the `AA` of `AA'`, where the variables are named and these are none of them."""
        if re.fullmatch(r"([A-Z])\1", text):
            return bool(self.declared) and t.Transpose in self.survey.kinds
        return text.lstrip(ascii_uppercase) in self.declared

    def is_variable(self, text: str) -> bool:
        """Whether a text, or one of its family, is written by itself and has no value."""
        if text in self.survey.bound or text in self.survey.limits or text in self.valued:
            return False
        found = NUMBERED.fullmatch(text)
        alone = not found or found[1] in self.numbered or self.is_known(found[1])
        return text in self.declared or (self.is_known(text) and alone)

    def has_flattened_transposes(self, text: str) -> bool:
        """`xTQx`, as a paste leaves xᵀQx."""
        letters = {name for name, _, _ in FLATTENED.findall(text)}
        unknown = [letter for letter in letters if not self.is_known(letter)]
        if not text.isalpha() or "T" not in text[1:] or self.is_known("T"):
            return False
        if unknown:
            return len(unknown) == 1 and (text[0] == text[-1] or any(map(self.is_array, letters)))
        return text[-1] != "T" or bool(self.declared) or self.has_arrays

    def is_data_and_a_letter(self, text: str) -> bool:
        """`Ax` where A has a value and x is written nowhere else."""
        given = [letter for letter in text if letter in self.valued]
        unused = any(self.is_array(each) or each not in self.survey.names for each in given)
        return text.isalpha() and len(given) == len(text) - 1 <= 2 and unused

    def with_indices(self, text: str) -> Piece | None:
        """`xj` and `xn`, where x1 is written too or the statement has no subscripts at all."""
        stem, suffix = text[0], text[1:]
        if text in self.survey.subscripts or len(suffix) > 2:
            return None
        if stem in self.numbered:
            letters = self.survey.bound | self.survey.ends | set("ij")
        elif self.survey.subscripts.keys() - GREEK.keys():
            return None
        else:
            letters = self.survey.bound | set("ij" if self.is_array(stem) else "")
            letters |= set("ij" if letters & set(suffix) else "")
        return Piece(stem, suffix) if set(suffix) <= letters and stem not in self.scalars else None

    def segments(self, text: str) -> list[str] | None:
        """The text as known symbols, each as long as it can be."""
        tails: dict[int, list[str]] = {len(text): []}
        for start in reversed(range(len(text))):
            for stop in sorted(tails, reverse=True):
                piece = text[start:stop]
                if not piece[0].isdigit() and (self.is_known(piece) or self.is_glued_stem(piece)):
                    tails[start] = [piece, *tails[stop]]
                    break
        return tails.get(0)

    def is_glued_stem(self, piece: str) -> bool:
        return piece in self.numbered and len(piece) == 1

    def attached(self, symbols: list[str]) -> list[Piece]:
        """An index that is glued behind an array is its subscript: `cixi`."""
        pieces: list[Piece] = []
        for symbol in symbols:
            last = pieces[-1] if pieces else None
            counts = last and (last.text in self.survey.bound or self.is_size(last.text))
            if last and not counts and symbol in self.survey.bound | self.survey.ends:
                pieces[-1] = Piece(last.text, last.indices + symbol)
            else:
                pieces.append(Piece(symbol))
        return pieces

    def letters_in(self, *items: t.Item) -> list[str]:
        """The indices that some items mention, bound there or not, in order."""
        found: list[str] = []
        for name in names_in(*items):
            is_short = len(name.text) <= max(4, len(self.survey.bound))
            if name.text in self.indices:
                found.append(name.text)
            elif is_short and (parts := self.subscript_parts("", name.text)):
                found += parts
            else:
                for piece in self.pieces(name):
                    found += (piece.text, *piece.indices)
        used = self.survey.bound | self.in_subscripts | set("ij")
        return [each for each in dict.fromkeys(found) if each in self.indices and each in used]


def stem_of(text: str) -> str:
    """The x of x12, and any other name as it is."""
    return found[1] if (found := NUMBERED.fullmatch(text)) else text


def rank_of(datum: Datum) -> int:
    return getattr(datum.values, "ndim", 0)
