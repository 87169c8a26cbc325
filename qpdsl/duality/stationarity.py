"""Derivatives of a sum of terms, and the ranges into which shifted indices split them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from qpdsl.algebra.indices import apart, expr_at, fresh_names, reindexed
from qpdsl.algebra.polynomials import subscripts_of, variable_of
from qpdsl.diagnostics import QpdslError
from qpdsl.duality.simplification import Simplifier
from qpdsl.ir import expressions as e
from qpdsl.ir.building import entry_over
from qpdsl.ir.domains import joined
from qpdsl.ir.normal_form import Polynomial, Term
from qpdsl.ir.walk import free_indices

MAX_CASES = 500
"""The most ranges into which the derivative by one variable may split."""


class Derivative(NamedTuple):
    """∂L/∂entry, at each point of the domain."""

    entry: e.Variable | e.Entry
    domain: e.Domain
    polynomial: Polynomial

    @property
    def variable(self) -> e.Variable:
        return variable_of(self.entry)


def derivative(terms: Iterable[Term], variable: e.Variable, simplify: Simplifier) -> Derivative:
    """∂x_j/∂x_i is 1 where j = i, and that condition pins a sum over j."""
    # An index that matrix notation will hide leaves i and j to the sums.
    shown, spare = simplify.written.get(variable.name, 0), fresh_names(simplify.symbols)
    names = [*islice(spare, shown), *islice(spare, 2, 2 + len(variable.shape))]
    domain = e.Domain(
        tuple(e.Interval(x, *axis) for x, axis in zip(names, variable.shape, strict=False))
    )
    entry, found = entry_over(variable, domain), []
    for term in (apart(each, domain.indices) for each in terms):
        for k, unknown in enumerate(term.unknowns):
            if variable_of(unknown).name == variable.name:
                pairs = zip(subscripts_of(unknown), subscripts_of(entry), strict=True)
                same = e.Domain((), tuple(e.Condition(own, "=", index) for own, index in pairs))
                others = term.unknowns[:k] + term.unknowns[k + 1 :]
                found.append(term._replace(domain=joined(term.domain, same), unknowns=others))
    return Derivative(entry, domain, simplify(found, domain))


def outer_conditions(term: Term) -> list[e.Condition]:
    """Those that switch the whole term on or off as its free indices run."""
    own = set(term.domain.indices)
    uses = ((test, free_indices(test).keys()) for test in term.domain.conditions)
    return [test for test, indices in uses if indices and own.isdisjoint(indices)]


def cases(
    whole: Derivative, simplify: Simplifier, matters: Callable[[Term], bool] = lambda _: True
) -> list[Derivative]:
    """Parts of the domain, in each of which every term that matters is present or absent."""
    found, waiting = list[Derivative](), [whole]
    while waiting:
        case = waiting.pop()
        tests = (x for term in case.polynomial if matters(term) for x in outer_conditions(term))
        # The data's conditions come first, while there is an index to state them with.
        if test := min(tests, key=lambda x: bool(simplify.regions.gaps(x)), default=None):
            waiting += reversed(list(split(case, test, simplify)))
        else:
            found.append(case)
        if len(found) + len(waiting) > MAX_CASES:
            name = whole.variable.name
            raise QpdslError(
                f"the derivative by {name} splits into more than {MAX_CASES} cases",
                hint=f"state the constraints on single entries of {name} together, with an index",
            )
    return found


def split(case: Derivative, test: e.Condition, simplify: Simplifier) -> Iterator[Derivative]:
    tested = {name for each in case.domain.conditions for name in free_indices(each)}
    carries = not tested.isdisjoint(free_indices(test))
    for condition, holds in simplify.regions.alternatives(test):
        added: tuple[e.Condition, ...] = (condition,)
        if condition.operator == "=" and carries and simplify.regions.gaps(test):
            # The index stays, with a range of one point, to carry the other conditions.
            added = condition._replace(operator=">="), condition._replace(operator="<=")
        settled = simplify.regions.settled(joined(case.domain, e.Domain((), added)))
        if settled is None:
            continue
        terms = []
        for term in case.polynomial:
            others = tuple(each for each in term.domain.conditions if each != test)
            if holds or others == term.domain.conditions:
                term = term._replace(domain=term.domain._replace(conditions=others))
                terms.append(reindexed(term, settled.pinned))
        entry = expr_at(case.entry, settled.pinned)
        yield Derivative(entry, settled.domain, simplify(terms, settled.domain))
