"""From the tree's expressions to a draft's, and what must be remembered on the way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import count

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.walk import walk
from qpdsl.resolve.drafts import Draft, transposed
from qpdsl.resolve.forms import is_list, names_in, unbracketed
from qpdsl.resolve.names.clauses import Clause
from qpdsl.resolve.names.outline import Outline
from qpdsl.resolve.names.quantifiers import Quantifier, Range
from qpdsl.resolve.names.spelling import spelling_of
from qpdsl.resolve.names.standing import Standing
from qpdsl.resolve.reading import sums
from qpdsl.resolve.reading.definitions import Definitions
from qpdsl.resolve.reading.frames import Frame
from qpdsl.syntax.tokens import MAX_NESTING


class Reader:
    def __init__(
        self,
        outline: Outline,
        fixed: Collection[str],
        subsets: Collection[str],
        idle: Mapping[str, Range],
    ) -> None:
        self.outline, self.words = outline, outline.words
        self.fixed = fixed
        """The symbols without values that an earlier reading found to be no variables."""
        self.subsets = subsets
        """The sets without values that an earlier reading found to be no whole axes."""
        self.idle = idle
        """The ranges that an earlier reading found to cover no constraint."""
        self.draft = Draft(outline.objective.sense)
        self.definitions, self.standing = Definitions(self), Standing(outline)
        self.frames: list[Frame] = []
        self.arguments: dict[str, e.Expr] = {}
        self.constant_place: str | None = None
        """What is being read, if it can hold no variable: "a subscript"."""
        self.must_be_fixed: set[str] = set()
        """The symbols that were taken for variables, and stand where only a constant can."""
        self.uses: Counter[str] = Counter()
        self.plain: dict[str, e.Variable] = {}
        """The variables of names that mean the same wherever they stand."""
        self.first_ranges: dict[str, str | None] = {}
        """For each index, the set without a value that it first ran over, if that was one."""
        self.range_beside = Quantifier()
        """What follows the objective or a constraint that has its line to itself."""
        self.taken: set[Span] = set()
        """The ranges that have been found to cover a constraint."""
        self.applied: set[Span] = set()
        """The conditions that have been found to restrict something."""
        self.in_sums: set[Span] = set()
        """Those of them that stand beside a constraint, and restrict a sum in it."""
        self.on_all_variables: list[Clause] = []
        self._numbers = count()

    def read(self, item: t.Item) -> e.Expr:
        match item:
            case t.Sum(terms, signs, span):
                return sums.added(self, terms, signs, span)
            case t.Number(Fraction() as value):
                return e.Number(value)
            case t.Text(text, span):
                if not self.constant_place:
                    raise QpdslError("a label can only be a subscript", span, f'write x["{text}"]')
                self.draft.places.setdefault(f'"{text}"', span)
                return e.Label(text, 0)
            case t.Matrix(rows, span):
                return self.matrix(rows, span)
            case t.Dots() | t.Range() | t.Number():
                raise QpdslError(*misplaced(item))
        if not isinstance(item, t.Expr):
            raise QpdslError(*misplaced(item))
        return sums.added(self, (item,), (1,), item.span)

    def matrix(self, rows: Sequence[Sequence[t.Expr]], span: Span) -> e.Expr:
        if len(rows) == 1 and len(rows[0]) == 1:
            return self.read(rows[0][0])
        if len(rows) == 1:
            return transposed(self.array(rows[0], span), span)
        if all(len(row) == 1 for row in rows):
            return self.array([row[0] for row in rows], span)
        return self.array([t.Group("[", tuple(row), span) for row in rows], span)

    def array(self, items: Sequence[t.Item], span: Span) -> e.Array:
        """A list of scalars, or of lists of one length."""
        if not items:
            raise QpdslError("these brackets are empty", span)
        lists = list(filter(is_list, items))
        if len(lists) < len(items):
            self.refuse_blocks_of_zeros(items)
            return e.Array(tuple(map(self.read, items)), (len(items),), span=span)
        rows = [self.array(each.items, each.span) for each in lists]
        for number, row in enumerate(rows, 1):
            if row.sizes != rows[0].sizes:
                counts = f"row 1 has {len(rows[0].entries)} entries, and row {number} has"
                raise QpdslError(f"{counts} {len(row.entries)}", row.span)
        entries = tuple(entry for row in rows for entry in row.entries)
        return e.Array(entries, (len(rows), *rows[0].sizes), span=span)

    def refuse_blocks_of_zeros(self, items: Sequence[t.Item]) -> None:
        """`zeros(n)` is read as the number 0, which fits any size and would be one entry here."""
        if "zeros" in self.words.survey.names and self.words.is_built_in("zeros"):
            for name in (each for each in names_in(*items) if each.text == "zeros"):
                message = "an entry of a list must be a number, not a block of zeros"
                raise QpdslError(message, name.span, "write each 0 out, or give the list as data")

    def symbol(self, name: str, span: Span, family: str | None = None) -> e.Variable | e.Parameter:
        """The variable or parameter of a name. `family` is the x of x1."""
        words, draft = self.words, self.draft
        self.uses[name] += 1
        if name not in draft.symbols:
            valued = name in words.valued or (family is not None and words.is_array(family))
            if words.declared:
                is_entry = family in words.declared and not valued and name not in self.fixed
                varies = name in words.declared or is_entry
            else:
                # An underline marks a lower bound. Some mark vectors so, and must be asked.
                fixed = name in self.fixed or family in self.fixed or name.endswith("_underline")
                varies = not (valued or fixed)
            draft.symbols[name] = e.Variable(name) if varies else e.Parameter(name)
            draft.places[name] = span
        symbol = draft.symbols[name]
        if isinstance(symbol, e.Variable):
            self.note_variable(name, span)
        return symbol

    def note_variable(self, name: str, span: Span) -> None:
        """Where only a constant can stand, it is refused, or else is no variable after all."""
        if self.constant_place:
            if self.words.declared:
                message = f"{self.constant_place} cannot depend on the variable {name}"
                raise QpdslError(message, span)
            self.must_be_fixed.add(name)

    def note_divisor(self, divisor: e.Expr) -> None:
        for node in walk(divisor) if type(divisor) is not e.Number else ():
            name = node.name if isinstance(node, e.Variable | e.Parameter) else ""
            if name in ("n", "N") and not self.words.is_taken(name):
                self.draft.divisors.add(name)
                if isinstance(node, e.Variable):
                    self.must_be_fixed.add(name)

    def written(self, span: Span) -> str:
        return self.outline.source.text[slice(*span)].strip()

    def fresh(self, letter: str, span: Span) -> str:
        name = f"{letter}#{next(self._numbers)}"
        self.draft.places[name] = span
        return name

    @property
    def outside_sums(self) -> set[str]:
        """The indices that the constraint being read has outside its sums."""
        return {letter for frame in self.frames for letter in frame.outer}

    def is_bound(self, letter: str) -> bool:
        return any(frame.knows(letter) for frame in self.frames)

    def index(self, letter: str, span: Span) -> e.Expr:
        """The index of the nearest sum or range, or else one that stands for "for all"."""
        frames = [frame for frame in reversed(self.frames) if frame.knows(letter)]
        frames += [frame for frame in self.frames if frame.for_all]
        if frames:
            return frames[0].index(letter, span)
        bound = [name for frame in self.frames for name in frame.indices]
        instead = f"write {bound[-1]} in its place" if bound else f"give {letter} a value"
        hint = f"sum over {letter}{' too' if bound else ''}, or {instead}"
        raise QpdslError(f"{letter} is not bound by any sum", span, hint)

    def set_named(self, expr: t.Expr) -> t.Expr:
        """The range or the list in braces that `where` gives to a name; else the name itself."""
        spelling = spelling_of(expr, self.words)
        definition = spelling and self.outline.definitions.get(spelling.name)
        if definition and not definition.arguments and is_set(definition.body):
            return definition.body
        return expr

    def whole_set(self, expr: t.Expr, letter: str) -> str | None:
        """The name of a set without a value, unless its index has another whole range."""
        spelling = spelling_of(expr, self.words)
        if not spelling or spelling.subscripts or spelling.stem in self.words.valued:
            return None
        if spelling.stem in self.subsets:
            return None
        first = self.first_ranges.setdefault(letter, spelling.stem)
        return first if first == spelling.stem else None

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        """Reads inside a frame, and outside any that were opened after it."""
        frames = self.frames
        if len(frames) > MAX_NESTING:
            place = next(reversed(self.draft.places.values()))
            raise QpdslError(f"sums are nested more than {MAX_NESTING} deep", place)
        self.frames = [*(frames[: frames.index(frame)] if frame in frames else frames), frame]
        try:
            yield
        finally:
            self.frames = frames

    @contextmanager
    def constants(self, place: str | None) -> Iterator[None]:
        before, self.constant_place = self.constant_place, place
        try:
            yield
        finally:
            self.constant_place = before


def is_set(body: t.Expr) -> bool:
    braced = isinstance(body, t.Group) and body.bracket == "{"
    return braced or isinstance(unbracketed(body), t.Range)


def misplaced(item: t.Item) -> tuple[str, Span, str]:
    match item:
        case t.Dots():
            return "nothing shows what … stands for", item.span, "write x_1 + … + x_n, or a sum"
        case t.Range():
            return "a range cannot be used as a number", item.span, "write it as i = 1..n"
        case t.Number():
            return "∞ can only be a bound", item.span, "write x ≤ ∞, or leave the bound out"
        case t.Relation():
            hint = "put each constraint on a line of its own, without brackets"
            return "a relation cannot stand inside an expression", item.span, hint
    return "this cannot stand inside an expression", item.span, "is a bracket misplaced?"
