"""Code that lists the points of a domain: a vector for each index, with an entry for each point."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from qpdsl.ir import expressions as e
from qpdsl.ir.domains import members_at
from qpdsl.ir.shapes import shape_of
from qpdsl.render.code.arrays import Arrays

ROW = "#row"
"""Among the listed indices, the number of a constraint's row."""

ONE_POINT = e.Interval("point", e.ONE, e.ONE)
"""The range of a domain that has only conditions."""


def listed_indices(domain: e.Domain) -> tuple[str, ...]:
    return domain.indices or (ONE_POINT.name,) * bool(domain.conditions)


def listing(domain: e.Domain, arrays: Arrays, before: tuple[str, ...] = ()) -> Iterator[str]:
    """The statements that give each point of the indices `before` every point of the domain."""
    dialect, live = arrays.dialect, list(before)

    def variables() -> list[str]:
        return [variable(name, arrays) for name in live]

    for part in domain.ranges or [ONE_POINT] * (not live):
        interval = part if isinstance(part, e.Interval) else positions_of(part)
        if live:
            ends = [arrays.integer(end).text for end in (interval.first, interval.last)]
            value = dialect.spell("extend", ", ".join(variables()), *ends, interval.step)
        else:
            value = arrays.span(interval)
        live.append(interval.name)
        yield dialect.assignment(variables(), value)
        if isinstance(part, e.Member):
            counting = replace(arrays, listed=e.Domain((*arrays.listed.ranges, interval)))
            entries = members_at(part, interval.name)
            # The first name holds the position in the set, so it is replaced last.
            for name, entry in reversed(entries.items()):
                value = counting(arrays.scalars.entry(entry)).text
                yield dialect.assignment([variable(name, arrays)], value)
            live += part.names[1:]
    for condition in domain.conditions:
        test = arrays.test(arrays.scalars.condition(condition))
        yield dialect.assignment(
            variables(), dialect.spell("keep", ", ".join(variables()), test.text)
        )


def variable(index: str, arrays: Arrays) -> str:
    return arrays.names("row", "own") if index == ROW else arrays.names(index, "index")


def positions_of(members: e.Member) -> e.Interval:
    return e.Interval(members.names[0], *shape_of(members.among)[0])
