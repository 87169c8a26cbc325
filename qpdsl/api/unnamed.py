"""Statements that do not name their variables, where what is derived in symbols depends on them."""

from __future__ import annotations

from collections.abc import Mapping

from qpdsl.diagnostics import Source, UndeclaredError
from qpdsl.ir.data import Datum, Given
from qpdsl.ir.expressions import unnumbered
from qpdsl.ir.model import Model
from qpdsl.render.notation import TEXT
from qpdsl.resolve.given import supplied
from qpdsl.resolve.names.outline import outline_of
from qpdsl.syntax.parser import parse_statement
from qpdsl.wording import listed


def names_its_variables(model: Model, source: Source | None, data: Mapping[str, Given]) -> bool:
    """A model that was derived, and whose objective so has no place in the text, always does."""
    if source is None or model.span is None:
        return True
    values = {name: each for name, each in data.items() if isinstance(each, Datum)}
    return bool(outline_of(parse_statement(source), supplied(values, source)).words.declared)


def refuse_guessed_split(model: Model, source: Source | None, data: Mapping[str, Given]) -> None:
    """Where data is yet to come, any variable may be more of it, unless it is the only one."""
    if not model.lacking:
        return
    stems = dict.fromkeys(unnumbered(each.name) for each in model.variables)
    if len(stems) > 1 and not names_its_variables(model, source, data):
        names = [TEXT.symbol(stem) for stem in stems]
        one, every = "x" if "x" in names else names[-1], listed(names)
        raise UndeclaredError(
            f"some data is missing, and nothing tells which of {every} are the variables",
            model.span,
            f"name the variables, as in {model.sense}_{one} or {model.sense}_{{{every}}}",
        )
