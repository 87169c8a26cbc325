"""A statement's tree and its data to a model."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import replace

from qpdsl.diagnostics import QpdslError, Source, UndeclaredError
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.data import Given
from qpdsl.ir.model import Model
from qpdsl.ir.walk import expressions_of
from qpdsl.resolve.bulk import refuse_bulk, too_deep
from qpdsl.resolve.degree import NotQuadraticError, degree
from qpdsl.resolve.doubts import refuse_doubtful_symbols, refuse_doubtful_text
from qpdsl.resolve.families import join_families
from qpdsl.resolve.given import Supplied, supplied
from qpdsl.resolve.intercepts import refuse_intercepts
from qpdsl.resolve.lacking import lacking, refuse_near_misses, refuse_unusable
from qpdsl.resolve.names.clauses import Lines, lines_of, range_after_objective
from qpdsl.resolve.names.outline import Outline, outline_of
from qpdsl.resolve.names.quantifiers import Range
from qpdsl.resolve.reading.constraints import (
    bound_all_variables,
    idle_ranges,
    read_idle_conditions,
    read_line,
)
from qpdsl.resolve.reading.forgotten import forgotten
from qpdsl.resolve.reading.reader import Reader
from qpdsl.resolve.shapes.assembly import Assembly
from qpdsl.resolve.shapes.axes import SubsetError
from qpdsl.wording import listed


def resolve(statement: t.Statement, data: Mapping[str, Given], source: Source) -> Model:
    given = supplied(data, source)
    with given.source.placing_errors():
        try:
            return model_of(outline_of(statement, given), given)
        except RecursionError:
            raise too_deep(statement.objective.span) from None


def model_of(outline: Outline, given: Supplied, subsets: Set[str] = frozenset()) -> Model:
    refuse_doubtful_text(outline)
    reader, unbound = read(outline, subsets)
    draft = reader.draft
    refuse_unusable(draft, given)
    refuse_near_misses(draft, outline, given)
    refuse_doubtful_symbols(draft, outline, reader.uses)
    try:
        assembly = Assembly(draft, outline, join_families(draft, outline.words))
        model = assembly.model()
        refuse_bulk(model)
        for expr in expressions_of(model):
            degree(expr)
        sized = {getattr(each.subject, "name", None) for each in draft.declarations}
        seldom = (x for x in model.variables if reader.uses[x.name] <= 2 and x.name not in sized)
        refuse_intercepts(model, seldom, is_declared=bool(outline.words.declared))
    except SubsetError as error:
        return model_of(outline, given, subsets | error.names)
    except QpdslError as error:
        raise explained(error, reader) from None
    missing = lacking(model, assembly, unbound)
    if not model.variables:
        raise missing or no_variables(outline, given)
    return replace(model, lacking=missing) if missing else model


def read(outline: Outline, subsets: Set[str] = frozenset()) -> tuple[Reader, set[str]]:
    """Reads the statement, and again if that shows a symbol to be no variable or a range a sum's.

    Also gives the symbols that were taken for forgotten parameters.
    """
    lines, idle = lines_of(outline), dict[str, Range]()
    fixed, unbound = set(outline.words.survey.limits), set[str]()
    while True:
        reader = read_once(Reader(outline, fixed, subsets, idle), lines)
        if not idle and (idle := idle_ranges(reader, lines)):
            continue
        if not (found := reader.must_be_fixed - fixed):
            found = forgotten(reader) - fixed
            unbound |= found
        if not found:
            return reader, unbound
        fixed |= found


def read_once(reader: Reader, lines: Lines) -> Reader:
    outline = reader.outline
    reader.range_beside = beside = range_after_objective(outline)
    reader.draft.objective = reader.read(outline.body)
    for line in lines.clauses:
        read_line(reader, line)
    bound_all_variables(reader)
    quantifiers = (each for line in lines.clauses for clause in line for each in clause.quantifiers)
    read_idle_conditions(reader, (beside, *quantifiers))
    written = {*reader.draft.symbols, *map(reader.draft.stem, reader.draft.symbols)}
    for name in outline.words.declared:
        if name not in written:
            reader.symbol(name, outline.objective.span)
    reader.definitions.read_entries()
    reader.draft.outputs = reader.definitions.outputs()
    return reader


def explained(error: QpdslError, reader: Reader) -> QpdslError:
    """Where no variables are named, an error may only mean that some data is yet to come."""
    draft, words = reader.draft, reader.words
    suspects = [name for name, each in draft.symbols.items() if isinstance(each, e.Variable)]
    if isinstance(error, NotQuadraticError):
        suspects = error.variables if error.is_power else error.variables + suspects
    elif words.data:
        return error
    stems = list(dict.fromkeys(map(draft.stem, suspects)))
    if words.declared or len(stems) < 2:
        return error
    names = listed(stems, last=" and ")
    hint = f"{names} have no values, so all are variables: give values, or write min_x"
    return UndeclaredError(error.message, error.span, hint)


def no_variables(outline: Outline, given: Supplied) -> QpdslError:
    hint = "every symbol has a value: leave the variables out of the data" if given.data else None
    return QpdslError("the problem has no variables", outline.body.span, hint)
