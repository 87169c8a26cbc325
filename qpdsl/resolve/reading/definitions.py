"""The definitions of `where`. A constant one is kept, and one with variables is written out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.model import Function
from qpdsl.ir.walk import children, has_variables, walk
from qpdsl.resolve.forms import names_in
from qpdsl.resolve.names.outline import Definition
from qpdsl.resolve.names.quantifiers import Quantifier, quantifier
from qpdsl.resolve.names.spelling import spelling_of
from qpdsl.resolve.reading.calls import wrong_count
from qpdsl.resolve.reading.frames import Frame
from qpdsl.resolve.reading.ranges import members_of, upwards

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader

MAX_DEPTH = 30
"""How long a chain of definitions may be, each in terms of the next."""
MAX_NODES = 2_000_000
"""How many symbols and operations the definitions may come to when they are written out."""


class Definitions:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.written = reader, reader.outline.definitions
        self.bodies: dict[str, e.Expr] = {}
        self.varying: set[str] = set()
        self.functions: dict[str, Function] = {}
        self.reading: list[str] = []
        self.depths: dict[str, int] = {}
        self.nodes = 0

    def value(self, name: str, span: Span) -> e.Expr | None:
        """What a name is written out as. None if it stays a symbol."""
        definition = self.written.get(name)
        if definition is None or definition.arguments:
            return None
        if name not in self.bodies:
            with self.inside(name, {}, span):
                body = self.bodies[name] = self.table(name, definition)
            if has_variables(body):
                self.varying.add(name)
            else:
                self.reader.draft.definitions[name] = body
        self.note_use(name, span)
        return self.put_in(self.bodies[name], span) if name in self.varying else None

    def table(self, name: str, definition: Definition) -> e.Expr:
        reader = self.reader
        if not definition.indices:
            listed = isinstance(definition.body, t.Range)
            return members_of(reader, definition.body) if listed else reader.read(definition.body)
        frame = Frame(reader, [quantifier(definition.line, reader.words)])
        frame.for_all = True
        for letter in definition.indices:
            frame.index(letter, definition.span)
        frame.for_all, frame.quantifiers = False, ()
        frame.ranges = list(map(upwards, frame.ranges))
        with reader.within(frame):
            return frame.table(reader.read(definition.body), name, definition.span)

    def entry(self, name: str, subscripts: Sequence[t.Item], span: Span) -> e.Expr | None:
        """r_j written out, of `where r_i = …` with variables."""
        definition = self.written.get(name)
        if not definition or len(definition.indices) != len(subscripts):
            return None
        if not self.value(name, span):
            return None
        with self.reader.constants("a subscript"):
            values = dict(zip(definition.indices, map(self.reader.read, subscripts), strict=True))
        with self.inside(name, values, span):
            return self.reader.read(definition.body)

    def function(self, name: str, span: Span) -> Function:
        """A function in terms of arguments that are constants."""
        if name not in self.functions:
            reader, definition = self.reader, self.written[name]
            symbols = {each: e.Parameter(reader.fresh(each, span)) for each in definition.arguments}
            with self.inside(name, symbols, span):
                body = reader.read(definition.body)
            self.functions[name] = Function(tuple(symbols.values()), body)
        self.note_use(name, span)
        return self.functions[name]

    def kernel(self, name: str, span: Span) -> None:
        function = self.function(name, span)
        if len(function.arguments) != 2:
            raise QpdslError(f"the kernel {name} must have two arguments", self.written[name].span)
        self.keep(name, span)

    def keep(self, name: str, span: Span) -> None:
        """Keeps a function whose other symbols are constants, whether or not they have values."""
        reader = self.reader
        for symbol in variables_in(self.function(name, span).body):
            with reader.constants(f"the kernel {name}"):
                reader.symbol(symbol, reader.draft.places[symbol])
        reader.draft.functions[name] = self.functions[name]

    def call(self, name: str, items: Sequence[t.Item], span: Span) -> e.Expr:
        reader, definition = self.reader, self.written[name]
        if len(items) != len(definition.arguments):
            raise wrong_count(name, len(definition.arguments), len(items), span)
        # In f(x) of f(x) = x1² + x2², x only names the variables.
        given = {
            argument: item
            for argument, item in zip(definition.arguments, items, strict=True)
            if not self.is_itself(argument, item)
        }
        if len(given) == 2 == len(items) and name[0] in "Kk" and not reader.words.declared:
            with reader.constants(f"an argument of {name}"):
                self.keep(name, span)
                return e.Apply(name, tuple(map(reader.read, items)), span=span)
        values = {argument: reader.read(item) for argument, item in given.items()}
        constant = len(values) == len(items) and not any(map(has_variables, values.values()))
        if constant and not has_variables(self.function(name, span).body):
            self.keep(name, span)
            return e.Apply(name, tuple(values.values()), span=span)
        with self.inside(name, values, span):
            return self.put_in(reader.read(definition.body), span)

    def is_itself(self, argument: str, item: t.Item) -> bool:
        spelling = spelling_of(item, self.reader.words)
        plain = (
            spelling and spelling.name == argument and (spelling.numbers or not spelling.subscripts)
        )
        return bool(plain) and argument not in self.reader.arguments

    def read_entries(self) -> None:
        """`where x_0 = 1` concerns x_k, though x_0 may be written nowhere else."""
        for name, definition in self.written.items():
            stem = name.rstrip("0123456789")
            if stem != name and isinstance(self.reader.draft.symbols.get(stem), e.Variable):
                self.value(name, definition.span)
                self.reader.draft.places.setdefault(name, definition.span)

    def outputs(self) -> dict[str, Function]:
        """The definitions that hold variables, used or not. The rest are kept only if used."""
        reader, found = self.reader, {}
        known = dict(reader.draft.symbols)
        variables = {name for name, each in known.items() if isinstance(each, e.Variable)}
        stems = variables | {reader.draft.stem(name) for name in variables}
        for name, definition in self.written.items():
            if definition.optional or not self.mentions(definition, stems, {name}):
                continue
            if not definition.arguments:
                found[name] = Function((), self.value(name, definition.span) or e.ZERO)
            elif stems.issuperset(definition.arguments):
                with self.inside(name, {}, definition.span):
                    found[name] = Function((), reader.read(definition.body))
            elif not picks_entries(function := self.function(name, definition.span)):
                found[name] = function
        for name in reader.draft.symbols.keys() - known.keys():
            family = reader.draft.stem(name)
            if isinstance(reader.draft.symbols[name], e.Variable) and family not in stems:
                reader.must_be_fixed.add(name)
        return {name: each for name, each in found.items() if has_variables(each.body)}

    def mentions(self, definition: Definition, names: set[str], seen: set[str]) -> bool:
        words = self.reader.words
        texts = {piece.text for name in names_in(definition.body) for piece in words.pieces(name)}
        roots = {name.partition("_")[0] for name in names}
        inner = (texts & self.written.keys()) - seen
        seen |= inner
        return bool(texts & roots) or any(
            self.mentions(self.written[i], names, seen) for i in inner
        )

    @contextmanager
    def inside(self, name: str, arguments: Mapping[str, e.Expr], span: Span) -> Iterator[None]:
        """Reads a definition's body, which sees its arguments and none of the indices in use."""
        if name in self.reading:
            circle = " → ".join([*self.reading[self.reading.index(name) :], name])
            raise QpdslError(f"{name} is defined in terms of itself: {circle}", span)
        if len(self.reading) >= MAX_DEPTH:
            raise too_deep(span)
        reader = self.reader
        outside = reader.frames, reader.arguments, reader.range_beside
        reader.frames, reader.arguments, reader.range_beside = [], dict(arguments), Quantifier()
        self.reading.append(name)
        with reader.constants(None):
            yield
        self.reading.pop()
        reader.frames, reader.arguments, reader.range_beside = outside

    def note_use(self, name: str, span: Span) -> None:
        depth = self.depths.get(name, 0) + 1
        if depth > MAX_DEPTH:
            raise too_deep(span)
        for user in self.reading[-1:]:
            self.depths[user] = max(self.depths.get(user, 0), depth)

    def put_in(self, body: e.Expr, span: Span) -> e.Expr:
        """A body that is written out at some place, once its size and its variables are noted."""
        stack = [body]
        while stack:
            self.nodes += 1
            if self.nodes > MAX_NODES:
                message = f"written out, the definitions have more than {MAX_NODES:,} parts"
                raise QpdslError(message, span, "make the quantity a variable, with an equality")
            if type(node := stack.pop()) is e.Variable:
                self.reader.note_variable(node.name, span)
            stack += children(node)
        return body


def picks_entries(function: Function) -> bool:
    """The k of g(k) = x_k is a subscript, so g has values only where the statement applies it."""
    entries = (node for node in walk(function.body) if isinstance(node, e.Entry))
    subscripts = (each for entry in entries if has_variables(entry) for each in entry.subscripts)
    return not set(function.arguments).isdisjoint(walk(*subscripts))


def variables_in(body: e.Expr) -> list[str]:
    return [node.name for node in walk(body) if isinstance(node, e.Variable)]


def too_deep(span: Span) -> QpdslError:
    return QpdslError(f"definitions may refer to each other at most {MAX_DEPTH} deep", span)
